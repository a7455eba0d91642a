//! Today's tests joined to their history: what `register`, `query`, `import`, `trace`, `status` and `report` share.

mod basis;
mod content;
pub(crate) mod dependencies;
mod entry;
mod figures;
mod pairing;
mod results;
mod status;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use utf_engine::{Library, Outline, Requirements};
use utf_store::{Registry, Standing, Store, StoredTest, TestRow};

pub use basis::Bases;
pub use content::Content;
pub use entry::{Entry, LastResult, requirement_hash};
pub use figures::{Figures, iso_time, rounded};
pub use status::Status;

use crate::Context;
use crate::probe::Evidence;
use crate::project::{Project, Survey};

pub struct Ledger {
    pub project: Arc<Project>,
    /// In the order of their files.
    pub entries: Vec<Entry>,
    /// Stored tests that are no longer in the source.
    pub gone: Vec<(StoredTest, Option<Standing>)>,
    /// Files of which some part was not judged, each with the reason.
    pub unread: Vec<(String, String)>,
    pub requirements: Arc<Requirements>,
    /// What probes of a live service have shown.
    pub probes: Vec<Evidence>,
    paths: Vec<PathBuf>,
    census: utf_engine::Census,
}

impl Project {
    pub fn registry_path(&self) -> PathBuf {
        self.root.join(&self.settings.values.registry.sqlite_path)
    }

    /// Creates it if there is none.
    pub fn open_registry(&self) -> Result<Registry> {
        let path = self.registry_path();
        self.create_folder(path.parent().unwrap_or(&self.root))?;
        Registry::open(&path)
    }
}

impl Ledger {
    pub fn of_project(context: &Context<'_>) -> Result<Self> {
        Self::of(context, vec![context.root.clone()])
    }

    /// The tests at or under absolute paths, not yet joined to any history.
    pub fn of(context: &Context<'_>, paths: Vec<PathBuf>) -> Result<Self> {
        let project = context.open_project()?;
        context.confine(&project.registry_path())?;
        Self::over(Arc::new(project), context, paths)
    }

    /// The same for a project that is already open, as an editor's is.
    pub fn over(project: Arc<Project>, context: &Context<'_>, paths: Vec<PathBuf>) -> Result<Self> {
        let survey = Survey::of(&project, &paths, false, context.progress)?;
        let (mut entries, mut unread) = (Vec::new(), Vec::new());
        let requirement_files = project.requirement_files();
        for file in survey.judge(&project).into_iter().chain(requirement_files.files.iter().map(|file| file.judged())) {
            let reasons = file.judgement.findings.iter().filter(|finding| finding.leaves_unjudged());
            unread.extend(reasons.take(1).map(|finding| (file.path.clone(), finding.message.clone())));
            let Some(outline) = file.outline else { continue };
            entries.extend(file.judgement.tests.into_iter().map(|verdict| {
                let key = outline.key(&outline.tests[verdict.index]);
                Entry { outline: outline.clone(), verdict, key, stored: None, standing: None, is_fresh: false }
            }));
        }
        for (file, reason) in &unread {
            context.progress.warn(&format!("{}: {reason}", context.shown(file)));
        }
        Ok(Self {
            requirements: project.requirements(),
            project,
            entries,
            gone: Vec::new(),
            probes: Vec::new(),
            unread,
            paths,
            census: survey.census,
        })
    }

    pub fn project_id(&self) -> String {
        self.project.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Whether a class in some other file inherits tests from this one.
    pub fn is_inherited(&self, file: &str) -> bool {
        self.census.inherited_files().any(|inherited| inherited == file)
    }

    pub fn is_whole_project(&self) -> bool {
        self.paths.contains(&self.project.root)
    }

    pub fn registry_path(&self) -> PathBuf {
        self.project.registry_path()
    }

    /// Each entry as its file and its index there, which is how a matcher takes them.
    pub(crate) fn declarations(&self) -> Vec<(Arc<Outline>, usize)> {
        self.entries.iter().map(|entry| (entry.outline.clone(), entry.verdict.index)).collect()
    }

    pub fn has_registry(&self) -> bool {
        self.registry_path().exists()
    }

    /// Creates it if there is none.
    pub fn open_registry(&self) -> Result<Registry> {
        self.project.open_registry()
    }

    /// Joins the history, if there is any, and then does `work` in the same transaction. It creates nothing.
    pub fn read_history<T: Default>(&mut self, work: impl FnOnce(&Self, Store<'_>) -> Result<T>) -> Result<T> {
        if !self.has_registry() {
            return Ok(T::default());
        }
        self.open_registry()?.read(|store| {
            self.join(store)?;
            work(self, store)
        })
    }

    /// Gives each test its stored row and standing, and says whether that is fresh.
    pub fn join(&mut self, store: Store<'_>) -> Result<()> {
        let mut standings: HashMap<TestRow, Standing> = store.standings()?;
        let (paired, left) = pairing::pair(self, store.tests()?);
        for (entry, stored) in self.entries.iter_mut().zip(paired) {
            entry.standing = stored.as_ref().and_then(|stored| standings.remove(&stored.row));
            entry.stored = stored;
        }
        let gone = left.into_iter().filter(|stored| self.has_say_on(stored));
        self.gone = gone
            .map(|stored| {
                let standing = standings.remove(&stored.row);
                (stored, standing)
            })
            .collect();

        self.probes = Evidence::all(store, &self.project, &self.requirements)?;

        let bases = Bases::new(&self.project);
        self.entries.par_iter_mut().for_each(|entry| {
            let recorded = entry.standing.as_ref().and_then(|standing| standing.basis);
            entry.is_fresh = recorded.is_some_and(|recorded| recorded == bases.of(entry));
        });
        Ok(())
    }

    /// Whether this ledger would have seen the test if it were still there.
    fn has_say_on(&self, stored: &StoredTest) -> bool {
        let file = &stored.facts.key.file;
        let is_in_view = || self.paths.iter().any(|path| self.project.root.join(file).starts_with(path));
        let is_unread = self.unread.iter().any(|(unread, _)| std::path::Path::new(file).starts_with(unread));
        !is_unread && if stored.facts.is_legacy { self.is_whole_project() } else { is_in_view() }
    }

    /// Stores today's tests and retires those that are gone. Gives how many were retired. [`Self::join`] comes first.
    pub fn record_tests(&mut self, store: Store<'_>, test_type: Option<&str>, now: Timestamp) -> Result<usize> {
        for entry in &mut self.entries {
            let facts = entry.facts(test_type);
            if entry.stored.as_ref().is_none_or(|stored| stored.facts != facts || stored.retired_at.is_some()) {
                let row = store.put_test(entry.row(), &facts, now)?;
                let created_at = entry.stored.as_ref().map_or(now, |stored| stored.created_at);
                entry.stored = Some(StoredTest { row, facts, created_at, updated_at: now, retired_at: None });
            }
        }
        let newly_gone: Vec<TestRow> =
            self.gone.iter().filter(|(stored, _)| stored.retired_at.is_none()).map(|(stored, _)| stored.row).collect();
        newly_gone.iter().try_for_each(|row| store.retire(*row, now))?;
        Ok(newly_gone.len())
    }

    /// Marks today's wording as the one that later changes are measured from.
    pub fn record_requirements(&self, store: Store<'_>) -> Result<()> {
        self.requirements
            .all()
            .iter()
            .try_for_each(|requirement| store.put_requirement(&requirement.id, requirement.text_hash()))
    }
}
