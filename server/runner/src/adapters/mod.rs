//! How each framework is started, and how its results are read.

mod cmake;
mod ctest_log;
mod events;
mod go;
mod gradle;
mod java;
mod junit_listener;
mod maven;
mod mutation;
mod node;
mod pytest;
mod script;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

pub use go::go_functions;

use crate::session::Session;
use crate::{Execution, Framework, ProblemKind, Request, Runner, Watcher};

/// What starts a runner.
pub struct Tool {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

impl Tool {
    fn command(&self, session: &Session<'_>) -> Command {
        let mut command = session.command(&self.program);
        command.args(&self.arguments);
        command
    }
}

/// Says how to get what is missing.
#[derive(Debug)]
struct Missing(String);

impl std::fmt::Display for Missing {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

fn missing(message: String) -> anyhow::Error {
    Missing(message).into()
}

fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}

fn tool_on_path(name: &str, remedy: &str) -> Result<Tool> {
    let program = on_path(name).ok_or_else(|| missing(format!("{name} is not on PATH; {remedy}")))?;
    Ok(Tool { program, arguments: Vec::new() })
}

impl Runner {
    /// Fails, saying how to get it, if it is not installed. It starts nothing.
    pub fn tool(&self) -> Result<Tool> {
        match self.framework {
            Framework::Pytest => pytest::tool_at_a_glance(self),
            Framework::Vitest | Framework::Jest | Framework::Playwright => node::tool(self),
            Framework::Maven => maven::tool(self, false),
            Framework::Gradle => gradle::tool(self, false),
            Framework::Go => go::tool(),
            Framework::Ctest => cmake::tool(),
        }
    }

    /// What installs its packages, where there is a choice.
    pub fn package_manager(&self) -> Option<&'static str> {
        match self.framework {
            Framework::Pytest => Some(pytest::manager(self)),
            other => other.is_script().then(|| node::manager(self)),
        }
    }

    /// Records nothing. A missing tool is one of the result's problems; an error is a cancellation, or a fault of the
    /// machine.
    pub fn run(&self, request: &Request, watcher: &dyn Watcher) -> Result<Execution> {
        let mut session = Session::new(self, request, watcher)?;
        let ran = match self.framework {
            Framework::Pytest => pytest::run(&mut session),
            Framework::Vitest | Framework::Jest | Framework::Playwright => script::run(&mut session),
            Framework::Maven => maven::run(&mut session),
            Framework::Gradle => gradle::run(&mut session),
            Framework::Go => go::run(&mut session),
            Framework::Ctest => cmake::run(&mut session),
        };
        match ran {
            Err(error) if error.is::<Missing>() => session.tally.problem(ProblemKind::ToolMissing, &error.to_string()),
            ran => ran?,
        }
        Ok(session.tally.execution)
    }
}
