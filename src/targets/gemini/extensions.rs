//! Installed extensions, which bring MCP servers and instruction files.

use std::path::{Path, PathBuf};

use super::user_folder;
use crate::cascade::{Loader, OnBroken, ParsedFile};
use crate::formats::Dialect;
use crate::model::{Capability, Item, Level};

pub struct Extension {
    pub folder: PathBuf,
    pub manifest: ParsedFile,
    /// Why it is not active.
    pub off: Option<String>,
}

pub fn load(loader: &mut Loader) -> Vec<Extension> {
    let env = loader.env;
    let root = user_folder(env).join("extensions");
    let enablement = loader.parse_file(
        &root.join("extension-enablement.json"),
        Dialect::JSON,
        OnBroken::Skips,
    );
    let mut extensions = Vec::new();
    for entry in env.list(&root) {
        let path = entry.path.join("gemini-extension.json");
        let Some(manifest) = loader.parse_file(&path, Dialect::JSON, OnBroken::Skips) else {
            continue;
        };
        let name = manifest.root.str_at("name").unwrap_or(&entry.name);
        let mut item = Item::new(Capability::Extensions, name, "gemini", Level::User, path);
        let overrides = enablement
            .iter()
            .filter_map(|data| data.root.get(name))
            .flat_map(|own| own.strings_at("overrides"));
        if !manifest.root.truthy_at("name") || !manifest.root.truthy_at("version") {
            item.invalidate("The extension's manifest needs a name and a version.");
        } else if overrides
            .filter(|rule| covers(rule.trim_start_matches('!'), &env.cwd))
            .last()
            .is_some_and(|rule| rule.starts_with('!'))
        {
            item.disable(format!(
                "extension-enablement.json switches the extension {name} off in this folder."
            ));
        }
        extensions.push(Extension {
            folder: entry.path,
            off: (!item.is_active()).then(|| item.reason.clone()),
            manifest,
        });
        loader.add_item(item);
    }
    extensions
}

fn covers(rule: &str, folder: &Path) -> bool {
    rule.strip_suffix('*').map_or_else(
        || folder == Path::new(rule),
        |above| folder.starts_with(above),
    )
}
