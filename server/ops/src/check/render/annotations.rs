//! Findings as GitHub's workflow commands, and as GitLab's code-quality report.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use utf_model::Severity;

use crate::check::{CheckReport, FindingRow};
use crate::style::{github_property, github_text};

pub fn github(report: &CheckReport, out: &mut dyn Write) -> io::Result<()> {
    for row in &report.findings {
        let command = match row.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let file = github_property(&row.file);
        // GitHub takes columns only within one line.
        let columns = if row.line == row.end_line {
            format!(",col={},endColumn={}", row.column, row.end_column)
        } else {
            String::new()
        };
        writeln!(
            out,
            "::{command} file={file},line={},endLine={}{columns},title=utf {}::{}",
            row.line,
            row.end_line,
            row.rule.name(),
            github_text(&row.message)
        )?;
    }
    Ok(())
}

pub fn gitlab(report: &CheckReport) -> Value {
    let issue = |(row, fingerprint): (&FindingRow, String)| {
        let severity = match row.severity {
            Severity::Note => "info",
            _ if row.blocks => "major",
            _ => "minor",
        };
        json!({
            "description": row.message,
            "check_name": row.rule.name(),
            "fingerprint": fingerprint,
            "severity": severity,
            "location": {"path": row.file, "lines": {"begin": row.line, "end": row.end_line}},
        })
    };
    with_fingerprints(report).map(issue).collect()
}

/// Each finding with a name that is unique, and stays the same when lines move.
pub fn with_fingerprints(report: &CheckReport) -> impl Iterator<Item = (&FindingRow, String)> {
    let mut seen = FxHashMap::<_, usize>::default();
    report.findings.iter().map(move |row| {
        let repeat = seen.entry((&row.file, &row.test, row.rule)).and_modify(|count| *count += 1).or_default();
        let identity =
            format!("{}\0{}\0{}\0{repeat}", row.file, row.test.as_deref().unwrap_or_default(), row.rule.name());
        (row, format!("{:032x}", xxhash_rust::xxh3::xxh3_128(identity.as_bytes())))
    })
}
