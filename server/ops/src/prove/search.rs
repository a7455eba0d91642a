//! Tries sabotages, each on all the tests that it concerns, until every test has a verdict or the time is up.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use utf_model::{Proof, ProofVerdict};
use utf_runner::Framework;

use super::armed::SiteId;
use super::baseline::{Baseline, OUT_OF_TIME, Reach, complaint};
use super::chance::{self, SharedCode};
use super::grounds::Grounds;
use super::rig::{Fate, Mode, Ran, Rig};
use super::scout::Scouting;
use super::trial::{Step, Trial};
use super::{Proofs, data};
use crate::affected::Names;
use crate::ledger::{Bases, Entry};
use crate::project::Memo;

/// Most tests are proven by then. Those that are not get several lanes at once.
const TRIES_ONE_BY_ONE: usize = 2;
/// A test that is left to chance, or whose failures differ, must pass and fail so many times in turn.
const TURNS_IF_CHANCY: usize = 6;
const UNSTEADY: &str = "it is flaky, or needs other tests to run first: it also fails with no sabotage";

struct Job {
    /// None runs one test to see what it reaches.
    site: Option<SiteId>,
    tests: Vec<usize>,
}

/// The runs of one job. The later ones are made only after an assertion has failed.
struct Runs {
    ran: Ran,
    /// With no sabotage.
    controls: Vec<Ran>,
    /// With the same sabotage.
    repeats: Vec<Ran>,
    /// If the sabotage broke an import, the failures that it causes when it is switched on later.
    after_import: BTreeMap<usize, String>,
}

impl Runs {
    /// Whether an assertion has failed under the sabotage each time, and never without it.
    fn is_caught(&self, test: usize) -> bool {
        let is_asserted = |ran: &Ran| matches!(ran.fates.get(&test), Some(Fate::Asserted(_)));
        is_asserted(&self.ran)
            && self.repeats.iter().all(is_asserted)
            && self.controls.iter().all(|control| control.fates.get(&test) == Some(&Fate::Passed))
    }
}

struct Search<'r, 'a> {
    rig: &'r Rig<'a>,
    scouting: Scouting,
    trials: BTreeMap<usize, Trial>,
    sound_batches: BTreeSet<Vec<usize>>,
    /// After this long a sabotaged run is taken to hang.
    patience: Duration,
    /// How long the first run took, with its build.
    first_time: Duration,
}

pub fn prove(
    rig: &mut Rig<'_>,
    tests: &[usize],
    proofs: &Proofs<'_>,
    bases: &Bases<'_>,
) -> Result<BTreeMap<usize, Proof>> {
    let mut baseline = Baseline::of_first_run(rig, tests, bases)?;
    let rig = &*rig;
    let mut trials = trials(rig, tests.iter().copied().filter(|test| !baseline.refused.contains_key(test)).collect())?;

    // Most tests catch one of their first sabotages, and so never need the run that tells all that they reach.
    for (test, trial) in &mut trials {
        let sites = baseline.trace.calls_of(*test).flat_map(|(file, line)| rig.armed.sites_at(file, *line));
        trial.guess_reach(sites.collect(), &rig.armed);
    }
    baseline.scouting.run(rig, &mut trials)?;

    let open: Vec<usize> = trials.iter().filter(|(_, trial)| trial.evidence.is_none()).map(|(test, _)| *test).collect();
    rig.skip_build_if_able(&open)?;
    baseline.add_second_run(rig, &open)?;
    let Baseline { mut refused, reaches, sound_batches, trace, scouting, first_time, usual_time } = baseline;
    trials.retain(|test, _| !refused.contains_key(test));
    for (test, reach) in reaches {
        if let Some(trial) = trials.get_mut(&test) {
            trial.forget_guesses();
            trial.set_reach(reach, &rig.armed);
        }
    }
    scouting.run(rig, &mut trials)?;
    let mut search =
        Search { rig, scouting, trials, sound_batches, first_time, patience: 3 * usual_time + Duration::from_secs(5) };
    search.run()?;

    let data = data::files(&rig.ledger.project);
    let grounds =
        Grounds { rig, trace: &trace, bases, proofs, names: Names::new(&data), data_by_file: Memo::default() };
    let proof = |test: &usize| {
        let trial = search.trials.remove(test);
        let unfinished = |trial: &Trial| trial.so_far(ProofVerdict::Inconclusive, OUT_OF_TIME.to_owned(), &rig.armed);
        let evidence = trial.as_ref().map(|trial| trial.evidence.clone().unwrap_or_else(|| unfinished(trial)));
        let files = trial.map(|trial| trial.files).unwrap_or_default();
        Some((*test, grounds.proof(*test, evidence.or_else(|| refused.remove(test))?, files)))
    };
    Ok(tests.iter().filter_map(proof).collect())
}

fn trials(rig: &Rig<'_>, tests: Vec<usize>) -> Result<BTreeMap<usize, Trial>> {
    let entries: Vec<&Entry> = tests.iter().map(|test| &rig.ledger.entries[*test]).collect();
    let (codes, shared) = (rig.ledger.with_contents(&entries, |_, content| content.bare_code)?, SharedCode::default());
    let trial = |(entry, code): (&&Entry, &String)| {
        Trial::new(&entry.key.file, code, chance::is_in(code) || shared.has_chance(entry, &rig.ledger.project))
    };
    Ok(tests.into_iter().zip(entries.iter().zip(&codes).map(trial)).collect())
}

impl Search<'_, '_> {
    fn run(&mut self) -> Result<()> {
        let (rig, mut told) = (self.rig, 0);
        rig.progress.stage("Proving tests", self.trials.len());
        loop {
            for trial in self.trials.values_mut().filter(|it| it.evidence.is_none() && it.steps().next().is_none()) {
                trial.evidence = Some(trial.conclude(&rig.armed));
            }
            let decided = self.trials.len() - self.open().count();
            (std::mem::replace(&mut told, decided)..decided).for_each(|_| rig.progress.step());
            let jobs = self.next_jobs();
            if jobs.is_empty() || rig.time_left().is_zero() {
                return Ok(());
            }
            let results = rig.side_by_side(&jobs, |lane, job| self.work(lane, job))?;
            jobs.iter().zip(results).for_each(|(job, runs)| self.take_in(job, &runs));
        }
    }

    fn open(&self) -> impl Iterator<Item = (usize, &Trial)> {
        self.trials.iter().filter(|(_, trial)| trial.evidence.is_none()).map(|(test, trial)| (*test, trial))
    }

    /// One for each lane. The tests that have had the fewest turns choose.
    fn next_jobs(&self) -> Vec<Job> {
        let mut open: Vec<(usize, &Trial)> = self.open().collect();
        open.sort_by_key(|(_, trial)| trial.tried_count());
        let mut jobs: Vec<Job> = Vec::new();
        while jobs.len() < self.rig.lane_count() {
            let is_free = |test: usize, trial: &Trial, site: Option<SiteId>| {
                let mut own = jobs.iter().filter(|job| job.tests.contains(&test));
                own.all(|job| job.site != site && trial.tried_count() >= TRIES_ONE_BY_ONE)
            };
            let asked = open.iter().find_map(|(test, trial)| {
                let mut sites =
                    trial.steps().map(|step| if let Step::Sabotage(site) = step { Some(site) } else { None });
                Some((*test, *trial, sites.find(|site| is_free(*test, trial, *site))?))
            });
            let Some((asker, asking, site)) = asked else { break };
            let shared = site.filter(|site| !asking.alone.contains(site));
            let joins = |(test, trial): &(usize, &Trial)| {
                *test == asker || (shared.is_some_and(|site| trial.wants(site)) && is_free(*test, trial, site))
            };
            let tests = self.open().filter(joins).map(|(test, _)| test).collect();
            jobs.push(Job { site, tests });
        }
        jobs
    }

    /// A failure counts only if it comes again, and the same tests pass together with no sabotage.
    fn work(&self, lane: usize, job: &Job) -> Result<Runs> {
        let limit = self.patience + if self.rig.is_warm(lane) { Duration::ZERO } else { self.first_time };
        let mode = job.site.map_or(Mode::Reach, Mode::Sabotage);
        let ran = self.rig.run(lane, &job.tests, mode, limit)?;
        let after_import = match job.site.filter(|_| ran.fates.is_empty() && !ran.timed_out) {
            Some(site) => self.scouting.catches_after_import(self.rig, lane, site, &job.tests, &self.trials)?,
            None => BTreeMap::new(),
        };
        let mut runs = Runs { ran, controls: Vec::new(), repeats: Vec::new(), after_import };
        for turn in (0..TURNS_IF_CHANCY).filter(|_| job.site.is_some()) {
            let is_chancy = |test: &usize| {
                self.trials[test].is_chancy
                    || runs.repeats.iter().any(|it| it.fates.get(test) != runs.ran.fates.get(test))
            };
            if !job.tests.iter().any(|test| runs.is_caught(*test) && (turn == 0 || is_chancy(test))) {
                break;
            }
            if turn > 0 || !self.sound_batches.contains(&job.tests) {
                runs.controls.push(self.rig.run(lane, &job.tests, Mode::Plain, self.rig.time_left())?);
            }
            runs.repeats.push(self.rig.run(lane, &job.tests, mode, limit)?);
        }
        Ok(runs)
    }

    fn take_in(&mut self, job: &Job, runs: &Runs) {
        let ran = &runs.ran;
        let (armed, is_cut_off) = (&self.rig.armed, ran.timed_out && self.rig.time_left().is_zero());
        let is_sound = |control: &Ran| job.tests.iter().all(|test| control.fates.get(test) == Some(&Fate::Passed));
        if !runs.controls.is_empty() && runs.controls.iter().all(is_sound) {
            self.sound_batches.insert(job.tests.clone());
        }
        for test in &job.tests {
            let Some(trial) = self.trials.get_mut(test).filter(|trial| trial.evidence.is_none()) else { continue };
            let Some(site) = job.site else {
                trial.evidence = complaint(ran, *test, UNSTEADY);
                trial.set_reach(Reach::alone(ran, self.rig.runner.framework == Framework::Pytest), armed);
                continue;
            };
            match ran.fates.get(test) {
                None if runs.after_import.contains_key(test) => trial.prove_by(site, &runs.after_import[test], armed),
                Some(Fate::Asserted(failure)) if runs.is_caught(*test) => trial.prove_by(site, failure, armed),
                Some(Fate::Asserted(_)) => {
                    match runs.controls.iter().find_map(|control| complaint(control, *test, UNSTEADY)) {
                        Some(evidence) => trial.evidence = Some(evidence),
                        None if runs.repeats.iter().any(|it| it.fates.get(test) == Some(&Fate::Passed)) => {
                            trial.call_flaky()
                        }
                        None if self.rig.time_left().is_zero() => {}
                        None => trial.record(site, false),
                    }
                }
                Some(Fate::Passed) => trial.record(site, true),
                _ if is_cut_off => {}
                // Another test ended the run, and this one gets its turn again.
                None if !ran.fates.is_empty() => {}
                None if job.tests.len() > 1 && (ran.timed_out || ran.has_died) => drop(trial.alone.insert(site)),
                _ => trial.record(site, false),
            }
        }
    }
}
