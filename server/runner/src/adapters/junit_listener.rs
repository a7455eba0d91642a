//! `reporters/UtfListener.java`, which saves the finished tests of a class that Surefire never gets to report.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use utf_model::{Case, TestOutcome};

use super::on_path;
use crate::framework::text_of;
use crate::session::Session;
use crate::{Transcript, supervise};

const SERVICE: &str = "META-INF/services/org.junit.platform.launcher.TestExecutionListener";
const SOURCES: [(&str, &str); 4] = [
    ("UtfListener.java", include_str!("../../reporters/UtfListener.java")),
    ("TestExecutionListener.java", "package org.junit.platform.launcher; public interface TestExecutionListener {}"),
    ("TestIdentifier.java", "package org.junit.platform.launcher; public class TestIdentifier {}"),
    ("TestExecutionResult.java", "package org.junit.platform.engine; public class TestExecutionResult {}"),
];

pub struct Listener {
    events: PathBuf,
}

impl Listener {
    /// Where it cannot be compiled, or the tests are not on the JUnit Platform, it hears nothing.
    pub fn attach(command: &mut Command, session: &Session<'_>) -> Result<Self> {
        let events = session.scratch_file("events.jsonl", "")?;
        // Surefire splits the path at commas.
        if let Some(folder) = compiled(session).ok().flatten().filter(|it| !it.to_string_lossy().contains(',')) {
            command.env("UTF_EVENTS", &events).arg(format!("-Dmaven.test.additionalClasspath={}", folder.display()));
        }
        Ok(Self { events })
    }

    pub fn cases(&self) -> Vec<Case> {
        let case = |(class, name, outcome, trace): (String, String, TestOutcome, String)| Case {
            message: Some(trace).filter(|trace| !trace.is_empty()),
            ..Case::new(class, name, outcome)
        };
        text_of(&self.events).lines().flat_map(serde_json::from_str).map(case).collect()
    }
}

/// The folder for the class path. It is kept from run to run.
fn compiled(session: &Session<'_>) -> Result<Option<PathBuf>> {
    let mut version = DefaultHasher::new();
    SOURCES.hash(&mut version);
    let folder = session.request.build_folder.with_file_name(format!("junit-listener-{:x}", version.finish()));
    if folder.join(SERVICE).exists() {
        return Ok(Some(folder));
    }
    let of_home = std::env::var_os("JAVA_HOME").and_then(|home| which::which(Path::new(&home).join("bin/javac")).ok());
    let Some(javac) = of_home.or_else(|| on_path("javac")) else { return Ok(None) };
    let sources =
        SOURCES.map(|(name, text)| session.scratch_file(name, text)).into_iter().collect::<Result<Vec<_>>>()?;
    let classes = sources[0].with_file_name("");
    let mut command = Command::new(javac);
    command.args(["-J-XX:TieredStopAtLevel=1", "-source", "8", "-target", "8", "-d"]).arg(&classes).args(&sources);
    if !supervise(command, session.request.deadline, &mut Transcript::default())?.is_success() {
        return Ok(None);
    }
    // The stand-ins stay behind, and what makes JUnit load the class comes last.
    Session::make_build_folder(&folder)?;
    std::fs::copy(classes.join("UtfListener.class"), folder.join("UtfListener.class"))?;
    std::fs::create_dir_all(folder.join(SERVICE).with_file_name(""))?;
    std::fs::write(folder.join(SERVICE), "UtfListener\n")?;
    Ok(Some(folder))
}
