//! Skills, rules, servers and the other items.
//!
//! Every kind goes the same way:
//!
//! 1. Each provider offers what it finds, from the highest priority down.
//! 2. Items of a closed provider, and those named in `disabledExtensions`, drop out.
//! 3. Of the items that share a name, the first wins.
//! 4. A winner that is invalid drops out, and nothing takes its place.
//! 5. The part of the program that uses the items applies its own filters.
//!
//! Say that Claude's folder and Codex's both have a skill `deploy`, and that a toggle switches
//! Claude's skills off. If the toggle acts in step 5, Claude's has won by then, and there is no
//! `deploy` at all. If it acts before step 3, Codex's steps in. See [`FilterTime`].

mod candidate;
mod code;
pub mod common;
mod context;
mod files;
mod imports;
mod locations;
mod markdown;
mod modules;
mod npm;
mod patterns;
mod plugins;
mod providers;
mod readers;
mod rereads;
mod rules;
mod server_entry;
mod server_filters;
mod servers;
mod skills;
mod switches;
mod unused;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Launch;
use super::prompt::LauncherFiles;
use crate::cascade::{Loader, ParsedFile, first_wins};
use crate::discover::Walk;
use crate::model::{Capability, Item, Node, State};
pub use candidate::{Candidate, Content};
pub use context::{ContextRules, Repeats, UserFile};
pub use files::ScannedFolder;
pub use markdown::HeaderRescue;
pub use plugins::{OtherRegistry, PluginRules};
pub use providers::{Naming, Place, Provider, Reader, Row, Toggle, UserFolder};
pub use rules::{RuleRole, RuleStyle};
pub use server_entry::Flavour;
pub use server_filters::{ServerRules, ServerStyle};
pub use skills::SkillRules;

pub struct ItemRules {
    /// How a folder of commands, rules, hooks or tools is walked.
    pub scan: Walk,
    /// Whether a folder of extension modules may hold links to folders.
    pub modules_follow_links: bool,
    pub header_rescue: HeaderRescue,
    pub filter_time: FilterTime,
    /// Items that are discovered, although a normal start never loads them this way.
    pub never_loaded: &'static [Capability],
    pub skills: SkillRules,
    pub rules: RuleStyle,
    pub servers: ServerRules,
    pub context: ContextRules,
    pub plugins: PluginRules,
    /// Files and folders of the program's that whyconf does not model, without their extensions.
    pub not_modelled: &'static [&'static str],
}

/// When the toggles, the patterns for skills, the switch for the project's servers and the test
/// for a tool's file type are applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FilterTime {
    /// An item that is filtered out makes way for the next of its name.
    BeforeNamesCompete,
    /// It keeps its name, which stays empty.
    AfterNamesCompete,
}

/// The outcome of discovery, for the later stages.
#[derive(Default)]
pub struct Found {
    candidates: Vec<Candidate>,
    pub scanned: Vec<ScannedFolder>,
}

impl Found {
    pub fn active(&self, capability: Capability) -> impl Iterator<Item = &Candidate> {
        self.candidates
            .iter()
            .filter(move |candidate| candidate.is_active(capability))
    }
}

/// One run of discovery. Its methods are spread over the files of this folder, by subject.
struct Discovery<'a, 'e> {
    loader: &'a mut Loader<'e>,
    launch: &'a Launch,
    rules: &'static ItemRules,
    settings: Arc<Node>,
    repository: Option<&'e Path>,
    plugins: Vec<plugins::Plugin>,
    npm_plugins: Vec<npm::NpmPlugin>,
    /// A file that several providers read is parsed, and its faults are reported, once.
    parsed: HashMap<PathBuf, Option<Arc<ParsedFile>>>,
    /// Likewise for the files that only look like skills.
    known_strays: HashSet<PathBuf>,
    /// How much has been read under a second name.
    reread_bytes: HashMap<Capability, usize>,
    found: Vec<Candidate>,
    scanned: Vec<ScannedFolder>,
}

/// Adds the items to the report.
pub fn discover(loader: &mut Loader, launch: &Launch, launcher_files: &LauncherFiles) -> Found {
    let env = loader.env;
    let mut discovery = Discovery {
        settings: loader.settings(),
        loader,
        launch,
        rules: &launch.brand.items,
        repository: env.nearest_with(&env.cwd, ".git"),
        plugins: Vec::new(),
        npm_plugins: Vec::new(),
        parsed: HashMap::new(),
        known_strays: HashSet::new(),
        reread_bytes: HashMap::new(),
        found: Vec::new(),
        scanned: Vec::new(),
    };
    discovery.find_npm_plugins();
    discovery.find_plugins();
    for provider in launch.brand.providers {
        discovery.run_provider(provider);
    }
    discovery.choose_winners();
    discovery.remove_repeats();
    discovery.note_unused(launcher_files);
    discovery.add_items();
    Found {
        candidates: discovery.found,
        scanned: discovery.scanned,
    }
}

impl Discovery<'_, '_> {
    fn active(&mut self, capability: Capability) -> impl Iterator<Item = &mut Candidate> {
        self.found
            .iter_mut()
            .filter(move |candidate| candidate.is_active(capability))
    }

    /// Steps 2 to 5 of the module's comment. A method that takes a `start` acts on the candidates
    /// from that index on, so that it can run again for those that join later.
    fn choose_winners(&mut self) {
        self.disable_by_id(0);
        if self.rules.filter_time == FilterTime::BeforeNamesCompete {
            self.apply_filters();
        }
        self.let_names_compete();
        if self.rules.filter_time == FilterTime::AfterNamesCompete {
            self.apply_filters();
        }
        self.finish_skills();
        self.finish_servers();
        self.finish_modules();
        self.finish_rules();
        self.finish_code();
        self.finish_context_files();
    }

    fn apply_filters(&mut self) {
        self.apply_toggles();
        self.filter_skills_by_name(0);
        self.filter_project_servers();
        self.filter_tools_by_type();
    }

    /// What to add to the reason of an item that [`Self::apply_filters`] takes out.
    fn filter_remark(&self) -> &'static str {
        match self.rules.filter_time {
            FilterTime::BeforeNamesCompete => "",
            FilterTime::AfterNamesCompete => " It still takes the name from lower providers.",
        }
    }

    fn let_names_compete(&mut self) {
        let providers = self.launch.brand.providers;
        first_wins(
            &mut self.found,
            |candidate| Some((candidate.item.capability, candidate.key.clone())),
            |loser, winner| why_shadowed(providers, loser, winner),
        );
        for candidate in &mut self.found {
            if let Some(flaw) = candidate.flaw {
                let reason = format!("{flaw} It still takes the name from lower providers.");
                candidate.item.invalidate(reason);
            }
        }
    }

    /// Two providers often find one file. Only its best state is worth listing.
    fn remove_repeats(&mut self) {
        let mut listed = HashSet::new();
        for candidate in &self.found {
            if candidate.item.is_active() {
                listed.insert(candidate.identity());
            }
        }
        self.found.retain(|candidate| match candidate.item.state {
            State::Active | State::OnDemand => true,
            // A file that one provider cannot use may be another's to switch on. So an invalid item
            // hides no later one.
            State::Invalid => !listed.contains(&candidate.identity()),
            State::Shadowed | State::Disabled => listed.insert(candidate.identity()),
        });
    }

    fn add_items(&mut self) {
        for candidate in &self.found {
            let mut item = candidate.item.clone();
            if item.is_active()
                && item.switch_off.is_none()
                && let Some(fix) = switches::switch_off(candidate)
            {
                item.offer_switch_off(fix);
            }
            self.loader.add_item(item);
        }
    }
}

fn why_shadowed(providers: &[&Provider], loser: &Item, winner: &Item) -> String {
    let rule = match loser.capability {
        Capability::ContextFiles => "One context file counts per place",
        _ => "The first with a name wins",
    };
    let with_priority = |item: &Item| {
        let provider = providers.iter().find(|known| known.id == item.provider);
        let priority = provider.map_or(0, |known| known.priority);
        format!("{} ({priority})", item.provider)
    };
    if winner.provider != loser.provider {
        let first = with_priority(winner);
        let second = with_priority(loser);
        format!("{rule}, and {first} comes before {second}.")
    } else if winner.level != loser.level {
        format!(
            "{rule}, and {} lists {} files before {} ones.",
            winner.provider,
            winner.level.word(),
            loser.level.word()
        )
    } else {
        format!("{rule}, and {} finds the other one first.", winner.provider)
    }
}
