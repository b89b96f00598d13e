//! The top line: the agents that are in use here, each with its problems, and the folder.

use crate::present::{self, Line, Tone};
use crate::tui::data::Data;

/// A folder's name that is cut shorter than this tells nothing.
const MIN_FOLDER_WIDTH: usize = 10;

pub fn header(data: &Data, width: usize) -> Line {
    let mut others = Vec::new();
    for target in data.other_agents() {
        let id = target.info().id;
        let marks = match data.others.get(id) {
            Some(problems) => problems.marks(),
            None => Line::new().dim("…"),
        };
        others.push(Line::new().plain(format!("  {id} ")).then(marks));
    }
    if others.is_empty() {
        alone(data, width)
    } else {
        among(data, others, width)
    }
}

fn alone(data: &Data, width: usize) -> Line {
    let verdict = if data.is_complete {
        data.problems.words()
    } else {
        Line::new().dim("loading…")
    };
    Line::of(Tone::Accent, " whyconf  ")
        .then(present::heading(&data.report))
        .fitted(width.saturating_sub(verdict.width() + 2))
        .plain(" ")
        .then(verdict)
}

/// The open agent comes first. The version and the folder get the room that the agents leave.
fn among(data: &Data, others: Vec<Line>, width: usize) -> Line {
    let report = &data.report;
    let mut line = Line::of(Tone::Accent, format!(" [{}]", data.info.id))
        .plain(" ")
        .then(data.problems.marks());
    if !report.ok() {
        line = line.add(Tone::Error, " rejected");
    }
    let count = others.len();
    for (index, other) in others.into_iter().enumerate() {
        let left_out = format!("  +{}", count - index);
        let reserve = if index + 1 < count { left_out.len() } else { 0 };
        if line.width() + other.width() + reserve > width {
            return line.dim(left_out);
        }
        line = line.then(other);
    }

    let room = width.saturating_sub(line.width() + 3);
    let heading = present::heading(report);
    let place = if heading.width() <= room {
        heading
    } else if room >= MIN_FOLDER_WIDTH {
        let folder = report.short_from_home(&report.cwd);
        Line::new().plain(folder).clipped_left(room)
    } else {
        Line::new()
    };
    line.padded(width.saturating_sub(place.width() + 1))
        .then(place)
}
