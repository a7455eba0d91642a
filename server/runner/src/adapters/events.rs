//! The file that our own reporters, in `reporters/`, append a line of JSON to as each thing happens.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use utf_model::{Case, TestOutcome};

use crate::session::{Reader, Session, Tally};
use crate::{CaseResult, Ending, Failure, ProblemKind, Transcript, without_colours};

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
enum Event {
    Plan { cases: usize },
    Start(Reported),
    Finish(Reported),
    Forget { key: String },
    Problem { kind: ProblemKind, message: String },
    StoppedEarly,
    End,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reported {
    /// A later event with the same key is about the same case.
    key: String,
    classname: String,
    name: String,
    suites: Vec<String>,
    titles: Vec<String>,
    file: Option<PathBuf>,
    line: Option<u32>,
    selector: Option<String>,
    outcome: Option<TestOutcome>,
    flaky: bool,
    /// All its subtests were skipped.
    is_idle: bool,
    seconds: Option<f64>,
    /// Why it was skipped.
    reason: Option<String>,
    failure: Option<Failure>,
    output: String,
}

impl Reported {
    fn keyed(self) -> (String, CaseResult) {
        let case = Case {
            suites: self.suites,
            file: self.file.as_ref().map(|file| file.to_string_lossy().into_owned()),
            line: self.line,
            flaky: self.flaky,
            idle_depth: (self.is_idle && self.outcome == Some(TestOutcome::Passed)).then_some(0),
            seconds: self.seconds,
            message: self.reason,
            ..Case::new(self.classname, self.name, self.outcome.unwrap_or(TestOutcome::Errored))
        };
        let output = Some(Transcript::of(&without_colours(&self.output)).text()).filter(|text| !text.is_empty());
        let mut result =
            CaseResult { titles: self.titles, file: self.file, selector: self.selector, output, failure: None, case };
        if self.failure.is_some() || result.case.outcome.is_failure() {
            result.fail(self.failure.unwrap_or_default().completed());
        }
        (self.key, result)
    }
}

pub struct Events {
    file: BufReader<File>,
    /// The line that is being written.
    line: Vec<u8>,
    pub has_begun: bool,
    pub has_ended: bool,
}

impl Events {
    /// Tells the command's reporter where to write, and what is chosen.
    pub fn of(command: &mut Command, session: &Session<'_>, selection: &serde_json::Value) -> Result<Self> {
        let path = session.scratch_file("events.jsonl", "")?;
        command.env("UTF_EVENTS", &path).env("UTF_SELECTION", session.scratch_file("chosen", &selection.to_string())?);
        Ok(Self { file: BufReader::new(File::open(path)?), line: Vec::new(), has_begun: false, has_ended: false })
    }

    /// A runner that a test made exit, even with 0, has not run the rest.
    pub fn require_end(&self, ending: Ending, session: &mut Session<'_>) {
        if let (Ending::Exited(status), false) = (ending, self.has_ended || session.tally.is_explained()) {
            let has_died = self.has_begun || status.code().is_none();
            let kind = if has_died { ProblemKind::Crashed } else { ProblemKind::RunnerError };
            let name = session.runner.framework.name();
            let message = format!("{name} ended before its run did ({status})\n{}", session.tally.output.text());
            session.tally.problem(kind, &message);
        }
    }
}

impl Reader for Events {
    fn tick(&mut self, tally: &mut Tally<'_>) {
        while self.file.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            self.has_begun = true;
            match serde_json::from_slice(&self.line) {
                Ok(Event::Plan { cases }) => tally.plan(cases),
                Ok(Event::Start(reported)) => {
                    let (key, case) = reported.keyed();
                    tally.start(key, CaseResult { failure: None, ..case });
                }
                Ok(Event::Finish(reported)) => {
                    let (key, result) = reported.keyed();
                    tally.finish(key, result);
                }
                Ok(Event::Problem { kind, message }) => tally.problem(kind, &without_colours(&message)),
                Ok(Event::Forget { key }) => tally.forget(&key),
                Ok(Event::StoppedEarly) => tally.execution.stopped_early = true,
                Ok(Event::End) => {
                    self.has_ended = true;
                    // A runner that bails out after a failure drops the tests that its other workers were in.
                    if tally.is_explained() && tally.execution.problems.is_empty() && !tally.running.is_empty() {
                        tally.running.clear();
                        tally.execution.stopped_early = true;
                    }
                }
                Err(error) => tally.problem(ProblemKind::RunnerError, &format!("a result could not be read: {error}")),
            }
            self.line.clear();
        }
    }
}
