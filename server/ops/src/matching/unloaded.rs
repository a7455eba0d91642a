//! The tests that did not run because their whole file, class or package failed to load.

use rustc_hash::FxHashMap;
use utf_engine::Language;
use utf_model::Case;
use utf_runner::SUITE_FAILURE;

use super::paths::{Paths, Reported, Start};
use super::{Fits, Matcher, go, language_of};
use crate::project::folder_of;

/// What Surefire and Gradle call the failure of a class, where they do not repeat its name.
const WHOLE_CLASS: [&str; 4] = ["", "initializationError", "classMethod", SUITE_FAILURE];
/// What gotestsum and go-junit-report call the failure of a package.
const WHOLE_PACKAGE: [&str; 3] = ["TestMain", "[build failed]", "[setup failed]"];
/// The class of a module that pytest, or unittest, could not import.
const WHOLE_MODULE: [&str; 2] = ["", "unittest.loader._FailedTest"];

impl Matcher<'_> {
    /// `failures` are the cases that failed and fit no test.
    pub(super) fn unloaded(&self, failures: &[&Case], package: Option<&str>) -> Fits {
        if failures.is_empty() {
            return Fits::new();
        }
        let root = package.map_or_else(|| self.root.clone(), |package| self.root.started_in(package));
        let (files, go_packages) = self.units();
        let in_file = |path: &str| files.search(&root.locate(path), &root, Fits::clone);
        let in_dotted = |name: &str, ending: &str| in_file(&format!("{}{ending}", name.replace('.', "/")));

        let mut fits = Fits::new();
        for case in failures {
            let (classname, name) = (case.classname.as_str(), case.name.as_str());
            let path = if name == SUITE_FAILURE { case.file.as_deref().unwrap_or(classname) } else { name };
            if language_of(path).is_some() {
                fits.extend(in_file(path));
            }
            if WHOLE_MODULE.contains(&classname) {
                fits.extend(in_dotted(name, ".py"));
            }
            if WHOLE_CLASS.contains(&name) || name == classname {
                fits.extend(in_dotted(classname, ".java"));
            }
            if WHOLE_PACKAGE.contains(&name) {
                let path = case.suites.last().unwrap_or(&case.classname).clone();
                fits.extend(go_packages.search(&Reported { path, start: Start::Module }, &root, Fits::clone));
            }
        }
        fits
    }

    /// The tests of each file, and of each Go package.
    fn units(&self) -> (Paths<Fits>, Paths<Fits>) {
        let (mut files, mut go_packages) = (Paths::<Fits>::default(), Paths::<Fits>::default());
        let mut import_paths = FxHashMap::default();
        for test in &self.tests {
            files.entry(&test.outline.path).push(test.position);
            if test.outline.language() == Language::Go {
                let folder = folder_of(&test.outline.path);
                let path = import_paths.entry(folder).or_insert_with(|| go::import_path(self.project, folder));
                go_packages.entry(path).push(test.position);
            }
        }
        (files, go_packages)
    }
}
