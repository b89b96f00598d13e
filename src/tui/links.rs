//! Where Enter, Esc, `d` and `o` lead.

use std::path::{Path, PathBuf};

use super::app::{App, Effect, Visit};
use super::data::Subject;
use super::screens::{Filter, Tab};
use crate::model::{Field, LayerId, Node};
use crate::present::diff::Side;

/// The value that a field's row shows.
fn shown(field: &Field) -> Option<&Node> {
    field
        .value
        .as_ref()
        .filter(|_| field.is_set)
        .or(field.losers.first().map(|loser| &loser.node))
        .or(field.value.as_ref())
}

impl App {
    /// Selects `subject` on the open screen, undoing any filter or fold that hides it.
    pub(super) fn select_subject(&mut self, subject: Subject) {
        self.invalidate(self.tab);
        if let (Subject::Key(key), Tab::Settings) = (&subject, self.tab) {
            self.screens.settings.uncover(&self.data, key);
        }
        let cursor = self.cursor_mut();
        (cursor.wanted, cursor.detail_top) = (Some(subject), 0);
    }

    fn leave_for(&mut self, tab: Tab) {
        self.visits.push(Visit {
            tab: self.tab,
            subject: self.subject(),
            filter: self.screens.settings.filter.clone(),
        });
        self.show(tab);
    }

    fn go(&mut self, tab: Tab, subject: Subject) {
        self.leave_for(tab);
        self.select_subject(subject);
    }

    pub(super) fn set_filter(&mut self, filter: Filter) {
        self.invalidate(Tab::Settings);
        self.screens.settings.filter = filter;
    }

    pub(super) fn back(&mut self) {
        if !std::mem::take(&mut self.cursor_mut().query).is_empty() {
            return;
        }
        if let Some(visit) = self.visits.pop() {
            self.set_filter(visit.filter);
            self.show(visit.tab);
            self.select_subject(visit.subject);
        }
    }

    pub(super) fn follow(&mut self) {
        let (report, subject) = (&self.data.report, self.subject());
        let destination = match &subject {
            Subject::Key(_) if self.tab == Tab::Diff => Some((Tab::Settings, subject.clone()))
                .filter(|_| matches!(&subject, Subject::Key(key) if self.has_field(key))),
            Subject::Key(_)
                if self
                    .screens
                    .settings
                    .is_folded(self.cursor().selected)
                    .is_some() =>
            {
                return self.fold(None);
            }
            Subject::Key(key) => self
                .data
                .report
                .field(key)
                .and_then(shown)
                .map(|node| (Tab::Layers, Subject::of_layer(report, node.origin.layer))),
            Subject::Layer(id) => {
                return report
                    .layer_named(id)
                    .into_iter()
                    .for_each(|id| self.follow_layer(id));
            }
            Subject::Item(..) if self.tab == Tab::Compare => subject
                .item(report)
                .map(|_| (Tab::Providers, subject.clone())),
            Subject::Item(capability, name, file) => {
                match subject
                    .item(report)
                    .and_then(|item| item.shadowed_by.as_ref())
                {
                    Some(winner) => {
                        let candidates = report
                            .items
                            .iter()
                            .filter(|item| item.file.as_ref() == Some(winner));
                        candidates
                            .max_by_key(|item| (item.name == *name, item.capability == *capability))
                            .map(|item| (Tab::Providers, Subject::of_item(item)))
                    }
                    None => {
                        let mut parts = report.prompt.iter().flat_map(|prompt| &prompt.parts);
                        parts
                            .find(|part| file.is_some() && part.file == *file)
                            .and_then(|part| {
                                Some((
                                    Tab::Prompt,
                                    Subject::Line(part.file.clone()?, part.first_line()),
                                ))
                            })
                    }
                }
            }
            Subject::Problem(_, file) => {
                match subject
                    .problem(report)
                    .and_then(|problem| problem.key.clone())
                    .filter(|key| self.has_field(key))
                {
                    Some(key) => Some((Tab::Settings, Subject::Key(key))),
                    None => file.as_deref().and_then(|file| self.row_of_file(file)),
                }
            }
            Subject::Line(file, _) => self.row_of_file(file),
            Subject::Capability(_) | Subject::Nothing => None,
        };
        match (destination, self.file_of(&subject)) {
            (Some((tab, subject)), _) => self.go(tab, subject),
            (None, Some((file, line))) if matches!(subject, Subject::Line(..)) => {
                self.effects.push(Effect::Open(file, line))
            }
            (None, Some(_)) => self.say("This row leads to no other. Press o to open its file."),
            (None, None) => self.say("This row leads nowhere."),
        }
    }

    fn has_field(&self, key: &crate::model::KeyPath) -> bool {
        self.data.report.field_holding(key).is_some()
            || self.data.report.fields_under(key).next().is_some()
    }

    fn row_of_file(&self, file: &Path) -> Option<(Tab, Subject)> {
        let report = &self.data.report;
        let layer = report
            .layer_of_file(file)
            .map(|id| (Tab::Layers, Subject::of_layer(report, id)));
        layer.or_else(|| {
            report
                .items
                .iter()
                .find(|item| item.file.as_deref() == Some(file))
                .map(|item| (Tab::Providers, Subject::of_item(item)))
        })
    }

    /// To a broken layer's problem, else to the fields that it wins, else to one that it loses.
    fn follow_layer(&mut self, id: LayerId) {
        let (report, layer) = (&self.data.report, self.data.report.layer(id));
        let problem = report.diagnostics.iter().find(|problem| {
            layer.file.is_some()
                && problem.place.as_ref().and_then(|place| place.path()) == layer.file.as_deref()
        });
        let lost = report.fields.iter().find(|field| {
            field
                .losers
                .iter()
                .any(|loser| loser.node.origin.layer == id)
        });
        match (
            report
                .fields
                .iter()
                .find(|field| field.winner() == Some(id)),
            problem,
            lost,
        ) {
            (Some(first), ..) => {
                let (filter, first) = (
                    Filter::WonBy(layer.id.clone()),
                    Subject::Key(first.key.clone()),
                );
                self.leave_for(Tab::Settings);
                self.set_filter(filter);
                self.select_subject(first);
            }
            (None, Some(problem), _) => self.go(Tab::Problems, Subject::of_problem(problem)),
            (None, None, Some(field)) => self.go(Tab::Settings, Subject::Key(field.key.clone())),
            (None, None, None) => self.say("This layer gives no field. Press o to open its file."),
        }
    }

    /// Opens the Diff screen on a field's strongest loser and its winner, or on a layer and the effective values.
    pub(super) fn diff_rivals(&mut self) {
        let (report, subject) = (&self.data.report, self.subject());
        let sides = match &subject {
            Subject::Layer(id) => report
                .layer_named(id)
                .map(|id| [Side::Layer(id), Side::Effective]),
            Subject::Key(key) => self.data.report.field(key).map(|field| {
                let loser = field
                    .losers
                    .first()
                    .map_or(LayerId::DEFAULTS, |loser| loser.node.origin.layer);
                [
                    Side::Layer(loser),
                    field
                        .winner()
                        .filter(|winner| *winner != loser)
                        .map_or(Side::Effective, Side::Layer),
                ]
            }),
            _ => None,
        };
        let names = sides
            .unwrap_or_else(|| Side::usual_pair(report))
            .map(|side| side.id(report).to_owned());
        self.leave_for(Tab::Diff);
        self.reshape(|app| app.screens.diff.compare(names));
        self.select_subject(subject);
    }

    pub(super) fn file_of(&self, subject: &Subject) -> Option<(PathBuf, Option<usize>)> {
        let report = &self.data.report;
        match subject {
            Subject::Key(key) => {
                let origin = report
                    .fields_under(key)
                    .chain(report.field_holding(key))
                    .filter(|field| field.is_changed())
                    .find_map(shown)?
                    .origin;
                Some((
                    report.layer(origin.layer).file.clone()?,
                    report.line(origin),
                ))
            }
            Subject::Layer(id) => {
                let layer = report.layer(report.layer_named(id)?);
                Some((
                    layer.file.clone()?,
                    layer.place(layer.fault).and_then(|place| place.line()),
                ))
            }
            Subject::Item(_, _, file) => Some((
                file.clone()?,
                subject.item(report).and_then(|item| item.line),
            )),
            Subject::Problem(_, file) => Some((
                file.clone()?,
                self.screens
                    .problems
                    .line(&self.data, self.cursor().selected),
            )),
            Subject::Line(file, line) => Some((file.clone(), *line)),
            Subject::Capability(_) | Subject::Nothing => None,
        }
    }
}
