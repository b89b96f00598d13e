//! Where hooks are declared: in each settings layer, in a `hooks.json` beside it, and in plugins.

use std::path::Path;

use super::shape::first_fault;
use crate::cascade::{Loader, OnBroken};
use crate::environment::paths;
use crate::model::{Code, Diagnostic, Fix, Level, Node, Role};
use crate::targets::codex::layers::trust_fix;
use crate::targets::codex::plugins::Plugin;
use crate::targets::codex::trust::Project;
use crate::targets::codex::{STRICT_JSON, codex_home, system_folder};

/// One table of events.
pub struct HookSource<'p> {
    /// How Codex names it where it records reviews.
    pub name: String,
    pub events: Node,
    pub level: Level,
    pub plugin: Option<&'p Plugin>,
    /// Why none of its hooks runs, if so.
    pub obstacle: Option<Obstacle>,
}

pub enum Obstacle {
    Malformed,
    Ignored { reason: String, fix: Option<Fix> },
}

pub fn all<'p>(
    loader: &mut Loader,
    project: &Project,
    plugins: &'p [Plugin],
) -> Vec<HookSource<'p>> {
    let env = loader.env;
    let mut sources = from_layers(loader);
    let machine = system_folder(env);
    for (folder, level) in [(machine, Level::Managed), (codex_home(env), Level::User)] {
        sources.extend(from_file(loader, &folder.join("hooks.json"), level));
    }
    for folder in &project.folders {
        let Some(config) = &folder.config else {
            continue;
        };
        let Some(mut source) = from_file(loader, &config.join("hooks.json"), Level::Project) else {
            continue;
        };
        if !folder.is_trusted() && source.obstacle.is_none() {
            source.obstacle = Some(Obstacle::Ignored {
                reason: format!("Its folder {}.", folder.why_untrusted()),
                fix: Some(trust_fix(folder)),
            });
        }
        sources.push(source);
    }
    for plugin in plugins {
        for mut source in from_plugin(loader, plugin) {
            source.plugin = Some(plugin);
            sources.push(source);
        }
    }
    sources
}

/// The hooks of all layers add up, although the merged settings show only the strongest list.
fn from_layers<'p>(loader: &Loader) -> Vec<HookSource<'p>> {
    let mut sources = Vec::new();
    for layer in &loader.report().layers {
        let Some(events) = layer.settings().and_then(|tree| tree.get("hooks")) else {
            continue;
        };
        let name = match &layer.file {
            Some(file) if layer.role != Role::CommandLine => paths::text_of(file),
            _ => "/<session-flags>/config.toml".to_owned(),
        };
        let mut obstacle = None;
        if !layer.is_loaded() {
            let reason = layer
                .status
                .reason()
                .unwrap_or("Its layer is switched off.");
            let reason = reason.to_owned();
            obstacle = Some(Obstacle::Ignored { reason, fix: None });
        } else if first_fault(events).is_some() {
            obstacle = Some(Obstacle::Malformed);
        }
        sources.push(HookSource {
            name,
            events: events.clone(),
            level: layer.role.level(),
            plugin: None,
            obstacle,
        });
    }
    sources
}

fn from_file<'p>(loader: &mut Loader, path: &Path, level: Level) -> Option<HookSource<'p>> {
    let file = loader.parse_file(path, STRICT_JSON, OnBroken::Skips)?;
    Some(from_document(
        loader,
        paths::text_of(path),
        &file.root,
        level,
    ))
}

/// `document` has the form `{"hooks": {EVENT: […]}}`.
fn from_document<'p>(
    loader: &mut Loader,
    name: String,
    document: &Node,
    level: Level,
) -> HookSource<'p> {
    let mut obstacle = None;
    if let Some(error) = document_error(loader, document) {
        loader.emit(error.help("Codex skips every hook of this file."));
        obstacle = Some(Obstacle::Malformed);
    }
    HookSource {
        name,
        // Events that were written at the top are still listed, so that the user finds them.
        events: document.get("hooks").unwrap_or(document).clone(),
        level,
        plugin: None,
        obstacle,
    }
}

fn document_error(loader: &Loader, document: &Node) -> Option<Diagnostic> {
    let report = loader.report();
    for (name, member) in document.members() {
        if name != "hooks" && name != "description" {
            let message =
                format!("{name} is not allowed at the top; only hooks and description are");
            let error = Diagnostic::error(Code::BadHook, message);
            return Some(error.at(report.key_place(member.origin)));
        }
    }
    let fault = first_fault(document.get("hooks")?)?;
    let message = format!("{} {}", fault.event, fault.problem);
    Some(Diagnostic::error(Code::BadHook, message).at(report.place(fault.value.origin)))
}

fn from_plugin<'p>(loader: &mut Loader, plugin: &Plugin) -> Vec<HookSource<'p>> {
    let inline: Vec<&Node> = match plugin.manifest.get("hooks") {
        Some(document) if document.is_table() => vec![document],
        Some(list) => list.items().iter().filter(|item| item.is_table()).collect(),
        None => Vec::new(),
    };
    let mut sources = Vec::new();
    for (index, document) in inline.into_iter().enumerate() {
        let name = format!("{}:plugin.json#hooks[{index}]", plugin.id);
        sources.push(from_document(loader, name, document, Level::User));
    }
    if !sources.is_empty() {
        return sources;
    }
    for path in plugin.paths("hooks", "hooks/hooks.json") {
        if let Some(mut source) = from_file(loader, &plugin.folder.join(path), Level::User) {
            source.name = format!("{}:{path}", plugin.id);
            sources.push(source);
        }
    }
    sources
}
