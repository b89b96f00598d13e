//! The programs whose configuration is inspected. Each supplies places, rules and checks, and the
//! rest is shared. `docs/architecture.md` walks through one of them.

mod claude;
mod codex;
mod detect;
mod encoding;
mod gemini;
mod in_passing;
mod insomnia;
mod javascript;
pub(crate) mod markdown;
mod pi;
mod quoted_lines;
mod switches;
mod takosumi;
mod target;
mod tool_name;

pub use detect::{Detection, Presence, choose, choose_among, detect};
pub use target::{Info, Markers, Resolved, Started, Target, UsageError};

use crate::capped::JobKind;
use crate::environment::Environment;

/// In the order in which one is chosen when several are present.
pub static ALL: [&dyn Target; 7] = [
    &pi::XCSH,
    &pi::OMP,
    &insomnia::Insomnia,
    &takosumi::Takosumi,
    &claude::Claude,
    &codex::Codex,
    &gemini::Gemini,
];

/// The work that targets hand to a capped child process.
pub static CAPPED_JOBS: &[JobKind] = &[
    JobKind::of::<insomnia::Render>(),
    JobKind::of::<insomnia::ParseHeader>(),
    JobKind::of::<pi::Rendering>(),
];

pub fn named(id: &str) -> Option<&'static dyn Target> {
    ALL.into_iter().find(|target| target.info().id == id)
}

/// For the targets that take `--install`.
fn check_install(env: &Environment) -> Result<(), UsageError> {
    match &env.options.install {
        Some(folder) if !env.is_dir(&env.started_in.join(folder)) => {
            Err(UsageError::InstallIsNoFolder(folder.clone()))
        }
        _ => Ok(()),
    }
}
