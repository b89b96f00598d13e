//! How Gemini CLI is started and asked.
//!
//! It has no option for settings, so it is given changed copies of the user's and the project's.

use std::path::Path;

use serde_json::json;

use super::{Heading, NO_COMMAND, Recipe, ServerText};
use crate::environment::Platform;
use crate::formats::{self, Dialect};
use crate::live::LiveError;
use crate::live::account::Account;
use crate::live::launch::{Launch, MADE_UP_KEY, Purpose};
use crate::live::request::FIRST_MESSAGE;
use crate::live::session::Session;
use crate::model::{Node, Origin, Status};

pub const RECIPE: Recipe = Recipe {
    id: "gemini",
    variable_prefixes: &["GEMINI_"],
    project_names: &["GEMINI.md", ".gemini", ".agents"],
    prepare,
    interactive: &["--prompt-interactive", FIRST_MESSAGE],
    headless: &["--prompt", FIRST_MESSAGE],
    dialog_words: &["do you trust", "enter to select"],
    waits_for_servers: true,
    file_heading: Some(Heading {
        before: "--- Context from: ",
        after: " ---",
    }),
    server_text: Some(ServerText {
        heading: Heading {
            before: "The following are instructions provided by the tool server '",
            after: "':",
        },
        followed_by: &["---[end of server"],
    }),
    quoted_settings: &[],
    tool_switch: Some("tools.exclude"),
    left_out_providers: &[],
    ask,
};

/// The settings that name a command.
const COMMANDS: &[&str] = &[
    "mcp.serverCommand",
    "tools.callCommand",
    "tools.discoveryCommand",
];

/// It would move the agent into a sandbox of its own.
const OWN_SANDBOX: &str = "tools.sandbox";

const SWITCHED_OFF: &[&str] = &[
    "general.enableAutoUpdate",
    "general.enableAutoUpdateNotification",
    "hooksConfig.enabled",
    "ide.enabled",
    "privacy.usageStatisticsEnabled",
    "telemetry.enabled",
];

fn prepare(launch: &mut Launch) {
    let env = launch.env;
    let home = env.path_var("GEMINI_CLI_HOME");
    let home = home.unwrap_or_else(|| env.home.clone());
    if home != env.home {
        launch.set_folder("GEMINI_CLI_HOME", &home);
    }
    show_files(launch, &home);
    replace_files(launch, &home);
    show_system_files(launch);

    launch.set("GOOGLE_GEMINI_BASE_URL", launch.stub_url());
    launch.set("GEMINI_API_KEY", MADE_UP_KEY);
    launch.set("GEMINI_CLI_NO_RELAUNCH", "true");
    launch.set("GEMINI_FORCE_FILE_STORAGE", "true");
    if !launch.is_refused(OWN_SANDBOX) {
        launch.set("GEMINI_SANDBOX", "false");
    }
    if launch.purpose == Purpose::Record {
        launch.add_arguments(&["--allowed-mcp-server-names=whyconf-allows-none"]);
    }
}

fn show_files(launch: &mut Launch, home: &Path) {
    let folder = home.join(".gemini");
    launch.view.hide(&folder.join("oauth_creds.json"));
    launch.own_folder(
        &folder,
        &[
            "mcp-server-enablement.json",
            "projects.json",
            "state.json",
            "trustedFolders.json",
        ],
        &[
            "acknowledgments",
            "agents",
            "commands",
            "extensions",
            "policies",
            "skills",
        ],
    );
    launch.view.show_with_links(&home.join(".agents"));

    let env = launch.env;
    let settings = &launch.report.effective;
    let markers = settings.strings_at("context.memoryBoundaryMarkers");
    let markers: Vec<&str> = markers.collect();
    launch.show_root_markers(&env.cwd, &markers);
    // A missing one would stop it. Their instructions are among the files that the prediction reads.
    for included in settings.strings_at("context.includeDirectories") {
        let folder = env.expand(included, &env.cwd);
        launch.view.make_room_for(&folder);
        launch.show_root_markers(&env.real(&folder), &markers);
    }
}

/// Puts harmless copies in the place of the files that hold keys or commands.
fn replace_files(launch: &mut Launch, home: &Path) {
    let env = launch.env;
    let folder = home.join(".gemini");
    for place in env.cwd.ancestors().chain([home]) {
        launch.filter_env_file(&place.join(".env"));
        launch.filter_env_file(&place.join(".gemini/.env"));
    }
    change_settings(launch, &folder.join("settings.json"));
    let project_settings = env.cwd.join(".gemini/settings.json");
    if env.is_file(&project_settings) {
        change_settings(launch, &project_settings);
    }
    for extension in env.list_unsorted(&folder.join("extensions")) {
        launch.filter_env_file(&extension.path.join(".env"));
        let manifest = extension.path.join("gemini-extension.json");
        if let Some(mut tree) = parse(launch, &manifest) {
            stop_servers(launch, &mut tree);
            launch.view.stand_in(&manifest, json!(tree).to_string());
        }
    }
    for place in [home, &env.cwd] {
        hide_remote_agents(launch, &place.join(".gemini/agents"));
    }
}

fn parse(launch: &Launch, file: &Path) -> Option<Node> {
    let dialect = Dialect {
        allows_bom: false,
        ..Dialect::JSONC
    };
    let bytes = launch.env.read_bytes(file).ok()?;
    formats::parse_text(&String::from_utf8_lossy(&bytes), dialect).filter(Node::is_table)
}

fn change_settings(launch: &mut Launch, file: &Path) {
    let mut settings = match parse(launch, file) {
        Some(settings) => settings,
        // Gemini CLI is to fail on a broken file as it really does.
        None if launch.env.exists(file) => return launch.view.copy(file),
        None => Node::empty_table(Origin::default()),
    };
    let node = |value| Node::from_json(&value, Origin::default());
    for key in COMMANDS {
        settings.take_at(key);
    }
    if !launch.is_refused(OWN_SANDBOX) {
        settings.take_at(OWN_SANDBOX);
    }
    for key in SWITCHED_OFF {
        settings.put_at(key, node(json!(false)));
    }
    settings.put_at(
        "security.auth",
        node(json!({"selectedType": "gemini-api-key"})),
    );
    stop_servers(launch, &mut settings);
    launch.view.stand_in(file, json!(settings).to_string());
}

/// Listing skills or servers starts the servers too. Without its command, one is still listed.
fn stop_servers(launch: &Launch, tree: &mut Node) {
    if launch.purpose != Purpose::RecordWithServers
        && let Some(servers) = tree.at_mut("mcpServers")
    {
        for (_, server) in servers.members_mut() {
            if let Some(command) = server.at_mut("command") {
                command.value = NO_COMMAND.to_owned().into();
            }
        }
    }
}

/// A remote agent is contacted at the start, with a key that may be a command.
fn hide_remote_agents(launch: &mut Launch, folder: &Path) {
    for entry in launch.env.list_unsorted(folder) {
        if let Ok(source) = launch.env.read(&entry.path)
            && source.text().contains("agent_card")
        {
            launch.view.hide(&entry.path);
        }
    }
}

/// Gemini CLI skips these files unless root owns them, and in a sandbox nobody but its user owns
/// anything. So the user becomes root in there, and owns copies.
fn show_system_files(launch: &mut Launch) {
    let folder = match Platform::HOST {
        Platform::Macos => {
            return launch.show_system_folder("/Library/Application Support/GeminiCli");
        }
        _ => "/etc/gemini-cli",
    };
    for layer in &launch.report.layers {
        if let Some(file) = &layer.file
            && let Ok(name) = file.strip_prefix(launch.env.system_path(folder))
            && !matches!(layer.status, Status::Ignored(_))
            && let Ok(content) = launch.env.read_bytes(file)
        {
            launch
                .view
                .stand_in_as(&Path::new(folder).join(name), content);
            launch.view.owned_by_root = true;
        }
    }
}

fn ask(session: &Session) -> Result<Account, LiveError> {
    let skills = session.ask(&["skills", "list"])?;
    let servers = session.ask(&["mcp", "list"])?;
    Ok(Account {
        settings: None,
        skills: skill_names(&(skills.output + &skills.errors)).map(Into::into),
        servers: server_names(&(servers.output + &servers.errors)).map(Into::into),
    })
}

/// Reads lines such as `release [Enabled]`.
fn skill_names(listing: &str) -> Option<Vec<String>> {
    if !listing.to_lowercase().contains("skills") {
        return None;
    }
    let lines = listing.lines();
    let names = lines.filter_map(|line| line.trim_end().strip_suffix(" [Enabled]"));
    Some(names.map(str::to_owned).collect())
}

/// Reads lines such as `✗ tracker (from kit): /usr/bin/false (stdio) - Disconnected`.
fn server_names(listing: &str) -> Option<Vec<String>> {
    if !listing.contains("MCP servers") {
        return None;
    }
    let mut names = Vec::new();
    for line in listing.lines() {
        if let Some((_, "Connected" | "Disconnected")) = line.trim_end().rsplit_once(" - ")
            && let Some((_mark, entry)) = line.split_once(' ')
            && let Some((name, _)) = entry.split_once(": ")
        {
            names.push(name.split(" (from ").next().unwrap_or(name).to_owned());
        }
    }
    Some(names)
}
