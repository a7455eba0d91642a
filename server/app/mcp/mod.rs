//! `utf mcp`: the catalogue of operations over the Model Context Protocol.

mod call;
mod guard;
mod handler;
mod http;
mod sse;
mod stdio;
mod token;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use utf_ops::catalogue::Catalogue;
use utf_ops::{Exit, Silent};

use handler::Server;

#[derive(Args)]
pub struct McpArgs {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    transport: Transport,
    /// Offer only these groups of tools [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    toolsets: Vec<String>,
    /// For a program and not an agent: cut no list unasked, and give each result only in structured form
    #[arg(long)]
    for_program: bool,
    #[arg(long, default_value = "127.0.0.1", help_heading = "HTTP")]
    host: String,
    /// 0 takes any free one
    #[arg(long, default_value_t = 8765, help_heading = "HTTP")]
    port: u16,
    /// A folder that clients may use, with all that is under it [default: the project root]
    #[arg(long = "root", value_name = "DIR", help_heading = "HTTP")]
    roots: Vec<PathBuf>,
    /// A name by which clients reach this server, besides localhost and --host
    #[arg(long = "allow-host", value_name = "NAME", help_heading = "HTTP")]
    hosts: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Transport {
    #[default]
    Stdio,
    /// Streamable HTTP at /mcp, and the older protocol at /sse. Needs a bearer token
    #[value(aliases = ["sse", "streamable-http"])]
    Http,
}

pub fn serve(arguments: McpArgs, project_dir: Option<&Path>) -> Result<Exit> {
    let working_dir = std::env::current_dir().context("cannot find the working directory")?;
    let mut server = Server::new(Catalogue::new(&arguments.toolsets)?, working_dir, project_dir);
    server.is_for_program = arguments.for_program;
    server.is_local = arguments.transport == Transport::Stdio;
    if !server.is_local || !arguments.roots.is_empty() {
        confine(&mut server, &arguments.roots)?;
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
    let served = runtime.block_on(async {
        match arguments.transport {
            Transport::Stdio => stdio::serve(server).await,
            Transport::Http => http::serve(server, &arguments.host, arguments.port, arguments.hosts).await,
        }
    });
    // A call may still be at work on a thread, with no one left to answer.
    runtime.shutdown_background();
    served.map(|()| Exit::Done)
}

fn confine(server: &mut Server, roots: &[PathBuf]) -> Result<()> {
    let own_root = server.caller(&Silent).context(None)?;
    let real = |root: &PathBuf| Ok(server.caller(&Silent).context(Some(root))?.root);
    let mut roots: Vec<PathBuf> = roots.iter().map(real).collect::<Result<_>>()?;
    if roots.is_empty() {
        // A stray `.git` far above must not open a whole home folder to the network.
        let is_home = std::env::home_dir().is_some_and(|home| home.starts_with(&own_root.root));
        ensure!(
            own_root.is_root_chosen || !is_home,
            "{} is too wide a root to serve unasked; name one with --root",
            own_root.root.display()
        );
        roots.push(own_root.root.clone());
    }
    if !roots.iter().any(|root| own_root.root.starts_with(root)) {
        server.project_dir = Some(roots[0].clone());
    }
    server.allowed = Some(roots.into());
    Ok(())
}
