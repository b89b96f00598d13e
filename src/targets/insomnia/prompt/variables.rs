//! What the instruction's template can print.

use crate::cascade::Loader;
use crate::environment::paths::text_of;
use crate::model::{KeyPath, Node};
use crate::targets::insomnia::SCHEMA;
use crate::targets::insomnia::templates::Variables;

const TOOLS: [&str; 15] = [
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "ListPods",
    "Read",
    "ReadPodOutput",
    "SendToPod",
    "SpawnPod",
    "StopPod",
    "TaskCreate",
    "TaskGet",
    "TaskList",
    "TaskUpdate",
    "Write",
];

/// These come with a `[memory]` section.
const MEMORY_TOOLS: [&str; 5] = [
    "KnowledgeQuery",
    "MemoryEdit",
    "MemoryQuery",
    "MemoryRead",
    "MemoryWrite",
];

pub fn of_instruction(loader: &Loader) -> Variables {
    let env = loader.env;
    let settings = &loader.report().effective;
    let now = |format| env.now.strftime(format).to_string();
    let mut tools = match &env.options.tools {
        Some(given) => given.clone(),
        None => default_tools(settings),
    };
    tools.sort();
    Variables::from([
        ("date".into(), now("%Y-%m-%d").into()),
        ("time".into(), now("%H:%M:%S").into()),
        ("datetime".into(), now("%Y-%m-%dT%H:%M:%SZ").into()),
        ("cwd".into(), text_of(&env.cwd).into()),
        ("language".into(), language(settings).into()),
        ("tools".into(), tools.into()),
    ])
}

fn default_tools(settings: &Node) -> Vec<String> {
    let mut tools = TOOLS.to_vec();
    if settings.get("memory").is_some() {
        tools.extend(MEMORY_TOOLS);
    }
    tools.into_iter().map(str::to_owned).collect()
}

/// A blank language counts as the default one.
fn language(settings: &Node) -> Option<&str> {
    let key = "worker.language";
    let written = settings.str_at(key).unwrap_or_default().trim();
    if !written.is_empty() {
        return Some(written);
    }
    let default = SCHEMA.setting(&KeyPath::dotted(key))?.default.as_ref();
    default?.as_str()
}
