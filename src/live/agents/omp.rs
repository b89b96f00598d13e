//! How oh-my-pi is started and asked.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Heading, Recipe, ServerText, claude};
use crate::formats::{self, Dialect};
use crate::live::LiveError;
use crate::live::account::{Account, Coverage, Settings, json_lines, names};
use crate::live::launch::{Launch, MADE_UP_KEY, Purpose};
use crate::live::request::{FIRST_MESSAGE, elements};
use crate::live::session::Session;
use crate::model::{Capability, KeyPath, Node, Origin};

pub const RECIPE: Recipe = Recipe {
    id: "omp",
    variable_prefixes: &["PI_", "OMP_", "CLAUDE_CONFIG_DIR"],
    project_names: &[
        "AGENTS.md",
        "CLAUDE.md",
        ".omp",
        ".agent",
        ".agents",
        ".claude",
    ],
    prepare,
    interactive: &[FIRST_MESSAGE],
    headless: &["--print", FIRST_MESSAGE],
    dialog_words: &[],
    waits_for_servers: false,
    file_heading: Some(Heading {
        before: "<file path=\"",
        after: "\">",
    }),
    server_text: Some(ServerText {
        heading: Heading {
            before: "### ",
            after: "",
        },
        followed_by: &[],
    }),
    quoted_settings: &[],
    tool_switch: None,
    // `--no-extensions` drops the packages whole, and nothing else stops every module.
    left_out_providers: &["omp-plugins", "agent-plugins"],
    ask,
};

/// The providers whose own protocol is kept, each with the path that its address ends in.
const PROVIDERS: &[(&str, &str)] = &[("anthropic", ""), ("openai", "/v1"), ("google", "/v1beta")];

fn prepare(launch: &mut Launch) {
    let env = launch.env;
    let report = launch.report;
    let global_file = report
        .global_layer()
        .and_then(|id| report.layer(id).file.as_deref());
    let folder = match global_file.and_then(Path::parent) {
        Some(folder) => folder.to_owned(),
        None => env.home.join(".omp/agent"),
    };
    show_files(launch, &folder);
    replace_models(launch, &folder);
    // Not every command takes these as options.
    if let Some(profile) = &env.options.profile {
        launch.set("OMP_PROFILE", profile);
    }
    let mut overlays: Vec<PathBuf> = match env.os_var("PI_CONFIG_FILES") {
        Some(list) => std::env::split_paths(list).collect(),
        None => Vec::new(),
    };
    overlays.extend(env.options.config.iter().cloned());
    overlays.push(launch.hand_over("overlay.yml", overlay(launch).to_string()));
    if let Ok(list) = std::env::join_paths(overlays) {
        launch.set("PI_CONFIG_FILES", list);
    }
    if launch.purpose != Purpose::Ask {
        launch.add_arguments(&["--no-session", "--no-extensions", "--no-title"]);
    }
}

/// The settings that go above all others: the user's `--set`, and what switches commands off.
fn overlay(launch: &Launch) -> Value {
    let mut tree = Node::empty_table(Origin::default());
    for (key, value) in &launch.env.options.set {
        tree.put(key, value.clone());
    }
    if launch.purpose == Purpose::Ask {
        return json!(tree);
    }
    // This list replaces the user's.
    let already_off = launch.report.effective.strings_at("disabledExtensions");
    let mut off: Vec<String> = already_off.map(str::to_owned).collect();
    for server in launch.servers_to_stop() {
        off.push(format!("mcp:{}", server.name));
    }
    for item in &launch.report.items {
        if item.capability == Capability::Tools {
            off.push(format!("tool:{}", item.name));
        }
    }
    for (key, value) in [
        ("disabledExtensions", json!(off)),
        ("lsp.lazy", json!(true)),
        ("marketplace.autoUpdate", json!("off")),
        // The commands are how its skills are listed. They are not in the request.
        ("skills.enableSkillCommands", json!(true)),
        ("startup.checkUpdate", json!(false)),
        ("startup.setupWizard", json!(false)),
    ] {
        tree.put_at(key, Node::from_json(&value, Origin::default()));
    }
    json!(tree)
}

fn show_files(launch: &mut Launch, folder: &Path) {
    let env = launch.env;
    if let Some(root) = folder.parent()
        && root.starts_with(&env.home)
        && folder.ends_with("agent")
        && !root.starts_with(&env.cwd)
    {
        launch.own_folder(root, &["marketplaces.json"], &["plugins"]);
        launch.filter_env_file(&root.join(".env"));
    }
    if env.var("PI_CODING_AGENT_DIR").is_some() {
        launch.set_folder("PI_CODING_AGENT_DIR", folder);
    }
    launch.view.hide(&folder.join("agent.db"));
    launch.own_folder(
        folder,
        &["config.yml", "config.yaml", "settings.json", "mcp.json"],
        &[
            "agents",
            "commands",
            "managed-skills",
            "memories",
            "prompts",
            "rules",
            "skills",
        ],
    );
    for name in ["config.yml", "config.yaml"] {
        remove_broker(launch, &folder.join(name));
    }
    for place in [folder, &env.home] {
        launch.filter_env_file(&place.join(".env"));
    }
    for name in [".agent", ".agents"] {
        launch.view.show_with_links(&env.home.join(name));
    }
    // Bun runs what this file preloads before omp has even started.
    if env.is_file(&env.started_in.join("bunfig.toml")) {
        launch
            .view
            .stand_in_for_secret(&env.started_in.join("bunfig.toml"), "");
    }
    // omp takes servers from there, if it is told to.
    let claude_state = claude::state_file(env);
    let mut items = launch.report.items.iter();
    if items.any(|item| item.file.as_ref() == Some(&claude_state)) {
        claude::stand_in_for_state(launch);
    } else {
        launch.view.hide(&claude_state);
    }
}

/// A broker of credentials is asked at once, with a token that may be a command, and no overlay can
/// switch it off.
fn remove_broker(launch: &mut Launch, file: &Path) {
    if let Ok(source) = launch.env.read(file)
        && let Some(mut tree) = formats::parse_text(source.text(), Dialect::YAML)
    {
        let flat = ["auth.broker.url", "auth.broker.token"].map(|name| KeyPath::from_iter([name]));
        let mut had_broker = tree.take_at("auth.broker").is_some();
        for key in flat {
            had_broker |= tree.take(&key).is_some();
        }
        if had_broker {
            launch.view.stand_in(file, json!(tree).to_string());
        }
    }
}

/// The user's own list of models has addresses, keys and key commands, and beats every variable.
fn replace_models(launch: &mut Launch, folder: &Path) {
    let url = launch.stub_url();
    let mut providers = json!({});
    for (name, path) in PROVIDERS {
        providers[name] = json!({"baseUrl": format!("{url}{path}"), "apiKey": MADE_UP_KEY});
    }
    // The prompt depends on the model's name, so that is kept, whoever provides it.
    let chosen = launch.report.effective.str_at("modelRoles.default");
    if let Some((provider, model)) = chosen.and_then(|chosen| chosen.split_once('/'))
        && providers.get(provider).is_none()
        && launch.purpose != Purpose::Ask
    {
        let mut stub = providers["openai"].clone();
        stub["api"] = json!("openai-completions");
        stub["models"] = json!([{"id": model}]);
        providers["whyconf"] = stub;
        launch.add_arguments(&["--model", &format!("whyconf/{model}")]);
    }
    let models = json!({"providers": providers}).to_string();
    launch
        .view
        .stand_in_for_secret(&folder.join("models.yml"), models);
    for older in ["models.yaml", "models.json"] {
        launch.view.hide(&folder.join(older));
    }
}

fn ask(session: &Session) -> Result<Account, LiveError> {
    let listed = session.ask(&["config", "list", "--json"])?.output;
    // This is a whole session, which would start the servers.
    let question = json!({"id": "commands", "type": "get_available_commands"});
    let awaited = vec![r#""id":"commands""#.to_owned()];
    let printed = session.converse(
        Purpose::Record,
        &["--mode=rpc"],
        format!("{question}\n"),
        awaited,
    )?;
    let lines = json_lines(&printed.output);
    let answer = lines.iter().find(|line| line["id"] == "commands");
    Ok(Account {
        settings: settings(&listed),
        skills: answer.map(|answer| skills(answer).into()),
        servers: None,
    })
}

/// Reads `{"theme.dark": {"value": "titanium"}}`, which does not say what is set and what is not.
fn settings(listed: &str) -> Option<Settings> {
    let listed: Value = serde_json::from_str(listed).ok()?;
    let mut tree = Node::empty_table(Origin::default());
    for (key, entry) in listed.as_object()? {
        if let Some(value) = entry.get("value") {
            tree.put_at(key, Node::from_json(value, Origin::default()));
        }
    }
    Some(Settings {
        values: tree,
        coverage: Coverage::KnownKeys {
            set: HashSet::new(),
        },
    })
}

/// Each skill is also the command `skill:NAME`.
fn skills(answer: &Value) -> Vec<String> {
    let commands = names(elements(&answer["data"]["commands"]));
    let skills = commands
        .iter()
        .filter_map(|name| name.strip_prefix("skill:"));
    skills.map(str::to_owned).collect()
}
