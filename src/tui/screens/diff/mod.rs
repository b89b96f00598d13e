//! Two things side by side. `layers` has the rows for two sides of one report, and `sheet` those for
//! two reports.

mod layers;
mod sheet;

use super::{COLUMNS_PER_SIDEWAYS_STEP, Detail, Screen, SearchStyle, Tab, View};
use crate::model::Report;
use crate::present::diff::{LEFT, RIGHT, Side};
use crate::present::{Line, Tone, layer, width_of};
use crate::tui::command::{Command, Link};
use crate::tui::data::Data;
use crate::tui::dialogs::{self, Menu};
use crate::tui::keys::{Action, Direction};
use crate::tui::layout::{Shape, Size};
use crate::tui::subject::{Location, Subject};
use layers::LayerDiff;
use sheet::SheetDiff;
pub use sheet::Which;

/// Shows the sheet while there is one, and else the layers.
#[derive(Default)]
pub struct Diff {
    layers: LayerDiff,
    sheet: Option<SheetDiff>,
}

/// Opens this screen on two sides, with `subject` selected.
pub fn go_to(report: &Report, sides: [Side; 2], subject: Subject) -> Command {
    Command::Go(Link {
        tab: Tab::Diff,
        subject: Some(subject),
        view: Some(view_of(report, sides)),
    })
}

fn view_of(report: &Report, sides: [Side; 2]) -> View {
    View::Diff(sides.map(|side| side.id(report).to_owned()))
}

/// The menu of what can be put on one side.
fn choose_side(report: &Report, shown: [Side; 2], which: usize, title: &str) -> Command {
    let mut menu = Menu::new(title);
    for side in Side::all(report) {
        let file = match side {
            Side::Layer(id) => layer::file(report, id),
            Side::Effective => "all layers merged".to_owned(),
        };
        let mut sides = shown;
        sides[which] = side;
        let command = Command::SetView(view_of(report, sides));
        menu.add(side.name(report), Line::new().dim(file), command);
    }
    menu.open_on(shown[which].name(report))
}

/// The layout that all rows share.
#[derive(Default)]
struct Columns {
    /// The width of the longest label. It is 0 for lines of text.
    label_width: usize,
    /// How many columns of the two sides are scrolled out of sight.
    scroll: usize,
}

impl Columns {
    const MARK_WIDTH: usize = 2;
    const GAP: usize = 2;
    const DIVIDER: &str = " │ ";

    fn scroll_by(&mut self, direction: Direction) {
        let columns = direction.times(COLUMNS_PER_SIDEWAYS_STEP);
        self.scroll = self.scroll.saturating_add_signed(columns);
    }

    fn label_room(&self, width: usize) -> usize {
        self.label_width.min(width * 2 / 5)
    }

    /// The width of the mark and the label, with the gap after them.
    fn start_width(&self, width: usize) -> usize {
        match self.label_room(width) {
            0 => Self::MARK_WIDTH,
            room => Self::MARK_WIDTH + room + Self::GAP,
        }
    }

    fn side_width(&self, width: usize) -> usize {
        width.saturating_sub(self.start_width(width) + width_of(Self::DIVIDER)) / 2
    }

    /// The mark and the label, and then the two sides in equal halves of the rest.
    fn arrange(&self, mark: Line, label: Line, [left, right]: [Line; 2], width: usize) -> Line {
        mark.then(label.clipped_left(self.label_room(width)))
            .fitted(self.start_width(width))
            .then(left.fitted(self.side_width(width)))
            .add(Tone::Border, Self::DIVIDER)
            .then(right)
    }

    fn titles(&self, titles: [Line; 2], width: usize) -> Line {
        self.arrange(Line::new(), Line::new(), titles, width)
    }
}

impl Diff {
    fn shown(&self) -> &dyn Screen {
        match &self.sheet {
            Some(sheet) => sheet,
            None => &self.layers,
        }
    }

    fn shown_mut(&mut self) -> &mut dyn Screen {
        match &mut self.sheet {
            Some(sheet) => sheet,
            None => &mut self.layers,
        }
    }
}

impl Screen for Diff {
    fn rebuild(&mut self, data: &Data, query: &str, width: usize) {
        self.shown_mut().rebuild(data, query, width);
    }

    fn len(&self) -> usize {
        self.shown().len()
    }

    fn row(&self, data: &Data, index: usize, width: usize) -> Line {
        self.shown().row(data, index, width)
    }

    fn subject(&self, data: &Data, index: usize) -> Option<Subject> {
        self.shown().subject(data, index)
    }

    fn location(&self, data: &Data, index: usize) -> Option<Location> {
        self.shown().location(data, index)
    }

    fn detail(&self, data: &Data, index: usize, room: Size) -> Detail {
        self.shown().detail(data, index, room)
    }

    fn act(&mut self, action: Action, data: &Data, selected: Option<usize>) -> Command {
        let sides = self.layers.sides(&data.report);
        match action {
            Action::ChooseLeft => choose_side(&data.report, sides, LEFT, "Left side"),
            Action::ChooseRight => choose_side(&data.report, sides, RIGHT, "Right side"),
            Action::CompareAgainst => dialogs::ask_for_baseline(data),
            Action::DiffMode if self.sheet.is_some() => {
                Command::SetView(view_of(&data.report, sides))
            }
            _ => self.shown_mut().act(action, data, selected),
        }
    }

    fn offers(&self, action: Action) -> bool {
        self.shown().offers(action)
    }

    fn subtitle(&self, data: &Data) -> Option<String> {
        self.shown().subtitle(data)
    }

    fn advice(&self, data: &Data) -> String {
        self.shown().advice(data)
    }

    fn shape(&self, data: &Data) -> Shape {
        self.shown().shape(data)
    }

    fn columns(&self, data: &Data, width: usize) -> Line {
        self.shown().columns(data, width)
    }

    fn uncover(&mut self, data: &Data, subject: &Subject) {
        self.shown_mut().uncover(data, subject);
    }

    fn set_view(&mut self, view: View) {
        if let View::Sheet(which) = view {
            self.sheet = Some(SheetDiff::new(which));
        } else {
            self.sheet = None;
            self.layers.set_view(view);
        }
    }

    fn search_style(&self) -> SearchStyle {
        SearchStyle::Jump
    }

    fn row_text(&self, data: &Data, index: usize) -> String {
        self.shown().row_text(data, index)
    }

    fn is_stop(&self, index: usize) -> bool {
        self.shown().is_stop(index)
    }
}
