//! The single lines above and below the panes: the header, the tabs, the banner and the footer.

use ratatui::layout::Rect;

use super::painter::Painter;
use crate::present::{self, Line, Tone, field};
use crate::tui::app::App;
use crate::tui::data::Data;
use crate::tui::keys::{Action, BINDINGS};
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

fn header(data: &Data, width: usize) -> Line {
    let verdict = verdict(data);
    Line::of(Tone::Accent, " whyconf  ")
        .then(present::heading(&data.report))
        .fitted(width.saturating_sub(verdict.width()))
        .then(verdict)
}

fn verdict(data: &Data) -> Line {
    let problems = data.problems;
    if !data.is_complete {
        return Line::new().dim(" loading… ");
    }
    if problems.errors + problems.warnings == 0 {
        return Line::of(Tone::Good, " ✓ no problems ");
    }
    let mut line = Line::new();
    if !data.report.ok() {
        line = line.add(Tone::Error, " rejected");
    }
    if problems.errors > 0 {
        line = line.add(Tone::Error, format!(" ✗ {} ", problems.errors));
    }
    if problems.warnings > 0 {
        line = line.add(Tone::Warning, format!(" ▲ {} ", problems.warnings));
    }
    line
}

fn draw_tabs(painter: &mut Painter, app: &App, bar: Rect) {
    for label in tab_labels() {
        let area = Rect {
            x: cells(label.columns.start),
            width: cells(label.columns.len()),
            ..bar
        };
        let area = area.intersection(bar);
        let line = Line::new().dim(label.number).plain(label.title);
        if label.tab == app.tab {
            painter.line(area, line.in_tone(Tone::Accent));
            painter.select(area);
        } else {
            painter.line(area, line);
        }
    }
}

/// Says which what-ifs are on.
fn banner(app: &App) -> Line {
    let mut what_ifs = Vec::new();
    for id in &app.setup.without {
        what_ifs.push(format!("without {id}"));
    }
    for (key, _) in &app.setup.trials {
        // The value is taken from the report, where secrets are masked.
        let value = app.data.report.value(key).map(field::value);
        let value = value.unwrap_or_default().clipped(MAX_TRIED_VALUE_WIDTH);
        what_ifs.push(format!("{key} = {}", value.text()));
    }
    Line::of(Tone::Match, " WHAT IF ")
        .add(Tone::Warning, format!(" {}", what_ifs.join(", ")))
        .dim(" · nothing is written · W ends it")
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
    if let Some(dialog) = app.dialogs.top() {
        let waiting = dialog.waiting_for().unwrap_or_default();
        return Line::new().dim(waiting).indented(1);
    }
    match &app.status {
        Some(status) => status.clone().indented(1),
        None => key_hints(app, width),
    }
}

/// As many of the screen's keys as fit. Those for help and for leaving always do.
fn key_hints(app: &App, width: usize) -> Line {
    let mut optional = Vec::new();
    let mut always = Line::new();
    if !app.visits.is_empty() {
        optional.push(key_hint("Esc", "back"));
    }
    for binding in BINDINGS {
        let Some(word) = binding.footer else {
            continue;
        };
        let hint = key_hint(&binding.keys[0].to_string(), word);
        if matches!(binding.action, Action::Help | Action::Quit) {
            always = always.then(hint);
        } else if binding.works_on(app.tab) && app.is_available(binding.action) {
            optional.push(hint);
        }
    }
    let mut line = Line::new();
    for hint in optional {
        if line.width() + hint.width() + always.width() > width {
            break;
        }
        line = line.then(hint);
    }
    line.then(always)
}
