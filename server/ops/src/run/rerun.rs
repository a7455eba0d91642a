//! `rerun_failed`: the cases that failed, with the runners that ran them, and then what a stop kept from running.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;
use utf_model::TestOutcome;
use utf_runner::{Chosen, Problem, ProblemKind};

use super::runners::absolute;
use super::stored::PartRecord;
use super::{CaseRecord, Finished, Job, Part, Plan, Runners, Selection, StoredRun, Summary, time_limit};
use crate::project::Project;
use crate::{Context, Effect, Operation, Paging, Silent};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RerunFailed {
    pub run_id: Option<String>,
    /// In milliseconds.
    pub timeout: Option<f64>,
    pub timeout_seconds: Option<f64>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for RerunFailed {
    type Output = Summary;

    const EFFECT: Effect = Effect::Execute;

    fn run(self, context: &Context<'_>) -> Result<Summary> {
        let run = StoredRun::find(self.run_id.as_deref(), context)?;
        if run.summary.failed == 0 && !run.details.parts.iter().any(|part| part.needs_all) {
            let message = Some("No test failed in that run, so nothing was run.".to_owned());
            return Ok(Summary { message, ..run.summary });
        }
        let context = &Context { root: run.root.clone(), ..context.at_root() };
        let project = context.open_project()?;
        let limit = time_limit(self.timeout, self.timeout_seconds, &project)?;
        let attempt = |needs_all: fn(&PartRecord) -> bool, limit, ledger| {
            let plan = plan(&run, needs_all, &project)?;
            let (mut finished, ledger) = plan.execute_beside_ledger(limit, ledger, context)?;
            finished.is_of_failures = run.cases().iter().any(|case| {
                let part = &run.details.parts[case.part];
                case.failure.is_some() && part.folder.is_some() && !needs_all(part)
            });
            anyhow::Ok((finished, ledger))
        };
        let (mut finished, mut ledger) = attempt(|part| part.needs_all, limit, None)?;
        note_vanished(&run, &mut finished);
        // What the first run never reached has still not run. It gets its turn once the failures are mended.
        if run.details.parts.iter().any(|part| part.is_cut_short && !part.needs_all) {
            if finished.parts.iter().all(is_clean) {
                let left = limit.saturating_sub(finished.duration);
                (finished, ledger) = attempt(|part| part.needs_all || part.is_cut_short, left, Some(ledger))?;
            } else {
                finished.parts.iter_mut().for_each(|part| part.execution.stopped_early = true);
            }
        }
        Ok(finished.record(&mut ledger, context)?.summary.shown(self.paging))
    }
}

fn is_clean(Part { execution, .. }: &Part) -> bool {
    !execution.timed_out && execution.problems.is_empty() && execution.cases.iter().all(|case| case.failure.is_none())
}

/// A part that `needs_all` is run again whole.
fn plan(run: &StoredRun, needs_all: fn(&PartRecord) -> bool, project: &Project) -> Result<Plan> {
    let failed = || run.cases().iter().filter(|case| case.failure.is_some());
    // Of a run from elsewhere, only the tests that its cases were matched to are known.
    let foreign = || failed().filter(|case| run.details.parts[case.part].folder.is_none());
    let selection = Selection {
        tests: foreign().filter_map(|case| case.test.clone()).collect(),
        paths: foreign()
            .filter(|case| case.test.is_none())
            .filter_map(|case| case.file.clone())
            .filter(|file| is_there(file, project))
            .collect(),
        expects_tests: true,
        ..Selection::default()
    };
    let mut plan = Plan::of(project, selection, &Silent)?;
    let lost =
        foreign().filter(|case| case.test.is_none() && !case.file.as_ref().is_some_and(|file| is_there(file, project)));
    plan.problems.extend(lost.map(not_found));

    let runners = Runners::of(project);
    for (index, part) in run.details.parts.iter().enumerate() {
        let PartRecord { framework: Some(framework), folder: Some(folder), .. } = part else { continue };
        let is_it =
            |runner: &utf_runner::Runner| runner.framework == *framework && runner.folder == absolute(project, folder);
        if needs_all(part) {
            let first = Plan::of(project, run.details.selection.clone(), &Silent)?;
            plan.jobs.extend(first.jobs.into_iter().filter(|job| is_it(&job.runner)));
            continue;
        }
        let runner = runners.all.iter().find(|runner| is_it(runner));
        let mut files = BTreeMap::<&str, Chosen>::new();
        for case in failed().filter(|case| case.part == index) {
            let file = case.file.as_deref().unwrap_or(folder);
            if runner.is_none() || !is_there(file, project) {
                plan.problems.push(not_found(case));
                continue;
            }
            let chosen =
                files.entry(file).or_insert_with(|| Chosen { path: absolute(project, file), ..Chosen::default() });
            chosen.is_whole |= case.selector.is_none();
            chosen.cases.extend(case.selector.clone());
        }
        plan.jobs
            .extend(runner.filter(|_| !files.is_empty()).map(|it| Job::new(it.clone(), files.into_values().collect())));
    }
    ensure!(!plan.jobs.is_empty() || !plan.problems.is_empty(), "nothing that went wrong in that run can be run here");
    // Should this run fail to build too, the next one falls back on the same.
    if foreign().next().is_none() {
        plan.selection = Selection { missing: Vec::new(), expects_tests: true, ..run.details.selection.clone() };
    }
    Ok(plan)
}

/// A failure that did not run again, since its test was renamed or removed, has not passed.
fn note_vanished(run: &StoredRun, finished: &mut Finished) {
    for part in finished.parts.iter_mut().filter(|part| part.execution.problems.is_empty() && !part.execution.timed_out)
    {
        let results = &part.execution.cases;
        if part.execution.stopped_early || results.iter().any(|result| result.case.outcome == TestOutcome::Errored) {
            continue;
        }
        let ran: FxHashSet<&String> = results.iter().filter_map(|result| result.selector.as_ref()).collect();
        // These runners give a case the same selector however it ends.
        let is_exact = part.framework.is_some_and(|framework| framework.matches_names());
        let is_vanished = |case: &&CaseRecord| {
            let before = &run.details.parts[case.part];
            (before.framework, &before.folder, before.needs_all) == (part.framework, &part.folder, false)
                && (is_exact || (case.status == TestOutcome::Failed && case.test.is_some()))
                && case.selector.as_ref().is_some_and(|selector| !ran.contains(selector))
        };
        part.execution.problems = run.cases().iter().filter(is_vanished).map(not_found).collect();
    }
}

fn is_there(file: &str, project: &Project) -> bool {
    !file.starts_with("..") && project.root.join(file).starts_with(&project.root) && project.root.join(file).exists()
}

fn not_found(case: &CaseRecord) -> Problem {
    Problem { kind: ProblemKind::NotFound, message: format!("{} is not in this project any more", case.full_name()) }
}
