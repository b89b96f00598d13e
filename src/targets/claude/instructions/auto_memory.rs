//! The notes that Claude Code keeps for itself. The start of their index goes into every prompt.

use std::ops::Range;
use std::path::PathBuf;

use super::Loaded;
use super::memory_file::MemoryFile;
use crate::cascade::Loader;
use crate::environment::paths;
use crate::model::{Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Place};
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::{self, Launch};
use crate::targets::claude::switches;

const MAX_LINES: usize = 200;
const MAX_BYTES: usize = 25_000;
const SWITCH: &str = "autoMemoryEnabled";
const VARIABLE: &str = "CLAUDE_CODE_DISABLE_AUTO_MEMORY";
const FOLDER_KEY: &str = "autoMemoryDirectory";

pub fn folder(loader: &Loader, launch: &Launch) -> PathBuf {
    let env = loader.env;
    if let Some(chosen) = loader.report().effective.str_at(FOLDER_KEY) {
        return env.expand(chosen, &env.cwd);
    }
    let project = paths::text_of(&launch.project.identity);
    let name = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    config_folder(env)
        .join("projects")
        .join(name)
        .join("memory")
}

pub fn find(loader: &mut Loader, launch: &Launch) -> Option<Loaded> {
    let settings = loader.settings();
    let path = folder(loader, launch).join("MEMORY.md");
    if !loader.env.exists(&path) {
        return None;
    }
    let capability = Capability::ContextFiles;
    let mut item = Item::new(capability, "MEMORY.md", "memory", Level::User, path.clone());
    let key = KeyPath::dotted(SWITCH);
    item.offer_switch_off(Fix::set(key.clone(), false));
    if settings::is_switched_on(loader, VARIABLE) {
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
    if let Some(chosen) = settings.get(FOLDER_KEY) {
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
        let limit = format!("Claude Code keeps at most {MAX_LINES} lines and {MAX_BYTES} bytes.");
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
    let mut bytes = 0;
    for range in kept {
        let mut at = range.start;
        for line in text[range.clone()].split_inclusive('\n') {
            lines += 1;
            bytes += line.len();
            let is_over = lines > MAX_LINES || bytes > MAX_BYTES;
            if is_over && !line.trim().is_empty() {
                return Some(at);
            }
            at += line.len();
        }
    }
    None
}
