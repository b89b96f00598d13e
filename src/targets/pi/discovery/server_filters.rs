//! Why a server that has won its name is still not started.

use std::collections::HashSet;
use std::sync::Arc;

use super::server_entry::Server;
use super::switches::listed;
use super::{Candidate, Content, Discovery};
use crate::cascade::first_wins;
use crate::discover::Launcher;
use crate::model::{Capability, Code, Diagnostic, Fix, Item, KeyPath, Level, Node, Place};

const BROWSER_NAMES: [&str; 6] = [
    "puppeteer",
    "playwright",
    "browserbase",
    "browser-tools",
    "browser-use",
    "browser",
];
const BROWSER_HOSTS: [&str; 2] = ["browserbase.com", "browser-use.com"];
const BROWSER_PACKAGES: [&str; 10] = [
    "@modelcontextprotocol/server-puppeteer",
    "@playwright/mcp",
    "@browserbasehq/mcp-server-browserbase",
    "@agentdeskai/browser-tools-mcp",
    "@agent-infra/mcp-server-browser",
    "puppeteer-mcp",
    "playwright-mcp",
    "pptr-mcp",
    "browser-use-mcp",
    "mcp-browser-use",
];
const EXA_HOST: [&str; 1] = ["mcp.exa.ai"];

pub struct ServerRules {
    pub style: ServerStyle,
    /// Whether `${NAME:-fallback}` takes the fallback for an empty variable too.
    pub empty_takes_fallback: bool,
    /// Whether the program's own browser tool is on. Servers for a browser are dropped if so.
    pub has_own_browser: fn(&Node) -> bool,
    /// An Exa server stays if it asks for any tool but this one.
    pub own_exa_tool: Option<&'static str>,
    /// Whether a normal launch starts the servers at all.
    pub are_started: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServerStyle {
    /// Each provider has its own order of levels, and only some read `enabled`.
    PerProvider,
    /// Every provider lists the project's servers first and reads `enabled`, which the user's
    /// `enabledServers` overrules. Two names for one connection are one server.
    Uniform,
}

impl Discovery<'_, '_> {
    pub(super) fn filter_project_servers(&mut self) {
        let key = "mcp.enableProjectConfig";
        if self.settings.truthy_at(key) {
            return;
        }
        for server in self.active(Capability::Mcps) {
            if server.item.level == Level::Project {
                let fix = Fix::set(KeyPath::dotted(key), true);
                server.item.disable_with_fix(format!("{key} is off."), fix);
            }
        }
    }

    pub(super) fn finish_servers(&mut self) {
        let rules = &self.rules.servers;
        self.apply_users_lists();
        if rules.style == ServerStyle::Uniform {
            first_wins(self.active(Capability::Mcps), connection_of, |_, winner| {
                format!("It connects to the same server as {}.", winner.name)
            });
        }
        let name = self.launch.brand.name;
        let settings = Arc::clone(&self.settings);
        for Candidate { item, content, .. } in self.active(Capability::Mcps) {
            if let Content::Server(server) = content {
                drop_if_replaced(item, server, rules, &settings, name);
                if server.lacks_command() {
                    item.invalidate("Its transport is unknown and it has no command.");
                }
            }
        }
        if rules.are_started {
            self.check_programs();
        } else {
            self.warn_that_none_starts();
        }
    }

    /// Warns of each server whose program is sure not to start.
    fn check_programs(&mut self) {
        let env = self.loader.env;
        for candidate in &mut self.found {
            let Candidate { item, content, .. } = candidate;
            if let Content::Server(server) = content
                && item.is_active()
                && server.used_command().is_some()
                && let Some(entry) = &item.definition
            {
                let launcher = Launcher::new(env).with_variables(entry.get("env"));
                let start = match entry.str_at("cwd") {
                    Some(folder) => launcher.in_folder(env.cwd.join(folder)).entry(entry),
                    None => launcher.entry(entry),
                };
                // A plugin's relative paths may count from its own folder, so only those that
                // are known to lie in it are judged.
                if let Some(folder) = &server.plugin_folder
                    && !start.files.iter().all(|file| file.starts_with(folder))
                {
                    continue;
                }
                let place = self.loader.report().key_place(entry.origin);
                let subject = format!("the server {}", item.name);
                start.report(self.loader, item, &subject, place);
            }
        }
    }

    /// Applies each entry's `enabled`, and the lists in the user's own `mcp.json`.
    fn apply_users_lists(&mut self) {
        let path = self.launch.folders.agent.join("mcp.json");
        let file = self.parse_file(&path);
        let is_broken = file.is_none() && self.loader.env.is_file(&path);
        let names_in = |key| -> HashSet<&str> {
            match &file {
                Some(file) => listed(&file.root, key).collect(),
                None => HashSet::new(),
            }
        };
        let disabled = names_in("disabledServers");
        let forced_on = match self.rules.servers.style {
            ServerStyle::Uniform => names_in("enabledServers"),
            ServerStyle::PerProvider => HashSet::new(),
        };
        let shown = self.loader.report().short(&path);
        for Candidate { item, content, .. } in self.active(Capability::Mcps) {
            let Content::Server(server) = content else {
                continue;
            };
            if is_broken {
                item.disable(format!(
                    "{shown} is not valid JSON, and that drops every server."
                ));
            } else if !server.is_enabled && !forced_on.contains(item.name.as_str()) {
                item.disable("Its entry says enabled: false.");
            } else if disabled.contains(item.name.as_str()) {
                item.disable(format!("It is in disabledServers of {shown}."));
            }
        }
    }

    fn warn_that_none_starts(&mut self) {
        let brand = self.launch.brand;
        let program = format!("{} {}", brand.name, brand.edition);
        let remark = format!(
            "A normal launch of {program} starts no MCP server. Only the child agents of its task \
             tool load this one."
        );
        let mut files = indexmap::IndexSet::new();
        for server in self.active(Capability::Mcps) {
            server.item.reason.clone_from(&remark);
            files.insert(server.path().to_owned());
        }
        for file in files {
            let message = format!("a normal launch of {program} starts none of these servers");
            let help = "No setting changes that. Only the child agents of its task tool load them.";
            let warning = Diagnostic::warning(Code::ServersNotStarted, message);
            self.loader.emit(warning.at(Place::file(&file)).help(help));
        }
    }
}

fn connection_of(candidate: &Candidate) -> Option<String> {
    let Content::Server(server) = &candidate.content else {
        return None;
    };
    Some(server.connection(candidate.item.definition.as_ref()?))
}

/// The program drops the servers for things that it has built in.
fn drop_if_replaced(
    item: &mut Item,
    server: &Server,
    rules: &ServerRules,
    settings: &Node,
    program: &str,
) {
    let name = item.name.to_lowercase();
    let url = server.used_url().unwrap_or_default();
    let arguments = server.used_arguments().join(" ");
    let command = server.used_command().unwrap_or_default();

    let is_exa = name == "exa" || holds_any(url, &EXA_HOST) || holds_any(&arguments, &EXA_HOST);
    let adds_a_tool = |own: &str| {
        let asked = requested_tools(url).or(requested_tools(&arguments));
        asked.is_some_and(|tools| tools.split(',').any(|tool| !tool.is_empty() && tool != own))
    };
    let is_browser = BROWSER_NAMES.contains(&name.as_str())
        || holds_any(url, &BROWSER_HOSTS)
        || holds_any(&arguments, &BROWSER_PACKAGES)
        || holds_any(command, &BROWSER_PACKAGES);

    if is_exa && !rules.own_exa_tool.is_some_and(adds_a_tool) {
        item.disable(format!(
            "{program} drops Exa servers in favour of its own integration."
        ));
    } else if is_browser && (rules.has_own_browser)(settings) {
        let reason = format!("{program} drops browser servers while its own browser tool is on.");
        item.disable_with_fix(reason, Fix::set(KeyPath::dotted("browser.enabled"), false));
    }
}

fn holds_any(text: &str, wanted: &[&str]) -> bool {
    let text = text.to_lowercase();
    wanted.iter().any(|part| text.contains(part))
}

/// The value of `tools=` or `--tools`.
fn requested_tools(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("tools=").or(text.split_once("-tools "))?;
    rest.split(['&', ' ']).next()
}
