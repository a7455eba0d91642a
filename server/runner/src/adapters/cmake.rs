//! Builds a CMake project, and has CTest run the chosen tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use regex::Regex;
use serde::Deserialize;

use super::ctest_log::{CtestLog, WHOLE_PROGRAM};
use super::{Tool, tool_on_path};
use crate::framework::{holds_any, text_of};
use crate::session::{Reader, Session, Tally};
use crate::{ChosenTest, ProblemKind};

const REMEDY: &str = "install CMake";

pub fn tool() -> Result<Tool> {
    tool_on_path("ctest", REMEDY)
}

pub fn run(session: &mut Session<'_>) -> Result<()> {
    let Some(folder) = build(session)? else { return Ok(()) };
    let ctest = |session: &Session<'_>| {
        let mut command = tool()?.command(session);
        command.current_dir(&folder).args(configuration(&folder, "-C"));
        anyhow::Ok(command)
    };
    let mut command = ctest(session)?;
    command.arg("--verbose").env("GTEST_COLOR", "no").env("GTEST_BRIEF", "0").args(&session.request.options);
    if !session.request.chosen.is_empty() {
        let (mut listing, mut question) = (Listing::default(), ctest(session)?);
        question.arg("--show-only=json-v1");
        let ending = session.execute(question, &mut listing)?;
        session.explain(ending, ProblemKind::RunnerError);
        let wanted = wanted(session);
        let numbers = listing.numbers_for(&wanted)?;
        if numbers.is_empty() {
            return Ok(());
        }
        let patterns = wanted.concat();
        if !patterns.iter().any(|pattern| pattern.starts_with(WHOLE_PROGRAM)) {
            command.env("GTEST_FILTER", patterns.join(":"));
        }
        command.arg("-I").arg(format!("0,0,0,{}", numbers.join(",")));
    }
    let ending = session.execute(command, &mut CtestLog::default())?;
    session.explain(ending, ProblemKind::RunnerError);
    Ok(())
}

/// Gives the build folder, if all was built.
fn build(session: &mut Session<'_>) -> Result<Option<PathBuf>> {
    let (source, request) = (&session.runner.folder, session.request);
    // Code that counts its lines is built apart, unless the project's own build does that already.
    let is_measured = crate::coverage::folder_of(request).is_some();
    let ours =
        if is_measured { request.build_folder.with_added_extension("coverage") } else { request.build_folder.clone() };
    let fits = |folder: &PathBuf| {
        !is_measured || holds_any(&folder.join("CMakeCache.txt"), &["--coverage", "-ftest-coverage"])
    };
    let folder = own_build_folder(source).filter(fits).unwrap_or_else(|| ours.clone());
    let mut steps = Vec::new();
    if folder == ours && !is_build_of(&folder, source) {
        Session::make_build_folder(&folder)?;
        let mut configure = tool_on_path("cmake", REMEDY)?.command(session);
        configure.arg("-S").arg(source).arg("-B").arg(&folder).arg("--no-warn-unused-cli");
        configure.arg(format!("-DFETCHCONTENT_FULLY_DISCONNECTED={}", !request.allows_downloads));
        configure.args(
            ["-DCMAKE_C_FLAGS_INIT=--coverage", "-DCMAKE_CXX_FLAGS_INIT=--coverage"].iter().filter(|_| is_measured),
        );
        steps.push(configure);
    }
    let mut compile = tool_on_path("cmake", REMEDY)?.command(session);
    let jobs = std::thread::available_parallelism().map_or(1, usize::from);
    compile
        .arg("--build")
        .arg(&folder)
        .arg("--parallel")
        .arg(jobs.to_string())
        .args(configuration(&folder, "--config"));
    for step in steps.into_iter().chain([compile]) {
        let ending = session.execute(step, &mut ())?;
        if !ending.is_success() {
            session.explain(ending, ProblemKind::BuildFailed);
            return Ok(None);
        }
    }
    Ok(Some(folder))
}

/// The one that was configured last, of those in the usual places.
fn own_build_folder(source: &Path) -> Option<PathBuf> {
    let inside = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let folders = ["", "build", "out", "out/build"].into_iter().flat_map(|parent| inside(source.join(parent)));
    let configured_at = |folder: &PathBuf| folder.join("CMakeCache.txt").metadata().and_then(|it| it.modified()).ok();
    folders.filter(|folder| is_build_of(folder, source)).max_by_key(configured_at)
}

/// A copy of a build folder still builds the original.
fn is_build_of(folder: &Path, source: &Path) -> bool {
    let is_home = |line: &str| {
        let home = line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=");
        home.is_some_and(|home| dunce::canonicalize(home).is_ok_and(|home| home == source))
    };
    folder.join("CTestTestfile.cmake").exists() && text_of(&folder.join("CMakeCache.txt")).lines().any(is_home)
}

/// For generators that keep several configurations in one folder.
fn configuration(folder: &Path, option: &'static str) -> Vec<&'static str> {
    let has_several = holds_any(&folder.join("CMakeCache.txt"), &["\nCMAKE_CONFIGURATION_TYPES:"]);
    if has_several { vec![option, "Debug"] } else { Vec::new() }
}

/// For each chosen test or case, GoogleTest's patterns for the names that it may have.
fn wanted(session: &Session<'_>) -> Vec<Vec<String>> {
    let of_test = |test: &ChosenTest| {
        let (suite, name) = (test.suite.join("."), &test.name);
        let plain = [format!("{suite}.{name}"), format!("{suite}.{name}/*"), format!("{suite}/*.{name}")];
        plain.into_iter().flat_map(|pattern| [format!("*/{pattern}"), pattern]).collect()
    };
    let files = session.request.chosen.iter();
    files
        .flat_map(|file| file.tests.iter().map(of_test).chain(file.cases.iter().map(|case| vec![case.clone()])))
        .collect()
}

#[derive(Default)]
struct Listing(String);

#[derive(Default, Deserialize)]
struct Listed {
    tests: Vec<ListedTest>,
}

#[derive(Deserialize)]
struct ListedTest {
    name: String,
    #[serde(default)]
    command: Vec<String>,
}

impl Reader for Listing {
    fn line(&mut self, line: &str, _: &mut Tally<'_>) {
        self.0.push_str(line);
    }
}

impl Listing {
    /// `gtest_discover_tests` makes a test of each case. What none of those accounts for may be in any other program.
    fn numbers_for(&self, wanted: &[Vec<String>]) -> Result<Vec<String>> {
        let listed: Listed = serde_json::from_str(&self.0[self.0.find('{').unwrap_or(0)..]).unwrap_or_default();
        let filters =
            listed.tests.iter().map(|test| test.command.iter().find_map(|it| it.strip_prefix("--gtest_filter=")));
        let filters: Vec<Option<&str>> = filters.collect();
        let mut is_chosen = vec![false; filters.len()];
        for patterns in wanted {
            let any = patterns.iter().map(|it| regex::escape(it).replace(r"\*", ".*")).collect::<Vec<_>>().join("|");
            let any = Regex::new(&format!("^(?:{any})$"))?;
            let fits = |index: &usize| {
                let program = format!("{WHOLE_PROGRAM}{}", listed.tests[*index].name);
                filters[*index].is_some_and(|filter| any.is_match(filter)) || patterns.contains(&program)
            };
            let mut found: Vec<usize> = (0..filters.len()).filter(fits).collect();
            if found.is_empty() {
                found.extend(
                    (0..filters.len()).filter(|index| filters[*index].is_none_or(|it| it.contains(['*', ':']))),
                );
            }
            found.into_iter().for_each(|index| is_chosen[index] = true);
        }
        Ok((1..).zip(is_chosen).filter(|(_, is_chosen)| *is_chosen).map(|(number, _)| format!("{number}")).collect())
    }
}
