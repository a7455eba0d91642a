//! Reads some or all of a project's tests, with as much of the rest as their verdicts depend on.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use line_index::LineIndex;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use utf_engine::rules::unreadable_file;
use utf_engine::{Census, Collects, Contribution, Finding, Judgement, Language, Outline, Surroundings, judge};
use utf_model::Span;

use super::{Listing, Project};
use crate::Progress;
use crate::prove::Proofs;

pub struct Survey {
    /// The selected files that may hold tests, in order.
    pub files: Vec<String>,
    pub census: Census,
    unreadable_folders: Vec<(String, String)>,
}

/// One file with its verdicts, before any waiver.
pub struct Judged {
    pub path: String,
    /// Absent if the file could not be read or is gone, or is no source file.
    pub outline: Option<Arc<Outline>>,
    /// For a file that has positions but no outline.
    pub other_lines: Option<Arc<LineIndex>>,
    pub judgement: Judgement,
}

impl Judged {
    pub fn without_outline(path: String, findings: Vec<Finding>) -> Self {
        Self { path, outline: None, other_lines: None, judgement: Judgement { tests: Vec::new(), findings } }
    }

    pub fn lines(&self) -> Option<&LineIndex> {
        self.outline.as_ref().map(|outline| &outline.lines).or(self.other_lines.as_deref())
    }
}

impl Survey {
    pub fn of_project(project: &Project, progress: &dyn Progress) -> Result<Self> {
        Self::of(project, std::slice::from_ref(&project.root), false, progress)
    }

    /// For a caller that has listed the whole project already.
    pub(crate) fn of_listed_project(project: &Project, listing: Listing, progress: &dyn Progress) -> Result<Self> {
        Self::of_listed(project, std::slice::from_ref(&project.root), listing, false, progress)
    }

    /// `needs_every_id` is for a caller that will hand out new IDs.
    pub fn of(project: &Project, paths: &[PathBuf], needs_every_id: bool, progress: &dyn Progress) -> Result<Self> {
        Self::of_listed(project, paths, project.list(paths), needs_every_id, progress)
    }

    fn of_listed(
        project: &Project,
        paths: &[PathBuf],
        listing: Listing,
        needs_every_id: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let is_test_file = |path: &&String| project.collects(path) != Collects::Nothing;
        let mut files: Vec<String> = listing.files.par_iter().filter(is_test_file).cloned().collect();
        let mut survey = Self { files: Vec::new(), census: Census::default(), unreadable_folders: listing.unreadable };
        survey.count(project, &files, progress)?;

        let is_partial = !paths.contains(&project.root) && paths.iter().any(|path| path.starts_with(&project.root));
        if is_partial {
            let needs_ids = needs_every_id || survey.census.ids().next().is_some();
            let named =
                listing.files.iter().filter(|file| file.ends_with(".py") && paths.contains(&project.root.join(file)));
            let needs_heirs = files
                .iter()
                .chain(named)
                .any(|file| project.read(file).is_ok_and(|outline| survey.may_be_inherited(project, &outline)));
            let matters = |path: &&String| {
                let has_ids = || project.text(path).is_ok_and(|text| text.contains("TC-"));
                files.binary_search(path).is_err()
                    && is_test_file(path)
                    && ((needs_heirs && path.ends_with(".py")) || (needs_ids && has_ids()))
            };
            let everything = if needs_ids || needs_heirs {
                project.list(std::slice::from_ref(&project.root)).files
            } else {
                Vec::new()
            };
            survey.count(project, &everything.par_iter().filter(matters).cloned().collect::<Vec<_>>(), progress)?;
        }

        let counted: FxHashSet<&str> = files.iter().map(String::as_str).collect();
        let mut mixins: Vec<String> =
            survey.census.inherited_files().filter(|file| !counted.contains(file)).map(str::to_owned).collect();
        survey.count(project, &mixins, &crate::Silent)?;
        mixins.retain(|file| listing.files.binary_search(file).is_ok());
        files.append(&mut mixins);
        files.sort_unstable();
        Ok(Self { files, ..survey })
    }

    fn count(&mut self, project: &Project, files: &[String], progress: &dyn Progress) -> Result<()> {
        progress.stage("Reading tests", files.len());
        let contribution = |path: &String| {
            ensure!(!progress.is_cancelled(), "cancelled");
            progress.step();
            Ok(project.contribution(path))
        };
        let contributions: Vec<Contribution> =
            files.par_iter().with_max_len(1).map(contribution).collect::<Result<_>>()?;
        for (path, contribution) in files.iter().zip(contributions) {
            self.census.set(path, contribution);
        }
        Ok(())
    }

    /// Whether a Python file has would-be tests that run only if a class in another file inherits them.
    fn may_be_inherited(&self, project: &Project, outline: &Arc<Outline>) -> bool {
        let in_classes = || outline.tests.iter().filter(|test| test.suite.is_some()).count();
        let collected = || {
            utf_engine::running_tests(outline, project.surroundings(&self.census))
                .filter(|(_, test)| test.suite.is_some())
                .count()
        };
        outline.language() == Language::Python && collected() < in_classes()
    }

    pub fn judge(&self, project: &Project) -> Vec<Judged> {
        let folders = self.unreadable_folders.iter().map(|(path, reason)| {
            Judged::without_outline(path.clone(), vec![unreadable_file::finding(Span::default(), reason)])
        });
        let mut judged: Vec<Judged> = self.files.par_iter().map(|path| project.judge(path, &self.census)).collect();
        judged.extend(folders);
        judged
    }
}

impl Project {
    pub fn surroundings<'a>(&'a self, census: &'a Census) -> Surroundings<'a> {
        Surroundings { library: self, census }
    }

    pub fn contribution(&self, path: &str) -> Contribution {
        self.read(path).map(|outline| Contribution::of(&outline, self)).unwrap_or_default()
    }

    pub fn judge(&self, path: &str, census: &Census) -> Judged {
        self.judge_through(self, path, census)
    }

    /// By the source, and by what `utf prove` has measured.
    pub(crate) fn judge_outline(&self, outline: &Arc<Outline>, around: Surroundings<'_>) -> Judgement {
        let mut judgement = judge(outline, around);
        Proofs::of(self).judge_claims(around.library, outline, &mut judgement);
        judgement
    }

    /// `library` is some view of this project.
    pub(crate) fn judge_through(&self, library: &dyn utf_engine::Library, path: &str, census: &Census) -> Judged {
        match self.read(path) {
            Ok(outline) => Judged {
                path: path.to_owned(),
                judgement: self.judge_outline(&outline, Surroundings { library, census }),
                outline: Some(outline),
                other_lines: None,
            },
            Err(finding) => Judged::without_outline(path.to_owned(), vec![Finding::clone(&finding)]),
        }
    }
}
