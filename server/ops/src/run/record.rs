//! Lands a run's cases on their tests, and stores the run.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use utf_engine::contract::Section;
use utf_model::Case;
use utf_runner::{CaseResult, Execution, FailureKind, Framework, Problem};

use super::source::Sources;
use super::stored::{Details, PartRecord};
use super::unheard::Unheard;
use super::{CaseRecord, Selection, StoredRun, Summary};
use crate::Context;
use crate::change_times::ChangeTimes;
use crate::ledger::{Entry, Ledger};
use crate::matching::Matcher;

/// A run that is over, here or elsewhere.
#[derive(Default)]
pub struct Finished {
    pub parts: Vec<Part>,
    /// What was asked for.
    pub selection: Selection,
    /// A test whose code changed after this gets a stale result.
    pub started_at: Timestamp,
    pub duration: Duration,
    pub is_shard: bool,
    /// It ran on code that may not be this checkout's. It can be looked into, and moves no test's standing.
    pub is_elsewhere: bool,
    /// Of the selection, only the cases that had failed were to run.
    pub is_of_failures: bool,
}

/// What one runner did.
#[derive(Default)]
pub struct Part {
    pub framework: Option<Framework>,
    /// Where it was started, from the root. Absent if it was not started here.
    pub folder: Option<String>,
    pub execution: Execution,
    /// The cases that a log counts and does not name.
    pub unnamed: utf_runner::log::Counts,
}

impl Part {
    /// It ended at a failure, a crash or a hang, so it may have tests that have no result.
    pub(super) fn is_cut_short(&self) -> bool {
        self.execution.stopped_early || self.execution.timed_out || self.has(FailureKind::Crash)
    }

    pub(super) fn has_unloaded_file(&self) -> bool {
        self.has(FailureKind::LoadError)
    }

    fn has(&self, kind: FailureKind) -> bool {
        self.execution.cases.iter().filter_map(|case| case.failure.as_ref()).any(|failure| failure.kind == kind)
    }

    /// What went wrong before or after any runner ran.
    pub(super) fn of_problems(problems: Vec<Problem>) -> Option<Self> {
        (!problems.is_empty())
            .then(|| Self { execution: Execution { problems, ..Execution::default() }, ..Self::default() })
    }
}

impl Finished {
    /// `ledger` is that of the whole project.
    pub fn record(mut self, ledger: &mut Ledger, context: &Context<'_>) -> Result<StoredRun> {
        let (positions, in_doubt) = self.match_cases(ledger);
        let sources = Sources::new(ledger);
        for (result, position) in self.parts.iter_mut().flat_map(|part| &mut part.execution.cases).zip(&positions) {
            let failed = result.failure.as_ref().zip(*position);
            result.case.failed_at = failed.and_then(|(failure, at)| sources.failed_at(failure, &ledger.entries[at]));
        }
        let unheard = (!self.is_elsewhere && !self.is_of_failures).then(|| Unheard::of(&self, &positions, ledger));
        let not_run = unheard.as_ref().and_then(Unheard::in_short);
        let problems = unheard.map(|unheard| unheard.problems(&self.parts)).unwrap_or_default();
        self.parts.extend(Part::of_problems(problems));
        let details = self.details(&positions, ledger, sources);
        let mut run = StoredRun {
            summary: Summary { not_run, ..Summary::of(&self, &details, &context.root) },
            details,
            root: context.root.clone(),
            registry: ledger.registry_path(),
        };
        let (now, keep) = (Timestamp::now(), ledger.project.settings.values.execution.keep_runs);
        let pruned = ledger.open_registry()?.write(|store| {
            let row = store.add_run(now)?;
            if !self.is_elsewhere {
                ledger.join(store)?;
                ledger.record_tests(store, None, now)?;
                let cases =
                    self.results().zip(&positions).map(|((_, result), test)| (&result.case, *test, self.started_at));
                let times = ChangeTimes::on_disk(&context.root);
                run.summary.stale = ledger.record_results(store, row, cases, &times)?.stale;
                ledger.withdraw_passes(store, in_doubt)?;
                ledger.record_requirements(store)?;
                ledger.figures().record(store, now)?;
            }
            store.name_run(row, &run.summary.run_id, self.is_shard)?;
            run.put(store)?;
            if keep == 0 { Ok(Vec::new()) } else { store.prune_runs(keep, self.is_shard) }
        })?;
        run.leave_address(&pruned);
        Ok(run)
    }

    /// Each with the index of its part.
    pub(super) fn results(&self) -> impl Iterator<Item = (usize, &CaseResult)> {
        let parts = self.parts.iter().enumerate();
        parts.flat_map(|(index, part)| part.execution.cases.iter().map(move |result| (index, result)))
    }

    /// The position of each case's test, and the tests whose earlier passes this run puts in doubt.
    fn match_cases(&self, ledger: &Ledger) -> (Vec<Option<usize>>, BTreeSet<usize>) {
        let declared = ledger.declarations();
        let matcher = Matcher::new(&ledger.project, &declared);
        let (mut positions, mut in_doubt) = (Vec::new(), BTreeSet::new());
        for part in &self.parts {
            let cases: Vec<Case> = part.execution.cases.iter().map(|result| result.case.clone()).collect();
            let matches = matcher.match_report(&cases, part.folder.as_deref().filter(|folder| !folder.is_empty()));
            let ran: BTreeSet<usize> = matches.tests.iter().flatten().copied().collect();
            in_doubt.extend(matches.unloaded.into_iter().filter(|test| !ran.contains(test)));
            positions.extend(matches.tests);
            in_doubt.extend(matches.in_doubt);
        }
        // A file that does not load, or whose hook fails, has no test that passes.
        let of_files =
            self.results().map(|(_, result)| result).filter(|it| it.failure.is_some() && it.titles.is_empty());
        let broken: BTreeSet<String> =
            of_files.filter_map(|it| Some(ledger.project.name_of(it.file.as_ref()?))).collect();
        in_doubt
            .extend((0..ledger.entries.len()).filter(|position| broken.contains(&ledger.entries[*position].key.file)));
        (positions, in_doubt)
    }

    fn details(&self, positions: &[Option<usize>], ledger: &Ledger, sources: Sources<'_>) -> Details {
        let record = |((part, result), position): ((usize, &CaseResult), &Option<usize>)| {
            let entry = position.map(|position| &ledger.entries[position]);
            let file = result.file.as_ref().map(|file| ledger.project.name_of(file));
            let file = file.or_else(|| Some(entry?.key.file.clone()));
            let folder = self.parts[part].folder.as_deref().unwrap_or_default();
            let failed = result.failure.as_ref();
            CaseRecord {
                part,
                titles: result.titles.clone(),
                status: result.case.outcome,
                flaky: result.case.flaky,
                seconds: result.case.seconds,
                selector: result.selector.clone().filter(|_| failed.is_some()),
                test: entry.filter(|_| failed.is_some()).map(|entry| entry.key.clone()),
                line: entry.filter(|entry| file.as_ref() == Some(&entry.key.file)).map(Entry::line),
                test_id: entry.and_then(|entry| entry.test().id()).map(str::to_owned),
                requirements: entry.map(Entry::requirement_ids).unwrap_or_default(),
                expected_outcome: failed.and(entry).and_then(|entry| sources.section(entry, Section::Outcome)),
                source_context: failed.and_then(|failure| sources.context(failure, file.as_deref(), entry, folder)),
                reason: result.case.message.clone().filter(|_| failed.is_none()),
                failure: failed.cloned(),
                output: result.output.clone(),
                file,
            }
        };
        let part = |part @ Part { framework, folder, execution, .. }: &Part| PartRecord {
            framework: *framework,
            folder: folder.clone(),
            problems: execution.problems.clone(),
            commands: execution.commands.clone(),
            output: execution.output.trim_end().to_owned(),
            needs_all: !execution.problems.is_empty() || (execution.timed_out && !part.has(FailureKind::Hang)),
            is_cut_short: part.is_cut_short(),
        };
        Details {
            selection: self.selection.clone(),
            parts: self.parts.iter().map(part).collect(),
            cases: self.results().zip(positions).map(record).collect(),
        }
    }
}
