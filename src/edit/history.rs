//! Undo copies: one private JSON file for each edit, in a folder for each edited file.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use super::{Refusal, store};
use crate::environment::Environment;
use crate::formats::sha256;

const FORMAT_VERSION: u32 = 1;
const KEPT_EDITS: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub key: String,
    /// The whole file before the edit; null if there was none.
    pub before: Option<String>,
    /// The SHA-256 of the file after it.
    after: String,
}

fn folder(env: &Environment, file: &Path) -> PathBuf {
    env.state_dir()
        .join("undo")
        .join(&sha256(file.as_os_str().as_encoded_bytes())[..16])
}

/// Readable by the user alone, as the copies may hold secrets.
pub fn create_folder(env: &Environment, file: &Path) -> Result<PathBuf, Refusal> {
    let folder = folder(env, file);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(&folder)
        .map_err(Refusal::io(&folder))?;
    Ok(folder)
}

/// The records of `file` with their numbers, oldest first. A number is the time of the edit in milliseconds.
fn records(env: &Environment, file: &Path) -> Vec<(i64, PathBuf)> {
    let entries = env.list(&folder(env, file)).into_iter();
    let mut records: Vec<_> = entries
        .filter_map(|entry| Some((entry.name.strip_suffix(".json")?.parse().ok()?, entry.path)))
        .collect();
    records.sort();
    records
}

/// When `file` was last edited, if that can still be undone. Later is larger.
pub fn last_edit(env: &Environment, file: &Path) -> Option<i64> {
    records(env, file).pop().map(|(number, _)| number)
}

pub fn record(env: &Environment, plan: &Plan) -> Result<PathBuf, Refusal> {
    let older = records(env, &plan.file.path);
    // The order must hold even if the clock is set back.
    let number = jiff::Timestamp::now()
        .as_millisecond()
        .max(older.last().map_or(0, |(last, _)| last.saturating_add(1)));
    let path = folder(env, &plan.file.path).join(format!("{number}.json"));
    let after = sha256(plan.after.as_deref().unwrap_or_default().as_bytes());
    let record = Record {
        version: FORMAT_VERSION,
        key: plan.key.to_string(),
        before: plan.before.clone(),
        after,
    };
    serde_json::to_string(&record)
        .map_err(Into::into)
        .and_then(|json| store::write_private(&path, &json))
        .map_err(Refusal::io(&path))?;
    older
        .iter()
        .rev()
        .skip(KEPT_EDITS - 1)
        .for_each(|(_, old)| forget(old));
    Ok(path)
}

pub fn forget(record: &Path) {
    let _ = fs::remove_file(record);
}

/// The record of the edit that made `current`.
pub fn undoable(
    env: &Environment,
    file: &Path,
    current: Option<&str>,
) -> Result<(PathBuf, Record), Refusal> {
    let digest = current.map(|text| sha256(text.as_bytes()));
    for (_, path) in records(env, file).into_iter().rev() {
        let record = fs::read(&path)
            .ok()
            .and_then(|json| serde_json::from_slice::<Record>(&json).ok())
            .filter(|record| record.version == FORMAT_VERSION);
        let record = record.ok_or_else(|| Refusal::BadFile {
            path: path.clone(),
            why: "it is not an undo copy that this release knows".into(),
        })?;
        if digest.as_ref() == Some(&record.after) {
            return Ok((path, record));
        }
        // Otherwise the edit never reached the file, or has been taken back already.
        if record.before.as_deref() != current {
            return Err(Refusal::ChangedSinceEdit(file.to_owned()));
        }
    }
    Err(Refusal::NothingToUndo)
}
