//! The answer to "may it do this?".

use super::fix::command_line;
use super::{Line, Tone, location_of};
use crate::model::{Answer, CitedRule, CommandPart, Report, RunKind, Suggestion, Verdict};

/// A part that is longer is cut, as a commit message in it would bury the rest.
const PART_COLUMNS: usize = 68;

pub fn explain(report: &Report, answer: &Answer) -> Vec<Line> {
    let mut lines = reasons(report, answer);
    lines.extend(suggestions(report, answer));
    lines
}

/// All of [`explain`] but the [`suggestions`].
pub fn reasons(report: &Report, answer: &Answer) -> Vec<Line> {
    let paragraphs = [
        verdict(answer),
        parts(report, answer),
        rules(report, answer),
        notes(report, answer),
    ];
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        if !lines.is_empty() && !paragraph.is_empty() {
            lines.push(Line::new());
        }
        lines.extend(paragraph);
    }
    lines
}

/// The command that adds the suggested rule, quoted for a POSIX shell.
pub fn command_to_add(report: &Report, suggestion: &Suggestion) -> String {
    let key = suggestion.key.to_string();
    command_line(report, &["add", &key, &suggestion.element])
}

fn tone_of(verdict: Verdict) -> Tone {
    match verdict {
        Verdict::Allow => Tone::Good,
        Verdict::Ask => Tone::Warning,
        Verdict::Deny => Tone::Error,
    }
}

fn verdict(answer: &Answer) -> Vec<Line> {
    let mut head = Line::of(tone_of(answer.verdict), answer.verdict.word());
    if !answer.certain {
        head = head.plain(" (not certain)");
    }
    head = head.dim(match answer.run {
        Some(RunKind::Interactive) => "  in an interactive session",
        Some(RunKind::Headless) => "  in a headless run",
        None => "",
    });
    let mut lines = vec![head];
    if let Some(part) = answer.deciding_part.and_then(|at| answer.parts.get(at)) {
        let label = Line::new().plain("The part that decides: ");
        lines.push(label.then(part_text(part, Tone::Strong)));
    }
    lines.push(Line::new().plain(&answer.reason));
    lines
}

fn part_text(part: &CommandPart, tone: Tone) -> Line {
    Line::of(tone, &part.text).clipped(PART_COLUMNS)
}

fn parts(report: &Report, answer: &Answer) -> Vec<Line> {
    let mut lines = Vec::new();
    for (index, part) in answer.parts.iter().enumerate() {
        let own = &part.answer;
        let decides = answer.deciding_part == Some(index);
        let mark = if decides { "▸ " } else { "  " };
        let doubt = if own.certain { "" } else { "?" };
        let word = format!("{}{doubt}", own.verdict.word());
        let head = Line::of(Tone::Strong, mark).add(tone_of(own.verdict), format!("{word:7}"));
        lines.push(head.hang().then(part_text(part, Tone::Strong)));
        // The reason and the rules of the part that decides are those of the whole answer.
        if decides {
            continue;
        }
        let why = Line::new().dim("         └ ").hang();
        lines.push(match &own.decided_by {
            Some(rule) => why.then(cite(report, rule)),
            None => why.dim(&own.reason),
        });
    }
    lines
}

fn cite(report: &Report, rule: &CitedRule) -> Line {
    let line = Line::new().plain(&rule.text);
    let place = rule.place.as_ref();
    match place.and_then(|place| location_of(report, place)) {
        Some(location) => line.dim(format!("  {location}")),
        None => line,
    }
}

fn rules(report: &Report, answer: &Answer) -> Vec<Line> {
    let mut lines = Vec::new();
    // Where every part passes, each has been shown with its own rule.
    let all_parts_pass = answer.parts.iter().all(|part| part.answer.is_allow());
    if answer.is_allow() && !answer.parts.is_empty() && all_parts_pass {
        return lines;
    }
    if let Some(rule) = &answer.decided_by {
        lines.push(Line::of(Tone::Good, "✓ ").hang().then(cite(report, rule)));
    }
    for rule in &answer.lost {
        lines.push(Line::of(Tone::Error, "✗ ").hang().then(cite(report, rule)));
        lines.push(Line::new().dim("  └ ").hang().plain(&rule.note));
    }
    lines
}

/// The commands that would allow it. They are there to be copied, so should not be wrapped.
pub fn suggestions(report: &Report, answer: &Answer) -> Vec<Line> {
    let mut lines = Vec::new();
    for suggestion in answer.suggestions() {
        if lines.is_empty() {
            lines.push(Line::new());
            lines.push(Line::new().plain("To allow it:"));
        }
        let command = command_to_add(report, suggestion);
        lines.push(Line::new().plain("  ").add(Tone::Strong, command));
    }
    lines
}

fn notes(report: &Report, answer: &Answer) -> Vec<Line> {
    let mut lines = Vec::new();
    for note in &answer.notes {
        lines.push(Line::new().dim(note));
    }
    if !report.ok() {
        let target = report.target;
        let warning = format!("▲ {target} would not start as configured; see its problems.");
        lines.push(Line::of(Tone::Warning, warning));
    }
    lines
}
