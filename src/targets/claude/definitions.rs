//! Reading the Markdown files that define skills, commands, agents and output styles.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::front_matter;
use crate::cascade::Loader;
use crate::discover::{Document, Walk};
use crate::environment::{Environment, Identity, paths};
use crate::model::{Capability, Code, Diagnostic, Item, Level, Place, State};
use crate::parallel;

/// The provider of the user's, a project's and an administrator's own items.
pub const OWN: &str = "claude";

/// Claude Code skips a larger file.
const MAX_SKILL_BYTES: usize = 1_000_000;
const MAX_OTHER_BYTES: usize = 1 << 20;

/// The `.md` files at any depth, but for those in a `node_modules`. They are in the byte order of
/// their whole paths, so `a.md` comes before `a/b.md`.
pub fn markdown_files(loader: &mut Loader, folder: &Path) -> Vec<PathBuf> {
    let mut files = Walk::EVERYTHING.files(loader, folder);
    files.retain(|file| {
        let below = file.strip_prefix(folder).unwrap_or(file);
        paths::name_of(file).ends_with(".md") && !below.iter().any(|it| it == "node_modules")
    });
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    loader.env.read_ahead(&files);
    files
}

/// `a:b` for `folder/a/b.md`.
pub fn name_from_path(folder: &Path, file: &Path) -> String {
    let relative = paths::text_of(file.strip_prefix(folder).unwrap_or(file));
    let stem = relative.strip_suffix(".md").unwrap_or(&relative);
    stem.replace(std::path::MAIN_SEPARATOR, ":")
}

/// A file with the name that it gives.
pub struct Named {
    pub name: String,
    pub path: PathBuf,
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
/// first name that it meets. The other names are listed as shadowed.
#[derive(Default)]
pub struct Reader {
    first_names: HashMap<Identity, PathBuf>,
}

impl Reader {
    /// The definitions in `files`, in order. A file that is missing is left out, and so is one that
    /// has been read under another name.
    pub fn read(
        &mut self,
        loader: &mut Loader,
        capability: Capability,
        level: Level,
        files: Vec<Named>,
    ) -> Vec<Definition> {
        let max_bytes = match capability {
            Capability::Skills => MAX_SKILL_BYTES,
            _ => MAX_OTHER_BYTES,
        };
        let mut definitions = Vec::with_capacity(files.len());
        for Named { name, path } in files {
            let mut item = Item::new(capability, name, OWN, level, path.clone());
            if let Some(first) = self.earlier_name(loader.env, &path) {
                if first != path {
                    item.deactivate(State::Shadowed, "The same file is loaded already.");
                    item.shadowed_by = Some(first);
                    loader.add_item(item);
                }
            } else if let Some(source) = loader.read(&path) {
                if source.text().len() > max_bytes {
                    skip_as_too_large(loader, item, &path);
                    continue;
                }
                let document = Document::without_header(source);
                definitions.push(Definition { item, document });
            }
        }
        // Parsing is most of the work.
        parallel::change_each(&mut definitions, |Definition { item, document }| {
            *document = front_matter::parse(Arc::clone(&document.source));
            item.description = document.description().to_owned();
        });
        definitions
    }

    /// The path by which this file has been met before. If there is none, `path` becomes that.
    fn earlier_name(&mut self, env: &Environment, path: &Path) -> Option<PathBuf> {
        let identity = env.stat(path).ok()?.identity?;
        if let Some(first) = self.first_names.get(&identity) {
            return Some(first.clone());
        }
        self.first_names.insert(identity, path.to_owned());
        None
    }
}

fn skip_as_too_large(loader: &mut Loader, mut item: Item, path: &Path) {
    item.invalidate("It is larger than 1 MB.");
    loader.add_item(item);
    let message = "Claude Code skips this file, because it is larger than 1 MB";
    loader.emit(Diagnostic::warning(Code::TooLarge, message).at(Place::file(path)));
}

/// Sorts names as Claude Code lists them, which is as an English dictionary does: signs, digits,
/// then letters of either case. Letters outside ASCII come last here.
pub fn listing_order(name: &str) -> impl Ord + use<> {
    const SIGNS: &str = r#" _-,;:!?.'"()[]{}@*/\&#%`^+<=>|~$"#;
    let rank = |c: char| SIGNS.find(c).unwrap_or(SIGNS.len() + c as usize);
    let ranks: Vec<usize> = name.to_lowercase().chars().map(rank).collect();
    let capitals: Vec<bool> = name.chars().map(char::is_uppercase).collect();
    (ranks, capitals)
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
