//! `utf design`.

mod cases;

use anyhow::Result;
use clap::Subcommand;
use utf_ops::Exit;

use super::Terminal;

#[derive(Subcommand)]
pub enum DesignCommand {
    #[command(flatten)]
    Cases(Box<cases::CasesCommand>),
}

impl DesignCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Cases(command) => command.run(terminal),
        }
    }
}
