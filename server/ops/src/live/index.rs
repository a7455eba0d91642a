//! What is known of a whole project: built on another thread, then kept up to date file by file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Census, Collects, Contribution, Language};

use super::Wake;
use super::background::Background;
use super::home::real_path;
use super::watch::Watcher;
use crate::Progress;
use crate::project::consulting;
use crate::project::{Listing, Project, Survey, folder_of};
use crate::settings::RULES_FOLDER;

#[derive(Default)]
pub(super) struct Index {
    pub census: Census,
    /// The source files that a check of the project comes to.
    pub files: FxHashSet<String>,
    /// For each file whose part of the census rests on others, such as its base classes: those others.
    consulted: FxHashMap<String, FxHashSet<String>>,
}

impl Index {
    fn build(project: &Project, watcher: &Watcher, progress: &dyn Progress) -> Result<Self> {
        let listing = list_and_watch(project, watcher, progress)?;
        let files = listing.files.iter().cloned().collect();
        let survey = Survey::of_listed_project(project, listing, progress)?;
        let mut index = Self { census: survey.census, files, consulted: FxHashMap::default() };
        // Only Python's tests are inherited. This learns from where.
        for name in survey.files.iter().filter(|name| name.ends_with(".py")) {
            index.count(project, name, true);
        }
        Ok(index)
    }

    /// Whether a check would judge this file, if it came to it.
    pub fn may_hold_tests(&self, project: &Project, name: &str) -> bool {
        project.collects(name) != Collects::Nothing || self.is_inherited(name)
    }

    fn is_inherited(&self, name: &str) -> bool {
        self.census.inherited_files().any(|file| file == name)
    }

    /// Counts the files again, with all whose part of the census rests on them. Says whether the census changed.
    pub fn recount(&mut self, project: &Project, names: &FxHashSet<String>, open: &FxHashMap<String, bool>) -> bool {
        let count = |index: &mut Self, name: &str| {
            let is_included = open.get(name).copied().unwrap_or_else(|| index.files.contains(name));
            let counts = (is_included && project.collects(name) != Collects::Nothing) || index.is_inherited(name);
            index.count(project, name, counts)
        };
        let inherited = |index: &Self| index.census.inherited_files().map(str::to_owned).collect::<FxHashSet<_>>();
        let heirs = self.consulted.iter().filter(|(_, bases)| !bases.is_disjoint(names)).map(|(heir, _)| heir.clone());
        let (heirs, inherited_before) = (heirs.collect::<FxHashSet<_>>(), inherited(self));
        let mut has_changed = false;
        for name in names.union(&heirs) {
            has_changed |= count(self, name);
        }
        for mixin in inherited(self).symmetric_difference(&inherited_before) {
            has_changed |= count(self, mixin);
        }
        has_changed
    }

    fn count(&mut self, project: &Project, name: &str, counts: bool) -> bool {
        let outline = counts.then(|| project.read(name).ok()).flatten();
        let (contribution, consulted) = outline
            .map(|outline| consulting(project, |library| Contribution::of(&outline, library)))
            .unwrap_or_default();
        if consulted.is_empty() {
            self.consulted.remove(name);
        } else {
            self.consulted.insert(name.to_owned(), consulted);
        }
        self.census.set(name, contribution)
    }
}

/// An index in the making.
pub(super) struct Indexing {
    pub work: Background<Index>,
    /// The files that changed meanwhile, which the index may have seen in either state.
    pub overtaken: FxHashSet<String>,
}

impl Indexing {
    pub fn start(project: Arc<Project>, watcher: Arc<Watcher>, wake: Wake) -> Self {
        let work = Background::start(Duration::ZERO, wake, move |progress| Index::build(&project, &watcher, progress));
        Self { work, overtaken: FxHashSet::default() }
    }
}

/// The root, and the hidden folders of the settings, which no listing comes to.
pub(super) fn settings_folders(root: &Path) -> [PathBuf; 3] {
    [root.to_owned(), root.join(".utf"), root.join(RULES_FOLDER)]
}

/// The folders that matter even if they are hidden or ignored: those of the settings, requirements and registry.
pub(super) fn unlisted_folders(project: &Project) -> BTreeSet<PathBuf> {
    let requirements = project.requirement_files();
    let with_requirements = requirements.files.iter().map(|file| folder_of(&file.path)).chain([".utf/requirements"]);
    let of_registry = project.registry_path().parent().map(real_path);
    let folders = with_requirements.map(|folder| project.root.join(folder));
    folders.chain(settings_folders(&project.root)).chain(of_registry).collect()
}

/// Lists the project until every folder was watched before it was listed, so that no change falls in between.
fn list_and_watch(project: &Project, watcher: &Watcher, progress: &dyn Progress) -> Result<Listing> {
    loop {
        let listing = project.list(std::slice::from_ref(&project.root));
        ensure!(!progress.is_cancelled(), "cancelled");
        let (wanted, unlisted) = (folders_to_watch(&project.root, &listing), unlisted_folders(project));
        watcher.unwatch(|folder| !wanted.contains(folder) && !unlisted.contains(folder));
        let new = watcher.watch(wanted);
        if new.is_empty() {
            return Ok(listing);
        }
        // What was read there before may have changed unseen.
        let unseen = listing.files.iter().filter(|name| new.contains(&project.root.join(folder_of(name))));
        unseen.for_each(|name| project.forget(name));
        project.forget_layout();
    }
}

/// A folder like `vendor` holds dependencies in only some languages, so it is left out unless a listed file is in it.
fn folders_to_watch(root: &Path, listing: &Listing) -> BTreeSet<PathBuf> {
    let with_source: FxHashSet<&Path> = listing.files.iter().flat_map(|name| Path::new(name).ancestors()).collect();
    let is_skipped = |part: &str| Language::ALL.iter().any(|language| language.files().skips_folder(part));
    let is_own = |folder: &&String| with_source.contains(Path::new(folder)) || !folder.split('/').any(is_skipped);
    listing.folders.iter().filter(is_own).map(|folder| root.join(folder)).collect()
}
