//! pytest, with `reporters/utf_reporter.py` as a plugin.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Map, json};

use super::events::Events;
use super::{Tool, missing, on_path};
use crate::framework::holds_any;
use crate::session::Session;
use crate::{ProblemKind, Runner, Transcript, supervise};

const NO_TESTS_COLLECTED: i32 = 5;

pub fn manager(runner: &Runner) -> &'static str {
    let has = |name| runner.nearest(name).is_some();
    match () {
        () if has("uv.lock") => "uv",
        () if has("poetry.lock") => "poetry",
        () if has("Pipfile") => "pipenv",
        () => "pip",
    }
}

pub fn install_command(runner: &Runner, package: &str) -> String {
    let start = match manager(runner) {
        "uv" => "uv add --dev",
        "poetry" => "poetry add --group dev",
        "pipenv" => "pipenv install --dev",
        _ => "python -m pip install",
    };
    format!("{start} {package}")
}

/// The one that runs the tests.
pub fn python(runner: &Runner) -> Result<PathBuf> {
    Ok(tool(runner, managed_environment)?.program)
}

fn absent(runner: &Runner, place: &str) -> anyhow::Error {
    let remedy = install_command(runner, "pytest");
    missing(format!("pytest is not installed {place}; get it with `{remedy}`"))
}

/// As far as can be told without starting anything: Poetry would load the project's plugins.
pub fn tool_at_a_glance(runner: &Runner) -> Result<Tool> {
    let tool = tool(runner, |_| None)?;
    let settings = tool.program.ancestors().nth(2).map(|environment| environment.join("pyvenv.cfg"));
    let is_closed = settings.as_ref().is_some_and(|it| holds_any(it, &["include-system-site-packages = false"]));
    if is_closed && !["pytest", "pytest.exe"].iter().any(|name| tool.program.with_file_name(name).exists()) {
        return Err(absent(runner, &format!("for {}", tool.program.display())));
    }
    let manager =
        Some(manager(runner)).filter(|it| !settings.is_some_and(|it| it.exists()) && ["poetry", "pipenv"].contains(it));
    Ok(manager
        .and_then(on_path)
        .map_or(tool, |program| Tool { program, arguments: vec!["run".into(), "pytest".into()] }))
}

/// The project's own environment, else the one that is active, else what is on `PATH`.
fn tool(runner: &Runner, managed_environment: fn(&Runner) -> Option<PathBuf>) -> Result<Tool> {
    let python_in = |environment: PathBuf| {
        ["bin/python", "Scripts/python.exe"].map(|name| environment.join(name)).into_iter().find(|path| path.is_file())
    };
    let names = [".venv", "venv", ".env", "env"];
    let own = runner.upwards().flat_map(|folder| names.map(|name| folder.join(name))).find_map(python_in);
    let named = |variable| python_in(runner.tools_near.join(std::env::var_os(variable).filter(|it| !it.is_empty())?));
    let python = own
        .or_else(|| named("UV_PROJECT_ENVIRONMENT"))
        .or_else(|| named("VIRTUAL_ENV"))
        .or_else(|| python_in(managed_environment(runner)?))
        .or_else(|| python_beside(&on_path("pytest")?));
    // On Windows, `python3` is often only a link to the Store.
    let names = if cfg!(windows) { ["python", "python3"] } else { ["python3", "python"] };
    let program = python.or_else(|| names.into_iter().find_map(on_path));
    let program = program.ok_or_else(|| absent(runner, "and there is no Python on PATH"))?;
    Ok(Tool { program, arguments: vec!["-m".into(), "pytest".into()] })
}

/// That of the environment which a script was installed in, also through a link such as pipx makes.
fn python_beside(script: &Path) -> Option<PathBuf> {
    let script = dunce::canonicalize(script).ok()?;
    ["python3", "python", "python.exe"].map(|name| script.with_file_name(name)).into_iter().find(|path| path.is_file())
}

/// Poetry and Pipenv keep theirs outside the project.
fn managed_environment(runner: &Runner) -> Option<PathBuf> {
    let question: &[&str] = match manager(runner) {
        "poetry" => &["env", "info", "--path"],
        "pipenv" => &["--venv"],
        _ => return None,
    };
    let mut command = Command::new(on_path(manager(runner))?);
    command.args(question).current_dir(&runner.tools_near);
    let mut answer = Transcript::default();
    supervise(command, Instant::now() + Duration::from_secs(20), &mut answer).ok()?;
    answer.text().lines().map(PathBuf::from).rfind(|path| path.is_absolute())
}

pub fn run(session: &mut Session<'_>) -> Result<()> {
    let (runner, request) = (session.runner, session.request);
    let tool = tool(runner, managed_environment)?;
    let mut command = tool.command(session);
    let plugin = session.scratch_file("utf_reporter.py", include_str!("../../reporters/utf_reporter.py"))?;
    let own = std::env::var_os("PYTHONPATH").filter(|paths| !paths.is_empty());
    let added = request.environment.iter().filter(|(name, _)| name == "PYTHONPATH").map(|(_, paths)| paths);
    let paths = own.iter().chain(added).flat_map(std::env::split_paths).chain(plugin.parent().map(Path::to_owned));
    command.env("PYTHONPATH", std::env::join_paths(paths)?);
    command.args(["-p", "utf_reporter"]).args(&request.options);
    command.args(runner.excluded.iter().map(|folder| format!("--ignore={}", folder.display())));
    command.args(request.chosen.iter().map(|chosen| session.argument(&chosen.path)));

    let parts = request.chosen.iter().filter(|chosen| !chosen.is_whole).map(|chosen| {
        let tests: Vec<_> =
            chosen.tests.iter().map(|test| [&test.suite[..], std::slice::from_ref(&test.name)].concat()).collect();
        (chosen.path.to_string_lossy().into_owned(), json!({"tests": tests, "cases": chosen.cases}))
    });
    let selection = json!({"pattern": request.name_pattern, "parts": parts.collect::<Map<_, _>>()});
    let mut events = Events::of(&mut command, session, &selection)?;
    let ending = session.execute(command, &mut events)?;

    let output = session.tally.output.text();
    if !events.has_begun && output.ends_with("No module named pytest") {
        return Err(absent(runner, &format!("for {}", tool.program.display())));
    } else if !events.has_begun && output.contains("coverage.py is not installed") {
        let remedy = install_command(runner, "coverage");
        return Err(missing(format!(
            "coverage.py is not installed for {}; get it with `{remedy}`",
            tool.program.display()
        )));
    } else if output.contains("ImportError while loading conftest") && !session.tally.is_explained() {
        session.tally.problem(ProblemKind::LoadError, &output);
    }
    events.require_end(ending, session);
    if session.tally.execution.exit_code != Some(NO_TESTS_COLLECTED) {
        session.explain(ending, ProblemKind::RunnerError);
    }
    Ok(())
}
