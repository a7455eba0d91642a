//! Finds files by the ends of their paths, for what no resolver can follow: aliases, other modules of a monorepo,
//! deleted files, and names in strings.

use rustc_hash::FxHashMap;
use utf_engine::Language;

use super::roles::{file_name, language_of};
use crate::matching::paths::tails;
use crate::project::folder_of;

#[derive(Default)]
pub struct Names<'a> {
    /// Source files, under each tail of the path by which they are imported.
    modules: FxHashMap<(Language, &'a str), Vec<&'a str>>,
    /// Every file under its whole name, and data under its folder's name too.
    files: FxHashMap<&'a str, Vec<&'a str>>,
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
                let folder = Some(file_name(folder_of(path))).filter(|folder| !folder.is_empty());
                let snapshot_of = file_name(path).strip_suffix(".snap");
                folder.into_iter().chain(snapshot_of).for_each(|name| names.files.entry(name).or_default().push(path));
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
        let parts = written.split(['/', '\\']).filter(|part| !part.is_empty() && !part.contains('*'));
        parts.rev().take(1).filter_map(|name| self.files.get(name)).flatten().copied().collect()
    }
}
