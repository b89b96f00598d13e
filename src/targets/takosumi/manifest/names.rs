//! The forms that identifiers and paths must have. Letters and digits are ASCII throughout.

use std::fmt;

use crate::targets::javascript;

pub const MAX_PATH_LENGTH: usize = 1024;
pub const PATH_RULE: &str = "A path is relative, with / between parts, none of them empty, . or \
                             .., and at most 1024 long.";

#[derive(Clone, Copy)]
pub enum NameForm {
    /// A key, a type, a version or a scope, of at most this length.
    Token(usize),
    /// A module's variable or output, or a binding.
    Variable,
    Interface,
    Feature,
    Permission,
}

impl NameForm {
    /// Most tokens have this limit.
    pub const TOKEN: Self = Self::Token(128);

    fn max_length(self) -> usize {
        match self {
            Self::Token(length) => length,
            Self::Variable | Self::Interface => 128,
            Self::Feature => 96,
            Self::Permission => 256,
        }
    }

    fn allows(self, c: char) -> bool {
        match self {
            Self::Token(_) => c.is_ascii_alphanumeric() || "._:/-".contains(c),
            Self::Variable => c.is_ascii_alphanumeric() || c == '_',
            Self::Interface => c.is_ascii_alphanumeric() || "_.-".contains(c),
            Self::Feature => c.is_ascii_lowercase() || c.is_ascii_digit() || "._-".contains(c),
            Self::Permission => c.is_ascii_graphic() && c != '"' && c != '\\',
        }
    }

    pub fn accepts(self, text: &str) -> bool {
        let (Some(first), Some(last)) = (text.chars().next(), text.chars().next_back()) else {
            return false;
        };
        let has_valid_ends = match self {
            Self::Token(_) => first.is_ascii_alphanumeric(),
            Self::Variable => !first.is_ascii_digit(),
            Self::Interface => first.is_ascii_alphabetic(),
            Self::Feature => first.is_ascii_alphanumeric() && last.is_ascii_alphanumeric(),
            Self::Permission => true,
        };
        has_valid_ends && text.len() <= self.max_length() && text.chars().all(|c| self.allows(c))
    }
}

/// The rule in words, to follow "must be".
impl fmt::Display for NameForm {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let characters = match self {
            Self::Token(_) => "letters, digits and . _ : / -, starting with a letter or digit",
            Self::Variable => "letters, digits and _, not starting with a digit",
            Self::Interface => "letters, digits and _ . -, starting with a letter",
            Self::Feature => "lower-case letters and digits, with . _ - allowed inside",
            Self::Permission => "printable ASCII characters other than space, \" and \\",
        };
        write!(out, "1 to {} {characters}", self.max_length())
    }
}

/// Whether `path` can be a key of `modules`.
pub fn is_module_path(path: &str) -> bool {
    is_canonical(path) && javascript::length(path) <= MAX_PATH_LENGTH
}

/// Whether `path` can stand in `sourceBuild`. There a length is in code points, unlike elsewhere.
pub fn is_build_path(path: &str) -> bool {
    let has_control = path.contains(|c: char| c.is_ascii_control() || javascript::is_line_break(c));
    is_canonical(path) && !has_control && path.chars().count() <= MAX_PATH_LENGTH
}

fn is_canonical(path: &str) -> bool {
    if path == "." {
        return true;
    }
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let has_outer_space = javascript::trim(path) != path;
    let has_odd_part = path.split('/').any(|part| matches!(part, "" | "." | ".."));
    !has_drive && !has_outer_space && !has_odd_part && !path.contains(['\\', '\0'])
}
