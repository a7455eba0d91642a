//! Maven's Surefire and Failsafe, and Gradle.

use utf_model::TestOutcome;

use super::{Counts, Session, groups};
use crate::ProblemKind;

pub fn maven(lines: &[&str], session: &mut Session) {
    for line in lines {
        let [level, text] = groups!(line, r"^\[(INFO|WARNING|WARN|ERROR)\] ?(.*)").unwrap_or(["", line]);
        if let Some([total, failures, errors, skipped]) =
            groups!(text, r"^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$")
        {
            let counts = Counts::of_total(total, &[failures, errors], skipped);
            // They passed on a rerun.
            if counts.failed == 0 {
                session.cases.iter_mut().for_each(|case| case.outcome = TestOutcome::Passed);
            }
            session.close(Some(counts));
        } else if text.trim() == "T E S T S" {
            session.open();
        } else if text.starts_with("Tests run: ") {
            session.carry_on();
            session.end_detail();
        } else if let Some([test, word]) = groups!(text, r"^(\S.*?)(?: --)? +Time elapsed: .* <<< (FAILURE|ERROR)!$") {
            let outcome = if word == "ERROR" { TestOutcome::Errored } else { TestOutcome::Failed };
            let [class, name] = groups!(test, r"^([\w$.]+)\.([a-z_].*)$")
                .or_else(|| groups!(test, r"^([^(]+)\(([\w$]+\.[\w$.]+)\)$").map(|[name, class]| [class, name]))
                .unwrap_or([test, ""]);
            session.case(class, if name.is_empty() { crate::SUITE_FAILURE } else { name }, outcome);
        } else if level.is_empty() {
            session.detail(line);
        } else {
            session.end_detail();
            let is_about_tests = text.contains("There are test failures") || text.contains("There was a timeout");
            let is_problem = (text.starts_with("Failed to execute goal") && !is_about_tests)
                || text.contains(".java:[")
                || text.starts_with("The forked VM terminated");
            if level == "ERROR" && is_problem {
                session.problem(
                    if text.contains("forked VM") { ProblemKind::Crashed } else { ProblemKind::BuildFailed },
                    text,
                );
            } else if text == "No tests to run." {
                session.close(None);
            }
        }
    }
}

/// Unless it is told to log each test, Gradle gives no count when all pass.
pub fn gradle(lines: &[&str], session: &mut Session) {
    let is_gradle = |line: &&str| line.starts_with("> Task :") || line.starts_with("FAILURE: Build ");
    if !lines.iter().any(is_gradle) {
        return;
    }
    for (at, line) in lines.iter().enumerate() {
        if let Some([total, failed, skipped]) =
            groups!(line, r"^(\d+) tests? completed(?:, (\d+) failed)?(?:, (\d+) skipped)?$")
        {
            session.close(Some(Counts::of_total(total, &[failed], skipped)));
        } else if let Some([class, name, word]) = groups!(line, r"^([^\s>].*?) > (.+) (PASSED|FAILED|SKIPPED)$") {
            let outcome = match word {
                "PASSED" => TestOutcome::Passed,
                "FAILED" => TestOutcome::Failed,
                _ => TestOutcome::Skipped,
            };
            session.case(class, name, outcome);
        } else if line.starts_with("BUILD SUCCESSFUL") || line.starts_with("BUILD FAILED") {
            session.close(None);
        } else if let Some([]) = groups!(line, r"^> Task \S*:\w*[tT]est(?: FAILED)?$") {
            // The cases so far are those of a task that passed, and so gave no count.
            if !line.ends_with("FAILED") || !session.cases.iter().any(|case| case.outcome.is_failure()) {
                session.close(None);
            }
            session.carry_on();
        } else if *line == "* What went wrong:" {
            let cause = lines[at + 1..].iter().take(2).copied().collect::<Vec<_>>().join(" ");
            if !cause.contains("There were failing tests") {
                session.problem(ProblemKind::BuildFailed, &cause);
            }
        } else if let Some([error]) = groups!(line, r"^(\S+\.java:\d+: error: .*)") {
            session.problem(ProblemKind::BuildFailed, error);
        } else if line.starts_with(' ') {
            session.detail(line);
        } else {
            session.end_detail();
        }
    }
}
