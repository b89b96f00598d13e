//! A place that the target looks at: its status, and what it wins and loses.

use super::excerpt::excerpt;
use super::{Line, Tone, count, field, location};
use crate::model::{Field, Layer, LayerId, LayerKind, Node, Report, Status};

const MAX_LISTED: usize = 40;

/// The colour that a layer has on every screen. Only layers that give settings get one, so that there are enough.
pub fn tone(report: &Report, id: LayerId) -> Tone {
    let has_colour = |layer: &Layer| {
        layer.kind != LayerKind::Defaults
            && layer.settings().is_some()
            && matches!(layer.status, Status::Loaded | Status::Off)
    };
    match report.layer(id) {
        layer if has_colour(layer) => Tone::Layer(
            report.layers[..id.index()]
                .iter()
                .filter(|layer| has_colour(layer))
                .count(),
        ),
        layer if layer.kind == LayerKind::Defaults || layer.status == Status::Missing => Tone::Dim,
        _ => Tone::Plain,
    }
}

pub fn name(report: &Report, id: LayerId) -> Line {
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
        field
            .winner()
            .into_iter()
            .for_each(|id| tallies[id.index()].wins += 1);
        let default = field.default.iter().filter(|_| field.is_set);
        field
            .losers
            .iter()
            .map(|loser| &loser.node)
            .chain(default)
            .for_each(|lost| tallies[lost.origin.layer.index()].loses += 1);
    }
    tallies
}

impl Tally {
    pub fn line(self) -> Line {
        let part = |tone, word, number: usize| {
            if number > 0 {
                Line::of(tone, format!("{word} {number} "))
            } else {
                Line::new()
            }
        };
        part(Tone::Plain, "wins", self.wins).then(part(Tone::Dim, "loses", self.loses))
    }
}

/// The layer's file, with the line at which it is broken.
pub fn file(report: &Report, id: LayerId) -> String {
    let layer = report.layer(id);
    let line = layer.place(layer.fault).and_then(|place| place.line());
    layer
        .file
        .as_ref()
        .map(|file| location(report, file, line))
        .unwrap_or_default()
}

pub fn explain(report: &Report, id: LayerId) -> Vec<Line> {
    let layer = report.layer(id);
    let mut lines = vec![
        status(&layer.status)
            .plain("  ")
            .hang()
            .plain(file(report, id)),
    ];
    lines.extend(
        layer
            .status
            .reason()
            .map(|reason| Line::of(Tone::Strong, reason)),
    );
    lines.extend(
        layer
            .place(layer.fault)
            .iter()
            .flat_map(|place| excerpt(place, 1, Some(Tone::Error))),
    );
    lines.extend([Line::new(), Line::new().plain(&layer.about)]);
    lines.extend(
        (report.global_layer() == Some(id))
            .then(|| Line::new().dim("Edits are saved to this file.")),
    );
    if layer.kind == LayerKind::Defaults {
        return lines;
    }

    let won = report.fields.iter().filter_map(|field| {
        Some((
            field,
            field
                .value
                .as_ref()
                .filter(|node| node.origin.layer == id)?,
        ))
    });
    let mut lost: Vec<_> = report
        .fields
        .iter()
        .flat_map(|field| {
            field
                .losers
                .iter()
                .filter(|loser| loser.node.origin.layer == id)
                .map(move |loser| (field, &loser.node))
        })
        .collect();
    // A lost deny rule is the loss that matters most.
    lost.sort_by_key(|(field, _)| {
        !field
            .key
            .segments()
            .iter()
            .any(|segment| matches!(segment.as_str(), "deny" | "exclude" | "excluded"))
    });
    let mut list = |heading: &str, entries: Vec<(&Field, &Node)>, winning: bool| {
        if entries.is_empty() {
            return;
        }
        lines.extend([
            Line::new(),
            Line::of(
                Tone::Strong,
                format!("{heading} {}", count(entries.len(), "setting")),
            ),
        ]);
        for (field, node) in entries.iter().take(MAX_LISTED) {
            let start = Line::new().plain(format!("  {}  ", field.key)).clipping();
            let to = field
                .winner()
                .filter(|_| !winning)
                .map(|winner| Line::new().dim("  to ").then(name(report, winner)))
                .unwrap_or_default();
            lines.push(
                start
                    .then(if winning {
                        field::value(node)
                    } else {
                        field::value(node).clipped(40).in_tone(Tone::Lost)
                    })
                    .then(to),
            );
        }
        lines.extend(
            entries
                .get(MAX_LISTED)
                .map(|_| Line::new().dim(format!("  and {} more", entries.len() - MAX_LISTED))),
        );
    };
    list("Loses", lost, false);
    list("Wins", won.collect(), true);
    lines
}
