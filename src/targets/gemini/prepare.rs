//! What Gemini does to each settings file before the merge.

use super::variables::Variables;
use super::{SCHEMA, hooks, migrations};
use crate::cascade::{Loader, check};
use crate::model::{Code, Diagnostic, LayerId, Node, Severity};

pub fn apply(loader: &mut Loader, id: LayerId, variables: &Variables) {
    loader.rewrite(id, |loader, tree| {
        let unset = variables.resolve(tree);
        migrations::migrate(tree);
        if let Some(admin) = tree.at_mut("admin") {
            admin.drop_because("Gemini discards admin from every file.");
        }
        if loader.report().layer(id).is_loaded() {
            report_unset_variables(loader, unset);
            report_violations(loader, tree);
        }
    });
}

fn report_unset_variables(loader: &mut Loader, unset: Vec<(String, Node)>) {
    for (name, node) in unset {
        if hooks::is_set_for_hooks(&name) {
            continue;
        }
        let message = format!("${name} is not set, so it stays as written");
        let place = loader.report().place(node.origin);
        loader.emit(Diagnostic::note(Code::UnsetVariable, message).at(place));
    }
}

fn report_violations(loader: &mut Loader, tree: &Node) {
    for violation in check(&SCHEMA, tree) {
        let mut warning = violation.diagnostic(loader.report(), Severity::Warning);
        if !violation.is_unknown() {
            warning = warning.help("Gemini warns, and uses the value as it is.");
        }
        loader.emit(warning);
    }
}
