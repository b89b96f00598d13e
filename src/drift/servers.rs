//! The MCP servers that two agents know by one name, and that are not the same server.

use std::collections::BTreeMap;

use super::{Agent, Group};
use crate::model::{Capability, Item, Node, Origin, Report, State, Table};
use crate::present::compare::{Drift, DriftSubject};
use crate::present::diff::{Cell, Change, Entry, Held, Pair, Topic, change_between};

/// What says which server it is, with every name that some agent has for it. Timeouts, approvals
/// and lists of tools are each agent's own business.
const MEMBERS: [&[&str]; 6] = [
    &["command"],
    &["args"],
    &["cwd"],
    &["env"],
    &["url", "httpUrl", "serverUrl"],
    &["headers", "http_headers"],
];

struct Server<'r> {
    report: &'r Report,
    item: &'r Item,
    /// The members of its definition that say which server it is, under their usual names.
    identity: Node,
}

impl<'r> Server<'r> {
    fn of(report: &'r Report, item: &'r Item) -> Option<Self> {
        let definition = item.definition.as_ref()?;
        let is_empty = |node: &Node| !node.is_scalar() && node.children().next().is_none();
        let mut identity = Table::default();
        for names in MEMBERS {
            let value = names.iter().find_map(|name| definition.get(name));
            if let Some(value) = value.filter(|value| !is_empty(value)) {
                identity.insert(names[0].to_owned(), value.clone());
            }
        }
        Some(Self {
            report,
            item,
            identity: Node::new(identity, Origin::default()),
        })
    }

    fn place(&self) -> Cell {
        match &self.item.file {
            Some(file) => Cell::at(file.clone(), &self.report.short(file), self.item.line),
            None => Cell::default(),
        }
    }

    fn held(&self) -> Held {
        Held {
            value: self.identity.clone(),
            file: self.item.file.clone(),
            line: self.item.line,
        }
    }
}

/// Of each name, the server that is in use, or else the one that is only switched off or unapproved.
fn servers_of(report: &Report) -> BTreeMap<&str, Server<'_>> {
    let mut servers = BTreeMap::new();
    for state in [State::Active, State::Disabled] {
        for item in &report.items {
            if item.capability == Capability::Mcps
                && item.state == state
                && let Some(server) = Server::of(report, item)
            {
                servers.entry(item.name.as_str()).or_insert(server);
            }
        }
    }
    servers
}

pub fn drifts(agents: &[&Agent]) -> Vec<Drift> {
    let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for agent in agents {
        for (name, server) in servers_of(&agent.reading.report) {
            by_name.entry(name).or_default().push((agent.id, server));
        }
    }
    let mut drifts = Vec::new();
    for versions in by_name.into_values() {
        let groups = Group::all(versions, |one: &Server, other| {
            // Agents fill in variables at different times, which does not make one entry two.
            let is_one_entry = one.item.file == other.item.file && one.item.line == other.item.line;
            is_one_entry || change_between(&one.identity, &other.identity) == Change::Same
        });
        if let Some((first, others)) = groups.split_first() {
            drifts.extend(others.iter().map(|other| drift([first, other])));
        }
    }
    drifts
}

fn drift(groups: [&Group<Server>; 2]) -> Drift {
    let servers = groups.map(|group| &group.version);
    let [left, right] = servers;
    let places = servers.map(Server::place);
    let entry = Entry {
        topic: Topic::Item {
            capability: Capability::Mcps.id().to_owned(),
            name: left.item.name.clone(),
        },
        change: change_between(&left.identity, &right.identity),
        sides: servers.map(|server| Some(server.held())),
        pairs: Pair::of_definitions([&left.identity, &right.identity], places.each_ref()),
    };
    let subject = DriftSubject::Server(left.item.name.clone());
    let agents = groups.map(|group| group.agents.clone());
    Drift::new(
        subject,
        agents,
        places.map(|place| place.source),
        entry,
        None,
    )
}
