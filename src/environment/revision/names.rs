//! Finds the commit that a name such as `main~2` stands for.
//!
//! `gix_revision` parses the name, and calls one method here for each of its pieces: for `main~2`,
//! first `find_ref` and then `traverse`.

use std::path::{Path, PathBuf};

use gix_hash::{ObjectId, Prefix};
use gix_object::Kind;
use gix_object::bstr::BStr;
use gix_ref::{FullName, PartialNameRef, Reference, Target};
use gix_revision::spec::parse::delegate::{
    self, PeelTo, PrefixHint, ReflogLookup, SiblingBranch, Traversal,
};
use gix_revision::spec::{self, parse::Delegate};

use super::objects::{Objects, os_string};
use super::{RevisionError, guard};
use crate::environment::Environment;
use crate::environment::git::Checkout;

/// As in git.
const MAX_SYMBOLIC_REFERENCES: usize = 5;
/// Only a damaged repository has a history that runs in a circle, but even that must end.
const MAX_GENERATIONS: usize = 100_000;

type Result<T> = std::result::Result<T, RevisionError>;

pub fn resolve(
    env: &Environment,
    checkout: &Checkout,
    objects: &Objects,
    name: &str,
) -> Result<ObjectId> {
    let git_dir = checkout.git_dir.clone();
    let common_dir = checkout.common_dir(env);
    let mut folders = vec![git_dir.clone(), common_dir.clone()];
    folders.dedup();
    let references = if common_dir == git_dir {
        gix_ref::file::Store::at(git_dir, objects.hash_kind)
    } else {
        gix_ref::file::Store::for_linked_worktree(git_dir, common_dir, objects.hash_kind)
    };
    let mut resolver = Resolver {
        env,
        checkout,
        objects,
        references,
        folders,
        reference: None,
        reached: None,
        other_branch: None,
        error: None,
    };
    if spec::parse(name.into(), &mut resolver).is_err() {
        return Err(resolver.error.unwrap_or(RevisionError::Unknown));
    }
    let commit = resolver.commit()?;
    match resolver.other_branch {
        Some(other) => objects.merge_base(other, commit),
        None => Ok(commit),
    }
}

struct Resolver<'a> {
    env: &'a Environment,
    checkout: &'a Checkout,
    objects: &'a Objects,
    references: gix_ref::file::Store,
    /// Where the references are kept. A linked worktree has some of its own, and shares the rest.
    folders: Vec<PathBuf>,
    /// The reference that was named last.
    reference: Option<FullName>,
    /// Where the pieces so far lead.
    reached: Option<ObjectId>,
    /// What stood before `...`.
    other_branch: Option<ObjectId>,
    /// The parser passes on only its own kind of error, so ours waits here.
    error: Option<RevisionError>,
}

impl Resolver<'_> {
    /// Goes on from `step`, or stops the parser.
    fn go_to(&mut self, step: Result<ObjectId>) -> gix_error::Result {
        match step {
            Ok(id) => {
                self.reached = Some(id);
                Ok(())
            }
            Err(error) => {
                // Digits that fit several objects are next tried as a branch, which says less.
                if !matches!(self.error, Some(RevisionError::Ambiguous)) {
                    self.error = Some(error.clone());
                }
                Err(gix_error::Error::from_error(error))
            }
        }
    }

    fn commit(&self) -> Result<ObjectId> {
        let reached = self.reached.ok_or(RevisionError::Unknown)?;
        self.objects.peel_to_commit(reached)
    }

    fn reference_named(&self, name: &BStr) -> Result<Reference> {
        let storage = self.checkout.config(self.env, "extensions.refStorage");
        if storage.as_deref() == Some("reftable") {
            return Err(RevisionError::Unsupported("names kept in a reftable"));
        }
        if <&PartialNameRef>::try_from(name).is_err() {
            return Err(RevisionError::Unknown);
        }
        for folder in &self.folders {
            guard::check_reference(self.env, folder, Path::new(&os_string(name)))?;
        }
        match self.references.try_find(name) {
            Ok(Some(reference)) => Ok(reference),
            Err(error) if error.is_corrupted() => Err(RevisionError::damaged(error)),
            Ok(None) | Err(_) => Err(RevisionError::Unknown),
        }
    }

    /// Follows `name` to a reference that holds an id, as `HEAD` leads to the current branch.
    fn follow(&self, name: &BStr) -> Result<(FullName, ObjectId)> {
        let mut reference = self.reference_named(name)?;
        for _ in 0..MAX_SYMBOLIC_REFERENCES {
            match reference.target {
                Target::Object(id) => return Ok((reference.name, id)),
                Target::Symbolic(next) => reference = self.reference_named(next.as_bstr())?,
            }
        }
        Err(RevisionError::Unknown)
    }

    fn start_at(&mut self, name: &BStr) -> Result<ObjectId> {
        self.reference = Some(self.reference_named(name)?.name);
        Ok(self.follow(name)?.1)
    }

    /// The parent with this number, counted from 1.
    fn parent(&self, commit: ObjectId, number: usize) -> Result<ObjectId> {
        let parents = self.objects.commit(commit)?.parents;
        let parent = parents.get(number.saturating_sub(1));
        let parent = *parent.ok_or(RevisionError::BeyondHistory)?;
        match self.objects.size(parent) {
            Err(RevisionError::MissingObject(_)) => Err(RevisionError::BeyondHistory),
            _ => Ok(parent),
        }
    }

    fn relative(&self, traversal: Traversal) -> Result<ObjectId> {
        let mut commit = self.commit()?;
        match traversal {
            Traversal::NthParent(number) => self.parent(commit, number),
            Traversal::NthAncestor(generations) if generations > MAX_GENERATIONS => {
                Err(RevisionError::BeyondHistory)
            }
            Traversal::NthAncestor(generations) => {
                for _ in 0..generations {
                    commit = self.parent(commit, 1)?;
                }
                Ok(commit)
            }
        }
    }

    /// Where the reference that was named, or else the current branch, used to point.
    fn in_the_past(&self, lookup: ReflogLookup) -> Result<ObjectId> {
        let name = match &self.reference {
            Some(name) => name.clone(),
            None => self.follow("HEAD".into())?.0,
        };
        for folder in &self.folders {
            let log = folder.join("logs").join(os_string(name.as_bstr()));
            guard::check_file(self.env, &log)?;
        }
        // Another worktree's log lies elsewhere. This is true only of a regular file.
        if !matches!(self.references.reflog_exists(name.as_ref()), Ok(true)) {
            return Err(RevisionError::BeyondLog);
        }
        let mut buffer = Vec::new();
        let log = self.references.reflog_iter(name.as_ref(), &mut buffer);
        let log = log.map_err(RevisionError::damaged)?;
        let lines: Vec<_> = log.ok_or(RevisionError::BeyondLog)?.flatten().collect();
        let mut newest_first = lines.iter().rev();
        let line = match lookup {
            ReflogLookup::Entry(number) => newest_first.nth(number),
            ReflogLookup::Date(time) => {
                newest_first.find(|line| line.signature.seconds() <= time.seconds)
            }
        };
        Ok(line.ok_or(RevisionError::BeyondLog)?.new_oid())
    }

    /// The remote branch that the named branch, or else the current one, is set to follow.
    fn upstream(&mut self) -> Result<ObjectId> {
        let named = self.reference.as_ref().map(FullName::as_bstr);
        let (branch, _) = self.follow(named.unwrap_or("HEAD".into()))?;
        let setting = |name: &str| {
            let key = format!("branch.{}.{name}", branch.shorten());
            let value = self.checkout.config(self.env, &key);
            value.ok_or(RevisionError::Unknown)
        };
        let remote = setting("remote")?;
        let mut name = setting("merge")?;
        if remote != "." {
            name = name.replacen("refs/heads/", &format!("refs/remotes/{remote}/"), 1);
        }
        self.start_at(name.as_str().into())
    }
}

impl delegate::Revision for Resolver<'_> {
    fn find_ref(&mut self, name: &BStr) -> gix_error::Result {
        let step = self.start_at(name);
        self.go_to(step)
    }

    fn disambiguate_prefix(&mut self, prefix: Prefix, _: Option<PrefixHint>) -> gix_error::Result {
        // To git, `cafe` is the branch of that name if there is one.
        let is_abbreviated = prefix.hex_len() < self.objects.hash_kind.len_in_hex();
        if is_abbreviated
            && self
                .reference_named(prefix.to_string().as_str().into())
                .is_ok()
        {
            return self.go_to(Err(RevisionError::Unknown));
        }
        self.go_to(self.objects.starting_with(prefix))
    }

    fn reflog(&mut self, lookup: ReflogLookup) -> gix_error::Result {
        self.go_to(self.in_the_past(lookup))
    }

    fn nth_checked_out_branch(&mut self, _: usize) -> gix_error::Result {
        self.go_to(Err(RevisionError::Unsupported("@{-N}")))
    }

    fn sibling_branch(&mut self, kind: SiblingBranch) -> gix_error::Result {
        let step = match kind {
            SiblingBranch::Upstream => self.upstream(),
            SiblingBranch::Push => Err(RevisionError::Unsupported("@{push}")),
        };
        self.go_to(step)
    }
}

impl delegate::Navigate for Resolver<'_> {
    fn traverse(&mut self, traversal: Traversal) -> gix_error::Result {
        self.go_to(self.relative(traversal))
    }

    fn peel_until(&mut self, kind: PeelTo) -> gix_error::Result {
        match kind {
            PeelTo::Path(_) | PeelTo::ObjectKind(Kind::Blob | Kind::Tree) => {
                self.go_to(Err(RevisionError::NoCommit))
            }
            _ => self.go_to(self.commit()),
        }
    }

    fn find(&mut self, _: &BStr, _: bool) -> gix_error::Result {
        self.go_to(Err(RevisionError::Unsupported("a search of messages")))
    }

    fn index_lookup(&mut self, _: &BStr, _: u8) -> gix_error::Result {
        self.go_to(Err(RevisionError::NoCommit))
    }
}

impl delegate::Kind for Resolver<'_> {
    fn kind(&mut self, kind: spec::Kind) -> gix_error::Result {
        if kind != spec::Kind::ReachableToMergeBase {
            return self.go_to(Err(RevisionError::Range));
        }
        self.go_to(self.commit())?;
        self.other_branch = self.reached.take();
        self.reference = None;
        Ok(())
    }
}

impl Delegate for Resolver<'_> {
    fn done(&mut self) -> gix_error::Result {
        Ok(())
    }
}
