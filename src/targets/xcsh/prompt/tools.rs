//! The tool list of a normal interactive start.

use super::super::discovery::Candidate;
use super::super::folders::Variables;
use crate::cascade::Loader;
use crate::model::{Capability, Node};

enum When {
    Always,
    /// Any of these settings is on.
    Setting(&'static [&'static str]),
    /// The Python mode is not this one.
    ModeIsNot(&'static str),
    HasHost,
    MayRecurse,
    AutoQa,
    HasImageKey,
}

use When::*;

const BACKGROUND: When = Setting(&["async.enabled", "bash.autoBackground.enabled"]);
const IMAGE_KEYS: [&str; 5] = [
    "OPENROUTER_API_KEY",
    "LITELLM_API_KEY",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
];

const TOOLS: &[(&str, &str, When)] = &[
    ("ast_grep", "AST Grep", Setting(&["astGrep.enabled"])),
    ("ast_edit", "AST Edit", Setting(&["astEdit.enabled"])),
    (
        "render_mermaid",
        "RenderMermaid",
        Setting(&["renderMermaid.enabled"]),
    ),
    ("ask", "Ask", Always),
    ("bash", "Bash", ModeIsNot("ipy-only")),
    ("debug", "Debug", Setting(&["debug.enabled"])),
    ("python", "Python", ModeIsNot("bash-only")),
    ("calc", "Calc", Setting(&["calc.enabled"])),
    ("ssh", "SSH", HasHost),
    ("edit", "Edit", Always),
    ("find", "Find", Setting(&["find.enabled"])),
    ("grep", "Grep", Setting(&["grep.enabled"])),
    ("lsp", "LSP", Setting(&["lsp.enabled"])),
    ("notebook", "Notebook", Setting(&["notebook.enabled"])),
    ("read", "Read", Always),
    ("display_image", "DisplayImage", Always),
    (
        "inspect_image",
        "InspectImage",
        Setting(&["inspect_image.enabled"]),
    ),
    ("puppeteer", "Puppeteer", Setting(&["browser.enabled"])),
    ("catalog_workflow_runner", "Catalog Workflow", Always),
    ("checkpoint", "Checkpoint", Setting(&["checkpoint.enabled"])),
    ("rewind", "Rewind", Setting(&["checkpoint.enabled"])),
    ("task", "Task", MayRecurse),
    ("cancel_job", "CancelJob", BACKGROUND),
    ("poll", "Poll", BACKGROUND),
    ("todo_write", "Todo Write", Setting(&["todo.enabled"])),
    ("web_search", "Web Search", Setting(&["web_search.enabled"])),
    (
        "search_tool_bm25",
        "SearchToolBm25",
        Setting(&["mcp.discoveryMode"]),
    ),
    ("write", "Write", Always),
    ("xcsh_api", "API", Always),
    ("set_presentation_profile", "SetPresentationProfile", Always),
    ("exit_plan_mode", "ExitPlanMode", Always),
    ("resolve", "Resolve", Setting(&["astEdit.enabled"])),
    ("report_tool_issue", "Report Tool Issue", AutoQa),
    ("generate_image", "GenerateImage", HasImageKey),
];

pub fn label(name: &str) -> &'static str {
    TOOLS
        .iter()
        .find(|tool| tool.0 == name)
        .map_or("", |tool| tool.1)
}

pub fn list(loader: &Loader, found: &[Candidate], process: &Variables) -> Vec<String> {
    if let Some(given) = &loader.env.options.tools {
        return given.clone();
    }
    let settings = &loader.report().effective;
    let mode = match process.get("PI_PY").map(str::to_lowercase).as_deref() {
        Some("0" | "bash") => "bash-only",
        Some("1" | "py") => "ipy-only",
        Some("mix" | "both") => "both",
        _ => settings.str_at("python.toolMode").unwrap_or("both"),
    };
    let present = |when: &When| match when {
        Always => true,
        Setting(keys) => keys.iter().any(|key| settings.truthy_at(key)),
        ModeIsNot(excluded) => mode != *excluded,
        HasHost => found
            .iter()
            .any(|candidate| candidate.is_active(Capability::Ssh)),
        MayRecurse => settings.at("task.maxRecursionDepth").and_then(Node::as_int) != Some(0),
        AutoQa => settings.truthy_at("dev.autoqa") || process.flag("PI_AUTO_QA"),
        HasImageKey => IMAGE_KEYS.iter().any(|name| process.get(name).is_some()),
    };
    TOOLS
        .iter()
        .filter(|tool| present(&tool.2))
        .map(|tool| tool.0.to_owned())
        .collect()
}
