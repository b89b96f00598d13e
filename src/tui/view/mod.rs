//! Draws the state, and changes nothing.

mod bars;
mod header;
mod painter;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};

use super::app::App;
use super::dialogs::Popup;
use super::layout::{Areas, Size, Zoom, cells};
use super::screens::{SearchStyle, Tab};
use crate::present::{Line, Theme, Tone};
use crate::search::{self, Variable};
use bars::key_hint;
use painter::Painter;

/// Draws a whole frame into `buffer`, and returns where the text cursor belongs, if anywhere.
pub fn view(app: &App, theme: &Theme, buffer: &mut Buffer) -> Option<Position> {
    let whole = buffer.area;
    let mut painter = Painter::new(buffer, theme);
    painter.clear(whole);
    // The terminal may have shrunk before its event arrived.
    let actual = Size::of(whole);
    if actual.width < app.size.width || actual.height < app.size.height {
        return None;
    }
    let areas = app.areas();
    bars::draw(&mut painter, app, &areas);
    draw_list(&mut painter, app, &areas);
    draw_detail(&mut painter, app, &areas);
    if let Some(popup) = app.dialogs.popup(app.size.popup_text()) {
        draw_popup(&mut painter, popup, app.size);
    }
    painter.cursor
}

fn draw_list(painter: &mut Painter, app: &App, areas: &Areas) {
    if areas.list.is_empty() {
        return;
    }
    let pane = app.pane();
    let screen = &pane.screen;
    let room = areas.row_room();

    let mut title = Line::of(Tone::Strong, screen.title().unwrap_or(app.tab.title()));
    if let Some(subtitle) = screen.subtitle(&app.data) {
        title = title.dim(format!(" · {subtitle}"));
    }
    let position = match pane.selected() {
        Some(index) if screen.len() > room.height => format!(" {}/{} ", index + 1, screen.len()),
        _ => String::new(),
    };
    let corner = bars::screen_hints(app).dim(position);
    painter.frame(areas.list, Tone::Border, title, corner);
    let columns = screen.columns(&app.data, room.width);
    painter.line(areas.columns, columns.indented(2));

    if screen.len() == 0 {
        let mut lines = vec![Line::new()];
        let advice = Line::new().plain(advice(app));
        lines.extend(advice.wrapped(room.width.saturating_sub(1)));
        return painter.lines(areas.rows.inner(Margin::new(2, 0)), lines);
    }
    for (area, index) in areas.rows.rows().zip(pane.top..screen.len()) {
        painter.line(area, row(app, index, room.width));
        if pane.selected() == Some(index) && app.dialogs.top().is_none() {
            painter.select(area);
        }
    }
}

/// What a list without rows says instead.
fn advice(app: &App) -> String {
    let pane = app.pane();
    let is_filtered = !pane.query.is_empty() && pane.screen.search_style() == SearchStyle::Filter;
    if !app.data.is_complete {
        "Loading…".to_owned()
    } else if is_filtered
        && app.tab == Tab::Settings
        && let Some(variable) = search::best_variable(app.data.info.id, &pane.query)
    {
        let Variable { name, about, .. } = variable;
        format!("No setting matches, but the environment variable {name} does. {about}")
    } else if is_filtered {
        "Nothing matches. Ctrl-U clears the search, and Esc ends it.".to_owned()
    } else {
        pane.screen.advice(&app.data)
    }
}

/// A row, after the marks that say whether it is selected and whether it has just changed.
fn row(app: &App, index: usize, width: usize) -> Line {
    let pane = app.pane();
    let data = &app.data;
    let is_selected = pane.selected() == Some(index);
    let is_changed = !data.changed.is_empty()
        && pane
            .screen
            .subject(data, index)
            .is_some_and(|subject| data.changed.contains(&subject));
    let text = pane.screen.row(data, index, width).clipped(width);
    Line::of(Tone::Accent, if is_selected { "›" } else { " " })
        .add(Tone::Warning, if is_changed { "*" } else { " " })
        .then(text.highlighting(pane.query.trim()))
}

fn draw_detail(painter: &mut Painter, app: &App, areas: &Areas) {
    if areas.detail.is_empty() {
        return;
    }
    let pane = app.pane();
    let text_area = areas.detail_text();
    let room = Size::of(text_area);
    let detail = pane.detail(&app.data, room);
    let has_more = detail.lines.len() > pane.detail_top + room.height;
    let corner = match app.zoom {
        Zoom::Detail if has_more => key_hint("↓", "more").then(key_hint("Esc", "unzoom")),
        Zoom::Detail => key_hint("Esc", "unzoom"),
        _ if has_more => key_hint("J", "more ↓"),
        _ => Line::new(),
    };
    painter.frame(areas.detail, Tone::Border, detail.title, corner);
    painter.lines(text_area, detail.lines.into_iter().skip(pane.detail_top));
}

fn draw_popup(painter: &mut Painter, popup: Popup, screen: Size) {
    let width = screen.popup_text().width + 4;
    let height = popup.lines.len() + 2;
    let left = screen.width.saturating_sub(width) / 2;
    // The top edge stays where it is as the content grows and shrinks, as long as that fits.
    let top = (screen.height / 7).min(screen.height.saturating_sub(height + 1));
    let area = Rect::new(cells(left), cells(top), cells(width), cells(height));
    let area = area.intersection(screen.area());
    painter.fade(screen.area());
    painter.clear(area);

    let mut corner = Line::new().dim(if popup.has_more { " more ↓ " } else { "" });
    for hint in &popup.hints {
        corner = corner.then(key_hint(hint.0, hint.1));
    }
    let title = Line::of(Tone::Strong, &popup.title);
    painter.frame(area, Tone::Accent, title, corner);
    let text_area = area.inner(Margin::new(2, 1));
    if let Some(cursor) = popup.cursor {
        painter.put_cursor(text_area, cursor.column, cursor.line);
    }
    painter.lines(text_area, popup.lines);
}
