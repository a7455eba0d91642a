//! `utf run` and `utf runs`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand};
use utf_ops::Exit;
use utf_ops::affected::RunAffected;
use utf_ops::run::{Discover, GetFailures, GetTestDetail, ListRuns, RerunFailed, RunTests};

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Args)]
pub struct RunArgs {
    /// Files, folders or globs [default: the whole project]
    paths: Vec<PathBuf>,
    /// Only the tests whose names hold this regular expression
    #[arg(long, short = 'k', alias = "test-name-pattern", value_name = "REGEX", allow_hyphen_values = true)]
    name: Option<String>,
    /// Only the tests that cite this requirement
    #[arg(long = "requirement", value_name = "ID", value_delimiter = ',')]
    requirements: Vec<String>,
    /// One of several parts of equal duration, such as 1/4
    #[arg(long, value_name = "I/N")]
    shard: Option<String>,
    /// pytest, jest, vitest, playwright, maven, gradle, go or ctest [default: all that the project uses]
    #[arg(long)]
    framework: Option<String>,
    /// Also write the results as JUnit XML, for `utf import` on another machine
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Measure line and branch coverage
    #[arg(long)]
    coverage: bool,
    /// Only the tests that staged, unstaged and untracked changes can affect
    #[arg(long)]
    affected: bool,
    /// With --affected, also count the commits since this revision
    #[arg(long, alias = "since", value_name = "REF", requires = "affected")]
    base: Option<String>,
    /// With --affected, only say which files would run, and why
    #[arg(long, requires = "affected")]
    list: bool,
    #[command(flatten)]
    common: RunningArgs,
}

#[derive(Args)]
pub struct RunningArgs {
    /// The time limit of the whole run [default: execution.timeout_seconds in the settings, 600]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    paging: PagingArgs,
}

#[derive(Subcommand)]
pub enum RunsCommand {
    /// List the recorded runs, newest first
    List {
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// Show a run's failures by cause, with their source
    Failures {
        /// [default: the latest]
        run_id: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// Show one test of a run, with its whole trace and output
    Detail {
        /// A full name, its last parts, or a test ID
        test_name: String,
        /// [default: the latest]
        run_id: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Run again just the cases that failed
    Rerun {
        /// [default: the latest]
        run_id: Option<String>,
        #[command(flatten)]
        common: RunningArgs,
    },
    /// List the project's runners, and whether each is installed
    Discover {
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    #[command(flatten)]
    Ci(super::ci::CiCommand),
}

impl RunArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let operation = RunTests {
            test_files: self.paths,
            test_name_pattern: self.name,
            requirements: self.requirements,
            shard: self.shard,
            framework: self.framework,
            coverage: self.coverage,
            timeout_seconds: self.common.timeout,
            junit_xml_path: self.junit,
            paging: self.common.paging.into(),
            ..RunTests::default()
        };
        if self.affected {
            let (base, list, coverage, paging) = (self.base, self.list, self.coverage, operation.paging);
            let affected = RunAffected { base, list, coverage, timeout: None, paging, within: operation };
            return self.common.output.show(affected, terminal);
        }
        self.common.output.show(operation, terminal)
    }
}

impl RunsCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Ci(command) => command.run(terminal),
            Self::List { output, paging } => output.show(ListRuns { paging: paging.into() }, terminal),
            Self::Failures { run_id, output, paging } => {
                output.show(GetFailures { run_id, paging: paging.into() }, terminal)
            }
            Self::Detail { test_name, run_id, output } => output.show(GetTestDetail { run_id, test_name }, terminal),
            Self::Rerun { run_id, common: RunningArgs { timeout, output, paging } } => output
                .show(RerunFailed { run_id, timeout: None, timeout_seconds: timeout, paging: paging.into() }, terminal),
            Self::Discover { output, paging } => output.show(Discover { paging: paging.into() }, terminal),
        }
    }
}
