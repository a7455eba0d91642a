//! Starting pytest costs far more than most tests do, so one run first tries many sabotages, each in a fork. What it
//! leaves open, as it does everything where there is no fork, goes to whole runs.

use std::collections::BTreeMap;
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
}

impl Scouting {
    pub fn run(&self, rig: &Rig<'_>, trials: &mut BTreeMap<usize, Trial>, usual_time: Duration) -> Result<()> {
        let has_sites = |(test, trial): (&usize, &Trial)| {
            trial.ranked_sites().next().filter(|_| trial.evidence.is_none()).map(|_| *test)
        };
        let tests: Vec<usize> = trials.iter().filter_map(has_sites).filter(|_| !self.cases.is_empty()).collect();
        let parts: Vec<&[usize]> = tests.chunks(tests.len().div_ceil(rig.lane_count()).max(TESTS_FOR_A_LANE)).collect();
        let logs = rig.side_by_side(&parts, |lane, tests| {
            let scratch = rig.lane(lane)?;
            let sources: Vec<_> = rig.armed.files.iter().map(|file| scratch.root.join(&file.path)).collect();
            let (rounds, seconds) = (self.rounds(tests, trials), 2 * usual_time.as_secs() + 2);
            let chancy: Vec<_> = tests.iter().filter(|test| trials[test].is_chancy).collect();
            let plan = json!({"cases": self.cases, "sources": sources, "rounds": rounds, "seconds": seconds, "chancy": chancy});
            std::fs::write(scratch.beside.join(PLAN_FILE), plan.to_string())?;
            Ok(rig.run(lane, tests, Mode::Scout, rig.time_left())?.log)
        })?;
        let lines = logs.iter().flat_map(|log| log.lines());
        for (test, site, fate, failure) in lines.flat_map(serde_json::from_str::<(usize, SiteId, String, String)>) {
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

    /// Each sabotage with its tests, in the order in which the first of those would come to it.
    fn rounds(&self, tests: &[usize], trials: &BTreeMap<usize, Trial>) -> Vec<(SiteId, Vec<usize>)> {
        let mut rounds = BTreeMap::<(bool, SiteId), (usize, Vec<usize>)>::new();
        for test in tests {
            for (rank, key) in trials[test].ranked_sites().enumerate() {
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
