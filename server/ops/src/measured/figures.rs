//! Coverage in numbers, for the whole and for each file.

use std::collections::BTreeMap;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::Serialize;
use utf_runner::coverage::FileCoverage;

use crate::style::{FAINT, printable};

/// How many stretches of uncovered lines one file lists.
const MOST_STRETCHES: usize = 60;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Share {
    pub total: usize,
    pub covered: usize,
    /// Rounded down, so that 100 means all. Null if the report does not measure this.
    pub pct: Option<f64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Totals {
    pub lines: Share,
    pub branches: Share,
    pub functions: Share,
    pub statements: Share,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileFigures {
    pub file: String,
    pub lines: Share,
    pub branches: Share,
    /// Such as `3, 8-9`. A stretch runs over lines that hold no code.
    pub uncovered_lines: String,
    /// The lines that ran, and have a branch that was not taken.
    pub partial_lines: String,
    /// The file is not known to be as it was measured, so the line numbers may be off.
    pub stale: bool,
}

impl Share {
    fn of<'a>(items: impl Iterator<Item = &'a bool>) -> Self {
        let (covered, total) = items.fold((0, 0), |(covered, total), item| (covered + usize::from(*item), total + 1));
        Self { total, covered, pct: (covered * 10_000).checked_div(total).map(|share| share as f64 / 100.0) }
    }

    pub fn missed(self) -> usize {
        self.total - self.covered
    }
}

impl std::fmt::Display for Share {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.pct {
            Some(pct) => out.pad(&format!("{pct}% ({}/{})", self.covered, self.total)),
            None => out.pad("not measured"),
        }
    }
}

impl Totals {
    pub fn of(files: &[&FileCoverage]) -> Self {
        let share = |kind: fn(&FileCoverage) -> &BTreeMap<u32, Vec<bool>>| {
            Share::of(files.iter().flat_map(|file| kind(file).values().flatten()))
        };
        Self {
            lines: Share::of(files.iter().flat_map(|file| file.lines.values())),
            branches: share(|file| &file.branches),
            functions: share(|file| &file.functions),
            statements: share(|file| &file.statements),
        }
    }
}

impl FileFigures {
    pub fn of(file: String, coverage: &FileCoverage, stale: bool) -> Self {
        let Totals { lines, branches, .. } = Totals::of(&[coverage]);
        let is_partial = |line: &u32| coverage.branches.get(line).is_some_and(|ways| ways.contains(&false));
        let marked = |is_marked: &dyn Fn(&u32, bool) -> bool| {
            stretches(&coverage.lines.iter().map(|(line, ran)| (*line, is_marked(line, *ran))).collect::<Vec<_>>())
        };
        let (uncovered_lines, partial_lines) = (marked(&|_, ran| !ran), marked(&|line, ran| ran && is_partial(line)));
        Self { file, lines, branches, uncovered_lines, partial_lines, stale }
    }

    pub fn render_all(files: &[Self], out: &mut dyn Write) -> io::Result<()> {
        let width = files.iter().map(|file| file.file.chars().count()).max().unwrap_or_default().max(4);
        writeln!(out, "{FAINT}{:width$}  {:20} {:20} Uncovered{FAINT:#}", "File", "Lines", "Branches")?;
        for Self { file, lines, branches, uncovered_lines, stale, .. } in files {
            let branches = if branches.total == 0 { "-".to_owned() } else { branches.to_string() };
            let remark = if *stale { " (stale)" } else { "" };
            let row = format!("{:width$}  {lines:20} {branches:20} {uncovered_lines}{remark}", printable(file));
            writeln!(out, "{}", row.trim_end())?;
        }
        Ok(())
    }
}

fn stretches(lines: &[(u32, bool)]) -> String {
    let marked = lines.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1).map(|run| match run {
        [(first, _), .., (last, _)] => format!("{first}-{last}"),
        _ => run[0].0.to_string(),
    });
    let mut stretches: Vec<String> = marked.collect();
    if stretches.len() > MOST_STRETCHES {
        let rest = stretches.split_off(MOST_STRETCHES).len();
        stretches.push(format!("and {rest} more"));
    }
    stretches.join(", ")
}
