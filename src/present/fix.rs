//! A fix as the command line that applies it.

use super::line::printable;
use crate::model::{Change, Destination, Diagnostic, Fix, MASK, Node, Report};

/// `whyconf -t TARGET` and these words, each quoted for a shell if it needs it.
pub fn command_line(report: &Report, words: &[&str]) -> String {
    let start = ["whyconf", "-t", report.target];
    shell_words::join(start.iter().chain(words))
}

/// `None` if the command would be shown with a mask, or with a sign for a control character. Once
/// pasted, it would then name something else.
fn command_to_paste(report: &Report, words: &[&str]) -> Option<String> {
    let command = command_line(report, words);
    let is_shown_as_it_is = !command.contains(MASK) && printable(&command) == command;
    is_shown_as_it_is.then_some(command)
}

/// The command for a fix that is one change by key or by value.
pub fn command(report: &Report, fix: &Fix) -> Option<String> {
    let [change] = fix.changes.as_slice() else {
        return None;
    };
    let (verb, value): (_, Option<&Node>) = match change {
        Change::Set { value, .. } => ("set", Some(value)),
        Change::Add { value, .. } => ("add", Some(value)),
        Change::Remove { value, .. } => ("remove", Some(value)),
        Change::Unset { .. } => ("unset", None),
        // The key of the value in use leads to that value. A loser's key may lead to another.
        Change::Replace { at, value } if report.value(&at.shown_as)?.origin == at.origin => {
            let key = at.shown_as.to_string();
            let words = ["set", &key, &value.bare(), "--layer", &at.layer];
            return command_to_paste(report, &words);
        }
        _ => return None,
    };
    let key = change.key()?.to_string();
    let value = value.map(Node::bare);
    let mut words = vec![verb, &key];
    words.extend(value.as_deref());
    match change.destination()? {
        Destination::Global => {}
        Destination::Layer(id) => words.extend(["--layer", id]),
        Destination::Effective => words.push("--effective"),
    }
    command_to_paste(report, &words)
}

/// The command that applies a problem's fix, if it has one.
pub fn command_for(report: &Report, problem: &Diagnostic) -> Option<String> {
    let fix = problem.fix.as_ref()?;
    if fix.is_safe {
        return Some(command_line(report, &["check", "--fix"]));
    }
    if let Some(by_key) = command(report, fix) {
        return Some(by_key);
    }
    let position = super::diagnostic::position(report, problem.place.as_ref()?);
    command_to_paste(report, &["check", "--fix", "--at", &position])
}
