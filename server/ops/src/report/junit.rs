//! The report as JUnit XML. A case fails if its test is failing or blocked, and passes only if it is verified.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use utf_engine::contract::Section;

use super::document::{Document, TestCard};
use crate::ledger::Status;
use crate::style::visible;

const CLASS: &str = "utf.contract";

pub fn write(document: &Document<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut suite = TestSuite::new("contract_suite");
    suite.add_test_cases(document.tests.iter().map(case));
    suite.add_test_cases(document.unread.iter().map(|(file, reason)| unread_case(file, reason)));
    let mut report = Report::new(crate::OWN_JUNIT_NAMES[0]);
    report.add_test_suite(suite);
    report.serialize(out).map_err(io::Error::other)
}

/// Otherwise a file's tests would drop out of the report without a trace.
fn unread_case(file: &str, reason: &str) -> TestCase {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_type("unread").set_message(visible(reason));
    let mut case = TestCase::new(visible(file), status);
    case.set_classname(CLASS);
    case
}

fn case(test: &TestCard<'_>) -> TestCase {
    let mut status = match test.status {
        Status::Verified => TestCaseStatus::success(),
        Status::Stale | Status::NotRun => TestCaseStatus::skipped(),
        Status::Failing | Status::Blocked | Status::Uncovered => TestCaseStatus::non_success(NonSuccessKind::Failure),
    };
    let message = match test.status {
        Status::Failing => test.exec_output.clone().unwrap_or_else(|| "the test failed".to_owned()),
        Status::Blocked => test.violations.join("\n"),
        Status::Stale => "its last result is for earlier code or an earlier requirement".to_owned(),
        _ => "it has not run".to_owned(),
    };
    // An attribute cannot keep line breaks.
    let message = visible(&message);
    status.set_type(test.status.name()).set_message(message.lines().next().unwrap_or_default());
    status.set_description(format!("{}:{}: {message}", visible(test.file), test.line));

    let mut case = TestCase::new(visible(&test.test_id), status);
    case.set_classname(CLASS);
    case.time = test.exec_duration_s.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    case.add_property(("utf.contract_score", test.contract_score.to_string().as_str()));
    case.add_property(("utf.blocked", test.is_blocked.to_string().as_str()));
    for section in Section::ALL {
        case.add_property((
            format!("utf.section.{}", section.key()).as_str(),
            test.section_scores[&section].to_string().as_str(),
        ));
    }
    case.add_property(("utf.gaps", &*visible(&test.gaps)));
    case.add_property(("utf.exec_status", test.exec_status.unwrap_or("not_run")));
    case
}
