//! Puts together one start of an agent: the files that it sees, its variables and its arguments.
//! What all agents share is here, and each recipe in [`super::agents`] adds the rest.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::agents::Recipe;
use super::job::{Goal, Job};
use super::programs;
use super::sandbox::Sandbox;
use super::view::View;
use crate::environment::Environment;
use crate::environment::git::{self, Checkout};
use crate::formats::dotenv;
use crate::model::{Capability, Item, KeyPath, Report};

/// The key that every agent is given.
pub const MADE_UP_KEY: &str = "made-up-key";

/// A throw-away folder for the files that whyconf hands to the agent, and for its own.
const SCRATCH: &str = "/tmp/whyconf-sandbox";

/// The user's variables that every agent is given.
const COMMON_VARIABLES: &[&str] = &["PATH", "LANG", "LC_ALL", "SHELL", "TZ", "USER", "LOGNAME"];

/// A variable with one of these words in its name may hold a credential, steer the connection,
/// start a program, or belong to a session that whyconf was started from.
const RISKY_WORDS: &[&str] = &[
    "ACCOUNT",
    "AUTH",
    "BEDROCK",
    "CERT",
    "COMMAND",
    "COOKIE",
    "CREDENTIAL",
    "CREDENTIALS",
    "ENDPOINT",
    "ENTRYPOINT",
    "FOUNDRY",
    "HEADERS",
    "KEY",
    "PASSPHRASE",
    "PASSWORD",
    "PORT",
    "PROXY",
    "SANDBOX",
    "SECRET",
    "SESSION",
    "SOCKET",
    "TOKEN",
    "URL",
    "VERTEX",
    "VERTEXAI",
];

/// The files of variables that an agent, or Bun below it, may load from a project.
const ENV_FILES: &[&str] = &[
    ".env",
    ".env.local",
    ".env.development",
    ".env.development.local",
    ".env.production",
    ".env.production.local",
];

/// A server's argument with one of these extensions is a script.
const SCRIPT_EXTENSIONS: &[&str] = &["js", "mjs", "cjs", "ts", "py", "rb", "sh", "jar"];

/// Why the agent is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// To send its request.
    Record,
    /// The same, with its local MCP servers running.
    RecordWithServers,
    /// To say how it is configured, so as little as possible is overridden.
    Ask,
}

pub struct Launch<'a> {
    pub env: &'a Environment,
    /// The prediction, unmasked and without any what-if.
    pub report: &'a Report,
    pub purpose: Purpose,
    pub view: View,
    pub arguments: Vec<OsString>,
    recipe: &'static Recipe,
    sandbox: &'a Sandbox,
    variables: BTreeMap<String, OsString>,
}

impl<'a> Launch<'a> {
    pub fn new(
        recipe: &'static Recipe,
        env: &'a Environment,
        report: &'a Report,
        sandbox: &'a Sandbox,
        purpose: Purpose,
    ) -> Self {
        let mut launch = Self {
            env,
            report,
            purpose,
            view: View::new(env),
            arguments: Vec::new(),
            recipe,
            sandbox,
            variables: BTreeMap::new(),
        };
        launch.set_common_variables();
        launch.show_project();
        if purpose == Purpose::RecordWithServers {
            launch.show_servers();
        }
        launch
    }

    /// Starts `program` with the arguments that the recipe has added, and then `last_arguments`.
    pub fn into_job(mut self, program: &Path, last_arguments: &[&str], goal: Goal) -> (View, Job) {
        self.add_arguments(last_arguments);
        let job = Job {
            program: program.into(),
            arguments: self.arguments,
            variables: self.variables,
            folder: self.env.started_in.clone().into(),
            goal,
        };
        (self.view, job)
    }

    pub fn stub_url(&self) -> String {
        self.sandbox.url()
    }

    pub fn add_arguments(&mut self, arguments: &[&str]) {
        self.arguments.extend(arguments.iter().map(OsString::from));
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.to_owned(), value.into());
    }

    /// Points a variable at the throw-away folder that stands for `folder`.
    pub fn set_folder(&mut self, name: &str, folder: &Path) {
        self.view.empty_folder(folder);
        self.set(name, self.sandbox.inside(folder));
    }

    /// The agent's temporary folder, as the agent spells it.
    pub fn scratch_folder(&self) -> PathBuf {
        self.sandbox.inside(Path::new(SCRATCH))
    }

    /// Makes a throw-away file for the agent, and returns the path by which it finds it.
    pub fn hand_over(&mut self, name: &str, content: impl Into<Vec<u8>>) -> PathBuf {
        self.view.stand_in(&Path::new(SCRATCH).join(name), content);
        self.scratch_folder().join(name)
    }

    /// Puts a throw-away folder in the place of one of the agent's own. It holds copies of the
    /// files in `copied`, and shows the entries in `shown` and all Markdown files.
    pub fn own_folder(&mut self, folder: &Path, copied: &[&str], shown: &[&str]) {
        self.view.empty_folder(folder);
        for name in copied {
            self.view.copy(&folder.join(name));
        }
        for name in shown {
            self.view.show_with_links(&folder.join(name));
        }
        for entry in self.env.list_unsorted(folder) {
            if entry.name.ends_with(".md") {
                self.view.show(&entry.path);
            }
        }
    }

    /// Shows the agent's machine-wide folder, from below `WHYCONF_SYSTEM_ROOT` if that is set.
    pub fn show_system_folder(&mut self, folder: &str) {
        let source = self.env.system_path(folder);
        if self.env.has_system_root() {
            self.view.show_as(&source, Path::new(folder));
        } else {
            self.view.show_with_links(&source);
        }
    }

    /// Gives the agent a `.env` file with only the variables that it would be given anyway.
    pub fn filter_env_file(&mut self, path: &Path) {
        if !self.env.is_file(path) {
            return;
        }
        let mut kept = String::new();
        if let Ok(source) = self.env.read(path) {
            for line in source.text().lines() {
                if dotenv::parse_shell_like(line).any(|(name, _)| self.is_own_variable(name)) {
                    kept += &format!("{line}\n");
                }
            }
        }
        self.view.stand_in_for_secret(path, kept);
    }

    /// Shows which of `markers` lie in `start` and above it, but not what is in them. An agent finds
    /// the root of a project by these.
    pub fn show_root_markers(&mut self, start: &Path, markers: &[&str]) {
        for folder in start.ancestors() {
            for marker in markers {
                let path = folder.join(marker);
                self.view.show_that_it_exists(&path);
                // Without this, a `.git` folder marks less.
                self.view.show_that_it_exists(&path.join("HEAD"));
            }
        }
    }

    /// Whether the agent is predicted not to start because of `key`, a part of it or its table.
    /// An override would hide that from the agent, which checks only the value that wins.
    pub fn is_refused(&self, key: &str) -> bool {
        let key = KeyPath::dotted(key);
        let fatal = self.report.diagnostics.iter().filter(|it| it.fatal);
        let mut refused = fatal.filter_map(|problem| problem.key.as_ref());
        refused.any(|refused| refused.starts_with(&key) || key.starts_with(refused))
    }

    /// The servers that are to stay off: all of them, or else those that need the network.
    pub fn servers_to_stop(&self) -> Vec<&'a Item> {
        let starts_local = self.purpose == Purpose::RecordWithServers;
        active_servers(self.report)
            .filter(|server| !(starts_local && is_local(server)))
            .collect()
    }

    fn is_own_variable(&self, name: &str) -> bool {
        let prefixes = self.recipe.variable_prefixes;
        prefixes.iter().any(|prefix| name.starts_with(prefix)) && !is_risky_variable(name)
    }

    fn set_common_variables(&mut self) {
        for (name, value) in self.env.vars() {
            if COMMON_VARIABLES.contains(&name) || self.is_own_variable(name) {
                self.set(name, value);
            }
        }
        self.set_folder("HOME", &self.env.home);
        self.set_folder("TMPDIR", Path::new(SCRATCH));
        self.set("TERM", "xterm-256color");
        // Agents run `git status`, which would write the index and start a file monitor.
        self.set("GIT_OPTIONAL_LOCKS", "0");
        self.set("GIT_CONFIG_COUNT", "1");
        self.set("GIT_CONFIG_KEY_0", "core.fsmonitor");
        self.set("GIT_CONFIG_VALUE_0", "false");
        // The user's git configuration may hold tokens, and only its list of ignored files matters.
        if let Ok(ignored) = self.env.read_bytes(&git::global_ignore_file(self.env)) {
            let default_place = self.env.home.join(".config/git/ignore");
            self.view.stand_in(&default_place, ignored);
        }
        self.view.hide(&self.env.home.join(".gitconfig"));
    }

    fn show_project(&mut self) {
        let env = self.env;
        let mut folders: Vec<PathBuf> = env.cwd.ancestors().map(Path::to_owned).collect();
        if let Some(checkout) = Checkout::containing(env, &env.cwd)
            && self.view.may_show(&checkout.root)
        {
            self.view.show(&checkout.root);
            // A `.git` file can name any folder, so it has to look like git's.
            for folder in [checkout.common_dir(env), checkout.git_dir.clone()] {
                if env.is_file(&folder.join("HEAD")) {
                    self.view.show(&folder);
                }
            }
            folders.push(checkout.main_root(env));
        }
        for folder in [&env.cwd, &env.started_in] {
            if self.view.may_show(folder) {
                self.view.show(folder);
            } else if folder.parent().is_some() {
                self.view.empty_folder(folder);
            }
        }
        for folder in folders {
            for name in self.recipe.project_names {
                let path = folder.join(name);
                // In the home folder, the dotted names are the agents' own folders. A link may be
                // a stranger's, and is followed only as far as the prediction follows it.
                let is_own_folder = env.is_home(&folder) && name.starts_with('.');
                if !is_own_folder && !env.is_link(&path) {
                    self.view.show(&path);
                }
            }
            for name in ENV_FILES {
                self.filter_env_file(&folder.join(name));
            }
        }
    }

    /// Shows the programs of the local servers. The folders that they are told to work on are
    /// empty, and no other file that they name is there.
    fn show_servers(&mut self) {
        let env = self.env;
        for server in active_servers(self.report) {
            let Some(definition) = &server.definition else {
                continue;
            };
            if let Some(command) = definition.str_at("command") {
                let program = env
                    .find_program(&[command])
                    .unwrap_or_else(|| env.expand(command, &env.cwd));
                if is_executable(env, &program) {
                    programs::show_program(&mut self.view, env, &program);
                }
            }
            for argument in definition.strings_at("args") {
                let path = env.expand(argument, &env.cwd);
                let real = env.real(&path);
                let extension = real.extension().and_then(|extension| extension.to_str());
                if extension.is_some_and(|extension| SCRIPT_EXTENSIONS.contains(&extension)) {
                    programs::show_program(&mut self.view, env, &path);
                } else if env.is_dir(&path) {
                    self.view.make_room_for(&path);
                }
            }
        }
        // What `npx` has fetched before can run without the network.
        for cache in [".npm/_npx", ".npm/_cacache"] {
            self.view.show(&env.home.join(cache));
        }
        self.set("npm_config_offline", "true");
    }
}

pub fn is_risky_variable(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.split('_').any(|word| RISKY_WORDS.contains(&word))
}

pub fn active_servers(report: &Report) -> impl Iterator<Item = &Item> {
    let items = report.items.iter();
    items.filter(|item| item.capability == Capability::Mcps && item.is_active())
}

/// Whether a server is a program, and not an address.
pub fn is_local(server: &Item) -> bool {
    let definition = server.definition.as_ref();
    definition.is_some_and(|definition| definition.get("command").is_some())
}

fn is_executable(env: &Environment, path: &Path) -> bool {
    let permissions = env.stat(path).ok().and_then(|stat| stat.permissions);
    env.is_file(path) && permissions.is_some_and(|permissions| permissions.mode & 0o111 != 0)
}
