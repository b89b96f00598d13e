//! Whether the program of a hook or a server is there to be started. Nothing is run.
//!
//! A warning that is sometimes wrong is soon ignored, so this gives up wherever it cannot be sure.
//!
//! ```text
//! "$PROJECT"/guard.sh --fast     guard.sh must exist and be executable
//! python3 ~/hooks/log.py         python3 must be on PATH, and log.py must exist
//! cd tools && ./lint | tee log   tools/lint must exist and be executable, and tee be on PATH
//! [ -x ./lint ] && ./lint        nothing: the line may be testing for it
//! $(git root)/lint               nothing: the path is known only when the line runs
//! ```

mod start;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub use self::start::{Obstacle, Start};
use crate::environment::{Environment, FileKind, Platform, paths};
use crate::formats::dotenv::Expansion;
use crate::model::Node;
use crate::shell::{self, Piece, Syntax, Word};

/// Programs that take a script as their first argument, some after the word `run`.
const INTERPRETERS: &[&str] = &[
    "bash", "bun", "dash", "deno", "node", "perl", "php", "python", "ruby", "sh", "tsx", "uv",
    "zsh",
];
/// Without one of these, an interpreter's argument may be a subcommand, a folder or a module.
const SCRIPT_EXTENSIONS: &[&str] = &[
    "bash", "cjs", "js", "mjs", "mts", "php", "pl", "py", "rb", "sh", "ts", "zsh",
];
/// Words that a shell carries out itself. Several change what the rest of the line means.
const BUILTINS: &[&str] = &[
    ".",
    ":",
    "[",
    "[[",
    "alias",
    "builtin",
    "cd",
    "command",
    "coproc",
    "declare",
    "disown",
    "echo",
    "eval",
    "exec",
    "exit",
    "export",
    "false",
    "getopts",
    "hash",
    "kill",
    "let",
    "local",
    "mapfile",
    "popd",
    "print",
    "printf",
    "pushd",
    "pwd",
    "read",
    "readarray",
    "readonly",
    "return",
    "set",
    "setopt",
    "shift",
    "shopt",
    "source",
    "test",
    "time",
    "trap",
    "true",
    "type",
    "typeset",
    "ulimit",
    "umask",
    "unset",
    "wait",
];
/// With any of these, a line may have its own plan for a program that is not there.
const BRANCHES: [Syntax; 6] = [
    Syntax::If,
    Syntax::While,
    Syntax::For,
    Syntax::Case,
    Syntax::Function,
    Syntax::Negation,
];
const SHELL_VARIABLES: Expansion = Expansion {
    bare: true,
    empty_takes_fallback: true,
};

/// The surroundings in which an agent starts a hook or a server.
#[derive(Clone)]
pub struct Launcher<'e> {
    env: &'e Environment,
    folder: PathBuf,
    /// What the agent adds to the variables that it was started with.
    variables: HashMap<String, String>,
}

impl<'e> Launcher<'e> {
    /// Starts programs in the current folder, with this process's variables.
    pub fn new(env: &'e Environment) -> Self {
        Self {
            env,
            folder: env.cwd.clone(),
            variables: HashMap::new(),
        }
    }

    pub fn in_folder(mut self, folder: PathBuf) -> Self {
        self.folder = folder;
        self
    }

    pub fn with_variable(mut self, name: &str, value: impl Into<String>) -> Self {
        self.variables.insert(name.to_owned(), value.into());
        self
    }

    /// Adds each string of a table such as `env`.
    pub fn with_variables(mut self, table: Option<&Node>) -> Self {
        let Some(table) = table else {
            return self;
        };
        for (name, value) in table.members() {
            if let Some(value) = value.as_str() {
                self.variables.insert(name.to_owned(), value.to_owned());
            }
        }
        self
    }

    /// A variable as the started program would see it.
    pub fn variable(&self, name: &str) -> Option<&str> {
        match self.variables.get(name) {
            Some(value) => Some(value),
            None => self.env.raw_var(name),
        }
    }

    /// For a line that is handed to a shell, as a hook's is.
    pub fn shell_line(&self, text: &str) -> Start {
        let mut start = Start::default();
        let line = shell::parse(text);
        if line.fault.is_some() {
            return start;
        }
        let mut folder = self.folder.clone();
        // Any command but `cd` may fail or make files, so what comes after it is not looked at.
        let mut follows_only_cd = true;
        for command in &line.commands {
            let is_sure_to_run = follows_only_cd || command.is_piped;
            // An assignment may change PATH.
            if !is_sure_to_run || !command.assignments.is_empty() {
                break;
            }
            let words: Vec<String> = command.words.iter().map_while(|w| self.expand(w)).collect();
            follows_only_cd = false;
            match words.as_slice() {
                [cd, target] if cd == "cd" && self.env.is_dir(&folder.join(target)) => {
                    folder = paths::normalize(&folder.join(target));
                    follows_only_cd = true;
                }
                [program, arguments @ ..] if !BUILTINS.contains(&program.as_str()) => {
                    self.look_for(&folder, program, arguments, &mut start);
                }
                _ => break,
            }
        }
        if text.contains("||") || BRANCHES.iter().any(|&syntax| line.uses(syntax)) {
            start.obstacle = None;
        }
        start
    }

    /// For an entry with `command` and `args` that is started without a shell, as a server's is.
    /// The agent's own expansions must have been made, so `~` is an ordinary character.
    pub fn entry(&self, entry: &Node) -> Start {
        let mut start = Start::default();
        let Some(program) = entry.str_at("command") else {
            return start;
        };
        // What still has a `$` is a variable that is not set, which has a warning of its own.
        let is_settled = |text: &&str| !text.contains('$');
        if program.is_empty() || !is_settled(&program) {
            return start;
        }
        let arguments = entry.strings_at("args").take_while(is_settled);
        let arguments: Vec<String> = arguments.map(str::to_owned).collect();
        match entry.at("env.PATH").and_then(Node::as_str) {
            Some(path) => {
                let launcher = self.clone().with_variable("PATH", path);
                launcher.look_for(&self.folder, program, &arguments, &mut start);
            }
            None => self.look_for(&self.folder, program, &arguments, &mut start),
        }
        start
    }

    /// The word as the shell would pass it on, if that can be known now.
    fn expand(&self, word: &Word) -> Option<String> {
        let has_literal_dollar = word.pieces.iter().any(|piece| match piece {
            Piece::SingleQuoted(text) | Piece::Escaped(text) | Piece::EscapedInQuotes(text) => {
                text.contains('$')
            }
            _ => false,
        });
        if has_literal_dollar || word.has_wildcard() || word.has_brace_list() {
            return None;
        }
        let mut expanded = Node::new(word.value.as_str(), Default::default());
        let mut splits = false;
        if word.has_expansion() {
            SHELL_VARIABLES.apply_to(&mut expanded, |name| self.variable(name));
            let has_space = expanded.bare().contains(char::is_whitespace);
            splits = has_space && word.pieces.iter().any(is_unquoted_expansion);
        }
        let text = expanded.bare();
        if splits || text.is_empty() || text.contains(['$', '`', '(']) {
            return None;
        }
        if word.written.starts_with("~/") {
            return Some(paths::text_of(&self.env.expand(&text, &self.folder)));
        }
        // `~name` is somebody's home folder, and a fallback may hold a `~` too.
        let names_a_home = word.written.starts_with('~') || word.written.contains(":-~");
        (!names_a_home).then_some(text)
    }

    fn look_for(&self, folder: &Path, program: &str, arguments: &[String], start: &mut Start) {
        let mut obstacle = if program.contains('/') {
            let file = folder.join(program);
            start.files.push(paths::normalize(&file));
            self.obstacle_to_running(&file)
        } else {
            self.obstacle_on_path(folder, program)
        };
        if let Some(script) = script_of(program, arguments) {
            let file = folder.join(script);
            start.files.push(paths::normalize(&file));
            if obstacle.is_none() && !self.env.exists(&file) {
                obstacle = Some(Obstacle::Missing(paths::normalize(&file)));
            }
        }
        if let Some(Obstacle::Missing(file)) = &obstacle
            && self.env.cannot_see(file)
        {
            obstacle = None;
        }
        // Windows has other shells and other rules, and another system has other programs.
        let can_tell = self.env.platform == Platform::HOST && Platform::HOST != Platform::Windows;
        if can_tell && start.obstacle.is_none() {
            start.obstacle = obstacle;
        }
    }

    fn obstacle_to_running(&self, file: &Path) -> Option<Obstacle> {
        let stat = match self.env.stat(file) {
            Ok(stat) => stat,
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
            Err(_) => return Some(Obstacle::Missing(paths::normalize(file))),
        };
        let lacks_mode = stat.permissions.is_some_and(|unix| unix.mode & 0o111 == 0);
        let is_obstacle = lacks_mode && stat.kind == FileKind::File;
        is_obstacle.then(|| Obstacle::NotExecutable(paths::normalize(file)))
    }

    fn obstacle_on_path(&self, folder: &Path, program: &str) -> Option<Obstacle> {
        let path = self.variable("PATH")?;
        // Live reload would otherwise watch every folder on PATH.
        let env = self.env.unrecorded();
        for place in path.split(':') {
            if place.contains('$') || env.exists(&env.expand(place, folder).join(program)) {
                return None;
            }
        }
        Some(Obstacle::NotOnPath(program.to_owned()))
    }
}

fn is_unquoted_expansion(piece: &Piece) -> bool {
    matches!(piece, Piece::Expansion { in_quotes, .. } if !in_quotes)
}

/// The script that `program` is told to run, if it is an interpreter and there can be no doubt.
fn script_of<'a>(program: &str, arguments: &'a [String]) -> Option<&'a str> {
    let is_version = |letter: char| letter.is_ascii_digit() || letter == '.';
    let name = shell::program_name(program).trim_end_matches(is_version);
    if !INTERPRETERS.contains(&name) {
        return None;
    }
    let script = match arguments {
        [run, script, ..] if run == "run" => script,
        [script, ..] => script,
        [] => return None,
    };
    let (_, extension) = script.rsplit_once('.')?;
    // An option may change the folder, and `npm:name.js` or a URL is no file.
    let is_a_path = !script.starts_with('-') && !script.contains(':');
    // Bun and tsx also find `a.ts` when they are asked for `a.js`.
    let has_substitutes = matches!(name, "bun" | "tsx") && extension.ends_with("js");
    (is_a_path && !has_substitutes && SCRIPT_EXTENSIONS.contains(&extension)).then_some(script)
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
