//! The content of popups.

use tui_input::Input;

use super::app::App;
use super::form::{Form, Purpose};
use super::keys::BINDINGS;
use super::layout::{popup_text_height, popup_text_width};
use super::modes::Mode;
use crate::present::{Line, Tone, printable, width_of};

const MAX_CHOICES_IN_SIGHT: usize = 10;

#[derive(Default)]
pub struct Popup {
    pub title: String,
    /// Keys and what they do.
    pub keys: &'static [(&'static str, &'static str)],
    /// Wrapped to the popup's width. These scroll.
    pub lines: Vec<Line>,
    /// These stay in sight below them.
    pub pinned: Vec<Line>,
    pub top: usize,
    /// The column and the line of the text cursor.
    pub cursor: Option<(usize, usize)>,
}

impl Popup {
    /// How many of the scrolling lines fit on a screen of this height.
    pub fn room(&self, height: u16) -> usize {
        usize::from(popup_text_height(height))
            .saturating_sub(self.pinned.len())
            .max(1)
    }
}

pub fn hidden_lines(app: &App) -> usize {
    popup(app).map_or(0, |popup| {
        popup.lines.len().saturating_sub(popup.room(app.size.1))
    })
}

/// The input's text, scrolled so that the cursor is within `columns`, and the cursor's column.
pub fn input_line(input: &Input, tone: Tone, columns: usize) -> (Line, usize) {
    let before: String = input.value().chars().take(input.cursor()).collect();
    let cursor = width_of(&printable(&before));
    let scroll = (cursor + 2).saturating_sub(columns);
    (
        Line::of(tone, input.value())
            .scrolled(scroll)
            .clipped(columns),
        cursor.saturating_sub(scroll),
    )
}

pub fn popup(app: &App) -> Option<Popup> {
    let width = usize::from(popup_text_width(app.size.0));
    let wrap = |lines: &[Line]| {
        lines
            .iter()
            .flat_map(|line| line.clone().wrapped(width))
            .collect::<Vec<_>>()
    };
    let plain = |title: &str, keys, lines: &[Line]| Popup {
        title: title.to_owned(),
        keys,
        lines: wrap(lines),
        ..Popup::default()
    };
    Some(match &app.mode {
        Mode::Browse
        | Mode::Search { .. }
        | Mode::Planning(None)
        | Mode::Saving
        | Mode::Secret(None) => return None,
        Mode::Form(form) | Mode::Planning(Some(form)) => form_popup(form, width, wrap),
        Mode::Preview {
            plan,
            diff,
            outcome,
            top,
            ..
        } => {
            let (verb, keys): (_, &[_]) = match plan.is_undo() {
                true => (
                    "Undo the last edit of",
                    &[("Enter", "undo"), ("Esc", "cancel")],
                ),
                false => ("Save to", &[("Enter", "save"), ("Esc", "back")]),
            };
            let title = format!("{verb} {}?", plan.new.short_from_home(&plan.file.path));
            Popup {
                top: *top,
                pinned: wrap(&[&[Line::new()], outcome.as_slice()].concat()),
                ..plain(&title, keys, diff)
            }
        }
        Mode::Secret(Some(secret)) => plain(
            "Secret",
            &[("y", "copy"), ("Esc", "hide")],
            &[Line::of(Tone::Strong, secret)],
        ),
        Mode::Notice(message) => plain(
            "Nothing was written",
            &[("Esc", "close")],
            &[Line::of(Tone::Error, "✗ ").hang().plain(message)],
        ),
        Mode::Help { top } => {
            let bindings = BINDINGS.iter().filter(|binding| binding.works_on(app.tab));
            let lines: Vec<_> = bindings
                .map(|binding| {
                    Line::of(Tone::Accent, binding.all_keys().join(" "))
                        .plain("  ")
                        .padded(16)
                        .hang()
                        .plain(binding.help)
                })
                .collect();
            Popup {
                top: *top,
                ..plain(
                    &format!("Keys on the {} screen", app.tab.title()),
                    &[("↑↓", "scroll"), ("Esc", "close")],
                    &lines,
                )
            }
        }
    })
}

fn form_popup(form: &Form, width: usize, wrap: impl Fn(&[Line]) -> Vec<Line>) -> Popup {
    let mut lines = wrap(&form.about);
    lines.extend((!lines.is_empty()).then(Line::new));
    let (input, column) = input_line(
        &form.input,
        if form.untouched {
            Tone::Selection
        } else {
            Tone::Strong
        },
        width.saturating_sub(2),
    );
    let cursor = Some((column + 2, lines.len()));
    let invitation = if form.input.value().is_empty() && !form.choices.is_empty() {
        "type to filter"
    } else {
        ""
    };
    lines.push(Line::of(Tone::Accent, "› ").then(input).dim(invitation));

    let name_width = form
        .choices
        .iter()
        .map(|choice| width_of(&choice.name))
        .max()
        .unwrap_or(0)
        + 3;
    let first = (form.selected + 1).saturating_sub(MAX_CHOICES_IN_SIGHT);
    for (position, choice) in form
        .matching
        .iter()
        .map(|&index| &form.choices[index])
        .enumerate()
        .skip(first)
        .take(MAX_CHOICES_IN_SIGHT)
    {
        let row = |mark| {
            Line::new()
                .plain(mark)
                .plain(&choice.name)
                .padded(name_width + 2)
                .then(choice.hint.clone())
                .fitted(width)
        };
        lines.push(if position == form.selected {
            row("▸ ").in_tone(Tone::Selection)
        } else {
            row("  ")
        });
    }
    match form
        .matching
        .len()
        .saturating_sub(first + MAX_CHOICES_IN_SIGHT)
    {
        0 if form.matching.is_empty() && !form.choices.is_empty() => {
            lines.push(Line::new().dim("  Nothing matches. Ctrl-U clears."))
        }
        0 => {}
        more => lines.push(Line::new().dim(format!("  and {more} more"))),
    }
    lines.extend(
        (!form.feedback.is_empty())
            .then(Line::new)
            .into_iter()
            .chain(wrap(&form.feedback)),
    );
    let keys: &[_] = match form.purpose {
        Purpose::Edit(_) => &[("Enter", "preview"), ("Esc", "cancel")],
        Purpose::Try(_) => &[("Enter", "try"), ("Esc", "cancel")],
        Purpose::Ask => &[("Enter", "ask"), ("Ctrl-U", "clear"), ("Esc", "close")],
        Purpose::Menu => &[("Enter", "choose"), ("Esc", "cancel")],
    };
    Popup {
        title: form.title.clone(),
        keys,
        lines,
        cursor,
        ..Popup::default()
    }
}
