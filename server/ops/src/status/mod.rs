//! `utf status`: the project's health, what is at risk, and how it is moving.

mod render;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use anyhow::Result;
use jiff::Timestamp;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::Requirements;
use utf_engine::contract::Section;
use utf_engine::words::counted;

use crate::check::BASELINE_FILE;
use crate::ledger::{Entry, Figures, Ledger, Status};
use crate::mutate::KnownMutants;
use crate::prove::ProofTotals;
use crate::requirements::RequirementFiles;
use crate::trace::Matrix;
use crate::trend::Trend;
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProjectStatus {
    /// Requirements as text, to compare with what is known. Default: the project's requirement files.
    pub requirements: Option<String>,
    pub check_gaps: bool,
    pub compute_trend: bool,
    pub trend_days: u32,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Default for ProjectStatus {
    fn default() -> Self {
        Self { requirements: None, check_gaps: true, compute_trend: true, trend_days: 30, paging: Paging::default() }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct StatusReport {
    pub project_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage_health: Option<Health>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gap_analysis: Option<Gaps>,
    pub delta: Delta,
    /// The tests that have both passed and failed on the same code.
    pub flaky_tests: Vec<String>,
    /// The failures of the latest run that belong to no test, such as a file that did not load.
    pub unmatched_failures: Vec<String>,
    /// Absent until some test has been through `prove`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proofs: Option<ProofTotals>,
    /// Absent until some file has been through `mutate`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutation: Option<KnownMutants>,
    pub weakest_section: Option<Section>,
    /// The mean share of its weight that it earns.
    pub weakest_section_avg: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trend: Option<Trend>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
    #[serde(skip)]
    requirements_verdict: String,
    /// The weakest section's share among the tests that have a contract.
    #[serde(skip)]
    weakest_share_in_contracts: Option<f64>,
    #[serde(skip)]
    has_baseline: bool,
    #[serde(skip)]
    is_incomplete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// no_tests, healthy (from 0.9), degraded (from 0.5) or critical.
    pub status: &'static str,
    /// The share of tests that are not blocked and passed on today's code.
    pub health_score: f64,
    pub total_tests: usize,
    pub passing: usize,
    pub failing: usize,
    /// The blocked tests that are not also failing.
    pub gap_tests: usize,
    /// Those of them that are not hollow, and have no contract yet.
    pub lacking_only_contract: usize,
    /// The tests that passed on today's code, blocked or not.
    pub passed_on_todays_code: usize,
    pub stale: usize,
    pub not_run: usize,
    /// Every requirement that is not verified, the worst first.
    pub at_risk_requirements: Vec<String>,
    pub has_tests: bool,
    /// The registry existed before this call.
    pub initialized: bool,
    pub project_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Gaps {
    pub recommendations: Vec<String>,
    pub failed_tests: Vec<String>,
    /// The blocked tests.
    pub gap_tests: Vec<String>,
    pub uncovered_requirements: Vec<String>,
    /// How many requirements have a test that is failing.
    pub reopened_count: usize,
    pub project_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Delta {
    pub delta_required: bool,
    pub delta_summary: String,
    /// No test cites them yet.
    pub new_requirements: Vec<String>,
    /// Their text differs from when tests were last registered or results imported.
    pub changed_requirements: Vec<String>,
    pub unchanged_requirements: Vec<String>,
    pub total_requirements: usize,
}

impl Operation for ProjectStatus {
    type Output = StatusReport;

    // It records a snapshot.
    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<StatusReport> {
        let mut ledger = Ledger::of_project(context)?;
        let pattern = &ledger.project.settings.compiled.options.requirement_pattern;
        let requirements = self
            .requirements
            .as_deref()
            .map_or_else(|| ledger.requirements.clone(), |text| RequirementFiles::in_text(text, pattern));
        let (now, initialized) = (Timestamp::now(), ledger.has_registry());
        let (figures, trend, known, unmatched) = ledger.open_registry()?.write(|store| {
            ledger.join(store)?;
            let (figures, known) = (ledger.figures(), store.requirement_hashes()?);
            figures.record(store, now)?;
            let mut unknown = requirements.all().iter().filter(|requirement| !known.contains_key(&requirement.id));
            unknown.try_for_each(|requirement| store.put_requirement(&requirement.id, requirement.text_hash()))?;
            Ok((
                figures,
                Trend::read(store, ledger.project_id(), self.trend_days, now)?,
                known,
                store.unmatched_cases()?,
            ))
        })?;

        let matrix = Matrix::of(&ledger, context);
        let labels = |wanted: &dyn Fn(&Entry) -> bool| {
            ledger.entries.iter().filter(|entry| wanted(entry)).map(Entry::label).collect::<Vec<_>>()
        };
        let has_baseline = ledger.project.root.join(BASELINE_FILE).exists();
        let mut proofs = ProofTotals::of(&ledger);
        let failed = unmatched.iter().filter(|stored| stored.case.outcome.is_failure());
        let mut unmatched_failures: Vec<String> = failed.map(|stored| stored.case.label()).collect();
        let unproven = proofs.as_ref().map_or(0, |proofs| proofs.unproven);
        let mut health = Health::of(&figures, &matrix, initialized, ledger.project_id());
        let mut gaps = Gaps {
            recommendations: recommendations(&figures, &matrix, unmatched_failures.len(), unproven, has_baseline),
            failed_tests: labels(&|entry| entry.outcome().is_some_and(|outcome| outcome.is_failure())),
            gap_tests: labels(&Entry::is_blocked),
            uncovered_requirements: matrix.uncovered_requirements.clone(),
            reopened_count: matrix.summary.by_status[&Status::Failing],
            project_id: ledger.project_id(),
        };
        let mut delta = Delta::of(&requirements, &known, &ledger);
        let mut flaky_tests = labels(&|entry| entry.standing.as_ref().is_some_and(|standing| standing.flaky));
        let unproven_page = proofs.as_mut().and_then(|proofs| self.paging.cut(&mut proofs.unproven_tests));
        let lists = [
            ("at_risk_requirements", &mut health.at_risk_requirements),
            ("failed_tests", &mut gaps.failed_tests),
            ("gap_tests", &mut gaps.gap_tests),
            ("uncovered_requirements", &mut gaps.uncovered_requirements),
            ("new_requirements", &mut delta.new_requirements),
            ("changed_requirements", &mut delta.changed_requirements),
            ("unchanged_requirements", &mut delta.unchanged_requirements),
            ("flaky_tests", &mut flaky_tests),
            ("unmatched_failures", &mut unmatched_failures),
        ];
        let pages = lists.map(|(name, list)| (name, self.paging.cut(list)));
        let pages = Page::by_list(pages.into_iter().chain([("unproven_tests", unproven_page)]));
        Ok(StatusReport {
            project_id: ledger.project_id(),
            coverage_health: self.check_gaps.then_some(health),
            gap_analysis: self.check_gaps.then_some(gaps),
            delta,
            flaky_tests,
            unmatched_failures,
            proofs,
            mutation: KnownMutants::of(&ledger.project, context, |_| true, self.paging),
            weakest_section: figures.weakest_section(),
            weakest_section_avg: figures.weakest_section().map(|section| figures.share(section)),
            weakest_share_in_contracts: figures.weakest_section().and_then(|it| figures.share_in_contracts(it)),
            has_baseline,
            trend: self.compute_trend.then_some(trend),
            pages,
            requirements_verdict: matrix.verdict,
            is_incomplete: figures.total == 0 || !ledger.unread.is_empty(),
        })
    }
}

impl Health {
    fn of(figures: &Figures, matrix: &Matrix, initialized: bool, project_id: String) -> Self {
        Self {
            status: match figures.health() {
                _ if figures.total == 0 => "no_tests",
                0.9.. => "healthy",
                0.5.. => "degraded",
                _ => "critical",
            },
            health_score: figures.health(),
            total_tests: figures.total,
            passing: figures.count(Status::Verified),
            failing: figures.count(Status::Failing),
            gap_tests: figures.count(Status::Blocked),
            lacking_only_contract: figures.lacking_only_contract,
            passed_on_todays_code: figures.passed,
            stale: figures.count(Status::Stale),
            not_run: figures.count(Status::NotRun),
            at_risk_requirements: Status::ALL
                .into_iter()
                .filter(|status| *status != Status::Verified)
                .flat_map(|status| matrix.ids_with(status))
                .collect(),
            has_tests: figures.total > 0,
            initialized,
            project_id,
        }
    }
}

fn recommendations(
    figures: &Figures,
    matrix: &Matrix,
    unmatched: usize,
    unproven: usize,
    has_baseline: bool,
) -> Vec<String> {
    let how = match has_baseline {
        true => ": `utf check` says how, or for one that the baseline waives, `utf report`",
        false => ": checking the tests says how",
    };
    let without_result = figures.count(Status::Stale) + figures.count(Status::NotRun);
    let advice = [
        (
            unmatched,
            "Mend",
            "unmatched failure",
            " of the latest run: a file that does not load leaves its tests stale",
        ),
        (figures.count(Status::Failing), "Mend", "failing test", ""),
        (figures.count(Status::Blocked) - figures.lacking_only_contract, "Mend", "blocked test", how),
        (unproven, "Tighten the assertions of", "unproven test", ""),
        (matrix.summary.not_covered, "Write tests for", "uncovered requirement", ""),
        (
            without_result,
            "Run",
            "test",
            " with no result on today's code (`utf run`), or import the JUnit XML of a run",
        ),
        (
            figures.lacking_only_contract,
            "Write a contract for",
            "test",
            " without one, a few at a time: an editor's quick fix drafts it",
        ),
    ];
    advice
        .into_iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, verb, noun, rest)| format!("{verb} {}{rest}.", counted(count, noun)))
        .collect()
}

impl Delta {
    fn of(requirements: &Requirements, known: &HashMap<String, u64>, ledger: &Ledger) -> Self {
        let cited: FxHashSet<&str> = ledger
            .entries
            .iter()
            .flat_map(|entry| entry.test().requirements())
            .map(|cited| cited.id.as_str())
            .collect();
        let (mut new, mut changed, mut unchanged) = (Vec::new(), Vec::new(), Vec::new());
        for requirement in requirements.all() {
            match known.get(&requirement.id) {
                Some(hash) if *hash != requirement.text_hash() => &mut changed,
                _ if !cited.contains(requirement.id.as_str()) => &mut new,
                _ => &mut unchanged,
            }
            .push(requirement.id.clone());
        }
        Self {
            delta_required: !new.is_empty() || !changed.is_empty(),
            delta_summary: format!("{} new, {} changed, {} unchanged", new.len(), changed.len(), unchanged.len()),
            total_requirements: requirements.all().len(),
            new_requirements: new,
            changed_requirements: changed,
            unchanged_requirements: unchanged,
        }
    }
}

impl Outcome for StatusReport {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        render::text(self, out)
    }

    fn exit(&self) -> Exit {
        if self.is_incomplete { Exit::Incomplete } else { Exit::Done }
    }
}
