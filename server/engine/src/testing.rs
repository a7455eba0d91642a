//! What the engine's own tests share.

use std::path::Path;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use utf_model::Edit;

use crate::*;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// One file, judged as a project of its own.
pub struct Checked {
    pub text: String,
    pub outline: Arc<Outline>,
    pub judgement: Judgement,
    census: Census,
}

pub fn with_file<T>(path: &str, text: &str, work: impl FnOnce(File<'_>) -> T) -> T {
    let dialect = Dialect::of_path(Path::new(path)).unwrap();
    work(File {
        path,
        dialect,
        text,
        collects: Collects::All,
        pytest: &PytestNames::default(),
        options: &Options::default(),
    })
}

impl Checked {
    pub fn new(path: &str, text: &str) -> Self {
        Self::of(text, with_file(path, text, |file| Outline::of(&file, None)).unwrap())
    }

    pub fn of(text: &str, outline: Outline) -> Self {
        let (outline, mut census) = (Arc::new(outline), Census::default());
        census.set(&outline.path, Contribution::of(&outline, &NoLibrary));
        let mut judgement = judge(&outline, Surroundings { library: &NoLibrary, census: &census });
        judgement.apply(Some(&outline), &Selection::default());
        Self { text: text.to_owned(), outline, judgement, census }
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.judgement.all_findings().filter(|(_, finding)| !finding.waived).map(|(_, finding)| finding.rule).collect()
    }

    /// Each as `Suite.name`.
    pub fn names(&self) -> Vec<String> {
        let keys = self.judgement.tests.iter().map(|verdict| self.outline.key(&self.outline.tests[verdict.index]));
        keys.map(|key| [key.suite, vec![key.name]].concat().join(".")).collect()
    }

    fn edited(&self, choose: impl FnOnce(&Mender<'_>, &mut FreeIds) -> Vec<Fix>) -> Self {
        let mut ids = FreeIds::after(self.census.ids());
        let fixes = with_file(&self.outline.path, &self.text, |file| {
            choose(&Mender::new(file, &self.outline).unwrap(), &mut ids)
        });
        Self::new(&self.outline.path, &Edit::apply(&self.text, fixes.iter().flat_map(|fix| &fix.edits)))
    }

    pub fn fixed_in_bulk(&self) -> Self {
        self.edited(|mender, ids| mender.bulk_fixes(&self.judgement, ids))
    }

    /// After the fixes that a person could pick for a rule's findings.
    pub fn fixed_by_hand(&self, rule: Rule) -> Self {
        self.edited(|mender, ids| {
            mender.fixes(self.judgement.all_findings().filter(|(_, finding)| finding.rule == rule), ids).concat()
        })
    }
}
