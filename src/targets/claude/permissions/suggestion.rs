//! The narrowest allow rule for a call. Each candidate is tried, by judging the call again.

use std::collections::HashSet;
use std::path::Path;

use super::pattern::{Pattern, host_of};
use super::rules::{self, Rule};
use super::{Call, Judge, bash, files};
use crate::environment::Environment;
use crate::environment::paths::text_of;
use crate::model::{Answer, Origin, Role, Status, Suggestion, Verdict};
use crate::shell;
use crate::targets::claude::places::config_folder;
use crate::targets::claude::settings::Launch;

/// Gives `answer`, or else its parts, the rules that would make it `allow`, if there are any.
pub fn attach(judge: &mut Judge, launch: &Launch, call: &Call, answer: &mut Answer) {
    // Allow rules can get a pipeline past a deny rule, but that is not for whyconf to suggest.
    let is_ruled = answer.decided_by.is_some();
    if answer.is_allow() || is_ruled || !user_rules_count(judge, launch) {
        return;
    }
    for rule in candidates(judge.env, call, answer) {
        if would_allow(judge, call, std::slice::from_ref(&rule)) {
            answer.suggestion = Some(suggestion(rule));
            return;
        }
    }
    let stopped = answer.parts.iter().filter(|part| !part.answer.is_allow());
    let rules: Vec<String> = stopped
        .filter_map(|part| rule_for_first_command(&part.text))
        .collect();
    if rules.is_empty() || !would_allow(judge, call, &rules) {
        return;
    }
    let mut seen = HashSet::new();
    for part in &mut answer.parts {
        if !part.answer.is_allow()
            && let Some(rule) = rule_for_first_command(&part.text)
            && seen.insert(rule.clone())
        {
            part.answer.suggestion = Some(suggestion(rule));
        }
    }
}

fn suggestion(element: String) -> Suggestion {
    let key = rules::list_key(Verdict::Allow);
    Suggestion { key, element }
}

/// Whether a rule that is added to the user's file would have any effect.
fn user_rules_count(judge: &Judge, launch: &Launch) -> bool {
    let user_file_is_usable = launch.layers.iter().any(|settings| {
        let status = &judge.report.layer(settings.id).status;
        settings.role == Role::Global && matches!(status, Status::Loaded | Status::Missing)
    });
    user_file_is_usable && !rules::only_managed_count(judge.report)
}

/// Narrowest first.
fn candidates(env: &Environment, call: &Call, answer: &Answer) -> Vec<String> {
    let mut candidates = Vec::new();
    match call {
        Call::Read { path, .. } => candidates.extend(rule_for_path(env, "Read", path)),
        Call::Write { path, .. } => candidates.extend(rule_for_path(env, "Edit", path)),
        Call::Bash(line) => {
            let deciding = answer.deciding_part.and_then(|at| answer.parts.get(at));
            let command = deciding.map_or(*line, |part| &part.text);
            candidates.extend(rule_for_first_command(command));
            for file in bash::files_named_by(env, command) {
                candidates.extend(rule_for_path(env, file.tool, &file.path));
            }
            if answer.parts.is_empty() || !line.contains('|') {
                candidates.extend(exact_rule(line.trim()));
            }
        }
        Call::Other {
            tool: "WebFetch",
            argument,
        } => {
            let host = host_of(argument);
            if !host.is_empty() && !host.contains('*') {
                candidates.push(Pattern::write("WebFetch", &format!("domain:{host}")));
            }
        }
        // A name that whyconf does not know is more likely a mistake than a tool.
        Call::Other { tool, .. } => {
            if answer.certain && !tool.contains('*') {
                candidates.push((*tool).to_owned());
            }
        }
    }
    candidates
}

/// The rule that matches exactly `text`, unless a `*` in it would match more. A text of several
/// lines is hardly ever run twice, and could not be printed as a command to copy.
fn exact_rule(text: &str) -> Option<String> {
    let is_exact = !text.is_empty() && !text.contains(|c: char| c == '*' || c.is_control());
    is_exact.then(|| Pattern::write("Bash", text))
}

/// The exact rule for the first command of `text`, without its redirections.
fn rule_for_first_command(text: &str) -> Option<String> {
    exact_rule(shell::parse(text).commands.first()?.without_redirects)
}

/// The rule for this one path. It is anchored, because the user's file counts in every project.
fn rule_for_path(env: &Environment, tool: &str, path: &Path) -> Option<String> {
    let anchored = match path.strip_prefix(&env.home) {
        Ok(in_home) => format!("~/{}", text_of(in_home)),
        Err(_) => format!("/{}", text_of(path)),
    };
    if files::has_wildcard(&anchored) || anchored.ends_with('/') {
        return None;
    }
    Some(Pattern::write(tool, &anchored))
}

fn would_allow(judge: &mut Judge, call: &Call, texts: &[String]) -> bool {
    let own_rules = judge.rules.len();
    for text in texts {
        let Ok(pattern) = Pattern::parse(text, Verdict::Allow) else {
            continue;
        };
        judge.rules.push(Rule {
            verdict: Verdict::Allow,
            text: text.clone(),
            pattern,
            origin: Origin::default(),
            index: 0,
            role: Role::Global,
            base: config_folder(judge.env),
            void: None,
        });
    }
    let allows = judge.answer(call).is_allow();
    judge.rules.truncate(own_rules);
    allows
}
