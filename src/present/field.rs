//! A setting: its value, the chain of layers behind it, and the rule that decided.

use super::excerpt::excerpt;
pub use super::value::{spelled_out, value};
use super::{Line, Tone, diagnostic, layer, location, width_of};
use crate::model::{Code, Field, KeyPath, Loser, Loss, Node, Report, Rule};

const MAX_EXCERPTS: usize = 4;
const CHAIN_VALUE_WIDTH: usize = 22;
/// A value and what its key takes share a line if together they are narrower than this.
const SHARED_LINE_WIDTH: usize = 50;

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
        Some(id) => width_of("● ") + width_of(report.layer(id).name()),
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
        [only] => report.layer(only.node.origin.layer).name().to_owned(),
        several if field.is_conflict() => format!("{} others", several.len()),
        several => format!("{} more", several.len()),
    };
    if field.is_conflict() {
        format!(" beats {others}")
    } else {
        format!(", also in {others}")
    }
}

/// Where a value was written, if in a file.
pub fn source(report: &Report, node: &Node) -> String {
    match &report.layer(node.origin.layer).file {
        Some(file) => location(report, file, report.line(node.origin)),
        None => String::new(),
    }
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
            report.layer(by).name(),
            field.key.prefix(depth)
        )),
        Loss::Duplicate { of } if is_in_intersection(report, field) => Some(format!(
            "It counts as well, and is shown once, for {}.",
            report.layer(of.layer).id
        )),
        Loss::Duplicate { of } => Some(format!(
            "It repeats an element of {}, so it adds nothing.",
            report.layer(of.layer).name()
        )),
        Loss::LayerNotApplied => Some(format!(
            "The layer is {}. {}",
            layer.status.word(),
            layer.status.reason().unwrap_or_default()
        )),
        Loss::Dropped => loser.node.note.as_deref().map(str::to_owned),
        Loss::Unread => Some(why_unread(report, field)),
    }
}

fn why_unread(report: &Report, field: &Field) -> String {
    let target = report.target;
    match report.schema.likely_spelling(&field.key) {
        Some(nearest) if nearest != field.key => {
            format!("{target} does not read this key. Did you mean {nearest}?")
        }
        _ if report.schema.knows(&field.key) => format!("{target} cannot use this value here."),
        _ => format!("{target} does not read this key."),
    }
}

fn is_in_intersection(report: &Report, field: &Field) -> bool {
    field.is_element && report.schema.rule(&field.key.parent()) == Rule::Intersection
}

/// The rule that decided, as one sentence.
pub fn rule(report: &Report, field: &Field) -> String {
    let Some(winner) = field.written_winner() else {
        return rule_without_winner(field).to_owned();
    };
    let layer = report.layer(winner.origin.layer);
    let name = layer.name();
    if is_in_intersection(report, field) {
        return "An element counts only if every layer that has this list has it.".to_owned();
    }
    if field.appended {
        return format!(
            "Layers add to this list, the weakest first, and this element is from {name}."
        );
    }
    if winner.rule == Rule::KeepLower {
        return format!("The stricter value wins here, whatever the rank, so {name} holds.");
    }
    let mut losses = field.losers.iter().map(|loser| &loser.loss);
    let won_by_rank = losses.any(|loss| *loss == Loss::Outranked);
    if won_by_rank && winner.as_list().is_some() {
        format!("{} Lists are replaced whole.", layer.about)
    } else if won_by_rank || layer.settings().is_none() {
        layer.about.clone()
    } else if field.losers.is_empty() {
        format!("Only {name} sets this key.")
    } else {
        format!("The value from {name} applies, because none of the others counts.")
    }
}

fn rule_without_winner(field: &Field) -> &'static str {
    let has_default = field.value.is_some();
    let was_written = !field.losers.is_empty();
    match (has_default, was_written) {
        (true, false) => "No layer sets this key, so the default applies.",
        (true, true) => "Nothing that was written for this key counts, so the default applies.",
        (false, false) => "No layer sets this key, and it has no default.",
        (false, true) => "Nothing that was written here counts.",
    }
}

/// All that there is to say about a field: its value, who wrote what, the rule, its problems, and
/// the lines in the files.
pub fn explain(report: &Report, field: &Field) -> Vec<Line> {
    let mut lines = value_and_meaning(field);
    lines.push(Line::new());
    let chain = chain(report, field);
    if !chain.is_empty() {
        lines.extend(chain);
        lines.push(Line::new());
    }
    lines.push(Line::new().plain(rule(report, field)));
    lines.extend(problems(report, &field.key));

    let mut written = Vec::from_iter(field.written_winner());
    written.extend(field.losers.iter().map(|loser| &loser.node));
    for node in written.into_iter().take(MAX_EXCERPTS) {
        lines.extend(quotation(report, node));
    }
    lines
}

/// The problems of `key`, each after a blank line. A table with an unknown name is a problem of
/// every key in it.
pub fn problems(report: &Report, key: &KeyPath) -> Vec<Line> {
    let mut lines = Vec::new();
    for problem in &report.diagnostics {
        let Some(about) = &problem.field else {
            continue;
        };
        let is_in_unknown_table = problem.code == Code::UnknownKey && key.starts_with(about);
        if about == key || is_in_unknown_table {
            lines.extend([Line::new(), diagnostic::headline(problem)]);
            if let Some(help) = &problem.help {
                lines.push(Line::new().dim(help).indented(2));
            }
        }
    }
    lines
}

fn value_and_meaning(field: &Field) -> Vec<Line> {
    let mut lines = match &field.value {
        Some(node) => spelled_out(node),
        None => vec![Line::new().dim("unset")],
    };
    let Some(setting) = field.setting else {
        return lines;
    };
    let takes = if field.is_element {
        Line::new().dim(format!("one element of {}", field.key.parent()))
    } else {
        Line::new().dim(format!("takes {}", setting.expectation()))
    };
    match lines.as_mut_slice() {
        [only] if only.width() + takes.width() < SHARED_LINE_WIDTH => {
            *only = std::mem::take(only).plain("   ").then(takes);
        }
        _ => lines.push(takes),
    }
    if !setting.about.is_empty() {
        lines.push(Line::new().plain(setting.about));
    }
    lines
}

/// The lines in which a value was written, after a blank line. Nothing if they cannot be shown.
fn quotation(report: &Report, node: &Node) -> Vec<Line> {
    let Some(place) = report.place(node.origin) else {
        return Vec::new();
    };
    let quoted = excerpt(&place, 1, None);
    if quoted.is_empty() {
        return Vec::new();
    }
    let title = layer::badge(report, node.origin.layer).dim(format!("  {}", source(report, node)));
    let mut lines = vec![Line::new(), title];
    lines.extend(quoted);
    lines
}

/// One value in the chain of a field.
struct Link<'f> {
    node: &'f Node,
    /// The value, after a mark for what became of it.
    shown: Line,
    remark: Option<String>,
}

/// The winner, then every loser, then the default, in columns.
fn chain(report: &Report, field: &Field) -> Vec<Line> {
    let links = links(report, field);
    let mut value_width = 0;
    let mut name_width = 0;
    for link in &links {
        value_width = value_width.max(link.shown.width());
        name_width = name_width.max(width_of(report.layer(link.node.origin.layer).name()));
    }
    let mut lines = Vec::new();
    for link in links {
        let name = layer::name(report, link.node.origin.layer).padded(name_width + 2);
        let row = link.shown.padded(value_width + 2).hang().then(name);
        lines.push(row.dim(source(report, link.node)));
        if let Some(remark) = link.remark {
            lines.push(Line::new().dim("  └ ").hang().plain(remark));
        }
    }
    lines
}

fn links<'f>(report: &Report, field: &'f Field) -> Vec<Link<'f>> {
    let short = |node: &Node| value(node).clipped(CHAIN_VALUE_WIDTH);
    let note = |node: &Node| node.note.as_deref().map(str::to_owned);
    let mut links = Vec::new();
    if let Some(node) = &field.value {
        links.push(Link {
            node,
            shown: Line::of(Tone::Good, "✓ ").then(short(node)),
            remark: note(node),
        });
    }
    for loser in &field.losers {
        let node = &loser.node;
        // Whoever wrote the value that is in use has lost nothing.
        let shown = if field.value.as_ref() == Some(node) {
            Line::new().dim("= ").then(short(node).in_tone(Tone::Dim))
        } else {
            Line::of(Tone::Error, "✗ ").then(short(node).in_tone(Tone::Lost))
        };
        links.push(Link {
            node,
            shown,
            remark: loss(report, field, loser).or_else(|| note(node)),
        });
    }
    let default_won = field.value.is_some() && !field.is_set;
    if let Some(node) = &field.default
        && !default_won
    {
        links.push(Link {
            node,
            shown: Line::new().dim("· ").then(short(node).in_tone(Tone::Dim)),
            remark: None,
        });
    }
    links
}
