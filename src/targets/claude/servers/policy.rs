//! The settings that approve, reject and filter servers.

use std::collections::{HashMap, HashSet};

use super::entry;
use crate::model::{Fix, Item, KeyPath, Level, Node, Origin, Report, Role};
use crate::targets::claude::permissions::wildcard;
use crate::targets::claude::settings::{LOCAL, Launch};
use crate::targets::claude::switches;

const APPROVED: &str = "enabledMcpjsonServers";
const REJECTED: &str = "disabledMcpjsonServers";
const ALLOWED: &str = "allowedMcpServers";
const DENIED: &str = "deniedMcpServers";

/// What the user has said about the servers that came with the project.
pub struct Approvals<'a> {
    approves_all: bool,
    approved: HashSet<&'a str>,
    rejected: HashMap<&'a str, &'a Node>,
    is_trusted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    Given,
    Refused,
    Awaited,
}

impl<'a> Approvals<'a> {
    /// The approvals of an untrusted project's own files are not among the effective `settings`.
    pub fn of(launch: &'a Launch, settings: &'a Node) -> Self {
        let mut approvals = Self {
            approves_all: launch.state.approves_every_server
                || settings.bool_at("enableAllProjectMcpServers") == Some(true),
            approved: HashSet::new(),
            rejected: HashMap::new(),
            is_trusted: launch.is_trusted(),
        };
        for tree in [settings, &launch.state.entry] {
            approvals.approved.extend(tree.strings_at(APPROVED));
            for element in tree.items_at(REJECTED) {
                approvals
                    .rejected
                    .insert(element.as_str().unwrap_or_default(), element);
            }
        }
        approvals
    }

    /// Disables the server unless it is approved. `starts_headless` says that `claude -p` would start
    /// it even so, which only changes the reason.
    pub fn apply(&self, report: &Report, item: &mut Item, starts_headless: bool) -> Approval {
        let name = item.name.clone();
        if let Some(element) = self.rejected.get(name.as_str()) {
            let reason = "Rejection beats approval, and disabledMcpjsonServers names it";
            switches::disable_by_element(report, item, REJECTED, element, reason);
            return Approval::Refused;
        }
        if self.approves_all || self.approved.contains(name.as_str()) {
            item.offer_switch_off(Fix::add(KeyPath::dotted(REJECTED), name).in_layer(LOCAL));
            return Approval::Given;
        }
        let mut reason = "In a terminal it waits for your approval".to_owned();
        reason.push_str(if starts_headless {
            ", but `claude -p` starts it without asking."
        } else {
            "."
        });
        if self.is_trusted {
            let fix = Fix::add(KeyPath::dotted(APPROVED), name).in_layer(LOCAL);
            item.disable_with_fix(reason, fix);
        } else {
            reason.push_str(" No file of the project can approve it until you trust the folder.");
            item.disable(reason);
        }
        Approval::Awaited
    }
}

/// The lists that apply to servers of every origin.
pub struct Filters<'a> {
    switched_off: HashSet<&'a str>,
    denied: Matchers<'a>,
    /// `None` if no list limits the servers.
    allowed: Option<Matchers<'a>>,
    /// Only an administrator can add to `allowed`.
    is_locked: bool,
}

impl<'a> Filters<'a> {
    pub fn of(report: &Report, launch: &'a Launch, settings: &'a Node) -> Self {
        let is_locked = settings.bool_at("allowManagedMcpServersOnly") == Some(true);
        let is_managed = |node: &Node| report.layer(node.origin.layer).role == Role::Managed;
        let mut allowed = None;
        if let Some(list) = settings.get(ALLOWED) {
            let counts = |node: &&Node| !is_locked || is_managed(node);
            let elements: Vec<&Node> = list.items().iter().filter(counts).collect();
            if counts(&list) || !elements.is_empty() {
                allowed = Some(Matchers::of(elements));
            }
        }
        Self {
            switched_off: launch
                .state
                .entry
                .strings_at("disabledMcpServers")
                .collect(),
            denied: Matchers::of(settings.items_at(DENIED)),
            allowed,
            is_locked,
        }
    }

    /// Whether the lists would leave an active item active.
    pub fn admit(&self, report: &Report, item: &Item) -> bool {
        let mut trial = item.clone();
        self.apply(report, &mut trial);
        trial.is_active()
    }

    pub fn apply(&self, report: &Report, item: &mut Item) {
        let by_name = serde_json::json!({ "serverName": item.name });
        let by_name = Node::from_json(&by_name, Origin::default()).value;
        if self.switched_off.contains(item.name.as_str()) {
            item.disable(
                "It is switched off for this project. /mcp in Claude Code switches it on.",
            );
        } else if let Some(matcher) = self.denied.find(item) {
            switches::disable_by_element(
                report,
                item,
                DENIED,
                matcher,
                "deniedMcpServers matches it",
            );
        } else if let Some(allowed) = &self.allowed
            && allowed.find(item).is_none()
        {
            let reason = "allowedMcpServers is set and does not match it.";
            if self.is_locked {
                item.disable(reason);
            } else {
                let fix = Fix::add(KeyPath::dotted(ALLOWED), by_name);
                item.disable_with_fix(reason, switches::for_level(item.level, fix));
            }
        } else if item.switch_off.is_none() && item.level != Level::Managed {
            let fix = Fix::add(KeyPath::dotted(DENIED), by_name);
            item.offer_switch_off(switches::for_level(item.level, fix));
        }
    }
}

/// The elements of `allowedMcpServers` or `deniedMcpServers`.
#[derive(Default)]
struct Matchers<'a> {
    by_name: HashMap<&'a str, &'a Node>,
    others: Vec<&'a Node>,
}

impl<'a> Matchers<'a> {
    fn of(elements: impl IntoIterator<Item = &'a Node>) -> Self {
        let mut matchers = Self::default();
        for element in elements {
            if let Some(name) = element.str_at("serverName") {
                matchers.by_name.insert(name, element);
            } else {
                matchers.others.push(element);
            }
        }
        matchers
    }

    fn find(&self, server: &Item) -> Option<&'a Node> {
        if let Some(matcher) = self.by_name.get(server.name.as_str()) {
            return Some(matcher);
        }
        let entry = server.definition.as_ref()?;
        self.others.iter().copied().find(|matcher| {
            if let Some(wanted) = matcher.get("serverCommand") {
                return wanted.items().iter().eq(entry::command_line(entry));
            }
            match (matcher.str_at("serverUrl"), entry.str_at("url")) {
                (Some(pattern), Some(url)) => wildcard(pattern, url),
                _ => false,
            }
        })
    }
}
