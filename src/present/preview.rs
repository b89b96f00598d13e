//! What an edit will do: each file's diff, and its effect on the agents.

use super::diff::{Change, by_line};
use super::snapshot::{self, Difference, Side, Snapshot, Subject};
use super::{Line, Tone, diagnostic, field, layer};
use crate::edit::{Detail, FileChange, OtherAgent, Plan};
use crate::model::{Field, KeyPath, Loser, Loss, Node, Report};

/// Unchanged lines that are shown around a change.
const CONTEXT: usize = 2;
const MAX_LISTED_CHANGES: usize = 12;
const MAX_VALUE_WIDTH: usize = 60;
const MAX_RESULT_WIDTH: usize = 120;

/// The files that the edit changes, or would if they were not as asked already.
pub fn file_names(plan: &Plan) -> String {
    let mut files: Vec<&FileChange> = plan.changed_files().collect();
    if files.is_empty() {
        files.extend(&plan.files);
    }
    let names: Vec<String> = files
        .iter()
        .map(|file| plan.new.short_from_home(&file.path))
        .collect();
    names.join(" and ")
}

/// The diffs of all files. With more than one, each has its name above it.
pub fn diffs(plan: &Plan) -> Vec<Line> {
    let has_several = plan.changed_files().count() > 1;
    let mut lines = Vec::new();
    for file in plan.changed_files() {
        if has_several {
            lines.push(Line::of(Tone::Accent, plan.new.short(&file.path)));
        }
        lines.extend(file_diff(plan, file));
    }
    lines
}

/// One file's changed lines with some context, as in a unified diff.
pub fn file_diff(plan: &Plan, file: &FileChange) -> Vec<Line> {
    let sources = plan.sources(file);
    let rows = by_line(&sources);
    let digits = rows.len().to_string().len();
    let mut lines = Vec::new();
    // The new lines of a run of changes are held back until all of its old lines are out.
    let mut added = Vec::new();
    let mut last_shown = None;
    for (index, row) in rows.iter().enumerate() {
        let around = &rows[index.saturating_sub(CONTEXT)..rows.len().min(index + CONTEXT + 1)];
        if around.iter().all(|near| near.change == Change::Same) {
            continue;
        }
        let [old, new] = row.cells(&sources);
        if row.change == Change::Same {
            lines.append(&mut added);
            if last_shown.is_some_and(|last| last + 1 < index) {
                lines.push(Line::new().dim("…"));
            }
            let number = row.number(1, digits).plain("  ");
            lines.push(number.hang().then(old.in_tone(Tone::Dim)));
        } else {
            if row.lines[0].is_some() {
                lines.push(
                    row.number(0, digits)
                        .add(Tone::Removed, "- ")
                        .hang()
                        .then(old),
                );
            }
            if row.lines[1].is_some() {
                added.push(
                    row.number(1, digits)
                        .add(Tone::Added, "+ ")
                        .hang()
                        .then(new),
                );
            }
        }
        last_shown = Some(index);
    }
    lines.append(&mut added);
    lines
}

/// The effective value of the edited key afterwards, if the edit is about one.
pub fn result(plan: &Plan) -> Option<Line> {
    let mut key = plan.key.clone();
    if key.is_empty() {
        return None;
    }
    // Once an element is gone, its index names its neighbour.
    if plan.written_to().is_none()
        && let Some(length) = plan.old.effective.first_list_on_the_way(&key)
    {
        key = key.prefix(length);
    }
    let start = Line::new().plain(format!("Effective afterwards: {key} "));
    let Some(node) = plan.new.value(&key) else {
        return Some(start.plain("= ").dim("unset"));
    };
    let value = field::value(node);
    if node.items().len() > 1 && value.width() > MAX_RESULT_WIDTH {
        let before = plan.old.value(&key).map(Node::items).unwrap_or_default();
        return Some(start.then(long_list(before, node.items())));
    }
    Some(start.plain("= ").then(value.clipped(MAX_RESULT_WIDTH)))
}

/// The start of a long list would not show the edit, so this says what has come and gone.
fn long_list(before: &[Node], after: &[Node]) -> Line {
    let mut line = Line::new().plain(format!("has {} elements", after.len()));
    if before == after {
        return line.plain(", as before");
    }
    let gained = Node::elements_beyond(after, before);
    let lost = Node::elements_beyond(before, after);
    for (words, elements) in [(", now with ", gained), (", no longer with ", lost)] {
        let Some((_, first)) = elements.first() else {
            continue;
        };
        line = line
            .plain(words)
            .then(field::value(first).clipped(MAX_VALUE_WIDTH));
        if elements.len() > 1 {
            line = line.plain(format!(" and {} more", elements.len() - 1));
        }
    }
    line
}

/// [`result`], and then [`notes`].
pub fn outcome(plan: &Plan) -> Vec<Line> {
    result(plan).into_iter().chain(notes(plan)).collect()
}

/// Everything about the edit that might surprise, the most important first.
pub fn notes(plan: &Plan) -> Vec<Line> {
    let mut lines = Vec::new();
    match plan.written_in_vain() {
        Some((field, loser)) => lines.push(warning(why_in_vain(&plan.new, field, loser))),
        None => lines.extend(where_it_comes_from(plan)),
    }
    lines.extend(plan.new_errors().into_iter().map(diagnostic::headline));
    for file in &plan.not_ignored {
        let file = plan.new.short(file);
        lines.push(warning(format!(
            "{file} is meant to be private, but git does not ignore it. Add it to .gitignore."
        )));
    }
    if plan.detail == Detail::Everything {
        let is_another_key = |key: &KeyPath| {
            plan.key.is_empty() || !key.starts_with(&plan.key) && !plan.key.starts_with(key)
        };
        let others = changes(&plan.old, &plan.new, is_another_key);
        if !others.is_empty() {
            let heading = if plan.key.is_empty() {
                "Changes:"
            } else {
                "Also changes:"
            };
            lines.push(Line::of(Tone::Strong, heading));
            lines.extend(others);
        }
    }
    for agent in &plan.others {
        lines.extend(other_agent(agent));
    }
    for file in plan.changed_files() {
        lines.extend(caveats(plan, file));
    }
    lines
}

fn warning(text: String) -> Line {
    Line::of(Tone::Warning, "▲ ").hang().add(Tone::Strong, text)
}

fn why_in_vain(report: &Report, field: &Field, loser: &Loser) -> String {
    if let (Loss::Outranked, Some(winner)) = (loser.loss, &field.value) {
        let mut name = report.layer(winner.origin.layer).name().to_owned();
        let source = field::source(report, winner);
        if !source.is_empty() {
            name = format!("{name} ({source})");
        }
        return format!("{name} still wins, so your value will not take effect here.");
    }
    let why = field::loss(report, field, loser).unwrap_or_default();
    let mut text = format!("Your value will not take effect here. {why}");
    if let Loss::ParentReplaced { by, .. } = loser.loss {
        text.push_str(&format!(" See {}.", layer::file(report, by)));
    }
    text
}

/// Names the layer that the value comes from, unless that is the one written to.
fn where_it_comes_from(plan: &Plan) -> Option<Line> {
    let report = &plan.new;
    let field = report
        .field_holding(&plan.key)
        .filter(|field| !field.is_element)?;
    let node = field.value.as_ref()?;
    let is_an_edited_file = |file| plan.files.iter().any(|edited| edited.path == file);
    if report.file_of(node.origin).is_some_and(is_an_edited_file) {
        return None;
    }
    let source = field::source(report, node);
    let name = layer::name(report, node.origin.layer);
    Some(
        Line::new()
            .dim("It comes from ")
            .then(name)
            .dim(format!("  {source}")),
    )
}

fn other_agent(agent: &OtherAgent) -> Vec<Line> {
    let title = agent.title;
    // Some agents keep a key that they do not know among their settings, and never look at it.
    let is_known = |key: &KeyPath| agent.new.schema.knows(key);
    let mut found = changes(&agent.old, &agent.new, is_known);
    if agent.old.ok() && !agent.new.ok() {
        found.insert(
            0,
            Line::of(Tone::Error, "It would no longer start.").indented(2),
        );
    }
    if found.is_empty() {
        let text = format!("{title} reads this file too. Nothing changes for it.");
        return vec![Line::new().dim(text)];
    }
    found.insert(
        0,
        warning(format!(
            "{title} reads this file too. For it, this changes:"
        )),
    );
    found
}

/// One line for each item that differs, and for each value that does and whose key is wanted.
fn changes(old: &Report, new: &Report, is_wanted: impl Fn(&KeyPath) -> bool) -> Vec<Line> {
    let snapshots = [Snapshot::of(old), Snapshot::of(new)];
    let mut differences = snapshot::compare(&snapshots[0], &snapshots[1]);
    differences.retain(|difference| match &difference.subject {
        Subject::Key(key) | Subject::Element(key) => is_wanted(key),
        Subject::Item { .. } => true,
    });
    let listed = differences.iter().take(MAX_LISTED_CHANGES);
    let mut lines: Vec<Line> = listed.map(|row| difference(row).indented(2)).collect();
    if differences.len() > MAX_LISTED_CHANGES {
        let more = differences.len() - MAX_LISTED_CHANGES;
        lines.push(Line::new().dim(format!("  and {more} more")));
    }
    lines
}

fn difference(row: &Difference) -> Line {
    let value = |side: Option<Side>| match side.and_then(|side| side.value) {
        Some(node) => field::value(node).clipped(MAX_VALUE_WIDTH),
        None => Line::new().dim("unset"),
    };
    let [old, new] = row.sides;
    match (&row.subject, row.change) {
        (Subject::Key(key), Change::Reordered) => {
            Line::new().plain(key.to_string()).dim(" has another order")
        }
        (Subject::Element(key), Change::OnlyLeft) => Line::new()
            .plain(key.to_string())
            .dim(" loses ")
            .then(value(old)),
        (Subject::Element(key), Change::OnlyRight) => Line::new()
            .plain(key.to_string())
            .dim(" gains ")
            .then(value(new)),
        (Subject::Key(key) | Subject::Element(key), _) => {
            let name = Line::new().plain(format!("{key}: "));
            name.then(value(old)).dim(" → ").then(value(new))
        }
        (Subject::Item { capability, name }, change) => {
            let (tone, what) = match change {
                Change::OnlyLeft => (Tone::Removed, " is no longer active"),
                Change::OnlyRight => (Tone::Added, " becomes active"),
                _ => (Tone::Plain, " is defined differently"),
            };
            Line::new()
                .dim(format!("{capability}: "))
                .plain(name)
                .add(tone, what)
        }
    }
}

fn caveats(plan: &Plan, file: &FileChange) -> Vec<Line> {
    let mut lines = Vec::new();
    if file.carries_older_settings_over() {
        lines.push(Line::new().dim(
            "Your older settings are carried over, because they are no longer read once this \
             file exists.",
        ));
    }
    let layer = plan
        .new
        .layer_of_file(&file.path)
        .map(|id| plan.new.layer(id));
    let has_comment = |line: &str| line.starts_with('#') || line.contains(" #");
    if let Some(layer) = layer
        && let (Some(caveat), Some(source)) = (layer.saving.comment_caveat, &layer.source)
        && !plan.is_undo()
        && source.text().lines().any(has_comment)
    {
        lines.push(Line::new().dim(caveat));
    }
    lines
}
