//! Which generated tests cite each requirement.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::Requirement;
use utf_scaffold::Scaffold;

#[derive(Default)]
pub struct Matrix {
    pub rows: Vec<Row>,
    positions: FxHashMap<String, usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Row {
    pub requirement_id: String,
    pub test_ids: Vec<String>,
    /// covered, partially_covered while any of its tests is blocked, or not_covered.
    pub coverage_status: &'static str,
    pub risk_level: &'static str,
    pub gaps: Vec<String>,
}

impl Matrix {
    /// Each of these has a row even if no test cites it.
    pub fn promising(requirements: &[Requirement]) -> Self {
        let mut matrix = Self::default();
        requirements.iter().for_each(|requirement| _ = matrix.row(&requirement.id));
        matrix
    }

    pub fn add(&mut self, test: &Scaffold, is_ready: bool) {
        test.requirements.iter().for_each(|id| self.row(id).add(test, is_ready));
    }

    pub fn uncovered(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().filter(|row| row.test_ids.is_empty()).map(|row| row.requirement_id.as_str())
    }

    fn row(&mut self, id: &str) -> &mut Row {
        let at = *self.positions.entry(id.to_owned()).or_insert(self.rows.len());
        self.rows.extend((at == self.rows.len()).then(|| Row::empty(id)));
        &mut self.rows[at]
    }
}

impl Row {
    fn empty(id: &str) -> Self {
        Self {
            requirement_id: id.to_owned(),
            test_ids: Vec::new(),
            coverage_status: "not_covered",
            risk_level: "high",
            gaps: Vec::new(),
        }
    }

    fn add(&mut self, test: &Scaffold, is_ready: bool) {
        self.test_ids.push(test.id.clone());
        if !is_ready && self.gaps.is_empty() {
            self.gaps.push(format!("Not all of its tests are ready: the first blocked one is {}.", test.id));
        }
        (self.coverage_status, self.risk_level) =
            if self.gaps.is_empty() { ("covered", "low") } else { ("partially_covered", "medium") };
    }
}
