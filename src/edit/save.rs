//! Carries a plan out.

use super::file_change::FileChange;
use super::lock::{OwnLock, TargetLock};
use super::plan::{Detail, Plan, plan_in_detail};
use super::store::{self, StoreError};
use super::{Refusal, Request, journal};
use crate::environment::Environment;
use crate::inspect::Inspector;

/// How often an edit is planned anew because another program saved first.
const MAX_ATTEMPTS: usize = 20;

/// Saves a plan that the user has seen, unless one of its files has changed since.
pub fn save(inspector: &Inspector, plan: &Plan) -> Result<(), Refusal> {
    if plan.changes_nothing() {
        return Ok(());
    }
    let _own_lock = OwnLock::acquire(&inspector.env)?;
    write(&inspector.env, plan)
}

/// Plans and saves in one go. If another writer gets in between, the edit is planned again.
pub fn apply(inspector: &Inspector, request: &Request) -> Result<Plan, Refusal> {
    // Planned before the lock is taken, so that a refused edit creates no folder.
    let mut plan = plan_in_detail(inspector, request, Detail::Key)?;
    if plan.changes_nothing() {
        return Ok(plan);
    }
    let _own_lock = OwnLock::acquire(&inspector.env)?;
    for _ in 1..MAX_ATTEMPTS {
        match write(&inspector.env, &plan) {
            Err(Refusal::ChangedSincePreview(_)) => {
                plan = plan_in_detail(inspector, request, Detail::Key)?;
            }
            written => return written.map(|()| plan),
        }
    }
    write(&inspector.env, &plan).map(|()| plan)
}

/// The caller holds whyconf's own lock.
fn write(env: &Environment, plan: &Plan) -> Result<(), Refusal> {
    let files: Vec<&FileChange> = plan.changed_files().collect();
    if files.is_empty() {
        return Ok(());
    }
    if !plan.is_undo() {
        report_interrupted_edit(env)?;
    }
    let mut target_locks = Vec::new();
    for file in &files {
        if let Some(lock) = &file.lock {
            target_locks.push(TargetLock::acquire(env, lock)?);
        }
    }
    // The store compares again at the last moment. This spares a record for a plan that is stale.
    for file in &files {
        if store::read(env, &file.path)? != file.before {
            return Err(Refusal::ChangedSincePreview(file.path.clone()));
        }
    }

    // A record exists from before the first file is written until the last is restored. So a kill
    // at any moment leaves nothing that undo does not know of.
    if let Some(undone) = &plan.undoes {
        replace_all(&files).map_err(|failure| failure.refusal)?;
        undone.forget();
    } else {
        let record = journal::begin(env, plan)?;
        if let Err(failure) = replace_all(&files) {
            if failure.is_rolled_back {
                record.forget();
            }
            return Err(failure.refusal);
        }
        record.finish();
    }
    tracing::info!(files = files.len(), undo = plan.is_undo(), "wrote");
    Ok(())
}

struct Failure {
    refusal: Refusal,
    /// Every file is as it was.
    is_rolled_back: bool,
}

/// Writes all of the files, or else puts back those that it has written.
fn replace_all(files: &[&FileChange]) -> Result<(), Failure> {
    for (index, file) in files.iter().enumerate() {
        let refusal =
            match store::replace(&file.path, file.before.as_deref(), file.after.as_deref()) {
                Ok(()) => continue,
                Err(StoreError::Changed) => Refusal::ChangedSincePreview(file.path.clone()),
                Err(StoreError::Io(error)) => Refusal::io(&file.path)(error),
            };
        let mut is_rolled_back = true;
        for done in files[..index].iter().rev() {
            let restored =
                store::replace(&done.path, done.after.as_deref(), done.before.as_deref());
            is_rolled_back &= restored.is_ok();
        }
        return Err(Failure {
            refusal,
            is_rolled_back,
        });
    }
    Ok(())
}

/// Refuses once, if an earlier edit was killed between two of its files. That edit stays in the
/// history, where undo can take back the part that was written.
fn report_interrupted_edit(env: &Environment) -> Result<(), Refusal> {
    for id in journal::records(env) {
        if !id.is_unfinished() {
            continue;
        }
        let record = id.read()?;
        id.finish();
        let is_unwritten =
            |file: &&FileChange| store::read(env, &file.path).is_ok_and(|now| now == file.before);
        let unwritten: Vec<&FileChange> = record.files.iter().filter(is_unwritten).collect();
        if let Some(first) = unwritten.first()
            && unwritten.len() < record.files.len()
        {
            return Err(Refusal::Interrupted {
                unwritten: first.path.clone(),
                summary: record.summary,
            });
        }
    }
    Ok(())
}
