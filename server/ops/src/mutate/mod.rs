//! `utf mutate`: each language's own mutation tool, run in a copy of the project, with one shape of result.

mod basis;
mod known;
mod result;
mod score;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_engine::Collects;
use utf_model::Mutant;
use utf_runner::{Chosen, Request, Runner};

pub use known::KnownMutants;
pub use result::MutationReport;

use crate::generate::sources::production_files;
use crate::operation::one_or_many;
use crate::project::{Project, relative};
use crate::run::{Cancellation, Runners, inside_project, time_limit};
use crate::scratch::Scratch;
use crate::{Context, Effect, Operation, Paging, Progress};
use result::Gates;

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Mutate {
    /// Files or folders.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(schema_with = "crate::operation::one_or_many_schema")]
    pub source_file: Vec<PathBuf>,
    /// Default: all tests.
    pub test_file: Option<PathBuf>,
    pub timeout_seconds: Option<f64>,
    pub minimum_score: Option<f64>,
    pub block_below: Option<f64>,
    #[serde(flatten)]
    pub paging: Paging,
}

/// What one runner is to do, with paths from the project root.
#[derive(Default)]
struct Job {
    sources: Vec<String>,
    tests: Vec<String>,
    /// Its other test files, if some were chosen.
    left_out: Vec<String>,
}

impl Operation for Mutate {
    type Output = MutationReport;

    const EFFECT: Effect = Effect::Execute;

    fn run(self, context: &Context<'_>) -> Result<MutationReport> {
        let (start, project) = (Instant::now(), context.open_project()?);
        let settings = &project.settings.values.mutation;
        let gates = Gates::of(self.minimum_score, self.block_below, &project.settings.values)?;
        let deadline = start + time_limit(None, self.timeout_seconds.or(Some(settings.timeout_seconds)), &project)?;
        let (runners, mut errors) = (Runners::of(&project), Vec::new());
        let jobs = self.jobs(&project, &runners, context, &mut errors)?;

        let (mut adapters, mut mutants, mut is_late) = (Vec::new(), Vec::new(), false);
        context.progress.stage("Mutating", jobs.len());
        for (runner, job) in jobs {
            match job.run(runner, &project, deadline, context.progress) {
                Ok(found) => {
                    adapters.push(runner.framework.mutation_tool()?);
                    is_late |= found.is_none();
                    mutants.extend(found.into_iter().flatten());
                }
                Err(error) => errors.push(format!("{error:#}")),
            }
            context.stop_if_cancelled()?;
            context.progress.step();
        }
        ensure!(!adapters.is_empty(), "{}", errors.join("\n"));
        errors.extend(is_late.then(|| "the time was up; mutate fewer files, or allow more time".to_owned()));
        mutants.iter_mut().for_each(|mutant| mutant.file = context.shown(&mutant.file));
        Ok(MutationReport::new(adapters, mutants, errors, gates, start.elapsed(), self.paging))
    }

    fn paths(&self) -> &[PathBuf] {
        &self.source_file
    }
}

impl Mutate {
    fn jobs<'r>(
        &self,
        project: &Project,
        runners: &'r Runners<'_>,
        context: &Context<'_>,
        errors: &mut Vec<String>,
    ) -> Result<BTreeMap<&'r Runner, Job>> {
        let inside = |given: &PathBuf| inside_project(given, context);
        let paths = self.source_file.iter().map(inside).collect::<Result<Vec<_>>>()?;
        let sources = if paths.is_empty() { Vec::new() } else { production_files(project, &paths)? };
        ensure!(!sources.is_empty(), "there is no source file to mutate; name the code under test");
        let mut tests = Vec::<&String>::new();
        if let Some(given) = self.test_file.as_ref().filter(|given| !given.as_os_str().is_empty()) {
            let path = inside(given)?;
            tests.extend(runners.test_files.iter().filter(|file| project.root.join(file).starts_with(&path)));
            ensure!(!tests.is_empty(), "there is no test file at {}", given.display());
        }

        let mut jobs = BTreeMap::<&Runner, Job>::new();
        let wanted = tests.first().and_then(|file| runners.owner(file, None)).map(|runner| runner.framework);
        for file in sources {
            let shown = context.shown(&file);
            ensure!(
                project.collects(&file) == Collects::Nothing,
                "{shown} is a test file; name the code that it tests"
            );
            match runners.owner(&file, wanted) {
                Some(runner) => jobs.entry(runner).or_default().sources.push(file),
                // A folder may hold scripts that no test is meant for.
                None if !paths.contains(&project.root.join(&file)) => {
                    context.progress.warn(&format!("no test runner is set up for {shown}, so it is left out"));
                }
                None => errors.push(format!("no test runner is set up for {shown}")),
            }
        }
        for (runner, job) in &mut jobs {
            let own = tests.iter().filter(|file| runners.owner(file, wanted) == Some(*runner));
            job.tests = own.map(|file| (*file).clone()).collect();
            if !tests.is_empty() {
                let all = runners.files_if_wanted(runner, wanted);
                job.left_out = all.filter(|file| !tests.contains(file)).cloned().collect();
            }
            let source = context.shown(&job.sources[0]);
            ensure!(job.tests.is_empty() == tests.is_empty(), "none of the chosen tests is run with {source}");
        }
        ensure!(!jobs.is_empty() || !errors.is_empty(), "no test runner is set up for this code");
        Ok(jobs)
    }
}

impl Job {
    /// Records the mutants. Gives nothing if the time was up.
    fn run(
        &self,
        runner: &Runner,
        project: &Project,
        deadline: Instant,
        progress: &dyn Progress,
    ) -> Result<Option<Vec<Mutant>>> {
        runner.framework.mutation_tool()?;
        let basis = basis::Basis::new(project);
        let hash = |file: &String| basis.of(file).with_context(|| format!("cannot read {file}"));
        let hashes = self.sources.iter().map(hash).collect::<Result<Vec<_>>>()?;
        let scratch = Scratch::copy_of(&project.root)?;
        // A tool may rewrite a source where it lies, which for a link is somewhere else.
        for file in &self.sources {
            let real = dunce::canonicalize(scratch.root.join(file)).ok();
            ensure!(real == Some(scratch.root.join(file)), "{file} is a link, or is no source of this project");
        }
        let inner = relative(&runner.folder, &project.root);
        let folder: PathBuf = scratch.root.join(&inner).components().collect();
        // What a tool leaves in its temporary folder goes with the copy.
        let temporary = scratch.beside.join("tmp");
        std::fs::create_dir(&temporary)?;
        let chosen = |file: &String| Chosen { path: scratch.root.join(file), is_whole: true, ..Chosen::default() };
        let request = Request {
            chosen: self.tests.iter().map(chosen).collect(),
            name_pattern: None,
            deadline,
            environment: vec![("TMPDIR".into(), temporary.into())],
            options: Vec::new(),
            allows_downloads: project.settings.values.execution.allow_downloads,
            is_built: false,
            build_folder: scratch.beside.join("build"),
        };
        let sources: Vec<String> =
            self.sources.iter().map(|file| relative(&scratch.root.join(file), &folder)).collect();
        let excluded = self.left_out.iter().map(|file| scratch.root.join(file)).collect();
        let copy = Runner { folder, excluded, ..runner.clone() };
        let Some(mut mutants) = copy.mutate(&sources, &request, &Cancellation(progress))? else { return Ok(None) };
        for mutant in &mut mutants {
            mutant.file = project.name_of(&runner.folder.join(&mutant.file));
        }
        if let Err(error) = known::record(project, self.sources.iter().zip(hashes), &mutants) {
            progress.warn(&format!("the mutants were not recorded: {error:#}"));
        }
        Ok(Some(mutants))
    }
}
