//! How Gemini judges a command line: first the line as a whole, then each of its commands.
//!
//! With a rule that allows the prefix `make`, the line `make && ls` matches that rule as a whole.
//! Its part `make` passes too. But `ls` has no rule, and passes as read-only only when it is alone,
//! so the line asks. The other way round, `(make)` matches no rule as a whole, and still passes,
//! because a rule with a pattern allows each of its parts.

use std::collections::HashMap;

use super::rule::{Call, Mode, Rule, SHELL_TOOL};
use super::{Judge, heuristics};
use crate::model::{Answer, CommandPart, Verdict};
use crate::shell::{self, Command, Expansion, Line, RedirectKind, Word, is_in};

/// Gemini asks about a line that has this many shells inside one another.
const MAX_SHELLS: usize = 5;
const SHELLS: [&str; 10] = [
    "sh", "bash", "zsh", "dash", "ksh", "ash", "mksh", "csh", "tcsh", "fish",
];
/// Gemini looks behind these for a shell that is given a script.
const WRAPPERS: &str = "env nice timeout nohup builtin busybox setsid time command exec sudo doas \
    stdbuf ionice caffeinate taskset chrt xargs";

#[derive(Clone)]
struct Outcome {
    answer: Answer,
    /// A rule with a pattern allows it.
    is_vouched_for: bool,
}

/// Where a text stands in the line that was asked about.
#[derive(Clone, Copy)]
struct Context {
    is_whole_line: bool,
    shells: usize,
}

pub struct LineJudge<'a> {
    judge: &'a Judge<'a>,
    /// A nested command is met once for each command around it, and for each of theirs.
    judged: HashMap<String, Outcome>,
    /// The reason of the first verdict that is not certain. Any such part might be denied.
    first_doubt: Option<String>,
}

impl<'a> LineJudge<'a> {
    pub fn answer(judge: &'a Judge<'a>, text: &str) -> Answer {
        let mut line_judge = Self {
            judge,
            judged: HashMap::new(),
            first_doubt: None,
        };
        let context = Context {
            is_whole_line: true,
            shells: 0,
        };
        let mut answer = line_judge.line(text, context).answer;
        if let Some(why) = line_judge.first_doubt
            && answer.certain
            && answer.verdict != Verdict::Deny
        {
            answer.doubt(&why);
        }
        answer
    }

    fn note_doubt(&mut self, answer: &Answer) {
        if !answer.certain && self.first_doubt.is_none() {
            self.first_doubt = Some(answer.reason.clone());
        }
    }

    fn part(&mut self, text: &str, shells: usize) -> Outcome {
        if let Some(outcome) = self.judged.get(text) {
            return outcome.clone();
        }
        let context = Context {
            is_whole_line: false,
            shells,
        };
        let outcome = self.line(text, context);
        self.note_doubt(&outcome.answer);
        self.judged.insert(text.to_owned(), outcome.clone());
        outcome
    }

    fn line(&mut self, text: &str, context: Context) -> Outcome {
        let line = shell::parse(text);
        let (rule, by_rule) = self.judge.by_rules(&Call::new(SHELL_TOOL, text));
        let commands: Vec<&Command> = line
            .commands
            .iter()
            .filter(|it| !it.words.is_empty())
            .collect();
        if by_rule.verdict != Verdict::Deny
            && let Some(answer) = unreadable(&line, &commands, context)
        {
            return Outcome {
                answer: answer.overruling(by_rule),
                is_vouched_for: false,
            };
        }
        let inside = match commands.as_slice() {
            _ if line.fault.is_some() || context.shells >= MAX_SHELLS => None,
            [only] if own_text(only) == text => self.script(only, context),
            _ => self.parts(text, &commands, context),
        };
        self.note_doubt(&by_rule);
        if let Some(inside) = &inside {
            self.note_doubt(&inside.answer);
        }
        let has_patterns = inside.as_ref().is_some_and(|it| it.is_vouched_for);
        let whole = self.whole(text, &line, rule, by_rule, has_patterns, context);
        let answer = match inside {
            Some(inside) => inside.answer.and_whole_line(whole),
            None => whole,
        };
        let is_by_pattern = rule.has_pattern() || rule.verdict == Verdict::Ask && has_patterns;
        Outcome {
            is_vouched_for: answer.is_allow() && is_by_pattern,
            answer,
        }
    }

    fn parts(&mut self, text: &str, commands: &[&Command], context: Context) -> Option<Outcome> {
        let mut parts = Vec::new();
        let mut is_vouched_for = true;
        for command in commands.iter().filter(|it| own_text(it) != text) {
            let mut outcome = self.part(own_text(command), context.shells);
            is_vouched_for &= outcome.is_vouched_for;
            outcome.answer.parts.clear();
            outcome.answer.deciding_part = None;
            parts.push(CommandPart {
                text: command.written.to_owned(),
                answer: outcome.answer,
            });
        }
        let is_one_of_them = commands.iter().any(|it| own_text(it) == text);
        Some(Outcome {
            answer: Answer::of_parts(parts)?,
            is_vouched_for: is_vouched_for && !is_one_of_them,
        })
    }

    /// The verdict on the script that `command` hands to another shell, if it does.
    fn script(&mut self, command: &Command, context: Context) -> Option<Outcome> {
        let words = command.values();
        if let ["sh" | "bash" | "zsh", "-c", script] = words.as_slice()
            && command.assignments.is_empty()
        {
            return Some(self.part(script, context.shells + 1));
        }
        let program = shell::program_name(words.first()?);
        let reach = if is_in(WRAPPERS, program) {
            words.len()
        } else {
            1
        };
        let runs_script = |at: usize| {
            let name = shell::program_name(words[at]);
            let is_script_option = |word: &&str| word.starts_with('-') && word.contains('c');
            let is_shell = SHELLS.contains(&name) && words[at..].iter().any(is_script_option);
            is_shell || name == "eval" || name == "watch"
        };
        (0..reach).any(runs_script).then(|| Outcome {
            answer: Answer::uncertain(
                "It hands a script to a shell. Gemini judges that too, in a way that whyconf \
                 models only for a plain `bash -c SCRIPT`.",
            ),
            is_vouched_for: false,
        })
    }

    /// The verdict on the line as a whole. With `has_patterns`, each part is vouched for.
    fn whole(
        &self,
        text: &str,
        line: &Line,
        rule: &Rule,
        mut by_rule: Answer,
        has_patterns: bool,
        context: Context,
    ) -> Answer {
        if by_rule.verdict == Verdict::Deny || rule.has_pattern() && !by_rule.is_allow() {
            return by_rule;
        }
        if let Some(why) = self.why_syntax_asks(line, rule) {
            return Answer::ask(why).overruling(by_rule);
        }
        let objection = self.objection(text, line);
        if rule.has_pattern() || !by_rule.certain {
            return by_rule;
        }
        if let Some(why) = objection
            && (context.is_whole_line || !by_rule.is_allow())
        {
            return Answer::ask(why).overruling(by_rule);
        }
        if by_rule.is_allow() {
            return by_rule;
        }
        if has_patterns {
            return Answer::allow("A rule allows each of its commands.");
        }
        let [command] = line.commands.as_slice() else {
            return by_rule;
        };
        if heuristics::is_safe(self.judge.env, command) {
            if context.is_whole_line && own_text(command) == text {
                let safe = Answer::allow("It is one read-only command, which needs no rule.");
                return safe.overruling(by_rule);
            }
            by_rule.reason += " A read-only command needs none only if it is the whole line.";
        }
        by_rule
    }

    fn why_syntax_asks(&self, line: &Line, rule: &Rule) -> Option<&'static str> {
        let mode_allows = self.judge.mode == Mode::AutoEdit && !rule.has_pattern();
        if line.redirects().next().is_some() && !rule.allows_redirection && !mode_allows {
            return Some("It has a redirection, which asks unless the rule has allowRedirection.");
        }
        if line.words().any(has_substitution) && !rule.allows_substitution {
            let why =
                "It has a substitution, which asks unless the rule has allowCommandSubstitution.";
            return Some(why);
        }
        None
    }

    /// Why Gemini asks about a line even if a rule without a pattern allows it.
    fn objection(&self, text: &str, line: &Line) -> Option<&'static str> {
        if !self.judge.is_trusted && heuristics::runs_git(text, line) {
            return Some(
                "In a folder that is not trusted, git asks unless a pattern allows the line.",
            );
        }
        let why = "Gemini takes it for dangerous, so it asks unless a pattern allows the line.";
        heuristics::is_dangerous_line(text, line).then_some(why)
    }
}

/// The answer for a line whose commands Gemini does not go through.
fn unreadable(line: &Line, commands: &[&Command], context: Context) -> Option<Answer> {
    let trips_parser = |word: &Word| word.written == "=" || word.written == "==";
    let is_test = |command: &&Command| command.words[0].value.starts_with('[');
    let mut others = commands.iter().filter(|command| !is_test(command));
    if line.fault.is_some() || others.any(|it| it.words.iter().any(trips_parser)) {
        Some(Answer::uncertain(
            "whyconf cannot tell how Gemini parses this line.",
        ))
    } else if commands.is_empty() {
        Some(Answer::ask("It holds no command, so it asks."))
    } else if context.shells >= MAX_SHELLS {
        Some(Answer::ask("It has too many shells inside one another."))
    } else {
        None
    }
}

/// What Gemini takes for the command. Of its redirections, that includes only a here-string.
fn own_text<'a>(command: &Command<'a>) -> &'a str {
    let mut kinds = command.redirects.iter().map(|redirect| redirect.kind);
    if kinds.all(|kind| kind == RedirectKind::HereString) {
        command.written
    } else {
        command.without_redirects
    }
}

fn has_substitution(word: &Word) -> bool {
    word.expansions().any(|expansion| {
        !matches!(
            expansion,
            Expansion::Variable(_) | Expansion::Braced | Expansion::EscapeCodes
        )
    })
}
