//! Says why a file that was asked for by name gave no test.

use std::path::PathBuf;

use rustc_hash::FxHashSet;
use utf_engine::{Collects, Dialect, Language};

use crate::Context;
use crate::project::{Judged, Project};

/// A hook names every changed file, so beside real tests only a file that seems to hold some is worth a word.
pub fn notes(project: &Project, paths: &[PathBuf], judged: &[Judged], context: &Context<'_>) -> Vec<String> {
    let with_tests: FxHashSet<&str> =
        judged.iter().filter(|file| !file.judgement.tests.is_empty()).map(|file| file.path.as_str()).collect();
    let note = |path: &PathBuf| {
        let name = Some(project.name_of(path)).filter(|name| !with_tests.contains(name.as_str()))?;
        let language = Dialect::of_path(path).map(Dialect::language);
        let seems_to_hold_tests =
            || language.is_some_and(|language| project.text(&name).is_ok_and(|text| language.may_declare_tests(&text)));
        let reason = match language {
            _ if !with_tests.is_empty() && !seems_to_hold_tests() => return None,
            None => "it is in none of the six languages",
            _ if path.exists() && project.list(std::slice::from_ref(path)).files.is_empty() => {
                "the settings exclude it"
            }
            Some(Language::Python) if project.collects(&name) != Collects::All => {
                "pytest collects only `test_*.py` and `*_test.py`, or what `python_files` names"
            }
            _ if project.collects(&name) != Collects::Nothing => return None,
            Some(Language::Go) => "Go runs only `*_test.go`",
            Some(Language::TypeScript | Language::JavaScript) => {
                "it is not named like `*.test.*` or `*.spec.*`, and is in no test folder"
            }
            Some(_) => "it declares no test",
        };
        Some(format!("{} was passed over: {reason}", context.shown(&name)))
    };
    paths.iter().filter(|path| !path.is_dir()).filter_map(note).collect()
}
