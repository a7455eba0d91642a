//! Runs the tests twice with no sabotage, to see that they pass and what they reach.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use utf_engine::Language;
use utf_model::Evidence;
use utf_runner::Framework;

use super::armed::{Armed, SiteId};
use super::rig::{Fate, Mode, Ran, Rig};
use super::scout::Scouting;
use super::trace::Trace;
use crate::ledger::Bases;
use crate::matching::language_of;
use crate::run::reads;

pub const OUT_OF_TIME: &str =
    "the time was up before it had a verdict; prove again to go on, or give a longer --timeout";
const MOST_BUILDS: usize = 8;

#[derive(Default)]
pub struct Baseline {
    /// The tests that cannot be proved, with the reason.
    pub refused: BTreeMap<usize, Evidence>,
    pub reaches: BTreeMap<usize, Reach>,
    /// The sets of tests that have passed together.
    pub sound_batches: BTreeSet<Vec<usize>>,
    pub trace: Trace,
    pub scouting: Scouting,
    pub first_time: Duration,
    /// The longest that a run took once all was built.
    pub usual_time: Duration,
}

pub struct Reach {
    /// In the order in which they ran.
    pub sites: Vec<SiteId>,
    /// Those that only an import ran, where that can be told.
    pub on_import: Vec<SiteId>,
    pub precision: Precision,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// All that the tests of its file reach.
    OfFile,
    /// Its own, but what an earlier test left in a cache or a fixture is missing.
    AmongOthers,
    Alone,
}

impl Baseline {
    /// Arms the rig.
    pub fn of_first_run(rig: &mut Rig<'_>, tests: &[usize], bases: &Bases<'_>) -> Result<Self> {
        let mut baseline = Self::default();
        let is_python = rig.runner.framework == Framework::Pytest;
        rig.progress.stage("Running the tests", 0);
        let first = if is_python { baseline.trace_and_arm(rig, tests, bases)? } else { arm_and_build(rig, tests)? };
        baseline.first_time = first.iter().map(|ran| ran.took).sum();
        baseline.scouting.usual_time = baseline.first_time;
        baseline.keep_passing(tests, &first, "it fails already");
        Ok(baseline)
    }

    /// For those that passed the first.
    pub fn add_second_run(&mut self, rig: &Rig<'_>, passing: &[usize]) -> Result<()> {
        let is_python = rig.runner.framework == Framework::Pytest;
        let file_of = |test: &usize| &rig.ledger.entries[*test].key.file;
        let batches: Vec<&[usize]> = passing.chunk_by(|a, b| is_python || file_of(a) == file_of(b)).collect();
        let runs = rig.side_by_side(&batches, |lane, batch| run_all(rig, lane, batch, Mode::Reach))?;
        for (batch, runs) in batches.into_iter().zip(runs) {
            let passing = self.keep_passing(batch, &runs, "it is flaky: it passed once and then failed");
            for ran in &runs {
                self.usual_time = self.usual_time.max(ran.took);
                if is_python {
                    self.scouting.cases.extend(ran.cases.clone());
                    self.scouting.run_by_import.extend(visits(ran).filter(|it| it.1.is_empty()).map(|it| it.0));
                }
                let mut own = if is_python { sites_by_test(ran) } else { BTreeMap::new() };
                for test in passing.iter().filter(|test| ran.fates.contains_key(test)) {
                    let reach = match batch {
                        [_] => Reach::alone(ran, is_python),
                        _ if is_python => Reach::of(own.remove(test).unwrap_or_default(), Precision::AmongOthers),
                        _ => Reach { precision: Precision::OfFile, ..Reach::alone(ran, false) },
                    };
                    self.reaches.insert(*test, reach);
                }
            }
            if passing == batch {
                self.sound_batches.insert(passing);
            }
        }
        self.scouting.usual_time = self.usual_time;
        Ok(())
    }

    /// Python loses its bytecode for each file that is instrumented, so only those that are needed are.
    fn trace_and_arm(&mut self, rig: &mut Rig<'_>, tests: &[usize], bases: &Bases<'_>) -> Result<Vec<Ran>> {
        let entries = || tests.iter().map(|test| &rig.ledger.entries[*test]);
        let runs =
            run_all(rig, 0, tests, Mode::Trace { lines: entries().any(|entry| entry.test().contract.is_some()) })?;
        for ran in &runs {
            self.trace.add(ran, &rig.lane(0)?.root);
            self.scouting.cases.extend(ran.cases.clone());
        }
        let mut files: BTreeSet<String> = tests.iter().flat_map(|test| self.trace.files_of(*test)).cloned().collect();
        files.extend(entries().flat_map(|entry| bases.direct(&entry.key.file).to_vec()));
        files.retain(|file| language_of(file) == Some(Language::Python));
        rig.armed = Armed::of(&rig.ledger.project, &Vec::from_iter(files));
        rig.rearm().map(|()| runs)
    }

    fn keep_passing(&mut self, tests: &[usize], runs: &[Ran], failing: &str) -> Vec<usize> {
        let mut passing = Vec::new();
        for test in tests {
            let ran = runs.iter().find(|ran| ran.fates.contains_key(test)).or(runs.last());
            match ran.and_then(|ran| complaint(ran, *test, failing)) {
                Some(evidence) => drop(self.refused.insert(*test, evidence)),
                None => passing.push(*test),
            }
        }
        passing
    }
}

/// Why a run with no sabotage shows that a test cannot be proved, if it does.
pub fn complaint(ran: &Ran, test: usize, failing: &str) -> Option<Evidence> {
    let (reason, said) = match ran.fates.get(&test) {
        Some(Fate::Passed) => return None,
        Some(Fate::Skipped) => ("it is skipped", ""),
        Some(Fate::Asserted(message) | Fate::Crashed(message)) => (failing, message.as_str()),
        Some(Fate::Hung) => ("it ran out of time with no sabotage", ""),
        None if ran.timed_out => (OUT_OF_TIME, ""),
        None if ran.build_failed => ("it could not be built", ran.problem.trim()),
        None => ("its runner gave no result for it", ran.problem.trim()),
    };
    let failure = (!said.is_empty()).then(|| utf_runner::shortened(said, 1_000));
    Some(Evidence { failure, ..Evidence::inconclusive(reason) })
}

/// A sabotage that a compiler refuses is taken out again.
fn arm_and_build(rig: &mut Rig<'_>, tests: &[usize]) -> Result<Vec<Ran>> {
    let project = &rig.ledger.project;
    let mut files = project.list(std::slice::from_ref(&project.root)).files;
    files.retain(|file| language_of(file).is_some_and(|language| reads(rig.runner.framework, language)));
    rig.armed = Armed::of(project, &files);
    let mut runs = run_all(rig, 0, tests, Mode::Plain)?;
    for _ in 1..MOST_BUILDS {
        if !runs.iter().rfind(|ran| ran.build_failed).is_some_and(|ran| rig.armed.spare_blamed(&ran.problem)) {
            break;
        }
        rig.rearm()?;
        runs = run_all(rig, 0, tests, Mode::Plain)?;
    }
    Ok(runs)
}

/// Runs again those that a crash or a hang of another test kept from running. Gives at least one run.
fn run_all(rig: &Rig<'_>, lane: usize, tests: &[usize], mode: Mode) -> Result<Vec<Ran>> {
    let (mut left, mut runs) = (tests.to_vec(), Vec::new());
    loop {
        // One test that hangs must leave time for the others.
        let ran = rig.run(lane, &left, mode, rig.time_left() / if left.len() > 1 { 2 } else { 1 })?;
        left.retain(|test| !ran.fates.contains_key(test));
        let is_over =
            left.is_empty() || ran.build_failed || (ran.fates.is_empty() && (!ran.timed_out || runs.len() > 1));
        runs.push(ran);
        if is_over {
            return Ok(runs);
        }
    }
}

/// Each line of the log: a site, then from Python the phase and the case.
fn visits(ran: &Ran) -> impl Iterator<Item = (SiteId, &str)> {
    let mut visits: Vec<(SiteId, &str, &str)> = Vec::new();
    for mut fields in ran.log.lines().map(|line| line.splitn(3, '\t')) {
        let site = fields.next().and_then(|site| site.parse().ok());
        visits.extend(site.map(|site| (site, fields.next().unwrap_or_default(), fields.next().unwrap_or_default())));
    }
    // What the test calls is nearer than its fixtures, and they are nearer than what an import runs.
    visits.sort_by_key(|(_, phase, _)| ["call", "around"].iter().position(|known| known == phase).unwrap_or(2));
    visits.into_iter().map(|(site, _, case)| (site, case))
}

fn sites_by_test(ran: &Ran) -> BTreeMap<usize, Vec<SiteId>> {
    let mut sites = BTreeMap::<usize, Vec<SiteId>>::new();
    for (site, test) in visits(ran).filter_map(|(site, case)| Some((site, *ran.cases.get(case)?))) {
        sites.entry(test).or_default().push(site);
    }
    sites
}

impl Reach {
    pub fn of(sites: Vec<SiteId>, precision: Precision) -> Self {
        Self { sites, on_import: Vec::new(), precision }
    }

    pub fn alone(ran: &Ran, is_python: bool) -> Self {
        let is_own = |case: &str| !is_python || !case.is_empty();
        let sites: Vec<SiteId> = visits(ran).filter(|(_, case)| is_own(case)).map(|(site, _)| site).collect();
        let own: BTreeSet<&SiteId> = sites.iter().collect();
        let on_import = visits(ran).map(|(site, _)| site).filter(|site| !own.contains(site)).collect();
        Self { sites, on_import, precision: Precision::Alone }
    }
}
