//! What each file depends on, erring towards more.

use std::sync::LazyLock;

use rayon::prelude::*;
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use utf_engine::{Collects, Language, Library, Outline};

use super::names::{Names, module_path, strings_in};
use super::roles::{configures, file_name, language_of};
use crate::ledger::dependencies::Dependencies;
use crate::matching::paths::lies_in;
use crate::project::{Project, folder_of, join, normalised, relative, upwards};

/// How one file depends on another, the surest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Link {
    Imports,
    Names,
    /// It loads code by a name that is only known when it runs.
    MayLoad,
}

pub struct Graph<'a> {
    project: &'a Project,
    /// Every file, deleted ones too, in order.
    files: &'a [String],
    names: Names<'a>,
    dependencies: Dependencies<'a>,
    /// The folder and the `exports` of each npm package of the project, by its name.
    packages: FxHashMap<String, (&'a str, Value)>,
}

static LOADS_BY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let python = r#"(import_module|__import__)\(\s*([^"'\s]|["'][^"']*["']\s*[+%.])|pkgutil\.(walk|iter)_|runpy\."#;
    let script =
        r#"[^\w.](require|import)\(\s*([\w$]|`[^`]*\$\{|["'][^"']*["']\s*\+)|import\.meta\.glob|require\.context"#;
    Regex::new(&format!(r#"Class\.forName\(\s*([^"\s]|"[^"]*"\s*\+)|ServiceLoader\.load\(|{python}|{script}"#))
        .expect("a valid pattern")
});
static STARTS_PROGRAMS: LazyLock<Regex> = LazyLock::new(|| {
    let python = r"import subprocess|from subprocess |os\.system\(|pytester|live_server|selenium|playwright";
    let others =
        r#"child_process|["']execa["']|"os/exec"|ProcessBuilder|@SpringBootTest|@WebMvcTest|@QuarkusTest|popen\("#;
    Regex::new(&format!("{python}|{others}")).expect("a valid pattern")
});

impl<'a> Graph<'a> {
    pub fn new(project: &'a Project, files: &'a [String]) -> Self {
        let named = |manifest: &'a String| {
            let json = json_of(project, manifest)?;
            Some((json["name"].as_str()?.to_owned(), (folder_of(manifest), json["exports"].clone())))
        };
        let packages = files.iter().filter(|file| file_name(file) == "package.json").filter_map(named).collect();
        Self { project, files, names: Names::new(files), dependencies: Dependencies::new(project), packages }
    }

    /// What each file that `starts` lead to depends on.
    pub fn from(&self, starts: Vec<String>) -> FxHashMap<String, Vec<(Link, String)>> {
        let mut seen: FxHashSet<String> = starts.iter().cloned().collect();
        let (mut links, mut pending) = (FxHashMap::default(), starts);
        while !pending.is_empty() {
            let found: Vec<_> = pending.par_drain(..).map(|file| (self.links_of(&file), file)).collect();
            for (targets, file) in found {
                pending.extend(targets.iter().map(|(_, target)| target.clone()).filter(|new| seen.insert(new.clone())));
                links.insert(file, targets);
            }
        }
        links
    }

    /// Whether test code starts a program, a server or a browser, in which any source may run.
    pub fn starts_programs(&self, file: &str) -> bool {
        language_of(file).is_some()
            && self.project.is_support(file)
            && self.project.text(file).is_ok_and(|text| STARTS_PROGRAMS.is_match(&text))
    }

    fn links_of(&self, file: &str) -> Vec<(Link, String)> {
        let Some((language, text)) = self.code_of(file) else { return Vec::new() };
        let outline = self.project.outline(file);
        let imported = outline.iter().flat_map(|outline| self.imported_by(outline, language));
        let mut links: Vec<(Link, String)> = imported.map(|target| (Link::Imports, target)).collect();

        let is_import = |string: &&str| {
            let is_followed = |outline: &Outline| !self.project.module(outline, string).is_empty();
            outline.as_deref().is_some_and(|outline| {
                outline.imports.iter().any(|import| import.module == *string) && is_followed(outline)
            })
        };
        let strings = strings_in(&text);
        let listed = strings.iter().flat_map(|string| self.names.of_folder(string));
        links.extend(listed.map(|data| (Link::MayLoad, data.to_owned())));
        let named = strings.into_iter().filter(|string| !is_import(string));
        links.extend(named.flat_map(|string| self.named(file, language, string)).map(|target| (Link::Names, target)));
        let snapshots = self.names.of_file(file).into_iter().filter(|other| other.ends_with(".snap"));
        links.extend(snapshots.map(|snapshot| (Link::Names, snapshot.to_owned())));

        // What a file that cannot be parsed imports is unknown.
        let is_unread = outline.is_none() && language != Language::JavaScript;
        if is_unread || LOADS_BY_NAME.is_match(&text) {
            let folder = if is_unread || self.project.is_support(file) { "" } else { folder_of(file) };
            links.extend(self.source_in(folder, language).map(|target| (Link::MayLoad, target)));
        }
        links.sort_unstable_by(|a, b| (&a.1, a.0).cmp(&(&b.1, b.0)));
        links.dedup_by(|later, first| later.1 == first.1);
        links
    }

    /// Of a package.json, only Jest's settings name code that runs with every test.
    fn code_of(&self, file: &str) -> Option<(Language, std::sync::Arc<str>)> {
        match file_name(file) {
            "package.json" => {
                Some((Language::JavaScript, json_of(self.project, file)?.get("jest")?.to_string().into()))
            }
            "jest.config.json" => Some((Language::JavaScript, self.project.text(file).ok()?)),
            _ => Some((language_of(file)?, self.project.text(file).unwrap_or_default())),
        }
    }

    fn imported_by(&self, outline: &Outline, language: Language) -> Vec<String> {
        let (file, folder) = (outline.path.as_str(), folder_of(&outline.path));
        let mut files = self.dependencies.of(outline);
        for import in &outline.imports {
            for module in import.modules(language) {
                // A package of the monorepo may resolve to what was built from its source.
                files.extend(self.of_package(&module).filter(|_| language.is_script()).unwrap_or_default());
                if self.project.module(outline, &module).iter().any(|file| self.has(file))
                    || language.is_framework(&module)
                {
                    continue;
                }
                files.extend(self.unresolved(file, language, &module));
                if language == Language::Java && import.all {
                    let package = module.replace('.', "/");
                    files.extend(self.files.iter().filter(|other| folder_of(other).ends_with(&package)).cloned());
                }
            }
        }
        // A module may be run by a name in a string, and its packages are run first all the same.
        if language == Language::Python {
            files.extend(upwards(folder).map(|folder| join(folder, "__init__.py")).filter(|package| self.has(package)));
        }
        files
    }

    /// The source that one of the project's npm packages exports under a name, or else all of its source.
    fn of_package(&self, module: &str) -> Option<Vec<String>> {
        let mut heads = module.match_indices('/').map(|(slash, _)| &module[..slash]).chain([module]);
        let (name, (folder, exports)) = heads.find_map(|name| self.packages.get_key_value(name))?;
        let targets = exports[format!(".{}", &module[name.len()..])].to_string();
        let sources = targets.split('"').filter_map(|target| target.strip_prefix("./src/"));
        let sources: Vec<String> =
            sources.map(|it| join(folder, &format!("src/{it}"))).filter(|it| self.has(it)).collect();
        Some(if sources.is_empty() { self.source_in(folder, Language::JavaScript).collect() } else { sources })
    }

    fn unresolved(&self, file: &str, language: Language, module: &str) -> Vec<String> {
        if let Some(files) = self.of_package(module).filter(|_| language.is_script()) {
            return files;
        }
        let folder = folder_of(file);
        let name = module.trim_start_matches('.');
        let beside = match (language, module.len() - name.len()) {
            (_, 0) => None,
            (Language::Python, dots) => Some(format!("{}{}", "../".repeat(dots - 1), name.replace('.', "/"))),
            _ => Some(module.to_owned()),
        };
        let Some(beside) = beside else {
            return self.names.of_module(language, module).into_iter().map(str::to_owned).collect();
        };
        let root = &self.project.root;
        let path = relative(&normalised(&root.join(folder).join(beside)), root);
        let stem = module_path(path.trim_end_matches('/'));
        let from_there = self.files[self.files.partition_point(|other| other.as_str() < stem)..].iter();
        let near = from_there.take_while(|other| other.starts_with(stem));
        near.filter(|other| module_path(other) == stem || other.strip_suffix(".json") == Some(stem)).cloned().collect()
    }

    /// A plain word is taken for no module: far too many strings are one.
    fn named(&self, file: &str, language: Language, string: &str) -> Vec<String> {
        let is_module = match language {
            Language::Python | Language::Java => string.trim_matches('.').contains(['.', ':']),
            Language::JavaScript => string.starts_with(['.', '@', '~', '#', '<']),
            _ => false,
        };
        let mut files = if is_module { self.unresolved(file, language, string) } else { Vec::new() };
        if files.is_empty() {
            files.extend(self.names.of_file(string).into_iter().map(str::to_owned));
        }
        files
    }

    fn has(&self, file: &str) -> bool {
        self.files.binary_search_by(|other| other.as_str().cmp(file)).is_ok()
    }

    /// Without tests and configuration.
    fn source_in(&self, folder: &str, language: Language) -> impl Iterator<Item = String> {
        let is_source = move |file: &&String| {
            (folder.is_empty() || lies_in(file, folder))
                && language_of(file) == Some(language)
                && configures(file).is_none()
                && self.project.collects(file) != Collects::All
        };
        self.files.iter().filter(is_source).cloned()
    }
}

fn json_of(project: &Project, file: &str) -> Option<Value> {
    serde_json::from_str(&project.text(file).ok()?).ok()
}
