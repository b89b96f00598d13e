//! An administrator's settings, which can come from several sources.
//!
//! From the strongest down, they are a server, the device's policy, the files in the machine-wide
//! folder, and on Windows the user's part of the registry. The first that sets anything is used, and
//! of the others only a few keys count. whyconf can read the files and macOS's device policy. The
//! rest get a row that says so.

use super::Launch;
use crate::cascade::{Loader, OnBroken};
use crate::discover::preferences;
use crate::environment::{FileKind, Platform};
use crate::model::{Code, Diagnostic, Layer, LayerId, Node, Place, Role};
use crate::targets::claude::JSON;
use crate::targets::claude::places::{config_folder, system_folder};

const DOMAIN: &str = "com.anthropic.claudecode";
const REGISTRY_KEY: &str = r"SOFTWARE\Policies\ClaudeCode";
const HOW_TO_CHECK: &str = "/status in Claude Code names the source in force.";
/// These only say how sources combine, so they do not make theirs the one in force.
const COMBINING_KEYS: [&str; 2] = ["managedSourcesBehavior", "wslInheritsWindowsSettings"];
/// These count in every source.
const KEYS_OF_ALL_SOURCES: [&str; 4] = [
    "env",
    "deniedMcpServers",
    "allowManagedMcpServersOnly",
    "maxEffortLevel",
];

pub fn add_layers(loader: &mut Loader, launch: &mut Launch) {
    let env = loader.env;
    if env.platform == Platform::Windows {
        let about = "It counts only if there is no other managed source.";
        add_registry(loader, "managed:hkcu", "HKCU", about);
    }
    // Weakest first. Each source is a list of layers.
    let mut sources = vec![add_files(loader)];
    let about = "A device policy takes the place of the managed files.";
    match env.platform {
        Platform::Macos => {
            let ids = ["managed:device", "managed:account"];
            for (id, file) in ids.into_iter().zip(preferences::files(env, DOMAIN)) {
                let layer = Layer::new(id, Role::Managed, about);
                sources.push(vec![preferences::add_layer(loader, layer, &file)]);
            }
        }
        Platform::Windows => add_registry(loader, "managed:hklm", "HKLM", about),
        Platform::Linux if env.var("WSL_DISTRO_NAME").is_some() => {
            let about = "With wslInheritsWindowsSettings, it takes the place of the managed files.";
            let reason = format!("whyconf does not read the policy of Windows. {HOW_TO_CHECK}");
            loader.add_unseen(Layer::new("managed:windows", Role::Managed, about), reason);
        }
        Platform::Linux => {}
    }
    add_server(loader);

    for &id in sources.iter().flatten() {
        launch.admit(loader, id);
    }
    keep_strongest_source(loader, &sources);
}

fn add_files(loader: &mut Loader) -> Vec<LayerId> {
    let folder = system_folder(loader.env);
    let mut files = vec![folder.join("managed-settings.json")];
    for entry in loader.env.list(&folder.join("managed-settings.d")) {
        let has_usual_name = entry.name.ends_with(".json") && !entry.name.starts_with('.');
        if has_usual_name && entry.kind != FileKind::Folder {
            files.push(entry.path);
        }
    }
    let about = "Managed settings beat every other layer. Drop-ins follow the main file by name.";
    let mut ids = Vec::new();
    for file in files {
        let layer = Layer::new("managed", Role::Managed, about);
        ids.push(loader.add_file(layer, &file, JSON, OnBroken::Stops));
    }
    ids
}

fn add_registry(loader: &mut Loader, id: &str, hive: &str, about: &str) {
    let reason = format!(
        "whyconf does not read the registry, where {hive}\\{REGISTRY_KEY} may hold a policy. \
         {HOW_TO_CHECK}"
    );
    loader.add_unseen(Layer::new(id, Role::Managed, about), reason);
}

fn add_server(loader: &mut Loader) {
    let about = "Settings from an organisation's server take the place of every other policy.";
    let reason = format!(
        "Your organisation may send settings from a server, which whyconf does not ask. \
         {HOW_TO_CHECK}"
    );
    loader.add_unseen(Layer::new("managed:server", Role::Managed, about), reason);

    // A copy of more than `{}` shows that there really is such a policy.
    let copy = config_folder(loader.env).join("remote-settings.json");
    if loader.env.stat(&copy).is_ok_and(|stat| stat.len > 4) {
        let message = "your organisation's server has sent settings, which whyconf does not apply";
        let note = Diagnostic::note(Code::NotModelled, message).at(Place::file(&copy));
        loader.emit(note.help(format!("They beat every layer shown. {HOW_TO_CHECK}")));
    }
}

fn keep_strongest_source(loader: &mut Loader, sources: &[Vec<LayerId>]) {
    let report = loader.report();
    let sets_policy = |&id: &LayerId| {
        let tree = report.layer(id).applied();
        tree.is_some_and(|tree| {
            tree.members()
                .any(|(key, _)| !COMBINING_KEYS.contains(&key))
        })
    };
    let Some(strongest) = sources.iter().rposition(|ids| ids.iter().any(sets_policy)) else {
        return;
    };
    let asks_to_merge = |&id: &LayerId| {
        let tree = report.layer(id).applied();
        tree.and_then(|tree| tree.str_at("managedSourcesBehavior")) == Some("merge")
    };
    if sources[strongest..].iter().flatten().any(asks_to_merge) {
        return;
    }
    let winner = &report.layer(sources[strongest][0]).id;
    let reason = format!("{winner} sets a policy, and only the strongest managed source is used.");
    for &id in sources[..strongest].iter().flatten() {
        loader.rewrite(id, |_, tree| set_aside_policy(tree, &reason));
    }
}

fn set_aside_policy(tree: &mut Node, reason: &str) {
    for (key, value) in tree.members_mut() {
        if value.dropped || KEYS_OF_ALL_SOURCES.contains(&key) {
            continue;
        }
        if key != "sandbox" {
            value.set_aside(reason);
            continue;
        }
        value.walk_mut(&mut |below, node| {
            let is_a_lock = below.last().starts_with("allowManaged");
            if !node.is_table() && !node.dropped && !is_a_lock {
                node.set_aside(reason);
            }
        });
    }
}
