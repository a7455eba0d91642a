//! The matrix as text, Markdown and CSV.

use std::io::{self, Write};

use utf_engine::words::{counted, excerpt};

use super::{Matrix, TracedTest};
use crate::ledger::Status;
use crate::probe::Evidence;
use crate::style::{FAINT, STRONG, UNSURE, markdown_text, of_status, printable};

/// How many tests the text shows for one requirement, and of those that cite nothing.
const SHOWN: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TraceFormat {
    Text,
    Markdown,
    Csv,
}

impl Matrix {
    pub fn render_as(&self, format: TraceFormat, out: &mut dyn Write) -> io::Result<()> {
        match format {
            TraceFormat::Text => self.text(out),
            TraceFormat::Markdown => self.markdown(out),
            TraceFormat::Csv => self.csv(out),
        }
    }

    /// Such as "1 of 3 requirements verified: 1 failing, 1 stale."
    pub(super) fn as_sentence(&self) -> String {
        let (total, by_status) = (self.summary.total_requirements, &self.summary.by_status);
        if total == 0 {
            return "No requirement is defined or cited. List them in requirements.md, as `- REQ-1: the text`."
                .to_owned();
        }
        let others = by_status.iter().filter(|(status, count)| **status != Status::Verified && **count > 0);
        let others: Vec<String> = others.map(|(status, count)| format!("{count} {}", status.words())).collect();
        let detail = if others.is_empty() { String::new() } else { format!(": {}", others.join(", ")) };
        let unread = if self.unread_files.is_empty() {
            String::new()
        } else {
            format!(" Incomplete: {} could not be read.", counted(self.unread_files.len(), "file"))
        };
        let doubt = match self.tests.iter().filter(|test| test.is_unproven()).count() {
            0 => String::new(),
            count => format!(" Unproven: {} passed with the code sabotaged.", counted(count, "test")),
        };
        format!(
            "{} of {} verified{detail}.{doubt}{unread}",
            by_status[&Status::Verified],
            counted(total, "requirement")
        )
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let list = |out: &mut dyn Write, mut tests: Vec<&TracedTest>| {
            tests.sort_by_key(|test| (test.status, !test.is_unproven()));
            for test in tests.iter().take(SHOWN) {
                let (style, id) =
                    (of_status(test.status), if test.test_id.contains("::") { "" } else { &test.test_id });
                let place = printable(&format!("{}:{} {}", test.file, test.line, test.name));
                let gap = if id.is_empty() { "" } else { "  " };
                let doubt = if test.is_unproven() { format!("  {UNSURE}unproven{UNSURE:#}") } else { String::new() };
                writeln!(out, "    {style}{:<9}{style:#} {id}{gap}{FAINT}{place}{FAINT:#}{doubt}", test.status.name())?;
            }
            if tests.len() > SHOWN { writeln!(out, "    and {} more", tests.len() - SHOWN) } else { Ok(()) }
        };
        for row in &self.matrix {
            let (style, text) = (
                of_status(row.status),
                row.text.as_deref().map_or_else(|| "(in no requirement file)".to_owned(), excerpt),
            );
            writeln!(
                out,
                "{style}{:<9}{style:#} {STRONG}{}{STRONG:#}  {text}",
                row.status.name(),
                printable(&row.requirement_id)
            )?;
            list(out, row.tests.iter().collect())?;
            for probe in &row.probes {
                let style = of_status(probe.status);
                writeln!(out, "    {style}{:<9}{style:#} probe `{}`", probe.status.name(), printable(&probe.name))?;
                for exchange in &probe.exchanges {
                    let subjects: Vec<&str> = exchange.checks.iter().map(|check| check.subject.as_str()).collect();
                    let line = format!("{} {}: {}", exchange.request.method, exchange.request.url, subjects.join(", "));
                    writeln!(out, "{:14}{FAINT}{}{FAINT:#}", "", printable(&line))?;
                }
            }
        }
        if !self.untraced_tests.is_empty() {
            let count = self.summary.untraced_tests;
            let verb = if count == 1 { "cites" } else { "cite" };
            writeln!(out, "\n{STRONG}{} {verb} no requirement:{STRONG:#}", counted(count, "test"))?;
            // A project that has just taken utf up has thousands, and there is nothing to say of each.
            let (plain, notable): (Vec<_>, Vec<_>) =
                self.untraced_tests.iter().partition(|test| test.lacks_only_contract);
            list(out, notable)?;
            if !plain.is_empty() {
                writeln!(out, "    {} with no contract yet", plain.len())?;
            }
        }
        writeln!(out, "\n{}", self.verdict)
    }

    pub(super) fn requirements_as_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "**{}**\n\n| Requirement | Status | Text | Tests |\n|---|---|---|---|", self.verdict)?;
        for row in &self.matrix {
            let tests: Vec<String> = row
                .tests
                .iter()
                .map(|test| format!("{} ({})", markdown_text(&test.test_id), test.worth()))
                .chain(
                    row.probes
                        .iter()
                        .map(|probe| format!("{} ({})", markdown_text(&probe.label()), probe.status.name())),
                )
                .collect();
            let text = markdown_text(row.text.as_deref().unwrap_or_default());
            writeln!(
                out,
                "| {} | {} | {text} | {} |",
                markdown_text(&row.requirement_id),
                row.status.name(),
                tests.join(", ")
            )?;
        }
        Ok(())
    }

    fn markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        self.requirements_as_markdown(out)?;
        writeln!(out, "\n| Test | Status | Place | Requirements |\n|---|---|---|---|")?;
        for test in self.tests.iter().chain(&self.untraced_tests) {
            let cited = if test.requirement_ids.is_empty() {
                "none".to_owned()
            } else {
                markdown_text(&test.requirement_ids.join(", "))
            };
            writeln!(
                out,
                "| {} | {} | {}:{} | {cited} |",
                markdown_text(&test.test_id),
                test.worth(),
                markdown_text(&test.file),
                test.line
            )?;
        }
        Ok(())
    }

    /// A row for each requirement and test, so that a spreadsheet can filter in either direction.
    fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record([
            "requirement_id",
            "status",
            "text",
            "test_id",
            "test_status",
            "test_name",
            "file",
            "line",
        ])?;
        let mut write = |requirement: [&str; 3], evidence: [String; 5]| {
            table.write_record(requirement.into_iter().chain(evidence.iter().map(String::as_str)).map(cell_text))
        };
        let of_test = |test: &TracedTest| {
            [&test.test_id, test.status.name(), &test.name, &test.file, &test.line.to_string()].map(str::to_owned)
        };
        let of_probe = |probe: &Evidence| ["", probe.status.name(), &probe.label(), "", ""].map(str::to_owned);
        for row in &self.matrix {
            let requirement = [&row.requirement_id, row.status.name(), row.text.as_deref().unwrap_or_default()];
            let none = (row.status == Status::Uncovered).then(Default::default);
            let mut all = row.tests.iter().map(of_test).chain(row.probes.iter().map(of_probe)).chain(none);
            all.try_for_each(|evidence| write(requirement, evidence))?;
        }
        self.untraced_tests.iter().try_for_each(|test| write([""; 3], of_test(test)))?;
        table.flush()
    }
}

fn cell_text(text: &str) -> String {
    utf_design::table::formula_safe(&printable(text))
}
