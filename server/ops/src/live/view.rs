//! One document with its verdicts, as every feature reads it.

use std::sync::Arc;

use utf_engine::{Outline, Requirement, Test, Verdict};

use super::Workspace;
use crate::project::{Judged, Project};
use crate::prove::{Known, Proofs};
use crate::requirements::RequirementFiles;

pub(super) struct View {
    pub text: Arc<str>,
    pub project: Arc<Project>,
    pub judged: Judged,
    pub files: Arc<RequirementFiles>,
}

impl Workspace {
    /// Nothing for a document that holds neither tests nor requirements.
    pub(super) fn view(&mut self, key: &str) -> Option<View> {
        let judged =
            self.judge(key).filter(|judged| !judged.judgement.tests.is_empty() || judged.other_lines.is_some())?;
        let project = self.root_of(key)?.project.clone();
        Some(View { text: self.documents[key].text().clone(), files: project.requirement_files(), project, judged })
    }
}

impl View {
    pub fn outline(&self) -> Option<&Outline> {
        self.judged.outline.as_deref()
    }

    pub fn tests(&self) -> impl Iterator<Item = (&Verdict, &Test)> {
        self.judged.judgement.tests.iter().filter_map(|verdict| Some((verdict, &self.outline()?.tests[verdict.index])))
    }

    pub fn proof_of(&self, test: &Test) -> Option<Known> {
        Proofs::of(&self.project).of_test(&*self.project, self.outline()?, test)
    }

    /// The requirements that this document defines.
    pub fn defined(&self) -> impl Iterator<Item = &Requirement> {
        let all = if self.outline().is_none() { self.files.requirements.all() } else { &[] };
        all.iter().filter(|requirement| requirement.place.file == self.judged.path)
    }
}
