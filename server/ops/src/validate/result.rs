//! What a validation gives back.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;

use crate::ledger::rounded;
use crate::{Exit, Outcome, Page, Paging};

#[derive(Serialize, JsonSchema)]
pub struct Validation {
    pub is_valid: bool,
    /// The lowest of any test.
    pub score: f64,
    pub summary: String,
    pub recommendation: &'static str,
    /// single or suite.
    pub mode: &'static str,
    pub minimum_score: f64,
    /// Those that any test lacks.
    pub missing_sections: Vec<&'static str>,
    /// Advice that does not block starts with `[Soft]`.
    pub violation_messages: Vec<String>,
    /// Only for a single test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<SectionResult>,
    #[serde(flatten)]
    pub suite: SuiteResult,
}

#[derive(Serialize, JsonSchema)]
pub struct SuiteResult {
    pub suite_passed: bool,
    pub total_tests: usize,
    pub passed_tests: usize,
    pub failed_tests: usize,
    pub average_score: f64,
    /// What belongs to no one test.
    pub suite_violations: Vec<String>,
    /// The invalid ones first.
    pub test_results: Vec<TestResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct TestResult {
    /// From 0.
    pub test_index: usize,
    pub test_id: Option<String>,
    /// Only for source, like `line` and `hollow`.
    pub name: Option<String>,
    pub line: Option<u32>,
    pub is_valid: bool,
    pub score: f64,
    pub hollow: Option<bool>,
    pub missing_sections: Vec<&'static str>,
    pub violations: Vec<String>,
    #[serde(skip)]
    pub(crate) sections: Vec<SectionResult>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct SectionResult {
    pub id: usize,
    pub name: &'static str,
    pub present: bool,
    pub valid: bool,
    /// What it adds to the total.
    pub score: f64,
    pub violations: Vec<String>,
    pub value_snippet: String,
}

impl SuiteResult {
    /// `is_whole` says that nothing but these tests can stand in its way.
    pub(crate) fn of(
        mut tests: Vec<TestResult>,
        suite_violations: Vec<String>,
        is_whole: bool,
        paging: Paging,
    ) -> Self {
        let (total_tests, failed_tests) = (tests.len(), tests.iter().filter(|test| !test.is_valid).count());
        let suite_passed = is_whole && failed_tests == 0;
        let average_score = match total_tests {
            0 => f64::from(u8::from(suite_passed)),
            _ => rounded(tests.iter().map(|test| test.score).sum::<f64>() / total_tests as f64),
        };
        tests.sort_by_key(|test| test.is_valid);
        Self {
            suite_passed,
            total_tests,
            passed_tests: total_tests - failed_tests,
            failed_tests,
            average_score,
            suite_violations,
            page: paging.cut(&mut tests),
            test_results: tests,
        }
    }
}

impl Outcome for Validation {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.violation_messages.iter().chain([&self.summary]).try_for_each(|line| writeln!(out, "{line}"))
    }

    fn exit(&self) -> Exit {
        if self.is_valid { Exit::Done } else { Exit::GateFailed }
    }
}
