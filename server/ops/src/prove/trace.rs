//! What pytest's plugin saw each test run, before anything was instrumented.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Deserialize;
use utf_model::FileCoverage;

use super::rig::Ran;
use crate::project::relative;

/// Its first line, its last, and the name of its function, if it is in one.
type Statement = (u32, u32, String);

/// Files are named from the root.
#[derive(Default)]
pub struct Trace {
    lines: BTreeMap<usize, BTreeMap<String, BTreeSet<u32>>>,
    statements: BTreeMap<String, Vec<Statement>>,
    /// The file and first line of each function that a test ran: what it calls, and then what its fixtures do.
    calls: BTreeMap<usize, Vec<(String, u32)>>,
    /// Under no test are the files that were opened on import.
    opened: BTreeMap<Option<usize>, BTreeSet<String>>,
}

/// What one process wrote.
#[derive(Deserialize)]
struct Written {
    tests: BTreeMap<String, BTreeMap<String, Vec<u32>>>,
    statements: BTreeMap<String, Vec<Statement>>,
    calls: BTreeMap<String, Vec<(String, u32)>>,
    opened: BTreeMap<String, Vec<String>>,
}

impl Trace {
    pub fn add(&mut self, ran: &Ran, root: &Path) {
        let name = |path: String| relative(Path::new(&path), root);
        for written in ran.log.lines().filter_map(|line| serde_json::from_str::<Written>(line).ok()) {
            self.statements.extend(written.statements.into_iter().map(|(path, statements)| (name(path), statements)));
            for (test, files) in
                written.tests.into_iter().filter_map(|(case, files)| Some((*ran.cases.get(&case)?, files)))
            {
                let known = self.lines.entry(test).or_default();
                files.into_iter().for_each(|(path, lines)| known.entry(name(path)).or_default().extend(lines));
            }
            for (test, calls) in written.calls.into_iter().filter_map(|(case, it)| Some((*ran.cases.get(&case)?, it))) {
                self.calls.entry(test).or_default().extend(calls.into_iter().map(|(path, line)| (name(path), line)));
            }
            for (case, paths) in written.opened {
                self.opened.entry(ran.cases.get(&case).copied()).or_default().extend(paths.into_iter().map(name));
            }
        }
    }

    pub fn files_of(&self, test: usize) -> impl Iterator<Item = &String> {
        self.lines.get(&test).into_iter().flat_map(BTreeMap::keys)
    }

    pub fn calls_of(&self, test: usize) -> impl Iterator<Item = &(String, u32)> {
        self.calls.get(&test).into_iter().flatten()
    }

    pub fn opened_by(&self, test: usize) -> impl Iterator<Item = &String> {
        [Some(test), None].into_iter().filter_map(|test| self.opened.get(&test)).flatten()
    }

    pub fn coverage_of(&self, test: usize) -> impl Iterator<Item = FileCoverage> {
        let files = self.lines.get(&test).into_iter().flatten();
        files.filter_map(|(file, lines)| Some(coverage(file, self.statements.get(file)?, lines)))
    }
}

fn coverage(file: &str, statements: &[Statement], lines: &BTreeSet<u32>) -> FileCoverage {
    let holder = |line: &u32| statements.iter().rposition(|(first, last, _)| (first..=last).contains(&line));
    let run: BTreeSet<usize> = lines.iter().filter_map(holder).collect();
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for (index, (.., function)) in statements.iter().enumerate() {
        let (hit, all) = counts.entry(function).or_default();
        (*hit, *all) = (*hit + usize::from(run.contains(&index)), *all + 1);
    }
    let on_import = counts.remove("").unwrap_or_default().1;
    counts.retain(|_, (hit, _)| *hit > 0);
    let hit: usize = counts.values().map(|(hit, _)| hit).sum();
    let percent = |part: usize, all: usize| 100.0 * part as f64 / all.max(1) as f64;
    FileCoverage {
        file: file.to_owned(),
        whole: percent(hit + on_import, statements.len()),
        without_import: percent(hit, statements.len()),
        functions: counts.into_iter().map(|(name, (hit, all))| (name.to_owned(), percent(hit, all))).collect(),
    }
}
