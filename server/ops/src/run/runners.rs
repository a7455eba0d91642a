//! Every runner of a project, and which of them each test file belongs to.

use std::path::Path;

use rayon::prelude::*;
use utf_engine::{Collects, Language, Library};
use utf_runner::{Framework, Runner};

use crate::matching::language_of;
use crate::project::Project;

pub struct Runners<'p> {
    project: &'p Project,
    /// In the order of their folders.
    pub all: Vec<Runner>,
    /// From the root, in order.
    pub test_files: Vec<String>,
}

pub(crate) fn reads(framework: Framework, language: Language) -> bool {
    framework.languages().contains(&language.name())
}

impl<'p> Runners<'p> {
    pub fn of(project: &'p Project) -> Self {
        let listing = project.list(std::slice::from_ref(&project.root));
        let folders = listing.folders.par_iter().filter(|folder| !is_data(folder));
        let mut all: Vec<Runner> = folders.flat_map_iter(|folder| Runner::all_in(&absolute(project, folder))).collect();
        let is_test_file = |file: &String| project.collects(file) != Collects::Nothing;
        let test_files = listing.files.into_par_iter().filter(is_test_file).collect();
        all.sort();
        let mut runners = Self { project, all, test_files };
        runners.add_unconfigured_pytest();
        runners.nest();
        runners
    }

    /// pytest needs no configuration. It is started where the package begins, or else at the root.
    fn add_unconfigured_pytest(&mut self) {
        for file in self.test_files.iter().filter(|file| file.ends_with(".py") && !is_data(file)) {
            if self.around(file).next().is_none() {
                let path = self.project.root.join(file);
                let is_package =
                    |folder: &&Path| ["pyproject.toml", "setup.py"].iter().any(|it| folder.join(it).exists());
                let mut folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.project.root));
                self.all.push(Runner::new(
                    Framework::Pytest,
                    folders.find(is_package).unwrap_or(&self.project.root),
                    None,
                ));
            }
        }
        self.all.sort();
    }

    /// No test may run twice: a runner inside another of its framework is either a part of that, or left out by it.
    fn nest(&mut self) {
        for runner in std::mem::take(&mut self.all) {
            let is_outer =
                |outer: &&mut Runner| outer.framework == runner.framework && runner.folder.starts_with(&outer.folder);
            match self.all.iter_mut().rfind(is_outer) {
                Some(outer) if outer.takes_in(&runner) => continue,
                _ => self.all.iter_mut().filter(is_outer).for_each(|outer| outer.excluded.push(runner.folder.clone())),
            }
            self.all.push(runner);
        }
    }

    /// The runners for a file's language whose folders hold it.
    fn around(&self, file: &str) -> impl Iterator<Item = &Runner> {
        let (path, language) = (self.project.root.join(file), language_of(file));
        self.all.iter().filter(move |runner| {
            language.is_some_and(|language| reads(runner.framework, language)) && path.starts_with(&runner.folder)
        })
    }

    /// The nearest that can run a file. A script's imports tell which can.
    pub fn owner(&self, file: &str, wanted: Option<Framework>) -> Option<&Runner> {
        let around: Vec<&Runner> = self.around(file).collect();
        let is_contested = around.iter().any(|runner| runner.framework != around[0].framework);
        let outline = (is_contested && around[0].framework.is_script()).then(|| self.project.outline(file)).flatten();
        let imported: Option<Framework> = outline.and_then(|outline| outline.imported_framework()?.0.parse().ok());
        let rank = |runner: &&Runner| {
            let is_other = |framework: Option<Framework>| framework.is_some_and(|it| it != runner.framework);
            // Playwright's tests often import it through a file of fixtures, so its own folder tells more.
            let is_playwright = runner.framework == Framework::Playwright;
            let is_unlikely = is_playwright != ["e2e", "playwright"].iter().any(|word| file.contains(word));
            (is_other(imported), is_other(wanted), std::cmp::Reverse(runner.folder.iter().count()), is_unlikely)
        };
        around.into_iter().min_by_key(rank)
    }

    /// The test files that belong to a runner.
    pub fn files_of<'a>(&'a self, runner: &'a Runner) -> impl Iterator<Item = &'a String> {
        self.files_if_wanted(runner, None)
    }

    /// The same, when a caller has asked for one framework.
    pub fn files_if_wanted<'a>(
        &'a self,
        runner: &'a Runner,
        wanted: Option<Framework>,
    ) -> impl Iterator<Item = &'a String> {
        let folder = self.project.name_of(&runner.folder);
        let inside = self.test_files.iter().filter(move |file| file.starts_with(&folder));
        inside.filter(move |file| self.owner(file, wanted) == Some(runner))
    }

    /// A manifest at the top of a monorepo may only hold the tool for the packages inside.
    pub fn has_work(&self, runner: &Runner) -> bool {
        let is_own_file =
            |name: &str| name.starts_with(runner.framework.name()) || name.contains(".gradle") || name == "pom.xml";
        let is_meant = runner.excluded.is_empty() && runner.config_file.as_deref().is_some_and(is_own_file);
        let is_maven_here = |other: &Runner| other.framework == Framework::Maven && other.folder == runner.folder;
        let is_second_build = runner.framework == Framework::Gradle && self.all.iter().any(is_maven_here);
        (is_meant && !is_second_build) || self.all.len() == 1 || self.files_of(runner).next().is_some()
    }
}

/// A project in one of these is something that tests read, or someone else's.
pub(super) fn is_data(path: &str) -> bool {
    const FOLDERS: [&str; 7] = ["fixtures", "__fixtures__", "testdata", "vendor", "third_party", "_deps", "CMakeFiles"];
    path.split('/').any(|folder| FOLDERS.contains(&folder))
}

/// With no slash at its end.
pub(super) fn absolute(project: &Project, path: &str) -> std::path::PathBuf {
    if path.is_empty() { project.root.clone() } else { project.root.join(path) }
}
