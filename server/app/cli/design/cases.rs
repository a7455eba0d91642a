//! The commands that design cases from values: covering arrays and their audit, boundaries, decision tables.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use utf_ops::design::audit::Audit;
use utf_ops::design::boundary::BoundaryValues;
use utf_ops::design::decision::DecisionTable;
use utf_ops::design::pairwise::Pairwise;
use utf_ops::design::{Goal, Saving, Source, Tabular};
use utf_ops::{Exit, Progress};

use super::ShownArgs;
use crate::cli::{PagingArgs, Terminal};

#[derive(Subcommand)]
pub enum CasesCommand {
    /// Find few rows that hold every pair of values, or every N of them
    Pairwise {
        #[command(flatten)]
        goal: GoalArgs,
        /// Start with the rows of this suite, and add what it misses
        #[arg(long, value_name = "SUITE")]
        keep: Option<PathBuf>,
        /// Search this many times as long, for fewer rows [default: 1]
        #[arg(long, value_name = "TIMES")]
        effort: Option<f64>,
        /// Another seed gives other rows
        #[arg(long, value_name = "N", default_value_t = 0)]
        seed: u64,
        /// Give a parametrized test: pytest, jest, vitest, junit, go or googletest [default: by the output's name]
        #[arg(long)]
        framework: Option<String>,
        /// A requirement that the test cites
        #[arg(long = "requirement", value_name = "ID", value_delimiter = ',')]
        requirements: Vec<String>,
        #[command(flatten)]
        table: TableArgs,
    },
    /// Say what a suite misses. Exits with 1 unless it covers everything with valid rows
    Audit {
        #[command(flatten)]
        goal: GoalArgs,
        /// CSV, JSON, or the output of PICT, CoverTable or `utf design pairwise`
        suite: PathBuf,
        #[command(flatten)]
        shown: ShownArgs,
        #[command(flatten)]
        paging: PagingArgs,
    },
    /// List the valid and invalid values at the ends of ranges
    Bva {
        /// JSON or YAML, such as {"age": [18, 65]}
        ranges: PathBuf,
        #[command(flatten)]
        table: TableArgs,
    },
    /// Spell rules out for every combination of conditions. Exits with 3 if any is left open
    DecisionTable {
        /// JSON or YAML, with conditions, actions and rules
        #[arg(value_name = "TABLE")]
        file: PathBuf,
        /// Accept and save a table that has no rules, a gap or a contradiction
        #[arg(long)]
        allow_unresolved: bool,
        #[command(flatten)]
        table: TableArgs,
    },
}

#[derive(Args)]
pub struct GoalArgs {
    /// The model: JSON or YAML, such as {"os": ["Linux", "Windows"]}, or a PICT file
    parameters: PathBuf,
    /// A list of forbidden combinations, in JSON or YAML
    #[arg(long, value_name = "FILE")]
    constraints: Option<PathBuf>,
    /// How many values to combine, from 1 to 6 [default: 2]
    #[arg(long, alias = "n-way", value_name = "N")]
    strength: Option<usize>,
}

#[derive(Args)]
pub struct TableArgs {
    /// What to print
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: TableFormat,
    /// The same as --format json
    #[arg(long, hide = true, conflicts_with = "format")]
    json: bool,
    /// Write a .json, .csv, .md or .txt file
    #[arg(long = "output", short, value_name = "FILE")]
    output_path: Option<PathBuf>,
    /// Overwrite a file that exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    paging: PagingArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum TableFormat {
    #[default]
    #[value(alias = "table")]
    Text,
    Csv,
    Json,
}

impl From<GoalArgs> for Goal {
    fn from(GoalArgs { parameters, constraints, strength }: GoalArgs) -> Self {
        Self { parameters: Source::File(parameters), constraints: constraints.map(Source::File), strength, n_way: None }
    }
}

impl TableArgs {
    fn format(&self) -> TableFormat {
        if self.json { TableFormat::Json } else { self.format }
    }

    fn parts(self) -> (TableFormat, Saving, utf_ops::Paging) {
        (self.format(), Saving { output_path: self.output_path, force: self.force }, self.paging.into())
    }
}

impl TableFormat {
    fn print(self, design: &impl Tabular, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Text => terminal.print(|out| design.render(out)),
            Self::Csv => {
                design.diagnostics().iter().for_each(|note| terminal.warn(note));
                terminal.print(|out| design.table().write_csv(out))
            }
            Self::Json => return terminal.print_json(design).map(|()| design.exit()),
        }?;
        terminal.warn_if_cut(design);
        Ok(design.exit())
    }
}

impl CasesCommand {
    pub(super) fn is_json(&self) -> bool {
        match self {
            Self::Audit { shown, .. } => shown.is_json(),
            Self::Pairwise { table, .. } | Self::Bva { table, .. } | Self::DecisionTable { table, .. } => {
                matches!(table.format(), TableFormat::Json)
            }
        }
    }

    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        match self {
            Self::Pairwise { goal, keep, effort, seed, framework, requirements, table } => {
                let ((format, saving, paging), keep) = (table.parts(), keep.map(Source::File));
                let covering = terminal.run(Pairwise {
                    goal: goal.into(),
                    keep,
                    effort,
                    seed,
                    framework,
                    requirements,
                    saving,
                    paging,
                })?;
                // Printed code has no room for them.
                if covering.test_code.is_some() && matches!(format, TableFormat::Text) {
                    covering.diagnostics.iter().for_each(|note| terminal.warn(note));
                }
                format.print(&covering, terminal)
            }
            Self::Audit { goal, suite, shown, paging } => shown
                .output()
                .show(Audit { goal: goal.into(), combinations: Source::File(suite), paging: paging.into() }, terminal),
            Self::Bva { ranges, table } => {
                let (format, saving, paging) = table.parts();
                format.print(&terminal.run(BoundaryValues { ranges: Source::File(ranges), saving, paging })?, terminal)
            }
            Self::DecisionTable { file, allow_unresolved, table } => {
                let (format, saving, paging) = table.parts();
                let table =
                    DecisionTable { file_path: Some(file), allow_unresolved, saving, paging, ..Default::default() };
                format.print(&terminal.run(table)?, terminal)
            }
        }
    }
}
