//! Draws the state, and changes nothing.

use ratatui::Frame;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier, Style};
use ratatui::text;
use ratatui::widgets::{Block, BorderType, Clear};

use super::app::App;
use super::keys::{Action, BINDINGS};
use super::layout::{Areas, popup_text_width, tab_labels};
use super::modes::Mode;
use super::overlay::{self, Popup};
use crate::present::{self, Line, Theme, Tone, field};

struct Painter<'a, 'f> {
    frame: &'a mut Frame<'f>,
    theme: &'a Theme,
}

pub fn view(app: &App, theme: &Theme, frame: &mut Frame) {
    let whole = frame.area();
    frame.buffer_mut().set_style(whole, theme.base());
    // The terminal may have shrunk before its event arrived.
    if whole.width < app.size.0 || whole.height < app.size.1 {
        return;
    }
    let (areas, mut painter) = (app.areas(), Painter { frame, theme });
    painter.line(areas.header, header(app, areas.header.width.into()));
    let tabs = tab_labels().map(|(tab, label, _)| {
        if tab == app.tab {
            Line::of(Tone::Accent, label)
        } else {
            Line::new().dim(&label[..3]).plain(&label[3..])
        }
    });
    painter.line(areas.tabs, tabs.fold(Line::new(), Line::then));
    if let Some((_, label, start)) = tab_labels().find(|(tab, ..)| *tab == app.tab) {
        painter.select(
            Rect {
                x: start as u16,
                width: label.len() as u16,
                ..areas.tabs
            }
            .intersection(areas.tabs),
        );
    }
    painter.line(areas.banner, banner(app));
    painter.list(app, &areas);
    painter.detail(app, &areas);
    painter.footer(app, areas.footer);
    if let Some(popup) = overlay::popup(app) {
        painter.popup(popup, app.size);
    }
}

fn header(app: &App, width: usize) -> Line {
    let count = |tone, mark, number: usize| {
        if number > 0 {
            Line::of(tone, format!(" {mark} {number} "))
        } else {
            Line::new()
        }
    };
    let data = &app.data;
    let verdict = match (data.is_complete, data.errors + data.warnings) {
        (false, _) => Line::new().dim(" loading… "),
        (true, 0) => Line::of(Tone::Good, " ✓ no problems "),
        (true, _) => Line::of(Tone::Error, if data.report.ok() { "" } else { " rejected" })
            .then(count(Tone::Error, '✗', data.errors))
            .then(count(Tone::Warning, '▲', data.warnings)),
    };
    Line::of(Tone::Accent, " whyconf  ")
        .then(present::heading(&data.report))
        .fitted(width.saturating_sub(verdict.width()))
        .then(verdict)
}

fn banner(app: &App) -> Line {
    let off = app
        .layers_off()
        .into_iter()
        .map(|id| format!("without {id}"));
    let tried = app.setup.trials.iter().map(|(key, _)| {
        // The value comes from the report, where secrets are masked.
        format!(
            "{key} = {}",
            app.data
                .report
                .value(key)
                .map(|value| field::value(value).clipped(24).text())
                .unwrap_or_default()
        )
    });
    Line::of(Tone::Match, " WHAT IF ")
        .add(
            Tone::Warning,
            format!(" {}", off.chain(tried).collect::<Vec<_>>().join(", ")),
        )
        .dim(" · nothing is written · W ends it")
}

fn key_hint(key: &str, word: &str) -> Line {
    Line::of(Tone::Accent, format!(" {key}")).dim(format!(" {word} "))
}

impl Painter<'_, '_> {
    fn styled(&self, line: Line) -> text::Line<'static> {
        line.spans
            .into_iter()
            .map(|span| text::Span::styled(span.text, self.theme.style(span.tone)))
            .collect()
    }

    fn line(&mut self, area: Rect, line: Line) {
        if !area.is_empty() {
            let line = self.styled(line.clipped(area.width.into()));
            self.frame
                .buffer_mut()
                .set_line(area.x, area.y, &line, area.width);
        }
    }

    fn lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Line>) {
        area.rows()
            .zip(lines)
            .for_each(|(row, line)| self.line(row, line));
    }

    fn select(&mut self, area: Rect) {
        let style = self.theme.style(Tone::Selection);
        // Reversing coloured text would give a patchwork of backgrounds.
        let plain = style.add_modifier.contains(Modifier::REVERSED).then(|| {
            Style::new()
                .fg(self.theme.base().fg.unwrap_or(Color::Reset))
                .remove_modifier(Modifier::DIM)
        });
        self.frame
            .buffer_mut()
            .set_style(area, plain.unwrap_or_default().patch(style));
    }

    /// A box with `title` at the top left and `corner` at the bottom right.
    fn pane(&mut self, area: Rect, border: Tone, title: Line, corner: Line) {
        self.frame.render_widget(
            Block::bordered()
                .border_type(BorderType::Rounded)
                .border_style(self.theme.style(border)),
            area,
        );
        let inside = area.inner(Margin::new(1, 0));
        let title = if title.spans.is_empty() {
            title
        } else {
            Line::new()
                .plain(" ")
                .then(title.clipped(usize::from(inside.width).saturating_sub(2)))
                .plain(" ")
        };
        let corner = corner.clipped(inside.width.into());
        let corner_area = Rect {
            x: inside.right().saturating_sub(corner.width() as u16),
            y: inside.bottom().saturating_sub(1),
            ..inside
        };
        for (area, line) in [(inside, title), (corner_area, corner)] {
            let area = Rect {
                width: line.width() as u16,
                height: 1,
                ..area
            }
            .intersection(inside);
            self.frame.render_widget(Clear, area);
            self.frame.buffer_mut().set_style(area, self.theme.base());
            self.line(area, line);
        }
    }

    fn list(&mut self, app: &App, areas: &Areas) {
        let (screen, cursor, data, width) =
            (app.screen(), app.cursor(), &app.data, areas.row_width());
        let overflows = screen.len() > areas.rows.height.into();
        let position = if overflows {
            Line::new().dim(format!(" {}/{} ", cursor.selected + 1, screen.len()))
        } else {
            Line::new()
        };
        self.pane(
            areas.list,
            Tone::Border,
            Line::of(Tone::Strong, app.tab.title()).dim(
                screen
                    .subtitle(data)
                    .map(|text| format!(" · {text}"))
                    .unwrap_or_default(),
            ),
            position,
        );
        self.line(areas.columns, screen.columns(data, width).indented(2));
        if screen.len() == 0 {
            let advice = match () {
                () if !data.is_complete => "Loading…".to_owned(),
                () if !cursor.query.is_empty() && !app.tab.is_text() => {
                    "Nothing matches. Ctrl-U clears the search, and Esc ends it.".to_owned()
                }
                () => screen.advice(data),
            };
            return self.lines(
                areas.rows.inner(Margin::new(2, 0)),
                std::iter::once(Line::new())
                    .chain(Line::new().plain(advice).wrapped(width.saturating_sub(1))),
            );
        }
        for (row, index) in areas.rows.rows().zip(cursor.top..screen.len()) {
            let is_changed =
                !data.changed.is_empty() && data.changed.contains(&screen.subject(data, index));
            let marks = Line::of(
                Tone::Accent,
                if index == cursor.selected { "›" } else { " " },
            )
            .add(Tone::Warning, if is_changed { "*" } else { " " });
            self.line(
                row,
                marks.then(
                    screen
                        .row(data, index, width)
                        .clipped(width)
                        .highlighting(cursor.query.trim()),
                ),
            );
            if index == cursor.selected && matches!(app.mode, Mode::Browse | Mode::Search { .. }) {
                self.select(row);
            }
        }
    }

    fn detail(&mut self, app: &App, areas: &Areas) {
        let (title, lines) = app.detail();
        let (area, top) = (areas.detail_text(), app.cursor().detail_top);
        let more = if lines.len() > top + usize::from(area.height) {
            key_hint("J", "more ↓")
        } else {
            Line::new()
        };
        self.pane(areas.detail, Tone::Border, title, more);
        self.lines(area, lines.into_iter().skip(top));
    }

    fn footer(&mut self, app: &App, area: Rect) {
        let width = usize::from(area.width);
        let line = match (&app.mode, &app.status) {
            (Mode::Search { input, .. }, _) => {
                let hints = key_hint("Enter", "select")
                    .then(key_hint("Ctrl-U", "clear"))
                    .then(key_hint("Esc", "cancel"));
                let room = width.saturating_sub(hints.width() + 2);
                let (text, column) = overlay::input_line(input, Tone::Strong, room);
                self.frame.set_cursor_position(Position::new(
                    area.x + 2 + column.min(room) as u16,
                    area.y,
                ));
                Line::of(Tone::Accent, " /")
                    .then(text.padded(room))
                    .then(hints)
            }
            (Mode::Planning(_) | Mode::Secret(None), _) => Line::new().dim(" Reading…"),
            (Mode::Saving, _) => Line::new().dim(" Saving…"),
            (Mode::Browse, Some(status)) => status.clone().indented(1),
            (Mode::Browse, None) => {
                let applies = |action| match action {
                    Action::Ask => app.data.info.has_permissions,
                    Action::Edit | Action::Unset | Action::Undo => {
                        app.data.report.global_layer().is_some()
                    }
                    _ => true,
                };
                let offered = BINDINGS.iter().filter(|binding| {
                    binding.works_on(app.tab)
                        && !binding.footer.is_empty()
                        && applies(binding.action())
                });
                let mut hints: Vec<_> = offered
                    .map(|binding| key_hint(&binding.main_keys(), binding.footer))
                    .collect();
                if !app.visits.is_empty() {
                    hints.insert(0, key_hint("Esc", "back"));
                }
                // Help and quit come last, and always stay.
                while hints.len() > 2 && hints.iter().map(Line::width).sum::<usize>() > width {
                    hints.remove(hints.len() - 3);
                }
                hints.into_iter().fold(Line::new(), Line::then)
            }
            _ => Line::new(),
        };
        self.line(area, line);
    }

    fn popup(&mut self, popup: Popup, (width, height): (u16, u16)) {
        let room = popup.room(height);
        let in_sight = popup.lines.len().min(room) + popup.pinned.len();
        let (box_width, box_height) = (
            popup_text_width(width) + 4,
            in_sight.min(height.into()) as u16 + 2,
        );
        let area = Rect::new(
            width.saturating_sub(box_width) / 2,
            height.saturating_sub(box_height) / 3,
            box_width,
            box_height,
        )
        .intersection(Rect::new(0, 0, width, height));
        let whole = self.frame.area();
        self.frame
            .buffer_mut()
            .set_style(whole, self.theme.style(Tone::Dim));
        self.frame.render_widget(Clear, area);
        self.frame.buffer_mut().set_style(area, self.theme.base());
        let more = if popup.lines.len() > popup.top + room {
            Line::new().dim(" more ↓ ")
        } else {
            Line::new()
        };
        self.pane(
            area,
            Tone::Accent,
            Line::of(Tone::Strong, &popup.title),
            popup
                .keys
                .iter()
                .map(|(key, word)| key_hint(key, word))
                .fold(more, Line::then),
        );
        let text = area.inner(Margin::new(2, 1));
        if let Some((column, line)) = popup
            .cursor
            .filter(|(column, line)| *column < text.width.into() && *line < text.height.into())
        {
            self.frame
                .set_cursor_position(Position::new(text.x + column as u16, text.y + line as u16));
        }
        self.lines(
            text,
            popup
                .lines
                .into_iter()
                .skip(popup.top)
                .take(room)
                .chain(popup.pinned),
        );
    }
}
