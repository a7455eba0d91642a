//! `utf prove`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use utf_ops::Exit;
use utf_ops::prove::Prove;

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Args)]
pub struct ProveArgs {
    /// Test files or folders [default: the whole project]
    paths: Vec<PathBuf>,
    /// Only the tests whose names hold this regular expression
    #[arg(long, short = 'k', value_name = "REGEX", allow_hyphen_values = true)]
    name: Option<String>,
    /// Only the tests that a change since this git ref can affect
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// One of several parts, such as 1/4
    #[arg(long, value_name = "I/N")]
    shard: Option<String>,
    /// The time for all of the work [default: execution.timeout_seconds in the settings, 600]
    #[arg(long, alias = "budget", value_name = "SECONDS")]
    timeout: Option<f64>,
    /// How many runs at a time [default: one for each core]
    #[arg(long, short = 'j', value_name = "N")]
    jobs: Option<usize>,
    /// Prove again the tests whose verdicts still hold
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    paging: PagingArgs,
}

impl ProveArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let Self { paths, name, since, shard, timeout, jobs, no_cache, output, paging } = self;
        let (test_name_pattern, timeout_seconds, paging) = (name, timeout, paging.into());
        let operation =
            Prove { paths, test_name_pattern, since, shard, timeout_seconds, jobs, no_cache, only: None, paging };
        output.show(operation, terminal)
    }
}
