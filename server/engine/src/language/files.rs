use std::path::Path;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::words::words;

/// `queries/<language>/files.yaml`: where the language's frameworks look for tests.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FileConventions {
    tests: Vec<String>,
    skip_folders: Vec<String>,
    /// Any file may hold tests, so a match of `tests` says little until the text is read.
    #[serde(default)]
    pub by_content: bool,
    #[serde(skip)]
    test_globs: OnceLock<GlobSet>,
}

impl FileConventions {
    pub fn names_test_file(&self, path: &Path) -> bool {
        let compile = || {
            let globs = self.tests.iter().map(|glob| GlobBuilder::new(glob).literal_separator(true).build());
            globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).expect("the built-in globs are valid")
        };
        self.test_globs.get_or_init(compile).is_match(path)
    }

    /// Whether a folder of this name holds dependencies or build output.
    pub fn skips_folder(&self, name: &str) -> bool {
        self.skip_folders.iter().any(|skip| skip.strip_suffix('*').map_or(name == skip, |stem| name.starts_with(stem)))
    }
}

/// Whether a path or a module's name says that it serves tests, like `tests/helpers.py` or `internal/testutil`.
pub fn is_support_name(name: &str) -> bool {
    const WORDS: [&str; 14] = [
        "test",
        "tests",
        "testing",
        "conftest",
        "spec",
        "specs",
        "e2e",
        "fixture",
        "fixtures",
        "assert",
        "asserts",
        "assertions",
        "matchers",
        "testdata",
    ];
    const COMPOUNDS: [&str; 6] = ["testutil", "testhelper", "testsupport", "testenv", "testkit", "testlib"];
    words(name).any(|word| {
        let word = word.to_ascii_lowercase();
        WORDS.contains(&word.as_str()) || COMPOUNDS.iter().any(|compound| word.starts_with(compound))
    })
}
