//! GoogleTest's programs, and CTest.

use utf_model::TestOutcome;

use super::{Counts, Session, groups};
use crate::ProblemKind;

fn record(test: &str, outcome: TestOutcome, session: &mut Session) {
    let (suite, name) = test.split_once('.').unwrap_or(("", test));
    session.case(suite, name, outcome);
}

fn is_ctest_result(line: &str) -> Option<[&str; 2]> {
    groups!(line, r"^ *\d+/\d+ Test +#\d+: (.+?) \.*(?:\*\*\*| +)?([A-Z].*?) +[\d.]+ sec$")
}

pub fn ctest(lines: &[&str], session: &mut Session) {
    for line in lines {
        if let Some([test, result]) = is_ctest_result(line) {
            let outcome = match result {
                "Passed" => TestOutcome::Passed,
                "Skipped" | "Not Run (Disabled)" => TestOutcome::Skipped,
                _ if result.starts_with("Failed") => TestOutcome::Failed,
                _ => TestOutcome::Errored,
            };
            record(test, outcome, session);
            if outcome == TestOutcome::Errored {
                session.detail(result);
            }
        } else if line.starts_with("Test project ") {
            session.open();
        } else if let Some([failed, total]) =
            groups!(line, r"^\d+% tests passed(?:, (\d+) tests failed)? out of (\d+)$")
        {
            // The log may have lost its head. CTest's own total takes a skipped test for one that passed.
            let skipped = session.cases.iter().filter(|case| case.outcome == TestOutcome::Skipped).count();
            let summary = Counts::of_total(total, &[failed], &skipped.to_string());
            let is_whole = session.cases.len() >= summary.passed + summary.failed + summary.skipped;
            session.close((!is_whole).then_some(summary));
        } else if line.starts_with("No tests were found!!!") {
            session.close(None);
        } else if let Some([]) =
            groups!(line, r"^(?: +Start +\d+: |\[[ =A-Z-]{10}\] |Running main\(\)|Note: Google Test| *\d+ FAILED TEST)")
        {
        } else {
            session.detail(line);
        }
    }
}

pub fn googletest(lines: &[&str], session: &mut Session) {
    let mut in_ctest = false;
    for line in lines {
        // CTest counts the programs that it starts.
        in_ctest = (in_ctest || is_ctest_result(line).is_some()) && !line.contains("% tests passed");
        if in_ctest {
        } else if let Some([]) = groups!(line, r"^\[=+\] Running \d+ tests? from") {
            session.open();
        } else if let Some([]) = groups!(line, r"^\[=+\] \d+ tests? from .* ran\.") {
            session.close(None);
        } else if let Some([test]) = groups!(line, r"^\[ RUN +\] (\S+)$") {
            // Until it is heard of again: a crash leaves a test without a last line.
            record(test, TestOutcome::Errored, session);
        } else if let Some([word, test]) = groups!(line, r"\[ +(OK|FAILED|SKIPPED) +\] ([^\s,]+).* \(\d+ ms\)$") {
            let outcome = match word {
                "OK" => TestOutcome::Passed,
                "FAILED" => TestOutcome::Failed,
                _ => TestOutcome::Skipped,
            };
            record(test, outcome, session);
            session.end_detail();
        } else if let Some([cause]) = groups!(line, r"^\[  FAILED  \] (\S+: SetUpTestSuite or TearDownTestSuite)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else {
            session.detail(line);
        }
    }
}
