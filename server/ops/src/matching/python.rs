//! pytest and unittest: `tests.test_cart.TestCart` and `test_total[-1]`.

use rustc_hash::FxHashMap;
use utf_model::Case;

use super::classes::Class;
use super::paths::{Paths, Reported, Root, Start, ends_with_parts};
use super::{Declared, Fits};

/// By the dotted name of the class, then by the test's name.
type Module<'a> = FxHashMap<String, FxHashMap<&'a str, Vec<Declared<'a>>>>;

pub struct Index<'a> {
    modules: Paths<Module<'a>>,
}

impl<'a> Index<'a> {
    pub fn new<'c>(classes: impl Iterator<Item = &'c Class<'a>>) -> Self
    where
        'a: 'c,
    {
        let mut modules = Paths::<Module<'a>>::default();
        for class in classes {
            let members = modules.entry(&module_of(&class.file.path)).entry(class.names.join(".")).or_default();
            class.tests.iter().for_each(|test| members.entry(&test.test.name).or_default().push(*test));
        }
        Self { modules }
    }

    pub fn find(&self, case: &Case, file: Option<&Reported>, root: &Root) -> Fits {
        if self.modules.is_empty() {
            return Fits::new();
        }
        // After the name come parameters, a subtest's description or pytest-xdist's group.
        let name = case.name.split(['[', ' ', '@']).next().unwrap_or_default();
        let file = file.map(|file| Reported { path: module_of(&file.path), start: file.start });
        let dotted = case.classname.strip_prefix("__main__.").unwrap_or(&case.classname);
        // Nothing shows where the module ends and the classes begin.
        let splits = dotted.rmatch_indices('.').map(|(dot, _)| (&dotted[..dot], &dotted[dot + 1..]));
        let readings = std::iter::once((dotted, "")).chain(splits).chain([("", dotted)]);
        let mut found = readings.map(|(module, class)| {
            let module = Reported { path: module.replace('.', "/"), start: Start::Runner };
            // The file says more than the module, unless it is the one that the test is inherited from.
            let file = file.as_ref().filter(|file| module.path.is_empty() || ends_with_parts(&file.path, &module.path));
            self.modules.search(file.unwrap_or(&module), root, |module| {
                module.get(class).map(|members| members_named(members, name)).unwrap_or_default()
            })
        });
        found.find(|fits| !fits.is_empty()).unwrap_or_default()
    }
}

/// A dot in a folder's name cannot be told from one between folders.
fn module_of(path: &str) -> String {
    path.strip_suffix(".py").unwrap_or(path).replace('.', "/")
}

fn members_named(members: &FxHashMap<&str, Vec<Declared<'_>>>, name: &str) -> Fits {
    if let Some(tests) = members.get(name) {
        return tests.iter().map(|test| test.position).collect();
    }
    // The decorators of ddt and parameterized make `test_total_0_empty` of `test_total`.
    let is_numbered = |rest: &str| rest.split('_').next().is_some_and(|number| number.parse::<u32>().is_ok());
    let stems = name.match_indices('_').filter(|(at, _)| is_numbered(&name[at + 1..])).map(|(at, _)| &name[..at]);
    let tests = stems.filter_map(|stem| members.get(stem)).flatten();
    tests.filter(|test| test.naming.has_cases).map(|test| test.position).collect()
}
