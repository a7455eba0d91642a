//! One row for each requirement.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::Requirements;

use super::TracedTest;
use crate::Context;
use crate::ledger::Status;
use crate::probe::Evidence;

#[derive(Serialize, JsonSchema)]
pub struct RequirementRow {
    pub requirement_id: String,
    pub status: Status,
    /// Absent if no requirement file defines it.
    pub text: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub test_ids: Vec<String>,
    pub test_count: usize,
    /// not_covered with no test, partially_covered with any gap, else covered.
    pub coverage_status: &'static str,
    /// high if uncovered or failing, medium with any gap, else low.
    pub risk_level: &'static str,
    /// What keeps its tests from verifying it; or, of tests that were given, the gaps that they admit.
    pub gaps: Vec<String>,
    /// What probes of a live service have shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<Evidence>,
    /// Each test with what it shows for this requirement.
    #[serde(skip)]
    pub tests: Vec<TracedTest>,
}

impl RequirementRow {
    pub(super) fn add(&mut self, test: TracedTest, gap: Option<String>) {
        self.weigh(test.status, gap);
        self.test_ids.push(test.test_id.clone());
        self.tests.push(test);
        self.test_count += 1;
    }

    pub(super) fn add_probe(&mut self, probe: &Evidence) {
        let gap = || format!("the probe {} is {}", probe.name, probe.status.words());
        self.weigh(probe.status, (probe.status != Status::Verified).then(gap));
        self.probes.push(probe.clone());
    }

    fn weigh(&mut self, status: Status, gap: Option<String>) {
        self.status = if self.status == Status::Uncovered { status } else { self.status.min(status) };
        self.gaps.extend(gap);
        (self.coverage_status, self.risk_level) = match self.status {
            Status::Failing => ("partially_covered", "high"),
            _ if self.gaps.is_empty() => ("covered", "low"),
            _ => ("partially_covered", "medium"),
        };
    }
}

pub(super) struct Rows<'a> {
    defined: &'a Requirements,
    context: &'a Context<'a>,
    rows: Vec<RequirementRow>,
    positions: FxHashMap<String, usize>,
}

impl<'a> Rows<'a> {
    pub fn new(defined: &'a Requirements, context: &'a Context<'a>) -> Self {
        Self { defined, context, rows: Vec::new(), positions: FxHashMap::default() }
    }

    /// In the order of their files and lines.
    pub fn add_defined(&mut self) {
        let mut defined: Vec<_> = self.defined.all().iter().collect();
        defined.sort_by_key(|requirement| &requirement.place);
        defined.into_iter().for_each(|requirement| _ = self.of(&requirement.id));
    }

    /// Adds the row if there is none.
    pub fn of(&mut self, id: &str) -> &mut RequirementRow {
        if let Some(position) = self.positions.get(id) {
            return &mut self.rows[*position];
        }
        let defined = self.defined.get(id);
        self.positions.insert(id.to_owned(), self.rows.len());
        self.rows.push_mut(RequirementRow {
            requirement_id: id.to_owned(),
            status: Status::Uncovered,
            text: defined.map(|requirement| requirement.text.clone()),
            file: defined.map(|requirement| self.context.shown(&requirement.place.file)),
            line: defined.map(|requirement| requirement.place.line),
            test_ids: Vec::new(),
            test_count: 0,
            coverage_status: "not_covered",
            risk_level: "high",
            gaps: Vec::new(),
            probes: Vec::new(),
            tests: Vec::new(),
        })
    }

    pub fn finish(self) -> Vec<RequirementRow> {
        self.rows
    }
}
