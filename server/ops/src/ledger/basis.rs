//! What a result rests on: the test, the shared code of its file, and all the project source that this imports.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use utf_engine::{Library, Outline, Test};
use xxhash_rust::xxh3::Xxh3;

use super::Entry;
use super::dependencies::Dependencies;
use crate::project::{Memo, Project};

pub struct Bases<'p> {
    project: &'p Project,
    dependencies: Dependencies<'p>,
    direct: Memo<String, Arc<[String]>>,
    closures: Memo<String, Arc<Closure>>,
}

/// The files that one test file depends on.
pub struct Closure {
    /// Without the test file itself.
    pub files: Vec<String>,
    hash: u64,
}

impl<'p> Bases<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, dependencies: Dependencies::new(project), direct: Memo::default(), closures: Memo::default() }
    }

    /// Other tests and all comments in the test's own file are left out: editing them leaves its result fresh.
    pub fn of(&self, entry: &Entry) -> u64 {
        let parts = [entry.test().code_hash, entry.outline.shared_code_hash, self.closure(&entry.outline.path).hash];
        xxhash_rust::xxh3::xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
    }

    /// The part of the basis that lies in the test's own file.
    pub fn of_declaration(outline: &Outline, test: &Test) -> u64 {
        test.code_hash ^ outline.shared_code_hash.rotate_left(1)
    }

    pub fn closure(&self, test_file: &str) -> Arc<Closure> {
        self.closures.get(test_file, || {
            let mut seen = FxHashSet::from_iter([test_file.to_owned()]);
            let mut pending = vec![test_file.to_owned()];
            while let Some(file) = pending.pop() {
                pending.extend(self.direct(&file).iter().filter(|import| seen.insert((*import).clone())).cloned());
            }
            seen.remove(test_file);
            let mut files: Vec<String> = seen.into_iter().collect();
            files.sort_unstable();
            let mut hasher = Xxh3::new();
            for file in &files {
                // Of another test file, only the helpers can matter.
                let hash_of = |outline: Arc<Outline>| {
                    if outline.tests.is_empty() || !self.project.is_support(file) {
                        outline.text_hash
                    } else {
                        outline.shared_code_hash
                    }
                };
                let unparsed = || {
                    std::fs::read(self.project.root.join(file)).map_or(0, |bytes| xxhash_rust::xxh3::xxh3_64(&bytes))
                };
                hasher.update(&self.project.outline(file).map_or_else(unparsed, hash_of).to_le_bytes());
            }
            Arc::new(Closure { files, hash: hasher.digest() })
        })
    }

    pub fn direct(&self, path: &str) -> Arc<[String]> {
        self.direct.get(path, || {
            self.project.outline(path).map(|outline| self.dependencies.of(&outline)).unwrap_or_default().into()
        })
    }
}
