//! Gemini's own opinion of a command, which counts where no rule has a pattern for it: a few
//! read-only commands pass, and a few dangerous ones ask.

use std::path::Path;

use crate::environment::Environment;
use crate::shell::{self, Command, Line, Piece, Word, is_in, is_number};

const SAFE_WITH_ANY_ARGUMENTS: &str = "echo expr false id pwd seq tr true uname which whoami";
/// These are safe as long as no argument leads out of the current folder.
const SAFE_INSIDE: &str =
    "base64 cat cd cut find grep head ls nl numfmt paste rev stat tac tail uniq wc";
const GIT_READERS: &str = "status log diff show branch";
const GIT_VALUE_OPTIONS: &str = "-C --exec-path --git-dir --namespace --super-prefix --work-tree";
const GIT_ACTING_OPTIONS: &str = "--output --ext-diff --textconv --exec --paginate";
const BRANCH_LISTING_OPTIONS: &str =
    "--list -l --show-current -a --all -r --remotes -v -vv --verbose";

/// An option without its `=value`.
fn option_name(word: &str) -> &str {
    word.split('=').next().unwrap_or(word)
}

/// Whether one command on its own is known to be read-only.
pub fn is_safe(env: &Environment, command: &Command) -> bool {
    let is_unresolved = |word: &Word| {
        let has_inner_hash =
            matches!(word.pieces.first(), Some(Piece::Bare(_))) && word.has_bare(&['#']);
        word.has_expansion() || word.has_wildcard() || word.has_brace_list() || has_inner_hash
    };
    if !command.assignments.is_empty() || command.words.iter().any(is_unresolved) {
        return false;
    }
    let values = command.values();
    let stays_inside = |word: &&str| match word.split_once('=') {
        Some((_, value)) if word.starts_with('-') => is_inside(env, value),
        _ => word.starts_with('-') || is_inside(env, word),
    };
    match values.as_slice() {
        _ if is_dangerous(&values) => false,
        ["cd"] => is_inside(env, "~"),
        ["git", arguments @ ..] => git_verb(arguments).is_some(),
        ["sed", "-n", script, files @ ..] => {
            prints_lines(script) && files.len() <= 1 && files.iter().all(|it| is_inside(env, it))
        }
        [program, arguments @ ..] if is_in(SAFE_INSIDE, program) => {
            arguments.iter().all(stays_inside)
        }
        [program, ..] => is_in(SAFE_WITH_ANY_ARGUMENTS, program),
        [] => false,
    }
}

/// Gemini takes every argument for a path, a search pattern too.
fn is_inside(env: &Environment, word: &str) -> bool {
    let names_other_home = word.starts_with('~') && word != "~" && !word.starts_with("~/");
    if names_other_home || word.contains(['$', '`']) {
        return false;
    }
    let path = env.expand(word, &env.cwd);
    let leads_inside = |path: &Path| env.real(path).starts_with(&env.cwd);
    let mut below_cwd = path.ancestors().take_while(|it| it.starts_with(&env.cwd));
    path.starts_with(&env.cwd) && below_cwd.all(leads_inside)
}

/// `5p` or `1,20p`
fn prints_lines(script: &str) -> bool {
    let range = script.strip_suffix('p');
    range.is_some_and(|range| range.splitn(2, ',').all(is_number))
}

/// The read-only subcommand of git in `arguments`, and the words after it.
fn git_verb<'w>(mut arguments: &'w [&'w str]) -> Option<(&'w str, &'w [&'w str])> {
    loop {
        let (word, rest) = arguments.split_first()?;
        if !word.starts_with('-') {
            return is_in(GIT_READERS, word).then_some((word, rest));
        }
        arguments = if is_in(GIT_VALUE_OPTIONS, word) {
            rest.get(1..)?
        } else {
            rest
        };
    }
}

/// Whether a line is dangerous. Gemini looks at its first program only, but takes all later words
/// for that program's arguments: in `git log | grep -c x`, the `-c` counts against git.
pub fn is_dangerous_line(text: &str, line: &Line) -> bool {
    let mut words = Vec::new();
    for command in &line.commands {
        if !words.is_empty() || !text[..command.start].trim().is_empty() {
            words.push(";");
        }
        words.extend(shell::values(&command.assignments));
        words.extend(command.values());
        if !command.redirects.is_empty() {
            words.push(">");
        }
    }
    is_dangerous(&words)
}

fn is_dangerous(words: &[&str]) -> bool {
    let after_sudo = words.iter().take_while(|word| **word == "sudo").count();
    let Some((program, arguments)) = words[after_sudo..].split_first() else {
        return false;
    };
    let any = |test: fn(&str) -> bool| arguments.iter().any(|word| test(word));
    match *program {
        "rm" => arguments.first().is_some_and(|it| is_in("-f -rf -fr", it)),
        "ln" => any(|word| {
            word == "--symbolic"
                || word.starts_with('-') && !word.starts_with("--") && word.contains('s')
        }),
        "find" => any(shell::is_find_action),
        "rg" => any(|word| is_in("-z --search-zip --pre --hostname-bin", option_name(word))),
        "base64" => any(|word| word.starts_with("-o") || option_name(word) == "--output"),
        "git" if any(|word| word.starts_with("-c") || option_name(word) == "--config-env") => true,
        "git" => git_verb(arguments).is_some_and(|(verb, rest)| {
            let lists =
                |word: &&str| is_in(BRANCH_LISTING_OPTIONS, word) || word.starts_with("--format=");
            let acts = rest
                .iter()
                .any(|word| is_in(GIT_ACTING_OPTIONS, option_name(word)));
            acts || verb == "branch" && !rest.iter().all(lists)
        }),
        _ => false,
    }
}

/// Whether Gemini sees git being run. It misses one that comes after a line break or a keyword.
pub fn runs_git(text: &str, line: &Line) -> bool {
    line.commands.iter().any(|command| {
        let before = text[..command.start].trim_end_matches([' ', '\t']);
        let starts_command = before.trim().is_empty() || before.ends_with(['&', '|', ';', '(']);
        let is_git = |word: &Word| shell::program_name(&word.value) == "git";
        let words = command.words.iter();
        let words: Vec<&Word> = words
            .filter(|word| word.assigned_name().is_none())
            .collect();
        let is_wrapped = |pair: &[&Word]| is_in("sudo env time", &pair[0].value) && is_git(pair[1]);
        starts_command && words.first().is_some_and(|it| is_git(it))
            || words.windows(2).any(is_wrapped)
    })
}
