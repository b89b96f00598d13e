//! What an interface compiles to: a blueprint, and leave to publish each output that it uses.

use super::{Compiled, derived, key, object, sort_member};
use crate::model::Node;

impl Compiled {
    pub(super) fn add_interface(&mut self, interface: &Node) {
        let Some(name) = interface.str_at("key") else {
            return;
        };
        let mut blueprint = interface.clone();
        if let Some(requests) = blueprint.take_at("bindingRequests") {
            blueprint.put_at("bindings", requests);
        }
        if let Some(inputs) = blueprint.at_mut("spec.inputs") {
            for (_, input) in inputs.members_mut() {
                self.publish_output(input);
            }
        }
        normalize_blueprint(&mut blueprint);
        let key = key(["interfaceBlueprints", name]);
        self.manifest.put(&key, blueprint);
    }

    /// If `input` comes from an output, moves its type to the list of outputs that may be published.
    fn publish_output(&mut self, input: &mut Node) {
        let Some(output) = input.get("outputName").cloned() else {
            return;
        };
        let Some(output_type) = input.take_at("outputType") else {
            return;
        };
        if let Some(source) = input.at_mut("source") {
            source.value = "capsule_output".into();
        }
        let required =
            derived(true, &output).noted("An output that an interface uses is always required.");
        let members = vec![
            ("from", output.clone()),
            ("type", output_type),
            ("required", required),
        ];
        let key = key(["outputAllowlist", &output.bare()]);
        self.manifest.put(&key, object(&output, members));
    }
}

/// Sorts each binding's permissions, and leaves out the members that are empty.
pub fn normalize_blueprint(blueprint: &mut Node) {
    let is_empty = |node: &Node| node.items().is_empty() && node.members().next().is_none();
    for member in ["spec.inputs", "bindings", "labels"] {
        if blueprint.at(member).is_some_and(is_empty) {
            blueprint.take_at(member);
        }
    }
    if let Some(bindings) = blueprint.at_mut("bindings") {
        for binding in bindings.items_mut() {
            sort_member(binding, "permissions");
        }
    }
}
