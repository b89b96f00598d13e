//! Where a value was written.

use super::{LayerId, Span};

/// An index into [`super::Report::files`]: a parsed file that is no layer, such as `.mcp.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

/// Every value carries one of these through migrations and merges, which is how a result is traced
/// back. [`super::Report::place`] turns it into a file and a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The layer that the value belongs to, unless `file` is set.
    pub layer: LayerId,
    /// Set for a value from a file that is no layer. Such a value takes no part in the merge.
    pub file: Option<FileId>,
    /// The key's bytes in the text. A list's element has none, nor has a value that no text holds.
    pub key: Option<Span>,
    /// The value's bytes in the text.
    pub value: Option<Span>,
}

impl Origin {
    /// Somewhere in a layer.
    pub fn of(layer: LayerId) -> Self {
        Self {
            layer,
            ..Self::default()
        }
    }

    /// Somewhere in a file that is no layer.
    pub fn in_file(file: FileId) -> Self {
        Self {
            file: Some(file),
            ..Self::default()
        }
    }
}

impl From<LayerId> for Origin {
    fn from(layer: LayerId) -> Self {
        Self::of(layer)
    }
}
