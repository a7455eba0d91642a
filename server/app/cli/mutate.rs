//! `utf mutate`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use utf_ops::Exit;
use utf_ops::mutate::Mutate;

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Args)]
pub struct MutateArgs {
    /// Source files or folders
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    /// Only the tests in this file or folder [default: all]
    #[arg(long, alias = "test", value_name = "PATH")]
    tests: Option<PathBuf>,
    /// The time for all of the work [default: mutation.timeout_seconds in the settings, 300]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    /// A lower score fails [default: mutation.minimum_score in the settings, 0.7]
    #[arg(long, value_name = "SCORE")]
    minimum_score: Option<f64>,
    /// A lower score is blocked [default: mutation.block_below in the settings, 0.5]
    #[arg(long, value_name = "SCORE")]
    block_below: Option<f64>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    paging: PagingArgs,
}

impl MutateArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let Self { paths: source_file, tests: test_file, timeout, minimum_score, block_below, output, paging } = self;
        let (timeout_seconds, paging) = (timeout, paging.into());
        output.show(Mutate { source_file, test_file, timeout_seconds, minimum_score, block_below, paging }, terminal)
    }
}
