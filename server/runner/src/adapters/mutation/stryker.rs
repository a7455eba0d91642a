//! StrykerJS, with a configuration that wraps the project's own.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::json;
use utf_model::{Mutant, MutantStatus};

use super::{Mutants, change, execute, failure, inner_paths, report_file};
use crate::Runner;
use crate::adapters::node::{self, Script};
use crate::adapters::tool_on_path;
use crate::framework::text_of;
use crate::session::Session;

const CORE: &str = "@stryker-mutator/core";

const WRAPPER: &str = r#"import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
const read = async () =>
  file.endsWith(".json") ? JSON.parse(readFileSync(file, "utf8")) : (await import(pathToFileURL(file).href)).default;
const own = file ? await read() : {};
export default { ...usual, ...own, ...fixed, ignorePatterns: [...(own.ignorePatterns ?? []), ...leftOut] };
"#;

pub fn run(session: &mut Session<'_>, sources: &[String]) -> Result<Mutants> {
    let (runner, report) = (session.runner, report_file(session)?);
    let (framework, script, own) = (runner.framework.name(), Script::of(runner), own_config(runner));
    let plugin = format!("@stryker-mutator/{framework}-runner");
    let is_ready = own.is_some() || node::package(runner, &plugin).is_some();
    let Some(program) = node::program(runner, CORE, "stryker").filter(|_| is_ready) else {
        let add = if node::manager(runner) == "npm" { "install" } else { "add" };
        let install = format!("{} {add} -D {CORE} {plugin}", node::manager(runner));
        bail!("Stryker is not installed for {}; get it with `{install}`", runner.tools_near.display());
    };

    let mut usual = json!({"testRunner": framework, "testRunnerNodeArgs": script.node_arguments()});
    if own.is_none() {
        usual["plugins"] = json!([plugin]);
    }
    if let Some(config) = &script.config {
        usual[framework] = json!({"configFile": config});
    }
    let fixed = json!({
        "mutate": globs(sources),
        "reporters": ["json"],
        "jsonReporter": {"fileName": report},
        "thresholds": {"break": null},
        "tempDirName": ".stryker-tmp",
        "inPlace": false,
        "incremental": false,
        "dryRunOnly": false,
    });
    // Its own `testFiles` does not hold for Jest, where it also lets a module's top-level mutants survive.
    let left_out = globs(&inner_paths(runner, &runner.excluded));
    let left_out: Vec<String> = left_out.iter().map(|pattern| format!("/{pattern}")).collect();
    let config = format!("const [file, usual, fixed, leftOut] = {};\n{WRAPPER}", json!([own, usual, fixed, left_out]));
    let mut command = tool_on_path("node", "Stryker needs Node.js")?.command(session);
    command.arg(program).arg("run").arg(session.scratch_file("stryker.config.mjs", &config)?).envs(script.environment);
    match execute(session, command)? {
        None => Ok(None),
        Some(true) => read(&text_of(&report)).map(Some),
        Some(false) => Err(failure(session, "Stryker")),
    }
}

fn own_config(runner: &Runner) -> Option<String> {
    let stems = ["stryker.conf", "stryker.config", ".stryker.conf", ".stryker.config"];
    let names =
        stems.into_iter().flat_map(|stem| ["json", "js", "mjs", "cjs"].map(|ending| format!("{stem}.{ending}")));
    names.into_iter().find(|name| runner.folder.join(name).is_file())
}

/// Patterns that match just these files, also a route such as `app/[id]/(shop)/page.ts`.
fn globs(files: &[String]) -> Vec<String> {
    let literal = |letter: char| if "[*?(".contains(letter) { format!("[{letter}]") } else { letter.to_string() };
    files.iter().map(|file| file.chars().map(literal).collect()).collect()
}

#[derive(Deserialize)]
struct Report {
    files: BTreeMap<String, File>,
}

#[derive(Deserialize)]
struct File {
    source: String,
    mutants: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(default)]
    replacement: String,
    status: String,
    location: Location,
}

#[derive(Deserialize)]
struct Location {
    start: Position,
    end: Position,
}

/// Both count from 1, and columns are UTF-16 units.
#[derive(Deserialize)]
struct Position {
    line: u32,
    column: usize,
}

pub(super) fn read(report: &str) -> Result<Vec<Mutant>> {
    let report: Report = serde_json::from_str(report).context("cannot read Stryker's report")?;
    let mut mutants = Vec::new();
    for (file, File { source, mutants: entries }) in report.files {
        let units: Vec<u16> = source.encode_utf16().collect();
        let breaks = units.iter().enumerate().filter(|(_, unit)| **unit == u16::from(b'\n'));
        let starts: Vec<usize> = std::iter::once(0).chain(breaks.map(|(at, _)| at + 1)).collect();
        let offset = |at: &Position| (starts.get((at.line as usize).checked_sub(1)?)? + at.column).checked_sub(1);
        for Entry { replacement, status, location } in entries {
            let status = match status.as_str() {
                "Killed" => MutantStatus::Killed,
                "Survived" => MutantStatus::Survived,
                "NoCoverage" => MutantStatus::NotCovered,
                "Timeout" => MutantStatus::TimedOut,
                "CompileError" | "RuntimeError" | "Ignored" => MutantStatus::Unscored,
                other => bail!("Stryker left a mutant of {file} as {other}"),
            };
            let span = offset(&location.start).zip(offset(&location.end));
            let before = String::from_utf16_lossy(span.and_then(|(start, end)| units.get(start..end)).unwrap_or(&[]));
            let (file, change) = (file.replace('\\', "/"), change(&before, &replacement));
            mutants.push(Mutant { file, line: location.start.line, change, status });
        }
    }
    Ok(mutants)
}
