//! The variables that Gemini sees, and what they do to its settings.

use std::collections::HashMap;
use std::path::Path;

use super::{SCHEMA, home};
use crate::cascade::Loader;
use crate::environment::Environment;
use crate::formats::dotenv::{self, Expansion};
use crate::model::{KeyPath, Kind, Layer, LayerKind, Node, Origin, Role, Value};

pub const EXPANSION: Expansion = Expansion {
    bare: true,
    empty_takes_fallback: true,
};

/// All that an untrusted folder's `.env` may set.
const SIGN_IN: [&str; 4] = [
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
    "GOOGLE_CLOUD_PROJECT",
    "GOOGLE_CLOUD_LOCATION",
];

pub struct Variables {
    env: Environment,
    from_file: HashMap<String, String>,
}

impl Variables {
    pub fn of_process(env: &Environment) -> Self {
        Self {
            env: env.clone(),
            from_file: HashMap::new(),
        }
    }

    /// The process's variables, filled from the one `.env` file that Gemini reads.
    pub fn with_file(loader: &mut Loader, settings: &Node, trusted: bool) -> Self {
        let (env, home) = (loader.env, home(loader.env));
        let ignores_local = settings.truthy_at("advanced.ignoreLocalEnv");
        let candidates = |folder: &Path| {
            let plain = (!ignores_local || folder == home).then(|| folder.join(".env"));
            trusted
                .then(|| folder.join(".gemini/.env"))
                .into_iter()
                .chain(plain)
        };
        let mut variables = Self::of_process(env);
        let Some(path) = env
            .cwd
            .ancestors()
            .chain([home.as_path()])
            .flat_map(candidates)
            .find(|path| env.exists(path))
        else {
            return variables;
        };
        let about = if trusted {
            "The first .env found fills variables that are not set."
        } else {
            "In an untrusted folder, it may set only the four sign-in variables."
        };
        // The layer is given no text: a .env file is all secrets.
        let id = loader.add(
            Layer::new("dotenv", Role::Variables, about)
                .of_kind(LayerKind::Support)
                .at(&path),
        );
        let excluded: Vec<_> = settings
            .strings_at("advanced.excludedEnvVars")
            .filter(|_| !path.to_string_lossy().contains(".gemini"))
            .collect();
        if let Some(source) = loader
            .read(&path)
            .filter(|_| loader.report().layer(id).is_loaded())
        {
            let allowed = dotenv::parse_shell_like(source.text()).filter(|(name, _)| {
                (trusted || SIGN_IN.contains(name)) && !excluded.contains(name)
            });
            variables.from_file = allowed
                .map(|(name, value)| (name.to_owned(), value.to_owned()))
                .collect();
        }
        variables
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.env
            .raw_var(name)
            .or_else(|| self.from_file.get(name).map(String::as_str))
    }

    /// Expands every string, then turns strings into the booleans and numbers that the schema wants.
    pub fn resolve(&self, tree: &mut Node) -> Vec<(String, Node)> {
        let unset = EXPANSION.apply_to(tree, |name| self.get(name));
        tree.walk_mut(&mut convert);
        unset
    }

    /// The settings that variables beat.
    pub fn overrides(&self) -> Vec<(KeyPath, Node)> {
        let telemetry = SCHEMA
            .node(&KeyPath::dotted("telemetry"))
            .into_iter()
            .flat_map(|rows| rows.named_children())
            .map(|(name, _)| {
                let snake: String = name
                    .chars()
                    .flat_map(|c| {
                        c.is_uppercase()
                            .then_some('_')
                            .into_iter()
                            .chain([c.to_ascii_uppercase()])
                    })
                    .collect();
                (
                    format!("GEMINI_TELEMETRY_{snake}"),
                    format!("telemetry.{name}"),
                )
            });
        let named = [
            ("GEMINI_MODEL", "model.name"),
            ("GEMINI_SANDBOX", "tools.sandbox"),
        ]
        .map(|(name, key)| (name.to_owned(), key.to_owned()));
        let assignment = |(name, key): (String, String)| {
            let (key, text) = (
                KeyPath::dotted(&key),
                self.get(&name).filter(|text| !text.is_empty())?,
            );
            let is_switch = SCHEMA
                .setting(&key)
                .is_some_and(|setting| setting.takes(Kind::Boolean));
            let value = match text {
                "1" | "true" | "0" | "false" if is_switch => {
                    Value::Bool(matches!(text, "1" | "true"))
                }
                _ => text.into(),
            };
            Some((
                key,
                Node::new(value, Origin::default()).noted(format!("From ${name}.")),
            ))
        };
        named
            .into_iter()
            .chain(telemetry)
            .filter_map(assignment)
            .collect()
    }
}

fn convert(key: &KeyPath, node: &mut Node) {
    let Some((text, setting)) = node
        .as_str()
        .and_then(|text| Some((text, SCHEMA.setting(key)?)))
    else {
        return;
    };
    if setting.takes(Kind::String) {
        return;
    }
    let flag = text
        .to_lowercase()
        .parse()
        .ok()
        .filter(|_| setting.takes(Kind::Boolean))
        .map(Value::Bool);
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && setting.takes(Kind::Number))
        .map(Value::double);
    if let Some(value) = flag.or(number) {
        node.value = value;
    }
}
