//! Each input against the variable that it fills, and each feature against its inputs.

use std::collections::HashMap;

use super::Compiler;
use crate::model::Code;
use crate::targets::takosumi::located::{Located, word_at};
use crate::targets::takosumi::module::Variable;
use crate::targets::takosumi::policy::Limit;
use crate::targets::takosumi::words::{SourceKind, VariableType};

impl Compiler<'_> {
    pub(super) fn check_input(&mut self, input: &Located) {
        let (Some(name), Some(source)) = (input.get("name"), input.at("source.kind")) else {
            return;
        };
        let limit = Limit::AllowedSourceKinds;
        if !self.policy.narrowing_allows(limit, &source.node.bare()) {
            let problem = "is a source kind that the policy does not allow";
            self.refuse(&source, problem, limit);
        }
        if name.text() == Some("env") {
            let problem = "cannot be env: a manifest may not fill a plain environment map";
            self.faults.fail(&name, Code::EnvInput, problem);
            return;
        }
        let Some(variable) = self.variable(&name) else {
            return;
        };
        if let Some(stated) = input.get("type")
            && let Some(actual) = variable.kind
            && word_at::<VariableType>(input.node, "type") != Some(actual)
        {
            let problem = format!("differs from the variable's, which counts as {actual}");
            self.disagree(&stated, Code::VariableType, problem, variable);
        }
        self.check_default(input, &source, variable);
        if let Some(role) = input.get("role") {
            self.check_takes_text(&role, variable);
        }
    }

    /// What the input says about a default must be true of the variable.
    fn check_default(&mut self, input: &Located, source: &Located, variable: &Variable) {
        let code = Code::VariableDefault;
        match (word_at(input.node, "source.kind"), input.get("required")) {
            (Some(SourceKind::ModuleDefault), _) if !variable.has_default => {
                let problem = "is module_default, but the variable has no default";
                self.disagree(source, code, problem, variable);
            }
            (Some(SourceKind::User), Some(required)) => {
                let problem = match required.node.as_bool() {
                    Some(true) if variable.has_default => "is true, but the variable has a default",
                    Some(false) if !variable.has_default => {
                        "is false, but the variable has no default"
                    }
                    _ => return,
                };
                self.disagree(&required, code, problem, variable);
            }
            _ => {}
        }
    }

    pub(super) fn check_features(&mut self, entry: &Located) {
        let mut not_from_user = HashMap::new();
        for input in entry.node.items_at("inputs") {
            if word_at(input, "source.kind") != Some(SourceKind::User) {
                not_from_user.insert(input.str_at("name"), input);
            }
        }
        let faults = &mut self.faults;
        for feature in entry.items_at("features") {
            for name in feature.items_at("inputs") {
                if name.text().is_some()
                    && let Some(input) = not_from_user.get(&name.text())
                {
                    let problem = "is not a user input, and a feature groups only those";
                    let fault = faults.in_value(&name, Code::FeatureInput, problem);
                    faults.add(fault.see("the input", faults.place(input)));
                }
            }
        }
    }
}
