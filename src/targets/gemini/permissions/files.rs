//! Finds the policy files, lists each as a layer, and gathers their rules.

use std::path::{Path, PathBuf};

use super::policy_file::Reader;
use super::rule::{Rule, Tier};
use crate::cascade::{Loader, OnBroken};
use crate::environment::paths::name_of;
use crate::environment::{Environment, FileKind};
use crate::model::{Code, Diagnostic, Layer, LayerKind, Place, Role, Status};
use crate::targets::gemini::extensions::Extension;
use crate::targets::gemini::layers::is_insecure;
use crate::targets::gemini::{TOML, system_folder, user_folder};

const ABOUT: &str = "Rules for tools. The match of highest rank wins.";

/// A policy file, or a folder of them.
struct Location {
    path: PathBuf,
    tier: Tier,
    /// Why Gemini does not read it.
    unread: Option<String>,
}

/// The rules of all files, in the order in which Gemini reads them.
pub fn load(loader: &mut Loader, extensions: &[Extension]) -> Vec<Rule> {
    let env = loader.env;
    let mut rules = Vec::new();
    for location in locations(loader, extensions) {
        for path in policy_files(env, &location.path) {
            let is_link = path != location.path && env.is_link(&path);
            let link = is_link.then_some("Gemini skips a link among policy files.");
            let unread = location.unread.as_deref().or(link);
            rules.extend(add(loader, &path, location.tier, unread));
        }
    }
    for path in policy_files(env, &env.cwd.join(".gemini/policies")) {
        if loader.layer_of_file(&path).is_none() {
            let reason =
                "Gemini reads no policies from a workspace, unless policyPaths names them.";
            add(loader, &path, Tier::User, Some(reason));
            let warning =
                Diagnostic::warning(Code::DeadRule, "Gemini never reads this policy file");
            loader.emit(warning.at(Place::file(&path)).help(reason));
        }
    }
    rules
}

fn locations(loader: &mut Loader, extensions: &[Extension]) -> Vec<Location> {
    let env = loader.env;
    let settings = loader.settings();
    let mut named = |key| {
        let mut paths = Vec::new();
        for element in settings.items_at(key) {
            if let Some(text) = element.as_str() {
                let path = env.expand(text, &env.cwd);
                loader.named_by_value(&path, element);
                paths.push(path);
            }
        }
        paths
    };
    let mut locations = Vec::new();
    let mut add = |path: PathBuf, tier, unread: Option<&str>| {
        let unread = unread.map(str::to_owned);
        locations.push(Location { path, tier, unread });
    };

    let system = system_folder(env).join("policies");
    let has_system_files = !policy_files(env, &system).is_empty();
    let is_skipped = has_system_files && is_insecure(env, &system);
    let insecure = "Its folder must belong to root and be writable by no one else.";
    add(system, Tier::Admin, is_skipped.then_some(insecure));
    for path in named("adminPolicyPaths") {
        let replaced = "adminPolicyPaths counts only if there are no machine-wide policies.";
        add(path, Tier::Admin, has_system_files.then_some(replaced));
    }

    let own = user_folder(env).join("policies");
    let instead = named("policyPaths");
    let is_replaced = !instead.is_empty();
    for path in instead {
        add(path, Tier::User, None);
    }
    let replaced = "policyPaths is set, and takes the place of this folder.";
    add(own, Tier::User, is_replaced.then_some(replaced));

    for extension in extensions {
        add(
            extension.folder.join("policies"),
            Tier::Extension,
            extension.off.as_ref().map(|off| off.reason.as_str()),
        );
    }
    locations
}

/// The `.toml` file that `path` is, or those that it holds.
fn policy_files(env: &Environment, path: &Path) -> Vec<PathBuf> {
    if name_of(path).ends_with(".toml") && env.is_file(path) {
        return vec![path.to_owned()];
    }
    let mut files = Vec::new();
    for entry in env.list(path) {
        if entry.name.ends_with(".toml") && entry.kind != FileKind::Folder {
            files.push(entry.path);
        }
    }
    files
}

fn add(loader: &mut Loader, path: &Path, tier: Tier, unread: Option<&str>) -> Vec<Rule> {
    if loader.report().layer_of_file(path).is_some() {
        return Vec::new();
    }
    let role = match tier {
        Tier::Admin => Role::Managed,
        _ => loader.role_by_place(path),
    };
    let id = format!("policy:{}", name_of(path));
    let mut layer = Layer::new(id, role, ABOUT).of_kind(LayerKind::Support);
    if let Some(reason) = unread {
        layer = layer.ignored(reason);
    }
    let id = loader.add_file(layer, path, TOML, OnBroken::Skips);
    let report = loader.report();
    let Some(tree) = report.layer(id).applied() else {
        return Vec::new();
    };
    let mut reader = Reader {
        report,
        tier,
        diagnostics: Vec::new(),
    };
    let outcome = reader.rules(tree);
    let diagnostics = reader.diagnostics;
    match outcome {
        Ok(rules) => {
            loader.emit_all(diagnostics);
            rules
        }
        Err(invalid) => {
            let error = Diagnostic::error(Code::BadRule, &invalid.message)
                .at(report.place(invalid.origin))
                .help("Gemini skips this whole file for it, deny rules included.");
            loader.emit(error);
            let layer = loader.layer_mut(id);
            layer.status =
                Status::Broken(format!("One fault loses the file: {}.", invalid.message));
            layer.fault = invalid.origin.value;
            Vec::new()
        }
    }
}
