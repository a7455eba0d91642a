//! Rows of text, written for people or as CSV, and read back from those and from tab-separated files.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

/// Its cells are [labels](crate::label), so none has a line break.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// A spreadsheet takes a cell that starts with one of these signs for a formula, unless an apostrophe comes first.
pub fn formula_safe(text: &str) -> String {
    let is_number = text.parse::<serde_json::Number>().is_ok();
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number { format!("'{text}") } else { text.to_owned() }
}

impl Table {
    fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(&self.rows)
    }

    /// In columns between bars, which is also Markdown.
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let escaped = |line: &Vec<String>| line.iter().map(|cell| cell.replace('|', "\\|")).collect::<Vec<_>>();
        let mut lines: Vec<Vec<String>> = self.lines().map(escaped).collect();
        let width = |column: usize| lines.iter().map(|line| line[column].width()).fold(3, usize::max);
        let widths: Vec<usize> = (0..self.header.len()).map(width).collect();
        lines.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
        for line in lines {
            for (cell, width) in line.iter().zip(&widths) {
                write!(out, "| {cell}{} ", " ".repeat(width - cell.width()))?;
            }
            writeln!(out, "|")?;
        }
        Ok(())
    }

    pub fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(out);
        for line in self.lines() {
            writer.write_record(line.iter().map(|cell| formula_safe(cell))).map_err(|error| {
                match error.into_kind() {
                    csv::ErrorKind::Io(cause) => cause,
                    other => io::Error::other(format!("{other:?}")),
                }
            })?;
        }
        writer.flush()
    }
}

/// A line's number and its cells.
pub(crate) type Record = (usize, Vec<String>);

/// `|` stands for a table between bars. Rows with nothing in them are left out.
pub(crate) fn records(text: &str, separator: u8) -> Box<dyn Iterator<Item = Record> + '_> {
    let is_filled = |(_, cells): &Record| cells.iter().any(|cell| !cell.trim().is_empty());
    if separator == b'|' {
        let lines = (1..).zip(text.lines()).filter_map(|(number, line)| Some((number, between_bars(line)?)));
        return Box::new(lines.filter(is_filled));
    }
    // PICT quotes nothing, so a quote between tabs is part of its value.
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).quoting(separator != b'\t').has_headers(false).flexible(true);
    let (mut line, mut counted) = (1, 0);
    let record = move |record: csv::StringRecord| {
        // The reader's own position is before any blank lines, and between CR and LF.
        let before = record.position().map_or(0, |position| position.byte() as usize);
        let start = before + text.as_bytes()[before..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += text.as_bytes()[counted..start].iter().filter(|byte| **byte == b'\n').count();
        counted = start;
        (line, record.iter().map(str::to_owned).collect())
    };
    // Text in memory with any number of cells to a row gives no errors.
    Box::new(reader.from_reader(text.as_bytes()).into_records().flatten().map(record).filter(is_filled))
}

fn between_bars(line: &str) -> Option<Vec<String>> {
    let line = line.trim().strip_prefix('|')?;
    let mut cells: Vec<String> = Vec::new();
    for piece in line.strip_suffix('|').unwrap_or(line).split('|') {
        match cells.last_mut().filter(|cell| cell.ends_with('\\')) {
            Some(cell) => cell.replace_range(cell.len() - 1.., &format!("|{piece}")),
            None => cells.push(piece.to_owned()),
        }
    }
    Some(cells)
}

/// The line of dashes below the header of a table between bars.
pub(crate) fn is_rule(cells: &[String]) -> bool {
    cells.iter().all(|cell| cell.contains('-') && cell.chars().all(|letter| "-: ".contains(letter)))
}
