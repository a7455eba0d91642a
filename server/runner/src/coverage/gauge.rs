//! What makes each runner measure coverage, and write it to a folder that is new for the run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

use super::{Report, files_under};
use crate::framework::holds_any;
use crate::{Framework, Request, Runner, TempFolder};

/// The variable that tells a runner's plugins where to write.
const FOLDER: &str = "UTF_COVERAGE";

pub struct Gauge {
    runner: Runner,
    scratch: TempFolder,
    /// By the file system's clock, which lags the system's.
    since: SystemTime,
}

/// Where coverage is to be written, if the request asks for it.
pub(crate) fn folder_of(request: &Request) -> Option<&Path> {
    request.environment.iter().find(|(name, _)| name == FOLDER).map(|(_, folder)| Path::new(folder))
}

/// Each of a run's commands writes a profile of its own.
pub(crate) fn go_options(request: &Request, command: usize) -> Vec<String> {
    let options =
        |folder: &Path| vec!["-coverpkg=./...".to_owned(), format!("-coverprofile={}/{command}.out", folder.display())];
    folder_of(request).map(options).unwrap_or_default()
}

pub(crate) fn maven_goals(runner: &Runner, request: &Request) -> Vec<String> {
    if folder_of(request).is_none() {
        return vec![if request.is_built { "surefire:test@default-test" } else { "test" }.to_owned()];
    }
    let version = if holds_any(&runner.folder.join("pom.xml"), &["jacoco-maven-plugin"]) { "" } else { ":0.8.13" };
    let goal = |name| format!("org.jacoco:jacoco-maven-plugin{version}:{name}");
    vec![goal("prepare-agent"), "test".to_owned(), goal("report")]
}

impl Gauge {
    /// Adds to a [`crate::Request`]'s options and environment. Fails, saying why, if the runner cannot measure.
    pub fn fit(
        runner: &Runner,
        options: &mut Vec<OsString>,
        environment: &mut Vec<(OsString, OsString)>,
    ) -> Result<Self> {
        let scratch = TempFolder::new("coverage")?;
        let folder = scratch.path().to_owned();
        let (at, write) = (folder.display(), |name, text| std::fs::write(folder.join(name), text));
        let mut set = |name: &str, value: OsString| environment.push((name.into(), value));
        set(FOLDER, folder.clone().into());
        let added: Vec<String> = match runner.framework {
            Framework::Pytest => {
                write("utf_coverage.py", include_str!("../../reporters/utf_coverage.py"))?;
                set("PYTHONPATH", folder.clone().into());
                vec!["-p".into(), "utf_coverage".into()]
            }
            Framework::Jest => {
                vec!["--coverage".into(), "--coverageReporters=json".into(), format!("--coverageDirectory={at}/report")]
            }
            Framework::Vitest => {
                let is_installed =
                    |name: &&str| runner.nearest(&format!("node_modules/@vitest/coverage-{name}")).is_some();
                let providers: Vec<&str> = ["v8", "istanbul"].into_iter().filter(is_installed).collect();
                ensure!(
                    !providers.is_empty(),
                    "Vitest needs a provider; add @vitest/coverage-v8 to the devDependencies"
                );
                let provider = (providers.len() == 1).then(|| format!("--coverage.provider={}", providers[0]));
                let always = ["--coverage.enabled=true", "--coverage.reportOnFailure=true", "--coverage.reporter=json"];
                always
                    .map(String::from)
                    .into_iter()
                    .chain(provider)
                    .chain([format!("--coverage.reportsDirectory={at}/report")])
                    .collect()
            }
            // The agent adds to what earlier runs left, so it gets a new file, or else is told not to.
            Framework::Maven => {
                let has_own_file = holds_any(&runner.folder.join("pom.xml"), &["<destFile>"]);
                let data = ["destFile", "dataFile"].map(|name| format!("-Djacoco.{name}={at}/jacoco.exec"));
                data.into_iter().chain([format!("-Djacoco.append={}", !has_own_file)]).collect()
            }
            Framework::Gradle => {
                write("coverage.gradle", include_str!("../../reporters/coverage.gradle"))?;
                vec![format!("--init-script={at}/coverage.gradle")]
            }
            Framework::Go => Vec::new(),
            Framework::Ctest => {
                ensure!(which::which("gcov").is_ok(), "gcov is not on PATH; it comes with GCC");
                // The counters go here, and so start from nothing.
                set("GCOV_PREFIX", folder.join("counters").into());
                Vec::new()
            }
            other => bail!("{} has no coverage of its own", other.name()),
        };
        options.extend(added.into_iter().map(OsString::from));
        Ok(Self { runner: runner.clone(), since: folder.metadata()?.modified()?, scratch })
    }

    /// Each report, with the folder of the module that it is about.
    pub fn read(self) -> Result<Vec<(PathBuf, Report)>> {
        let (scratch, home) = (self.scratch.path(), &self.runner.folder);
        let is_new = |path: &Path| path.metadata().and_then(|it| it.modified()).is_ok_and(|time| time >= self.since);
        let is_report = |path: &Path| {
            ["coverage.json", "coverage-final.json", "jacoco.xml"].iter().any(|name| path.ends_with(name))
                || path.extension().is_some_and(|ending| ending == "out")
        };
        let files: Vec<PathBuf> = match self.runner.framework {
            Framework::Ctest => return Ok(vec![(home.clone(), self.counters()?)]),
            // The plugin takes no folder from the command line.
            Framework::Maven => files_under(home).filter(|path| path.ends_with("jacoco.xml") && is_new(path)).collect(),
            _ => files_under(scratch).filter(|path| is_report(path)).collect(),
        };
        let cause =
            std::fs::read_to_string(scratch.join("failure")).map(|cause| format!(": {cause}")).unwrap_or_default();
        ensure!(!files.is_empty(), "{} wrote no coverage{cause}", self.runner.framework.name());
        let read = |file: PathBuf| {
            let report =
                super::read(&std::fs::read(&file)?).with_context(|| format!("cannot read {}", file.display()))?;
            let folder = file.parent().unwrap_or(&file);
            Ok((home.join(folder.strip_prefix(scratch).unwrap_or(folder)), report))
        };
        files.into_iter().map(read).collect()
    }

    /// gcov wants each file of counters beside the notes that the compiler left in the build.
    fn counters(&self) -> Result<Report> {
        const AT_ONCE: usize = 100;
        let prefix = self.scratch.path().join("counters");
        let counters = Vec::from_iter(files_under(&prefix).filter(|it| it.extension() == Some("gcda".as_ref())));
        ensure!(!counters.is_empty(), "no test program wrote its counters");
        let mut files = Vec::new();
        for some in counters.chunks(AT_ONCE) {
            for counter in some {
                let notes = Path::new("/").join(counter.strip_prefix(&prefix)?).with_extension("gcno");
                std::fs::copy(&notes, counter.with_extension("gcno"))
                    .with_context(|| format!("cannot read {}", notes.display()))?;
            }
            let mut gcov = Command::new("gcov");
            gcov.args(["--json-format", "--branch-probabilities", "--stdout"]).args(some);
            let output = gcov.current_dir(&prefix).stdin(Stdio::null()).output().context("cannot run gcov")?;
            ensure!(output.status.success(), "gcov failed: {}", String::from_utf8_lossy(&output.stderr).trim());
            files.extend(super::read(&output.stdout)?.files);
        }
        Ok(Report { sources: Vec::new(), files })
    }
}
