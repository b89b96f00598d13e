//! Starts the user's own editor.

use std::fs;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus};

use crate::environment::Environment;
use crate::environment::paths::name_of;
use crate::tui::{Draft, Location};

const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };

#[derive(Debug, thiserror::Error)]
pub enum EditorError {
    #[error("The editor {editor} cannot be started: {source}. Set $VISUAL or $EDITOR.")]
    Start { editor: String, source: io::Error },
    #[error("The editor ended with an error, so its text was not taken.")]
    Abandoned,
    #[error("The temporary file for the editor failed: {0}.")]
    File(#[from] io::Error),
}

/// Opens the file at its line, and waits until the editor ends.
pub fn open(env: &Environment, location: &Location) -> Result<ExitStatus, EditorError> {
    let editor = env.var("VISUAL").or(env.var("EDITOR")).unwrap_or(FALLBACK);
    let status = command(env, editor, location).and_then(|mut command| command.status());
    status.map_err(|source| EditorError::Start {
        editor: editor.to_owned(),
        source,
    })
}

/// Lets the user change a text. It lies in a file that only they can read, and only for that long.
#[allow(
    clippy::disallowed_methods,
    reason = "whyconf has just written this file"
)]
pub fn edit(env: &Environment, draft: &Draft) -> Result<String, EditorError> {
    let file = tempfile::Builder::new()
        .prefix("whyconf-")
        .suffix(&format!(".{}", draft.extension))
        .tempfile()?
        .into_temp_path();
    // Editors expect a last line break, and most would add one.
    fs::write(&file, format!("{}\n", draft.text))?;
    let location = Location {
        file: file.to_path_buf(),
        line: None,
    };
    if !open(env, &location)?.success() {
        return Err(EditorError::Abandoned);
    }
    Ok(without_editor_habits(
        &fs::read_to_string(&file)?,
        &draft.text,
    ))
}

/// Takes out what belongs to the file rather than to the value: a byte order mark, the last line
/// break, and carriage returns unless the `original` had some.
fn without_editor_habits(saved: &str, original: &str) -> String {
    let mut text = saved.strip_prefix('\u{feff}').unwrap_or(saved).to_owned();
    if !original.contains('\r') {
        text = text.replace("\r\n", "\n");
    }
    if text.ends_with('\n') {
        text.pop();
    }
    text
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

#[cfg(test)]
mod tests {
    use super::without_editor_habits;

    #[test]
    fn a_text_comes_back_as_it_went_however_the_editor_saves_it() {
        for saved in ["a\nb\n", "a\nb", "\u{feff}a\r\nb\r\n"] {
            assert_eq!(without_editor_habits(saved, "a\nb"), "a\nb");
        }
        assert_eq!(without_editor_habits("a\n\n", "a\n"), "a\n");
        assert_eq!(without_editor_habits("a\r\nb\n", "a\r\nb"), "a\r\nb");
    }
}
