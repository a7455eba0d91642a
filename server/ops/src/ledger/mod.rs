//! Today's tests joined to their history: what `register`, `query`, `import`, `trace`, `status` and `report` share.

mod basis;
mod content;
pub(crate) mod dependencies;
mod figures;
mod pairing;
mod results;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::words::{is_any_of, words};
use utf_engine::{Finding, Library, Outline, Requirement, Requirements, Test, Verdict};
use utf_model::{TestKey, TestOutcome};
use utf_store::{Registry, Standing, Store, StoredTest, TestFacts, TestRow};

pub use basis::Bases;
pub use content::Content;
pub use figures::{Figures, iso_time, rounded};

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

/// One test of today's source.
pub struct Entry {
    pub outline: Arc<Outline>,
    /// By every rule. No waiver has a say in what verifies a requirement.
    pub verdict: Verdict,
    pub key: TestKey,
    pub stored: Option<StoredTest>,
    pub standing: Option<Standing>,
    /// Its result is for the code as it is now.
    pub is_fresh: bool,
}

/// What a test shows today. The order is that of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Of a requirement: no test cites it.
    Uncovered,
    Failing,
    Blocked,
    Stale,
    NotRun,
    Verified,
}

impl Status {
    pub const ALL: [Status; 6] =
        [Self::Uncovered, Self::Failing, Self::Blocked, Self::Stale, Self::NotRun, Self::Verified];

    pub fn name(self) -> &'static str {
        ["uncovered", "failing", "blocked", "stale", "not_run", "verified"][self as usize]
    }
}

impl Entry {
    pub fn test(&self) -> &Test {
        &self.outline.tests[self.verdict.index]
    }

    pub fn line(&self) -> u32 {
        self.outline.place(self.test().name_span).line
    }

    /// Its ID, or else its place and name.
    pub fn label(&self) -> String {
        self.test().id().map_or_else(|| self.key.to_string(), str::to_owned)
    }

    pub fn requirement_ids(&self) -> Vec<String> {
        self.test().requirements().iter().map(|cited| cited.id.clone()).collect()
    }

    /// A test whose code could not be judged is no evidence either.
    pub fn is_blocked(&self) -> bool {
        self.verdict.is_blocked() || self.verdict.findings.iter().any(Finding::leaves_unjudged)
    }

    pub fn outcome(&self) -> Option<TestOutcome> {
        self.standing.as_ref().map(Standing::outcome)
    }

    pub fn has_failed_on_todays_code(&self) -> bool {
        let mut cases = self.standing.iter().flat_map(|standing| standing.cases.values());
        self.is_fresh && cases.any(|case| case.outcome.is_failure() && !case.is_carried)
    }

    /// As evidence for one requirement that it cites.
    pub fn status_for(&self, id: &str, requirements: &Requirements) -> Status {
        self.status_if(self.is_fresh && self.ran_against(id, requirements))
    }

    /// Whether its result is for the requirement as that reads now.
    pub fn ran_against(&self, id: &str, requirements: &Requirements) -> bool {
        let recorded = self.standing.as_ref().and_then(|standing| standing.requirements.get(id));
        recorded == Some(&requirement_hash(requirements.get(id)))
    }

    pub fn row(&self) -> Option<TestRow> {
        self.stored.as_ref().map(|stored| stored.row)
    }

    /// The worst that it shows for any requirement.
    pub fn status(&self, requirements: &Requirements) -> Status {
        let by_requirement = self.test().requirements().iter().map(|cited| self.status_for(&cited.id, requirements));
        by_requirement.min().unwrap_or_else(|| self.status_if(self.is_fresh))
    }

    fn status_if(&self, is_fresh: bool) -> Status {
        match self.outcome() {
            Some(outcome) if outcome.is_failure() => Status::Failing,
            _ if self.is_blocked() => Status::Blocked,
            Some(_) if !is_fresh => Status::Stale,
            None | Some(TestOutcome::Skipped) => Status::NotRun,
            Some(_) => Status::Verified,
        }
    }

    /// A type that was given to `register` stays. Otherwise the path tells.
    pub fn test_type(&self) -> &str {
        const TYPES: [&str; 6] = ["e2e", "integration", "api", "security", "performance", "contract"];
        let by_path = || TYPES.into_iter().find(|kind| words(&self.key.file).any(|word| is_any_of(word, &[kind])));
        let stored = self.stored.as_ref().map(|stored| stored.facts.test_type.as_str()).filter(|kind| !kind.is_empty());
        stored.or_else(by_path).unwrap_or(if self.outline.framework() == "playwright" { "e2e" } else { "unit" })
    }

    /// `test_type` is empty unless someone has named one.
    pub fn facts(&self, test_type: Option<&str>) -> TestFacts {
        let stored_type = self.stored.as_ref().map(|stored| stored.facts.test_type.as_str());
        TestFacts {
            key: self.key.clone(),
            id: self.test().id().map(str::to_owned),
            language: self.outline.language().name().to_owned(),
            framework: self.outline.framework().to_owned(),
            test_type: test_type.or(stored_type).unwrap_or_default().to_owned(),
            requirements: self.requirement_ids(),
            score: self.test().score().fraction(),
            code_hash: self.test().code_hash,
            is_legacy: false,
        }
    }
}

/// One that lives in a tracker has no text here, and so cannot go stale.
pub fn requirement_hash(requirement: Option<&Requirement>) -> u64 {
    requirement.map_or(0, Requirement::text_hash)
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
        self.gone = gone.map(|stored| (stored.clone(), standings.remove(&stored.row))).collect();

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
