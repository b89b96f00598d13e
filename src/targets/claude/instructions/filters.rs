//! The settings that keep single instruction files from loading, at the start or on demand.

use std::path::Path;

use super::excludes::{self, Excludes};
use crate::cascade::Loader;
use crate::model::{Capability, Item, Level};
use crate::targets::claude::permissions::Denials;
use crate::targets::claude::switches;

#[derive(Default)]
pub struct Filters {
    excludes: Excludes,
    denials: Denials,
}

impl Filters {
    pub fn new(loader: &mut Loader, denials: Denials) -> Self {
        let excludes = Excludes::of(loader);
        Self { excludes, denials }
    }

    /// Disables the item of the file at `path`, if a setting keeps that out.
    pub fn apply(&self, loader: &Loader, item: &mut Item, path: &Path) {
        if item.level == Level::Managed {
            return;
        }
        let report = loader.report();
        let mut pattern = self.excludes.find(path);
        // Only a rule is also excluded by where its links lead.
        if pattern.is_none() && item.capability == Capability::Rules {
            pattern = self.excludes.find(&loader.env.real(path));
        }
        if let Some(pattern) = pattern {
            let reason = if pattern.bare().starts_with('!') {
                "A claudeMdExcludes pattern with ! excludes every file that it does not name"
            } else {
                "claudeMdExcludes matches it"
            };
            switches::disable_by_element(report, item, excludes::KEY, pattern, reason);
        }
        if item.level == Level::Project
            && let Some(rule) = self.denials.of_reading(loader.env, path)
        {
            let reason = format!("The deny rule {} forbids reading it", rule.bare());
            switches::disable_by_element(report, item, Denials::KEY, &rule, &reason);
        }
    }

    /// Why a setting keeps out the project's file at `path`, if one does.
    pub fn why_kept_out(&self, loader: &Loader, path: &Path) -> Option<String> {
        let mut trial = Item::new(Capability::ContextFiles, "", "", Level::Project, None);
        self.apply(loader, &mut trial, path);
        (!trial.is_active()).then_some(trial.reason)
    }
}
