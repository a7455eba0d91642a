use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use utf_ops::check::{BaselineUpdate, Check, CheckFormat, Detail};
use utf_ops::{Exit, Outcome};

use super::{PagingArgs, Terminal};

#[derive(Args)]
pub struct CheckArgs {
    /// Files or folders [default: the working directory]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// Apply only these rules or groups, such as `hollow`
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    select: Vec<String>,
    /// Leave these rules or groups out
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Draft missing blocks and sections, and mend IDs and labels. Only comments change
    #[arg(long)]
    fix: bool,
    /// Judge only tests added or changed since this git ref, and report weakened ones
    #[arg(long, value_name = "REF")]
    since: Option<String>,
    /// Waive today's findings by recording them in .utf/baseline.jsonl
    #[arg(long)]
    write_baseline: bool,
    /// Drop the baseline's entries that no longer apply, and add none
    #[arg(long, conflicts_with_all = ["write_baseline", "since"])]
    prune_baseline: bool,
    /// Exit with 0 whatever is found
    #[arg(long)]
    exit_zero: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    paging: PagingArgs,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Summary,
    Json,
    Github,
    Gitlab,
    Sarif,
    Junit,
}

impl CheckArgs {
    pub fn run(self, terminal: &Terminal) -> Result<Exit> {
        let baseline = match (self.write_baseline, self.prune_baseline) {
            (true, _) => BaselineUpdate::Write,
            (_, true) => BaselineUpdate::Prune,
            _ => BaselineUpdate::Keep,
        };
        let Self { paths, select, ignore, fix, since, no_cache, .. } = self;
        let detail = match self.format {
            Format::Summary => Detail::Totals,
            Format::Json => Detail::Fixes,
            _ => Detail::Findings,
        };
        let paging = self.paging.into();
        let report = terminal.run(Check {
            paths,
            since,
            select,
            ignore,
            buffer: None,
            fix,
            no_cache,
            detail,
            baseline,
            paging,
        })?;
        let print = |format| terminal.print(|out| report.render_as(format, out));
        match self.format {
            Format::Text => print(CheckFormat::Text),
            Format::Summary => print(CheckFormat::Summary),
            Format::Json => terminal.print_json(&report),
            Format::Github => print(CheckFormat::Github),
            Format::Gitlab => print(CheckFormat::Gitlab),
            Format::Sarif => print(CheckFormat::Sarif),
            Format::Junit => print(CheckFormat::Junit),
        }?;
        Ok(if self.exit_zero { Exit::Done } else { report.exit() })
    }
}
