//! go-junit-report and gotestsum: an import path, and `TestTotal/empty_cart`.

use rustc_hash::FxHashMap;
use utf_model::Case;

use super::paths::{Paths, Reported, Root, Start};
use super::{Declared, Fits};
use crate::project::{Project, folder_of, go_module};

/// What `go test` calls the package when it is given files.
const UNNAMED_PACKAGE: &str = "command-line-arguments";

#[derive(Default)]
pub struct Index<'a> {
    /// By import path, or by folder where there is no module.
    packages: Paths<Package<'a>>,
    unnamed: Package<'a>,
}

#[derive(Default)]
struct Package<'a> {
    functions: FxHashMap<&'a str, Vec<Declared<'a>>>,
    /// Those of testify suites, by name and then by suite.
    methods: FxHashMap<&'a str, FxHashMap<&'a str, Fits>>,
}

impl<'a> Index<'a> {
    pub fn new(project: &Project, tests: impl Iterator<Item = Declared<'a>>) -> Self {
        let mut index = Self::default();
        let mut import_paths = FxHashMap::default();
        for test in tests {
            let folder = folder_of(&test.outline.path);
            let path = import_paths.entry(folder).or_insert_with(|| import_path(project, folder));
            index.packages.entry(path).add(test);
            index.unnamed.add(test);
        }
        index
    }

    pub fn find(&self, case: &Case, root: &Root) -> Fits {
        if self.packages.is_empty() || !case.name.starts_with("Test") {
            return Fits::new();
        }
        if case.classname == UNNAMED_PACKAGE {
            return self.unnamed.find(&case.name);
        }
        // `classname` may be cut down to the package's last name, or be empty, where the suite has the whole path.
        let path = case.suites.last().filter(|suite| suite.ends_with(&case.classname)).unwrap_or(&case.classname);
        let package = Reported { path: path.clone(), start: Start::Module };
        self.packages.search(&package, root, |package| package.find(&case.name))
    }
}

pub(super) fn import_path(project: &Project, folder: &str) -> String {
    let Some((base, module)) = go_module(project, folder) else { return folder.to_owned() };
    let inner = folder[base.len()..].trim_start_matches('/');
    match module.as_str() {
        _ if inner.is_empty() => module,
        // The standard library's packages have no prefix.
        "std" => inner.to_owned(),
        _ => format!("{module}/{inner}"),
    }
}

impl<'a> Package<'a> {
    fn add(&mut self, declared: Declared<'a>) {
        let Declared { position, outline, test, .. } = declared;
        match test.suite {
            Some(suite) => self
                .methods
                .entry(&test.name)
                .or_default()
                .entry(&outline.suites[suite].name)
                .or_default()
                .push(position),
            None => self.functions.entry(&test.name).or_default().push(declared),
        }
    }

    fn find(&self, name: &str) -> Fits {
        let mut parts = name.split('/');
        let functions = parts.next().and_then(|function| self.functions.get(function)).into_iter().flatten();
        let owners = functions.flat_map(|function| {
            parts.clone().find_map(|subtest| self.method(function, subtest)).unwrap_or_else(|| vec![function.position])
        });
        owners.collect()
    }

    /// The suite's method that a subtest stands for. Go adds `#01` to a name that it has seen before.
    fn method(&self, function: &Declared<'_>, subtest: &str) -> Option<Fits> {
        let suites = self.methods.get(subtest.split('#').next()?)?;
        let among =
            |names: &Vec<String>| names.iter().filter_map(|name| suites.get(&**name)).flatten().copied().collect();
        function.naming.suite_leads.iter().map(among).find(|fits: &Fits| !fits.is_empty())
    }
}
