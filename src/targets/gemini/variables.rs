//! The variables that Gemini sees, and what they do to its settings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{SCHEMA, home};
use crate::cascade::Loader;
use crate::discover::Launcher;
use crate::environment::{Environment, paths};
use crate::formats::dotenv::{self, Expansion};
use crate::model::{KeyPath, Kind, Layer, LayerKind, Node, Origin, Role, Value};

pub const EXPANSION: Expansion = Expansion {
    bare: true,
    empty_takes_fallback: true,
};

/// All that an untrusted folder's `.env` may set.
pub const SIGN_IN: [&str; 4] = [
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_CLOUD_PROJECT",
    "GOOGLE_CLOUD_LOCATION",
];

/// Each variable that beats a key. Of two for one key, the later wins.
const OVERRIDES: [(&str, &str); 12] = [
    ("GEMINI_MODEL", "model.name"),
    ("GEMINI_SANDBOX", "tools.sandbox"),
    ("GEMINI_TELEMETRY_ENABLED", "telemetry.enabled"),
    ("GEMINI_TELEMETRY_TARGET", "telemetry.target"),
    ("OTEL_EXPORTER_OTLP_ENDPOINT", "telemetry.otlpEndpoint"),
    ("GEMINI_TELEMETRY_OTLP_ENDPOINT", "telemetry.otlpEndpoint"),
    ("GEMINI_TELEMETRY_OTLP_PROTOCOL", "telemetry.otlpProtocol"),
    ("GEMINI_TELEMETRY_TRACES_ENABLED", "telemetry.traces"),
    ("GEMINI_TELEMETRY_LOG_PROMPTS", "telemetry.logPrompts"),
    ("GEMINI_TELEMETRY_OUTFILE", "telemetry.outfile"),
    ("GEMINI_TELEMETRY_USE_COLLECTOR", "telemetry.useCollector"),
    ("GEMINI_TELEMETRY_USE_CLI_AUTH", "telemetry.useCliAuth"),
];

pub struct Variables {
    env: Environment,
    /// The one `.env` file that Gemini reads.
    file: Option<PathBuf>,
    from_file: HashMap<String, String>,
}

impl Variables {
    pub fn of_process(env: &Environment) -> Self {
        Self {
            env: env.clone(),
            file: None,
            from_file: HashMap::new(),
        }
    }

    /// The variables of the process, filled up from a `.env` file.
    pub fn with_file(loader: &mut Loader, settings: &Node, is_trusted: bool) -> Self {
        let mut variables = Self::of_process(loader.env);
        let Some(path) = find_file(loader.env, settings, is_trusted) else {
            return variables;
        };
        let about = if is_trusted {
            "The first .env found fills variables that are not set."
        } else {
            "In an untrusted folder, it may set only the four sign-in variables."
        };
        // The layer is given no text, because a .env file is all secrets.
        let layer = Layer::new("dotenv", Role::Variables, about).of_kind(LayerKind::Support);
        let id = loader.add(layer.at(&path));
        if !loader.report().layer(id).is_loaded() {
            return variables;
        }
        let Some(source) = loader.read(&path) else {
            return variables;
        };

        let is_geminis_own = paths::text_of(&path).contains(".gemini");
        let excluded: Vec<&str> = settings.strings_at("advanced.excludedEnvVars").collect();
        for (name, value) in dotenv::parse_shell_like(source.text()) {
            let is_excluded = !is_geminis_own && excluded.contains(&name);
            if !is_excluded && (is_trusted || SIGN_IN.contains(&name)) {
                variables.from_file.insert(name.into(), value.into());
            }
        }
        variables.file = Some(path);
        variables
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        let from_file = self.from_file.get(name).map(String::as_str);
        self.env.raw_var(name).or(from_file)
    }

    /// The `.env` file, if that is where a variable has its value from.
    pub fn file_of(&self, name: &str) -> Option<&Path> {
        if self.env.raw_var(name).is_some() || !self.from_file.contains_key(name) {
            return None;
        }
        self.file.as_deref()
    }

    /// The surroundings of the hooks and servers that Gemini starts.
    pub fn launcher(&self) -> Launcher<'_> {
        let mut launcher = Launcher::new(&self.env);
        for (name, value) in &self.from_file {
            if self.env.raw_var(name).is_none() {
                launcher = launcher.with_variable(name, value);
            }
        }
        launcher
    }

    /// Expands every string, and then turns strings into the switches and numbers that the schema
    /// wants. Gives each variable that is not set, with the value that uses it.
    pub fn resolve(&self, tree: &mut Node) -> Vec<(String, Node)> {
        let unset = EXPANSION.apply_to(tree, |name| self.get(name));
        tree.walk_mut(&mut convert_string);
        unset
    }

    /// The settings that variables beat.
    pub fn overrides(&self) -> Vec<(KeyPath, Node)> {
        let mut assignments = Vec::new();
        for (name, key) in OVERRIDES {
            let Some(text) = self.get(name).filter(|text| !text.is_empty()) else {
                continue;
            };
            let key = KeyPath::dotted(key);
            let value = Node::new(value_of_variable(&key, text), Origin::default());
            assignments.push((key, value.noted(format!("From ${name}."))));
        }
        assignments
    }
}

/// The first `.env` on the way up from the current folder, or else the one in the home folder.
fn find_file(env: &Environment, settings: &Node, is_trusted: bool) -> Option<PathBuf> {
    let home = home(env);
    let ignores_local = settings.truthy_at("advanced.ignoreLocalEnv");
    for folder in env.cwd.ancestors().chain([home.as_path()]) {
        let own = folder.join(".gemini/.env");
        if is_trusted && env.exists(&own) {
            return Some(own);
        }
        let plain = folder.join(".env");
        if (!ignores_local || folder == home) && env.exists(&plain) {
            return Some(plain);
        }
    }
    None
}

fn value_of_variable(key: &KeyPath, text: &str) -> Value {
    let Some(row) = SCHEMA.setting(key).filter(|row| row.takes(Kind::Boolean)) else {
        return text.into();
    };
    match text {
        "1" | "true" => Value::Bool(true),
        "0" | "false" => Value::Bool(false),
        _ if row.takes(Kind::String) => text.into(),
        _ => Value::Bool(false),
    }
}

fn convert_string(key: &KeyPath, node: &mut Node) {
    let Some(text) = node.as_str() else {
        return;
    };
    let Some(row) = SCHEMA.setting(key).filter(|row| !row.takes(Kind::String)) else {
        return;
    };
    if row.takes(Kind::Boolean)
        && let Ok(switch) = text.to_lowercase().parse()
    {
        node.value = Value::Bool(switch);
    } else if row.takes(Kind::Number)
        && let Ok(number) = text.trim().parse::<f64>()
        && number.is_finite()
    {
        node.value = Value::double(number);
    }
}
