//! The measurement that an analysis of coverage rests on.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use line_index::LineIndex;

use super::gaps::Ran;
use super::{FileFigures, Measured, Totals, files};
use crate::Context;
use crate::project::{Project, normalised};
use crate::run::StoredRun;

pub(crate) struct Evidence {
    measured: Measured,
    /// Where it comes from, as a sentence.
    pub origin: String,
}

impl Evidence {
    /// From the reports, else from the run, else from the project's latest run that measured anything.
    pub fn find(
        reports: &[PathBuf],
        run_id: Option<&str>,
        project: &Project,
        context: &Context<'_>,
    ) -> Result<Option<Self>> {
        ensure!(reports.is_empty() || run_id.is_none(), "give a run or coverage files, not both");
        if !reports.is_empty() {
            let measured = files::read_all(reports, project, context)?;
            return Ok(Some(Self { measured, origin: "Measured by the reports given.".to_owned() }));
        }
        let has_figures =
            |summary: &crate::run::Summary| summary.coverage.as_ref().is_some_and(|it| it.line_pct.is_some());
        let run_id = run_id.map_or_else(|| StoredRun::latest_id(has_figures, context), |id| Ok(Some(id.to_owned())))?;
        let Some(run_id) = run_id else { return Ok(None) };
        let here = Context { is_root_chosen: true, ..context.at_root() };
        let run = StoredRun::find(Some(&run_id), &here)?;
        ensure!(run.root == context.root, "run {run_id} is of the project in {}", run.root.display());
        let measured = Measured::of_run(&run)?;
        let part = if measured.is_of_some_tests { ", which ran only some of the tests" } else { "" };
        let origin = format!("Measured by run {} of {}{part}.", run.summary.run_id, run.summary.timestamp);
        Ok(Some(Self { measured, origin }))
    }

    /// `shown` is a file as the context shows it.
    pub fn of_file(&self, shown: &str, project: &Project, context: &Context<'_>) -> Option<Ran<'_>> {
        let file = project.name_of(&normalised(&context.working_dir.join(shown)));
        let text = self.measured.current_text(project, &file)?;
        Some(Ran { lines: LineIndex::new(&text), coverage: self.measured.files.get(&file)? })
    }

    pub fn figures(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        project: &Project,
        context: &Context<'_>,
    ) -> (Totals, Vec<FileFigures>) {
        self.measured.figures(is_wanted, project, context)
    }

    pub fn notes(&self) -> &[String] {
        &self.measured.notes
    }
}
