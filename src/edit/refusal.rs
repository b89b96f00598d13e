//! Why an edit was not made.

use std::io;
use std::path::{Path, PathBuf};

use super::text::LayoutError;
use crate::model::{KeyPath, MASK};
use crate::targets::UsageError;

/// After any of these, every file is as it was.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{0} is read-only here: whyconf edits none of its files")]
    NoGlobalFile(&'static str),
    #[error("{target} has no layer {id}; these can be edited: {}", editable.join(", "))]
    NoSuchLayer {
        target: &'static str,
        id: String,
        editable: Vec<String>,
    },
    #[error("the layer {id} cannot be edited: {why}")]
    NotEditable { id: String, why: String },
    #[error("{why} To edit it all the same, pass --layer {id}")]
    MustBeNamed { id: String, why: String },
    #[error("no file of yours can decide {key} here: {why}")]
    CannotCount { key: KeyPath, why: String },

    #[error("{target} has no key {key}{}", did_you_mean(nearest.as_ref()))]
    UnknownKey {
        target: &'static str,
        key: KeyPath,
        nearest: Option<KeyPath>,
    },
    #[error("{0}")]
    BadValue(String),
    #[error(
        "the edit holds {MASK}, which stands for a secret and would replace it; \
         --reveal prints the real value"
    )]
    Masked,
    #[error("{0} is not a list")]
    NotAList(KeyPath),
    #[error("{0} does not exist; `whyconf add` adds an element to a list")]
    NoSuchElement(KeyPath),
    #[error("{what} is not in {layer}{}", where_it_is(found_in))]
    NotInLayer {
        what: String,
        layer: String,
        found_in: Vec<String>,
    },
    #[error("{key} would overwrite {other}, which is set too; unset that first")]
    WouldOverwrite { key: KeyPath, other: KeyPath },
    #[error("{target} would not read {key} back as written{}", but_as(read.as_deref()))]
    ReadsDifferently {
        target: &'static str,
        key: KeyPath,
        read: Option<String>,
    },

    #[error("{} cannot be edited: {why}", path.display())]
    BadFile { path: PathBuf, why: String },
    #[error("{LayoutError}")]
    Layout,
    #[error("{target} would reject this edit: {why}")]
    Rejected { target: &'static str, why: String },
    #[error(
        "{target} already rejects this file, so the edit would not count. Mend this first: {why}"
    )]
    AlreadyRejected { target: &'static str, why: String },

    #[error("{} has changed since the preview; nothing was written", .0.display())]
    ChangedSincePreview(PathBuf),
    #[error("{what} has changed since that edit, and undoing would lose the change")]
    ChangedSinceEdit { what: String },
    #[error("there is no edit to undo")]
    NothingToUndo,
    #[error(
        "an earlier edit ({summary}) was interrupted before it had written {}. \
         `whyconf undo` takes back the part that was written. Or repeat this edit to go on",
        unwritten.display()
    )]
    Interrupted { summary: String, unwritten: PathBuf },
    #[error("another program has held {} for five seconds; try again", .0.display())]
    Locked(PathBuf),
    #[error("cannot write {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    /// The message of any other refusal, with a mask in place of a secret that it quoted.
    #[error("{0}")]
    QuotesASecret(String),
    #[error(transparent)]
    Usage(#[from] UsageError),
}

impl Refusal {
    /// For `map_err`.
    pub(super) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        |source| Self::Io { path, source }
    }
}

fn did_you_mean(nearest: Option<&KeyPath>) -> String {
    nearest.map_or_else(String::new, |key| format!("; did you mean {key}?"))
}

fn but_as(read: Option<&str>) -> String {
    read.map_or_else(String::new, |value| format!(", but as {value}"))
}

fn where_it_is(layers: &[String]) -> String {
    match layers {
        [] => String::new(),
        layers => format!(", but in {}", layers.join(" and ")),
    }
}
