//! What must be known of the whole project to judge one file.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use utf_model::TestKey;

use crate::Place;
use crate::link::{Library, collected_by};
use crate::outline::Outline;

/// One file's part of the [`Census`].
#[derive(Debug, Default, PartialEq)]
pub struct Contribution {
    ids: Vec<(String, Place)>,
    wordings: Vec<(u64, Place)>,
    /// Tests of other files that this file's classes inherit.
    inherited: Vec<TestKey>,
}

impl Contribution {
    pub fn of(outline: &Arc<Outline>, library: &dyn Library) -> Self {
        let mut contribution = Self::default();
        for test in &outline.tests {
            let Some(contract) = &test.contract else { continue };
            contribution.ids.extend(contract.id.as_ref().map(|id| (id.id.clone(), outline.place(test.name_span))));
            contribution.wordings.extend(contract.wording.map(|wording| (wording, outline.place(test.name_span))));
        }
        let elsewhere = collected_by(outline, library).into_iter().filter(|(file, _)| file.path != outline.path);
        contribution.inherited = elsewhere.map(|(file, test)| file.key(&file.tests[test])).collect();
        contribution.inherited.sort_unstable();
        contribution.inherited.dedup();
        contribution
    }

    pub fn inherited(&self) -> &[TestKey] {
        &self.inherited
    }

    /// Hashes of what it says. One file bears on another's verdicts through the census only if they share one.
    pub fn ties(&self, own_path: &str) -> impl Iterator<Item = u64> {
        let mut files: Vec<&str> = self.inherited.iter().map(|test| test.file.as_str()).collect();
        files.dedup();
        let names = self.ids.iter().map(|(id, _)| id.as_str()).chain(files).chain([own_path]);
        let hashes: Vec<u64> = names.map(crate::hash_text).collect();
        hashes.into_iter().chain(self.wordings.iter().map(|(wording, _)| *wording))
    }
}

/// Can be kept up to date file by file, at a cost that does not grow with the project.
#[derive(Debug, Default)]
pub struct Census {
    by_file: FxHashMap<String, Contribution>,
    ids: FxHashMap<String, Vec<Place>>,
    wordings: FxHashMap<u64, Vec<Place>>,
    /// By file, then by test: how many other files inherit it.
    inherited: FxHashMap<String, FxHashMap<TestKey, usize>>,
}

impl Census {
    /// Replaces what `file` contributes. Says whether that changed anything.
    pub fn set(&mut self, file: &str, contribution: Contribution) -> bool {
        let old = self.by_file.remove(file).unwrap_or_default();
        let changed = old != contribution;
        if changed {
            replace(&mut self.ids, &old.ids, &contribution.ids);
            replace(&mut self.wordings, &old.wordings, &contribution.wordings);
            for (keys, step) in [(&old.inherited, -1), (&contribution.inherited, 1)] {
                for key in keys {
                    let heirs = self.inherited.entry(key.file.clone()).or_default().entry(key.clone()).or_default();
                    *heirs = heirs.saturating_add_signed(step);
                }
            }
        }
        self.by_file.insert(file.to_owned(), contribution);
        changed
    }

    pub fn contribution(&self, file: &str) -> &Contribution {
        static NONE: Contribution = Contribution { ids: Vec::new(), wordings: Vec::new(), inherited: Vec::new() };
        self.by_file.get(file).unwrap_or(&NONE)
    }

    /// In order of path and line.
    pub fn holders_of(&self, id: &str) -> &[Place] {
        self.ids.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.ids.keys().map(String::as_str)
    }

    pub(crate) fn first_worded(&self, wording: u64) -> Option<&Place> {
        self.wordings.get(&wording)?.first()
    }

    pub(crate) fn is_inherited(&self, outline: &Outline, test: usize) -> bool {
        let heirs = self.inherited.get(&outline.path).and_then(|tests| tests.get(&outline.key(&outline.tests[test])));
        heirs.is_some_and(|heirs| *heirs > 0)
    }

    /// The files whose tests some class in another file inherits.
    pub fn inherited_files(&self) -> impl Iterator<Item = &str> {
        self.inherited.iter().filter(|(_, tests)| tests.values().any(|heirs| *heirs > 0)).map(|(file, _)| file.as_str())
    }
}

fn replace<K: Clone + Eq + std::hash::Hash>(
    places: &mut FxHashMap<K, Vec<Place>>,
    old: &[(K, Place)],
    new: &[(K, Place)],
) {
    for (key, place) in old {
        let Some(holders) = places.get_mut(key) else { continue };
        if let Ok(at) = holders.binary_search(place) {
            holders.remove(at);
        }
        if holders.is_empty() {
            places.remove(key);
        }
    }
    for (key, place) in new {
        let holders = places.entry(key.clone()).or_default();
        holders.insert(holders.partition_point(|holder| holder <= place), place.clone());
    }
}
