//! Gives the sample project one commit, so that `diff --against HEAD` has something to show.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use gix_hash::ObjectId;
use gix_index::entry::{Flags, Mode, Stat};
use gix_object::tree::{Entry, EntryKind};
use gix_object::{Kind, Tree, Write};
use gix_odb::loose::Store;

const SIGNATURE: &str = "Shop <shop@example.invalid> 1767225600 +0000";

/// Commits `files`, each a path from the project's root with its text, to the branch `main`.
pub fn commit(git_dir: &Path, files: &BTreeMap<&str, &str>) -> io::Result<()> {
    let objects = git_dir.join("objects");
    std::fs::create_dir_all(&objects)?;
    let store = Store::at(objects, gix_hash::Kind::Sha1);
    let tree = write_tree(&store, files)?;
    let text = format!("tree {tree}\nauthor {SIGNATURE}\ncommitter {SIGNATURE}\n\nOpen the shop\n");
    let commit = write(&store, Kind::Commit, &text)?;

    write_index(git_dir, files)?;

    let branches = git_dir.join("refs/heads");
    std::fs::create_dir_all(&branches)?;
    std::fs::write(branches.join("main"), format!("{commit}\n"))
}

/// The index is what says that a file is shared through git.
fn write_index(git_dir: &Path, files: &BTreeMap<&str, &str>) -> io::Result<()> {
    let mut state = gix_index::State::new(gix_hash::Kind::Sha1);
    // An index must be in the order of its paths, as the map is.
    for (&path, text) in files {
        let id = gix_object::compute_hash(gix_hash::Kind::Sha1, Kind::Blob, text.as_bytes())
            .map_err(io::Error::other)?;
        state.dangerously_push_entry(Stat::default(), id, Flags::empty(), Mode::FILE, path.into());
    }
    let mut index = gix_index::File::from_state(state, git_dir.join("index"));
    index.write(Default::default()).map_err(io::Error::other)
}

fn write(store: &Store, kind: Kind, text: &str) -> io::Result<ObjectId> {
    let id = store.write_buf(kind, text.as_bytes());
    id.map_err(io::Error::other)
}

fn write_tree(store: &Store, files: &BTreeMap<&str, &str>) -> io::Result<ObjectId> {
    let entry = |name: &str, kind: EntryKind, oid| Entry {
        mode: kind.into(),
        filename: name.into(),
        oid,
    };
    let mut entries = Vec::new();
    let mut folders: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
    for (path, text) in files {
        if let Some((folder, rest)) = path.split_once('/') {
            folders.entry(folder).or_default().insert(rest, text);
        } else {
            let id = write(store, Kind::Blob, text)?;
            entries.push(entry(path, EntryKind::Blob, id));
        }
    }
    for (name, inside) in &folders {
        entries.push(entry(name, EntryKind::Tree, write_tree(store, inside)?));
    }
    entries.sort();
    store.write(&Tree { entries }).map_err(io::Error::other)
}
