//! `utf design package`: acceptance criteria in; linked test cases, scenarios and files for runners out.

mod criteria;
mod links;
mod llm;
mod outputs;
mod result;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use utf_design::package::{Criterion, Fault, Ids, TestCase, draft, one_line, read_cases};

pub use links::BuildTraceability;
pub use llm::Tuning;
pub use result::Package;

use crate::project::{Project, Survey};
use crate::{Context, Effect, Operation, Paging};
use criteria::Criteria;
use links::Traceability;
use llm::Client;
use outputs::Outputs;
use result::Provenance;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DesignPackage {
    /// Objects with id and description. Default: the project's requirements.
    pub criteria: Option<Vec<Value>>,
    pub criteria_path: Option<PathBuf>,
    /// Your own, each with id, title, covers_ac, given, when and then.
    pub test_cases: Option<Vec<Value>>,
    pub title: Option<String>,
    /// Send the criteria to provider: openai, deepseek, ollama or custom.
    pub llm: bool,
    pub provider: Option<String>,
    pub model: Option<String>,
    /// A path to write, as are the next four.
    pub output: Option<PathBuf>,
    pub gherkin: Option<PathBuf>,
    pub behave: Option<PathBuf>,
    pub robot: Option<PathBuf>,
    pub pytest: Option<PathBuf>,
    pub force: bool,
    /// An agent can write files, so it must not name one that says where a key goes.
    #[serde(skip)]
    pub tuning: Tuning,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for DesignPackage {
    type Output = Package;

    const EFFECT: Effect = Effect::Network;

    fn run(self, context: &Context<'_>) -> Result<Package> {
        ensure!(self.llm || (self.provider.is_none() && self.model.is_none()), "a provider or a model needs llm too");
        ensure!(!self.llm || self.test_cases.is_none(), "give test_cases or llm, not both");
        let project = context.open_project()?;
        let given = Criteria::read(self.criteria.as_deref(), self.criteria_path.as_deref(), &project, context)?;
        let titles = [self.title.as_deref().map(one_line), given.title.clone()];
        let title = titles.into_iter().flatten().find(|title| !title.is_empty());
        let title = title.unwrap_or_else(|| "Acceptance criteria".to_owned());
        let outputs = Outputs::claim(&self, &title, context)?;
        let client = self.llm.then(|| Client::new(&self, context)).transpose()?;

        let mut ids = self.free_ids(&title, &project, context)?;
        let mut diagnostics = given.diagnostics.clone();
        let worded: Vec<Criterion> = given.list.iter().filter(|it| !it.description.is_empty()).cloned().collect();
        let (test_cases, provenance) = match (&client, self.test_cases.as_ref().or(given.test_cases.as_ref())) {
            (Some(client), _) => client.design(&title, &worded, &mut ids, &mut diagnostics)?,
            (None, Some(items)) => {
                let mut cases = read_cases(items, "those given", &mut diagnostics);
                ids.settle(&mut cases);
                (cases, Provenance::of("given"))
            }
            (None, None) => {
                (worded.iter().map(|criterion| draft(criterion, ids.take())).collect(), Provenance::of("draft"))
            }
        };
        let links = test_cases.iter().map(|case| (case.id.clone(), case.covers_ac.clone())).collect();
        let traceability = Traceability::of(&given.ids_with_repeats(), links, context);
        diagnostics.extend(traceability.diagnostics());
        if given.list.is_empty() {
            let wanted = project.settings.compiled.options.requirement_pattern.describe();
            let message = format!("no criterion is in {}; each starts with {wanted}", given.source);
            diagnostics.push(Fault::NoCriteria.saying(message));
        }
        let mut package = Package {
            title,
            is_complete: traceability.coverage_ok && diagnostics.is_empty(),
            semantic_coverage: links::NOT_ASSESSED,
            diagnostics,
            criteria: given.list,
            bdd_scenarios: test_cases.iter().map(TestCase::scenario).collect(),
            test_cases,
            traceability,
            provenance,
            written: Vec::new(),
            withheld: Vec::new(),
            pages: Default::default(),
        };
        context.stop_if_cancelled()?;
        outputs.write(&mut package)?;
        Ok(package.paged(self.paging))
    }
}

impl DesignPackage {
    /// Only the pytest module has contracts, whose IDs must differ from those in the project's other files.
    fn free_ids(&self, title: &str, project: &Project, context: &Context<'_>) -> Result<Ids> {
        let Some(module) = &self.pytest else { return Ok(Ids::new(title, &[])) };
        let replaced = context.existing(module).ok().map(|path| project.name_of(&path));
        let census = Survey::of_project(project, context.progress)?.census;
        let stays = |id: &&str| census.holders_of(id).iter().any(|place| Some(&place.file) != replaced.as_ref());
        Ok(Ids::new(title, &census.ids().filter(stays).collect::<Vec<_>>()))
    }
}
