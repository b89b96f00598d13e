//! Where xcsh keeps things, and the variables that it sees.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::environment::{Environment, paths};
use crate::formats::dotenv;

pub struct Folders {
    /// `~/.xcsh`, or what `PI_CONFIG_DIR` renames it to.
    pub root: PathBuf,
    /// That name.
    pub config_name: String,
    /// The folder of `config.yml`.
    pub agent: PathBuf,
    pub database: PathBuf,

    /// What Bun loads from `.env` files before xcsh starts.
    early: HashMap<String, String>,
}

/// Started in the home folder, xcsh moves to a temporary one.
pub fn instead_of_home(env: &Environment) -> Option<PathBuf> {
    if !env.is_home(&env.cwd) {
        return None;
    }
    let own = env.home.join("tmp");
    if env.is_dir(&own) {
        return Some(own);
    }
    Some(
        env.path_var("TMPDIR")
            .unwrap_or_else(|| env.system_path("/tmp")),
    )
}

impl Folders {
    pub fn new(env: &Environment) -> Self {
        let mut early = HashMap::new();
        for name in [".env", ".env.development", ".env.local"] {
            if let Ok(source) = env.read(&env.cwd.join(name)) {
                early.extend(
                    dotenv::parse_shell_like(source.text())
                        .map(|(name, value)| (name.to_owned(), value.to_owned())),
                );
            }
        }
        let var = |name| {
            env.raw_var(name)
                .or(early.get(name).map(String::as_str))
                .filter(|value| !value.is_empty())
        };
        let config_name = var("PI_CONFIG_DIR")
            .unwrap_or(".xcsh")
            .trim_start_matches('/')
            .to_owned();
        let root = paths::normalize(&env.home.join(&config_name));
        let agent = var("PI_CODING_AGENT_DIR").map_or_else(
            || root.join("agent"),
            |moved| paths::normalize(&env.cwd.join(moved)),
        );
        let data = var("XDG_DATA_HOME").map(|data| env.cwd.join(data).join("xcsh"));
        let data = data.filter(|data| agent == root.join("agent") && env.exists(data));
        let database = data.as_ref().unwrap_or(&agent).join("agent.db");
        Self {
            root,
            config_name,
            agent,
            database,
            early,
        }
    }

    pub fn config(&self) -> PathBuf {
        self.agent.join("config.yml")
    }

    /// The native provider's user folder, which `PI_CODING_AGENT_DIR` does not move.
    pub fn native_user(&self) -> PathBuf {
        self.root.join("agent")
    }

    /// The environment once xcsh has filled it from its own `.env` files.
    pub fn variables(&self, env: &Environment) -> Variables {
        let mut filled = self.early.clone();
        filled.retain(|name, _| env.raw_var(name).is_none());
        for folder in [&env.cwd, &self.agent, &self.root, &env.home] {
            let Ok(source) = env.read(&folder.join(".env")) else {
                continue;
            };
            let mut own: HashMap<_, _> = dotenv::parse(source.text())
                .map(|(name, value)| (name.to_owned(), value))
                .collect();
            let twins: Vec<_> = own
                .iter()
                .filter_map(|(name, value)| {
                    Some((format!("PI_{}", name.strip_prefix("XCSH_")?), *value))
                })
                .collect();
            own.extend(twins);
            for (name, value) in own {
                if env.var(&name).is_none() && filled.get(&name).is_none_or(String::is_empty) {
                    filled.insert(name, value.to_owned());
                }
            }
        }
        Variables {
            filled,
            env: env.clone(),
        }
    }
}

pub struct Variables {
    filled: HashMap<String, String>,
    env: Environment,
}

impl Variables {
    /// A variable, even if it is empty.
    pub fn raw(&self, name: &str) -> Option<&str> {
        self.filled
            .get(name)
            .map(String::as_str)
            .or_else(|| self.env.raw_var(name))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.raw(name).filter(|value| !value.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        matches!(self.get(name), Some("1" | "Y" | "TRUE" | "YES" | "ON"))
    }

    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.filled
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .chain(self.env.vars())
    }
}
