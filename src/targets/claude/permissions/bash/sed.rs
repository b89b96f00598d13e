//! The few uses of `sed` that Claude Code understands.

use super::read_only::ReadOnly;

/// A call of `sed`, taken apart.
struct Call<'a> {
    options: Vec<&'a str>,
    script: &'a str,
    files: Vec<&'a str>,
}

impl<'a> Call<'a> {
    fn of(arguments: &[&'a str]) -> Self {
        let (options, operands): (Vec<&str>, Vec<&str>) =
            arguments.iter().partition(|word| word.starts_with('-'));
        Self {
            options,
            script: operands.first().unwrap_or(&""),
            files: operands.into_iter().skip(1).collect(),
        }
    }

    fn has_only(&self, allowed: &[&str]) -> bool {
        self.options.iter().all(|option| allowed.contains(option))
    }

    /// `sed -n 1,5p`, or several of those.
    fn prints_lines(&self) -> bool {
        let is_print = |command: &str| {
            let range = command.trim().strip_suffix('p');
            range.is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || c == ','))
        };
        self.options.contains(&"-n")
            && self.has_only(&["-n", "-E", "-r"])
            && self.script.split(';').all(is_print)
    }

    /// Claude Code asks about some scripts in which it suspects a second command of sed's, and it
    /// takes a file with a name of one letter for such a command too.
    fn may_look_dangerous(&self) -> bool {
        let signs = ["!", "#", "\\|", " w", " W", " e", " E"];
        signs.iter().any(|sign| self.script.contains(sign))
            || self.files.iter().any(|file| file.len() == 1)
    }

    /// One `s/old/new/`, with slashes and with no flag that writes or runs something.
    fn substitutes(&self) -> bool {
        let pieces: Vec<&str> = self.script.split('/').collect();
        let ["s", _, _, flags] = pieces.as_slice() else {
            return false;
        };
        flags.chars().all(|flag| "gpiImM123456789".contains(flag))
            && self.script.is_ascii()
            && !self.script.contains([';', '{', '}', '\n'])
    }
}

pub fn classify(arguments: &[&str]) -> ReadOnly {
    let call = Call::of(arguments);
    let filters_input = call.substitutes() && call.has_only(&["-E", "-r"]) && call.files.is_empty();
    if call.substitutes() && call.may_look_dangerous() {
        ReadOnly::Unknown("this script".to_owned())
    } else if call.prints_lines() || filters_input && !call.script.contains(['$', '`']) {
        ReadOnly::Yes
    } else {
        ReadOnly::NotWith("this script or these options".to_owned())
    }
}

/// Whether `acceptEdits` passes it.
pub fn is_plain_substitution(arguments: &[&str]) -> bool {
    let call = Call::of(arguments);
    call.substitutes()
        && !call.may_look_dangerous()
        && call.has_only(&["-E", "-r", "-i", "--in-place"])
}
