//! How xcsh puts its prompt together.
//!
//! It renders one template: the custom one if the launcher has found a `SYSTEM.md`, and otherwise
//! the default one. `APPEND_SYSTEM.md` goes into the first, and after the second.

use serde_json::{Value as Json, json};

use super::context::Context;
use super::facts;
use crate::environment::paths::name_of;
use crate::model::{Capability, Node, Part, PartKind};
use crate::targets::pi::prompt::When::{Always, MayDelegate, On, Test};
use crate::targets::pi::prompt::{
    BlankLines, Blocks, Composer, LauncherFiles, NestedFiles, PromptRules, Template, Tool,
};

pub const RULES: PromptRules = PromptRules {
    templates: &[DEFAULT.path, CUSTOM.path, MEMORY.path],
    blank_lines: BlankLines::Collapse,
    prints_discovered_system_prompt: true,
    nested_files: NestedFiles {
        setting: None,
        obeys_ignore_files: false,
        skipped_folders: &["node_modules"],
    },
    compose,
};

const DEFAULT: Template = Template {
    path: "system/system-prompt.md",
    outline: include_str!("../../../../resources/prompts/xcsh/default.hbs"),
    is_required: true,
};
const CUSTOM: Template = Template {
    path: "system/custom-system-prompt.md",
    outline: include_str!("../../../../resources/prompts/xcsh/custom.hbs"),
    is_required: true,
};
const MEMORY: Template = Template {
    path: "memories/read-path.md",
    outline: include_str!("../../../../resources/prompts/xcsh/memory.hbs"),
    is_required: true,
};

const IMAGE_KEYS: [&str; 5] = [
    "OPENROUTER_API_KEY",
    "LITELLM_API_KEY",
    "OPENAI_API_KEY",
    "GEMINI_API_KEY",
    "GOOGLE_API_KEY",
];

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    Tool("ast_grep", "AST Grep", On("astGrep.enabled")),
    Tool("ast_edit", "AST Edit", On("astEdit.enabled")),
    Tool("render_mermaid", "RenderMermaid", On("renderMermaid.enabled")),
    Tool("ask", "Ask", Always),
    Tool("bash", "Bash", Test(|composer| python_mode(composer) != "ipy-only")),
    Tool("debug", "Debug", On("debug.enabled")),
    Tool("python", "Python", Test(|composer| python_mode(composer) != "bash-only")),
    Tool("calc", "Calc", On("calc.enabled")),
    Tool("ssh", "SSH", Test(has_host)),
    Tool("edit", "Edit", Always),
    Tool("find", "Find", On("find.enabled")),
    Tool("grep", "Grep", On("grep.enabled")),
    Tool("lsp", "LSP", On("lsp.enabled")),
    Tool("notebook", "Notebook", On("notebook.enabled")),
    Tool("read", "Read", Always),
    Tool("display_image", "DisplayImage", Always),
    Tool("inspect_image", "InspectImage", On("inspect_image.enabled")),
    Tool("puppeteer", "Puppeteer", On("browser.enabled")),
    Tool("catalog_workflow_runner", "Catalog Workflow", Always),
    Tool("checkpoint", "Checkpoint", On("checkpoint.enabled")),
    Tool("rewind", "Rewind", On("checkpoint.enabled")),
    Tool("task", "Task", MayDelegate),
    Tool("cancel_job", "CancelJob", Test(has_background_jobs)),
    Tool("poll", "Poll", Test(has_background_jobs)),
    Tool("todo_write", "Todo Write", On("todo.enabled")),
    Tool("web_search", "Web Search", On("web_search.enabled")),
    Tool("search_tool_bm25", "SearchToolBm25", On("mcp.discoveryMode")),
    Tool("write", "Write", Always),
    Tool("xcsh_api", "API", Always),
    Tool("set_presentation_profile", "SetPresentationProfile", Always),
    Tool("exit_plan_mode", "ExitPlanMode", Always),
    Tool("resolve", "Resolve", On("astEdit.enabled")),
    Tool("report_tool_issue", "Report Tool Issue", Test(reports_issues)),
    Tool("generate_image", "GenerateImage", Test(has_image_key)),
];

fn python_mode<'c>(composer: &'c Composer) -> &'c str {
    let variable = composer.launch.variables.get("PI_PY").unwrap_or_default();
    match variable.to_lowercase().as_str() {
        "0" | "bash" => "bash-only",
        "1" | "py" => "ipy-only",
        "mix" | "both" => "both",
        _ => composer
            .settings
            .str_at("python.toolMode")
            .unwrap_or("both"),
    }
}

fn has_host(composer: &Composer) -> bool {
    composer.found.active(Capability::Ssh).next().is_some()
}

fn has_background_jobs(composer: &Composer) -> bool {
    let settings = &composer.settings;
    settings.truthy_at("async.enabled") || settings.truthy_at("bash.autoBackground.enabled")
}

fn reports_issues(composer: &Composer) -> bool {
    is_on(composer, "dev.autoqa", "PI_AUTO_QA")
}

fn has_image_key(composer: &Composer) -> bool {
    let variables = &composer.launch.variables;
    IMAGE_KEYS.iter().any(|name| variables.get(name).is_some())
}

/// Either the setting or the variable can switch it on.
fn is_on(composer: &Composer, key: &str, variable: &str) -> bool {
    composer.settings.truthy_at(key) || composer.launch.variables.flag(variable) == Some(true)
}

fn compose(composer: &mut Composer) {
    let tools = composer.tools(TOOLS);
    let custom = custom_prompt(composer);
    let is_custom = custom.is_some();
    if !composer.is_nulled() {
        let data = variables(composer, custom, &tools);
        let parts = composer.render(if is_custom { CUSTOM } else { DEFAULT }, &data);
        composer.add_block(parts);
        if tools.iter().any(|tool| tool == "report_tool_issue") {
            composer.add_block(vec![composer.placeholder("how to report a tool's faults")]);
        }
    }
    // This is added after the clean-up, so it is left exactly as it is.
    if !is_custom && let Some(appended) = composer.files.appended() {
        if composer.prompt.parts.is_empty() {
            composer
                .prompt
                .push(Part::new(PartKind::Builtin, "separator", ""));
        }
        composer.prompt.append("\n\n");
        composer.prompt.push(appended);
    }

    let mut left_out = "tool descriptions, the tools of extensions".to_owned();
    if composer.launch.brand.items.servers.are_started {
        left_out.push_str(", the tools and instructions of MCP servers");
    }
    composer.note(format!(
        "Known only at run time, and left out: {left_out}, the variables and knowledge topics of \
         an F5 context, and a GPU that is not in xcsh's cache."
    ));
}

fn custom_prompt(composer: &mut Composer) -> Option<Vec<Part>> {
    let mut system = composer.files.system()?;
    match composer.files.appended() {
        Some(appended) => {
            system.text.push_str("\n\n");
            Some(vec![system, appended])
        }
        None => Some(vec![LauncherFiles::follow_path(composer.loader, system)]),
    }
}

fn memory_block(composer: &mut Composer) -> Vec<Part> {
    if !composer.settings.truthy_at("memories.enabled") {
        return Vec::new();
    }
    let summary = composer.memory_file("memory_summary.md", composer.memory_budget());
    if summary.is_empty() {
        return summary;
    }
    let data = json!({ "memory_summary": composer.slots.add(summary) });
    composer.render(MEMORY, &data)
}

/// The `SYSTEM.md` that the providers find, unless one of `printed` holds its text. As a rule it is
/// the launcher's file too, and so is printed only once.
fn discovered_system_prompt(composer: &Composer, printed: &[Blocks]) -> Option<Vec<Part>> {
    let file = composer.found.active(Capability::SystemPrompt).next()?;
    let text = file.text_file()?.source.text();
    let parts = vec![Part::from_file(name_of(file.path()), file.path(), text).trimmed()];
    let blocks = composer.blocks(&parts);
    let is_repeat = printed.iter().any(|other| other.contains(&blocks));
    (!is_repeat).then_some(parts)
}

fn skills(composer: &mut Composer, tools: &[String], context: Option<&Context>) -> Vec<Json> {
    if !composer.can_read_skills(tools) {
        return Vec::new();
    }
    composer.skills_variable(|header: &Node| {
        let tenant = &context?.tenant;
        let tenants: Vec<&str> = header.strings_at("contexts").collect();
        let is_for_others = !tenants.is_empty() && !tenants.contains(&tenant.as_str());
        is_for_others.then(|| format!("its contexts do not name the tenant {tenant}"))
    })
}

fn variables(composer: &mut Composer, custom: Option<Vec<Part>>, tools: &[String]) -> Json {
    let custom = custom.unwrap_or_default();
    let memory = memory_block(composer);
    let mut printed = vec![composer.blocks(&custom), composer.blocks(&memory)];
    let discovered = discovered_system_prompt(composer, &printed).unwrap_or_default();
    // It hides rules even under the default template, which does not print it.
    printed.push(composer.blocks(&discovered));

    let env = composer.loader.env;
    let launch = composer.launch;
    let context = Context::bound(composer.loader, launch);
    let user = facts::read_user(env);
    let traces_intent = is_on(composer, "tools.intentTracing", "PI_INTENT_TRACING");
    let date = env.now.strftime("%Y-%m-%d").to_string();
    let describe = |name| json!({ "name": name, "label": Tool::label_in(TOOLS, name) });
    json!({
        "customPrompt": composer.slots.add(custom),
        "systemPromptCustomization": composer.slots.add(discovered),
        "appendPrompt": composer.slots.add(memory),
        "contextFiles": composer.context_files_variable(),
        "agentsMdSearch": composer.nested_files_variable(),
        "skills": skills(composer, tools, context.as_ref()),
        "alwaysApplyRules": composer.always_apply_variable(&printed),
        "rules": composer.rulebook_variable(),
        "tools": tools,
        "toolInfo": tools.iter().map(String::as_str).map(describe).collect::<Vec<_>>(),
        "repeatToolDescriptions": composer.settings.at("repeatToolDescriptions"),
        "intentTracing": traces_intent,
        "intentField": if traces_intent { "_i" } else { "" },
        "eagerTasks": composer.settings.at("task.eager"),
        "date": date,
        "dateTime": date,
        "cwd": composer.cwd(),
        "secretsEnabled": facts::knows_secrets(env, launch, &composer.settings),
        "userProfile": facts::user_profile(&user),
        "computerProfile": facts::computer_profile(env),
        "environment": machine(composer),
        "locale": facts::locale(launch, &user),
        "context": context.map(|context| context_variable(composer, &context)),
        "mcpDiscoveryMode": false,
        "hasMCPDiscoveryServers": false,
        "mcpDiscoveryServerSummaries": [],
    })
}

fn machine(composer: &mut Composer) -> Vec<Json> {
    let launch = composer.launch;
    let version = launch.install().version().unwrap_or(launch.brand.version);
    let own = composer
        .slots
        .plain(&format!("v{version} (f5-sales-demo/xcsh)"));
    let mut facts = vec![json!({ "label": "xcsh", "value": own })];
    facts.extend(composer.machine_variable());
    facts
}

fn context_variable(composer: &mut Composer, context: &Context) -> Json {
    json!({
        "tenant": composer.slots.plain(&context.tenant),
        "namespace": composer.slots.plain(&context.namespace),
        "apiUrl": composer.slots.plain(&context.api_url),
        "credentialSource": context.credential_source,
        "authStatus": composer.placeholder_slot("whether the token works"),
    })
}
