//! Where the pod may read and write.
//!
//! The best of the matching allow rules gives the access, and any matching deny rule takes it away
//! again. Neither the order of the rules nor their layer or depth plays a part.

use std::path::{Component, Path, PathBuf};

use super::folders;
use super::manifest::Cascade;
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{
    Answer, CitedRule, Code, Diagnostic, KeyPath, Node, Part, PartKind, Place, Report, Verdict,
};

const NON_RECURSIVE: &str = " [non-recursive]";

/// Allowing `Write` allows reading too. Denying `Read` denies writing too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Effect {
    Allow,
    Deny,
}

struct Rule {
    effect: Effect,
    access: Access,
    /// If not, the rule covers only its target and what lies directly in it.
    is_recursive: bool,
    written: PathBuf,
    /// `None` if the path cannot be resolved.
    resolved: Option<PathBuf>,
    place: Option<Place>,
    /// What brings about a rule that no manifest spells out.
    implied_by: Option<&'static str>,
}

impl Rule {
    fn new(env: &Environment, effect: Effect, access: Access, target: PathBuf) -> Self {
        Self {
            effect,
            access,
            is_recursive: true,
            resolved: resolve(env, &target),
            written: target,
            place: None,
            implied_by: None,
        }
    }

    fn from_entry(
        env: &Environment,
        report: &Report,
        effect: Effect,
        entry: &Node,
    ) -> Option<Self> {
        let target = entry.get("target")?;
        let access = entry.str_at("permission")?.parse().ok()?;
        let mut rule = Self::new(env, effect, access, target.as_str()?.into());
        rule.is_recursive = entry.bool_at("recursive").unwrap_or(true);
        rule.place = report.place(target.origin);
        Some(rule)
    }

    fn implied(mut self, cause: &'static str, place: Option<Place>) -> Self {
        self.implied_by = Some(cause);
        self.place = place;
        self
    }

    fn target(&self) -> &Path {
        self.resolved.as_ref().unwrap_or(&self.written)
    }

    fn covers(&self, path: &Path) -> bool {
        let Some(target) = &self.resolved else {
            return false;
        };
        path.strip_prefix(target)
            .is_ok_and(|below| self.is_recursive || below.components().count() <= 1)
    }

    fn grants(&self, wanted: Access) -> bool {
        self.effect == Effect::Allow && self.access >= wanted
    }

    fn denies(&self, wanted: Access) -> bool {
        self.effect == Effect::Deny && self.access <= wanted
    }

    fn cite(&self, report: &Report, note: &str) -> CitedRule {
        let target = report.short_from_home(self.target());
        let mut text = format!("{} {} {target}", self.effect, self.access);
        if !self.is_recursive {
            text.push_str(NON_RECURSIVE);
        }
        if let Some(cause) = self.implied_by {
            text.push_str(&format!(" (implied by {cause})"));
        }
        CitedRule {
            text,
            place: self.place.clone(),
            note: note.to_owned(),
        }
    }

    /// The rule's line in the prompt, with its line break.
    fn summary_line(&self) -> Part {
        let suffix = if self.is_recursive { "" } else { NON_RECURSIVE };
        let text = format!("  - {}{suffix}\n", self.target().display());
        let Some(place) = &self.place else {
            return generated(text);
        };
        let mut part = Part::new(PartKind::User, "the scope", text);
        part.file = place.path().map(Path::to_owned);
        if let (Some(_), Some(line)) = (&part.file, place.line()) {
            part.lines = vec![line; part.text.lines().count()];
        }
        part
    }
}

fn generated(text: impl Into<String>) -> Part {
    Part::new(PartKind::Builtin, "the scope", text)
}

/// Resolves the links in the longest part of `path` that exists, and appends the rest. Fails if
/// `path` is relative, or if that rest holds `..`.
fn resolve(env: &Environment, path: &Path) -> Option<PathBuf> {
    if !path.is_absolute() {
        return None;
    }
    let existing = path.ancestors().find(|prefix| env.exists(prefix))?;
    let rest = path.strip_prefix(existing).ok()?;
    if rest.components().any(|part| part == Component::ParentDir) {
        return None;
    }
    let mut resolved = env.real(existing);
    resolved.extend(rest.components());
    Some(resolved)
}

/// The manifests' rules, then those that `pod` adds by itself.
pub struct Scope {
    rules: Vec<Rule>,
}

impl Scope {
    pub fn of(env: &Environment, report: &Report) -> Self {
        let settings = &report.effective;
        let mut rules = Vec::new();
        for effect in [Effect::Allow, Effect::Deny] {
            for entry in settings.items_at(&format!("scope.{effect}")) {
                rules.extend(Rule::from_entry(env, report, effect, entry));
            }
        }
        for folder in settings.items_at("skills.directories") {
            let rule = Rule::new(env, Effect::Allow, Access::Read, folder.bare().into());
            rules.push(rule.implied("skills.directories", report.place(folder.origin)));
        }

        let pod_name = settings.str_at("pod.name").unwrap_or("POD-NAME");
        let output = folders::runtime(env).join(pod_name).join("bash-output");
        let rule = Rule::new(env, Effect::Allow, Access::Read, output);
        rules.push(rule.implied("the Bash tool", None));

        if let Some(section) = settings.get("memory")
            && let Some(memory) = folders::memory(env, settings)
        {
            for name in ["memory", "knowledge", "workflow"] {
                let rule = Rule::new(env, Effect::Deny, Access::Write, memory.join(name));
                rules.push(rule.implied("[memory]", report.place(section.origin)));
            }
        }
        Self { rules }
    }

    /// `pod` does not start unless every target resolves and it may read its working folder.
    pub fn check(&self, loader: &mut Loader, cascade: &Cascade) {
        let mut is_known = !cascade.is_incomplete;
        for rule in self.rules.iter().filter(|rule| rule.resolved.is_none()) {
            let why = if rule.written.is_absolute() {
                "has .. after a folder that does not exist"
            } else {
                "is relative, and with --manifest nothing is made absolute"
            };
            let message = format!("the path {} {why}", rule.written.display());
            loader.emit(Diagnostic::fatal(Code::BadScopeTarget, message).at(rule.place.clone()));
            is_known = false;
        }
        let report = loader.report();
        // A manifest without any allow rule has an error of its own.
        if !is_known || report.effective.items_at("scope.allow").is_empty() {
            return;
        }
        let answer = self.judge(report, &loader.env.cwd, Access::Read);
        if answer.verdict == Verdict::Deny {
            let message = "the scope does not let pod read its own working folder";
            let fault = Diagnostic::fatal(Code::CwdOutsideScope, message)
                .help(answer.reason)
                .at(answer.decided_by.and_then(|rule| rule.place))
                .about(KeyPath::dotted("scope.allow"));
            loader.emit(fault);
        }
    }

    pub fn answer(&self, loader: &Loader, path: &str, wanted: Access) -> Answer {
        let Some(path) = resolve(loader.env, &loader.env.cwd.join(path)) else {
            let reason =
                "The path has .. after a folder that does not exist, so pod cannot resolve it.";
            return Answer::new(Verdict::Deny, reason);
        };
        self.judge(loader.report(), &path, wanted)
    }

    fn judge(&self, report: &Report, path: &Path, wanted: Access) -> Answer {
        let covering: Vec<_> = self.rules.iter().filter(|rule| rule.covers(path)).collect();
        let denial = covering.iter().position(|rule| rule.denies(wanted));
        let grant = covering.iter().position(|rule| rule.grants(wanted));
        let mut answer = if denial.is_some() {
            let reason = "A deny rule beats every allow rule, whatever its layer or depth.";
            Answer::new(Verdict::Deny, reason)
        } else if grant.is_some() {
            let reason = "An allow rule covers the path, and no deny rule takes that away.";
            Answer::new(Verdict::Allow, reason)
        } else {
            let reason = format!("No allow rule gives {wanted} access there.");
            Answer::new(Verdict::Deny, reason)
        };
        for (position, rule) in covering.iter().enumerate() {
            if Some(position) == denial.or(grant) {
                answer.decided_by = Some(rule.cite(report, ""));
                continue;
            }
            let note = match rule.effect {
                Effect::Allow if !rule.grants(wanted) => "It allows reading only.",
                Effect::Allow if denial.is_some() => "The deny rule beats it.",
                Effect::Deny if !rule.denies(wanted) => "It denies writing only.",
                _ => "It would give the same verdict.",
            };
            answer.lost.push(rule.cite(report, note));
        }
        answer
    }

    /// The lines of the prompt's "Working boundaries". Repeats stay, and deny rules never show.
    pub fn summary(&self) -> Vec<Part> {
        let mut lines = Vec::new();
        for (heading, access) in [
            ("Readable:\n", Access::Read),
            ("Writable:\n", Access::Write),
        ] {
            let granting: Vec<_> = self
                .rules
                .iter()
                .filter(|rule| rule.grants(access))
                .collect();
            if !granting.is_empty() {
                lines.push(generated(heading));
            }
            lines.extend(granting.iter().map(|rule| rule.summary_line()));
        }
        lines
    }
}
