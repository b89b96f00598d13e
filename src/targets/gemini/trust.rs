//! Whether Gemini trusts the current folder.

use std::path::PathBuf;

use super::barriers::Barrier;
use super::{JSONC, user_folder};
use crate::cascade::{Loader, OnBroken};
use crate::environment::{Environment, Platform, paths};
use crate::model::{Code, Diagnostic, Fix, KeyPath, Layer, LayerId, LayerKind, Node, Role};

const LAYER: &str = "trust";
const TRUST_FOLDER: &str = "TRUST_FOLDER";
const TRUST_PARENT: &str = "TRUST_PARENT";
const DO_NOT_TRUST: &str = "DO_NOT_TRUST";

/// What follows from distrust for each kind of run.
pub const KINDS_OF_RUN: &str =
    "In a terminal, Gemini starts all the same. `gemini -p` refuses to run here.";

/// One entry of `trustedFolders.json`.
struct Entry {
    written: String,
    trusts: bool,
}

/// `None` if the folder is trusted. `settings` must not hold the workspace's own values, or a
/// folder could trust itself.
pub fn distrust(loader: &mut Loader, settings: &Node) -> Option<Barrier> {
    let env = loader.env;
    if env.assumes_consent() {
        return None;
    }
    if env.var("GEMINI_RESTRICTED_MODE") == Some("true") {
        let reason = "GEMINI_RESTRICTED_MODE=true makes every folder untrusted.";
        return Some(Barrier::without_fix(reason));
    }
    match env.var("GEMINI_CLI_TRUST_WORKSPACE") {
        Some("true") => return None,
        Some("false") => {
            let reason = "GEMINI_CLI_TRUST_WORKSPACE=false makes this folder untrusted.";
            return Some(Barrier::without_fix(reason));
        }
        _ => {}
    }
    let switch = settings.at("security.folderTrust.enabled");
    if switch.is_some_and(|switch| !switch.is_null() && !switch.is_truthy()) {
        return None;
    }
    distrust_by_file(loader)
}

fn distrust_by_file(loader: &mut Loader) -> Option<Barrier> {
    let path = trust_file(loader.env);
    let about = "Says which folders are trusted. The longest matching path decides.";
    let layer = Layer::new(LAYER, Role::User, about).of_kind(LayerKind::Support);
    let id = loader.add_file(layer, &path, JSONC, OnBroken::Stops);

    let file = loader.report().short(&path);
    let here = paths::text_of(&loader.env.cwd);
    let (reason, key) = match deciding_entry(loader, id) {
        Some(entry) if entry.trusts => return None,
        Some(Entry { written, .. }) => {
            let reason =
                format!("The folder is untrusted: {file} says {DO_NOT_TRUST} for {written}.");
            // An entry for this very folder could outweigh a new one, so it is the one to change.
            let is_as_long = written.len() >= here.len();
            (reason, if is_as_long { written } else { here })
        }
        None => {
            let reason = format!(
                "The folder is not trusted. Look at `whyconf audit`, and then answer Gemini's trust \
                 question, or list it as {TRUST_FOLDER} in {file}."
            );
            (reason, here)
        }
    };
    let mut fix = Fix::set(KeyPath::from_iter([key.as_str()]), TRUST_FOLDER).in_layer(LAYER);
    fix.summary = "Trust this folder, once you have read its audit".to_owned();
    let fix = Some(fix);
    Some(Barrier { reason, fix })
}

fn trust_file(env: &Environment) -> PathBuf {
    env.path_var("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .unwrap_or_else(|| user_folder(env).join("trustedFolders.json"))
}

/// Of the entries that cover the current folder, the longest as written, and the first of equals.
fn deciding_entry(loader: &mut Loader, id: LayerId) -> Option<Entry> {
    let report = loader.report();
    let mut faults = Vec::new();
    let mut longest: Option<Entry> = None;
    for (written, node) in report.layer(id).applied()?.members() {
        let level = node.as_str().unwrap_or_default();
        if ![TRUST_FOLDER, TRUST_PARENT, DO_NOT_TRUST].contains(&level) {
            let message =
                format!("a trust level must be {TRUST_FOLDER}, {TRUST_PARENT} or {DO_NOT_TRUST}");
            faults.push(Diagnostic::fatal(Code::BadChoice, message).at(report.place(node.origin)));
            continue;
        }
        let is_longer = longest
            .as_ref()
            .is_none_or(|entry| written.len() > entry.written.len());
        if is_longer && covers_current_folder(loader.env, written, level) {
            longest = Some(Entry {
                written: written.to_owned(),
                trusts: level != DO_NOT_TRUST,
            });
        }
    }
    loader.emit_all(faults);
    longest
}

fn covers_current_folder(env: &Environment, written: &str, level: &str) -> bool {
    let mut top = paths::normalize(&env.cwd.join(written));
    if level == TRUST_PARENT {
        top.pop();
    }
    let top = env.real(&top);
    if env.platform == Platform::Linux {
        return env.cwd.starts_with(top);
    }
    // On macOS and Windows, Gemini writes the entries in lower case, and compares them so.
    let in_lower_case = |path| PathBuf::from(paths::text_of(path).to_lowercase());
    in_lower_case(&env.cwd).starts_with(in_lower_case(&top))
}
