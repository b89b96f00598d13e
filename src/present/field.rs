//! A setting: its value, the chain of layers behind it, and the rule that decided.

use super::excerpt::excerpt;
use super::{Line, Tone, diagnostic, layer, location, width_of};
use crate::model::{Field, Loser, Loss, Node, Report, Rule, Secrecy, Value};

/// More of a value than any row has room for.
const MAX_VALUE_BYTES: usize = 400;
const MAX_SPELLED_LINES: usize = 60;
const MAX_EXCERPTS: usize = 4;
const CHAIN_VALUE_WIDTH: usize = 22;

/// A value on one line. Strings are quoted only where they could be taken for something else.
pub fn value(node: &Node) -> Line {
    fn write(node: &Node, line: Line, room: &mut usize) -> Line {
        let mut leaf = |tone, text: &str| {
            let kept = &text[..text.floor_char_boundary(*room)];
            *room = room.saturating_sub(text.len() + 2);
            Line::of(tone, kept).dim(if kept.len() < text.len() { "…" } else { "" })
        };
        let (brackets, members): (_, Vec<_>) = match &node.value {
            Value::Text(text) if matches!(node.secrecy, Secrecy::Masked(_)) => {
                return line.then(leaf(Tone::Warning, text));
            }
            Value::Text(text) => {
                let is_ambiguous = text.is_empty()
                    || text.trim() != text
                    || text.parse::<f64>().is_ok()
                    || matches!(text.as_str(), "true" | "false" | "null");
                let needs_quotes =
                    is_ambiguous || text.starts_with(['[', '{']) || text.contains(char::is_control);
                return line.then(if needs_quotes {
                    leaf(Tone::String, &node.to_string())
                } else {
                    leaf(Tone::String, text)
                });
            }
            Value::List(items) => (
                ["[", "]"],
                items
                    .iter()
                    .take(MAX_VALUE_BYTES)
                    .map(|item| (None, item))
                    .collect(),
            ),
            Value::Table(_) => (
                ["{", "}"],
                node.members()
                    .take(MAX_VALUE_BYTES)
                    .map(|(name, member)| (Some(name), member))
                    .collect(),
            ),
            _ => return line.then(leaf(Tone::Number, &node.to_string())),
        };
        let mut line = line.dim(brackets[0]);
        for (index, (name, member)) in members.into_iter().enumerate() {
            line = line.dim(if index > 0 { ", " } else { "" });
            if *room == 0 {
                return line.dim("…");
            }
            *room = room.saturating_sub(name.map_or(1, str::len));
            line = write(
                member,
                name.into_iter()
                    .fold(line, |line, name| line.plain(name).dim(": ")),
                room,
            );
        }
        line.dim(brackets[1])
    }
    let mut room = MAX_VALUE_BYTES;
    write(node, Line::new(), &mut room)
}

/// A value in full, as YAML if it is too long for one line.
pub fn spelled_out(node: &Node) -> Vec<Line> {
    let short = value(node);
    if short.width() <= 60
        || node.is_scalar() && !node.as_str().is_some_and(|text| text.contains('\n'))
    {
        return vec![short];
    }
    let text = node.as_str().map_or_else(
        || serde_yaml::to_string(node).unwrap_or_default(),
        str::to_owned,
    );
    let mut lines: Vec<_> = text
        .lines()
        .take(MAX_SPELLED_LINES)
        .map(|line| Line::of(Tone::String, line))
        .collect();
    lines.extend(
        text.lines()
            .nth(MAX_SPELLED_LINES)
            .map(|_| Line::new().dim("…")),
    );
    lines
}

/// The value in use, or else the strongest one that is lost.
pub fn shown_value(field: &Field) -> Line {
    match (&field.value, field.losers.first()) {
        (Some(node), _) => value(node),
        (None, Some(loser)) => value(&loser.node).in_tone(Tone::Lost),
        (None, None) => Line::new().dim("unset"),
    }
}

/// The layer that won, and what became of the others that set the key.
pub fn badge(report: &Report, field: &Field) -> Line {
    let tone = if field.is_conflict() {
        Tone::Warning
    } else {
        Tone::Dim
    };
    match (field.winner(), field.losers.first()) {
        (Some(id), _) if field.is_set => layer::badge(report, id).add(tone, rivals(report, field)),
        (Some(_), _) => Line::new()
            .dim("· default")
            .add(tone, rivals(report, field)),
        (None, Some(loser)) => Line::of(Tone::Error, "✗ ")
            .then(layer::name(report, loser.node.origin.layer))
            .dim(", unused"),
        (None, None) => Line::new(),
    }
}

/// The width of the [`badge`], found quickly for the usual field that has no losers.
pub fn badge_width(report: &Report, field: &Field) -> usize {
    match field.winner() {
        _ if !field.losers.is_empty() => badge(report, field).width(),
        Some(id) => width_of("● ") + width_of(&report.layer(id).id),
        None => 0,
    }
}

/// What follows the winner's name in a badge.
fn rivals(report: &Report, field: &Field) -> String {
    let others = match field.losers.as_slice() {
        [] => return String::new(),
        [only] if Some(only.node.origin.layer) == field.winner() && field.is_conflict() => {
            return ", partly unused".to_owned();
        }
        [only] if Some(only.node.origin.layer) == field.winner() => return ", twice".to_owned(),
        [only] => report.layer(only.node.origin.layer).id.clone(),
        several => format!("{} others", several.len()),
    };
    if field.is_conflict() {
        format!(" beats {others}")
    } else {
        format!(", also in {others}")
    }
}

/// Where a value was written, if in a file.
pub fn source(report: &Report, node: &Node) -> String {
    report
        .layer(node.origin.layer)
        .file
        .as_ref()
        .map(|file| location(report, file, report.line(node.origin)))
        .unwrap_or_default()
}

/// Why a value lost, where rank alone does not say.
pub fn loss(report: &Report, field: &Field, loser: &Loser) -> Option<String> {
    let layer = report.layer(loser.node.origin.layer);
    match loser.loss {
        Loss::Outranked => None,
        Loss::Overruled => {
            Some("For this key the stricter value holds, even from a lower layer.".into())
        }
        Loss::ParentReplaced { depth, by } => Some(format!(
            "{} replaces all of {}, so nothing below it is merged in.",
            report.layer(by).id,
            field.key.prefix(depth)
        )),
        Loss::Duplicate { of } => Some(format!(
            "It repeats an element of {}, so it adds nothing.",
            report.layer(of.layer).id
        )),
        Loss::LayerNotApplied => Some(format!(
            "The layer is {}. {}",
            layer.status.word(),
            layer.status.reason().unwrap_or_default()
        )),
        Loss::Dropped => loser.node.note.as_deref().map(str::to_owned),
        Loss::Unread => Some(
            match report
                .schema
                .nearest(&field.key)
                .filter(|nearest| *nearest != field.key)
            {
                Some(nearest) => format!(
                    "{} does not read this key. Did you mean {nearest}?",
                    report.target
                ),
                None if report.schema.knows(&field.key) => {
                    format!("{} cannot use this value here.", report.target)
                }
                None => format!("{} does not read this key.", report.target),
            },
        ),
    }
}

/// The rule that decided, as one sentence.
pub fn rule(report: &Report, field: &Field) -> String {
    let Some(winner) = field.value.as_ref().filter(|_| field.is_set) else {
        return match (&field.value, field.losers.is_empty()) {
            (Some(_), true) => "No layer sets this key, so the default applies.",
            (Some(_), false) => {
                "Nothing that was written for this key counts, so the default applies."
            }
            (None, true) => "No layer sets this key, and it has no default.",
            (None, false) => "Nothing that was written here counts.",
        }
        .into();
    };
    let layer = report.layer(winner.origin.layer);
    let outranks = field
        .losers
        .iter()
        .any(|loser| loser.loss == Loss::Outranked);
    match winner.rule {
        _ if field.appended => {
            format!(
                "Layers add to this list, the weakest first, and this element is from {}.",
                layer.id
            )
        }
        Rule::KeepLower => format!(
            "The stricter value wins here, whatever the rank, so {} holds.",
            layer.id
        ),
        _ if outranks && winner.as_list().is_some() => {
            format!("{} Lists are replaced whole.", layer.about)
        }
        _ if outranks || layer.settings().is_none() => layer.about.clone(),
        _ if field.losers.is_empty() => format!("Only {} sets this key.", layer.id),
        _ => format!(
            "The value from {} applies, because none of the others counts.",
            layer.id
        ),
    }
}

pub fn explain(report: &Report, field: &Field) -> Vec<Line> {
    let mut lines = field
        .value
        .as_ref()
        .map_or_else(|| vec![Line::new().dim("unset")], spelled_out);
    if let Some(setting) = field.setting {
        let takes = Line::new().dim(if field.is_element {
            format!("one element of {}", field.key.parent())
        } else {
            format!("takes {}", setting.expectation())
        });
        match lines.as_mut_slice() {
            [only] if only.width() + takes.width() < 50 => {
                *only = std::mem::take(only).plain("   ").then(takes)
            }
            _ => lines.push(takes),
        }
        lines.extend((!setting.about.is_empty()).then(|| Line::new().plain(setting.about)));
    }
    lines.push(Line::new());
    let chain = chain(report, field);
    lines.extend(
        chain
            .iter()
            .cloned()
            .chain((!chain.is_empty()).then(Line::new)),
    );
    lines.push(Line::new().plain(rule(report, field)));

    for problem in report
        .diagnostics
        .iter()
        .filter(|problem| problem.field.as_ref() == Some(&field.key))
    {
        lines.extend([Line::new(), diagnostic::headline(problem)]);
        lines.extend(
            problem
                .help
                .as_ref()
                .map(|help| Line::new().dim(help).indented(2)),
        );
    }
    let written = field
        .value
        .iter()
        .filter(|_| field.is_set)
        .chain(field.losers.iter().map(|loser| &loser.node));
    for node in written.take(MAX_EXCERPTS) {
        let quote = report
            .place(node.origin)
            .map(|place| excerpt(&place, 1, None))
            .unwrap_or_default();
        if !quote.is_empty() {
            lines.extend([
                Line::new(),
                layer::badge(report, node.origin.layer).dim(format!("  {}", source(report, node))),
            ]);
            lines.extend(quote);
        }
    }
    lines
}

/// The winner, then every loser, then the default.
fn chain(report: &Report, field: &Field) -> Vec<Line> {
    let short = |node: &Node| value(node).clipped(CHAIN_VALUE_WIDTH);
    let mut rows = Vec::new();
    if let Some(winner) = &field.value {
        rows.push((
            Line::of(Tone::Good, "✓ ").then(short(winner)),
            winner,
            winner.note.as_deref().map(str::to_owned),
        ));
    }
    for loser in &field.losers {
        let why =
            loss(report, field, loser).or_else(|| loser.node.note.as_deref().map(str::to_owned));
        rows.push((
            Line::of(Tone::Error, "✗ ").then(short(&loser.node).in_tone(Tone::Lost)),
            &loser.node,
            why,
        ));
    }
    if let Some(default) = field
        .default
        .as_ref()
        .filter(|_| field.is_set || field.value.is_none())
    {
        rows.push((
            Line::new()
                .dim("· ")
                .then(short(default).in_tone(Tone::Dim)),
            default,
            None,
        ));
    }
    let value_width = rows
        .iter()
        .map(|(value, ..)| value.width())
        .max()
        .unwrap_or(0);
    let name_width = rows
        .iter()
        .map(|(_, node, _)| report.layer(node.origin.layer).id.len())
        .max()
        .unwrap_or(0);
    let mut lines = Vec::new();
    for (value, node, why) in rows {
        let name = layer::name(report, node.origin.layer).padded(name_width + 2);
        lines.push(
            value
                .padded(value_width + 2)
                .hang()
                .then(name)
                .dim(source(report, node)),
        );
        lines.extend(why.map(|why| Line::new().dim("  └ ").hang().plain(why)));
    }
    lines
}
