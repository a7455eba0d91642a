//! GoogleTest (`Prefix/Price` and `Adds/0`), and CTest, which has it all in one name (`Prefix/Price.Adds/-1.5`).

use rustc_hash::FxHashMap;
use utf_model::Case;

use super::paths::{Paths, Reported, Root};
use super::{Declared, Fits};

/// By suite, then by name.
type Suites<'a> = FxHashMap<&'a str, FxHashMap<&'a str, Vec<Declared<'a>>>>;

#[derive(Default)]
pub struct Index<'a> {
    files: Paths<Suites<'a>>,
    anywhere: Suites<'a>,
    /// CTest names a type-parameterized suite by its prefix alone.
    by_prefix: Suites<'a>,
}

impl<'a> Index<'a> {
    pub fn new(tests: impl Iterator<Item = Declared<'a>>) -> Self {
        let mut index = Self::default();
        for declared in tests {
            let Declared { outline, test, .. } = declared;
            let Some(suite) = test.suite else { continue };
            let add = |suites: &mut Suites<'a>, suite: &'a str| {
                suites.entry(enabled(suite)).or_default().entry(enabled(&test.name)).or_default().push(declared)
            };
            add(index.files.entry(&outline.path), &outline.suites[suite].name);
            add(&mut index.anywhere, &outline.suites[suite].name);
            outline.namings.suites[suite].aliases.iter().for_each(|prefix| add(&mut index.by_prefix, prefix));
        }
        index
    }

    pub fn find(&self, case: &Case, file: Option<&Reported>, root: &Root) -> Fits {
        let in_one = case.name.split_once('.').filter(|_| case.classname == case.name);
        let (suite, name) = in_one.unwrap_or((&case.classname, &case.name));
        let (name, parameter) = name.split_at(name.find(['/', '<']).unwrap_or(name.len()));
        let has_cases = !parameter.is_empty() || suite.contains('/');
        // A value follows the test's name, and a type follows the suite's.
        let suite = suite.rsplit('/').nth(usize::from(suite.contains('/') && !parameter.starts_with('/')));
        let look = |suites: &Suites<'_>| -> Fits {
            let tests = suite.and_then(|suite| suites.get(enabled(suite))?.get(enabled(name))).into_iter().flatten();
            tests.filter(|test| test.naming.has_cases == has_cases).map(|test| test.position).collect()
        };
        match file {
            Some(file) => self.files.search(file, root, look),
            None if parameter.starts_with('<') => [look(&self.anywhere), look(&self.by_prefix)].concat(),
            None => look(&self.anywhere),
        }
    }
}

/// CTest leaves the prefix out.
fn enabled(name: &str) -> &str {
    name.strip_prefix("DISABLED_").unwrap_or(name)
}
