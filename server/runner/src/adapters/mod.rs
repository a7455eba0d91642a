//! How each framework is started, and how its results are read.

mod events;
mod pytest;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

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

impl Runner {
    /// Fails, saying how to get it, if it is not installed.
    pub fn tool(&self) -> Result<Tool> {
        match self.framework {
            Framework::Pytest => pytest::tool(self),
            other => anyhow::bail!("utf cannot run {}", other.name()),
        }
    }

    /// What installs its packages, where there is a choice.
    pub fn package_manager(&self) -> Option<&'static str> {
        match self.framework {
            Framework::Pytest => Some(pytest::manager(self)),
            _ => None,
        }
    }

    /// Records nothing. A missing tool is one of the result's problems; an error is a cancellation, or a fault of the
    /// machine.
    pub fn run(&self, request: &Request, watcher: &dyn Watcher) -> Result<Execution> {
        let mut session = Session::new(self, request, watcher)?;
        let ran = match self.framework {
            Framework::Pytest => pytest::run(&mut session),
            other => anyhow::bail!("utf cannot run {}", other.name()),
        };
        match ran {
            Err(error) if error.is::<Missing>() => session.tally.problem(ProblemKind::ToolMissing, &error.to_string()),
            ran => ran?,
        }
        Ok(session.tally.execution)
    }
}
