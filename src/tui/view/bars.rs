//! The single lines above and below the panes: the tabs, the banner and the footer.

use ratatui::layout::Rect;

use super::header::header;
use super::painter::Painter;
use crate::present::{Line, Tone, field};
use crate::tui::app::App;
use crate::tui::keys::{Action, BINDINGS, Binding, Group};
use crate::tui::layout::{Areas, cells, tab_labels};
use crate::tui::text_field::TextField;

const MAX_TRIED_VALUE_WIDTH: usize = 24;

pub fn draw(painter: &mut Painter, app: &App, areas: &Areas) {
    painter.line(areas.header, header(&app.data, areas.header.width.into()));
    draw_tabs(painter, app, areas.tabs);
    painter.line(areas.banner, banner(app));
    match &app.search {
        Some(search) => draw_search(painter, &search.field, areas.footer),
        None => painter.line(areas.footer, footer(app, areas.footer.width.into())),
    }
}

pub fn key_hint(key: &str, word: &str) -> Line {
    Line::of(Tone::Accent, format!(" {key}")).dim(format!(" {word} "))
}

fn draw_tabs(painter: &mut Painter, app: &App, bar: Rect) {
    for label in tab_labels(bar.width.into()) {
        let area = Rect {
            x: cells(label.columns.start),
            width: cells(label.columns.len()),
            ..bar
        };
        let area = area.intersection(bar);
        let line = label.line;
        if label.tab == app.tab {
            painter.line(area, line.clone().in_tone(Tone::Accent));
            // In a narrow terminal, the space after the title is the next tab's first column.
            let ends_in_space = line.text().ends_with(' ');
            let width = area.width + u16::from(!ends_in_space);
            painter.select(Rect { width, ..area }.intersection(bar));
        } else {
            painter.line(area, line);
        }
    }
}

/// Says which what-ifs are on.
fn banner(app: &App) -> Line {
    let mut what_ifs = Vec::new();
    for id in &app.setup.without {
        let report = &app.data.report;
        let name = report.layer_named(id).map(|id| report.layer(id).name());
        what_ifs.push(format!("without {}", name.unwrap_or(id)));
    }
    for (key, _) in &app.setup.trials {
        // The value is taken from the report, where secrets are masked.
        let value = app.data.report.value(key).map(field::value);
        let value = value.unwrap_or_default().clipped(MAX_TRIED_VALUE_WIDTH);
        what_ifs.push(format!("{key} = {}", value.text()));
    }
    let mut keys = Line::new().dim(" · nothing is written ");
    if !app.setup.trials.is_empty() {
        keys = Line::new().dim(" · unsaved ").then(key_hint("s", "save"));
    }
    let keys = keys.then(key_hint("W", "end"));
    Line::of(Tone::Match, " WHAT IF ")
        .add(Tone::Warning, format!(" {}", what_ifs.join(", ")))
        .clipped(app.size.width.saturating_sub(keys.width()))
        .then(keys)
}

fn draw_search(painter: &mut Painter, field: &TextField, bar: Rect) {
    let prompt = Line::of(Tone::Accent, " /");
    let hints = key_hint("Enter", "select")
        .then(key_hint("Ctrl-U", "clear"))
        .then(key_hint("Esc", "cancel"));
    let room = usize::from(bar.width).saturating_sub(prompt.width() + hints.width());
    let shown = field.line(room);
    painter.put_cursor(bar, prompt.width() + shown.cursor_column, 0);
    painter.line(bar, prompt.then(shown.line.padded(room)).then(hints));
}

fn footer(app: &App, width: usize) -> Line {
    let dialog = app.dialogs.top();
    if let Some(waiting) = dialog.and_then(|dialog| dialog.waiting_for()) {
        return Line::new().dim(waiting).indented(1);
    }
    match &app.status {
        Some(status) => status.clone().indented(1),
        None if dialog.is_some() => Line::new(),
        None => key_hints(app, width),
    }
}

/// The hints of the keys that are worth showing here, in the order of the table.
fn hints(app: &App, is_wanted: impl Fn(&Binding) -> bool) -> Vec<Line> {
    let mut hints = Vec::new();
    for binding in BINDINGS {
        if let Some(word) = binding.footer
            && binding.works_on(app.tab)
            && app.is_available(binding)
            && is_wanted(binding)
        {
            hints.push(key_hint(&binding.keys[0].to_string(), word));
        }
    }
    hints
}

/// The keys that change what the list shows. They go on its bottom edge.
pub fn screen_hints(app: &App) -> Line {
    let hints = hints(app, |binding| binding.group == Group::Screen);
    hints.into_iter().fold(Line::new(), Line::then)
}

/// As many of the other keys as fit. Those that lead to all the rest, or out, always do.
fn key_hints(app: &App, width: usize) -> Line {
    let is_essential = |binding: &Binding| {
        matches!(
            binding.action,
            Action::Palette | Action::Help | Action::Quit
        )
    };
    let essential = hints(app, is_essential).into_iter();
    let essential = essential.fold(Line::new(), Line::then);

    let mut line = Line::new();
    if !app.visits.is_empty() {
        line = key_hint("Esc", "back");
    }
    for hint in hints(app, |binding| {
        binding.group != Group::Screen && !is_essential(binding)
    }) {
        if line.width() + hint.width() + essential.width() > width {
            break;
        }
        line = line.then(hint);
    }
    line.then(essential)
}
