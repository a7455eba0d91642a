//! `utf prove`: would each test notice if the code were wrong?
//!
//! A [`rig::Rig`] runs one runner's tests in scratch copies, whose sources are [`armed`] with sabotages. The
//! [`baseline`] shows what each test reaches, and a [`search`] tries sabotages until each [`trial`] has a verdict.

mod armed;
mod baseline;
mod chance;
mod claims;
mod data;
mod grounds;
mod known;
mod result;
mod rig;
mod scout;
mod search;
mod select;
mod trace;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_model::{Evidence, Proof, ProofVerdict, TestKey};
use utf_runner::Runner;

pub(crate) use known::Stored;
pub use known::{Known, ProofTotals, Proofs};
pub use result::{ProofReport, ProofRow};

use crate::ledger::{Bases, Ledger};
use crate::matching::Matcher;
use crate::run::{Runners, inside_project, time_limit};
use crate::{Context, Effect, Operation, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prove {
    /// Test files or folders. Default: all.
    pub paths: Vec<PathBuf>,
    /// A regular expression.
    pub test_name_pattern: Option<String>,
    /// A git ref. Only tests that a change since can affect.
    pub since: Option<String>,
    /// Such as 1/4.
    pub shard: Option<String>,
    pub timeout_seconds: Option<f64>,
    /// Runs at a time.
    pub jobs: Option<usize>,
    pub no_cache: bool,
    #[serde(skip)]
    pub only: Option<TestKey>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for Prove {
    type Output = ProofReport;

    const EFFECT: Effect = Effect::Execute;

    fn run(self, context: &Context<'_>) -> Result<ProofReport> {
        let start = Instant::now();
        ensure!(self.jobs != Some(0), "the number of jobs is at least 1");
        let mut paths = self.paths.iter().map(|path| inside_project(path, context)).collect::<Result<Vec<_>>>()?;
        paths.extend(self.paths.is_empty().then(|| context.root.clone()));
        let ledger = Ledger::of(context, paths.clone())?;
        let project = &*ledger.project;
        let deadline = start + time_limit(None, self.timeout_seconds, project)?;
        let chosen = select::tests(&self, &ledger)?;
        let is_part = self.since.is_some() || self.shard.is_some();
        let expected_tests = !is_part && (self.test_name_pattern.is_some() || paths.iter().any(|path| path.is_dir()));

        let (proofs, runners) = (Proofs::of(project), Runners::of(project));
        let mut rows = BTreeMap::new();
        let mut work = BTreeMap::<&Runner, Vec<usize>>::new();
        for test in chosen {
            let entry = &ledger.entries[test];
            let holds = |known: &Known| known.is_fresh && known.proof.evidence.verdict != ProofVerdict::Inconclusive;
            match (proofs.of_entry(entry).filter(holds), runners.owner(&entry.key.file, None)) {
                (Some(known), _) if !self.no_cache => drop(rows.insert(test, (known.proof.evidence.clone(), true))),
                (_, Some(runner)) => work.entry(runner).or_default().push(test),
                _ => drop(rows.insert(test, (Evidence::inconclusive("no runner is set up for its file"), false))),
            }
        }

        let declared: Vec<_> = ledger.entries.iter().map(|it| (it.outline.clone(), it.verdict.index)).collect();
        let (matcher, bases) = (Matcher::of_own_files(project, &declared), Bases::new(project));
        let jobs = self.jobs.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let (mut runs, mut faults) = (0, Vec::new());
        for (runner, tests) in &work {
            let mut rig = rig::Rig::new(&ledger, &matcher, runner, jobs, deadline, context.progress);
            match search::prove(&mut rig, tests, &proofs, &bases) {
                Ok(proved) => {
                    store(&ledger, &proved)?;
                    rows.extend(proved.into_iter().map(|(test, proof)| (test, (proof.evidence, false))));
                }
                Err(error) => {
                    context.stop_if_cancelled()?;
                    let fault = format!("{error:#}");
                    rows.extend(tests.iter().map(|test| (*test, (Evidence::inconclusive(&fault), false))));
                    faults.push(fault);
                }
            }
            runs += rig.run_count();
        }
        if !faults.is_empty() && faults.len() == work.len() {
            bail!("{}", faults.join("; "));
        }
        let rows = rows.into_iter().map(|(test, (evidence, is_remembered))| {
            ProofRow::new(&ledger.entries[test], evidence, is_remembered, context)
        });
        let is_incomplete = !ledger.unread.is_empty() || (expected_tests && rows.len() == 0);
        Ok(ProofReport::new(rows.collect(), runs, start.elapsed(), is_incomplete, self.paging))
    }

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

fn store(ledger: &Ledger, proofs: &BTreeMap<usize, Proof>) -> Result<()> {
    let mut tried = proofs.iter().filter(|(_, proof)| proof.evidence.reason != baseline::OUT_OF_TIME);
    ledger
        .open_registry()?
        .write(|store| tried.try_for_each(|(test, proof)| store.put_proof(&ledger.entries[*test].key, proof)))
}
