//! The failures in the registry, shown on the tests that have not been edited since. Any run or import may have left them.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use rustc_hash::FxHashMap;
use utf_engine::words::counted;
use utf_model::{Span, TestKey};
use utf_runner::shortened;
use utf_store::{Registry, Standing};

use super::background::Background;
use super::{Wake, Workspace};
use crate::ledger::Bases;

const MESSAGE_BYTES: usize = 1_000;

pub struct Failure {
    /// The line that failed, or else the test's name.
    pub span: Span,
    pub message: String,
}

/// Namesakes share a key.
type Failing = FxHashMap<TestKey, Vec<Standing>>;

#[derive(Default)]
pub(super) struct Failures {
    known: Failing,
    reading: Option<Background<Failing>>,
}

impl Failures {
    pub fn reread(&mut self, registry: PathBuf, wake: &Wake) {
        let is_needed = registry.exists() || !self.known.is_empty();
        self.reading = is_needed.then(|| Background::start(Duration::ZERO, wake.clone(), move |_| read(&registry)));
    }

    /// Says whether there was anything new. Hover says why a registry cannot be read.
    pub fn take_in(&mut self) -> bool {
        let Some(read) = self.reading.as_ref().and_then(Background::finished) else { return false };
        self.reading = None;
        std::mem::replace(&mut self.known, read.unwrap_or_default()) != self.known
    }
}

fn read(registry: &Path) -> Result<Failing> {
    Registry::look_at(registry)?.read(|store| {
        let mut standings = store.standings()?;
        // With no basis, it may have failed on some other code.
        standings.retain(|_, standing| standing.outcome().is_failure() && standing.basis.is_some());
        let mut failing = Failing::default();
        for test in store.tests()?.into_iter().filter(|test| test.retired_at.is_none()) {
            if let Some(standing) = standings.remove(&test.row) {
                failing.entry(test.facts.key).or_default().push(standing);
            }
        }
        Ok(failing)
    })
}

impl Workspace {
    /// One for each line that some case failed on.
    pub fn failures(&self, key: &str) -> Vec<Failure> {
        let root = self.root_of(key).filter(|root| !root.failures.known.is_empty() && self.is_in_project(key));
        let Some((root, document)) = root.zip(self.documents.get(key)) else { return Vec::new() };
        let Some(name) = document.home.as_ref().map(|home| &home.name) else { return Vec::new() };
        let has_failed = root.failures.known.keys().any(|test| test.file == *name);
        let Some(Ok(outline)) = has_failed.then(|| root.project.read(name)) else { return Vec::new() };
        let mut cases = Vec::new();
        for test in &outline.tests {
            let standings = root.failures.known.get(&outline.key(test)).into_iter().flatten();
            for standing in standings.filter(|it| it.declaration == Some(Bases::of_declaration(&outline, test))) {
                for (label, case) in standing.cases.iter().filter(|(_, case)| case.outcome.is_failure()) {
                    let line = case.failed_at.as_ref().and_then(|line| line.find(document.text(), test.span));
                    let which = (standing.cases.len() > 1).then(|| label.rsplit("::").next().unwrap_or(label));
                    cases.push((line.unwrap_or(test.name_span), which, case.message.as_deref()));
                }
            }
        }
        cases.sort_by_key(|(span, ..)| *span);
        let failures = cases.chunk_by(|a, b| a.0 == b.0).map(|cases| {
            let (span, which, said) = cases[0];
            let others = (cases.len() > 1).then(|| format!(" and {}", counted(cases.len() - 1, "other case")));
            let who = format!("{}{}", which.unwrap_or("it"), others.unwrap_or_default());
            let said = said.map(|said| format!(": {}", shortened(said, MESSAGE_BYTES))).unwrap_or_default();
            Failure { span, message: format!("{who} failed when last run{said}") }
        });
        failures.collect()
    }
}
