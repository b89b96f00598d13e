//! Snapshots of the reasons that whyconf gives for each case.
//!
//! A case holds what the real program did. It cannot hold whyconf's account of why, so that is
//! kept in `tests/explanations`, in one file for each case file and one section for each case:
//!
//! ```text
//! [name-of-the-case]
//! error    type-mismatch  home/.codex/config.toml:2
//! shadowed skills deploy  home/.claude/skills/deploy/SKILL.md
//! loser    model  user:1
//! ```
//!
//! A section has no wording in it, and its lines are sorted, so it changes only when a reason does.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use serde_json::Value;

use crate::mismatches::Mismatches;
use crate::tree::{Tree, elements};

/// The lines of a section: diagnostics, then inactive items, then values that lost.
pub fn of(report: &Value, tree: &Tree) -> String {
    let mut text = String::new();
    for mut lines in [diagnostics(report), inactive_items(report), losers(report)] {
        for line in &mut lines {
            // Paths are spelled as in the cases: relative to the root.
            let neutral = tree.without_root(line).replace("{ROOT}/", "");
            *line = neutral.trim_end().to_owned() + "\n";
        }
        lines.sort();
        text += &lines.concat();
    }
    text
}

fn diagnostics(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for diagnostic in elements(&report["diagnostics"]) {
        let severity = word(&diagnostic["severity"]);
        let code = word(&diagnostic["code"]);
        let place = place(&diagnostic["file"], &diagnostic["line"]);
        lines.push(format!("{severity:8} {code}  {place}"));
    }
    lines
}

fn inactive_items(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for item in elements(&report["items"]) {
        let state = word(&item["state"]);
        if state == "active" {
            continue;
        }
        let capability = word(&item["capability"]);
        let name = word(&item["name"]);
        // Items of one name are the usual reason to be inactive, so the file tells them apart.
        let file = word(&item["file"]);
        lines.push(format!("{state:8} {capability} {name}  {file}"));
    }
    lines
}

fn losers(report: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for fields in [&report["fields"], &report["unused"]] {
        for field in elements(fields) {
            let key = word(&field["key"]);
            for loser in elements(&field["overridden"]) {
                let place = place(&loser["layer"], &loser["line"]);
                lines.push(format!("loser    {key}  {place}"));
            }
        }
    }
    lines
}

/// A file or a layer, with the line if there is one.
fn place(name: &Value, line: &Value) -> String {
    match line.as_u64() {
        Some(line) => format!("{}:{line}", word(name)),
        None => word(name),
    }
}

/// A JSON string as text that stays on one line. Null is empty.
fn word(value: &Value) -> String {
    let text = value.as_str().unwrap_or_default();
    if text.contains(char::is_control) {
        format!("{text:?}")
    } else {
        text.to_owned()
    }
}

/// The snapshot file of one case file.
pub struct Snapshot {
    path: PathBuf,
    /// The names of the file's cases. Sections are written in this order, and no others are kept.
    cases: Vec<String>,
    /// Cases run side by side, and each renews its own section.
    renewing: Mutex<()>,
}

impl Snapshot {
    pub fn new(path: PathBuf, cases: Vec<String>) -> Self {
        Self {
            path,
            cases,
            renewing: Mutex::new(()),
        }
    }

    /// Compares a case's section with `got`. With `INSTA_UPDATE=always` it is replaced instead.
    pub fn check(&self, case: &str, got: &str, mismatches: &mut Mismatches) {
        if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
            self.renew(case, got);
            return;
        }
        let subject = format!(
            "explanation in {}\n(if the new one is right, run again with INSTA_UPDATE=always)",
            self.path.display()
        );
        match self.read().get(case) {
            Some(expected) if expected == got => {}
            Some(expected) => mismatches.add_diff(subject, expected, got),
            None => mismatches.add(subject, "a section for this case", "none"),
        }
    }

    /// The lines of each section, by the name of its case. A missing file has no sections.
    fn read(&self) -> HashMap<String, String> {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let mut sections = HashMap::<String, String>::new();
        let mut case = "";
        for line in text.lines() {
            if let Some(heading) = line.strip_prefix('[') {
                case = heading.trim_end_matches(']');
                sections.insert(case.to_owned(), String::new());
            } else if !line.is_empty() {
                *sections.entry(case.to_owned()).or_default() += &format!("{line}\n");
            }
        }
        sections
    }

    fn renew(&self, case: &str, lines: &str) {
        let _guard = self.renewing.lock().unwrap();
        let mut sections = self.read();
        sections.insert(case.to_owned(), lines.to_owned());

        let mut paragraphs = Vec::new();
        for name in &self.cases {
            if let Some(lines) = sections.get(name) {
                paragraphs.push(format!("[{name}]\n{lines}"));
            }
        }
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        fs::write(&self.path, paragraphs.join("\n")).unwrap();
    }
}
