//! The names under which a Python or Java file offers tests to a runner, which are not always where they are declared.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Library;
use super::classes::Lineage;
use super::resolve::{Resolved, Resolver};
use crate::outline::Outline;
use crate::{Language, Rule};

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
    let resolver = Resolver { library, reads_production: false };
    let own_functions = (0..file.tests.len()).filter(|index| file.tests[*index].suite.is_none());
    let mut functions: Vec<_> = own_functions.map(|index| (file.clone(), index)).collect();

    let identity = |class: usize| (file.suites[class].parent, file.suites[class].container, &file.suites[class].name);
    let latest: FxHashMap<_, _> = (0..file.suites.len()).map(|class| (identity(class), class)).collect();
    let classes = (0..file.suites.len()).filter(|class| latest[&identity(*class)] == *class);
    let mut offered: Vec<Offered> = classes.map(|class| of_class(file, class, library)).collect();

    // Python's runners also collect what a module imports.
    let is_redefined = |name: &str| {
        file.suites.iter().any(|class| class.parent.is_none() && class.name == name)
            || file.helpers.named(name).iter().any(|own| own.class.is_none())
    };
    let imports = file.imports.iter().filter(|import| file.language() == Language::Python && import.name.is_some());
    for import in imports.filter(|import| !is_redefined(&import.local)) {
        let Resolved::Defined { files, path } = resolver.imported(file, std::slice::from_ref(&import.local)) else {
            continue;
        };
        let ([home], [name]) = (&files[..], &path[..]) else { continue };
        if let Some(class) = home.suites.iter().rposition(|class| class.parent.is_none() && class.name == *name) {
            offered.push(Offered { class: vec![import.local.clone()], ..of_class(home, class, library) });
        } else if *name == import.local {
            let function = home.tests.iter().rposition(|test| test.suite.is_none() && test.name == *name);
            functions.extend(function.map(|index| (home.clone(), index)));
        }
    }

    offered.push(Offered { class: Vec::new(), displayed: Vec::new(), tests: functions });
    for Offered { tests, .. } in &mut offered {
        tests.retain(|(file, index)| file.tests[*index].findings.iter().all(|found| found.rule != Rule::ShadowedTest));
    }
    offered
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
