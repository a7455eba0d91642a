//! `utf check`: finds tests and judges them.

mod baseline;
mod buffer;
mod bulk_fix;
mod digest;
mod offers;
mod pass;
mod passed_over;
mod render;
mod report;
mod since;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_engine::rules::Group;
use utf_engine::{Rule, Selection};

pub use baseline::{BASELINE_FILE, Baseline};
pub use buffer::Buffer;
pub use render::CheckFormat;
pub use report::{CheckReport, FindingRow, Summary, TestRow};

use crate::project::{Project, Witness};
use crate::requirements::RequirementFile;
use crate::{Context, Effect, Operation, Paging};
use pass::Pass;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// Files or folders. Default: all.
    pub paths: Vec<PathBuf>,
    /// A git ref. Judges only tests added or changed since, and reports weakened ones.
    pub since: Option<String>,
    /// Only these rules or groups.
    pub select: Vec<String>,
    /// Rules or groups to leave out.
    pub ignore: Vec<String>,
    /// Unsaved {text} for the one path.
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub buffer: Option<Buffer>,
    #[serde(skip)]
    pub fix: bool,
    #[serde(skip)]
    pub no_cache: bool,
    #[serde(skip)]
    pub detail: Detail,
    #[serde(skip)]
    pub baseline: BaselineUpdate,
    #[serde(flatten)]
    pub paging: Paging,
}

/// How much the output has a place for. Less spares work.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum Detail {
    /// The lists of tests and findings come back empty.
    Totals,
    Findings,
    #[default]
    Fixes,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub enum BaselineUpdate {
    #[default]
    Keep,
    /// Waive all of today's findings.
    Write,
    /// Drop the entries that no longer apply, and add none.
    Prune,
}

impl Operation for Check {
    type Output = CheckReport;

    // Only the command line can ask for fixes or a baseline.
    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<CheckReport> {
        let mut project = if self.no_cache { context.open_project_afresh() } else { context.open_project() }?;
        let is_plain = !self.fix && self.since.is_none() && self.baseline == BaselineUpdate::Keep;
        let may_digest = self.detail == Detail::Totals && is_plain && !self.no_cache;
        if may_digest {
            project.witness = Witness::attentive();
        }
        let (selection, paths) = (self.selection(&project, context)?, self.chosen_paths(&project, context)?);
        let requirements_are_sound = project.requirement_files().files.iter().all(RequirementFile::is_sound);
        if may_digest
            && paths == [project.root.as_path()]
            && requirements_are_sound
            && let Some(report) = (digest::Digester { context, project: &project, selection: &selection }).report()?
        {
            return Ok(report);
        }
        Pass { check: &self, context, project: &project, paths: &paths, selection: &selection }.report()
    }

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

impl Check {
    fn selection(&self, project: &Project, context: &Context<'_>) -> Result<Selection> {
        let settings = &project.settings.values.check;
        let select = if self.select.is_empty() { &settings.select } else { &self.select };
        // A rule that is asked for by name applies, although the settings leave it out.
        let ignored_by_settings = settings.ignore.iter().filter(|rule| !self.select.contains(rule));
        let selection = Selection::new(select, &ignored_by_settings.chain(&self.ignore).cloned().collect::<Vec<_>>())?;
        self.require_revision(select, context)?;
        Ok(selection)
    }

    fn chosen_paths(&self, project: &Project, context: &Context<'_>) -> Result<Vec<PathBuf>> {
        ensure!(self.buffer.is_none() || self.since.is_none(), "give a buffer or a revision, not both");
        match &self.buffer {
            Some(buffer) => Ok(vec![buffer.stand_in(&self.paths, project, context)?]),
            None if self.paths.is_empty() => Ok(vec![context.usual_folder()]),
            None => self.paths.iter().map(|path| context.existing(path)).collect(),
        }
    }

    /// The weakening rules find nothing in one revision, which must not look like a pass.
    fn require_revision(&self, select: &[String], context: &Context<'_>) -> Result<()> {
        const NEED: &str = "the weakening rules compare two revisions, so they need `--since REF`";
        let rules = select.iter().flat_map(|names| names.split(',')).flat_map(Rule::named).flatten();
        let (weakening, others): (Vec<Rule>, Vec<Rule>) =
            rules.partition(|rule| rule.about().group == Group::Weakening);
        if self.since.is_none() && !weakening.is_empty() {
            ensure!(!others.is_empty(), NEED);
            context.progress.warn(NEED);
        }
        Ok(())
    }
}
