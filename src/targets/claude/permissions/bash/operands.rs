//! Which words of a command Claude Code takes for files.

use super::read_only::ReadOnly;
use super::{forms, sed};
use crate::environment::Environment;
use crate::environment::paths::text_of;
use crate::shell::{self, Command, Expansion, RedirectKind, Word, is_in};

/// Every argument of these that is no option is a file that they read.
const READERS: &str = "base64 cat cmp comm diff expand file fmt fold head hexdump man md5sum nl \
    numfmt od pr rev sha1sum sha256sum sort stat strings tac tail tsort unexpand uniq wc";
const WRITERS: &str = "mkdir touch rm rmdir tee";
const SEARCH_VALUE_OPTIONS: &str = "-A -B -C -m -g -t -T --after-context --before-context \
    --context --max-count --include --exclude --exclude-dir --glob --type --type-not --max-depth";
const FIND_PATH_OPTIONS: &str = "-newer -anewer -cnewer -samefile -path -ipath -wholename -lname";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Checked as a write, and against Read denials too: the source of `cp`, the file of `sed -i`.
    Both,
}

pub struct Operand {
    /// With `$HOME` filled in, and otherwise as the program would get it.
    pub path: String,
    pub access: Access,
    /// It has a `$` that the shell leaves alone, which Claude Code takes for a variable.
    pub has_literal_dollar: bool,
}

impl Operand {
    fn of(env: &Environment, word: &Word, access: Access) -> Self {
        let mut path = word.value.clone();
        if word
            .expansions()
            .any(|it| it == Expansion::Variable("HOME"))
        {
            path = path.replace("$HOME", &text_of(&env.home));
        }
        Self {
            has_literal_dollar: path.contains('$') && !word.has_expansion(),
            path,
            access,
        }
    }

    fn implied(folder: &str) -> Self {
        Self {
            path: folder.to_owned(),
            access: Access::Read,
            has_literal_dollar: false,
        }
    }
}

pub fn of_redirects(env: &Environment, command: &Command) -> Vec<Operand> {
    let mut operands = Vec::new();
    for redirect in &command.redirects {
        let access = match redirect.kind {
            _ if redirect.target.value == "/dev/null" => continue,
            RedirectKind::Read => Access::Read,
            RedirectKind::Write | RedirectKind::WriteWithErrors => Access::Write,
            RedirectKind::Duplicate | RedirectKind::Heredoc | RedirectKind::HereString => continue,
        };
        operands.push(Operand::of(env, &redirect.target, access));
    }
    operands
}

/// The files of a program that Claude Code knows. It checks none of any other.
pub fn of_program(env: &Environment, command: &Command) -> Vec<Operand> {
    let Some((program, arguments)) = forms::without_wrappers(&command.words).split_first() else {
        return Vec::new();
    };
    let program = program.value.as_str();
    let values = shell::values(arguments);
    let files = files(program, arguments);
    let mut operands = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let is_source = index + 1 < files.len();
        let access = match program {
            "tee" if file.value == "/dev/null" => continue,
            "cp" | "mv" if is_source => Access::Both,
            "cp" | "mv" => Access::Write,
            "sed" if !matches!(sed::classify(&values), ReadOnly::Yes) => Access::Both,
            _ if is_in(WRITERS, program) => Access::Write,
            _ => Access::Read,
        };
        operands.push(Operand::of(env, file, access));
    }
    let is_recursive = values.iter().any(|word| is_in("-r -R --recursive", word));
    match program {
        _ if !operands.is_empty() => {}
        "cd" if arguments.is_empty() => operands.push(Operand::implied("~")),
        "ls" | "find" | "rg" => operands.push(Operand::implied(".")),
        "grep" if is_recursive => operands.push(Operand::implied(".")),
        _ => {}
    }
    operands
}

fn files<'w, 'a>(program: &str, arguments: &'w [Word<'a>]) -> Vec<&'w Word<'a>> {
    match program {
        "cd" | "ls" | "cp" | "mv" => positional(arguments, ""),
        "cut" | "paste" | "column" => positional(arguments, "-d -f -b -c -s"),
        "grep" | "egrep" | "fgrep" | "rg" => after_script(arguments, SEARCH_VALUE_OPTIONS),
        "sed" | "jq" => after_script(arguments, ""),
        "awk" => after_script(arguments, "-F -v"),
        "find" => of_find(arguments),
        "git" => match arguments.split_first() {
            Some((verb, rest)) if verb.value == "diff" => positional(rest, ""),
            Some((verb, rest)) if verb.value == "grep" => after_script(rest, SEARCH_VALUE_OPTIONS),
            _ => Vec::new(),
        },
        _ if is_in(READERS, program) || is_in(WRITERS, program) => positional(arguments, ""),
        _ => Vec::new(),
    }
}

/// The arguments that are neither options nor the values of `value_options`.
fn positional<'w, 'a>(arguments: &'w [Word<'a>], value_options: &str) -> Vec<&'w Word<'a>> {
    let mut found = Vec::new();
    let mut rest = arguments.iter();
    while let Some(word) = rest.next() {
        if word.value == "--" {
            found.extend(rest);
            break;
        }
        if !word.value.starts_with('-') {
            found.push(word);
        } else if is_in(value_options, &word.value) {
            rest.next();
        }
    }
    found
}

/// The files of a program whose first operand is a pattern or a script, unless `-e` or `-f` gives
/// that. The file after `-f` is among them.
fn after_script<'w, 'a>(arguments: &'w [Word<'a>], value_options: &str) -> Vec<&'w Word<'a>> {
    let gives_script = |word: &Word| {
        let prefixes = ["-e", "-f", "--regexp", "--expression", "--file="];
        word.value == "--file" || prefixes.iter().any(|prefix| word.value.starts_with(prefix))
    };
    let mut found = positional(
        arguments,
        &format!("{value_options} -e --regexp --expression"),
    );
    if !arguments.iter().any(gives_script) && !found.is_empty() {
        found.remove(0);
    }
    found
}

fn of_find<'w, 'a>(arguments: &'w [Word<'a>]) -> Vec<&'w Word<'a>> {
    let after_options = arguments
        .iter()
        .skip_while(|it| is_in("-H -L -P", &it.value));
    let starts = after_options.take_while(|word| !word.value.starts_with('-'));
    let mut found: Vec<&Word> = starts.collect();
    for pair in arguments.windows(2) {
        if is_in(FIND_PATH_OPTIONS, &pair[0].value) {
            found.push(&pair[1]);
        }
    }
    found
}
