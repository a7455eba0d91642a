//! What a result rests on: the test, the shared code of its file, and all the project source that this imports.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use utf_engine::{Language, Library, Outline};
use xxhash_rust::xxh3::Xxh3;

use super::Entry;
use crate::project::{Memo, Project};

pub struct Bases<'p> {
    project: &'p Project,
    direct: Memo<String, Arc<[String]>>,
    closures: Memo<String, Arc<Closure>>,
}

/// The files that one test file depends on.
pub struct Closure {
    /// Without the test file itself.
    pub files: Vec<String>,
    hash: u64,
}

impl<'p> Bases<'p> {
    pub fn new(project: &'p Project) -> Self {
        Self { project, direct: Memo::default(), closures: Memo::default() }
    }

    /// Other tests and all comments in the test's own file are left out: editing them leaves its result fresh.
    pub fn of(&self, entry: &Entry) -> u64 {
        let parts = [entry.test().code_hash, entry.outline.shared_code_hash, self.closure(&entry.outline.path).hash];
        xxhash_rust::xxh3::xxh3_64(parts.map(u64::to_le_bytes).as_flattened())
    }

    /// The part of the basis that lies in the test's own file.
    pub fn of_declaration(entry: &Entry) -> u64 {
        entry.test().code_hash ^ entry.outline.shared_code_hash.rotate_left(1)
    }

    pub fn closure(&self, test_file: &str) -> Arc<Closure> {
        self.closures.get(test_file, || {
            let mut seen = FxHashSet::from_iter([test_file.to_owned()]);
            let mut pending = vec![test_file.to_owned()];
            while let Some(file) = pending.pop() {
                pending.extend(self.direct(&file).iter().filter(|import| seen.insert((*import).clone())).cloned());
            }
            seen.remove(test_file);
            let mut files: Vec<String> = seen.into_iter().collect();
            files.sort_unstable();
            let mut hasher = Xxh3::new();
            for file in &files {
                // Of another test file, only the helpers can matter.
                let hash_of = |outline: Arc<Outline>| {
                    if outline.tests.is_empty() || !self.project.is_support(file) {
                        outline.text_hash
                    } else {
                        outline.shared_code_hash
                    }
                };
                let unparsed = || {
                    std::fs::read(self.project.root.join(file)).map_or(0, |bytes| xxhash_rust::xxh3::xxh3_64(&bytes))
                };
                hasher.update(&self.project.outline(file).map_or_else(unparsed, hash_of).to_le_bytes());
            }
            Arc::new(Closure { files, hash: hasher.digest() })
        })
    }

    fn direct(&self, path: &str) -> Arc<[String]> {
        self.direct.get(path, || {
            self.project.outline(path).map(|outline| self.project.dependencies(&outline)).unwrap_or_default().into()
        })
    }
}

impl Project {
    /// The project's files that this one imports, or sees without an import.
    pub fn dependencies(&self, file: &Outline) -> Vec<String> {
        let language = file.language();
        let mut modules: Vec<String> = file.imports.iter().flat_map(|import| import.modules(language)).collect();
        let mut files = Vec::new();
        match language {
            Language::Python => {
                // Importing `a.b.c` runs `a` and `a.b` first.
                let parents: Vec<String> = modules
                    .iter()
                    .flat_map(|module| module.match_indices('.').map(|(dot, _)| module[..dot].to_owned()))
                    .collect();
                modules.extend(parents.into_iter().filter(|parent| !parent.is_empty()));
                if !file.tests.is_empty() {
                    files.extend(self.neighbours(file).iter().cloned());
                }
            }
            // A package is compiled as one, and its tests with it.
            Language::Go => files.extend(
                self.neighbours(file)
                    .iter()
                    .filter(|other| file.path.ends_with("_test.go") || !other.ends_with("_test.go"))
                    .cloned(),
            ),
            // A class of the same package, or of one imported with `*`, is used by its bare name.
            Language::Java => {
                let text = self.text(&file.path).unwrap_or_default();
                let names = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                let classes: FxHashSet<&str> = names
                    .filter(|name| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase))
                    .collect();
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
            _ => {}
        }
        files.extend(modules.iter().flat_map(|module| self.module(file, module).to_vec()));
        files.sort_unstable();
        files.dedup();
        files
    }
}
