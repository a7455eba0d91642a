//! `utf design`.

mod cases;
mod package;

use anyhow::Result;
use clap::Subcommand;
use utf_ops::Exit;

use super::Terminal;

#[derive(Subcommand)]
pub enum DesignCommand {
    #[command(flatten)]
    Cases(Box<cases::CasesCommand>),
    /// Turn acceptance criteria into linked test cases, and export them for a runner
    Package(Box<package::PackageArgs>),
}

impl DesignCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Cases(command) => command.run(terminal),
            Self::Package(arguments) => arguments.run(terminal),
        }
    }
}
