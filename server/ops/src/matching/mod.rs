//! Finds the declaration that a reported case belongs to.
//!
//! A report does not say who wrote it, so each language gives the tests that would be reported under the case's name.
//! A case lands only if that leaves one: a result on the wrong test could verify a requirement that nothing tested.

mod classes;
mod cpp;
mod go;
mod java;
pub(crate) mod paths;
mod python;
mod report;
mod script;
mod template;
mod titles;
mod unloaded;

use std::path::Path;
use std::sync::Arc;

use utf_engine::{Dialect, Language, Naming, Outline, Test, position};
use utf_model::Case;

use crate::project::Project;
pub(crate) use classes::may_inherit;
use paths::Root;
pub use report::Matches;
use script::Templates;
pub use script::title_pattern;

/// Positions among the matcher's tests.
type Fits = Vec<usize>;

/// One of the matcher's tests.
#[derive(Clone, Copy)]
struct Declared<'a> {
    position: usize,
    outline: &'a Outline,
    test: &'a Test,
    naming: &'a Naming,
}

pub struct Matcher<'a> {
    project: &'a Project,
    tests: Vec<Declared<'a>>,
    root: Root,
    python: python::Index<'a>,
    scripts: script::Index,
    java: java::Index<'a>,
    go: go::Index<'a>,
    cpp: cpp::Index<'a>,
}

impl<'a> Matcher<'a> {
    /// `tests` are all the running tests of the project, each a file's outline and an index into its tests.
    pub fn new(project: &'a Project, tests: &'a [(Arc<Outline>, usize)]) -> Self {
        let can_inherit =
            tests.iter().any(|(outline, _)| matches!(outline.language(), Language::Python | Language::Java));
        let files = if can_inherit { project.list(std::slice::from_ref(&project.root)).files } else { Vec::new() };
        Self::with_heirs(project, tests, &files)
    }

    /// For cases that were all run from the files that declare `tests`. It reads no others.
    pub fn of_own_files(project: &'a Project, tests: &'a [(Arc<Outline>, usize)]) -> Self {
        Self::with_heirs(project, tests, &[])
    }

    /// `files` may have classes that only inherit tests.
    fn with_heirs(project: &'a Project, tests: &'a [(Arc<Outline>, usize)], files: &[String]) -> Self {
        let declared = |(position, (outline, index)): (usize, &'a (Arc<Outline>, usize))| Declared {
            position,
            outline,
            test: &outline.tests[*index],
            naming: &outline.namings.tests[*index],
        };
        let tests: Vec<Declared<'a>> = tests.iter().enumerate().map(declared).collect();
        let of =
            |wanted: fn(Language) -> bool| tests.iter().copied().filter(move |test| wanted(test.outline.language()));
        let classes = classes::offered(project, &tests, files);
        let classes_of = |language| classes.iter().filter(move |class| class.file.language() == language);
        Self {
            project,
            root: Root::new(&project.root),
            python: python::Index::new(classes_of(Language::Python)),
            scripts: script::Index::new(of(Language::is_script)),
            java: java::Index::new(classes_of(Language::Java)),
            go: go::Index::new(project, of(|language| language == Language::Go)),
            cpp: cpp::Index::new(of(|language| language == Language::Cpp)),
            tests,
        }
    }

    /// The tests that fit a case equally well, in the order of `tests`. If its name `is_repeated` in the report, a
    /// title with blanks may have come out the same as a literal one.
    fn fits(&self, case: &Case, is_repeated: bool, root: &Root) -> Fits {
        if case.name.is_empty() || case.name == utf_runner::SUITE_FAILURE {
            return Fits::new();
        }
        let language = case.file.as_deref().and_then(language_of);
        let file = case.file.as_deref().filter(|_| language.is_some()).map(|file| root.locate(file));
        let file = file.as_ref();
        let is_script = language.is_none_or(Language::is_script);
        let may_be = |other| language.is_none_or(|language| language == other);

        let mut fits = Fits::new();
        if may_be(Language::Python) {
            fits.extend(self.python.find(case, file, root));
        }
        if may_be(Language::Java) {
            fits.extend(self.java.find(case));
        }
        if may_be(Language::Go) {
            fits.extend(self.go.find(case, root));
        }
        if may_be(Language::Cpp) {
            fits.extend(self.cpp.find(case, file, root));
        }
        // A title may be any text, so one with blanks in it would fit the cases of other languages too.
        if is_script {
            let templates = match (fits.is_empty(), is_repeated) {
                (false, _) => Templates::Never,
                (true, false) => Templates::IfNoLiteralFits,
                (true, true) => Templates::Always,
            };
            fits.extend(self.scripts.find(case, file, root, templates));
        }
        fits.sort_unstable();
        fits.dedup();
        let on_line = case.line.filter(|_| self.are_twins(&fits)).and_then(|line| self.by_line(&fits, line));
        on_line.map_or(fits, |only| vec![only])
    }

    /// Whether they are several, with one file, suite and name.
    fn are_twins(&self, fits: &[usize]) -> bool {
        let key = |position: &usize| self.tests[*position].outline.key(self.tests[*position].test);
        fits.len() > 1 && fits.windows(2).all(|pair| key(&pair[0]) == key(&pair[1]))
    }

    /// A line tells twins apart, and no others: the file may have changed since.
    fn by_line(&self, twins: &[usize], line: u32) -> Option<usize> {
        let twins = twins.iter().map(|position| self.tests[*position]);
        let mut on_line = twins.filter(|Declared { outline, test, .. }| {
            let [first, last] = [test.span.start, test.span.end].map(|offset| position(&outline.lines, offset).0);
            // pytest counts lines from 0, and unittest-xml-reporting from 1.
            (first - u32::from(outline.language() == Language::Python)..=last).contains(&line)
        });
        on_line.next().filter(|_| on_line.next().is_none()).map(|only| only.position)
    }
}

pub(crate) fn language_of(path: &str) -> Option<Language> {
    Dialect::of_path(Path::new(path)).map(Dialect::language)
}

#[cfg(test)]
mod tests;
