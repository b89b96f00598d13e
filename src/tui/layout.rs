//! Where things are on the screen. Drawing and the mouse both ask here.

use std::ops::Range;

use ratatui::layout::{Constraint, Layout, Margin, Rect};

use super::screens::Tab;
use crate::present::{Line, width_of};

/// Narrower terminals stack the two panes.
const SIDE_BY_SIDE_WIDTH: u16 = 110;
/// Enough for the advice that an empty list gives.
const MIN_ROWS: usize = 4;
const BORDER_ROWS: usize = 2;
/// Longer lines would be hard to read.
const MAX_POPUP_TEXT_WIDTH: usize = 92;

/// A number of columns and of rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    pub fn new(width: u16, height: u16) -> Self {
        Self {
            width: width.into(),
            height: height.into(),
        }
    }

    pub fn of(area: Rect) -> Self {
        Self::new(area.width, area.height)
    }

    /// An area of this size at the top left corner.
    pub fn area(self) -> Rect {
        Rect::new(0, 0, cells(self.width), cells(self.height))
    }

    /// The room for text in a popup on a screen of this size.
    pub fn popup_text(self) -> Self {
        Self {
            width: self.width.saturating_sub(4).min(MAX_POPUP_TEXT_WIDTH),
            height: self.height.saturating_sub(4),
        }
    }
}

/// A length in the type that the terminal library uses.
pub fn cells(length: usize) -> u16 {
    u16::try_from(length).unwrap_or(u16::MAX)
}

/// How a screen divides its room between the list and the details.
#[derive(Clone, Copy)]
pub struct Shape {
    /// The list's percentage of the width, when the details are beside it.
    pub width_share: u16,
    /// The list's percentage of the height, when the details are below it.
    pub height_share: u16,
    /// A list that is known to be short leaves the rest of its height to the details below it.
    pub max_rows: Option<usize>,
    /// The rows have a line of column titles above them.
    pub has_columns: bool,
}

impl Default for Shape {
    fn default() -> Self {
        Self {
            width_share: 61,
            height_share: 52,
            max_rows: None,
            has_columns: false,
        }
    }
}

/// Which pane, if any, has all the room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Zoom {
    Off,
    List,
    Detail,
}

impl Zoom {
    pub fn next(self) -> Self {
        match self {
            Self::Off => Self::List,
            Self::List => Self::Detail,
            Self::Detail => Self::Off,
        }
    }
}

impl Shape {
    pub fn has_detail(self) -> bool {
        self.width_share < 100
    }

    pub fn zoomed(self, zoom: Zoom) -> Self {
        let share = match zoom {
            Zoom::List => 100,
            Zoom::Detail if self.has_detail() => 0,
            Zoom::Detail | Zoom::Off => return self,
        };
        Self {
            width_share: share,
            height_share: share,
            max_rows: None,
            ..self
        }
    }
}

pub struct Areas {
    pub header: Rect,
    pub tabs: Rect,
    pub banner: Rect,
    /// The pane of the list, with its border.
    pub list: Rect,
    /// The pane of the details, with its border.
    pub detail: Rect,
    pub columns: Rect,
    pub rows: Rect,
    pub footer: Rect,
}

impl Areas {
    pub fn new(size: Size, shape: Shape, has_banner: bool) -> Self {
        let [header, tabs, banner, body, footer] = Layout::vertical([
            Constraint::Length(1),
            Constraint::Length(1),
            Constraint::Length(has_banner.into()),
            Constraint::Fill(1),
            Constraint::Length(1),
        ])
        .areas(size.area());

        let panes = if body.width >= SIDE_BY_SIDE_WIDTH {
            Layout::horizontal([
                Constraint::Percentage(shape.width_share),
                Constraint::Fill(1),
            ])
        } else {
            let mut height =
                (usize::from(body.height) * usize::from(shape.height_share)).div_ceil(100);
            if let Some(rows) = shape.max_rows {
                let frame = BORDER_ROWS + usize::from(shape.has_columns);
                height = height.min(rows.max(MIN_ROWS) + frame);
            }
            Layout::vertical([Constraint::Length(cells(height)), Constraint::Fill(1)])
        };
        let [list, detail] = panes.areas(body);

        let [columns, rows] = Layout::vertical([
            Constraint::Length(shape.has_columns.into()),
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

    /// The room for rows. Each row gives up two columns for its marks and one for a margin.
    pub fn row_room(&self) -> Size {
        Size::new(self.rows.width.saturating_sub(3), self.rows.height)
    }

    pub fn detail_text(&self) -> Rect {
        self.detail.inner(Margin::new(2, 1))
    }
}

/// One screen's place in the line of tabs.
pub struct TabLabel {
    pub tab: Tab,
    pub line: Line,
    pub columns: Range<usize>,
}

/// The tabs for a screen of this width. If they do not fit, the space between them shrinks first,
/// and then the longest titles do.
pub fn tab_labels(width: usize) -> Vec<TabLabel> {
    let fits = |labels: &[TabLabel]| labels.iter().all(|label| label.columns.end <= width);
    let mut labels = tab_labels_with(" ", usize::MAX);
    let titles = Tab::ALL.iter().map(|tab| width_of(tab.title()));
    let mut title_width = titles.max().unwrap_or(0);
    while !fits(&labels) && title_width > 0 {
        labels = tab_labels_with("", title_width);
        title_width -= 1;
    }
    labels
}

fn tab_labels_with(gap: &str, title_width: usize) -> Vec<TabLabel> {
    let mut labels = Vec::new();
    let mut start = 0;
    for (index, tab) in Tab::ALL.into_iter().enumerate() {
        let number = Line::new().dim(format!(" {} ", index + 1));
        let title = Line::new().plain(tab.title()).clipped(title_width);
        let line = number.then(title).plain(gap);
        let columns = start..start + line.width();
        start = columns.end;
        labels.push(TabLabel { tab, line, columns });
    }
    labels
}
