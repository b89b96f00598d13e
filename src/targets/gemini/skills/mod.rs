//! Skills: where they are looked for, and which of several with one name is used.

mod header;

use std::path::Path;
use std::sync::Arc;

use header::Header;

use super::extensions::Extension;
use super::files;
use super::front_matter::{self, Candidate, FrontMatter, Listed};
use super::layers::Launch;
use super::roots::Root;
use crate::cascade::{Loader, first_wins};
use crate::discover::{SkillFile, SkillLayout, Stray};
use crate::environment::{Environment, paths};
use crate::model::{Capability, Fix, Item, KeyPath, Level, Source};
use crate::targets::switches;

const LAYOUT: SkillLayout = SkillLayout {
    at_the_top: true,
    ..SkillLayout::ONE_LEVEL
};
const DISABLED: &str = "skills.disabled";
/// Folders that are one letter away from those that Gemini searches.
const NEAR_MISSES: [&str; 3] = [".agent/skills", ".agents/skill", ".gemini/skill"];
const PRECEDENCE: &str = "Its name is taken. The workspace beats you, you beat extensions, and \
                          .agents beats .gemini. Within one of these it is a race, which the \
                          first folder nearly always wins.";

/// Adds an item for each skill, and gives the active ones.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Vec<Listed> {
    let env = loader.env;
    let mut candidates = Vec::new();
    for root in roots(env, launch, extensions) {
        let folder = root.path.join("skills");
        let mut scan = LAYOUT.scan(env, &folder);
        // A `SKILL.md` at the top loses its name to one in a subfolder.
        scan.skills
            .sort_by_key(|file| paths::folder_of(&file.path) == folder);
        for file in scan.skills {
            candidates.extend(read(loader, &root, file));
        }
        for stray in scan.strays {
            let item = stray.report(loader, root.provider(), root.level);
            loader.add_item(item);
        }
    }
    first_wins(
        &mut candidates,
        |candidate| Some(candidate.item.name.clone()),
        |_, _| PRECEDENCE.to_owned(),
    );

    // The switches come last, so that no weaker copy steps in for a skill that is switched off.
    let report = loader.report();
    for Candidate { item, .. } in &mut candidates {
        let name = item.name.to_lowercase();
        switches::obey(report, item, &KeyPath::dotted("skills.enabled"));
        switches::obey_list(report, item, DISABLED, |it| it.to_lowercase() == name);
        item.offer_switch_off(Fix::add(KeyPath::dotted(DISABLED), item.name.as_str()));
    }
    let active = front_matter::add_all(loader, candidates);
    report_near_misses(loader, launch, &active);
    active
}

/// Strongest first.
fn roots<'a>(env: &Environment, launch: &'a Launch, extensions: &'a [Extension]) -> Vec<Root<'a>> {
    let mut roots = Vec::new();
    if let Some(workspace) = Root::of_workspace(env, launch) {
        roots.extend([workspace.sibling(".agents"), workspace]);
    }
    let user = Root::of_user(env);
    roots.extend([user.sibling(".agents"), user]);
    roots.extend(extensions.iter().rev().map(Root::of_extension));
    roots
}

fn read(loader: &mut Loader, root: &Root, file: SkillFile) -> Option<Candidate> {
    let source = loader.read(&file.path)?;
    let source = decoded(loader.env, source, &file.path);
    let mut item = root.item(Capability::Skills, &file.folder_name, file.path);
    let front = match FrontMatter::find(&source) {
        Ok(front) => front,
        Err(_) if source.text().starts_with('\0') => {
            item.reason = "It may be UTF-32. Gemini reads that, but whyconf does not, so it has \
                           not checked this skill and leaves it out of the prompt."
                .to_owned();
            root.hold_back(&mut item);
            return Some(Candidate { item, listed: None });
        }
        Err(fault) => return Some(fault.report(loader, item, "skill")),
    };
    let header = match Header::read(&front) {
        Ok(header) => header,
        Err(fault) => return Some(fault.report(loader, item, "skill")),
    };
    item.name = header.name;
    item.description = header.description;
    if item.name != file.folder_name {
        item.alias = Some(file.folder_name);
    }
    root.hold_back(&mut item);
    let listed = Some(front.listed(&item, "skill"));
    Some(Candidate { item, listed })
}

/// Gemini goes by a skill's byte order mark, so unlike its other files, a skill may be UTF-16.
fn decoded(env: &Environment, source: Arc<Source>, path: &Path) -> Arc<Source> {
    if source.invalid_utf8_at.is_none() {
        return source;
    }
    let Ok(bytes) = env.read_bytes(path) else {
        return source;
    };
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    Arc::new(Source::new(Some(path.to_owned()), text.into_owned().into()))
}

fn report_near_misses(loader: &mut Loader, launch: &Launch, active: &[Listed]) {
    let env = loader.env;
    let mut own_roots = vec![Root::of_user(env)];
    own_roots.extend(Root::of_workspace(env, launch));
    for root in own_roots {
        for wrong in NEAR_MISSES {
            let folder = paths::folder_of(&root.path).join(wrong);
            for file in SkillLayout::ONE_LEVEL.scan(env, &folder).skills {
                // Other agents use such folders, and people copy or link one to the other.
                let has_twin = ["skills", "../.agents/skills"].iter().any(|right| {
                    env.exists(&paths::normalize(&root.path.join(right)).join(&file.folder_name))
                });
                if has_twin || active.iter().any(|skill| skill.name == file.folder_name) {
                    continue;
                }
                let stray = Stray {
                    name: file.folder_name,
                    path: file.path,
                    cause: format!("it lies in {wrong}, not in .gemini/skills or .agents/skills"),
                };
                let item = stray.report(loader, "gemini", root.level);
                loader.add_item(item);
            }
        }
    }
    report_skills_above(loader);
}

/// People expect the skills at the top of a repository to count in its subfolders.
fn report_skills_above(loader: &mut Loader) {
    let env = loader.env;
    let Some(top) = files::repository_above(env) else {
        return;
    };
    for name in [".gemini/skills", ".agents/skills"] {
        for file in LAYOUT.scan(env, &top.join(name)).skills {
            let mut item = Item::new(
                Capability::Skills,
                file.folder_name,
                "gemini",
                Level::Project,
                file.path,
            );
            item.disable(files::only_where_started(loader.report(), top));
            loader.add_item(item);
        }
    }
}
