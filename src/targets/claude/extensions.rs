//! Skills, commands and agents.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::front_matter;
use super::layers::Launch;
use super::{config_folder, system_folder};
use crate::cascade::{Loader, first_wins};
use crate::discover::Walk;
use crate::environment::FileKind;
use crate::environment::paths::{self, text_of};
use crate::model::{Capability, Fix, Item, KeyPath, Level, Node};

/// The `.md` files at any depth, links followed, in the file system's own order.
pub fn markdown_files(loader: &mut Loader, folder: &Path) -> Vec<PathBuf> {
    let walk = Walk {
        sorted: false,
        ..Walk::EVERYTHING
    };
    let mut files = walk.files(loader, folder);
    files.retain(|file| paths::name_of(file).ends_with(".md"));
    files
}

/// The item and its front matter, which may be missing or broken.
fn read(
    loader: &mut Loader,
    capability: Capability,
    name: &str,
    level: Level,
    path: PathBuf,
) -> Option<(Item, Node)> {
    let source = loader.read(&path)?;
    let header = front_matter::parse(source).header;
    let description = header.str_at("description").unwrap_or_default().to_owned();
    Some((
        Item {
            description,
            ..Item::new(capability, name, "claude", level, path)
        },
        header,
    ))
}

pub fn list(loader: &mut Loader, launch: &Launch) {
    let env = loader.env;
    let above = paths::up_to(&env.cwd, launch.repo.as_deref())
        .into_iter()
        .take_while(|folder| !env.is_home(folder));
    let project: Vec<_> = above
        .map(|folder| (folder.join(".claude"), Level::Project))
        .collect();
    let (managed, user) = (
        [(system_folder(env).join(".claude"), Level::Managed)],
        [(config_folder(env), Level::User)],
    );
    let user_first = [&managed[..], &user, &project].concat();

    let mut invocable = Vec::new();
    for (folder, level) in &user_first {
        for entry in env
            .list(&folder.join("skills"))
            .into_iter()
            .filter(|entry| entry.kind != FileKind::File)
        {
            invocable.extend(read(
                loader,
                Capability::Skills,
                &entry.name,
                *level,
                entry.path.join("SKILL.md"),
            ));
        }
    }
    for (folder, level) in &user_first {
        let folder = folder.join("commands");
        for path in sorted(markdown_files(loader, &folder)) {
            let name = text_of(
                &path
                    .strip_prefix(&folder)
                    .unwrap_or(&path)
                    .with_extension(""),
            )
            .replace(std::path::MAIN_SEPARATOR, ":");
            invocable.extend(read(loader, Capability::SlashCommands, &name, *level, path));
        }
    }
    first_wins(
        invocable.iter_mut().map(|(item, _)| item),
        |item| Some(item.name.clone()),
        |loser, winner| {
            let rule = if loser.capability == winner.capability {
                "Managed beats user, user beats project, and a nearer folder beats a farther one."
            } else {
                "A skill at any level beats a command of its name."
            };
            rule.to_owned()
        },
    );
    for (item, header) in &mut invocable {
        apply_switches(item, header, &loader.report().effective);
    }
    loader.add_items(invocable.into_iter().map(|(item, _)| item));
    list_agents(loader, &[&managed[..], &project, &user].concat());
}

fn sorted(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

fn apply_switches(item: &mut Item, header: &Node, settings: &Node) {
    if !item.is_active() {
        return;
    }
    let hidden = (
        header.bool_at("disable-model-invocation") == Some(true),
        header.bool_at("user-invocable") == Some(false),
    );
    match hidden {
        _ if settings
            .get("skillOverrides")
            .and_then(|overrides| overrides.get(&item.name)?.as_str())
            == Some("off") =>
        {
            let fix = Fix::set(KeyPath::from_iter(["skillOverrides", &item.name]), "on");
            item.disable_with_fix("skillOverrides switches it off.", fix);
        }
        _ if item.capability == Capability::Skills && front_matter::paths(header).is_some() => {
            item.disable("It has paths, so it is offered only once a matching file is touched.")
        }
        (true, true) => item.disable("It is hidden both from the model and from you."),
        (true, false) => {
            item.reason = "Only you can invoke it: it is hidden from the model.".into()
        }
        (false, true) => item.reason = "Only the model can invoke it.".into(),
        (false, false) => {}
    }
}

fn list_agents(loader: &mut Loader, folders: &[(PathBuf, Level)]) {
    let mut agents = Vec::new();
    for (folder, level) in folders {
        for path in sorted(markdown_files(loader, &folder.join("agents"))) {
            let Some((mut agent, header)) = read(
                loader,
                Capability::Agents,
                &paths::name_of(&path),
                *level,
                path,
            ) else {
                continue;
            };
            match header
                .str_at("name")
                .filter(|name| !name.is_empty() && !agent.description.is_empty())
            {
                Some(name) => agent.name = name.to_owned(),
                None => {
                    agent.invalidate("An agent needs a name and a description in its front matter.")
                }
            }
            agents.push(agent);
        }
    }
    first_wins(
        &mut agents,
        |agent| Some(agent.name.clone()),
        |_, _| {
            "For agents, managed beats project, the nearest project folder wins, and project beats user.".into()
        },
    );
    let denied: HashSet<_> = loader
        .report()
        .effective
        .strings_at("permissions.deny")
        .filter_map(|rule| rule.strip_prefix("Agent(")?.strip_suffix(')'))
        .collect();
    for agent in agents
        .iter_mut()
        .filter(|agent| denied.contains(agent.name.as_str()))
    {
        agent.disable("A deny rule hides it from the model.");
    }
    loader.add_items(agents);
}
