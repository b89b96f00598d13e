//! The knowledge, workflows and skills that the prompt lists by name.

use std::path::{Path, PathBuf};

use super::scope::memory_root;
use crate::cascade::{Loader, first_wins};
use crate::environment::FileKind;
use crate::formats::front_matter::FrontMatter;
use crate::model::{Capability, Code, Diagnostic, Item, Level, Node, Place};

const MAX_DESCRIPTION: usize = 1024;
const NOT_RESIDENT: &str =
    "Its front matter lacks model_invokation: true (so spelled), so the prompt does not list it.";

pub fn discover(loader: &mut Loader) {
    let root = memory_root(loader.env, &loader.report().effective);
    let mut items = Vec::new();
    if let Some(root) = &root {
        items.extend(
            markdown_files(loader, &root.join(".insomnia/knowledge"))
                .map(|(slug, path)| knowledge(loader, &slug, path)),
        );
        items.extend(
            markdown_files(loader, &root.join(".insomnia/workflow"))
                .map(|(slug, path)| workflow(loader, &slug, path)),
        );
    }
    let folders: Vec<_> = loader
        .report()
        .effective
        .strings_at("skills.directories")
        .map(|folder| loader.env.cwd.join(folder))
        .collect();
    for entry in folders.iter().flat_map(|folder| loader.env.list(folder)) {
        let path = entry.path.join("SKILL.md");
        items.extend(
            loader
                .env
                .is_file(&path)
                .then(|| skill(loader, &entry.name, path)),
        );
    }
    let rule = |_: &Item, _: &Item| {
        "A workflow beats a skill of its name, and an earlier folder beats a later one.".to_owned()
    };
    first_wins(
        items.iter_mut().map(|(item, _)| item),
        |item| (item.capability != Capability::Knowledge).then(|| item.name.clone()),
        rule,
    );
    for (item, resident) in &mut items {
        if !*resident {
            item.disable(NOT_RESIDENT);
        } else if root.is_none() {
            item.disable_until(
                "Without a [memory] section the prompt lists no skills.",
                "memory",
                serde_json::json!({}),
            );
        }
    }
    loader.add_items(items.into_iter().map(|(item, _)| item));
}

/// The `- SLUG: DESCRIPTION` lines for the active items of these capabilities.
pub fn entries(items: &[Item], capabilities: &[Capability]) -> String {
    let mut listed: Vec<_> = items
        .iter()
        .filter(|item| item.is_active() && capabilities.contains(&item.capability))
        .collect();
    listed.sort_by_key(|item| &item.name);
    listed
        .iter()
        .map(|item| {
            format!(
                "- {}: {}",
                item.name,
                item.description.replace(['\n', '\r'], " ")
            )
        })
        .collect::<Vec<_>>()
        .join("\n")
}

fn markdown_files(
    loader: &Loader,
    folder: &Path,
) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let files = loader
        .env
        .list(folder)
        .into_iter()
        .filter(|entry| entry.kind != FileKind::Folder);
    files.filter_map(|entry| Some((entry.name.strip_suffix(".md")?.to_owned(), entry.path)))
}

fn is_slug(name: &str) -> bool {
    name.len() <= 64
        && name.split('-').all(|word| {
            !word.is_empty()
                && word
                    .bytes()
                    .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        })
}

/// The item, and its front matter: null if there is none that parses.
fn read(loader: &mut Loader, capability: Capability, slug: &str, path: PathBuf) -> (Item, Node) {
    let source = loader.read(&path);
    let header = source
        .as_ref()
        .and_then(|source| FrontMatter::split(source.text())?.parse())
        .unwrap_or_default();
    let provider = if capability == Capability::Skills {
        "skills"
    } else {
        "memory"
    };
    let description = header.str_at("description").unwrap_or_default().to_owned();
    (
        Item {
            description,
            ..Item::new(capability, slug, provider, Level::Project, path)
        },
        header,
    )
}

/// Each of these gives the item and whether it asks to be listed.
fn knowledge(loader: &mut Loader, slug: &str, path: PathBuf) -> (Item, bool) {
    let (mut item, header) = read(loader, Capability::Knowledge, slug, path);
    let is_time = |key| {
        header
            .str_at(key)
            .is_some_and(|text| text.parse::<jiff::Timestamp>().is_ok())
    };
    let needs = [
        ("a name of a-z, 0-9 and single hyphens", is_slug(slug)),
        ("created_at (RFC 3339)", is_time("created_at")),
        ("updated_at (RFC 3339)", is_time("updated_at")),
        ("kind", header.str_at("kind").is_some()),
        ("description", header.str_at("description").is_some()),
        ("user_invocable", header.bool_at("user_invocable").is_some()),
        (
            "last_sources (a list)",
            header.get("last_sources").and_then(Node::as_list).is_some(),
        ),
    ];
    let lacking: Vec<_> = needs
        .iter()
        .filter(|(_, present)| !present)
        .map(|(what, _)| *what)
        .collect();
    if !lacking.is_empty() {
        item.invalidate(format!(
            "pod skips it, because it lacks {}.",
            lacking.join(", ")
        ));
    }
    (item, header.bool_at("model_invokation") == Some(true))
}

fn workflow(loader: &mut Loader, slug: &str, path: PathBuf) -> (Item, bool) {
    let (mut item, header) = read(loader, Capability::Workflows, slug, path.clone());
    let resident = header.bool_at("model_invokation") == Some(true);
    let flaw = match header.str_at("description") {
        _ if !is_slug(slug) => {
            "its name must be 1 to 64 of a-z and 0-9, with single hyphens inside"
        }
        None => "it needs YAML front matter with a description",
        Some(_)
            if header
                .get("model_invokation")
                .is_some_and(|flag| flag.as_bool().is_none()) =>
        {
            "model_invokation must be true or false"
        }
        Some(description) if resident && description.chars().count() > MAX_DESCRIPTION => {
            "its description is over 1024 characters"
        }
        Some(_) => return (item, resident),
    };
    item.invalidate(format!("It stops the start: {flaw}."));
    loader.emit(
        Diagnostic::fatal(
            Code::BadWorkflow,
            format!("the workflow is invalid: {flaw}"),
        )
        .at(Place::file(&path)),
    );
    (item, resident)
}

fn skill(loader: &mut Loader, slug: &str, path: PathBuf) -> (Item, bool) {
    let (mut item, header) = read(loader, Capability::Skills, slug, path);
    if !is_slug(slug) || header.str_at("name") != Some(slug) {
        item.invalidate(
            "Its name must equal its folder's, and be made of a-z, 0-9 and single hyphens.",
        );
    } else if !(1..=MAX_DESCRIPTION).contains(&item.description.chars().count()) {
        item.invalidate("Its description must have 1 to 1024 characters.");
    }
    (item, true)
}
