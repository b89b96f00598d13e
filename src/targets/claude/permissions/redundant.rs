//! Finds the rules that add nothing, because another rule does all that they do.
//!
//! With allow `Bash(git *)`, `Bash(git:*)`, `Bash(git status)` and `Bash(git push origin main)`,
//! and deny `Bash(git push *)`, the second is a duplicate, the third is covered and the fourth is
//! overruled. All three can go at once: each is reported in favour of a rule that is wider, or as
//! wide and earlier, so following those references always ends at a rule that stays.
//!
//! A rule can go only if the other one applies wherever it does. Your own file does not make a
//! project's rule redundant for your colleagues, nor a project's file yours for other projects.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::bash::is_ordinary_command;
use super::files::has_wildcard;
use super::pattern::{CommandPattern, Pattern, single_spaced, wildcard};
use super::rules::Rule;
use crate::model::{LayerId, Role, Verdict};

/// Of the rules that start alike, only this many are tried as the wider one, to keep the work
/// linear. The limit is reached only by rules with a `*` in the middle.
const MAX_ALIKE: usize = 32;
/// A longer start of a rule is not looked for in others.
const MAX_START: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The other rule is in the same list, and matches the same calls.
    Duplicate,
    /// The other rule is in the same list, and matches more.
    Covered,
    /// The other rule is stricter, and matches at least as much.
    Overruled,
}

/// Whether the rule can be removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Removal {
    /// The other rule does not apply everywhere that this one does.
    No,
    /// The modes that consult a model set the other rule aside, and this one not.
    UnlessModelDecides,
    Safe,
}

pub struct Redundancy<'a> {
    pub rule: &'a Rule,
    pub because_of: &'a Rule,
    pub kind: Kind,
    pub removal: Removal,
}

/// `shared` holds the local files that git tracks, and that colleagues therefore get too.
pub fn find<'a>(rules: &'a [Rule], shared: &HashSet<LayerId>) -> Vec<Redundancy<'a>> {
    let entries = entries(rules);
    let index = Index::of(&entries);
    let mut found = Vec::new();
    for narrow in &entries {
        if matches!(narrow.rule.role, Role::Managed | Role::CommandLine) {
            continue;
        }
        let candidates = index.candidates(narrow).into_iter();
        let relations = candidates.filter_map(|wide| relate(narrow, wide, shared));
        // Reversed, because `max_by_key` takes the last of equals.
        let best = relations
            .rev()
            .max_by_key(|it| (it.removal, it.kind == Kind::Overruled));
        // A rule that has no effect here is worth knowing about, even if it must stay.
        found.extend(best.filter(|it| it.removal != Removal::No || it.kind == Kind::Overruled));
    }
    found
}

/// A rule, with a text that is the same for all spellings of it.
struct Entry<'a> {
    rule: &'a Rule,
    /// As `Bash(git *`, without the closing bracket.
    normal: String,
}

fn is_path_rule(pattern: &Pattern) -> bool {
    matches!(pattern.tool.as_str(), "Read" | "Edit" | "Write")
}

/// Leaves out the path rules of a list that has an exception (`!`), since their order matters.
fn entries(rules: &[Rule]) -> Vec<Entry<'_>> {
    let list_of = |rule: &Rule| (rule.origin.layer, rule.verdict, rule.pattern.tool.clone());
    let is_exception = |rule: &&Rule| {
        let content = rule.pattern.content.as_deref();
        is_path_rule(&rule.pattern) && content.is_some_and(|it| it.starts_with('!'))
    };
    let ordered_lists: HashSet<_> = rules.iter().filter(is_exception).map(list_of).collect();
    let mut entries = Vec::new();
    for rule in rules {
        if ordered_lists.is_empty() || !ordered_lists.contains(&list_of(rule)) {
            let normal = normal_form(rule);
            entries.push(Entry { rule, normal });
        }
    }
    entries
}

fn normal_form(rule: &Rule) -> String {
    let Pattern { tool, content } = &rule.pattern;
    let Some(content) = content else {
        let names_server = tool.starts_with("mcp__") && tool.matches("__").count() == 1;
        if names_server && !tool.contains('*') {
            return format!("{tool}__*");
        }
        return tool.clone();
    };
    match rule.pattern.command() {
        Some(CommandPattern::Prefix(start)) if !start.contains('*') => {
            format!("Bash({} *", single_spaced(start))
        }
        None if is_path_rule(&rule.pattern) => format!("{tool}({}", normal_path(rule, content)),
        _ => format!("{tool}({content}"),
    }
}

/// A path pattern without `./`, and with two slashes if it counts from the folder of its file.
fn normal_path(rule: &Rule, pattern: &str) -> String {
    if pattern.starts_with('/') && !pattern.starts_with("//") {
        return format!("/{}{pattern}", rule.base.display());
    }
    match pattern.strip_prefix("./") {
        Some(rest) if !rest.starts_with(['/', '~']) => rest.to_owned(),
        _ => pattern.to_owned(),
    }
}

/// The rules by the text that everything which they cover must start with.
struct Index<'e, 'a> {
    by_normal: HashMap<&'e str, Vec<&'e Entry<'a>>>,
    by_start: HashMap<&'e str, Vec<&'e Entry<'a>>>,
    start_lengths: BTreeSet<usize>,
}

impl<'e, 'a> Index<'e, 'a> {
    fn of(entries: &'e [Entry<'a>]) -> Self {
        let mut index = Self {
            by_normal: HashMap::new(),
            by_start: HashMap::new(),
            start_lengths: BTreeSet::new(),
        };
        for entry in entries {
            let same = index.by_normal.entry(&entry.normal).or_default();
            let is_in_same_list = |other: &&Entry| {
                other.rule.origin.layer == entry.rule.origin.layer
                    && other.rule.verdict == entry.rule.verdict
            };
            if same.iter().any(is_in_same_list) {
                continue;
            }
            same.push(entry);
            let start = match entry.normal.split_once('*') {
                Some((start, _)) => start.trim_end(),
                None if entry.rule.pattern.content.is_none() => &entry.normal,
                None => continue,
            };
            let alike = index.by_start.entry(start).or_default();
            if alike.len() < MAX_ALIKE && start.len() <= MAX_START {
                alike.push(entry);
                index.start_lengths.insert(start.len());
            }
        }
        index
    }

    /// The rules that may match all that `narrow` does.
    fn candidates(&self, narrow: &Entry) -> Vec<&'e Entry<'a>> {
        let text = narrow.normal.as_str();
        let mut candidates = self.by_normal.get(text).cloned().unwrap_or_default();
        for length in self.start_lengths.range(..=text.len()) {
            let alike = text
                .get(..*length)
                .and_then(|start| self.by_start.get(start));
            candidates.extend(alike.into_iter().flatten().filter(|it| it.normal != text));
        }
        candidates
    }
}

fn relate<'a>(
    narrow: &Entry<'a>,
    wide: &Entry<'a>,
    shared: &HashSet<LayerId>,
) -> Option<Redundancy<'a>> {
    let rule = narrow.rule;
    let other = wide.rule;
    let is_same_layer = rule.origin.layer == other.origin.layer;
    let counts_as_much = other.counts() || is_same_layer && other.void == rule.void;
    if other.verdict < rule.verdict || !counts_as_much || !includes(wide, narrow) {
        return None;
    }
    let kind = if other.verdict > rule.verdict {
        can_overrule(other, rule).then_some(Kind::Overruled)?
    } else if !includes(narrow, wide) {
        Kind::Covered
    } else if !is_same_layer || other.index < rule.index {
        Kind::Duplicate
    } else {
        return None;
    };
    let removal = if !applies_wherever(other, rule, shared) {
        Removal::No
    } else if other.allows() && other.pattern.runs_any_code() && !rule.pattern.runs_any_code() {
        Removal::UnlessModelDecides
    } else {
        Removal::Safe
    };
    Some(Redundancy {
        rule,
        because_of: other,
        kind,
        removal,
    })
}

/// An Edit allowance also allows reads, which no Edit denial takes back. And an ask rule for a
/// path does not hold for commands, where an allowance does.
fn can_overrule(stricter: &Rule, rule: &Rule) -> bool {
    if !rule.allows() || rule.pattern.content.is_none() || !is_path_rule(&rule.pattern) {
        return true;
    }
    rule.pattern.tool == "Read" && stricter.verdict == Verdict::Deny
}

/// Whether everyone who gets `rule` gets `other` too, in every folder.
fn applies_wherever(other: &Rule, rule: &Rule, shared: &HashSet<LayerId>) -> bool {
    if other.origin.layer == rule.origin.layer {
        return true;
    }
    let is_private = rule.role == Role::Private && !shared.contains(&rule.origin.layer);
    match other.role {
        Role::Managed => rule.role == Role::Global || is_private,
        Role::Global => is_private,
        // A session in a subfolder reads the local file but not the project's. There, a missing
        // allowance only brings a question, but a missing restriction would let something through.
        Role::Project => rule.role == Role::Private && rule.allows(),
        _ => false,
    }
}

/// Whether `wide` matches every call that `narrow` does.
fn includes(wide: &Entry, narrow: &Entry) -> bool {
    if wide.normal == narrow.normal {
        return true;
    }
    let pattern = &narrow.rule.pattern;
    let wider = &wide.rule.pattern;
    let (Some(content), Some(wider_content)) = (&pattern.content, &wider.content) else {
        // A bare Read or Edit is for that one tool, but a path rule reaches other tools too.
        let tool = if pattern.content.is_none() {
            &narrow.normal
        } else {
            &pattern.tool
        };
        let is_for_path = pattern.content.is_some() && is_path_rule(pattern);
        return wider.content.is_none() && !is_for_path && wildcard(&wide.normal, tool);
    };
    if wider.tool != pattern.tool {
        return false;
    }
    if let (Some(wider), Some(narrower)) = (wider.command(), pattern.command()) {
        return includes_command(wider, narrower);
    }
    if is_path_rule(pattern) {
        let folder = wide
            .normal
            .strip_suffix("**")
            .filter(|it| it.ends_with('/'));
        let below = folder
            .filter(|it| !has_wildcard(it))
            .and_then(|it| narrow.normal.strip_prefix(it));
        return below.is_some_and(|below| !below.is_empty());
    }
    pattern.tool == "WebFetch" && wildcard(wider_content, content)
}

fn includes_command(wide: CommandPattern, narrow: CommandPattern) -> bool {
    // No pattern holds this character, so only a `*` matches it, and would match any text instead.
    const ANY_TEXT: &str = "\0";
    match narrow {
        _ if wide.is_exact() => false,
        CommandPattern::Exact(text) => wide.matches(text) && is_ordinary_command(text),
        CommandPattern::Prefix(start) => {
            wide.matches(start) && wide.matches(&format!("{start} {ANY_TEXT}"))
        }
        CommandPattern::Wildcard(text) => wide.matches(&text.replace('*', ANY_TEXT)),
    }
}
