//! Finds the user's own xcsh, without running it.

use std::path::{Path, PathBuf};

use crate::environment::Environment;
use crate::environment::Platform;
use crate::formats::{Dialect, parse_text};

pub const TEMPLATES: &str = "src/prompts";
const PACKAGE: &str = "node_modules/@f5-sales-demo/xcsh";

pub struct Install {
    /// `None` for the single-file binary, which has its templates compiled in.
    pub package: Option<PathBuf>,
    pub version: Option<String>,
}

impl Install {
    pub fn find(env: &Environment) -> Option<Self> {
        let has_templates = |folder: &PathBuf| env.is_dir(&folder.join(TEMPLATES));
        let package = match &env.options.install {
            Some(given) => {
                let given = env.cwd.join(given);
                Some(
                    Some(given.join("packages/coding-agent"))
                        .filter(has_templates)
                        .unwrap_or(given),
                )
            }
            None => {
                let program = env.find_program(program_names(env))?;
                let real = env.real(&program);
                // A link leads into the package. A wrapper script sits beside node_modules.
                let around = real.ancestors().skip(1).take(3).map(Path::to_owned);
                around
                    .chain([program.with_file_name(PACKAGE)])
                    .find(has_templates)
            }
        };
        let manifest = package
            .as_ref()
            .and_then(|package| env.read(&package.join("package.json")).ok());
        let version = manifest.and_then(|source| {
            Some(
                parse_text(source.text(), Dialect::JSON)?
                    .str_at("version")?
                    .to_owned(),
            )
        });
        Some(Self { package, version })
    }
}

fn program_names(env: &Environment) -> &'static [&'static str] {
    match env.platform {
        Platform::Windows => &["xcsh.exe", "xcsh.cmd"],
        Platform::Linux | Platform::Macos => &["xcsh"],
    }
}
