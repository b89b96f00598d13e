use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Node, Place, Source, Span};

/// An index into [`super::Report::layers`]. The defaults come first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LayerId(pub u32);

impl LayerId {
    pub const DEFAULTS: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LayerKind {
    /// Built into the target. A value from here does not count as changed.
    Defaults,
    #[default]
    Settings,
    /// Written for another program, so its unknown keys are expected.
    Foreign,
    /// A file that the target reads for something other than settings.
    Support,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Loaded,
    Missing,
    Ignored(String),
    Broken(String),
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
            Self::Off => "off",
        }
    }

    pub fn reason(&self) -> Option<&str> {
        match self {
            Self::Ignored(reason) | Self::Broken(reason) => Some(reason),
            Self::Off => Some("A what-if leaves it out."),
            Self::Loaded | Self::Missing => None,
        }
    }
}

/// One place that a target looks at, or that a user might expect it to.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub id: String,
    pub kind: LayerKind,
    pub status: Status,
    /// Why the layer ranks where it does, as a sentence.
    pub about: String,
    pub file: Option<PathBuf>,
    pub source: Option<Arc<Source>>,
    /// Where a broken layer fails.
    pub fault: Option<Span>,
    /// The values, after the target's own migrations. Ignored layers keep theirs, to show what is lost.
    pub tree: Option<Node>,
    /// The file holds more than we model, so its text is never displayed.
    pub private: bool,
}

impl Layer {
    pub fn new(id: impl Into<String>, about: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            about: about.into(),
            ..Self::default()
        }
    }

    pub fn of_kind(self, kind: LayerKind) -> Self {
        Self { kind, ..self }
    }

    pub fn ignored(self, reason: impl Into<String>) -> Self {
        Self {
            status: Status::Ignored(reason.into()),
            ..self
        }
    }

    pub fn at(self, file: &Path) -> Self {
        Self {
            file: Some(file.to_owned()),
            ..self
        }
    }

    pub fn holding(self, tree: Node) -> Self {
        Self {
            tree: Some(tree),
            ..self
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.status == Status::Loaded
    }

    /// The tree, if this layer holds settings.
    pub fn settings(&self) -> Option<&Node> {
        self.tree
            .as_ref()
            .filter(|_| self.kind != LayerKind::Support)
    }

    /// The tree, if the target uses it.
    pub fn applied(&self) -> Option<&Node> {
        self.tree.as_ref().filter(|_| self.is_loaded())
    }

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
