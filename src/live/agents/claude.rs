//! How Claude Code is started and asked.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{Heading, NO_COMMAND, Recipe, ServerText};
use crate::environment::git::Checkout;
use crate::environment::{Environment, Platform};
use crate::live::LiveError;
use crate::live::account::{Account, Coverage, Listing, Settings, json_lines, leaves, names};
use crate::live::launch::{Launch, MADE_UP_KEY, Purpose, is_risky_variable};
use crate::live::request::{FIRST_MESSAGE, elements};
use crate::live::session::Session;
use crate::model::{KeyPath, Layer, Node, Origin, Report, Role};

pub const RECIPE: Recipe = Recipe {
    id: "claude",
    variable_prefixes: &[
        "CLAUDE_",
        "ANTHROPIC_",
        "ENABLE_",
        "DISABLE_",
        "MCP_",
        "MAX_",
    ],
    project_names: &[
        "CLAUDE.md",
        "CLAUDE.local.md",
        "AGENTS.md",
        ".claude",
        ".mcp.json",
    ],
    prepare,
    interactive: &[FIRST_MESSAGE],
    headless: &[FIRST_MESSAGE, "--print", "--no-session-persistence"],
    dialog_words: &["enter to confirm"],
    waits_for_servers: false,
    file_heading: Some(Heading {
        before: "Contents of ",
        after: " (",
    }),
    server_text: Some(ServerText {
        heading: Heading {
            before: "## ",
            after: "",
        },
        followed_by: &[
            "The following ",
            "While auto",
            "Today's date",
            "</system-reminder>",
        ],
    }),
    quoted_settings: &["language", "outputStyle"],
    tool_switch: Some("permissions.deny"),
    left_out_providers: &[],
    ask,
};

/// The settings that name a command which fetches a credential.
const KEY_COMMANDS: &[&str] = &[
    "apiKeyHelper",
    "awsAuthRefresh",
    "awsCredentialExport",
    "gcpAuthRefresh",
    "otelHeadersHelper",
    "proxyAuthHelper",
];

fn prepare(launch: &mut Launch) {
    show_files(launch);
    let mut settings = given_settings(launch.report);
    settings["disableAllHooks"] = json!(true);
    for key in KEY_COMMANDS {
        settings[key] = json!("");
    }
    // The `env` setting beats the process's variables, so ours are repeated in the strongest layer.
    if !settings["env"].is_object() {
        settings["env"] = json!({});
    }
    for layer in &launch.report.layers {
        for name in risky_variables(layer) {
            settings["env"][name] = json!("");
        }
    }
    for (name, value) in variables(launch) {
        launch.set(name, &value);
        settings["env"][name] = json!(value);
    }
    stop_servers(launch, &mut settings);

    let file = launch.hand_over("settings.json", settings.to_string());
    let argument = match &launch.env.options.settings {
        // If the user's own option stops the agent, it is to do so here too.
        Some(given) if !launch.report.ok() => given.into(),
        _ => file.into(),
    };
    launch.arguments.extend(["--settings".into(), argument]);
}

fn variables(launch: &Launch) -> Vec<(&'static str, String)> {
    let mut variables = vec![
        ("ANTHROPIC_BASE_URL", launch.stub_url()),
        ("ANTHROPIC_API_KEY", MADE_UP_KEY.to_owned()),
    ];
    if policy_may_choose_provider(launch.report) {
        // Only this keeps a policy from choosing another provider. It is not set otherwise, because
        // it also voids the model that a policy or the `env` setting chooses.
        variables.push(("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "1".to_owned()));
    }
    if launch.purpose != Purpose::RecordWithServers {
        // This runs in the place of each local server, which is listed all the same.
        variables.push(("CLAUDE_CODE_SHELL_PREFIX", NO_COMMAND.to_owned()));
    }
    variables
}

fn policy_may_choose_provider(report: &Report) -> bool {
    let mut layers = report.layers.iter();
    layers.any(|layer| layer.role == Role::Managed && !risky_variables(layer).is_empty())
}

fn risky_variables(layer: &Layer) -> Vec<&str> {
    let Some(tree) = layer.applied() else {
        return Vec::new();
    };
    let names = tree.members_at("env").map(|(name, _)| name);
    names.filter(|name| is_risky_variable(name)).collect()
}

/// A server that was tried in vain would be reported to the model, so they must not even be tried.
fn stop_servers(launch: &mut Launch, settings: &mut Value) {
    let managed = launch
        .env
        .system_path(system_folder())
        .join("managed-mcp.json");
    match launch.purpose {
        Purpose::Ask => {}
        // With an administrator's list of servers, this option is refused.
        Purpose::Record if !launch.env.exists(&managed) => {
            launch.add_arguments(&["--strict-mcp-config"]);
        }
        Purpose::Record | Purpose::RecordWithServers => {
            let mut denied = elements(&settings["deniedMcpServers"]).to_vec();
            for server in launch.servers_to_stop() {
                denied.push(json!({"serverName": server.name}));
            }
            settings["deniedMcpServers"] = denied.into();
        }
    }
}

/// What the user passed to `--settings`, as an object. Claude Code takes that option only once.
fn given_settings(report: &Report) -> Value {
    let layer = report.layer_named("flag").map(|id| report.layer(id));
    match layer.and_then(Layer::applied) {
        Some(tree) if tree.is_table() => json!(tree),
        _ => json!({}),
    }
}

fn system_folder() -> &'static str {
    match Platform::HOST {
        Platform::Macos => "/Library/Application Support/ClaudeCode",
        _ => "/etc/claude-code",
    }
}

fn show_files(launch: &mut Launch) {
    let env = launch.env;
    let moved = env.path_var("CLAUDE_CONFIG_DIR");
    let folder = moved.clone().unwrap_or_else(|| env.home.join(".claude"));
    if moved.is_some() {
        launch.set_folder("CLAUDE_CONFIG_DIR", &folder);
    }
    launch.view.hide(&folder.join(".credentials.json"));
    launch.own_folder(
        &folder,
        &[
            "settings.json",
            "settings.local.json",
            "remote-settings.json",
        ],
        &[
            "agents",
            "commands",
            "output-styles",
            "rules",
            "skills",
            "workflows",
        ],
    );
    launch.own_folder(
        &folder.join("plugins"),
        &["installed_plugins.json", "known_marketplaces.json"],
        &["cache", "marketplaces"],
    );
    let memory = folder
        .join("projects")
        .join(project_slug(env))
        .join("memory");
    launch.view.show_with_links(&memory);
    stand_in_for_state(launch);
    launch.show_system_folder(system_folder());
}

fn project_folder(env: &Environment) -> PathBuf {
    match Checkout::containing(env, &env.cwd) {
        Some(checkout) => checkout.main_root(env),
        None => env.cwd.clone(),
    }
}

/// The name of the project's folder in `~/.claude/projects`.
fn project_slug(env: &Environment) -> String {
    let project = project_folder(env);
    let path = project.to_string_lossy();
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

pub fn state_file(env: &Environment) -> PathBuf {
    let folder = env.path_var("CLAUDE_CONFIG_DIR");
    folder.as_ref().unwrap_or(&env.home).join(".claude.json")
}

pub fn stand_in_for_state(launch: &mut Launch) {
    let file = state_file(launch.env);
    let state = signed_out_state(launch.env, &file);
    launch.view.stand_in_for_secret(&file, state);
}

/// The user's `.claude.json` without the account, and with the first-run questions answered.
fn signed_out_state(env: &Environment, file: &Path) -> String {
    let mut state = Map::new();
    if let Ok(source) = env.read(file) {
        match serde_json::from_str(source.text()) {
            Ok(parsed) => state = parsed,
            // It must be as broken as the real one, which may hold a key and so cannot be copied.
            Err(_) => return "{".to_owned(),
        }
    }
    state.shift_remove("primaryApiKey");
    state.shift_remove("oauthAccount");
    state.insert("hasCompletedOnboarding".to_owned(), json!(true));
    let responses = json!({"approved": [MADE_UP_KEY], "rejected": []});
    state.insert("customApiKeyResponses".to_owned(), responses);
    Value::from(state).to_string()
}

fn ask(session: &Session) -> Result<Account, LiveError> {
    let arguments = [
        "--print",
        "--verbose",
        "--input-format=stream-json",
        "--output-format=stream-json",
    ];
    let mut input = String::new();
    let mut awaited = Vec::new();
    for question in ["initialize", "get_settings", "get_context_usage"] {
        let request = json!({
            "type": "control_request",
            "request_id": question,
            "request": {"subtype": question},
        });
        input += &format!("{request}\n");
        awaited.push(format!(r#""request_id":"{question}""#));
    }
    let printed = session.converse(Purpose::Ask, &arguments, input, awaited)?;
    let lines = json_lines(&printed.output);
    let answer = |question: &str| {
        let mut responses = lines.iter().map(|line| &line["response"]);
        responses
            .find(|response| response["request_id"] == question)?
            .get("response")
    };
    let commands = answer("initialize").map_or(&[][..], |answer| elements(&answer["commands"]));
    let skills = answer("get_context_usage").map(|answer| Listing {
        on: skills(answer),
        // A skill that is hidden from the model is still a command.
        also_known: names(commands),
    });
    let mut servers = None;
    if !has_approval_to_move(&session.env) {
        // The same question in the conversation would be answered for a headless run, which starts
        // servers that wait for approval too.
        servers = server_names(&session.ask(&["mcp", "list"])?.output);
    }
    Ok(Account {
        settings: answer("get_settings").and_then(|answer| settings(session, answer)),
        skills,
        servers: servers.map(Into::into),
    })
}

/// Whether the state approves all of the project's servers. That counts only once Claude Code has
/// moved it to the local settings, which it cannot write in the sandbox.
fn has_approval_to_move(env: &Environment) -> bool {
    let Ok(source) = env.read(&state_file(env)) else {
        return false;
    };
    let state: Value = serde_json::from_str(source.text()).unwrap_or_default();
    let project = project_folder(env);
    state["projects"][project.to_string_lossy().as_ref()]["enableAllProjectMcpServers"] == true
}

/// The effective settings, with what [`prepare`] has overridden put back from the other sources.
fn settings(session: &Session, answer: &Value) -> Option<Settings> {
    let node = |json: &Value| Node::from_json(json, Origin::default());
    let mut values = node(answer.get("effective")?);
    let given = node(&given_settings(&session.report));
    let mut sources = vec![given.clone()];
    let mut overridden = Vec::new();
    for source in elements(&answer["sources"]) {
        let tree = node(&source["settings"]);
        if source["source"] == "flagSettings" {
            overridden = leaves(&tree);
            overridden.retain(|key| json!(tree.find(key)) != json!(given.find(key)));
        } else {
            sources.push(tree);
        }
    }
    let mut unknown = Vec::new();
    for key in overridden {
        values.take(&key);
        let mut written: Vec<&Node> = sources.iter().filter_map(|tree| tree.find(&key)).collect();
        written.dedup_by_key(|value| value.bare());
        match written[..] {
            [] => {}
            [only] => values.put(&key, only.clone()),
            // Which of them would win is just what cannot be seen.
            _ => unknown.push(key),
        }
    }
    if policy_may_choose_provider(&session.report) {
        // See `variables`: the model that it reports is not the one of a real start.
        let model = KeyPath::dotted("model");
        values.take(&model);
        unknown.push(model);
    }
    Some(Settings {
        values,
        coverage: Coverage::SetValues { except: unknown },
    })
}

/// Its list also has commands, and skills that come with the program and have no file.
fn skills(answer: &Value) -> Vec<String> {
    let has_skill_file = |entry: &&Value| {
        let path = entry["path"].as_str();
        path.is_some_and(|path| path.ends_with("SKILL.md"))
    };
    let entries = elements(&answer["skills"]["skillFrontmatter"]);
    names(entries.iter().filter(has_skill_file))
}

/// Reads lines such as `tracker: npx tracker - ✘ Failed to connect`. A server that is on has been
/// tried, and in the sandbox it has failed.
fn server_names(listing: &str) -> Option<Vec<String>> {
    if !listing.contains("MCP server") {
        return None;
    }
    // In a folder that is not trusted, it lists the servers that count without trying them.
    let outcomes = [
        "Failed to connect",
        "Connected",
        "Connection error",
        "Not checked",
    ];
    let tried = listing
        .lines()
        .filter(|line| outcomes.iter().any(|word| line.contains(word)));
    let names = tried.filter_map(|line| Some(line.split_once(": ")?.0.to_owned()));
    Some(names.collect())
}
