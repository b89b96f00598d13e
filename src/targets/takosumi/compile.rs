//! The compiler's checks: the selected module's entry against its `.tf` files, the policy and the base.

use super::grammar::{At, Checker};
use super::install_config::Layers;
use super::interfaces::outputs_used;
use super::module::{Module, Variable};
use super::requirements::{CONSUME, ENDPOINT, GENERATED, OIDC, OIDC_SLOTS};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node, Severity};

const RESERVED_BINDINGS: [&str; 6] = [
    "TAKOFORM_ENDPOINT",
    "TAKOFORM_SPACE",
    "TAKOFORM_TOKEN",
    "TAKOSUMI_CAPSULE_ID",
    "TAKOSUMI_WORKSPACE_ID",
    "TAKOSUMI_RUN_ID",
];
const STOCK_SCOPES: [&str; 6] = [
    "openid",
    "profile",
    "email",
    "offline_access",
    "capsules:read",
    "capsules:write",
];
const DEFAULT_SCOPES: [&str; 3] = ["openid", "profile", "email"];

struct Compiler<'a> {
    checker: Checker<'a>,
    module: &'a Module,
    /// The policy's `repositoryInstallUx`.
    limits: &'a Node,
}

pub fn check(loader: &mut Loader, layers: &Layers, selected: &Node, module: &Module) {
    let (report, nothing) = (loader.report(), Node::default());
    let policy = report
        .effective
        .at("installConfig.policy")
        .unwrap_or(&nothing);
    let root = At {
        node: report
            .layer(layers.proposal)
            .tree
            .as_ref()
            .unwrap_or(&nothing),
        key: KeyPath::default(),
    };
    let Some(entry) = root
        .at("install.modules")
        .and_then(|modules| modules.get(&selected.bare()))
    else {
        return;
    };
    let mut compiler = Compiler {
        checker: Checker::new(report),
        module,
        limits: policy.get("repositoryInstallUx").unwrap_or(&nothing),
    };

    if let Some((version, required)) = root
        .get("apiVersion")
        .zip(compiler.limits.get("requiredManifestApiVersion"))
        && version.node != required
    {
        compiler.refuse(
            &version,
            format!("must be {} under this policy", required.bare()),
            "requiredManifestApiVersion",
        );
    }
    for (why, place) in module.unsupported(policy) {
        compiler.checker.fail_name(
            &entry,
            Code::UnsupportedModule,
            format!("is a module that Takosumi does not support: {why}"),
        );
        compiler.checker.see("here", place);
    }
    entry
        .items_at("inputs")
        .iter()
        .for_each(|input| compiler.input(input));
    entry
        .items_at("requires")
        .iter()
        .for_each(|requirement| compiler.requirement(requirement));
    compiler.features(&entry);
    let interfaces = entry.items_at("interfaces");
    outputs_used(&interfaces)
        .iter()
        .filter_map(|input| input.get("outputName"))
        .for_each(|name| compiler.output(&name));
    interfaces
        .iter()
        .flat_map(|interface| interface.items_at("bindingRequests"))
        .for_each(|request| compiler.grant(&request));
    if let Some(base) = layers
        .base
        .and_then(|base| report.layer(base).applied()?.get("installConfig"))
    {
        compiler.conflicts(&root, &interfaces, base);
    }
    let found = compiler.checker.found;
    loader.emit_all(found);
}

impl<'a> Compiler<'a> {
    /// Reports something that the policy's `list` rules out.
    fn refuse(&mut self, at: &At, problem: String, list: &str) {
        self.checker.fail(at, Code::Policy, problem);
        self.checker.help(format!(
            "This depends on {list} in the operator's policy. Pass the real one with --policy."
        ));
        self.checker.see(
            "the policy",
            self.limits
                .get(list)
                .and_then(|node| self.checker.report.key_place(node.origin)),
        );
    }

    /// Whether a list that can only narrow leaves `word` out.
    fn narrows_out(&self, list: &str, word: &str) -> bool {
        self.limits
            .get(list)
            .is_some_and(|allowed| !allowed.strings().any(|entry| entry == word))
    }

    fn clash(&mut self, at: &At, code: Code, problem: &str, variable: &Variable) {
        self.checker.fail(at, code, problem);
        self.checker
            .see("the variable", Some(variable.place.clone()));
    }

    fn variable(&mut self, name: &At) -> Option<&'a Variable> {
        let text = name.node.as_str()?;
        let variable = self.module.variables.get(text);
        if variable.is_none() {
            self.checker.fail(
                name,
                Code::VariableMissing,
                format!("is {text}, but the module declares no such variable"),
            );
            let nearest = self
                .module
                .variables
                .iter()
                .filter(|(known, _)| strsim::osa_distance(text, known) <= 2)
                .min_by_key(|(known, _)| *known);
            self.checker.help(nearest.map_or(
                "Only .tf files directly in the module's folder count.".to_owned(),
                |(known, _)| format!("Did you mean {known}?"),
            ));
            self.checker.see(
                "the nearest variable",
                nearest.map(|(_, variable)| variable.place.clone()),
            );
        }
        variable
    }

    fn needs_string(&mut self, at: &At, variable: &Variable) {
        if let Some(kind) = variable.kind.filter(|kind| *kind != "string") {
            self.clash(
                at,
                Code::VariableNotString,
                &format!("needs a string variable, but the variable's type counts as {kind}"),
                variable,
            );
        }
    }

    fn input(&mut self, input: &At) {
        let Some((name, source)) = input.get("name").zip(input.at("source.kind")) else {
            return;
        };
        let kind = source.node.bare();
        if self.narrows_out("allowedSourceKinds", &kind) {
            self.refuse(
                &source,
                "is a source kind that the policy does not allow".to_owned(),
                "allowedSourceKinds",
            );
        }
        if name.node.as_str() == Some("env") {
            return self.checker.fail(
                &name,
                Code::EnvInput,
                "cannot be env: a manifest may not fill a plain environment map",
            );
        }
        let Some(variable) = self.variable(&name) else {
            return;
        };
        if let Some((stated, actual)) = input
            .get("type")
            .zip(variable.kind)
            .filter(|(stated, actual)| stated.node.as_str() != Some(actual))
        {
            self.clash(
                &stated,
                Code::VariableType,
                &format!("differs from the variable's, which counts as {actual}"),
                variable,
            );
        }
        if kind == "module_default" && !variable.has_default {
            self.clash(
                &source,
                Code::VariableDefault,
                "is module_default, but the variable has no default",
                variable,
            );
        }
        if let Some(required) = input.get("required").filter(|required| {
            kind == "user" && required.node.as_bool() == Some(variable.has_default)
        }) {
            let problem = if variable.has_default {
                "is true, but the variable has a default"
            } else {
                "is false, but the variable has no default"
            };
            self.clash(&required, Code::VariableDefault, problem, variable);
        }
        input
            .get("role")
            .iter()
            .for_each(|role| self.needs_string(role, variable));
    }

    fn requirement(&mut self, entry: &At) {
        let Some(kind_at) = entry.get("kind") else {
            return;
        };
        let kind = kind_at.node.as_str().unwrap_or_default();
        if self.narrows_out("allowedRequirementKinds", kind) {
            self.refuse(
                &kind_at,
                "is a requirement that the policy does not allow".to_owned(),
                "allowedRequirementKinds",
            );
        }
        let (variables, bindings) = (
            entry.members_at("deliver.variables"),
            entry.members_at("deliver.bindings"),
        );
        for (_, name) in &variables {
            self.variable(name)
                .into_iter()
                .for_each(|variable| self.needs_string(name, variable));
        }
        for (_, name) in bindings.iter().filter(|(_, name)| {
            name.node
                .as_str()
                .is_some_and(|name| RESERVED_BINDINGS.contains(&name))
        }) {
            self.checker.fail(
                name,
                Code::ReservedBinding,
                "is a binding name that the host keeps for itself",
            );
        }
        let has = |slot: &str| {
            variables
                .iter()
                .chain(&bindings)
                .any(|(name, _)| *name == slot)
        };
        let deliver = entry.get("deliver").unwrap_or_else(|| entry.clone());
        match kind {
            ENDPOINT if !has("url") && !has("subdomain") => self.checker.fail(
                &deliver,
                Code::MissingSlot,
                "needs the slot url or subdomain",
            ),
            OIDC => {
                let slots = OIDC_SLOTS.iter().map(|slot| slot.trim_end_matches('?'));
                for slot in slots
                    .filter(|slot| !bindings.is_empty() && *slot != "accountsUrl" && !has(slot))
                {
                    self.checker.fail(
                        &deliver,
                        Code::MissingSlot,
                        format!("needs the slot {slot}, as OIDC through bindings does"),
                    );
                }
                self.scopes(entry);
            }
            CONSUME => self.grant(entry),
            _ => {}
        }
        if kind == GENERATED && !variables.is_empty() || kind == ENDPOINT && !bindings.is_empty() {
            self.checker.fail(
                &deliver,
                Code::NotDelivered,
                format!("compiles, but Takosumi delivers no {kind} to this surface"),
            );
            let last = self.checker.found.pop().map(|error| Diagnostic {
                severity: Severity::Warning,
                fatal: false,
                ..error
            });
            self.checker.found.extend(last);
        }
    }

    fn scopes(&mut self, entry: &At) {
        let written = entry.get("scopes");
        let scopes: Vec<_> = written.as_ref().map_or(DEFAULT_SCOPES.to_vec(), |list| {
            list.node.strings().collect()
        });
        let at = written.unwrap_or_else(|| entry.clone());
        if !scopes.contains(&"openid") {
            self.checker
                .fail(&at, Code::MissingScope, "must include openid");
        }
        for scope in scopes {
            if !STOCK_SCOPES.contains(&scope) || self.narrows_out("allowedOidcScopes", scope) {
                self.refuse(
                    &at,
                    format!("asks for the scope {scope}, which is not allowed"),
                    "allowedOidcScopes",
                );
            }
        }
    }

    fn features(&mut self, entry: &At) {
        let inputs = entry.node.items_at("inputs");
        for name in entry
            .items_at("features")
            .iter()
            .flat_map(|feature| feature.items_at("inputs"))
        {
            if let Some(input) = inputs.iter().find(|input| {
                input.get("name") == Some(name.node) && input.str_at("source.kind") != Some("user")
            }) {
                self.checker.fail(
                    &name,
                    Code::FeatureInput,
                    "is not a user input, and a feature groups only those",
                );
                self.checker
                    .see("the input", self.checker.report.place(input.origin));
            }
        }
    }

    fn output(&mut self, name: &At) {
        match self.module.outputs.get(&name.node.bare()) {
            None => self.checker.fail(
                name,
                Code::OutputMissing,
                format!(
                    "is {}, but the module declares no such output",
                    name.node.bare()
                ),
            ),
            Some(output) if output.sensitive == Some(true) => {
                self.checker.fail(
                    name,
                    Code::OutputSensitive,
                    "is a sensitive output, and an interface is public",
                );
                self.checker.see("the output", Some(output.place.clone()));
            }
            Some(_) => {}
        }
    }

    /// A binding request, or an `interface.consume`.
    fn grant(&mut self, request: &At) {
        let before = self.checker.found.len();
        for permission in request.items_at("permissions") {
            if !self
                .limits
                .items_at("allowedInterfacePermissions")
                .contains(permission.node)
            {
                self.refuse(
                    &permission,
                    "is a permission that the policy does not allow".to_owned(),
                    "allowedInterfacePermissions",
                );
            }
        }
        let Some(delivery) = request.at("delivery.type") else {
            return;
        };
        let allowed = self
            .limits
            .get("allowedInterfaceDeliveryTypes")
            .map_or(delivery.node.as_str() == Some("none"), |list| {
                list.items().contains(delivery.node)
            });
        if !allowed {
            self.refuse(
                &delivery,
                "is a delivery that the policy does not allow".to_owned(),
                "allowedInterfaceDeliveryTypes",
            );
        }
        let set = |holder: &Node| {
            holder
                .strings_at("permissions")
                .map(str::to_owned)
                .collect::<std::collections::BTreeSet<_>>()
        };
        let fits = |profile: &Node| {
            profile.get("deliveryType") == Some(delivery.node) && set(profile) == set(request.node)
        };
        if self.checker.found.len() == before
            && self
                .limits
                .get("allowedInterfaceBindingProfiles")
                .is_some_and(|profiles| !profiles.items().iter().any(fits))
        {
            self.refuse(
                request,
                "has permissions and a delivery that the policy does not allow together".to_owned(),
                "allowedInterfaceBindingProfiles",
            );
        }
    }

    fn conflicts(&mut self, root: &At, interfaces: &[At], base: &Node) {
        let proposed = |table: &str, key: &At| root.node.at(table)?.get(key.node.as_str()?);
        let mut conflict = |at: &At, problem: &str, theirs: &Node| {
            self.checker.fail(at, Code::BaseConflict, problem);
            self.checker
                .see("the base", self.checker.report.key_place(theirs.origin));
        };
        for name in outputs_used(interfaces)
            .iter()
            .filter_map(|input| input.get("outputName"))
        {
            let theirs = base
                .get("outputAllowlist")
                .and_then(|table| table.get(&name.node.bare()));
            if let Some(theirs) = theirs
                .filter(|theirs| Some(*theirs) != proposed("installConfig.outputAllowlist", &name))
            {
                conflict(
                    &name,
                    "is in the base's outputAllowlist with other content; a proposed entry is always required",
                    theirs,
                );
            }
        }
        for (key, name) in interfaces
            .iter()
            .filter_map(|interface| interface.get("key").zip(interface.get("name")))
        {
            for (their_key, theirs) in base.members_at("interfaceBlueprints") {
                if key.node.as_str() != Some(their_key) {
                    if theirs.get("name") == Some(name.node) {
                        conflict(
                            &name,
                            "belongs to a blueprint of the base that has another key",
                            theirs,
                        );
                    }
                } else if proposed("installConfig.interfaceBlueprints", &key).map(comparable)
                    != Some(comparable(theirs))
                {
                    conflict(
                        &key,
                        "is a blueprint of the base too, with other content",
                        theirs,
                    );
                }
            }
        }
    }
}

/// A blueprint without what does not count: the order of bindings and permissions, and empty collections.
fn comparable(blueprint: &Node) -> Node {
    let mut plain = blueprint.clone();
    for key in ["spec.inputs", "bindings", "labels"] {
        if plain.at(key).is_some_and(|node| {
            !node.is_scalar() && node.items().is_empty() && node.members().next().is_none()
        }) {
            plain.take_at(key);
        }
    }
    let bindings = plain
        .at_mut("bindings")
        .map_or(&mut [][..], Node::items_mut);
    bindings.sort_by_key(|binding| binding.get("key").map(Node::bare));
    bindings
        .iter_mut()
        .filter_map(|binding| binding.at_mut("permissions"))
        .for_each(|permissions| permissions.items_mut().sort_by_key(Node::bare));
    plain
}
