//! Coverage files of every common kind, as one shape.

mod gauge;
mod json;
mod text;
mod xml;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use gauge::Gauge;
pub(crate) use gauge::{folder_of, go_options, maven_goals};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Lcov,
    Cobertura,
    Jacoco,
    Istanbul,
    CoveragePy,
    Go,
    Gcov,
}

/// What one report says. A source file may come more than once.
#[derive(Debug)]
pub struct Report {
    /// The folders that relative paths may start at.
    pub sources: Vec<String>,
    /// Each under its path as the report wrote it.
    pub files: Vec<(String, FileCoverage)>,
}

/// `true` is covered. Lines count from 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileCoverage {
    pub format: Format,
    pub lines: BTreeMap<u32, bool>,
    /// The ways out of each line. Where a report gives only their number, the covered ones come first.
    pub branches: BTreeMap<u32, Vec<bool>>,
    /// Those that start on each line.
    pub functions: BTreeMap<u32, Vec<bool>>,
    pub statements: BTreeMap<u32, Vec<bool>>,
}

/// The error for a file that is not about coverage at all.
#[derive(Debug)]
pub struct NotCoverage;

impl std::fmt::Display for NotCoverage {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("this is not LCOV, Cobertura, JaCoCo, a Go profile, or the JSON of Istanbul, coverage.py or gcov")
    }
}

impl std::error::Error for NotCoverage {}

/// Reports are build output, so being ignored or hidden does not leave them out.
pub fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> {
    let mut walk = ignore::WalkBuilder::new(path);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git").build();
    entries.flatten().map(ignore::DirEntry::into_path).filter(|file| file.is_file())
}

/// The content tells the format, whatever the file is called.
pub fn read(bytes: &[u8]) -> Result<Report> {
    if bytes.starts_with(b"SQLite format 3") {
        bail!("this is a database; `coverage json` makes a report of coverage.py's");
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = if text.contains('\n') { text } else { text.replace('\r', "\n").into() };
    let start = text.trim_start();
    let files = match start.split([':', '\n']).next().unwrap_or_default() {
        _ if start.is_empty() => bail!("the file is empty"),
        _ if start.starts_with('<') => return xml::read(&text),
        _ if start.starts_with('{') => json::read(&text)?,
        "mode" => text::go_profile(&text)?,
        head if ["TN", "SF"].contains(&&*head.to_ascii_uppercase())
            || (head.starts_with('#') && text.contains("\nSF:")) =>
        {
            text::lcov(&text)?
        }
        _ => bail!(NotCoverage),
    };
    Ok(Report { sources: Vec::new(), files })
}

impl FileCoverage {
    fn new(format: Format) -> Self {
        let empty = BTreeMap::new;
        Self { format, lines: BTreeMap::new(), branches: empty(), functions: empty(), statements: empty() }
    }

    fn add_line(&mut self, line: u32, is_covered: bool) {
        *self.lines.entry(line).or_default() |= is_covered;
    }

    fn add_branches(&mut self, line: u32, covered: u32, total: u32) {
        // A bound on what a few bytes can make us allocate.
        const MOST: u32 = 1_000;
        if total > 0 {
            self.branches.entry(line).or_default().extend((0..total.min(MOST)).map(|branch| branch < covered));
        }
    }

    /// Adds what another run or shard measured of the same file.
    pub fn merge(&mut self, other: Self) {
        other.lines.into_iter().for_each(|(line, is_covered)| self.add_line(line, is_covered));
        let count = |items: &[bool]| items.iter().filter(|is_covered| **is_covered).count();
        let kinds = [
            (&mut self.branches, other.branches),
            (&mut self.functions, other.functions),
            (&mut self.statements, other.statements),
        ];
        for (ours, theirs) in kinds {
            // Two formats neither order a line's items alike, nor put a function on the same line.
            if self.format != other.format {
                if ours.is_empty() || count(&flat(&theirs)) > count(&flat(ours)) {
                    *ours = theirs;
                }
                continue;
            }
            for (line, items) in theirs {
                match ours.entry(line) {
                    Entry::Vacant(place) => _ = place.insert(items),
                    Entry::Occupied(place) => {
                        let known = place.into_mut();
                        known.resize(known.len().max(items.len()), false);
                        known.iter_mut().zip(items).for_each(|(known, item)| *known |= item);
                    }
                }
            }
        }
    }
}

fn flat(by_line: &BTreeMap<u32, Vec<bool>>) -> Vec<bool> {
    by_line.values().flatten().copied().collect()
}

#[cfg(test)]
mod tests;
