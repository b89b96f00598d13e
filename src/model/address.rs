//! A spot in a file, as opposed to a key in the effective settings.

use std::sync::Arc;

use super::{KeyPath, Origin, Source};

/// One written value, in the text that its file had when the value was shown.
///
/// The key `permissions.deny.2` cannot name such a value: its index counts in the merged list, and
/// a migration may have renamed it. An address leads to the very bytes, or, once the file has
/// changed, to a refusal.
#[derive(Clone, Debug)]
pub struct Address {
    /// The id of the layer.
    pub layer: String,
    pub source: Arc<Source>,
    pub origin: Origin,
    /// The key under which the value was shown, for messages.
    pub shown_as: KeyPath,
}
