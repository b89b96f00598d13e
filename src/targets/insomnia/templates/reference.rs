//! The names by which templates are loaded, such as `$workspace/common/style`.

use std::fmt;

/// The folder that a reference starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prefix {
    /// The prompts that are built into `pod`.
    Insomnia,
    /// `prompts/` beside the user manifest.
    User,
    /// `prompts/` beside the project manifest.
    Workspace,
}

impl Prefix {
    const ALL: [Self; 3] = [Self::Insomnia, Self::User, Self::Workspace];

    fn spelling(self) -> &'static str {
        match self {
            Self::Insomnia => "$insomnia",
            Self::User => "$user",
            Self::Workspace => "$workspace",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub prefix: Prefix,
    /// The path below the prefix's folder, without `.md`.
    pub path: &'a str,
}

impl<'a> Reference<'a> {
    /// `None` if the prefix is unknown, or the path is empty or has a `.` or `..` part.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (written_prefix, path) = text.trim().split_once('/')?;
        let prefix = Prefix::ALL
            .into_iter()
            .find(|prefix| prefix.spelling() == written_prefix)?;
        let path = path.trim_matches('/');
        if path.is_empty() || path.split('/').any(|part| matches!(part, "." | "..")) {
            return None;
        }
        Some(Self { prefix, path })
    }
}

impl fmt::Display for Reference<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.prefix.spelling(), self.path)
    }
}

/// The full name of what the template `includer` calls `name`.
///
/// A name without a prefix lies in the includer's folder: in `$user/common/a`, `b` means
/// `$user/common/b`. A name that is not valid is returned as it is, and then fails to load.
pub fn qualify(name: &str, includer: &str) -> String {
    let trimmed = name.trim();
    let joined = match includer.rsplit_once('/') {
        Some((folder, _)) if !trimmed.starts_with('$') => {
            format!("{folder}/{}", trimmed.trim_matches('/'))
        }
        _ => name.to_owned(),
    };
    match Reference::parse(&joined) {
        Some(reference) => reference.to_string(),
        None => name.to_owned(),
    }
}
