//! Output styles. At most one is in force, and its text goes into the prompt.

use std::path::PathBuf;

use super::definitions::{Definition, Named, Reader, markdown_files, remark};
use super::places::First;
use super::plugins::{self, Plugins};
use super::settings::Launch;
use super::{front_matter, switches};
use crate::cascade::{Loader, first_wins};
use crate::environment::paths;
use crate::model::{Capability, Change, Code, Diagnostic, Fix, KeyPath, Level, Node, Origin};

const KEY: &str = "outputStyle";
const BUILT_IN: [&str; 5] = ["default", "Explanatory", "Learning", "Proactive", "Concise"];

pub type Style = Definition;

/// What the value of `outputStyle` names.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    /// The style with this index.
    Custom(usize),
    BuiltIn,
    Nothing,
}

/// Gives the style in force, unless that is a built-in one.
pub fn find(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Option<Style> {
    let mut styles = read_all(loader, launch, plugins);
    let rule = "Managed beats project, project beats user, and in one folder the last file wins.";
    first_wins(
        &mut styles,
        |style| Some(style.item.name.clone()),
        |_, _| rule.to_owned(),
    );
    let forced = styles.iter().position(|style| {
        let flag = front_matter::flag(&style.document.header, "force-for-plugin");
        style.item.provider == plugins::PROVIDER && style.item.is_active() && flag == Some(true)
    });
    let choice = match forced {
        Some(index) => Choice::Custom(index),
        None => choose(&styles, loader.settings().str_at(KEY).unwrap_or("default")),
    };

    for (index, Style { item, .. }) in styles.iter_mut().enumerate() {
        if !item.is_active() {
            continue;
        }
        if Some(index) == forced {
            remark(
                item,
                "Its plugin forces this output style, whatever outputStyle says.",
            );
        } else if choice == Choice::Custom(index) {
            remark(item, "It is the output style in force.");
            item.offer_switch_off(Fix::set(KeyPath::dotted(KEY), "default"));
        } else if forced.is_some() {
            item.disable("A plugin forces another output style.");
        } else {
            let fix = Fix::set(KeyPath::dotted(KEY), item.name.as_str());
            let reason = "It is an output style that outputStyle does not choose.";
            item.disable_with_fix(reason, switches::for_level(item.level, fix));
        }
    }
    loader.add_items(styles.iter().map(|style| style.item.clone()));
    match choice {
        Choice::Custom(index) => return Some(styles.swap_remove(index)),
        Choice::BuiltIn => {}
        Choice::Nothing => warn_of_unknown_name(loader, &styles),
    }
    None
}

fn choose(styles: &[Style], wanted: &str) -> Choice {
    let named = |name: &str| styles.iter().position(|style| style.item.name == name);
    if let Some(index) = named(wanted) {
        return Choice::Custom(index);
    }
    // Another case will do as well, but not for a project's or a plugin's style.
    let takes_any_case = |style: &Style| {
        let item = &style.item;
        item.is_active() && item.level != Level::Project && item.provider != plugins::PROVIDER
    };
    let wanted = wanted.to_lowercase();
    if let Some(own) = BUILT_IN.iter().find(|own| own.to_lowercase() == wanted) {
        return match named(own) {
            None => Choice::BuiltIn,
            Some(index) if takes_any_case(&styles[index]) => Choice::Custom(index),
            Some(_) => Choice::Nothing,
        };
    }
    let is_meant =
        |style: &Style| takes_any_case(style) && style.item.name.to_lowercase() == wanted;
    match styles.iter().rposition(is_meant) {
        Some(index) => Choice::Custom(index),
        None => Choice::Nothing,
    }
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
            plugin.adopt(&mut style.item);
            styles.push(style);
        }
    }
    styles
}

/// The last file first. A style is named by its front matter, or else by its file.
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
        if let Some(name) = document.header.get("name")
            && name.is_scalar()
            && name.is_truthy()
        {
            item.name = name.bare();
        }
    }
    styles.reverse();
    styles
}

fn warn_of_unknown_name(loader: &mut Loader, styles: &[Style]) {
    let report = loader.report();
    let Some(setting) = report.effective.get(KEY) else {
        return;
    };
    let name = setting.bare();
    let key = KeyPath::dotted(KEY);
    let message = format!("no output style is named {name}");
    let mut warning = Diagnostic::warning(Code::MissingFile, message)
        .at(report.place(setting.origin))
        .about(key.clone())
        .help("Unless a newer version has it built in, Claude Code uses its default style.");

    if let Some(meant) = styles.iter().find(|style| is_nearly_named(style, &name)) {
        let true_name = &meant.item.name;
        warning = warning.help(format!(
            "Claude Code knows that style only as {true_name}, and uses its default one."
        ));
        if let Some(at) = report.address(setting.origin, &key) {
            let value = Node::new(true_name.clone(), Origin::default());
            let change = Change::Replace { at, value };
            warning = warning.with_fix(Fix::new(format!("Choose {true_name}"), change));
        }
    }
    loader.emit(warning);
}

/// Whether `name` is the style's in another case, without its plugin's, or that of its file.
fn is_nearly_named(style: &Style, name: &str) -> bool {
    let bare = |name: &str| name.rsplit(':').next().unwrap_or(name).to_lowercase();
    let file = style.item.file.as_deref();
    let stem = file.map(|file| paths::name_of(&file.with_extension("")));
    bare(&style.item.name) == bare(name) || stem.is_some_and(|stem| bare(&stem) == bare(name))
}
