//! The project as `utf trace` sees it, with the editor's buffers in place of their files. It is worked out in the
//! background, and only when something asks for it.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use anyhow::Result;
use rustc_hash::FxHashMap;
use utf_engine::Outline;
use utf_store::Registry;

use super::background::Background;
use super::document::PAUSE;
use super::{Wake, Workspace};
use crate::ledger::{Entry, Ledger, Status};
use crate::project::Project;
use crate::trace::{Matrix, RequirementRow};
use crate::{Context, Progress};

/// What to do about a question whose full answer needs work on the whole project.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    Wait,
    AnswerNow,
}

pub(super) struct Traced {
    pub ledger: Ledger,
    rows: FxHashMap<String, RequirementRow>,
    /// Why the registry could not be read, so that no result is known.
    pub history_fault: Option<String>,
}

impl Traced {
    fn of(project: Arc<Project>, progress: &dyn Progress) -> Result<Self> {
        let root = project.root.clone();
        let context = Context { working_dir: root.clone(), root, is_root_chosen: true, progress, allowed: None };
        let mut ledger = Ledger::over(project, &context, vec![context.root.clone()])?;
        let joined =
            ledger.has_registry().then(|| Registry::look_at(&ledger.registry_path())?.read(|store| ledger.join(store)));
        let rows = Matrix::of(&ledger, &context).matrix.into_iter().map(|row| (row.requirement_id.clone(), row));
        let history_fault = joined.and_then(Result::err).map(|error| format!("{error:#}"));
        Ok(Self { rows: rows.collect(), ledger, history_fault })
    }

    pub fn row(&self, requirement: &str) -> Option<&RequirementRow> {
        self.rows.get(requirement)
    }

    pub fn tests_citing(&self, requirement: &str) -> impl Iterator<Item = &Entry> {
        self.row(requirement).into_iter().flat_map(|row| &row.tests).map(|test| &self.ledger.entries[test.position])
    }

    pub fn files_with_blocks(&self) -> Vec<&Outline> {
        let entries = self.ledger.entries.iter().filter(|entry| entry.test().contract.is_some());
        let mut outlines: Vec<&Outline> = entries.map(|entry| &*entry.outline).collect();
        outlines.dedup_by(|a, b| a.path == b.path);
        outlines
    }

    /// In words. Without the registry, only a status that no result could change is known.
    pub fn shown(&self, status: Status) -> String {
        let is_known = self.history_fault.is_none() || status == Status::Uncovered;
        if is_known { status.words() } else { "status unknown" }.to_owned()
    }
}

#[derive(Default)]
pub(super) struct Tracer {
    /// It may be out of date.
    pub last: Option<Arc<Traced>>,
    is_current: bool,
    /// When a document was last edited, or a file changed on disk.
    pub changed_at: Option<Instant>,
    work: Option<Background<Traced>>,
}

impl Tracer {
    pub fn outdate(&mut self) {
        (self.is_current, self.work) = (false, None);
    }

    /// Says whether there was anything new.
    pub fn take_in(&mut self) -> bool {
        let Some(made) = self.work.as_ref().and_then(Background::finished) else { return false };
        let old = std::mem::replace(&mut self.last, made.ok().map(Arc::new));
        // Freeing a large project's verdicts takes longer than a keystroke may.
        rayon::spawn(|| drop(old));
        (self.is_current, self.work) = (true, None);
        true
    }

    pub fn current(&mut self, project: &Arc<Project>, wake: &Wake) -> Poll<Option<Arc<Traced>>> {
        if self.is_current {
            return Poll::Ready(self.last.clone());
        }
        self.work.get_or_insert_with(|| {
            let delay = self.changed_at.map_or(Duration::ZERO, |at| PAUSE.saturating_sub(at.elapsed()));
            let project = project.clone();
            Background::start(delay, wake.clone(), |progress| Traced::of(project, progress))
        });
        Poll::Pending
    }
}

impl Workspace {
    /// Of the project that a document belongs to.
    pub(super) fn traced(&mut self, key: &str) -> Poll<Option<Arc<Traced>>> {
        let home = self.documents.get(key).and_then(|document| document.home.as_ref());
        home.and_then(|home| self.roots.get_mut(&home.root)).map_or(Poll::Ready(None), |root| root.traced())
    }
}
