//! The output of `ctest --verbose`, with GoogleTest's own inside it.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use utf_model::{Case, TestOutcome};

use crate::session::{Reader, Tally};
use crate::{CaseResult, Failure, FailureKind, Transcript};

/// Begins the selector of one of CTest's tests that is no case of GoogleTest's.
pub const WHOLE_PROGRAM: &str = "ctest ";

static LINES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    [
        r"^ *Start +(\d+): (.*)$",
        r"^(\d+): ?(.*)$",
        r"^ *\d+/\d+ Test +#(\d+): .*?(?:   |\*\*\*)(Passed|Failed|Skipped|Timeout|Exception|Not Run|\w+ aborted)(.*?) *([\d.]+) sec$",
        r"^(.*)\[ +(RUN|OK|FAILED|SKIPPED|DISABLED) +\] ([^\s,]+\.[^\s,]+)(?:.*?\((\d+) ms\)$)?",
    ]
    .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
});

/// By their numbers, those of CTest's tests that are running.
#[derive(Default)]
pub struct CtestLog(HashMap<String, Program>);

#[derive(Default)]
struct Program {
    name: String,
    /// Of the case that is running, or else since the last one.
    output: Transcript,
    case: Option<String>,
    is_googletest: bool,
    has_failed: bool,
}

impl Reader for CtestLog {
    fn line(&mut self, line: &str, tally: &mut Tally<'_>) {
        tally.output.add(line);
        let [start, output, end, _] = &*LINES;
        if let Some(found) = output.captures(line) {
            self.0.get_mut(&found[1]).into_iter().for_each(|program| program.read(&found[1], &found[2], tally));
        } else if let Some(found) = start.captures(line) {
            let program = Program { name: found[2].to_owned(), ..Program::default() };
            tally.start(found[1].to_owned(), program.whole());
            self.0.insert(found[1].to_owned(), program);
        } else if let Some(found) = end.captures(line) {
            let (program, verdict) = (self.0.remove(&found[1]).unwrap_or_default(), [&found[2], &found[3]].concat());
            program.end(&found[1], &verdict, found[4].parse().ok(), tally);
        }
    }
}

/// Named as in GoogleTest's XML.
fn case_named(whole: &str) -> CaseResult {
    let (suite, name) = whole.split_once('.').unwrap_or_default();
    let case = Case::new(suite.to_owned(), name.to_owned(), TestOutcome::Passed);
    CaseResult { selector: Some(whole.to_owned()), ..case.into() }
}

impl Program {
    fn whole(&self) -> CaseResult {
        let case = Case::new(self.name.clone(), self.name.clone(), TestOutcome::Passed);
        CaseResult { selector: Some(format!("{WHOLE_PROGRAM}{}", self.name)), ..case.into() }
    }

    fn read(&mut self, number: &str, line: &str, tally: &mut Tally<'_>) {
        self.is_googletest |= line.starts_with("[==========]");
        let Some(found) = LINES[3].captures(line) else {
            let is_ctests = ["Test command: ", "Working Directory: ", "Test timeout computed"];
            return if !is_ctests.iter().any(|start| line.starts_with(start)) {
                self.output.add(line)
            };
        };
        let (name, key) = (&found[3], format!("{number} {}", &found[3]));
        let mut result = case_named(name);
        match &found[2] {
            "RUN" => {
                (self.case, self.output) = (Some(name.to_owned()), Transcript::default());
                tally.forget(number);
                return tally.start(key, result);
            }
            // The list at the end repeats the names.
            "OK" | "FAILED" | "SKIPPED" if self.case.take_if(|case| case == name).is_none() => return,
            _ => self.output.add(&found[1]),
        }
        let output = std::mem::take(&mut self.output).text();
        result.case.seconds = found.get(4).and_then(|time| time.as_str().parse().ok()).map(|time: f64| time / 1000.0);
        if &found[2] == "FAILED" {
            let is_thrown = output.contains("exception") && output.contains(" thrown in ");
            let kind = if is_thrown { FailureKind::Exception } else { FailureKind::Assertion };
            let message = output.split_once(": Failure\n").map_or("", |(_, said)| said).to_owned();
            result.fail(Failure { kind, message, trace: output, ..Failure::default() }.completed());
            self.has_failed = true;
        } else if &found[2] != "OK" {
            (result.case.outcome, result.case.message) = (TestOutcome::Skipped, Some(output));
        }
        tally.finish(key, result);
    }

    fn end(self, number: &str, verdict: &str, seconds: Option<f64>, tally: &mut Tally<'_>) {
        tally.forget(number);
        let is_skipped = verdict.starts_with("Skipped") || verdict.contains("(Disabled)");
        let is_fine = verdict.starts_with("Passed") || is_skipped;
        let (key, mut result) = match &self.case {
            Some(case) => (format!("{number} {case}"), case_named(case)),
            None if self.is_googletest && (is_fine || (self.has_failed && verdict.starts_with("Failed"))) => return,
            None => (number.to_owned(), self.whole()),
        };
        result.case.seconds = seconds;
        if self.case.is_some() || !is_fine {
            let kind = match () {
                () if verdict.starts_with("Timeout") => FailureKind::Hang,
                () if verdict.starts_with("Failed") && self.case.is_none() => FailureKind::Exception,
                () => FailureKind::Crash,
            };
            let message = format!("the program ended, and CTest says: {verdict}");
            result.fail(Failure { message, ..Failure::of_text(kind, &self.output.text()) });
        } else if is_skipped {
            result.case.outcome = TestOutcome::Skipped;
        }
        tally.finish(key, result);
    }
}
