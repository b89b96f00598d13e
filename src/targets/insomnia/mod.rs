//! insomnia's `pod`, with its Pod Factory cascade.

mod catalog;
mod manifest;
mod packs;
mod permissions;
mod prompt;
mod residents;
mod scope;
mod templates;

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Info, Markers, Resolved, Started, Target, UsageError};
use crate::cascade::Loader;
use crate::environment::{Environment, Flag};

use crate::model::{Answer, Capability, Prompt, Question, Schema};
use scope::Access;

const VERSION: &str = "4072d35";
const PROJECT_MANIFEST: &str = ".insomnia/manifest.toml";

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    Schema::new(Schema::rows(include_str!(
        "../../../resources/schemas/insomnia.json"
    )))
});

pub struct Insomnia;

/// The first of a folder's own variable, `INSOMNIA_HOME`, an XDG variable and the home folder that is set.
fn folder(
    env: &Environment,
    own: &str,
    in_insomnia_home: &str,
    xdg: &str,
    in_home: &str,
) -> PathBuf {
    let by_home = || {
        env.path_var("INSOMNIA_HOME")
            .map(|home| home.join(in_insomnia_home))
    };
    let by_xdg = || env.path_var(xdg).map(|base| base.join("insomnia"));
    env.path_var(own)
        .or_else(by_home)
        .or_else(by_xdg)
        .unwrap_or_else(|| env.home.join(in_home))
}

fn config_folder(env: &Environment) -> PathBuf {
    folder(
        env,
        "INSOMNIA_CONFIG_DIR",
        "config",
        "XDG_CONFIG_HOME",
        ".config/insomnia",
    )
}

fn runtime_folder(env: &Environment) -> PathBuf {
    folder(
        env,
        "INSOMNIA_RUNTIME_DIR",
        "run",
        "XDG_RUNTIME_DIR",
        ".insomnia/run",
    )
}

fn user_manifest(env: &Environment) -> PathBuf {
    env.path_var("INSOMNIA_USER_MANIFEST")
        .unwrap_or_else(|| config_folder(env).join("manifest.toml"))
}

/// A path below the `resources` of the source tree given by `--install`.
fn installed(env: &Environment, resource: &str) -> Option<PathBuf> {
    env.options
        .install
        .as_ref()
        .map(|tree| env.cwd.join(tree).join("resources").join(resource))
}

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
        let project = env
            .cwd
            .ancestors()
            .map(|folder| folder.join(PROJECT_MANIFEST))
            .collect();
        Markers {
            project,
            user: vec![user_manifest(env)],
        }
    }

    fn schema(&self, _: &Environment) -> &'static Schema {
        &SCHEMA
    }

    fn start<'e>(&self, env: &'e Environment) -> Result<Started<'e>, UsageError> {
        super::check_install(env)?;
        let mut loader = Loader::new(env, self.info().id, VERSION, &SCHEMA);
        let catalogs = catalog::Catalogs::load(&mut loader);
        let cascade = manifest::resolve(&mut loader);
        catalogs.complete_model(&mut loader, &cascade);
        scope::check(&mut loader, &cascade);
        Ok(Started::new(
            loader,
            Stages {
                cascade,
                prompt: None,
            },
        ))
    }
}

struct Stages {
    cascade: manifest::Cascade,
    prompt: Option<Prompt>,
}

impl Resolved for Stages {
    fn find_items(&mut self, loader: &mut Loader) {
        permissions::check(loader);
        self.prompt = Some(prompt::inspect(loader, &self.cascade));
    }

    fn render_prompt(&mut self, _: &mut Loader) -> Option<Prompt> {
        self.prompt.take()
    }

    fn answer(&mut self, loader: &mut Loader, question: &Question) -> Option<Answer> {
        let (env, report) = (loader.env, loader.report());
        Some(match question {
            Question::Read(path) => scope::answer(env, report, path, Access::Read),
            Question::Write(path) => scope::answer(env, report, path, Access::Write),
            Question::Run { tool, argument } => permissions::answer(report, tool, argument),
        })
    }
}
