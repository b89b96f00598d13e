//! The instructions that reach the model, in order.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{codex_home, trust};
use crate::cascade::Loader;
use crate::environment::paths::{self, name_of};
use crate::model::{Capability, Item, Level, MessageRole, Node, Part, PartKind, Prompt, State};

const NAMES: [&str; 2] = ["AGENTS.override.md", "AGENTS.md"];

pub fn assemble(loader: &mut Loader) -> Prompt {
    let mut prompt = Prompt::default();
    let named = loader
        .report()
        .effective
        .str_at("model_instructions_file")
        .map(|path| loader.env.cwd.join(path));
    let base = named.and_then(|path| {
        Some(
            Part::from_file(
                "model_instructions_file",
                &path,
                loader.env.read(&path).ok()?.text(),
            )
            .trimmed(),
        )
    });
    prompt.paragraph(
        base.or_else(|| loader.part_from_setting("instructions"))
            .unwrap_or_else(|| Part::placeholder("Codex", "the model's base instructions")),
    );
    prompt.begin_message(MessageRole::Developer);
    loader
        .part_from_setting("developer_instructions")
        .into_iter()
        .for_each(|part| prompt.paragraph(part));
    prompt.paragraph(Part::placeholder("Codex", "skills and permissions"));

    prompt.begin_message(MessageRole::User);
    let (global, project) = (global_file(loader), project_files(loader));
    let separator = (global.is_some() && !project.is_empty())
        .then(|| Part::new(PartKind::Builtin, "separator", "--- project-doc ---"));
    for part in global.into_iter().chain(separator).chain(project) {
        prompt.append("\n\n");
        prompt.push(part);
    }
    prompt.notes.push(
        "The AGENTS.md files go in one user message, after the system and developer messages."
            .into(),
    );
    prompt
}

fn item(path: &Path, level: Level) -> Item {
    Item::new(
        Capability::ContextFiles,
        name_of(path),
        "codex",
        level,
        path.to_owned(),
    )
}

fn shadowed(path: &Path, level: Level, winner: &Path) -> Item {
    let mut loser = Item {
        shadowed_by: Some(winner.to_owned()),
        ..item(path, level)
    };
    loser.deactivate(
        State::Shadowed,
        format!(
            "One file counts in each folder, and {} comes first.",
            name_of(winner)
        ),
    );
    loser
}

fn global_file(loader: &mut Loader) -> Option<Part> {
    let mut winner: Option<Part> = None;
    for path in NAMES.map(|name| codex_home(loader.env).join(name)) {
        let Some(source) = loader.read(&path) else {
            continue;
        };
        let mut entry = item(&path, Level::User);
        match winner.as_ref().and_then(|part| part.file.as_deref()) {
            Some(first) => entry = shadowed(&path, Level::User, first),
            None if source.text().trim().is_empty() => entry.invalidate("It is blank."),
            None => {
                winner = Some(
                    Part::from_file("global instructions", &path, source.text_with_bom()).trimmed(),
                )
            }
        }
        loader.add_item(entry);
    }
    winner
}

fn project_files(loader: &mut Loader) -> Vec<Part> {
    let (env, settings) = (loader.env, &loader.report().effective);
    let fallbacks = settings
        .strings_at("project_doc_fallback_filenames")
        .map(str::trim)
        .filter(|name| !name.is_empty() && !name.contains('/'));
    let names: indexmap::IndexSet<String> = NAMES
        .into_iter()
        .chain(fallbacks)
        .map(str::to_owned)
        .collect();
    let limit = settings
        .get("project_doc_max_bytes")
        .and_then(Node::as_int)
        .and_then(|bytes| usize::try_from(bytes).ok())
        .unwrap_or(0);
    let repository = trust::repository_root(env);
    let untrusted = trust::level(
        settings,
        [env.cwd.as_path()].into_iter().chain(repository.as_deref()),
    ) == Some("untrusted");

    let (mut parts, mut spent) = (Vec::new(), 0);
    for folder in paths::up_to(&env.cwd, Some(trust::project_root(env, settings, false)))
        .into_iter()
        .rev()
    {
        let existing: Vec<PathBuf> = names
            .iter()
            .map(|name| folder.join(name))
            .filter(|path| env.is_file(path))
            .collect();
        let Some((path, losers)) = existing.split_first() else {
            continue;
        };
        let Some(source) = loader.read(path) else {
            continue;
        };
        let (text, mut entry) = (source.text_with_bom(), item(path, Level::Project));
        let left = limit.saturating_sub(spent);
        if untrusted {
            entry.disable("The project is marked untrusted.");
        } else if text.trim().is_empty() {
            entry.invalidate("It is blank, yet it still takes its folder's place.");
        } else {
            spent += text.len();
            if left == 0 {
                entry.disable_until(
                    format!("project_doc_max_bytes ({limit}) is spent before this file."),
                    "project_doc_max_bytes",
                    json!(spent),
                );
            } else {
                let cut = (text.len() > left).then(|| {
                    format!(
                        "Codex keeps {left} of its {} bytes, as project_doc_max_bytes is {limit}.",
                        text.len()
                    )
                });
                entry.reason = cut.clone().unwrap_or_default();
                let kept = String::from_utf8_lossy(&text.as_bytes()[..text.len().min(left)]);
                parts.push(Part {
                    cut,
                    ..Part::from_file("project instructions", path, kept)
                });
            }
        }
        loader.add_item(entry);
        loader.add_items(
            losers
                .iter()
                .map(|loser| shadowed(loser, Level::Project, path)),
        );
    }
    parts
}
