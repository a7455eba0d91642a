//! The commands of `utf runs` for coverage, and for runs that happened in CI.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use utf_ops::Exit;
use utf_ops::ci::{ListArtifacts, MOST_LOG_BYTES, ParseArtifact, ParseLog};
use utf_ops::measured::GetCoverage;
use utf_ops::text_file::TextFile;

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Subcommand)]
pub enum CiCommand {
    /// Show a run's coverage by file, with the uncovered lines
    Coverage {
        /// [default: the latest]
        run_id: Option<String>,
        /// Only the files whose paths hold this text
        #[arg(long = "file", value_name = "TEXT")]
        files: Vec<String>,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// Make a run of a CI log. It verifies no requirement
    ParseLog {
        /// [default: standard input]
        file: Option<PathBuf>,
        /// Only this runner's results [default: all that the log holds]
        #[arg(long)]
        framework: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// List the artifacts of a GitHub Actions run
    #[command(alias = "list-artifacts")]
    Artifacts(WorkflowRun),
    /// Make a run of an artifact's results and coverage. It verifies no requirement
    ParseArtifact {
        #[command(flatten)]
        run: WorkflowRun,
        artifact_name: String,
    },
}

#[derive(Args)]
pub struct WorkflowRun {
    #[arg(value_name = "OWNER/NAME")]
    repo: String,
    /// The number in the run's address on GitHub
    run_id: String,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    paging: PagingArgs,
}

impl CiCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Coverage { run_id, files, output, paging } => {
                output.show(GetCoverage { run_id, files, paging: paging.into() }, terminal)
            }
            Self::ParseLog { file, framework, output, paging } => {
                let file = file.filter(|file| file != Path::new("-"));
                let name = file.as_ref().map_or_else(|| "standard input".to_owned(), |file| file.display().to_string());
                let text = read_log(file.as_deref()).with_context(|| format!("cannot read {name}"))?;
                output.show(ParseLog { text, framework, paging: paging.into() }, terminal)
            }
            Self::Artifacts(WorkflowRun { repo, run_id, output, paging }) => {
                output.show(ListArtifacts { repo, run_id, paging: paging.into() }, terminal)
            }
            Self::ParseArtifact { run: WorkflowRun { repo, run_id, output, paging }, artifact_name } => output.show(
                ParseArtifact { run: ListArtifacts { repo, run_id, paging: paging.into() }, artifact_name },
                terminal,
            ),
        }
    }
}

fn read_log(file: Option<&Path>) -> Result<String> {
    let input: Box<dyn Read> = match file {
        Some(file) => Box::new(std::fs::File::open(file)?),
        None => Box::new(std::io::stdin()),
    };
    let mut bytes = Vec::new();
    input.take(MOST_LOG_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MOST_LOG_BYTES, "it is over the limit of {} MB", MOST_LOG_BYTES >> 20);
    Ok(TextFile::decode(&bytes)?.text)
}
