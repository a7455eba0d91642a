use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
}
