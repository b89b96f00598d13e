//! A layer: one place that a target takes settings from, or that a user might expect it to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Dialect, Level, Node, Place, Source, Span};

/// An index into [`super::Report::layers`]. The defaults come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayerId(pub u32);

impl LayerId {
    pub const DEFAULTS: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Whose layer it is. That decides which keys count in it, and whether whyconf edits it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    /// Part of the target itself.
    Builtin,
    /// The user's main file, where an edit goes unless another layer is named.
    Global,
    /// Another file of the user's that counts in every project, such as a profile.
    User,
    /// A project's file that is meant to be shared through its repository.
    Project,
    /// A project's file that is meant to stay out of its repository.
    Private,
    /// An option of this launch, or the file that one names.
    CommandLine,
    /// Environment variables.
    Variables,
    /// An administrator's, or machine-wide.
    Managed,
    /// Kept by the agent itself: its state, or an old store that it imports from.
    AgentState,
    /// Values that are being tried out in whyconf.
    WhatIf,
}

impl Role {
    pub fn word(self) -> &'static str {
        self.into()
    }

    pub fn is_in_project(self) -> bool {
        matches!(self, Self::Project | Self::Private)
    }

    /// The level of the items that a layer of this role defines.
    pub fn level(self) -> Level {
        match self {
            Self::Project | Self::Private => Level::Project,
            Self::Managed => Level::Managed,
            Self::Builtin
            | Self::Global
            | Self::User
            | Self::CommandLine
            | Self::Variables
            | Self::AgentState
            | Self::WhatIf => Level::User,
        }
    }
}

/// What a layer holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// The target's defaults. A value from here does not count as changed.
    Defaults,
    Settings,
    /// Settings that were written for another program, so unknown keys are expected.
    Foreign,
    /// Something other than settings, such as a list of trusted folders.
    Support,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Loaded,
    Missing,
    /// The target passes it over, for this reason.
    Ignored(String),
    /// The target tries to use it and fails, for this reason.
    Broken(String),
    /// The target may take settings from here, and whyconf cannot look, for this reason.
    Unseen(String),
    /// Left out by a what-if.
    Off,
}

impl Status {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Loaded => "loaded",
            Self::Missing => "missing",
            Self::Ignored(_) => "ignored",
            Self::Broken(_) => "broken",
            Self::Unseen(_) => "unseen",
            Self::Off => "off",
        }
    }

    /// Why a layer that exists, or may exist, is not used.
    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Ignored(reason) | Self::Broken(reason) | Self::Unseen(reason) => Some(reason),
            Self::Off => Some("A what-if leaves it out."),
            Self::Loaded | Self::Missing => None,
        }
    }
}

/// The lock that the target itself takes before it writes a file.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Lock {
    /// Held by whoever has created this folder.
    Folder(PathBuf),
    /// omp's lock for this file, which the operating system releases when its holder ends.
    System(PathBuf),
}

/// What an edit of one layer's file must know. Most layers need none of it.
#[derive(Clone, Debug, Default)]
pub struct SaveRules {
    pub lock: Option<Lock>,
    /// What a new file must start with, because creating it stops the target from reading
    /// something else.
    pub seed: Option<Node>,
    /// Told to the user when the file has comments.
    pub comment_caveat: Option<&'static str>,
    /// Why this file is edited only if the user names its layer, although it is the global one.
    pub must_be_named: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Layer {
    /// The name by which users refer to it. It is unique within a report.
    pub id: String,
    /// What to call it in a sentence, if its id would puzzle a reader.
    pub label: Option<String>,
    pub role: Role,
    pub kind: LayerKind,
    pub status: Status,
    /// Why the layer ranks where it does, as a sentence.
    pub about: String,
    pub file: Option<PathBuf>,
    /// How the target reads the file, if it is one that whyconf can parse and edit.
    pub dialect: Option<Dialect>,
    pub source: Option<Arc<Source>>,
    /// Where a broken layer fails.
    pub fault: Option<Span>,
    /// The values, after the target's own migrations. An ignored layer keeps its values, so that
    /// we can show what is lost.
    pub tree: Option<Node>,
    /// The file holds more than we model, so its text is never displayed.
    pub private: bool,
    /// It is ignored only until its folder is trusted.
    pub awaits_trust: bool,
    pub saving: SaveRules,
}

impl Layer {
    pub fn new(id: impl Into<String>, role: Role, about: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            label: None,
            role,
            kind: LayerKind::Settings,
            status: Status::Loaded,
            about: about.into(),
            file: None,
            dialect: None,
            source: None,
            fault: None,
            tree: None,
            private: false,
            awaits_trust: false,
            saving: SaveRules::default(),
        }
    }

    pub fn of_kind(mut self, kind: LayerKind) -> Self {
        self.kind = kind;
        self
    }

    pub fn ignored(mut self, reason: impl Into<String>) -> Self {
        self.status = Status::Ignored(reason.into());
        self
    }

    /// Ignored until its folder is trusted. If the file is broken, that is an error even now, since
    /// it will be one for everybody who does trust the folder.
    pub fn until_trusted(mut self, reason: impl Into<String>) -> Self {
        self.awaits_trust = true;
        self.ignored(reason)
    }

    pub fn at(mut self, file: &Path) -> Self {
        self.file = Some(file.to_owned());
        self
    }

    pub fn holding(mut self, tree: Node) -> Self {
        self.tree = Some(tree);
        self
    }

    /// The name for people. Commands take the id.
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(&self.id)
    }

    pub fn is_loaded(&self) -> bool {
        self.status == Status::Loaded
    }

    /// The tree, if this layer holds settings, whether or not the target uses them.
    pub fn settings(&self) -> Option<&Node> {
        if self.kind == LayerKind::Support {
            return None;
        }
        self.tree.as_ref()
    }

    /// The tree, if the target uses it.
    pub fn applied(&self) -> Option<&Node> {
        if !self.is_loaded() {
            return None;
        }
        self.tree.as_ref()
    }

    /// A spot in this layer's text, or with `None` its file as a whole.
    pub fn place(&self, span: Option<Span>) -> Option<Place> {
        match &self.source {
            Some(source) => Some(Place {
                quotable: !self.private,
                ..Place::new(source, span)
            }),
            None => self.file.as_deref().map(Place::file),
        }
    }
}
