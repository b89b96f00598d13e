//! Reading the Markdown files that define skills, commands, agents and output styles.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::front_matter;
use crate::cascade::Loader;
use crate::discover::{Document, Walk};
use crate::environment::{Identity, paths};
use crate::model::{Capability, Item, Level, State};

/// The provider of the user's, a project's and an administrator's own items.
pub const OWN: &str = "claude";

/// The `.md` files at any depth, in byte order.
pub fn markdown_files(loader: &mut Loader, folder: &Path) -> Vec<PathBuf> {
    let mut files = Walk::EVERYTHING.files(loader, folder);
    files.retain(|file| paths::name_of(file).ends_with(".md"));
    loader.env.read_ahead(&files);
    files
}

/// `a:b` for `folder/a/b.md`.
pub fn name_from_path(folder: &Path, file: &Path) -> String {
    let relative = paths::text_of(file.strip_prefix(folder).unwrap_or(file));
    let stem = relative.strip_suffix(".md").unwrap_or(&relative);
    stem.replace(std::path::MAIN_SEPARATOR, ":")
}

/// An item together with the file that defines it.
pub struct Definition {
    pub item: Item,
    pub document: Document,
}

impl AsMut<Item> for Definition {
    fn as_mut(&mut self) -> &mut Item {
        &mut self.item
    }
}

/// Reads each file once, however many links lead to it. Claude Code does the same, and takes the
/// first name that it meets.
#[derive(Default)]
pub struct Reader {
    first_names: HashMap<Identity, PathBuf>,
}

impl Reader {
    /// `None` if there is no such file, or if it has been read under another name. That other name
    /// is then listed as shadowed.
    pub fn read(
        &mut self,
        loader: &mut Loader,
        capability: Capability,
        name: &str,
        level: Level,
        path: &Path,
    ) -> Option<Definition> {
        let mut item = Item::new(capability, name, OWN, level, path.to_owned());
        if let Ok(stat) = loader.env.stat(path)
            && let Some(identity) = stat.identity
        {
            if let Some(first) = self.first_names.get(&identity) {
                if first != path {
                    item.deactivate(State::Shadowed, "The same file is loaded already.");
                    item.shadowed_by = Some(first.clone());
                    loader.add_item(item);
                }
                return None;
            }
            self.first_names.insert(identity, path.to_owned());
        }
        let document = front_matter::parse(loader.read(path)?);
        item.description = document.description().to_owned();
        Some(Definition { item, document })
    }
}

/// Adds a sentence to what is said about an active item.
pub fn remark(item: &mut Item, sentence: &str) {
    if !item.is_active() {
        return;
    }
    if !item.reason.is_empty() {
        item.reason.push(' ');
    }
    item.reason.push_str(sentence);
}

impl Definition {
    /// Says so if the front matter brings things along that are not listed as items.
    pub fn remark_on_extras(&mut self) {
        for (member, things) in [("hooks", "hooks"), ("mcpServers", "MCP servers")] {
            if self.document.header.get(member).is_some() {
                let sentence = format!(
                    "While in use it adds {things} of its own, which whyconf does not list."
                );
                remark(&mut self.item, &sentence);
            }
        }
    }
}
