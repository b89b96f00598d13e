//! Hooks, as one item for each handler.

mod events;

use std::path::PathBuf;

use events::Event;

use super::STRICT_JSON;
use super::extensions::Extension;
use super::layers::Launch;
use crate::cascade::{Loader, OnBroken, first_wins};
use crate::discover::Launcher;
use crate::discover::hooks::{Handler, handlers};
use crate::environment::paths;
use crate::model::{Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Place, Report};
use crate::targets::switches;

const DISABLED: &str = "hooksConfig.disabled";
/// The variables that name the current folder when a hook runs.
const FOLDER_VARIABLES: [&str; 3] = ["GEMINI_PROJECT_DIR", "GEMINI_CWD", "CLAUDE_PROJECT_DIR"];
const SESSION_VARIABLES: [&str; 2] = ["GEMINI_PLANS_DIR", "GEMINI_SESSION_ID"];

/// Whether Gemini gives a variable its value only when it runs a hook.
pub fn is_set_for_hooks(variable: &str) -> bool {
    FOLDER_VARIABLES.contains(&variable) || SESSION_VARIABLES.contains(&variable)
}

/// Adds the items, and gives the programs and scripts that hooks start.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Vec<PathBuf> {
    let mut launcher = launch.variables.launcher();
    for variable in FOLDER_VARIABLES {
        launcher = launcher.with_variable(variable, paths::text_of(&loader.env.cwd));
    }
    let mut judge = Judge {
        launcher,
        items: Vec::new(),
        programs: Vec::new(),
    };
    judge.add_configured(loader, launch);
    for extension in extensions {
        judge.add_extension(loader, extension);
    }

    // The name is the event, and the description holds the matcher and the command.
    let identity = |item: &Item| {
        let description = item.description.clone();
        Some((item.name.clone(), item.alias.clone(), description))
    };
    let reason = "An earlier hook has the same name, matcher and command, and it runs only once.";
    first_wins(&mut judge.items, identity, |_, _| reason.to_owned());
    loader.add_items(judge.items);
    add_hooks_of_ignored_layers(loader, launch);
    judge.programs
}

struct Judge<'a> {
    launcher: Launcher<'a>,
    items: Vec<Item>,
    programs: Vec<PathBuf>,
}

impl Judge<'_> {
    fn add_configured(&mut self, loader: &mut Loader, launch: &Launch) {
        let settings = loader.settings();
        let Some(table) = settings.get("hooks") else {
            return;
        };
        events::check_table(loader, table);
        for handler in handlers(table) {
            let mut item = new_item(loader, &handler, "gemini", loader.level_of(handler.entry));
            if let Some(distrust) = &launch.distrust {
                let meaning =
                    "No hook of the settings runs in an untrusted folder, not even yours.";
                distrust.introduced_by(meaning).hold_back(&mut item);
            }
            self.finish(loader, &handler, item);
        }
    }

    /// These run in an untrusted folder too.
    fn add_extension(&mut self, loader: &mut Loader, extension: &Extension) {
        let path = extension.folder.join("hooks/hooks.json");
        let Some(mut file) = loader.parse_file(&path, STRICT_JSON, OnBroken::Skips) else {
            return;
        };
        extension.fill_in(loader.env, &mut file.root);
        let Some(table) = file.root.get("hooks").filter(|table| table.is_table()) else {
            let message =
                "Gemini skips this file, because its events are not in a table named hooks";
            loader.emit(Diagnostic::warning(Code::BadHook, message).at(Place::file(&path)));
            return;
        };
        if extension.off.is_none() {
            events::check_table(loader, table);
        }
        for handler in handlers(table) {
            let mut item = new_item(loader, &handler, "extension", Level::User);
            if let Some(barrier) = &extension.off {
                barrier.hold_back(&mut item);
            }
            self.finish(loader, &handler, item);
        }
    }

    fn finish(&mut self, loader: &mut Loader, handler: &Handler, mut item: Item) {
        if item.is_active()
            && let Some(cause) = handler_fault(handler.entry)
        {
            let message = format!("this {} hook is skipped, because {cause}", handler.event);
            let place = loader.report().place(handler.entry.origin);
            loader.emit(Diagnostic::warning(Code::BadHook, message).at(place));
            item.invalidate(format!("It is skipped, because {cause}."));
        }
        obey_settings(loader.report(), &mut item, handler.entry);
        if item.is_active()
            && let Some(event) = Event::named(handler.event)
            && let Some(command) = handler.entry.get("command")
        {
            event.check_matcher(loader, handler, &mut item);
            let start = self.launcher.shell_line(&command.bare());
            let subject = format!("this {} hook", handler.event);
            let place = loader.report().place(command.origin);
            start.report(loader, &mut item, &subject, place);
            self.programs.extend(start.files);
        }
        self.items.push(item);
    }
}

fn new_item(loader: &Loader, handler: &Handler, provider: &'static str, level: Level) -> Item {
    let mut item = handler.item(loader, provider, level);
    item.alias = handler.entry.str_at("name").map(str::to_owned);
    if Event::named(handler.event).is_none() {
        item.invalidate("It is skipped, because Gemini has no such event.");
    }
    item
}

fn handler_fault(entry: &Node) -> Option<&'static str> {
    if entry.str_at("type") != Some("command") {
        Some("its type is not \"command\"")
    } else if !entry.truthy_at("command") {
        Some("it has no command")
    } else {
        None
    }
}

fn obey_settings(report: &Report, item: &mut Item, entry: &Node) {
    switches::obey(report, item, &KeyPath::dotted("hooksConfig.enabled"));
    // A hook without a name goes by its command.
    let name = entry.get("name").filter(|name| name.is_truthy());
    let Some(label) = name.or(entry.get("command")) else {
        return;
    };
    switches::obey_list(report, item, DISABLED, |it| Some(it) == label.as_str());
    // A note says that variables were expanded. Their values must not end up in a file.
    if label.note.is_none() {
        item.offer_switch_off(Fix::add(KeyPath::dotted(DISABLED), label.value.clone()));
    }
}

/// The hooks that a file would add if Gemini used it.
fn add_hooks_of_ignored_layers(loader: &mut Loader, launch: &Launch) {
    let mut items = Vec::new();
    for layer in &loader.report().layers {
        if layer.status.reason().is_some()
            && let Some(table) = layer.settings().and_then(|tree| tree.get("hooks"))
        {
            for handler in handlers(table) {
                let mut item = new_item(loader, &handler, "gemini", layer.role.level());
                launch.hold_back_with_layer(layer, &mut item);
                items.push(item);
            }
        }
    }
    loader.add_items(items);
}
