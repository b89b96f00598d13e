//! The one write path: plan an edit as text, check it against the target, lock, write atomically, and keep an undo copy.

#![allow(
    clippy::disallowed_methods,
    reason = "the write path works on the real disk"
)]

mod history;
mod lock;
mod plan;
pub mod store;
pub mod text;
mod value;
mod wanted;

use std::io;
use std::path::PathBuf;

pub use history::last_edit;
pub use plan::{Plan, Request, Writable, plan};
pub use value::{complete, parse_value};

use crate::inspect::Inspector;
use crate::model::KeyPath;
use crate::targets::UsageError;

/// Why an edit was not made. The file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0} is read-only: whyconf edits none of its files")]
    ReadOnlyTarget(&'static str),
    #[error("{target} has no key {key}{}", nearest.as_ref().map(|nearest| format!("; did you mean {nearest}?")).unwrap_or_default())]
    UnknownKey {
        target: String,
        key: KeyPath,
        nearest: Option<KeyPath>,
    },
    #[error("{0}")]
    BadValue(String),
    #[error("{} cannot be edited: {why}", path.display())]
    BadFile { path: PathBuf, why: String },
    #[error("{key} would overwrite {other}, which is set too; unset that first")]
    WouldOverwrite { key: KeyPath, other: KeyPath },
    #[error("{target} would not read {key} back as written{}", read.as_ref().map(|read| format!(", but as {read}")).unwrap_or_default())]
    ReadsDifferently {
        target: &'static str,
        key: KeyPath,
        read: Option<String>,
    },
    #[error(
        "the file is laid out in a way that whyconf cannot change without touching other values; edit it by hand"
    )]
    Layout,
    #[error("{target} would reject this edit: {why}")]
    Rejected { target: &'static str, why: String },
    #[error("{} has changed since the preview; nothing was written", .0.display())]
    ChangedSincePreview(PathBuf),
    #[error("{} has changed since whyconf's last edit, and undoing would lose that change", .0.display())]
    ChangedSinceEdit(PathBuf),
    #[error("there is no edit to undo")]
    NothingToUndo,
    #[error("another program has held {} for five seconds; try again", .0.display())]
    Locked(PathBuf),
    #[error("cannot write {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error(transparent)]
    Usage(#[from] UsageError),
}

impl Refusal {
    fn io(path: &std::path::Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |source| Self::Io { path, source }
    }
}

/// Saves a plan that the user has seen, unless the file has changed since.
pub fn save(inspector: &Inspector, plan: &Plan) -> Result<(), Refusal> {
    let _lock = lock::acquire(&inspector.env, &plan.file)?;
    if store::read(&inspector.env, &plan.file.path)? != plan.before {
        return Err(Refusal::ChangedSincePreview(plan.file.path.clone()));
    }
    write(inspector, plan)
}

/// Plans and saves in one go. If another writer gets in between, the edit is planned again under the lock.
pub fn apply(inspector: &Inspector, request: &Request) -> Result<Plan, Refusal> {
    // Planned before the lock too, so that a refused edit creates no folder.
    let mut planned = plan(inspector, request)?;
    if planned.changes_nothing() {
        return Ok(planned);
    }
    let _lock = lock::acquire(&inspector.env, &planned.file)?;
    if store::read(&inspector.env, &planned.file.path)? != planned.before {
        planned = plan(inspector, request)?;
    }
    write(inspector, &planned)?;
    Ok(planned)
}

fn write(inspector: &Inspector, plan: &Plan) -> Result<(), Refusal> {
    if plan.changes_nothing() {
        return Ok(());
    }
    let (path, env) = (&plan.file.path, &inspector.env);
    // The copy goes first and is removed last, so a kill in between leaves only one that undo knows to skip.
    let record = match &plan.undoes {
        Some(record) => record.clone(),
        None => history::record(env, plan)?,
    };
    let written = match store::replace(path, plan.before.as_deref(), plan.after.as_deref()) {
        Ok(()) => Ok(()),
        Err(store::StoreError::Changed) => Err(Refusal::ChangedSincePreview(path.clone())),
        Err(store::StoreError::Io(error)) => Err(Refusal::io(path)(error)),
    };
    if written.is_ok() == plan.undoes.is_some() {
        history::forget(&record);
    }
    tracing::info!(?path, key = %plan.key, ok = written.is_ok(), "wrote");
    written
}
