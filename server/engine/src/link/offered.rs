//! The names under which a Python or Java file offers tests to a runner, which are not always where they are declared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Library;
use super::classes::Lineage;
use super::resolve::{Resolved, Resolver};
use crate::outline::{Collects, Outline};
use crate::{Language, Rule, Test};

/// The would-be tests of one class, inherited ones included, or those outside any class.
pub struct Offered {
    /// The class's name after those of the classes around it. Empty for functions.
    pub class: Vec<String>,
    /// The same, with each `@DisplayName` in place of its name.
    pub displayed: Vec<String>,
    /// Each a file and an index into its tests.
    pub tests: Vec<(Arc<Outline>, usize)>,
}

/// Leaves out what a later Python definition replaces.
pub fn offered_by(file: &Arc<Outline>, library: &dyn Library) -> Vec<Offered> {
    let own_functions = (0..file.tests.len()).filter(|index| file.tests[*index].suite.is_none());
    let mut functions: Vec<_> = own_functions.map(|index| (file.clone(), index)).collect();

    let identity = |class: usize| (file.suites[class].parent, file.suites[class].container, &file.suites[class].name);
    let latest: FxHashMap<_, _> = (0..file.suites.len()).map(|class| (identity(class), class)).collect();
    let classes = (0..file.suites.len()).filter(|class| latest[&identity(*class)] == *class);
    let mut offered: Vec<Offered> = classes.map(|class| of_class(file, class, library)).collect();

    for (local, home, member) in imported_by(file, library) {
        match member {
            Member::Class(class) => {
                offered.push(Offered { class: vec![local.to_owned()], ..of_class(&home, class, library) })
            }
            Member::Function(function) => functions.push((home, function)),
        }
    }

    offered.push(Offered { class: Vec::new(), displayed: Vec::new(), tests: functions });
    for Offered { tests, .. } in &mut offered {
        tests.retain(|(file, index)| file.tests[*index].findings.iter().all(|found| found.rule != Rule::ShadowedTest));
    }
    offered
}

/// An index into a file's suites or tests.
enum Member {
    Class(usize),
    Function(usize),
}

/// Python's runners also collect what a module imports. Gives each name with the test-support file that defines it.
fn imported_by<'f>(file: &'f Arc<Outline>, library: &dyn Library) -> Vec<(&'f str, Arc<Outline>, Member)> {
    let resolver = Resolver { library, reads_production: false };
    let is_redefined = |name: &str| {
        file.suites.iter().any(|class| class.parent.is_none() && class.name == name)
            || file.helpers.named(name).iter().any(|own| own.class.is_none())
    };
    let may_be_test =
        |name: &str| name.starts_with("test") || name.trim_start_matches('_').starts_with(char::is_uppercase);
    let imports = file.imports.iter().filter(|import| file.language() == Language::Python && import.name.is_some());
    let locals = imports.map(|import| &import.local).filter(|local| may_be_test(local) && !is_redefined(local));
    let followed = locals.filter_map(|local| {
        let Resolved::Defined { files, path } = resolver.imported(file, std::slice::from_ref(local)) else {
            return None;
        };
        let ([home], [name]) = (&files[..], &path[..]) else { return None };
        let class = home.suites.iter().rposition(|class| class.parent.is_none() && class.name == *name);
        let function =
            || home.tests.iter().rposition(|test| test.suite.is_none() && test.name == *name && name == local);
        let member = class.map(Member::Class).or_else(|| function().map(Member::Function))?;
        Some((local.as_str(), home.clone(), member))
    });
    followed.collect()
}

/// The tests that run because a Python test file imports them.
pub(super) fn collected_through_imports(file: &Arc<Outline>, library: &dyn Library) -> Vec<(Arc<Outline>, usize)> {
    let by_pytest = file.collects == Collects::All;
    let mut collected = Vec::new();
    for (local, home, member) in imported_by(file, library) {
        match member {
            Member::Function(function) if by_pytest && home.tests[function].named_for_pytest => {
                collected.push((home, function))
            }
            Member::Function(_) => {}
            Member::Class(class) => {
                let lineage = Lineage::of(&home, class, &Resolver { library, reads_production: false });
                if lineage.classes.iter().find_map(|(file, class)| file.suites[*class].enabled) == Some(false) {
                    continue;
                }
                let is_named = by_pytest && home.suites[class].named_as_test && home.suites[class].name == local;
                let is_test_case = lineage.is_test_case();
                let is_test = |test: &Test| {
                    if is_test_case { test.name.starts_with("test") } else { is_named && test.named_for_pytest }
                };
                let tests = lineage.tests().filter(|(owner, index)| is_test(&owner.tests[*index]));
                collected.extend(tests.map(|(owner, index)| (owner.clone(), index)));
            }
        }
    }
    collected
}

fn of_class(file: &Arc<Outline>, class: usize, library: &dyn Library) -> Offered {
    let lineage = Lineage::of(file, class, &Resolver { library, reads_production: true });
    let mut inwards: Vec<usize> = std::iter::successors(Some(class), |class| file.suites[*class].parent).collect();
    inwards.reverse();
    let name = |class: &usize| &file.suites[*class].name;
    let displayed = |class: &usize| file.namings.suites[*class].aliases.first().unwrap_or(name(class));
    Offered {
        class: inwards.iter().map(name).cloned().collect(),
        displayed: inwards.iter().map(displayed).cloned().collect(),
        tests: lineage.tests().map(|(owner, index)| (owner.clone(), index)).collect(),
    }
}
