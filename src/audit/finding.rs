//! What an audit says: one finding for each thing that one agent would do.

use std::path::{Path, PathBuf};

use crate::model::{KeyPath, Node, Origin, Risk};

/// From the most serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// It starts a program, or loads code.
    Runs,
    /// It changes where requests, credentials or files go.
    Redirects,
    /// It gives approval, or widens a permission.
    Grants,
    /// The agent reads something that a person who looks at the project does not see.
    Hides,
}

impl Kind {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

impl From<Risk> for Kind {
    fn from(risk: Risk) -> Self {
        match risk {
            Risk::Runs => Self::Runs,
            Risk::Redirects => Self::Redirects,
            Risk::Grants => Self::Grants,
        }
    }
}

/// How much consent something takes, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum When {
    /// The agent asks nothing.
    Always,
    /// In a terminal the agent asks first, but a headless run does not.
    Headless,
    /// Once the user trusts the folder.
    Trusted,
    /// Once the user has also approved this very thing.
    Approved,
}

impl When {
    pub fn word(self) -> &'static str {
        self.into()
    }
}

/// A finding as a target describes it, before its secrets are masked.
#[derive(Clone, Debug)]
pub struct Draft {
    pub kind: Kind,
    pub when: When,
    pub file: PathBuf,
    pub line: Option<usize>,
    /// What it is: "the server db", "permissions.allow".
    pub subject: String,
    /// What the file says about it. Null if the subject says it all.
    pub value: Node,
    /// The key that `value` stands under, which may show it to be a secret.
    pub key: KeyPath,
    /// What follows from it, in whole sentences.
    pub note: String,
    /// The agent would not act on it, and the note says why.
    pub is_idle: bool,
}

impl Draft {
    pub fn new(kind: Kind, when: When, subject: impl Into<String>, file: &Path) -> Self {
        Self {
            kind,
            when,
            file: file.to_owned(),
            line: None,
            subject: subject.into(),
            value: Node::default(),
            key: KeyPath::dotted("value"),
            note: String::new(),
            is_idle: false,
        }
    }

    pub fn on_line(mut self, line: impl Into<Option<usize>>) -> Self {
        self.line = line.into();
        self
    }

    pub fn saying(mut self, value: &Node) -> Self {
        self.value = value.clone();
        self
    }

    pub fn saying_text(self, text: &str) -> Self {
        self.saying(&Node::new(text, Origin::default()))
    }

    pub fn under(mut self, key: KeyPath) -> Self {
        self.key = key;
        self
    }

    pub fn noted(mut self, note: impl Into<String>) -> Self {
        self.note = note.into();
        self
    }

    pub fn idle_because(mut self, reason: impl Into<String>) -> Self {
        self.is_idle = true;
        self.noted(reason)
    }

    /// The subject and the value as one text.
    pub(super) fn text(&self) -> String {
        if self.value.is_null() {
            return self.subject.clone();
        }
        format!("{}: {}", self.subject, describe(&self.value))
    }
}

/// An entry reads as its command line or its URL. Its other members follow, since a variable or a
/// header can matter as much as the command.
fn describe(value: &Node) -> String {
    let mut rest = value.clone();
    let mut words = Vec::new();
    for name in ["command", "args", "url", "httpUrl"] {
        let Some(member) = rest.take_at(name) else {
            continue;
        };
        let Some(arguments) = member.as_list() else {
            words.push(member.bare());
            continue;
        };
        for argument in arguments {
            words.push(shell_words::quote(&argument.bare()).into_owned());
        }
    }
    if words.is_empty() {
        return value.bare();
    }
    rest.take_at("type");
    let mut text = words.join(" ");
    if !rest.is_empty_table() {
        text += &format!("  with {rest}");
    }
    text
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The id of the target.
    pub agent: &'static str,
    pub kind: Kind,
    pub when: When,
    pub file: PathBuf,
    pub line: Option<usize>,
    /// Masked, as the note is.
    pub text: String,
    pub note: String,
    /// The first folder in which the agent would do it, if it were started there.
    pub folder: PathBuf,
    /// Stands for all of the above but the line and the folder, with the secrets unmasked. It is
    /// never shown or stored.
    pub(super) identity: u64,
    /// The same for the content of the project's files that it runs.
    pub(super) code: u64,
}

/// Something in one of the project's files that the audit does not cover.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gap {
    pub file: PathBuf,
    pub text: String,
}
