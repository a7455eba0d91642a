//! One pass over the chosen files: judge, fix if asked, apply the baseline, and report.

use std::path::PathBuf;

use anyhow::Result;
use utf_engine::{Finding, Selection};

use super::baseline::Scope;
use super::report::Totals;
use super::{Baseline, BaselineUpdate, Buffer, Check, CheckReport, Detail, bulk_fix, offers, passed_over, since};
use crate::Context;
use crate::project::{Judged, Project, Survey};
use crate::requirements::RequirementFile;

pub(super) struct Pass<'a> {
    pub check: &'a Check,
    pub context: &'a Context<'a>,
    pub project: &'a Project,
    pub paths: &'a [PathBuf],
    pub selection: &'a Selection,
}

impl Pass<'_> {
    pub fn report(&self) -> Result<CheckReport> {
        let Self { check, context, project, paths, selection } = *self;
        let mut baseline = Baseline::read(project)?;
        let (mut survey, mut judged) = self.judge()?;
        baseline.follow_moves(&judged);
        let mut fixed = None;
        if check.fix || check.buffer.as_ref().is_some_and(|buffer| buffer.draft) {
            judged.iter_mut().for_each(|file| baseline.waive(file));
            fixed = Some(match check.buffer {
                Some(_) => Buffer::add_drafts(project, &project.name_of(&paths[0]), &judged, &survey.census)?,
                None => bulk_fix::apply(project, &judged, &survey.census, context),
            });
            (survey, judged) = self.judge()?;
        }

        let scope = Scope { project, paths, selection, is_diff: check.since.is_some() || check.buffer.is_some() };
        if check.baseline != BaselineUpdate::Keep {
            baseline.update(&judged, &scope, check.baseline == BaselineUpdate::Write)?;
        }
        let stale = baseline.stale_entries(&judged, &scope);
        judged.iter_mut().for_each(|file| baseline.waive(file));

        let (listed, only_counted) = judged.split_at(if check.detail == Detail::Totals { 0 } else { judged.len() });
        let mut report = CheckReport::new(context, listed, check.paging, stale);
        only_counted.iter().for_each(|file| report.add_totals(&Totals::of(context, file)));
        if check.detail == Detail::Fixes {
            offers::attach(&mut report.findings, &judged, project, &survey.census, context);
        }
        if check.since.is_none() {
            report.expected_tests = paths.iter().any(|path| path.is_dir());
            report.notes = passed_over::notes(project, paths, &judged, context);
        }
        if let Some(buffer) = &check.buffer {
            report.buffer = Some(buffer.report(project, &project.name_of(&paths[0]), context)?);
        }
        report.summary.fixed = fixed;
        report.summary.baseline_entries = (check.baseline != BaselineUpdate::Keep).then(|| baseline.len());
        Ok(report)
    }

    /// The verdicts, with the selection and inline waivers applied.
    fn judge(&self) -> Result<(Survey, Vec<Judged>)> {
        let needs_every_id = self.check.fix || self.check.detail == Detail::Fixes;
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
