//! Gremlins, once for each package.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use utf_model::{Mutant, MutantStatus};

use super::{Mutants, change, execute, failure, report_file};
use crate::adapters::{go, tool_on_path};
use crate::framework::text_of;
use crate::session::Session;

const INSTALL: &str = "get it with `go install github.com/go-gremlins/gremlins/cmd/gremlins@latest`";

pub fn run(session: &mut Session<'_>, sources: &[String]) -> Result<Mutants> {
    let (runner, request, tool) = (session.runner, session.request, tool_on_path("gremlins", INSTALL)?);
    let mut packages = BTreeMap::<&str, Vec<&str>>::new();
    for file in sources {
        let (package, name) = file.rsplit_once('/').unwrap_or(("", file));
        packages.entry(package).or_default().push(name);
    }
    // Its time limit is a multiple of the first run's, which therefore must not come from Go's cache.
    let mut flags = format!("{} -count=1", std::env::var("GOFLAGS").unwrap_or_default());
    if !request.chosen.is_empty() {
        let tests: Vec<String> = request.chosen.iter().flat_map(go::functions).collect();
        ensure!(!tests.is_empty(), "the chosen test files have no test function");
        flags += &format!(" -run={}", tests.join("|"));
    }

    let mut mutants = Vec::new();
    for (package, names) in packages {
        let (folder, report) = (runner.folder.join(package), report_file(session)?);
        let mut command = tool.command(session);
        command.arg("unleash").arg(format!("./{package}")).arg("--output").arg(&report).env("GOFLAGS", flags.trim());
        if !request.allows_downloads {
            command.env("GOPROXY", "off").env("GONOPROXY", "none");
        }
        // Its own 3 takes a slow compiler for a mutant that hangs, and so for one that was caught.
        if !text_of(&runner.folder.join(".gremlins.yaml")).contains("timeout-coefficient") {
            command.arg("--timeout-coefficient=20");
        }
        let present = std::fs::read_dir(&folder)?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let others = present.filter(|name| name.ends_with(".go") && !names.contains(&name.as_str()));
        command.arg("--exclude-files=/").args(others.map(|name| format!("--exclude-files=^{}$", regex::escape(&name))));
        if request.chosen.iter().any(|chosen| chosen.path.parent() != Some(&folder)) {
            command.args(["--integration", "--coverpkg=./..."]);
        } else if !package.is_empty() && !is_named_after(package, &text_of(&folder.join(names[0]))) {
            command.arg("--integration");
        }
        let Some(succeeded) = execute(session, command)? else { return Ok(None) };
        let (report, output) = (text_of(&report), session.tally.output.text());
        if !report.is_empty() {
            mutants.extend(read(&report, &runner.folder, package)?);
        } else if output.contains("GOPROXY=off") {
            bail!(
                "Go lacks a module, and utf downloads nothing; run `go mod download`, or set execution.allow_downloads"
            );
        } else if !succeeded {
            return Err(failure(session, "Gremlins"));
        }
    }
    Ok(Some(mutants))
}

/// Gremlins finds a package's tests by its name. If its folder has another, as `main`'s does, it runs the wrong ones.
fn is_named_after(folder: &str, source: &str) -> bool {
    let name = source.lines().find_map(|line| line.strip_prefix("package ")?.split_whitespace().next());
    name.is_some_and(|name| folder.ends_with(name))
}

#[derive(Deserialize)]
struct Report {
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    file_name: String,
    mutations: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    line: u32,
    /// In bytes, from 1.
    column: usize,
}

pub(super) fn read(report: &str, module: &Path, package: &str) -> Result<Vec<Mutant>> {
    let report: Report = serde_json::from_str(report).context("cannot read the report of Gremlins")?;
    let mut mutants = Vec::new();
    for File { file_name, mutations } in report.files {
        let file = if package.is_empty() { file_name } else { format!("{package}/{file_name}") };
        let source = text_of(&module.join(&file));
        let lines: Vec<&str> = source.lines().collect();
        for entry in mutations {
            let status = match entry.status.as_str() {
                "KILLED" => MutantStatus::Killed,
                "LIVED" => MutantStatus::Survived,
                "NOT COVERED" => MutantStatus::NotCovered,
                "TIMED OUT" => MutantStatus::TimedOut,
                "NOT VIABLE" | "SKIPPED" => MutantStatus::Unscored,
                other => bail!("Gremlins left a mutant of {file} as {other}"),
            };
            let change = entry.change(&lines).unwrap_or_else(|| entry.kind.to_lowercase().replace('_', " "));
            mutants.push(Mutant { file: file.clone(), line: entry.line, change, status });
        }
    }
    Ok(mutants)
}

impl Entry {
    /// The report names only the kind of change. These are the kinds that are on by default.
    fn change(&self, lines: &[&str]) -> Option<String> {
        let swaps: &[(&str, &str)] = match self.kind.as_str() {
            "ARITHMETIC_BASE" => &[("+", "-"), ("-", "+"), ("*", "/"), ("/", "*"), ("%", "*")],
            "CONDITIONALS_BOUNDARY" => &[(">=", ">"), ("<=", "<"), (">", ">="), ("<", "<=")],
            "CONDITIONALS_NEGATION" => {
                &[("==", "!="), ("!=", "=="), (">=", "<"), ("<=", ">"), (">", "<="), ("<", ">=")]
            }
            "INCREMENT_DECREMENT" => &[("++", "--"), ("--", "++")],
            "INVERT_NEGATIVES" => &[("-", "+")],
            _ => return None,
        };
        let line = lines.get((self.line as usize).checked_sub(1)?)?;
        let (start, rest) = line.split_at_checked(self.column.checked_sub(1)?)?;
        let changed = swaps.iter().find_map(|(old, new)| Some(format!("{start}{new}{}", rest.strip_prefix(old)?)))?;
        Some(change(line, &changed))
    }
}
