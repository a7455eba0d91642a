//! Single tests, as an editor knows them: chosen by their places, and each with its own result.

use std::path::Path;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use utf_model::{TestKey, TestOutcome};

use super::StoredRun;
use crate::Context;
use crate::ledger::{Entry, Ledger};
use crate::project::relative;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TestResult {
    #[serde(flatten)]
    pub key: TestKey,
    pub line: u32,
    /// The worst of its cases.
    pub outcome: TestOutcome,
    pub seconds: Option<f64>,
    pub message: Option<String>,
    /// The full names, as `get_failures` gives them.
    pub failed_cases: Vec<String>,
}

/// Each place is `FILE:LINE`, the line being that of a test's name.
pub(super) fn tests_at(places: &[String], ledger: &Ledger, context: &Context<'_>) -> Result<Vec<TestKey>> {
    let mut by_place = FxHashMap::<(String, u32), Vec<&TestKey>>::default();
    for entry in &ledger.entries {
        by_place.entry((entry.key.file.clone(), entry.line())).or_default().push(&entry.key);
    }
    let mut tests = Vec::new();
    for place in places {
        let parsed = place.rsplit_once(':').and_then(|(file, line)| Some((file, line.parse::<u32>().ok()?)));
        let (file, line) = parsed.with_context(|| format!("a test is written as FILE:LINE, not `{place}`"))?;
        let file = relative(&context.existing(Path::new(file))?, &context.root);
        let found = by_place.get(&(file, line)).with_context(|| format!("no test's name stands at {place}"))?;
        tests.extend(found.iter().copied().cloned());
    }
    Ok(tests)
}

/// Of the tests that the run gave a result. A pass that is in doubt, or for code that has changed since, is none.
pub(super) fn results(run: &StoredRun, started_at: Timestamp, ledger: &Ledger) -> Vec<TestResult> {
    let mut failed = FxHashMap::<&TestKey, Vec<String>>::default();
    for case in run.cases() {
        case.test.iter().for_each(|key| failed.entry(key).or_default().push(case.full_name()));
    }
    let result = |entry: &Entry| {
        let standing = entry.standing.as_ref().filter(|it| it.written_at == started_at.as_microsecond())?;
        (entry.is_fresh || standing.outcome() != TestOutcome::Passed).then(|| TestResult {
            key: entry.key.clone(),
            line: entry.line(),
            outcome: standing.outcome(),
            seconds: standing.seconds(),
            message: standing.message().map(str::to_owned),
            failed_cases: failed.get(&entry.key).cloned().unwrap_or_default(),
        })
    };
    ledger.entries.iter().filter_map(result).collect()
}
