//! From changed files to the test files that may notice, each with its reason.

use std::collections::{BTreeMap, VecDeque};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Collects, Language, Library, Outline};

use super::changes::Changes;
use super::graph::{Graph, Link};
use super::roles::{configures, file_name, is_manifest, is_prose, language_of, subject};
use crate::matching::paths::lies_in;
use crate::measured::is_test_code;
use crate::project::{Project, folder_of, upwards};

pub struct Selection {
    /// Each selected test file, with why.
    pub reasons: BTreeMap<String, String>,
    /// How many test files the project has.
    pub test_files: usize,
}

type Links = FxHashMap<String, Vec<(Link, String)>>;

struct Selector<'a> {
    project: &'a Project,
    files: &'a [String],
    tests: &'a [String],
    links: &'a Links,
    users: FxHashMap<&'a str, Vec<(Link, &'a str)>>,
    reasons: BTreeMap<String, String>,
    shown: &'a dyn Fn(&str) -> String,
}

/// How a change comes to a file.
#[derive(Clone, Copy)]
struct Trail<'a> {
    changed: &'a str,
    /// The next file on the way to it.
    through: &'a str,
    /// The least sure link on the way.
    link: Link,
    configuration: Option<&'a str>,
}

/// `shown` words a path for a reason.
pub fn select(project: &Project, changes: &Changes, shown: &dyn Fn(&str) -> String) -> Selection {
    let mut tests = project.list(std::slice::from_ref(&project.root)).files;
    tests = tests.into_par_iter().filter(|file| holds_tests(project, file)).collect();
    if changes.changed.is_empty() {
        return Selection { reasons: BTreeMap::new(), test_files: tests.len() };
    }
    let graph = Graph::new(project, &changes.files);
    let configuration = changes.files.iter().filter(|file| configures(file).is_some());
    let links = graph.from(tests.iter().chain(configuration).cloned().collect());
    let mut users = FxHashMap::<&str, Vec<(Link, &str)>>::default();
    for (file, targets) in &links {
        targets.iter().for_each(|(link, target)| users.entry(target).or_default().push((*link, file)));
    }
    users.values_mut().for_each(|users| users.sort_unstable());

    let (files, reasons) = (&changes.files, BTreeMap::new());
    let mut selector = Selector { project, files, tests: &tests, links: &links, users, reasons, shown };
    let changed: Vec<&str> = changes.changed.iter().map(String::as_str).collect();
    selector.follow(&changed, Link::Imports);
    selector.by_convention(&changed);
    selector.follow(&changed, Link::MayLoad);
    selector.widen_for_unknown(&changed);
    selector.add_black_boxes(&changed, &graph);
    Selection { reasons: selector.reasons, test_files: tests.len() }
}

/// A helper in a folder of tests is none. A file that cannot be read may be one.
fn holds_tests(project: &Project, file: &str) -> bool {
    // The runner may find what no outline has: generated and imported tests, Go's examples and fuzz targets.
    let is_named_so = || {
        [".test.", ".spec.", "_test.py", "_test.go"].iter().any(|mark| file.contains(mark))
            || (file_name(file).starts_with("test_") && file.ends_with(".py"))
    };
    let collects = project.collects(file);
    // A class may inherit all its tests, but `testing.py` with no test of its own is source.
    let may_inherit =
        |outline: &Outline| outline.suites.iter().any(|suite| collects == Collects::All || suite.name.contains("Test"));
    collects != Collects::Nothing
        && project
            .outline(file)
            .is_none_or(|outline| !outline.tests.is_empty() || may_inherit(&outline) || is_named_so())
}

fn is_under(file: &str, folder: &str) -> bool {
    let is_above_root = folder.split('/').all(|part| part == "..");
    folder.is_empty() || is_above_root || lies_in(file, folder)
}

impl<'a> Selector<'a> {
    fn is_test(&self, file: &str) -> bool {
        self.tests.binary_search_by(|test| test.as_str().cmp(file)).is_ok()
    }

    fn choose(&mut self, test: &str, reason: impl FnOnce(&dyn Fn(&str) -> String) -> String) {
        if self.is_test(test) && !self.reasons.contains_key(test) {
            self.reasons.insert(test.to_owned(), reason(self.shown));
        }
    }

    /// Everything that depends on `starts` by links as sure as `least`, nearest first.
    fn dependents(&self, starts: &[&'a str], least: Link) -> Vec<(&'a str, Trail<'a>)> {
        let start =
            |file: &&'a str| (*file, Trail { changed: file, through: file, link: Link::Imports, configuration: None });
        let mut seen: FxHashSet<&str> = starts.iter().copied().collect();
        let (mut pending, mut found) = (starts.iter().map(start).collect::<VecDeque<_>>(), Vec::new());
        while let Some((file, trail)) = pending.pop_front() {
            found.push((file, trail));
            if let Some(language) = configures(file) {
                let governed = self.files.iter().chain(self.tests).map(String::as_str);
                let governed =
                    governed.filter(|other| language_of(other) == Some(language) && is_under(other, folder_of(file)));
                let trail = Trail { configuration: trail.configuration.or(Some(file)), ..trail };
                pending.extend(governed.filter(|other| seen.insert(other)).map(|other| (other, trail)));
            }
            for (link, user) in self.users.get(file).into_iter().flatten() {
                if *link <= least && seen.insert(user) {
                    pending.push_back((user, Trail { through: file, link: trail.link.max(*link), ..trail }));
                }
            }
        }
        found
    }

    fn follow(&mut self, changed: &[&'a str], least: Link) {
        for (file, Trail { changed, through, link, configuration }) in self.dependents(changed, least) {
            let verb = match link {
                Link::Imports => "imports",
                Link::Names => "names",
                Link::MayLoad => "may load",
            };
            self.choose(file, |shown| match configuration {
                _ if file == changed => "direct change".to_owned(),
                Some(settings) if settings == changed => format!("configured by {}", shown(changed)),
                Some(settings) => format!("configured by {}, which uses {}", shown(settings), shown(changed)),
                None if through == changed => format!("{verb} {}", shown(changed)),
                None => format!("{verb} {} through {}", shown(changed), shown(through)),
            });
        }
    }

    fn by_convention(&mut self, changed: &[&'a str]) {
        let key = |file: &str| Some((language_of(file)?, subject(file))).filter(|(_, subject)| !subject.is_empty());
        let sources = changed.iter().filter(|file| self.project.collects(file) == Collects::Nothing);
        let sources: FxHashMap<_, &str> = sources.filter_map(|file| Some((key(file)?, *file))).collect();
        for test in self.tests {
            if let Some(source) = key(test).and_then(|key| sources.get(&key)) {
                self.choose(test, |shown| format!("naming convention for {}", shown(source)));
            }
        }
    }

    /// A file that no test is known to use may be used in a way that cannot be seen, by anything in its package.
    fn widen_for_unknown(&mut self, changed: &[&'a str]) {
        let packages: FxHashSet<&str> =
            self.files.iter().filter(|file| is_manifest(file)).map(|file| folder_of(file)).collect();
        let mut widened = FxHashSet::default();
        for file in changed {
            let (language, is_gone) = (language_of(file), !self.project.root.join(file).exists());
            let is_used = self.users.get(file).is_some_and(|users| users.iter().any(|(link, _)| *link < Link::MayLoad));
            // In these languages, what a deleted file declared was used with no import.
            let leaves_no_trace = is_gone && matches!(language, Some(Language::Go | Language::Java));
            let was_test = is_gone && self.project.collects(file) != Collects::Nothing && language.is_some();
            let is_known = is_used || was_test || self.is_test(file) || is_prose(file) || configures(file).is_some();
            if is_known && !leaves_no_trace {
                continue;
            }
            let has_tests = |folder: &str, language: Option<Language>| {
                let is_alike = |test: &str| language.is_none() || language_of(test) == language;
                self.tests.iter().any(|test| is_under(test, folder) && is_alike(test))
            };
            let language = language.filter(|_| has_tests("", language));
            let package = match upwards(folder_of(file)).next() {
                Some(folder) if was_test && language == Some(Language::Go) => folder,
                _ => upwards(folder_of(file))
                    .find(|folder| packages.contains(folder) && has_tests(folder, language))
                    .unwrap_or_default(),
            };
            if !widened.insert((package, language)) {
                continue;
            }
            let inside = self.links.keys().map(String::as_str).filter(|other| is_under(other, package));
            let inside: Vec<&str> =
                inside.filter(|other| language.is_none() || language_of(other) == language).collect();
            for (test, _) in self.dependents(&inside, Link::MayLoad) {
                self.choose(test, |shown| format!("cannot tell what uses {}", shown(file)));
            }
        }
    }

    /// Tests that reach the code by no import: through a browser, a server or a program that they start.
    fn add_black_boxes(&mut self, changed: &[&'a str], graph: &Graph<'_>) {
        let is_source = |file: &&str| !is_prose(file) && !is_test_code(self.project, file);
        let Some(source) = changed.iter().copied().find(is_source) else { return };
        let known = || self.links.keys().map(String::as_str);
        let starters: Vec<&str> = known().filter(|file| graph.starts_programs(file)).collect();
        let is_code =
            |file: &&str| language_of(file).is_some() && configures(file).is_none() && !self.project.is_support(file);
        let code: Vec<&str> = known().filter(is_code).collect();
        let sees_code: FxHashSet<&str> =
            self.dependents(&code, Link::Names).into_iter().map(|(file, _)| file).collect();

        for (test, _) in self.dependents(&starters, Link::Imports) {
            self.choose(test, |shown| format!("starts a program or a browser, which may run {}", shown(source)));
        }
        for test in self.tests.iter().filter(|test| !sees_code.contains(test.as_str())) {
            self.choose(test, |shown| format!("imports no source, so it may reach {} some other way", shown(source)));
        }
    }
}
