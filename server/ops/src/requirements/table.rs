//! Tables, from Markdown or from the CSV that Jira and spreadsheets export.

use anyhow::{Result, bail};
use utf_engine::contract::RequirementPattern;

use super::Definition;
use super::headings::{names_id, names_wording, wording_rank};

#[derive(Clone)]
pub(super) struct Row {
    pub cells: Vec<String>,
    pub offset: usize,
}

/// The separator is whichever one leaves the most IDs in cells of their own.
pub(super) fn in_csv(text: &str, pattern: &RequirementPattern) -> Result<Vec<Definition>> {
    // The reader lets an open quote take in all the rows after it. Then it takes in this last one too.
    const END: &str = "end";
    let ended = format!("{text}\n{END}");
    let with_separator = |separator: u8| {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(ended.as_bytes());
        let row = |record: csv::StringRecord| Row {
            offset: record.position().map_or(0, |position| position.byte() as usize),
            cells: record.iter().map(str::to_owned).collect(),
        };
        // Text in memory with any number of cells to a row gives no errors.
        let rows: Vec<Row> = reader.records().flatten().map(row).collect();
        let unclosed = rows.last().filter(|last| last.cells != [END]).map(|last| last.offset);
        (in_rows(&rows, pattern), unclosed)
    };
    let readings = [b'|', b'\t', b';', b','].map(with_separator);
    let (definitions, unclosed) =
        readings.into_iter().max_by_key(|(definitions, _)| definitions.len()).unwrap_or_default();
    if let Some(offset) = unclosed {
        // After CRLF, a row is said to start at the line feed.
        let line = ended.bytes().take(offset + 1).filter(|byte| *byte == b'\n').count() + 1;
        bail!("a quote in the row on line {line} is never closed");
    }
    Ok(definitions)
}

pub(super) fn in_rows(rows: &[Row], pattern: &RequirementPattern) -> Vec<Definition> {
    fn cell(row: &Row, column: usize) -> &str {
        row.cells.get(column).map_or("", |cell| cell.trim().trim_matches(['"', '\'']))
    }
    let has_id = |row: &Row, column| pattern.is_id(cell(row, column));
    let Some(first) = rows.iter().position(|row| (0..row.cells.len()).any(|column| has_id(row, column))) else {
        return Vec::new();
    };
    // A title may stand above the header, and empty rows below it.
    let header = rows[..first].iter().rfind(|row| row.cells.iter().any(|cell| names_id(cell) || names_wording(cell)));
    let heading = |column| header.map_or("", |header| cell(header, column));

    // Each row is read only as far as it goes, so one very wide row costs the others nothing.
    let columns = 0..rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut counts = vec![0_usize; columns.end];
    for row in rows {
        (0..row.cells.len()).filter(|column| has_id(row, *column)).for_each(|column| counts[column] += 1);
    }
    let with_ids = columns.clone().rev().filter(|column| counts[*column] > 0);
    let Some(id_column) = with_ids.max_by_key(|column| (names_id(heading(*column)), counts[*column])) else {
        return Vec::new();
    };
    // Without the status or the assignee, whose changes would make every result stale.
    let ranks: Vec<Option<usize>> = columns.map(|column| wording_rank(heading(column))).collect();
    let is_named = ranks.iter().enumerate().any(|(column, rank)| column != id_column && rank.is_some());
    let is_wording = |column: &usize| *column != id_column && (!is_named || ranks[*column].is_some());
    // A matrix of tests or owners cites requirements that are defined elsewhere.
    let is_tentative = !is_named && header.is_some();

    let definition = |row: &Row| {
        let mut wording: Vec<usize> = (0..row.cells.len()).filter(is_wording).collect();
        // An export with its columns in another order says the same.
        wording.sort_by_key(|column| ranks[*column]);
        let text = wording.iter().map(|column| cell(row, *column)).collect::<Vec<_>>().join(" ");
        Definition { id: cell(row, id_column).to_owned(), text, offset: row.offset, is_tentative }
    };
    rows.iter().filter(|row| has_id(row, id_column)).map(definition).collect()
}
