//! `get_test_detail`: one case of a run, with all that is known of it.

use std::io::{self, Write};

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::words::nearest;

use super::failures::{CaseView, indented};
use super::{CaseRecord, StoredRun};
use crate::style::STRONG;
use crate::{Context, Effect, Operation, Outcome};

/// How many candidates an error names.
const MOST_NAMED: usize = 10;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct GetTestDetail {
    #[serde(default)]
    pub run_id: Option<String>,
    /// A full name, its last parts, or a test ID.
    pub test_name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct TestDetail {
    pub run_id: String,
    #[serde(flatten)]
    pub case: CaseView,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub flaky: bool,
    pub skip_reason: Option<String>,
    pub full_error: Option<String>,
    /// What it printed. For a crash or a hang, what its runner did.
    pub output: Option<String>,
    /// Those of its runner.
    pub commands: Vec<String>,
}

impl Operation for GetTestDetail {
    type Output = TestDetail;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<TestDetail> {
        let run = StoredRun::find(self.run_id.as_deref(), context)?;
        let case = named(&self.test_name, run.cases())?;
        let part = &run.details.parts[case.part];
        let has_no_trace = case.failure.as_ref().is_some_and(|failure| failure.trace.is_empty());
        Ok(TestDetail {
            run_id: run.summary.run_id.clone(),
            case: CaseView::of(case),
            file: case.file.clone(),
            line: case.line,
            flaky: case.flaky,
            skip_reason: case.reason.clone(),
            full_error: case.failure.as_ref().map(|it| if has_no_trace { &it.message } else { &it.trace }.clone()),
            output: case.output.clone().or_else(|| has_no_trace.then(|| part.output.clone())),
            commands: part.commands.clone(),
        })
    }
}

/// A name that fits several tests is an error. Among the cases of one test, the worst is meant.
fn named<'r>(given: &str, cases: &'r [CaseRecord]) -> Result<&'r CaseRecord> {
    let names: Vec<String> = cases.iter().map(CaseRecord::full_name).collect();
    let spelt = [given.to_owned(), given.trim().replace("::", " > ")];
    let ways: [fn(&str, &CaseRecord, &str) -> bool; 4] = [
        |name, _, given| name == given,
        |name, _, given| name.ends_with(&format!(" > {given}")),
        |_, case, given| case.test_id.as_deref().is_some_and(|id| id.eq_ignore_ascii_case(given)),
        // Without its parameters, or as a summary has shortened it.
        |name, _, given| {
            format!(" > {name}").contains(&format!(" > {given}["))
                || given.strip_suffix('…').is_some_and(|start| name.starts_with(start))
        },
    ];
    for way in ways {
        let all = names.iter().zip(cases);
        let fits: Vec<_> = all.filter(|(name, case)| spelt.iter().any(|given| way(name, case, given))).collect();
        let Some(&(name, worst)) = fits.iter().min_by_key(|(_, case)| std::cmp::Reverse(case.status)) else { continue };
        let is_same = |(other, case): &(&String, &CaseRecord)| {
            *other == name || (case.line.is_some() && (&case.file, case.line) == (&worst.file, worst.line))
        };
        if fits.iter().all(is_same) {
            return Ok(worst);
        }
        let some: Vec<&str> = fits.iter().take(MOST_NAMED).map(|(name, _)| name.as_str()).collect();
        bail!("`{given}` fits {} cases; give a full name, such as: {}", fits.len(), some.join("; "));
    }
    match nearest(given, names.iter().map(String::as_str), usize::MAX).first() {
        Some(near) => bail!("this run has no test `{given}`; the nearest is `{near}`"),
        None => bail!("this run has no test `{given}`, nor any other"),
    }
}

impl Outcome for TestDetail {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.case.render(out)?;
        for (title, text) in [("Reason", &self.skip_reason), ("Trace", &self.full_error), ("Output", &self.output)] {
            if let Some(text) = text.as_ref().filter(|text| !text.is_empty()) {
                writeln!(out, "\n{STRONG}{title}{STRONG:#}")?;
                indented(text, out)?;
            }
        }
        Ok(())
    }
}
