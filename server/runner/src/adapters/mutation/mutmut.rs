//! mutmut, which takes its options only from files, and leaves a verdict on each mutant beside the mutated source.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use utf_model::{Mutant, MutantStatus};

use super::{Mutants, change, execute, failure, inner_paths, replace};
use crate::adapters::pytest;
use crate::framework::text_of;
use crate::session::Session;

const OUTPUT: &str = "utf_mutants";
const TESTS: &str = "pytest_add_cli_args_test_selection";

/// Each takes the place of the project's own. One with no value is only removed.
type Options = Vec<(&'static str, Vec<String>)>;

pub fn run(session: &mut Session<'_>, sources: &[String]) -> Result<Mutants> {
    let runner = session.runner;
    let python = pytest::python(runner)?;
    configure(&runner.folder, &options(session, sources)?)?;
    let mut command = session.command(&python);
    // Bytecode would be written beside whatever an editable install still loads from the original.
    command.args(["-B", "-c", "from mutmut.__main__ import cli; cli()", "run"]).env("PYTHONUTF8", "1");
    let Some(succeeded) = execute(session, command)? else { return Ok(None) };
    if session.tally.output.text().contains("No module named 'mutmut") {
        let install = pytest::install_command(runner, "mutmut");
        bail!("mutmut is not installed for {}; get it with `{install}`", python.display());
    } else if !succeeded {
        return Err(failure(session, "mutmut"));
    }
    let output = runner.folder.join(OUTPUT);
    if !output.is_dir() {
        bail!("this mutmut is too old; utf needs 3.10 or later");
    }
    let each: Result<Vec<_>> = sources.iter().map(|file| read(&output, file)).collect();
    Ok(Some(each?.concat()))
}

fn options(session: &Session<'_>, sources: &[String]) -> Result<Options> {
    // The tests run among the mutants, and need the rest of the project there: above all, pytest's own configuration.
    let entries = std::fs::read_dir(&session.runner.folder)?.flatten().map(|entry| entry.path());
    let needed = entries.filter(|path| path.exists() && !path.join("mutmut-stats.json").exists());
    let names = needed.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
    let names = names.filter(|name| ![OUTPUT, "node_modules"].contains(&name.as_str()) && !name.contains('\n'));
    let mut options = vec![
        ("source_paths", sources.to_vec()),
        ("also_copy", names.collect()),
        ("paths_to_mutate", Vec::new()),
        ("log_file_path", Vec::new()),
        ("mutants_dir", Vec::new()),
    ];
    let tests = inner_paths(session.runner, session.request.chosen.iter().map(|chosen| &chosen.path));
    let tests: Vec<String> = tests.iter().map(|file| format!("./{file}")).collect();
    if !tests.is_empty() {
        options.extend([(TESTS, tests), ("tests_dir", Vec::new())]);
    }
    Ok(options)
}

/// mutmut reads `setup.cfg` only if `pyproject.toml` has no table for it.
fn configure(folder: &Path, options: &Options) -> Result<()> {
    let (project, setup) = (folder.join("pyproject.toml"), folder.join("setup.cfg"));
    let mut document: toml::Table = text_of(&project).parse().context("cannot read pyproject.toml")?;
    let Some(own) = document.get_mut("tool").and_then(|tool| tool.get_mut("mutmut")?.as_table_mut()) else {
        return replace(&setup, with_options(&text_of(&setup), options));
    };
    own.extend(options.iter().map(|(key, values)| ((*key).to_owned(), values.clone().into())));
    own.retain(|key, _| !options.iter().any(|(name, values)| *name == key && values.is_empty()));
    own.insert("mutants_dir".to_owned(), OUTPUT.into());
    replace(&project, toml::to_string(&document)?)
}

pub(super) fn with_options(setup: &str, options: &Options) -> String {
    let (mut others, mut own) = (String::new(), String::new());
    let (mut is_own, mut is_replaced) = (false, false);
    for line in setup.lines() {
        if line.starts_with('[') {
            (is_own, is_replaced) = (line.starts_with("[mutmut]"), line.starts_with("[mutmut]"));
        } else if is_own && line.starts_with(char::is_alphabetic) {
            let key = line.split(['=', ':']).next().unwrap_or(line).trim();
            is_replaced = options.iter().any(|(name, _)| name.eq_ignore_ascii_case(key));
        }
        if !is_replaced {
            if is_own { &mut own } else { &mut others }.extend([line, "\n"]);
        }
    }
    let given = options.iter().filter(|(_, values)| !values.is_empty());
    let given: Vec<String> = given.map(|(key, values)| format!("{key} =\n    {}\n", values.join("\n    "))).collect();
    format!("{others}[mutmut]\n{own}mutants_dir = {OUTPUT}\n{}", given.concat().replace('%', "%%"))
}

#[derive(Deserialize)]
struct Verdicts {
    exit_code_by_key: BTreeMap<String, Option<i32>>,
    source_span_by_key: HashMap<String, [u32; 4]>,
}

#[derive(Deserialize)]
struct Index {
    /// The first and last line of each function in the mutated file.
    spans: HashMap<String, (usize, usize)>,
}

pub(super) fn read(output: &Path, file: &str) -> Result<Vec<Mutant>> {
    let beside = |ending: &str| output.join(format!("{file}{ending}"));
    // The project's `do_not_mutate` leaves it out.
    if !beside(".meta").exists() {
        return Ok(Vec::new());
    }
    let unreadable = || format!("cannot read mutmut's result for {file}; utf needs mutmut 3.10 or later");
    let verdicts: Verdicts = serde_json::from_str(&text_of(&beside(".meta"))).with_context(unreadable)?;
    let index: Index = serde_json::from_str(&text_of(&beside(".spans"))).with_context(unreadable)?;
    let mutated = text_of(&beside(""));
    let lines: Vec<&str> = mutated.lines().collect();
    let code = |function: &str, name: &str| {
        let (first, last) = index.spans.get(function)?;
        let lines = lines.get(first.checked_sub(1)?..*last)?.iter().filter(|line| !line.trim().is_empty());
        Some(lines.map(|line| line.replace(function, name)).collect::<Vec<_>>())
    };
    let mutant = |key: &str, status| {
        let function = key.rsplit('.').next()?;
        let stem = function.rsplit_once("__mutmut_")?.0;
        let name = stem.strip_prefix("x_").or_else(|| stem.rsplit('ǁ').next())?;
        let change = difference(&code(&format!("{stem}__mutmut_orig"), name)?, &code(function, name)?);
        Some(Mutant { file: file.to_owned(), line: verdicts.source_span_by_key.get(key)?[0], change, status })
    };
    let each = verdicts.exit_code_by_key.iter().map(|(key, code)| {
        let status = match code {
            None | Some(2) => bail!("mutmut stopped before it had tried {key}"),
            Some(1 | 3) => MutantStatus::Killed,
            Some(0) => MutantStatus::Survived,
            Some(5 | 33) => MutantStatus::NotCovered,
            Some(-24 | 24 | 36 | 152 | 255) => MutantStatus::TimedOut,
            Some(_) => MutantStatus::Unscored,
        };
        mutant(key, status).with_context(unreadable)
    });
    each.collect()
}

fn difference(before: &[String], after: &[String]) -> String {
    let start = before.iter().zip(after).take_while(|(old, new)| old == new).count();
    let (before, after) = (&before[start..], &after[start..]);
    let end = before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
    change(&before[..before.len() - end].join(" "), &after[..after.len() - end].join(" "))
}
