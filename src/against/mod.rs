//! Compares what is in effect here and now with a git revision, another folder or a saved report.
//!
//! Each side becomes a [`Snapshot`], `present::snapshot` finds the differences, and `wording` makes
//! a [`Sheet`] of them. The other side is on the left.

mod reading;
mod saved;
mod wording;

use std::path::{Path, PathBuf};

pub use reading::Reading;

use crate::environment::{Environment, ReadError, Revision, RevisionError};
use crate::inspect::Inspector;
use crate::model::Report;
use crate::parallel;
use crate::present::diff::{Sheet, Wanted};
use crate::present::snapshot::Snapshot;
use crate::targets::{self, Target, UsageError};
use wording::Comparison;

#[derive(Debug, thiserror::Error)]
pub enum AgainstError {
    #[error("no file or folder has this name, and {0}")]
    Nothing(RevisionError),
    #[error(transparent)]
    Revision(#[from] RevisionError),
    #[error("it is both a path and a git revision; write ./{0} for the path, or {0}^0")]
    Ambiguous(String),
    #[error("this folder is not in that revision; run whyconf from one that is")]
    FolderIsNewer,
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    #[error("it is not UTF-8; save the output of `whyconf show --json` as that")]
    NotUtf8,
    #[error("it is not what `whyconf show --json` prints: {0}")]
    NoReport(String),
    #[error("it is a report on {saved}, and not on {target}")]
    OtherTarget { saved: String, target: &'static str },
    #[error(transparent)]
    Usage(#[from] UsageError),
}

/// What the present state is compared with.
pub enum Baseline {
    Revision { name: String, revision: Revision },
    Folder(PathBuf),
    Saved(PathBuf, Box<Snapshot<'static>>),
}

impl Baseline {
    /// Finds out what the user means by `name`. A relative path counts from the current folder.
    pub fn named(env: &Environment, name: &str) -> Result<Self, AgainstError> {
        let path = env.expand(name, &env.cwd);
        let is_a_path = !name.is_empty() && env.exists(&path);
        match Revision::open(env, name) {
            Ok(_) if is_a_path => Err(AgainstError::Ambiguous(name.to_owned())),
            Ok(revision) => Ok(Self::Revision {
                name: name.to_owned(),
                revision,
            }),
            Err(_) if env.is_dir(&path) && is_a_path => Self::folder(env, &path),
            Err(_) if is_a_path => {
                let snapshot = saved::read(env, &path)?;
                Ok(Self::Saved(path, Box::new(snapshot)))
            }
            Err(error @ (RevisionError::Unknown | RevisionError::NoRepository)) => {
                Err(AgainstError::Nothing(error))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn folder(env: &Environment, path: &Path) -> Result<Self, AgainstError> {
        // This fails for a folder that may not be entered, which would otherwise pass for empty.
        env.stat(&path.join(".")).map_err(ReadError::from)?;
        Ok(Self::Folder(env.real(path)))
    }

    /// The target that a saved report is on.
    pub fn target(&self) -> Option<&'static dyn Target> {
        match self {
            Self::Saved(_, snapshot) => targets::named(&snapshot.target),
            Self::Revision { .. } | Self::Folder(_) => None,
        }
    }

    /// Gives the present report too. A what-if counts only for that side.
    pub fn compare(
        self,
        inspector: &Inspector,
        wanted: Wanted,
    ) -> Result<(Report, Sheet), AgainstError> {
        let real = inspector.without_what_if();
        let read_now = || Reading::of(inspector);
        let sheet_of = |left: &Snapshot, now: &Reading, titles: [String; 2]| {
            let comparison = Comparison {
                report: &now.report,
                snapshots: [left, &now.snapshot()],
                titles,
            };
            comparison.sheet(wanted)
        };
        match self {
            Self::Revision { name, revision } => {
                let (now, then) = parallel::both(read_now, || read_at(&revision, &real));
                let now = now?;
                let title = format!("{name} ({})", revision.short_id);
                let mut sheet = sheet_of(&then?.snapshot(), &now, [title, "now".to_owned()]);
                sheet
                    .notes
                    .extend(wording::unversioned(&now.report, &revision));
                Ok((now.report, sheet))
            }
            Self::Folder(folder) => {
                let elsewhere = real.with_env(real.env.in_folder(folder.clone()));
                let (now, there) = parallel::both(read_now, || Reading::of(&elsewhere));
                let now = now?;
                let titles = [&folder, &real.env.cwd].map(|path| now.report.short_from_home(path));
                let sheet = sheet_of(&there?.snapshot(), &now, titles);
                Ok((now.report, sheet))
            }
            Self::Saved(file, mut snapshot) => {
                let now = read_now()?;
                saved::mask(&real, &mut snapshot)?;
                if snapshot.target != now.report.target {
                    return Err(AgainstError::OtherTarget {
                        saved: snapshot.target.into_owned(),
                        target: now.report.target,
                    });
                }
                let sheet = sheet_of(&snapshot, &now, [now.report.short(&file), "now".to_owned()]);
                Ok((now.report, sheet))
            }
        }
    }
}

fn read_at(revision: &Revision, inspector: &Inspector) -> Result<Reading, AgainstError> {
    revision.read(&inspector.env, |env| {
        if !env.is_dir(&env.cwd) {
            return Err(AgainstError::FolderIsNewer);
        }
        Ok(Reading::of(&inspector.with_env(env))?)
    })?
}
