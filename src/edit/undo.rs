//! Chooses an edit from the history, and plans taking it back.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file_change::FileChange;
use super::journal::{self, RecordId};
use super::plan::{Detail, Outline, Plan};
use super::revert::{Conflict, revert};
use super::{Refusal, draft, masking, store, text};
use crate::environment::Environment;
use crate::formats::sha256;
use crate::inspect::{Inspector, Need};
use crate::model::{Blank, Dialect, Layer, Node, Origin, Schema, Source};
use crate::targets::{self, Target};

/// Which edits are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// The latest of the inspector's target.
    LatestOfTarget,
    LatestOfAny,
    /// The one with this [`HistoryEntry::number`].
    Numbered(i64),
}

/// An edit that has not been taken back.
#[derive(Debug)]
pub struct HistoryEntry {
    /// When it was made, in milliseconds since 1970.
    pub number: i64,
    pub target: &'static str,
    pub summary: String,
    pub files: Vec<PathBuf>,
    /// Why it cannot be taken back, even once the newer ones have been.
    pub blocked: Option<String>,
}

/// A stored edit of either format.
struct Edit {
    id: RecordId,
    target: &'static dyn Target,
    folder: PathBuf,
    summary: String,
    key: String,
    files: Vec<FileChange>,
    /// The first format has only this hash of the text after the edit, and not the text.
    after_hash: Option<String>,
}

/// A record that has not been opened yet.
struct Listed {
    id: RecordId,
    /// For the first format, which does not say so itself: whose file it is about.
    owner: Option<(&'static dyn Target, Layer)>,
}

/// The newest first.
fn listed(inspector: &Inspector) -> Vec<Listed> {
    let env = &inspector.env;
    let ids = journal::records(env).into_iter();
    let mut listed: Vec<Listed> = ids.map(|id| Listed { id, owner: None }).collect();
    if journal::has_first_records(env) {
        for target in targets::ALL {
            let Ok((report, ())) = inspector.switched_to(target).load(Need::Values, |_, _| ())
            else {
                continue;
            };
            let global = report.global_layer().map(|id| report.layer(id));
            if let Some(layer) = global
                && let Some(file) = &layer.file
            {
                for id in journal::first_records(env, file) {
                    let owner = Some((target, layer.clone()));
                    listed.push(Listed { id, owner });
                }
            }
        }
    }
    listed.sort_by_key(|record| std::cmp::Reverse(record.id.number));
    listed
}

impl Listed {
    /// `None` for an edit of a target that this release does not have.
    fn open(self, env: &Environment) -> Result<Option<Edit>, Refusal> {
        let Some((target, layer)) = self.owner else {
            let record = self.id.read()?;
            return Ok(targets::named(&record.target).map(|target| Edit {
                id: self.id,
                target,
                folder: record.folder,
                summary: record.summary,
                key: record.key,
                files: record.files,
                after_hash: None,
            }));
        };
        let record = self.id.read_first()?;
        let (Some(path), Some(dialect)) = (layer.file, layer.dialect) else {
            return Ok(None);
        };
        let file = FileChange {
            path,
            format: dialect.format,
            lock: layer.saving.lock,
            before: record.before,
            after: None,
            seed: None,
        };
        let key = record.key.parse().unwrap_or_default();
        Ok(Some(Edit {
            id: self.id,
            target,
            folder: env.cwd.clone(),
            summary: masking::mask_by_looks(&key, format!("Change {}", record.key)),
            key: record.key,
            files: vec![file],
            after_hash: Some(record.after),
        }))
    }
}

/// The texts that files have, or would have once newer edits are taken back.
struct Texts<'e> {
    env: &'e Environment,
    assumed: HashMap<PathBuf, Option<String>>,
}

impl Texts<'_> {
    fn of(&self, path: &Path) -> Result<Option<String>, Refusal> {
        match self.assumed.get(path) {
            Some(text) => Ok(text.clone()),
            None => store::read(self.env, path),
        }
    }
}

impl Edit {
    fn is_meant(&self, which: Which, inspector: &Inspector) -> bool {
        match which {
            Which::LatestOfTarget => self.target.info().id == inspector.target.info().id,
            Which::LatestOfAny => true,
            Which::Numbered(number) => self.id.number == number,
        }
    }

    /// The changes that take this edit back. None of them changes anything if the edit never
    /// reached its files, or has been taken back by hand.
    fn reversal(&self, texts: &Texts) -> Result<Vec<FileChange>, Refusal> {
        let mut reversal = Vec::new();
        // Backwards, so that a moved value is put back before it is taken out.
        for file in self.files.iter().rev() {
            let now = texts.of(&file.path)?;
            let is_as_we_left_it = match &self.after_hash {
                Some(hash) => now
                    .as_ref()
                    .is_some_and(|now| sha256(now.as_bytes()) == *hash),
                None => now == file.after,
            };
            let restored = if is_as_we_left_it || now == file.before {
                file.before.clone()
            } else if self.after_hash.is_some() {
                return Err(changed_since(&file.path, None));
            } else {
                reverted_text(self.target.schema(texts.env), file, now.as_deref())?
            };
            reversal.push(FileChange {
                path: file.path.clone(),
                format: file.format,
                lock: file.lock.clone(),
                before: now,
                after: restored,
                seed: None,
            });
        }
        Ok(reversal)
    }
}

fn changed_since(path: &Path, conflict: Option<Conflict>) -> Refusal {
    let what = match conflict {
        Some(Conflict(key)) => {
            let key = masking::mask_by_looks(&key, key.to_string());
            format!("{key} in {}", path.display())
        }
        None => path.display().to_string(),
    };
    Refusal::ChangedSinceEdit { what }
}

/// The file's present text without our edit, for a file that somebody has saved since.
fn reverted_text(
    schema: &Schema,
    file: &FileChange,
    now: Option<&str>,
) -> Result<Option<String>, Refusal> {
    let dialect = Dialect {
        format: file.format,
        blank: Blank::WhiteSpace,
        ..Dialect::JSON
    };
    let parse = |source: &Source| {
        draft::parse(source, dialect).map_err(|_| changed_since(&file.path, None))
    };
    let now = Source::inline(now.ok_or_else(|| changed_since(&file.path, None))?);
    let before = match (&file.before, &file.seed) {
        (Some(text), _) => parse(&Source::inline(text))?,
        // The settings that were carried over stay: the older file is no longer read.
        (None, Some(seed)) => seed.clone(),
        (None, None) => Node::empty_table(Origin::default()),
    };
    let after = parse(&Source::inline(file.after.as_deref().unwrap_or_default()))?;

    let wanted = revert(schema, &before, &after, &parse(&now)?)
        .map_err(|conflict| changed_since(&file.path, Some(conflict)))?;
    let text = text::rewrite(now.text(), &wanted, dialect).map_err(|_| Refusal::Layout)?;
    Ok(Some(if now.has_bom {
        format!("\u{feff}{text}")
    } else {
        text
    }))
}

pub(super) fn plan(inspector: &Inspector, which: Which, detail: Detail) -> Result<Plan, Refusal> {
    let env = &inspector.env;
    let texts = Texts {
        env,
        assumed: HashMap::new(),
    };
    for record in listed(inspector) {
        let Some(edit) = record.open(env)? else {
            continue;
        };
        if !edit.is_meant(which, inspector) {
            continue;
        }
        let files = edit.reversal(&texts)?;
        if files.iter().all(FileChange::changes_nothing) {
            continue;
        }
        // The effect is shown as it is where the edit was made.
        let mut there = inspector.switched_to(edit.target);
        if env.is_dir(&edit.folder) {
            there.env = there.env.in_folder(edit.folder);
        }
        let (old, ()) = there.load(detail.need(), |_, _| ())?;
        let outline = Outline {
            summary: edit.summary,
            key: edit.key.parse().unwrap_or_default(),
            files,
            written_to: None,
            undoes: Some(edit.id),
        };
        return Plan::new(&there, old, outline, detail);
    }
    Err(Refusal::NothingToUndo)
}

/// The edits that `which` chooses among, the newest first.
pub fn history(inspector: &Inspector, which: Which) -> Result<Vec<HistoryEntry>, Refusal> {
    let inspector = &inspector.without_what_if();
    let env = &inspector.env;
    let mut texts = Texts {
        env,
        assumed: HashMap::new(),
    };
    let mut entries = Vec::new();
    for record in listed(inspector) {
        let Some(edit) = record.open(env)? else {
            continue;
        };
        if !edit.is_meant(which, inspector) {
            continue;
        }
        let blocked = match edit.reversal(&texts) {
            Ok(files) if files.iter().all(FileChange::changes_nothing) => continue,
            Ok(files) => {
                let restored = files.into_iter().map(|file| (file.path, file.after));
                texts.assumed.extend(restored);
                None
            }
            Err(refusal) => Some(refusal.to_string()),
        };
        entries.push(HistoryEntry {
            number: edit.id.number,
            target: edit.target.info().id,
            summary: edit.summary,
            files: edit.files.into_iter().map(|file| file.path).collect(),
            blocked,
        });
    }
    Ok(entries)
}
