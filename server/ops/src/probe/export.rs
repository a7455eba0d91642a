//! Writes a scenario out as a test.

use std::path::Path;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::{Dialect, FreeIds, Language};
use utf_probe::export::{Purpose, export};

use super::evidence::require_known;
use super::scenario_file::ScenarioFile;
use crate::destination::Destination;
use crate::project::Survey;
use crate::validate::validate_source;
use crate::{Context, Paging};

#[derive(Serialize, JsonSchema)]
pub struct ExportedTest {
    pub path: String,
    pub test_id: String,
    /// Its contract does not pass yet; the notes say why.
    pub blocked: bool,
    /// The packages that it imports.
    pub needs: Vec<&'static str>,
    pub notes: Vec<String>,
}

pub fn write(file: &ScenarioFile, given: &Path, force: bool, context: &Context<'_>) -> Result<ExportedTest> {
    let language =
        Dialect::of_path(given).map(Dialect::language).filter(|own| *own == Language::Python || own.is_script());
    let language = language
        .with_context(|| format!("{} must end in .py for pytest, or .ts or .js for Playwright", given.display()))?;
    let (destination, project) = (Destination::claim(given, force, context)?, context.open_project()?);
    let (name, requirements) =
        (project.name_of(&destination.path), file.requirements.keys().cloned().collect::<Vec<_>>());
    requirements.iter().try_for_each(|id| require_known(&project, id))?;

    // A test that is exported again keeps its ID, and so its history.
    let earlier = project.read(&name).ok().and_then(|outline| outline.tests.first()?.id().map(str::to_owned));
    let census = Survey::of_project(&project, context.progress)?.census;
    let test_id = earlier.unwrap_or_else(|| FreeIds::after(census.ids()).take(&FreeIds::stem_for_path(&name)));
    let purpose = Purpose { id: &test_id, why: file.why.as_deref(), requirements: &requirements };
    let exported = export(&file.scenario, &purpose, language)?;
    let judged = validate_source(&project, &name, &exported.code, Paging::default())?;

    destination.path.parent().map(|folder| project.create_folder(folder)).transpose()?;
    destination.write(exported.code.as_bytes())?;
    let violations =
        judged.suite.test_results.into_iter().filter(|test| !test.is_valid).flat_map(|test| test.violations);
    Ok(ExportedTest {
        path: context.shown(&name),
        test_id,
        blocked: !judged.is_valid,
        needs: exported.needs,
        notes: violations.chain(exported.notes).collect(),
    })
}
