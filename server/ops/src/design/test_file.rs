//! A covering array as one parametrized test, with its contract.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use utf_engine::contract::Section;
use utf_engine::words::counted;
use utf_engine::{Dialect, FreeIds};
use utf_scaffold::{Cases, Framework, HOLE, Target};

use super::pairwise::{Covering, Pairwise};
use crate::Context;
use crate::generate::{filled, target_at};
use crate::project::Survey;

/// Each framework's file, where no output is named.
const STAND_INS: [&str; 5] = [
    "test_combinations.py",
    "combinations.test.js",
    "CombinationsTest.java",
    "combinations_test.go",
    "combinations_test.cc",
];

pub(super) struct TestFile {
    target: Target,
    id: String,
    requirements: Vec<String>,
}

fn dialect(path: &str) -> Option<Dialect> {
    Dialect::of_path(Path::new(path))
}

impl TestFile {
    /// A test is wanted if a framework is named, or the output has the name of a source file.
    pub fn wanted_by(request: &Pairwise, context: &Context<'_>) -> Result<Option<Self>> {
        let (framework, output) = (filled(&request.framework), request.saving.output_path.as_deref());
        let path = match (output, framework) {
            (Some(path), _) if Dialect::of_path(path).is_some() || framework.is_some() => path,
            (None, Some(name)) => {
                let suits = |path: &&str| dialect(path).and_then(|it| Framework::named(name, it.language())).is_some();
                Path::new(STAND_INS.into_iter().find(suits).with_context(|| {
                    format!("cannot write `{name}` tests; choose from pytest, jest, vitest, junit, go and googletest")
                })?)
            }
            _ => {
                ensure!(request.requirements.is_empty(), "only a test cites requirements; name a framework");
                return Ok(None);
            }
        };
        context.confine(&context.working_dir.join(path))?;
        let project = context.open_project()?;
        let path = project.name_of(&context.working_dir.join(path));
        let target = target_at(&project, &path, framework)?;
        ensure!(target.framework != Framework::Playwright, "Playwright has no parametrized tests; name jest or vitest");
        let pattern = &project.settings.compiled.options.requirement_pattern;
        for id in &request.requirements {
            let is_id = pattern.is_id(id) && !id.contains(|letter: char| letter.is_control() || letter == '\\');
            ensure!(is_id, "the requirement {id:?} is not {}", pattern.describe());
        }
        let census = Survey::of_project(&project, context.progress)?.census;
        let id = FreeIds::after(census.ids()).take(&FreeIds::stem_for_path(&path));
        Ok(Some(Self { target, id, requirements: request.requirements.clone() }))
    }

    pub fn code(&self, covering: &Covering) -> String {
        let parameters = &covering.combinations.model.parameters;
        let values =
            |row: Vec<(usize, usize)>| row.into_iter().map(|(at, value)| &parameters[at].values[value]).collect();
        let cases = Cases {
            claim: format!("each case of a {} way design", covering.strength),
            columns: parameters.iter().map(|parameter| parameter.name.as_str()).collect(),
            rows: covering.combinations.iter().map(values).collect(),
        };
        cases.write(&self.target, &self.id, &|section| self.section(section, covering))
    }

    /// It states what the audit showed, and holds none of the model's own text.
    fn section(&self, section: Section, covering: &Covering) -> String {
        let (rows, strength) = (counted(covering.row_count, "case"), covering.strength);
        let parameters = counted(covering.combinations.model.parameters.len(), "parameter");
        match section {
            Section::TestId => String::new(),
            Section::Why => format!(
                "A fault may show only with certain values together, and these {rows} try every feasible {strength}-way \
                 combination of {parameters}."
            ),
            Section::Requirement if self.requirements.is_empty() => format!("TODO: {}", section.purpose()),
            Section::Requirement => self.requirements.join(", "),
            Section::How => format!(
                "GIVEN each of the {rows} in the table, which sets all {parameters},\nWHEN the code under test runs with \
                 those values,\nTHEN the test checks the outcome that the requirement asks for."
            ),
            Section::Coverage => format!(
                "Equivalence coverage: 100% of {} at strength {strength}, by audit. Lines and branches are not measured.",
                counted(covering.feasible_count, "feasible combination")
            ),
            Section::Outcome => format!("TODO: fill each {HOLE}, then state {}", section.purpose()),
            Section::Gaps => format!(
                "A fault that needs more than {} at once, a value outside the model or a forbidden combination may be missed.",
                counted(strength, "value")
            ),
            Section::Meaning => {
                "Meaningful once its hole is filled; until then every case fails and shows nothing.".into()
            }
        }
    }
}
