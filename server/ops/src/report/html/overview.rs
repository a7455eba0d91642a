//! What the page's template shows, in the order in which it shows it: the worst first.

use std::collections::BTreeMap;

use serde::Serialize;
use utf_engine::contract::Section;

use crate::ledger::Status;
use crate::mutate::KnownMutants;
use crate::probe::Evidence;
use crate::prove::ProofTotals;
use crate::report::coverage::Coverage;
use crate::report::document::{Conclusion, Document, TestCard, UnmatchedCase};
use crate::trace::RequirementRow;
use crate::trend::Trend;

#[derive(Serialize)]
pub struct Overview<'d> {
    project: &'d str,
    generated_at: &'d str,
    conclusion: Conclusion,
    verdict: &'d str,
    requirements_by_status: Vec<(Status, usize)>,
    tests_by_status: Vec<(Status, usize)>,
    test_count: usize,
    untraced_count: usize,
    lacking_only_contract: usize,
    passed_count: usize,
    hollow_count: usize,
    flaky_count: usize,
    /// When the oldest and the newest of the tests' latest results were written.
    results_between: Option<(&'d str, &'d str)>,
    score: f64,
    min_score: f64,
    weakest_section: Option<usize>,
    trend: &'d Trend,
    requirements: Vec<Requirement<'d>>,
    /// Each one's title and weight.
    sections: [(&'static str, f64); 8],
    all_files: Heat<'d>,
    files: Vec<Heat<'d>>,
    coverage: Option<&'d Coverage>,
    proofs: Option<&'d ProofTotals>,
    mutation: Option<&'d KnownMutants>,
    unread: &'d [(String, String)],
    unmatched: Vec<&'d UnmatchedCase>,
}

#[derive(Serialize)]
struct Requirement<'d> {
    id: &'d str,
    status: Status,
    text: Option<&'d str>,
    place: Option<(&'d str, u32)>,
    /// Each one's position among the cards, its ID or name, its proof, and what it shows for this requirement.
    tests: Vec<(usize, &'d str, Option<&'static str>, Status)>,
    probes: &'d [Evidence],
}

/// A row of the heat map.
#[derive(Serialize)]
struct Heat<'d> {
    file: &'d str,
    tests: usize,
    score: f64,
    /// The mean share of its weight that each section earned.
    shares: [f64; 8],
}

impl<'d> Overview<'d> {
    pub fn of(document: &'d Document<'_>) -> Self {
        let tests = &document.tests;
        let mut requirements: Vec<_> = document.requirements.iter().map(|row| Requirement::of(row, tests)).collect();
        requirements.sort_by_cached_key(Requirement::urgency);
        let mut files: Vec<_> = tests.chunk_by(|a, b| a.file == b.file).map(|own| Heat::of(own[0].file, own)).collect();
        files.sort_by(|a, b| a.score.total_cmp(&b.score));
        let mut unmatched: Vec<_> = document.unmatched_cases.iter().collect();
        unmatched.sort_by_key(|case| !case.outcome.is_failure());
        let times = || tests.iter().filter_map(|test| test.exec_at.as_deref());
        let listed = |counts: &BTreeMap<Status, usize>| counts.clone().into_iter().rev().collect();
        Self {
            project: &document.project_id,
            generated_at: &document.generated_at,
            conclusion: document.conclusion,
            verdict: &document.verdict,
            requirements_by_status: listed(&document.requirements_summary.by_status),
            tests_by_status: listed(&document.tests_by_status),
            test_count: tests.len(),
            untraced_count: document.requirements_summary.untraced_tests,
            lacking_only_contract: document.lacking_only_contract,
            passed_count: document.passed_on_todays_code,
            hollow_count: tests.iter().filter(|test| test.is_hollow).count(),
            flaky_count: tests.iter().filter(|test| test.is_flaky).count(),
            results_between: times().min().zip(times().max()),
            score: document.suite_contract_score,
            min_score: document.min_score,
            weakest_section: document.weakest_section.map(|section| section as usize),
            trend: &document.trend,
            requirements,
            sections: Section::ALL.map(|section| (section.title(), section.weight().fraction())),
            all_files: Heat::of("", tests),
            files,
            coverage: document.coverage.as_ref(),
            proofs: document.proofs.as_ref(),
            mutation: document.mutation.as_ref(),
            unread: document.unread,
            unmatched,
        }
    }
}

impl<'d> Requirement<'d> {
    /// The least is the most urgent.
    fn urgency(&self) -> (bool, Status, bool) {
        let has_unproven = self.tests.iter().any(|(.., proof, _)| *proof == Some("unproven"));
        (self.status != Status::Failing, self.status, !has_unproven)
    }

    fn of(row: &'d RequirementRow, cards: &'d [TestCard<'_>]) -> Self {
        let label = |position: usize| cards[position].own_id.unwrap_or(cards[position].name);
        let mut tests: Vec<_> =
            row.tests.iter().map(|test| (test.position, label(test.position), test.proof, test.status)).collect();
        tests.sort_by_key(|(.., proof, status)| (*status, *proof != Some("unproven")));
        Self {
            id: &row.requirement_id,
            status: row.status,
            text: row.text.as_deref(),
            place: row.file.as_deref().zip(row.line),
            tests,
            probes: &row.probes,
        }
    }
}

impl<'d> Heat<'d> {
    fn of(file: &'d str, tests: &[TestCard<'_>]) -> Self {
        let mean = |of: &dyn Fn(&TestCard<'_>) -> f64| tests.iter().map(of).sum::<f64>() / tests.len().max(1) as f64;
        let share = |section: Section| mean(&|test| test.section_scores[&section] / section.weight().fraction());
        Self { file, tests: tests.len(), score: mean(&|test| test.contract_score), shares: Section::ALL.map(share) }
    }
}
