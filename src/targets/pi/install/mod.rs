//! Finds the user's own copy of the program, and reads its version and templates. It is never run.

mod binary;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::brand::Brand;
use super::json_file;
use crate::environment::{Environment, Platform, ReadError};
use crate::model::Source;
use crate::targets::UsageError;
use binary::Embedded;

/// The folder of the templates, in a package.
const TEMPLATES: &str = "src/prompts";
/// The package's folder in a source tree.
const IN_SOURCE_TREE: &str = "packages/coding-agent";

pub enum Install {
    None,
    /// An npm package or a source tree, in which each template is a file.
    Package {
        folder: PathBuf,
        version: Option<String>,
    },
    /// One executable, with the templates compiled in. It is searched when they are first needed.
    Binary {
        file: PathBuf,
        env: Box<Environment>,
        wanted: &'static [&'static str],
        embedded: OnceCell<Embedded>,
    },
}

/// What an install has for one template.
pub enum TemplateText {
    /// There is no install, or the template cannot be got out of its binary.
    Unavailable,
    Found(Arc<Source>),
    Unreadable {
        file: PathBuf,
        error: ReadError,
    },
}

/// `--install` takes a package, a source tree, a binary, or the folder that holds the binary.
pub fn check_option(env: &Environment) -> Result<(), UsageError> {
    match &env.options.install {
        Some(given) if env.is_file(&env.started_in.join(given)) => Ok(()),
        _ => crate::targets::check_install(env),
    }
}

/// The program on `PATH`.
pub fn on_path(env: &Environment, name: &str) -> Option<PathBuf> {
    match env.platform {
        Platform::Windows => env.find_program(&[&format!("{name}.exe"), &format!("{name}.cmd")]),
        Platform::Linux | Platform::Macos => env.find_program(&[name]),
    }
}

impl Install {
    pub fn find(env: &Environment, brand: &Brand) -> Self {
        if let Some(given) = &env.options.install {
            return Self::given(env, brand, env.cwd.join(given));
        }
        match on_path(env, brand.name) {
            Some(program) => Self::of_program(env, brand, &program),
            None => Self::None,
        }
    }

    fn given(env: &Environment, brand: &Brand, path: PathBuf) -> Self {
        if env.is_file(&path) {
            return Self::of_program(env, brand, &path);
        }
        for folder in [path.join(IN_SOURCE_TREE), path.clone()] {
            if env.is_dir(&folder.join(TEMPLATES)) {
                return Self::package(env, folder);
            }
        }
        for program in [path.join(brand.name), path.join("bin").join(brand.name)] {
            if env.is_file(&program) {
                return Self::of_program(env, brand, &program);
            }
        }
        // Reading a template will fail, with a message that names the file.
        Self::package(env, path)
    }

    fn of_program(env: &Environment, brand: &Brand, program: &Path) -> Self {
        let real = env.real(program);
        // A link leads into the package. A wrapper script sits beside `node_modules`.
        let mut around: Vec<PathBuf> = real.ancestors().skip(1).take(3).map(Into::into).collect();
        around.push(program.with_file_name("node_modules").join(brand.package));
        for folder in around {
            if env.is_dir(&folder.join(TEMPLATES)) {
                return Self::package(env, folder);
            }
        }
        Self::Binary {
            file: real,
            env: Box::new(env.clone()),
            wanted: brand.prompt.templates,
            embedded: OnceCell::new(),
        }
    }

    fn package(env: &Environment, folder: PathBuf) -> Self {
        let manifest = json_file(env, &folder.join("package.json"));
        let version = manifest.str_at("version").map(str::to_owned);
        Self::Package { folder, version }
    }

    fn embedded(&self) -> Option<&Embedded> {
        let Self::Binary {
            file,
            env,
            wanted,
            embedded,
        } = self
        else {
            return None;
        };
        Some(embedded.get_or_init(|| match env.open(file) {
            Ok((reader, _)) => Embedded::search(reader, wanted),
            Err(_) => Embedded::default(),
        }))
    }

    /// The version, if it is known without searching a binary.
    pub fn package_version(&self) -> Option<&str> {
        match self {
            Self::Package { version, .. } => version.as_deref(),
            Self::None | Self::Binary { .. } => None,
        }
    }

    pub fn version(&self) -> Option<&str> {
        match self.embedded() {
            Some(embedded) => embedded.version.as_deref(),
            None => self.package_version(),
        }
    }

    /// The note for a prompt that had to be rendered from outlines.
    pub fn why_no_templates(&self, brand: &Brand) -> String {
        let remedy = match self {
            Self::Binary { .. } => format!(
                "Its templates cannot be read out of this build of the program. With --install and \
                 the package {}, it is rendered in full.",
                brand.package
            ),
            Self::None | Self::Package { .. } => {
                "With the program on PATH, or with --install, it is rendered in full.".to_owned()
            }
        };
        format!(
            "{}'s own text is shown as placeholders. {remedy}",
            brand.name
        )
    }

    /// `name` is the template's path below the folder of templates.
    pub fn template(&self, env: &Environment, name: &str) -> TemplateText {
        if let Self::Package { folder, .. } = self {
            let file = folder.join(TEMPLATES).join(name);
            return match env.read(&file) {
                Ok(source) => TemplateText::Found(source),
                Err(error) => TemplateText::Unreadable { file, error },
            };
        }
        match self.embedded().and_then(|found| found.templates.get(name)) {
            Some(text) => TemplateText::Found(Arc::new(Source::inline(text))),
            None => TemplateText::Unavailable,
        }
    }
}
