//! One runner's commands under the supervisor, and the cases that they report.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::supervisor::{Ending, Family, Observer, Transcript, supervise};
use crate::{CaseResult, Execution, Failure, FailureKind, Problem, ProblemKind, Request, Runner, TempFolder, Watcher};

pub(crate) struct Session<'a> {
    pub runner: &'a Runner,
    pub request: &'a Request,
    pub tally: Tally<'a>,
    scratch: TempFolder,
}

/// Makes cases of what one command prints or writes.
pub(crate) trait Reader {
    fn line(&mut self, line: &str, tally: &mut Tally<'_>) {
        tally.output.add(line);
    }

    fn tick(&mut self, _tally: &mut Tally<'_>) {}

    fn overdue(&mut self, _family: &Family, _tally: &mut Tally<'_>) {}
}

/// For a command that runs no tests.
impl Reader for () {}

pub(crate) struct Tally<'a> {
    watcher: &'a dyn Watcher,
    pub execution: Execution,
    /// Of the latest command.
    pub output: Transcript,
    pub running: BTreeMap<String, CaseResult>,
    /// The place of each of the latest command's cases, by its key.
    places: HashMap<String, usize>,
    /// How many failures and problems there were before the latest command.
    earlier_faults: usize,
}

impl Tally<'_> {
    pub fn plan(&self, cases: usize) {
        self.watcher.planned(cases);
    }

    pub fn start(&mut self, key: String, case: CaseResult) {
        self.running.insert(key, case);
    }

    /// It is not running any more, and has no result of its own.
    pub fn forget(&mut self, key: &str) {
        self.running.remove(key);
    }

    /// Replaces what was said under the same key.
    pub fn finish(&mut self, key: String, result: CaseResult) {
        self.running.remove(&key);
        let cases = &mut self.execution.cases;
        let place = *self.places.entry(key).or_insert(cases.len());
        if place == cases.len() {
            self.watcher.finished(&result);
            cases.push(result);
        } else {
            cases[place] = result;
        }
    }

    pub fn problem(&mut self, kind: ProblemKind, message: &str) {
        self.execution.problems.push(Problem { kind, message: Transcript::of(message).text() });
    }

    fn faults(&self) -> usize {
        self.execution.problems.len() + self.execution.cases.iter().filter(|case| case.failure.is_some()).count()
    }

    /// Whether the latest command has given a cause for failing.
    pub fn is_explained(&self) -> bool {
        self.faults() > self.earlier_faults
    }

    fn abandon_running(&mut self, kind: FailureKind, message: &str, trace: &str) {
        let mut running = std::mem::take(&mut self.running);
        // A file stands for itself only while none of its tests is running.
        let busy: Vec<_> = running.values().filter(|it| !it.titles.is_empty()).map(|it| it.file.clone()).collect();
        running.retain(|_, case| !case.titles.is_empty() || !busy.contains(&case.file));
        for (key, mut case) in running {
            let known = case.failure.take().unwrap_or_else(|| Failure::of_text(kind, trace));
            case.fail(Failure { kind, message: message.to_owned(), ..known });
            self.finish(key, case);
        }
    }
}

impl<'a> Session<'a> {
    pub fn new(runner: &'a Runner, request: &'a Request, watcher: &'a dyn Watcher) -> Result<Self> {
        let tally = Tally {
            watcher,
            execution: Execution::default(),
            output: Transcript::default(),
            running: BTreeMap::new(),
            places: HashMap::new(),
            earlier_faults: 0,
        };
        Ok(Self { runner, request, tally, scratch: TempFolder::new("run")? })
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.runner.folder).envs(self.request.environment.iter().cloned());
        command
    }

    /// Writes a file that lasts as long as the session.
    pub fn scratch_file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    /// Makes a build folder, out of git's sight.
    pub fn make_build_folder(folder: &Path) -> Result<()> {
        let make = || std::fs::create_dir_all(folder).and_then(|()| std::fs::write(folder.join(".gitignore"), "*\n"));
        make().with_context(|| format!("cannot create {}", folder.display()))
    }

    /// A path as the runner takes it, which cannot be read as an option.
    pub fn argument(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.runner.folder).map_or_else(|_| path.to_owned(), |inner| Path::new(".").join(inner))
    }

    /// Runs nothing once the time is up. Fails if it was cancelled, or cannot start.
    pub fn execute(&mut self, command: Command, reader: &mut dyn Reader) -> Result<Ending> {
        let tally = &mut self.tally;
        if tally.execution.timed_out {
            return Ok(Ending::TimedOut);
        }
        (tally.output, tally.earlier_faults) = (Transcript::default(), tally.faults());
        tally.places.clear();
        tally.execution.commands.push(shown(&command));
        let program = command.get_program().display().to_string();
        let ending = supervise(command, self.request.deadline, &mut Relay { tally, reader });
        let ending = ending.with_context(|| format!("cannot start {program}"))?;
        ensure!(ending != Ending::Cancelled, "cancelled");

        let output = tally.output.text();
        tally.execution.output.extend([output.as_str(), "\n"]);
        if let Ending::Exited(status) = ending {
            tally.execution.exit_code = status.code();
            tally.abandon_running(
                FailureKind::Crash,
                &format!("the runner ended during this test ({status})"),
                &output,
            );
        } else {
            (tally.execution.exit_code, tally.execution.timed_out) = (None, true);
            tally.abandon_running(FailureKind::Hang, "still running when the time was up", "");
        }
        Ok(ending)
    }

    /// A command that failed with no failure to show for it must not look like a pass.
    pub fn explain(&mut self, ending: Ending, kind: ProblemKind) {
        if let (Ending::Exited(status), false) = (ending, ending.is_success() || self.tally.is_explained()) {
            let kind = if status.code().is_none() { ProblemKind::Crashed } else { kind };
            self.blame_output(kind, &status.to_string());
        }
    }

    /// Says how to get what a build could not download.
    pub fn blame_offline(&mut self, sign: &str, remedy: &str) {
        let is_of_build = |kind| matches!(kind, ProblemKind::BuildFailed | ProblemKind::RunnerError);
        let problems = self.tally.execution.problems.iter_mut();
        for problem in problems.filter(|it| is_of_build(it.kind) && it.message.contains(sign)) {
            let advice = format!("utf downloads nothing; run `{remedy}` once, or set execution.allow_downloads");
            problem.kind = ProblemKind::ToolMissing;
            problem.message = format!("the build lacks a dependency, and {advice}\n{}", problem.message);
        }
    }

    pub fn blame_output(&mut self, kind: ProblemKind, otherwise: &str) {
        let output = self.tally.output.text();
        self.tally.problem(kind, if output.is_empty() { otherwise } else { &output });
    }
}

struct Relay<'r, 'a> {
    tally: &'r mut Tally<'a>,
    reader: &'r mut dyn Reader,
}

impl Observer for Relay<'_, '_> {
    fn line(&mut self, line: &str) {
        self.reader.line(line, self.tally);
    }

    fn tick(&mut self) {
        self.reader.tick(self.tally);
    }

    fn overdue(&mut self, family: &Family) {
        self.reader.overdue(family, self.tally);
    }

    fn is_cancelled(&self) -> bool {
        self.tally.watcher.is_cancelled()
    }
}

fn shown(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args()).map(OsStr::to_string_lossy);
    let quoted = words.map(|word| {
        let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "-_=./:,".contains(it));
        shlex::try_quote(&word).ok().filter(|_| !is_plain).map_or_else(|| word.to_string(), Into::into)
    });
    quoted.collect::<Vec<_>>().join(" ")
}
