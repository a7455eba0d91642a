//! Tries sabotages, each on all the tests that it concerns, until every test has a verdict or the time is up.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use utf_engine::Library;
use utf_model::{Proof, ProofVerdict};

use super::Proofs;
use super::armed::SiteId;
use super::baseline::{Baseline, OUT_OF_TIME, Reach, complaint};
use super::rig::{Fate, Mode, Ran, Rig};
use super::trial::{Step, Trial};
use crate::ledger::{Bases, Entry};

/// Most tests are proven by then. Those that are not get several lanes at once.
const TRIES_ONE_BY_ONE: usize = 2;
const UNSTEADY: &str = "it is flaky, or needs other tests to run first: it also fails with no sabotage";

struct Job {
    /// None runs one test to see what it reaches.
    site: Option<SiteId>,
    tests: Vec<usize>,
}

/// The runs of one job. The last two are made only after an assertion has failed.
struct Runs {
    ran: Ran,
    /// With no sabotage.
    control: Option<Ran>,
    /// With the same sabotage.
    again: Option<Ran>,
}

struct Search<'r, 'a> {
    rig: &'r Rig<'a>,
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
    let Baseline { mut refused, mut reaches, sound_batches, trace, scouting, first_time, usual_time } =
        Baseline::of(rig, tests, bases)?;
    let (rig, project) = (&*rig, &*rig.ledger.project);
    let entries: Vec<&Entry> = tests.iter().map(|test| &rig.ledger.entries[*test]).collect();
    let codes = rig.ledger.with_contents(&entries, |_, content| content.bare_code)?;
    let trial = |((test, entry), code): ((&usize, &&Entry), &String)| {
        Some((*test, Trial::new(&entry.key.file, code, reaches.remove(test)?, &rig.armed)))
    };
    let mut trials = tests.iter().zip(&entries).zip(&codes).filter_map(trial).collect();
    scouting.run(rig, &mut trials, usual_time)?;
    let mut search =
        Search { rig, trials, sound_batches, first_time, patience: 3 * usual_time + Duration::from_secs(5) };
    search.run()?;

    let proof = |(test, entry): (&usize, &&Entry)| {
        let trial = search.trials.remove(test);
        let unfinished = |trial: &Trial| trial.so_far(ProofVerdict::Inconclusive, OUT_OF_TIME.to_owned(), &rig.armed);
        let evidence = trial.as_ref().map(|trial| trial.evidence.clone().unwrap_or_else(|| unfinished(trial)));
        let mut files = trial.map(|trial| trial.files).unwrap_or_default();
        files.extend(trace.files_of(*test).cloned());
        files.extend(bases.direct(&entry.key.file).iter().filter(|file| project.is_support(file)).cloned());
        files.remove(&entry.key.file);
        let importers = files.iter().chain([&entry.key.file]);
        let mut imported: BTreeSet<String> = importers.flat_map(|file| bases.direct(file).to_vec()).collect();
        imported.retain(|file| !files.contains(file) && *file != entry.key.file);
        // A source counts as it was when it was copied, since it may have been edited meanwhile.
        let with_hash = |file: String| {
            let hash = rig.armed.hash_of(&file).unwrap_or_else(|| proofs.hash_of(project, &file));
            (file, hash)
        };
        let proof = Proof {
            evidence: evidence.or_else(|| refused.remove(test))?,
            declaration: Bases::of_declaration(&entry.outline, entry.test()),
            rests_on: files.into_iter().map(with_hash).collect(),
            imported: imported.into_iter().map(with_hash).collect(),
            coverage: trace.coverage_of(*test).filter(|covered| rig.armed.hash_of(&covered.file).is_some()).collect(),
        };
        Some((*test, proof))
    };
    Ok(tests.iter().zip(&entries).filter_map(proof).collect())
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
        let has_catch = job.site.is_some() && ran.fates.values().any(|fate| matches!(fate, Fate::Asserted(_)));
        let needs_control = has_catch && !self.sound_batches.contains(&job.tests);
        let control = needs_control.then(|| self.rig.run(lane, &job.tests, Mode::Plain, self.rig.time_left()));
        let again = has_catch.then(|| self.rig.run(lane, &job.tests, mode, limit));
        Ok(Runs { ran, control: control.transpose()?, again: again.transpose()? })
    }

    fn take_in(&mut self, job: &Job, runs: &Runs) {
        let (ran, control) = (&runs.ran, runs.control.as_ref());
        let (armed, is_cut_off) = (&self.rig.armed, ran.timed_out && self.rig.time_left().is_zero());
        if control.is_some_and(|control| job.tests.iter().all(|test| control.fates.get(test) == Some(&Fate::Passed))) {
            self.sound_batches.insert(job.tests.clone());
        }
        for test in &job.tests {
            let Some(trial) = self.trials.get_mut(test).filter(|trial| trial.evidence.is_none()) else { continue };
            let Some(site) = job.site else {
                trial.evidence = complaint(ran, *test, UNSTEADY);
                trial.set_reach(Reach::alone(ran), armed);
                continue;
            };
            match ran.fates.get(test) {
                Some(Fate::Asserted(failure)) => {
                    match control.and_then(|control| complaint(control, *test, UNSTEADY)) {
                        Some(evidence) => trial.evidence = Some(evidence),
                        None => match runs.again.as_ref().and_then(|again| again.fates.get(test)) {
                            Some(Fate::Asserted(_)) => trial.prove_by(site, failure, armed),
                            Some(Fate::Passed) => trial.call_flaky(),
                            _ if self.rig.time_left().is_zero() => {}
                            _ => trial.record(site, false),
                        },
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
