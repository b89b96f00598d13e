//! The lists that apply to servers of every origin: `deniedMcpServers`, `allowedMcpServers`, and
//! those that are switched off in Claude Code.

use std::collections::{HashMap, HashSet};

use super::entry;
use super::url_pattern::{self, Strictness};
use crate::cascade::Loader;
use crate::formats::dotenv::Expansion;
use crate::model::{Fix, Item, KeyPath, Level, Node, Origin, Report, Role};
use crate::targets::claude::settings::server_shape::{ALLOWED, DENIED, is_plain_name};
use crate::targets::claude::settings::{self, Launch};
use crate::targets::claude::switches;

pub struct Filters<'a> {
    switched_off: HashSet<&'a str>,
    denied: Matchers<'a>,
    /// `None` if no list limits the servers.
    allowed: Option<Matchers<'a>>,
    /// Only an administrator can add to `allowed`.
    is_locked: bool,
    /// The administrator's servers that `allowed` holds for. The others are exempt from it.
    pub managed_with_variables: HashSet<String>,
}

impl<'a> Filters<'a> {
    pub fn of(loader: &Loader, launch: &'a Launch, settings: &'a Node) -> Self {
        let report = loader.report();
        let is_locked = settings.bool_at("allowManagedMcpServersOnly") == Some(true);
        let is_managed = |node: &Node| report.layer(node.origin.layer).role == Role::Managed;
        let mut allowed = None;
        if let Some(list) = settings.get(ALLOWED) {
            let counts = |node: &&Node| !is_locked || is_managed(node);
            let elements: Vec<&Node> = list.items().iter().filter(counts).collect();
            if counts(&list) || !elements.is_empty() {
                allowed = Some(Matchers::of(loader, elements, Strictness::Exact));
            }
        }
        let switched_off = launch.state.entry.strings_at("disabledMcpServers");
        Self {
            switched_off: switched_off.collect(),
            denied: Matchers::of(loader, settings.items_at(DENIED), Strictness::Loose),
            allowed,
            is_locked,
            managed_with_variables: HashSet::new(),
        }
    }

    /// Whether the lists would leave an active item active.
    pub fn admit(&self, report: &Report, item: &Item) -> bool {
        let mut trial = item.clone();
        self.apply(report, &mut trial);
        trial.is_active()
    }

    pub fn apply(&self, report: &Report, item: &mut Item) {
        if self.switched_off.contains(item.name.as_str()) {
            item.disable(
                "It is switched off for this project. /mcp in Claude Code switches it on.",
            );
        } else if let Some(element) = self.denied.find(item) {
            let reason = "deniedMcpServers matches it";
            switches::disable_by_element(report, item, DENIED, element, reason);
        } else if let Some(allowed) = &self.allowed {
            self.apply_allowed(allowed, item);
        }
        if item.switch_off.is_none() && item.level != Level::Managed {
            item.offer_switch_off(add_by_name(DENIED, item));
        }
    }

    fn apply_allowed(&self, allowed: &Matchers, item: &mut Item) {
        let Some(entry) = &item.definition else {
            return;
        };
        let is_administrators = item.provider == super::MANAGED;
        if is_administrators && !self.managed_with_variables.contains(&item.name) {
            return;
        }
        // Anyone can choose a name. So names count only while the list has nothing better.
        let (key, others) = allowed.of_its_kind(entry);
        if !others.is_empty() {
            if allowed.find_by_endpoint(entry).is_none() {
                item.disable(format!(
                    "No {key} in allowedMcpServers matches it. Once the list has one, a \
                     serverName no longer admits a server of this kind."
                ));
            }
        } else if !allowed.by_name.contains_key(item.name.as_str()) {
            let reason = "allowedMcpServers is set and does not match it.";
            if self.is_locked || !is_plain_name(&item.name) {
                item.disable(reason);
            } else {
                item.disable_with_fix(reason, add_by_name(ALLOWED, item));
            }
        }
    }
}

fn add_by_name(list: &str, item: &Item) -> Fix {
    let element = serde_json::json!({ "serverName": item.name });
    let element = Node::from_json(&element, Origin::default()).value;
    switches::for_level(item.level, Fix::add(KeyPath::dotted(list), element))
}

/// The elements of `allowedMcpServers` or `deniedMcpServers`.
struct Matchers<'a> {
    by_name: HashMap<&'a str, &'a Node>,
    by_command: Vec<Matcher<'a>>,
    by_url: Vec<Matcher<'a>>,
    strictness: Strictness,
}

struct Matcher<'a> {
    element: &'a Node,
    /// The command line or the pattern, with its variables expanded.
    wanted: Node,
}

impl<'a> Matchers<'a> {
    fn of(
        loader: &Loader,
        elements: impl IntoIterator<Item = &'a Node>,
        strictness: Strictness,
    ) -> Self {
        let mut matchers = Self {
            by_name: HashMap::new(),
            by_command: Vec::new(),
            by_url: Vec::new(),
            strictness,
        };
        for element in elements {
            let matcher = |written: &Node| {
                let mut wanted = written.clone();
                Expansion::BRACES.apply_to(&mut wanted, |name| settings::variable(loader, name));
                Matcher { element, wanted }
            };
            if let Some(name) = element.str_at("serverName") {
                matchers.by_name.insert(name, element);
            } else if let Some(command) = element.get("serverCommand") {
                matchers.by_command.push(matcher(command));
            } else if let Some(pattern) = element.get("serverUrl") {
                matchers.by_url.push(matcher(pattern));
            }
        }
        matchers
    }

    /// The key under which the place of such a server is written, and the matchers that have it.
    fn of_its_kind(&self, entry: &Node) -> (&'static str, &[Matcher<'a>]) {
        match entry::url(entry) {
            Some(_) => ("serverUrl", &self.by_url),
            None => ("serverCommand", &self.by_command),
        }
    }

    fn find(&self, server: &Item) -> Option<&'a Node> {
        match self.by_name.get(server.name.as_str()) {
            Some(element) => Some(element),
            None => self.find_by_endpoint(server.definition.as_ref()?),
        }
    }

    fn find_by_endpoint(&self, entry: &Node) -> Option<&'a Node> {
        let fits = |Matcher { wanted, .. }: &&Matcher| match entry::url(entry) {
            Some(url) => url_pattern::matches(&wanted.bare(), url, self.strictness),
            None => wanted.items().iter().eq(entry::command_line(entry)),
        };
        let (_, matchers) = self.of_its_kind(entry);
        Some(matchers.iter().find(fits)?.element)
    }
}
