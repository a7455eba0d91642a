//! What teaches an agent the workflow: served over MCP, and written as files by `utf init --instructions`.

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use crate::Context;
use crate::settings::ReportFormat;

pub const INSTRUCTIONS: &str = include_str!("instructions.md");
pub const CONTRACT: &str = include_str!("../../../../docs/contract.md");

pub struct Prompt {
    pub name: &'static str,
    pub description: &'static str,
    pub text: &'static str,
}

pub const PROMPTS: &[Prompt] = &[
    Prompt {
        name: "write_tests",
        description: "Phase 1: write tests that pass the contract",
        text: include_str!("write_tests.md"),
    },
    Prompt {
        name: "record_results",
        description: "Phase 2: run the tests and record the results",
        text: include_str!("record_results.md"),
    },
    Prompt {
        name: "close_gaps",
        description: "Phase 3: find what is not verified, and mend it",
        text: include_str!("close_gaps.md"),
    },
    Prompt {
        name: "probe_service",
        description: "Plan, probe and export checks of a live service, and mend them when its schema shifts",
        text: include_str!("probe_service.md"),
    },
];

/// The latest JSON report, with each of its lists cut to `limit`.
pub fn latest_report(context: &Context<'_>, limit: usize) -> Result<Value> {
    let path = context.open_project()?.last_report(ReportFormat::Json);
    context.confine(&path)?;
    let bytes = std::fs::read(&path).context("there is no JSON report yet; call generate_report")?;
    let mut report: serde_json::Map<String, Value> =
        serde_json::from_slice(&bytes).with_context(|| format!("cannot read {}", path.display()))?;
    let mut totals = json!({});
    for (name, list) in report.iter_mut().filter_map(|(name, value)| Some((name, value.as_array_mut()?))) {
        if list.len() > limit {
            totals[name] = list.len().into();
            list.sort_by_key(|item| item["status"] == "verified");
            list.truncate(limit);
        }
    }
    report.insert("cut_from".to_owned(), totals);
    report.insert("whole_report".to_owned(), path.display().to_string().into());
    Ok(report.into())
}
