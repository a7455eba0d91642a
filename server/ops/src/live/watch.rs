//! Follows changes on disk. Neovim on Linux reports none, and no editor reports those above its workspace folder.
//!
//! Folders are watched one by one, since a recursive watch would take in every dependency.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::Wake;

/// A file is often emptied before it is written, and should not be read in between.
const QUIET: Duration = Duration::from_millis(50);
const LONGEST_BATCH: Duration = Duration::from_millis(500);

pub(super) enum Report {
    Changed(Vec<PathBuf>),
    /// The system dropped events, so anything may have changed.
    Overflowed,
    Failed(String),
}

pub(super) struct Watcher {
    state: Mutex<State>,
    reports: Sender<Report>,
}

struct State {
    backend: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Watcher {
    pub fn new(wake: Wake) -> (Self, Receiver<Report>) {
        let (reports, inbox) = mpsc::channel();
        let (events, raw_events) = mpsc::channel();
        let kinds =
            EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_DATA | EventKindMask::MODIFY_NAME;
        let backend = RecommendedWatcher::new(events, Config::default().with_event_kinds(kinds));
        let backend = backend.inspect_err(|error| drop(reports.send(Report::Failed(error.to_string())))).ok();
        let batches = reports.clone();
        std::thread::spawn(move || {
            while let Some(report) = next_batch(&raw_events) {
                batches.send(report).ok();
                wake();
            }
        });
        (Self { state: Mutex::new(State { backend, folders: BTreeSet::new() }), reports }, inbox)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives those of the folders that exist and were not watched before.
    pub fn watch(&self, folders: impl IntoIterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
        let mut state = self.state();
        let new: BTreeSet<PathBuf> =
            folders.into_iter().filter(|folder| !state.folders.contains(folder) && folder.is_dir()).collect();
        state.folders.extend(new.iter().cloned());
        if let Some(limit) = state.update(new.iter().map(PathOp::watch_non_recursive).collect()) {
            self.reports.send(Report::Failed(limit.to_string())).ok();
        }
        new
    }

    /// Stops watching the folders that `is_unwanted` picks.
    pub fn unwatch(&self, is_unwanted: impl Fn(&Path) -> bool) {
        let mut state = self.state();
        let unwanted = state.folders.extract_if(.., |folder| is_unwanted(folder)).map(PathOp::unwatch).collect();
        state.update(unwanted);
    }

    pub fn is_watching(&self, folder: &Path) -> bool {
        self.state().folders.contains(folder)
    }
}

impl State {
    /// A folder that has just gone, or may not be read, is passed over. Gives the error if the system's limit is hit.
    fn update(&mut self, mut steps: Vec<PathOp>) -> Option<notify::Error> {
        while !steps.is_empty() {
            let failure = self.backend.as_mut()?.update_paths(steps).err()?;
            if matches!(failure.source.kind, ErrorKind::MaxFilesWatch) {
                return Some(notify::Error::new(ErrorKind::MaxFilesWatch));
            }
            steps = failure.remaining;
        }
        None
    }
}

/// Waits for an event, and gathers those that follow it closely. Gives nothing once the watcher is gone.
fn next_batch(events: &Receiver<notify::Result<Event>>) -> Option<Report> {
    let first = events.recv().ok()?;
    let started = Instant::now();
    let following =
        std::iter::from_fn(|| (started.elapsed() < LONGEST_BATCH).then(|| events.recv_timeout(QUIET).ok()).flatten());
    let batch: Vec<Event> = std::iter::once(first).chain(following).flatten().collect();
    if batch.iter().any(Event::need_rescan) {
        return Some(Report::Overflowed);
    }
    // Some systems call a folder modified when a file in it is.
    let is_echo = |event: &Event| {
        matches!(event.kind, EventKind::Modify(kind) if !matches!(kind, ModifyKind::Name(_)))
            && event.paths.iter().all(|path| path.is_dir())
    };
    let paths: BTreeSet<PathBuf> =
        batch.into_iter().filter(|event| !is_echo(event)).flat_map(|event| event.paths).collect();
    Some(Report::Changed(paths.into_iter().collect()))
}
