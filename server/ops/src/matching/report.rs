//! What only a whole report shows: where its runner was started, and how often each name occurs.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_model::Case;

use super::paths::{Root, lies_in};
use super::{Fits, Matcher};
use crate::project::{folder_of, upwards};

/// A folder with one of these is a package, which a runner may be started in.
const MANIFESTS: [&str; 10] = [
    "package.json",
    "pyproject.toml",
    "pytest.ini",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "go.mod",
];

/// Positions among the matcher's tests.
pub struct Matches {
    /// For each case. Nothing if no declaration fits, or several fit equally.
    pub tests: Vec<Option<usize>>,
    /// The tests that a failed, unmatched case may belong to.
    pub in_doubt: BTreeSet<usize>,
    /// The tests of each file, class or package that failed as a whole.
    pub unloaded: Fits,
}

impl Matcher<'_> {
    /// `package` is the [`Self::package_of`] the report's own file.
    pub fn match_report(&self, cases: &[Case], package: Option<&str>) -> Matches {
        let groups = namesakes(cases);
        let is_repeated = repeats_among(cases);
        let firsts: Vec<(&Case, bool)> =
            groups.iter().map(|group| &cases[group[0]]).map(|case| (case, is_repeated(case))).collect();
        let mut matches = Matches { tests: vec![None; cases.len()], in_doubt: BTreeSet::new(), unloaded: Fits::new() };
        let mut strays = Vec::new();
        for (group, fits) in groups.iter().zip(self.fits_of_all(&firsts, package)) {
            let outcomes = || group.iter().map(|case| cases[*case].outcome);
            if let [only] = fits[..] {
                group.iter().for_each(|case| matches.tests[*case] = Some(only));
            } else if group.len() == fits.len() && outcomes().min() == outcomes().max() && self.all_run(&fits) {
                // With one outcome for all, it does not matter if they ran in another order.
                group.iter().zip(fits).for_each(|(case, twin)| matches.tests[*case] = Some(twin));
            } else if outcomes().any(|outcome| outcome.is_failure()) {
                strays.extend(fits.is_empty().then(|| &cases[group[0]]));
                matches.in_doubt.extend(fits);
            }
        }
        matches.unloaded = self.unloaded(&strays, package);
        matches
    }

    /// The nearest package below the root that holds a file, given by its path from the root.
    pub fn package_of<'p>(&self, file: &'p str) -> Option<&'p str> {
        self.package_around(folder_of(file)).filter(|_| !file.starts_with("../"))
    }

    fn package_around<'p>(&self, folder: &'p str) -> Option<&'p str> {
        let is_package =
            |folder: &&str| MANIFESTS.iter().any(|name| self.project.root.join(folder).join(name).is_file());
        upwards(folder).take_while(|folder| !folder.is_empty()).find(is_package)
    }

    fn fits_of_all(&self, cases: &[(&Case, bool)], package: Option<&str>) -> Vec<Fits> {
        let seen_from = |root: &Root| -> Vec<Fits> {
            cases.par_iter().map(|(case, is_repeated)| self.fits(case, *is_repeated, root)).collect()
        };
        let mut from_root = seen_from(&self.root);
        let loses_none =
            |other: &[Fits]| from_root.iter().zip(other).all(|(fits, other)| fits.is_empty() || !other.is_empty());

        // A report that lies in a package is about that package, unless some case can only be from outside it.
        if let Some(package) = package {
            let mut inside = seen_from(&self.root.started_in(package));
            for fits in &mut inside {
                fits.retain(|position| lies_in(&self.tests[*position].outline.path, package));
            }
            if loses_none(&inside) {
                return inside;
            }
        }
        // It may have been moved out of one. Then a path that fits from both there and the root could be either.
        let suspected = self.package_beside_root(&from_root).map(|package| seen_from(&self.root.started_in(package)));
        if let Some(inside) = suspected.filter(|inside| loses_none(inside)) {
            for (fits, further) in from_root.iter_mut().zip(inside) {
                fits.extend(further);
                fits.sort_unstable();
                fits.dedup();
            }
        }
        from_root
    }

    /// If the cases land in one package and also outside any, that package.
    fn package_beside_root(&self, all_fits: &[Fits]) -> Option<&str> {
        let landed = all_fits.iter().filter(|fits| fits.len() == 1).map(|fits| &self.tests[fits[0]]);
        let folders: FxHashSet<&str> = landed.map(|test| folder_of(&test.outline.path)).collect();
        let packages: BTreeSet<Option<&str>> = folders.into_iter().map(|folder| self.package_around(folder)).collect();
        match Vec::from_iter(packages)[..] {
            [None, package] => package,
            _ => None,
        }
    }

    /// Whether they are twins of which each runs as often as the others. Only JavaScript's runners allow those.
    fn all_run(&self, fits: &[usize]) -> bool {
        let is_plain = |position: &usize| {
            let super::Declared { outline, naming, .. } = self.tests[*position];
            outline.language().is_script()
                && !(naming.has_cases || naming.is_computed || naming.is_shared || naming.is_conditional)
        };
        fits.iter().all(is_plain) && self.are_twins(fits)
    }
}

/// Tells whether a case's name occurs more often than others do. All occur twice if the tests ran in two browsers.
fn repeats_among<'c>(cases: &'c [Case]) -> impl Fn(&'c Case) -> bool {
    let name = |case: &'c Case| (&case.classname, &case.name, &case.file);
    let mut counts = FxHashMap::<_, usize>::default();
    cases.iter().for_each(|case| *counts.entry(name(case)).or_default() += 1);
    let usual = counts.values().copied().min().filter(|_| counts.len() > 1).unwrap_or(1);
    move |case| counts[&name(case)] > usual
}

/// The indexes of the cases, with those together that nothing but their outcome tells apart.
fn namesakes(cases: &[Case]) -> Vec<Vec<usize>> {
    let mut groups = FxHashMap::<_, Vec<usize>>::default();
    for (index, case) in cases.iter().enumerate() {
        groups.entry((&case.suites, &case.classname, &case.name, &case.file, case.line)).or_default().push(index);
    }
    groups.into_values().collect()
}
