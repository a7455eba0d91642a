//! `design pairwise`: a covering array, as a table or as a test.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_design::covering::{Request, Watcher};
use utf_design::label;
use utf_design::model::Model;
use utf_design::pairwise::design;
use utf_design::space::Row;
use utf_design::table::Table;
use utf_engine::words::counted;

use super::assignments::Assignments;
use super::goal::{Goal, Loaded};
use super::source::{PathOr, Source};
use super::tabular::{self, Saving, Tabular};
use super::test_file::TestFile;
use crate::destination::Destination;
use crate::operation::one_or_many;
use crate::style::{BAD, GOOD};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

const MOST_INFEASIBLE_RENDERED: usize = 10;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Pairwise {
    #[serde(flatten)]
    pub goal: Goal,
    /// Rows to top up.
    #[schemars(with = "Option<PathOr<true>>")]
    pub keep: Option<Source>,
    pub effort: Option<f64>,
    #[serde(default)]
    pub seed: u64,
    /// Also give a parametrized test.
    pub framework: Option<String>,
    #[serde(default, deserialize_with = "one_or_many")]
    pub requirements: Vec<String>,
    #[serde(flatten)]
    pub saving: Saving,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Covering {
    /// The auditor found every feasible target in a valid row.
    pub is_complete: bool,
    pub coverage_percentage: f64,
    /// True where no smaller array can exist, and null where that is not known.
    pub optimal: Option<bool>,
    pub strategy: String,
    pub strength: usize,
    pub row_count: usize,
    pub kept_count: usize,
    /// No complete array with the kept rows has fewer.
    pub lower_bound: usize,
    pub feasible_count: usize,
    pub infeasible_count: usize,
    pub diagnostics: Vec<String>,
    pub combinations: Assignments,
    pub infeasible_targets: Assignments,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_path: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

struct Watching<'a>(&'a Context<'a>);

impl Watcher for Watching<'_> {
    fn begin(&self, name: &str, advances: usize) {
        self.0.progress.stage(name, advances);
    }

    fn advance(&self) {
        self.0.progress.step();
    }

    fn go_on(&self) -> Result<()> {
        self.0.stop_if_cancelled()
    }
}

impl Operation for Pairwise {
    type Output = Covering;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Covering> {
        let Loaded { model, strength, mut notes } = self.goal.load(context)?;
        let kept = self.kept(&model, &mut notes, context)?;
        let test = TestFile::wanted_by(&self, context)?;
        let inputs = [Some(&self.goal.parameters), self.goal.constraints.as_ref()];
        let (test_file, table_file) = match test {
            Some(_) => (self.saving.claim(&inputs, context)?, None),
            None => (None, self.saving.claim_table(&inputs, context)?),
        };

        let request = Request { strength, seed: self.seed, effort: self.effort.unwrap_or(1.0), kept: &kept };
        let mut covering = Covering::design(model, &request, notes, context)?;
        context.stop_if_cancelled()?;
        if covering.is_complete {
            covering.test_code = test.map(|test| test.code(&covering));
            covering.output_path = match (test_file, table_file, &covering.test_code) {
                (Some(file), _, Some(code)) => Some(file.write(code.as_bytes())?),
                (_, file, _) => file.map(|file| file.write(&covering)).transpose()?,
            };
            covering.test_code.take_if(|_| covering.output_path.is_some());
        }
        covering.pages = Page::by_list([
            ("combinations", covering.combinations.cut(self.paging)),
            ("infeasible_targets", covering.infeasible_targets.cut(self.paging)),
        ]);
        Ok(covering)
    }
}

impl Pairwise {
    fn kept(&self, model: &Model, notes: &mut Vec<String>, context: &Context<'_>) -> Result<Vec<Row>> {
        let Some(source) = &self.keep else { return Ok(Vec::new()) };
        let suite = source.suite("keep", model, context)?;
        let note = suite.note();
        if let Some(output) = self.saving.output_path.as_ref().filter(|_| note.is_some()) {
            Destination::require_apart(output, source.path(), context)
                .context("the kept file's columns that are no parameters would be lost")?;
        }
        notes.extend(note);
        suite.into_valid(model)
    }
}

impl Covering {
    fn design(model: Arc<Model>, request: &Request<'_>, mut notes: Vec<String>, context: &Context<'_>) -> Result<Self> {
        let made = design(&model.space, request, 0..usize::MAX, &Watching(context))?;
        if !made.is_complete {
            notes.push("the audit rejected these rows, which is a fault in utf; nothing was written".to_owned());
        }
        Ok(Self {
            is_complete: made.is_complete,
            coverage_percentage: made.audit.percentage(),
            // The bound counts the kept rows, and another array might do without them.
            optimal: (made.is_complete && request.kept.is_empty() && made.rows.len() == made.lower_bound)
                .then_some(true),
            strategy: made.strategy,
            strength: request.strength,
            row_count: made.rows.len(),
            kept_count: request.kept.len(),
            lower_bound: made.lower_bound,
            feasible_count: made.audit.feasible(),
            infeasible_count: made.audit.infeasible.count,
            diagnostics: notes,
            combinations: Assignments::of_rows(&model, made.rows),
            infeasible_targets: Assignments::of_targets(&model, made.audit.infeasible),
            test_code: None,
            output_path: None,
            pages: BTreeMap::new(),
        })
    }

    fn summary(&self) -> String {
        let style = if self.is_complete { GOOD } else { BAD };
        let kept = if self.kept_count > 0 { format!(" ({} kept)", self.kept_count) } else { String::new() };
        let size = match self.optimal {
            Some(_) => "No fewer can do it".to_owned(),
            None if self.kept_count > 0 && self.row_count == self.lower_bound => "No fewer can be added".to_owned(),
            None => format!("It takes at least {}; --effort searches longer", self.lower_bound),
        };
        let mut summary = format!(
            "{style}{}{kept}: {}% of {} at strength {}, audited.{style:#} {size}.\nStrategy: {}",
            counted(self.row_count, "row"),
            self.coverage_percentage,
            counted(self.feasible_count, "feasible target"),
            self.strength,
            self.strategy
        );
        if self.infeasible_count > 0 {
            summary += &format!("\nNo valid row can hold {}:", counted(self.infeasible_count, "target"));
            summary.extend(
                self.infeasible_targets.lines().take(MOST_INFEASIBLE_RENDERED).map(|line| format!("\n  {line}")),
            );
        }
        if self.infeasible_count > MOST_INFEASIBLE_RENDERED {
            summary += "\n  and more, which --format json lists";
        }
        summary
    }
}

impl Tabular for Covering {
    fn table(&self) -> Table {
        let parameters = &self.combinations.model.parameters;
        let cells = |row: Vec<(usize, usize)>| row.into_iter().map(|(at, value)| parameters[at].label(value)).collect();
        Table {
            header: parameters.iter().map(|parameter| label::of_text(&parameter.name)).collect(),
            rows: self.combinations.iter().map(cells).collect(),
        }
    }

    fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }
}

impl Outcome for Covering {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        match &self.test_code {
            Some(code) => out.write_all(code.as_bytes()),
            None => tabular::render(self, &self.summary(), self.output_path.as_deref(), out),
        }
    }

    fn exit(&self) -> Exit {
        if self.is_complete { Exit::Done } else { Exit::Incomplete }
    }
}
