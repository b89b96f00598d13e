//! xcsh's capabilities: providers offer items, the first with a key wins, and then each subsystem filters.

mod document;
mod filters;
mod mcp;
mod modules;
mod plugins;
mod providers;
mod rules;
mod scan;
mod skills;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::Launch;
use super::folders::Variables;
use crate::cascade::{Loader, first_wins};
use crate::discover::Walk;
use crate::model::{Capability, Item, Node, Source, State};
pub use rules::{Role, RuleFile};

/// xcsh's recursive scan of a folder.
const SCAN: Walk = Walk {
    follows_links: false,
    includes_hidden: false,
    obeys_ignore_files: true,
    ..Walk::EVERYTHING
};

/// An item with what the subsystems and the prompt need from its file.
pub struct Candidate {
    pub item: Item,
    /// Items of one capability with equal keys compete.
    key: String,
    /// Why it would fail validation, which comes only after deduplication.
    flaw: Option<&'static str>,
    pub content: Content,
}

pub enum Content {
    None,
    Skill {
        contexts: Vec<String>,
    },
    Rule(RuleFile),
    /// A context file or system prompt. User files have no depth.
    Text {
        source: Arc<Source>,
        depth: Option<i32>,
    },
    Server(mcp::Server),
}

impl AsMut<Item> for Candidate {
    fn as_mut(&mut self) -> &mut Item {
        &mut self.item
    }
}

impl Candidate {
    fn new(item: Item) -> Self {
        let flaw = item.name.is_empty().then_some("Its name is empty.");
        Self {
            key: item.name.clone(),
            item,
            flaw,
            content: Content::None,
        }
    }

    pub fn path(&self) -> &Path {
        self.item.file.as_deref().unwrap_or(Path::new(""))
    }

    pub fn is_active(&self, capability: Capability) -> bool {
        self.item.capability == capability && self.item.is_active()
    }

    /// The id by which `disabledExtensions` names it.
    fn id(&self) -> Option<String> {
        let kind = match self.item.capability {
            Capability::ContextFiles => {
                let name = crate::environment::paths::name_of(self.path());
                return Some(format!("context-file:{}:{name}", self.item.level.word()));
            }
            Capability::Extensions | Capability::Ssh | Capability::SystemPrompt => return None,
            plural => plural.id().trim_end_matches('s'),
        };
        Some(format!("{kind}:{}", self.key))
    }
}

/// One run of discovery.
struct Discovery<'a, 'e> {
    loader: &'a mut Loader<'e>,
    launch: &'a Launch,
    settings: Arc<Node>,
    variables: Variables,
    repo: Option<&'e Path>,
    plugin_roots: Vec<plugins::Root>,
    /// Files that several providers read are parsed, and complained about, once.
    parsed: HashMap<PathBuf, Option<Arc<crate::cascade::ParsedFile>>>,
    found: Vec<Candidate>,
}

pub fn discover(loader: &mut Loader, launch: &Launch) -> Vec<Candidate> {
    let env = loader.env;
    let mut discovery = Discovery {
        settings: loader.settings(),
        variables: launch.folders.variables(env),
        repo: env.nearest_with(&env.cwd, ".git"),
        plugin_roots: Vec::new(),
        parsed: HashMap::new(),
        found: Vec::new(),
        loader,
        launch,
    };
    discovery.plugin_roots = discovery.marketplace_roots();
    let providers = providers::all(launch.profile);
    for provider in &providers {
        discovery.run_provider(provider);
    }
    discovery.disable_by_provider();
    discovery.disable_by_id(0);
    discovery.deduplicate(&providers);
    discovery.filter_skills();
    discovery.filter_servers();
    discovery.filter_modules();
    discovery.filter_the_rest();
    discovery.drop_repeats();

    discovery.found
}

fn without(list: &[String], gone: &str) -> serde_json::Value {
    json!(
        list.iter()
            .filter(|entry| *entry != gone)
            .collect::<Vec<_>>()
    )
}

impl Discovery<'_, '_> {
    fn active(&mut self, capability: Capability) -> impl Iterator<Item = &mut Candidate> {
        self.found
            .iter_mut()
            .filter(move |candidate| candidate.is_active(capability))
    }

    /// The strings of a list setting. xcsh would take a lone string apart into letters, which match nothing.
    fn listed(&self, key: &str) -> Vec<String> {
        self.settings
            .items_at(key)
            .iter()
            .filter_map(Node::as_str)
            .map(str::to_owned)
            .collect()
    }

    fn disable_by_provider(&mut self) {
        let providers = self.listed("disabledProviders");
        for Candidate { item, .. } in &mut self.found {
            if providers.iter().any(|off| off == item.provider) {
                let reason = format!("Its provider, {}, is in disabledProviders.", item.provider);
                item.disable_until(
                    reason,
                    "disabledProviders",
                    without(&providers, item.provider),
                );
            }
        }
    }

    /// Applies `disabledExtensions` to the candidates from `start` on.
    fn disable_by_id(&mut self, start: usize) {
        let ids = self.listed("disabledExtensions");
        for candidate in self.found[start..].iter_mut().filter(|_| !ids.is_empty()) {
            if let Some(id) = candidate.id().filter(|id| ids.contains(id)) {
                candidate.item.disable_until(
                    format!("{id} is in disabledExtensions."),
                    "disabledExtensions",
                    without(&ids, &id),
                );
            }
        }
    }

    fn deduplicate(&mut self, providers: &[providers::Provider]) {
        let priority = |item: &Item| {
            providers
                .iter()
                .find(|known| known.id == item.provider)
                .map_or(0, |known| known.priority)
        };
        first_wins(
            &mut self.found,
            |candidate| Some((candidate.item.capability, candidate.key.clone())),
            |loser, winner| {
                let what = if loser.capability == Capability::ContextFiles {
                    "One context file counts per place"
                } else {
                    "The first with a name wins"
                };
                let (first, second) = (winner.provider, loser.provider);
                if first != second {
                    format!(
                        "{what}, and {first} ({}) comes before {second} ({}).",
                        priority(winner),
                        priority(loser)
                    )
                } else if winner.level != loser.level {
                    format!(
                        "{what}, and {first} lists {} files before {} ones.",
                        winner.level.word(),
                        loser.level.word()
                    )
                } else {
                    format!("{what}, and {first} finds the other one first.")
                }
            },
        );
        for candidate in &mut self.found {
            if let Some(flaw) = candidate.flaw {
                candidate.item.invalidate(format!(
                    "{flaw} It still takes the name from lower providers."
                ));
            }
        }
    }

    /// Two providers often find one file. Its best state is the one worth listing.
    fn drop_repeats(&mut self) {
        let identity = |candidate: &Candidate| {
            let named = matches!(
                candidate.item.capability,
                Capability::Mcps | Capability::Ssh
            );
            (
                candidate.item.capability,
                candidate.path().as_os_str().to_owned(),
                named.then(|| candidate.key.clone()),
            )
        };
        let mut seen: HashSet<_> = self
            .found
            .iter()
            .filter(|candidate| candidate.item.is_active())
            .map(identity)
            .collect();
        self.found.retain(|candidate| {
            // A file that one provider skips may still be another's to switch on, so an invalid one hides nothing.
            let repeats = if candidate.item.state == State::Invalid {
                seen.contains(&identity(candidate))
            } else {
                !seen.insert(identity(candidate))
            };
            candidate.item.is_active() || !repeats
        });
    }
}
