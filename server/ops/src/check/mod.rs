//! `utf check`: finds tests and judges them.

mod baseline;
mod buffer;
mod bulk_fix;
mod digest;
mod offers;
mod passed_over;
mod render;
mod report;
mod since;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_engine::rules::Group;
use utf_engine::{Finding, Rule, Selection};

pub use baseline::{BASELINE_FILE, Baseline};
pub use buffer::Buffer;
pub use render::CheckFormat;
pub use report::{CheckReport, FindingRow, Summary, TestRow};

use crate::project::{Judged, Project, Survey, Witness};
use crate::requirements::RequirementFile;
use crate::{Context, Effect, Operation, Paging};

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
    /// Spares the work where the output has no place for fixes.
    #[serde(skip)]
    pub leaves_fixes_out: bool,
    /// The lists of tests and findings may come back empty.
    #[serde(skip)]
    pub wants_only_totals: bool,
    #[serde(skip)]
    pub baseline: BaselineUpdate,
    #[serde(flatten)]
    pub paging: Paging,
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
        let may_digest = self.wants_only_totals && is_plain && !self.no_cache;
        if may_digest {
            project.witness = Witness::attentive();
        }
        let settings = &project.settings.values.check;
        let select = if self.select.is_empty() { &settings.select } else { &self.select };
        // A rule that is asked for by name applies, although the settings leave it out.
        let ignored_by_settings = settings.ignore.iter().filter(|rule| !self.select.contains(rule));
        let selection = Selection::new(select, &ignored_by_settings.chain(&self.ignore).cloned().collect::<Vec<_>>())?;
        self.require_revision(select, context)?;
        ensure!(self.buffer.is_none() || self.since.is_none(), "give a buffer or a revision, not both");
        let mut paths: Vec<PathBuf> = match &self.buffer {
            Some(buffer) => vec![buffer.stand_in(&self.paths, &project, context)?],
            None => self.paths.iter().map(|path| context.existing(path)).collect::<Result<_>>()?,
        };
        if paths.is_empty() {
            paths.push(context.usual_folder());
        }
        let requirements_are_sound = project.requirement_files().files.iter().all(RequirementFile::is_sound);
        if may_digest
            && paths == [project.root.as_path()]
            && requirements_are_sound
            && let Some(report) = (digest::Digester { context, project: &project, selection: &selection }).report()?
        {
            return Ok(report);
        }
        let mut baseline = Baseline::read(&project)?;
        let run = Run { check: &self, context, project: &project, paths: &paths, selection: &selection };

        let (mut survey, mut judged) = run.judge()?;
        baseline.follow_moves(&judged);
        let mut fixed = None;
        if self.fix || self.buffer.as_ref().is_some_and(|buffer| buffer.draft) {
            judged.iter_mut().for_each(|file| baseline.waive(file));
            fixed = Some(match self.buffer {
                Some(_) => Buffer::add_drafts(&project, &project.name_of(&paths[0]), &judged, &survey.census)?,
                None => bulk_fix::apply(&project, &judged, &survey.census, context),
            });
            (survey, judged) = run.judge()?;
        }

        let is_diff = self.since.is_some() || self.buffer.is_some();
        let scope = baseline::Scope { project: &project, paths: &paths, selection: &selection, is_diff };
        if self.baseline != BaselineUpdate::Keep {
            baseline.update(&judged, &scope, self.baseline == BaselineUpdate::Write)?;
        }
        let stale = baseline.stale_entries(&judged, &scope);
        judged.iter_mut().for_each(|file| baseline.waive(file));

        let (listed, only_counted) = judged.split_at(if self.wants_only_totals { 0 } else { judged.len() });
        let mut report = CheckReport::new(context, listed, self.paging, stale);
        only_counted.iter().for_each(|file| report.add_totals(&report::Totals::of(context, file)));
        if !self.leaves_fixes_out {
            offers::attach(&mut report.findings, &judged, &project, &survey.census, context);
        }
        report.expected_tests = self.since.is_none() && paths.iter().any(|path| path.is_dir());
        if self.since.is_none() {
            report.notes = passed_over::notes(&project, &paths, &judged, context);
        }
        if let Some(buffer) = &self.buffer {
            report.buffer = Some(buffer.report(&project, &project.name_of(&paths[0]), context)?);
        }
        report.summary.fixed = fixed;
        report.summary.baseline_entries = (self.baseline != BaselineUpdate::Keep).then(|| baseline.len());
        Ok(report)
    }

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

impl Check {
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

struct Run<'a> {
    check: &'a Check,
    context: &'a Context<'a>,
    project: &'a Project,
    paths: &'a [PathBuf],
    selection: &'a Selection,
}

impl Run<'_> {
    /// The verdicts, with the selection and inline waivers applied.
    fn judge(&self) -> Result<(Survey, Vec<Judged>)> {
        let needs_every_id = self.check.fix || !self.check.leaves_fixes_out;
        let (survey, mut judged) = match (&self.check.buffer, &self.check.since) {
            (Some(buffer), _) => {
                buffer.judge(self.project, &self.project.name_of(&self.paths[0]), self.context.progress)?
            }
            (_, Some(revision)) => {
                since::judge(self.project, self.paths, revision, needs_every_id, self.context.progress)?
            }
            _ => {
                let survey = Survey::of(self.project, self.paths, needs_every_id, self.context.progress)?;
                let judged = survey.judge(self.project);
                (survey, judged)
            }
        };
        let requirement_files = self.project.requirement_files();
        // One that cannot be read leaves every citation unchecked, wherever the tests are.
        let matters = |file: &Judged| {
            file.judgement.findings.iter().any(Finding::leaves_unjudged)
                || self.paths.iter().any(|path| self.project.root.join(&file.path).starts_with(path))
        };
        judged.extend(requirement_files.files.iter().map(RequirementFile::judged).filter(matters));
        judged.iter_mut().for_each(|file| file.judgement.apply(file.outline.as_deref(), self.selection));
        Ok((survey, judged))
    }
}
