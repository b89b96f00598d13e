//! How the Bash tool's command line is judged: part by part, and the strictest part decides.

use std::path::PathBuf;

use super::permissions::{Finding, Judge, Ruling};
use super::shell::{self, Command, Word};
use crate::model::Verdict;

/// Commands that only read the paths that they are given.
const READERS: [&str; 11] = [
    "ls", "cat", "head", "tail", "grep", "find", "wc", "diff", "stat", "du", "sort",
];
const HARMLESS: [&str; 3] = ["echo", "pwd", "which"];
const GIT_READERS: [&str; 4] = ["status", "log", "diff", "show"];
/// Options by which a reader writes or runs something.
const ACTING_OPTIONS: [&str; 9] = [
    "-exec",
    "-ok",
    "-delete",
    "-fprint",
    "-fls",
    "--output",
    "--compress-program",
    "--ext-diff",
    "--files0-from",
];
const EDITORS: [&str; 5] = ["mkdir", "touch", "cp", "rm", "rmdir"];
const WRAPPERS: [&str; 5] = ["timeout", "time", "nice", "nohup", "xargs"];
const HARMLESS_VARIABLES: [&str; 1] = ["NODE_ENV"];

fn joined<'w>(words: &'w [Word], form: impl Fn(&'w Word) -> &'w str) -> String {
    words.iter().map(form).collect::<Vec<_>>().join(" ")
}

/// The words after one leading wrapper or assignment. Deny and ask rules look through more than allow rules do.
fn unwrapped(words: &[Word], suspicious: bool) -> Option<&[Word]> {
    let (first, rest) = words.split_first()?;
    let assigned = first
        .written
        .split_once('=')
        .map(|(name, _)| name)
        .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    if let Some(name) = assigned {
        return (suspicious || HARMLESS_VARIABLES.contains(&name)).then_some(rest);
    }
    let is_wrapper = WRAPPERS.contains(&first.unquoted.as_str())
        || suspicious && matches!(first.unquoted.as_str(), "env" | "command");
    let options = rest
        .iter()
        .take_while(|word| {
            word.unquoted
                .starts_with(|c: char| c == '-' || c.is_ascii_digit())
        })
        .count();
    is_wrapper.then(|| &rest[options..])
}

impl Judge<'_> {
    pub(super) fn command_line(&self, line: &str) -> Finding {
        let mut folder = self.env.cwd.clone();
        let parts = shell::split(line)
            .iter()
            .map(|command| self.command(command, &mut folder))
            .reduce(Finding::and);
        let parts = parts.unwrap_or_else(|| self.unmatched());
        match self.by_rules(|rule| {
            !rule.allows()
                && (rule.pattern.covers_tool("Bash")
                    || rule.pattern.covers_argument("Bash", line.trim()))
        }) {
            Ruling::Decided(whole) => parts.and(whole),
            Ruling::Open(_) => parts,
        }
    }

    /// `folder` follows `cd`.
    fn command(&self, command: &Command, folder: &mut PathBuf) -> Finding {
        let layers = |suspicious| {
            std::iter::successors(Some(command.words.as_slice()), move |words| {
                unwrapped(words, suspicious)
            })
        };
        let plain: Vec<_> = layers(false)
            .map(|words| joined(words, |word| &word.written))
            .collect();
        let mut suspect = plain.clone();
        for text in layers(true).map(|words| joined(words, |word| &word.unquoted)) {
            suspect.extend(
                text.strip_prefix("/usr/bin/")
                    .or(text.strip_prefix("/bin/"))
                    .map(str::to_owned),
            );
            suspect.push(text);
        }
        let ruling = self.by_rules(|rule| {
            let forms = if rule.allows() {
                &plain[..if command.dynamic { 0 } else { plain.len() }]
            } else {
                &suspect[..]
            };
            rule.pattern.covers_tool("Bash")
                || forms
                    .iter()
                    .any(|text| rule.pattern.covers_argument("Bash", text))
        });

        let words: Vec<_> = layers(false)
            .last()
            .unwrap_or_default()
            .iter()
            .map(|word| word.unquoted.as_str())
            .collect();
        let (name, arguments) = words
            .split_first()
            .map_or(("", &[][..]), |(name, arguments)| (*name, arguments));
        let here = folder.clone();
        let path = |text: &str| self.env.expand(text, &here);
        let operands = arguments
            .iter()
            .filter(|argument| !argument.starts_with('-'))
            .skip(usize::from(name == "grep"));
        let mut paths: Vec<_> = operands.map(|operand| path(operand)).collect();
        if paths.is_empty() {
            paths.push(if name == "cd" {
                self.env.home.clone()
            } else {
                here.clone()
            });
        }
        if name == "cd" {
            folder.clone_from(&paths[0]);
        }
        let has_globs = paths
            .iter()
            .any(|path| path.to_string_lossy().contains(['*', '?', '[']));
        let has_unknown_paths =
            has_globs || command.words.iter().any(|word| word.unquoted == "xargs");
        let doubt = (has_unknown_paths && self.restricts_reading()).then(|| {
            Finding::undecided(
                "Its paths are known only when it runs, and a Read rule may cover one.",
            )
        });
        let touches = match name {
            _ if READERS.contains(&name) || name == "cd" => paths
                .iter()
                .map(|path| self.read("", path))
                .chain(doubt)
                .reduce(Finding::and),
            _ if EDITORS.contains(&name) => paths
                .iter()
                .map(|path| self.write("", path))
                .reduce(Finding::and),
            _ => None,
        };
        // A path rule that forbids or asks holds even where a Bash rule allows.
        let restricted = touches
            .clone()
            .filter(|finding| finding.rule.is_some() && finding.verdict != Verdict::Allow);
        let own = ruling.or_else(|matching| Finding {
            matching,
            ..self.without_rule(command, name, arguments, touches)
        });
        let redirects = command
            .writes
            .iter()
            .map(|file| self.write("", &path(file)))
            .chain(command.reads.iter().map(|file| self.read("", &path(file))));
        redirects.chain(restricted).fold(own, Finding::and)
    }

    fn without_rule(
        &self,
        command: &Command,
        name: &str,
        arguments: &[&str],
        touches: Option<Finding>,
    ) -> Finding {
        let acts = arguments.iter().any(|argument| {
            ACTING_OPTIONS
                .iter()
                .any(|option| argument.starts_with(option))
                || name == "sort" && argument.starts_with("-o")
        });
        let git_reads = match arguments {
            ["branch", options @ ..] => options.iter().all(|option| {
                matches!(
                    *option,
                    "-a" | "-r" | "-v" | "-vv" | "--all" | "--list" | "--show-current"
                )
            }),
            [verb, ..] => GIT_READERS.contains(verb) && !arguments.contains(&"--no-index"),
            [] => false,
        };
        let read_only = Finding::new(
            Verdict::Allow,
            "It is a read-only command inside the working folders, which needs no rule.",
        );
        let passes = |finding: &Finding| finding.verdict == Verdict::Allow && !acts;
        match touches {
            _ if self.in_mode("bypassPermissions") => self.unmatched(),
            _ if command.dynamic => Finding::new(
                Verdict::Ask,
                "It holds a variable or a substitution, so no allow rule can vouch for it.",
            ),
            Some(finding) if !finding.certain => finding,
            Some(finding) if passes(&finding) && !EDITORS.contains(&name) => finding.and(read_only),
            Some(finding) if passes(&finding) && self.in_mode("acceptEdits") => finding,
            None if !acts && (HARMLESS.contains(&name) || name == "git" && git_reads) => read_only,
            _ if self.in_mode("plan") => Finding::undecided(
                "No rule matches. In the mode plan a model judges commands, which cannot be predicted.",
            ),
            _ if self.is_sandboxed() => Finding::undecided(
                "No rule matches. The sandbox is on and may let it run unasked, which is not modelled.",
            ),
            _ => self.unmatched(),
        }
    }
}
