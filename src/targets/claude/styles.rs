//! Output styles. At most one is in force, and its text goes into the prompt.

use std::path::Path;

use super::definitions::{Definition, Reader, markdown_files, remark};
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
    let mut reader = Reader::default();
    let mut read = |loader: &mut Loader, level: Level, path: &Path| {
        let stem = paths::name_of(&path.with_extension(""));
        let mut style = reader.read(loader, Capability::SystemPrompt, &stem, level, path)?;
        let if_lost = "Claude Code ignores all of it, and names this style after its file.";
        front_matter::check(loader, &style.document, if_lost);
        if let Some(name) = style.document.header.str_at("name")
            && name != stem
        {
            style.item.name = name.to_owned();
            style.item.alias = Some(stem);
        }
        Some(style)
    };
    let mut styles = Vec::new();
    for folder in launch
        .project
        .folders_of(loader.env, "output-styles", First::Project)
    {
        for path in markdown_files(loader, &folder.path) {
            styles.extend(read(loader, folder.level, &path));
        }
    }
    for plugin in &plugins.loaded {
        for file in plugin.style_files(loader) {
            let Some(mut style) = read(loader, plugin.level, &file.path) else {
                continue;
            };
            style.item.name = plugin.full_name(&style.item.name);
            style.item.alias = style.item.alias.map(|stem| plugin.full_name(&stem));
            plugin.adopt(&mut style.item);
            styles.push(style);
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
