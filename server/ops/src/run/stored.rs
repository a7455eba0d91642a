//! A run as the registry keeps it, and how its ID leads back to it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context as _, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utf_model::{TestKey, TestOutcome};
use utf_runner::{Failure, Framework, Problem};
use utf_store::{Registry, Store};

use super::source::SourceContext;
use super::{Selection, Summary};
use crate::Context;
use crate::project::cache_folder;

pub(crate) const SUMMARY: &str = "summary";
const DETAILS: &str = "details";

/// The projects that this process has recorded runs in, the latest last. A caller may name one only to run its tests.
static VISITED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct StoredRun {
    pub root: PathBuf,
    pub summary: Summary,
    pub(super) details: Details,
    pub(super) registry: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Details {
    pub selection: Selection,
    pub parts: Vec<PartRecord>,
    pub cases: Vec<CaseRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PartRecord {
    pub framework: Option<Framework>,
    pub folder: Option<String>,
    pub problems: Vec<Problem>,
    pub commands: Vec<String>,
    pub output: String,
    /// It went wrong in a way that no case accounts for, so a rerun repeats all of it.
    pub needs_all: bool,
    /// It ended at a failure, a crash or a hang, so it may have tests that have no result.
    #[serde(default)]
    pub is_cut_short: bool,
}

#[derive(Serialize, Deserialize)]
pub struct CaseRecord {
    pub part: usize,
    /// From the root.
    pub file: Option<String>,
    pub line: Option<u32>,
    pub titles: Vec<String>,
    pub status: TestOutcome,
    pub flaky: bool,
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    pub requirements: Vec<String>,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// This and what follows are kept only for a failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<TestKey>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_outcome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_context: Option<SourceContext>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
}

impl CaseRecord {
    /// With its file, so that namesakes in two files differ.
    pub fn full_name(&self) -> String {
        self.file.iter().chain(&self.titles).map(String::as_str).collect::<Vec<_>>().join(" > ")
    }
}

fn address_of(id: &str) -> Option<PathBuf> {
    let is_id = !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some(cache_folder().filter(|_| is_id)?.join("utf-runs").join(id))
}

/// The caller's project, and unless that was named, the others that it has run tests in.
pub(super) fn roots(context: &Context<'_>) -> Vec<PathBuf> {
    let visited = VISITED.lock().unwrap_or_else(PoisonError::into_inner);
    let mut roots: Vec<PathBuf> = visited.iter().rev().filter(|_| !context.is_root_chosen).cloned().collect();
    roots.extend((!roots.contains(&context.root)).then(|| context.root.clone()));
    roots.retain(|root| context.confine(root).is_ok() && root.is_dir());
    roots
}

/// The path of a project's registry, if it has one.
pub(super) fn registry_in(root: &Path, context: &Context<'_>) -> Result<Option<PathBuf>> {
    let project = Context { root: root.to_owned(), ..context.at_root() }.open_project_afresh()?;
    let path = root.join(&project.settings.values.registry.sqlite_path);
    context.confine(&path)?;
    Ok(path.exists().then_some(path))
}

impl StoredRun {
    /// With no ID, the latest. An ID is enough to find a run of any project that the caller may read.
    pub fn find(id: Option<&str>, context: &Context<'_>) -> Result<Self> {
        let id =
            id.map(|id| id.trim().to_ascii_lowercase()).filter(|id| !["", "latest", "last"].contains(&id.as_str()));
        let addressed = id.as_deref().and_then(address_of).and_then(|path| std::fs::read_to_string(path).ok());
        let addressed = addressed.map(PathBuf::from).filter(|root| context.confine(root).is_ok() && root.is_dir());
        for root in roots(context).into_iter().chain(addressed) {
            let Some(registry) = registry_in(&root, context)? else { continue };
            let found = Registry::open(&registry)?.read(|store| {
                let Some(id) = id.clone().or(store.run_names()?.into_iter().next()) else { return Ok(None) };
                Ok(store.run_part(&id, SUMMARY)?.zip(store.run_part(&id, DETAILS)?))
            })?;
            if let Some((summary, details)) = found {
                return Ok(Self { root, summary, details, registry });
            }
        }
        let id = id.context("no run has been recorded yet")?;
        anyhow::bail!("there is no run `{id}`; it may have been pruned, and the list of runs has the others")
    }

    /// That of the project's newest run whose summary `is_wanted`.
    pub(crate) fn latest_id(is_wanted: impl Fn(&Summary) -> bool, context: &Context<'_>) -> Result<Option<String>> {
        let Some(registry) = registry_in(&context.root, context)? else { return Ok(None) };
        Registry::open(&registry)?.read(|store| {
            for id in store.run_names()? {
                if store.run_part(&id, SUMMARY)?.is_some_and(|summary| is_wanted(&summary)) {
                    return Ok(Some(id));
                }
            }
            Ok(None)
        })
    }

    pub fn cases(&self) -> &[CaseRecord] {
        &self.details.cases
    }

    /// Keeps a further document with the run, such as its coverage, until the run is pruned.
    pub fn attach(&self, part: &str, content: &impl Serialize) -> Result<()> {
        Registry::open(&self.registry)?.write(|store| store.put_run_part(&self.summary.run_id, part, content))
    }

    pub fn attached<T: DeserializeOwned>(&self, part: &str) -> Result<Option<T>> {
        Registry::open(&self.registry)?.read(|store| store.run_part(&self.summary.run_id, part))
    }

    pub(super) fn put(&self, store: Store<'_>) -> Result<()> {
        store.put_run_part(&self.summary.run_id, SUMMARY, &self.summary)?;
        store.put_run_part(&self.summary.run_id, DETAILS, &self.details)
    }

    /// Notes in the user's cache which project the run is of. Without that, the project must be named.
    pub(super) fn leave_address(&self, pruned: &[String]) {
        let mut visited = VISITED.lock().unwrap_or_else(PoisonError::into_inner);
        visited.retain(|root| *root != self.root);
        visited.push(self.root.clone());
        pruned.iter().filter_map(|id| address_of(id)).for_each(|path| _ = std::fs::remove_file(path));
        if let Some(path) = address_of(&self.summary.run_id) {
            path.parent().map(std::fs::create_dir_all);
            std::fs::write(path, self.root.to_string_lossy().as_bytes()).ok();
        }
    }
}
