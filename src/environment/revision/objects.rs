//! Git's object database: loose objects, packs and alternates.

use std::ffi::OsString;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gix_hash::{ObjectId, Prefix};
use gix_object::tree::EntryKind;
use gix_object::{CommitRefIter, Find, FindHeader, Kind, TagRefIter, TreeRefIter};

use super::{RevisionError, guard};
use crate::environment::git::Checkout;
use crate::environment::{Environment, MAX_FILE_BYTES};

/// Git sets no limit, but no real tag is wrapped this often.
const MAX_NESTED_TAGS: usize = 20;

type Result<T> = std::result::Result<T, RevisionError>;

pub struct Objects {
    pub hash_kind: gix_hash::Kind,
    handle: Mutex<gix_odb::HandleArc>,
}

pub struct Commit {
    pub tree: ObjectId,
    pub parents: Vec<ObjectId>,
}

pub struct TreeEntry {
    pub name: OsString,
    pub kind: EntryKind,
    pub id: ObjectId,
}

impl Objects {
    pub fn open(env: &Environment, checkout: &Checkout) -> Result<Self> {
        let hash_kind = checkout.hash_kind(env);
        let options = gix_odb::store::init::Options {
            alloc_limit_bytes: Some(4 * MAX_FILE_BYTES as usize),
            current_dir: Some(env.cwd.clone()),
            ..Default::default()
        };
        let folder = checkout.common_dir(env).join("objects");
        guard::check_objects(env, &folder)?;
        let store = gix_odb::Store::at_opts(folder, hash_kind, &mut std::iter::empty(), options)
            .map_err(RevisionError::damaged)?;
        Ok(Self {
            hash_kind,
            handle: Mutex::new(Arc::new(store).to_cache_arc()),
        })
    }

    fn handle(&self) -> MutexGuard<'_, gix_odb::HandleArc> {
        self.handle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn header(&self, id: ObjectId) -> Result<gix_object::Header> {
        let header = self.handle().try_header(&id);
        let header = header.map_err(RevisionError::damaged)?;
        header.ok_or_else(|| RevisionError::MissingObject(id.to_string()))
    }

    pub fn size(&self, id: ObjectId) -> Result<u64> {
        Ok(self.header(id)?.size)
    }

    pub fn bytes(&self, id: ObjectId) -> Result<Vec<u8>> {
        let mut buffer = Vec::new();
        let found = self.handle().try_find(&id, &mut buffer);
        match found.map_err(RevisionError::damaged)? {
            Some(object) => Ok(object.data.to_vec()),
            None => Err(RevisionError::MissingObject(id.to_string())),
        }
    }

    /// The one object whose id starts with `prefix`.
    pub fn starting_with(&self, prefix: Prefix) -> Result<ObjectId> {
        let found = self.handle().lookup_prefix(prefix, None);
        match found.map_err(RevisionError::damaged)? {
            Some(Ok(id)) => Ok(id),
            Some(Err(())) => Err(RevisionError::Ambiguous),
            None => Err(RevisionError::Unknown),
        }
    }

    /// The commit that `id` is, or that it is a tag of.
    pub fn peel_to_commit(&self, mut id: ObjectId) -> Result<ObjectId> {
        for _ in 0..MAX_NESTED_TAGS {
            match self.header(id)?.kind {
                Kind::Commit => return Ok(id),
                Kind::Tag => {
                    let tag = self.bytes(id)?;
                    let target = TagRefIter::from_bytes(&tag, self.hash_kind).target_id();
                    id = target.map_err(RevisionError::damaged)?;
                }
                Kind::Tree | Kind::Blob => break,
            }
        }
        Err(RevisionError::NoCommit)
    }

    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let bytes = self.bytes(id)?;
        let fields = || CommitRefIter::from_bytes(&bytes, self.hash_kind);
        Ok(Commit {
            tree: fields().tree_id().map_err(RevisionError::damaged)?,
            parents: fields().parent_ids().collect(),
        })
    }

    pub fn merge_base(&self, one: ObjectId, other: ObjectId) -> Result<ObjectId> {
        let handle = self.handle();
        let mut graph = gix_revision::Graph::new(&*handle, None);
        let bases = gix_revision::merge_base(one, &[other], &mut graph);
        match bases.map_err(RevisionError::damaged)? {
            Some(bases) => Ok(*bases.first()),
            None => Err(RevisionError::NoCommonAncestor),
        }
    }

    pub fn tree(&self, id: ObjectId) -> Result<Vec<TreeEntry>> {
        // Git knows the empty tree without storing it.
        if id.is_empty_tree() {
            return Ok(Vec::new());
        }
        let bytes = self.bytes(id)?;
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(&bytes, self.hash_kind) {
            let entry = entry.map_err(RevisionError::damaged)?;
            entries.push(TreeEntry {
                name: os_string(entry.filename),
                kind: entry.mode.kind(),
                id: entry.oid.to_owned(),
            });
        }
        Ok(entries)
    }
}

/// A name or a link's target, which git keeps as bytes.
pub fn os_string(bytes: &[u8]) -> OsString {
    gix_object::bstr::ByteSlice::to_os_str_lossy(bytes).into_owned()
}
