//! What a requirement compiles to. That depends on its kind and on where it is delivered:
//!
//! | kind                | to variables | to bindings                  |
//! | ------------------- | ------------ | ---------------------------- |
//! | `http.endpoint`     | a projection | nothing                      |
//! | `identity.oidc`     | a projection | `hostRuntimeMaterialization` |
//! | `secret.generated`  | nothing      | `hostRuntimeMaterialization` |
//!
//! An `interface.consume` is delivered to neither, and goes to `requiredInterfaces`.

use super::{Compiled, derived, key, object, sort_member};
use crate::model::{KeyPath, Node, Origin, Table, Value};
use crate::targets::javascript::dictionary_order;
use crate::targets::takosumi::located::word_at;
use crate::targets::takosumi::words::{OIDC_BINDING_SLOTS, RequirementKind};

const RUNTIME: &str = "hostRuntimeMaterialization";
const RUNTIME_CONTRACT: &str = "takosumi.host-runtime-materialization/v1";

impl Compiled {
    pub(super) fn add_requirements(&mut self, requirements: &[Node]) {
        let mut consumed = Vec::new();
        for requirement in requirements {
            let mut requirement = requirement.clone();
            sort_member(&mut requirement, "scopes");
            sort_member(&mut requirement, "permissions");
            match word_at(&requirement, "kind") {
                Some(RequirementKind::Endpoint) => {
                    self.project_to_variables("public_endpoint", &requirement);
                }
                Some(RequirementKind::Oidc) => {
                    self.project_to_variables("oidc_client", &requirement);
                    self.add_oidc_bindings(&requirement);
                }
                Some(RequirementKind::GeneratedSecret) => self.add_generated_secret(&requirement),
                Some(RequirementKind::Consume) => {
                    requirement.take_at("kind");
                    consumed.push(requirement);
                }
                None => {}
            }
        }
        consumed.sort_by_key(|entry| dictionary_order(entry.str_at("key").unwrap_or_default()));
        if let Some(origin) = consumed.first().map(|first| first.origin) {
            let list = Node::new(consumed, origin);
            self.manifest.put_at("requiredInterfaces", list);
        }
    }

    fn project_to_variables(&mut self, kind: &str, requirement: &Node) {
        let Some(variables) = requirement.at("deliver.variables") else {
            return;
        };
        let mut members = vec![("variables", variables.clone())];
        members.extend(written(requirement, ["callbackPath", "scopes"]));
        self.add_projection(kind, requirement, members);
    }

    fn add_generated_secret(&mut self, secret: &Node) {
        let Some(binding) = secret.at("deliver.bindings.value") else {
            return;
        };
        let reference = format!("secret:repository/{}", binding.bare());
        let mut members = vec![
            ("kind", derived("generated_secret", secret)),
            ("binding", binding.clone()),
            ("secretRef", derived(reference, binding)),
        ];
        members.extend(written(secret, ["bytes", "encoding"]));
        let entry = self.add_to_runtime(object(secret, members));
        self.add_default(&entry.child("bytes"), Value::Int(32));
        self.add_default(&entry.child("encoding"), "base64url");
    }

    fn add_oidc_bindings(&mut self, oidc: &Node) {
        let Some(mapping) = oidc.at("deliver.bindings") else {
            return;
        };
        let mut bindings = Vec::new();
        for (slot, binding) in written(mapping, OIDC_BINDING_SLOTS) {
            let reference = format!("capability:repository/{}", binding.bare());
            let members = vec![
                ("binding", binding.clone()),
                ("capabilityRef", derived(reference, &binding)),
            ];
            bindings.push((slot, object(&binding, members)));
        }
        let mut members = vec![
            ("kind", derived("public_oidc", oidc)),
            ("id", derived("repository-oidc", oidc)),
        ];
        members.extend(written(oidc, ["callbackPath", "scopes"]));
        members.push(("bindings", object(mapping, bindings)));
        let entry = self.add_to_runtime(object(oidc, members));
        let scopes = ["openid", "profile"].map(|scope| Node::new(scope, Origin::default()));
        self.add_default(&entry.child("scopes"), scopes.to_vec());
    }

    /// Appends `entry` to the runtime's requirements, and returns its key.
    fn add_to_runtime(&mut self, entry: Node) -> KeyPath {
        self.add_default(&key([RUNTIME, "contract"]), RUNTIME_CONTRACT);
        let list = key([RUNTIME, "requirements"]);
        let earlier = self.manifest.find(&list).and_then(Node::as_table);
        let position = earlier.map_or(0, Table::len);
        let key = list.child(position);
        self.manifest.put(&key, entry);
        key
    }

    fn add_default(&mut self, key: &KeyPath, value: impl Into<Value>) {
        self.defaults.put(key, Node::new(value, Origin::default()));
    }
}

/// Those of the members `names` that `holder` has.
fn written<const N: usize>(holder: &Node, names: [&'static str; N]) -> Vec<(&'static str, Node)> {
    let mut members = Vec::new();
    for name in names {
        if let Some(member) = holder.get(name) {
            members.push((name, member.clone()));
        }
    }
    members
}
