//! Starts the user's own editor.

use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::environment::Environment;
use crate::environment::paths::name_of;
use crate::tui::Location;

const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };

#[derive(Debug, thiserror::Error)]
#[error("The editor {editor} cannot be started: {source}. Set $VISUAL or $EDITOR.")]
pub struct EditorError {
    editor: String,
    source: io::Error,
}

/// Opens the file at its line, and waits until the editor ends.
pub fn open(env: &Environment, location: &Location) -> Result<ExitStatus, EditorError> {
    let editor = env.var("VISUAL").or(env.var("EDITOR")).unwrap_or(FALLBACK);
    let status = command(env, editor, location).and_then(|mut command| command.status());
    status.map_err(|source| EditorError {
        editor: editor.to_owned(),
        source,
    })
}

/// No shell is involved and the path is absolute. So whatever the file's name, it is one argument,
/// and is not taken for an option.
fn command(env: &Environment, editor: &str, location: &Location) -> io::Result<Command> {
    // The variable may be a path with spaces in it, or a command with arguments.
    let words = if env.is_file(Path::new(editor)) {
        vec![editor.to_owned()]
    } else {
        shell_words::split(editor).map_err(io::Error::other)?
    };
    let Some((program, arguments)) = words.split_first() else {
        return Err(io::Error::other("the command is empty"));
    };
    let mut command = Command::new(program);
    command.args(arguments);

    let file = &location.file;
    let Some(line) = location.line else {
        command.arg(file);
        return Ok(command);
    };
    let mut file_and_line = file.as_os_str().to_owned();
    file_and_line.push(format!(":{line}"));
    match name_of(&Path::new(program).with_extension("")).as_str() {
        "notepad" => command.arg(file),
        "code" | "codium" | "cursor" | "windsurf" => command.arg("--goto").arg(file_and_line),
        "subl" | "zed" | "hx" => command.arg(file_and_line),
        _ => command.arg(format!("+{line}")).arg(file),
    };
    Ok(command)
}
