//! All that differs between the two editions.

use std::sync::OnceLock;

use super::install::Install;
use crate::environment::{Edition, Environment};
use crate::model::{Node, Origin, Schema};

/// The release that edition 19 was recorded from.
pub const MODELLED_VERSION: &str = "19.54.0";

pub struct Profile {
    pub name: &'static str,
    /// The project folders that the launcher looks in. The user folders have the same names, but for the first.
    pub roots: &'static [&'static str],
    /// The id of the provider at priority 80, and its folder.
    pub second: (&'static str, &'static str),
    pub plugins_provider: &'static str,
    /// Home folders whose plugin registry is read before xcsh's own.
    pub other_registries: &'static [&'static str],
    /// The word in the names of that provider's toggles, as in `skills.enableClaudeUser`.
    pub toggle_word: &'static str,
    /// Whether the default of `disabledProviders` is empty.
    all_providers_on: bool,
    schema: OnceLock<Schema>,
}

static MANUAL: Profile = Profile {
    name: "manual",
    roots: &[".xcsh", ".claude", ".codex", ".gemini"],
    second: ("claude", ".claude"),
    plugins_provider: "claude-plugins",
    other_registries: &[".claude"],
    toggle_word: "Claude",
    all_providers_on: true,
    schema: OnceLock::new(),
};

static V19: Profile = Profile {
    name: "19",
    roots: &[".xcsh", ".codex", ".gemini"],
    second: ("xcsh", ".xcsh"),
    plugins_provider: "xcsh-plugins",
    other_registries: &[],
    toggle_word: "Xcsh",
    all_providers_on: false,
    schema: OnceLock::new(),
};

impl Profile {
    pub fn choose(env: &Environment, install: Option<&Install>) -> &'static Self {
        match env.options.edition {
            Some(Edition::V19) => &V19,
            None if install.is_some() => &V19,
            Some(Edition::Manual) | None => &MANUAL,
        }
    }

    /// Why this edition is the one modelled.
    pub fn reason(&self, env: &Environment, install: Option<&Install>) -> String {
        let chosen = match (env.options.edition, install) {
            (Some(_), _) => "set by --edition",
            (None, Some(_)) if env.options.install.is_some() => "given by --install",
            (None, Some(_)) => "xcsh is on PATH",
            (None, None) => "no xcsh on PATH",
        };
        match install
            .and_then(|install| install.version.as_deref())
            .filter(|version| *version != MODELLED_VERSION)
        {
            Some(other) => {
                format!("{chosen}; {other} is installed, {MODELLED_VERSION} is modelled")
            }
            None => chosen.to_owned(),
        }
    }

    pub fn schema(&'static self) -> &'static Schema {
        self.schema.get_or_init(|| {
            let mut rows = Schema::rows(include_str!("../../../resources/schemas/xcsh.json"));
            rows.retain(|row| row.edition.is_none_or(|edition| edition == self.name));
            if self.all_providers_on {
                let row = rows.iter_mut().find(|row| row.key == "disabledProviders");
                row.into_iter()
                    .for_each(|row| row.default = Some(Node::new(Vec::new(), Origin::default())));
            }
            Schema::new(rows)
        })
    }
}
