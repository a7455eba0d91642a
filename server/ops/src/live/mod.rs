//! The projects that an editor has open, kept up to date with its buffers and with the disk.
//!
//! One thread owns the [`Workspace`]. Telling it of a change is cheap; the work is done in [`Workspace::catch_up`]
//! and [`Workspace::judge`], so a burst of edits costs one parse. Nothing here knows a protocol.

mod annotations;
mod background;
mod change;
mod complaints;
mod completion;
mod document;
mod errands;
mod failures;
mod fixes;
mod home;
mod hover;
mod index;
mod marks;
mod navigation;
mod prove_test;
mod rename;
mod root;
mod run_test;
mod symbols;
mod traced;
mod view;
mod watch;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use utf_engine::{Dialect, Finding, Rule};
use utf_model::Severity;

pub use annotations::{Action, Hint, Lens};
pub use background::STACK_BYTES;
pub use change::watched_globs;
pub use completion::{Completion, Offer, Piece};
pub use document::{Document, Origin};
pub use failures::Failure;
pub use fixes::QuickFix;
pub use marks::{Mark, Meaning};
pub use navigation::Sites;
pub use symbols::{Symbol, SymbolKind};
pub use traced::Patience;

use crate::project::Judged;
use document::Staleness;
use home::{Home, Homes, real_path};
use root::Root;

/// Called from another thread when [`Workspace::catch_up`] has something new to take in.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Something that the user should be told, which belongs to no open document.
#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub severity: Severity,
    pub message: String,
}

/// Documents are known by whatever key the editor gives them.
pub struct Workspace {
    homes: Homes,
    documents: BTreeMap<String, Document>,
    roots: BTreeMap<PathBuf, Root>,
    has_new_annotations: bool,
    is_trusted: bool,
    underway: Option<errands::Underway>,
    wake: Wake,
}

impl Workspace {
    /// With a `chosen_root`, every document belongs to that project.
    pub fn new(chosen_root: Option<PathBuf>, wake: Wake) -> Self {
        Self {
            homes: Homes::new(chosen_root),
            documents: BTreeMap::new(),
            roots: BTreeMap::new(),
            has_new_annotations: false,
            is_trusted: true,
            underway: None,
            wake,
        }
    }

    pub fn change_folders(&mut self, added: &[PathBuf], removed: &[PathBuf]) {
        self.homes.change_folders(added, removed);
        self.rehome_all();
    }

    pub fn open(&mut self, key: &str, origin: Origin, version: i32, text: &str) {
        self.close(key);
        self.documents.insert(key.to_owned(), Document::new(origin, version, text));
        self.rehome(key);
    }

    pub fn close(&mut self, key: &str) {
        let Some(home) = self.documents.remove(key).and_then(|document| document.home) else { return };
        self.leave(&home);
        // The same file may still be open under another key.
        if let Some(twin) = self.key_of(&home.root, &home.name).map(str::to_owned) {
            self.rehome(&twin);
        }
        self.drop_idle_roots();
    }

    pub fn document(&self, key: &str) -> Option<&Document> {
        self.documents.get(key)
    }

    pub fn document_mut(&mut self, key: &str) -> Option<&mut Document> {
        self.documents.get_mut(key)
    }

    /// For changes that the editor reports. The workspace also watches by itself.
    pub fn changed_on_disk(&mut self, paths: &[PathBuf]) {
        let paths: Vec<PathBuf> = paths.iter().map(|path| real_path(path)).collect();
        self.roots.values_mut().for_each(|root| root.changed_on_disk(&paths));
    }

    /// Takes in the edits, the changes on disk and any finished index, and works out which documents are stale.
    pub fn catch_up(&mut self) {
        self.roots.values_mut().for_each(Root::take_in_background_work);
        if self.roots.values_mut().map(Root::take_moved_boundary).filter(|has_moved| *has_moved).count() > 0 {
            self.rehome_all();
        }
        for (folder, root) in &mut self.roots {
            let mut documents: Vec<&mut Document> = self
                .documents
                .values_mut()
                .filter(|document| document.home.as_ref().is_some_and(|home| home.root == *folder))
                .collect();
            for document in &mut documents {
                document.settle_if_due();
                root.take_in_text(document);
            }
            let effect = root.recount();
            let (has_new_trace, has_new_failures) = (root.tracer.take_in(), root.failures.take_in());
            for document in documents {
                let shows_trace = document.home.as_ref().is_some_and(|home| root.defines_requirements(&home.name));
                if shows_trace {
                    // This starts the work, if it is due.
                    _ = root.traced();
                }
                self.has_new_annotations |= shows_trace && has_new_trace;
                self.has_new_annotations |=
                    effect.reaches(&document.consulted) && !root.project.stored_proofs().is_empty();
                if effect.reaches(&document.consulted) || (shows_trace && has_new_trace) || has_new_failures {
                    document.staleness = document.staleness.max(Staleness::Surroundings);
                }
            }
        }
    }

    /// When [`Self::catch_up`] will have work, even if nothing happens.
    pub fn next_due(&self) -> Option<Instant> {
        self.documents.values().filter_map(Document::settles_at).min()
    }

    /// For a moment when nothing else is to be done.
    pub fn tidy(&mut self) {
        self.documents.values_mut().for_each(Document::tidy);
    }

    /// Whether lenses and hints may have changed with no change to a document or its findings.
    pub fn take_new_annotations(&mut self) -> bool {
        std::mem::take(&mut self.has_new_annotations)
    }

    /// While projects are being indexed: how many files have been read, and of how many.
    pub fn index_progress(&self) -> Option<(usize, usize)> {
        self.roots.values().filter_map(Root::index_progress).reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1))
    }

    pub fn take_notices(&mut self) -> Vec<Notice> {
        let of_errand = self.take_errand_notice();
        self.roots.values_mut().flat_map(|root| root.complaints.take()).chain(of_errand).collect()
    }

    /// The key of a document whose findings may have changed. One that was edited comes before the rest.
    pub fn take_stale(&mut self) -> Option<String> {
        let (key, document) = self.documents.iter_mut().max_by_key(|(_, document)| document.staleness)?;
        (std::mem::take(&mut document.staleness) != Staleness::Fresh).then(|| key.clone())
    }

    /// The verdicts as `utf check` gives them, waivers marked. Nothing for a document that it would pass over.
    pub fn judge(&mut self, key: &str) -> Option<Judged> {
        self.catch_up();
        let document = self.documents.get_mut(key)?;
        self.roots.get_mut(&document.home.as_ref()?.root)?.judge(document)
    }

    /// The findings to show in a document, in the order of its text.
    pub fn findings(&mut self, key: &str) -> Vec<Finding> {
        let Some(Judged { judgement, outline, .. }) = self.judge(key) else { return Vec::new() };
        // A file with no test is left in peace, unless it may have some that could not be read.
        let is_testless = outline.is_some() && judgement.tests.is_empty();
        let is_shown = |finding: &Finding| !finding.waived && (!is_testless || finding.leaves_unjudged());
        let of_tests = judgement.tests.into_iter().flat_map(|verdict| verdict.findings);
        let mut findings: Vec<Finding> = judgement.findings.into_iter().chain(of_tests).filter(is_shown).collect();
        findings.sort_by_key(|finding| finding.span.start);
        if !self.root_of(key).is_some_and(|root| root.project.is_set_up()) {
            let missing = findings.iter_mut().filter(|finding| finding.rule == Rule::MissingContract);
            missing.for_each(|finding| finding.severity = Severity::Note);
        }
        findings
    }

    /// Finds a file that a finding in the document `key` names.
    pub fn locate(&self, key: &str, file: &str) -> Option<Location> {
        let (key, document) = self.documents.get_key_value(key)?;
        let home = document.home.as_ref()?;
        Some(if home.name == file { Location::Open(key.clone()) } else { self.location(&home.root, file) })
    }

    fn location(&self, root: &Path, file: &str) -> Location {
        let on_disk = || Location::OnDisk(real_path(&root.join(file)));
        self.key_of(root, file).map_or_else(on_disk, |key| Location::Open(key.to_owned()))
    }

    fn key_of(&self, root: &Path, name: &str) -> Option<&str> {
        let is_there = |home: &Home| home.root == root && home.name == name;
        let found = self.documents.iter().find(|(_, document)| document.home.as_ref().is_some_and(is_there));
        found.map(|(key, _)| key.as_str())
    }

    fn root_of(&self, key: &str) -> Option<&Root> {
        self.roots.get(&self.documents.get(key)?.home.as_ref()?.root)
    }

    fn rehome_all(&mut self) {
        for key in self.documents.keys().cloned().collect::<Vec<_>>() {
            self.rehome(&key);
        }
        self.drop_idle_roots();
    }

    /// Puts a document into the project that it now belongs to.
    fn rehome(&mut self, key: &str) {
        if let Some(old) = self.documents.get_mut(key).and_then(|document| document.home.take()) {
            self.leave(&old);
        }
        let Some(document) = self.documents.get_mut(key) else { return };
        let Some(mut home) = self.homes.of(&document.origin) else { return };
        let root = self.roots.entry(home.root.clone()).or_insert_with(|| Root::new(&home.root, self.wake.clone()));
        if Dialect::of_path(Path::new(&home.name)).is_none() && !root.defines_requirements(&home.name) {
            return self.drop_idle_roots();
        }
        root.set_indexed(self.homes.may_index(&home.root));
        home.is_guest = home.is_guest || !root.admit(&home.name);
        document.move_to(home);
    }

    fn leave(&mut self, home: &Home) {
        if let Some(root) = self.roots.get_mut(&home.root).filter(|_| !home.is_guest) {
            root.release(&home.name);
        }
    }

    /// A project of the editor's folders keeps its index when its last document closes.
    fn drop_idle_roots(&mut self) {
        let homes = || self.documents.values().filter_map(|document| document.home.as_ref());
        self.roots.retain(|folder, _| self.homes.is_in_workspace(folder) || homes().any(|home| home.root == *folder));
    }
}

#[derive(Clone)]
pub enum Location {
    /// The key of a document.
    Open(String),
    OnDisk(PathBuf),
}
