//! What `utf prove` answers.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::words::counted;
use utf_model::{Evidence, ProofVerdict};

use crate::ledger::{Entry, rounded};
use crate::run::title;
use crate::style::{BAD, FAINT, GOOD, UNSURE, printable};
use crate::{Context, Exit, Outcome, Page, Paging};

const MOST_LINES_SHOWN: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct ProofReport {
    pub summary: Summary,
    /// The unproven first, then the inconclusive.
    pub tests: Vec<ProofRow>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
    #[serde(skip)]
    is_incomplete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Summary {
    pub tests: usize,
    pub proven: usize,
    pub unproven: usize,
    pub inconclusive: usize,
    /// The verdicts that an earlier call gave, and that still hold.
    pub remembered: usize,
    /// How often a runner was started.
    pub runs: usize,
    pub seconds: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct ProofRow {
    pub name: String,
    pub file: String,
    pub line: u32,
    pub suite: Vec<String>,
    pub id: Option<String>,
    #[serde(flatten)]
    pub evidence: Evidence,
    pub remembered: bool,
}

impl ProofRow {
    pub(super) fn new(entry: &Entry, mut evidence: Evidence, remembered: bool, context: &Context<'_>) -> Self {
        evidence.caught.iter_mut().chain(&mut evidence.missed).for_each(|it| it.file = context.shown(&it.file));
        Self {
            name: entry.key.name.clone(),
            file: context.shown(&entry.key.file),
            line: entry.line(),
            suite: entry.key.suite.clone(),
            id: entry.test().id().map(str::to_owned),
            evidence,
            remembered,
        }
    }
}

impl ProofReport {
    pub(super) fn new(
        mut tests: Vec<ProofRow>,
        runs: usize,
        took: Duration,
        is_incomplete: bool,
        paging: Paging,
    ) -> Self {
        let count = |verdict| tests.iter().filter(|row| row.evidence.verdict == verdict).count();
        let summary = Summary {
            tests: tests.len(),
            proven: count(ProofVerdict::Proven),
            unproven: count(ProofVerdict::Unproven),
            inconclusive: count(ProofVerdict::Inconclusive),
            remembered: tests.iter().filter(|row| row.remembered).count(),
            runs,
            seconds: rounded(took.as_secs_f64()),
        };
        tests.sort_by_key(|row| (row.evidence.verdict == ProofVerdict::Proven, row.evidence.verdict as u8));
        let pages = Page::by_list([("tests", paging.cut(&mut tests))]);
        Self { summary, tests, pages, is_incomplete }
    }
}

fn tried(Evidence { missed_count, crashed_count, .. }: &Evidence) -> Option<String> {
    let count = counted(missed_count + crashed_count, "sabotage");
    (*crashed_count > 0).then(|| format!("{crashed_count} of {count} only made it crash"))
}

impl Outcome for ProofReport {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for ProofRow { name, file, line, suite, evidence, .. } in &self.tests {
            let style = [GOOD, BAD, UNSURE][evidence.verdict as usize];
            let title = printable(&title(suite, name, " > "));
            writeln!(
                out,
                "{style}{}{style:#} {title} {FAINT}{}:{line}{FAINT:#}",
                evidence.verdict.name(),
                printable(file)
            )?;
            let said = evidence.failure.iter().flat_map(|failure| failure.lines()).map(|line| format!("  {line}"));
            let details: Vec<String> = match (&evidence.caught, evidence.verdict) {
                (Some(caught), _) => vec![format!("caught: {caught}")],
                (_, ProofVerdict::Unproven) => evidence.missed.iter().map(|it| format!("missed: {it}")).collect(),
                _ => std::iter::once(evidence.reason.clone()).chain(said).chain(tried(evidence)).collect(),
            };
            details.iter().take(MOST_LINES_SHOWN).try_for_each(|detail| writeln!(out, "  {}", printable(detail)))?;
            if evidence.verdict == ProofVerdict::Unproven && evidence.missed_count > MOST_LINES_SHOWN {
                writeln!(out, "  and {} more", evidence.missed_count - MOST_LINES_SHOWN)?;
            }
        }
        let Summary { tests, proven, unproven, inconclusive, remembered, runs, seconds } = self.summary;
        if tests == 0 {
            return writeln!(out, "There is no test to prove.");
        }
        write!(out, "\n{}: {proven} proven, {unproven} unproven, {inconclusive} inconclusive", counted(tests, "test"))?;
        writeln!(out, " ({remembered} remembered; {} in {seconds:.1} s)", counted(runs, "run"))
    }

    fn exit(&self) -> Exit {
        match () {
            () if self.summary.unproven > 0 => Exit::GateFailed,
            () if self.summary.inconclusive > 0 || self.is_incomplete => Exit::Incomplete,
            () => Exit::Done,
        }
    }
}
