//! The undo history on disk: one private JSON file for each edit. `docs/editing.md` describes both
//! versions of the format.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file_change::FileChange;
use super::plan::Plan;
use super::{Refusal, store};
use crate::environment::{Environment, FileKind};
use crate::formats::sha256;

const FORMAT_VERSION: u32 = 2;
/// An edit is forgotten once each of its files has this many newer ones.
const KEPT_EDITS: usize = 50;
const FINISHED: &str = "json";
/// An edit of several files has this extension until the last of them is written.
const UNFINISHED: &str = "unfinished";

/// One edit, in the present format.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    pub target: String,
    /// Where whyconf was started.
    pub folder: PathBuf,
    pub summary: String,
    pub key: String,
    pub files: Vec<FileChange>,
}

/// One edit of a target's global file, as the first release stored it.
#[derive(Deserialize)]
pub(super) struct FirstRecord {
    version: u32,
    pub key: String,
    /// The whole file before the edit; null if there was none.
    pub before: Option<String>,
    /// The SHA-256 of the file after it.
    pub after: String,
}

/// A record's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RecordId {
    /// The time of the edit in milliseconds. A later edit always has a larger one.
    pub number: i64,
    pub path: PathBuf,
    /// Short hashes of the edited files' paths, so that pruning need not open any record.
    file_hashes: Vec<String>,
}

/// Readable by the user alone, as the records may hold secrets.
pub(super) fn create_folder(env: &Environment) -> Result<PathBuf, Refusal> {
    let folder = folder(env);
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true);
    builder.create(&folder).map_err(Refusal::io(&folder))?;
    Ok(folder)
}

fn folder(env: &Environment) -> PathBuf {
    env.state_dir().join("undo")
}

fn short_hash(file: &Path) -> String {
    sha256(file.as_os_str().as_encoded_bytes())[..16].to_owned()
}

/// The records in a folder, oldest first.
fn records_in(env: &Environment, folder: &Path) -> Vec<RecordId> {
    let mut records = Vec::new();
    for entry in env.unrecorded().list(folder) {
        let Some((stem, FINISHED | UNFINISHED)) = entry.name.split_once('.') else {
            continue;
        };
        let mut parts = stem.split('-');
        if let Some(Ok(number)) = parts.next().map(str::parse) {
            records.push(RecordId {
                number,
                file_hashes: parts.map(str::to_owned).collect(),
                path: entry.path,
            });
        }
    }
    records.sort();
    records
}

/// The records of the present format, oldest first.
pub(super) fn records(env: &Environment) -> Vec<RecordId> {
    records_in(env, &folder(env))
}

/// Whether the first release may have left any record.
pub(super) fn has_first_records(env: &Environment) -> bool {
    let entries = env.unrecorded().list(&folder(env));
    entries.iter().any(|entry| entry.kind == FileKind::Folder)
}

/// The first release's records of `file`, oldest first.
pub(super) fn first_records(env: &Environment, file: &Path) -> Vec<RecordId> {
    records_in(env, &folder(env).join(short_hash(file)))
}

/// Stores the record of a plan that is about to be written.
pub(super) fn begin(env: &Environment, plan: &Plan) -> Result<RecordId, Refusal> {
    let older = records(env);
    // The order must hold even if the clock is set back.
    let earliest = older.last().map_or(0, |last| last.number.saturating_add(1));
    let number = jiff::Timestamp::now().as_millisecond().max(earliest);
    let files: Vec<FileChange> = plan.changed_files().cloned().collect();
    let file_hashes: Vec<String> = files.iter().map(|file| short_hash(&file.path)).collect();
    let extension = if files.len() > 1 {
        UNFINISHED
    } else {
        FINISHED
    };
    // A file's name has room for about a dozen hashes.
    let listed = &file_hashes[..file_hashes.len().min(12)];
    let name = format!("{number}-{}.{extension}", listed.join("-"));
    let id = RecordId {
        number,
        path: folder(env).join(name),
        file_hashes,
    };

    let record = Record {
        version: FORMAT_VERSION,
        target: plan.new.target.to_owned(),
        folder: env.cwd.clone(),
        summary: plan.summary.clone(),
        key: plan.unmasked_key.to_string(),
        files,
    };
    let json =
        serde_json::to_string(&record).map_err(|error| Refusal::io(&id.path)(error.into()))?;
    store::write_private(&id.path, &json).map_err(Refusal::io(&id.path))?;
    forget_old_records(&id, &older);
    Ok(id)
}

fn forget_old_records(newest: &RecordId, older: &[RecordId]) {
    let mut newer_edits: HashMap<&str, usize> = HashMap::new();
    for record in std::iter::once(newest).chain(older.iter().rev()) {
        let mut is_kept = false;
        for hash in &record.file_hashes {
            let count = newer_edits.entry(hash).or_default();
            is_kept |= *count < KEPT_EDITS;
            *count += 1;
        }
        if !is_kept {
            record.forget();
        }
    }
}

impl RecordId {
    pub fn is_unfinished(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|extension| extension == UNFINISHED)
    }

    /// If this fails, the next edit looks at the files and finds that all were written.
    pub fn finish(&self) {
        if self.is_unfinished() {
            let _ = fs::rename(&self.path, self.path.with_extension(FINISHED));
        }
    }

    /// If this fails, undo finds that there is nothing to take back, and passes the record over.
    pub fn forget(&self) {
        let _ = fs::remove_file(&self.path);
    }

    pub fn read(&self) -> Result<Record, Refusal> {
        let record: Option<Record> = self.parse();
        let known = record.filter(|record| record.version == FORMAT_VERSION);
        known.ok_or_else(|| self.unknown_format())
    }

    pub fn read_first(&self) -> Result<FirstRecord, Refusal> {
        let record: Option<FirstRecord> = self.parse();
        let known = record.filter(|record| record.version == 1);
        known.ok_or_else(|| self.unknown_format())
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_slice(&fs::read(&self.path).ok()?).ok()
    }

    fn unknown_format(&self) -> Refusal {
        Refusal::BadFile {
            path: self.path.clone(),
            why: "it is not an undo copy that this release knows".to_owned(),
        }
    }
}
