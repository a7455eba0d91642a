//! `utf report`: HTML, JUnit XML and JSON files on the whole project.

mod coverage;
mod document;
mod files;
mod html;
mod junit;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::contract::Section;
use utf_engine::words::counted;
use utf_store::Snapshot;

use crate::ledger::{Ledger, Status, rounded};
use crate::settings::ReportFormat;
use crate::trend::{DRIFT, Trend};
use crate::{Context, Effect, Exit, Operation, Outcome};
use document::Document;

const EARLIER_REPORTS: u32 = 10;
const TREND_DAYS: u32 = 30;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Report {
    /// Default: all three.
    pub formats: Option<Vec<ReportFormat>>,
    /// Open the page in the user's browser.
    pub open_html: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Reported {
    pub verdict: String,
    /// Absolute paths. Null if there is no test, and so no report.
    pub report_path: Option<BTreeMap<ReportFormat, String>>,
    pub test_count: usize,
    pub failing_count: usize,
    /// A test may be both failing and blocked.
    pub blocked_count: usize,
    pub suite_contract_score: f64,
    /// Of the tests that ran and were not skipped. Null if none did.
    pub exec_pass_rate: Option<f64>,
    pub generated_at: String,
    pub sections_summary: SectionsSummary,
    /// Over the ten reports before this one. Empty if this is the first.
    pub trend: ReportTrend,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// The page, if the caller or the settings ask for it to be opened. That is left to the front end.
    #[serde(skip)]
    pub page_to_open: Option<String>,
    /// As the page counts them: those that are not also failing.
    #[serde(skip)]
    only_blocked_count: usize,
    #[serde(skip)]
    is_incomplete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct SectionsSummary {
    pub averages: BTreeMap<Section, f64>,
    pub pass_rates: BTreeMap<Section, f64>,
    pub weakest_section: Option<Section>,
    pub weakest_avg: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ReportTrend {
    Known {
        runs: usize,
        avg_score_last_run: f64,
        avg_score_trend: Vec<f64>,
        drift_alert: bool,
        weakest_section: Option<String>,
        weakest_section_avg: Option<f64>,
    },
    First {},
}

impl Operation for Report {
    type Output = Reported;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Reported> {
        let mut ledger = Ledger::of_project(context)?;
        let now = Timestamp::now();
        let (figures, earlier, trend, unmatched) = ledger.open_registry()?.write(|store| {
            ledger.join(store)?;
            let (figures, earlier) = (ledger.figures(), store.last_reports(EARLIER_REPORTS)?);
            if figures.total > 0 {
                store.add_snapshot(&figures.snapshot(now, true))?;
            }
            Ok((figures, earlier, Trend::read(store, ledger.project_id(), TREND_DAYS, now)?, store.unmatched_cases()?))
        })?;

        let document = Document::new(&ledger, &figures, trend, &unmatched, now, context)?;
        let settings = &ledger.project.settings.values.reporting;
        let formats = self.formats.as_ref().filter(|formats| !formats.is_empty()).unwrap_or(&settings.formats);
        let is_empty = figures.total == 0 && ledger.probes.is_empty();
        let report_path =
            (!is_empty).then(|| files::write(&document, formats, &ledger.project, now, context)).transpose()?;
        Ok(Reported {
            verdict: document.verdict.clone(),
            page_to_open: report_path
                .as_ref()
                .and_then(|paths| paths.get(&ReportFormat::Html).cloned())
                .filter(|_| self.open_html || settings.open_html),
            report_path,
            test_count: figures.total,
            failing_count: figures.count(Status::Failing),
            blocked_count: figures.blocked,
            suite_contract_score: figures.contract_score,
            exec_pass_rate: document.exec_pass_rate,
            generated_at: document.generated_at.clone(),
            sections_summary: SectionsSummary {
                averages: figures.section_averages.clone(),
                pass_rates: figures.section_pass_rates.clone(),
                weakest_section: document.weakest_section,
                weakest_avg: document.weakest_section_avg,
            },
            trend: ReportTrend::of(&earlier, figures.contract_score),
            error: is_empty.then(|| "No tests were found, so there is nothing to report.".to_owned()),
            only_blocked_count: figures.count(Status::Blocked),
            is_incomplete: is_empty || !ledger.unread.is_empty(),
        })
    }
}

impl ReportTrend {
    fn of(earlier: &[Snapshot], score_now: f64) -> Self {
        let Some(last) = earlier.last() else { return Self::First {} };
        let last_score = last.contract_score.unwrap_or_default();
        let weakest = last.sections.iter().min_by(|a, b| a.1.total_cmp(&b.1));
        Self::Known {
            runs: earlier.len(),
            avg_score_last_run: last_score,
            avg_score_trend: earlier.iter().filter_map(|report| report.contract_score).collect(),
            // A report of 1.0.3, which scored by another rule, has no sections.
            drift_alert: rounded(last_score - score_now) > DRIFT && weakest.is_some(),
            weakest_section: weakest.map(|(key, _)| key.clone()),
            weakest_section_avg: weakest.map(|(_, share)| *share),
        }
    }
}

impl Outcome for Reported {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(paths) = &self.report_path else {
            return writeln!(out, "{}", self.error.as_deref().unwrap_or_default());
        };
        writeln!(out, "{}", self.verdict)?;
        writeln!(
            out,
            "{}, {} failing, {} blocked, with a mean contract score of {:.2}.",
            counted(self.test_count, "test"),
            self.failing_count,
            self.only_blocked_count,
            self.suite_contract_score
        )?;
        paths.values().try_for_each(|path| writeln!(out, "Wrote {path}"))
    }

    fn page_to_open(&self) -> Option<String> {
        self.page_to_open.clone()
    }

    fn exit(&self) -> Exit {
        if self.is_incomplete { Exit::Incomplete } else { Exit::Done }
    }
}
