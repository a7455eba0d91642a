//! A run by file, in the shape that Universal Test Framework 1.0.3 gave.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use utf_model::TestOutcome;
use utf_runner::shortened;

use super::{CaseRecord, StoredRun};
use crate::Paging;
use crate::ledger::{Ledger, rounded};
use crate::style::{github_property, github_text};

const MOST_DETAILS: usize = 5;
const DETAIL_BYTES: usize = 120;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PerFile {
    pub project_id: String,
    pub summary: FileCounts,
    /// Those that failed come first.
    pub results: Vec<FileResult>,
    /// GitHub's workflow commands, one for each file in `results` that failed.
    pub ci_annotations: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FileCounts {
    pub total_files: usize,
    pub passed: usize,
    pub failed: usize,
    /// From 0 to 100.
    pub success_rate: f64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct FileResult {
    pub test_file: String,
    pub adapter: &'static str,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub duration_seconds: f64,
    pub success: bool,
    pub error_details: Vec<String>,
}

impl PerFile {
    pub(super) fn of(run: &StoredRun, ledger: &Ledger, paging: Paging) -> Self {
        let named = run.details.selection.paths.iter().filter(|path| run.root.join(path).is_file());
        let mut files: BTreeMap<&str, Vec<&CaseRecord>> = named.map(|file| (file.as_str(), Vec::new())).collect();
        for case in run.cases() {
            case.file.iter().for_each(|file| files.entry(file).or_default().push(case));
        }
        let mut results: Vec<FileResult> = files.iter().map(|(file, cases)| FileResult::of(file, cases, run)).collect();
        results.sort_by_key(|result| result.success);
        let (total_files, passed) = (results.len(), results.iter().filter(|result| result.success).count());
        let success_rate = rounded(100.0 * passed as f64 / total_files.max(1) as f64);
        paging.cut(&mut results);
        let annotation = |result: &FileResult| {
            let mut places = files[result.test_file.as_str()].iter().filter_map(|case| case.source_context.as_ref());
            let line = places.find(|place| place.test_file == result.test_file).map_or(1, |place| place.test_line);
            let (file, message) = (github_property(&result.test_file), github_text(result.error_details.first()?));
            Some(format!("::error file={file},line={line}::{message}"))
        };
        Self {
            project_id: ledger.project_id(),
            summary: FileCounts { total_files, passed, failed: total_files - passed, success_rate },
            ci_annotations: results.iter().filter_map(annotation).collect(),
            results,
        }
    }
}

impl FileResult {
    fn of(file: &str, cases: &[&CaseRecord], run: &StoredRun) -> Self {
        let count = |status| cases.iter().filter(|case| case.status == status).count();
        let (passed, failed, errors) =
            (count(TestOutcome::Passed), count(TestOutcome::Failed), count(TestOutcome::Errored));
        let part = run.details.parts.get(cases.first().map_or(0, |case| case.part));
        let causes = cases.iter().filter_map(|case| {
            let message = case.failure.as_ref()?.message.lines().next().unwrap_or_default();
            Some(format!("{}: {message}", case.titles.last().map_or(file, String::as_str)))
        });
        let problems = run.summary.problems.iter().filter(|_| cases.is_empty()).map(|problem| problem.message.clone());
        Self {
            test_file: file.to_owned(),
            adapter: part.and_then(|part| part.framework).map_or("none", |framework| framework.name()),
            passed,
            failed,
            errors,
            duration_seconds: rounded(cases.iter().filter_map(|case| case.seconds).fold(0.0, |sum, more| sum + more)),
            success: passed > 0 && failed + errors == 0 && part.is_some_and(|part| !part.needs_all),
            error_details: causes.chain(problems).take(MOST_DETAILS).map(|it| shortened(&it, DETAIL_BYTES)).collect(),
        }
    }
}
