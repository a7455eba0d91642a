//! Runs some of one runner's tests in a copy of the project, with one sabotage or none.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use utf_model::{Case, TestOutcome};
use utf_runner::{CaseResult, Chosen, Failure, FailureKind, Framework, ProblemKind, Request, Runner};

use super::armed::{Armed, SiteId};
use super::scout::PLAN_FILE;
use crate::Progress;
use crate::ledger::Ledger;
use crate::matching::Matcher;
use crate::project::relative;
use crate::run::{Cancellation, chosen_test};
use crate::scratch::Scratch;

const RUNTIMES: [(&str, &str); 4] = [
    ("utf_prover.py", include_str!("../../saboteurs/utf_prover.py")),
    ("utf_sabotage.py", include_str!("../../saboteurs/utf_sabotage.py")),
    ("utf_scout.py", include_str!("../../saboteurs/utf_scout.py")),
    ("sabotage.cjs", include_str!("../../saboteurs/sabotage.cjs")),
];

/// Instrumented code keeps to no style.
const MAVEN_CHECKS: [&str; 8] = ["checkstyle", "spotless.check", "rat", "license", "pmd", "jacoco", "fmt", "enforcer"];

pub struct Rig<'a> {
    pub ledger: &'a Ledger,
    pub runner: &'a Runner,
    pub progress: &'a dyn Progress,
    pub deadline: Instant,
    /// No copy is older.
    pub started_at: Timestamp,
    pub armed: Armed,
    matcher: &'a Matcher<'a>,
    /// A copy for each run at a time, made when it is first needed.
    lanes: Vec<OnceLock<Result<Scratch, String>>>,
    runs: AtomicUsize,
    skips_build: AtomicBool,
}

/// What to run with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    /// pytest's plugin tells which files each test runs, and maybe which lines.
    Trace {
        lines: bool,
    },
    /// The instrumented code tells which sites run.
    Reach,
    Sabotage(SiteId),
    /// pytest forks for each sabotage of a plan.
    Scout,
}

/// What became of one test, by all its cases. The greatest counts.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Skipped,
    Passed,
    Crashed(String),
    Hung,
    Asserted(String),
}

#[derive(Default)]
pub struct Ran {
    /// Of the tests that have a result.
    pub fates: BTreeMap<usize, Fate>,
    /// Each of pytest's cases, as its plugin names them, with its test.
    pub cases: BTreeMap<String, usize>,
    /// What the mode asked for.
    pub log: String,
    /// What went wrong outside any test.
    pub problem: String,
    pub build_failed: bool,
    pub has_died: bool,
    pub timed_out: bool,
    pub took: Duration,
}

impl<'a> Rig<'a> {
    pub fn new(
        ledger: &'a Ledger,
        matcher: &'a Matcher<'a>,
        runner: &'a Runner,
        jobs: usize,
        deadline: Instant,
        progress: &'a dyn Progress,
    ) -> Self {
        // Each copy of these would need a long build, and Playwright's would share a server.
        let is_heavy =
            matches!(runner.framework, Framework::Maven | Framework::Gradle | Framework::Ctest | Framework::Playwright);
        let lanes = (0..if is_heavy { 1 } else { jobs.min(256) }).map(|_| OnceLock::new()).collect();
        let (armed, runs, started_at) = (Armed::default(), AtomicUsize::new(0), Timestamp::now());
        Self {
            ledger,
            runner,
            progress,
            deadline,
            started_at,
            armed,
            matcher,
            lanes,
            runs,
            skips_build: AtomicBool::new(false),
        }
    }

    pub fn lane_count(&self) -> usize {
        self.lanes.len()
    }

    pub fn run_count(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Maven's phases before the tests take longer than most tests. Some projects' tests cannot do without them.
    pub fn skip_build_if_able(&self, passing: &[usize]) -> Result<()> {
        if self.runner.framework == Framework::Maven && !passing.is_empty() {
            self.skips_build.store(true, Ordering::Relaxed);
            let ran = self.run(0, passing, Mode::Plain, self.time_left())?;
            let is_able = passing.iter().all(|test| ran.fates.get(test) == Some(&Fate::Passed));
            self.skips_build.store(is_able, Ordering::Relaxed);
        }
        Ok(())
    }

    /// A new copy must first be built.
    pub fn is_warm(&self, lane: usize) -> bool {
        self.lanes[lane].get().is_some()
    }

    pub fn lane(&self, lane: usize) -> Result<&Scratch> {
        let make = || {
            let scratch = Scratch::copy_of(&self.ledger.project.root)?;
            RUNTIMES.iter().try_for_each(|(name, text)| fs::write(scratch.beside.join(name), text))?;
            self.write_sources(&scratch).map(|()| scratch)
        };
        let made = self.lanes[lane].get_or_init(|| make().map_err(|error| format!("{error:#}")));
        made.as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// Brings the copies that exist in line with `armed`.
    pub fn rearm(&self) -> Result<()> {
        self.lanes.iter().filter_map(|lane| lane.get()?.as_ref().ok()).try_for_each(|lane| self.write_sources(lane))
    }

    fn write_sources(&self, scratch: &Scratch) -> Result<()> {
        let is_new = |(file, text): &(String, String)| {
            !fs::read(scratch.root.join(file)).is_ok_and(|old| old == text.as_bytes())
        };
        self.armed.texts().into_iter().filter(is_new).try_for_each(|(file, text)| scratch.write(&file, &text))
    }

    /// Does each job in some lane, and gives the results in order.
    pub fn side_by_side<J: Sync, T: Send>(
        &self,
        jobs: &[J],
        work: impl Fn(usize, &J) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()));
        let serve = |lane| {
            let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for number in numbers.take_while(|number| *number < jobs.len()) {
                let result = work(lane, &jobs[number]);
                done.lock().unwrap_or_else(PoisonError::into_inner).insert(number, result);
            }
        };
        std::thread::scope(|scope| {
            (1..self.lanes.len().min(jobs.len())).for_each(|lane| drop(scope.spawn(move || serve(lane))));
            serve(0);
        });
        done.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().collect()
    }

    /// Fails if the runner is not installed.
    pub fn run(&self, lane: usize, tests: &[usize], mode: Mode, limit: Duration) -> Result<Ran> {
        // A runner that is given no test would run all.
        if tests.is_empty() || self.time_left().is_zero() {
            return Ok(Ran { timed_out: !tests.is_empty(), ..Ran::default() });
        }
        let (scratch, project) = (self.lane(lane)?, &self.ledger.project);
        let (log, start) = (scratch.beside.join("log"), Instant::now());
        fs::write(&log, "")?;
        let mut chosen = BTreeMap::<&str, Chosen>::new();
        for entry in tests.iter().map(|test| &self.ledger.entries[*test]) {
            let file = || Chosen { path: scratch.root.join(&entry.key.file), ..Chosen::default() };
            chosen
                .entry(&entry.key.file)
                .or_insert_with(file)
                .tests
                .push(chosen_test(&entry.outline, entry.verdict.index));
        }
        let request = Request {
            chosen: chosen.into_values().collect(),
            name_pattern: None,
            deadline: self.deadline.min(start + limit),
            environment: self.environment(scratch, mode, &log)?,
            options: self.options(mode),
            allows_downloads: project.settings.values.execution.allow_downloads,
            is_built: self.skips_build.load(Ordering::Relaxed),
            build_folder: scratch.beside.join("build"),
        };
        let inner = relative(&self.runner.folder, &project.root);
        let folder = if inner.is_empty() { scratch.root.clone() } else { scratch.root.join(&inner) };
        self.runs.fetch_add(1, Ordering::Relaxed);
        let execution = Runner { folder, excluded: Vec::new(), ..self.runner.clone() }
            .run(&request, &Cancellation(self.progress))?;
        if let Some(missing) = execution.problems.iter().find(|problem| problem.kind == ProblemKind::ToolMissing) {
            bail!("{}", missing.message);
        }

        let problems: Vec<&str> = execution.problems.iter().map(|problem| problem.message.as_str()).collect();
        let mut ran = Ran {
            log: String::from_utf8_lossy(&fs::read(&log)?).into_owned(),
            problem: problems.join("\n"),
            build_failed: execution.problems.iter().any(|problem| problem.kind == ProblemKind::BuildFailed),
            has_died: execution.problems.iter().any(|problem| problem.kind == ProblemKind::Crashed),
            timed_out: execution.timed_out,
            took: start.elapsed(),
            ..Ran::default()
        };
        self.land(&execution.cases, tests, scratch, &inner, &mut ran);
        Ok(ran)
    }

    fn land(&self, results: &[CaseResult], tests: &[usize], scratch: &Scratch, folder: &str, ran: &mut Ran) {
        let in_original = |result: &CaseResult| {
            let inner = result.case.file.as_deref().and_then(|file| Path::new(file).strip_prefix(&scratch.root).ok());
            let file = inner.map(|inner| self.ledger.project.root.join(inner).to_string_lossy().into_owned());
            Case { file: file.or_else(|| result.case.file.clone()), ..result.case.clone() }
        };
        let cases: Vec<Case> = results.iter().map(in_original).collect();
        let matches = self.matcher.match_report(&cases, Some(folder).filter(|folder| !folder.is_empty()));
        let mut panics = Vec::new();
        for (result, test) in results.iter().zip(matches.tests) {
            let Some(test) = test.filter(|test| tests.contains(test)) else {
                ran.problem.extend(result.failure.iter().flat_map(|failure| ["\n", &failure.message]));
                continue;
            };
            let is_idle = self.ledger.entries[test].test().has_checked_nothing_in(&result.case);
            let fate = if is_idle { Fate::Skipped } else { self.fate(result) };
            if self.runner.framework == Framework::Go && matches!(fate, Fate::Crashed(_)) {
                panics.push((test, fate.clone()));
            }
            ran.fates.entry(test).and_modify(|known| *known = fate.clone().max(known.clone())).or_insert(fate);
            if let Some((file, selector)) = result.file.as_ref().zip(result.selector.as_ref()) {
                ran.cases.insert(format!("{}::{selector}", relative(file, &scratch.root)), test);
            }
        }
        // Go fails the tests around a subtest that panics, as if by an assertion.
        ran.fates.extend(panics);
    }

    fn fate(&self, result: &CaseResult) -> Fate {
        match &result.failure {
            Some(failure) if failure.kind == FailureKind::Hang => Fate::Hung,
            Some(failure) if is_crash_in_promise(&failure.message) => Fate::Crashed(failure.message.clone()),
            Some(failure) if failure.kind == FailureKind::Assertion && !self.is_raised_by_source(failure) => {
                Fate::Asserted(failure.message.clone())
            }
            Some(failure) => Fate::Crashed(failure.message.clone()),
            None if result.case.flaky => Fate::Crashed("it passed only on a rerun".to_owned()),
            None if result.case.outcome == TestOutcome::Passed => Fate::Passed,
            None => Fate::Skipped,
        }
    }

    /// An `assert` in the code under test is no merit of the test's.
    fn is_raised_by_source(&self, failure: &Failure) -> bool {
        // A failed `toThrow` shows where the error was thrown.
        let may_be = !self.runner.framework.is_script() || failure.message.contains("ERR_ASSERTION");
        let is_source = |place: &Path| {
            self.armed.files.iter().any(|file| place.ends_with(&file.path) || Path::new(&file.path).ends_with(place))
        };
        may_be && failure.frames.first().is_some_and(|(place, _)| is_source(Path::new(place)))
    }

    fn environment(&self, scratch: &Scratch, mode: Mode, log: &Path) -> Result<Vec<(OsString, OsString)>> {
        let mut variables: Vec<(&str, OsString)> = match mode {
            Mode::Plain => Vec::new(),
            Mode::Trace { lines: false } => vec![("UTF_TRACE", log.into())],
            Mode::Trace { lines: true } => vec![("UTF_TRACE", log.into()), ("UTF_TRACE_LINES", "1".into())],
            Mode::Scout => vec![("UTF_SCOUTED", log.into()), ("UTF_PLAN", scratch.beside.join(PLAN_FILE).into())],
            Mode::Reach => vec![("UTF_REACHED", log.into())],
            Mode::Sabotage(site) => vec![("UTF_SABOTAGE", site.to_string().into())],
        };
        if self.runner.framework == Framework::Pytest {
            variables.push(("PYTHONPATH", scratch.beside.clone().into()));
            variables.push(("UTF_ORIGINAL", self.ledger.project.root.clone().into()));
            variables.push(("UTF_COPY", scratch.root.clone().into()));
        } else if self.runner.framework == Framework::Maven {
            // Maven itself does not run long enough to repay an optimising compiler.
            let given = std::env::var("MAVEN_OPTS").unwrap_or_default();
            variables.push(("MAVEN_OPTS", format!("-XX:TieredStopAtLevel=1 {given}").into()));
        } else if self.runner.framework.is_script() {
            let runtime = serde_json::to_string(&scratch.beside.join("sabotage.cjs"))?;
            let given = std::env::var("NODE_OPTIONS").unwrap_or_default();
            variables.push(("NODE_OPTIONS", format!("{given} --require {runtime}").into()));
        }
        Ok(variables.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    fn options(&self, mode: Mode) -> Vec<OsString> {
        match self.runner.framework {
            Framework::Pytest if mode == Mode::Scout => {
                ["-p", "utf_prover", "-p", "utf_scout", "--maxfail=0", "--tb=line"].map(Into::into).into()
            }
            Framework::Pytest => ["-p", "utf_prover", "--maxfail=0", "--tb=short"].map(Into::into).into(),
            Framework::Jest => ["--coverage=false", "--bail=0"].map(Into::into).into(),
            Framework::Vitest => vec!["--coverage.enabled=false".into()],
            Framework::Go => ["-vet=off", "-gcflags=-e"].map(Into::into).into(),
            Framework::Maven => MAVEN_CHECKS.map(|check| format!("-D{check}.skip=true").into()).into(),
            _ => Vec::new(),
        }
    }
}

/// `resolves` turns a crash into a failed assertion. The first wording is Jest's, and the second Vitest's.
fn is_crash_in_promise(message: &str) -> bool {
    let has_after = |lead: &str| {
        message
            .split_once(lead)
            .is_some_and(|(_, rest)| rest.starts_with("TypeError") || rest.starts_with("ReferenceError"))
    };
    has_after("Rejected to value: [") || has_after("promise rejected \"")
}
