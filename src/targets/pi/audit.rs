//! When these agents act on a project's files: at once. They have no trust question.

use super::launch::Launch;
use super::variables::LOADED_BY_BUN;
use crate::audit::{Auditor, Draft, Kind, When, is_off};
use crate::cascade::{Loader, OnBroken};
use crate::model::{Dialect, KeyPath, Node};

/// What the program has a use for, and whyconf does not model, although it can start programs.
const UNMODELLED_RUNNERS: [&str; 3] = ["agents", "dap", "lsp"];
/// The values with which a setting restricts the agent.
const RESTRICTIONS: [&str; 6] = ["always-ask", "ask", "denied", "deny", "off", "prompt"];

pub fn add(loader: &mut Loader, launch: &Launch, auditor: &mut Auditor) {
    let brand = launch.brand;
    if !brand.items.servers.are_started {
        auditor.note_on_servers = "Edition 19 starts it only for a child agent.";
    }
    auditor.settings(loader.report(), &when_of_setting);
    auditor.items(loader.report(), |_| When::Always);
    if brand.items.context.has_imports {
        auditor.imports(loader, When::Always);
    }
    for name in LOADED_BY_BUN {
        let file = loader.env.cwd.join(name);
        let own_prefixes = ["PI_", brand.variable_prefix];
        auditor.variables_file(loader, &file, &own_prefixes, |_| Some(When::Always));
    }
    add_preloads(loader, auditor);
    add_unmodelled(loader, launch, auditor);
}

fn when_of_setting(key: &KeyPath, value: &Node) -> Option<When> {
    let verdict = value.get("approval").unwrap_or(value).as_str();
    let restricts = verdict.is_some_and(|word| RESTRICTIONS.contains(&word));
    if restricts || is_off(value) || key.matches("disabledProviders") {
        return None;
    }
    Some(When::Always)
}

/// The program runs on Bun, which first runs what the working folder's `bunfig.toml` says.
fn add_preloads(loader: &mut Loader, auditor: &mut Auditor) {
    let path = loader.env.cwd.join("bunfig.toml");
    let Some(file) = loader.parse_file(&path, Dialect::TOML, OnBroken::Skips) else {
        return;
    };
    let Some(preload) = file.root.get("preload") else {
        return;
    };
    for script in preload.as_list().unwrap_or(std::slice::from_ref(preload)) {
        let draft = Draft::new(Kind::Runs, When::Always, "preload", &path)
            .on_line(loader.report().line(script.origin))
            .saying(script)
            .noted("Bun runs it before the agent's own code.");
        auditor.add(draft);
    }
}

/// Names the files that may start programs, and that whyconf does not model.
fn add_unmodelled(loader: &Loader, launch: &Launch, auditor: &mut Auditor) {
    let brand = launch.brand;
    for folder in [loader.env.cwd.join(brand.folder), loader.env.cwd.clone()] {
        for entry in loader.env.list(&folder) {
            let mut parts = entry.name.trim_start_matches('.').split('.');
            let stem = parts.next().unwrap_or_default();
            let is_data = matches!(parts.next(), Some("json" | "yml" | "yaml"));
            // Outside the program's own folder, only such files as `lsp.json` are meant for it.
            let is_meant = folder.ends_with(brand.folder) || (is_data && stem != "agents");
            let can_run = UNMODELLED_RUNNERS.contains(&stem);
            if is_meant && can_run && brand.items.not_modelled.contains(&stem) {
                let what = "It may make an agent start programs, and whyconf does not model it.";
                auditor.not_modelled(&entry.path, what);
            }
        }
    }
}
