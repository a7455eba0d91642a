//! A run as JUnit XML, which `import` reads on another machine.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use utf_model::{Case, TestOutcome};
use utf_runner::SUITE_FAILURE;

use super::Finished;
use crate::Context;
use crate::project::relative;
use crate::style::visible;
use crate::text_file::{TextFile, write_atomically};

/// It replaces an earlier report, and no other file.
pub(super) fn destination(given: &Path, context: &Context<'_>) -> Result<PathBuf> {
    let path = context.working_dir.join(given);
    context.confine(&path)?;
    let is_report = || {
        let is_empty = TextFile::read(&path).is_ok_and(|file| file.text.is_empty());
        is_empty
            || std::fs::File::open(&path)
                .is_ok_and(|it| utf_runner::read_junit(std::io::BufReader::new(it), drop).is_ok())
    };
    anyhow::ensure!(!path.exists() || is_report(), "{} is no JUnit report, and was left as it is", given.display());
    Ok(path)
}

pub(super) fn write(finished: &Finished, path: &Path, root: &Path) -> Result<()> {
    // The time makes its bytes differ from those of an equal run, which `import` would take for a copy.
    let mut report = Report::new(format!("utf run {}", finished.started_at));
    for execution in finished.parts.iter().map(|part| &part.execution) {
        let late = execution.timed_out.then_some("the run timed out");
        let faults =
            execution.problems.iter().map(|problem| problem.message.as_str()).chain(late).map(|message| Case {
                message: Some(message.to_owned()),
                ..Case::new(String::new(), SUITE_FAILURE.to_owned(), TestOutcome::Errored)
            });
        let cases: Vec<Case> = execution.cases.iter().map(|result| result.case.clone()).chain(faults).collect();
        for cases in cases.chunk_by(|a, b| a.suites == b.suites) {
            let mut suite = TestSuite::new(cases[0].suites.last().map_or("", String::as_str));
            suite.add_test_cases(cases.iter().map(|case| test_case(case, root)));
            report.add_test_suite(suite);
        }
    }
    path.parent().map(std::fs::create_dir_all).transpose()?;
    write_atomically(path, report.to_string()?.as_bytes())
}

fn test_case(case: &Case, root: &Path) -> TestCase {
    let mut status = match case.outcome {
        TestOutcome::Passed => TestCaseStatus::success(),
        TestOutcome::Skipped => TestCaseStatus::skipped(),
        TestOutcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        TestOutcome::Errored => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    case.message.iter().for_each(|message| _ = status.set_description(visible(message).into_owned()));
    let mut written = TestCase::new(case.name.as_str(), status);
    written.set_classname(case.classname.as_str());
    written.time = case.seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let file = case.file.as_ref().map(|file| ("file", relative(&root.join(file), root)));
    let idle = (case.idle_depth == Some(0)).then(|| ("subtests", "skipped".to_owned()));
    for (name, value) in file.into_iter().chain(case.line.map(|line| ("line", line.to_string()))).chain(idle) {
        written.extra.insert(name.into(), value.into());
    }
    written
}
