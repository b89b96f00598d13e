//! insomnia's `pod`, with its Pod Factory cascade.
//!
//! [`manifest`] merges the layers, and [`model`] completes the result from the catalogs. [`scope`]
//! and [`permissions`] say what the pod may do. [`residents`] finds what the [`prompt`] lists, and
//! [`templates`] renders it.

mod audit;
mod folders;
mod header;
mod manifest;
mod model;
mod permissions;
mod prompt;
mod residents;
mod scope;
mod templates;

use std::path::Path;
use std::sync::LazyLock;

pub(super) use header::ParseHeader;
pub(super) use templates::Render;

use super::{Info, Markers, Resolved, Started, Target, UsageError};
use crate::audit::Auditor;
use crate::cascade::Loader;
use crate::environment::{Environment, Flag};
use crate::model::{Answer, Capability, FileUse, Prompt, Question, Reading, Schema};
use manifest::Cascade;
use model::Catalogs;
use scope::{Access, Scope};

const VERSION: &str = "4072d35";

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let rows = include_str!("../../../resources/schemas/insomnia.json");
    Schema::new(Schema::rows(rows))
});

pub struct Insomnia;

impl Target for Insomnia {
    fn info(&self) -> &'static Info {
        &Info {
            id: "insomnia",
            title: "insomnia",
            flags: &[
                Flag::Overlay,
                Flag::Project,
                Flag::Manifest,
                Flag::Install,
                Flag::Now,
                Flag::Tools,
            ],
            compared: &[Capability::ContextFiles, Capability::Skills],
            has_prompt: true,
            has_permissions: true,
        }
    }

    fn markers(&self, env: &Environment) -> Markers {
        let above = env.cwd.ancestors();
        let manifests = above.map(|folder| folder.join(folders::PROJECT_MANIFEST));
        Markers {
            project: manifests.collect(),
            user: vec![folders::user_manifest(env)],
        }
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        super::check_install(env)?;
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let catalogs = Catalogs::add_layers(&mut loader);
        let cascade = manifest::resolve(&mut loader);
        model::complete(&mut loader, &catalogs, &cascade);
        let scope = Scope::of(env, loader.report());
        scope.check(&mut loader, &cascade);
        let pod = Pod {
            cascade,
            scope,
            prompt: None,
        };
        Ok(Started::new(loader, pod))
    }
}

/// A pod whose manifest has been resolved.
struct Pod {
    cascade: Cascade,
    scope: Scope,
    prompt: Option<Prompt>,
}

impl Resolved for Pod {
    fn find_items(&mut self, loader: &mut Loader) {
        permissions::check(loader);
        let residents = residents::discover(loader);
        // The prompt is rendered here already, because that is the only way to find its faults.
        let prompt = prompt::render(loader, &self.cascade, &self.scope, residents);
        self.prompt = Some(prompt);
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        self.prompt.take()
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        Some(match question {
            Question::Read(path) => self.scope.answer(loader, path, Access::Read),
            Question::Write(path) => self.scope.answer(loader, path, Access::Write),
            Question::Run { tool, argument } => {
                permissions::answer(loader.report(), tool, argument)
            }
        })
    }

    fn audit(&mut self, loader: &mut Loader, auditor: &mut Auditor) {
        audit::add(loader, auditor);
    }

    fn file_use(&self, loader: &Loader, path: &Path) -> Option<FileUse> {
        let settings = &loader.report().effective;
        if settings.str_at("model.auth.file").map(Path::new) == Some(path) {
            let reason = "pod reads its API key from this file, unless the key's variable is set.";
            return Some(FileUse::new(Reading::OnDemand, reason));
        }
        if path.starts_with(folders::memory(loader.env, settings)?.join("memory")) {
            let reason = "pod's memory tools read this folder when the model calls them.";
            return Some(FileUse::new(Reading::OnDemand, reason));
        }
        None
    }
}
