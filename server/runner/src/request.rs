//! What to run, and how.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use crate::CaseResult;

#[derive(Debug, Clone)]
pub struct Request {
    /// Empty means all that the runner finds.
    pub chosen: Vec<Chosen>,
    /// A regular expression that each case's name must hold. Only for [`crate::Framework::matches_names`].
    pub name_pattern: Option<String>,
    pub deadline: Instant,
    /// For every command. A `PYTHONPATH` is added to the user's own.
    pub environment: Vec<(OsString, OsString)>,
    /// Further options for the command that runs the tests. Never a caller's own text.
    pub options: Vec<OsString>,
    /// Whether Maven, Gradle, Go and CMake may fetch what a build lacks.
    pub allows_downloads: bool,
    /// Nothing has changed since a run that built the project, so Maven goes straight to its tests.
    pub is_built: bool,
    /// Where a CMake project is built if it has no build folder of its own.
    pub build_folder: PathBuf,
}

/// A file or folder, or some of one file's tests.
#[derive(Debug, Clone, Default)]
pub struct Chosen {
    /// Absolute.
    pub path: PathBuf,
    /// All that the runner finds there is wanted, be it in `tests` or not.
    pub is_whole: bool,
    /// For a whole file, all that it declares.
    pub tests: Vec<ChosenTest>,
    /// Each the [`CaseResult::selector`] of an earlier run.
    pub cases: Vec<String>,
}

/// A declaration, with all its cases.
#[derive(Debug, Clone, Default)]
pub struct ChosenTest {
    /// Java's.
    pub package: Option<String>,
    pub suite: Vec<String>,
    pub name: String,
    /// For JavaScript, a regular expression for all its titles, joined by spaces.
    pub title_pattern: String,
}

pub trait Watcher {
    /// The runner has found this many more cases. Not all runners tell.
    fn planned(&self, _cases: usize) {}

    fn finished(&self, _result: &CaseResult) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}
