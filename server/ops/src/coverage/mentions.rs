//! What the tests mention: those of the project, or those that a caller gave.

use std::path::Path;

use rayon::prelude::*;
use serde_json::Value;
use utf_engine::source::Mentions;
use utf_engine::{Collects, Dialect, Language, is_support_name};
use utf_scaffold::HOLE;

use super::family;
use crate::project::Project;
use crate::validate::as_text;

/// What one test file says outside its tests, and in each.
pub type TestFile = (Mentions, Vec<Mentions>);

pub fn project_tests(project: &Project, language: Language, errors: &mut Vec<String>) -> Vec<TestFile> {
    let read = |name: &String| {
        let dialect = Dialect::of_path(Path::new(name)).filter(|dialect| family(dialect.language()) == language)?;
        (project.collects(name) != Collects::Nothing || is_support_name(name)).then(|| {
            let text = project.text(name).map_err(|error| format!("cannot read {name}: {error}"))?;
            Mentions::in_file(dialect, &text, HOLE).map_err(|limit| format!("cannot read {name}: {limit}"))
        })
    };
    let files: Vec<_> = project.list(std::slice::from_ref(&project.root)).files.par_iter().filter_map(read).collect();
    files.into_iter().filter_map(|file| file.map_err(|error| errors.push(error)).ok()).collect()
}

/// Its code if it has any, and else what its contract says that it does.
pub fn given_test(test: &Value, language: Language) -> TestFile {
    let code =
        test.as_str().or_else(|| ["rendered_code", "code", "test_content"].iter().find_map(|key| test[key].as_str()));
    let dialect = Dialect::of_name(language.name());
    let parsed = code.zip(dialect).and_then(|(code, dialect)| Mentions::in_file(dialect, code, HOLE).ok());
    match parsed {
        Some((shared, tests)) if !tests.is_empty() || code.is_some_and(|code| code.contains(HOLE)) => (shared, tests),
        Some((whole, _)) => (Mentions::default(), vec![whole]),
        None => {
            let told = test.as_object().into_iter().flatten().filter(|(key, _)| *key != "gaps_missing");
            (
                Mentions::default(),
                vec![Mentions::in_prose(&told.map(|(_, value)| as_text(value)).collect::<Vec<_>>().join(" "))],
            )
        }
    }
}
