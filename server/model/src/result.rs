use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::LineMark;

/// Ordered so that the greatest of a test's cases is the outcome of the test: one failing case fails it, and it is
/// skipped only if all are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Skipped,
    Passed,
    Failed,
    Errored,
}

impl TestOutcome {
    pub fn is_failure(self) -> bool {
        self >= Self::Failed
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Errored => "errored",
        }
    }
}

/// One case as its runner reported it. A test may have many: one for each parameter, subtest or subclass.
#[derive(Debug, Clone, PartialEq)]
pub struct Case {
    /// The report's own suites around it, outermost first.
    pub suites: Vec<String>,
    pub classname: String,
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub outcome: TestOutcome,
    /// It passed only on a rerun.
    pub flaky: bool,
    pub seconds: Option<f64>,
    /// Why it failed or was skipped, cut to a bounded length.
    pub message: Option<String>,
    /// The browser or system that it ran on, where a test runs on several.
    pub platform: Option<String>,
    /// It had ended by then, if the report says when it ran.
    pub ended_by: Option<Timestamp>,
    /// Where in its test it failed.
    pub failed_at: Option<LineMark>,
    /// Set if it passed though all its subtests were skipped: how many tests and subtests lie around it.
    pub idle_depth: Option<usize>,
}

impl Case {
    /// Tells it from the other cases of a run.
    pub fn label(&self) -> String {
        let is_redundant = self.classname.is_empty() || self.classname == self.name;
        if is_redundant { self.name.clone() } else { format!("{}::{}", self.classname, self.name) }
    }

    pub fn new(classname: String, name: String, outcome: TestOutcome) -> Self {
        Self {
            suites: Vec::new(),
            classname,
            name,
            file: None,
            line: None,
            outcome,
            flaky: false,
            seconds: None,
            message: None,
            platform: None,
            ended_by: None,
            failed_at: None,
            idle_depth: None,
        }
    }
}
