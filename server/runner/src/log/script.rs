//! Jest, Vitest and Playwright.

use utf_model::TestOutcome;

use super::{Counts, Session, groups};
use crate::ProblemKind;

/// Names a case as Vitest's own JUnit XML does.
fn record(file: &str, titles: &str, outcome: TestOutcome, session: &mut Session) {
    let case = session.case(file, &titles.replace(" › ", " > "), outcome);
    case.file = Some(file.to_owned());
}

fn outcome_of(mark: &str) -> TestOutcome {
    match mark {
        "✓" | "√" | "ok" => TestOutcome::Passed,
        "✕" | "×" | "✘" | "x" => TestOutcome::Failed,
        _ => TestOutcome::Skipped,
    }
}

pub fn jest(lines: &[&str], session: &mut Session) {
    // With `--verbose`, a file's suites and tests are listed under it as far as the first empty line.
    let (mut file, mut suites, mut in_list, mut in_repeat) = ("", Vec::<&str>::new(), false, false);
    for line in lines {
        if let Some([words]) = groups!(line, r"^Tests: +(.*\d+ total)$") {
            session.close(Some(Counts::in_words(words)));
            (file, in_list, in_repeat) = ("", false, false);
        } else if *line == "Summary of all failing tests" || line.starts_with("Test Suites: ") {
            session.end_detail();
            in_repeat = true;
        } else if let Some([cause]) = groups!(line, r"^(Jest: .*threshold.*)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else if in_repeat {
        } else if let Some([path]) =
            groups!(line, r"^ ?(?:PASS|FAIL) +(?:[^\s>\[]+ +)?([^>\[\s][^>]*\.[cm]?[jt]sx?)(?: \([^)]*\))?$")
                .filter(|[path]| !path.contains(" ["))
        {
            session.carry_on();
            session.end_detail();
            (file, suites, in_list) = (path, Vec::new(), true);
        } else if line.starts_with("No tests found, exiting with code") {
            session.close(None);
        } else if file.is_empty() {
        } else if let Some([title]) = groups!(line, r"^  ● (.+)") {
            in_list = false;
            match title {
                "Console" => session.end_detail(),
                "Test suite failed to run" => record(file, file, TestOutcome::Errored, session),
                _ => record(file, title, TestOutcome::Failed, session),
            }
        } else if let Some([indent, mark, title]) =
            groups!(line, r"^( +)(?:([✓√✕×○✎]) (?:skipped |todo )?)?(.+?)(?: \([\d.]+ m?s\))?$").filter(|_| in_list)
        {
            suites.truncate((indent.len() / 2).saturating_sub(1));
            suites.push(title);
            if !mark.is_empty() {
                record(file, &suites.join(" > "), outcome_of(mark), session);
                session.end_detail();
            }
        } else {
            in_list = false;
            session.detail(line);
        }
    }
}

pub fn vitest(lines: &[&str], session: &mut Session) {
    // Tests that failed with one error are listed together above it.
    let (mut sharing, mut error_start) = (Vec::<[&str; 2]>::new(), 0);
    for (at, line) in lines.iter().enumerate() {
        if let Some([]) = groups!(line, r"^ ?RUN +v\d+\.\d+") {
            session.open();
        } else if let Some([words]) = groups!(line, r"^ +Tests  (no tests|\d+ [a-z].*\(\d+\))$") {
            session.close(Some(Counts::in_words(words)));
        } else if line.starts_with("No test files found, exiting") {
            session.close(None);
        } else if let Some([cause]) = groups!(line, r"^(Vitest caught \d+ unhandled errors?)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else if let Some([cause]) = groups!(line, r"^ERROR: (Coverage for \w+ .* does not meet .*threshold.*)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else if let Some(failed) =
            groups!(line, r"^ FAIL +(?:\|?[^\s>\[]+\|? +)?(\S+\.[cm]?[jt]sx?)(?::\d+)? (?:> (.+)|\[ .* \])$")
        {
            sharing.push(failed);
            error_start = at + 1;
        } else if line.starts_with('⎯') || at + 1 == lines.len() {
            for [file, titles] in sharing.drain(..) {
                match titles {
                    "" => record(file, file, TestOutcome::Errored, session),
                    _ => record(file, titles, TestOutcome::Failed, session),
                }
                for line in &lines[error_start..at] {
                    // A frame is put as Node.js writes it.
                    match groups!(line, r"^ ❯ (?:(\S+) )?(\S+:\d+:\d+)$") {
                        Some(["", place]) => session.detail(&format!("    at {place}")),
                        Some([function, place]) => session.detail(&format!("    at {function} ({place})")),
                        None => session.detail(line),
                    }
                }
            }
        } else if let Some([mark, file, titles]) =
            groups!(line, r"^ +([✓×↓]) (?:\|?[^\s>]+\|? +)?(\S+\.[cm]?[jt]sx?)(?::\d+(?::\d+)?)? > (.+?)(?: \d+ms)?$")
        {
            record(file, titles, outcome_of(mark), session);
        }
    }
}

pub fn playwright(lines: &[&str], session: &mut Session) {
    // The summary has a line for each outcome, with the failed and the flaky tests listed under theirs.
    let (mut summary, mut listed, mut last_error) = (None::<Counts>, TestOutcome::Failed, "");
    for line in lines {
        let test = groups!(
            line,
            r"^ +(?:(\d+\))|(✓|✘|ok|x|-) +\d+)? *(\[[^\]]+\] › )?(\S+\.[cm]?[jt]sx?):\d+:\d+ › (.+?)(?: \(retry #\d+\))?(?: \([\d.]+m?[smh]\))?(?: ─*)?$"
        );
        let words =
            groups!(line, r"^  (\d+ (?:passed|failed|flaky|skipped|interrupted|did not run))(?: \([\d.]+m?[smh]\))?$");
        if let Some([words]) =
            words.filter(|[words]| session.is_open() || words.ends_with("passed") && line.ends_with(')'))
        {
            *summary.get_or_insert_default() += Counts::in_words(words);
            listed = if words.ends_with("flaky") { TestOutcome::Passed } else { TestOutcome::Failed };
            session.end_detail();
        } else if let Some([number, mark, project, file, titles]) = test {
            let outcome = if !mark.is_empty() {
                outcome_of(mark)
            } else if number.is_empty() {
                listed
            } else {
                TestOutcome::Failed
            };
            let project = project.strip_suffix(" › ").map(|name| format!(" {name}")).unwrap_or_default();
            record(file, &format!("{titles}{project}"), outcome, session);
            if number.is_empty() {
                session.end_detail();
            }
        } else if let Some([cause]) = groups!(line, r"^  (\d+ errors? (?:was|were) not a part of any test)") {
            session.problem(ProblemKind::RunnerError, cause);
        } else {
            if summary.is_some() {
                session.close(summary.take());
            }
            if let Some([]) = groups!(line, r"^Running \d+ tests? using \d+ workers?") {
                session.open();
            } else if line.starts_with("Error: No tests found") {
                if !last_error.is_empty() {
                    session.problem(ProblemKind::LoadError, last_error);
                }
                session.close(None);
            } else if let Some([error]) = groups!(line, r"^(\w*Error: .*)") {
                last_error = error;
            } else {
                session.detail(line);
            }
        }
    }
    if summary.is_some() {
        session.close(summary);
    }
}
