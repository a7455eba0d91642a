//! The chosen tests that a run gave no result.
//!
//! A runner's configuration may leave out some of a file or a folder, and that is only told. If it leaves out a test
//! that was asked for, or all of a path that was, the run is incomplete.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::{Collects, Library};
use utf_model::TestKey;
use utf_runner::{CaseResult, Framework, Problem, ProblemKind};

use super::runners::{absolute, is_data};
use super::{Finished, Part, Runners, title};
use crate::ledger::Ledger;
use crate::project::Project;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NotRun {
    pub count: usize,
    pub first: String,
}

pub(super) struct Unheard<'a> {
    tests: Vec<&'a TestKey>,
    /// Those of the tests and paths that were asked for by name.
    asked: Vec<String>,
}

impl<'a> Unheard<'a> {
    /// `positions` has the test of each of the run's cases.
    pub fn of(run: &Finished, positions: &[Option<usize>], ledger: &'a Ledger) -> Self {
        let (selection, project) = (&run.selection, &*ledger.project);
        let ran: FxHashSet<&TestKey> = positions.iter().flatten().map(|at| &ledger.entries[*at].key).collect();
        let results = || run.results().map(|(part, result)| (&run.parts[part], result));
        let strays = Strays::of(results().zip(positions).filter(|(_, test)| test.is_none()).map(|(it, _)| it), ledger);
        let named: FxHashSet<&TestKey> = selection.tests.iter().collect();
        let pattern = selection.name_pattern.as_deref().and_then(|pattern| Regex::new(pattern).ok());
        let fits =
            |key: &TestKey| pattern.as_ref().is_none_or(|pattern| pattern.is_match(&title(&key.suite, &key.name, " ")));

        let mut heard_files: BTreeSet<String> = ran.iter().map(|key| key.file.clone()).collect();
        let mut tests: Vec<&TestKey> = Vec::new();
        for entries in ledger.entries.chunk_by(|a, b| a.key.file == b.key.file) {
            let file = &entries[0].key.file;
            let is_whole = selection.covers(file) && (!is_data(file) || !selection.covers(""));
            let chosen = entries.iter().map(|entry| &entry.key).filter(|key| is_whole || named.contains(key));
            for key in chosen.filter(|key| !ran.contains(key) && fits(key)) {
                if strays.may_be(key) {
                    heard_files.insert(file.clone());
                } else {
                    tests.push(key);
                }
            }
        }
        let paths = || selection.paths.iter().filter(|path| !path.is_empty() && !selection.are_paths_derived);
        let is_unlisted = |file: &&String| {
            pattern.is_none() && has_tests(project, file) && ledger.entries.iter().all(|entry| entry.key.file != **file)
        };
        let unlisted: Vec<&String> = paths().filter(is_unlisted).collect();
        if tests.is_empty() && unlisted.is_empty() {
            return Self { tests, asked: Vec::new() };
        }

        // `--framework` and a rerun leave out whole runners on purpose.
        let runners = Runners::of(project);
        let was_due = |file: &str| match runners.owner(file, selection.framework) {
            Some(runner) => run.parts.iter().any(|part| {
                let folder = part.folder.as_ref().map(|folder| absolute(project, folder));
                part.framework == Some(runner.framework) && folder.as_ref() == Some(&runner.folder)
            }),
            None => selection.framework.is_none(),
        };
        let by_file = tests.chunk_by(|a, b| a.file == b.file).filter(|tests| was_due(&tests[0].file));
        let tests: Vec<&TestKey> = by_file.flatten().copied().collect();

        let run_from: BTreeSet<&Path> = results().filter_map(|(_, result)| result.file.as_deref()).collect();
        heard_files.extend(run_from.into_iter().map(|file| project.name_of(file)));
        let unlisted = unlisted.into_iter().filter(|file| was_due(file));
        let silent_files: BTreeSet<&String> = tests.iter().map(|key| &key.file).chain(unlisted).collect();
        let is_silent = |path: &&String| {
            let is_inside = |file: &String| Path::new(file).starts_with(path);
            silent_files.iter().any(|file| is_inside(file)) && !heard_files.iter().any(is_inside)
        };
        let single = tests.iter().filter(|key| named.contains(**key)).map(|key| full_name(key));
        Self { asked: paths().filter(is_silent).cloned().chain(single).collect(), tests }
    }

    pub fn in_short(&self) -> Option<NotRun> {
        let first = utf_runner::shortened(&full_name(self.tests.first()?), 100);
        Some(NotRun { count: self.tests.len(), first })
    }

    /// Where nothing else that went wrong accounts for what is missing.
    pub fn problems(&self, parts: &[Part]) -> Vec<Problem> {
        let has_failed = parts.iter().flat_map(|part| &part.execution.cases).any(|case| case.failure.is_some());
        let messages: Vec<String> = match () {
            () if parts.iter().any(|part| part.execution.timed_out || !part.execution.problems.is_empty()) => {
                Vec::new()
            }
            () if parts.iter().any(Part::is_cut_short) => {
                Vec::from_iter((!has_failed).then(|| "a runner stopped before all its tests had run".to_owned()))
            }
            () if parts.iter().any(Part::has_unloaded_file) => Vec::new(),
            () => self.asked.iter().map(|name| format!("{name} did not run: {}", cause(name))).collect(),
        };
        messages.into_iter().map(|message| Problem { kind: ProblemKind::NotRun, message }).collect()
    }
}

/// For a file whose name is no test file's. What is indented may be a helper's, and run from some other file.
fn has_tests(project: &Project, file: &str) -> bool {
    let starts = ["def test", "async def test", "it(", "it.", "test(", "test.", "describe(", "describe."];
    let declares = |line: &str| starts.iter().any(|start| line.starts_with(start));
    project.collects(file) == Collects::Nothing
        && project.outline(file).is_some_and(|outline| !outline.tests.is_empty())
        && project.text(file).is_ok_and(|text| text.lines().any(declares))
}

fn cause(name: &str) -> &'static str {
    match name.contains("_test.go") {
        true => "a build constraint leaves it out; give tags as in GOFLAGS=-tags=integration",
        false => "its runner's configuration leaves it out, or it has no runner",
    }
}

/// As [`super::CaseRecord::full_name`] would give it.
fn full_name(key: &TestKey) -> String {
    format!("{} > {}", key.file, title(&key.suite, &key.name, " > "))
}

/// The cases that landed on no test. A test that one of them may belong to is not said to have been left out.
#[derive(Default)]
struct Strays {
    files: FxHashSet<String>,
    /// The words in the names of those whose runner tells no file.
    words: FxHashSet<String>,
    /// CTest ran a program that named no cases.
    has_program: bool,
}

impl Strays {
    fn of<'r>(results: impl Iterator<Item = (&'r Part, &'r CaseResult)>, ledger: &Ledger) -> Self {
        let mut strays = Self::default();
        for (part, CaseResult { case, file, .. }) in results {
            strays.has_program |= part.framework == Some(Framework::Ctest) && case.classname == case.name;
            match file {
                Some(file) => drop(strays.files.insert(ledger.project.name_of(file))),
                None => {
                    let names = [&case.classname, &case.name].into_iter().chain(&case.suites);
                    let words = names.flat_map(|name| name.split(|it: char| !it.is_alphanumeric() && it != '_'));
                    strays.words.extend(words.map(str::to_owned));
                }
            }
        }
        strays
    }

    fn may_be(&self, key: &TestKey) -> bool {
        let is_cpp = || crate::matching::language_of(&key.file) == Some(utf_engine::Language::Cpp);
        self.files.contains(&key.file)
            || key.suite.iter().chain([&key.name]).any(|name| self.words.contains(name))
            || (self.has_program && is_cpp())
    }
}
