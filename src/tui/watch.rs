//! Live reload: tells when something that the last load looked at has changed.

#![allow(
    clippy::disallowed_methods,
    reason = "only the real disk can be watched"
)]

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::environment::Footprint;

/// An editor's save is several events, which should make one reload.
const SETTLE: Duration = Duration::from_millis(40);

enum Input {
    Footprint(Footprint),
    Change(notify::Event),
}

pub struct Footprints(Sender<Input>);

impl Footprints {
    pub fn send(&self, footprint: Footprint) {
        let _ = self.0.send(Input::Footprint(footprint));
    }
}

/// Folders are watched rather than files, because a file's watch dies with its first atomic save.
struct Watch {
    watcher: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    /// Every path looked at, and every folder above one.
    relevant: HashSet<PathBuf>,
    listed: HashSet<PathBuf>,
}

pub fn start(on_change: impl Fn() + Send + 'static) -> io::Result<Footprints> {
    let (sender, inputs) = mpsc::channel();
    let changes = sender.clone();
    std::thread::Builder::new().spawn(move || {
        let forward = move |event: notify::Result<notify::Event>| {
            event
                .into_iter()
                .for_each(|event| drop(changes.send(Input::Change(event))))
        };
        // Without access events, or our own reads would cause reloads. If watching is refused, R still reloads.
        let Ok(watcher) = RecommendedWatcher::new(
            forward,
            Config::default().with_event_kinds(EventKindMask::CORE),
        ) else {
            return;
        };
        let mut watch = Watch {
            watcher,
            watched: HashSet::new(),
            relevant: HashSet::new(),
            listed: HashSet::new(),
        };
        let mut due: Option<Instant> = None;
        loop {
            let input = match due {
                Some(due) => inputs
                    .recv_timeout(due.saturating_duration_since(Instant::now()))
                    .ok(),
                None => inputs.recv().ok(),
            };
            let matters = match input {
                Some(Input::Footprint(footprint)) => watch.follow(footprint),
                Some(Input::Change(event)) => watch.concerns(&event),
                None => false,
            };
            due = due.or(matters.then(|| Instant::now() + SETTLE));
            if due.take_if(|due| *due <= Instant::now()).is_some() {
                on_change();
            }
        }
    })?;
    Ok(Footprints(sender))
}

impl Watch {
    /// True if a folder is newly watched: it may have changed between the load and now.
    fn follow(&mut self, footprint: Footprint) -> bool {
        let link_targets = footprint
            .read
            .iter()
            .filter(|path| path.is_symlink())
            .filter_map(|link| link.canonicalize().ok());
        let link_targets: Vec<_> = link_targets.collect();
        self.relevant.clear();
        let mut wanted: HashSet<&Path> = footprint.folders.iter().map(PathBuf::as_path).collect();
        for path in footprint
            .paths
            .iter()
            .chain(&footprint.folders)
            .chain(&link_targets)
        {
            for step in path
                .ancestors()
                .take_while(|step| self.relevant.insert(step.to_path_buf()))
            {
                wanted.extend(step.parent());
            }
        }
        for stale in self
            .watched
            .extract_if(|folder| !wanted.contains(folder.as_path()))
        {
            let _ = self.watcher.unwatch(&stale);
        }
        let before = self.watched.len();
        for folder in wanted {
            if !self.watched.contains(folder)
                && folder.is_dir()
                && self
                    .watcher
                    .watch(folder, RecursiveMode::NonRecursive)
                    .is_ok()
            {
                self.watched.insert(folder.to_owned());
            }
        }
        self.listed = footprint.folders;
        self.watched.len() > before
    }

    fn concerns(&mut self, event: &notify::Event) -> bool {
        let is_structural = matches!(
            event.kind,
            EventKind::Create(_)
                | EventKind::Remove(_)
                | EventKind::Modify(notify::event::ModifyKind::Name(_))
        );
        for gone in event
            .paths
            .iter()
            .filter(|path| is_structural && self.watched.contains(*path))
            .collect::<Vec<_>>()
        {
            // A folder that is made anew under the same name needs new watches.
            for stale in self.watched.extract_if(|folder| folder.starts_with(gone)) {
                let _ = self.watcher.unwatch(&stale);
            }
        }
        let in_listed_folder = |path: &Path| {
            is_structural
                && path
                    .parent()
                    .is_some_and(|folder| self.listed.contains(folder))
        };
        event.need_rescan()
            || event
                .paths
                .iter()
                .any(|path| self.relevant.contains(path) || in_listed_folder(path))
    }
}
