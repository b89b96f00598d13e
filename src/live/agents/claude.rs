//! How Claude Code is started and asked.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::{Heading, NO_COMMAND, Recipe, ServerText};
use crate::environment::git::Checkout;
use crate::environment::{Environment, Platform};
use crate::live::LiveError;
use crate::live::account::{Account, Coverage, Listing, Settings, json_lines, names};
use crate::live::launch::{Launch, MADE_UP_KEY, Purpose, is_risky_variable};
use crate::live::request::{FIRST_MESSAGE, elements};
use crate::live::session::Session;
use crate::model::Report;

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
    let mut variables = vec![
        ("ANTHROPIC_BASE_URL", launch.stub_url()),
        ("ANTHROPIC_API_KEY", MADE_UP_KEY.to_owned()),
        // No settings file can then choose another provider.
        ("CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST", "1".to_owned()),
    ];
    match launch.purpose {
        Purpose::Record => launch.add_arguments(&["--strict-mcp-config"]),
        Purpose::RecordWithServers => {}
        // The prefix runs in the place of each server, which is listed all the same.
        Purpose::Ask => variables.push(("CLAUDE_CODE_SHELL_PREFIX", NO_COMMAND.to_owned())),
    }
    for (name, value) in &variables {
        launch.set(name, value);
    }

    let mut settings = given_settings(launch.report);
    settings.insert("disableAllHooks".to_owned(), json!(true));
    for key in KEY_COMMANDS {
        settings.insert((*key).to_owned(), json!(""));
    }
    if launch.purpose == Purpose::RecordWithServers {
        // Otherwise the request would tell the model that they have failed.
        let remote = launch.servers_to_stop().into_iter();
        let denied = remote.map(|server| json!({"serverName": server.name}));
        settings.insert("deniedMcpServers".to_owned(), denied.collect());
    }
    // The `env` setting beats the process's variables, so ours are repeated in the strongest layer.
    let mut env = Map::new();
    for (name, value) in launch.report.effective.members_at("env") {
        let value = if is_risky_variable(name) {
            json!("")
        } else {
            json!(value)
        };
        env.insert(name.to_owned(), value);
    }
    for (name, value) in variables {
        env.insert(name.to_owned(), json!(value));
    }
    settings.insert("env".to_owned(), env.into());
    let file = launch.hand_over("settings.json", Value::from(settings).to_string());
    launch.arguments.extend(["--settings".into(), file.into()]);
}

/// What the user passed to `--settings`. Claude Code takes that option only once.
fn given_settings(report: &Report) -> Map<String, Value> {
    let layer = report.layer_named("flag").map(|id| report.layer(id));
    match json!(layer.and_then(|layer| layer.applied())) {
        Value::Object(settings) => settings,
        _ => Map::new(),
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
    let state = moved.as_ref().unwrap_or(&env.home).join(".claude.json");
    launch
        .view
        .stand_in_for_secret(&state, signed_out_state(env, &state));
    launch.show_system_folder(match Platform::HOST {
        Platform::Macos => "/Library/Application Support/ClaudeCode",
        _ => "/etc/claude-code",
    });
}

/// The name of the project's folder in `~/.claude/projects`.
fn project_slug(env: &Environment) -> String {
    let project: PathBuf = match Checkout::containing(env, &env.cwd) {
        Some(checkout) => checkout.main_root(env),
        None => env.cwd.clone(),
    };
    let path = project.to_string_lossy();
    path.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// The user's `.claude.json` without the account, and with the first-run questions answered.
fn signed_out_state(env: &Environment, file: &std::path::Path) -> String {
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
    let lines = json_lines(&session.converse(&arguments, input, awaited)?.output);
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
    // The same question in the conversation would be answered for a headless run, which starts
    // servers that wait for approval too.
    let servers = server_names(&session.ask(&["mcp", "list"])?.output);
    Ok(Account {
        settings: answer("get_settings").and_then(|answer| settings(session, answer)),
        skills,
        servers: servers.map(Into::into),
    })
}

/// The effective settings, with what [`prepare`] has overridden put back from the other sources.
fn settings(session: &Session, answer: &Value) -> Option<Settings> {
    let mut values = answer.get("effective")?.as_object()?.clone();
    let given = Value::from(given_settings(&session.report));
    let mut sources = Vec::new();
    for source in elements(&answer["sources"]) {
        let is_ours = source["source"] == "flagSettings";
        sources.push(if is_ours { &given } else { &source["settings"] });
    }
    for key in KEY_COMMANDS.iter().chain(&["disableAllHooks"]) {
        match sources.iter().rev().find_map(|source| source.get(key)) {
            Some(value) => values.insert((*key).to_owned(), value.clone()),
            None => values.shift_remove(*key),
        };
    }
    let mut env = Map::new();
    for source in sources {
        env.extend(source["env"].as_object().cloned().unwrap_or_default());
    }
    values.insert("env".to_owned(), env.into());
    Some(Settings {
        values: values.into(),
        coverage: Coverage::SetValues,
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
