//! Learns which other files a result rests on, so that it can be redone when one of them changes.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashSet;
use utf_engine::{Library, Outline, Requirements};

use super::Project;

/// Runs `work` on the project as a library, and also gives the files that it asked about.
pub(crate) fn consulting<T>(project: &Project, work: impl FnOnce(&dyn Library) -> T) -> (T, FxHashSet<String>) {
    let recorder = Recorder { project, consulted: Mutex::default() };
    let result = work(&recorder);
    (result, recorder.consulted.into_inner().unwrap_or_else(PoisonError::into_inner))
}

struct Recorder<'a> {
    project: &'a Project,
    consulted: Mutex<FxHashSet<String>>,
}

impl Recorder<'_> {
    fn record(&self, path: &str) {
        let mut consulted = self.consulted.lock().unwrap_or_else(PoisonError::into_inner);
        if !consulted.contains(path) {
            consulted.insert(path.to_owned());
        }
    }
}

impl Library for Recorder<'_> {
    fn module(&self, from: &Outline, module: &str) -> Arc<[String]> {
        self.project.module(from, module)
    }

    fn neighbours(&self, of: &Outline) -> Arc<[String]> {
        self.project.neighbours(of)
    }

    fn is_support(&self, path: &str) -> bool {
        self.record(path);
        self.project.is_support(path)
    }

    fn outline(&self, path: &str) -> Option<Arc<Outline>> {
        self.record(path);
        self.project.outline(path)
    }

    fn requirements(&self) -> Arc<Requirements> {
        self.project.requirements()
    }
}
