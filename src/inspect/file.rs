//! "Does the agent read this file, and if not, why?"

use std::path::{Path, PathBuf};

use super::{Inspector, Need};
use crate::discover::SKILL_FILE;
use crate::environment::{Environment, Footprint, IgnoreRules, paths};
use crate::model::{FileUse, Item, KeyPath, LayerId, Reading, Report, State};
use crate::targets::UsageError;

/// All that a report has to do with one file or folder.
pub struct FileReport {
    pub path: PathBuf,
    pub usage: FileUse,
    /// The layers that it is the file of.
    pub layers: Vec<LayerId>,
    /// The items that it defines, as indices into the report's.
    pub items: Vec<usize>,
}

impl Inspector {
    /// A whole report, and what it makes of the absolute `path`.
    pub fn explain_file(&self, path: &Path) -> Result<(Report, FileReport), UsageError> {
        let recording = self.with_env(self.env.recording());
        let (report, (footprint, targets_word)) =
            recording.load(Need::Prompt, |resolved, loader| {
                // What the target looks at to answer is no part of what its program looks at.
                let footprint = loader.env.take_footprint();
                (footprint, resolved.file_use(loader, path))
            })?;
        let report = self.finish(report, &KeyPath::default());

        let lookup = Lookup {
            env: &self.env,
            report: &report,
            footprint: &footprint,
            path,
        };
        let found = lookup.file_report(targets_word);
        Ok((report, found))
    }
}

struct Lookup<'a> {
    env: &'a Environment,
    report: &'a Report,
    footprint: &'a Footprint,
    path: &'a Path,
}

impl Lookup<'_> {
    /// Whether `file` is the one asked about, under whatever name.
    fn is_it(&self, file: Option<&Path>) -> bool {
        file.is_some_and(|file| self.env.same_file(file, self.path))
    }

    fn file_report(&self, targets_word: Option<FileUse>) -> FileReport {
        let report = self.report;
        let mut layers: Vec<LayerId> = report.layer_ids().collect();
        layers.retain(|&id| self.is_it(report.layer(id).file.as_deref()));
        let mut items = Vec::new();
        for (index, item) in report.items.iter().enumerate() {
            let file = item.file.as_deref();
            // A skill can be asked about by its folder.
            if self.is_it(file) || file.and_then(Path::parent) == Some(self.path) {
                items.push(index);
            }
        }

        let mut parts = report.prompt.iter().flat_map(|prompt| &prompt.parts);
        // A target that agrees may know better, as when only a file's description is in the prompt.
        let target_agrees = targets_word
            .as_ref()
            .is_some_and(|it| it.reading == Reading::Read);
        let usage = if !target_agrees && parts.any(|part| self.is_it(part.file.as_deref())) {
            FileUse::new(Reading::Read, "Its text is in the prompt.")
        } else if let Some(usage) = targets_word {
            usage
        } else if layers.is_empty() && items.is_empty() {
            self.as_part_of_an_unused_skill()
                .unwrap_or_else(|| self.by_footprint())
        } else {
            let is_used = layers.iter().any(|&id| report.layer(id).is_loaded())
                || items.iter().any(|&index| report.items[index].is_active());
            let reading = if is_used {
                Reading::Read
            } else {
                Reading::NotRead
            };
            FileUse::new(reading, "")
        };
        FileReport {
            path: self.path.to_owned(),
            usage,
            layers,
            items,
        }
    }

    fn as_part_of_an_unused_skill(&self) -> Option<FileUse> {
        let holds_it = |item: &&Item| {
            let file = item
                .file
                .as_deref()
                .filter(|file| file.ends_with(SKILL_FILE));
            file.is_some_and(|file| self.path.starts_with(paths::folder_of(file)))
        };
        let mut skills = self.report.items.iter().filter(holds_it);
        let skill = skills.find(|skill| !matches!(skill.state, State::Active | State::OnDemand))?;
        let reason = format!(
            "It belongs to the skill {}, which is not in use. {}",
            skill.name, skill.reason
        );
        Some(FileUse::new(Reading::NotRead, reason))
    }

    /// For a path that is no layer and no item, what the load did with it tells.
    fn by_footprint(&self) -> FileUse {
        let Self {
            env,
            report,
            footprint,
            path,
        } = *self;
        let target = report.target;

        if footprint.read.iter().any(|file| self.is_it(Some(file))) {
            let reason = format!(
                "{target} reads it to decide other things, but takes no setting, item or prompt \
                 text from it."
            );
            return FileUse::new(Reading::Read, reason);
        }
        let was_listed = footprint.folders.contains(path);
        if !env.exists(path) {
            let would = if was_listed || footprint.paths.contains(path) {
                "would look at it"
            } else {
                "has no fixed place there"
            };
            let reason = format!("It does not exist. {target} {would}.");
            return FileUse::new(Reading::NotRead, reason);
        }
        let was_entered =
            env.is_dir(path) && footprint.paths.iter().any(|known| known.starts_with(path));
        if was_listed || was_entered {
            let reason = format!(
                "{target} looks inside this folder. `whyconf layers` and `whyconf items` list \
                 what it finds."
            );
            return FileUse::new(Reading::Read, reason);
        }
        let mut parent_and_grandparent = path.ancestors().skip(1).take(2);
        if let Some(folder) = parent_and_grandparent.find(|&up| footprint.folders.contains(up)) {
            let reason = format!(
                "{target} looks through {}, but {}.",
                report.short(folder),
                self.why_passed_over(folder)
            );
            return FileUse::new(Reading::NotRead, reason);
        }
        let mut reason = format!("From this folder, {target} never looks there.");
        if let Some(file) = self.namesake() {
            reason.push_str(&format!(" It does look for {}.", report.short(file)));
        }
        FileUse::new(Reading::NotRead, reason)
    }

    /// `scanned` is the parent or the grandparent of the path, and the target has listed it.
    fn why_passed_over(&self, scanned: &Path) -> String {
        let parent = paths::folder_of(self.path);
        if scanned.ends_with("skills") || paths::folder_of(scanned).ends_with("skills") {
            return format!("a skill there must be a folder with a {SKILL_FILE}");
        }
        if parent != scanned {
            return format!("does not enter its folder {}", paths::name_of(parent));
        }
        let name = paths::name_of(self.path);
        let root = self.env.nearest_with(scanned, ".git");
        if root.is_some_and(|root| IgnoreRules::git_ignores(self.env, root, self.path, false)) {
            return format!("passes over {name}, for its name or because git ignores it");
        }
        format!("takes no file with a name or an extension like that of {name}")
    }

    /// A file that the target does look for, whose name differs at most in its extension.
    fn namesake(&self) -> Option<&Path> {
        for layer in &self.report.layers {
            if let Some(file) = layer.file.as_deref()
                && layer.status.reason().is_none()
                && file.file_stem() == self.path.file_stem()
            {
                return Some(file);
            }
        }
        None
    }
}
