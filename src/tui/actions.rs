//! What each key does while no popup is open.

use super::app::{App, Effect};
use super::data::Subject;
use super::form::{Choice, Form, Pick, Purpose};
use super::jobs::Job;
use super::keys::Action;
use super::modes::Mode;
use super::screens::{Filter, Tab};
use crate::edit::Request;
use crate::model::{KeyPath, LayerId, LayerKind, MASK, Node, Status};
use crate::present::diff::Side;
use crate::present::{self, Line, Tone, layer};
use crate::{cascade, targets};

const SIDEWAYS_STEP: isize = 8;
const DETAIL_STEP: isize = 3;

impl App {
    pub(super) fn act(&mut self, action: Action) {
        let selected = self.cursor().selected;
        match action {
            Action::Move(rows) => self.select(selected.saturating_add_signed(rows)),
            Action::Page(direction) => self.act(Action::Move(
                direction * (self.areas().rows.height.max(2) as isize - 1),
            )),
            Action::First => self.select(0),
            Action::Last => self.select(usize::MAX),
            Action::ScrollDetail(direction) => {
                let hidden = self
                    .detail()
                    .1
                    .len()
                    .saturating_sub(self.areas().detail_text().height.into());
                let cursor = self.cursor_mut();
                cursor.detail_top = cursor
                    .detail_top
                    .saturating_add_signed(direction * DETAIL_STEP)
                    .min(hidden);
            }
            Action::Sideways(direction) => match self.tab {
                Tab::Diff => {
                    self.screens.diff.scroll = self
                        .screens
                        .diff
                        .scroll
                        .saturating_add_signed(direction * SIDEWAYS_STEP)
                }
                Tab::Prompt => {
                    self.screens.prompt.scroll = self
                        .screens
                        .prompt
                        .scroll
                        .saturating_add_signed(direction * SIDEWAYS_STEP)
                }
                _ => self.fold(Some(direction < 0)),
            },
            Action::Fold => self.fold(None),
            Action::FoldAll => self.reshape(|app| app.screens.settings.fold_all(&app.data)),
            Action::Wrap => self.reshape(|app| app.screens.prompt.wraps ^= true),
            Action::OnlyDifferences => {
                self.reshape(|app| app.screens.diff.only_differences ^= true)
            }
            Action::DiffMode => self.reshape(|app| app.screens.diff.next_mode(&app.data)),
            Action::NextStop(direction) => {
                self.jump(direction, "There is no other.", |app, index| {
                    app.screen().is_stop(index)
                })
            }
            Action::NextMatch(direction) => self.next_match(direction),
            Action::Show(tab) => self.show(tab),
            Action::NextTab(step) => self.show(
                Tab::ALL[(self.tab as isize + step).rem_euclid(Tab::ALL.len() as isize) as usize],
            ),
            Action::Follow => self.follow(),
            Action::Back => self.back(),
            Action::Search => {
                self.mode = Mode::Search {
                    input: Default::default(),
                    origin: self.subject(),
                    from: selected,
                }
            }
            Action::Filter => self.choose_filter(),
            Action::ChooseSide(side) => self.choose_side(side),
            Action::DiffField => self.diff_rivals(),
            Action::Edit => self.edit(),
            Action::Unset => self
                .key_to_edit()
                .into_iter()
                .for_each(|key| self.request(Request::Unset(key), None)),
            Action::Undo => self.request(Request::Undo, None),
            Action::WhatIf => self.what_if(),
            Action::ClearWhatIf => {
                (self.setup.without, self.setup.trials) = (Some(Vec::new()), Vec::new());
                self.reload();
            }
            Action::Ask if self.data.info.has_permissions => {
                self.mode = Mode::Form(Form::question(self.data.info))
            }
            Action::Ask => self.say(format!(
                "whyconf models no permission rules for {}. insomnia and claude have them.",
                self.data.info.id
            )),
            Action::Open => match self.file_of(&self.subject()) {
                Some((file, line)) => self.effects.push(Effect::Open(file, line)),
                None => self.say("This row comes from no file."),
            },
            Action::Copy => self.choose_copy(),
            Action::Reveal => self.reveal(),
            Action::Target => self.choose_target(),
            Action::Reload => self.reload(),
            Action::Help => self.mode = Mode::Help { top: 0 },
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
        }
    }

    /// Changes what the open screen's rows are made from.
    pub(super) fn reshape(&mut self, change: impl FnOnce(&mut Self)) {
        self.invalidate(self.tab);
        change(self);
    }

    pub(super) fn show(&mut self, tab: Tab) {
        self.tab = tab;
        if tab == Tab::Compare && self.data.matrix.is_none() {
            self.reload();
        }
    }

    /// The title and the wrapped lines of the side pane.
    pub(super) fn detail(&self) -> (Line, Vec<Line>) {
        let area = self.areas().detail_text();
        let (screen, selected) = (self.screen(), self.cursor().selected);
        let (title, lines) = match selected < screen.len() {
            true => screen.detail(
                &self.data,
                selected,
                (area.width.into(), area.height.into()),
            ),
            false => Default::default(),
        };
        (
            title,
            lines
                .into_iter()
                .flat_map(|line| line.wrapped(area.width.into()))
                .collect(),
        )
    }

    /// Folds, unfolds or toggles the selected group. On a field, folding goes to its group.
    pub(super) fn fold(&mut self, folded: Option<bool>) {
        let Subject::Key(key) = self.subject() else {
            return;
        };
        match self.screens.settings.is_folded(self.cursor().selected) {
            Some(now) if folded != Some(now) => {
                self.reshape(|app| app.screens.settings.set_folded(key, !now))
            }
            _ if folded == Some(true) && key.len() > 1 => {
                self.select_subject(Subject::Key(key.parent()))
            }
            _ => {}
        }
    }

    /// Selects the next row that `test` picks, going round the end.
    fn jump(&mut self, direction: isize, otherwise: &str, test: impl Fn(&Self, usize) -> bool) {
        let (length, selected) = (
            self.screen().len() as isize,
            self.cursor().selected as isize,
        );
        match (1..=length)
            .map(|step| (selected + step * direction).rem_euclid(length) as usize)
            .find(|&index| test(self, index))
        {
            Some(index) => self.select(index),
            None => self.say(otherwise),
        }
    }

    pub(super) fn next_match(&mut self, direction: isize) {
        let needle = self.cursor().query.to_ascii_lowercase();
        if needle.is_empty() {
            return self.say("Press / to search first.");
        }
        self.jump(direction, "No match.", |app, index| {
            app.screen()
                .searched_text(&app.data, index)
                .to_ascii_lowercase()
                .contains(&needle)
        });
    }

    /// The key that an edit of the selected row means. An element of a list stands for the list.
    fn key_to_edit(&mut self) -> Option<KeyPath> {
        let (report, subject) = (&self.data.report, self.subject());
        let key = match &subject {
            Subject::Key(key) => Some(key.clone()),
            _ => subject
                .problem(report)
                .and_then(|problem| problem.key.clone()),
        };
        let is_list = |key: &KeyPath| {
            report
                .layers
                .iter()
                .filter_map(|layer| layer.settings()?.find(key))
                .any(|node| node.as_list().is_some())
        };
        let key = key.map(|key| {
            (1..key.len())
                .map(|length| key.prefix(length))
                .find(is_list)
                .unwrap_or(key)
        });
        match key {
            _ if report.global_layer().is_none() => self.say(format!(
                "{} is read-only here. Press o to open the file.",
                report.target
            )),
            None => self.say("This row is about no key. Press o to open its file."),
            key => return key,
        }
        None
    }

    fn edit(&mut self) {
        let report = &self.data.report;
        if let Some(item) = self.subject().item(report) {
            return match &item.fix {
                Some(fix) => {
                    self.mode = Mode::Form(Form::value(
                        Purpose::Edit(fix.key.clone()),
                        &self.data,
                        Some(&fix.value),
                    ))
                }
                None if item.is_active() => self.say("It is active already."),
                None => self.say("No setting switches this on. Press o to open its file."),
            };
        }
        let Some(key) = self.key_to_edit() else {
            return;
        };
        self.open_editor(Purpose::Edit, key);
    }

    fn open_editor(&mut self, purpose: fn(KeyPath) -> Purpose, key: KeyPath) {
        let schema = self.data.report.schema;
        if !schema.knows(&key) {
            return self.say(format!(
                "{} has no such key. Press x to remove it from your global file, or o to open its file.",
                self.data.info.id
            ));
        }
        if schema.node(&key).is_some_and(|rows| rows.setting.is_none()) {
            return self.say("This is a group. Choose one of its keys.");
        }
        self.mode = Mode::Form(Form::value(purpose(key), &self.data, None));
    }

    pub(super) fn request(&mut self, request: Request, form: Option<Form>) {
        self.run(Job::Plan(request));
        self.mode = Mode::Planning(form);
    }

    fn what_if(&mut self) {
        let Subject::Layer(id) = self.subject() else {
            return self
                .key_to_edit()
                .into_iter()
                .for_each(|key| self.open_editor(Purpose::Try, key));
        };
        let (mut off, report) = (self.layers_off(), &self.data.report);
        match report
            .layer_named(&id)
            .map(|found| (found, &report.layer(found).status))
        {
            _ if id == cascade::WHAT_IF => self.setup.trials.clear(),
            _ if off.contains(&id) => off.retain(|other| *other != id),
            Some((found, Status::Loaded | Status::Broken(_))) if found != LayerId::DEFAULTS => {
                off.push(id)
            }
            _ => {
                return self
                    .say("Only a layer that is in use can be switched off, and not the defaults.");
            }
        }
        self.setup.without = Some(off);
        self.reload();
    }

    /// The selected row's value, if it has one.
    fn value(&self) -> Option<&Node> {
        let (report, subject) = (&self.data.report, self.subject());
        match &subject {
            Subject::Key(key) => report
                .value(key)
                .or_else(|| report.field(key)?.value_or_loser()),
            _ => subject.item(report)?.definition.as_ref(),
        }
    }

    fn reveal(&mut self) {
        let subject = self.subject();
        let is_group =
            matches!(&subject, Subject::Key(key) if self.data.report.field(key).is_none());
        if is_group
            || !self
                .value()
                .is_some_and(|value| value.bare().contains(MASK))
        {
            return self.say("Nothing is masked in this row. Secrets are revealed one at a time.");
        }
        self.run(Job::Reveal(subject));
        self.mode = Mode::Secret(None);
    }

    fn choose_filter(&mut self) {
        let report = &self.data.report;
        let tallies = layer::tallies(report);
        let winners = report.layer_ids().filter(|id| {
            tallies[id.index()].wins > 0 && report.layer(*id).kind != LayerKind::Defaults
        });
        let filters = [Filter::Changed, Filter::Conflicts, Filter::All]
            .into_iter()
            .chain(winners.map(|id| Filter::WonBy(report.layer(id).id.clone())));
        let choice = |filter: Filter| {
            let matching = report
                .fields
                .iter()
                .filter(|field| filter.admits(report, field))
                .count();
            Choice::new(
                filter.name(),
                Line::new().dim(present::count(matching, "field")),
                Pick::Filter(filter),
            )
        };
        self.mode = Mode::Form(Form::menu(
            "Show",
            filters.map(choice).collect(),
            &self.screens.settings.filter.name(),
        ));
    }

    fn choose_side(&mut self, which: usize) {
        let report = &self.data.report;
        let choice = |side: Side| {
            let file = if let Side::Layer(id) = side {
                layer::file(report, id)
            } else {
                String::new()
            };
            Choice::new(
                side.id(report),
                Line::new().dim(file),
                Pick::Side(which, side.id(report).to_owned()),
            )
        };
        let current = self.screens.diff.sides(report)[which].id(report);
        self.mode = Mode::Form(Form::menu(
            ["Left side", "Right side"][which],
            Side::all(report).map(choice).collect(),
            current,
        ));
    }

    fn choose_target(&mut self) {
        let choice = |found: &targets::Detection| {
            let why = Line::of(
                if found.is_present() {
                    Tone::Good
                } else {
                    Tone::Dim
                },
                present::presence(&self.data.report.home, found),
            );
            Choice::new(found.target.info().id, why, Pick::Target(found.target))
        };
        if self.data.is_complete {
            self.mode = Mode::Form(Form::menu(
                "Target",
                self.data.detections.iter().map(choice).collect(),
                self.data.info.id,
            ));
        }
    }

    fn choose_copy(&mut self) {
        let (subject, selected) = (self.subject(), self.cursor().selected);
        let name = match &subject {
            Subject::Key(key) => Some(("key", key.to_string())),
            Subject::Layer(name) | Subject::Item(_, name, _) => Some(("name", name.clone())),
            Subject::Problem(message, _) => Some(("message", message.clone())),
            _ => Some(self.screen())
                .filter(|screen| selected < screen.len())
                .map(|screen| ("line", screen.searched_text(&self.data, selected))),
        };
        let value = self.value().map(|value| ("value", value.bare()));
        let path = self
            .file_of(&subject)
            .map(|(file, _)| ("path", file.to_string_lossy().into_owned()));
        let prompt = self
            .data
            .report
            .prompt
            .as_ref()
            .filter(|_| self.tab == Tab::Prompt)
            .map(|prompt| ("whole prompt", prompt.text()));
        let offered = [name, value, path, prompt]
            .into_iter()
            .flatten()
            .filter(|(_, text)| !text.is_empty());
        let choices: Vec<_> = offered
            .map(|(what, text)| {
                Choice::new(
                    what,
                    Line::new().dim(&text[..text.floor_char_boundary(200)]),
                    Pick::Copy(text),
                )
            })
            .collect();
        if choices.is_empty() {
            self.say("There is nothing to copy here.")
        } else {
            self.mode = Mode::Form(Form::menu("Copy", choices, ""))
        }
    }
}
