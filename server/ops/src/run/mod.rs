//! `utf run` and `utf runs`.
//!
//! A [`Selection`] becomes a [`Plan`], with a job for each runner. [`Plan::execute`] runs those and records nothing.
//! [`Finished::record`] lands the cases on their tests and stores the run, which a [`StoredRun`] reads back.

mod detail;
mod discover;
mod execute;
mod failures;
mod junit;
mod list;
mod per_file;
mod per_test;
mod plan;
mod record;
mod rerun;
mod runners;
mod shard;
mod source;
mod stored;
mod summary;
mod unheard;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_model::TestKey;

pub use detail::GetTestDetail;
pub use discover::Discover;
pub(crate) use execute::Cancellation;
pub use execute::time_limit;
pub use failures::GetFailures;
pub use list::ListRuns;
pub use plan::{Job, Plan, Selection};
pub(crate) use plan::{chosen_test, title};
pub use record::{Finished, Part};
pub use rerun::RerunFailed;
pub use runners::Runners;
pub(crate) use runners::reads;
pub(crate) use shard::Shard;
pub(crate) use stored::SUMMARY;
pub use stored::{CaseRecord, StoredRun};
pub use summary::{RunOutcome, Summary};

use crate::ledger::{Bases, Ledger};
use crate::measured::Gauges;
use crate::project::Project;
use crate::{Context, Effect, Operation, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunTests {
    /// Files, folders or globs. Default: all.
    pub test_files: Vec<PathBuf>,
    pub file_glob: Option<PathBuf>,
    /// Each as FILE:LINE.
    pub tests: Vec<String>,
    pub per_test: bool,
    /// A regular expression.
    pub test_name_pattern: Option<String>,
    /// Only the tests that cite these.
    pub requirements: Vec<String>,
    /// Such as 1/4.
    pub shard: Option<String>,
    pub framework: Option<String>,
    pub coverage: bool,
    /// In milliseconds.
    pub timeout: Option<f64>,
    pub timeout_seconds: Option<f64>,
    /// Also write JUnit XML here.
    pub junit_xml_path: Option<PathBuf>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for RunTests {
    type Output = Summary;

    const EFFECT: Effect = Effect::Execute;

    fn run(self, context: &Context<'_>) -> Result<Summary> {
        let project = context.open_project()?;
        self.perform(self.selection(context)?, &project, context)
    }

    fn paths(&self) -> &[PathBuf] {
        &self.test_files
    }
}

impl RunTests {
    pub(crate) fn perform(
        &self,
        mut selection: Selection,
        project: &Project,
        context: &Context<'_>,
    ) -> Result<Summary> {
        let limit = time_limit(self.timeout, self.timeout_seconds, project)?;
        let shard: Option<Shard> = self.shard.as_deref().map(str::parse).transpose()?;
        let junit_path = self.junit_xml_path.as_ref().map(|path| junit::destination(path, context)).transpose()?;
        let mut ledger = None;
        if !self.requirements.is_empty() {
            keep_citing(&self.requirements, &mut selection, ledger.insert(execute::quiet_ledger(context)?))?;
        }
        if !self.tests.is_empty() {
            ensure!(ledger.is_none() && shard.is_none(), "`tests` goes with neither `requirements` nor `shard`");
            let ledger = ledger.insert(execute::quiet_ledger(context)?);
            selection.tests = with_heirs(per_test::tests_at(&self.tests, ledger, context)?, ledger);
        }
        if let Some(shard) = shard {
            let known = ledger.take().map_or_else(|| execute::quiet_ledger(context), Ok)?;
            shard.narrow(&mut selection, ledger.insert(known), context)?;
        }

        let mut plan = Plan::of(project, selection, context.progress)?;
        let gauges = self.coverage.then(|| Gauges::fit(&mut plan)).transpose()?;
        let (finished, mut ledger) = plan.execute_beside_ledger(limit, ledger, context)?;
        junit_path.map(|path| junit::write(&finished, &path, &context.root)).transpose()?;
        let started_at = finished.started_at;
        let mut run = Finished { is_shard: shard.is_some(), ..finished }.record(&mut ledger, context)?;
        gauges.map(|gauges| gauges.read(&mut run, project)).transpose()?;
        let per_file = (!self.test_files.is_empty()).then(|| per_file::PerFile::of(&run, &ledger, self.paging));
        let mut per_test = self.per_test.then(|| per_test::results(&run, started_at, &ledger));
        per_test.iter_mut().for_each(|results| _ = self.paging.cut(results));
        Ok(Summary { per_file, per_test, ..run.summary.shown(self.paging) })
    }

    pub(crate) fn selection(&self, context: &Context<'_>) -> Result<Selection> {
        let name_pattern = self.test_name_pattern.clone().filter(|pattern| !pattern.is_empty());
        name_pattern.as_deref().map(regex::Regex::new).transpose().context("the pattern for names is not valid")?;
        let framework =
            self.framework.as_deref().filter(|name| !["", "auto", "junit", "junit4", "junit5"].contains(name));
        let given: Vec<PathBuf> = self.test_files.iter().chain(&self.file_glob).cloned().collect();
        let (found, missing) = context.each_existing(&given)?;
        let mut paths = Vec::new();
        for path in &found {
            paths.push(crate::project::relative(&inside_project(path, context)?, &context.root));
        }
        paths.extend((given.is_empty() && self.tests.is_empty()).then(String::new));
        Ok(Selection {
            paths,
            name_pattern,
            framework: framework.map(str::parse).transpose()?,
            missing: missing.into_iter().map(|(_, error)| error).collect(),
            ..Selection::default()
        })
    }
}

/// The absolute path of something that exists under the root.
pub(crate) fn inside_project(given: &Path, context: &Context<'_>) -> Result<PathBuf> {
    let path = context.existing(given)?;
    ensure!(path.starts_with(&context.root), "{} is outside the project", given.display());
    Ok(path)
}

fn keep_citing(requirements: &[String], selection: &mut Selection, ledger: &Ledger) -> Result<()> {
    let mut tests = Vec::new();
    for id in requirements.iter().map(|id| id.trim()) {
        let cites = |entry: &&crate::ledger::Entry| {
            entry.test().requirements().iter().any(|cited| cited.id.eq_ignore_ascii_case(id))
        };
        let citing: Vec<&TestKey> = ledger.entries.iter().filter(cites).map(|entry| &entry.key).collect();
        if citing.is_empty() {
            ensure!(
                ledger.requirements.get(&id.to_uppercase()).is_some(),
                "no file defines {id}, and no test cites it"
            );
            selection.missing.push(format!("no test cites {id}"));
        }
        tests.extend(citing.into_iter().filter(|key| selection.covers(&key.file)).cloned());
    }
    (selection.paths, selection.tests) = (Vec::new(), with_heirs(tests, ledger));
    selection.expects_tests = true;
    Ok(())
}

/// An inherited test runs from the file of each heir.
fn with_heirs(mut tests: Vec<TestKey>, ledger: &Ledger) -> Vec<TestKey> {
    let bases = Bases::new(&ledger.project);
    let inherited: Vec<TestKey> = tests.iter().filter(|key| ledger.is_inherited(&key.file)).cloned().collect();
    if !inherited.is_empty() {
        for file in Runners::of(&ledger.project).test_files.iter().filter(|file| file.ends_with(".py")) {
            let imported = inherited.iter().filter(|key| bases.closure(file).files.contains(&key.file));
            tests.extend(imported.map(|key| TestKey { file: file.clone(), ..key.clone() }));
        }
    }
    tests
}
