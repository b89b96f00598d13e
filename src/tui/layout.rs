//! Where things are on the screen. Drawing and the mouse both ask here.

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::screens::Tab;

/// Narrower terminals stack the two panes.
const SIDE_BY_SIDE: u16 = 110;

pub struct Areas {
    pub header: Rect,
    pub tabs: Rect,
    pub banner: Rect,
    /// The two panes, borders included.
    pub list: Rect,
    pub detail: Rect,
    /// The line above the rows, on screens that have one.
    pub columns: Rect,
    pub rows: Rect,
    pub footer: Rect,
}

impl Areas {
    pub fn new((width, height): (u16, u16), tab: Tab, has_banner: bool) -> Self {
        let line = |shown: bool| Constraint::Length(shown.into());
        let [header, tabs, banner, body, footer] = Layout::vertical([
            line(true),
            line(true),
            line(has_banner),
            Constraint::Fill(1),
            line(true),
        ])
        .areas(Rect::new(0, 0, width, height));
        let (beside, below) = match tab {
            Tab::Diff => (100, 100),
            Tab::Prompt => (62, 67),
            Tab::Settings => (52, 43),
            Tab::Problems => (52, 52),
            Tab::Layers | Tab::Providers | Tab::Compare => (61, 52),
        };
        let split = |share| [Constraint::Percentage(share), Constraint::Fill(1)];
        let [list, detail] = if width >= SIDE_BY_SIDE {
            Layout::horizontal(split(beside))
        } else {
            Layout::vertical(split(below))
        }
        .areas(body);
        let [columns, rows] = Layout::vertical([
            line(matches!(tab, Tab::Diff | Tab::Compare)),
            Constraint::Fill(1),
        ])
        .areas(list.inner(Margin::new(1, 1)));
        Self {
            header,
            tabs,
            banner,
            list,
            detail,
            columns,
            rows,
            footer,
        }
    }

    /// The columns that a row may fill, after the two for its marks and one of margin.
    pub fn row_width(&self) -> usize {
        usize::from(self.rows.width.saturating_sub(3))
    }

    pub fn detail_text(&self) -> Rect {
        self.detail.inner(Margin::new(2, 1))
    }
}

/// Each tab with its label and first column.
pub fn tab_labels() -> impl Iterator<Item = (Tab, String, usize)> {
    Tab::ALL
        .into_iter()
        .enumerate()
        .scan(0, |column, (index, tab)| {
            let label = format!(" {} {} ", index + 1, tab.title());
            let start = std::mem::replace(column, *column + label.len());
            Some((tab, label, start))
        })
}

/// The width of the text in a popup.
pub fn popup_text_width(width: u16) -> u16 {
    width.saturating_sub(8).min(92)
}

/// How many lines of text a popup can show.
pub fn popup_text_height(height: u16) -> u16 {
    height.saturating_sub(4)
}
