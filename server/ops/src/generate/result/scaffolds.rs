//! Each generated test, as it is reported: ready, or blocked.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use utf_scaffold::{HOLE, Scaffold};

use super::Generated;
use super::matrix::Matrix;
use crate::validate::TestResult;

#[derive(Default)]
pub struct Scaffolds {
    pub ready: Vec<ReadyTest>,
    pub blocked: Vec<BlockedTest>,
    /// Of both kinds, in order.
    pub results: Vec<TestResult>,
}

#[derive(Serialize, JsonSchema)]
pub struct BlockedTest {
    pub test_id: String,
    pub name: String,
    pub file: String,
    pub line: Option<u32>,
    /// What each hole asks for. With none, the test runs, and only its contract is unfinished.
    pub needs: Vec<String>,
    pub validation_score: f64,
    pub violations: Vec<String>,
    pub soft_recommendations: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct ReadyTest {
    pub test_id: String,
    pub name: String,
    #[serde(flatten)]
    pub sections: BTreeMap<&'static str, String>,
    pub rendered_code: String,
    pub validation_score: f64,
    pub validation_passed: bool,
    pub validation_violations: Vec<String>,
}

impl Scaffolds {
    /// `path` is the file's, as it is shown.
    pub(super) fn add(&mut self, file: &Generated, path: &str, matrix: &mut Matrix) {
        let verdicts: FxHashMap<&str, &TestResult> =
            file.verdicts.iter().filter_map(|verdict| Some((verdict.test_id.as_deref()?, verdict))).collect();
        for test in &file.suite.tests {
            let mut result = verdicts.get(test.id.as_str()).copied().cloned().unwrap_or_default();
            (result.test_index, result.test_id) = (self.results.len(), Some(test.id.clone()));
            result.is_valid &= test.needs.is_empty() && !test.requirements.is_empty();
            if result.is_valid {
                self.ready.push(ReadyTest::of(test, &result));
            } else {
                result.violations = self.blocked.push_mut(BlockedTest::of(test, &result, path)).violations.clone();
            }
            matrix.add(test, result.is_valid);
            self.results.push(result);
        }
    }
}

impl ReadyTest {
    fn of(test: &Scaffold, verdict: &TestResult) -> Self {
        Self {
            test_id: test.id.clone(),
            name: test.name.clone(),
            sections: test.sections.iter().map(|(section, text)| (section.key(), text.clone())).collect(),
            rendered_code: test.code.clone(),
            validation_score: verdict.score,
            validation_passed: true,
            validation_violations: verdict.violations.clone(),
        }
    }
}

impl BlockedTest {
    fn of(test: &Scaffold, verdict: &TestResult, file: &str) -> Self {
        let (soft, mut violations): (Vec<String>, Vec<String>) =
            verdict.violations.iter().cloned().partition(|message| message.starts_with("[Soft]"));
        // What the rules say of a hole only repeats it at more length.
        if !test.needs.is_empty() {
            violations = test.needs.iter().map(|need| format!("{HOLE}: {need}")).collect();
        }
        if test.requirements.is_empty() {
            violations.retain(|message| !message.starts_with("low-score") && !message.contains("REQUIREMENT_MAPPING"));
            violations.push("cite the requirement that it verifies".to_owned());
        }
        Self {
            test_id: test.id.clone(),
            name: test.name.clone(),
            file: file.to_owned(),
            line: verdict.line,
            needs: test.needs.clone(),
            validation_score: verdict.score,
            violations,
            soft_recommendations: soft,
        }
    }
}
