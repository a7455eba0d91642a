//! `analyze_coverage`: which functions, routes and error paths no test reaches, measured where there is a
//! measurement, and else read from the source.

mod analysis;
mod measuring;
mod mentions;
mod reach;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use utf_engine::source::Module;
use utf_engine::{Dialect, Language};

pub use analysis::Analysis;
pub(crate) use analysis::usual_targets;

use crate::generate::sources::{SourceFile, dialect_named, production_files};
use crate::generate::{filled, test_type_named};
use crate::matching::language_of;
use crate::measured::Evidence;
use crate::mutate::KnownMutants;
use crate::project::Project;
use crate::validate::as_text;
use crate::{Context, Effect, Operation, Paging};
use mentions::{given_test, project_tests};
use reach::{Reach, Witness};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Coverage {
    /// Source files or folders. Default: the working folder.
    #[serde(deserialize_with = "crate::operation::one_or_many")]
    pub paths: Vec<PathBuf>,
    /// Default: the latest run with coverage.
    pub run_id: Option<String>,
    /// Coverage files, in place of a run.
    pub reports: Vec<PathBuf>,
    pub source_code: Option<String>,
    /// Test code or contracts, in place of the project's tests.
    pub tests: Option<Vec<Value>>,
    pub test_type: Option<String>,
    pub language: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

impl Operation for Coverage {
    type Output = Analysis;

    const EFFECT: Effect = Effect::Read;

    fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    fn run(self, context: &Context<'_>) -> Result<Analysis> {
        let project = context.open_project()?;
        let (test_type, dialect) =
            (test_type_named(self.test_type.as_deref())?, dialect_named(self.language.as_deref())?);
        let is_of_project = filled(&self.source_code).is_none() && self.tests.is_none();
        let names_measurement = self.run_id.is_some() || !self.reports.is_empty();
        ensure!(
            is_of_project || !names_measurement,
            "a measurement is of the project's files; leave out source_code and tests"
        );
        let evidence = is_of_project.then(|| Evidence::find(&self.reports, self.run_id.as_deref(), &project, context));
        let evidence = evidence.transpose()?.flatten();
        let asked = match self.paths.is_empty() || filled(&self.source_code).is_some() {
            true => vec![context.usual_folder()],
            false => context.each_existing(&self.paths)?.0,
        };
        let mut errors = Vec::new();
        // Each module, with its file if it has one, and whether it was asked about. The rest may only lead to it.
        let modules: Vec<(Option<String>, Module, bool)> = match filled(&self.source_code) {
            Some(text) => {
                vec![(None, SourceFile::given(context, &project, text, None, dialect)?.module(&project, false)?, true)]
            }
            None => project_modules(&asked, context, &project, dialect, &mut errors)?,
        };
        let languages: BTreeSet<Language> =
            modules.iter().filter(|(.., is_asked)| *is_asked).map(|(_, module, _)| module.language).collect();
        let mut analysis = Analysis::new(test_type, &languages);
        let mut families: Vec<Language> = languages.iter().copied().map(family).collect();
        families.dedup();
        for language in families {
            context.stop_if_cancelled()?;
            let files = match &self.tests {
                Some(tests) => tests.iter().map(|test| given_test(test, language)).collect(),
                None => project_tests(&project, language, &mut errors),
            };
            let witnesses = files
                .iter()
                .flat_map(|(shared, tests)| tests.iter().map(move |own| Witness { own, shared: Some(shared) }));
            let mut witnesses: Vec<Witness<'_>> = witnesses.collect();
            // Given tests are read again for each language.
            let earlier = if self.tests.is_some() { 0 } else { analysis.total_tests_analyzed };
            analysis.total_tests_analyzed = analysis.total_tests_analyzed.max(earlier + witnesses.len());
            let helpers = files.iter().filter(|(_, tests)| tests.is_empty() && analysis.total_tests_analyzed > 0);
            witnesses.extend(helpers.map(|(own, _)| Witness { own, shared: None }));
            let own = || modules.iter().filter(|(_, module, _)| family(module.language) == language);
            let reach = Reach::new(&witnesses, &own().map(|(_, module, _)| module).collect::<Vec<_>>());
            for (file, module, _) in own().filter(|(.., is_asked)| *is_asked) {
                match evidence.as_ref().zip(file.as_ref()).and_then(|(it, file)| it.of_file(file, &project, context)) {
                    Some(ran) => analysis.add_measured(file, module, &ran),
                    None => {
                        analysis.add_by_names(file, module, &reach);
                        analysis
                            .unmeasured_files
                            .extend(file.clone().filter(|_| evidence.is_some() && !module.symbols.is_empty()));
                    }
                }
            }
        }
        if let Some(evidence) = &evidence {
            // A report may name files that are not here, and those count for the whole project.
            let is_wanted = |file: &str| {
                let is_inside = |path: &PathBuf| *path == project.root || project.root.join(file).starts_with(path);
                asked.iter().any(is_inside) && is_in(dialect, file)
            };
            analysis.add_figures(
                evidence,
                evidence.figures(is_wanted, &project, context),
                &project.settings.values.coverage,
            );
            errors.extend_from_slice(evidence.notes());
        }
        if let Some(tests) = &self.tests {
            analysis.total_tests_analyzed = analysis.total_tests_analyzed.max(tests.len());
            analysis.all_gaps_identified =
                tests.iter().map(|test| as_text(&test["gaps_missing"])).filter(|gap| !gap.is_empty()).collect();
        }
        let is_asked =
            |file: &str| modules.iter().any(|(name, _, is_asked)| *is_asked && name.as_deref() == Some(file));
        analysis.mutation = KnownMutants::of(&project, context, is_asked, self.paging);
        Ok(analysis.finish(errors, self.paging))
    }
}

fn project_modules(
    asked: &[PathBuf],
    context: &Context<'_>,
    project: &Project,
    dialect: Option<Dialect>,
    errors: &mut Vec<String>,
) -> Result<Vec<(Option<String>, Module, bool)>> {
    let mut asked = production_files(project, asked)?;
    asked.retain(|name| is_in(dialect, name));
    let family_of = |name: &String| language_of(name).map(family);
    let families: BTreeSet<_> = asked.iter().map(family_of).collect();
    let mut names = production_files(project, std::slice::from_ref(&project.root))?;
    names.retain(|name| asked.binary_search(name).is_err() && families.contains(&family_of(name)));
    names.splice(0..0, asked.iter().cloned());
    context.progress.stage("Reading source", names.len());
    let read = |name: &String| {
        context.stop_if_cancelled()?;
        context.progress.step();
        let source = SourceFile::read(project, name)?;
        let is_read_with_body = source.has_body(project) && asked.len() > 1;
        (!is_read_with_body).then(|| source.module(project, false)).transpose()
    };
    let mut modules = Vec::new();
    for (index, module) in names.par_iter().map(read).collect::<Vec<_>>().into_iter().enumerate() {
        match module {
            Ok(module) => {
                modules.extend(module.map(|module| (Some(context.shown(&names[index])), module, index < asked.len())))
            }
            Err(error) => errors.push(format!("{error:#}")),
        }
    }
    context.stop_if_cancelled()?;
    Ok(modules)
}

fn is_in(dialect: Option<Dialect>, file: &str) -> bool {
    dialect.is_none_or(|dialect| language_of(file).map(family) == Some(family(dialect.language())))
}

/// Tests in JavaScript reach TypeScript, and the other way round.
pub(crate) fn family(language: Language) -> Language {
    if language.is_script() { Language::TypeScript } else { language }
}
