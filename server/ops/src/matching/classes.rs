//! The Python and Java classes that a runner may name. A subclass is named for tests that it only inherits.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use utf_engine::{Collects, Language, Library, Offered, Outline, offered_by};

use super::{Declared, language_of};
use crate::project::Project;

/// See [`Offered`].
pub struct Class<'a> {
    pub file: Arc<Outline>,
    pub names: Vec<String>,
    pub displayed: Vec<String>,
    pub tests: Vec<Declared<'a>>,
}

/// Whether a Python or Java file is worth parsing for the tests that it only inherits.
pub fn may_inherit(project: &Project, path: &str) -> bool {
    let derives = |text: Arc<str>| text.contains("extends") || text.contains("implements");
    match language_of(path) {
        Some(Language::Java) => project.is_support(path) && project.text(path).is_ok_and(derives),
        language => language == Some(Language::Python) && project.collects(path) != Collects::Nothing,
    }
}

pub fn offered<'a>(project: &Project, tests: &[Declared<'a>], files: &[String]) -> Vec<Class<'a>> {
    let tests = || tests.iter().filter(|test| matches!(test.outline.language(), Language::Python | Language::Java));
    let languages: FxHashSet<Language> = tests().map(|test| test.outline.language()).collect();
    let by_place: FxHashMap<_, _> =
        tests().map(|test| ((&*test.outline.path, test.test.name_span.start), *test)).collect();
    let declaring: FxHashSet<&str> = tests().map(|test| &*test.outline.path).collect();

    let may_inherit =
        |path: &str| language_of(path).is_some_and(|it| languages.contains(&it)) && may_inherit(project, path);
    let heirs = files.par_iter().map(String::as_str).filter(|path| !declaring.contains(path) && may_inherit(path));
    let files = declaring.par_iter().copied().chain(heirs).filter_map(|path| project.outline(path));
    let classes = files.flat_map_iter(|file| {
        let by_place = &by_place;
        offered_by(&file, project).into_iter().map(move |Offered { class, displayed, tests }| {
            let running = tests.iter().filter_map(|(owner, index)| {
                by_place.get(&(&*owner.path, owner.tests[*index].name_span.start)).copied()
            });
            Class { file: file.clone(), names: class, displayed, tests: running.collect() }
        })
    });
    classes.filter(|class| !class.tests.is_empty()).collect()
}
