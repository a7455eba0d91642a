//! Jest, Vitest and Playwright, each with its reporter from `reporters/`.

use std::path::{MAIN_SEPARATOR_STR, Path};
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, json};

use super::events::Events;
use super::node::{self, Script};
use crate::session::Session;
use crate::{Chosen, Framework, ProblemKind};

const REPORTERS: [(&str, &str); 6] = [
    ("events.cjs", include_str!("../../reporters/events.cjs")),
    ("jest.cjs", include_str!("../../reporters/jest.cjs")),
    ("playwright.cjs", include_str!("../../reporters/playwright.cjs")),
    ("vitest-setup.js", include_str!("../../reporters/vitest-setup.js")),
    ("vitest-tasks.cjs", include_str!("../../reporters/vitest-tasks.cjs")),
    ("vitest.mjs", include_str!("../../reporters/vitest.mjs")),
];

/// A longer pattern may not fit a command line. The files then run whole, and the reporter picks the cases.
const MOST_PATTERN_BYTES: usize = 24_000;

/// These runners take one pattern for all files, so files that are wanted whole run apart from the others.
pub fn run(session: &mut Session<'_>) -> Result<()> {
    let (whole, parts): (Vec<&Chosen>, Vec<&Chosen>) = session.request.chosen.iter().partition(|it| it.is_whole);
    if parts.is_empty() || !whole.is_empty() {
        run_once(session, &whole)?;
    }
    if parts.is_empty() { Ok(()) } else { run_once(session, &parts) }
}

fn run_once(session: &mut Session<'_>, chosen: &[&Chosen]) -> Result<()> {
    let (runner, request) = (session.runner, session.request);
    let (mut command, script) = (node::tool(runner)?.command(session), Script::of(runner));
    command.envs(script.environment).env("COREPACK_ENABLE_NETWORK", "0");
    command.args(script.config.map(|config| format!("--config={config}")));
    let mut folder = Default::default();
    for (name, source) in REPORTERS {
        folder = session.scratch_file(name, source)?.with_file_name("");
    }

    let parts = chosen.iter().filter(|chosen| !chosen.is_whole);
    let parts: Vec<_> = parts.map(|chosen| (chosen.path.to_string_lossy(), titles(chosen, runner.framework))).collect();
    let any_part = parts.iter().map(|(_, titles)| titles.as_str()).collect::<Vec<_>>().join("|");
    let pattern = match (&request.name_pattern, Some(any_part).filter(|it| (1..MOST_PATTERN_BYTES).contains(&it.len())))
    {
        (Some(name), Some(part)) => Some(format!("^(?=[^]*(?:{name}))(?:{part})")),
        (name, part) => name.clone().or(part),
    };
    match runner.framework {
        Framework::Vitest => vitest(&mut command, session, &folder, pattern, chosen),
        Framework::Playwright => playwright(&mut command, session, &folder, pattern, chosen),
        _ => jest(&mut command, session, &folder, pattern, chosen),
    }
    command.args(&request.options);

    let parts: Map<_, _> = parts.into_iter().map(|(file, titles)| (file.into_owned(), titles.into())).collect();
    let mut events = Events::of(&mut command, session, &json!({"pattern": request.name_pattern, "parts": parts}))?;
    let ending = session.execute(command, &mut events)?;
    events.require_end(ending, session);
    session.explain(ending, ProblemKind::RunnerError);
    Ok(())
}

/// A regular expression for the whole titles of what is chosen of a file.
fn titles(chosen: &Chosen, framework: Framework) -> String {
    // Playwright's titles begin with the project and the file, and may have tags among them.
    let before = if framework == Framework::Playwright { r"[^]*\s" } else { "" };
    let tests = chosen.tests.iter().map(|test| format!("{before}{}", test.title_pattern));
    let any = tests.chain(chosen.cases.iter().cloned()).collect::<Vec<_>>().join("|");
    let pattern = format!(r"^\s*(?:{any})[\s>]*$");
    if before.is_empty() { pattern } else { pattern.replace(r"[\s>]*", r"(?:[\s>]|@[^\s@]+)*") }
}

/// Jest and Playwright take each path as a regular expression. Being absolute, none can be read as an option.
fn path_patterns(session: &Session<'_>, chosen: &[&Chosen]) -> Vec<String> {
    let escaped = |path: &Path| {
        let is_special = |letter| r"^$.|?*+()[]{}\".contains(letter);
        let path = path.to_string_lossy().replace(MAIN_SEPARATOR_STR, "/");
        path.chars()
            .flat_map(|letter| is_special(letter).then_some('\\').into_iter().chain([letter]))
            .collect::<String>()
    };
    let runner = session.runner;
    let pattern = |path: &Path| {
        let inner = runner.excluded.iter().filter_map(|folder| folder.strip_prefix(path).ok());
        let not_inner: String = inner.map(|folder| format!("(?!{}/)", escaped(folder))).collect();
        // Playwright takes a pattern between two slashes for a literal with flags.
        if path.is_dir() { format!("{}/{not_inner}.", escaped(path)) } else { format!("{}$", escaped(path)) }
    };
    let all = (chosen.is_empty() && !runner.excluded.is_empty()).then_some(&runner.folder);
    chosen.iter().map(|chosen| &chosen.path).chain(all).map(|path| pattern(path)).collect()
}

fn jest(command: &mut Command, session: &Session<'_>, reporters: &Path, names: Option<String>, chosen: &[&Chosen]) {
    // After an option that takes a list, a path would join the list.
    command.args(path_patterns(session, chosen));
    command.args(["--ci", "--watch=false", "--watchAll=false", "--forceExit", "--passWithNoTests", "--verbose=false"]);
    command.arg("--testLocationInResults").args(names.map(|names| format!("--testNamePattern={names}")));
    command.arg(format!("--reporters={}", reporters.join("jest.cjs").display()));
}

fn vitest(command: &mut Command, session: &Session<'_>, reporters: &Path, names: Option<String>, chosen: &[&Chosen]) {
    // Without a slash at its end, a folder's name would be the start of other names too.
    command.args(chosen.iter().map(|it| if it.path.is_dir() { it.path.join("") } else { it.path.clone() }));
    let inner = session.runner.excluded.iter().filter_map(|folder| folder.strip_prefix(&session.runner.folder).ok());
    command.args(inner.map(|folder| format!("--exclude={}/**", folder.display())));
    command.arg("--passWithNoTests").args(names.map(|names| format!("--testNamePattern=(?:{names})")));
    command.arg(format!("--reporter={}", reporters.join("vitest.mjs").display()));
}

fn playwright(
    command: &mut Command,
    session: &Session<'_>,
    reporters: &Path,
    names: Option<String>,
    chosen: &[&Chosen],
) {
    command.args(path_patterns(session, chosen));
    command.arg("--pass-with-no-tests").args(names.map(|names| format!("--grep=(?:{names})")));
    command.arg(format!("--reporter={}", reporters.join("playwright.cjs").display()));
}
