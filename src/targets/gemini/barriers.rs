//! What holds items back besides the settings: distrust, a fault, or a switch in a file of its own.

use super::{STRICT_JSON, user_folder};
use crate::cascade::{Loader, OnBroken};
use crate::model::{Code, Diagnostic, Fix, Item, Layer, LayerId, LayerKind, Place, Role};

/// Something that holds back a whole group of items, such as an untrusted folder.
#[derive(Clone)]
pub struct Barrier {
    /// Whole sentences.
    pub reason: String,
    /// The edit that would lift it.
    pub fix: Option<Fix>,
}

impl Barrier {
    pub fn without_fix(reason: impl Into<String>) -> Self {
        Self {
            reason: reason.into(),
            fix: None,
        }
    }

    pub fn hold_back(&self, item: &mut Item) {
        match &self.fix {
            Some(fix) => item.disable_with_fix(&self.reason, fix.clone()),
            None => item.disable(&self.reason),
        }
    }

    /// The same barrier, with a sentence in front that says what it means for one kind of item.
    pub fn introduced_by(&self, sentence: &str) -> Self {
        Self {
            reason: format!("{sentence} {}", self.reason),
            fix: self.fix.clone(),
        }
    }
}

/// Invalidates an item that Gemini skips, and gives the warning, which points at its file. `noun`
/// says what it is, and `cause` completes "it is skipped, because".
pub fn skip(item: &mut Item, noun: &str, code: Code, cause: &str) -> Diagnostic {
    item.invalidate(format!("It is skipped, because {cause}."));
    let message = format!("Gemini skips the {noun} {}, because {cause}", item.name);
    Diagnostic::warning(code, message).at(item.file.as_deref().map(Place::file))
}

/// A file below `~/.gemini` in which Gemini records what the user has switched or approved.
pub struct SwitchFile {
    /// The id of its layer, by which a fix can edit it.
    pub id: &'static str,
    pub path: &'static str,
    pub about: &'static str,
}

impl SwitchFile {
    pub fn add(&self, loader: &mut Loader) -> LayerId {
        let path = user_folder(loader.env).join(self.path);
        let layer = Layer::new(self.id, Role::User, self.about).of_kind(LayerKind::Support);
        loader.add_file(layer, &path, STRICT_JSON, OnBroken::Skips)
    }
}
