//! `utf trace`: from each requirement to its tests and their results, and back.

mod render;

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::{listed, nearest};
use utf_model::TestOutcome;

pub use render::TraceFormat;

use crate::ledger::{Entry, Ledger, Status, rounded};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Trace {
    /// Only these requirement IDs.
    pub requirements: Vec<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Matrix {
    /// True unless every requirement is verified.
    pub blocks_release: bool,
    pub summary: MatrixSummary,
    pub matrix: Vec<RequirementRow>,
    /// The other direction: each test that cites a requirement.
    pub tests: Vec<TracedTest>,
    /// The tests that cite nothing.
    pub untraced_tests: Vec<TracedTest>,
    pub uncovered_requirements: Vec<String>,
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
    pub not_covered: usize,
    pub coverage_percentage: f64,
    pub untraced_tests: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct RequirementRow {
    pub requirement_id: String,
    pub status: Status,
    /// Absent if no requirement file defines it.
    pub text: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub test_ids: Vec<String>,
    /// Each test with what it shows for this requirement.
    #[serde(skip)]
    pub tests: Vec<TracedTest>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct TracedTest {
    /// Its ID, or else its place and name.
    pub test_id: String,
    pub status: Status,
    pub outcome: Option<TestOutcome>,
    pub requirement_ids: Vec<String>,
    pub file: String,
    pub line: u32,
    pub name: String,
    /// Its position in the ledger.
    #[serde(skip)]
    pub position: usize,
}

impl Operation for Trace {
    type Output = Matrix;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Matrix> {
        let mut ledger = Ledger::of_project(context)?;
        ledger.read_history(|_, _| Ok(()))?;
        let mut matrix = Matrix::of(&ledger, context);
        if !self.requirements.is_empty() {
            matrix = matrix.narrowed_to(&self.requirements)?;
        }
        Ok(matrix.paged(self.paging))
    }
}

impl Matrix {
    pub fn of(ledger: &Ledger, context: &Context<'_>) -> Self {
        let requirements = &ledger.requirements;
        let row = |id: &str| {
            let defined = requirements.get(id);
            RequirementRow {
                requirement_id: id.to_owned(),
                status: Status::Uncovered,
                text: defined.map(|requirement| requirement.text.clone()),
                file: defined.map(|requirement| context.shown(&requirement.place.file)),
                line: defined.map(|requirement| requirement.place.line),
                test_ids: Vec::new(),
                tests: Vec::new(),
            }
        };
        let mut rows: Vec<RequirementRow> = requirements.all().iter().map(|requirement| row(&requirement.id)).collect();
        rows.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let mut positions: FxHashMap<String, usize> =
            rows.iter().map(|row| row.requirement_id.clone()).zip(0..).collect();
        let traced = |(position, entry): (usize, &Entry)| TracedTest {
            test_id: entry.label(),
            status: entry.status(requirements),
            outcome: entry.outcome(),
            requirement_ids: entry.requirement_ids(),
            file: context.shown(&entry.key.file),
            line: entry.line(),
            name: entry.key.name.clone(),
            position,
        };
        let (untraced, tests): (Vec<TracedTest>, Vec<TracedTest>) =
            ledger.entries.iter().enumerate().map(traced).partition(|test| test.requirement_ids.is_empty());
        for (test, id) in tests.iter().flat_map(|test| test.requirement_ids.iter().map(move |id| (test, id))) {
            let position = *positions.entry(id.clone()).or_insert_with(|| {
                rows.push(row(id));
                rows.len() - 1
            });
            let (row, status) = (&mut rows[position], ledger.entries[test.position].status_for(id, requirements));
            row.status = if row.tests.is_empty() { status } else { row.status.min(status) };
            row.test_ids.push(test.test_id.clone());
            row.tests.push(TracedTest { status, ..test.clone() });
        }
        Self::summed_up(rows, tests, untraced, ledger.unread.iter().map(|(file, _)| context.shown(file)).collect())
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
        let mut matrix = Self {
            blocks_release: by_status[&Status::Verified] < total || total == 0 || !unread_files.is_empty(),
            summary: MatrixSummary {
                total_requirements: total,
                by_status,
                covered: total - not_covered,
                not_covered,
                coverage_percentage: rounded(100.0 * (total - not_covered) as f64 / total.max(1) as f64),
                untraced_tests: untraced_tests.len(),
            },
            matrix: rows,
            tests,
            untraced_tests,
            uncovered_requirements: Vec::new(),
            unread_files,
            pages: BTreeMap::new(),
        };
        matrix.uncovered_requirements = matrix.ids_with(Status::Uncovered);
        matrix
    }

    pub fn ids_with(&self, status: Status) -> Vec<String> {
        self.matrix.iter().filter(|row| row.status == status).map(|row| row.requirement_id.clone()).collect()
    }

    fn narrowed_to(mut self, ids: &[String]) -> Result<Self> {
        let known = || self.matrix.iter().map(|row| row.requirement_id.as_str());
        for id in ids {
            let near = nearest(id, known(), 3);
            let hint = if near.is_empty() {
                String::new()
            } else {
                format!("; did you mean {}?", listed(near.iter().take(3), "or"))
            };
            ensure!(
                known().any(|known| known.eq_ignore_ascii_case(id)),
                "no requirement file defines {id}, and no test cites it{hint}"
            );
        }
        let is_wanted = |id: &String| ids.iter().any(|wanted| wanted.eq_ignore_ascii_case(id));
        self.matrix.retain(|row| is_wanted(&row.requirement_id));
        self.tests.retain(|test| test.requirement_ids.iter().any(is_wanted));
        Ok(Self::summed_up(self.matrix, self.tests, Vec::new(), self.unread_files))
    }

    fn paged(mut self, paging: Paging) -> Self {
        let pages = [
            ("matrix", paging.cut(&mut self.matrix)),
            ("tests", paging.cut(&mut self.tests)),
            ("untraced_tests", paging.cut(&mut self.untraced_tests)),
            ("uncovered_requirements", paging.cut(&mut self.uncovered_requirements)),
        ];
        Self { pages: Page::by_list(pages), ..self }
    }
}

impl Outcome for Matrix {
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
