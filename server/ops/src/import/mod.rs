//! `utf import`: JUnit XML to results on the tests that it is about.

mod files;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_model::TestOutcome;

use crate::change_times::ChangeTimes;
use crate::ledger::Ledger;
use crate::matching::{Matcher, Matches};
use crate::operation::one_or_many;
use crate::style::{BAD, GOOD, UNSURE, printable};
use crate::{Context, Effect, Exit, Operation, Outcome, Paging};
pub(crate) use files::is_own_report;
use files::{Report, read_reports};

/// How many unmatched cases the text names.
const SHOWN: usize = 5;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Import {
    /// JUnit XML files, folders or globs. All of them make one run.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(schema_with = "crate::operation::one_or_many_schema")]
    pub junit_xml_path: Vec<PathBuf>,
    /// Such as linux. A pass on one platform erases no failure on another.
    #[serde(default)]
    pub platform: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

/// Counted from the cases, and never from a header.
#[derive(Default, Serialize, JsonSchema)]
pub struct Imported {
    /// False on any failure or error, and if a file could not be read or there was no case.
    pub success: bool,
    pub imported: usize,
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
    pub skipped: usize,
    /// The cases that belong to no test of the project. They are kept.
    pub unmatched: usize,
    /// The tests whose code or requirement changed after they ran.
    pub stale: usize,
    /// The tests that had failed on this same code, and now count as passed.
    pub failures_replaced: usize,
    /// The tests that passed here, but still have a failed case that did not run.
    pub still_failing: usize,
    /// The tests that count as stale because a failed, unmatched case may be theirs.
    pub in_doubt: usize,
    /// The tests that count as stale because their file, class or package failed to load.
    pub unloaded: usize,
    /// The files that had been imported before, and so changed nothing.
    pub already_imported: usize,
    pub next_step: String,
    pub unmatched_cases: Vec<String>,
    /// Each file that could not be read, with the cause.
    pub unread: Vec<String>,
    pub project_id: String,
    pub registry: String,
    pub xml_parsed: String,
}

impl Operation for Import {
    type Output = Imported;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Imported> {
        let (mut reports, unread) = read_reports(&self.junit_xml_path, context)?;
        if let Some(platform) = self.platform.as_deref().map(str::trim).filter(|platform| !platform.is_empty()) {
            reports.iter_mut().for_each(|report| report.ran_on(platform));
        }
        let mut ledger = Ledger::of_project(context)?;
        let matches = match_reports(&mut reports, &ledger);
        let mut imported = Imported::tally(&reports, &matches, self.paging);
        let ends = reports.iter().flat_map(|report| report.cases.iter().map(|case| report.time_of(case)));
        let times = ChangeTimes::since(&ledger.project.root, ends.min().unwrap_or_else(Timestamp::now));

        let now = Timestamp::now();
        ledger.open_registry()?.write(|store| {
            let mut new = Vec::new();
            for (report, matches) in reports.iter().zip(&matches) {
                if store.has_source(&report.digest)? {
                    imported.already_imported += 1;
                } else if !report.cases.is_empty() {
                    new.push((report, matches));
                }
            }
            if !new.is_empty() {
                ledger.join(store)?;
                ledger.record_tests(store, None, now)?;
                let run = store.add_run(now)?;
                new.iter().try_for_each(|(report, _)| store.add_source(run, &report.digest, &report.name))?;
                let cases = new.iter().flat_map(|(report, matches)| {
                    report.cases.iter().zip(&matches.tests).map(|(case, test)| (case, *test, report.time_of(case)))
                });
                let recorded = ledger.record_results(store, run, cases, &times)?;
                (imported.stale, imported.failures_replaced, imported.still_failing) =
                    (recorded.stale, recorded.failures_replaced, recorded.still_failing);
                let in_doubt = new.iter().flat_map(|(_, matches)| &matches.in_doubt).copied().collect();
                imported.in_doubt = ledger.withdraw_passes(store, in_doubt)?;
                imported.unloaded = ledger.withdraw_passes(store, kept_from_running(&new))?;
                ledger.record_requirements(store)?;
                ledger.figures().record(store, now)?;
            }
            context.stop_if_cancelled()
        })?;

        Ok(Imported {
            success: imported.failed + imported.errors == 0 && unread.is_empty() && imported.imported > 0,
            next_step: "Trace the requirements, or generate the report.".to_owned(),
            unread,
            project_id: ledger.project_id(),
            registry: ledger.registry_path().display().to_string(),
            xml_parsed: match &reports[..] {
                [only] => only.name.clone(),
                all => counted(all.len(), "file"),
            },
            ..imported
        })
    }
}

/// Drops the copies among the reports, and matches the rest.
fn match_reports(reports: &mut Vec<Report>, ledger: &Ledger) -> Vec<Matches> {
    let declared = ledger.declarations();
    let matcher = Matcher::new(&ledger.project, &declared);
    let package_of = |report: &Report| matcher.package_of(&ledger.project.name_of(&report.path)).map(str::to_owned);
    // The same bytes in two packages are about different tests.
    for report in reports.iter_mut() {
        report.digest.extend(package_of(report).map(|package| format!(" {package}")));
    }
    reports.sort_by(|a, b| (&a.digest, a.written_at).cmp(&(&b.digest, b.written_at)));
    reports.dedup_by(|a, b| a.digest == b.digest);
    reports.sort_by(|a, b| a.name.cmp(&b.name));
    reports.par_iter().map(|report| matcher.match_report(&report.cases, package_of(report).as_deref())).collect()
}

/// The tests whose file, class or package failed to load, unless they have a result in this run after all.
fn kept_from_running(reports: &[(&Report, &Matches)]) -> BTreeSet<usize> {
    let mut tests: BTreeSet<usize> = reports.iter().flat_map(|(_, matches)| &matches.unloaded).copied().collect();
    reports.iter().flat_map(|(_, matches)| matches.tests.iter().flatten()).for_each(|ran| _ = tests.remove(ran));
    tests
}

impl Imported {
    fn tally(reports: &[Report], matches: &[Matches], paging: Paging) -> Self {
        let mut tally = Self::default();
        for (case, position) in
            reports.iter().flat_map(|report| &report.cases).zip(matches.iter().flat_map(|matches| &matches.tests))
        {
            tally.imported += 1;
            *match case.outcome {
                TestOutcome::Passed => &mut tally.passed,
                TestOutcome::Failed => &mut tally.failed,
                TestOutcome::Errored => &mut tally.errors,
                TestOutcome::Skipped => &mut tally.skipped,
            } += 1;
            if position.is_none() {
                tally.unmatched += 1;
                tally.unmatched_cases.push(case.label());
            }
        }
        paging.cut(&mut tally.unmatched_cases);
        tally
    }
}

impl Outcome for Imported {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { imported, passed, failed, errors, skipped, unmatched, stale, .. } = *self;
        let style = if self.success { GOOD } else { BAD };
        write!(out, "Read {} from {}: ", counted(imported, "case"), printable(&self.xml_parsed))?;
        writeln!(out, "{style}{passed} passed, {failed} failed, {errors} errored{style:#}, {skipped} skipped.")?;
        if self.already_imported > 0 {
            writeln!(
                out,
                "{} had been imported before, which changes nothing.",
                counted(self.already_imported, "file")
            )?;
        }
        for (state, count, cause) in [
            ("Stale", stale, "the code or requirement was changed, or committed, after this run."),
            ("Stale", self.in_doubt, "a failed case fits several tests alike. Give each a name of its own."),
            ("Stale", self.unloaded, "a whole file, class or package failed to load."),
            ("Still failing", self.still_failing, "a case or platform that failed has not passed since."),
            (
                "Flaky",
                self.failures_replaced,
                "a pass replaces a failure on the same code. Use --platform to keep different systems apart.",
            ),
        ] {
            if count > 0 {
                writeln!(out, "{UNSURE}{state} for {}:{UNSURE:#} {cause}", counted(count, "test"))?;
            }
        }
        if unmatched > 0 {
            writeln!(
                out,
                "{UNSURE}{} matched no test{UNSURE:#}; `utf query --status unmatched` lists them:",
                counted(unmatched, "case")
            )?;
            self.unmatched_cases.iter().take(SHOWN).try_for_each(|case| writeln!(out, "  {}", printable(case)))?;
        }
        Ok(())
    }

    fn exit(&self) -> Exit {
        match () {
            () if self.failed + self.errors > 0 => Exit::GateFailed,
            () if !self.unread.is_empty() => Exit::CouldNotRun,
            () if self.imported == 0 => Exit::Incomplete,
            () => Exit::Done,
        }
    }
}
