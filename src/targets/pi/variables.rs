//! The environment variables that the program sees.
//!
//! They come in three rounds, and a later round only fills gaps:
//!
//! 1. The real environment.
//! 2. The `.env` files of the working folder, which Bun loads before the program starts.
//! 3. The `.env` files that the program loads itself, once it knows its folders.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::brand::Brand;
use super::folders::LateFiles;
use crate::environment::Environment;
use crate::formats::dotenv;

/// Bun's files, weakest first.
pub const LOADED_BY_BUN: [&str; 3] = [".env", ".env.development", ".env.local"];

pub struct Variables {
    env: Environment,
    from_files: HashMap<String, FromFile>,
}

struct FromFile {
    value: String,
    file: Arc<Path>,
}

impl Variables {
    /// The first two rounds.
    pub fn at_start(env: &Environment) -> Self {
        let mut variables = Self {
            env: env.clone(),
            from_files: HashMap::new(),
        };
        for name in LOADED_BY_BUN {
            let path = env.cwd.join(name);
            let Ok(source) = env.read(&path) else {
                continue;
            };
            let file = Arc::from(path);
            for (name, value) in dotenv::parse_shell_like(source.text()) {
                if env.raw_var(name).is_none() {
                    variables.insert(name.to_owned(), value, &file);
                }
            }
        }
        variables
    }

    /// The third round: the `.env` of each folder fills what is still unset or empty.
    pub fn fill(&mut self, brand: &Brand, folders: &[&Path]) {
        for folder in folders {
            let path = folder.join(".env");
            let Ok(source) = self.env.read(&path) else {
                continue;
            };
            let file = Arc::from(path);
            for (name, value) in with_twins(brand, source.text()) {
                if self.get(&name).is_none() {
                    self.insert(name, value, &file);
                }
            }
        }
    }

    fn insert(&mut self, name: String, value: &str, file: &Arc<Path>) {
        let entry = FromFile {
            value: value.to_owned(),
            file: Arc::clone(file),
        };
        self.from_files.insert(name, entry);
    }

    /// A variable, even if it is empty.
    pub fn raw(&self, name: &str) -> Option<&str> {
        match self.from_files.get(name) {
            Some(entry) => Some(&entry.value),
            None => self.env.raw_var(name),
        }
    }

    /// A variable that is set and not empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.raw(name).filter(|value| !value.is_empty())
    }

    /// A variable that is a switch, if it is set.
    pub fn flag(&self, name: &str) -> Option<bool> {
        let value = self.get(name)?;
        Some(matches!(value, "1" | "Y" | "TRUE" | "YES" | "ON"))
    }

    /// The project's `.env` file that gave a variable its value, if one did.
    pub fn project_file_of(&self, name: &str) -> Option<&Path> {
        let file = &*self.from_files.get(name)?.file;
        let cwd = &self.env.cwd;
        let is_projects = file.starts_with(cwd) && !self.env.is_at_or_above_home(cwd);
        is_projects.then_some(file)
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.from_files
            .iter()
            .map(|(name, entry)| (name.as_str(), entry.value.as_str()))
            .chain(self.env.vars())
    }
}

/// The variables of one file as the program reads it. One with the brand's prefix also sets its
/// twin with `PI_`, and beats that twin's own line.
fn with_twins<'t>(brand: &Brand, text: &'t str) -> HashMap<String, &'t str> {
    let lines: Vec<(&str, &str)> = match brand.folders.late_files {
        LateFiles::SetVariablesOnly => dotenv::parse(text).collect(),
        LateFiles::MoveFolders => dotenv::parse_shell_like(text).collect(),
    };
    let mut variables = HashMap::new();
    for &(name, value) in &lines {
        variables.insert(name.to_owned(), value);
    }
    for &(name, value) in &lines {
        if let Some(rest) = name.strip_prefix(brand.variable_prefix) {
            variables.insert(format!("PI_{rest}"), value);
        }
    }
    variables
}
