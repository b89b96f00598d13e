//! Where the pod may read and write.

use std::path::{Component, Path, PathBuf};

use super::manifest::Cascade;
use super::runtime_folder;
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Answer, CitedRule, Code, Diagnostic, KeyPath, Node, Place, Report, Verdict};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    fn word(self) -> &'static str {
        if self == Self::Read { "read" } else { "write" }
    }
}

struct Rule {
    allows: bool,
    access: Access,
    recursive: bool,
    written: PathBuf,
    /// `None` if the path cannot be resolved.
    target: Option<PathBuf>,
    place: Option<Place>,
    /// What implies a rule that no manifest spells out.
    implied_by: Option<&'static str>,
}

impl Rule {
    fn covers(&self, path: &Path) -> bool {
        let below = self
            .target
            .as_ref()
            .and_then(|target| path.strip_prefix(target).ok());
        below.is_some_and(|below| self.recursive || below.components().count() <= 1)
    }

    fn cite(&self, report: &Report, note: &str) -> CitedRule {
        let mut text = format!(
            "{} {} {}",
            if self.allows { "allow" } else { "deny" },
            self.access.word(),
            report.short_from_home(self.target.as_ref().unwrap_or(&self.written))
        );
        text.extend((!self.recursive).then_some(" [non-recursive]"));
        text.extend(
            self.implied_by
                .map(|cause| format!(" (implied by {cause})")),
        );
        CitedRule {
            text,
            place: self.place.clone(),
            note: note.to_owned(),
        }
    }
}

/// Canonicalises the longest prefix that exists, and appends the rest, which may not hold `..`.
fn resolve(env: &Environment, path: &Path) -> Option<PathBuf> {
    let existing = path
        .ancestors()
        .find(|prefix| path.is_absolute() && env.exists(prefix))?;
    let rest = path
        .strip_prefix(existing)
        .ok()
        .filter(|rest| rest.components().all(|part| part != Component::ParentDir))?;
    Some(
        env.real(existing)
            .components()
            .chain(rest.components())
            .collect(),
    )
}

/// The folder below which memory is kept, if memory is on.
pub fn memory_root(env: &Environment, manifest: &Node) -> Option<PathBuf> {
    Some(
        env.cwd.join(
            manifest
                .get("memory")?
                .str_at("workspace_root")
                .unwrap_or_default(),
        ),
    )
}

fn rules(env: &Environment, report: &Report) -> Vec<Rule> {
    let manifest = &report.effective;
    let rule = |allows, access, written: PathBuf, origin: Option<&Node>, implied_by| {
        let place = origin.and_then(|node| report.place(node.origin));
        Rule {
            allows,
            access,
            recursive: true,
            target: resolve(env, &written),
            written,
            place,
            implied_by,
        }
    };
    let mut rules = Vec::new();
    for (list, allows) in [("scope.allow", true), ("scope.deny", false)] {
        for entry in manifest.items_at(list) {
            let Some((target, permission)) = entry.str_at("target").zip(entry.str_at("permission"))
            else {
                continue;
            };
            let access = if permission == "write" {
                Access::Write
            } else {
                Access::Read
            };
            rules.push(Rule {
                recursive: entry.bool_at("recursive") != Some(false),
                ..rule(allows, access, target.into(), entry.get("target"), None)
            });
        }
    }
    for folder in manifest.items_at("skills.directories") {
        rules.push(rule(
            true,
            Access::Read,
            folder.bare().into(),
            Some(folder),
            Some("skills.directories"),
        ));
    }
    let output = runtime_folder(env)
        .join(manifest.str_at("pod.name").unwrap_or("POD-NAME"))
        .join("bash-output");
    rules.push(rule(
        true,
        Access::Read,
        output,
        None,
        Some("the Bash tool"),
    ));
    if let Some(root) = memory_root(env, manifest) {
        let guarded =
            ["memory", "knowledge", "workflow"].map(|name| root.join(".insomnia").join(name));
        rules.extend(guarded.map(|folder| {
            rule(
                false,
                Access::Write,
                folder,
                manifest.get("memory"),
                Some("[memory]"),
            )
        }));
    }
    rules
}

pub fn check(loader: &mut Loader, cascade: &Cascade) {
    let (env, report) = (loader.env, loader.report());
    let rules = rules(env, report);
    let unresolved = rules
        .iter()
        .filter(|rule| rule.target.is_none())
        .map(|rule| {
            let why = if rule.written.is_absolute() {
                "has .. after a folder that does not exist"
            } else {
                "is relative, and with --manifest nothing is made absolute"
            };
            Diagnostic::fatal(
                Code::BadScopeTarget,
                format!("the path {} {why}", rule.written.display()),
            )
            .at(rule.place.clone())
        });
    let mut found: Vec<_> = unresolved.collect();
    if found.is_empty()
        && !cascade.incomplete
        && !report.effective.items_at("scope.allow").is_empty()
    {
        let answer = judge(report, &rules, &env.cwd, Access::Read);
        if answer.verdict == Verdict::Deny {
            let diagnostic = Diagnostic::fatal(
                Code::CwdOutsideScope,
                "the scope does not let pod read its own working folder",
            )
            .help(answer.reason);
            found.push(
                diagnostic
                    .at(answer.decided_by.and_then(|rule| rule.place))
                    .about(KeyPath::dotted("scope.allow")),
            );
        }
    }
    loader.emit_all(found);
}

pub fn answer(env: &Environment, report: &Report, path: &str, wanted: Access) -> Answer {
    match resolve(env, &env.cwd.join(path)) {
        Some(path) => judge(report, &rules(env, report), &path, wanted),
        None => Answer::new(
            Verdict::Deny,
            "The path has .. after a folder that does not exist, so pod cannot resolve it.",
        ),
    }
}

fn judge(report: &Report, rules: &[Rule], path: &Path, wanted: Access) -> Answer {
    let matching: Vec<_> = rules.iter().filter(|rule| rule.covers(path)).collect();
    let grant = matching
        .iter()
        .position(|rule| rule.allows && rule.access >= wanted);
    let denial = matching
        .iter()
        .position(|rule| !rule.allows && rule.access <= wanted);
    let mut answer = match (grant, denial) {
        (_, Some(_)) => Answer::new(
            Verdict::Deny,
            "A deny rule beats every allow rule, whatever its layer or depth.",
        ),
        (Some(_), None) => Answer::new(
            Verdict::Allow,
            "An allow rule covers the path, and no deny rule takes that away.",
        ),
        (None, None) => Answer::new(
            Verdict::Deny,
            format!("No allow rule gives {} access there.", wanted.word()),
        ),
    };
    for (index, rule) in matching.iter().enumerate() {
        let note = match (rule.allows, denial) {
            _ if Some(index) == denial.or(grant) => {
                answer.decided_by = Some(rule.cite(report, ""));
                continue;
            }
            (true, _) if rule.access < wanted => "It allows reading only.",
            (true, Some(_)) => "The deny rule beats it.",
            (false, _) if rule.access > wanted => "It denies writing only.",
            _ => "It would give the same verdict.",
        };
        answer.lost.push(rule.cite(report, note));
    }
    answer
}

/// The text of the prompt's Working boundaries.
pub fn summary(env: &Environment, report: &Report) -> String {
    let rules = rules(env, report);
    let mut lines = Vec::new();
    for (heading, least) in [("Readable:", Access::Read), ("Writable:", Access::Write)] {
        let mut granting = rules
            .iter()
            .filter(|rule| rule.allows && rule.access >= least)
            .peekable();
        lines.extend(granting.peek().map(|_| heading.to_owned()));
        lines.extend(granting.map(|rule| {
            format!(
                "  - {}{}",
                rule.target.as_ref().unwrap_or(&rule.written).display(),
                if rule.recursive {
                    ""
                } else {
                    " [non-recursive]"
                }
            )
        }));
    }
    lines.join("\n")
}
