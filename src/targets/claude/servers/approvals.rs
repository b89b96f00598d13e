//! The settings that approve and reject a project's servers.

use std::collections::{HashMap, HashSet};

use crate::model::{Fix, Item, KeyPath, Node, Report, Role};
use crate::targets::claude::settings::{LOCAL, Launch};
use crate::targets::claude::switches;

const APPROVED: &str = "enabledMcpjsonServers";
const REJECTED: &str = "disabledMcpjsonServers";
const APPROVES_ALL: &str = "enableAllProjectMcpServers";

/// What the user has said about the servers that came with the project.
pub struct Approvals<'a> {
    approves_all: bool,
    approved: HashSet<&'a str>,
    /// By [`comparable`] names.
    rejected: HashMap<String, &'a Node>,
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
    pub fn of(report: &Report, launch: &'a Launch, settings: &'a Node) -> Self {
        let entry = &launch.state.entry;
        let is_trusted = launch.is_trusted();
        let mut approvals = Self {
            approves_all: launch.state.approves_every_server
                || settings.bool_at(APPROVES_ALL) == Some(true),
            approved: settings.strings_at(APPROVED).collect(),
            rejected: HashMap::new(),
            is_trusted,
        };
        // At its start, Claude Code moves the approvals in its state to the local settings. So they
        // need trust too, and give way to what that file says already.
        if is_trusted {
            approvals.approved.extend(entry.strings_at(APPROVED));
            let setting = settings.get(APPROVES_ALL);
            let role = setting.map(|node| report.layer(node.origin.layer).role);
            if matches!(role, None | Some(Role::Global | Role::Project)) {
                approvals.approves_all |= entry.bool_at(APPROVES_ALL) == Some(true);
            }
        }
        for tree in [settings, entry] {
            for element in tree.items_at(REJECTED) {
                let name = comparable(element.as_str().unwrap_or_default());
                approvals.rejected.insert(name, element);
            }
        }
        approvals
    }

    /// Disables the server unless it is approved. `starts_headless` says that `claude -p` would start
    /// it even so, which only changes the reason.
    pub fn apply(&self, report: &Report, item: &mut Item, starts_headless: bool) -> Approval {
        let name = item.name.clone();
        if let Some(element) = self.rejected.get(&comparable(&name)) {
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

/// A rejection of `a.b` also holds for `a_b`, since their tools would have the same names.
fn comparable(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
