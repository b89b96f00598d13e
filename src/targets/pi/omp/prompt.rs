//! How omp puts its prompt together.
//!
//! It is a list of blocks that are rendered apart: the main template, a warning if the computer
//! tool is on, the facts of the project, and a pointer to the only repository below the working
//! folder. With a `SYSTEM.md`, the custom template is the main one, and takes over the context
//! files.

use serde_json::{Value as Json, json};

use super::has_eval;
use crate::environment::FileKind;
use crate::model::{Capability, Node, Part, PartKind};
use crate::targets::pi::prompt::When::{Always, MayDelegate, On, Test};
use crate::targets::pi::prompt::{BlankLines, Composer, NestedFiles, PromptRules, Template, Tool};

pub const RULES: PromptRules = PromptRules {
    templates: &[
        DEFAULT.path,
        CUSTOM.path,
        PROJECT.path,
        MEMORY.path,
        COMPUTER.path,
        REPOSITORY.path,
        DEFAULT_TONE.path,
        FRIENDLY_TONE.path,
        PRAGMATIC_TONE.path,
    ],
    blank_lines: BlankLines::DropRuns,
    prints_discovered_system_prompt: false,
    nested_files: NestedFiles {
        setting: Some("includeWorkspaceTree"),
        obeys_ignore_files: true,
        skipped_folders: &["build", "coverage", "dist", "node_modules", "target"],
    },
    compose,
};

const DEFAULT: Template = Template {
    path: "system/system-prompt.md",
    outline: include_str!("../../../../resources/prompts/omp/default.hbs"),
    is_required: true,
};
const CUSTOM: Template = Template {
    path: "system/custom-system-prompt.md",
    outline: include_str!("../../../../resources/prompts/omp/custom.hbs"),
    is_required: true,
};
const PROJECT: Template = minor(
    "system/project-prompt.md",
    include_str!("../../../../resources/prompts/omp/project.hbs"),
);
const MEMORY: Template = minor(
    "memories/read-path.md",
    "[omp's own text: how to use its memory]\n{{memory_summary}}\n\n{{learned}}",
);
const COMPUTER: Template = minor(
    "system/computer-safety.md",
    "[omp's own text: how to use the computer safely]",
);
const REPOSITORY: Template = minor(
    "system/active-repo-context.md",
    "[omp's own text: the repository is {{relativeRepoRoot}}]",
);
const TONE: &str = "[omp's own text: its personality]";
const DEFAULT_TONE: Template = minor("system/personalities/default.md", TONE);
const FRIENDLY_TONE: Template = minor("system/personalities/friendly.md", TONE);
const PRAGMATIC_TONE: Template = minor("system/personalities/pragmatic.md", TONE);

const fn minor(path: &'static str, outline: &'static str) -> Template {
    Template {
        path,
        outline,
        is_required: false,
    }
}

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    Tool("read", "Read", Always),
    Tool("security_scan", "Security Scan", On("security.enabled")),
    Tool("bash", "Bash", On("bash.enabled")),
    Tool("edit", "Edit", Always),
    Tool("ast_grep", "AST Grep", On("astGrep.enabled")),
    Tool("ast_edit", "AST Edit", On("astEdit.enabled")),
    Tool("ask", "Ask", On("ask.enabled")),
    Tool("debug", "Debug", On("debug.enabled")),
    Tool("eval", "Eval", Test(|composer| has_eval(&composer.settings))),
    Tool("github", "GitHub", On("github.enabled")),
    Tool("glob", "Glob", On("glob.enabled")),
    Tool("grep", "Grep", On("grep.enabled")),
    Tool("lsp", "LSP", On("lsp.enabled")),
    Tool("checkpoint", "Checkpoint", On("checkpoint.enabled")),
    Tool("rewind", "Rewind", On("checkpoint.enabled")),
    Tool("context_notes", "Context Notes", On("compaction.experimentalContextManagement")),
    Tool("new_context", "New Context", On("compaction.experimentalContextManagement")),
    Tool("task", "Task", MayDelegate),
    Tool("hub", "Hub", MayDelegate),
    Tool("todo", "Todo", On("todo.enabled")),
    Tool("web_search", "Web Search", On("web_search.enabled")),
    Tool("write", "Write", Always),
    Tool("memory_edit", "Memory Edit", Test(|composer| memory_backend(composer) == "mnemopi")),
    Tool("retain", "Retain", Test(has_memory_service)),
    Tool("recall", "Recall", Test(has_memory_service)),
    Tool("reflect", "Reflect", Test(has_memory_service)),
    Tool("learn", "Learn", Test(can_learn)),
    Tool("manage_skill", "Manage Skill", On("autolearn.enabled")),
];

/// With `tools.xdev` on, the model reaches these by writing to a path, and not by calling them.
const DEVICES: [&str; 12] = [
    "security_scan",
    "ast_grep",
    "ast_edit",
    "debug",
    "github",
    "lsp",
    "checkpoint",
    "rewind",
    "memory_edit",
    "retain",
    "recall",
    "reflect",
];

fn memory_backend<'c>(composer: &'c Composer) -> &'c str {
    composer.settings.str_at("memory.backend").unwrap_or("off")
}

fn has_memory_service(composer: &Composer) -> bool {
    matches!(memory_backend(composer), "hindsight" | "mnemopi")
}

fn can_learn(composer: &Composer) -> bool {
    let has_memory = has_memory_service(composer) || memory_backend(composer) == "local";
    has_memory && composer.settings.truthy_at("autolearn.enabled")
}

fn compose(composer: &mut Composer) {
    if composer.is_nulled() {
        return;
    }
    let custom = composer.files.system();
    let is_custom = custom.is_some();
    let tools = composer.tools(TOOLS);
    let mut data = Json::Object(serde_json::Map::new());
    for group in [
        users_variables(composer, Vec::from_iter(custom), &tools),
        tool_variables(composer, &tools),
        setting_variables(composer, &tools),
    ] {
        if let (Json::Object(all), Json::Object(group)) = (&mut data, group) {
            all.extend(group);
        }
    }

    add_rendered(composer, if is_custom { CUSTOM } else { DEFAULT }, &data);
    if data["computerEnabled"] == true {
        add_rendered(composer, COMPUTER, &data);
    }
    if is_custom {
        data["contextFiles"] = json!([]);
        data["appendPrompt"] = json!("");
    }
    add_rendered(composer, PROJECT, &data);
    if let Some(name) = only_repository_below(composer) {
        add_rendered(composer, REPOSITORY, &json!({ "relativeRepoRoot": name }));
    }

    composer.note(
        "Known only at run time, and left out: omp's built-in rules, the tools and instructions of \
         MCP servers and extensions, and a GPU that is not in omp's cache. Some models get other \
         wording about tools and delegation. The date and the folder go into the first user \
         message.",
    );
    if !composer
        .settings
        .items_at("workspace.additionalDirectories")
        .is_empty()
    {
        composer.note(
            "The folders in workspace.additionalDirectories add their context files too, which \
             whyconf does not model.",
        );
    }
}

fn add_rendered(composer: &mut Composer, template: Template, data: &Json) {
    let parts = composer.render(template, data);
    composer.add_block(parts);
}

/// The variables that hold the user's own text.
fn users_variables(composer: &mut Composer, custom: Vec<Part>, tools: &[String]) -> Json {
    let appended = appended_text(composer);
    let mut printed = vec![composer.blocks(&custom), composer.blocks(&appended)];
    for file in composer.context_files() {
        printed.push(composer.blocks(&file.context_parts()));
    }
    // Without a custom prompt, this hides the rules that it holds, although it is never printed.
    if custom.is_empty()
        && let Some(file) = composer.found.active(Capability::SystemPrompt).next()
    {
        printed.push(composer.blocks(&file.context_parts()));
    }

    let has_skills = composer.found.active(Capability::Skills).next().is_some();
    let is_skillful = composer.settings.truthy_at("skillful");
    if has_skills && !is_skillful {
        composer.note("Skills are left out, because skillful is off.");
    }
    let offers_skills = has_skills && is_skillful && composer.can_read_skills(tools);
    let skills = if offers_skills {
        composer.skills_variable(|_| None)
    } else {
        Vec::new()
    };
    let personality = if custom.is_empty() {
        personality(composer)
    } else {
        Vec::new()
    };
    json!({
        "customPrompt": composer.slots.add(custom),
        "appendPrompt": composer.slots.add(appended),
        "personality": composer.slots.add(personality),
        "contextFiles": composer.context_files_variable(),
        "agentsMdSearch": composer.nested_files_variable(),
        "skills": skills,
        "hasSkillUriAccess": offers_skills,
        "alwaysApplyRules": composer.always_apply_variable(&printed),
        "rules": composer.rulebook_variable(),
    })
}

fn personality(composer: &mut Composer) -> Vec<Part> {
    let template = match composer.settings.str_at("personality") {
        Some("none") => return Vec::new(),
        Some("friendly") => FRIENDLY_TONE,
        Some("pragmatic") => PRAGMATIC_TONE,
        _ => DEFAULT_TONE,
    };
    let path = composer.launch.folders.agent.join("PERSONALITY.md");
    if let Some(source) = composer.loader.read(&path)
        && !source.text().trim().is_empty()
    {
        return vec![Part::from_file("personality", &path, source.text()).trimmed()];
    }
    composer.render(template, &json!({}))
}

/// What omp generates about its memory, and then `APPEND_SYSTEM.md`.
fn appended_text(composer: &mut Composer) -> Vec<Part> {
    let mut blocks = vec![memory_block(composer)];
    if composer.settings.truthy_at("autolearn.enabled") {
        blocks.push(vec![composer.placeholder("how to learn skills")]);
    }
    blocks.retain(|block| !block.is_empty());
    if let Some(text) = composer.files.appended()
        && !text.text.trim().is_empty()
    {
        if !blocks.is_empty() {
            blocks.push(vec![
                composer.placeholder("a heading for your instructions"),
            ]);
        }
        blocks.push(vec![text]);
    }
    blocks.join(&Part::new(PartKind::Builtin, "separator", "\n\n"))
}

fn memory_block(composer: &mut Composer) -> Vec<Part> {
    match memory_backend(composer) {
        "off" => return Vec::new(),
        "local" => {}
        _ => return vec![composer.placeholder("what its memory service recalls")],
    }
    let budget = composer.memory_budget();
    let summary = composer.memory_file("memory_summary.md", budget);
    let learned = composer.memory_file("learned.md", budget - Composer::tokens_of(&summary));
    if summary.is_empty() && learned.is_empty() {
        return Vec::new();
    }
    let data = json!({
        "memory_summary": composer.slots.add(summary),
        "learned": composer.slots.add(learned),
    });
    composer.render(MEMORY, &data)
}

fn tool_variables(composer: &mut Composer, tools: &[String]) -> Json {
    let has_devices = composer.settings.truthy_at("tools.xdev");
    let mut callable = Vec::new();
    let mut devices = Vec::new();
    let mut references = serde_json::Map::new();
    for name in tools {
        references.insert(name.clone(), json!(name));
        if has_devices && DEVICES.contains(&name.as_str()) {
            devices.push(json!({ "name": name }));
        } else {
            callable.push(json!({ "name": name, "label": Tool::label_in(TOOLS, name) }));
        }
    }
    let describes_inline = composer.settings.str_at("inlineToolDescriptors") == Some("on");
    let is_native = matches!(
        composer.settings.str_at("tools.format"),
        Some("auto" | "native")
    );
    json!({
        "tools": tools,
        "toolRefs": references,
        "toolInfo": callable,
        "toolListMode": is_native && !describes_inline,
        "toolInventory": composer.placeholder_slot("the description of each tool"),
        "xdevTools": devices,
        "xdevDocs": composer.placeholder_slot("the manual of each tool device"),
    })
}

fn setting_variables(composer: &mut Composer, tools: &[String]) -> Json {
    let settings = std::sync::Arc::clone(&composer.settings);
    let variables = &composer.launch.variables;
    let is_on = |key| settings.truthy_at(key);
    let can_eval = tools.iter().any(|tool| tool == "eval");
    let traces_intent = variables.flag("PI_INTENT_TRACING");
    let traces_intent = traces_intent.unwrap_or(is_on("tools.intentTracing"));
    let has_refused_reports = settings.str_at("dev.autoqaConsent") == Some("denied");
    let reports_issues = is_on("dev.autoqa") && !has_refused_reports;
    let concurrency = settings.at("task.maxConcurrency").and_then(Node::as_int);
    let has_obsidian = || composer.loader.env.find_program(&["obsidian"]).is_some();
    let has_obsidian = is_on("vault.enabled") && has_obsidian();
    json!({
        "environment": composer.machine_variable(),
        "model": is_on("includeModelInPrompt").then(|| composer.placeholder_slot("the model")),
        "includeWorkspaceTree": is_on("includeWorkspaceTree"),
        "workspaceTree": { "rendered": composer.placeholder_slot("the tree of files") },
        "additionalWorkspaceRoots": [],
        "cwd": composer.cwd(),
        "intentTracing": traces_intent,
        "intentField": if traces_intent { "i" } else { "" },
        "delegationBias": "eager",
        "eagerTasks": settings.str_at("task.eager") != Some("default"),
        "eagerTasksAlways": settings.str_at("task.eager") == Some("always"),
        "taskBatch": is_on("task.batch"),
        "taskIrcEnabled": composer.may_delegate(),
        "MAX_CONCURRENCY": concurrency.unwrap_or_default().clamp(0, i128::from(u32::MAX)) as u32,
        "scoutAvailable": settings.strings_at("task.disabledAgents").all(|name| name != "scout"),
        "secretsEnabled": is_on("secrets.enabled"),
        "hasMemoryRoot": memory_backend(composer) == "local",
        "hasObsidian": has_obsidian,
        "securityEnabled": is_on("security.enabled"),
        "browserEnabled": can_eval && is_on("browser.enabled"),
        "computerEnabled": can_eval && is_on("computer.enabled"),
        "renderMermaid": is_on("tui.renderMermaid"),
        "reactions": is_on("tui.reactions"),
        "autoQaEnabled": variables.flag("PI_AUTO_QA").unwrap_or(reports_issues),
    })
}

/// Outside any repository: the name of the one subfolder that is a repository.
fn only_repository_below(composer: &Composer) -> Option<String> {
    let env = composer.loader.env;
    if env.nearest_with(&env.cwd, ".git").is_some() {
        return None;
    }
    let mut repositories = env.list(&env.cwd);
    repositories
        .retain(|entry| entry.kind != FileKind::File && env.exists(&entry.path.join(".git")));
    match repositories.as_slice() {
        [only] => Some(only.name.clone()),
        _ => None,
    }
}
