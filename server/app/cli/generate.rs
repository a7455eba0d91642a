use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::{Args, Subcommand};
use utf_ops::Exit;
use utf_ops::coverage::Coverage;
use utf_ops::detect::Detect;
use utf_ops::generate::{Generate, Suggest};
use utf_ops::text_file::TextFile;

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Subcommand)]
pub enum GenerateCommand {
    /// Write tests, each with its contract, for source or requirements
    Generate(GenerateArgs),
    /// Give line and branch coverage, and the functions and error paths that no test reaches
    Coverage {
        /// Source files or folders [default: the working directory]
        paths: Vec<PathBuf>,
        /// A run made with --coverage [default: the latest]
        #[arg(long = "run", value_name = "ID")]
        run_id: Option<String>,
        /// A coverage file, a folder of them or a glob, in place of a run
        #[arg(long = "from", alias = "report", value_name = "FILE", conflicts_with = "run_id")]
        reports: Vec<PathBuf>,
        #[command(flatten)]
        paging: PagingArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(Args)]
pub struct GenerateArgs {
    /// A source file or a folder, or - for standard input. Without one, the requirements alone are used
    file: Option<PathBuf>,
    /// unit, integration, api, e2e, security, performance or contract [default: unit]
    #[arg(long = "type", visible_alias = "test-type", value_name = "TYPE")]
    test_type: Option<String>,
    /// A file of requirements for this code [default: the project's]
    #[arg(long, value_name = "FILE")]
    requirements: Option<PathBuf>,
    /// The same, as text
    #[arg(long, value_name = "TEXT", conflicts_with = "requirements")]
    requirements_text: Option<String>,
    /// Where no file's name tells it
    #[arg(long)]
    language: Option<String>,
    /// In place of the one that the project uses
    #[arg(long)]
    framework: Option<String>,
    /// Write here, and not where the language's tests belong
    #[arg(long = "output", short, value_name = "FILE")]
    output_path: Option<PathBuf>,
    /// Print the tests, and write nothing. Implied by standard input without --output
    #[arg(long, visible_alias = "stdout")]
    dry_run: bool,
    /// Overwrite a file that exists
    #[arg(long)]
    force: bool,
    /// Only say which kinds of test are called for
    #[arg(long, conflicts_with = "detect")]
    suggest: bool,
    /// Only name the language and the test framework
    #[arg(long)]
    detect: bool,
    #[command(flatten)]
    paging: PagingArgs,
    #[command(flatten)]
    output: OutputArgs,
}

impl GenerateCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Generate(arguments) => arguments.run(terminal),
            Self::Coverage { paths, run_id, reports, paging, output } => {
                output.show(Coverage { paths, run_id, reports, paging: paging.into(), ..Coverage::default() }, terminal)
            }
        }
    }
}

impl GenerateArgs {
    fn run(self, terminal: &Terminal) -> Result<Exit> {
        let is_piped = self.file.as_deref() == Some(Path::new("-"));
        let (source_code, file_path) = if is_piped { (Some(standard_input()?), None) } else { (None, self.file) };
        let read = |path: &PathBuf| TextFile::read(path).with_context(|| format!("cannot read {}", path.display()));
        let requirements_text =
            self.requirements.as_ref().map(read).transpose()?.map(|file| file.text).or(self.requirements_text);
        if self.detect {
            return self.output.show(Detect { source_code, file_path }, terminal);
        } else if self.suggest {
            return self.output.show(Suggest { source_code, file_path, requirements_text }, terminal);
        }
        let generate = Generate {
            write: !self.dry_run && (!is_piped || self.output_path.is_some()),
            test_type: self.test_type,
            source_code,
            file_path,
            requirements_text,
            language: self.language,
            framework: self.framework,
            lines: None,
            output_path: self.output_path,
            new_file: false,
            force: self.force,
            paging: self.paging.into(),
        };
        self.output.show(generate, terminal)
    }
}

fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    let read = std::io::stdin().take(utf_engine::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    Ok(read.and_then(|_| TextFile::decode(&bytes)).context("cannot read standard input")?.text)
}
