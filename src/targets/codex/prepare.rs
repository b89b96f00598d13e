//! What Codex does to each layer alone, before the merge.

use std::path::Path;

use super::{SCHEMA, features, refusals};
use crate::cascade::{Loader, Violation, check, misplaced_keys, rename_old_keys, resolve_paths};
use crate::model::{
    Change, Code, Destination, Diagnostic, Fix, KeyPath, LayerId, Node, Role, Severity,
};

/// Our schema lacks the rarer members of these tables, so an unknown one may well count.
const PARTLY_MAPPED: [&str; 3] = ["mcp_servers", "tools", "apps"];

/// Relative paths in the layer count from `base`.
pub fn layer(loader: &mut Loader, id: LayerId, base: &Path) {
    let is_loaded = loader.report().layer(id).is_loaded();
    let role = loader.report().layer(id).role;
    loader.rewrite(id, |loader, tree| {
        rename_old_keys(&SCHEMA, tree);
        if !is_loaded {
            return;
        }
        match role {
            Role::Project => drop_keys_barred_from_projects(loader, tree),
            Role::CommandLine => refuse_keys_barred_from_options(loader, tree),
            _ => {}
        }

        let mut is_valid_alone = true;
        for violation in check(&SCHEMA, tree) {
            if violation.is_unknown() && !features::is_no_switch(&violation.key, tree) {
                drop_unknown_key(loader, tree, &violation, role);
            } else {
                // It is reported only if it survives the merge.
                is_valid_alone = false;
            }
        }
        drop_allowed_domains(loader, tree);

        // Codex finds the paths by reading the layer as a whole config. If that fails, as it does
        // for a server with only `enabled = false`, they all stay relative.
        if is_valid_alone && refusals::of_entries(&tree.kept()).is_empty() {
            let env = loader.env;
            resolve_paths(loader.report(), tree, base, |path| env.expand(path, base));
        }
    });
}

fn drop_unknown_key(loader: &mut Loader, tree: &mut Node, unknown: &Violation, role: Role) {
    let warning = unknown.diagnostic(loader.report(), Severity::Warning);
    let table = unknown.key.segments().first();
    if table.is_some_and(|table| PARTLY_MAPPED.contains(&table.as_str())) {
        loader.emit(warning);
        return;
    }
    if role == Role::CommandLine {
        loader.emit(warning.stopping());
    } else {
        loader.emit(warning);
    }
    if let Some(node) = tree.find_mut(&unknown.key) {
        node.drop_because("Codex does not know this key.");
    }
}

fn drop_keys_barred_from_projects(loader: &mut Loader, tree: &mut Node) {
    let use_xaa = KeyPath::dotted("features.use_xaa");
    if let Some(switch) = tree.find(&use_xaa)
        && switch.as_bool() == Some(true)
    {
        let message = format!("a project may not switch {use_xaa} on");
        let place = loader.report().place(switch.origin);
        let fatal = Diagnostic::fatal(Code::ProjectKey, message);
        loader.emit(fatal.at(place).about(use_xaa));
    }

    let help = "Move it to your own config.toml.";
    for barred in misplaced_keys(&SCHEMA, tree, Role::Project) {
        let key = barred.key;
        if let Some(node) = tree.find_mut(&key) {
            node.drop_because(format!("A project may not set this key. {help}"));
        }
        let report = loader.report();
        let message = format!("a project may not set {key}, so Codex drops it");
        let mut warning = Diagnostic::warning(Code::ProjectKey, message)
            .at(report.key_place(barred.origin))
            .about(key.clone())
            .help(help);
        // These keys are barred because they redirect requests or run programs, so the move is
        // never made unasked.
        if let Some(at) = report.address(barred.origin, &key) {
            let to = Destination::Global;
            let summary = "Move it to your own config.toml";
            warning = warning.with_fix(Fix::new(summary, Change::Move { at, to, key }));
        }
        loader.emit(warning);
    }
}

fn refuse_keys_barred_from_options(loader: &mut Loader, tree: &Node) {
    for barred in misplaced_keys(&SCHEMA, tree, Role::CommandLine) {
        let message = format!("{} cannot be set on the command line", barred.key);
        loader.emit(Diagnostic::fatal(Code::RefusedKey, message).about(barred.key));
    }
}

/// The schema leaves a profile's `network` table open, but this member is known to be lost.
fn drop_allowed_domains(loader: &mut Loader, tree: &mut Node) {
    let Some(profiles) = tree.at_mut("permissions") else {
        return;
    };
    for (name, profile) in profiles.members_mut() {
        let Some(list) = profile.at_mut("network.allowed_domains") else {
            continue;
        };
        let key = KeyPath::from_iter(["permissions", name, "network", "allowed_domains"]);
        let message = format!("{key} is an old key, and is no longer read");
        let warning = Diagnostic::warning(Code::OldKey, message)
            .at(loader.report().key_place(list.origin))
            .about(key)
            .help("Give each domain the value allow in the table network.domains.");
        loader.emit(warning);
        list.drop_because("Codex does not know this key.");
    }
}
