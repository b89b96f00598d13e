//! The two places where a difference from the base InstallConfig fails, rather than losing quietly:
//! the outputs that may be published, and the interface blueprints.

use crate::model::{Code, Node, Report};
use crate::targets::takosumi::faults::Faults;
use crate::targets::takosumi::install_config::normalize_blueprint;
use crate::targets::takosumi::located::{Located, member_of_each};
use crate::targets::takosumi::manifest::inputs_from_outputs;

const OUTPUTS: &str = "installConfig.outputAllowlist";
const BLUEPRINTS: &str = "installConfig.interfaceBlueprints";

/// `root` and `base` are the trees of two layers, which each hold their part of the InstallConfig.
pub fn check(report: &Report, faults: &mut Faults, root: &Located, entry: &Located, base: &Node) {
    let mut conflict = |at: &Located, problem: &str, in_base: &Node| {
        let fault = faults.in_value(at, Code::BaseConflict, problem);
        faults.add(fault.see("the base", report.key_place(in_base.origin)));
    };

    for name in member_of_each(&inputs_from_outputs(entry), "outputName") {
        if let Some(in_base) = entry_of(base, OUTPUTS, &name)
            && entry_of(root.node, OUTPUTS, &name) != Some(in_base)
        {
            let problem = "is in the base's outputAllowlist with other content; a proposed entry \
                           is always required";
            conflict(&name, problem, in_base);
        }
    }

    for interface in entry.items_at("interfaces") {
        let (Some(key), Some(name)) = (interface.get("key"), interface.get("name")) else {
            continue;
        };
        if let Some(in_base) = entry_of(base, BLUEPRINTS, &key) {
            let proposed = entry_of(root.node, BLUEPRINTS, &key);
            if proposed != Some(&comparable(in_base)) {
                let problem = "is a blueprint of the base too, with other content";
                conflict(&key, problem, in_base);
            }
        } else if let Some(in_base) = blueprint_named(base, name.node) {
            let problem = "belongs to a blueprint of the base that has another key";
            conflict(&name, problem, in_base);
        }
    }
}

fn entry_of<'a>(tree: &'a Node, table: &str, key: &Located) -> Option<&'a Node> {
    tree.at(table)?.get(key.text()?)
}

fn blueprint_named<'a>(tree: &'a Node, name: &Node) -> Option<&'a Node> {
    let mut blueprints = tree.members_at(BLUEPRINTS).map(|(_, blueprint)| blueprint);
    blueprints.find(|blueprint| blueprint.get("name") == Some(name))
}

/// A blueprint of the base in the form that a proposed one already has.
fn comparable(blueprint: &Node) -> Node {
    let mut blueprint = blueprint.clone();
    normalize_blueprint(&mut blueprint);
    blueprint
}
