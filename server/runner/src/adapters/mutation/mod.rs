//! How each mutation tool is started, and how its report is read. They write where they run, so give them a copy.

mod gremlins;
mod mutmut;
mod pit;
mod stryker;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use utf_model::Mutant;

use crate::session::Session;
use crate::{Ending, Framework, Request, Runner, Watcher, shortened};

const CODE_BYTES: usize = 160;
const OUTPUT_LINES: usize = 40;

/// Absent if the time was up.
type Mutants = Option<Vec<Mutant>>;

impl Framework {
    /// The name of the tool that mutates the code under its tests.
    pub fn mutation_tool(self) -> Result<&'static str> {
        Ok(match self {
            Self::Pytest => "mutmut",
            Self::Vitest | Self::Jest => "stryker",
            Self::Maven => "pit",
            Self::Go => "gremlins",
            _ => bail!("utf drives no mutation tool for {}; `utf prove` needs none", self.name()),
        })
    }
}

impl Runner {
    /// Mutates `sources` under the request's chosen tests. Their paths, and those of the mutants, start at the
    /// runner's folder. Gives nothing if the time was up. `excluded` must hold the test files that are not chosen.
    pub fn mutate(&self, sources: &[String], request: &Request, watcher: &dyn Watcher) -> Result<Mutants> {
        let mut session = Session::new(self, request, watcher)?;
        let run = match self.framework.mutation_tool()? {
            "mutmut" => mutmut::run,
            "stryker" => stryker::run,
            "pit" => pit::run,
            _ => gremlins::run,
        };
        let mut mutants = run(&mut session, sources)?;
        mutants.iter_mut().for_each(|mutants| mutants.retain(|mutant| sources.contains(&mutant.file)));
        Ok(mutants)
    }
}

/// Whether it succeeded. Absent if the time was up.
fn execute(session: &mut Session<'_>, command: Command) -> Result<Option<bool>> {
    let ending = session.execute(command, &mut ())?;
    Ok((ending != Ending::TimedOut).then(|| ending.is_success()))
}

/// With the end of what the tool said, where its cause is.
fn failure(session: &Session<'_>, tool: &str) -> anyhow::Error {
    let output = session.tally.output.text();
    let is_telling = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with("at ");
    let lines: Vec<&str> = output.lines().filter(is_telling).collect();
    let end = lines[lines.len().saturating_sub(OUTPUT_LINES)..].join("\n");
    anyhow!("{tool} gave no result. The tests must pass, and run this code. It said:\n{end}")
}

/// From the runner's folder, with slashes.
fn inner_paths<'a>(runner: &Runner, paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<String> {
    let inner = paths.into_iter().filter_map(|path| path.strip_prefix(&runner.folder).ok());
    inner.map(|path| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).collect()
}

/// Never writes through a link, which may lead out of the copy.
fn replace(file: &Path, text: impl AsRef<[u8]>) -> Result<()> {
    std::fs::remove_file(file).ok();
    std::fs::write(file, text).with_context(|| format!("cannot write {}", file.display()))
}

/// A place for the tool to write its report, where there is none yet.
fn report_file(session: &Session<'_>) -> Result<PathBuf> {
    session.scratch_file("report.json", "")
}

fn change(before: &str, after: &str) -> String {
    let [before, after] =
        [before, after].map(|code| shortened(&code.split_whitespace().collect::<Vec<_>>().join(" "), CODE_BYTES));
    if after.is_empty() { format!("`{before}` is removed") } else { format!("`{before}` becomes `{after}`") }
}
