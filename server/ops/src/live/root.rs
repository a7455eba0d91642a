//! One project that has documents open in it.

use std::mem::take;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::task::Poll;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Census, Collects, Contribution, File, Finding, Outline, Surroundings};
use utf_model::Severity;
use utf_store::Registry;

use super::change::Change;
use super::complaints::{Complaints, Topic};
use super::failures::Failures;
use super::home::real_path;
use super::index::{Index, Indexing, settings_folders, unlisted_folders};
use super::traced::{Traced, Tracer};
use super::watch::{Report, Watcher};
use super::{Document, Origin, Wake};
use crate::check::Baseline;
use crate::project::consulting;
use crate::project::{Judged, Project, Reading, folder_of, reading};
use crate::requirements;
use crate::settings::Loaded;

/// More changed files than this, as after a checkout, are counted in the background.
const MOST_COUNTED_AT_ONCE: usize = 16;
/// The index is made again for every new file, and that is mostly too quick to be worth showing.
const SHOWN_AFTER: Duration = Duration::from_millis(500);

pub(super) struct Root {
    pub project: Arc<Project>,
    baseline: Baseline,
    index: Index,
    indexing: Option<Indexing>,
    /// Without an index, the project is only its open files and what they import.
    is_indexed: bool,
    wants_index: bool,
    has_failed_index: bool,
    pub tracer: Tracer,
    pub failures: Failures,
    /// The files that a document stands in for, each with whether a check of the project would come to it.
    open: FxHashMap<String, bool>,
    effect: Effect,
    has_moved_boundary: bool,
    watcher: Arc<Watcher>,
    reports: Receiver<Report>,
    pub complaints: Complaints,
    wake: Wake,
}

/// Whose verdicts the latest changes may alter.
#[derive(Default)]
pub(super) struct Effect {
    is_on_all: bool,
    changed: FxHashSet<String>,
}

impl Effect {
    pub fn reaches(&self, consulted: &FxHashSet<String>) -> bool {
        self.is_on_all || !self.changed.is_disjoint(consulted)
    }
}

/// Whether the census has every ID of the project.
#[derive(PartialEq)]
pub(super) enum Completeness {
    Complete,
    NotYet,
    Never,
}

impl Root {
    pub fn new(folder: &Path, wake: Wake) -> Self {
        let (watcher, reports) = Watcher::new(wake.clone());
        let mut root = Self {
            project: Arc::new(Project::with_settings(folder, Arc::new(Loaded::defaults()))),
            baseline: Baseline::default(),
            index: Index::default(),
            indexing: None,
            is_indexed: false,
            wants_index: false,
            has_failed_index: false,
            tracer: Tracer::default(),
            failures: Failures::default(),
            open: FxHashMap::default(),
            effect: Effect::default(),
            has_moved_boundary: false,
            watcher: Arc::new(watcher),
            reports,
            complaints: Complaints::about(folder),
            wake,
        };
        root.reload();
        root
    }

    pub fn set_indexed(&mut self, is_indexed: bool) {
        if self.is_indexed != is_indexed {
            (self.is_indexed, self.index, self.indexing) = (is_indexed, Index::default(), None);
            self.layout_changed();
        }
    }

    pub fn census(&self) -> &Census {
        &self.index.census
    }

    pub fn completeness(&self) -> Completeness {
        match self {
            Self { is_indexed: false, .. } => Completeness::Complete,
            Self { wants_index: true, .. } | Self { indexing: Some(_), .. } => Completeness::NotYet,
            Self { has_failed_index: true, .. } => Completeness::Never,
            _ => Completeness::Complete,
        }
    }

    /// How many files the index in the making has read, and of how many.
    pub fn index_progress(&self) -> Option<(usize, usize)> {
        let work = &self.indexing.as_ref()?.work;
        (self.index.files.is_empty() || work.age() > SHOWN_AFTER).then(|| work.steps())
    }

    /// The project as `utf trace` sees it now. Nothing if not all of the project is known.
    pub fn traced(&mut self) -> Poll<Option<Arc<Traced>>> {
        match self.completeness() {
            Completeness::NotYet => Poll::Pending,
            Completeness::Complete if self.is_indexed => self.tracer.current(&self.project, &self.wake),
            _ => Poll::Ready(None),
        }
    }

    pub fn defines_requirements(&self, name: &str) -> bool {
        requirements::is_source(&self.project, name)
    }

    pub fn take_moved_boundary(&mut self) -> bool {
        take(&mut self.has_moved_boundary)
    }

    /// Lets a document stand in for a file, unless another one does.
    pub fn admit(&mut self, name: &str) -> bool {
        if self.open.contains_key(name) {
            return false;
        }
        self.open.insert(name.to_owned(), self.includes(name));
        self.buffer_came_or_went(name);
        true
    }

    /// Goes back to what is on disk.
    pub fn release(&mut self, name: &str) {
        self.open.remove(name);
        self.project.set_text(name, None);
        self.buffer_came_or_went(name);
    }

    fn buffer_came_or_went(&mut self, name: &str) {
        self.effect.changed.insert(name.to_owned());
        self.effect.is_on_all |= self.defines_requirements(name);
        if !self.project.root.join(name).exists() {
            self.project.forget_layout();
            self.effect.is_on_all = true;
        }
    }

    fn includes(&self, name: &str) -> bool {
        self.project.includes(&self.project.root.join(name))
    }

    pub fn take_in_text(&mut self, document: &mut Document) {
        let is_ahead = take(&mut document.is_ahead);
        let Some(home) = document.home.as_ref().filter(|home| is_ahead && !home.is_guest) else { return };
        self.tracer.changed_at = self.tracer.changed_at.max(document.edited);
        self.project.set_text(&home.name, Some(document.text().clone()));
        self.effect.changed.insert(home.name.clone());
        self.effect.is_on_all |= self.defines_requirements(&home.name);
        if self.is_judged(&home.name) {
            // The census is about to read it, and only here is the last parse at hand.
            let outline = self.project.read_with(&home.name, Some(&mut document.memory)).ok();
            document.outlines = [document.outlines[1].take(), outline];
        }
    }

    fn is_judged(&self, name: &str) -> bool {
        self.open.get(name).copied().unwrap_or_else(|| self.includes(name))
            && self.index.may_hold_tests(&self.project, name)
    }

    pub fn take_in_background_work(&mut self) {
        while let Ok(report) = self.reports.try_recv() {
            match report {
                Report::Changed(paths) => self.changed_on_disk(&paths),
                Report::Overflowed => {
                    self.watcher.unwatch(|_| true);
                    self.reload();
                }
                Report::Failed(reason) => {
                    let message = format!("changes on disk may go unnoticed: {reason}");
                    self.complaints.raise(Topic::Watcher, Severity::Warning, [message]);
                }
            }
        }
        let Some(index) = self.indexing.as_ref().and_then(|indexing| indexing.work.finished()) else { return };
        let overtaken = self.indexing.take().map(|mut indexing| take(&mut indexing.overtaken)).unwrap_or_default();
        let index = self.complaints.unless_ok(Topic::Index, index, "IDs are not compared across files, nor handed out");
        self.has_failed_index = index.is_none();
        if let Some(index) = index {
            self.index = index;
            self.sources_changed(overtaken);
        }
        self.review_open_files();
    }

    pub fn changed_on_disk(&mut self, paths: &[PathBuf]) {
        self.tracer.changed_at = Some(Instant::now());
        let (mut sources, mut changes) = (FxHashSet::default(), Vec::new());
        if Registry::files(&real_path(&self.project.registry_path())).iter().any(|file| paths.contains(file)) {
            self.results_changed();
        }
        for path in paths {
            let name = self.project.name_of(path);
            let is_own = path.starts_with(&self.project.root);
            let change = Change::of(&name);
            if is_own && (path.is_dir() || (!path.is_file() && self.watcher.is_watching(path))) {
                // A folder of the same name may be another folder, which needs a watch of its own.
                self.watcher.unwatch(|folder| folder.starts_with(path));
                changes.push(Change::Layout);
            }
            if self.defines_requirements(&name) && !self.open.contains_key(&name) {
                self.project.forget(&name);
                self.effect.is_on_all = true;
            }
            match change {
                Some(Change::Source) => drop(sources.insert(name)),
                Some(change) if is_own && !name.split('/').any(|part| part == "node_modules") => changes.push(change),
                _ => {}
            }
        }
        if changes.contains(&Change::Settings) || changes.contains(&Change::Boundary) {
            // Settings say which files define requirements, and so which documents belong here.
            self.has_moved_boundary = true;
            self.reload();
        } else if changes.contains(&Change::Baseline) {
            self.reload_baseline();
        }
        if changes.contains(&Change::Layout) {
            self.layout_changed();
        }
        sources.iter().filter(|name| !self.open.contains_key(*name)).for_each(|name| self.project.forget(name));
        self.sources_changed(sources);
    }

    pub fn results_changed(&mut self) {
        self.tracer.outdate();
        self.failures.reread(self.project.registry_path(), &self.wake);
        self.effect.is_on_all |= self.project.reread_proofs();
    }

    fn sources_changed(&mut self, names: FxHashSet<String>) {
        if self.is_indexed && names.len() > MOST_COUNTED_AT_ONCE {
            return self.layout_changed();
        }
        for name in names {
            let path = self.project.root.join(&name);
            let (exists, is_listed) = (path.exists(), self.index.files.contains(&name));
            if !exists || !is_listed {
                self.project.forget_layout();
                self.effect.is_on_all = true;
                let is_new = || exists && path.starts_with(&self.project.root) && self.project.includes(&path);
                // An index in the making is asked once it is there.
                self.wants_index |= self.indexing.is_none() && (is_listed || is_new());
            }
            self.effect.changed.insert(name);
        }
    }

    fn layout_changed(&mut self) {
        self.project.forget_layout();
        self.watcher.watch(unlisted_folders(&self.project));
        self.wants_index = true;
        self.review_open_files();
    }

    fn review_open_files(&mut self) {
        self.open = self.open.keys().map(|name| (name.clone(), self.includes(name))).collect();
        self.effect.changed.extend(self.open.keys().cloned());
        self.effect.is_on_all = true;
    }

    /// Starts afresh with the settings on disk, or with the last good ones. The old census serves until the next.
    fn reload(&mut self) {
        let folder = self.project.root.clone();
        self.watcher.watch(settings_folders(&folder));
        let settings = match Loaded::read(&folder) {
            Ok(settings) => {
                self.complaints.raise(
                    Topic::Settings,
                    Severity::Warning,
                    settings.warnings.iter().map(ToString::to_string),
                );
                Some(Arc::new(settings))
            }
            Err(error) => {
                self.complaints.unless_ok(Topic::Settings, Err(error), "the last good settings stay in force")
            }
        };
        let project =
            Project::with_settings(&folder, settings.unwrap_or_else(|| self.project.settings.clone())).cached();
        self.open.keys().for_each(|name| project.set_text(name, self.project.text(name).ok()));
        (self.project, self.indexing) = (Arc::new(project), None);
        self.reload_baseline();
        self.layout_changed();
        self.results_changed();
    }

    fn reload_baseline(&mut self) {
        let baseline = Baseline::read(&self.project);
        if let Some(baseline) =
            self.complaints.unless_ok(Topic::Baseline, baseline, "the last good baseline stays in force")
        {
            self.baseline = baseline;
            self.effect.is_on_all = true;
        }
    }

    /// Brings the census up to date with the changes so far.
    pub fn recount(&mut self) -> Effect {
        let mut effect = take(&mut self.effect);
        if effect.is_on_all || !effect.changed.is_empty() {
            self.tracer.outdate();
        }
        if let Some(indexing) = &mut self.indexing {
            indexing.overtaken.extend(effect.changed.iter().cloned());
        }
        if !effect.changed.is_empty() {
            effect.is_on_all |= self.index.recount(&self.project, &effect.changed, &self.open);
        }
        if self.is_indexed && self.indexing.is_none() && take(&mut self.wants_index) {
            self.indexing = Some(Indexing::start(self.project.clone(), self.watcher.clone(), self.wake.clone()));
        }
        effect
    }

    pub fn judge(&mut self, document: &mut Document) -> Option<Judged> {
        let home = document.home.as_ref()?;
        let (name, is_guest) = (home.name.clone(), home.is_guest);
        let is_unsaved = matches!(document.origin, Origin::Unsaved { .. });
        if !is_guest && self.defines_requirements(&name) {
            let judged = self.project.requirement_files().files.iter().find(|file| file.path == name)?.judged();
            return Some(self.with_waivers(judged));
        }
        if !is_unsaved && !self.is_judged(&name) {
            return None;
        }
        let outline = if is_guest { self.read_guest(document, &name, is_unsaved) } else { self.project.read(&name) };
        let judged = match outline {
            Ok(outline) => {
                if is_guest {
                    self.index.census.set(&name, Contribution::of(&outline, &*self.project));
                }
                let census = &self.index.census;
                let (judgement, consulted) = consulting(&self.project, |library| {
                    self.project.judge_outline(&outline, Surroundings { library, census })
                });
                if is_guest {
                    self.index.recount(&self.project, &FxHashSet::from_iter([name.clone()]), &self.open);
                }
                if !self.is_indexed {
                    self.watcher.watch(consulted.iter().map(|file| self.project.root.join(folder_of(file))));
                }
                document.consulted = consulted;
                Judged { path: name, outline: Some(outline), other_lines: None, judgement }
            }
            Err(finding) => Judged::without_outline(name, vec![Finding::clone(&finding)]),
        };
        Some(self.with_waivers(judged))
    }

    fn with_waivers(&self, mut judged: Judged) -> Judged {
        judged.judgement.apply(judged.outline.as_deref(), &self.project.settings.compiled.selection);
        self.baseline.waive(&mut judged);
        judged
    }

    fn read_guest(&self, document: &mut Document, name: &str, is_unsaved: bool) -> Reading {
        let text = document.text().clone();
        reading(|| {
            self.project.with_file(name, &text, |file| {
                let collects = if is_unsaved { Collects::All } else { file.collects };
                Outline::of(&File { collects, ..file }, Some(&mut document.memory))
            })
        })
    }
}
