//! The lines of instruction that one agent gets and another does not.
//!
//! Agents put the same files together in different ways, so the order of lines does not count, and
//! neither do blank lines and those that only import a file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Agent, Group, joining};
use crate::against::Reading;
use crate::environment::Environment;
use crate::model::{Capability, Level, MASK, Node, Origin};
use crate::present::compare::{Drift, DriftSubject};
use crate::present::diff::{Cell, Change, Entry, Held, Pair, Topic};
use crate::present::snapshot::TextRecord;

/// Whose instructions are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Project,
    Personal,
}

impl Scope {
    /// That of a file which no item tells about.
    pub fn of_path(env: &Environment, file: &Path) -> Self {
        let root = env.nearest_with(&env.cwd, ".git").unwrap_or(&env.cwd);
        if file.starts_with(root) && !env.is_at_or_above_home(root) {
            Self::Project
        } else {
            Self::Personal
        }
    }
}

/// What one agent gets in one scope.
pub struct Instructions<'a> {
    pub agent: &'a Agent,
    pub scope: Scope,
    pub files: Vec<&'a TextRecord>,
}

/// The texts of `reading` that are in `scope`.
pub fn files_in<'r>(env: &Environment, reading: &'r Reading, scope: Scope) -> Vec<&'r TextRecord> {
    let report = &reading.report;
    let items = report.items_by_file();
    let mut files = Vec::new();
    for text in &reading.instructions {
        let file = Path::new(&text.file);
        let own_scope = match items.get(file).map(|&index| &report.items[index]) {
            // It replaces or extends the agent's own prompt, and is meant for no other.
            Some(item) if item.capability == Capability::SystemPrompt => continue,
            Some(item) if item.level == Level::Project => Scope::Project,
            Some(_) => Scope::Personal,
            None => Scope::of_path(env, file),
        };
        if own_scope == scope {
            files.push(text);
        }
    }
    files
}

fn says_something(line: &str) -> bool {
    let line = line.trim();
    let is_an_import = line.starts_with('@') && !line.contains(char::is_whitespace);
    !line.is_empty() && !is_an_import
}

/// The lines of `own` that `other` lacks. One with a mask may be there, but that cannot be told.
pub fn lines_missing(own: &[&TextRecord], other: &[&TextRecord]) -> Vec<Cell> {
    let shared_files: HashSet<_> = other.iter().filter_map(|text| text.fingerprint).collect();
    let known: HashSet<&str> = other.iter().flat_map(|text| text.text.lines()).collect();
    let mut missing = Vec::new();
    for text in own {
        if text
            .fingerprint
            .is_some_and(|hash| shared_files.contains(&hash))
        {
            continue;
        }
        for line in text.cells("") {
            let is_known = known.contains(line.text.as_str()) && !line.text.contains(MASK);
            if says_something(&line.text) && !is_known {
                missing.push(line);
            }
        }
    }
    missing
}

impl Instructions<'_> {
    pub fn lacked_by(&self, other: &Self) -> Vec<Cell> {
        lines_missing(&self.files, &other.files)
    }

    pub fn short(&self, file: &Path) -> String {
        self.agent.reading.report.short(file)
    }

    fn file_names(&self) -> String {
        let files = self.files.iter();
        let names: Vec<String> = files
            .map(|text| self.short(Path::new(&text.file)))
            .collect();
        if names.is_empty() {
            return "none".to_owned();
        }
        names.join(", ")
    }

    fn held(&self) -> Option<Held> {
        let text: String = self.files.iter().map(|text| text.text.as_str()).collect();
        Some(Held {
            value: Node::new(text, Origin::default()),
            file: Some(PathBuf::from(&self.files.first()?.file)),
            line: None,
        })
    }

    /// The same lines, each with its place in words.
    fn placed(&self, lines: Vec<Cell>) -> Vec<Cell> {
        let place = |line: Cell| {
            let file = line.file.unwrap_or_default();
            let short = self.short(&file);
            Cell::at(file, &short, line.line).saying(line.text)
        };
        lines.into_iter().map(place).collect()
    }
}

pub fn drifts(agents: &[&Agent]) -> Vec<Drift> {
    let mut drifts = Vec::new();
    for scope in [Scope::Project, Scope::Personal] {
        let mut versions = Vec::new();
        for &agent in agents {
            let files = files_in(&agent.inspector.env, &agent.reading, scope);
            versions.push((
                agent.id,
                Instructions {
                    agent,
                    scope,
                    files,
                },
            ));
        }
        let groups = Group::all(versions, |one, other| {
            one.lacked_by(other).is_empty() && other.lacked_by(one).is_empty()
        });
        if let Some((first, others)) = groups.split_first() {
            drifts.extend(others.iter().map(|other| drift([first, other])));
        }
    }
    drifts
}

fn drift(groups: [&Group<Instructions>; 2]) -> Drift {
    let [left, right] = groups.map(|group| &group.version);
    let only_left = left.placed(left.lacked_by(right));
    let only_right = right.placed(right.lacked_by(left));
    let pairs = Pair::of_texts([&only_left, &only_right]);
    let sides = [left.held(), right.held()];
    let change = Change::of(sides.each_ref().map(Option::as_ref), |_, _| {
        let changes = pairs.iter().map(|pair| pair.change);
        changes.fold(Change::Same, Change::and)
    });
    let subject = match left.scope {
        Scope::Project => DriftSubject::ProjectInstructions,
        Scope::Personal => DriftSubject::PersonalInstructions,
    };
    let entry = Entry {
        topic: Topic::Instructions(subject.title()),
        change,
        sides,
        pairs,
    };
    let agents = groups.map(|group| group.agents.clone());
    let sources = [left.file_names(), right.file_names()];
    Drift::new(
        subject,
        agents,
        sources,
        entry,
        joining::advice(left, right),
    )
}
