//! `utf design`.

mod cases;
mod package;

use anyhow::Result;
use clap::{Args, Subcommand};
use serde_json::json;
use utf_ops::Exit;

use super::{Format, OutputArgs, Terminal};

#[derive(Subcommand)]
pub enum DesignCommand {
    #[command(flatten)]
    Cases(Box<cases::CasesCommand>),
    /// Turn acceptance criteria into linked test cases, and export them for a runner
    Package(Box<package::PackageArgs>),
}

#[derive(Args)]
pub struct ShownArgs {
    #[command(flatten)]
    printed: OutputArgs,
    /// The same as --format json
    #[arg(long, hide = true, conflicts_with = "format")]
    json: bool,
}

impl ShownArgs {
    fn is_json(&self) -> bool {
        self.json || matches!(self.printed.format, Format::Json)
    }

    fn output(self) -> OutputArgs {
        if self.json { OutputArgs { format: Format::Json } } else { self.printed }
    }
}

impl DesignCommand {
    /// Whoever asks for JSON gets an error as JSON too, beside the one on standard error.
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let (is_json, ended) = match self {
            Self::Cases(command) => (command.is_json(), command.run(terminal)),
            Self::Package(arguments) => (arguments.shown.is_json(), arguments.run(terminal)),
        };
        if is_json && let Err(error) = &ended {
            // The first error is the one to report.
            terminal.print_json(&json!({"error": format!("{error:#}")})).ok();
        }
        ended
    }
}
