//! Warnings about rules that do not do what they seem to: one that never fires, and one that leaks.

use super::wildcard::TextStar;
use super::{RULES, Rule, answer_by_default, first_match};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Report, Verdict};

/// Every pair of rules is compared, and a comparison takes the product of two patterns' lengths.
/// So only this many rules are looked at, and only those whose pattern is no longer than this.
const MAX_RULES: usize = 500;
const MAX_PATTERN_BYTES: usize = 200;

/// The tools in whose argument a `*` is usual.
const TOOLS_WITH_STARS: [&str; 3] = ["bash", "glob", "grep"];

pub fn check(loader: &mut Loader) {
    let report = loader.report();
    let rules = Rule::all(report);
    let mut warnings = Vec::new();
    for (position, rule) in rules.iter().enumerate().take(MAX_RULES) {
        if rule.pattern.len() > MAX_PATTERN_BYTES {
            continue;
        }
        let covers = |earlier: &&Rule| earlier.matches(rule.tool, rule.pattern, TextStar::Wildcard);
        let warning = match rules[..position].iter().find(covers) {
            Some(earlier) => check_dead(report, rule, earlier),
            None => check_leak(report, rule, &rules),
        };
        if let Some(warning) = warning {
            let place = rule.cite(report, "").place;
            warnings.push(warning.at(place).about(key_in_own_file(report, rule)));
        }
    }
    loader.emit_all(warnings);
}

/// The key of the rule's pattern. Its index counts in the rule's own manifest, not in the merged list.
fn key_in_own_file(report: &Report, rule: &Rule) -> KeyPath {
    let origin = rule.entry.origin;
    let manifest = report.layer(origin.layer).applied();
    let written = manifest.map_or(&[][..], |manifest| manifest.items_at(RULES));
    match written.iter().position(|entry| entry.origin == origin) {
        Some(position) => KeyPath::dotted(RULES).child(position).child("pattern"),
        None => KeyPath::dotted(RULES),
    }
}

/// `earlier` covers everything that `rule` matches, as a reader would see it.
fn check_dead(report: &Report, rule: &Rule, earlier: &Rule) -> Option<Diagnostic> {
    // `rm ?*` after `rm *` is not dead: it closes the leak that `check_leak` warns about.
    let example = example_with_star(earlier).unwrap_or_default();
    let is_missed = |argument| !earlier.matches(rule.tool, argument, TextStar::PairsUp);
    let closes_a_leak = rule.matches(rule.tool, &example, TextStar::PairsUp) && is_missed(&example);
    if earlier.action == rule.action && (closes_a_leak || is_missed(rule.pattern)) {
        return None;
    }
    let message = format!("{rule} can never fire, because the earlier {earlier} covers it");
    let warning = Diagnostic::warning(Code::DeadRule, message);
    Some(warning.see("the earlier rule", earlier.cite(report, "").place))
}

/// An argument that `rule` seems to match, with a `*` where the pattern has its first.
fn example_with_star(rule: &Rule) -> Option<String> {
    let (head, tail) = rule.pattern.split_once('*')?;
    let example = format!("{head}*.txt{}", tail.replace('*', ""));
    Some(example.replace('?', "x"))
}

/// Whether a deny rule lets an argument with a `*` through, and no other rule catches it.
fn check_leak(report: &Report, rule: &Rule, rules: &[Rule]) -> Option<Diagnostic> {
    let is_tool = |tool: &&str| rule.tool.eq_ignore_ascii_case(tool);
    if rule.action != Verdict::Deny || !TOOLS_WITH_STARS.iter().any(is_tool) {
        return None;
    }
    let (head, tail) = rule.pattern.split_once('*')?;
    let example = example_with_star(rule)?;
    let verdict = match first_match(rules, rule.tool, &example) {
        Some(winner) => winner.action,
        None => answer_by_default(report).verdict,
    };
    if verdict != Verdict::Allow || rule.matches(rule.tool, &example, TextStar::PairsUp) {
        return None;
    }
    let message = format!("{rule} lets \"{example}\" through: pod pairs the two stars as literals");
    let help = format!("Add a second deny rule with the pattern \"{head}?*{tail}\".");
    Some(Diagnostic::warning(Code::LeakyRule, message).help(help))
}
