//! Live reload: tells the event loop when something that the last load looked at has changed.

#![allow(
    clippy::disallowed_methods,
    reason = "only the real disk can be watched"
)]

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::Message;
use crate::environment::Footprint;
use crate::tui::Event;

/// An editor's save is several events, which should make one reload.
const SETTLE_TIME: Duration = Duration::from_millis(40);

/// Whose files a footprint lists. The open agent and the others are read at different times.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Agents {
    Open,
    Others,
}

enum Input {
    Footprint(Agents, Footprint),
    Change(notify::Event),
}

/// A handle to the watching thread.
pub struct Watcher(Sender<Input>);

impl Watcher {
    /// From now on, watches what a load has looked at.
    pub fn follow(&self, agents: Agents, footprint: Footprint) {
        let _ = self.0.send(Input::Footprint(agents, footprint));
    }
}

pub(super) fn start(messages: Sender<Message>) -> io::Result<Watcher> {
    let (sender, inputs) = mpsc::channel();
    let changes = sender.clone();
    std::thread::Builder::new().spawn(move || {
        // If the system refuses to watch, the user can still reload by hand.
        if let Ok(watch) = Watch::new(changes) {
            watch.run(&inputs, &messages);
        }
    })?;
    Ok(Watcher(sender))
}

/// Folders are watched rather than files, because a file's watch dies with its first atomic save.
struct Watch {
    system: RecommendedWatcher,
    watched: HashSet<PathBuf>,
    /// Every path looked at, and every folder above one.
    relevant: HashSet<PathBuf>,
    footprints: HashMap<Agents, Footprint>,
}

impl Watch {
    fn new(changes: Sender<Input>) -> notify::Result<Self> {
        let forward = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event {
                let _ = changes.send(Input::Change(event));
            }
        };
        // This leaves out access events, with which our own reads would cause reloads.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Ok(Self {
            system: RecommendedWatcher::new(forward, config)?,
            watched: HashSet::new(),
            relevant: HashSet::new(),
            footprints: HashMap::new(),
        })
    }

    fn run(mut self, inputs: &Receiver<Input>, messages: &Sender<Message>) {
        while let Ok(input) = inputs.recv() {
            if !self.take(input) {
                continue;
            }
            let due = Instant::now() + SETTLE_TIME;
            while let Some(rest) = due.checked_duration_since(Instant::now())
                && let Ok(input) = inputs.recv_timeout(rest)
            {
                self.take(input);
            }
            let _ = messages.send(Message::Event(Event::FilesChanged));
        }
    }

    /// Returns whether the input calls for a reload.
    fn take(&mut self, input: Input) -> bool {
        match input {
            Input::Footprint(agents, footprint) => {
                self.footprints.insert(agents, footprint);
                self.renew_watches()
            }
            Input::Change(event) => self.is_concerned(&event),
        }
    }

    /// Returns whether a folder is newly watched. It may have changed between the load and now.
    fn renew_watches(&mut self) -> bool {
        self.relevant.clear();
        let mut wanted = HashSet::new();
        for footprint in self.footprints.values() {
            for path in footprint.paths.iter().chain(&footprint.folders) {
                add_with_ancestors(&mut self.relevant, path);
            }
            for link in footprint.read.iter().filter(|path| path.is_symlink()) {
                if let Ok(target) = link.canonicalize() {
                    add_with_ancestors(&mut self.relevant, &target);
                }
            }
            wanted.extend(footprint.folders.iter().cloned());
        }
        let parents = self.relevant.iter().filter_map(|path| path.parent());
        wanted.extend(parents.map(Path::to_owned));

        self.unwatch(|folder| !wanted.contains(folder));
        let mut has_new_watch = false;
        for folder in wanted {
            if self.watched.contains(&folder) || !folder.is_dir() {
                continue;
            }
            let watching = self.system.watch(&folder, RecursiveMode::NonRecursive);
            if watching.is_ok() {
                self.watched.insert(folder);
                has_new_watch = true;
            }
        }
        has_new_watch
    }

    fn unwatch(&mut self, is_stale: impl Fn(&Path) -> bool) {
        for stale in self.watched.extract_if(|folder| is_stale(folder)) {
            let _ = self.system.unwatch(&stale);
        }
    }

    /// In a folder that was listed, any new file matters.
    fn was_listed(&self, folder: &Path) -> bool {
        let mut footprints = self.footprints.values();
        footprints.any(|footprint| footprint.folders.contains(folder))
    }

    fn is_concerned(&mut self, event: &notify::Event) -> bool {
        let adds_or_removes = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut is_concerned = event.need_rescan();
        for path in &event.paths {
            // A folder that is made anew under the same name needs new watches.
            if adds_or_removes && self.watched.contains(path) {
                self.unwatch(|folder| folder.starts_with(path));
            }
            let is_in_listed_folder = path.parent().is_some_and(|up| self.was_listed(up));
            if self.relevant.contains(path) || (adds_or_removes && is_in_listed_folder) {
                is_concerned = true;
            }
        }
        is_concerned
    }
}

fn add_with_ancestors(paths: &mut HashSet<PathBuf>, path: &Path) {
    for step in path.ancestors() {
        let is_new = paths.insert(step.to_owned());
        if !is_new {
            break;
        }
    }
}
