//! Whether Gemini trusts the current folder.

use super::{JSONC, user_folder};
use crate::cascade::{Loader, OnBroken};
use crate::environment::paths::{folder_of, normalize};
use crate::model::{Code, Diagnostic, Layer, LayerKind, Node, Role};

/// `None` if the folder is trusted; else why not, and the fix. `settings` leave the workspace layer out.
pub fn distrust(loader: &mut Loader, settings: &Node) -> Option<String> {
    let env = loader.env;
    match (
        env.var("GEMINI_RESTRICTED_MODE"),
        env.var("GEMINI_CLI_TRUST_WORKSPACE"),
    ) {
        (Some("true"), _) => {
            return Some("GEMINI_RESTRICTED_MODE=true makes every folder untrusted.".into());
        }
        (_, Some("false")) => {
            return Some("GEMINI_CLI_TRUST_WORKSPACE=false makes this folder untrusted.".into());
        }
        (_, Some("true")) => return None,
        _ if settings
            .at("security.folderTrust.enabled")
            .is_some_and(|enabled| !enabled.is_null() && !enabled.is_truthy()) =>
        {
            return None;
        }
        _ => {}
    }
    let path = env
        .path_var("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .unwrap_or_else(|| user_folder(env).join("trustedFolders.json"));
    let layer = Layer::new(
        "trust",
        Role::User,
        "Says which folders are trusted. The longest matching path decides.",
    )
    .of_kind(LayerKind::Support);
    let id = loader.add_file(layer, &path, JSONC, OnBroken::Stops);

    let report = loader.report();
    let (mut faults, mut best) = (Vec::new(), None::<(&str, &str)>);
    for (written, level) in report
        .layer(id)
        .applied()
        .into_iter()
        .flat_map(Node::members)
    {
        let Some(word @ ("TRUST_FOLDER" | "TRUST_PARENT" | "DO_NOT_TRUST")) = level.as_str() else {
            faults.push(
                Diagnostic::fatal(
                    Code::BadChoice,
                    "a trust level must be TRUST_FOLDER, TRUST_PARENT or DO_NOT_TRUST",
                )
                .at(report.place(level.origin)),
            );
            continue;
        };
        let named = normalize(&env.cwd.join(written));
        let covered = if word == "TRUST_PARENT" {
            folder_of(&named)
        } else {
            &named
        };
        if env.cwd.starts_with(env.real(covered))
            && best.is_none_or(|(longest, _)| written.len() > longest.len())
        {
            best = Some((written, word));
        }
    }
    let file = report.short(&path);
    let verdict = match best {
        Some((written, "DO_NOT_TRUST")) => Some(format!(
            "The folder is untrusted: {file} says DO_NOT_TRUST for {written}."
        )),
        Some(_) => None,
        None => Some(format!(
            "The folder is not trusted. Answer Gemini's trust question, or list it as TRUST_FOLDER in {file}."
        )),
    };
    loader.emit_all(faults);
    verdict
}
