//! A design that is a table: how it is shown, and how it is saved.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use utf_design::table::Table;

use super::source::{Source, ending_of};
use crate::destination::Destination;
use crate::style::{UNSURE, printable};
use crate::{Context, Outcome};

pub trait Tabular: Outcome {
    fn table(&self) -> Table;

    /// What a reader of the bare table must still be told.
    fn diagnostics(&self) -> &[String];
}

/// The table, unless it went to a file, and below it the summary and the diagnostics.
pub(super) fn render(design: &impl Tabular, summary: &str, saved: Option<&str>, out: &mut dyn Write) -> io::Result<()> {
    match saved {
        Some(path) => writeln!(out, "Wrote {}", printable(path))?,
        None => design.table().write_text(out).and_then(|()| writeln!(out))?,
    }
    writeln!(out, "{summary}")?;
    render_notes(design.diagnostics(), out)
}

pub(super) fn render_notes(notes: &[String], out: &mut dyn Write) -> io::Result<()> {
    notes.iter().try_for_each(|note| writeln!(out, "{UNSURE}note:{UNSURE:#} {}", printable(note)))
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Saving {
    pub output_path: Option<PathBuf>,
    pub force: bool,
}

#[derive(Clone, Copy)]
enum Format {
    Json,
    Csv,
    Text,
}

pub(super) struct TableFile(Destination, Format);

impl Saving {
    /// Not even `force` replaces one of the `inputs`.
    pub(super) fn claim(&self, inputs: &[Option<&Source>], context: &Context<'_>) -> Result<Option<Destination>> {
        let Some(path) = &self.output_path else { return Ok(None) };
        Destination::require_apart(path, inputs.iter().flatten().filter_map(|input| input.path()), context)?;
        Destination::claim(path, self.force, context).map(Some)
    }

    /// The file's name tells the format.
    pub(super) fn claim_table(&self, inputs: &[Option<&Source>], context: &Context<'_>) -> Result<Option<TableFile>> {
        let Some(path) = &self.output_path else { return Ok(None) };
        let format = match ending_of(path).as_str() {
            "json" => Format::Json,
            "csv" => Format::Csv,
            "md" | "txt" => Format::Text,
            _ => bail!("cannot tell a format from the name {}; end it in .json, .csv, .md or .txt", path.display()),
        };
        Ok(self.claim(inputs, context)?.map(|destination| TableFile(destination, format)))
    }
}

impl TableFile {
    pub(super) fn write(&self, design: &impl Tabular) -> Result<String> {
        let mut bytes = Vec::new();
        match self.1 {
            Format::Json => serde_json::to_writer_pretty(&mut bytes, design).map(|()| bytes.push(b'\n'))?,
            Format::Csv => design.table().write_csv(&mut bytes)?,
            Format::Text => design.table().write_text(&mut bytes)?,
        }
        self.0.write(&bytes)
    }
}
