//! Finds the declaration that a reported case belongs to. So far only for pytest's own tests, run from the root.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use utf_engine::Outline;
use utf_model::Case;

use crate::project::Project;

pub struct Matcher<'a> {
    by_name: FxHashMap<(String, &'a str), usize>,
}

impl<'a> Matcher<'a> {
    pub fn new(_project: &'a Project, tests: &'a [(Arc<Outline>, usize)]) -> Self {
        let entries = tests.iter().enumerate().filter_map(|(position, (outline, index))| {
            let test = &outline.tests[*index];
            let mut parts = vec![outline.path.strip_suffix(".py")?.replace('/', ".")];
            parts.extend(outline.suite_names(test));
            Some(((parts.join("."), test.name.as_str()), position))
        });
        Self { by_name: entries.collect() }
    }

    pub fn find(&self, case: &Case) -> Option<usize> {
        self.by_name.get(&(case.classname.clone(), case.name.split('[').next()?)).copied()
    }
}
