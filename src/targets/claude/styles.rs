//! Output styles. At most one is in force, and its text goes into the prompt.

use std::path::PathBuf;

use super::definitions::{Definition, Named, Reader, markdown_files, remark};
use super::places::First;
use super::plugins::{self, Plugins};
use super::settings::Launch;
use super::{front_matter, switches};
use crate::cascade::Loader;
use crate::environment::paths;
use crate::model::{Capability, Code, Diagnostic, Fix, KeyPath, Level, State};

const KEY: &str = "outputStyle";
const BUILT_IN: [&str; 5] = ["default", "Explanatory", "Learning", "Proactive", "Concise"];

pub type Style = Definition;

/// Gives the style in force, unless that is a built-in one.
pub fn find(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Option<Style> {
    let mut styles = read_all(loader, launch, plugins);
    let settings = loader.settings();
    let wanted = settings.str_at(KEY).unwrap_or("default");
    let is_wanted = |style: &Style| {
        let mut names = style.item.alias.iter().chain([&style.item.name]);
        names.any(|name| name.eq_ignore_ascii_case(wanted))
    };
    let forced = styles.iter().position(|style| {
        let flag = front_matter::flag(&style.document.header, "force-for-plugin");
        style.item.provider == plugins::PROVIDER && flag == Some(true)
    });
    let chosen = forced.or_else(|| styles.iter().position(is_wanted));
    let chosen_file = chosen.and_then(|index| styles[index].item.file.clone());

    for (index, style) in styles.iter_mut().enumerate() {
        let has_wanted_name = is_wanted(style);
        let item = &mut style.item;
        if Some(index) == forced {
            remark(
                item,
                "Its plugin forces this output style, whatever outputStyle says.",
            );
        } else if Some(index) == chosen {
            remark(item, "It is the output style in force.");
            item.offer_switch_off(Fix::set(KeyPath::dotted(KEY), "default"));
        } else if forced.is_some() {
            item.disable("A plugin forces another output style.");
        } else if has_wanted_name {
            item.deactivate(
                State::Shadowed,
                "Managed beats project, and project beats user.",
            );
            item.shadowed_by.clone_from(&chosen_file);
        } else {
            let fix = Fix::set(KeyPath::dotted(KEY), item.name.as_str());
            let reason = "It is an output style that outputStyle does not choose.";
            item.disable_with_fix(reason, switches::for_level(item.level, fix));
        }
    }
    loader.add_items(styles.iter().map(|style| style.item.clone()));
    if chosen.is_none() {
        check_built_in(loader);
    }
    Some(styles.swap_remove(chosen?))
}

/// Strongest first.
fn read_all(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Vec<Style> {
    let env = loader.env;
    let mut reader = Reader::default();
    let mut styles = Vec::new();
    for folder in launch
        .project
        .folders_of(env, "output-styles", First::Project)
    {
        let files = markdown_files(loader, &folder.path);
        styles.extend(read(&mut reader, loader, folder.level, files));
    }
    for plugin in &plugins.loaded {
        let files = plugin.style_files(loader);
        for mut style in read(&mut reader, loader, plugin.level, files) {
            style.item.name = plugin.full_name(&style.item.name);
            style.item.alias = style.item.alias.map(|stem| plugin.full_name(&stem));
            plugin.adopt(&mut style.item);
            styles.push(style);
        }
    }
    styles
}

/// A style is named by its front matter, and also answers to the name of its file.
fn read(reader: &mut Reader, loader: &mut Loader, level: Level, files: Vec<PathBuf>) -> Vec<Style> {
    let mut named_files = Vec::new();
    for path in files {
        let name = paths::name_of(&path.with_extension(""));
        named_files.push(Named { name, path });
    }
    let mut styles = reader.read(loader, Capability::SystemPrompt, level, named_files);
    for Style { item, document } in &mut styles {
        let if_lost = "Claude Code ignores all of it, and names this style after its file.";
        front_matter::check(loader, document, if_lost);
        if let Some(name) = document.header.str_at("name")
            && name != item.name
        {
            item.alias = Some(item.name.clone());
            item.name = name.to_owned();
        }
    }
    styles
}

fn check_built_in(loader: &mut Loader) {
    let report = loader.report();
    let Some(setting) = report.effective.get(KEY) else {
        return;
    };
    let name = setting.bare();
    if BUILT_IN.iter().any(|own| own.eq_ignore_ascii_case(&name)) {
        return;
    }
    let message = format!("no file defines the output style {name}");
    let warning = Diagnostic::warning(Code::MissingFile, message)
        .at(report.place(setting.origin))
        .about(KeyPath::dotted(KEY))
        .help("Unless a newer version has it built in, Claude Code uses its default style.");
    loader.emit(warning);
}
