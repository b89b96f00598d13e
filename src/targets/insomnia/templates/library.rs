//! Finds the template that a reference names, and bounds how much the templates may load in all.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::reference::{Prefix, Reference};
use super::template::Template;
use crate::environment::{Environment, ReadError};
use crate::model::PartKind;
use crate::targets::insomnia::folders;
use crate::targets::insomnia::manifest::Cascade;

const MAX_NAMES: usize = 1000;
const MAX_LOADED_MIB: usize = 64;

macro_rules! stand_in {
    ($path:literal) => {
        (
            $path,
            include_str!(concat!(
                "../../../../resources/prompts/insomnia/",
                $path,
                ".md"
            )),
        )
    };
}

/// Our own wording for the prompts that are built into `pod`, by path.
const STAND_INS: [(&str, &str); 5] = [
    stand_in!("default"),
    stand_in!("common/workspace"),
    stand_in!("common/tool-usage"),
    stand_in!("common/language"),
    stand_in!("common/writing"),
];

#[derive(Clone, Debug, thiserror::Error)]
pub enum LoadError {
    #[error("it is not of the form $insomnia/NAME, $user/NAME or $workspace/NAME")]
    BadReference,
    #[error("$user exists only when a user manifest is loaded")]
    NoUserManifest,
    #[error("$workspace exists only when a project manifest is loaded")]
    NoProjectManifest,
    #[error("insomnia has no built-in prompt of that name")]
    NotBuiltIn,
    #[error("{} cannot be read: {}", .0.display(), .1)]
    Unreadable(PathBuf, String),
    #[error("{} is not UTF-8", .0.display())]
    NotUtf8(PathBuf),
    #[error(
        "the templates load more than {MAX_NAMES} names or {MAX_LOADED_MIB} MiB in all, which is \
         whyconf's limit"
    )]
    Limit,
}

pub struct Library {
    env: Environment,
    user_folder: Option<PathBuf>,
    project_folder: Option<PathBuf>,
    /// Failures are kept too, because minijinja asks again each time.
    loaded: HashMap<String, Result<Arc<Template>, LoadError>>,
    loaded_bytes: usize,
    is_over_limit: bool,
    /// The files of the templates that have been handed out since [`Self::take_used_files`].
    used_files: Vec<PathBuf>,
}

impl Library {
    pub fn new(env: &Environment, cascade: &Cascade) -> Self {
        Self {
            env: env.clone(),
            user_folder: cascade.user_folder.clone(),
            project_folder: cascade.project_folder.clone(),
            loaded: HashMap::new(),
            loaded_bytes: 0,
            is_over_limit: false,
            used_files: Vec::new(),
        }
    }

    /// `name` is a reference with a prefix.
    pub fn load(&mut self, name: &str) -> Result<Arc<Template>, LoadError> {
        if !self.loaded.contains_key(name) {
            // A template can compute a name, so even that may be huge.
            self.loaded_bytes += name.len();
            self.is_over_limit |=
                self.loaded.len() >= MAX_NAMES || self.loaded_bytes > MAX_LOADED_MIB << 20;
            if self.is_over_limit {
                return Err(LoadError::Limit);
            }
            let result = self.find(name).map(Arc::new);
            self.loaded.insert(name.to_owned(), result);
        }
        let template = self.loaded[name].clone()?;
        self.used_files
            .extend(template.file().map(ToOwned::to_owned));
        Ok(template)
    }

    /// A template that has been loaded before.
    pub fn get(&self, name: &str) -> Option<&Template> {
        self.loaded.get(name)?.as_deref().ok()
    }

    /// Whether a template has been refused because of a limit, and so seemed not to exist.
    pub fn is_over_limit(&self) -> bool {
        self.is_over_limit
    }

    pub fn take_used_files(&mut self) -> Vec<PathBuf> {
        std::mem::take(&mut self.used_files)
    }

    fn find(&mut self, name: &str) -> Result<Template, LoadError> {
        let reference = Reference::parse(name).ok_or(LoadError::BadReference)?;
        let folder = match reference.prefix {
            Prefix::User => self.user_folder.clone().ok_or(LoadError::NoUserManifest)?,
            Prefix::Workspace => {
                let folder = self.project_folder.clone();
                folder.ok_or(LoadError::NoProjectManifest)?
            }
            Prefix::Insomnia => match folders::installed_resources(&self.env) {
                Some(resources) => resources,
                None => return stand_in(name, reference.path),
            },
        };
        let path = folder.join(format!("prompts/{}.md", reference.path));
        let source = match self.env.read(&path) {
            Ok(source) => source,
            Err(ReadError::TooLarge | ReadError::RepeatedTooOften) => {
                self.is_over_limit = true;
                return Err(LoadError::Limit);
            }
            Err(error) => return Err(LoadError::Unreadable(path, error.to_string())),
        };
        self.loaded_bytes += source.text().len();
        if source.invalid_utf8_at.is_some() {
            return Err(LoadError::NotUtf8(path));
        }
        let kind = match reference.prefix {
            Prefix::Insomnia => PartKind::Builtin,
            Prefix::User | Prefix::Workspace => PartKind::User,
        };
        Ok(Template::from_file(name, kind, source))
    }
}

fn stand_in(name: &str, path: &str) -> Result<Template, LoadError> {
    match STAND_INS.iter().find(|(known, _)| *known == path) {
        Some((_, text)) => Ok(Template::built_in(name, PartKind::StandIn, text)),
        None => Err(LoadError::NotBuiltIn),
    }
}
