//! What one folder holds: the revision's entries, and those of today that git ignores.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use gix_hash::ObjectId;
use gix_object::tree::EntryKind;

use super::{Entry, Folder, RevisionError, RevisionFiles};
use crate::environment::git::Tracking;
use crate::environment::{FileKind, IgnoreRules, Listed};

/// A tree of a few bytes can name one subtree many times over, and so stand for billions of files.
const MAX_ENTRIES: usize = 2_000_000;

impl RevisionFiles {
    /// The entries of the folder at `path`, which `entry` describes.
    pub(super) fn folder(&self, path: &Path, entry: Entry) -> io::Result<Arc<Folder>> {
        let Entry::Folder { tree, is_ignored } = entry else {
            return Err(ErrorKind::NotADirectory.into());
        };
        if let Some(known) = self.seen().folders.get(path.as_os_str()) {
            return Ok(Arc::clone(known));
        }
        let folder = Arc::new(self.read_folder(path, tree, is_ignored)?);
        let mut seen = self.seen();
        seen.entry_count += folder.len();
        seen.folders.insert(path.into(), Arc::clone(&folder));
        Ok(folder)
    }

    fn read_folder(
        &self,
        path: &Path,
        tree: Option<ObjectId>,
        is_ignored: bool,
    ) -> io::Result<Folder> {
        if self.seen().entry_count > MAX_ENTRIES {
            let cause = format!("the revision has more than {MAX_ENTRIES} files");
            return Err(self.fail(RevisionError::Damaged(cause)));
        }
        let rules = self.present_rules(path);
        let ignores = |name: &OsStr, is_folder: bool| match &rules {
            Some(rules) => is_ignored || rules.git_hides(&path.join(name), is_folder),
            None => false,
        };

        let mut folder = Folder::new();
        let committed = match tree {
            Some(tree) => self.objects.tree(tree).map_err(|error| self.fail(error))?,
            None => Vec::new(),
        };
        for found in committed {
            let entry = match found.kind {
                EntryKind::Blob | EntryKind::BlobExecutable => Entry::File {
                    id: found.id,
                    is_executable: found.kind == EntryKind::BlobExecutable,
                },
                EntryKind::Link => Entry::Link(found.id),
                EntryKind::Commit => Entry::Submodule,
                EntryKind::Tree => Entry::Folder {
                    tree: Some(found.id),
                    is_ignored: ignores(&found.name, true),
                },
            };
            if can_be_checked_out(&found.name) {
                folder.insert(found.name, entry);
            }
        }
        if rules.is_some() {
            for listed in self.present.list_names(path) {
                if folder.contains_key(&listed.name) {
                    continue;
                }
                let is_ignored = ignores(&listed.name, listed.kind == FileKind::Folder);
                if let Some(entry) = self.uncommitted(path, &listed, is_ignored)? {
                    folder.insert(listed.name, entry);
                }
            }
        }
        Ok(folder)
    }

    /// The ignore rules that hold in a folder of the repository now. `None` if it is gone, or has
    /// become a link: what lies behind that is no part of it.
    fn present_rules(&self, folder: &Path) -> Option<IgnoreRules> {
        if let Some(known) = self.seen().present_rules.get(folder.as_os_str()) {
            return known.clone();
        }
        let env = &self.present;
        let rules = if folder == self.checkout.root {
            Some(IgnoreRules::of(env, folder))
        } else if env.is_dir(folder) && !env.is_link(folder) {
            let above = self.present_rules(folder.parent()?);
            above.map(|above| above.inside(env, folder, |name| env.exists(&folder.join(name))))
        } else {
            None
        };
        self.seen()
            .present_rules
            .insert(folder.into(), rules.clone());
        rules
    }

    /// What is seen of something that is in `folder` now, and is not in the revision.
    fn uncommitted(
        &self,
        folder: &Path,
        listed: &Listed,
        is_ignored: bool,
    ) -> io::Result<Option<Entry>> {
        let path = folder.join(&listed.name);
        if listed.name == ".git" {
            let is_ours = folder == self.checkout.root;
            return Ok((is_ours || is_ignored).then_some(Entry::Present(listed.kind)));
        }
        if listed.kind == FileKind::Folder {
            let entry = Entry::Folder {
                tree: None,
                is_ignored,
            };
            let has_content = is_ignored || !self.folder(&path, entry)?.is_empty();
            return Ok(has_content.then_some(entry));
        }
        if !is_ignored {
            return Ok(None);
        }
        // A later commit can add a file although it is ignored.
        let index = self
            .index
            .get_or_init(|| self.checkout.index(&self.present));
        match index.tracking(&path) {
            Tracking::Untracked | Tracking::NoIndex => Ok(Some(Entry::Present(listed.kind))),
            Tracking::Tracked | Tracking::Unknown => Ok(None),
        }
    }
}

/// Git refuses these names in a tree, since they would lead elsewhere.
fn can_be_checked_out(name: &OsStr) -> bool {
    Path::new(name).file_name() == Some(name) && !name.eq_ignore_ascii_case(".git")
}
