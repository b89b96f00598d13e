//! Where the model's API key would come from. The key itself is never read.

use std::path::Path;

use super::{Scheme, add_note};
use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, KeyPath, Node};

/// Says which variable or file gives the key, or that none does.
pub fn check(loader: &mut Loader, model: &mut Node, scheme: Scheme) {
    if model.str_at("auth.kind") != Some("api_key") {
        return;
    }
    let variable = model.str_at("auth.env").unwrap_or(scheme.key_variable());
    let is_set = loader.env.os_var(variable).is_some();
    let diagnostic = match model.at("auth.file") {
        Some(file) if is_set => {
            let source = format!("${variable}, which beats auth.file");
            found_in(&source).at(loader.report().place(file.origin))
        }
        Some(file) => check_file(loader, file, variable).at(loader.report().place(file.origin)),
        None if is_set => found_in(&format!("${variable}")),
        None => not_found(format!(
            "there is no API key: ${variable} is unset, and there is no auth.file"
        )),
    };
    if let Some(kind) = model.at_mut("auth.kind") {
        add_note(kind, &format!("Here {}.", diagnostic.message));
    }
    loader.emit(diagnostic.about(KeyPath::dotted("model.auth.kind")));
}

fn check_file(loader: &Loader, file: &Node, variable: &str) -> Diagnostic {
    let path = Path::new(file.as_str().unwrap_or_default());
    if !path.is_absolute() {
        not_found(format!(
            "${variable} is unset, and auth.file is not an absolute path"
        ))
    } else if !loader.env.is_file(path) {
        not_found(format!("${variable} is unset, and auth.file is not a file"))
    } else {
        let path = loader.report().short(path);
        found_in(&format!("{path}, as ${variable} is unset"))
    }
}

fn found_in(source: &str) -> Diagnostic {
    Diagnostic::note(Code::KeySource, format!("the API key comes from {source}"))
}

fn not_found(message: String) -> Diagnostic {
    Diagnostic::fatal(Code::NoApiKey, message).launcher_supplies()
}
