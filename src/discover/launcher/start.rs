//! What a look at a program has found, and the warning that says so.

use std::path::{Path, PathBuf};

use crate::cascade::Loader;
use crate::model::{Code, Diagnostic, Item, Place, Report};

/// What starting one program takes.
#[derive(Debug, Default)]
pub struct Start {
    /// The programs and scripts that are named by a path, whether or not they exist.
    pub files: Vec<PathBuf>,
    /// The first thing that is sure to go wrong.
    pub obstacle: Option<Obstacle>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Obstacle {
    Missing(PathBuf),
    NotExecutable(PathBuf),
    NotOnPath(String),
}

impl Start {
    /// Warns of the obstacle, if there is one and `item` is active, and notes it on the item. The
    /// item stays active, because the agent does try to start it. `subject` reads "the server db".
    pub fn report(&self, loader: &mut Loader, item: &mut Item, subject: &str, at: Option<Place>) {
        let Some(obstacle) = &self.obstacle else {
            return;
        };
        if !item.is_active() {
            return;
        }
        let cause = obstacle.cause(loader.report());
        let mut warning =
            Diagnostic::warning(obstacle.code(), format!("{subject} will fail: {cause}")).at(at);
        warning.help = obstacle.help(loader.report());
        loader.emit(warning);
        item.reason = format!("It will fail: {cause}. {}", item.reason);
        item.reason.truncate(item.reason.trim_end().len());
    }
}

impl Obstacle {
    fn code(&self) -> Code {
        match self {
            Self::Missing(_) => Code::MissingScript,
            Self::NotExecutable(_) => Code::NotExecutable,
            Self::NotOnPath(_) => Code::NotOnPath,
        }
    }

    fn cause(&self, report: &Report) -> String {
        match self {
            Self::Missing(file) => format!("{} does not exist", shown(report, file)),
            Self::NotExecutable(file) => format!("{} is not executable", shown(report, file)),
            Self::NotOnPath(program) => format!("there is no program {program} on PATH"),
        }
    }

    fn help(&self, report: &Report) -> Option<String> {
        let has_tilde = |file: &Path| file.iter().any(|part| part == "~");
        let help = match self {
            Self::Missing(file) if has_tilde(file) => {
                "Only a shell turns ~ into the home folder, and not within quotes.".to_owned()
            }
            Self::Missing(_) => return None,
            Self::NotExecutable(file) => {
                let path = report.short(file);
                match path.strip_prefix("~/") {
                    Some(rest) => format!("Run: chmod +x ~/{}", shell_words::quote(rest)),
                    None => format!("Run: chmod +x {}", shell_words::quote(&path)),
                }
            }
            Self::NotOnPath(program) if program.contains(' ') => {
                "The command is taken as one name. Put its arguments in args.".to_owned()
            }
            Self::NotOnPath(_) => {
                let target = report.target;
                format!("That holds if {target} is started with the same PATH as whyconf.")
            }
        };
        Some(help)
    }
}

/// A folder that is really named `~` must not look like the home folder.
fn shown(report: &Report, file: &Path) -> String {
    if file.starts_with(report.cwd.join("~")) {
        return format!("./{}", report.short(file));
    }
    report.short(file)
}
