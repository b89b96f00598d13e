//! Makes changes to the drafts of the files that they concern.

use std::collections::BTreeSet;

use super::draft::Draft;
use super::file_change::FileChange;
use super::wanted::Reader;
use super::{Refusal, destination, elements, lists};
use crate::inspect::Inspector;
use crate::model::{Address, Change, Destination, KeyPath, Layer, LayerId, MASK, Node, Report};

/// The files that `changes` would change, in the order in which to write them. `report` is the
/// unmasked one of `inspector`. No change may still go to [`Destination::Effective`].
pub(super) fn file_changes(
    inspector: &Inspector,
    report: &Report,
    changes: &[Change],
) -> Result<Vec<FileChange>, Refusal> {
    let mut drafts = Drafts {
        inspector,
        report,
        open: Vec::new(),
        to_mend: BTreeSet::new(),
    };
    for change in changes {
        if holds_a_mask(change) {
            return Err(Refusal::Masked);
        }
        drafts.make(change)?;
    }
    let mut files = Vec::new();
    for (_, draft) in drafts.open {
        files.push(draft.finish(report.schema)?);
    }
    Ok(files)
}

fn holds_a_mask(change: &Change) -> bool {
    let is_masked = |key: &KeyPath| key.segments().iter().any(|name| name.contains(MASK));
    match change {
        Change::Set { key, value, .. }
        | Change::Add {
            list: key, value, ..
        }
        | Change::Remove {
            list: key, value, ..
        } => is_masked(key) || value.is_masked(),
        Change::Unset { key, .. } | Change::Move { key, .. } => is_masked(key),
        Change::Replace { value, .. } => value.is_masked(),
        Change::Rename { name, .. } => name.contains(MASK),
        Change::Delete { .. } | Change::Shift { .. } | Change::MendSyntax { .. } => false,
    }
}

pub(super) struct Drafts<'a> {
    inspector: &'a Inspector,
    pub report: &'a Report,
    open: Vec<(LayerId, Draft<'a>)>,
    to_mend: BTreeSet<LayerId>,
}

impl<'a> Drafts<'a> {
    fn make(&mut self, change: &Change) -> Result<(), Refusal> {
        match change {
            Change::Set { to, key, value } => self.set_or_unset(to, key, Some(value)),
            Change::Unset { from, key } => self.set_or_unset(from, key, None),
            Change::Add { to, list, value } => {
                let layer = self.layer(to)?;
                lists::add(self, layer, list, value)
            }
            Change::Remove { from, list, value } => {
                let layer = self.layer(from)?;
                lists::remove(self, layer, list, value)
            }
            Change::Replace { at, value } => {
                let (draft, path) = self.addressed(at)?;
                if let Some(node) = draft.wanted.find_mut(&path) {
                    node.value = value.value.clone();
                }
                Ok(())
            }
            Change::Delete { at } => {
                let (draft, path) = self.addressed(at)?;
                draft.delete(&path);
                Ok(())
            }
            Change::Shift { at, by } => self.shift(at, *by),
            Change::Rename { at, name } => {
                let (draft, path) = self.addressed(at)?;
                draft.rename(path, name.clone());
                Ok(())
            }
            Change::Move { at, to, key } => self.relocate(at, to, key),
            Change::MendSyntax { layer } => {
                let layer = self.layer(&Destination::Layer(layer.clone()))?;
                self.to_mend.insert(layer);
                self.draft(layer)?;
                Ok(())
            }
        }
    }

    fn layer(&self, destination: &Destination) -> Result<LayerId, Refusal> {
        destination::layer_of(self.report, destination)
    }

    /// The draft of a layer's file. Two layers that are one file share it.
    pub fn draft(&mut self, id: LayerId) -> Result<&mut Draft<'a>, Refusal> {
        let env = &self.inspector.env;
        let layer = self.report.layer(id);
        let is_its_draft = |(known, draft): &(LayerId, Draft)| {
            let files = draft.layer.file.as_deref().zip(layer.file.as_deref());
            *known == id || files.is_some_and(|(one, other)| env.same_file(one, other))
        };
        let index = match self.open.iter().position(is_its_draft) {
            Some(index) => index,
            None => {
                destination::check_editable(env, self.report, id)?;
                let draft = Draft::open(layer, self.to_mend.contains(&id))?;
                self.open.push((id, draft));
                self.open.len() - 1
            }
        };
        Ok(&mut self.open[index].1)
    }

    /// The draft that holds an addressed value, and the way to it there.
    pub fn addressed(&mut self, address: &Address) -> Result<(&mut Draft<'a>, KeyPath), Refusal> {
        let layer = destination::layer_named(self.report, &address.layer)?;
        let draft = self.draft(layer)?;
        let path = draft.path_of(address)?;
        Ok((draft, path))
    }

    /// What the target makes of `written`, were it the data of `layer`.
    pub fn migrated(&self, layer: &Layer, written: &Node) -> Node {
        migrated(self.inspector, layer, written)
    }

    /// Makes the target read `value` at `key` in this layer. `key` leads through tables only.
    pub fn set(&mut self, id: LayerId, key: &KeyPath, value: Option<&Node>) -> Result<(), Refusal> {
        let inspector = self.inspector;
        let layer = self.report.layer(id);
        let reader = Reader {
            target: self.report.target,
            schema: self.report.schema,
            migrate: &|written| migrated(inspector, layer, written),
        };
        self.draft(id)?.set(&reader, key, value)
    }

    fn set_or_unset(
        &mut self,
        destination: &Destination,
        key: &KeyPath,
        value: Option<&Node>,
    ) -> Result<(), Refusal> {
        let layer = self.layer(destination)?;
        // A file that cannot be edited says so before anything is said about the key.
        self.draft(layer)?;
        let Some(element) = elements::locate(self.report, key, Some(layer))? else {
            let draft = self.draft(layer)?;
            // A key that the target renames or deletes as it reads can only be taken out as written.
            let is_only_written = value.is_none()
                && draft.wanted.find(key).is_some()
                && draft
                    .layer
                    .tree
                    .as_ref()
                    .is_some_and(|tree| tree.find(key).is_none());
            if is_only_written {
                draft.delete(key);
                return Ok(());
            }
            return self.set(layer, key, value);
        };

        let (draft, path) = self.addressed(&element.address)?;
        let Some(value) = value else {
            draft.delete(&path.join(&element.below));
            return Ok(());
        };
        let Some(node) = draft.wanted.find_mut(&path) else {
            return Err(Refusal::Layout);
        };
        // Only the value changes, so that the element keeps its comment.
        let origin = node.origin;
        node.put(&element.below, value.clone());
        node.origin = origin;
        Ok(())
    }

    fn shift(&mut self, address: &Address, by: isize) -> Result<(), Refusal> {
        let (draft, path) = self.addressed(address)?;
        let not_a_list = || Refusal::NotAList(address.shown_as.parent());
        let from: usize = path.last().parse().map_err(|_| not_a_list())?;
        let list = draft.wanted.find_mut(&path.parent());
        let elements = list.map(Node::items_mut).unwrap_or_default();
        let last = elements.len().checked_sub(1).ok_or_else(not_a_list)?;
        let to = from.saturating_add_signed(by).min(last);
        if from < to {
            elements[from..=to].rotate_left(1);
        } else {
            elements[to..=from].rotate_right(1);
        }
        Ok(())
    }

    fn relocate(
        &mut self,
        address: &Address,
        to: &Destination,
        key: &KeyPath,
    ) -> Result<(), Refusal> {
        let layer = self.layer(to)?;
        // Opened first, so written first: a crash in between leaves two copies rather than none.
        self.draft(layer)?;
        let (draft, path) = self.addressed(address)?;
        let is_element = draft.is_element(&path);
        let value = draft.delete(&path).ok_or(Refusal::Layout)?;
        // Its bytes are another file's, and must not be mistaken for an element of this one.
        let value = value.with_origin(Default::default());
        if is_element {
            return lists::add(self, layer, key, &value);
        }
        lists::put_beside_existing(self, layer, key, &value)
    }
}

fn migrated(inspector: &Inspector, layer: &Layer, written: &Node) -> Node {
    let mut tree = written.kept();
    inspector.target.migrate(&inspector.env, layer, &mut tree);
    tree.remove_dropped();
    tree
}
