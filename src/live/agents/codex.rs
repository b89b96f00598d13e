//! How Codex is started and asked.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::{NO_COMMAND, Recipe};
use crate::live::LiveError;
use crate::live::account::{Account, Coverage, Settings, json_lines, names};
use crate::live::launch::{Launch, Purpose, active_servers, is_local};
use crate::live::request::{FIRST_MESSAGE, elements};
use crate::live::session::Session;
use crate::model::{Node, Origin};

pub const RECIPE: Recipe = Recipe {
    id: "codex",
    variable_prefixes: &[],
    project_names: &["AGENTS.md", "AGENTS.override.md", ".codex", ".agents"],
    prepare,
    interactive: &[FIRST_MESSAGE],
    headless: &[
        "exec",
        FIRST_MESSAGE,
        "--ephemeral",
        "--skip-git-repo-check",
    ],
    dialog_words: &["trust this folder", "enter continue", "press enter to"],
    waits_for_servers: true,
    file_heading: None,
    server_text: None,
    quoted_settings: &[],
    tool_switch: None,
    left_out_providers: &[],
    ask,
};

fn prepare(launch: &mut Launch) {
    show_files(launch);
    let options = &launch.env.options;
    if let Some(profile) = &options.profile {
        launch.add_arguments(&[&format!("--profile={profile}")]);
    }
    for (key, value) in &options.set {
        set(launch, &key.segments().join("."), &json!(value));
    }
    if launch.purpose == Purpose::Ask {
        return;
    }
    // Under another name than OpenAI, a provider gets fewer tools.
    let provider = json!({"name": "OpenAI", "base_url": format!("{}/v1", launch.stub_url())});
    let exporters =
        json!({"exporter": "none", "trace_exporter": "none", "metrics_exporter": "none"});
    // A project can move these two into itself, where nothing can be written.
    let state = json!(launch.scratch_folder().to_string_lossy());
    let overrides = [
        ("model_provider", json!("whyconf")),
        ("model_providers.whyconf", provider),
        ("cli_auth_credentials_store", json!("ephemeral")),
        ("mcp_oauth_credentials_store", json!("file")),
        ("otel", exporters),
        ("sqlite_home", state.clone()),
        ("log_dir", state),
        ("notify", json!([])),
        ("analytics.enabled", json!(false)),
        ("check_for_update_on_startup", json!(false)),
        ("features.hooks", json!(false)),
        // It would run the shell's start-up files.
        ("features.shell_snapshot", json!(false)),
        ("features.daemon_auto_start", json!(false)),
    ];
    for (key, value) in overrides {
        if !launch.is_refused(key) {
            set(launch, key, &value);
        }
    }
    // These are merged into the user's entries, so they hide no fault.
    let servers = server_overrides(launch);
    if !servers.is_empty() {
        set(launch, "mcp_servers", &servers.into());
    }
}

fn set(launch: &mut Launch, key: &str, value: &Value) {
    if let Ok(value) = toml::Value::try_from(value) {
        launch.add_arguments(&["-c", &format!("{key}={value}")]);
    }
}

/// No switch stops all servers, so each is switched off by name. A plugin's server has no entry to
/// merge with, so the override has to be a whole entry.
fn server_overrides(launch: &Launch) -> Map<String, Value> {
    let mut entries = Map::new();
    for server in launch.servers_to_stop() {
        let entry = if is_local(server) {
            json!({"enabled": false, "command": NO_COMMAND})
        } else {
            json!({"enabled": false, "url": launch.stub_url()})
        };
        entries.insert(server.name.clone(), entry);
    }
    for server in active_servers(launch.report) {
        // Codex would refuse to start if a required server needed the network.
        let definition = server.definition.as_ref();
        if definition.is_some_and(|definition| definition.truthy_at("required")) {
            let entry = entries.entry(&server.name).or_insert_with(|| json!({}));
            entry["required"] = json!(false);
        }
    }
    entries
}

fn show_files(launch: &mut Launch) {
    let env = launch.env;
    let folder = env.path_var("CODEX_HOME");
    let folder = folder.unwrap_or_else(|| env.home.join(".codex"));
    launch.set_folder("CODEX_HOME", &folder);
    launch.view.hide(&folder.join("auth.json"));
    launch.own_folder(
        &folder,
        &["config.toml", "models_cache.json"],
        &["agents", "hooks.json", "memories", "plugins/cache", "rules"],
    );
    show_skills(launch, &folder.join("skills"));
    launch.view.show_with_links(&env.home.join(".agents"));
    launch.show_system_folder("/etc/codex");
    // The project's root may lie above the repository, or be the home folder.
    let settings = &launch.report.effective;
    let markers: Vec<&str> = settings.strings_at("project_root_markers").collect();
    launch.show_root_markers(&env.cwd, &markers);
}

fn show_skills(launch: &mut Launch, folder: &Path) {
    if launch.env.is_dir(&folder.join(".system")) {
        launch.view.show_with_links(folder);
        return;
    }
    // On its first start, Codex unpacks its own skills beside the user's.
    launch.view.empty_folder(folder);
    for entry in launch.env.list_unsorted(folder) {
        launch.view.show_with_links(&entry.path);
    }
}

fn ask(session: &Session) -> Result<Account, LiveError> {
    let cwd = session.env.cwd.to_string_lossy();
    let client = json!({"name": "whyconf", "version": env!("CARGO_PKG_VERSION")});
    let requests = [
        json!({"id": "hello", "method": "initialize", "params": {"clientInfo": client}}),
        json!({"method": "initialized"}),
        json!({"id": "settings", "method": "config/read", "params": {"cwd": cwd}}),
        json!({"id": "skills", "method": "skills/list", "params": {"cwds": [cwd]}}),
    ];
    let input = requests.map(|request| format!("{request}\n")).concat();
    let awaited = ["settings", "skills"].map(|id| format!(r#""id":"{id}""#));
    let printed = session.converse(Purpose::Ask, &["app-server"], input, awaited.into())?;
    let lines = json_lines(&printed.output);
    let answer = |id: &str| lines.iter().find(|line| line["id"] == id)?.get("result");
    let listed = session.ask(&["mcp", "list", "--json"])?.output;
    Ok(Account {
        settings: answer("settings").and_then(settings),
        skills: answer("skills").map(|answer| skills(answer).into()),
        servers: serde_json::from_str(&listed)
            .ok()
            .map(|listed| servers(&listed).into()),
    })
}

fn settings(answer: &Value) -> Option<Settings> {
    let set = answer["origins"].as_object()?.keys().cloned().collect();
    Some(Settings {
        values: Node::from_json(answer.get("config")?, Origin::default()),
        coverage: Coverage::KnownKeys { set },
    })
}

fn skills(answer: &Value) -> Vec<String> {
    let entries = elements(&answer["data"][0]["skills"]).iter();
    names(entries.filter(|skill| skill["enabled"] == true && skill["scope"] != "system"))
}

fn servers(listed: &Value) -> Vec<String> {
    let entries = elements(listed).iter();
    names(entries.filter(|server| server["enabled"] == true))
}
