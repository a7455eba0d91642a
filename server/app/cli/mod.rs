//! The command line: arguments in, an operation's outcome out.

mod check;
mod ci;
mod design;
mod generate;
mod hook;
mod init;
mod mutate;
mod probe;
mod prove;
mod registry;
mod run;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use utf_ops::explain::Explain;
use utf_ops::{Collision, Exit, Operation, Outcome, Paging, Refusal};

use terminal::Terminal;

/// Makes every test say why it exists, and checks that the code bears it out.
#[derive(Parser)]
#[command(name = "utf", version, max_term_width = 110, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The project root [default: $UTF_PROJECT_DIR, else the nearest folder upward with .utf or .git]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Global options")]
    project_dir: Option<PathBuf>,
}

const EXIT_CODES: &str = "Exit codes:
  0  done, and any gate passed
  1  a gate failed
  2  the job could not be done
  3  nothing to judge, or an incomplete result
  4  refused to overwrite a file";

#[derive(Subcommand)]
enum Command {
    /// Find tests and judge them
    Check(check::CheckArgs),
    /// Write .utf/utf-config.yaml, and set an agent's client up
    Init(init::InitArgs),
    /// Serve an editor over standard input and output
    Lsp {
        /// Has no effect. Some editors always pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Serve an agent over the Model Context Protocol
    Mcp(crate::mcp::McpArgs),
    /// Check the file that an agent has just edited, as a Claude Code hook
    Hook,
    /// Check a live API or page
    #[command(subcommand)]
    Probe(probe::ProbeCommand),
    /// List the rules, or explain one
    Rule {
        /// A rule or a group
        name: Option<String>,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Design test cases
    #[command(subcommand)]
    Design(design::DesignCommand),
    #[command(flatten)]
    Generate(generate::GenerateCommand),
    #[command(flatten)]
    Registry(registry::RegistryCommand),
    /// Run tests with the project's own runners, and record the results
    Run(run::RunArgs),
    /// Sabotage the code under each test, to see whether the test notices
    Prove(prove::ProveArgs),
    /// Score the tests with mutmut, Stryker, PIT or Gremlins, and list the mutants that survive
    Mutate(mutate::MutateArgs),
    /// Look into recorded runs
    #[command(subcommand)]
    Runs(run::RunsCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of the settings
    Schema,
}

#[derive(Args)]
struct OutputArgs {
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
struct PagingArgs {
    /// Give at most this many items of each list
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Skip this many items of each list
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    offset: usize,
}

impl From<PagingArgs> for Paging {
    fn from(PagingArgs { limit, offset }: PagingArgs) -> Self {
        Self { limit, offset }
    }
}

pub fn run() -> ExitCode {
    let Cli { command, project_dir } = Cli::parse();
    let terminal = Terminal::new(project_dir);
    let exit = dispatch(command, &terminal).unwrap_or_else(|error| {
        terminal.error(&error);
        if error.is::<Refusal>() || error.is::<Collision>() { Exit::Refused } else { Exit::CouldNotRun }
    });
    ExitCode::from(exit as u8)
}

fn dispatch(command: Command, terminal: &Terminal) -> Result<Exit> {
    match command {
        Command::Check(arguments) => arguments.run(terminal),
        Command::Generate(command) => command.run(terminal),
        Command::Registry(command) => command.run(terminal),
        Command::Run(arguments) => arguments.run(terminal),
        Command::Prove(arguments) => arguments.run(terminal),
        Command::Mutate(arguments) => arguments.run(terminal),
        Command::Runs(command) => command.run(terminal),
        Command::Design(command) => command.run(terminal),
        Command::Probe(command) => command.run(terminal),
        Command::Completions { shell } => {
            // Straight to a closed pipe, it would panic.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "utf", &mut script);
            terminal.print(|out| out.write_all(&script)).map(|()| Exit::Done)
        }
        Command::Schema => terminal.print_json(&utf_ops::settings::schema()).map(|()| Exit::Done),
        Command::Hook => hook::run(terminal),
        Command::Init(arguments) => arguments.run(terminal),
        Command::Mcp(arguments) => crate::mcp::serve(arguments, terminal.project_dir.as_deref()),
        Command::Lsp { stdio: _ } => crate::lsp::serve(terminal.project_dir.as_deref()),
        Command::Rule { name, output } => output.show(Explain { name }, terminal),
    }
}

impl OutputArgs {
    fn show(self, operation: impl Operation, terminal: &Terminal) -> Result<Exit> {
        self.print(&terminal.run(operation)?, terminal)
    }

    fn print(self, outcome: &impl Outcome, terminal: &Terminal) -> Result<Exit> {
        match self.format {
            Format::Text => terminal.print(|out| outcome.render(out)).map(|()| terminal.warn_if_cut(outcome))?,
            Format::Json => terminal.print_json(outcome)?,
        }
        Ok(outcome.exit())
    }
}
