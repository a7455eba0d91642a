//! Probes as evidence for requirements: what is recorded of one, and what it shows today.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::{counted, nearest};
use utf_engine::{Library, Requirements};
use utf_probe::{Check, Report, Sent, Verdict};
use utf_store::{Registry, Store};
use xxhash_rust::xxh3::xxh3_64;

use crate::Context;
use crate::ledger::{Status, iso_time, requirement_hash};
use crate::project::Project;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Evidence {
    pub name: String,
    #[serde(skip)]
    pub requirement: String,
    pub status: Status,
    pub recorded_at: String,
    pub exchanges: Vec<Exchange>,
}

/// One request, with what was asserted of its answer.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Exchange {
    pub request: Sent,
    pub checks: Vec<Check>,
    /// Only if that was asked for.
    pub response_body: Option<String>,
}

/// As it is stored.
#[derive(Serialize, Deserialize)]
struct Record {
    verdict: Verdict,
    recorded_at: String,
    /// From the project root, with a hash of its text.
    scenario: Option<(String, u64)>,
    requirement_hash: u64,
    source_hash: u64,
    exchanges: Vec<Exchange>,
}

impl Exchange {
    pub fn of(report: &Report) -> Self {
        let mut checks = Vec::new();
        for layer in &report.layers {
            // Of layer 4's many variations, only those that failed are worth keeping.
            checks.extend(layer.evidence.iter().filter(|check| layer.layer < 4 || !check.passed).cloned());
            if layer.status == Verdict::Incomplete || (layer.layer == 4 && layer.status == Verdict::Passed) {
                let passed = layer.status == Verdict::Passed;
                checks.push(Check::new(passed, layer.name, "every check passes", &layer.summary));
            }
        }
        Self {
            request: report.request.clone(),
            checks,
            response_body: report.response.as_ref().and_then(|response| response.body.clone()),
        }
    }
}

impl Evidence {
    pub fn all(store: Store<'_>, project: &Project, requirements: &Requirements) -> Result<Vec<Self>> {
        let stored = store.probes::<Record>()?;
        let source = if stored.is_empty() { 0 } else { source_hash(project) };
        let today = |(name, requirement, record): (String, String, Record)| {
            // A scenario that was deleted is gone, as a deleted test is.
            let is_same_scenario = match &record.scenario {
                Some((path, hash)) => file_hash(project, path)? == *hash,
                None => true,
            };
            let is_same_requirement = record.requirement_hash == requirement_hash(requirements.get(&requirement));
            let status = match record.verdict {
                Verdict::Failed => Status::Failing,
                Verdict::Passed if is_same_scenario && is_same_requirement && record.source_hash == source => {
                    Status::Verified
                }
                Verdict::Passed => Status::Stale,
                _ => Status::NotRun,
            };
            Some(Self { name, requirement, status, recorded_at: record.recorded_at, exchanges: record.exchanges })
        };
        Ok(stored.into_iter().filter_map(today).collect())
    }

    /// For an answer that is capped. The report has them.
    pub fn drop_bodies(&mut self) {
        self.exchanges.iter_mut().for_each(|exchange| (exchange.request.body, exchange.response_body) = (None, None));
    }

    /// Such as "probe GET localhost/users/1 200, 3 checks".
    pub fn label(&self) -> String {
        format!(
            "probe {}, {}",
            self.name,
            counted(self.exchanges.iter().map(|exchange| exchange.checks.len()).sum(), "check")
        )
    }
}

fn file_hash(project: &Project, path: &str) -> Option<u64> {
    let file = crate::text_file::TextFile::read(&project.root.join(path)).ok()?;
    Some(xxh3_64(file.text.replace("\r\n", "\n").as_bytes()))
}

/// Which code answered is not known, so any source that is not a test's may have.
fn source_hash(project: &Project) -> u64 {
    let files = project.list(std::slice::from_ref(&project.root)).files;
    let hashes = files.par_iter().filter(|file| !project.is_support(file)).filter_map(|file| file_hash(project, file));
    hashes.reduce(|| 0, u64::wrapping_add)
}

/// Made before anything is sent: a slip in an ID then costs no request, and the source is as the probe found it.
pub struct Recorder {
    project: Project,
    scenario: Option<(String, u64)>,
    source_hash: u64,
    /// Each requirement, with how many of the first steps bear on it.
    requirements: BTreeMap<String, usize>,
}

pub fn require_known(project: &Project, id: &str) -> Result<()> {
    let (pattern, defined) = (&project.settings.compiled.options.requirement_pattern, project.requirements());
    ensure!(pattern.is_id(id), "`{id}` is no requirement's ID; a probe needs {}", pattern.describe());
    let near = nearest(id, defined.all().iter().map(|known| known.id.as_str()), 3);
    let hint = near.first().map_or_else(String::new, |near| format!("; did you mean {near}?"));
    ensure!(!defined.is_undefined(id), "no requirement file defines {id}{hint}");
    Ok(())
}

impl Recorder {
    /// None if there is nothing to record, nor anything that a scenario recorded before.
    pub fn new(
        context: &Context<'_>,
        requirements: BTreeMap<String, usize>,
        scenario: Option<&str>,
    ) -> Result<Option<Self>> {
        if requirements.is_empty() && scenario.is_none() {
            return Ok(None);
        }
        let project = context.open_project()?;
        context.confine(&project.registry_path())?;
        if requirements.is_empty() && !project.registry_path().exists() {
            return Ok(None);
        }
        requirements.keys().try_for_each(|id| require_known(&project, id))?;
        let scenario = scenario.map(|path| (path.to_owned(), file_hash(&project, path).unwrap_or_default()));
        Ok(Some(Self { source_hash: source_hash(&project), project, scenario, requirements }))
    }

    /// `steps` has those that were sent, each with its verdict. Gives the requirements.
    pub fn record(self, name: &str, steps: &[(Verdict, Exchange)]) -> Result<Vec<String>> {
        let (path, defined) = (self.project.registry_path(), self.project.requirements());
        self.project.create_folder(path.parent().unwrap_or(&self.project.root))?;
        Registry::open(&path)?.write(|store| {
            let earlier: Vec<_> = store.probes::<Record>()?.into_iter().filter(|(own, ..)| own == name).collect();
            for (_, id, _) in
                earlier.iter().filter(|(_, id, _)| self.scenario.is_some() && !self.requirements.contains_key(id))
            {
                store.forget_probe(name, Some(id))?;
            }
            for (id, count) in &self.requirements {
                let steps = &steps[..steps.len().min(*count)];
                let record = Record {
                    verdict: steps.iter().map(|(verdict, _)| *verdict).min().unwrap_or(Verdict::Incomplete),
                    recorded_at: iso_time(Timestamp::now()),
                    scenario: self.scenario.clone(),
                    requirement_hash: requirement_hash(defined.get(id)),
                    source_hash: self.source_hash,
                    exchanges: steps.iter().map(|(_, exchange)| exchange.clone()).collect(),
                };
                // A service that does not answer has not been mended.
                let has_failed = earlier.iter().any(|(_, own, known)| own == id && known.verdict == Verdict::Failed);
                if !has_failed || record.verdict != Verdict::Incomplete {
                    store.put_probe(name, id, &record)?;
                }
            }
            Ok(())
        })?;
        Ok(self.requirements.into_keys().collect())
    }
}
