//! Long operations on one test, which run the project's code. They start from a lens or a code action, one at a time.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use utf_model::{Severity, Span, TestKey};

use super::background::Background;
use super::{Action, Notice, Workspace};
use crate::Context;
use crate::style::printable;
use crate::text_file::TextFile;

/// What an [`Action`] does in the background.
#[derive(Clone, Copy)]
pub(super) struct Errand {
    /// As in "Running".
    pub doing: &'static str,
    /// Of its code action.
    pub title: &'static str,
    /// The context is at the project's root, and the file on disk is as the editor has it.
    pub work: fn(&Subject, &Context<'_>) -> Result<Notice>,
}

pub(super) struct Subject {
    pub key: TestKey,
    /// Where its name stands, from 1.
    pub line: u32,
}

pub(super) struct Underway {
    pub document: String,
    pub test: TestKey,
    pub action: Action,
    title: String,
    work: Background<Notice>,
}

impl Workspace {
    /// From now on, nothing that runs the project's code is offered or started.
    pub fn distrust(&mut self) {
        self.is_trusted = false;
    }

    /// `place` tells namesakes apart. What comes of it is among the notices.
    pub fn start_errand(&mut self, key: &str, wanted: &TestKey, place: Span, action: Action) -> Result<()> {
        ensure!(self.is_trusted, "running the project's code needs a trusted workspace");
        if let Some(underway) = &self.underway {
            bail!("wait for this to end, or stop it: {}", underway.title);
        }
        let errand = action.errand().context("that command runs nothing")?;
        let view = self.view(key).filter(|_| self.is_in_project(key)).context("this file has no test to run")?;
        let outline = view.outline().context("this file has no test to run")?;
        let namesakes = outline.tests.iter().filter(|test| outline.key(test) == *wanted);
        let test = namesakes.min_by_key(|test| test.name_span.start.abs_diff(place.start));
        let test = test.with_context(|| format!("{} is no longer in this file", printable(&wanted.name)))?;
        let subject = Subject { key: outline.key(test), line: outline.place(test.name_span).line };
        let (test, root) = (subject.key.clone(), view.project.root.clone());
        let buffers = self.documents.values().filter_map(|document| {
            let home = document.home.as_ref().filter(|home| home.root == root && !home.is_guest)?;
            Some((home.name.clone(), document.text().clone()))
        });
        let buffers: Vec<(String, Arc<str>)> = buffers.collect();
        let work = Background::start_apart(self.wake.clone(), move |progress| {
            let context = Context { working_dir: root.clone(), root, is_root_chosen: true, progress, allowed: None };
            let unsaved = unsaved(buffers, &context.root);
            ensure!(!unsaved.contains(&subject.key.file), "save {} first", subject.key.file);
            let mut notice = (errand.work)(&subject, &context)?;
            if !unsaved.is_empty() {
                notice.message += &format!(" (without your unsaved changes to {})", unsaved.join(", "));
            }
            Ok(notice)
        });
        let title = format!("{} {}", errand.doing, printable(&test.name));
        self.underway = Some(Underway { document: key.to_owned(), test, action, title, work });
        self.has_new_annotations = true;
        Ok(())
    }

    pub fn stop_errand(&mut self) {
        self.underway.iter().for_each(|underway| underway.work.cancel());
    }

    /// What is being done, with the steps that are done, and all.
    pub fn errand_progress(&self) -> Option<(&str, (usize, usize))> {
        self.underway.as_ref().map(|underway| (underway.title.as_str(), underway.work.steps()))
    }

    pub(super) fn take_errand_notice(&mut self) -> Option<Notice> {
        let result = self.underway.as_ref()?.work.finished()?;
        let Underway { title, work, .. } = self.underway.take()?;
        self.has_new_annotations = true;
        self.roots.values_mut().for_each(|root| root.results_changed());
        Some(result.unwrap_or_else(|error| match work.is_cancelled() {
            true => Notice { severity: Severity::Note, message: format!("{title}: stopped") },
            false => Notice { severity: Severity::Error, message: format!("{title}: {error:#}") },
        }))
    }

    pub(super) fn is_in_project(&self, key: &str) -> bool {
        self.documents.get(key).and_then(|document| document.home.as_ref()).is_some_and(|home| !home.is_guest)
    }
}

fn unsaved(buffers: Vec<(String, Arc<str>)>, root: &Path) -> Vec<String> {
    let is_saved = |name: &str, text: &str| TextFile::read(&root.join(name)).is_ok_and(|file| file.is_shown_as(text));
    buffers.into_iter().filter(|(name, text)| !is_saved(name, text)).map(|(name, _)| name).collect()
}
