//! What a check gives back.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_engine::{Finding, Rule, position};
use utf_model::{Severity, Span};

use super::{BASELINE_FILE, CheckFormat};
use crate::project::Judged;
use crate::{Context, Exit, Outcome, Page, Paging};

#[derive(Serialize, JsonSchema)]
pub struct CheckReport {
    pub summary: Summary,
    pub tests: Vec<TestRow>,
    /// Without the waived ones.
    pub findings: Vec<FindingRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests_page: Option<Page>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub findings_page: Option<Page>,
    /// Why files that were named gave no test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buffer: Option<super::buffer::BufferReport>,
    /// Folders were given, so finding no test is not a pass.
    #[serde(skip)]
    pub(super) expected_tests: bool,
    #[serde(skip)]
    pub(super) counts: Counts,
    #[serde(skip)]
    pub(super) working_dir: PathBuf,
}

/// Each test is passed, blocked, waived or unjudged.
#[derive(Default, Serialize, JsonSchema)]
pub struct Summary {
    /// The files that hold a test.
    pub files: usize,
    pub tests: usize,
    pub passed: usize,
    pub blocked: usize,
    /// The tests that pass only because a comment or the baseline excuses them.
    pub waived: usize,
    /// The tests whose code could not be parsed, and that nothing else blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unjudged: Option<usize>,
    /// How many fixes `--fix` made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<usize>,
    /// How many entries the baseline has, after it was written.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline_entries: Option<usize>,
}

/// Totals for the closing lines, over all pages.
#[derive(Default)]
pub(super) struct Counts {
    pub by_rule: std::collections::BTreeMap<Rule, usize>,
    pub hollow: usize,
    pub fixable: usize,
    pub unjudged: usize,
}

/// All that a report counts, in a form that can be stored and added up.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Totals {
    /// As [`CheckReport::counters`] gives them.
    counters: [usize; 8],
    unjudged_tests: usize,
    by_rule: Vec<(Rule, usize)>,
}

impl Totals {
    pub fn of(context: &Context<'_>, file: &Judged) -> Self {
        let mut report = CheckReport::new(context, std::slice::from_ref(file), Paging::default(), Vec::new());
        Self {
            counters: report.counters().map(|counter| *counter),
            unjudged_tests: report.summary.unjudged.unwrap_or(0),
            by_rule: report.counts.by_rule.into_iter().collect(),
        }
    }

    pub fn with_stale_entries(mut self, count: usize) -> Self {
        self.by_rule.extend((count > 0).then_some((Rule::StaleBaseline, count)));
        self
    }
}

#[derive(Serialize, JsonSchema)]
pub struct TestRow {
    pub file: Arc<str>,
    /// Where its name stands, from 1.
    pub line: u32,
    pub suite: Vec<String>,
    pub name: String,
    pub id: Option<String>,
    pub score: f64,
    pub hollow: bool,
    pub blocked: bool,
    #[serde(skip)]
    pub(super) waived: bool,
    /// Its place among all the tests, which paging does not change.
    #[serde(skip)]
    pub(super) number: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct FindingRow {
    pub rule: Rule,
    pub severity: Severity,
    pub file: Arc<str>,
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    pub message: String,
    pub end_line: u32,
    pub end_column: u32,
    /// Whether it fails the gate.
    pub blocks: bool,
    /// The name of the test that it is about.
    pub test: Option<String>,
    /// Ways to mend it, of which one may be applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fixes: Vec<super::offers::Offer>,
    #[serde(skip)]
    pub(super) test_number: Option<usize>,
    /// Absent where there is no source to show.
    #[serde(skip)]
    pub(super) span: Option<Span>,
    #[serde(skip)]
    pub(super) is_fixable: bool,
}

impl CheckReport {
    pub(super) fn new(
        context: &Context<'_>,
        judged: &[Judged],
        paging: Paging,
        stale_entries: Vec<(u32, Finding)>,
    ) -> Self {
        let mut report = Self {
            summary: Summary::default(),
            tests: Vec::new(),
            findings: Vec::new(),
            tests_page: None,
            findings_page: None,
            notes: Vec::new(),
            buffer: None,
            expected_tests: false,
            counts: Counts::default(),
            working_dir: context.working_dir.clone(),
        };
        for file in judged {
            report.add_file(file, context.shown(&file.path).into());
        }
        let baseline_file: Arc<str> = context.shown(BASELINE_FILE).into();
        for (line, finding) in stale_entries {
            let row = report.row(&finding, &baseline_file);
            report.findings.push(FindingRow { line, end_line: line, ..row });
        }
        report.tests_page = paging.cut(&mut report.tests);
        report.findings_page = paging.cut(&mut report.findings);
        report
    }

    fn counters(&mut self) -> [&mut usize; 8] {
        let Summary { files, tests, passed, blocked, waived, .. } = &mut self.summary;
        let Counts { hollow, fixable, unjudged, .. } = &mut self.counts;
        [files, tests, passed, blocked, waived, hollow, fixable, unjudged]
    }

    pub(super) fn add_totals(&mut self, totals: &Totals) {
        self.counters().into_iter().zip(totals.counters).for_each(|(counter, count)| *counter += count);
        if totals.unjudged_tests > 0 {
            *self.summary.unjudged.get_or_insert(0) += totals.unjudged_tests;
        }
        totals.by_rule.iter().for_each(|(rule, count)| *self.counts.by_rule.entry(*rule).or_default() += count);
    }

    fn add_file(&mut self, judged: &Judged, file: Arc<str>) {
        let first_finding = self.findings.len();
        let add_findings = |report: &mut Self, findings: &[Finding], test: Option<(usize, &str)>| {
            for finding in findings.iter().filter(|finding| !finding.waived) {
                let mut row = FindingRow {
                    test_number: test.map(|(number, _)| number),
                    test: test.map(|(_, name)| name.to_owned()),
                    ..report.row(finding, &file)
                };
                if let Some(lines) = judged.lines().filter(|_| finding.rule != Rule::DeletedTest) {
                    (row.line, row.column) = position(lines, finding.span.start);
                    (row.end_line, row.end_column) = position(lines, finding.span.end);
                    row.span = Some(finding.span);
                }
                report.findings.push(row);
            }
        };
        add_findings(self, &judged.judgement.findings, None);
        for (outline, verdict) in judged
            .outline
            .iter()
            .flat_map(|outline| judged.judgement.tests.iter().map(move |verdict| (outline, verdict)))
        {
            let test = &outline.tests[verdict.index];
            let row = TestRow {
                file: file.clone(),
                line: position(&outline.lines, test.name_span.start).0,
                suite: outline.suite_names(test),
                name: test.name.clone(),
                id: test.id().map(str::to_owned),
                score: test.score().fraction(),
                hollow: verdict.hollow,
                blocked: verdict.is_blocked(),
                waived: verdict.is_waived(),
                number: self.tests.len(),
            };
            add_findings(self, &verdict.findings, Some((row.number, &test.name)));
            self.summary.tests += 1;
            *match () {
                () if row.blocked => &mut self.summary.blocked,
                () if verdict.findings.iter().any(Finding::leaves_unjudged) => self.summary.unjudged.get_or_insert(0),
                () if row.waived => &mut self.summary.waived,
                () => &mut self.summary.passed,
            } += 1;
            self.counts.hollow += usize::from(row.hollow);
            self.tests.push(row);
        }
        self.summary.files += usize::from(!judged.judgement.tests.is_empty());
        self.findings[first_finding..].sort_by_key(|row| (row.line, row.column));
    }

    /// Counts a finding, and gives its row at the top of the file.
    fn row(&mut self, finding: &Finding, file: &Arc<str>) -> FindingRow {
        *self.counts.by_rule.entry(finding.rule).or_default() += 1;
        self.counts.fixable += usize::from(finding.is_fixable_in_bulk());
        self.counts.unjudged += usize::from(finding.leaves_unjudged());
        FindingRow {
            rule: finding.rule,
            severity: finding.severity,
            file: file.clone(),
            line: 1,
            column: 1,
            message: finding.message.clone(),
            end_line: 1,
            end_column: 1,
            blocks: finding.blocks,
            test: None,
            fixes: Vec::new(),
            test_number: None,
            span: None,
            is_fixable: finding.is_fixable_in_bulk(),
        }
    }
}

impl Outcome for CheckReport {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        self.render_as(CheckFormat::Text, out)
    }

    fn exit(&self) -> Exit {
        match self.summary {
            Summary { blocked: 1.., .. } => Exit::GateFailed,
            Summary { tests, .. } if self.counts.unjudged > 0 || (tests == 0 && self.expected_tests) => {
                Exit::Incomplete
            }
            _ => Exit::Done,
        }
    }
}
