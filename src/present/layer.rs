//! A place that the target looks at: its status, and what it wins and loses.

use super::excerpt::excerpt;
use super::{Line, Tone, and_more, count, field, location};
use crate::model::{Field, Layer, LayerId, LayerKind, Node, Report, Status};

const MAX_LISTED: usize = 40;
const LOST_VALUE_WIDTH: usize = 40;

/// The colour that a layer has on every screen.
pub fn tone(report: &Report, id: LayerId) -> Tone {
    let layer = report.layer(id);
    if has_colour(layer) {
        let weaker = report.layers[..id.index()].iter();
        Tone::Layer(weaker.filter(|layer| has_colour(layer)).count())
    } else if layer.kind == LayerKind::Defaults || layer.status == Status::Missing {
        Tone::Dim
    } else {
        Tone::Plain
    }
}

/// Only layers that give settings get a colour, so that there are enough.
fn has_colour(layer: &Layer) -> bool {
    layer.kind != LayerKind::Defaults
        && layer.settings().is_some()
        && matches!(layer.status, Status::Loaded | Status::Off)
}

pub fn name(report: &Report, id: LayerId) -> Line {
    Line::of(tone(report, id), report.layer(id).name())
}

/// The name that commands take.
pub fn id(report: &Report, id: LayerId) -> Line {
    Line::of(tone(report, id), &report.layer(id).id)
}

pub fn badge(report: &Report, id: LayerId) -> Line {
    Line::of(tone(report, id), "● ").then(name(report, id))
}

pub fn status(status: &Status) -> Line {
    let (tone, mark) = match status {
        Status::Loaded => (Tone::Good, '✓'),
        Status::Missing => (Tone::Dim, '·'),
        Status::Ignored(_) | Status::Off => (Tone::Warning, '○'),
        Status::Unseen(_) => (Tone::Dim, '?'),
        Status::Broken(_) => (Tone::Error, '✗'),
    };
    Line::of(tone, format!("{mark} {}", status.word()))
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub wins: usize,
    pub loses: usize,
}

/// For each layer, how many fields it wins and loses.
pub fn tallies(report: &Report) -> Vec<Tally> {
    let mut tallies = vec![Tally::default(); report.layers.len()];
    for field in &report.fields {
        if let Some(winner) = field.winner() {
            tallies[winner.index()].wins += 1;
        }
        for loser in &field.losers {
            tallies[loser.node.origin.layer.index()].loses += 1;
        }
        if let Some(default) = &field.default
            && field.is_set
        {
            tallies[default.origin.layer.index()].loses += 1;
        }
    }
    tallies
}

impl Tally {
    pub fn line(self) -> Line {
        let mut line = Line::new();
        if self.wins > 0 {
            line = line.plain(format!("wins {} ", self.wins));
        }
        if self.loses > 0 {
            line = line.dim(format!("loses {} ", self.loses));
        }
        line
    }
}

/// The layer's file, with the line at which it is broken.
pub fn file(report: &Report, id: LayerId) -> String {
    let layer = report.layer(id);
    let Some(file) = &layer.file else {
        return String::new();
    };
    let line = layer.place(layer.fault).and_then(|place| place.line());
    location(report, file, line)
}

pub fn explain(report: &Report, id: LayerId) -> Vec<Line> {
    let layer = report.layer(id);
    let title = status(&layer.status).plain("  ").hang();
    let mut lines = vec![title.plain(file(report, id))];
    if let Some(reason) = layer.status.reason() {
        lines.push(Line::of(Tone::Strong, reason));
    }
    if let Some(place) = layer.place(layer.fault) {
        lines.extend(excerpt(&place, 1, Some(Tone::Error)));
    }
    lines.extend([Line::new(), Line::new().plain(&layer.about)]);
    if report.global_layer() == Some(id) {
        lines.push(Line::new().dim("Edits go to this file unless you choose another."));
    }
    if layer.label.is_some() {
        lines.push(Line::new().dim(format!("Commands call it {}.", layer.id)));
    }
    if layer.kind != LayerKind::Defaults {
        lines.extend(losses(report, id));
        lines.extend(wins(report, id));
    }
    lines
}

fn losses(report: &Report, id: LayerId) -> Vec<Line> {
    let mut lost = Vec::new();
    for field in &report.fields {
        for loser in &field.losers {
            if loser.node.origin.layer == id {
                lost.push((field, &loser.node));
            }
        }
    }
    // A lost deny rule is the loss that matters most.
    lost.sort_by_key(|(field, _)| !forbids_something(field));
    section("Loses", &lost, |field, node| {
        let line = field::value(node)
            .clipped(LOST_VALUE_WIDTH)
            .in_tone(Tone::Lost);
        match field.winner() {
            Some(winner) => line.dim("  to ").then(name(report, winner)),
            None => line,
        }
    })
}

fn forbids_something(field: &Field) -> bool {
    let mut names = field.key.segments().iter();
    names.any(|name| matches!(name.as_str(), "deny" | "exclude" | "excluded"))
}

fn wins(report: &Report, id: LayerId) -> Vec<Line> {
    let mut won = Vec::new();
    for field in &report.fields {
        if let Some(node) = &field.value
            && node.origin.layer == id
        {
            won.push((field, node));
        }
    }
    section("Wins", &won, |_, node| field::value(node))
}

/// A heading with a count, and then the first entries. `show` gives what follows an entry's key.
fn section(
    verb: &str,
    entries: &[(&Field, &Node)],
    show: impl Fn(&Field, &Node) -> Line,
) -> Vec<Line> {
    if entries.is_empty() {
        return Vec::new();
    }
    let heading = format!("{verb} {}", count(entries.len(), "setting"));
    let mut lines = vec![Line::new(), Line::of(Tone::Strong, heading)];
    for (field, node) in entries.iter().take(MAX_LISTED) {
        let key = Line::new().plain(format!("  {}  ", field.key)).clipping();
        lines.push(key.then(show(field, node)));
    }
    if let Some(rest) = and_more(entries.len(), MAX_LISTED) {
        lines.push(rest.indented(2));
    }
    lines
}
