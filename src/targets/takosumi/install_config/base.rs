//! Brings the base InstallConfig into the form in which it merges with a compiled one.

use crate::model::{Node, Table};

const PROJECTIONS: &str = "installExperience.projections";
const NOT_TAKEN: &str = "Takosumi takes nothing from this member of the base.";

/// The members of the base that have a part in compiling a manifest.
const TAKEN: [&str; 8] = [
    "policy",
    "variableMapping",
    "variablePresentation",
    "outputAllowlist",
    "interfaceBlueprints",
    "installExperience",
    "sourceBuild",
    "hostRuntimeMaterialization",
];

pub fn prepare_base(base: &mut Node) {
    for (name, member) in base.members_mut() {
        if !TAKEN.contains(&name) {
            member.drop_because(NOT_TAKEN);
        } else if member.is_null() {
            member.drop_because("Takosumi takes null here for not set.");
        }
    }
    if let Some(experience) = base.at_mut("installExperience") {
        for (name, member) in experience.members_mut() {
            if name != "projections" {
                member.drop_because(NOT_TAKEN);
            }
        }
    }
    // Takosumi leaves an empty list of projections out.
    if base.items_at(PROJECTIONS).is_empty() {
        base.take_at(PROJECTIONS);
    }
    list_to_table(base, "variablePresentation", "name");
    list_to_table(base, "interfaceBlueprints", "key");
    list_to_table(base, PROJECTIONS, "kind");
}

/// Files each entry of the list at `key` under its member `named_by`. Of two alike, the last wins.
fn list_to_table(base: &mut Node, key: &str, named_by: &str) {
    let Some(list) = base.at_mut(key) else {
        return;
    };
    let mut table = Table::default();
    for entry in list.items() {
        if let Some(name) = entry.str_at(named_by) {
            table.insert(name.to_owned(), entry.clone());
        }
    }
    list.value = table.into();
}
