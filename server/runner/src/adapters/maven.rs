//! Maven's Surefire, which writes a report as each class ends.

use std::collections::{HashMap, HashSet};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use regex::Regex;
use utf_model::{Case, TestOutcome};

use super::java::{self, Wrapper};
use super::junit_listener::Listener;
use super::{Tool, on_path};
use crate::session::{Reader, Session, Tally};
use crate::{CaseResult, Ending, Failure, FailureKind, Family, ProblemKind, Runner, Transcript, read_junit, supervise};

const WRAPPER: Wrapper = Wrapper {
    script: "mvnw",
    windows_script: "mvnw.cmd",
    properties: ".mvn/wrapper/maven-wrapper.properties",
    home: ("MAVEN_USER_HOME", ".m2"),
};
const MODULE_DEPTH: usize = 6;

/// Every module runs, also after a failure in another and where none of the chosen tests is.
const OPTIONS: [&str; 6] = [
    "--batch-mode",
    "--fail-at-end",
    "-Dmaven.test.failure.ignore=true",
    "-Dsurefire.failIfNoSpecifiedTests=false",
    "-DfailIfNoTests=false",
    "-DtrimStackTrace=false",
];

pub fn tool(runner: &Runner, allows_downloads: bool) -> Result<Tool> {
    java::tool(runner, "mvn", &WRAPPER, allows_downloads)
}

pub fn run(session: &mut Session<'_>) -> Result<()> {
    let (runner, request) = (session.runner, session.request);
    let mut command = tool(runner, request.allows_downloads)?.command(session);
    command
        .args(crate::coverage::maven_goals(runner, request))
        .args(OPTIONS)
        .args((!request.allows_downloads).then_some("--offline"))
        .args(&request.options);
    if !request.chosen.is_empty() {
        command.arg(format!("-Dtest={}", java::selectors(&request.chosen).join(",")));
    }
    let mut reports = Reports { folders: report_folders(&runner.folder, MODULE_DEPTH), ..Reports::default() };
    reports.seen = reports.files().collect();
    let listener = Listener::attach(&mut command, session)?;
    let ending = session.execute(command, &mut reports)?;
    for error in reports.read_new(&mut session.tally) {
        session.tally.problem(ProblemKind::RunnerError, &error);
    }
    keep_unreported(listener.cases(), &mut session.tally);

    let errors = reports.errors.text();
    if errors.contains("The forked VM terminated") || errors.contains("error in the forked process") {
        session.tally.problem(ProblemKind::Crashed, &errors);
    } else if matches!(ending, Ending::Exited(status) if !status.success()) && errors.contains("BUILD FAILURE") {
        let cause = errors.rsplit("BUILD FAILURE").next().unwrap_or_default();
        let cause = cause.split("[ERROR] To see the full stack trace").next().unwrap_or_default();
        if !cause.contains("There are test failures") {
            session.tally.problem(ProblemKind::BuildFailed, cause);
        }
    }
    session.explain(ending, ProblemKind::RunnerError);
    session.blame_offline("in offline mode", "mvn test");
    Ok(())
}

/// Adds the finished tests of each class that hung or died, and so has no report.
fn keep_unreported(heard: Vec<Case>, tally: &mut Tally<'_>) {
    let outermost = |class: &str| class.split('$').next().unwrap_or_default().to_owned();
    let is_abandoned = |result: &&CaseResult| {
        result.failure.as_ref().is_some_and(|it| matches!(it.kind, FailureKind::Hang | FailureKind::Crash))
    };
    let cases = &tally.execution.cases;
    let classes: HashSet<String> = cases.iter().filter(is_abandoned).map(|it| outermost(&it.case.classname)).collect();
    let known: HashSet<String> = cases.iter().map(|result| result.case.label()).collect();
    for case in
        heard.into_iter().filter(|it| classes.contains(&outermost(&it.classname)) && !known.contains(&it.label()))
    {
        tally.finish(case.label(), result(case));
    }
}

fn report_folders(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().filter(|_| depth > 0);
    let may_be_module = |entry: &std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        entry.path().is_dir() && !name.starts_with('.') && !["src", "target", "node_modules"].contains(&name.as_str())
    };
    let inner = entries.filter(may_be_module).flat_map(|entry| report_folders(&entry.path(), depth - 1));
    inner.chain(folder.join("pom.xml").exists().then(|| folder.join("target/surefire-reports"))).collect()
}

#[derive(Default)]
struct Reports {
    folders: Vec<PathBuf>,
    /// Each report as it was before the run, or when it was read. No older one is taken for this run's.
    seen: HashMap<PathBuf, SystemTime>,
    has_news: bool,
    errors: Transcript,
}

impl Reports {
    fn files(&self) -> impl Iterator<Item = (PathBuf, SystemTime)> {
        let entries = self.folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let reports = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("TEST-"));
        reports.filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)))
    }

    /// Gives why some could not be read. They may not be whole yet.
    fn read_new(&mut self, tally: &mut Tally<'_>) -> Vec<String> {
        let mut new: Vec<_> = self.files().filter(|(path, time)| self.seen.get(path) != Some(time)).collect();
        new.sort();
        let mut errors = Vec::new();
        for (path, time) in new {
            let mut cases = Vec::new();
            let mut read =
                || anyhow::Ok(read_junit(BufReader::new(std::fs::File::open(&path)?), |case| cases.push(case))?);
            if let Err(error) = read() {
                errors.push(format!("cannot read {}: {error}", path.display()));
                continue;
            }
            let mut repeats = HashMap::<String, usize>::new();
            for case in cases {
                let repeat = repeats.entry(case.label()).and_modify(|count| *count += 1).or_default();
                tally.finish(format!("{} {repeat} {}", path.display(), case.label()), result(case));
            }
            self.seen.insert(path, time);
        }
        errors
    }
}

fn result(case: Case) -> CaseResult {
    static THROWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(?:\w+\.)+[A-Z][\w$]*(?::|$)").expect("a valid pattern"));
    let class =
        if case.classname.contains(' ') { case.suites.last().unwrap_or(&case.classname) } else { &case.classname };
    let selector = Some(java::selector(class, &case.name));
    let titles = java::titles(&case.classname, &case.name);
    let mut result = CaseResult { selector, titles, ..CaseResult::from(case) };
    if let Some(Failure { kind, trace, .. }) = result.failure.take() {
        // The message comes twice: alone, and after the exception's class.
        result.fail(Failure::of_text(kind, &trace[THROWN.find(&trace).map_or(0, |found| found.start())..]));
    }
    result
}

impl Reader for Reports {
    fn line(&mut self, line: &str, tally: &mut Tally<'_>) {
        tally.output.add(line);
        if line.starts_with("[ERROR]") || line.ends_with("BUILD FAILURE") {
            self.errors.add(line);
        }
        let said = line.split_once("] ").filter(|_| line.starts_with('[')).map_or(line, |(_, said)| said);
        if let Some(class) = said.strip_prefix("Running ").filter(|class| !class.contains(' ')) {
            tally.start(class.to_owned(), result(Case::new(class.to_owned(), String::new(), TestOutcome::Skipped)));
        } else if said.starts_with("Tests run: ") {
            match said.rsplit_once(" in ") {
                Some((_, class)) => tally.forget(class),
                // The oldest versions do not name the class, and only one runs at a time.
                None if said.contains("Time elapsed") => tally.running.clear(),
                None => {}
            }
            self.has_news = true;
        }
    }

    fn tick(&mut self, tally: &mut Tally<'_>) {
        self.has_news = self.has_news && !self.read_new(tally).is_empty();
    }

    /// Surefire tells only which class is running. Its stack tells the method.
    fn overdue(&mut self, family: &Family, tally: &mut Tally<'_>) {
        let is_fork = |id: &u32| {
            let command = std::fs::read_to_string(format!("/proc/{id}/cmdline")).unwrap_or_default();
            command.contains("surefirebooter") && command.split('\0').next().is_some_and(|it| it.ends_with("java"))
        };
        let stacks: String = family.members().into_iter().filter(is_fork).filter_map(stack_of).collect();
        for (class, running) in &mut tally.running {
            let start = format!("\tat {class}.");
            let Some(thread) = stacks.split("\n\n").find(|thread| thread.contains(&start)) else { continue };
            let method = thread.lines().filter_map(|frame| frame.strip_prefix(&start)?.split('(').next()).next_back();
            *running = result(Case::new(class.clone(), method.unwrap_or_default().to_owned(), TestOutcome::Skipped));
            running.failure = Some(Failure::of_text(FailureKind::Hang, thread));
        }
    }
}

fn stack_of(process: u32) -> Option<String> {
    let beside = std::fs::read_link(format!("/proc/{process}/exe")).ok().map(|java| java.with_file_name("jstack"));
    let mut command = Command::new(beside.filter(|path| path.exists()).or_else(|| on_path("jstack"))?);
    command.arg(process.to_string());
    let mut stack = Transcript::default();
    supervise(command, Instant::now() + Duration::from_secs(5), &mut stack).ok()?;
    Some(stack.text())
}
