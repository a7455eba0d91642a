//! Judges text that is not saved, as the file that it will be: an editor's buffer, or an edit under review.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::history::{Revision, compare};
use utf_engine::rules::{Group, deleted_test};
use utf_engine::{Census, Collects, Dialect, FreeIds, Library, position};

use super::bulk_fix::fixed_text;
use super::since::profiles_of;
use crate::ledger::dependencies::Dependencies;
use crate::project::{Judged, Project, Survey};
use crate::{Context, Progress};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    pub text: String,
    /// The text before an edit. What the edit weakened is reported.
    pub earlier: Option<String>,
    /// Leaves out the tests that lie outside these lines: of `earlier` if that is given, so that an edit keeps its scope.
    pub lines: Option<(u32, u32)>,
    /// Makes the fixes of `--fix` in the text first.
    #[serde(default)]
    pub draft: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct BufferReport {
    /// With `draft`, the text that was judged.
    pub text: Option<String>,
    /// The project's source files that it uses.
    pub imports: Vec<String>,
}

impl Buffer {
    /// Lets the text stand in for the one path, which need not exist, and gives that path made absolute.
    pub(super) fn stand_in(&self, paths: &[PathBuf], project: &Project, context: &Context<'_>) -> Result<PathBuf> {
        let [given] = paths else { bail!("a buffer stands for exactly one path, and {} were given", paths.len()) };
        let path = context.working_dir.join(given);
        context.confine(&path)?;
        if path.is_dir() {
            bail!("a buffer stands for a file, and {} is a folder", given.display());
        }
        let present = path.ancestors().find(|part| part.exists()).context("no part of the path exists")?;
        let mut real = context.existing(present)?;
        real.extend(path.strip_prefix(present).map(Path::components)?);
        project.set_text(&project.name_of(&real), Some(self.text.as_str().into()));
        Ok(real)
    }

    pub(super) fn judge(
        &self,
        project: &Project,
        name: &str,
        progress: &dyn Progress,
    ) -> Result<(Survey, Vec<Judged>)> {
        let mut survey = Survey::of_project(project, progress)?;
        survey.census.set(name, project.contribution(name));
        if project.collects(name) == Collects::Nothing {
            return Ok((survey, Vec::new()));
        }
        let mut judged = project.judge(name, &survey.census);
        let before = Arc::from(self.earlier.as_deref().unwrap_or(&self.text));
        let before = project.with_texts(FxHashMap::from_iter([(name.to_owned(), Some(before))]));
        if self.earlier.is_some() {
            add_weakenings(&mut judged, &before, project, &survey.census);
        }
        if let Some(lines) = self.lines {
            keep_to(&mut judged, lines, &before);
        }
        Ok((survey, vec![judged]))
    }

    /// Puts the drafts into the text that stands in for the file.
    pub(super) fn add_drafts(project: &Project, name: &str, judged: &[Judged], census: &Census) -> Result<usize> {
        let file = judged.iter().find(|file| file.path == name);
        let Some((file, outline)) = file.and_then(|file| Some((file, file.outline.as_ref()?))) else { return Ok(0) };
        let (text, count) =
            fixed_text(project, file, outline, &project.text(name)?, &mut FreeIds::after(census.ids()))?;
        project.set_text(name, Some(text.into()));
        Ok(count)
    }

    pub(super) fn report(&self, project: &Project, name: &str, context: &Context<'_>) -> Result<BufferReport> {
        let mut imports =
            project.outline(name).map(|outline| Dependencies::new(project).of(&outline)).unwrap_or_default();
        imports.retain(|file| file != name && Dialect::of_path(Path::new(file)).is_some());
        Ok(BufferReport {
            text: self.draft.then(|| project.text(name)).transpose()?.map(|text| text.to_string()),
            imports: imports.iter().map(|file| context.shown(file)).collect(),
        })
    }
}

fn add_weakenings(judged: &mut Judged, earlier: &Project, project: &Project, census: &Census) {
    let profiles = |project: &Project| profiles_of(project, &Revision::new(project), &[&judged.path], census);
    let (before, after) = (profiles(earlier), profiles(project));
    let comparison = compare(&before, &after);
    for (test, findings) in comparison.changed {
        if let Some(verdict) = judged.judgement.tests.iter_mut().find(|verdict| verdict.index == after[test].index) {
            verdict.findings.extend(findings);
        }
    }
    let deleted = comparison.deleted.into_iter().map(|test| &before[test]);
    judged.judgement.findings.extend(deleted.map(|test| deleted_test::finding(&test.key.name, test.line)));
}

/// A test that was weakened stays, wherever it is.
fn keep_to(judged: &mut Judged, (first, last): (u32, u32), before: &Project) {
    let Some((old, new)) = before.outline(&judged.path).zip(judged.outline.as_ref()) else { return };
    let line = |offset| position(&old.lines, offset).0;
    let (outside, inside): (Vec<_>, Vec<_>) =
        old.tests.iter().partition(|test| line(test.span.end) < first || last < line(test.span.start));
    let keys = |tests: Vec<_>| tests.into_iter().map(|test| old.key(test)).collect::<Vec<_>>();
    let (outside, inside) = (keys(outside), keys(inside));
    judged.judgement.tests.retain(|verdict| {
        let key = new.key(&new.tests[verdict.index]);
        inside.contains(&key)
            || !outside.contains(&key)
            || verdict.findings.iter().any(|finding| finding.rule.about().group == Group::Weakening)
    });
}
