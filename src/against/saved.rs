//! Reads what `show --json` once printed.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use serde_json::error::Category;

use super::AgainstError;
use crate::environment::Environment;
use crate::inspect::{Inspector, Need};
use crate::model::{Capability, Item, Level, Node, Secrecy};
use crate::present::snapshot::Snapshot;
use crate::secrets;

pub fn read(env: &Environment, file: &Path) -> Result<Snapshot<'static>, AgainstError> {
    let source = env.read(file)?;
    if source.invalid_utf8_at.is_some() {
        return Err(AgainstError::NotUtf8);
    }
    serde_json::from_str(source.text()).map_err(|error| {
        // The library's own message may quote the file, which could hold anything.
        let fault = match error.classify() {
            Category::Eof => "it ends too early",
            Category::Syntax | Category::Io => "it is not JSON",
            Category::Data => "a member is missing or of another type",
        };
        let place = format!("line {}, column {}", error.line(), error.column());
        AgainstError::NoReport(format!("{fault} ({place})"))
    })
}

/// A report may have been saved with `--reveal`, or by a release that knew fewer secrets.
///
/// Its values are put in the place of a fresh report's and masked with that, so all the usual rules
/// apply, and a secret of the present files is found in the saved ones too.
pub fn mask(inspector: &Inspector, snapshot: &mut Snapshot) -> Result<(), AgainstError> {
    if inspector.reveal {
        return Ok(());
    }
    let (mut report, ()) = inspector.load(Need::Items, |_, _| ())?;
    let mut settings = snapshot.effective.clone().into_owned();
    inspector.target.mark_secrets(&mut settings);
    // Where the target hides a value now, the one that stood there before is hidden too.
    settings.walk_mut(&mut |key, node| {
        let present = report.effective.find(key);
        if present.is_some_and(|present| present.secrecy == Secrecy::Secret) {
            node.secrecy = Secrecy::Secret;
        }
    });
    report.effective = Arc::new(settings);
    let first_saved = report.items.len();
    for record in &snapshot.items {
        // Only the name and the definition of an item decide what is masked.
        let mut item = Item::new(Capability::Mcps, &*record.name, "", Level::User, None);
        item.definition = record.definition.as_deref().cloned();
        report.items.push(item);
    }
    let masker = secrets::mask(&mut report);

    let mask_text = |text: &mut Cow<str>| masker.text(text.to_mut());
    snapshot.effective = Cow::Owned(without_hashes(Arc::unwrap_or_clone(report.effective)));
    for (record, item) in snapshot
        .items
        .iter_mut()
        .zip(report.items.drain(first_saved..))
    {
        record.name = item.name.into();
        record.definition = item.definition.map(without_hashes).map(Cow::Owned);
        if let Some(description) = &mut record.description {
            mask_text(description);
        }
    }
    for record in snapshot.instructions.iter_mut().flatten() {
        masker.text(&mut record.text);
    }
    for layer in &mut snapshot.layers {
        if let Some(reason) = &mut layer.reason {
            mask_text(reason);
        }
    }
    for diagnostic in &mut snapshot.diagnostics {
        mask_text(&mut diagnostic.message);
    }
    mask_text(&mut snapshot.target);
    mask_text(&mut snapshot.version);
    Ok(())
}

/// Most of the hashes would be those of a mask, and say nothing about the secret behind it.
fn without_hashes(mut tree: Node) -> Node {
    tree.walk_mut(&mut |_, node| node.secrecy = Secrecy::Unmarked);
    tree
}
