//! A skill, rule, server or other item: whether it is used, and if not, why.

use super::{Line, Tone, field, location};
use crate::model::{Item, Report, State};

pub fn state(state: State) -> Line {
    let (tone, mark) = mark(state);
    Line::of(tone, format!("{mark} {}", state.word()))
}

pub fn mark(state: State) -> (Tone, char) {
    match state {
        State::Active => (Tone::Good, '✓'),
        State::OnDemand => (Tone::Plain, '◌'),
        State::Shadowed => (Tone::Dim, '↳'),
        State::Disabled => (Tone::Warning, '○'),
        State::Invalid => (Tone::Error, '✗'),
    }
}

pub fn file(report: &Report, item: &Item) -> String {
    item.file
        .as_ref()
        .map(|file| location(report, file, item.line))
        .unwrap_or_default()
}

/// "native, project".
pub fn provider(item: &Item) -> String {
    if item.provider == item.level.word() {
        item.provider.to_owned()
    } else {
        format!("{}, {}", item.provider, item.level.word())
    }
}

/// The items in the order of a listing: by capability and name, each name's winner first.
pub fn in_order(report: &Report) -> Vec<usize> {
    let mut order: Vec<usize> = (0..report.items.len()).collect();
    order.sort_by_key(|&index| {
        let item = &report.items[index];
        (
            item.capability,
            &item.name,
            item.state == State::Shadowed,
            item.state,
        )
    });
    order
}

pub fn explain(report: &Report, item: &Item) -> Vec<Line> {
    let mut lines = vec![
        state(item.state).dim(format!("  {}", provider(item))),
        Line::new().plain(file(report, item)),
    ];
    lines.extend((!item.description.is_empty()).then(|| {
        Line::new().dim(
            item.description
                .split_whitespace()
                .take(200)
                .collect::<Vec<_>>()
                .join(" "),
        )
    }));
    if !item.reason.is_empty() {
        lines.extend([
            Line::new(),
            Line::of(
                if item.is_active() {
                    Tone::Plain
                } else {
                    Tone::Strong
                },
                &item.reason,
            ),
        ]);
    }
    if let Some(fix) = &item.fix {
        let how = super::fix::command(report, fix).unwrap_or_else(|| fix.summary.clone());
        lines.push(
            Line::new()
                .plain("To switch it on: ")
                .hang()
                .add(Tone::Accent, how),
        );
    }
    let rivals = report
        .items
        .iter()
        .filter(|other| other.capability == item.capability);
    let is_rival = |other: &&Item| {
        other.name == item.name
            || !matches!(
                item.capability,
                crate::model::Capability::Mcps | crate::model::Capability::Ssh
            )
    };
    let winner = rivals
        .clone()
        .filter(is_rival)
        .filter(|other| item.shadowed_by.is_some() && other.file == item.shadowed_by)
        .take(1);
    let shadowed = rivals
        .filter(is_rival)
        .filter(|other| other.shadowed_by.is_some() && other.shadowed_by == item.file);
    for (heading, others) in [
        ("Shadowed by", winner.collect::<Vec<_>>()),
        ("Shadows", shadowed.collect()),
    ] {
        lines.extend(
            others
                .first()
                .into_iter()
                .flat_map(|_| [Line::new(), Line::of(Tone::Strong, heading)]),
        );
        lines.extend(others.iter().map(|other| {
            state(other.state)
                .plain(" ")
                .hang()
                .plain(file(report, other))
                .dim(format!("  {}", provider(other)))
        }));
    }
    if let Some(definition) = &item.definition {
        lines.push(Line::new());
        lines.extend(field::spelled_out(definition));
    }
    lines
}
