//! Findings as a compiler shows them, and the closing lines.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use rayon::prelude::*;
use utf_engine::words::counted;
use utf_model::{Severity, Span};

use crate::check::{BASELINE_FILE, CheckReport, FindingRow};
use crate::style::{BAD, FAINT, GOOD, STRONG, UNSURE, printable};
use crate::text_file::TextFile;

/// Of a long span, only this many lines are shown.
const MAX_LINES: usize = 4;
const MAX_LINE_BYTES: usize = 1000;
/// How many files are rendered at once, which bounds the text held in memory.
const BATCH: usize = 64;

pub fn findings(report: &CheckReport, out: &mut dyn Write) -> io::Result<()> {
    let files: Vec<&[FindingRow]> = report.findings.chunk_by(|a, b| a.file == b.file).collect();
    let render_file = |rows: &&[FindingRow]| {
        let source = TextFile::read(&report.working_dir.join(&*rows[0].file)).map(|file| file.text).unwrap_or_default();
        rows.iter().map(|row| snippet(row, &source) + "\n\n").collect::<String>()
    };
    for batch in files.chunks(BATCH) {
        batch
            .par_iter()
            .map(render_file)
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

fn snippet(row: &FindingRow, source: &str) -> String {
    let level = match row.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let (group, file) =
        (Group::with_title(level.primary_title(printable(&row.message)).id(row.rule.name())), printable(&row.file));
    let group = match row.span.and_then(|span| lines_around(source, span)) {
        Some((lines, span)) => {
            let label = row.is_fixable.then_some("`--fix` can draft or mend this");
            group.element(
                Snippet::source(lines)
                    .path(file)
                    .line_start(row.line as usize)
                    .annotation(AnnotationKind::Primary.span(span).label(label)),
            )
        }
        None => group.element(Origin::path(file).line(row.line as usize)),
    };
    Renderer::styled().render(&[group])
}

/// The lines that a span touches, and the span within them. Nothing if the file has changed under it, or the
/// span stands far into a minified line.
fn lines_around(source: &str, span: Span) -> Option<(&str, std::ops::Range<usize>)> {
    let (before, _) = (source.get(..span.start())?, source.get(span.range())?);
    let nearby = source.floor_char_boundary(span.start().saturating_sub(MAX_LINE_BYTES));
    let start = before[nearby..].rfind('\n').map(|newline| nearby + newline + 1).or((nearby == 0).then_some(0))?;
    let source = &source[..source.floor_char_boundary(span.start() + MAX_LINES * MAX_LINE_BYTES)];
    let mut line_ends =
        source[span.start()..].match_indices('\n').map(|(at, _)| span.start() + at).chain([source.len()]).enumerate();
    let (_, end) = line_ends.find(|(line, end)| *end >= span.end().min(source.len()) || line + 1 == MAX_LINES)?;
    let lines = source[start..end].trim_end_matches('\r');
    Some((lines, (span.start() - start).min(lines.len())..(span.end() - start).min(lines.len())))
}

pub fn rule_counts(report: &CheckReport, out: &mut dyn Write) -> io::Result<()> {
    let mut counts: Vec<_> = report.counts.by_rule.iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    for (rule, count) in &counts {
        writeln!(out, "{count:>7}  {STRONG}{:<22}{STRONG:#} {FAINT}{}{FAINT:#}", rule.name(), rule.about().summary)?;
    }
    if counts.is_empty() { Ok(()) } else { writeln!(out) }
}

pub fn closing(report: &CheckReport, out: &mut dyn Write) -> io::Result<()> {
    let (summary, counts) = (&report.summary, &report.counts);
    if let Some(page) = &report.findings_page {
        writeln!(out, "Showing {} of {}.", report.findings.len(), counted(page.total, "finding"))?;
    }
    if let Some(fixed) = summary.fixed {
        writeln!(out, "Made {fixed} {}.", if fixed == 1 { "fix" } else { "fixes" })?;
    }
    if let Some(entries) = summary.baseline_entries {
        writeln!(out, "{BASELINE_FILE} now has {entries} {}.", if entries == 1 { "entry" } else { "entries" })?;
    }
    for note in &report.notes {
        writeln!(out, "{}.", printable(note))?;
    }
    match summary.tests {
        0 if report.expected_tests => writeln!(
            out,
            "{UNSURE}No tests found.{UNSURE:#} Files must be named as their framework expects, and not be ignored."
        )?,
        0 => writeln!(out, "No tests to judge.")?,
        tests => {
            let (passed, blocked) =
                if summary.blocked == 0 { (GOOD, anstyle::Style::new()) } else { (anstyle::Style::new(), BAD) };
            write!(out, "{} in {}: ", counted(tests, "test"), counted(summary.files, "file"))?;
            write!(
                out,
                "{passed}{} passed{passed:#}, {blocked}{} blocked{blocked:#}",
                summary.passed, summary.blocked
            )?;
            if summary.waived > 0 {
                write!(out, ", {} waived", summary.waived)?;
            }
            if let Some(unjudged) = summary.unjudged {
                write!(out, ", {UNSURE}{unjudged} not judged{UNSURE:#}")?;
            }
            writeln!(
                out,
                ".{}",
                if counts.hollow > 0 { format!(" {} cannot fail.", counts.hollow) } else { String::new() }
            )?;
        }
    }
    if counts.unjudged > 0 {
        writeln!(
            out,
            "{UNSURE}The check is incomplete:{UNSURE:#} code could not be read in {}.",
            counted(counts.unjudged, "place")
        )?;
    }
    if counts.fixable > 0 && summary.fixed.is_none() {
        writeln!(
            out,
            "{FAINT}`--fix` can draft or mend {}; `--write-baseline` waives today's findings.{FAINT:#}",
            counts.fixable
        )?;
    }
    if summary.blocked > 0 {
        writeln!(out, "{FAINT}`utf rule NAME` explains a rule.{FAINT:#}")?;
    }
    Ok(())
}
