//! The `AGENTS.md` files that reach the model.
//!
//! One file counts in Codex's home, and one in each folder from the project root down. The
//! project's files share a budget of bytes: the one that overruns it is cut, and later ones are lost.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::codex_home;
use super::trust::{Project, Trust};
use crate::cascade::Loader;
use crate::environment::paths;
use crate::model::{
    Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Part, Place, Source, State,
    Value,
};
use crate::targets::encoding::warn_unless_utf8;

pub const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];
const BUDGET: &str = "project_doc_max_bytes";

#[derive(Default)]
pub struct Instructions {
    pub global: Option<Part>,
    pub project: Vec<Part>,
}

pub fn load(loader: &mut Loader, project: &Project) -> Instructions {
    Instructions {
        global: load_global(loader),
        project: load_project(loader, project),
    }
}

/// Here a blank file leaves its place to the next name. One with a byte order mark is not blank.
fn load_global(loader: &mut Loader) -> Option<Part> {
    let home = codex_home(loader.env);
    let mut winner: Option<Part> = None;
    for name in NAMES {
        let path = home.join(name);
        let Some(source) = loader.read(&path) else {
            continue;
        };
        let mut item = new_item(&path, Level::User);
        if let Some(first) = winner.as_ref().and_then(|part| part.file.as_deref()) {
            shadow(&mut item, first);
        } else if source.text_with_bom().trim().is_empty() {
            item.invalidate("It is blank.");
        } else {
            let part = Part::from_file("global instructions", &path, source.text_with_bom());
            winner = Some(part.trimmed());
            warn_unless_utf8(loader, &source);
        }
        loader.add_item(item);
    }
    winner
}

fn load_project(loader: &mut Loader, project: &Project) -> Vec<Part> {
    let env = loader.env;
    let settings = loader.settings();
    let is_untrusted = project.trust_here(env, &settings) == Trust::Untrusted;
    let names = file_names(&settings);
    let mut budget = Budget::of(&settings);

    let mut parts = Vec::new();
    for folder in project.instruction_folders(env) {
        let mut files: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
        files.retain(|file| env.is_file(file));
        let Some((path, losers)) = files.split_first() else {
            continue;
        };
        let Some(source) = loader.read(path) else {
            continue;
        };
        let mut item = new_item(path, Level::Project);
        if is_untrusted {
            item.disable("The project is marked untrusted.");
        } else if source.text().trim().is_empty() {
            item.invalidate("It is blank, yet it still takes its folder's place.");
        } else if let Some(part) = budget.spend(loader, &mut item, path, &source) {
            parts.push(part);
            warn_unless_utf8(loader, &source);
        }
        loader.add_item(item);

        for loser in losers {
            let mut item = new_item(loser, Level::Project);
            shadow(&mut item, path);
            loader.add_item(item);
        }
    }
    parts
}

/// In the order in which they are tried.
fn file_names(settings: &Node) -> IndexSet<&str> {
    let mut names = IndexSet::from(NAMES);
    for written in settings.strings_at("project_doc_fallback_filenames") {
        let name = written.trim();
        if !name.is_empty() && !name.contains('/') {
            names.insert(name);
        }
    }
    names
}

struct Budget {
    limit: usize,
    /// The full size of the files so far, which may be more than the limit.
    spent: usize,
}

impl Budget {
    fn of(settings: &Node) -> Self {
        let written = settings.get(BUDGET).and_then(Node::as_int);
        let limit = usize::try_from(written.unwrap_or_default()).unwrap_or_default();
        Self { limit, spent: 0 }
    }

    /// As much of the file as the budget still allows.
    fn spend(
        &mut self,
        loader: &mut Loader,
        item: &mut Item,
        path: &Path,
        source: &Arc<Source>,
    ) -> Option<Part> {
        let text = source.text_with_bom();
        let limit = self.limit;
        let size = text.len();
        let kept = size.min(limit.saturating_sub(self.spent));
        self.spent += size;
        // The cut is made at a byte, even in the middle of a character.
        let kept_text = String::from_utf8_lossy(&text.as_bytes()[..kept]);
        let mut part = Part::from_file("project instructions", path, kept_text);
        if kept == size {
            return Some(part);
        }

        // A round figure leaves the files some room to grow.
        let enough = self.spent.next_power_of_two() as i128;
        let fix = Fix::set(KeyPath::dotted(BUDGET), Value::Int(enough));
        let message = format!("Codex keeps {kept} of its {size} bytes, as {BUDGET} is {limit}");
        // A budget of 0 is how project files are switched off on purpose.
        if limit > 0 {
            let first_lost = Place::on_line(source, source.line_of(kept));
            let warning =
                Diagnostic::warning(Code::TextCut, format!("this file is cut: {message}"));
            loader.emit(warning.at(first_lost).with_fix(fix.clone()));
        }
        if kept == 0 {
            item.disable_with_fix(
                format!("{BUDGET} ({limit}) is spent before this file."),
                fix,
            );
            return None;
        }
        item.reason = format!("{message}.");
        part.cut = Some(item.reason.clone());
        Some(part)
    }
}

fn new_item(path: &Path, level: Level) -> Item {
    let name = paths::name_of(path);
    let file = path.to_owned();
    Item::new(Capability::ContextFiles, name, "codex", level, file)
}

fn shadow(item: &mut Item, winner: &Path) {
    let first = paths::name_of(winner);
    let reason = format!("One file counts in each folder, and {first} comes first.");
    item.deactivate(State::Shadowed, reason);
    item.shadowed_by = Some(winner.to_owned());
}
