//! What a file's mutants rest on: its text, and the code of the tests that may run it.

use rayon::prelude::*;
use utf_engine::{Collects, Library, hash_text};

use crate::ledger::Bases;
use crate::matching::language_of;
use crate::project::{Project, hash_of};

pub struct Basis<'p> {
    project: &'p Project,
    bases: Bases<'p>,
    test_files: Vec<String>,
}

impl<'p> Basis<'p> {
    pub fn new(project: &'p Project) -> Self {
        let mut test_files = project.list(std::slice::from_ref(&project.root)).files;
        test_files.retain(|file| project.collects(file) != Collects::Nothing);
        Self { project, bases: Bases::new(project), test_files }
    }

    /// Comments in tests do not count, so writing a contract leaves it as it is.
    pub fn of(&self, source: &str) -> std::io::Result<u64> {
        let text = hash_text(&self.project.text(source)?);
        let family = |file: &str| language_of(file).map(crate::coverage::family);
        let akin: Vec<&String> = self.test_files.iter().filter(|file| family(file) == family(source)).collect();
        let imports = |file: &&String| self.bases.closure(file).files.iter().any(|other| other == source);
        let importers: Vec<&String> = akin.par_iter().copied().filter(imports).collect();
        // What no test imports is reached in some way that cannot be seen.
        let tests = if importers.is_empty() { akin } else { importers };
        Ok(hash_of((text, tests.into_iter().map(|file| self.of_tests(file)).collect::<Vec<_>>())))
    }

    fn of_tests(&self, file: &str) -> u64 {
        let (closure, project) = (self.bases.closure(file), self.project);
        let helpers = closure.files.iter().filter(|file| project.is_support(file)).filter_map(|it| project.outline(it));
        let own = project.outline(file).map(|outline| {
            (outline.shared_code_hash, outline.tests.iter().map(|test| test.code_hash).collect::<Vec<_>>())
        });
        hash_of((own, helpers.map(|helper| helper.shared_code_hash).collect::<Vec<_>>()))
    }
}
