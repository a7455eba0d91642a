//! What came of sabotaging the code under one test.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProofVerdict {
    Proven,
    Unproven,
    Inconclusive,
}

impl ProofVerdict {
    pub fn name(self) -> &'static str {
        ["proven", "unproven", "inconclusive"][self as usize]
    }
}

// In the order in which they are tried on one function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SabotageKind {
    WrongValue,
    DropBody,
    EmptyValue,
    WrongField,
    FlipCondition,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sabotage {
    pub kind: SabotageKind,
    pub function: String,
    pub file: String,
    pub line: u32,
    /// What the function was made to do.
    pub change: String,
}

impl fmt::Display for Sabotage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {} ({}:{})", self.function, self.change, self.file, self.line)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Evidence {
    pub verdict: ProofVerdict,
    pub reason: String,
    /// The sabotage that made an assertion fail.
    pub caught: Option<Sabotage>,
    /// What that assertion said.
    pub failure: Option<String>,
    /// The nearest of the sabotages that the test passed through.
    pub missed: Vec<Sabotage>,
    pub missed_count: usize,
    /// How many sabotages ended the test in some other way than by an assertion.
    pub crashed_count: usize,
}

impl Evidence {
    pub fn inconclusive(reason: impl Into<String>) -> Self {
        Self {
            verdict: ProofVerdict::Inconclusive,
            reason: reason.into(),
            caught: None,
            failure: None,
            missed: Vec::new(),
            missed_count: 0,
            crashed_count: 0,
        }
    }
}

/// The evidence, with the code that it holds for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Proof {
    pub evidence: Evidence,
    /// A hash of the test and the shared code of its file.
    pub declaration: u64,
    /// Each file that it may have reached or been helped by, with a hash.
    pub rests_on: Vec<(String, u64)>,
    /// What those and the test import or read besides: constants, types and data count, though no function of theirs ran.
    #[serde(default)]
    pub imported: Vec<(String, u64)>,
    /// Empty where lines were not measured.
    pub coverage: Vec<FileCoverage>,
}

/// The share of one file's statements that one test runs, in percent.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FileCoverage {
    pub file: String,
    /// With the statements that importing the file runs.
    pub whole: f64,
    pub without_import: f64,
    /// Of each function that it reaches.
    pub functions: Vec<(String, f64)>,
}
