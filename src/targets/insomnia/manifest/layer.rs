//! What `pod` does to each manifest by itself, before the merge.

use std::path::Path;

use crate::cascade::{self, Fault, Loader, Violation};
use crate::model::{KeyPath, LayerId, Node, Schema, Severity};
use crate::targets::insomnia::SCHEMA;

/// Reports what is wrong in a layer, and keeps it out of the merge.
///
/// An unknown key is only a warning. Any other fault stops the start, even if a higher layer
/// overrides the value.
pub fn check(loader: &mut Loader, id: LayerId) {
    let is_used = loader.report().layer(id).is_loaded();
    loader.rewrite(id, |loader, tree| {
        for violation in find_violations(&SCHEMA, tree) {
            let mut diagnostic = violation.diagnostic(loader.report(), Severity::Warning);
            let mut reason = "pod does not know this key.".to_owned();
            if !violation.is_unknown() {
                diagnostic = diagnostic.stopping();
                reason = format!("{}.", violation.message());
            }
            if is_used {
                loader.emit(diagnostic);
            }
            if let Some(node) = tree.find_mut(&violation.key) {
                node.drop_because(reason);
            }
        }
    });
}

/// Joins the layer's relative paths to `base` as text: `.` and `..` stay, and `~` is not expanded.
pub fn join_paths(loader: &mut Loader, id: LayerId, base: &Path) {
    loader.rewrite(id, |loader, tree| {
        cascade::resolve_paths(loader.report(), tree, base, |written| base.join(written));
    });
}

/// The violations of `schema`, and of the tables whose members depend on their `kind`. A member
/// that such a table's kind does not have is dropped from `tree`.
pub fn find_violations(schema: &Schema, tree: &mut Node) -> Vec<Violation> {
    let mut found = Vec::new();
    tree.walk_mut(&mut |key, table| {
        let Some(members) = members_of_kind(key, table) else {
            return;
        };
        if schema.node(key).is_none() {
            return;
        }
        for &required in members.required {
            if table.get(required).is_none() {
                found.push(Violation {
                    key: key.clone(),
                    origin: table.origin,
                    fault: Fault::Lacks(required),
                    right_place: None,
                });
            }
        }
        for (name, member) in table.members_mut() {
            if !members.has(name) {
                member
                    .drop_because("This kind has no such member, and pod drops it without a word.");
            }
        }
    });
    found.extend(cascade::check(schema, tree));
    found
}

/// The members of a table besides `kind`.
#[derive(Default)]
struct Members {
    required: &'static [&'static str],
    optional: &'static [&'static str],
}

impl Members {
    fn has(&self, name: &str) -> bool {
        name == "kind" || self.required.contains(&name) || self.optional.contains(&name)
    }
}

/// `None` for a table whose members do not depend on a `kind`.
fn members_of_kind(key: &KeyPath, table: &Node) -> Option<Members> {
    let mut members = Members::default();
    match (key.last(), table.str_at("kind")?) {
        ("auth", "api_key") => members.optional = &["env", "file"],
        ("auth_hint", "api_key") => members.optional = &["env"],
        ("prompt_caching", "explicit") => members.required = &["max_breakpoints"],
        ("auth" | "auth_hint" | "prompt_caching", _) => {}
        _ => return None,
    }
    Some(members)
}
