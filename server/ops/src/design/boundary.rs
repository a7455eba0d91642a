//! `design bva`: boundary values.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_design::boundary::{Boundaries, Point, analyse};
use utf_design::label;
use utf_design::table::Table;
use utf_engine::words::counted;

use super::source::{PathOr, Source};
use super::tabular::{self, Saving, Tabular};
use crate::{Context, Effect, Operation, Outcome, Page, Paging};

#[derive(Debug, Deserialize, JsonSchema)]
pub struct BoundaryValues {
    /// {name: [min, max] or {min, max, step, inclusive_min, inclusive_max}}, or a file.
    #[schemars(with = "PathOr<false>")]
    pub ranges: Source,
    #[serde(flatten)]
    pub saving: Saving,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Analysis {
    pub valid_count: usize,
    pub invalid_count: usize,
    pub diagnostics: Vec<String>,
    pub ranges: Vec<Boundaries>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_path: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

impl Operation for BoundaryValues {
    type Output = Analysis;

    const EFFECT: Effect = Effect::Write;

    fn run(self, context: &Context<'_>) -> Result<Analysis> {
        let ranges = analyse(&self.ranges.document("ranges", context)?)?;
        let file = self.saving.claim_table(&[Some(&self.ranges)], context)?;
        let notes = ranges
            .iter()
            .flat_map(|range| range.notes.iter().map(|note| format!("{}: {note}", label::quoted(&range.name))));
        let mut analysis = Analysis {
            valid_count: ranges.iter().map(|range| range.valid.len()).sum(),
            invalid_count: ranges.iter().map(|range| range.invalid.len()).sum(),
            diagnostics: notes.collect(),
            ranges,
            output_path: None,
            pages: BTreeMap::new(),
        };
        analysis.output_path = file.map(|file| file.write(&analysis)).transpose()?;
        analysis.pages = Page::by_list([("ranges", self.paging.cut(&mut analysis.ranges))]);
        Ok(analysis)
    }
}

impl Tabular for Analysis {
    fn table(&self) -> Table {
        let cells = |range: &Boundaries, point: &Point| {
            let expected = if point.is_valid { "valid" } else { "invalid" };
            vec![label::of_text(&range.name), label::of_value(&point.value), expected.into(), point.roles.join(", ")]
        };
        let rows = self.ranges.iter().flat_map(|range| range.points.iter().map(move |point| cells(range, point)));
        Table { header: ["name", "value", "expected", "point"].map(String::from).into(), rows: rows.collect() }
    }

    fn diagnostics(&self) -> &[String] {
        &self.diagnostics
    }
}

impl Outcome for Analysis {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let summary = format!("{} and {} invalid.", counted(self.valid_count, "valid value"), self.invalid_count);
        tabular::render(self, &summary, self.output_path.as_deref(), out)
    }
}
