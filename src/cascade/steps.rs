//! Steps that several targets take on each layer alone, before the merge.

use std::path::{Path, PathBuf};

use crate::environment::paths::text_of;
use crate::model::{KeyPath, Node, Origin, Report, Role, Schema, SchemaNode};

/// Moves a value to its present name, unless that is set too. Both keys are dotted.
pub fn rename(tree: &mut Node, old: &str, new: &str, convert: impl FnOnce(&mut Node)) {
    if tree.at(new).is_some() {
        if let Some(node) = tree.at_mut(old) {
            node.drop_because(format!("An old name for {new}, which is set too."));
        }
    } else if let Some(mut node) = tree.take_at(old) {
        convert(&mut node);
        let note = format!("Written under its old name, {old}.");
        tree.put_at(new, node.noted(note));
    }
}

/// Renames every key that the schema gives as some row's `old_name`.
pub fn rename_old_keys(schema: &Schema, tree: &mut Node) {
    for keys in &schema.renames {
        rename(tree, keys.old, keys.new, |_| {});
    }
}

/// A key that is set in a layer where it does not count.
pub struct Misplaced {
    pub key: KeyPath,
    pub origin: Origin,
}

/// The keys of `tree` that do not count in a layer of this role. What lies below one of them, or
/// has been dropped, is not listed.
pub fn misplaced_keys(schema: &Schema, tree: &Node, role: Role) -> Vec<Misplaced> {
    let mut found = Vec::new();
    find_misplaced(
        &schema.root,
        tree,
        role,
        &mut KeyPath::default(),
        &mut found,
    );
    found
}

fn find_misplaced(
    schema: &SchemaNode,
    table: &Node,
    role: Role,
    key: &mut KeyPath,
    found: &mut Vec<Misplaced>,
) {
    for (name, member) in table.members() {
        let Some(child) = schema.child(name) else {
            continue;
        };
        if member.dropped {
            continue;
        }
        key.push(name);
        let setting = child.setting.as_deref();
        if setting.is_some_and(|setting| !setting.counts_in(role)) {
            found.push(Misplaced {
                key: key.clone(),
                origin: member.origin,
            });
        } else {
            find_misplaced(child, member, role, key, found);
        }
        key.pop();
    }
}

/// Makes every value whose row has the type `path` absolute. `resolve` is given the text as
/// written, and `base` is named in the note of each value that changes.
pub fn resolve_paths(
    report: &Report,
    tree: &mut Node,
    base: &Path,
    resolve: impl Fn(&str) -> PathBuf,
) {
    tree.walk_mut(&mut |key, node| {
        let Some(written) = node.as_str() else { return };
        if !report.schema.setting(key).is_some_and(|row| row.is_path()) {
            return;
        }
        let absolute = text_of(&resolve(written));
        if absolute != written {
            let base = report.short(base);
            let note = format!("Written as \"{written}\", in a layer whose base is {base}.");
            node.note = Some(note.into());
            node.value = absolute.into();
        }
    });
}
