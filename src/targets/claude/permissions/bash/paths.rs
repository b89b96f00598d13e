//! The checks on the files that a command names. A Bash rule does not lift them.
//!
//! They differ from those of the file tools. Ask rules for paths play no part, a Read denial does
//! not stop a write, and an Edit allowance does not allow a read.

use std::path::{Component, Path, PathBuf};

use super::operands::{self, Access, Operand};
use super::{LineJudge, folders, forms};
use crate::model::{Answer, Verdict};
use crate::shell::{Command, Syntax, Word};
use crate::targets::claude::permissions::files::{PROTECTED, Spellings, has_wildcard};
use crate::targets::claude::permissions::{Judge, Mode};

/// Files by these names could make git take a folder for a repository.
const REPOSITORY_NAMES: [&str; 4] = ["HEAD", "objects", "refs", "hooks"];

/// Why a command cannot use a file unasked.
enum Stop {
    Ordinary(String),
    Protected,
}

/// The checks for one command.
pub struct PathChecks<'a> {
    judge: &'a Judge<'a>,
    line: &'a LineJudge<'a>,
    command: &'a Command<'a>,
    index: usize,
    /// A Bash rule allows the command, which covers its own writes in the working folders.
    has_rule: bool,
    bases: Vec<PathBuf>,
}

impl<'a> PathChecks<'a> {
    /// For the command at `index` of the line.
    pub fn new(line: &'a LineJudge<'a>, index: usize, has_rule: bool) -> Self {
        Self {
            judge: line.judge,
            line,
            command: &line.line.commands[index],
            index,
            has_rule,
            bases: line.folders.bases(line.judge.env, index),
        }
    }

    /// The answers of the checks that the command does not simply pass.
    pub fn run(&self) -> Vec<Answer> {
        let of_program = operands::of_program(self.judge.env, self.command);
        let mut answers = Vec::new();
        if matches!(forms::program(self.command), "rm" | "rmdir") {
            answers.extend(self.dangerous_removal(&of_program));
        }
        if self.line.obstacle.is_some_and(|it| it.hides_paths()) {
            return answers;
        }
        let of_redirects = operands::of_redirects(self.judge.env, self.command);
        for operand in of_program.iter().chain(&of_redirects) {
            answers.extend(self.denial(operand));
        }
        // Only the first counts. Under a bare `Bash` rule, an ordinary one hides a protected path.
        let stop = self
            .stop_by_folder()
            .or_else(|| self.stop_of_redirects(&of_redirects))
            .or_else(|| self.stop_of_program(&of_program));
        match stop {
            Some(Stop::Ordinary(why)) => answers.push(self.line.ask(&why)),
            Some(Stop::Protected) => answers.push(self.judge.by_mode(PROTECTED)),
            None => {}
        }
        answers
    }

    fn locations(&self, path: &str) -> Vec<PathBuf> {
        let bases = self.bases.iter();
        bases
            .map(|base| self.judge.env.expand(path, base))
            .collect()
    }

    fn denial(&self, operand: &Operand) -> Option<Answer> {
        let tools: &[&str] = match operand.access {
            Access::Read => &["Read"],
            Access::Write => &["Edit"],
            Access::Both => &["Read", "Edit"],
        };
        if operand.access != Access::Read && has_wildcard(&operand.path) {
            return None;
        }
        for location in self.locations(&operand.path) {
            let path = Spellings::of(self.judge.env, &location);
            for tool in tools {
                let matching = self.judge.path_rules(&path, tool, &[Verdict::Deny]);
                if let Some(mut denial) = self.judge.ruling(&matching) {
                    denial.reason = format!("It names {}, which a deny rule covers.", operand.path);
                    return Some(denial);
                }
            }
        }
        None
    }

    /// Nothing lifts this question, not even `bypassPermissions`.
    fn dangerous_removal(&self, operands: &[Operand]) -> Option<Answer> {
        let env = self.judge.env;
        let is_vital = |path: &PathBuf| {
            let holds_working_folder = env.cwd.starts_with(path) || self.bases.contains(path);
            holds_working_folder || *path == env.home || path.components().count() <= 2
        };
        for operand in operands {
            let folder = operand.path.strip_suffix('*').unwrap_or(&operand.path);
            if self.locations(folder).iter().any(is_vital) {
                let why = "It removes the working folder, a folder above it, or a top-level one.";
                if self.judge.consults_model() {
                    return Some(self.judge.by_mode(why));
                }
                return Some(Answer::ask(format!("{why} No rule or mode allows that.")));
            }
        }
        let may_be_root = |word: &Word| word.has_expansion() && word.value.contains('/');
        if self.command.words.iter().any(may_be_root) {
            let why = "whyconf does not know whether Claude Code fears that this is the root.";
            return Some(Answer::uncertain(why));
        }
        None
    }

    fn stop_by_folder(&self) -> Option<Stop> {
        let folders = &self.line.folders;
        let why = if folders.is_later_change(self.index) {
            "The line changes folder more than once, which asks despite allow rules."
        } else if folders.moved_to.is_some() && folders::is_git(self.command) {
            "git in a line that changes folder asks, despite allow rules."
        } else {
            return None;
        };
        Some(Stop::Ordinary(why.to_owned()))
    }

    fn stop_of_redirects(&self, operands: &[Operand]) -> Option<Stop> {
        operands.iter().find_map(|operand| {
            if operand.access == Access::Write && operand.path.starts_with('~') {
                let why = "Claude Code does not follow ~ in a redirection, so it asks.";
                return Some(Stop::Ordinary(why.to_owned()));
            }
            self.stop_of(operand, self.judge.in_mode(Mode::AcceptEdits))
        })
    }

    fn stop_of_program(&self, operands: &[Operand]) -> Option<Stop> {
        let words = forms::without_wrappers(&self.command.words);
        let has_options = words.iter().any(|word| word.value.starts_with('-'));
        let is_piped_after_cd = self.line.folders.has_change() && self.line.line.uses(Syntax::Pipe);
        let what = match forms::program(self.command) {
            "cp" | "mv" if has_options => "cp or mv with any option",
            "sed" if operands.iter().any(|it| has_wildcard(&it.path)) => "sed on a wildcard",
            "tee" if is_piped_after_cd && !operands.is_empty() => "tee in a line with cd",
            _ => {
                let may_write_inside = self.has_rule || self.judge.in_mode(Mode::AcceptEdits);
                let mut operands = operands.iter();
                return operands.find_map(|operand| self.stop_of(operand, may_write_inside));
            }
        };
        Some(Stop::Ordinary(format!("{what} asks, despite allow rules.")))
    }

    fn stop_of(&self, operand: &Operand, may_write_inside: bool) -> Option<Stop> {
        if let Some(what) = self.unchecked(operand) {
            let why = format!("Claude Code cannot check {what}, so it asks despite allow rules.");
            return Some(Stop::Ordinary(why));
        }
        let locations = self.locations(&operand.path);
        locations.iter().find_map(|location| match operand.access {
            Access::Read => self.stop_of_read(location),
            Access::Write | Access::Both => self.stop_of_write(location, may_write_inside),
        })
    }

    /// What keeps Claude Code from telling which file is meant.
    fn unchecked(&self, operand: &Operand) -> Option<&'static str> {
        let text = &operand.path;
        let path = Path::new(text);
        let folders = &self.line.folders;
        let writes = operand.access != Access::Read;
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let mut from_first_name = path.components().skip_while(|part| !is_name(part));
        let is_cd = forms::program(self.command) == "cd";
        let is_relative = path.is_relative() && !text.starts_with('~');
        let names_other_home = text.starts_with('~') && text != "~" && !text.starts_with("~/");
        let shapes_repository = text.ends_with("HEAD")
            || folders.runs_git && REPOSITORY_NAMES.iter().any(|name| path.starts_with(name));
        if operand.has_literal_dollar || names_other_home {
            Some("a path with $ or ~NAME in it")
        } else if from_first_name.any(|part| part == Component::ParentDir) {
            Some("a path with .. after a folder's name")
        } else if writes && has_wildcard(text) {
            Some("a write to a wildcard")
        } else if writes && folders.is_lost() {
            Some("a write after this cd")
        } else if writes && shapes_repository {
            Some("a write that could make git take the folder for a repository")
        } else if is_relative && !is_cd && folders.is_lost() && self.judge.denies_reads() {
            Some("a relative path against Read denials after this cd")
        } else {
            None
        }
    }

    fn is_allowed_by_rule(&self, path: &Spellings, tool: &str) -> bool {
        let matching = self.judge.path_rules(path, tool, &[Verdict::Allow]);
        matching.iter().any(|rule| rule.counts())
    }

    fn stop_of_read(&self, location: &Path) -> Option<Stop> {
        let path = Spellings::of(self.judge.env, location);
        if self.judge.is_inside(&path) || self.is_allowed_by_rule(&path, "Read") {
            return None;
        }
        Some(self.outside("reads", location))
    }

    fn stop_of_write(&self, location: &Path, may_write_inside: bool) -> Option<Stop> {
        let path = Spellings::of(self.judge.env, location);
        if path.is_protected() {
            return Some(Stop::Protected);
        }
        let is_inside = self.judge.is_inside(&path);
        if is_inside && may_write_inside || self.is_allowed_by_rule(&path, "Edit") {
            return None;
        }
        if !is_inside {
            return Some(self.outside("writes", location));
        }
        let file = self.judge.report.short(location);
        Some(Stop::Ordinary(format!(
            "It writes {file}, and no rule allows that."
        )))
    }

    fn outside(&self, verb: &str, location: &Path) -> Stop {
        let file = self.judge.report.short_from_home(location);
        Stop::Ordinary(format!(
            "It {verb} {file}, outside the working folders. A Bash rule does not cover that."
        ))
    }
}
