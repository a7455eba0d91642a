//! The project's files that the code of one file can run. A file left out here could change under a verified test.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Language, Library, Outline};

use crate::project::{Project, folder_of, join, normalised, upwards};

/// Source that scripts import and utf does not parse.
pub const COMPONENT_ENDINGS: [&str; 3] = [".vue", ".svelte", ".astro"];
const CPP_SOURCE_ENDINGS: [&str; 3] = [".cc", ".cpp", ".cxx"];
const PACKAGE_FILE: &str = "/__init__.py";

pub struct Dependencies<'p> {
    project: &'p Project,
    files_by_stem: OnceLock<FxHashMap<String, Vec<String>>>,
}

/// That of a Python package is the name of its folder.
fn stem(path: &str) -> &str {
    let path = path.strip_suffix(PACKAGE_FILE).unwrap_or(path);
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Those of the paths that share the most leading folders with `to`.
fn nearest<'a>(paths: impl Iterator<Item = &'a String> + Clone, to: &str) -> Vec<String> {
    let shared =
        |path: &String| folder_of(path).split('/').zip(folder_of(to).split('/')).take_while(|(a, b)| a == b).count();
    let most = paths.clone().map(shared).max();
    paths.filter(|path| Some(shared(path)) == most).cloned().collect()
}

impl<'p> Dependencies<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, files_by_stem: OnceLock::new() }
    }

    /// The modules that a script loads by a call. Outlines keep those only where they give a name.
    fn loaded_by_call(&self, file: &Outline) -> Vec<String> {
        static CALL: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:require|import)(?:Actual)?\s*\(\s*['"`]([^'"`\n]+)"#).expect("the pattern is valid")
        });
        let text = self.project.text(&file.path).unwrap_or_default();
        CALL.captures_iter(&text).map(|call| call[1].to_owned()).collect()
    }

    fn component(&self, file: &Outline, module: &str) -> Option<String> {
        let is_component = module.starts_with('.') && COMPONENT_ENDINGS.iter().any(|ending| module.ends_with(ending));
        let path = is_component.then(|| normalised(&self.project.root.join(folder_of(&file.path)).join(module)))?;
        Some(self.project.name_of(&path)).filter(|name| !name.starts_with("../") && self.project.has_file(name))
    }

    /// The project's source files with the same stem.
    fn namesakes(&self, path: &str) -> &[String] {
        let by_stem = self.files_by_stem.get_or_init(|| {
            let mut by_stem = FxHashMap::<String, Vec<String>>::default();
            for file in self.project.list(std::slice::from_ref(&self.project.root)).files {
                by_stem.entry(stem(&file).to_owned()).or_default().push(file);
            }
            by_stem
        });
        by_stem.get(stem(path)).map_or(&[], Vec::as_slice)
    }

    /// A module of another Maven module, or under a source root that only the environment names, is sought by its path.
    fn module(&self, file: &Outline, module: &str) -> Vec<String> {
        let endings: &[&str] = match file.language() {
            Language::Python if !module.starts_with('.') => &[".py", PACKAGE_FILE],
            Language::Java => &[".java"],
            _ => &[],
        };
        let found = self.project.module(file, module);
        if !found.is_empty() {
            return found.to_vec();
        }
        let is_source_root = |folder: &str| {
            (folder.is_empty() || folder.ends_with('/')) && !self.project.has_file(&format!("{folder}__init__.py"))
        };
        let with_ending = |ending: &&str| {
            let tail = module.replace('.', "/") + ending;
            let fitting =
                self.namesakes(&tail).iter().filter(|path| path.strip_suffix(&tail).is_some_and(is_source_root));
            nearest(fitting, &file.path)
        };
        endings.iter().flat_map(with_ending).collect()
    }

    /// Only the build knows the include path and what is linked, so headers and their sources are sought by name.
    fn header_and_sources(&self, file: &Outline, include: &str) -> Vec<String> {
        let namesakes = self.namesakes(include);
        let mut files = self.project.module(file, include).to_vec();
        if files.is_empty() && !Language::Cpp.is_framework(include) {
            files = nearest(namesakes.iter().filter(|path| Path::new(path).ends_with(include)), &file.path);
        }
        let sources = namesakes.iter().filter(|path| CPP_SOURCE_ENDINGS.iter().any(|ending| path.ends_with(ending)));
        let sources: Vec<String> = files.iter().flat_map(|header| nearest(sources.clone(), header)).collect();
        files.extend(sources);
        files
    }

    /// The modules that a `conftest.py` or a test file has pytest import for it.
    fn pytest_plugins(&self, file: &Outline) -> Vec<String> {
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^pytest_plugins\b[^=\n]*=\s*(\[[^\]]*|\([^)]*|.*)").expect("the pattern is valid")
        });
        if file.tests.is_empty() && !self.project.is_support(&file.path) {
            return Vec::new();
        }
        let text = self.project.text(&file.path).unwrap_or_default();
        let lines = ASSIGNMENT.find_iter(&text).flat_map(|found| found.as_str().lines());
        lines.flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2)).map(str::to_owned).collect()
    }

    /// The project's files that this one imports, or sees without an import.
    pub fn of(&self, file: &Outline) -> Vec<String> {
        let language = file.language();
        let mut modules: Vec<String> = file.imports.iter().flat_map(|import| import.modules(language)).collect();
        let mut files = Vec::new();
        match language {
            Language::Python => {
                modules.extend(self.pytest_plugins(file));
                // Importing `a.b.c` runs `a` and `a.b` first.
                let parents: Vec<String> = modules
                    .iter()
                    .flat_map(|module| module.match_indices('.').map(|(dot, _)| module[..dot].to_owned()))
                    .collect();
                modules.extend(parents.into_iter().filter(|parent| !parent.is_empty()));
                if !file.tests.is_empty() {
                    files.extend(self.project.neighbours(file).iter().cloned());
                    let packages = upwards(folder_of(&file.path)).map(|folder| join(folder, "__init__.py"));
                    files.extend(packages.filter(|path| self.project.has_file(path)));
                }
            }
            // A package is compiled as one, and its tests with it.
            Language::Go => files.extend(
                self.project
                    .neighbours(file)
                    .iter()
                    .filter(|other| file.path.ends_with("_test.go") || !other.ends_with("_test.go"))
                    .cloned(),
            ),
            // A class of the same package, or of one imported with `*`, is used by its bare name.
            Language::Java => {
                let text = self.project.text(&file.path).unwrap_or_default();
                let names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                let classes: FxHashSet<&str> =
                    names.filter(|name| name.starts_with(char::is_uppercase) && !name.contains('_')).collect();
                let wildcards = file.imports.iter().filter(|import| {
                    import.all && !import.module.starts_with("java.") && !language.is_framework(&import.module)
                });
                let packages = wildcards
                    .map(|import| format!("{}.", import.module))
                    .chain([file.package.as_ref().map_or_else(String::new, |own| format!("{own}."))]);
                modules.extend(
                    packages
                        .flat_map(|package| classes.iter().map(move |class| format!("{package}{class}")))
                        .collect::<Vec<_>>(),
                );
            }
            Language::TypeScript | Language::JavaScript => {
                modules.extend(self.loaded_by_call(file));
                files.extend(modules.iter().filter_map(|module| self.component(file, module)));
            }
            Language::Cpp => files.extend(modules.iter().flat_map(|include| self.header_and_sources(file, include))),
        }
        files.extend(modules.iter().flat_map(|module| self.module(file, module)));
        files.sort_unstable();
        files.dedup();
        files
    }
}
