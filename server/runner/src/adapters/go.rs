//! `go test -json`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::Deserialize;
use utf_model::{Case, TestOutcome};

use super::{Tool, tool_on_path};
use crate::framework::text_of;
use crate::session::{Reader, Session, Tally};
use crate::{CaseResult, Chosen, Ending, Failure, FailureKind, Family, ProblemKind, Transcript};

pub fn tool() -> Result<Tool> {
    tool_on_path("go", "install Go")
}

pub fn run(session: &mut Session<'_>) -> Result<()> {
    // `-run` holds for all packages of a command, so those with the same pattern share one.
    let mut commands = BTreeMap::<Option<String>, Vec<String>>::new();
    for (package, patterns) in packages(session) {
        commands.entry(patterns.map(|patterns| patterns.join("|"))).or_default().push(package);
    }
    for (number, (pattern, packages)) in commands.into_iter().enumerate() {
        let mut command = tool()?.command(session);
        if !session.request.allows_downloads {
            command.env("GOPROXY", "off").env("GONOPROXY", "none");
        }
        command.args(["test", "-json", "-count=1", "-timeout=0"]).args(&session.request.options);
        command.args(crate::coverage::go_options(session.request, number));
        command.args(pattern.map(|pattern| format!("-run={pattern}"))).args(packages);
        let mut stream = Stream::default();
        let ending = session.execute(command, &mut stream)?;
        if !matches!(ending, Ending::Exited(status) if stream.has_left_out_package && status.code() == Some(1)) {
            session.explain(ending, ProblemKind::BuildFailed);
        }
    }
    crate::mark_idle_parents(session.tally.execution.cases.iter_mut().map(|result| &mut result.case));
    session.blame_offline("GOPROXY=off", "go mod download");
    Ok(())
}

/// Each with patterns for its tests, unless all are wanted.
fn packages(session: &Session<'_>) -> BTreeMap<String, Option<Vec<String>>> {
    let chosen = &session.request.chosen;
    let mut packages = BTreeMap::from_iter(chosen.is_empty().then(|| ("./...".to_owned(), None)));
    let mut add = |package: String, patterns: Option<Vec<String>>| {
        let known: &mut Option<Vec<String>> = packages.entry(package).or_insert(Some(Vec::new()));
        *known = known.take().zip(patterns).map(|(known, more)| [known, more].concat());
    };
    for file in chosen {
        for (package, pattern) in file.cases.iter().filter_map(|case| case.split_once(' ')) {
            add(package.to_owned(), Some(vec![pattern.to_owned()]));
        }
        if file.is_whole || !file.tests.is_empty() {
            let folder = file.path.parent().unwrap_or(&file.path);
            // A suite's methods run through some function, which may be in any file.
            let needs_all = file.tests.iter().any(|test| !test.suite.is_empty()) || is_all_chosen(folder, chosen);
            add(session.argument(folder).display().to_string(), (!needs_all).then(|| functions(file)));
        }
    }
    packages.retain(|_, patterns| patterns.as_ref().is_none_or(|patterns| !patterns.is_empty()));
    packages
}

fn is_all_chosen(folder: &Path, chosen: &[Chosen]) -> bool {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut test_files = files.filter(|path| path.to_string_lossy().ends_with("_test.go"));
    test_files.all(|path| chosen.iter().any(|file| file.is_whole && file.path == path))
}

/// All that `go test` runs of a file. Examples and fuzz targets are no tests to `utf check`.
pub fn go_functions(file: &Path) -> Vec<String> {
    static FUNCTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\(").expect("a valid pattern"));
    FUNCTION.captures_iter(&text_of(file)).map(|found| found[1].to_owned()).collect()
}

pub fn functions(file: &Chosen) -> Vec<String> {
    if file.is_whole {
        go_functions(&file.path).iter().map(|name| exactly(name)).collect()
    } else {
        file.tests.iter().map(|test| exactly(&test.name)).collect()
    }
}

fn exactly(test: &str) -> String {
    test.split('/').map(|part| format!("^{}$", regex::escape(part))).collect::<Vec<_>>().join("/")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
    elapsed: Option<f64>,
    failed_build: String,
    import_path: String,
}

#[derive(Default)]
struct Stream {
    /// Of each test that is running, of each package, and of each build.
    outputs: HashMap<String, Transcript>,
    /// For a package or a test, the selector of a test inside it that has failed.
    failed_inside: HashMap<String, String>,
    /// The tests that have printed a verdict of their own.
    concluded: HashSet<String>,
    /// Go fails a named package that build constraints leave empty, though `./...` passes over it.
    has_left_out_package: bool,
}

/// It is the case's selector as well. That of a subtest begins with that of its parent.
fn key(package: &str, test: &str) -> String {
    format!("{package} {}", exactly(test))
}

impl Reader for Stream {
    fn line(&mut self, line: &str, tally: &mut Tally<'_>) {
        let Ok(event) = serde_json::from_str::<Event>(line) else { return tally.output.add(line) };
        let key = if event.test.is_empty() { event.package.clone() } else { key(&event.package, &event.test) };
        let text = event.output.trim_end();
        match (event.action.as_str(), event.test.is_empty()) {
            ("build-output", _) => self.outputs.entry(event.import_path).or_default().add(text),
            ("output", _) => {
                tally.output.add(text);
                if ["--- PASS: ", "--- FAIL: ", "--- SKIP: "].iter().any(|verdict| text.contains(verdict)) {
                    self.concluded.insert(key.clone());
                }
                if !["=== ", "--- "].iter().any(|mark| text.trim_start().starts_with(mark)) {
                    self.outputs.entry(key).or_default().add(text.strip_prefix("    ").unwrap_or(text));
                }
            }
            ("run" | "cont", false) => tally.start(key, result(&event, TestOutcome::Errored)),
            ("pause", false) => tally.forget(&key),
            // If a test ends its process, Go gives it the verdict of the package, which may be a pass.
            ("pass" | "fail", false) if !self.concluded.remove(&key) => self.end_package(&event, tally),
            ("pass" | "fail" | "skip", false) => self.end_test(key, &event, tally),
            ("fail" | "pass", true) => self.end_package(&event, tally),
            _ => {}
        }
    }

    fn overdue(&mut self, _: &Family, tally: &mut Tally<'_>) {
        forget_parents(tally);
    }
}

/// A test is waiting, and not at fault, while one of its subtests runs.
fn forget_parents(tally: &mut Tally<'_>) {
    let keys: Vec<String> = tally.running.keys().cloned().collect();
    tally.running.retain(|key, _| !keys.iter().any(|other| other.starts_with(&format!("{key}/"))));
}

fn result(event: &Event, outcome: TestOutcome) -> CaseResult {
    let case = Case::new(event.package.clone(), event.test.clone(), outcome);
    CaseResult {
        case: Case { suites: vec![event.package.clone()], seconds: event.elapsed, ..case },
        titles: vec![event.test.clone()],
        selector: Some(key(&event.package, &event.test)),
        file: None,
        failure: None,
        output: None,
    }
}

impl Stream {
    fn take_output(&mut self, key: &str) -> String {
        self.outputs.remove(key).unwrap_or_default().text()
    }

    fn end_test(&mut self, key: String, event: &Event, tally: &mut Tally<'_>) {
        let output = self.take_output(&key);
        let mut result = result(event, if event.action == "skip" { TestOutcome::Skipped } else { TestOutcome::Passed });
        if event.action == "skip" {
            result.case.message = Some(output);
        } else if event.action == "fail" {
            let inner = self.failed_inside.remove(&key).filter(|_| output.is_empty());
            let mut failure = Failure::of_text(FailureKind::Assertion, &output);
            if let Some(panic) = output.lines().find(|line| line.starts_with("panic: ")) {
                failure = Failure { message: panic.to_owned(), ..Failure::of_text(FailureKind::Crash, &output) };
            } else if output.is_empty() {
                failure.message =
                    if inner.is_some() { "a subtest failed" } else { "it failed and said nothing" }.to_owned();
            }
            result.fail(failure);
            // A parent's own selector would run the subtests that passed too.
            let selector = inner.unwrap_or_else(|| key.clone());
            let parent = event.test.rsplit_once('/').map(|(parent, _)| self::key(&event.package, parent));
            self.failed_inside.insert(parent.unwrap_or_else(|| event.package.clone()), selector.clone());
            result.selector = Some(selector);
        }
        tally.finish(key, result);
    }

    fn end_package(&mut self, event: &Event, tally: &mut Tally<'_>) {
        let output = self.take_output(&event.package);
        let is_inside = |key: &&String| key.split(' ').next() == Some(&event.package);
        let unfinished: Vec<String> = tally.running.keys().filter(is_inside).cloned().collect();
        for key in &unfinished {
            let trace = format!("{}\n{output}", self.take_output(key));
            let Some(mut result) = tally.running.remove(key) else { continue };
            let message = format!("the process ended during this test: {}", trace.trim().lines().next().unwrap_or(""));
            result.fail(Failure { message, ..Failure::of_text(FailureKind::Crash, &trace) });
            tally.finish(key.clone(), result);
        }
        if event.action == "pass" || !unfinished.is_empty() || self.failed_inside.contains_key(&event.package) {
            return;
        }
        if output.ends_with("[build failed]") || output.ends_with("[setup failed]") {
            // Before Go 1.24, the compiler's messages are plain lines.
            let said = self.outputs.get(&event.failed_build).unwrap_or(&tally.output).text();
            if output.contains(&format!("package {}: build constraints exclude all Go files", event.package)) {
                self.has_left_out_package = true;
            } else {
                tally.problem(ProblemKind::BuildFailed, &format!("{said}\n{output}"));
            }
        } else {
            tally.problem(ProblemKind::Crashed, &output);
        }
    }
}
