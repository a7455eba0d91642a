//! The formats that are JSON: Istanbul's, coverage.py's and gcov's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{FileCoverage, Format, NotCoverage};

type Files = Vec<(String, FileCoverage)>;

pub fn read(text: &str) -> Result<Files> {
    // gcov prints one document for each object file.
    let mut documents = serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, IgnoredAny>>();
    let keys = documents.next().transpose().context("the JSON is malformed or cut short")?.unwrap_or_default();
    let has = |key| keys.contains_key(key);
    if has("gcc_version") {
        let documents = serde_json::Deserializer::from_str(text).into_iter::<Gcov>().collect::<Result<Vec<_>, _>>()?;
        Ok(documents.into_iter().flat_map(Gcov::files).collect())
    } else if has("meta") && has("files") && has("totals") {
        let report: Python = serde_json::from_str(text)?;
        Ok(report.files.into_iter().map(|(path, file)| (path, file.coverage())).collect())
    } else if keys.is_empty() || (text.contains("\"statementMap\"") && !has("testResults")) {
        let report: BTreeMap<String, Istanbul> = serde_json::from_str(text)?;
        Ok(report.into_iter().map(|(path, file)| (path, file.coverage())).collect())
    } else {
        bail!(NotCoverage)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Istanbul {
    statement_map: BTreeMap<u32, Range>,
    fn_map: BTreeMap<u32, Located>,
    branch_map: BTreeMap<u32, Located>,
    s: BTreeMap<u32, Option<f64>>,
    f: BTreeMap<u32, Option<f64>>,
    b: BTreeMap<u32, Vec<Option<f64>>>,
}

#[derive(Deserialize)]
struct Located {
    decl: Option<Range>,
    loc: Option<Range>,
    line: Option<u32>,
}

#[derive(Deserialize)]
struct Range {
    start: Position,
}

#[derive(Deserialize)]
struct Position {
    line: Option<u32>,
}

impl Located {
    fn line(&self) -> Option<u32> {
        self.decl.as_ref().or(self.loc.as_ref()).and_then(|range| range.start.line).or(self.line)
    }
}

impl Istanbul {
    /// As Istanbul has it, a line is covered if any statement that starts on it is.
    fn coverage(self) -> FileCoverage {
        let is_hit = |count: &Option<f64>| count.is_some_and(|count| count > 0.0);
        let mut file = FileCoverage::new(Format::Istanbul);
        for (id, count) in &self.s {
            if let Some(line) = self.statement_map.get(id).and_then(|range| range.start.line) {
                file.add_line(line, is_hit(count));
                file.statements.entry(line).or_default().push(is_hit(count));
            }
        }
        for (line, count) in self.f.iter().filter_map(|(id, count)| Some((self.fn_map.get(id)?.line()?, count))) {
            file.functions.entry(line).or_default().push(is_hit(count));
        }
        for (line, counts) in self.b.iter().filter_map(|(id, counts)| Some((self.branch_map.get(id)?.line()?, counts)))
        {
            file.branches.entry(line).or_default().extend(counts.iter().map(is_hit));
        }
        file
    }
}

#[derive(Deserialize)]
struct Python {
    files: BTreeMap<String, Region>,
}

#[derive(Deserialize)]
struct Region {
    executed_lines: Vec<u32>,
    missing_lines: Vec<u32>,
    #[serde(default)]
    excluded_lines: Vec<u32>,
    /// From a line to a line, or to a negative number for a way out of the function.
    #[serde(default)]
    executed_branches: Vec<(u32, i64)>,
    #[serde(default)]
    missing_branches: Vec<(u32, i64)>,
    #[serde(default)]
    functions: BTreeMap<String, Region>,
    summary: RegionSummary,
}

#[derive(Deserialize)]
struct RegionSummary {
    covered_lines: usize,
}

impl Region {
    /// A module's or a class's docstring is listed as executed and is not counted, and nothing says which line it is.
    /// So as many covered lines go, of those in no function whose loss joins no two gaps.
    fn drop_docstrings(&self, lines: &mut BTreeMap<u32, bool>) {
        let surplus = lines.values().filter(|ran| **ran).count().saturating_sub(self.summary.covered_lines);
        let functions = self.functions.iter().filter(|(name, _)| !name.is_empty());
        let branching = self.executed_branches.iter().map(|(line, _)| line);
        let needed: BTreeSet<&u32> = functions.flat_map(|(_, it)| &it.executed_lines).chain(branching).collect();
        let pairs = lines.iter().zip(lines.values().skip(1));
        let spare = pairs.filter(|((line, ran), has_next_run)| **ran && **has_next_run && !needed.contains(line));
        let spare: Vec<u32> = spare.map(|((line, _), _)| *line).take(surplus).collect();
        spare.iter().for_each(|line| _ = lines.remove(line));
    }

    fn coverage(self) -> FileCoverage {
        let mut file = FileCoverage::new(Format::CoveragePy);
        self.executed_lines.iter().for_each(|line| file.add_line(*line, true));
        self.missing_lines.iter().for_each(|line| file.add_line(*line, false));
        // An empty module is said to have run a line 0.
        self.excluded_lines.iter().chain(&[0]).for_each(|line| _ = file.lines.remove(line));
        self.drop_docstrings(&mut file.lines);
        file.statements = file.lines.iter().map(|(line, is_covered)| (*line, vec![*is_covered])).collect();
        let taken = self.executed_branches.iter().map(|arc| (*arc, true));
        let arcs: BTreeMap<_, _> = taken.chain(self.missing_branches.iter().map(|arc| (*arc, false))).collect();
        arcs.into_iter().for_each(|((line, _), is_taken)| file.branches.entry(line).or_default().push(is_taken));
        // The one without a name is the module's own code.
        for (_, function) in self.functions.iter().filter(|(name, _)| !name.is_empty()) {
            if let Some(first) = function.executed_lines.iter().chain(&function.missing_lines).min() {
                file.functions.entry(*first).or_default().push(!function.executed_lines.is_empty());
            }
        }
        file
    }
}

#[derive(Deserialize)]
struct Gcov {
    #[serde(default)]
    current_working_directory: String,
    files: Vec<GcovFile>,
}

#[derive(Deserialize)]
struct GcovFile {
    file: String,
    lines: Vec<GcovLine>,
    functions: Vec<GcovFunction>,
}

#[derive(Deserialize)]
struct GcovLine {
    line_number: u32,
    count: f64,
    #[serde(default)]
    branches: Vec<GcovBranch>,
}

#[derive(Deserialize)]
struct GcovBranch {
    count: f64,
    throw: bool,
}

#[derive(Deserialize)]
struct GcovFunction {
    start_line: u32,
    execution_count: f64,
}

impl Gcov {
    fn files(self) -> impl Iterator<Item = (String, FileCoverage)> {
        self.files.into_iter().map(move |source| {
            let mut file = FileCoverage::new(Format::Gcov);
            for line in source.lines {
                file.add_line(line.line_number, line.count > 0.0);
                // Every call that may throw has a branch of the compiler's making, and one for carrying on beside it.
                let mut written = Vec::new();
                for branch in line.branches {
                    if branch.throw { _ = written.pop() } else { written.push(branch.count > 0.0) }
                }
                if !written.is_empty() {
                    file.branches.entry(line.line_number).or_default().extend(written);
                }
            }
            for function in source.functions {
                file.functions.entry(function.start_line).or_default().push(function.execution_count > 0.0);
            }
            let path = std::path::Path::new(&self.current_working_directory).join(source.file);
            (path.to_string_lossy().into_owned(), file)
        })
    }
}
