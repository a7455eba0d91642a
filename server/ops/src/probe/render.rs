//! Probes' results, for people.

use std::io::{self, Write};

use anstyle::Style;
use utf_engine::words::listed;
use utf_probe::{Report, Verdict};

use super::api::Recorded;
use super::{ApiOutcome, DomOutcome};
use crate::style::{BAD, FAINT, GOOD, STRONG, UNSURE, printable};

fn style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Passed => GOOD,
        Verdict::Failed => BAD,
        Verdict::Incomplete => UNSURE,
        Verdict::Skipped => FAINT,
    }
}

pub fn api(outcome: &ApiOutcome, out: &mut dyn Write) -> io::Result<()> {
    if let Some(test) = &outcome.exported {
        writeln!(out, "Wrote {} as {}. It needs {}.", printable(&test.path), test.test_id, listed(&test.needs, "and"))?;
        return test.notes.iter().try_for_each(|note| writeln!(out, "{UNSURE}note{UNSURE:#}: {}", printable(note)));
    }
    for step in &outcome.steps {
        writeln!(out, "{STRONG}{}{STRONG:#}", printable(&step.name))?;
        match &step.report {
            Some(own) => report(own, out)?,
            None => writeln!(out, "  {FAINT}not sent{FAINT:#}\n")?,
        }
    }
    outcome.report.iter().filter(|_| outcome.steps.is_empty()).try_for_each(|own| report(own, out))?;
    ending(outcome.outcome.unwrap_or(Verdict::Incomplete), outcome.recorded.as_ref(), out)
}

fn report(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{} {}", report.request.method, printable(&report.request.url))?;
    for url in report.response.iter().flat_map(|response| &response.redirects) {
        writeln!(out, "  {FAINT}redirected to {}{FAINT:#}", printable(url))?;
    }
    for layer in &report.layers {
        let (own, summary) = (style(layer.status), printable(&layer.summary));
        writeln!(out, "  {own}{:<10}{own:#} Layer {}, {}: {summary}", layer.status.name(), layer.layer, layer.name)?;
        let is_shown = |passed: bool| !passed || matches!(layer.layer, 2 | 3);
        for check in layer.evidence.iter().filter(|check| is_shown(check.passed)) {
            let (own, mark) = if check.passed { (FAINT, "ok") } else { (BAD, "no") };
            let text = printable(&format!("{}: expected {}, got {}", check.subject, check.expected, check.actual));
            writeln!(out, "{:13}{own}{mark}{own:#}  {text}", "")?;
        }
    }
    if let Some(response) = report.response.as_ref().filter(|response| !response.snapshot.is_empty()) {
        writeln!(out, "  {FAINT}{}{FAINT:#}", printable(response.body.as_ref().unwrap_or(&response.snapshot)))?;
    }
    writeln!(out)
}

pub fn dom(outcome: &DomOutcome, out: &mut dyn Write) -> io::Result<()> {
    let page = &outcome.checklist;
    writeln!(out, "{}", printable(page.final_url.as_ref().unwrap_or(&page.url)))?;
    if let Some(status) = page.status {
        writeln!(out, "  status {status}  {}", printable(page.title.as_deref().unwrap_or_default()))?;
    }
    if let Some(fault) = &page.fault {
        writeln!(out, "  {UNSURE}{}{UNSURE:#}", printable(&fault.message))?;
    }
    for (name, list) in [("forms", &page.forms)].into_iter().chain(page.problems()) {
        let count = outcome.counts[name];
        let own = if count == 0 || name == "forms" { STRONG } else { BAD };
        if count > 0 || page.fault.is_none() {
            writeln!(out, "  {own}{count:>3}{own:#} {}", name.replace('_', " "))?;
        }
        list.iter().try_for_each(|item| writeln!(out, "        {}", printable(item)))?;
    }
    outcome.screenshot_path.iter().try_for_each(|path| writeln!(out, "  screenshot: {}", printable(path)))?;
    writeln!(out)?;
    ending(outcome.outcome, outcome.recorded.as_ref(), out)
}

fn ending(verdict: Verdict, recorded: Option<&Recorded>, out: &mut dyn Write) -> io::Result<()> {
    let own = style(verdict);
    write!(
        out,
        "The probe {own}{}{own:#}.",
        if verdict == Verdict::Incomplete { "is incomplete" } else { verdict.name() }
    )?;
    if let Some(Recorded { name, requirements }) = recorded {
        write!(out, " Recorded as `{}` for {}.", printable(name), listed(requirements, "and"))?;
    }
    writeln!(out)
}
