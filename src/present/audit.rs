//! An audit: its findings by how little consent they take, and what it does not cover.

use std::path::Path;

use indexmap::IndexMap;

use super::{Line, Tone, at_line, count};
use crate::audit::{Audit, Finding, Gap, Kind, When};

/// The width of the column that names the kind.
const KIND_WIDTH: usize = 11;

/// What holds for every audit.
pub const LIMITS: [&str; 3] = [
    "What the listed programs and scripts do, and what instructions and skills ask the model to do.",
    "Your own settings and plugins, which can approve, add or block things.",
    "Files of other tools, such as package scripts, git hooks, editor tasks and .envrc.",
];

/// One thing in one file, with the finding of each agent that would act on it, the earliest first.
pub struct Entry {
    findings: Vec<Finding>,
}

impl Entry {
    pub fn first(&self) -> &Finding {
        &self.findings[0]
    }

    /// The agents that would act on it first, and how many need more consent: "xcsh, omp +1 later".
    pub fn earliest_agents(&self) -> String {
        let mut names = Vec::new();
        for finding in &self.findings {
            if finding.when == self.first().when {
                names.push(finding.agent);
            }
        }
        match self.findings.len() - names.len() {
            0 => names.join(", "),
            later => format!("{} +{later} later", names.join(", ")),
        }
    }
}

/// Keeps the order of `findings`.
pub fn entries(findings: &[Finding]) -> Vec<Entry> {
    let mut by_spot: IndexMap<_, Vec<Finding>> = IndexMap::new();
    for finding in findings {
        let spot = (finding.kind, &finding.file, finding.line, &finding.text);
        by_spot.entry(spot).or_default().push(finding.clone());
    }
    let groups = by_spot.into_values();
    groups.map(|findings| Entry { findings }).collect()
}

/// A few words for a column or a list.
pub fn short(when: When) -> &'static str {
    match when {
        When::Always => "at once",
        When::Headless => "headless",
        When::Trusted => "after trust",
        When::Approved => "after approval",
    }
}

fn title(when: When) -> Line {
    let (name, meaning) = match when {
        When::Always => ("At once", "the agent asks nothing first"),
        When::Headless => (
            "Headless",
            "a terminal session asks first, a scripted run does not",
        ),
        When::Trusted => ("After trust", "once you trust the folder"),
        When::Approved => ("After approval", "once you also approve this very thing"),
    };
    Line::of(Tone::Strong, name).dim(format!(" · {meaning}"))
}

fn idle_title() -> Line {
    Line::of(Tone::Strong, "Idle").dim(" · written, but by whyconf's model no agent acts on it")
}

pub fn kind(kind: Kind) -> Line {
    let tone = match kind {
        Kind::Runs | Kind::Hides => Tone::Error,
        Kind::Redirects | Kind::Grants => Tone::Warning,
    };
    Line::of(tone, kind.word()).padded(KIND_WIDTH)
}

/// `path:line`, for a reader in the folder `here`.
pub fn location(audit: &Audit, finding: &Finding, here: &Path) -> String {
    at_line(&audit.home.shorten_from(here, &finding.file), finding.line)
}

/// "xcsh, omp; claude headless". The time is given where it is not that of the first.
fn agents(audit: &Audit, findings: &[Finding]) -> String {
    let first = &findings[0];
    let mut groups = Vec::new();
    for group in findings.chunk_by(|one, next| one.when == next.when) {
        let names: Vec<&str> = group.iter().map(|finding| finding.agent).collect();
        let mut text = names.join(", ");
        if group[0].when != first.when {
            text += &format!(" {}", short(group[0].when));
        }
        groups.push(text);
    }
    let mut text = groups.join("; ");
    if first.folder != audit.root {
        let folder = audit.home.shorten_from(&audit.root, &first.folder);
        text += &format!(" · if started in {folder}");
    }
    text
}

/// A note that not all of the agents share starts with the names of those that do.
fn notes(findings: &[Finding]) -> Vec<String> {
    let mut agents_by_note: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for finding in findings.iter().filter(|finding| !finding.note.is_empty()) {
        agents_by_note
            .entry(&finding.note)
            .or_default()
            .push(finding.agent);
    }
    let mut notes = Vec::new();
    for (note, agents) in agents_by_note {
        if agents.len() == findings.len() {
            notes.push(note.to_owned());
        } else {
            notes.push(format!("{}: {note}", agents.join(", ")));
        }
    }
    notes
}

fn entry_lines(audit: &Audit, entry: &Entry, here: &Path, notes: &[String]) -> Vec<Line> {
    let first = entry.first();
    let margin = || Line::new().padded(2 + KIND_WIDTH).hang();
    let mut lines = vec![
        kind(first.kind).indented(2).hang().plain(&first.text),
        margin()
            .add(Tone::Accent, location(audit, first, here))
            .dim(format!(" · {}", agents(audit, &entry.findings))),
    ];
    for note in notes {
        lines.push(margin().dim(note));
    }
    lines
}

/// The whole audit. With `revision`, it holds only what was added since.
pub fn explain(audit: &Audit, here: &Path, revision: Option<&str>) -> Vec<Line> {
    let mut heading = Line::of(Tone::Strong, "audit")
        .dim(format!(" ({}) · ", audit.agents.join(", ")))
        .plain(audit.home.shorten(&audit.root));
    if let Some(revision) = revision {
        heading = heading.dim(format!(" · only what {revision} lacks"));
    }
    let mut lines = vec![heading, Line::new()];

    let found = entries(&audit.findings);
    for section in found.chunk_by(|one, next| one.first().when == next.first().when) {
        lines.push(title(section[0].first().when));
        add_section(&mut lines, audit, section, here);
    }
    if !audit.idle.is_empty() {
        lines.push(idle_title());
        add_section(&mut lines, audit, &entries(&audit.idle), here);
    }
    lines.push(Line::of(Tone::Strong, "Not covered"));
    lines.extend(not_covered(audit, here, usize::MAX));
    lines.push(Line::new());
    lines.push(summary(&found, revision.is_some()));
    lines
}

fn add_section(lines: &mut Vec<Line>, audit: &Audit, section: &[Entry], here: &Path) {
    let mut last_notes = Vec::new();
    for entry in section {
        // The rules of one list share their note.
        let notes = notes(&entry.findings);
        let shown = if notes == last_notes { &[][..] } else { &notes };
        lines.extend(entry_lines(audit, entry, here, shown));
        last_notes = notes;
    }
    lines.push(Line::new());
}

/// It lists at most `most` of the project's own gaps.
pub fn not_covered(audit: &Audit, here: &Path, most: usize) -> Vec<Line> {
    let bullet = || Line::new().dim("  • ").hang();
    let mut lines = Vec::new();
    for Gap { file, text } in audit.gaps.iter().take(most) {
        let file = audit.home.shorten_from(here, file);
        lines.push(bullet().add(Tone::Accent, file).plain(format!(": {text}")));
    }
    if let Some(more) = super::and_more(audit.gaps.len(), most) {
        lines.push(bullet().then(more).dim("; `whyconf audit` lists them all"));
    }
    lines.extend(LIMITS.map(|limit| bullet().dim(limit)));
    lines
}

/// "3 findings: 2 at once, 1 after trust."
fn summary(found: &[Entry], only_additions: bool) -> Line {
    let noun = if only_additions {
        "new finding"
    } else {
        "finding"
    };
    let mut parts = Vec::new();
    for section in found.chunk_by(|one, next| one.first().when == next.first().when) {
        parts.push(format!(
            "{} {}",
            section.len(),
            short(section[0].first().when)
        ));
    }
    let mut totals = count(found.len(), noun);
    if !parts.is_empty() {
        totals += &format!(": {}", parts.join(", "));
    }
    Line::of(Tone::Strong, totals).plain(". An audit lists facts, and vouches for no project.")
}

/// One entry with every agent's own time and note, for a pane of its own.
pub fn detail(audit: &Audit, entry: &Entry) -> Vec<Line> {
    let first = entry.first();
    let mut lines = vec![kind(first.kind).hang().plain(&first.text)];
    for group in entry.findings.chunk_by(|one, next| one.when == next.when) {
        lines.push(Line::new());
        lines.push(title(group[0].when));
        lines.push(Line::new().plain(agents(audit, group)).indented(2));
        for note in notes(group) {
            lines.push(Line::new().dim("  ").hang().dim(note));
        }
    }
    lines
}

pub fn idle_detail(entry: &Entry) -> Vec<Line> {
    let first = entry.first();
    let what = kind(first.kind).hang().plain(&first.text);
    let mut lines = vec![what, Line::new(), idle_title()];
    for finding in &entry.findings {
        let agent = Line::new().plain(format!("  {}: ", finding.agent));
        lines.push(agent.hang().dim(&finding.note));
    }
    lines
}
