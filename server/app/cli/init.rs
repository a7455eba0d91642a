use anyhow::Result;
use clap::{Args, ValueEnum};
use utf_ops::Exit;
use utf_ops::init::{Client, Init};

use super::{OutputArgs, Terminal};

#[derive(Args)]
pub struct InitArgs {
    /// Add `utf mcp` to this client's configuration, and leave the rest of it as it is
    #[arg(long, value_enum, ignore_case = true)]
    client: Option<ClientName>,
    /// Also write that client's instruction and prompt files
    #[arg(long, requires = "client")]
    instructions: bool,
    /// Replace the settings file; or with --client, that client's files
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ClientName {
    Claude,
    Cursor,
    Vscode,
    Windsurf,
}

impl InitArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let client = self.client.map(|name| match name {
            ClientName::Claude => Client::Claude,
            ClientName::Cursor => Client::Cursor,
            ClientName::Vscode => Client::Vscode,
            ClientName::Windsurf => Client::Windsurf,
        });
        self.output.show(Init { client, instructions: self.instructions, force: self.force }, terminal)
    }
}
