//! Skills and commands. They share one set of names, and one list in the prompt.

use std::collections::HashSet;
use std::path::Path;

use super::definitions::{
    Definition, Named, OWN, Reader, listing_order, markdown_files, name_from_path, remark,
};
use super::permissions::Denials;
use super::places::First;
use super::plugins::{self, Plugin, Plugins};
use super::settings::Launch;
use super::{front_matter, skill_names, switches};
use crate::cascade::Loader;
use crate::discover::{Document, SKILL_FILE, SkillLayout, Stray};
use crate::environment::{Environment, paths};
use crate::model::{Capability, Fix, Item, KeyPath, Level, Node, Report, State};

const LAYOUT: SkillLayout = SkillLayout {
    includes_hidden: true,
    ..SkillLayout::ONE_LEVEL
};
/// A description that is taken from the text is cut to this many characters.
const MAX_FIRST_LINE: usize = 100;
const IF_LOST: &str =
    "Claude Code ignores all of it, and describes this by its first line of text.";

/// A skill or a command that can be invoked, now or once a matching file is touched.
pub struct Skill {
    pub capability: Capability,
    pub name: String,
    /// The second name that the model is told of.
    pub alias: Option<String>,
    pub description: String,
    /// It waits for a file that matches its `paths`.
    pub is_on_demand: bool,
    pub document: Document,
    pub offer: Offer,
}

/// What the model is told about a skill at the start.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    Described,
    NameOnly,
    Hidden,
}

/// A skill or a command that has been read, and that may still be shadowed or switched off.
pub struct Candidate {
    pub item: Item,
    pub listed_alias: Option<String>,
    document: Document,
    offer: Offer,
}

/// Lists every skill and command, and gives those that can be invoked.
pub fn find(
    loader: &mut Loader,
    launch: &Launch,
    plugins: &Plugins,
    denials: &Denials,
) -> Vec<Skill> {
    let mut candidates = own_skills(loader, launch, plugins);
    for candidate in &mut candidates {
        switches::apply_plugin_only_lock(loader.report(), &mut candidate.item, "skills");
    }
    // Among a plugin's own, a command beats a skill.
    for capability in [Capability::Commands, Capability::Skills] {
        for plugin in &plugins.loaded {
            add_from_plugin(loader, plugin, capability, &mut candidates);
        }
    }
    skill_names::settle(&mut candidates);

    let denial = denials.of_tool("Skill");
    let mut skills = Vec::with_capacity(candidates.len());
    for mut candidate in candidates {
        if candidate.item.provider == OWN
            && let Some(offer) = apply_override(loader.report(), &mut candidate.item)
        {
            candidate.offer = offer;
        }
        if let Some(rule) = &denial {
            candidate.offer = Offer::Hidden;
            let sentence = format!("The deny rule {} hides it from the model.", rule.bare());
            remark(&mut candidate.item, &sentence);
        }
        apply_front_matter(&mut candidate);
        let item = candidate.item;
        if matches!(item.state, State::Active | State::OnDemand) {
            skills.push(Skill {
                capability: item.capability,
                name: item.name.clone(),
                alias: candidate.listed_alias,
                description: item.description.clone(),
                is_on_demand: item.state == State::OnDemand,
                document: candidate.document,
                offer: candidate.offer,
            });
        }
        loader.add_item(item);
    }
    skills
}

fn own_skills(loader: &mut Loader, launch: &Launch, plugins: &Plugins) -> Vec<Candidate> {
    let env = loader.env;
    let mut reader = Reader::default();
    let mut candidates = Vec::new();
    for folder in launch.project.folders_of(env, "skills", First::User) {
        let mut files = skill_files(loader, &folder.path, folder.level);
        files.sort_by_cached_key(|file| listing_order(&file.name));
        for definition in reader.read(loader, Capability::Skills, folder.level, files) {
            let mut skill = Candidate::new(loader, definition);
            if let Some(file) = &skill.item.file
                && plugins.is_switched_off(paths::folder_of(file))
            {
                let reason = "Its folder is a plugin, which is switched off.";
                skill.item.disable(reason);
            }
            candidates.push(skill);
        }
    }
    let first_command = candidates.len();
    for folder in launch.project.folders_of(env, "commands", First::User) {
        let files = command_files(loader, &folder.path);
        for definition in reader.read(loader, Capability::Commands, folder.level, files) {
            candidates.push(Candidate::new(loader, definition));
        }
    }
    // Commands of all levels form one list. Those of one name keep their order.
    candidates[first_command..].sort_by_cached_key(|it| listing_order(&it.item.name));
    candidates
}

/// The skills in a folder of skills. Those that are nearly in the right place are reported.
pub fn skill_files(loader: &mut Loader, folder: &Path, level: Level) -> Vec<Named> {
    let env = loader.env;
    let scan = LAYOUT.scan(env, folder);
    let mut linked_to = HashSet::new();
    if !scan.strays.is_empty() {
        linked_to.extend(scan.skills.iter().map(|skill| env.real(&skill.path)));
    }
    for stray in &scan.strays {
        if !linked_to.contains(&env.real(&stray.path)) && !is_meant_to_lie(env, folder, stray) {
            let item = stray.report(loader, OWN, level);
            loader.add_item(item);
        }
    }
    let found = scan.skills.into_iter();
    found
        .map(|it| Named {
            name: it.folder_name,
            path: it.path,
        })
        .collect()
}

/// Whether a stray is part of a plugin, or lies where Claude Code keeps skills in its own way.
fn is_meant_to_lie(env: &Environment, root: &Path, stray: &Stray) -> bool {
    let below = stray.path.strip_prefix(root).unwrap_or(&stray.path);
    let top = below.iter().next().unwrap_or_default();
    let is_kept_apart = top == "synced" || top.as_encoded_bytes().starts_with(b".");
    is_kept_apart || env.exists(&root.join(top).join(plugins::MANIFEST))
}

/// The commands below a folder. Where there is a `SKILL.md`, in upper or lower case, it is its
/// folder's only command, and has that folder's name.
pub fn command_files(loader: &mut Loader, folder: &Path) -> Vec<Named> {
    let files = markdown_files(loader, folder);
    let is_skill_file = |file: &Path| paths::name_of(file).eq_ignore_ascii_case(SKILL_FILE);
    let skill_files = files.iter().filter(|file| is_skill_file(file));
    let skill_folders: HashSet<&Path> = skill_files.map(|file| paths::folder_of(file)).collect();

    let mut commands = Vec::new();
    for path in &files {
        let parent = paths::folder_of(path);
        let name = if !skill_folders.contains(parent) {
            name_from_path(folder, path)
        } else if !is_skill_file(path) {
            continue;
        } else if parent == folder {
            paths::name_of(folder)
        } else {
            name_from_path(folder, parent)
        };
        let path = path.clone();
        commands.push(Named { name, path });
    }
    commands
}

fn add_from_plugin(
    loader: &mut Loader,
    plugin: &Plugin,
    capability: Capability,
    candidates: &mut Vec<Candidate>,
) {
    let mut files = match capability {
        Capability::Skills => plugin.skill_files(loader),
        _ => plugin.command_files(loader),
    };
    for file in &mut files {
        file.name = plugin.full_name(&file.name);
    }
    for definition in Reader::default().read(loader, capability, plugin.level, files) {
        let mut skill = Candidate::new(loader, definition);
        plugin.adopt(&mut skill.item);
        let header = &skill.document.header;
        let prefix = plugin.full_name("");
        skill.item.alias = front_matter::text(header, "name")
            .map(|label| plugin.full_name(label.strip_prefix(&prefix).unwrap_or(&label)));
        let says_when = front_matter::text(header, "when_to_use").is_some();
        if written_description(header).is_none() && !says_when {
            skill.offer = Offer::Hidden;
            remark(
                &mut skill.item,
                "It has no description, so only you can invoke it.",
            );
        }
        candidates.push(skill);
    }
    if capability == Capability::Commands {
        let inline = plugin.inline_commands(loader);
        loader.add_items(inline);
    }
}

impl Candidate {
    fn new(loader: &mut Loader, mut definition: Definition) -> Self {
        definition.remark_on_extras();
        let Definition { mut item, document } = definition;
        if front_matter::check(loader, &document, IF_LOST) {
            let sentence = "Its front matter is lost, so its first line of text describes it.";
            remark(&mut item, sentence);
        }
        item.description = match written_description(&document.header) {
            Some(description) => description,
            None => first_line(document.source.text(), item.capability),
        };
        if item.capability == Capability::Skills {
            item.alias = front_matter::text(&document.header, "name");
        }
        Self {
            item,
            document,
            listed_alias: None,
            offer: Offer::Described,
        }
    }

    pub fn is_hidden_from_model(&self) -> bool {
        front_matter::flag(&self.document.header, "disable-model-invocation") == Some(true)
    }

    pub fn is_hidden_from_user(&self) -> bool {
        front_matter::flag(&self.document.header, "user-invocable") == Some(false)
    }

    /// The patterns that it waits for. Commands and the skills of plugins never wait.
    pub fn awaited_paths(&self) -> Option<String> {
        if self.item.capability != Capability::Skills || self.item.provider != OWN {
            return None;
        }
        front_matter::paths(&self.document.header)
    }
}

pub fn written_description(header: &Node) -> Option<String> {
    let node = header.get("description")?;
    let text = node.bare();
    let is_usable = node.is_scalar() && !node.is_null() && !text.trim().is_empty();
    is_usable.then(|| text.trim().to_owned())
}

fn first_line(text: &str, capability: Capability) -> String {
    let body = text[front_matter::body_start(text)..].trim_start();
    let stock = match capability {
        Capability::Skills => "Skill",
        _ => "Custom command",
    };
    let line = body.lines().next().unwrap_or(stock).trim_end();
    let after_marks = line.trim_start_matches('#');
    let is_heading = after_marks != line && after_marks.starts_with(char::is_whitespace);
    let title = if is_heading {
        after_marks.trim_start()
    } else {
        line
    };
    shortened(title, MAX_FIRST_LINE, "...").unwrap_or_else(|| title.to_owned())
}

/// If `text` is longer than `max_length` characters, its start and `ellipsis` at that length.
pub fn shortened(text: &str, max_length: usize, ellipsis: &str) -> Option<String> {
    if text.chars().count() <= max_length {
        return None;
    }
    let room = max_length.saturating_sub(ellipsis.chars().count());
    let kept: String = text.chars().take(room).collect();
    Some(kept + ellipsis)
}

/// Applies `skillOverrides`, and gives what that leaves for the model if it limits that.
pub fn apply_override(report: &Report, item: &mut Item) -> Option<Offer> {
    let key = KeyPath::from_iter(["skillOverrides", &item.name]);
    item.offer_switch_off(switches::for_level(
        item.level,
        Fix::set(key.clone(), "off"),
    ));
    let setting = report.effective.find(&key)?;
    match setting.as_str()? {
        "off" => {
            let reason = "skillOverrides switches it off";
            switches::disable_by(report, item, setting, reason, Fix::set(key, "on"));
            Some(Offer::Hidden)
        }
        "name-only" => {
            remark(item, "skillOverrides keeps its description from the model.");
            Some(Offer::NameOnly)
        }
        "user-invocable-only" => {
            remark(
                item,
                "Only you can invoke it: skillOverrides hides it from the model.",
            );
            Some(Offer::Hidden)
        }
        _ => None,
    }
}

fn apply_front_matter(skill: &mut Candidate) {
    let is_hidden_from_model = skill.is_hidden_from_model();
    let awaited_paths = skill.awaited_paths();
    let is_hidden_from_user = skill.is_hidden_from_user();
    let Candidate { item, offer, .. } = skill;
    if is_hidden_from_model {
        *offer = Offer::Hidden;
    }
    match (is_hidden_from_model, is_hidden_from_user) {
        (true, true) => item.disable("It is hidden both from the model and from you."),
        (true, false) => remark(item, "Only you can invoke it: it is hidden from the model."),
        (false, true) => remark(item, "Only the model can invoke it."),
        (false, false) => {}
    }
    if let Some(paths) = awaited_paths {
        *offer = Offer::Hidden;
        let reason = format!("It is offered once the model touches a file that matches {paths}.");
        item.deactivate(State::OnDemand, reason);
    }
}
