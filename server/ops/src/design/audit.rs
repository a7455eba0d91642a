//! `design audit`: what any suite covers of a model, and what it misses.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_design::audit::audit;
use utf_design::space::Row;
use utf_engine::words::counted;

use super::assignments::Assignments;
use super::goal::{Goal, Loaded};
use super::source::{PathOr, Source};
use super::tabular::render_notes;
use crate::style::{BAD, GOOD};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Audit {
    #[serde(flatten)]
    pub goal: Goal,
    /// Rows, or a file of them.
    #[schemars(with = "PathOr<true>")]
    pub combinations: Source,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audited {
    /// Every feasible target is covered, and no row is invalid.
    pub is_valid: bool,
    pub coverage_percentage: f64,
    pub strength: usize,
    pub row_count: usize,
    pub invalid_count: usize,
    pub feasible_count: usize,
    pub covered_count: usize,
    pub missing_count: usize,
    pub infeasible_count: usize,
    pub diagnostics: Vec<String>,
    /// They cover nothing.
    pub invalid_rows: Vec<InvalidRow>,
    pub missing_targets: Assignments,
    pub infeasible_targets: Assignments,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InvalidRow {
    /// From 1.
    pub row: usize,
    pub line: Option<usize>,
    pub reason: String,
}

impl Operation for Audit {
    type Output = Audited;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Audited> {
        let Loaded { model, strength, mut notes } = self.goal.load(context)?;
        let suite = self.combinations.suite("combinations", &model, context)?;
        notes.extend(suite.note());
        let (mut rows, mut invalid_rows) = (Vec::<Row>::new(), Vec::new());
        for (number, entry) in (1..).zip(suite.rows) {
            let line = entry.place.line;
            match entry.into_valid(&model) {
                Ok(row) => rows.push(row),
                Err(reason) => invalid_rows.push(InvalidRow { row: number, line, reason }),
            }
        }
        let found = audit(&model.space, strength, &rows, self.paging.window(), &|| context.stop_if_cancelled())?;
        ensure!(found.feasible() > 0, "the constraints forbid every row");
        Ok(Audited {
            is_valid: found.is_valid() && invalid_rows.is_empty(),
            coverage_percentage: found.percentage(),
            strength,
            row_count: rows.len() + invalid_rows.len(),
            invalid_count: invalid_rows.len(),
            feasible_count: found.feasible(),
            covered_count: found.covered,
            missing_count: found.missing.count,
            infeasible_count: found.infeasible.count,
            diagnostics: notes,
            pages: Page::by_list([
                ("invalid_rows", self.paging.cut(&mut invalid_rows)),
                ("missing_targets", self.paging.page(found.missing.count)),
                ("infeasible_targets", self.paging.page(found.infeasible.count)),
            ]),
            invalid_rows,
            missing_targets: Assignments::of_targets(&model, found.missing),
            infeasible_targets: Assignments::of_targets(&model, found.infeasible),
        })
    }
}

impl Outcome for Audited {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for InvalidRow { row, line, reason } in &self.invalid_rows {
            let line = line.map(|line| format!(" (line {line})")).unwrap_or_default();
            writeln!(out, "{BAD}invalid:{BAD:#} row {row}{line}: {reason}")?;
        }
        self.missing_targets.lines().try_for_each(|target| writeln!(out, "{BAD}missing:{BAD:#} {target}"))?;
        let style = if self.is_valid { GOOD } else { BAD };
        writeln!(
            out,
            "{style}{}: {} of {} at strength {} ({}%).{style:#} {} missing, {} infeasible, {}.",
            counted(self.row_count, "row"),
            self.covered_count,
            counted(self.feasible_count, "feasible target"),
            self.strength,
            self.coverage_percentage,
            self.missing_count,
            self.infeasible_count,
            counted(self.invalid_count, "invalid row"),
        )?;
        render_notes(&self.diagnostics, out)
    }

    fn exit(&self) -> Exit {
        match self.row_count {
            0 => Exit::Incomplete,
            _ if self.is_valid => Exit::Done,
            _ => Exit::GateFailed,
        }
    }
}
