//! Works out the files' next texts, and what the target will make of them, without writing anything.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::file_change::{FileChange, after_saving};
use super::journal::RecordId;
use super::masking::{self, Fields, ReportAtKey};
use super::other_agents::{OtherAgent, other_agents};
use super::{Refusal, Request, destination, drafts, fixes, review, store, undo};
use crate::environment::Environment;
use crate::environment::git::{self, Sharing};
use crate::inspect::{Inspector, Need};
use crate::model::{Change, Diagnostic, Field, Fix, KeyPath, LayerId, Loser, Report, Role, Source};
use crate::{parallel, secrets};

/// How much of an edit's effect is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// The edited key. That is enough to judge the edit, and to report it once it is made.
    Key,
    /// Every value and item, for a preview.
    Everything,
}

pub struct Plan {
    /// What the edit does, in a few words and without any value.
    pub summary: String,
    /// In the order in which they are written.
    pub files: Vec<FileChange>,
    /// The key that the edit is about, masked as it is in `new`. Empty if there are several.
    pub key: KeyPath,
    /// The same key as it is in `old`, which may mask it otherwise.
    old_key: KeyPath,
    /// The same key as it is in the files.
    pub(super) unmasked_key: KeyPath,
    /// The target's reports before and after, masked as the inspector's are.
    pub old: Report,
    pub new: Report,
    pub detail: Detail,
    pub others: Vec<OtherAgent>,
    /// The private files that the edit creates, and that git would pick up.
    pub not_ignored: Vec<PathBuf>,
    /// The layer that a value was written to, if it was.
    written_to: Option<String>,
    /// The edit that this plan takes back.
    pub(super) undoes: Option<RecordId>,
    reveal: bool,
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Plan({})", self.summary)
    }
}

/// The changed files of an edit, before the target has been run on them.
pub(super) struct Outline {
    pub summary: String,
    pub key: KeyPath,
    pub files: Vec<FileChange>,
    pub written_to: Option<String>,
    pub undoes: Option<RecordId>,
}

/// Plans an edit, with its whole effect.
pub fn plan(inspector: &Inspector, request: &Request) -> Result<Plan, Refusal> {
    plan_in_detail(inspector, request, Detail::Everything)
}

pub fn plan_in_detail(
    inspector: &Inspector,
    request: &Request,
    detail: Detail,
) -> Result<Plan, Refusal> {
    let planned = plan_or_refuse(inspector, request, detail);
    planned.map_err(|refusal| match request.key() {
        Some(key) => refusal.masked(inspector, key),
        None => refusal,
    })
}

fn plan_or_refuse(
    inspector: &Inspector,
    request: &Request,
    detail: Detail,
) -> Result<Plan, Refusal> {
    if !inspector.env.options.without.is_empty() {
        // Only to refuse an unknown layer, as every other command does.
        inspector.load(Need::Values, |_, _| ())?;
    }
    // A what-if is no reason to accept or refuse a real edit.
    let inspector = &inspector.without_what_if();
    match request {
        Request::Undo(which) => return undo::plan(inspector, *which, detail),
        Request::ApplySafeFixes => return Ok(fixes::plan_safe_fixes(inspector)?.plan),
        _ => {}
    }
    let (old, ()) = inspector.load(detail.need(), |_, _| ())?;
    let fix = request.to_fix(&old)?;
    let outline = match Outline::of(inspector, &old, &fix) {
        // An item's fix may edit a file that is looked for only together with the items.
        Err(Refusal::NoSuchLayer { .. })
            if detail == Detail::Key && matches!(request, Request::Apply(_)) =>
        {
            return plan_or_refuse(inspector, request, Detail::Everything);
        }
        outline => outline?,
    };
    let plan = Plan::new(inspector, old, outline, detail)?;
    for file in plan.changed_files() {
        let keys = [&plan.old_key, &plan.key];
        review::check([&plan.old, &plan.new], keys, &file.path)?;
    }
    Ok(plan)
}

impl Detail {
    pub(super) fn need(self) -> Need {
        match self {
            Self::Key => Need::Values,
            Self::Everything => Need::Items,
        }
    }

    fn fields(self) -> Fields {
        match self {
            Self::Key => Fields::OfTheKey,
            Self::Everything => Fields::All,
        }
    }
}

impl Outline {
    /// `report` is the unmasked one of `inspector`.
    pub fn of(inspector: &Inspector, report: &Report, fix: &Fix) -> Result<Self, Refusal> {
        let mut changes = Vec::new();
        for change in &fix.changes {
            changes.extend(destination::settle(inspector, report, change)?);
        }
        let key = match fix.changes.first().and_then(Change::key) {
            Some(key) if fix.changes.iter().all(|other| other.key() == Some(key)) => key.clone(),
            _ => KeyPath::default(),
        };
        Ok(Self {
            summary: fix.summary.clone(),
            key,
            files: drafts::file_changes(inspector, report, &changes)?,
            written_to: changes
                .first()
                .and_then(|change| written_to(report, change)),
            undoes: None,
        })
    }
}

/// The id of the layer that gains a value by this change.
fn written_to(report: &Report, change: &Change) -> Option<String> {
    match change {
        Change::Set { to, .. } | Change::Add { to, .. } | Change::Move { to, .. } => {
            let layer = destination::layer_of(report, to).ok()?;
            Some(report.layer(layer).id.clone())
        }
        Change::Replace { at, .. } => Some(at.layer.clone()),
        _ => None,
    }
}

impl Plan {
    /// Runs the target on the outline's new texts. `old` is its unmasked report on the present ones.
    pub(super) fn new(
        inspector: &Inspector,
        old: Report,
        outline: Outline,
        detail: Detail,
    ) -> Result<Self, Refusal> {
        let env = &inspector.env;
        for file in outline.files.iter().filter(|file| !file.changes_nothing()) {
            store::check_writable(&file.path).map_err(Refusal::io(&file.path))?;
        }
        let not_ignored = private_but_not_ignored(env, &old, &outline.files);
        let others = other_agents(inspector, &old, &outline.files, detail);

        let finish = |report: Report| {
            let finished = ReportAtKey::new(inspector, report, &outline.key, detail.fields());
            search_for_secrets(&finished.report, &outline.files);
            finished
        };
        let afterwards = inspector.with_env(after_saving(env, &outline.files));
        let (old, new) = parallel::both(
            || finish(old),
            || {
                afterwards
                    .load(detail.need(), |_, _| ())
                    .map(|(new, ())| finish(new))
            },
        );
        let new = new?;

        let summary = outline
            .summary
            .replace(&outline.key.to_string(), &new.key.to_string());
        // The history shows this later, so it is masked even with --reveal.
        let summary = masking::mask_by_looks(&outline.key, summary);
        Ok(Self {
            old: old.report,
            new: new.report,
            others,
            summary,
            files: outline.files,
            key: new.key,
            old_key: old.key,
            unmasked_key: outline.key,
            detail,
            not_ignored,
            written_to: outline.written_to,
            undoes: outline.undoes,
            reveal: inspector.reveal,
        })
    }

    /// `env` as it will be once the plan is saved.
    pub fn environment_afterwards(&self, env: &Environment) -> Environment {
        after_saving(env, &self.files)
    }

    pub fn changed_files(&self) -> impl DoubleEndedIterator<Item = &FileChange> {
        self.files.iter().filter(|file| !file.changes_nothing())
    }

    pub fn changes_nothing(&self) -> bool {
        self.changed_files().next().is_none()
    }

    pub fn is_undo(&self) -> bool {
        self.undoes.is_some()
    }

    /// The errors that the edit brings with it.
    pub fn new_errors(&self) -> Vec<&Diagnostic> {
        review::new_errors(&self.old, &self.new)
    }

    /// The layer that a value is written to, in the new report.
    pub fn written_to(&self) -> Option<LayerId> {
        self.new.layer_named(self.written_to.as_deref()?)
    }

    /// If the value that is written will not take effect: its field, and itself as a loser there.
    pub fn written_in_vain(&self) -> Option<(&Field, &Loser)> {
        let layer = self.written_to()?;
        let old_layer = self.old.layer_named(&self.new.layer(layer).id);
        let mut lost_before = Vec::new();
        if let Some(old_layer) = old_layer {
            let losers = review::losers_at(&self.old, old_layer, &self.old_key);
            // Beside a new element, the others that lost all along are no news.
            lost_before.extend(losers.filter(|(field, _)| field.is_element));
        }
        let texts = lost_before.iter().map(|(_, loser)| loser.node.to_string());
        let known: HashSet<String> = texts.collect();
        review::losers_at(&self.new, layer, &self.key).find(|(field, loser)| {
            review::is_in_vain(field, loser) && !known.contains(&loser.node.to_string())
        })
    }

    /// The text of one of the files before and after, ready to be shown.
    pub fn sources(&self, file: &FileChange) -> [Arc<Source>; 2] {
        [(&self.old, &file.before), (&self.new, &file.after)].map(|(report, text)| {
            let layer = report.layer_of_file(&file.path).map(|id| report.layer(id));
            if let Some(source) = layer.and_then(|layer| layer.source.clone()) {
                return source;
            }
            // An undo may concern a file that the target does not read from here.
            let source = Arc::new(Source::inline(text.as_deref().unwrap_or_default()));
            if !self.reveal {
                secrets::mask_unknown_text(&source);
            }
            source
        })
    }
}

/// The private files that the edit creates, and that git would pick up.
fn private_but_not_ignored(env: &Environment, old: &Report, files: &[FileChange]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.creates_the_file()) {
        let role = old.layer_of_file(&file.path).map(|id| old.layer(id).role);
        if role == Some(Role::Private) && git::sharing(env, &file.path) == Sharing::NotIgnored {
            found.push(file.path.clone());
        }
    }
    found
}

/// Searches the changed files now, so that the diff need not wait for that.
fn search_for_secrets(report: &Report, files: &[FileChange]) {
    for file in files.iter().filter(|file| !file.changes_nothing()) {
        if let Some(layer) = report.layer_of_file(&file.path)
            && let Some(source) = &report.layer(layer).source
        {
            source.secrets();
        }
    }
}
