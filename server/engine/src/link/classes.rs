//! Inheritance, and which of Python's would-be tests some class really collects.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Library;
use super::resolve::{Resolved, Resolver};
use crate::Language;
use crate::outline::{Collects, Outline};

const MAX_ANCESTORS: usize = 64;

/// A class and its bases, in the order in which a method is looked up.
#[derive(Default)]
pub(super) struct Lineage {
    pub classes: Vec<(Arc<Outline>, usize)>,
    /// The bases whose source is not at hand: each one's name, and whether it belongs to a known test library.
    pub unread: Vec<(String, bool)>,
}

impl Lineage {
    pub fn of(file: &Arc<Outline>, class: usize, resolver: &Resolver<'_>) -> Self {
        let mut lineage = Self::default();
        let mut pending = vec![(file.clone(), class)];
        for _ in 0..MAX_ANCESTORS {
            let Some((file, class)) = pending.pop() else { break };
            for base in file.suites[class].bases.iter().rev() {
                match base_class(&file, class, base, resolver) {
                    Ok(found) => pending.push(found),
                    Err(is_known) => lineage.unread.push((base[base.len() - 1].clone(), is_known)),
                }
            }
            // A base that two classes share comes after both.
            lineage.classes.retain(|(earlier, index)| !(earlier.path == file.path && *index == class));
            lineage.classes.push((file, class));
        }
        lineage
    }

    /// The would-be tests of the class, its own and those that it inherits and does not override.
    pub fn tests(&self) -> impl Iterator<Item = (&Arc<Outline>, usize)> {
        self.classes.iter().enumerate().flat_map(move |(depth, (owner, class))| {
            let is_overridden = move |name: &str| {
                self.classes[..depth].iter().any(|(file, class)| file.helpers.has_member(*class, name))
            };
            let span = owner.suites[*class].span;
            let first = owner.tests.partition_point(|test| test.name_span.start < span.start);
            let tests =
                owner.tests.iter().enumerate().skip(first).take_while(move |(_, test)| test.name_span.start < span.end);
            tests
                .filter(move |(_, test)| test.suite == Some(*class) && !is_overridden(&test.name))
                .map(move |(index, _)| (owner, index))
        })
    }

    pub fn is_test_case(&self) -> bool {
        self.unread.iter().any(|(name, _)| {
            name.contains("TestCase") || name.ends_with("Test") || name.ends_with("Tests") || name.ends_with("TestBase")
        })
    }
}

/// On failure, says whether the base is a test library's or the language's own.
fn base_class(
    file: &Arc<Outline>,
    class: usize,
    base: &[String],
    resolver: &Resolver<'_>,
) -> Result<(Arc<Outline>, usize), bool> {
    let name = &base[base.len() - 1];
    let is_python = file.language() == Language::Python;
    // Python sees only earlier classes, which is how `class TestCart(TestCart)` works.
    let visible = &file.suites[..if is_python { class } else { file.suites.len() }];
    let is_imported = file.imports.iter().any(|import| import.local == base[0] && base.len() > 1);
    if let Some(own) = visible.iter().rposition(|suite| suite.name == *name).filter(|own| *own != class && !is_imported)
    {
        return Ok((file.clone(), own));
    }
    match resolver.imported(file, base) {
        Resolved::Defined { mut files, path } => {
            let file = files.swap_remove(0);
            let class = file.suites.iter().rposition(|suite| Some(&suite.name) == path.last()).ok_or(false)?;
            Ok((file, class))
        }
        Resolved::External(module) => {
            Err(file.language().vocabulary().is_framework(&module) || matches!(module.as_str(), "abc" | "typing"))
        }
        Resolved::Production | Resolved::Unknown => Err(name == "object"),
    }
}

/// The tests that run because of this file: its own, and in Python those that it inherits or imports.
pub(crate) fn collected_by(file: &Arc<Outline>, library: &dyn Library) -> Vec<(Arc<Outline>, usize)> {
    let own = |wanted: &dyn Fn(&crate::Test) -> bool| {
        file.tests.iter().enumerate().filter(|(_, test)| wanted(test)).map(|(index, _)| (file.clone(), index)).collect()
    };
    match file.collects {
        Collects::Nothing => return Vec::new(),
        _ if file.language() != Language::Python => {
            let resolver = Resolver { library, reads_production: true };
            let mut test_cases: FxHashSet<usize> =
                file.tests.iter().filter(|test| test.is_test_by_name).filter_map(|test| test.suite).collect();
            // Beside annotations, a base that is only named like JUnit 3's is most likely the project's own.
            let has_annotations = file.tests.iter().any(|test| !test.is_test_by_name);
            let is_junit = |name: &str| name == "TestCase" || (name.ends_with("TestCase") && !has_annotations);
            test_cases
                .retain(|class| Lineage::of(file, *class, &resolver).unread.iter().any(|(name, _)| is_junit(name)));
            return own(&|test| !test.is_test_by_name || test.suite.is_some_and(|class| test_cases.contains(&class)));
        }
        _ => {}
    }
    let mut collected: Vec<_> =
        own(&|test| test.suite.is_none() && test.named_for_pytest && file.collects == Collects::All);
    // For each class, whether pytest looks inside it for further classes.
    let mut is_open = Vec::with_capacity(file.suites.len());
    let with_tests: FxHashSet<usize> = file.tests.iter().filter_map(|test| test.suite).collect();
    for (index, class) in file.suites.iter().enumerate() {
        let resolver = Resolver { library, reads_production: class.named_as_test || with_tests.contains(&index) };
        let lineage = Lineage::of(file, index, &resolver);
        let enabled = lineage.classes.iter().find_map(|(file, class)| file.suites[*class].enabled);
        let is_test_case = lineage.is_test_case();
        let by_pytest = file.collects == Collects::All && (class.named_as_test || enabled == Some(true));
        let is_collected =
            enabled != Some(false) && class.parent.is_none_or(|parent| is_open[parent]) && (is_test_case || by_pytest);
        is_open.push(is_collected && !is_test_case);
        if !is_collected {
            continue;
        }
        let is_test =
            |test: &crate::Test| if is_test_case { test.name.starts_with("test") } else { test.named_for_pytest };
        let tests = lineage.tests().filter(|(owner, index)| is_test(&owner.tests[*index]));
        collected.extend(tests.map(|(owner, index)| (owner.clone(), index)));
    }
    collected.extend(super::offered::collected_through_imports(file, library));
    collected
}
