//! What a run comes to, in few enough bytes to be read after every change.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_model::TestOutcome;
use utf_runner::{FailureKind, Problem, ProblemKind, shortened};

use super::per_file::PerFile;
use super::per_test::TestResult;
use super::stored::Details;
use super::unheard::NotRun;
use super::{CaseRecord, Finished};
use crate::style::{BAD, GOOD, UNSURE, printable};
use crate::{Exit, Outcome, Page, Paging};

/// Of a summary whose lists are capped, as compact JSON.
const MOST_BYTES: usize = 1_000;
const CAUSE_BYTES: usize = 200;
const COMMAND_BYTES: usize = 120;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunOutcome {
    Passed,
    Failed,
    Errored,
    TimedOut,
    #[default]
    NoTests,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Summary {
    pub run_id: String,
    pub outcome: RunOutcome,
    /// Joined by commas, if there were several.
    pub framework: String,
    pub total: usize,
    pub passed: usize,
    /// With the cases that errored, crashed or hung, and the files that did not load.
    pub failed: usize,
    pub skipped: usize,
    /// How many passed only on a retry.
    #[serde(skip_serializing_if = "is_zero")]
    pub flaky: usize,
    /// How many tests' code changed while they ran.
    #[serde(skip_serializing_if = "is_zero")]
    pub stale: usize,
    pub failed_tests: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub page: Option<Page>,
    pub timed_out: bool,
    /// Those that were running when the time was up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hung_tests: Vec<String>,
    /// Some tests may not have run.
    pub partial: bool,
    /// The chosen tests that got no result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_run: Option<NotRun>,
    /// The first of each kind, in short. `get_failures` has them whole.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<crate::measured::Brief>,
    /// In milliseconds.
    pub duration: u64,
    pub timestamp: String,
    pub project_dir: String,
    /// The last that ran, in short.
    pub command: String,
    pub exit_code: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(flatten, skip_deserializing)]
    pub per_file: Option<PerFile>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub per_test: Option<Vec<TestResult>>,
    /// Nothing was asked for that could have run.
    #[serde(skip)]
    pub is_validly_empty: bool,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Summary {
    pub(super) fn of(finished: &Finished, details: &Details, root: &Path) -> Self {
        let executions = || finished.parts.iter().map(|part| &part.execution);
        let count = |status| details.cases.iter().filter(|case| case.status == status).count();
        let failures = || details.cases.iter().filter_map(|case| Some((case, case.failure.as_ref()?)));
        let failed_tests: Vec<String> = failures().map(|(case, _)| case.full_name()).collect();
        let timed_out = executions().any(|execution| execution.timed_out);
        let hung = failures().filter(|(_, failure)| timed_out && failure.kind == FailureKind::Hang);
        let of_cases = failures().filter_map(|(case, failure)| as_problem(case, failure.kind, &failure.message));
        let mut problems: Vec<Problem> = Vec::new();
        for problem in executions().flat_map(|execution| execution.problems.iter().cloned()).chain(of_cases) {
            if problems.iter().all(|known| known.kind != problem.kind) {
                let is_ours =
                    matches!(problem.kind, ProblemKind::ToolMissing | ProblemKind::NotFound | ProblemKind::NotRun);
                let said = if is_ours { problem.message.lines().next().unwrap_or_default() } else { &problem.message };
                let message = gist(said).replace(&format!("{}{}", root.display(), std::path::MAIN_SEPARATOR), "");
                problems.push(Problem { message: shortened(&message, CAUSE_BYTES), ..problem });
            }
        }
        let mut unnamed = utf_runner::log::Counts::default();
        finished.parts.iter().for_each(|part| unnamed += part.unnamed);
        let (passed, failed) = (count(TestOutcome::Passed) + unnamed.passed, failed_tests.len() + unnamed.failed);
        let skipped = count(TestOutcome::Skipped) + unnamed.skipped;
        let outcome = match () {
            () if timed_out => RunOutcome::TimedOut,
            () if problems.iter().any(|problem| problem.kind != ProblemKind::NotRun) => RunOutcome::Errored,
            () if failed > 0 => RunOutcome::Failed,
            () if passed == 0 => RunOutcome::NoTests,
            () if !problems.is_empty() => RunOutcome::Errored,
            () => RunOutcome::Passed,
        };
        let mut frameworks: Vec<&str> = finished.parts.iter().filter_map(|part| Some(part.framework?.name())).collect();
        frameworks.sort_unstable();
        frameworks.dedup();
        let is_expected = finished.selection.expects_tests || finished.is_elsewhere;
        // The tests that are skipped here may all have been dealt to one shard.
        let is_validly_empty = (details.cases.is_empty() || finished.is_shard) && problems.is_empty() && !is_expected;
        let codes = || executions().filter_map(|execution| execution.exit_code);
        Self {
            // It begins with a letter, so that no client takes it for a number.
            run_id: format!("{:010x}", (RandomState::new().hash_one(finished.started_at) >> 28) | (0xa << 36)),
            outcome,
            framework: frameworks.join(","),
            total: passed + failed + skipped,
            passed,
            failed,
            skipped,
            flaky: details.cases.iter().filter(|case| case.flaky).count(),
            failed_tests,
            timed_out,
            hung_tests: hung.map(|(case, _)| case.full_name()).collect(),
            partial: timed_out || !problems.is_empty() || executions().any(|execution| execution.stopped_early),
            problems,
            duration: finished.duration.as_millis() as u64,
            timestamp: format!("{:.3}", finished.started_at),
            project_dir: root.display().to_string(),
            command: executions().flat_map(|it| &it.commands).last().map(|it| short_command(it)).unwrap_or_default(),
            exit_code: codes().find(|code| *code != 0).or_else(|| codes().next()),
            is_validly_empty,
            ..Self::default()
        }
    }

    /// With a limit, its lists are cut until it is under 1 KB, or each has one item left.
    pub fn shown(mut self, paging: Paging) -> Self {
        let total = self.failed_tests.len();
        self.page = paging.cut(&mut self.failed_tests);
        if paging.limit.is_none() {
            return self;
        }
        self.hung_tests.truncate(self.failed_tests.len().max(1));
        while serde_json::to_string(&self).is_ok_and(|json| json.len() > MOST_BYTES) {
            if self.failed_tests.len() > 1 && self.failed_tests.len() >= self.hung_tests.len() {
                self.failed_tests.pop();
                let next_offset = Some(paging.offset + self.failed_tests.len());
                self.page = Some(Page { total, offset: paging.offset, next_offset });
            } else if self.hung_tests.len() > 1 {
                self.hung_tests.pop();
            } else if self.problems.len() > 1 {
                self.problems.pop();
            } else {
                let names = self.failed_tests.iter_mut().chain(&mut self.hung_tests);
                names.for_each(|name| *name = shortened(name, COMMAND_BYTES));
                break;
            }
        }
        self
    }

    pub(super) fn render_counts(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { passed, failed, skipped, .. } = *self;
        let (style, word) = match self.outcome {
            RunOutcome::Passed => (GOOD, "Passed"),
            RunOutcome::Failed => (BAD, "Failed"),
            RunOutcome::Errored => (BAD, "Errored"),
            RunOutcome::TimedOut => (UNSURE, "Timed out"),
            RunOutcome::NoTests => (UNSURE, "No test ran"),
        };
        // That of a run from CI is not known.
        let time =
            if self.duration == 0 { String::new() } else { format!(" in {:.1} s", self.duration as f64 / 1000.0) };
        let not_run = self.not_run.as_ref().map(|tests| format!(", {} not run", tests.count)).unwrap_or_default();
        writeln!(out, "{style}{word}:{style:#} {passed} passed, {failed} failed, {skipped} skipped{not_run}{time}.")
    }
}

fn as_problem(case: &CaseRecord, kind: FailureKind, message: &str) -> Option<Problem> {
    let kind = match kind {
        FailureKind::LoadError => ProblemKind::LoadError,
        FailureKind::Crash => ProblemKind::Crashed,
        _ => return None,
    };
    Some(Problem { kind, message: format!("{}: {}", case.full_name(), gist(message)) })
}

/// From the first line that names an error, or else from the start, as one line.
fn gist(message: &str) -> String {
    static TELLING: std::sync::LazyLock<[regex::Regex; 2]> = std::sync::LazyLock::new(|| {
        [r"\.\w+:\[?\d+[:,].*\S|^E +\w", r"(?i)error:|^\[ERROR\] |went wrong|^CMake Error|^●"]
            .map(|pattern| regex::Regex::new(pattern).expect("a valid pattern"))
    });
    let lines: Vec<&str> = message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_aside =
        |line: &str| line.starts_with("at ") || line.contains(": in ") || line.to_lowercase().contains("warning");
    let first = TELLING.iter().find_map(|it| lines.iter().position(|line| it.is_match(line) && !is_aside(line)));
    lines[first.unwrap_or(0)..].iter().take(3).copied().collect::<Vec<_>>().join(" ")
}

/// Without the folders of absolute paths.
fn short_command(command: &str) -> String {
    let words =
        command.split(' ').map(|word| word.strip_prefix('/').and_then(|it| it.rsplit('/').next()).unwrap_or(word));
    shortened(&words.collect::<Vec<_>>().join(" "), COMMAND_BYTES)
}

impl Outcome for Summary {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(message) = &self.message {
            return writeln!(out, "{message}");
        }
        let is_among_problems =
            |name: &str| self.problems.iter().any(|it| it.message.starts_with(&format!("{name}: ")));
        for name in self.failed_tests.iter().filter(|name| !is_among_problems(name)) {
            let word = if self.hung_tests.contains(name) { "hung  " } else { "failed" };
            writeln!(out, "{BAD}{word}{BAD:#} {}", printable(name))?;
        }
        self.problems.iter().try_for_each(|it| writeln!(out, "{BAD}error{BAD:#}  {}", printable(&it.message)))?;
        self.render_counts(out)?;
        self.coverage.iter().try_for_each(|coverage| coverage.render(out))?;
        if self.stale > 0 {
            writeln!(
                out,
                "{UNSURE}Stale for {}:{UNSURE:#} files changed during the run.",
                counted(self.stale, "test")
            )?;
        }
        let has_cause = self.timed_out || !self.problems.is_empty();
        if let Some(NotRun { count, first }) = &self.not_run {
            let others = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            writeln!(out, "{UNSURE}Not run:{UNSURE:#} {}{others}.", printable(first))?;
        } else if self.partial && !has_cause {
            writeln!(out, "{UNSURE}Partial:{UNSURE:#} a run stopped early, so some tests may not have run.")?;
        }
        if self.failed > 0 || has_cause {
            writeln!(out, "For the causes: utf runs failures {}", self.run_id)?;
        }
        Ok(())
    }

    fn exit(&self) -> Exit {
        let is_unable = |problem: &Problem| {
            matches!(problem.kind, ProblemKind::ToolMissing | ProblemKind::NotFound | ProblemKind::UnknownLog)
        };
        match self.outcome {
            RunOutcome::Passed => Exit::Done,
            RunOutcome::NoTests if self.is_validly_empty => Exit::Done,
            RunOutcome::NoTests | RunOutcome::TimedOut => Exit::Incomplete,
            RunOutcome::Errored if self.problems.iter().all(|it| it.kind == ProblemKind::NotRun) => Exit::Incomplete,
            RunOutcome::Errored if self.failed == 0 && self.problems.iter().all(is_unable) => Exit::CouldNotRun,
            RunOutcome::Failed | RunOutcome::Errored => Exit::GateFailed,
        }
    }
}
