//! `utf design package`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};
use utf_ops::Exit;
use utf_ops::design::package::{DesignPackage, Tuning};

use super::ShownArgs;
use crate::cli::{PagingArgs, Terminal};

#[derive(Args)]
pub struct PackageArgs {
    /// JSON, YAML, Markdown, text, CSV or Gherkin, or a saved package [default: the project's requirements]
    criteria: Option<PathBuf>,
    /// [default: the file's title, or its name]
    #[arg(long)]
    title: Option<String>,
    /// Write the package as JSON
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a Gherkin feature
    #[arg(long, value_name = "FILE")]
    gherkin: Option<PathBuf>,
    /// Write a feature and its steps for Behave
    #[arg(long, value_name = "DIR")]
    behave: Option<PathBuf>,
    /// Write a Robot Framework suite
    #[arg(long, value_name = "FILE")]
    robot: Option<PathBuf>,
    /// Write a pytest module, with drafted contracts
    #[arg(long, value_name = "FILE")]
    pytest: Option<PathBuf>,
    /// Overwrite files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    pub(super) shown: ShownArgs,
    #[command(flatten)]
    paging: PagingArgs,
    #[command(flatten)]
    llm: LlmArgs,
}

#[derive(Args)]
#[command(next_help_heading = "With a model")]
struct LlmArgs {
    /// Send the criteria to a model, which writes the cases
    #[arg(long)]
    llm: bool,
    /// openai, deepseek, ollama or custom
    #[arg(long, requires = "llm", value_name = "NAME")]
    provider: Option<String>,
    /// [default: OPENAI_MODEL, or the like for another provider]
    #[arg(long, requires = "llm", value_name = "NAME")]
    model: Option<String>,
    /// Read the provider's key, address and model from this file first
    #[arg(long, requires = "llm", value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// The limit for each try
    #[arg(long, value_name = "SECONDS", value_parser = value_parser!(u32).range(1..))]
    #[arg(default_value_t = Tuning::default().timeout_seconds)]
    timeout: u32,
    /// How often a request is tried again after a passing fault
    #[arg(long, value_name = "N", default_value_t = Tuning::default().retries)]
    retries: u8,
    /// The limit for each answer [default: the provider's]
    #[arg(long, requires = "llm", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
}

impl PackageArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let Self { criteria, title, output, gherkin, behave, robot, pytest, force, shown, paging, llm } = self;
        let LlmArgs { llm, provider, model, env_file, timeout, retries, max_tokens } = llm;
        let request = DesignPackage {
            criteria: None,
            criteria_path: criteria,
            test_cases: None,
            title,
            llm,
            provider,
            model,
            output,
            gherkin,
            behave,
            robot,
            pytest,
            force,
            tuning: Tuning { env_file, timeout_seconds: timeout, retries, max_tokens },
            paging: paging.into(),
        };
        shown.output().show(request, terminal)
    }
}
