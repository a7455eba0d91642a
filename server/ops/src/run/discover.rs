//! `discover`: the project's runners. It runs none of the project's code.

use std::io::{self, Write};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::counted;
use utf_runner::{Framework, Runner};

use super::Runners;
use super::plan::no_runner;
use crate::style::{BAD, STRONG, printable};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Discover {
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Discovered {
    pub frameworks: Vec<Found>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct Found {
    pub framework: Framework,
    pub folder: String,
    pub config_file: Option<String>,
    pub test_files: usize,
    /// The shapes of those files' names.
    pub test_file_patterns: Vec<String>,
    pub package_manager: Option<&'static str>,
    /// What would be started.
    pub program: Option<String>,
    /// Why it cannot be, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
}

impl Operation for Discover {
    type Output = Discovered;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Discovered> {
        let project = context.open_project()?;
        let runners = Runners::of(&project);
        let mut all: Vec<&Runner> = runners.all.iter().collect();
        let message = all.is_empty().then(no_runner);
        let page = self.paging.cut(&mut all);
        let shown = |path: &std::path::Path| Some(context.shown(&project.name_of(path))).filter(|it| !it.is_empty());
        let found = |runner: &Runner| {
            let mut patterns: Vec<String> = runners.files_of(runner).map(|file| pattern_of(file)).collect();
            let (test_files, tool) = (patterns.len(), runner.tool());
            patterns.sort_unstable();
            patterns.dedup();
            Found {
                framework: runner.framework,
                folder: shown(&runner.folder).unwrap_or_else(|| ".".to_owned()),
                config_file: runner.config_file.as_ref().and_then(|name| shown(&runner.folder.join(name))),
                test_files,
                test_file_patterns: patterns,
                package_manager: runner.package_manager(),
                program: tool.as_ref().ok().map(|tool| tool.program.display().to_string()),
                missing: tool.err().map(|error| error.to_string()),
            }
        };
        Ok(Discovered { frameworks: all.into_iter().map(found).collect(), message, page })
    }
}

/// `**/*.test.ts` for `src/cart.test.ts`.
fn pattern_of(file: &str) -> String {
    let name = file.rsplit('/').next().unwrap_or(file);
    let (stem, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let start = ["test_"].into_iter().find(|mark| stem.starts_with(mark));
    let end = [".test", ".spec", "_test", "_unittest", "Tests", "Test"].into_iter().find(|mark| stem.ends_with(mark));
    format!("**/{}*{}.{ending}", start.unwrap_or_default(), end.filter(|_| start.is_none()).unwrap_or_default())
}

impl Outcome for Discovered {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for found in &self.frameworks {
            let (name, files) = (found.framework.name(), counted(found.test_files, "test file"));
            let manager = found.package_manager.map(|manager| format!(" ({manager})")).unwrap_or_default();
            writeln!(out, "{STRONG}{name}{STRONG:#}{manager} in {}: {files}", printable(&found.folder))?;
            found.missing.iter().try_for_each(|cause| writeln!(out, "  {BAD}{}{BAD:#}", printable(cause)))?;
        }
        self.message.iter().try_for_each(|message| writeln!(out, "{message}"))
    }

    fn exit(&self) -> Exit {
        if self.message.is_some() { Exit::Incomplete } else { Exit::Done }
    }
}
