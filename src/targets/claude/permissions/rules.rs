//! The pool of rules from all layers, and how the strictest of those that match decides.

use std::path::PathBuf;

use super::Judge;
use super::pattern::Pattern;
use crate::environment::Environment;
use crate::environment::paths::folder_of;
use crate::model::{Answer, CitedRule, KeyPath, Node, Origin, Report, Role, Verdict};
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::{Launch, ONLY_MANAGED_RULES};

#[derive(Clone, Debug)]
pub struct Rule {
    pub verdict: Verdict,
    /// As it is written.
    pub text: String,
    pub pattern: Pattern,
    pub origin: Origin,
    /// Its index in the list of its own file.
    pub index: usize,
    pub role: Role,
    /// What one leading slash stands for in a path.
    pub base: PathBuf,
    pub void: Option<Void>,
}

/// Why a well-formed rule does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Void {
    OnlyManaged,
    Untrusted,
    RunsAnyCode,
}

impl Void {
    fn sentence(self) -> &'static str {
        match self {
            Self::OnlyManaged => ONLY_MANAGED_RULES,
            Self::Untrusted => "The folder is not trusted, so this file cannot grant anything.",
            Self::RunsAnyCode => "This mode sets aside allow rules that let any code run.",
        }
    }
}

impl Rule {
    pub fn allows(&self) -> bool {
        self.verdict == Verdict::Allow
    }

    pub fn counts(&self) -> bool {
        self.void.is_none()
    }
}

/// The key of the list of rules with this verdict.
pub fn list_key(verdict: Verdict) -> KeyPath {
    KeyPath::from_iter(["permissions", verdict.word()])
}

/// The elements of a list that are well-formed, each with its index in the file.
pub fn kept_elements<'t>(
    tree: &'t Node,
    key: &str,
) -> impl Iterator<Item = (usize, &'t Node)> + use<'t> {
    let elements = match tree.at(key) {
        Some(list) if !list.dropped => list.items(),
        _ => &[],
    };
    let numbered = elements.iter().enumerate();
    numbered.filter(|(_, element)| !element.dropped || element.is_set_aside)
}

pub fn only_managed_count(report: &Report) -> bool {
    report.effective.bool_at("allowManagedPermissionRulesOnly") == Some(true)
}

/// Every well-formed rule of the layers that are applied, weakest layer first.
pub fn collect(
    env: &Environment,
    report: &Report,
    launch: &Launch,
    consults_model: bool,
) -> Vec<Rule> {
    let only_managed = only_managed_count(report);
    let mut rules = Vec::new();
    for settings in &launch.layers {
        let layer = report.layer(settings.id);
        let Some(tree) = layer.applied() else {
            continue;
        };
        let base = match (settings.role, &layer.file) {
            (Role::Global, _) => config_folder(env),
            (Role::CommandLine, Some(file)) => folder_of(file).to_owned(),
            _ => env.cwd.clone(),
        };
        for verdict in Verdict::ALL {
            for (index, element) in kept_elements(tree, &list_key(verdict).to_string()) {
                let text = element.as_str().unwrap_or_default();
                let Ok(pattern) = Pattern::parse(text, verdict) else {
                    continue;
                };
                let allows = verdict == Verdict::Allow;
                let void = if only_managed && settings.role != Role::Managed {
                    Some(Void::OnlyManaged)
                } else if allows && !settings.may_grant {
                    Some(Void::Untrusted)
                } else if allows && consults_model && pattern.runs_any_code() {
                    Some(Void::RunsAnyCode)
                } else {
                    None
                };
                rules.push(Rule {
                    verdict,
                    text: text.to_owned(),
                    pattern,
                    origin: element.origin,
                    index,
                    role: settings.role,
                    base: base.clone(),
                    void,
                });
            }
        }
    }
    rules
}

impl Judge<'_> {
    pub(super) fn matching(&self, matches: impl Fn(&Rule) -> bool) -> Vec<&Rule> {
        self.rules.iter().filter(|rule| matches(rule)).collect()
    }

    pub(super) fn denies_reads(&self) -> bool {
        let is_denial = |rule: &Rule| rule.verdict == Verdict::Deny && rule.counts();
        self.rules
            .iter()
            .any(|rule| is_denial(rule) && rule.pattern.tool == "Read")
    }

    /// The verdict of the strictest rule that counts, if one does.
    pub(super) fn ruling(&self, matching: &[&Rule]) -> Option<Answer> {
        // Reversed, because `max_by_key` takes the last of equals.
        let counting = matching.iter().rev().filter(|rule| rule.counts());
        let deciding = *counting.max_by_key(|rule| rule.verdict)?;
        let reason = match deciding.verdict {
            Verdict::Deny => {
                "A deny rule matches. It beats every ask and allow rule, in any layer."
            }
            Verdict::Ask => "An ask rule matches. It beats every allow rule, in any layer.",
            Verdict::Allow => "An allow rule matches, and no deny or ask rule does.",
        };
        let mut answer = Answer::new(deciding.verdict, reason);
        answer.decided_by = Some(self.cite(deciding, ""));
        for rule in matching {
            if !std::ptr::eq(*rule, deciding) {
                self.add_loser(&mut answer, rule);
            }
        }
        Some(answer)
    }

    /// As [`Self::ruling`], with `otherwise` for where no rule counts.
    pub(super) fn decide(&self, matching: &[&Rule], otherwise: impl FnOnce() -> Answer) -> Answer {
        if let Some(answer) = self.ruling(matching) {
            return answer;
        }
        let mut answer = otherwise();
        for rule in matching {
            self.add_loser(&mut answer, rule);
        }
        answer
    }

    fn add_loser(&self, answer: &mut Answer, rule: &Rule) {
        let note = rule
            .void
            .map_or(answer.why_lost(rule.verdict), Void::sentence);
        answer.lost.push(self.cite(rule, note));
    }

    pub(super) fn cite(&self, rule: &Rule, note: &str) -> CitedRule {
        CitedRule {
            text: format!("{} {}", rule.verdict.word(), rule.text),
            place: self.report.place(rule.origin),
            note: note.to_owned(),
        }
    }
}
