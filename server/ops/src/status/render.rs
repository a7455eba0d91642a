//! The status as labelled lines.

use std::io::{self, Write};

use utf_engine::words::counted;

use super::{Health, StatusReport};
use crate::style::{BAD, GOOD, STRONG, UNSURE, printable};

/// How many IDs one line names.
const SHOWN: usize = 8;

pub(super) fn text(report: &StatusReport, out: &mut dyn Write) -> io::Result<()> {
    if let Some(health) = &report.coverage_health {
        tests(health, report.has_baseline, out)?;
        line(out, "Requirements", &report.requirements_verdict)?;
        list(out, "At risk", &health.at_risk_requirements)?;
    }
    list(out, "New", &report.delta.new_requirements)?;
    list(out, "Changed", &report.delta.changed_requirements)?;
    list(out, "Also failed", &report.unmatched_failures)?;
    list(out, "Flaky", &report.flaky_tests)?;
    if let Some(proofs) = &report.proofs {
        line(out, "Proofs", &proofs.sentence())?;
        list(out, "Unproven", &proofs.unproven_tests)?;
    }
    if let Some(known) = &report.mutation {
        line(out, "Mutants", &known.summary)?;
        let mut places: Vec<_> = known.score.survivors.iter().map(|it| format!("{}:{}", it.file, it.line)).collect();
        places.dedup();
        list(out, "Survivors", &places)?;
    }
    if let Some((section, share @ ..1.0)) = report.weakest_section.zip(report.weakest_share_in_contracts) {
        line(out, "Weakest section", &format!("{}, which earns {:.0}% of its weight", section.label(), share * 100.0))?;
    }
    if let Some(trend) = report.trend.as_ref().filter(|trend| trend.snapshots.len() > 1) {
        let (days, snapshots) =
            (counted(trend.period_days as usize, "day"), counted(trend.snapshots.len(), "snapshot"));
        line(out, "Trend", &format!("{} over {days}, from {snapshots}", trend.trend))?;
        trend.drift_alerts.iter().try_for_each(|alert| line(out, "Drift", &format!("{UNSURE}{alert}{UNSURE:#}")))?;
    }
    report.gap_analysis.iter().flat_map(|gaps| &gaps.recommendations).try_for_each(|advice| line(out, "Next", advice))
}

fn tests(health: &Health, has_baseline: bool, out: &mut dyn Write) -> io::Result<()> {
    let Health { status, health_score, total_tests, passing, failing, gap_tests, stale, not_run, .. } = health;
    let style = match *status {
        "healthy" => GOOD,
        "critical" => BAD,
        _ => UNSURE,
    };
    line(out, "Health", &format!("{style}{}{style:#} ({health_score:.2})", status.replace('_', " ")))?;
    let others = format!("{failing} failing, {gap_tests} blocked, {stale} stale, {not_run} not run");
    line(out, "Tests", &format!("{passing} of {total_tests} verified: {others}."))?;
    if *gap_tests == 0 {
        return Ok(());
    }
    let passed = health.passed_on_todays_code;
    let remarks = [
        (
            health.lacking_only_contract > 0,
            format!("{} of them only for want of a contract.", health.lacking_only_contract),
        ),
        (has_baseline, "The baseline lets a test through `utf check`, but does not verify it.".to_owned()),
    ];
    let remarks: Vec<String> = remarks.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect();
    if !remarks.is_empty() {
        line(out, "Blocked", &remarks.join(" "))?;
    }
    if passed > *passing {
        line(out, "Results", &format!("{passed} of {total_tests} passed on today's code, blocked or not."))?;
    }
    Ok(())
}

fn line(out: &mut dyn Write, label: &str, text: &str) -> io::Result<()> {
    writeln!(out, "{STRONG}{label:<16}{STRONG:#} {text}")
}

fn list(out: &mut dyn Write, label: &str, ids: &[String]) -> io::Result<()> {
    match ids.split_at(ids.len().min(SHOWN)) {
        ([], _) => Ok(()),
        (shown, []) => line(out, label, &printable(&shown.join(", "))),
        (shown, rest) => line(out, label, &format!("{} and {} more", printable(&shown.join(", ")), rest.len())),
    }
}
