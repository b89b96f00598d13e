//! Agents: Markdown files to which the model can hand a task.

mod definition;
mod tables;

use std::sync::Arc;

use definition::Definition;

use super::barriers::{SwitchFile, skip};
use super::extensions::Extension;
use super::front_matter::{self, Candidate, FrontMatter, Listed};
use super::layers::Launch;
use super::roots::Root;
use crate::cascade::{Loader, first_wins};
use crate::environment::{Entry, FileKind, paths};
use crate::model::{Capability, Code, Fix, Item, KeyPath, LayerId, Level, Report, Source, State};
use crate::targets::switches;

/// No file can take these names.
const BUILT_IN: [&str; 3] = ["cli_help", "codebase_investigator", "generalist"];
const TOOL: &str = "invoke_agent";
const ACKNOWLEDGMENTS: SwitchFile = SwitchFile {
    id: "agent-approvals",
    path: "acknowledgments/agents.json",
    about: "Holds a hash of each workspace agent that you have acknowledged.",
};

/// Adds an item for each agent, and gives the active ones.
pub fn load(loader: &mut Loader, launch: &Launch, extensions: &[Extension]) -> Vec<Listed> {
    let env = loader.env;
    // Strongest first.
    let mut roots = Vec::from_iter(Root::of_workspace(env, launch));
    roots.push(Root::of_user(env));
    roots.extend(extensions.iter().map(Root::of_extension));

    let mut reader = Reader::default();
    for root in &roots {
        for entry in env.list(&root.path.join("agents")) {
            reader.read_entry(loader, root, &entry);
        }
    }
    let mut candidates = reader.candidates;
    first_wins(
        &mut candidates,
        |candidate| Some(candidate.item.name.clone()),
        |_, _| "Its name is taken. The workspace beats you, and you beat extensions.".to_owned(),
    );
    front_matter::add_all(loader, candidates)
}

#[derive(Default)]
struct Reader {
    candidates: Vec<Candidate>,
    /// The layer is added when the first agent needs it.
    acknowledgments: Option<LayerId>,
}

impl Reader {
    fn read_entry(&mut self, loader: &mut Loader, root: &Root, entry: &Entry) {
        let Some(stem) = entry.name.strip_suffix(".md") else {
            return;
        };
        if entry.name.starts_with('_') {
            // That is how people park a draft, so it deserves no row.
            return;
        }
        let mut item = root.item(Capability::Agents, stem, entry.path.clone());
        if entry.kind == FileKind::Link {
            let cause = "its file is a link";
            let warning = skip(&mut item, "agent", Code::MisplacedFile, cause);
            loader.emit(warning.help("Copy the file, or link the whole agents folder."));
            loader.add_item(item);
        } else if let Some(source) = loader.read(&entry.path) {
            self.read_file(loader, root, item, &source);
        }
    }

    fn read_file(&mut self, loader: &mut Loader, root: &Root, blank: Item, source: &Arc<Source>) {
        let parsed = FrontMatter::find(source).and_then(|front| {
            let definitions = Definition::read_all(&front)?;
            Ok((front, definitions))
        });
        let (front, definitions) = match parsed {
            Ok(parsed) => parsed,
            Err(fault) => return self.candidates.push(fault.report(loader, blank, "agent")),
        };
        for definition in definitions {
            let mut item = blank.clone();
            item.name.clone_from(&definition.name);
            item.description.clone_from(&definition.description);
            if definition.card.is_some() {
                item.reason = "It is remote, and counts only if Gemini can load its card, which \
                               whyconf does not try."
                    .to_owned();
            }
            root.hold_back(&mut item);
            obey_settings(loader, &mut item);
            if item.is_active() && root.level == Level::Project {
                self.require_acknowledgment(loader, &mut item, definition.fingerprint(source));
            }
            let listed = Some(front.listed(&item, "agent"));
            self.candidates.push(Candidate { item, listed });
        }
    }

    fn require_acknowledgment(&mut self, loader: &mut Loader, item: &mut Item, wanted: String) {
        if loader.env.assumes_consent() {
            return;
        }
        let id = *self
            .acknowledgments
            .get_or_insert_with(|| ACKNOWLEDGMENTS.add(loader));
        let key = KeyPath::from_iter([paths::text_of(&loader.env.cwd).as_str(), &item.name]);
        let layer = loader.report().layer(id);
        let state = match layer.applied().and_then(|tree| tree.find(&key)) {
            Some(recorded) if recorded.as_str() == Some(&wanted) => return,
            Some(_) => "It has changed since you acknowledged it.",
            None => "You have not acknowledged it yet.",
        };
        let reason = format!("{state} In a terminal, Gemini asks. `gemini -p` goes without it.");
        let mut fix = Fix::set(key, wanted).in_layer(ACKNOWLEDGMENTS.id);
        fix.summary = format!("Acknowledge the agent {} as it is now", item.name);
        item.disable_with_fix(reason, fix);
    }
}

fn obey_settings(loader: &Loader, item: &mut Item) {
    let report = loader.report();
    let enabled = KeyPath::from_iter(["agents", "overrides", &item.name, "enabled"]);
    switches::obey(report, item, &KeyPath::dotted("experimental.enableAgents"));
    if BUILT_IN.contains(&item.name.as_str()) {
        item.deactivate(State::Shadowed, "One of Gemini's own agents has this name.");
    }
    switches::obey(report, item, &enabled);
    require_tool(report, item);
    item.offer_switch_off(Fix::set(enabled, false));
}

/// Without the tool that starts agents, the model is told of none.
fn require_tool(report: &Report, item: &mut Item) {
    let names_the_tool = |entry: &str| entry.split('(').next() == Some(TOOL);
    if let Some(core) = report.effective.at("tools.core")
        && core.as_list().is_some()
        && !core.strings().any(names_the_tool)
    {
        let reason = format!("tools.core is set and lacks {TOOL}, the tool that starts agents.");
        item.disable_with_fix(reason, Fix::add(KeyPath::dotted("tools.core"), TOOL));
    }

    // `tools.exclude` also knows a tool by the name of its class.
    let mut excluded = report.effective.strings_at("tools.exclude");
    if let Some(entry) = excluded.find(|entry| [TOOL, "AgentTool"].contains(entry)) {
        let reason = format!("tools.exclude lists {entry}, the tool that starts agents.");
        item.disable_with_fix(reason, Fix::remove(KeyPath::dotted("tools.exclude"), entry));
    }
}
