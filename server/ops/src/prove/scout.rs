//! Starting pytest costs far more than most tests do, so one run first tries many sabotages, each in a fork. What it
//! leaves open, as it does everything where there is no fork, goes to whole runs.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::armed::SiteId;
use super::rig::{Mode, Rig};
use super::trial::Trial;

pub const PLAN_FILE: &str = "plan.json";
/// Fewer are not worth another copy of the project.
const TESTS_FOR_A_LANE: usize = 40;

#[derive(Default)]
pub struct Scouting {
    /// Each of pytest's cases, with its test.
    pub cases: BTreeMap<String, usize>,
    /// A fork would keep what these gave with no sabotage.
    pub run_by_import: BTreeSet<SiteId>,
    /// How long a run takes.
    pub usual_time: Duration,
}

/// A test, a site, what became of the test, and its failure.
type Finding = (usize, SiteId, String, String);

struct Plan<'a> {
    tests: &'a [usize],
    rounds: Vec<(SiteId, Vec<usize>)>,
    is_after_import: bool,
}

impl Scouting {
    pub fn run(&self, rig: &Rig<'_>, trials: &mut BTreeMap<usize, Trial>) -> Result<()> {
        let has_sites = |(test, trial): (&usize, &Trial)| {
            self.sites_of(trial).next().filter(|_| trial.evidence.is_none()).map(|_| *test)
        };
        let tests: Vec<usize> = trials.iter().filter_map(has_sites).filter(|_| !self.cases.is_empty()).collect();
        let parts: Vec<&[usize]> = tests.chunks(tests.len().div_ceil(rig.lane_count()).max(TESTS_FOR_A_LANE)).collect();
        let findings = rig.side_by_side(&parts, |lane, tests| {
            self.fork(rig, lane, Plan { tests, rounds: self.rounds(tests, trials), is_after_import: false }, trials)
        })?;
        for (test, site, fate, failure) in findings.into_iter().flatten() {
            match trials.get_mut(&test) {
                Some(trial) if fate == "caught" => trial.prove_by(site, &failure, &rig.armed),
                Some(trial) if fate == "flaky" => trial.call_flaky(),
                Some(trial) if fate == "unsteady" => trial.is_chancy = true,
                Some(trial) => trial.record(site, fate == "passed"),
                None => {}
            }
        }
        Ok(())
    }

    /// For a sabotage that breaks an import: the tests that catch it once all is imported, each with its failure.
    /// The plugin leaves out those that may compare with a value from before.
    pub fn catches_after_import(
        &self,
        rig: &Rig<'_>,
        lane: usize,
        site: SiteId,
        tests: &[usize],
        trials: &BTreeMap<usize, Trial>,
    ) -> Result<BTreeMap<usize, String>> {
        let runs_it = |test: &usize| trials[test].ranked_sites().any(|(_, own)| own == site);
        let tests: Vec<usize> = tests.iter().copied().filter(runs_it).collect();
        if tests.is_empty() || !self.run_by_import.contains(&site) {
            return Ok(BTreeMap::new());
        }
        let plan = Plan { tests: &tests, rounds: vec![(site, tests.clone())], is_after_import: true };
        let caught = self.fork(rig, lane, plan, trials)?.into_iter().filter(|(_, _, fate, _)| fate == "caught");
        Ok(caught.map(|(test, _, _, failure)| (test, failure)).collect())
    }

    fn fork(
        &self,
        rig: &Rig<'_>,
        lane: usize,
        plan: Plan<'_>,
        trials: &BTreeMap<usize, Trial>,
    ) -> Result<Vec<Finding>> {
        let (scratch, Plan { tests, rounds, is_after_import }) = (rig.lane(lane)?, plan);
        let sources: Vec<_> = rig.armed.files.iter().map(|file| scratch.root.join(&file.path)).collect();
        let chancy: Vec<_> = tests.iter().filter(|test| trials[test].is_chancy).collect();
        let plan = json!({
            "cases": self.cases,
            "sources": sources,
            "rounds": rounds,
            "seconds": 2 * self.usual_time.as_secs() + 2,
            "chancy": chancy,
            "is_after_import": is_after_import,
        });
        std::fs::write(scratch.beside.join(PLAN_FILE), plan.to_string())?;
        Ok(rig.run(lane, tests, Mode::Scout, rig.time_left())?.log.lines().flat_map(serde_json::from_str).collect())
    }

    fn sites_of(&self, trial: &Trial) -> impl Iterator<Item = (bool, SiteId)> {
        trial.ranked_sites().filter(|(_, site)| !self.run_by_import.contains(site))
    }

    /// Each sabotage with its tests, in the order in which the first of those would come to it.
    fn rounds(&self, tests: &[usize], trials: &BTreeMap<usize, Trial>) -> Vec<(SiteId, Vec<usize>)> {
        let mut rounds = BTreeMap::<(bool, SiteId), (usize, Vec<usize>)>::new();
        for test in tests {
            for (rank, key) in self.sites_of(&trials[test]).enumerate() {
                let (earliest, concerned) = rounds.entry(key).or_insert((rank, Vec::new()));
                *earliest = rank.min(*earliest);
                concerned.push(*test);
            }
        }
        let mut rounds = Vec::from_iter(rounds);
        rounds.sort_by_key(|((is_far, _), (earliest, _))| (*is_far, *earliest));
        rounds.into_iter().map(|((_, site), (_, concerned))| (site, concerned)).collect()
    }
}
