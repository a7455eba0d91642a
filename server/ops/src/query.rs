//! `utf query`: tests with their results, filtered and paged.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utf_engine::words::{counted, listed};
use utf_model::TestOutcome;
use utf_store::{Standing, StoredCase, StoredTest, TestFacts, TestRow};

use crate::ledger::{Entry, LastResult, Ledger, iso_time};
use crate::style::{FAINT, printable};
use crate::trace::Matrix;
use crate::{Context, Effect, Operation, Outcome, Page, Paging};

/// The last is one that 1.0.3 knew. No record has it, so it is taken and not offered.
const STATUSES: [&str; 7] = ["generated", "executed", "failed", "skipped", "retired", "unmatched", "gap"];

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Query {
    pub test_type: Option<String>,
    pub language: Option<String>,
    /// generated (no result yet), executed (passed), failed, skipped, retired or unmatched.
    pub status: Option<String>,
    pub requirement_id: Option<String>,
    pub test_id: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Queried {
    pub total_matching: usize,
    /// Of all records, whatever the filters.
    pub coverage_summary: CoverageSummary,
    /// The requirements that no test cites.
    pub gaps: Vec<String>,
    pub results: QueryResults,
}

#[derive(Serialize, JsonSchema)]
pub struct QueryResults {
    pub records: Vec<Record>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct CoverageSummary {
    pub total: usize,
    pub by_type: BTreeMap<String, usize>,
    pub by_status: BTreeMap<String, usize>,
    pub by_language: BTreeMap<String, usize>,
}

/// A test of today's source, a retired test, or a case of the latest run that matched no test.
#[derive(Default, Serialize, JsonSchema)]
pub struct Record {
    pub test_id: Option<String>,
    pub status: &'static str,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub suite: Vec<String>,
    pub name: String,
    pub project_id: String,
    pub test_type: String,
    pub language: String,
    pub framework: String,
    pub requirement_ids: Vec<String>,
    pub score: f64,
    pub blocked: bool,
    pub result: Option<LastResult>,
    /// JSON, with the eight sections and `rendered_code`.
    pub content: String,
    pub created_at: Option<String>,
    pub updated_at: Option<String>,
}

/// Where a record's content comes from, once it is known to be on the page.
enum Origin<'l> {
    Source(&'l Entry),
    Registry(TestRow),
    Report,
}

impl Operation for Query {
    type Output = Queried;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Queried> {
        let status = self.status.as_deref().map(|status| status.to_ascii_lowercase().replace("passed", "executed"));
        ensure!(
            status.as_deref().is_none_or(|status| STATUSES.contains(&status)),
            "a status is one of {}",
            listed(&STATUSES[..6], "or")
        );
        let mut ledger = Ledger::of_project(context)?;
        let unmatched = ledger.read_history(|_, store| store.unmatched_cases())?;

        let mut records = records(&ledger, &unmatched, context);
        let mut summary = CoverageSummary { total: records.len(), ..CoverageSummary::default() };
        for (record, _) in &records {
            let tallies = [
                (&mut summary.by_type, record.test_type.as_str()),
                (&mut summary.by_status, record.status),
                (&mut summary.by_language, &record.language),
            ];
            tallies
                .into_iter()
                .filter(|(_, key)| !key.is_empty())
                .for_each(|(tally, key)| *tally.entry(key.to_owned()).or_default() += 1);
        }
        let is = |wanted: &Option<String>, actual: &str| {
            wanted.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(actual))
        };
        records.retain(|(record, _)| {
            is(&self.test_type, &record.test_type)
                && is(&self.language, &record.language)
                && is(&status, record.status)
                && is(&self.test_id, record.test_id.as_deref().unwrap_or_default())
                && (self.requirement_id.is_none()
                    || record.requirement_ids.iter().any(|id| is(&self.requirement_id, id)))
        });
        let total_matching = records.len();
        let page = self.paging.cut(&mut records);

        let in_source: Vec<&Entry> = records
            .iter()
            .filter_map(|(_, origin)| if let Origin::Source(entry) = origin { Some(*entry) } else { None })
            .collect();
        let mut contents = ledger.with_contents(&in_source, |entry, content| content.to_json(entry))?.into_iter();
        let mut registry = records
            .iter()
            .any(|(_, origin)| matches!(origin, Origin::Registry(_)))
            .then(|| ledger.open_registry())
            .transpose()?;
        for (record, origin) in &mut records {
            match (origin, &mut registry) {
                (Origin::Source(_), _) => record.content = contents.next().unwrap_or_default(),
                (Origin::Registry(row), Some(registry)) => {
                    record.content = registry.read(|store| store.content(*row))?.unwrap_or_else(|| "{}".to_owned())
                }
                _ => {}
            }
        }
        let mut gaps = Matrix::of(&ledger, context).uncovered_requirements;
        gaps.truncate(self.paging.limit.unwrap_or(usize::MAX));
        let records = records.into_iter().map(|(record, _)| record).collect();
        Ok(Queried { total_matching, coverage_summary: summary, gaps, results: QueryResults { records, page } })
    }
}

fn records<'l>(ledger: &'l Ledger, unmatched: &[StoredCase], context: &Context<'_>) -> Vec<(Record, Origin<'l>)> {
    let of_facts = |facts: TestFacts, stored: Option<&StoredTest>| Record {
        test_id: facts.id,
        file: Some(if facts.is_legacy { facts.key.file } else { context.shown(&facts.key.file) }),
        suite: facts.key.suite,
        name: facts.key.name,
        project_id: ledger.project_id(),
        test_type: facts.test_type,
        language: facts.language,
        framework: facts.framework,
        requirement_ids: facts.requirements,
        score: facts.score,
        created_at: stored.map(|stored| iso_time(stored.created_at)),
        updated_at: stored.map(|stored| iso_time(stored.updated_at)),
        ..Record::default()
    };
    let live = ledger.entries.iter().map(|entry| {
        let status = match entry.outcome() {
            None => "generated",
            Some(TestOutcome::Passed) => "executed",
            Some(TestOutcome::Skipped) => "skipped",
            Some(TestOutcome::Failed | TestOutcome::Errored) => "failed",
        };
        let record = of_facts(entry.facts(Some(entry.test_type())), entry.stored.as_ref());
        (
            Record {
                status,
                line: Some(entry.line()),
                blocked: entry.is_blocked(),
                result: entry.last_result(&ledger.requirements),
                ..record
            },
            Origin::Source(entry),
        )
    });
    let retired = ledger.gone.iter().map(|(stored, standing)| {
        let result = standing.as_ref().map(|standing| LastResult::of(standing, true));
        (
            Record { status: "retired", result, ..of_facts(stored.facts.clone(), Some(stored)) },
            Origin::Registry(stored.row),
        )
    });
    let strays = unmatched.iter().map(|StoredCase { case, recorded_at }| {
        let mut standing = Standing { written_at: recorded_at.as_microsecond(), ..Standing::default() };
        standing.add(case);
        let record = Record {
            status: "unmatched",
            suite: vec![case.classname.clone()],
            name: case.name.clone(),
            project_id: ledger.project_id(),
            result: Some(LastResult::of(&standing, false)),
            content: json!({"is_imported": true, "raw_name": case.name, "classname": case.classname}).to_string(),
            ..Record::default()
        };
        (record, Origin::Report)
    });
    live.chain(retired).chain(strays).collect()
}

impl Outcome for Queried {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { total_matching, results: QueryResults { records, page }, .. } = self;
        let id_width = records.iter().filter_map(|record| record.test_id.as_ref()).map(String::len).max().unwrap_or(1);
        for record in records {
            let result = record.result.as_ref();
            let outcome = result.map_or("no result", |result| result.outcome.name());
            let remarks = [
                (record.blocked, "blocked"),
                (result.is_some_and(|result| result.stale), "stale"),
                (matches!(record.status, "retired" | "unmatched"), record.status),
            ];
            let remarks: String =
                remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| format!(" ({remark})")).collect();
            let name = printable(
                &record.file.iter().chain(&record.suite).chain([&record.name]).cloned().collect::<Vec<_>>().join("::"),
            );
            let id = record.test_id.as_deref().unwrap_or("-");
            writeln!(
                out,
                "{id:<id_width$}  {:.2}  {outcome:<9}  {name}{remarks}  {FAINT}{}{FAINT:#}",
                record.score,
                record.requirement_ids.join(" ")
            )?;
        }
        match page.as_ref().map(|page| page.next_offset) {
            Some(Some(next)) => writeln!(
                out,
                "{} of {}. `--offset {next}` gives the next.",
                records.len(),
                counted(*total_matching, "record")
            ),
            _ => writeln!(out, "{}.", counted(*total_matching, "record")),
        }
    }
}
