//! Gradle's `test` tasks, with `reporters/events.gradle` as an init script.

use anyhow::Result;

use super::Tool;
use super::events::Events;
use super::java::{self, Wrapper};
use crate::session::Session;
use crate::{Ending, ProblemKind, Runner};

const WRAPPER: Wrapper = Wrapper {
    script: "gradlew",
    windows_script: "gradlew.bat",
    properties: "gradle/wrapper/gradle-wrapper.properties",
    home: ("GRADLE_USER_HOME", ".gradle"),
};

/// A daemon would outlive the run, and a cached configuration would not hold the listener.
const OPTIONS: [&str; 4] = ["--no-daemon", "--console=plain", "--continue", "-Dorg.gradle.configuration-cache=false"];

pub fn tool(runner: &Runner, allows_downloads: bool) -> Result<Tool> {
    java::tool(runner, "gradle", &WRAPPER, allows_downloads)
}

pub fn run(session: &mut Session<'_>) -> Result<()> {
    let request = session.request;
    let mut command = tool(session.runner, request.allows_downloads)?.command(session);
    command.arg("test");
    command.args(java::selectors(&request.chosen).iter().map(|it| format!("--tests={}", it.replace('#', "."))));
    command.args(OPTIONS).args((!request.allows_downloads).then_some("--offline")).args(&request.options);
    command
        .arg("--init-script")
        .arg(session.scratch_file("events.gradle", include_str!("../../reporters/events.gradle"))?);
    let mut events = Events::of(&mut command, session, &serde_json::Value::Null)?;
    let ending = session.execute(command, &mut events)?;
    for result in &mut session.tally.execution.cases {
        result.titles = java::titles(&result.case.classname, &result.case.name);
        result.selector = Some(java::selector(&result.case.classname, &result.case.name));
    }

    // Failed tests do not fail the build, so something else has, unless the build script insists.
    let output = session.tally.output.text();
    if matches!(ending, Ending::Exited(status) if !status.success()) && !output.contains("There were failing tests") {
        let has_died = output.contains("Gradle Test Executor");
        session.blame_output(if has_died { ProblemKind::Crashed } else { ProblemKind::BuildFailed }, "Gradle failed");
    }
    session.explain(ending, ProblemKind::RunnerError);
    session.blame_offline("offline mode", "gradle test");
    Ok(())
}
