//! Coverage reports, put on the project's own files.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::Path;

use serde::{Deserialize, Serialize};
use utf_engine::{Collects, Library, hash_text};
use utf_runner::coverage::{FileCoverage, Format, Report};

use crate::matching::paths::{Paths, Root, Start, lies_in, tails};
use crate::project::{Project, folder_of, go_module, join, upwards};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Measured {
    /// By their paths from the root, or as the report wrote them if the project has no such file. Tests and
    /// dependencies are left out.
    pub files: BTreeMap<String, FileCoverage>,
    /// A hash of each file's text, where it is known to be the text that was measured.
    pub texts: BTreeMap<String, u64>,
    /// Why some or all of it is missing.
    pub notes: Vec<String>,
    pub is_of_some_tests: bool,
}

pub struct Placer<'p> {
    project: &'p Project,
    root: Root,
    files: Vec<String>,
    positions: Paths<usize>,
    /// Each Go module's name and folder, the longest name first.
    modules: Vec<(String, String)>,
    /// The reports were written in this checkout, so a path outside it is not the project's.
    is_from_here: bool,
}

pub fn is_test_code(project: &Project, file: &str) -> bool {
    let is_for_tests = |part| matches!(part, "test" | "tests" | "__tests__" | "__mocks__" | "conftest.py");
    // `testing.py` is named as unittest's files are, and is source unless it holds tests.
    let holds_tests = || match project.collects(file) {
        Collects::All => true,
        Collects::OnlyTestCases => {
            project.outline(file).is_some_and(|outline| !outline.tests.is_empty() && !outline.suites.is_empty())
        }
        Collects::Nothing => false,
    };
    file.split('/').any(is_for_tests) || (is_own(project, file) && holds_tests())
}

pub fn is_dependency(path: &str) -> bool {
    const SYSTEM: [&str; 4] = ["/usr/include/", "/usr/lib/", "/usr/local/include/", "/usr/local/lib/"];
    let is_installed =
        |part| matches!(part, "node_modules" | "site-packages" | "dist-packages" | "_deps" | "CMakeFiles");
    SYSTEM.iter().any(|folder| path.starts_with(folder)) || path.split(['/', '\\']).any(is_installed)
}

impl<'p> Placer<'p> {
    pub fn new(project: &'p Project) -> Self {
        let files = project.list(std::slice::from_ref(&project.root)).files;
        let mut positions = Paths::default();
        files.iter().enumerate().for_each(|(position, file)| *positions.entry(file) = position);
        let mut folders: Vec<&str> =
            files.iter().filter(|file| file.ends_with(".go")).map(|it| folder_of(it)).collect();
        folders.dedup();
        let modules = folders.into_iter().filter_map(|folder| go_module(project, folder));
        let mut modules: Vec<(String, String)> = modules.map(|(folder, name)| (name, folder.to_owned())).collect();
        modules.sort_unstable_by(|a, b| b.cmp(a));
        modules.dedup();
        Self { project, root: Root::new(&project.root), files, positions, modules, is_from_here: false }
    }

    pub fn of_own_run(project: &'p Project) -> Self {
        Self { is_from_here: true, ..Self::new(project) }
    }

    /// `near` is the folder, from the root, that the report lies in or that its runner was started in. Gives the
    /// files that it is about.
    pub fn add(&self, measured: &mut Measured, report: Report, near: &str) -> Vec<String> {
        let mut added = Vec::new();
        for (written, coverage) in report.files {
            if is_dependency(written.strip_prefix(&*self.project.root.to_string_lossy()).unwrap_or(&written)) {
                continue;
            }
            let file = self.place(&written, coverage.format, &report.sources, near);
            let file = file.unwrap_or_else(|| written.replace('\\', "/"));
            if !coverage.lines.is_empty() && !is_test_code(self.project, &file) {
                added.push(file.clone());
                match measured.files.entry(file) {
                    Entry::Vacant(place) => _ = place.insert(coverage),
                    Entry::Occupied(known) => known.into_mut().merge(coverage),
                }
            }
        }
        added
    }

    fn place(&self, written: &str, format: Format, sources: &[String], near: &str) -> Option<String> {
        let reported = self.root.locate(written);
        let existing = |file: String| self.project.has_file(&file).then_some(file);
        let in_module = |(name, folder): &(String, String)| {
            existing(join(folder, written.strip_prefix(name.as_str())?.strip_prefix('/')?))
        };
        let by_tail = |path: &str| {
            let reported = self.root.locate(path);
            let near_report = |tail: &str| upwards(near).find_map(|folder| existing(join(folder, tail)));
            match reported.start {
                Start::Root => return existing(reported.path),
                Start::Elsewhere if self.is_from_here => return None,
                Start::Elsewhere => return tails(&reported.path).find_map(near_report),
                _ => {}
            }
            let fits = self.positions.search(&reported, &self.root, |position| vec![*position]);
            let fits: Vec<&String> = fits.into_iter().map(|position| &self.files[position]).collect();
            let within =
                |folder: &str| fits.iter().copied().filter(|file| folder.is_empty() || lies_in(file, folder)).collect();
            let nearest: Vec<&String> = upwards(near).map(within).find(|fits: &Vec<_>| !fits.is_empty())?;
            (nearest.len() == 1).then(|| nearest[0].clone())
        };
        match reported.start {
            _ if format == Format::Go => self.modules.iter().find_map(in_module).or_else(|| by_tail(written)),
            Start::Root | Start::Elsewhere => by_tail(written),
            _ => sources
                .iter()
                .find_map(|source| {
                    by_tail(&format!("{source}/{written}")).filter(|file| file.ends_with(&reported.path))
                })
                .or_else(|| upwards(near).find_map(|folder| existing(join(folder, &reported.path))))
                .or_else(|| by_tail(written)),
        }
    }
}

impl Measured {
    /// Notes that each file for which `is_unchanged` is as it was measured.
    pub fn vouch(&mut self, project: &Project, is_unchanged: impl Fn(&str) -> bool) {
        let files = self.files.keys().filter(|file| is_own(project, file) && is_unchanged(file));
        self.texts = files.filter_map(|file| Some((file.clone(), hash_text(&project.text(file).ok()?)))).collect();
    }

    /// A file's text, if the lines that were measured are still its lines.
    pub fn current_text(&self, project: &Project, file: &str) -> Option<std::sync::Arc<str>> {
        let measured = self.texts.get(file)?;
        project.text(file).ok().filter(|text| hash_text(text) == *measured)
    }
}

/// A report may name any path, and only the project's own are ever opened.
pub fn is_own(project: &Project, file: &str) -> bool {
    Path::new(file).is_relative() && !file.split('/').any(|part| part == "..") && project.has_file(file)
}
