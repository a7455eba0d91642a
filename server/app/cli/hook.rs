//! `utf hook`: `check` in the protocol of Claude Code's hooks, where exit 2 shows standard error to the agent.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use utf_ops::check::{Check, Detail};
use utf_ops::{Exit, Outcome, Paging};

use super::Terminal;

const MOST_FINDINGS: usize = 10;

#[derive(Deserialize)]
struct Event {
    tool_input: Input,
}

#[derive(Deserialize)]
struct Input {
    file_path: Option<PathBuf>,
}

pub fn run(terminal: &Terminal) -> Result<Exit> {
    let event: Event = serde_json::from_reader(std::io::stdin().lock()).context("cannot read the hook's JSON")?;
    let Some(path) = event.tool_input.file_path.filter(|path| path.is_file()) else { return Ok(Exit::Done) };
    let paging = Paging { limit: Some(MOST_FINDINGS), offset: 0 };
    let report = terminal.run(Check { paths: vec![path], detail: Detail::Findings, paging, ..Check::default() })?;
    if report.exit() == Exit::Done {
        return Ok(Exit::Done);
    }
    report.render(&mut anstream::stderr())?;
    Ok(Exit::CouldNotRun)
}
