//! `utf trace`: from each requirement to its tests and their results, and back.

mod given;
mod render;
mod rows;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::{listed, nearest};
use utf_model::{ProofVerdict, TestOutcome};

pub(crate) use given::PlannedTest;
pub use render::TraceFormat;
pub use rows::RequirementRow;
use rows::Rows;

use crate::ledger::{Entry, Ledger, Status, rounded};
use crate::prove::{Known, Proofs};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trace {
    /// Only these requirement IDs.
    pub requirements: Vec<String>,
    /// Objects with test_id and requirement_mapping. Default: the project's tests.
    pub tests: Option<Vec<serde_json::Map<String, serde_json::Value>>>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Matrix {
    /// True unless every requirement is verified.
    pub blocks_release: bool,
    /// The summary as a sentence.
    pub verdict: String,
    pub summary: MatrixSummary,
    pub matrix: Vec<RequirementRow>,
    /// The other direction: each test that cites a requirement.
    pub tests: Vec<TracedTest>,
    /// The tests that cite nothing.
    pub untraced_tests: Vec<TracedTest>,
    pub uncovered_requirements: Vec<String>,
    /// Uncovered or failing.
    pub high_risk_uncovered: Vec<String>,
    /// The rows of this page, as a table.
    pub matrix_markdown: String,
    /// Files that could not be read, so that the matrix may lack something.
    pub unread_files: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct MatrixSummary {
    pub total_requirements: usize,
    pub by_status: BTreeMap<Status, usize>,
    /// How many some test cites.
    pub covered: usize,
    /// How many of those have a gap.
    pub partially_covered: usize,
    pub not_covered: usize,
    pub high_risk_gaps: usize,
    pub coverage_percentage: f64,
    pub untraced_tests: usize,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct TracedTest {
    /// Its ID, or else its place and name.
    pub test_id: String,
    pub status: Status,
    pub outcome: Option<TestOutcome>,
    /// The verdict of `prove`, or stale. It has no say in the status.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<&'static str>,
    pub requirement_ids: Vec<String>,
    pub file: String,
    pub line: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suite: Vec<String>,
    pub name: String,
    /// Its position in the ledger.
    #[serde(skip)]
    pub position: usize,
    /// It has no block, and is neither hollow nor failing.
    #[serde(skip)]
    pub lacks_only_contract: bool,
}

impl TracedTest {
    /// It passed with the code that it reaches sabotaged.
    pub fn is_unproven(&self) -> bool {
        self.proof == Some(ProofVerdict::Unproven.name())
    }

    /// Its status, and any doubt that a proof casts on that.
    fn worth(&self) -> String {
        format!("{}{}", self.status.name(), if self.is_unproven() { ", unproven" } else { "" })
    }
}

impl Operation for Trace {
    type Output = Matrix;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Matrix> {
        if let Some(tests) = &self.tests {
            return Matrix::of_given(tests, &self.requirements, context)?.paged(self.paging);
        }
        let mut ledger = Ledger::of_project(context)?;
        ledger.read_history(|_, _| Ok(()))?;
        let mut matrix = Matrix::of(&ledger, context);
        if !self.requirements.is_empty() {
            matrix = matrix.narrowed_to(&self.requirements)?;
        }
        matrix.paged(self.paging)
    }
}

impl Matrix {
    pub fn of(ledger: &Ledger, context: &Context<'_>) -> Self {
        let requirements = &ledger.requirements;
        let mut rows = Rows::new(requirements, context);
        rows.add_defined();
        let proofs = Proofs::of(&ledger.project);
        let traced = |(position, entry): (usize, &Entry)| TracedTest {
            test_id: entry.label(),
            status: entry.status(requirements),
            outcome: entry.outcome(),
            proof: proofs.of_entry(entry).as_ref().map(Known::word),
            requirement_ids: entry.requirement_ids(),
            file: context.shown(&entry.key.file),
            line: entry.line(),
            suite: entry.key.suite.clone(),
            name: entry.key.name.clone(),
            position,
            lacks_only_contract: entry.lacks_only_contract() && !entry.outcome().is_some_and(TestOutcome::is_failure),
        };
        let (untraced, tests): (Vec<TracedTest>, Vec<TracedTest>) =
            ledger.entries.iter().enumerate().map(traced).partition(|test| test.requirement_ids.is_empty());
        for (test, id) in tests.iter().flat_map(|test| test.requirement_ids.iter().map(move |id| (test, id))) {
            let status = ledger.entries[test.position].status_for(id, requirements);
            let gap = (status != Status::Verified).then(|| format!("{} is {}", test.test_id, status.words()));
            rows.of(id).add(TracedTest { status, ..test.clone() }, gap);
        }
        ledger.probes.iter().for_each(|probe| rows.of(&probe.requirement).add_probe(probe));
        Self::summed_up(
            rows.finish(),
            tests,
            untraced,
            ledger.unread.iter().map(|(file, _)| context.shown(file)).collect(),
        )
    }

    fn summed_up(
        rows: Vec<RequirementRow>,
        tests: Vec<TracedTest>,
        untraced_tests: Vec<TracedTest>,
        unread_files: Vec<String>,
    ) -> Self {
        let by_status =
            BTreeMap::from(Status::ALL.map(|status| (status, rows.iter().filter(|row| row.status == status).count())));
        let (total, not_covered) = (rows.len(), by_status[&Status::Uncovered]);
        let at_high_risk = rows.iter().filter(|row| row.risk_level == "high");
        let high_risk_uncovered: Vec<String> = at_high_risk.map(|row| row.requirement_id.clone()).collect();
        let mut matrix = Self {
            blocks_release: by_status[&Status::Verified] < total || total == 0 || !unread_files.is_empty(),
            verdict: String::new(),
            summary: MatrixSummary {
                total_requirements: total,
                by_status,
                covered: total - not_covered,
                partially_covered: rows.iter().filter(|row| !row.gaps.is_empty()).count(),
                not_covered,
                high_risk_gaps: high_risk_uncovered.len(),
                coverage_percentage: rounded(100.0 * (total - not_covered) as f64 / total.max(1) as f64),
                untraced_tests: untraced_tests.len(),
            },
            matrix: rows,
            tests,
            untraced_tests,
            uncovered_requirements: Vec::new(),
            high_risk_uncovered,
            matrix_markdown: String::new(),
            unread_files,
            pages: BTreeMap::new(),
        };
        matrix.verdict = matrix.as_sentence();
        matrix.uncovered_requirements = matrix.ids_with(Status::Uncovered);
        matrix
    }

    pub fn ids_with(&self, status: Status) -> Vec<String> {
        self.matrix.iter().filter(|row| row.status == status).map(|row| row.requirement_id.clone()).collect()
    }

    fn narrowed_to(mut self, ids: &[String]) -> Result<Self> {
        let known = || self.matrix.iter().map(|row| row.requirement_id.as_str());
        if let Some(id) = ids.iter().find(|id| !known().any(|known| known.eq_ignore_ascii_case(id))) {
            let near = nearest(id, known(), 3);
            let hint = (!near.is_empty()).then(|| format!("; did you mean {}?", listed(near.iter().take(3), "or")));
            bail!("no requirement file defines {id}, and no test cites it{}", hint.unwrap_or_default());
        }
        let is_wanted = |id: &String| ids.iter().any(|wanted| wanted.eq_ignore_ascii_case(id));
        self.matrix.retain(|row| is_wanted(&row.requirement_id));
        self.tests.retain(|test| test.requirement_ids.iter().any(is_wanted));
        Ok(Self::summed_up(self.matrix, self.tests, Vec::new(), self.unread_files))
    }

    fn paged(mut self, paging: Paging) -> Result<Self> {
        let pages = [
            ("matrix", paging.cut(&mut self.matrix)),
            ("tests", paging.cut(&mut self.tests)),
            ("untraced_tests", paging.cut(&mut self.untraced_tests)),
            ("uncovered_requirements", paging.cut(&mut self.uncovered_requirements)),
            ("high_risk_uncovered", paging.cut(&mut self.high_risk_uncovered)),
        ];
        let most = paging.limit.unwrap_or(usize::MAX);
        for row in &mut self.matrix {
            row.test_ids.truncate(most);
            row.tests.truncate(most);
            row.gaps.truncate(most);
            row.probes.truncate(most);
            if paging.limit.is_some() {
                row.probes.iter_mut().for_each(|probe| probe.drop_bodies());
            }
        }
        let mut table = Vec::new();
        self.requirements_as_markdown(&mut table)?;
        Ok(Self { pages: Page::by_list(pages), matrix_markdown: String::from_utf8(table)?, ..self })
    }
}

impl Outcome for Matrix {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.render_as(TraceFormat::Text, out)
    }

    fn exit(&self) -> Exit {
        match self.summary.total_requirements {
            total if self.summary.by_status[&Status::Verified] < total => Exit::GateFailed,
            _ if self.blocks_release => Exit::Incomplete,
            _ => Exit::Done,
        }
    }
}
