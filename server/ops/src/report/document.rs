//! Everything that a report says. As it stands it is the JSON report, and the other formats are made from it.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use utf_engine::Rule;
use utf_engine::contract::Section;
use utf_model::{Severity, TestOutcome};
use utf_store::StoredCase;

use super::coverage::Coverage;
use crate::ledger::{Content, Entry, Figures, Ledger, Status, iso_time, rounded};
use crate::mutate::KnownMutants;
use crate::prove::{Known, ProofTotals, Proofs};
use crate::trace::{Matrix, MatrixSummary, RequirementRow, TracedTest};
use crate::trend::Trend;
use crate::{Context, Exit, Outcome, Paging};

#[derive(Serialize)]
pub struct Document<'l> {
    pub report_version: &'static str,
    pub generated_at: String,
    pub project_id: String,
    pub conclusion: Conclusion,
    pub verdict: String,
    /// Of most tests, or "mixed".
    pub language: &'l str,
    pub framework: &'l str,
    pub test_type: &'l str,
    pub suite_contract_score: f64,
    pub min_score: f64,
    pub test_count: usize,
    pub blocked_count: usize,
    /// The blocked tests that are neither failing nor hollow, and have no contract yet.
    pub lacking_only_contract: usize,
    /// The tests that passed on today's code, blocked or not.
    pub passed_on_todays_code: usize,
    pub exec_pass_rate: Option<f64>,
    pub tests_by_status: BTreeMap<Status, usize>,
    pub section_averages: &'l BTreeMap<Section, f64>,
    pub section_pass_rates: &'l BTreeMap<Section, f64>,
    pub weakest_section: Option<Section>,
    /// The mean share of its weight that it earns.
    pub weakest_section_avg: Option<f64>,
    pub trend: Trend,
    pub requirements_summary: MatrixSummary,
    pub requirements: Vec<RequirementRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proofs: Option<ProofTotals>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutation: Option<KnownMutants>,
    pub unread_files: Vec<String>,
    /// The same files, each with the reason.
    #[serde(skip)]
    pub unread: &'l [(String, String)],
    /// The cases of the latest run that belong to no test.
    pub unmatched_cases: Vec<UnmatchedCase>,
    pub tests: Vec<TestCard<'l>>,
}

/// The whole report in a word: the first of these that applies.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// Some requirement is not verified.
    NotVerified,
    /// There is no requirement, or a file could not be read.
    Incomplete,
    /// A test that cites nothing is not verified, one that cites something is unproven, or a case that
    /// belongs to no test failed.
    NeedsAttention,
    Verified,
}

impl Conclusion {
    fn of(matrix: &Matrix, unmatched: &[StoredCase]) -> Self {
        let has_loose_ends = matrix.untraced_tests.iter().any(|test| test.status != Status::Verified)
            || matrix.tests.iter().any(TracedTest::is_unproven)
            || unmatched.iter().any(|stored| stored.case.outcome.is_failure());
        match matrix.exit() {
            Exit::GateFailed => Self::NotVerified,
            Exit::Done if has_loose_ends => Self::NeedsAttention,
            Exit::Done => Self::Verified,
            _ => Self::Incomplete,
        }
    }
}

#[derive(Serialize)]
pub struct UnmatchedCase {
    pub name: String,
    pub outcome: TestOutcome,
    pub message: Option<String>,
}

#[derive(Serialize)]
pub struct TestCard<'l> {
    /// Its ID, or else its place and name.
    pub test_id: String,
    #[serde(skip)]
    pub own_id: Option<&'l str>,
    pub status: Status,
    /// From the project root.
    pub file: &'l str,
    pub line: u32,
    pub suite: &'l [String],
    pub name: &'l str,
    pub language: &'static str,
    pub requirement_ids: Vec<String>,
    pub contract_score: f64,
    pub section_scores: BTreeMap<Section, f64>,
    pub section_content: BTreeMap<Section, String>,
    pub rendered_code: String,
    /// The code without its block.
    #[serde(skip)]
    pub bare_code: String,
    /// passed, failed or skipped.
    pub exec_status: Option<&'static str>,
    pub exec_duration_s: Option<f64>,
    pub exec_output: Option<String>,
    pub exec_at: Option<String>,
    pub is_stale: bool,
    pub is_flaky: bool,
    pub is_blocked: bool,
    pub is_hollow: bool,
    /// The verdict of `prove`, or stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof_detail: Option<String>,
    pub violations: Vec<&'l str>,
    pub findings: Vec<CardFinding<'l>>,
    pub gaps: String,
}

#[derive(Serialize)]
pub struct CardFinding<'l> {
    pub rule: Rule,
    pub severity: Severity,
    pub line: u32,
    pub message: &'l str,
}

impl<'l> Document<'l> {
    pub fn new(
        ledger: &'l Ledger,
        figures: &'l Figures,
        trend: Trend,
        unmatched: &[StoredCase],
        now: Timestamp,
        context: &Context<'_>,
    ) -> Result<Self> {
        // A report is read elsewhere, so its paths do not depend on where it was made.
        let context = &context.at_root();
        let matrix = Matrix::of(ledger, context);
        let proofs = Proofs::of(&ledger.project);
        let ran =
            || ledger.entries.iter().filter_map(Entry::outcome).filter(|outcome| *outcome != TestOutcome::Skipped);
        let passed = ran().filter(|outcome| *outcome == TestOutcome::Passed).count();
        let shared = |label: fn(&'l Entry) -> &'l str| {
            let mut labels = ledger.entries.iter().map(label);
            labels.next().map_or("", |first| if labels.all(|other| other == first) { first } else { "mixed" })
        };
        Ok(Self {
            report_version: "1.0",
            generated_at: iso_time(now),
            project_id: ledger.project_id(),
            conclusion: Conclusion::of(&matrix, unmatched),
            verdict: matrix.verdict,
            language: shared(|entry| entry.outline.language().name()),
            framework: shared(|entry| entry.outline.framework()),
            test_type: shared(Entry::test_type),
            suite_contract_score: figures.contract_score,
            min_score: ledger.project.settings.values.contract.min_score,
            test_count: figures.total,
            blocked_count: figures.blocked,
            lacking_only_contract: figures.lacking_only_contract,
            passed_on_todays_code: figures.passed,
            exec_pass_rate: (ran().count() > 0).then(|| rounded(passed as f64 / ran().count() as f64)),
            tests_by_status: Status::ALL[1..].iter().map(|status| (*status, figures.count(*status))).collect(),
            section_averages: &figures.section_averages,
            section_pass_rates: &figures.section_pass_rates,
            weakest_section: figures.weakest_section(),
            weakest_section_avg: figures.weakest_section().map(|section| figures.share(section)),
            trend,
            requirements_summary: matrix.summary,
            requirements: matrix.matrix,
            coverage: Coverage::latest(&ledger.project, context),
            proofs: ProofTotals::of(ledger),
            mutation: KnownMutants::of(&ledger.project, context, |_| true, Paging::default()),
            unread_files: matrix.unread_files,
            unread: &ledger.unread,
            unmatched_cases: unmatched
                .iter()
                .map(|stored| UnmatchedCase {
                    name: stored.case.label(),
                    outcome: stored.case.outcome,
                    message: stored.case.message.clone(),
                })
                .collect(),
            tests: ledger.with_contents(&ledger.entries.iter().collect::<Vec<_>>(), |entry, content| {
                TestCard::new(entry, content, ledger, proofs.of_entry(entry))
            })?,
        })
    }
}

impl<'l> TestCard<'l> {
    fn new(entry: &'l Entry, content: Content, ledger: &Ledger, proof: Option<Known>) -> Self {
        let result = entry.last_result(&ledger.requirements);
        let findings = entry.verdict.findings.iter().map(|finding| CardFinding {
            rule: finding.rule,
            severity: finding.severity,
            line: entry.outline.place(finding.span).line,
            message: &finding.message,
        });
        Self {
            test_id: entry.label(),
            own_id: entry.test().id(),
            status: entry.status(&ledger.requirements),
            file: &entry.key.file,
            line: entry.line(),
            suite: &entry.key.suite,
            name: &entry.key.name,
            language: entry.outline.language().name(),
            requirement_ids: entry.requirement_ids(),
            contract_score: entry.test().score().fraction(),
            section_scores: Section::ALL.map(|section| (section, entry.test().earned(section).fraction())).into(),
            gaps: content.sections[&Section::Gaps].clone(),
            section_content: content.sections,
            rendered_code: content.code,
            bare_code: content.bare_code,
            exec_status: entry.outcome().map(|outcome| outcome.min(TestOutcome::Failed).name()),
            exec_duration_s: result.as_ref().and_then(|result| result.seconds),
            is_stale: result.as_ref().is_some_and(|result| result.stale),
            is_flaky: result.as_ref().is_some_and(|result| result.flaky),
            exec_at: result.as_ref().and_then(|result| result.written_at.clone()),
            exec_output: result.and_then(|result| result.message),
            is_blocked: entry.is_blocked(),
            is_hollow: entry.verdict.hollow,
            proof: proof.as_ref().map(Known::word),
            proof_detail: proof.as_ref().map(Known::sentence),
            violations: entry.violations(),
            findings: findings.collect(),
        }
    }
}
