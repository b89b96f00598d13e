//! Deny and ask rules that span several commands, such as `Bash(curl * | sh)`.
//!
//! Claude Code judges a line part by part, and looks at the whole of it only in some cases. With
//! that deny rule:
//!
//! ```text
//! curl a | sh          denied, unless both parts pass alone, by their own rules or as read-only
//! ls && curl a | sh    not denied: the rule must match from the start of the line to its end
//! curl $URL | sh       denied: a line that cannot be taken apart is always held against the rule
//! ```

use std::collections::HashSet;

use super::LineJudge;
use super::forms::Forms;
use super::syntax::Obstacle;
use crate::model::{Answer, Verdict};
use crate::shell::{Line, Syntax};
use crate::targets::claude::permissions::rules::Rule;
use crate::targets::claude::permissions::{Judge, Mode};

const NOT_TRIED: &str = "It matches the whole line, but is not tried.";
const WHY_NOT_TRIED: &str = "A deny or ask rule matches the whole line, but Claude Code does not try \
                             it once every part passes alone.";

/// `answer`, which is that of the line's parts, after the rules for the whole line.
pub fn apply_rules(line: &LineJudge, mut answer: Answer) -> Answer {
    let judge = line.judge;
    let spellings = spellings_with_pipes(line.text, line.line);
    let mut deciding = Vec::new();
    let mut spanning = Vec::new();
    for rule in judge.rules.iter().filter(|rule| !rule.allows()) {
        if always_matches(line, rule, &spellings) {
            deciding.push(rule);
        } else if matches_only_the_whole(line.line, rule, &spellings) {
            spanning.push(rule);
        } else if answer.verdict != Verdict::Deny && matches_a_list_beside_a_pipe(line, rule) {
            answer.doubt("But a deny or ask rule matches the commands on one side of a pipe, which may count.");
        }
    }
    if !spanning.is_empty() {
        let alone = parts_alone(line, &spanning);
        if alone.is_allow() {
            let cited = spanning.iter().map(|rule| judge.cite(rule, NOT_TRIED));
            answer.lost.extend(cited);
            answer.notes.push(WHY_NOT_TRIED.to_owned());
        } else if alone.certain {
            deciding.extend(spanning);
        } else if let Some(mut ruling) = judge.ruling(&spanning) {
            ruling.doubt("But it counts only if a part does not pass alone, which is not certain.");
            answer = answer.and_whole_line(ruling);
        }
    }
    match judge.ruling(&deciding) {
        Some(ruling) => answer.and_whole_line(ruling),
        None => answer,
    }
}

/// Whether the rule matches the line, whatever its parts come to.
fn always_matches(line: &LineJudge, rule: &Rule, spellings: &[String]) -> bool {
    let Some(pattern) = rule.pattern.command() else {
        return rule.pattern.covers_tool("Bash");
    };
    let text = line.text.trim();
    if line.obstacle.is_some_and(Obstacle::hides_paths) {
        return pattern.matches(text);
    }
    if spellings.is_empty() {
        return pattern.is_exact() && pattern.matches(text);
    }
    let is_exact_denial = pattern.is_exact() && rule.verdict == Verdict::Deny;
    is_exact_denial && (pattern.matches(text) || spellings.iter().any(|it| pattern.matches(it)))
}

fn matches_a_part(line: &Line, rule: &Rule) -> bool {
    let mut commands = line.commands.iter();
    commands.any(|command| Forms::of(command).match_rule(rule))
}

fn matches_only_the_whole(line: &Line, rule: &Rule, spellings: &[String]) -> bool {
    let Some(pattern) = rule.pattern.command() else {
        return false;
    };
    spellings.iter().any(|it| pattern.matches(it)) && !matches_a_part(line, rule)
}

/// Claude Code denies `make a && make b | ls` for the rule `Bash(make * && make b)`. When else it
/// cuts a line so is not known.
fn matches_a_list_beside_a_pipe(line: &LineJudge, rule: &Rule) -> bool {
    let Some(pattern) = rule.pattern.command() else {
        return false;
    };
    line.line.uses(Syntax::Pipe)
        && line
            .text
            .split('|')
            .any(|side| pattern.matches(side.trim()))
        && !matches_a_part(line.line, rule)
}

/// The texts of a line with a pipe that rules are held against. They lack redirections and a final
/// comment, have a space around each `|`, and start with each form of the first command.
fn spellings_with_pipes(text: &str, line: &Line) -> Vec<String> {
    let Some(first) = line.commands.first() else {
        return Vec::new();
    };
    if !line.uses(Syntax::Pipe) {
        return Vec::new();
    }
    let mut rest = String::new();
    let mut at = first.start + first.written.len();
    for command in &line.commands {
        // The first command, and those in substitutions, have been passed already.
        let Some(operator) = text.get(at..command.start) else {
            continue;
        };
        rest.push_str(if operator.trim() == "|" {
            " | "
        } else {
            operator
        });
        rest.push_str(command.without_redirects);
        at = command.start + command.written.len();
    }
    if !text[at..].trim_start().starts_with('#') {
        rest.push_str(text[at..].trim_end());
    }
    let opening = text[..first.start].trim_start();
    let forms = Forms::of(first);
    let spell = |form: &String| format!("{opening}{form}{rest}");
    forms.for_deny.iter().map(spell).collect()
}

/// The answer without the `spanning` rules, and without what would pass any command at all: a bare
/// `Bash` rule, `bypassPermissions` or a model.
fn parts_alone(line: &LineJudge, spanning: &[&Rule]) -> Answer {
    let judge = line.judge;
    let texts: HashSet<&str> = spanning.iter().map(|rule| rule.text.as_str()).collect();
    let mut rules = judge.rules.clone();
    rules.retain(|rule| {
        if rule.allows() {
            !rule.pattern.covers_tool("Bash")
        } else {
            !texts.contains(rule.text.as_str())
        }
    });
    let plain_judge = Judge {
        env: judge.env,
        report: judge.report,
        rules,
        mode: judge.mode.filter(|&mode| mode == Mode::AcceptEdits),
        working_folders: judge.working_folders.clone(),
    };
    super::judge(&plain_judge, line.text)
}
