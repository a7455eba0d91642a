//! Finds files by the ends of their paths, for what no resolver can follow: aliases, other modules of a monorepo,
//! deleted files, and names in strings.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::Language;

use super::roles::{file_name, language_of};
use crate::matching::paths::tails;
use crate::project::folder_of;

#[derive(Default)]
pub struct Names<'a> {
    /// Source files, under each tail of the path by which they are imported.
    modules: FxHashMap<(Language, &'a str), Vec<&'a str>>,
    /// Every file under its whole name, and a snapshot under its test's too.
    files: FxHashMap<&'a str, Vec<&'a str>>,
    /// Data, under its folder's name.
    folders: FxHashMap<&'a str, Vec<&'a str>>,
}

/// Those that may be paths or modules.
pub fn strings_in(code: &str) -> FxHashSet<&str> {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"["'`]([^"'`\s]{1,200})["'`]|//go:embed (\S+)"#).expect("a valid pattern"));
    QUOTED.captures_iter(code).filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str())).collect()
}

/// A path as an import would write it: without its ending, and without `index` or `__init__`.
pub fn module_path(path: &str) -> &str {
    let stem = path.rsplit_once('.').filter(|_| language_of(path).is_some()).map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/index").or_else(|| stem.strip_suffix("/__init__")).unwrap_or(stem)
}

impl<'a> Names<'a> {
    pub fn new(paths: &'a [String]) -> Self {
        let mut names = Self::default();
        let is_package = |folder: &str| paths.binary_search(&format!("{folder}__init__.py")).is_ok();
        for path in paths {
            names.files.entry(file_name(path)).or_default().push(path);
            let Some(language) = language_of(path) else {
                names.folders.entry(file_name(folder_of(path))).or_default().push(path);
                if let Some(test) = file_name(path).strip_suffix(".snap") {
                    names.files.entry(test).or_default().push(path);
                }
                continue;
            };
            let module = match language {
                Language::Go if path.ends_with("_test.go") => continue,
                Language::Go => folder_of(path),
                _ => module_path(path),
            };
            for tail in std::iter::once(module).chain(tails(module)) {
                // `import json` is not the `json` inside some package.
                if language != Language::Python || !is_package(&module[..module.len() - tail.len()]) {
                    names.modules.entry((language, tail)).or_default().push(path);
                }
            }
        }
        names
    }

    /// The files that a module's name may stand for.
    pub fn of_module(&self, language: Language, module: &str) -> Vec<&'a str> {
        let at = |path: &str| self.modules.get(&(language, path)).cloned();
        if matches!(language, Language::Python | Language::Java) {
            // What follows the module may be a member of it.
            let path = module.replace(['.', ':'], "/");
            let heads = path.match_indices('/').map(|(slash, _)| &path[..slash]).chain([path.as_str()]);
            return heads.filter_map(at).flatten().collect();
        }
        let path = module_path(module);
        std::iter::once(path).chain(tails(path)).find_map(at).unwrap_or_default()
    }

    /// The files that a path in a string may stand for.
    pub fn of_file(&self, written: &str) -> Vec<&'a str> {
        by_last_name(&self.files, written)
    }

    /// The data in the folders that a path or a glob in a string may stand for.
    pub fn of_folder(&self, written: &str) -> Vec<&'a str> {
        by_last_name(&self.folders, written)
    }
}

fn by_last_name<'a>(index: &FxHashMap<&'a str, Vec<&'a str>>, written: &str) -> Vec<&'a str> {
    let name = written.split(['/', '\\']).rfind(|part| !part.is_empty() && !part.contains(['*', '{', '%']));
    name.and_then(|name| index.get(name)).cloned().unwrap_or_default()
}
