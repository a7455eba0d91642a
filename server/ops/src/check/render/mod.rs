//! A check's report in each format but JSON.

mod annotations;
mod junit;
mod sarif;
mod text;

use std::io::{self, Write};

use super::CheckReport;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CheckFormat {
    Text,
    Summary,
    Github,
    Gitlab,
    Sarif,
    Junit,
}

impl CheckReport {
    pub fn render_as(&self, format: CheckFormat, out: &mut dyn Write) -> io::Result<()> {
        match format {
            CheckFormat::Text => text::findings(self, out).and_then(|()| text::closing(self, out)),
            CheckFormat::Summary => text::rule_counts(self, out).and_then(|()| text::closing(self, out)),
            CheckFormat::Github => annotations::github(self, out).and_then(|()| text::closing(self, out)),
            CheckFormat::Gitlab => write_json(&annotations::gitlab(self), out),
            CheckFormat::Sarif => write_json(&sarif::log(self), out),
            CheckFormat::Junit => junit::report(self).serialize(out).map_err(io::Error::other),
        }
    }
}

fn write_json(value: &serde_json::Value, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
