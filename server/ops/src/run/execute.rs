//! Runs a plan's jobs one after another, under one time limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use utf_runner::{CaseResult, Execution, ProblemKind, Request, Watcher};

use super::{Finished, Part, Plan};
use crate::ledger::{Bases, Ledger};
use crate::project::{Project, relative};
use crate::style::{BAD, printable};
use crate::{Context, Progress, Silent};

/// How many failures are told as they happen.
const MOST_TOLD: usize = 5;
/// A shorter run's summary comes soon enough.
const QUIET_START: Duration = Duration::from_secs(10);

/// What the caller gave, else the project's setting.
pub fn time_limit(milliseconds: Option<f64>, seconds: Option<f64>, project: &Project) -> Result<Duration> {
    const A_YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let given =
        [milliseconds.map(|milliseconds| milliseconds / 1000.0), seconds].into_iter().flatten().reduce(f64::min);
    let seconds = given.unwrap_or(project.settings.values.execution.timeout_seconds);
    ensure!(seconds > 0.0, "a time limit is more than 0, not {seconds}");
    Ok(Duration::from_secs_f64(seconds.min(A_YEAR)))
}

/// Without progress or warnings: the runner's are the ones that matter.
pub(super) fn quiet_ledger(context: &Context<'_>) -> Result<Ledger> {
    Ledger::of_project(&Context { progress: &Silent, ..context.at_root() })
}

impl Plan {
    /// Records nothing.
    pub fn execute(&self, limit: Duration, progress: &dyn Progress) -> Result<Finished> {
        let (started_at, start) = (Timestamp::now(), Instant::now());
        let watcher = Teller { progress, start, failures: AtomicUsize::new(0) };
        let mut parts = Vec::new();
        for job in &self.jobs {
            let (framework, folder) = (job.runner.framework, relative(&job.runner.folder, &self.root));
            progress.stage(&format!("Running {}", framework.name()), 0);
            let request = Request {
                chosen: job.chosen.clone(),
                name_pattern: self.selection.name_pattern.clone().filter(|_| framework.matches_names()),
                deadline: start + limit,
                environment: job.environment.clone(),
                options: job.options.clone(),
                is_built: false,
                allows_downloads: self.allows_downloads,
                build_folder: self.root.join(".utf/build").join(format!(
                    "{}-{}",
                    framework.name(),
                    folder.replace('/', "-")
                )),
            };
            let execution = if start.elapsed() < limit {
                job.runner.run(&request, &watcher)?
            } else {
                Execution { timed_out: true, ..Execution::default() }
            };
            parts.push(Part { framework: Some(framework), folder: Some(folder), execution, ..Part::default() });
        }
        parts.extend(Part::of_problems(self.problems.clone()));
        let selection = self.selection.clone();
        Ok(Finished { parts, selection, started_at, duration: start.elapsed(), ..Finished::default() })
    }

    /// Reads the project's tests while they run, unless that was done before. Fails if nothing could be started.
    pub fn execute_beside_ledger(
        &self,
        limit: Duration,
        ledger: Option<Ledger>,
        context: &Context<'_>,
    ) -> Result<(Finished, Ledger)> {
        let read = || {
            let ledger = ledger.map_or_else(|| quiet_ledger(context), Ok)?;
            // What the tests import is read now too, so that little is left to do when they end.
            let bases = Bases::new(&ledger.project);
            let files =
                ledger.entries.par_chunk_by(|a, b| a.key.file == b.key.file).map(|entries| &entries[0].key.file);
            files.filter(|file| self.selection.covers(file)).for_each(|file| _ = bases.closure(file));
            drop(bases);
            anyhow::Ok(ledger)
        };
        let (finished, ledger) = std::thread::scope(|scope| {
            let reading = scope.spawn(read);
            (self.execute(limit, context.progress), reading.join())
        });
        let finished = finished?;
        let is_unstarted = |part: &Part| {
            let is_absence = |kind| matches!(kind, ProblemKind::ToolMissing | ProblemKind::NotFound);
            part.execution.cases.is_empty() && part.execution.problems.first().is_some_and(|it| is_absence(it.kind))
        };
        if !finished.parts.is_empty() && finished.parts.iter().all(is_unstarted) {
            let problems = finished.parts.iter().flat_map(|part| &part.execution.problems);
            bail!("{}", problems.map(|problem| problem.message.as_str()).collect::<Vec<_>>().join("; "));
        }
        Ok((finished, ledger.map_err(|_| anyhow!("utf failed to read the tests, which is a fault to report"))??))
    }
}

/// For runs whose cases are not told of.
pub(crate) struct Cancellation<'a>(pub &'a dyn Progress);

impl Watcher for Cancellation<'_> {
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}

struct Teller<'a> {
    progress: &'a dyn Progress,
    start: Instant,
    failures: AtomicUsize,
}

impl Watcher for Teller<'_> {
    fn planned(&self, cases: usize) {
        self.progress.extend(cases);
    }

    fn finished(&self, result: &CaseResult) {
        self.progress.step();
        let is_news = result.failure.is_some() && self.start.elapsed() > QUIET_START;
        if is_news && self.failures.fetch_add(1, Ordering::Relaxed) < MOST_TOLD {
            let name = if result.titles.is_empty() { result.case.label() } else { result.titles.join(" > ") };
            self.progress.tell(&format!("{BAD}failed{BAD:#} {}", printable(&name)));
        }
    }

    fn is_cancelled(&self) -> bool {
        self.progress.is_cancelled()
    }
}
