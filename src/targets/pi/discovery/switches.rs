//! The settings that switch providers and single items on and off, and the edits that flip them.

use std::collections::HashSet;

use super::locations::Location;
use super::{Candidate, Discovery, Provider, Toggle, UserFolder};
use crate::model::{Capability, Change, Fix, KeyPath, Node};
use crate::targets::pi::Launch;

const DISABLED_PROVIDERS: &str = "disabledProviders";
const ENABLED_PROVIDERS: &str = "enabledProviders";
const DISABLED_IDS: &str = "disabledExtensions";

/// Why the program does not look in a folder.
pub(super) struct Closed {
    pub reason: String,
    pub fix: Option<Fix>,
}

/// The edit that switches one item off.
pub(super) fn switch_off(candidate: &Candidate) -> Option<Fix> {
    Some(Fix::add(KeyPath::dotted(DISABLED_IDS), candidate.id()?))
}

/// The strings of the list at `key`. A lone string gives none, because the program ignores it or
/// takes it apart into letters, which match nothing.
pub(super) fn listed<'s>(tree: &'s Node, key: &str) -> impl Iterator<Item = &'s str> + use<'s> {
    tree.items_at(key).iter().filter_map(Node::as_str)
}

impl Provider {
    fn is_disabled(&self, settings: &Node) -> bool {
        listed(settings, DISABLED_PROVIDERS).any(|id| id == self.id)
    }

    fn is_opted_in(&self, settings: &Node, launch: &Launch) -> bool {
        let opens_it = |word: &str| matches!(word, "*" | "all") || self.opt_in.contains(&word);
        let moving_opts_in = matches!(self.user, UserFolder::Movable { opts_in: true, .. });
        listed(settings, ENABLED_PROVIDERS).any(opens_it)
            || moving_opts_in && self.moved_user_folder(launch).is_some()
    }

    /// Whether the launcher looks in the user folder. A provider that needs no opting in cannot be
    /// closed to it.
    pub fn is_open_to_launcher(&self, settings: &Node, launch: &Launch) -> bool {
        self.opt_in.is_empty() || !self.is_disabled(settings) && self.is_opted_in(settings, launch)
    }

    /// The setting that opens the user folder for one capability.
    fn opt_in_key(&self, wanted: Capability) -> Option<&'static str> {
        self.toggles.iter().find_map(|toggle| match *toggle {
            Toggle::OptIn(key, capability) if capability == wanted => Some(key),
            _ => None,
        })
    }
}

impl Candidate {
    /// The setting that must be on for it to count, if its provider has one.
    fn gate(&self) -> Option<&'static str> {
        self.provider.toggles.iter().find_map(|toggle| {
            let Toggle::Gate(key, capability, level) = *toggle else {
                return None;
            };
            let fits_level = level.is_none_or(|level| level == self.item.level);
            (capability == self.item.capability && fits_level).then_some(key)
        })
    }
}

impl Discovery<'_, '_> {
    pub(super) fn why_closed(&self, location: &Location, capability: Capability) -> Option<Closed> {
        let provider = location.provider;
        let id = provider.id;
        if provider.is_disabled(&self.settings) {
            return Some(Closed {
                reason: format!("Its provider, {id}, is in {DISABLED_PROVIDERS}."),
                fix: Some(self.removal(DISABLED_PROVIDERS, id)),
            });
        }
        if let Some(reason) = &location.switched_off {
            return Some(Closed {
                reason: reason.clone(),
                fix: None,
            });
        }
        if !location.is_another_agents || self.is_opted_in(provider) {
            return None;
        }
        let reason = format!(
            "Other agents' user folders are read only on request, and {id} is not in \
             {ENABLED_PROVIDERS}."
        );
        // The narrowest switch is the one to offer.
        let fix = match provider.opt_in_key(capability) {
            Some(key) if self.settings.truthy_at(key) => return None,
            Some(key) => Fix::set(KeyPath::dotted(key), true),
            None => Fix::add(KeyPath::dotted(ENABLED_PROVIDERS), id),
        };
        Some(Closed {
            reason,
            fix: Some(fix),
        })
    }

    /// Opting in to a provider also opens those that name it, as Claude's plugins name Claude.
    fn is_opted_in(&self, provider: &Provider) -> bool {
        let mut all = self.launch.brand.providers.iter();
        all.any(|other| {
            provider.opt_in.contains(&other.id) && other.is_opted_in(&self.settings, self.launch)
        })
    }

    /// The edit that takes `value` out of a list setting.
    pub(super) fn removal(&self, key: &str, value: &str) -> Fix {
        let list = KeyPath::dotted(key);
        let mut fix = Fix::remove(list.clone(), value);
        // In a list with entries for single folders, the value may stand inside such an entry.
        if let Some(scoped) = self.settings.at(key).filter(|node| node.note.is_some())
            && let Some(element) = scoped.items().iter().find(|e| e.as_str() == Some(value))
            && let Some(at) = self.loader.report().address(element.origin, &list)
        {
            fix.changes = vec![Change::Delete { at }];
        }
        fix
    }

    /// Applies `disabledExtensions` to the candidates from `start` on.
    pub(super) fn disable_by_id(&mut self, start: usize) {
        let disabled: HashSet<&str> = listed(&self.settings, DISABLED_IDS).collect();
        if disabled.is_empty() {
            return;
        }
        for candidate in &mut self.found[start..] {
            if let Some(id) = candidate.id()
                && disabled.contains(id.as_str())
            {
                let reason = format!("{id} is in {DISABLED_IDS}.");
                let fix = Fix::remove(KeyPath::dotted(DISABLED_IDS), id);
                candidate.item.disable_with_fix(reason, fix);
            }
        }
    }

    pub(super) fn apply_toggles(&mut self) {
        let remark = self.filter_remark();
        let fallback = self.skill_toggle_for_the_rest();
        for candidate in &mut self.found {
            let (key, reason) = match (candidate.gate(), fallback) {
                (Some(key), _) if !self.settings.truthy_at(key) => {
                    (key, format!("{key} is off.{remark}"))
                }
                (None, Some(key)) if candidate.item.capability == Capability::Skills => {
                    (key, "Every source toggle under skills is off.".to_owned())
                }
                _ => continue,
            };
            let fix = Fix::set(KeyPath::dotted(key), true);
            candidate.item.disable_with_fix(reason, fix);
        }
    }

    /// For some brands, skills without a toggle of their own need any toggle of a level to be on.
    /// If none is, this gives one to switch on.
    fn skill_toggle_for_the_rest(&self) -> Option<&'static str> {
        if !self.rules.skills.need_any_toggle {
            return None;
        }
        let mut keys = Vec::new();
        for provider in self.launch.brand.providers {
            for toggle in provider.toggles {
                if let Toggle::Gate(key, Capability::Skills, Some(_)) = *toggle {
                    keys.push(key);
                }
            }
        }
        if keys.iter().any(|key| self.settings.truthy_at(key)) {
            return None;
        }
        keys.first().copied()
    }
}
