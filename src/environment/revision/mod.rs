//! A git revision as a place that holds files, so that every target can read it without knowing.
//!
//! The files come from git's objects. Nothing is checked out, and git is not run, so no hook, filter
//! or helper that the repository configures is either.
//!
//! | path | what is seen |
//! | --- | --- |
//! | in the revision | the revision's file |
//! | outside the repository, in `.git` or in a submodule | the file as it is now |
//! | ignored and not tracked, such as personal settings | the file as it is now |
//! | any other, which is one that was added since | nothing |

mod files;
mod guard;
mod names;
mod objects;

use std::path::PathBuf;
use std::sync::Arc;

use super::Environment;
use super::git::Checkout;
use files::RevisionFiles;
use objects::Objects;

#[derive(Clone, Debug, thiserror::Error)]
pub enum RevisionError {
    #[error("this folder is in no git repository")]
    NoRepository,
    #[error("the repository has no such revision")]
    Unknown,
    #[error("several objects start with these digits; give more of them")]
    Ambiguous,
    #[error("the history does not go back that far; a shallow clone has only its end")]
    BeyondHistory,
    #[error("git's log of that branch does not go back that far")]
    BeyondLog,
    #[error("the two revisions have no ancestor in common")]
    NoCommonAncestor,
    #[error("it names a file or a folder in git, and not a commit")]
    NoCommit,
    #[error("whyconf does not read {0}; `git rev-parse` gives the commit's id, which will do")]
    Unsupported(&'static str),
    #[error("it is a range; name one commit, or write BRANCH... for where this branch left BRANCH")]
    Range,
    #[error("the repository lacks the object {0}; in a partial clone, have git fetch it first")]
    MissingObject(String),
    #[error("the files to read in that revision add up to over 256 MiB, which is whyconf's limit")]
    TooLarge,
    #[error("the repository cannot be read: {0}")]
    Damaged(String),
}

impl RevisionError {
    fn damaged(cause: impl std::fmt::Display) -> Self {
        Self::Damaged(cause.to_string())
    }
}

/// One commit of the repository around the current folder.
pub struct Revision {
    /// The start of the commit's id, as git abbreviates it.
    pub short_id: String,
    files: Arc<RevisionFiles>,
}

impl Revision {
    /// `name` is written as for git: `main`, `v2`, `HEAD~3`, `3f2a1c9` or `@{yesterday}`. `main...`
    /// is the commit at which the current branch left `main`.
    pub fn open(env: &Environment, name: &str) -> Result<Self, RevisionError> {
        let checkout = Checkout::containing(env, &env.cwd).ok_or(RevisionError::NoRepository)?;
        // A commit or a checkout may give the name another meaning.
        env.depend_on(&checkout.git_dir.join("logs/HEAD"));
        let env = env.unrecorded();
        let objects = Objects::open(&env, &checkout)?;
        let commit = names::resolve(&env, &checkout, &objects, name)?;
        let tree = objects.commit(commit)?.tree;
        Ok(Self {
            short_id: commit.to_hex_with_len(7).to_string(),
            files: Arc::new(RevisionFiles::new(env, checkout, objects, tree)),
        })
    }

    /// Runs `look` in `env` as it would be with this revision checked out.
    ///
    /// A target takes a file that it cannot read for a broken or an absent one. So if an object was
    /// missing, the result would be wrong, and an error is given in its place.
    pub fn read<T>(
        &self,
        env: &Environment,
        look: impl FnOnce(Environment) -> T,
    ) -> Result<T, RevisionError> {
        let result = look(env.unrecorded().with_files(self.files.clone()));
        match self.files.first_error() {
            Some(error) => Err(error),
            None => Ok(result),
        }
    }

    /// The submodules that have been looked into. They were seen as they are now.
    pub fn submodules_entered(&self) -> Vec<PathBuf> {
        self.files.submodules_entered()
    }
}
