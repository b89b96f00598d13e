//! What the `cd` commands of a line do to the checks on its paths.
//!
//! Claude Code follows only the plainest `cd`: the first command, to a path that starts with `./`
//! or `/`, with `&&` between all commands. After any other it does not know where the line runs.
//! So `cd ./src && touch a` can pass, where `cd src && touch a` always asks.

use std::path::PathBuf;

use super::{forms, operands};
use crate::environment::Environment;
use crate::shell::{Command, Line, Redirect, RedirectKind};
use crate::targets::claude::permissions::files::has_wildcard;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tracking {
    Followed,
    Lost,
}

pub struct Folders {
    /// The index of each `cd` among the line's commands.
    changes: Vec<usize>,
    /// Where the first `cd` that leaves the current folder goes.
    pub moved_to: Option<PathBuf>,
    pub runs_git: bool,
    tracking: Tracking,
}

/// The ways in which Claude Code may treat the line. There are two where whyconf cannot tell.
pub fn possible_trackings(line: &Line) -> &'static [Tracking] {
    let Some(first) = line.commands.first() else {
        return &[Tracking::Lost];
    };
    let is_explicit = match first.values().as_slice() {
        ["cd", folder] => {
            let is_anchored = folder.starts_with("./") || folder.starts_with('/');
            let is_literal = !folder.contains("..") && !has_wildcard(folder);
            is_anchored && is_literal && first.redirects.is_empty()
        }
        _ => false,
    };
    let is_plain_write = |it: &Redirect| it.kind == RedirectKind::Write && it.stream.is_empty();
    if !is_explicit {
        &[Tracking::Lost]
    } else if line.syntax.is_empty() && line.redirects().all(is_plain_write) {
        &[Tracking::Followed]
    } else {
        &[Tracking::Lost, Tracking::Followed]
    }
}

pub fn is_git(command: &Command) -> bool {
    let words = forms::innermost(&command.words);
    words.first().is_some_and(|word| word.value == "git")
}

impl Folders {
    pub fn of(env: &Environment, line: &Line, tracking: Tracking) -> Self {
        let mut folders = Self {
            changes: Vec::new(),
            moved_to: None,
            runs_git: line.commands.iter().any(is_git),
            tracking,
        };
        for (index, command) in line.commands.iter().enumerate() {
            if !matches!(forms::program(command), "cd" | "pushd" | "popd") {
                continue;
            }
            folders.changes.push(index);
            let operands = operands::of_program(env, command);
            let target = operands.first().map_or("-", |operand| &operand.path);
            let folder = env.expand(target, &env.cwd);
            if folder != env.cwd || target.contains("..") {
                folders.moved_to.get_or_insert(folder);
            }
        }
        folders
    }

    /// Whether the line has a `cd`, even one that stays where it is.
    pub fn has_change(&self) -> bool {
        !self.changes.is_empty()
    }

    pub fn is_later_change(&self, index: usize) -> bool {
        self.changes.binary_search(&index).is_ok_and(|at| at > 0)
    }

    /// Whether Claude Code does not know which folder the line runs in.
    pub fn is_lost(&self) -> bool {
        self.moved_to.is_some() && self.tracking == Tracking::Lost
    }

    /// The folders from which the relative paths of the command at `index` are checked.
    pub fn bases(&self, env: &Environment, index: usize) -> Vec<PathBuf> {
        let is_first_change = self.changes.first() == Some(&index);
        match &self.moved_to {
            Some(_) if is_first_change => vec![env.cwd.clone()],
            Some(folder) if self.tracking == Tracking::Followed => vec![folder.clone()],
            Some(folder) => vec![env.cwd.clone(), folder.clone()],
            None => vec![env.cwd.clone()],
        }
    }
}
