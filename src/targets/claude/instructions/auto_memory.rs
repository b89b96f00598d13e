//! The notes that Claude Code keeps for itself. The start of their index goes into every prompt.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Loaded;
use super::memory_file::MemoryFile;
use crate::cascade::Loader;
use crate::environment::{Environment, paths};
use crate::model::{Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Place};
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::{self, Launch};
use crate::targets::claude::switches;

const MAX_LINES: usize = 200;
/// Counted in UTF-16 units, as JavaScript does.
const MAX_CHARACTERS: usize = 25_000;
const SWITCH: &str = "autoMemoryEnabled";
const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
const FOLDER_KEY: &str = "autoMemoryDirectory";

pub fn folder(loader: &Loader, launch: &Launch) -> PathBuf {
    let env = loader.env;
    if let Some(chosen) = loader.report().effective.str_at(FOLDER_KEY)
        && is_usable_folder(env, chosen)
    {
        return env.expand(chosen, &env.cwd);
    }
    let project = paths::text_of(&launch.project.identity);
    let name = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    config_folder(env)
        .join("projects")
        .join(name)
        .join("memory")
}

/// Claude Code ignores a relative path, the home folder and the root.
fn is_usable_folder(env: &Environment, written: &str) -> bool {
    let has_drive = paths::has_drive(written);
    let is_absolute = Path::new(written).has_root() || written.starts_with("~/") || has_drive;
    let folder = env.expand(written, &env.cwd);
    is_absolute && folder != env.home && folder.parent().is_some()
}

fn warn_of_ignored_folder(loader: &mut Loader, chosen: &Node) {
    let message = format!("Claude Code ignores this {FOLDER_KEY}, and uses its usual folder");
    let warning = Diagnostic::warning(Code::BadPath, message)
        .at(loader.report().place(chosen.origin))
        .about(KeyPath::dotted(FOLDER_KEY))
        .help("Write an absolute path, or a folder below ~/.");
    loader.emit(warning);
}

/// Whether memory is on. The variable beats the setting either way: with 0, it is on.
pub fn is_on(loader: &Loader) -> bool {
    match switch_in_variable(loader) {
        Some(is_off) => !is_off,
        None => loader.report().effective.bool_at(SWITCH) != Some(false),
    }
}

fn switch_in_variable(loader: &Loader) -> Option<bool> {
    switches::on_or_off(settings::variable(loader, VARIABLE)?.trim())
}

pub fn find(loader: &mut Loader, launch: &Launch) -> Option<Loaded> {
    let settings = loader.settings();
    let mut chosen_folder = settings.get(FOLDER_KEY);
    if let Some(chosen) = chosen_folder
        && !is_usable_folder(loader.env, &chosen.bare())
    {
        warn_of_ignored_folder(loader, chosen);
        chosen_folder = None;
    }
    let path = folder(loader, launch).join("MEMORY.md");
    if !loader.env.exists(&path) {
        return None;
    }
    let capability = Capability::ContextFiles;
    let mut item = Item::new(capability, "MEMORY.md", "memory", Level::User, path.clone());
    let key = KeyPath::dotted(SWITCH);
    item.offer_switch_off(Fix::set(key.clone(), false));
    let is_off_by_variable = switch_in_variable(loader);
    if is_off_by_variable == Some(false) {
        item.switch_off = None;
    } else if is_off_by_variable == Some(true) {
        item.disable(format!("{VARIABLE} is set."));
    } else if let Some(switch) = settings.get(SWITCH)
        && switch.as_bool() == Some(false)
    {
        let reason = "autoMemoryEnabled is false";
        switches::disable_by(
            loader.report(),
            &mut item,
            switch,
            reason,
            Fix::set(key, true),
        );
    }
    if !item.is_active() {
        loader.add_item(item);
        return None;
    }
    if let Some(chosen) = chosen_folder {
        loader.named_by_value(&path, chosen);
    }
    let source = loader.read(&path)?;
    if source.text().trim().is_empty() {
        return None;
    }
    loader.add_item(item);

    let file = MemoryFile::parse(source.text());
    let mut loaded = Loaded {
        label: "auto memory".to_owned(),
        kept: file.kept,
        cut: file.cut.map(str::to_owned),
        source,
    };
    if let Some(end) = end_of_what_fits(loaded.source.text(), &loaded.kept) {
        loaded.kept.retain(|range| range.start < end);
        if let Some(last) = loaded.kept.last_mut() {
            last.end = last.end.min(end);
        }
        let line = loaded.source.line_of(end);
        let limit =
            format!("Claude Code keeps at most {MAX_LINES} lines and {MAX_CHARACTERS} characters.");
        let message = "the memory index is cut off from this line on";
        let place = Place::on_line(&loaded.source, line);
        loader.emit(
            Diagnostic::warning(Code::TooLarge, message)
                .at(place)
                .help(&limit),
        );
        loaded.cut = Some(format!("It is cut off from line {line} on. {limit}"));
    }
    Some(loaded)
}

/// Where the first line that does not fit starts, if there is one.
fn end_of_what_fits(text: &str, kept: &[Range<usize>]) -> Option<usize> {
    let mut lines = 0;
    let mut characters = 0;
    for range in kept {
        let mut at = range.start;
        for line in text[range.clone()].split_inclusive('\n') {
            let is_blank = line.trim().is_empty();
            // Blank lines at the start are trimmed before anything is counted.
            if lines > 0 || !is_blank {
                lines += 1;
                characters += line.encode_utf16().count();
            }
            let is_over = lines > MAX_LINES || characters > MAX_CHARACTERS;
            if is_over && !is_blank {
                return Some(at);
            }
            at += line.len();
        }
    }
    None
}
