//! Lists whose entries can be limited to some folders.
//!
//! ```yaml
//! disabledProviders:
//!   - cline
//!   - path: ~/work
//!     providers: [cursor, gemini]
//! ```
//!
//! At or below `~/work` this gives `[cline, cursor, gemini]`, and elsewhere `[cline]`.

use crate::cascade::Loader;
use crate::environment::Environment;
use crate::model::{Node, Value};
use crate::targets::pi::Launch;

const FOLDER_MEMBERS: [&str; 4] = ["path", "paths", "pathPrefix", "pathPrefixes"];

pub struct ScopedList {
    pub key: &'static str,
    /// The member that holds an entry's values, besides `values` and `items`.
    pub member: &'static str,
}

/// Replaces each table in these lists by its values, or by nothing.
pub fn resolve(loader: &Loader, launch: &Launch, merged: &mut Node) {
    for list in launch.brand.settings.scoped_lists {
        let Some(node) = merged.at_mut(list.key) else {
            continue;
        };
        if node.items().iter().all(|entry| entry.as_str().is_some()) {
            continue;
        }
        let mut resolved = Vec::new();
        for entry in node.items() {
            if !entry.is_table() {
                add_strings(entry, &mut resolved);
            } else if counts_here(loader.env, entry) {
                for member in ["values", "items", list.member] {
                    if let Some(values) = entry.get(member) {
                        add_strings(values, &mut resolved);
                    }
                }
            }
        }
        node.value = Value::List(resolved);
        node.note = Some("An entry with a path counts only at or below that folder.".into());
    }
}

fn counts_here(env: &Environment, entry: &Node) -> bool {
    let mut folders = FOLDER_MEMBERS
        .iter()
        .flat_map(|member| entry.strings_at(member));
    folders.any(|folder| env.cwd.starts_with(env.expand(folder, &env.cwd)))
}

/// Adds a string, or the strings of a list.
fn add_strings(node: &Node, strings: &mut Vec<Node>) {
    let candidates = node.as_list().unwrap_or(std::slice::from_ref(node));
    for candidate in candidates {
        if candidate.as_str().is_some() {
            strings.push(candidate.clone());
        }
    }
}
