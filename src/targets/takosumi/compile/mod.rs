//! The checks of Takosumi's compiler. They hold the selected module's entry in the manifest against
//! its `.tf` files, the operator's policy and the base InstallConfig.
//!
//! The manifest may be malformed, as these checks run even after the parser has found faults. What
//! has the wrong shape is passed over here, because it has been reported already.

mod conflicts;
mod inputs;
mod interfaces;
mod requirements;

use std::fmt::Display;

use super::Layers;
use super::faults::Faults;
use super::located::Located;
use super::manifest::MAX_TYPO_DISTANCE;
use super::module::{Module, Unavailable, Variable};
use super::policy::{Limit, Policy};
use super::words::VariableType;
use crate::model::{Code, Diagnostic, Node, Place, Report, Status};

/// The search for a misspelt name looks at this many of a module's variables.
const MAX_COMPARED_VARIABLES: usize = 500;

/// The selected module: its path as the manifest has it, and what was found there.
pub struct Selected {
    pub path: Node,
    pub module: Result<Module, Unavailable>,
}

struct Compiler<'a> {
    report: &'a Report,
    policy: Policy<'a>,
    module: &'a Module,
    faults: Faults,
}

/// Runs every check that is possible. `report` must already hold the merged InstallConfig.
pub fn check(report: &Report, layers: &Layers, selected: Option<&Selected>) -> Vec<Diagnostic> {
    let layer = report.layer(layers.manifest);
    let (Some(document), Some(source)) = (layer.applied(), &layer.source) else {
        return Vec::from_iter(check_absence(report, layers));
    };
    let root = Located::root(document);
    let mut faults = Faults::new(source);
    check_version(report, &root, &mut faults);

    let Some(selected) = selected else {
        return faults.found;
    };
    let modules = root.at("install.modules");
    let Some(entry) = modules.and_then(|modules| modules.get(&selected.path.bare())) else {
        return faults.found;
    };
    if let Some(base) = layers.base.and_then(|base| report.layer(base).applied()) {
        conflicts::check(report, &mut faults, &root, &entry, base);
    }
    match &selected.module {
        Ok(module) => {
            let mut compiler = Compiler {
                report,
                policy: Policy::of(&report.effective),
                module,
                faults,
            };
            compiler.check_entry(&entry);
            return compiler.faults.found;
        }
        Err(Unavailable::NoCode) => faults.add(not_compiled(report, &selected.path)),
        Err(Unavailable::TooLarge(excess)) => faults.add(unsupported(&faults, &entry, excess)),
        Err(Unavailable::Unreadable) => {}
    }
    faults.found
}

/// A repository may do without a manifest, unless the policy requires a version of it.
fn check_absence(report: &Report, layers: &Layers) -> Option<Diagnostic> {
    let layer = report.layer(layers.manifest);
    if !matches!(layer.status, Status::Missing | Status::Off) {
        return None;
    }
    let limit = Limit::RequiredManifestApiVersion;
    let diagnostic = match Policy::of(&report.effective).limit(limit) {
        Some(required) => {
            let message = format!(
                "there is no manifest, but the policy requires one of {}",
                required.bare()
            );
            Diagnostic::fatal(Code::Policy, message)
                .see("the policy", report.key_place(required.origin))
        }
        None => {
            let message = "there is no manifest, which is legal: Takosumi offers a generic install";
            Diagnostic::note(Code::NoManifest, message)
        }
    };
    Some(diagnostic.at(layer.file.as_deref().map(Place::file)))
}

fn check_version(report: &Report, root: &Located, faults: &mut Faults) {
    let limit = Limit::RequiredManifestApiVersion;
    if let Some(version) = root.get("apiVersion")
        && let Some(required) = Policy::of(&report.effective).limit(limit)
        && version.node != required
    {
        let problem = format!("must be {} under this policy", required.bare());
        let fault = faults.in_value(&version, Code::Policy, problem);
        faults.add(blame_policy(report, fault, limit));
    }
}

/// Adds to `fault` that it depends on the policy, and where.
fn blame_policy(report: &Report, fault: Diagnostic, limit: Limit) -> Diagnostic {
    let written = Policy::of(&report.effective).limit(limit);
    let place = written.and_then(|node| report.key_place(node.origin));
    let help = format!(
        "This depends on {limit} in the operator's policy. Pass the real one with --policy."
    );
    fault.help(help).see("the policy", place)
}

fn not_compiled(report: &Report, path: &Node) -> Diagnostic {
    let message = format!(
        "the module {} has no .tf file, so the checks against its code are skipped",
        path.bare()
    );
    Diagnostic::note(Code::NotCompiled, message).at(report.place(path.origin))
}

fn unsupported(faults: &Faults, entry: &Located, reason: impl Display) -> Diagnostic {
    let problem = format!("is a module that Takosumi does not support: {reason}");
    faults.in_name(entry, Code::UnsupportedModule, problem)
}

impl<'a> Compiler<'a> {
    fn check_entry(&mut self, entry: &Located) {
        for obstacle in self.module.obstacles(self.policy) {
            let fault = unsupported(&self.faults, entry, obstacle.reason);
            self.faults.add(fault.see("here", obstacle.place));
        }
        for input in entry.items_at("inputs") {
            self.check_input(&input);
        }
        for requirement in entry.items_at("requires") {
            self.check_requirement(&requirement);
        }
        self.check_features(entry);
        self.check_interfaces(entry);
    }

    /// Reports something that the policy's `limit` rules out.
    fn refuse(&mut self, at: &Located, problem: impl Display, limit: Limit) {
        let fault = self.faults.in_value(at, Code::Policy, problem);
        self.faults.add(blame_policy(self.report, fault, limit));
    }

    /// Reports a disagreement between the manifest and a variable, pointing at both.
    fn disagree(&mut self, at: &Located, code: Code, problem: impl Display, variable: &Variable) {
        let fault = self.faults.in_value(at, code, problem);
        self.faults
            .add(fault.see("the variable", variable.place.clone()));
    }

    /// The variable that `name` names. If the module has none, that is reported.
    fn variable(&mut self, name: &Located) -> Option<&'a Variable> {
        let wanted = name.text()?;
        let variables = &self.module.variables;
        if let Some(variable) = variables.get(wanted) {
            return Some(variable);
        }
        let problem = format!("is {wanted}, but the module declares no such variable");
        let fault = self.faults.in_value(name, Code::VariableMissing, problem);
        let mut candidates = variables.iter().take(MAX_COMPARED_VARIABLES);
        let nearest = candidates.find(|(known, _)| is_typo(wanted, known));
        self.faults.add(match nearest {
            Some((known, variable)) => fault
                .help(format!("Did you mean {known}?"))
                .see("the nearest variable", variable.place.clone()),
            None => fault.help(
                "Only .tf files directly in the module's folder count, not .tofu or .tf.json. \
                 Takosumi also misses a variable whose braces do not balance, even in a string.",
            ),
        });
        None
    }

    /// `at` puts text into `variable`.
    fn check_takes_text(&mut self, at: &Located, variable: &Variable) {
        if let Some(kind) = variable.kind
            && kind != VariableType::String
        {
            let problem =
                format!("needs a string variable, but the variable's type counts as {kind}");
            self.disagree(at, Code::VariableNotString, problem, variable);
        }
    }
}

fn is_typo(written: &str, known: &str) -> bool {
    // Comparing takes the product of the two lengths, so the cheap tests come first.
    const MAX_COMPARED_LENGTH: usize = 64;
    written.len() <= MAX_COMPARED_LENGTH
        && written.len().abs_diff(known.len()) <= MAX_TYPO_DISTANCE
        && strsim::osa_distance(written, known) <= MAX_TYPO_DISTANCE
}
