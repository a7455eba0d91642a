//! From what a caller wants run to what each runner is asked for.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};
use utf_engine::words::listed;
use utf_engine::{Collects, Library, Outline, offered_by};
use utf_model::TestKey;
use utf_runner::{Chosen, ChosenTest, Framework, Problem, ProblemKind, Runner};

use super::Runners;
use super::runners::absolute;
use crate::Progress;
use crate::matching::may_inherit;
use crate::project::Project;

pub(super) fn no_runner() -> String {
    format!("found no configuration for {}, and no Python test", listed(Framework::ALL.map(Framework::name), "or"))
}

/// Paths are from the root. With neither paths nor tests, nothing runs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    /// Whole files and folders. The empty path is the project.
    pub paths: Vec<String>,
    /// It was utf that picked the paths, so a runner's configuration may well leave some out.
    pub are_paths_derived: bool,
    pub tests: Vec<TestKey>,
    /// A regular expression that narrows both.
    pub name_pattern: Option<String>,
    pub framework: Option<Framework>,
    /// To find no test is then no valid answer.
    pub expects_tests: bool,
    /// What was asked for and does not exist, each as a message.
    pub missing: Vec<String>,
}

pub struct Plan {
    pub selection: Selection,
    pub jobs: Vec<Job>,
    /// What was chosen and cannot be run.
    pub problems: Vec<Problem>,
    pub(super) root: PathBuf,
    pub(super) allows_downloads: bool,
}

/// The other fields are those of [`utf_runner::Request`].
pub struct Job {
    pub runner: Runner,
    pub chosen: Vec<Chosen>,
    pub environment: Vec<(OsString, OsString)>,
    pub options: Vec<OsString>,
}

impl Job {
    pub fn new(runner: Runner, chosen: Vec<Chosen>) -> Self {
        Self { runner, chosen, environment: Vec::new(), options: Vec::new() }
    }
}

impl Selection {
    /// Whether a file is in `paths`.
    pub fn covers(&self, file: &str) -> bool {
        self.paths.iter().any(|path| Path::new(file).starts_with(path))
    }

    pub fn wants(&self, runner: &Runner) -> bool {
        self.framework.is_none_or(|wanted| wanted == runner.framework)
    }
}

impl Plan {
    pub fn of(project: &Project, mut selection: Selection, progress: &dyn Progress) -> Result<Self> {
        let runners = Runners::of(project);
        let is_wanted = |runner: &&Runner| selection.wants(runner);
        if let Some(framework) = selection.framework {
            let is_used = runners.all.iter().any(|runner| is_wanted(&runner));
            ensure!(is_used, "this project does not use {}; `discover` lists its runners", framework.name());
        }
        let (folders, files): (Vec<&String>, Vec<&String>) =
            selection.paths.iter().partition(|path| project.root.join(path).is_dir());
        let pattern = selection.name_pattern.as_deref().map(Regex::new).transpose()?;
        let mut planner = Planner {
            project,
            runners: &runners,
            selection: &selection,
            pattern,
            parts: BTreeMap::new(),
            ownerless: Vec::new(),
        };
        for folder in &folders {
            runners.all.iter().filter(is_wanted).for_each(|runner| planner.add_folder(runner, folder));
        }
        let is_in_folder = |file: &str| folders.iter().any(|folder| Path::new(file).starts_with(folder));
        files
            .iter()
            .filter(|file| !is_in_folder(file) && may_hold_tests(project, file))
            .for_each(|file| planner.add_file(file));
        selection.tests.iter().filter(|key| !selection.covers(&key.file)).for_each(|key| planner.add_test(key));
        planner.add_java_heirs();

        let Planner { parts, mut ownerless, .. } = planner;
        let left_out =
            runners.test_files.iter().filter(|file| is_in_folder(file) && runners.owner(file, None).is_none());
        let left_out: Vec<String> = left_out.filter(|file| declares_tests(project, file)).cloned().collect();
        match unrunnable(&left_out) {
            Some(message) if parts.is_empty() => bail!("{message}: {}", no_runner()),
            Some(message) => progress.warn(&message),
            None => {}
        }
        ownerless.dedup();
        let problems = unrunnable(&ownerless).into_iter().chain(selection.missing.iter().cloned());
        let problems = problems.map(|message| Problem { kind: ProblemKind::NotFound, message }).collect();
        let job = |(runner, chosen): (&Runner, BTreeMap<PathBuf, Chosen>)| {
            let is_all = chosen.contains_key(&runner.folder);
            Job::new(runner.clone(), if is_all { Vec::new() } else { chosen.into_values().collect() })
        };
        let jobs = parts.into_iter().map(job).collect();
        selection.expects_tests |= !folders.is_empty()
            || selection.name_pattern.is_some()
            || !selection.tests.is_empty()
            || (!selection.are_paths_derived && files.iter().any(|file| declares_tests(project, file)));
        let allows_downloads = project.settings.values.execution.allow_downloads;
        Ok(Self { selection, jobs, problems, root: project.root.clone(), allows_downloads })
    }
}

fn unrunnable(files: &[String]) -> Option<String> {
    let others = if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    files.first().map(|first| format!("no runner is set up for {first}{others}"))
}

fn declares_tests(project: &Project, file: &str) -> bool {
    project.collects(file) != Collects::Nothing && project.outline(file).is_none_or(|outline| !outline.tests.is_empty())
}

/// A runner may be configured for names that follow no convention, and pytest takes any file that it is given.
fn may_hold_tests(project: &Project, file: &str) -> bool {
    static DECLARATION: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| {
        Regex::new(r"(?m)^\s*(?:(?:async )?def test|(?:it|test|describe)[.(])").expect("a valid pattern")
    });
    project.collects(file) != Collects::Nothing
        || (utf_engine::Dialect::of_path(Path::new(file)).is_some()
            && project.text(file).is_ok_and(|text| DECLARATION.is_match(&text)))
}

struct Planner<'a> {
    project: &'a Project,
    runners: &'a Runners<'a>,
    selection: &'a Selection,
    pattern: Option<Regex>,
    parts: BTreeMap<&'a Runner, BTreeMap<PathBuf, Chosen>>,
    ownerless: Vec<String>,
}

impl<'a> Planner<'a> {
    fn chosen(&mut self, runner: &'a Runner, path: PathBuf) -> &mut Chosen {
        // With the separators that the runner itself writes.
        let path: PathBuf = path.components().collect();
        let part = self.parts.entry(runner).or_default();
        part.entry(path.clone()).or_insert_with(|| Chosen { path, ..Chosen::default() })
    }

    fn add_folder(&mut self, runner: &'a Runner, folder: &str) {
        let (path, runners) = (absolute(self.project, folder), self.runners);
        let mut files = runners
            .files_if_wanted(runner, self.selection.framework)
            .filter(|file| Path::new(file).starts_with(folder));
        if runner.framework.matches_names() || (self.pattern.is_none() && runner.folder.starts_with(&path)) {
            let has_files = files.next().is_some();
            if runner.folder.starts_with(&path) && (has_files || runners.has_work(runner)) {
                self.chosen(runner, runner.folder.clone()).is_whole = true;
            } else if has_files {
                self.chosen(runner, path).is_whole = true;
            }
        } else {
            files.for_each(|file| self.add_file(file));
        }
    }

    fn owner(&mut self, file: &str) -> Option<&'a Runner> {
        let owner = self.runners.owner(file, self.selection.framework);
        self.ownerless.extend(owner.is_none().then(|| file.to_owned()));
        owner.filter(|runner| self.selection.wants(runner))
    }

    fn add_file(&mut self, file: &str) {
        let Some(runner) = self.owner(file) else { return };
        let outline = (!runner.framework.matches_names()).then(|| self.project.outline(file)).flatten();
        let tests =
            outline.iter().flat_map(|outline| (0..outline.tests.len()).map(|index| chosen_test(outline, index)));
        let is_whole = runner.framework.matches_names() || self.pattern.is_none();
        let mut tests: Vec<ChosenTest> = tests.collect();
        if runner.framework == Framework::Go && !is_whole {
            let mut others = utf_runner::go_functions(&self.project.root.join(file));
            others.retain(|name| name != "TestMain" && tests.iter().all(|test| test.name != *name));
            tests.extend(others.into_iter().map(|name| ChosenTest { name, ..ChosenTest::default() }));
        }
        tests.retain(|test| self.is_named(runner, test));
        if is_whole || !tests.is_empty() {
            let chosen = self.chosen(runner, self.project.root.join(file));
            (chosen.is_whole, chosen.tests) = (is_whole, tests);
        }
    }

    fn add_test(&mut self, key: &TestKey) {
        let Some(runner) = self.owner(&key.file) else { return };
        let outline = self.project.outline(&key.file);
        let declared = outline.as_ref().and_then(|outline| {
            let index = outline.tests.iter().position(|test| test.name == key.name && outline.key(test) == *key)?;
            Some(chosen_test(outline, index))
        });
        let test = declared.unwrap_or_else(|| ChosenTest {
            suite: key.suite.clone(),
            name: key.name.clone(),
            ..ChosenTest::default()
        });
        if self.is_named(runner, &test) {
            self.chosen(runner, self.project.root.join(&key.file)).tests.push(test);
        }
    }

    /// Maven and Gradle know an inherited test only by the name of each class that inherits it.
    fn add_java_heirs(&mut self) {
        let (project, selection) = (self.project, self.selection);
        let is_everything = self.pattern.is_none() && selection.covers("");
        if is_everything || !self.runners.all.iter().any(|runner| runner.framework.languages() == ["java"]) {
            return;
        }
        let mut files = project.list(std::slice::from_ref(&project.root)).files;
        files.retain(|file| file.ends_with(".java") && may_inherit(project, file));
        for heir in files.iter().filter_map(|file| project.outline(file)) {
            let owner = self.runners.owner(&heir.path, selection.framework);
            let Some(runner) = owner.filter(|runner| selection.wants(runner)) else { continue };
            for class in offered_by(&heir, project) {
                for (base, index) in class.tests {
                    let (key, own) = (base.key(&base.tests[index]), chosen_test(&base, index));
                    let inherited =
                        ChosenTest { package: heir.package.clone(), suite: class.class.clone(), ..own.clone() };
                    let is_chosen =
                        selection.covers(&key.file) || selection.covers(&heir.path) || selection.tests.contains(&key);
                    let is_named = self.is_named(runner, &own) || self.is_named(runner, &inherited);
                    if is_chosen && is_named && (key.file != heir.path || key.suite != class.class) {
                        self.chosen(runner, project.root.join(&heir.path)).tests.push(inherited);
                    }
                }
            }
        }
    }

    /// A runner that can match names does so itself, and sees those of parameter cases too.
    fn is_named(&self, runner: &Runner, test: &ChosenTest) -> bool {
        let fits = |pattern: &Regex| {
            [" ", "."].into_iter().any(|separator| pattern.is_match(&title(&test.suite, &test.name, separator)))
        };
        runner.framework.matches_names() || self.pattern.as_ref().is_none_or(fits)
    }
}

/// A test's name after those of its suites.
pub(crate) fn title(suite: &[String], name: &str, separator: &str) -> String {
    suite.iter().map(String::as_str).chain([name]).collect::<Vec<_>>().join(separator)
}

pub(crate) fn chosen_test(outline: &Outline, index: usize) -> ChosenTest {
    let TestKey { suite, name, .. } = outline.key(&outline.tests[index]);
    let title_pattern = outline.language().is_script().then(|| crate::matching::title_pattern(outline, index));
    let package = outline.package.as_ref().map(ToString::to_string);
    ChosenTest { package, suite, name, title_pattern: title_pattern.unwrap_or_default() }
}
