//! What a project has to tell the user, each thing once.

use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;
use utf_model::Severity;

use super::Notice;

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Topic {
    Settings,
    Baseline,
    Index,
    Watcher,
}

pub(super) struct Complaints {
    project: String,
    /// The last ones on each topic.
    told: FxHashMap<Topic, Vec<Notice>>,
    untold: Vec<Notice>,
}

impl Complaints {
    pub fn about(folder: &Path) -> Self {
        let project = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { project, told: FxHashMap::default(), untold: Vec::new() }
    }

    pub fn unless_ok<T>(&mut self, topic: Topic, result: Result<T>, consequence: &str) -> Option<T> {
        self.raise(topic, Severity::Error, result.as_ref().err().map(|error| format!("{error:#}; {consequence}")));
        result.ok()
    }

    pub fn raise(&mut self, topic: Topic, severity: Severity, messages: impl IntoIterator<Item = String>) {
        let notice = |message| Notice { severity, message: format!("{message} (in {})", self.project) };
        let notices: Vec<Notice> = messages.into_iter().map(notice).collect();
        let told = self.told.insert(topic, notices.clone()).unwrap_or_default();
        self.untold.extend(notices.into_iter().filter(|notice| !told.contains(notice)));
    }

    pub fn take(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.untold)
    }
}
