//! The formats that are lines of text: LCOV and Go's profile.

use std::collections::{BTreeMap, HashMap, VecDeque};

use anyhow::{Context, Result, ensure};

use super::{FileCoverage, Format};

/// A count may be `-`, negative after an overflow, or in exponent notation.
fn is_hit(count: &str) -> Option<bool> {
    if count.trim() == "-" { Some(false) } else { count.trim().parse::<f64>().ok().map(|count| count != 0.0) }
}

struct Record {
    path: String,
    file: FileCoverage,
    /// The lines of the functions that have no count yet, by name or by index.
    declared: HashMap<String, VecDeque<u32>>,
}

pub fn lcov(text: &str) -> Result<Vec<(String, FileCoverage)>> {
    let (mut files, mut open) = (Vec::new(), None::<Record>);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        let (key, value) = line.split_once(':').unwrap_or((line, ""));
        let key = key.trim_end().to_ascii_uppercase();
        match (key.as_str(), &mut open) {
            ("SF", _) => {
                ensure!(open.is_none(), "line {number}: the record before this one has no end_of_record");
                open = Some(Record {
                    path: value.to_owned(),
                    file: FileCoverage::new(Format::Lcov),
                    declared: HashMap::new(),
                });
            }
            ("END_OF_RECORD", _) => files.extend(open.take().map(|record| (record.path, record.file))),
            (_, Some(record)) => {
                record.add(&key, value).with_context(|| format!("line {number}: {key} is malformed"))?
            }
            _ => {}
        }
    }
    ensure!(open.is_none(), "the report is cut short: its last record has no end_of_record");
    Ok(files)
}

impl Record {
    fn add(&mut self, key: &str, value: &str) -> Option<()> {
        let fields = || value.split_once(',');
        match key {
            "DA" => self.file.add_line(fields()?.0.parse().ok()?, is_hit(fields()?.1.split(',').next()?)?),
            "BRDA" => self
                .file
                .branches
                .entry(fields()?.0.parse().ok()?)
                .or_default()
                .push(is_hit(value.rsplit(',').next()?)?),
            "FN" => {
                // LCOV 2 puts the last line before the name, which may itself hold commas.
                let (line, rest) = fields()?;
                let name =
                    rest.split_once(',').filter(|(end, _)| end.parse::<u32>().is_ok()).map_or(rest, |(_, name)| name);
                self.declared.entry(name.to_owned()).or_default().push_back(line.parse().ok()?);
            }
            "FNL" => {
                let (index, lines) = fields()?;
                self.declared.entry(index.to_owned()).or_default().push_back(lines.split(',').next()?.parse().ok()?);
            }
            "FNDA" | "FNA" => {
                let (first, rest) = fields()?;
                let (name, count) = if key == "FNA" { (first, rest.split(',').next()?) } else { (rest, first) };
                if let Some(line) = self.declared.get_mut(name).and_then(VecDeque::pop_front) {
                    self.file.functions.entry(line).or_default().push(is_hit(count)?);
                }
            }
            _ => {}
        }
        Some(())
    }
}

const MOST_LINES: u32 = 1_000_000;

/// A stretch of Go code that runs as one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Block {
    start: (u32, u32),
    end: (u32, u32),
    statements: u16,
}

/// With `-coverpkg`, each block comes once for every package's tests.
pub fn go_profile(text: &str) -> Result<Vec<(String, FileCoverage)>> {
    let mut blocks = BTreeMap::<&str, BTreeMap<Block, bool>>::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if !line.is_empty() && !line.starts_with("mode:") {
            let (path, block, is_covered) =
                go_block(line).with_context(|| format!("line {number}: the block is malformed"))?;
            *blocks.entry(path).or_default().entry(block).or_default() |= is_covered;
        }
    }
    // A few bytes can claim a million lines, and each costs memory.
    let size = |block: &Block| u64::from(block.end.0.saturating_sub(block.start.0)) + u64::from(block.statements);
    let claimed: u64 = blocks.values().flat_map(BTreeMap::keys).map(size).sum();
    let most = u64::from(MOST_LINES) + text.len() as u64;
    ensure!(claimed <= most, "its blocks span {claimed} lines and statements, over the limit of {most} for its size");
    let file = |(path, blocks): (&str, BTreeMap<Block, bool>)| {
        let mut file = FileCoverage::new(Format::Go);
        for (block, is_covered) in blocks.into_iter().filter(|(block, _)| block.statements > 0) {
            (block.start.0..=block.end.0).for_each(|line| file.add_line(line, is_covered));
            let statements = std::iter::repeat_n(is_covered, block.statements.into());
            file.statements.entry(block.start.0).or_default().extend(statements);
        }
        (path.to_owned(), file)
    };
    Ok(blocks.into_iter().map(file).collect())
}

fn go_block(line: &str) -> Option<(&str, Block, bool)> {
    let (path, numbers) = line.rsplit_once(':')?;
    let [start_line, start_column, end_line, end_column, statements, count] =
        numbers.split(['.', ',', ' ']).collect::<Vec<_>>().try_into().ok()?;
    let place =
        |line: &str, column: &str| Some((line.parse().ok().filter(|line| *line <= MOST_LINES)?, column.parse().ok()?));
    let (start, end) = (place(start_line, start_column)?, place(end_line, end_column)?);
    Some((path, Block { start, end, statements: statements.parse().ok()? }, is_hit(count)?))
}
