//! `utf design`.

use anyhow::Result;
use clap::Subcommand;
use utf_ops::Exit;

use super::Terminal;

#[derive(Subcommand)]
pub enum DesignCommand {}

impl DesignCommand {
    pub fn run(self, _: &Terminal) -> Result<Exit> {
        match self {}
    }
}
