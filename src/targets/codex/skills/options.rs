//! A skill's `agents/openai.yaml`, which can hide it from the model or keep it from Codex.

use std::path::Path;

use crate::environment::{Environment, paths};
use crate::model::{Dialect, Node};
use crate::targets::in_passing;

const CODEX: [&str; 2] = ["codex", "CODEX"];
const OTHER_PRODUCTS: [&str; 4] = ["chatgpt", "CHATGPT", "atlas", "ATLAS"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everyone,
    /// It is left out of the prompt, so only the user can call it.
    UserOnly,
    /// The file would hide it from the model, but has a fault, so Codex ignores all of the file.
    EveryoneByMistake,
    OtherProducts,
}

pub fn reach(env: &Environment, skill_file: &Path) -> Reach {
    let file = paths::folder_of(skill_file).join("agents/openai.yaml");
    let Some(options) = in_passing::read(env, &file, Dialect::YAML) else {
        return Reach::Everyone;
    };
    let wants_hiding = options.bool_at("policy.allow_implicit_invocation") == Some(false);
    let products: Vec<&str> = options.strings_at("policy.products").collect();
    let is_known = |product| CODEX.contains(product) || OTHER_PRODUCTS.contains(product);
    let is_a_section = |value: &Node| value.is_table() || value.is_null();
    let is_sound =
        products.iter().all(is_known) && options.get("interface").is_none_or(is_a_section);
    let is_for_codex = products.is_empty() || products.iter().any(|it| CODEX.contains(it));

    if is_sound && !is_for_codex {
        Reach::OtherProducts
    } else if !wants_hiding {
        Reach::Everyone
    } else if is_sound {
        Reach::UserOnly
    } else {
        Reach::EveryoneByMistake
    }
}
