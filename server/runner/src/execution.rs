//! What came of running tests, whichever runner did it.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_model::{Case, TestOutcome};

/// How much of a failure's message a [`Case`] holds.
const MESSAGE_BYTES: usize = 2_000;

#[derive(Debug, Default)]
pub struct Execution {
    pub cases: Vec<CaseResult>,
    /// What went wrong outside any case.
    pub problems: Vec<Problem>,
    pub timed_out: bool,
    /// The runner gave up after some failures, as its configuration says.
    pub stopped_early: bool,
    /// Each command as it was run.
    pub commands: Vec<String>,
    /// That of the last command. Absent if it was stopped.
    pub exit_code: Option<i32>,
    /// The start and the end of what each command wrote.
    pub output: String,
}

#[derive(Debug, Clone)]
pub struct CaseResult {
    /// Named as in the runner's JUnit XML, so that a run and an import agree.
    pub case: Case,
    /// Its suites and its own name, as the runner shows them.
    pub titles: Vec<String>,
    /// The file that it was run from, where the runner tells it.
    pub file: Option<PathBuf>,
    /// What runs this case again, in [`crate::Chosen::cases`]. Absent if only its whole file does.
    pub selector: Option<String>,
    /// Present if it failed or errored.
    pub failure: Option<Failure>,
    /// What it printed, if it failed.
    pub output: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// All that the runner said of it.
    pub trace: String,
    /// Where it happened, innermost first: a path as the runner gave it, and a line.
    #[serde(skip_serializing)]
    pub frames: Vec<(String, u32)>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    // One of the test's own checks did not hold.
    Assertion,
    // Something else was thrown, in the test or around it.
    #[default]
    Exception,
    // It ran out of time, by the run's limit or the runner's own.
    Hang,
    // Its process died.
    Crash,
    // The case stands for a file that could not be imported.
    LoadError,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProblemKind {
    ToolMissing,
    // Something was asked for that does not exist, or has no runner.
    NotFound,
    // Something was asked for that exists, and its runner passed over it.
    NotRun,
    LoadError,
    BuildFailed,
    Crashed,
    // The runner gave up or failed the run, for a cause that is no test's: its configuration, or a threshold.
    RunnerError,
    UnknownLog,
}

impl From<Case> for CaseResult {
    /// With no more than JUnit XML tells.
    fn from(case: Case) -> Self {
        let class = Some(case.classname.clone()).filter(|class| !class.is_empty() && *class != case.name);
        let failure = case.outcome.is_failure().then(|| {
            let kind =
                if case.outcome == TestOutcome::Failed { FailureKind::Assertion } else { FailureKind::Exception };
            Failure::of_text(kind, case.message.as_deref().unwrap_or_default())
        });
        let titles = class.into_iter().chain([case.name.clone()]).collect();
        Self { titles, file: None, selector: None, failure, output: None, case }
    }
}

impl CaseResult {
    pub fn fail(&mut self, failure: Failure) {
        let is_own = matches!(failure.kind, FailureKind::Assertion | FailureKind::Exception);
        if self.case.outcome != TestOutcome::Errored {
            self.case.outcome = if is_own { TestOutcome::Failed } else { TestOutcome::Errored };
        }
        self.case.message = Some(crate::shortened(&failure.message, MESSAGE_BYTES));
        self.failure = Some(failure);
    }
}
