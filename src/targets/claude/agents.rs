//! Subagents, and the agent that the `agent` key puts in charge of the session.

use std::collections::HashMap;

use super::definitions::{Definition, Named, OWN, Reader, markdown_files, remark};
use super::permissions::Denials;
use super::places::First;
use super::plugins::{Plugin, Plugins};
use super::settings::{Launch, hook_shape};
use super::{front_matter, switches};
use crate::cascade::{Loader, first_wins};
use crate::environment::paths;
use crate::model::{Capability, Code, Diagnostic, Fix, KeyPath, Node, Place, Report};

pub type Agent = Definition;

/// Gives those that are active.
pub fn find(
    loader: &mut Loader,
    launch: &Launch,
    plugins: &Plugins,
    denials: &Denials,
) -> Vec<Agent> {
    let mut agents = own_agents(loader, launch);
    for plugin in &plugins.loaded {
        add_from_plugin(loader, plugin, &mut agents);
    }
    let rule = "Managed beats project, and project beats user. The nearest project folder wins, \
                and within a folder the last file by name.";
    first_wins(
        &mut agents,
        |it| Some(it.item.name.clone()),
        |loser, _| {
            if loser.provider == OWN {
                rule.to_owned()
            } else {
                "Your own beats a plugin's, and within a plugin the first file wins.".to_owned()
            }
        },
    );
    apply_settings(loader.report(), denials, &mut agents);
    loader.add_items(agents.iter().map(|agent| agent.item.clone()));
    agents.retain(|agent| agent.item.is_active());
    agents
}

/// The agent that the `agent` key names. For a plugin's, the last part of its name is enough.
pub fn in_charge<'a>(report: &Report, agents: &'a [Agent]) -> Option<&'a Agent> {
    let wanted = report.effective.str_at("agent")?;
    let ending = format!(":{wanted}");
    let active = || agents.iter().filter(|agent| agent.item.is_active());
    let exact = active().find(|agent| agent.item.name == wanted);
    exact.or_else(|| active().find(|agent| agent.item.name.ends_with(&ending)))
}

fn own_agents(loader: &mut Loader, launch: &Launch) -> Vec<Agent> {
    let mut reader = Reader::default();
    let mut agents = Vec::new();
    for folder in launch
        .project
        .folders_of(loader.env, "agents", First::Project)
    {
        let mut files = Vec::new();
        for path in markdown_files(loader, &folder.path).into_iter().rev() {
            let name = paths::name_of(&path);
            files.push(Named { name, path });
        }
        for mut agent in reader.read(loader, Capability::Agents, folder.level, files) {
            take_name(loader, &mut agent);
            check_hooks(loader, &mut agent);
            agent.remark_on_extras();
            switches::apply_plugin_only_lock(loader.report(), &mut agent.item, "agents");
            agents.push(agent);
        }
    }
    agents
}

/// Names the agent by its front matter, or says why it is none.
fn take_name(loader: &mut Loader, agent: &mut Agent) {
    let Definition { item, document } = agent;
    if front_matter::check(loader, document, "Claude Code ignores this agent.") {
        item.invalidate("Its front matter is lost, and with it its name and description.");
        return;
    }
    let name = document.header.str_at("name").unwrap_or_default();
    let (code, fault) = if name.is_empty() {
        (Code::MissingKey, "its front matter has no name")
    } else if name.contains(':') || name.starts_with('-') {
        (Code::BadName, "its name has a colon or starts with a dash")
    } else if item.description.is_empty() {
        (Code::MissingKey, "its front matter has no description")
    } else {
        item.name = name.to_owned();
        return;
    };
    item.invalidate(format!("It is ignored, because {fault}."));
    // A file with no front matter at all is a README or the like.
    if document.header_range.is_some() {
        let message = format!("this agent is ignored, because {fault}");
        loader.emit(Diagnostic::warning(code, message).at(Place::on_line(&document.source, 1)));
    }
}

/// Claude Code gives up an agent rather than run it without a hook that might guard a tool call.
fn check_hooks(loader: &mut Loader, agent: &mut Agent) {
    let Definition { item, document } = agent;
    if !item.is_active() {
        return;
    }
    let Some(fault) = hook_shape::lost_guard(loader.report(), &document.header) else {
        return;
    };
    item.invalidate(format!("It is ignored, because {fault}."));
    let line = front_matter::line_of_key(document, "hooks").unwrap_or(1);
    let message = format!("this agent is ignored, because {fault}");
    let place = Place::on_line(&document.source, line);
    loader.emit(Diagnostic::warning(Code::BadHook, message).at(place));
}

fn add_from_plugin(loader: &mut Loader, plugin: &Plugin, agents: &mut Vec<Agent>) {
    let mut files = plugin.agent_files(loader);
    for file in &mut files {
        file.name = plugin.full_name(&file.name);
    }
    for mut agent in Reader::default().read(loader, Capability::Agents, plugin.level, files) {
        let if_lost = "Claude Code ignores all of it, and names this agent after its file.";
        front_matter::check(loader, &agent.document, if_lost);
        // The name field replaces only the file's own part of the name.
        if let Some(own_name) = agent.document.header.str_at("name")
            && let Some((prefix, _)) = agent.item.name.rsplit_once(':')
            && !own_name.is_empty()
        {
            agent.item.name = format!("{prefix}:{own_name}");
        }
        plugin.adopt(&mut agent.item);
        agents.push(agent);
    }
}

fn apply_settings(report: &Report, denials: &Denials, agents: &mut [Agent]) {
    const DENY: &str = Denials::KEY;
    let denial_of_all = denials.of_tool("Agent");
    let mut by_name: HashMap<&str, &Node> = HashMap::new();
    for rule in report.effective.items_at(DENY) {
        let text = rule.as_str().unwrap_or_default();
        if let Some(("Agent" | "Task", rest)) = text.split_once('(')
            && let Some(name) = rest.strip_suffix(')')
        {
            by_name.insert(name, rule);
        }
    }
    let name_in_charge = in_charge(report, agents).map(|agent| agent.item.name.clone());
    for Definition { item, .. } in agents {
        let rule = format!("Agent({})", item.name);
        item.offer_switch_off(switches::for_level(
            item.level,
            Fix::add(KeyPath::dotted(DENY), rule),
        ));
        if name_in_charge.as_ref() == Some(&item.name) {
            remark(item, "The agent key puts it in charge of the session.");
        } else if let Some(rule) = &denial_of_all {
            let reason = format!("The deny rule {} hides every agent", rule.bare());
            switches::disable_by_element(report, item, DENY, rule, &reason);
        } else if let Some(rule) = by_name.get(item.name.as_str()) {
            let reason = "A deny rule hides it from the model";
            switches::disable_by_element(report, item, DENY, rule, reason);
        }
    }
}
