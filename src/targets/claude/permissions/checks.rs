//! What `check` says about permission rules.

use std::collections::HashSet;

use super::pattern::{Malformed, Pattern};
use super::redundant::{self, Kind, Redundancy, Removal};
use super::rules::{Rule, list_key};
use super::{Judge, files};
use crate::cascade::Loader;
use crate::model::{Change, Code, Diagnostic, Fix, LayerId, Node, Report, Role, Verdict};
use crate::targets::claude::settings::{Launch, is_shared};

/// Drops the rules that Claude Code drops from one file, and returns a warning for each.
pub fn drop_malformed_rules(report: &Report, tree: &mut Node) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for verdict in Verdict::ALL {
        let key = list_key(verdict);
        let Some(list) = tree.find_mut(&key) else {
            continue;
        };
        for (index, element) in list.items_mut().iter_mut().enumerate() {
            let text = element.as_str().ok_or(Malformed::NotText);
            let warning = match text.and_then(|text| Pattern::parse(text, verdict)) {
                Ok(pattern) if pattern.content_for("Write").is_some() => {
                    let message = "a Write(path) rule is accepted but never matches";
                    Diagnostic::warning(Code::DeadRule, message).help("Edit(path) governs writes.")
                }
                Ok(_) => continue,
                Err(why) => {
                    element.drop_because(format!("Claude Code drops this rule, because {why}."));
                    let message = format!("this {} rule is dropped, because {why}", verdict.word());
                    Diagnostic::warning(Code::BadRule, message)
                }
            };
            warnings.push(
                warning
                    .at(report.place(element.origin))
                    .about(key.child(index)),
            );
        }
    }
    warnings
}

/// The checks that need the rules of all layers.
pub fn check(loader: &mut Loader, launch: &Launch) {
    let judge = Judge::new(loader.env, loader.report(), launch);
    let mut found = Vec::new();
    for rule in &judge.rules {
        found.extend(absolute_path(&judge, rule));
    }
    for redundancy in redundant::find(&judge.rules, &shared_local_files(&judge, launch)) {
        found.push(needless_rule(&judge, &redundancy));
    }
    loader.emit_all(found);
}

fn about(judge: &Judge, rule: &Rule, diagnostic: Diagnostic) -> Diagnostic {
    let key = list_key(rule.verdict).child(rule.index);
    diagnostic.at(judge.report.place(rule.origin)).about(key)
}

fn absolute_path(judge: &Judge, rule: &Rule) -> Option<Diagnostic> {
    let pattern = &rule.pattern;
    let path = pattern
        .content_for("Read")
        .or(pattern.content_for("Edit"))?;
    if !files::spells_absolute_path(judge.env, rule, path) {
        return None;
    }
    let base = judge.report.short_from_home(&rule.base);
    let message = format!("this path counts from {base}, although it looks absolute");
    let help = format!("Two slashes mean the root: {}(/{path}).", pattern.tool);
    let warning = Diagnostic::warning(Code::DeadRule, message).help(help);
    Some(about(judge, rule, warning))
}

/// The local files with rules that git tracks.
fn shared_local_files(judge: &Judge, launch: &Launch) -> HashSet<LayerId> {
    let mut shared = HashSet::new();
    for settings in launch.layers.iter().filter(|it| it.role == Role::Private) {
        let has_rules = judge.rules.iter().any(|it| it.origin.layer == settings.id);
        if has_rules && is_shared(judge.env, judge.report.layer(settings.id)) {
            shared.insert(settings.id);
        }
    }
    shared
}

fn needless_rule(judge: &Judge, redundancy: &Redundancy) -> Diagnostic {
    let Redundancy {
        rule,
        because_of: other,
        kind,
        removal,
    } = *redundancy;
    let this = format!("{} {}", rule.verdict.word(), rule.text);
    let that = format!("{} {}", other.verdict.word(), other.text);
    let diagnostic = match kind {
        Kind::Duplicate => Diagnostic::note(Code::DuplicateRule, format!("{this} repeats {that}")),
        Kind::Covered => {
            Diagnostic::note(Code::CoveredRule, format!("{this} is covered by {that}"))
        }
        Kind::Overruled if removal == Removal::No => {
            let message = format!("{this} has no effect here, because of {that}");
            Diagnostic::note(Code::OverruledRule, message)
        }
        Kind::Overruled => {
            let message = format!("{this} has no effect, because of {that}");
            Diagnostic::warning(Code::OverruledRule, message)
        }
    };
    let help = match removal {
        Removal::Safe => "Removing it changes no verdict.",
        Removal::UnlessModelDecides => {
            "It still counts in the modes auto and plan, which set the wider rule aside."
        }
        Removal::No => "It still counts wherever the other rule's file is not read.",
    };
    let other_place = judge.report.place(other.origin);
    let diagnostic = about(
        judge,
        rule,
        diagnostic.help(help).see("The other rule", other_place),
    );
    match (removal, removing(judge.report, rule)) {
        (Removal::Safe, Some(fix)) => diagnostic.with_fix(fix.safe()),
        (Removal::UnlessModelDecides, Some(fix)) => diagnostic.with_fix(fix),
        _ => diagnostic,
    }
}

/// The fix that removes this one element, and no equal one beside it.
fn removing(report: &Report, rule: &Rule) -> Option<Fix> {
    let at = report.address(rule.origin, &list_key(rule.verdict))?;
    let summary = format!("Remove {} from {}", rule.text, at.shown_as);
    Some(Fix::new(summary, Change::Delete { at }))
}
