//! A skill, rule, server or other item: whether it is used, and if not, why.

use super::{Line, Tone, field, location};
use crate::model::{Capability, Item, Report, State};

/// Of a description.
const MAX_WORDS: usize = 200;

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
    match &item.file {
        Some(file) => location(report, file, item.line),
        None => String::new(),
    }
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
    if !item.description.is_empty() {
        let words = item.description.split_whitespace().take(MAX_WORDS);
        lines.push(Line::new().dim(words.collect::<Vec<_>>().join(" ")));
    }
    if !item.reason.is_empty() {
        let tone = if item.is_active() {
            Tone::Plain
        } else {
            Tone::Strong
        };
        lines.extend([Line::new(), Line::of(tone, &item.reason)]);
    }
    if let Some(how) = how_to_switch_on(report, item) {
        let label = Line::new().plain("To switch it on: ").hang();
        lines.push(label.add(Tone::Accent, how));
    }

    let winner = report.items.iter().find(|other| shadows(other, item));
    lines.extend(rivals(report, "Shadowed by", Vec::from_iter(winner)));
    let losers = report.items.iter().filter(|other| shadows(item, other));
    lines.extend(rivals(report, "Shadows", losers.collect()));

    if let Some(definition) = &item.definition {
        lines.push(Line::new());
        lines.extend(field::spelled_out(definition));
    }
    lines
}

/// The command that applies the item's fix, or else the fix in words.
pub fn how_to_switch_on(report: &Report, item: &Item) -> Option<String> {
    let fix = item.fix.as_ref()?;
    Some(super::fix::command(report, fix).unwrap_or_else(|| fix.summary.clone()))
}

fn shadows(winner: &Item, loser: &Item) -> bool {
    // One file defines many servers or hosts, so there the file alone does not identify the winner.
    let shares_its_file = matches!(loser.capability, Capability::Mcps | Capability::Ssh);
    winner.capability == loser.capability
        && loser.shadowed_by.is_some()
        && loser.shadowed_by == winner.file
        && (!shares_its_file || winner.name == loser.name)
}

fn rivals(report: &Report, heading: &str, items: Vec<&Item>) -> Vec<Line> {
    if items.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![Line::new(), Line::of(Tone::Strong, heading)];
    for item in items {
        let row = state(item.state)
            .plain(" ")
            .hang()
            .plain(file(report, item));
        lines.push(row.dim(format!("  {}", provider(item))));
    }
    lines
}
