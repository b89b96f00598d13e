//! Files that people write for Claude Code in places where it does not look.

use std::collections::HashSet;
use std::path::Path;

use super::JSON;
use super::places::config_folder;
use super::settings::Launch;
use crate::cascade::{Loader, OnBroken};
use crate::discover::servers;
use crate::model::{Code, Diagnostic, LayerKind, Level, Place};

const SERVERS_GO: &str = "Servers go in .mcp.json in the project's own folder, \
                          or are added with `claude mcp add`.";
const HOOKS_GO: &str = "Hooks go under hooks in settings.json. Only a plugin has a file of hooks.";

struct NearMiss {
    /// Its path within a `.claude` folder.
    name: &'static str,
    help: &'static str,
}

const NEAR_MISSES: [NearMiss; 7] = [
    NearMiss {
        name: "hooks.json",
        help: HOOKS_GO,
    },
    NearMiss {
        name: "hooks/hooks.json",
        help: HOOKS_GO,
    },
    NearMiss {
        name: "CLAUDE.local.md",
        help: "CLAUDE.local.md goes in the project's own folder.",
    },
    NearMiss {
        name: "settings.jsonc",
        help: "The file must be named settings.json.",
    },
    NearMiss {
        name: "skill",
        help: "The folder must be named skills.",
    },
    NearMiss {
        name: "command",
        help: "The folder must be named commands.",
    },
    NearMiss {
        name: "agent",
        help: "The folder must be named agents.",
    },
];

pub fn find(loader: &mut Loader, launch: &Launch) {
    let env = loader.env;
    let user = config_folder(env);
    look_in(loader, &user, Level::User);
    let reason = "It counts only when Claude Code is started in the home folder. \
                  For every project, use settings.json beside it.";
    loader.add_unread(
        &user.join("settings.local.json"),
        LayerKind::Settings,
        reason,
    );

    for folder in launch.project.own_folders(env) {
        look_in(loader, &folder.join(".claude"), Level::Project);
        // Where case does not matter, the right name exists as well.
        for name in ["claude.md", "Claude.md", "CLAUDE.MD"] {
            if env.exists(&folder.join(name)) && !env.exists(&folder.join("CLAUDE.md")) {
                report(
                    loader,
                    &folder.join(name),
                    "The file must be named CLAUDE.md.",
                );
            }
        }
    }
    note_what_if_limit(loader);
}

fn look_in(loader: &mut Loader, folder: &Path, level: Level) {
    // A folder that is a plugin at the same time has these files for that reason.
    if !loader.env.is_dir(folder) || loader.env.exists(&folder.join(super::plugins::MANIFEST)) {
        return;
    }
    for name in [".mcp.json", "mcp.json"] {
        let path = folder.join(name);
        if is_unread(loader, &path) {
            list_servers(loader, &path, level);
            report(loader, &path, SERVERS_GO);
        }
    }
    for NearMiss { name, help } in NEAR_MISSES {
        let path = folder.join(name);
        if is_unread(loader, &path) {
            report(loader, &path, help);
        }
    }
}

/// A link or an import may bring a file in from the wrong place.
fn is_unread(loader: &Loader, path: &Path) -> bool {
    let env = loader.env;
    if !env.exists(path) {
        return false;
    }
    let real = env.real(path);
    let items = loader.report().items.iter();
    let files: HashSet<&Path> = items.filter_map(|it| it.file.as_deref()).collect();
    !files.iter().any(|file| env.real(file).starts_with(&real))
}

fn report(loader: &mut Loader, path: &Path, help: &str) {
    loader.add_unread(path, LayerKind::Support, help);
    let message = format!("Claude Code does not read {}", loader.report().short(path));
    let warning = Diagnostic::warning(Code::MisplacedFile, message);
    loader.emit(warning.at(Place::file(path)).help(help));
}

fn list_servers(loader: &mut Loader, path: &Path, level: Level) {
    // Claude Code never opens the file, so what is wrong with it does not matter.
    let held = loader.hold_diagnostics();
    let parsed = loader.parse_file(path, JSON, OnBroken::Skips);
    loader.release_diagnostics(held);
    let Some(table) = parsed.as_ref().and_then(|file| file.root.get("mcpServers")) else {
        return;
    };
    for mut item in servers::items(loader, table, "unread", level) {
        item.invalidate(format!("Claude Code does not read this file. {SERVERS_GO}"));
        loader.add_item(item);
    }
}

/// `--without project` looks like Claude Code's own `--setting-sources user`, which does more.
fn note_what_if_limit(loader: &mut Loader) {
    let without = &loader.env.options.without;
    if without.iter().any(|id| id == "user" || id == "project") {
        let message = "--without leaves out a settings file only";
        let help = "Claude Code's --setting-sources also leaves out that level's instructions, \
                    skills and agents.";
        loader.emit(Diagnostic::note(Code::NotModelled, message).help(help));
    }
}
