//! `shell_environment_policy` has two forms of filter, which shut each other out across layers.

use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node};

const POLICY: &str = "shell_environment_policy";
const TABLE_FORM: &str = "filters";
const LIST_FORMS: [&str; 2] = ["exclude", "include_only"];

#[derive(Clone, Copy, Default)]
struct Forms {
    table: bool,
    lists: bool,
}

/// Drops each filter that a stronger layer's other form replaces. It runs before the merge.
pub fn settle(loader: &mut Loader) {
    let mut above = Forms::default();
    let mut layers_with_tables = Vec::new();
    for id in loader.report().layer_ids().rev() {
        if !loader.report().layer(id).is_loaded() {
            continue;
        }
        loader.rewrite(id, |loader, tree| {
            let Some(policy) = tree.at_mut(POLICY) else {
                return;
            };
            let here = Forms {
                table: policy.get(TABLE_FORM).is_some(),
                lists: LIST_FORMS.iter().any(|name| policy.get(name).is_some()),
            };
            if here.table && here.lists {
                let message = "filters cannot stand in one file with exclude or include_only";
                let fatal = Diagnostic::fatal(Code::MixedFilters, message)
                    .at(loader.report().place(policy.origin))
                    .about(KeyPath::dotted(POLICY));
                loader.emit(fatal);
            }
            drop_replaced(policy, above);
            if here.table && !above.lists {
                layers_with_tables.push(id);
            }
            above.table |= here.table;
            above.lists |= here.lists;
        });
    }

    // Patterns ignore case, so Codex lower-cases them wherever two tables have to be merged.
    if layers_with_tables.len() > 1 {
        for id in layers_with_tables {
            loader.rewrite(id, |_, tree| lower_case_patterns(tree));
        }
    }
}

fn drop_replaced(policy: &mut Node, above: Forms) {
    for (name, member) in policy.members_mut() {
        let is_replaced = if name == TABLE_FORM {
            above.lists
        } else {
            above.table && LIST_FORMS.contains(&name)
        };
        if is_replaced {
            member.drop_because(
                "A higher layer uses the other form of filter, which drops this one.",
            );
        }
    }
}

fn lower_case_patterns(tree: &mut Node) {
    let filters = tree.find_mut(&KeyPath::from_iter([POLICY, TABLE_FORM]));
    let Some(table) = filters.and_then(Node::as_table_mut) else {
        return;
    };
    for (pattern, action) in std::mem::take(table) {
        table.insert(pattern.to_lowercase(), action);
    }
}
