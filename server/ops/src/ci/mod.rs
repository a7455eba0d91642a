//! Runs that happened in CI, from their logs and artifacts. Nothing says that they ran today's code, so they can be
//! looked into and verify nothing.

mod archive;
mod artifacts;
mod github;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use utf_model::{Case, TestOutcome};
use utf_runner::log::{Counts, Logged};
use utf_runner::{CaseResult, Execution, Failure, FailureKind, Framework, Problem, ProblemKind};

pub use artifacts::{ListArtifacts, ParseArtifact};

use crate::ledger::Ledger;
use crate::matching::paths::{Reported, Root, Start, tails};
use crate::project::Project;
use crate::run::{Finished, Part, StoredRun, Summary};
use crate::{Context, Effect, Operation, Paging};

pub const MOST_LOG_BYTES: usize = 256 << 20;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct ParseLog {
    pub text: String,
    pub framework: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for ParseLog {
    type Output = Summary;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Summary> {
        ensure!(self.text.len() <= MOST_LOG_BYTES, "the log is over the limit of {} MB", MOST_LOG_BYTES >> 20);
        let wanted = self.framework.as_deref().filter(|name| !["", "auto"].contains(name));
        let wanted: Option<Framework> = wanted.map(str::parse).transpose()?;
        let mut logs = utf_runner::log::read(&self.text);
        logs.retain(|log| wanted.is_none_or(|wanted| wanted == log.framework));
        let names = wanted.map_or_else(
            || utf_engine::words::listed(Framework::ALL.map(Framework::name), "or"),
            |it| it.name().to_owned(),
        );
        ensure!(!logs.is_empty(), "this is an unknown log: it holds no results of {names}");
        let mut ledger = Ledger::of_project(context)?;
        let parts = logs.into_iter().map(|log| part_of_log(log, &ledger.project)).collect();
        Ok(record(parts, &mut ledger, context)?.summary.shown(self.paging))
    }
}

fn record(parts: Vec<Part>, ledger: &mut Ledger, context: &Context<'_>) -> Result<StoredRun> {
    Finished { parts, started_at: Timestamp::now(), is_elsewhere: true, ..Finished::default() }.record(ledger, context)
}

fn part_of_log(log: Logged, project: &Project) -> Part {
    let mut named = Counts::default();
    log.cases.iter().for_each(|case| named.add(case.outcome, 1));
    let unnamed = Counts {
        passed: log.counts.passed.saturating_sub(named.passed),
        failed: log.counts.failed.saturating_sub(named.failed),
        skipped: log.counts.skipped.saturating_sub(named.skipped),
    };
    let message = format!("the log ends before {} did", log.framework.name());
    let mut problems = log.problems;
    problems.extend(log.is_cut_short.then_some(Problem { kind: ProblemKind::Crashed, message }));
    let execution = Execution { cases: results(log.cases, project), problems, ..Execution::default() };
    Part { framework: Some(log.framework), folder: None, execution, unnamed }
}

fn results(cases: Vec<Case>, project: &Project) -> Vec<CaseResult> {
    let root = Root::new(&project.root);
    // CI's checkout lay somewhere else.
    let here = |written: &str| {
        let Reported { path, start } = root.locate(written);
        let is_own = start == Start::Elsewhere && !crate::measured::is_dependency(written);
        let tail = tails(&path).find(|tail| is_own && project.has_file(tail)).map(str::to_owned);
        tail.unwrap_or_else(|| if start == Start::Root { path } else { written.to_owned() })
    };
    let result = |case: Case| {
        let is_whole_file = case.outcome == TestOutcome::Errored && case.file.as_ref() == Some(&case.name);
        let file = case.file.as_deref().map(|file| root.locate(&here(file)).path);
        let mut result = CaseResult::from(case);
        // Such a class is the file over again, with dots or without.
        let module = file.as_ref().map(|file| file.trim_end_matches(".py").replace('/', "."));
        if let [class, _] = &mut result.titles[..] {
            match module.and_then(|module| class.strip_prefix(&module).map(str::to_owned)) {
                Some(inner) => *class = inner.trim_start_matches('.').to_owned(),
                None if result.case.file.as_ref() == Some(class) => class.clear(),
                None => {}
            }
        }
        result.titles.retain(|title| !title.is_empty() && !is_whole_file);
        // The file is left to the matcher unless it is here, since the runner may have been started anywhere.
        result.file = file.filter(|file| is_whole_file || project.has_file(file)).map(|file| project.root.join(file));
        if let Some(mut failure) = result.failure.take() {
            failure.frames.iter_mut().for_each(|(path, _)| *path = here(path));
            result.fail(if is_whole_file { Failure { kind: FailureKind::LoadError, ..failure } } else { failure });
        }
        result
    };
    cases.into_iter().map(result).collect()
}
