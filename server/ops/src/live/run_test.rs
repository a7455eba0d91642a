//! The Run lens: one test, through `run_tests`.

use anyhow::Result;
use utf_model::{Severity, TestOutcome};

use super::Notice;
use super::errands::{Errand, Subject};
use crate::run::{RunOutcome, RunTests};
use crate::style::printable;
use crate::{Context, Operation};

pub(super) const RUN: Errand = Errand { doing: "Running", title: "Run this test", work: run };

fn run(Subject { key, line }: &Subject, context: &Context<'_>) -> Result<Notice> {
    let tests = vec![format!("{}:{line}", key.file)];
    let summary = RunTests { tests, per_test: true, ..RunTests::default() }.run(context)?;
    let result = summary.per_test.iter().flatten().find(|result| result.key == *key);
    let said = result.and_then(|result| result.message.as_deref()?.lines().next());
    let problem = summary.problems.first().map(|problem| problem.message.as_str());
    let (severity, verb, cause) = match (summary.outcome, result.map(|result| result.outcome)) {
        (RunOutcome::Passed, Some(TestOutcome::Passed)) => (Severity::Note, "passed", None),
        (RunOutcome::TimedOut, _) => (Severity::Warning, "ran out of time", None),
        (_, Some(outcome)) if outcome.is_failure() => (Severity::Warning, "failed", said),
        (RunOutcome::NoTests, Some(TestOutcome::Skipped)) => (Severity::Note, "was skipped", said),
        _ => {
            let cause = match () {
                () if summary.stale > 0 => "files changed while it ran",
                () if summary.failed > 0 => "`utf runs failures` says what failed",
                () => "its runner did not run it",
            };
            (Severity::Warning, "has no result", problem.or(Some(cause)))
        }
    };
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    Ok(Notice { severity, message: printable(&format!("{} {verb}{cause}", key.name)) })
}
