//! Verdicts as JUnit XML: a suite for each file, and a case for each test, failed if it is blocked.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use rustc_hash::FxHashMap;
use utf_engine::Rule;
use utf_model::Severity;

use crate::check::{CheckReport, FindingRow};

pub fn report(report: &CheckReport) -> Report {
    let mut by_test = FxHashMap::<usize, Vec<&FindingRow>>::default();
    let mut suites = BTreeMap::<&str, Vec<TestCase>>::new();
    for row in &report.findings {
        match row.test_number {
            None if leaves_unjudged(row) => {
                let case = TestCase::new(row.rule.name(), failed(NonSuccessKind::Error, &[row]));
                suites.entry(&row.file).or_default().push(case);
            }
            Some(test) => by_test.entry(test).or_default().push(row),
            None => {}
        }
    }
    for test in &report.tests {
        let (blocking, advice): (Vec<&FindingRow>, Vec<&FindingRow>) =
            by_test.remove(&test.number).unwrap_or_default().into_iter().partition(|row| row.blocks);
        let status = match (test.blocked, test.waived) {
            (true, _) => failed(NonSuccessKind::Failure, &blocking),
            _ if advice.iter().any(|row| leaves_unjudged(row)) => failed(NonSuccessKind::Error, &advice),
            (_, true) => TestCaseStatus::skipped(),
            _ => TestCaseStatus::success(),
        };
        let mut case = TestCase::new(&test.name, status);
        case.set_classname(
            [&*test.file].into_iter().chain(test.suite.iter().map(String::as_str)).collect::<Vec<_>>().join("::"),
        );
        if !advice.is_empty() {
            case.set_system_out(lines(&advice));
        }
        suites.entry(&test.file).or_default().push(case);
    }
    let mut junit = Report::new(crate::OWN_JUNIT_NAMES[1]);
    for (file, cases) in suites {
        let mut suite = TestSuite::new(file);
        suite.add_test_cases(cases);
        junit.add_test_suite(suite);
    }
    junit
}

fn leaves_unjudged(row: &FindingRow) -> bool {
    matches!(row.rule, Rule::UnreadableFile | Rule::SyntaxError) && row.severity > Severity::Note
}

fn failed(kind: NonSuccessKind, rows: &[&FindingRow]) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    if let Some(first) = rows.first() {
        status.set_type(first.rule.name()).set_message(&first.message).set_description(lines(rows));
    }
    status
}

fn lines(rows: &[&FindingRow]) -> String {
    rows.iter()
        .map(|row| format!("{}:{}:{}: {}: {}\n", row.file, row.line, row.column, row.rule.name(), row.message))
        .collect()
}
