//! Records the agent's request, and tells whether its files have changed since.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::inspect::{Inspector, Need};
use crate::live::{self, LiveError, Mode, Watch};
use crate::model::Node;
use crate::targets::UsageError;
use crate::tui::data::Recorded;

pub fn record(
    inspector: &Inspector,
    mode: Mode,
    cancelled: Arc<AtomicBool>,
) -> Result<Box<Recorded>, LiveError> {
    let fingerprint = fingerprint(inspector)?;
    let watch = Watch::new(live::DEFAULT_SECONDS, cancelled, |_step| {});
    Ok(Box::new(Recorded {
        mode,
        report: live::capture(&inspector.without_what_if(), mode, &watch)?,
        fingerprint,
    }))
}

/// A hash of every file that the prediction reads. The file watcher cannot tell as much: it also
/// reports other agents' files, and saves that change nothing.
pub fn fingerprint(inspector: &Inspector) -> Result<u64, UsageError> {
    let mut real = inspector.without_what_if();
    real.env = real.env.recording();
    let (report, ()) = real.load(Need::Prompt, |_, _| ())?;
    let mut files = Vec::from_iter(real.env.take_footprint().read);
    files.sort();
    let mut hasher = DefaultHasher::new();
    for file in files {
        file.hash(&mut hasher);
        match report.layer_of_file(&file).map(|id| report.layer(id)) {
            // A running agent rewrites its state all the time, and only some of that counts.
            Some(layer) if layer.private => layer.tree.as_ref().map(Node::bare).hash(&mut hasher),
            _ => real.env.read_bytes(&file).ok().hash(&mut hasher),
        }
    }
    Ok(hasher.finish())
}
