//! The commands that use the registry.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use utf_ops::import::Import;
use utf_ops::query::Query;
use utf_ops::register::Register;
use utf_ops::report::Report;
use utf_ops::settings::ReportFormat;
use utf_ops::status::ProjectStatus;
use utf_ops::trace::{Trace, TraceFormat};
use utf_ops::{Exit, Outcome, Progress};

use super::{OutputArgs, PagingArgs, Terminal};

#[derive(Subcommand)]
pub enum RegistryCommand {
    /// Record today's tests in the registry, and retire those that are gone
    Register {
        /// Files, folders or globs [default: the whole project]
        paths: Vec<PathBuf>,
        /// A label such as unit or e2e [default: from the path]
        #[arg(long)]
        test_type: Option<String>,
        #[command(flatten)]
        list: ListArgs,
    },
    /// Record the results in JUnit XML, as one run
    Import {
        /// Files, folders or globs
        #[arg(required = true, value_name = "XML")]
        paths: Vec<PathBuf>,
        /// The job of a CI matrix, such as linux, so that its passes erase no other job's failures
        #[arg(long, value_name = "NAME")]
        platform: Option<String>,
        #[command(flatten)]
        list: ListArgs,
    },
    /// List tests with their latest results
    Query {
        /// Only the tests that cite this requirement
        #[arg(long, alias = "requirement", value_name = "ID")]
        requirement_id: Option<String>,
        /// Only the test with this ID
        #[arg(long, value_name = "ID")]
        test_id: Option<String>,
        /// generated (no result yet), executed (passed), failed, skipped, retired or unmatched
        #[arg(long)]
        status: Option<String>,
        /// unit, integration, api, e2e, contract, performance or security
        #[arg(long)]
        test_type: Option<String>,
        /// python, typescript, javascript, java, go or cpp
        #[arg(long)]
        language: Option<String>,
        #[command(flatten)]
        list: ListArgs,
    },
    /// Show each requirement with its tests and their results. Exits with 1 unless all are verified
    Trace {
        /// Only these requirements
        #[arg(value_name = "ID")]
        requirements: Vec<String>,
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: MatrixFormat,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// Show the project's health, what is at risk, and the trend
    Status {
        /// How many days the trend covers
        #[arg(long, value_name = "DAYS", default_value_t = ProjectStatus::default().trend_days)]
        trend_days: u32,
        #[command(flatten)]
        list: ListArgs,
    },
    /// Write HTML, JUnit XML and JSON reports to .utf/reports
    Report {
        /// Which files to write [default: reporting.formats in the settings]
        #[arg(long, value_enum, value_delimiter = ',', ignore_case = true)]
        formats: Vec<FileFormat>,
        /// Open the page in a browser
        #[arg(long)]
        open: bool,
        #[command(flatten)]
        output: OutputArgs,
    },
}

#[derive(Args)]
pub struct ListArgs {
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    paging: PagingArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum MatrixFormat {
    #[default]
    Text,
    #[value(alias = "md")]
    Markdown,
    Csv,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileFormat {
    Html,
    Junit,
    Json,
}

impl RegistryCommand {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Register { paths, test_type, list } => {
                list.output.show(Register { test_files: paths, test_type, paging: list.paging.into() }, terminal)
            }
            Self::Import { paths, platform, list } => {
                list.output.show(Import { junit_xml_path: paths, platform, paging: list.paging.into() }, terminal)
            }
            Self::Query { requirement_id, test_id, status, test_type, language, list } => list.output.show(
                Query { test_type, language, status, requirement_id, test_id, paging: list.paging.into() },
                terminal,
            ),
            Self::Status { trend_days, list } => list
                .output
                .show(ProjectStatus { trend_days, paging: list.paging.into(), ..ProjectStatus::default() }, terminal),
            Self::Trace { requirements, format, paging } => {
                let matrix = terminal.run(Trace { requirements, tests: None, paging: paging.into() })?;
                let print = |format| terminal.print(|out| matrix.render_as(format, out));
                match format {
                    MatrixFormat::Text => print(TraceFormat::Text),
                    MatrixFormat::Markdown => print(TraceFormat::Markdown),
                    MatrixFormat::Csv => print(TraceFormat::Csv),
                    MatrixFormat::Json => terminal.print_json(&matrix),
                }?;
                Ok(matrix.exit())
            }
            Self::Report { formats, open, output } => {
                let formats = formats.into_iter().map(|format| match format {
                    FileFormat::Html => ReportFormat::Html,
                    FileFormat::Junit => ReportFormat::Junit,
                    FileFormat::Json => ReportFormat::Json,
                });
                let reported = terminal.run(Report { formats: Some(formats.collect()), open_html: open })?;
                // The setting is meant for people, and must not start a browser in CI.
                if let Some(page) = reported.page_to_open.as_ref().filter(|_| open || std::io::stdout().is_terminal()) {
                    open::that_detached(page)
                        .unwrap_or_else(|error| terminal.warn(&format!("cannot open a browser: {error}")));
                }
                output.print(&reported, terminal)
            }
        }
    }
}
