//! Follows an imported name to the `test.extend` that makes it, since any name may declare a test.

use serde::{Deserialize, Serialize};

use crate::link::Library;
use crate::outline::Outline;

/// Fixtures seldom extend each other more often, and cycles must end.
const MAX_HOPS: usize = 8;

/// A name that a script gives to a test function.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RunnerName {
    pub name: String,
    /// The import that it is made from, if only that can show whether it is one.
    pub borrowed: Option<usize>,
}

/// Whether one of the file's imports is a function that declares tests.
pub(crate) fn imports_runner(file: &Outline, import: usize, library: &dyn Library) -> bool {
    let import = &file.imports[import];
    // Nothing but the name tells of a module that is not at hand, such as another package of the workspace.
    match library.module(file, &import.module).is_empty() {
        true => {
            crate::words::words(&import.local).last().is_some_and(|word| crate::words::is_any_of(word, &["test", "it"]))
        }
        false => module_gives(file, &import.module, import.name.as_deref().unwrap_or("default"), library, 0),
    }
}

fn module_gives(from: &Outline, module: &str, name: &str, library: &dyn Library, hops: usize) -> bool {
    let vocabulary = from.language().vocabulary();
    if vocabulary.is_framework(module) {
        return vocabulary.tests.contains(name);
    }
    let files = if hops < MAX_HOPS { library.module(from, module) } else { Default::default() };
    files.iter().filter_map(|path| library.outline(path)).any(|file| {
        let through = |import: &super::Import, name: &str| module_gives(&file, &import.module, name, library, hops + 1);
        let member_of = |import: &super::Import| through(import, import.name.as_deref().unwrap_or("default"));
        match file.runner_names.iter().find(|runner| runner.name == name) {
            Some(runner) => runner.borrowed.is_none_or(|import| member_of(&file.imports[import])),
            None => file
                .imports
                .iter()
                .any(|import| (import.local == name && member_of(import)) || (import.all && through(import, name))),
        }
    })
}
