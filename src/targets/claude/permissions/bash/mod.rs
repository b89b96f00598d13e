//! How Claude Code judges a command line. Each simple command must pass three checks, and the
//! strictest result of any command decides:
//!
//! 1. A rule matches it, or it needs none (`read_only`, and file commands under `acceptEdits`).
//! 2. Its syntax is of a kind that Claude Code can follow (`syntax`).
//! 3. The files that it names may be read or written (`operands`, `folders`, `paths`).
//!
//! Deny and ask rules can also match the line as a whole (`whole_line`).
//!
//! Take `cd src && cat ../.env | make >log`, with allow `Bash(make *)` and deny `Read(.env)`.
//! `cd src` is read-only and stays inside the project, so it passes. `make` matches its rule, but
//! asks for the file that it writes. `cat` is read-only too, but names a denied file, so the line
//! is denied.
//!
//! Every quirk here was observed on the real program.

mod folders;
mod forms;
mod operands;
mod paths;
mod read_only;
mod sed;
mod syntax;
mod whole_line;

use std::path::PathBuf;

use self::folders::{Folders, Tracking};
use self::forms::{Forms, SeenBy};
use self::operands::Access;
use self::paths::PathChecks;
use self::read_only::ReadOnly;
use self::syntax::Obstacle;
use super::pattern::CommandPattern;
use super::rules::Rule;
use super::{Judge, Mode};
use crate::environment::Environment;
use crate::model::{Answer, CommandPart, Verdict};
use crate::shell::{self, Command, Fault, Line, Syntax, Word};

const NO_RULE: &str = "No rule matches, and it is not a read-only command.";

pub(super) fn judge(judge: &Judge, text: &str) -> Answer {
    let line = shell::parse(text);
    let answer_if = |tracking: &Tracking| LineJudge::new(judge, text, &line, *tracking).answer();
    let mut answers = folders::possible_trackings(&line).iter().map(answer_if);
    let mut answer = answers
        .next()
        .expect("there is always one way to track folders");
    let has_wildcard_cd = |command: &Command| {
        forms::program(command) == "cd" && command.words.iter().any(Word::has_wildcard)
    };
    if answers.any(|other| other.verdict != answer.verdict) {
        answer.doubt("But whyconf does not know whether Claude Code follows this cd.");
    } else if answer.verdict == Verdict::Deny {
        return answer;
    } else if line.fault == Some(Fault::TooDeep) {
        answer.doubt("But the line is nested too deeply for whyconf, so a denial may be missed.");
    } else if line.commands.iter().any(has_wildcard_cd) && judge.denies_reads() {
        answer.doubt("But a Read denial may cover where this cd leads.");
    }
    answer
}

struct LineJudge<'a> {
    judge: &'a Judge<'a>,
    text: &'a str,
    line: &'a Line<'a>,
    /// The verdict of a bare `Bash` in the allow list, which lifts all but the gravest questions.
    allowed_outright: Option<Answer>,
    /// The gravest obstacle anywhere in the line.
    obstacle: Option<Obstacle>,
    /// What keeps the line from being a plain one, in which read-only commands need no rule.
    not_plain: Option<&'static str>,
    /// Whether an allow rule can match by spelling out the whole line.
    whole_line_can_match: bool,
    folders: Folders,
}

impl<'a> LineJudge<'a> {
    fn new(judge: &'a Judge<'a>, text: &'a str, line: &'a Line<'a>, tracking: Tracking) -> Self {
        let bare_allow = judge.matching(|rule| rule.allows() && rule.pattern.covers_tool("Bash"));
        let obstacle = syntax::gravest_obstacle(text, line);
        let is_split_first = [Syntax::Pipe, Syntax::Subshell, Syntax::Background]
            .into_iter()
            .any(|syntax| line.uses(syntax));
        let hides_paths = obstacle.is_some_and(Obstacle::hides_paths);
        Self {
            judge,
            text,
            line,
            allowed_outright: judge.ruling(&bare_allow),
            obstacle,
            not_plain: syntax::not_plain(line),
            whole_line_can_match: hides_paths || !is_split_first,
            folders: Folders::of(judge.env, line, tracking),
        }
    }

    fn answer(&self) -> Answer {
        let mut parts = Vec::new();
        for (index, command) in self.line.commands.iter().enumerate() {
            if !command.only_passes_text {
                parts.push(CommandPart {
                    text: command.written.to_owned(),
                    answer: self.command(index, command),
                });
            }
        }
        let mut answer =
            Answer::of_parts(parts).unwrap_or_else(|| self.ask("It holds no command."));
        if let Some(obstacle) = syntax::obstacle_in_structure(self.text, self.line) {
            answer = answer.and_whole_line(self.stopped_by(obstacle));
        }
        if self.allowed_outright.is_some() && self.outright_may_not_hold() {
            let why = "whyconf does not know whether a rule for all of Bash covers a command in the \
                background, or a wildcard with two dots after it.";
            answer = answer.and_whole_line(Answer::uncertain(why));
        }
        whole_line::apply_rules(self, answer)
    }

    fn command(&self, index: usize, command: &Command) -> Answer {
        let forms = Forms::of(command);
        let matching = self
            .judge
            .matching(|rule| forms.match_rule(rule) || self.is_spelt_out_by(rule));
        let mut answer = self.judge.decide(&matching, || self.without_rule(command));
        if let Some(obstacle) = syntax::obstacle_in(command) {
            answer = also(answer, self.stopped_by(obstacle));
        }
        let mut allowing = matching;
        allowing.retain(|rule| rule.allows() && rule.counts());
        let has_rule = allowing.iter().any(|rule| forms.match_rule(rule));
        let has_rule_for_line = !has_rule && !allowing.is_empty();
        for mut check in PathChecks::new(self, index, has_rule).run() {
            if has_rule_for_line && check.verdict == Verdict::Ask {
                check.doubt("But a rule that spells out the whole line sometimes lifts that.");
            }
            answer = also(answer, check);
        }
        let is_in_list = self.line.commands.iter().skip(1).any(|it| !it.is_piped);
        if is_in_list && forms::is_acting_find(&command.words) && answer.is_allow() {
            let why = "A rule for this find may not hold in a longer line.";
            answer = also(answer, self.doubt(why));
        }
        answer
    }

    /// Claude Code asks about some of these lines even under a bare `Bash` rule.
    fn outright_may_not_hold(&self) -> bool {
        let leaves_wildcard = |word: &Word| word.has_wildcard() && word.value.contains("/..");
        !self.judge.in_mode(Mode::BypassPermissions)
            && (self.line.uses(Syntax::Background) || self.line.words().any(leaves_wildcard))
    }

    /// Whether `rule` allows exactly this line.
    fn is_spelt_out_by(&self, rule: &Rule) -> bool {
        rule.allows()
            && self.whole_line_can_match
            && rule.pattern.command() == Some(CommandPattern::Exact(self.text.trim()))
    }

    fn stopped_by(&self, obstacle: Obstacle) -> Answer {
        let spelling_out = self.judge.matching(|rule| self.is_spelt_out_by(rule));
        if let Some(ruling) = self.judge.ruling(&spelling_out) {
            return ruling;
        }
        match obstacle {
            Obstacle::Unknown(what) => self.doubt(&format!(
                "whyconf does not know what Claude Code makes of {what}."
            )),
            Obstacle::Suspect(what) | Obstacle::Opaque(what) => self.ask(&format!(
                "Claude Code cannot check {what} before it runs, so a rule with * does not help."
            )),
        }
    }

    fn without_rule(&self, command: &Command) -> Answer {
        let words = forms::as_seen_by(command, SeenBy::ReadOnlyCheck);
        let is_edit = is_accepted_edit(forms::as_seen_by(command, SeenBy::AllowRules));
        let passes = if self.judge.in_mode(Mode::AcceptEdits) && is_edit {
            "The mode acceptEdits passes this file command inside the working folders."
        } else {
            match read_only::classify(words) {
                ReadOnly::Yes
                    if read_only::reads_through_xargs(words) && self.judge.denies_reads() =>
                {
                    return self.ask(
                        "No rule matches, and the files that xargs passes on cannot be checked \
                         against Read denials.",
                    );
                }
                ReadOnly::Yes => "It is a read-only command, which needs no rule.",
                ReadOnly::No => return self.ask(self.why_no_rule(command)),
                ReadOnly::NotWith(what) => {
                    let why = format!("No rule matches, and with {what} it is not read-only.");
                    return self.ask(&why);
                }
                // In a line that is not plain it asks either way.
                ReadOnly::Unknown(_) if self.not_plain.is_some() => return self.ask(NO_RULE),
                ReadOnly::Unknown(what) => {
                    return self.doubt(&format!(
                        "No rule matches, and whyconf does not know whether Claude Code takes it \
                         for read-only with {what}."
                    ));
                }
            }
        };
        // Where there is an obstacle, that is the better explanation.
        let asks_anyway = matches!(
            self.obstacle,
            Some(Obstacle::Suspect(_) | Obstacle::Opaque(_))
        );
        match self.not_plain {
            Some(what) if !asks_anyway => self.ask(&format!(
                "No rule matches. Alone it would need none, but in a line with {what} every \
                 command does."
            )),
            _ => Answer::allow(passes),
        }
    }

    fn why_no_rule(&self, command: &Command) -> &'static str {
        if forms::is_acting_find(&command.words) {
            "This find runs commands or changes files, so only a rule without * can match it."
        } else if forms::has_unvetted_variable(command) {
            "No rule matches. Allow rules do not look past the variable that is set in front."
        } else {
            NO_RULE
        }
    }

    /// An ordinary question, which a bare `Bash` rule, the mode or the sandbox may do away with.
    fn ask(&self, why: &str) -> Answer {
        if let Some(allowed) = &self.allowed_outright {
            return allowed.clone();
        }
        let answer = self.judge.by_mode(why);
        let settings = &self.judge.report.effective;
        let sandbox_may_allow = settings.truthy_at("sandbox.enabled")
            && settings.bool_at("sandbox.autoAllowBashIfSandboxed") != Some(false);
        if sandbox_may_allow && !answer.is_allow() {
            return Answer::uncertain(format!(
                "{why} The sandbox is on and may let it run unasked, which is not modelled."
            ));
        }
        answer
    }

    /// What may or may not be an ordinary question.
    fn doubt(&self, why: &str) -> Answer {
        let mut answer = self.ask(why);
        answer.certain = answer.is_allow();
        answer
    }
}

/// `answer` after one more check. A check that fails says more than "no rule matches" does, so it
/// wins a tie.
fn also(answer: Answer, check: Answer) -> Answer {
    if check.is_allow() {
        answer
    } else {
        check.and(answer)
    }
}

/// Whether `acceptEdits` passes this command, once its paths have passed.
fn is_accepted_edit(words: &[Word]) -> bool {
    let values = shell::values(words);
    match values.as_slice() {
        ["touch", arguments @ ..] => !arguments.iter().any(|word| word.starts_with('-')),
        ["mkdir" | "rm" | "rmdir" | "cp", ..] => true,
        ["sed", arguments @ ..] => sed::is_plain_substitution(arguments),
        _ => false,
    }
}

/// A file that a command names.
pub struct NamedFile {
    pub path: PathBuf,
    /// The tool whose rules govern it: `Read` or `Edit`.
    pub tool: &'static str,
}

/// The files that the first command of `text` names.
pub fn files_named_by(env: &Environment, text: &str) -> Vec<NamedFile> {
    let line = shell::parse(text);
    let Some(command) = line.commands.first() else {
        return Vec::new();
    };
    let mut operands = operands::of_program(env, command);
    operands.extend(operands::of_redirects(env, command));
    let mut files = Vec::new();
    for operand in operands {
        let tool = match operand.access {
            Access::Read => "Read",
            Access::Write | Access::Both => "Edit",
        };
        let path = env.expand(&operand.path, &env.cwd);
        files.push(NamedFile { path, tool });
    }
    files
}

/// Whether `text` is one command that a rule with `*` allows just as well as an exact rule does.
pub fn is_ordinary_command(text: &str) -> bool {
    let line = shell::parse(text);
    let [command] = line.commands.as_slice() else {
        return false;
    };
    command.without_redirects == text
        && syntax::gravest_obstacle(text, &line).is_none()
        && !forms::is_acting_find(forms::without_wrappers(&command.words))
}
