//! `utf import`: JUnit XML to results on the tests that it is about.

mod files;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_model::TestOutcome;
use utf_store::{Standing, Store};

use crate::change_times::ChangeTimes;
use crate::ledger::{Bases, Entry, Ledger, requirement_hash};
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
                record_run(&mut ledger, store, &new, &times, now, &mut imported)?;
                let in_doubt = new.iter().flat_map(|(_, matches)| &matches.in_doubt).copied().collect();
                imported.in_doubt = withdraw_passes(&mut ledger, store, in_doubt)?;
                imported.unloaded = withdraw_passes(&mut ledger, store, kept_from_running(&new))?;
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
    let declared: Vec<_> = ledger.entries.iter().map(|entry| (entry.outline.clone(), entry.verdict.index)).collect();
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

/// Stores the cases and each test's new standing. Counts in `imported` the tests whose standing may surprise.
fn record_run(
    ledger: &mut Ledger,
    store: Store<'_>,
    reports: &[(&Report, &Matches)],
    times: &ChangeTimes,
    now: Timestamp,
    imported: &mut Imported,
) -> Result<()> {
    let run = store.add_run(now)?;
    // For each test, its results and when the oldest of them came about.
    let mut results = BTreeMap::<usize, (Standing, Timestamp)>::new();
    for (report, matches) in reports {
        store.add_source(run, &report.digest, &report.name)?;
        for (case, position) in report.cases.iter().zip(&matches.tests) {
            store.add_case(run, position.and_then(|position| ledger.entries[position].row()), case)?;
            if let Some(position) = position {
                let time = report.time_of(case);
                let (standing, oldest) = results.entry(*position).or_insert_with(|| (Standing::default(), time));
                standing.add(case);
                standing.written_at = standing.written_at.max(time.as_microsecond());
                *oldest = time.min(*oldest);
            }
        }
    }

    let bases = Bases::new(&ledger.project);
    let last_changes = crate::project::Memo::<String, Timestamp>::default();
    let with_basis = |(position, (standing, written_at)): (usize, (Standing, Timestamp))| {
        let entry: &Entry = &ledger.entries[position];
        let file = &entry.key.file;
        let code_changed = last_changes.get(file, || {
            bases.closure(file).files.iter().chain([file]).map(|file| times.of(file)).max().unwrap_or_default()
        });
        let cited =
            entry.test().requirements().iter().map(|cited| (cited.id.clone(), ledger.requirements.get(&cited.id)));
        let unchanged = cited.filter(|(_, requirement)| {
            requirement.is_none_or(|requirement| times.of(&requirement.place.file) <= written_at)
        });
        let requirements = unchanged.map(|(id, requirement)| (id, requirement_hash(requirement))).collect();
        let (basis, declaration) = (bases.of(entry), Some(Bases::of_declaration(entry)));
        (
            position,
            basis,
            Standing { basis: (code_changed <= written_at).then_some(basis), declaration, requirements, ..standing },
        )
    };
    let updates: Vec<(usize, u64, Standing)> = results.into_par_iter().map(with_basis).collect();

    for (position, basis, standing) in updates {
        let entry = &mut ledger.entries[position];
        imported.stale +=
            usize::from(standing.basis.is_none() || standing.requirements.len() < entry.test().requirements().len());
        let (has_passed, was_failing) = (standing.outcome() == TestOutcome::Passed, entry.has_failed_on_todays_code());
        let standing = match entry.standing.take() {
            Some(earlier) => earlier.followed_by(standing),
            None => standing,
        };
        imported.failures_replaced += usize::from(was_failing && standing.outcome() == TestOutcome::Passed);
        imported.still_failing += usize::from(has_passed && standing.outcome().is_failure());
        entry.row().map(|row| store.put_standing(row, &standing)).transpose()?;
        entry.is_fresh = standing.basis == Some(basis);
        entry.standing = Some(standing);
    }
    Ok(())
}

/// The tests whose file, class or package failed to load, unless they have a result in this run after all.
fn kept_from_running(reports: &[(&Report, &Matches)]) -> BTreeSet<usize> {
    let mut tests: BTreeSet<usize> = reports.iter().flat_map(|(_, matches)| &matches.unloaded).copied().collect();
    reports.iter().flat_map(|(_, matches)| matches.tests.iter().flatten()).for_each(|ran| _ = tests.remove(ran));
    tests
}

/// Makes the passes of these tests stale, since a failure may be theirs. Gives how many had a pass to lose.
fn withdraw_passes(ledger: &mut Ledger, store: Store<'_>, positions: BTreeSet<usize>) -> Result<usize> {
    let mut withdrawn = 0;
    for position in positions {
        let entry = &mut ledger.entries[position];
        let has_passed = entry.is_fresh && entry.outcome() == Some(TestOutcome::Passed);
        if let (true, Some(row), Some(standing)) = (has_passed, entry.row(), &mut entry.standing) {
            standing.basis = None;
            store.put_standing(row, standing)?;
            entry.is_fresh = false;
            withdrawn += 1;
        }
    }
    Ok(withdrawn)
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
