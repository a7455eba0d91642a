mod recorded;
mod written;

use std::path::Path;
use std::sync::Arc;

use utf_engine::{Outline, running_tests};

use crate::Silent;
use crate::project::{Project, Survey};

fn open(root: &Path) -> (Project, Vec<(Arc<Outline>, usize)>) {
    let project = Project::open(&dunce::canonicalize(root).unwrap()).unwrap();
    let survey = Survey::of_project(&project, &Silent).unwrap();
    let mut tests = Vec::new();
    for outline in survey.files.iter().map(|path| project.read(path).unwrap()) {
        let running = running_tests(&outline, project.surroundings(&survey.census));
        tests.extend(running.map(|(index, _)| (outline.clone(), index)));
    }
    (project, tests)
}
