//! `build_traceability`: the links between criteria and test cases in both directions, and the gate on them.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::{Context as _, Result, ensure};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;
use utf_design::package::{CASE_ID, Diagnostic, Fault, Members};
use utf_engine::Requirements;

use super::criteria::criterion;
use crate::style::printable;
use crate::trace::{Matrix, PlannedTest};
use crate::{Context, Effect, Exit, Operation, Outcome, Page, Paging};

/// A link says that a case cites a criterion, and nothing of whether it tests what the criterion means.
pub(super) const NOT_ASSESSED: &str = "not_assessed";

/// An ID, and those that it is linked to.
type Links = (String, Vec<String>);

#[derive(Deserialize, JsonSchema)]
pub struct BuildTraceability {
    /// IDs, or objects with id.
    criteria: Vec<Value>,
    /// Objects with id and covers_ac.
    test_cases: Vec<Value>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Traceability {
    /// There are criteria, some case cites each, no ID is repeated and no reference is unknown.
    pub coverage_ok: bool,
    pub coverage_percentage: f64,
    pub semantic_coverage: &'static str,
    pub total_ac: usize,
    pub covered_ac: usize,
    #[serde(serialize_with = "as_object")]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub ac_to_tc: Vec<Links>,
    /// Without the unknown references.
    #[serde(serialize_with = "as_object")]
    #[schemars(with = "BTreeMap<String, Vec<String>>")]
    pub tc_to_ac: Vec<Links>,
    pub uncovered_ac: Vec<String>,
    /// Those that cite no known criterion.
    pub unlinked_tc: Vec<String>,
    pub duplicate_ac_ids: Vec<String>,
    pub duplicate_tc_ids: Vec<String>,
    pub unknown_references: Vec<Reference>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub pages: BTreeMap<&'static str, Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reference {
    pub tc_id: String,
    pub ac_id: String,
}

fn as_object<S: Serializer>(links: &[Links], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(links.iter().map(|(id, others)| (id, others)))
}

impl Operation for BuildTraceability {
    type Output = Traceability;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Traceability> {
        let project = context.open_project()?;
        let criterion_id = |item: &Value| {
            let read = criterion(item, &project.settings.compiled.options.requirement_pattern)?;
            let id = if read.id.is_empty() && item.is_string() { read.description } else { read.id };
            ensure!(!id.is_empty(), "`id` is missing or empty");
            Ok(id)
        };
        let links = |item: &Value| {
            let members = Members::of(item)?;
            Ok((members.required(CASE_ID)?.join(" "), members.links()?))
        };
        let criteria = each(&self.criteria, "criterion", criterion_id)?;
        Ok(Traceability::of(&criteria, each(&self.test_cases, "test case", links)?, context).paged(self.paging))
    }
}

fn each<T>(items: &[Value], noun: &str, read: impl Fn(&Value) -> Result<T>) -> Result<Vec<T>> {
    items.iter().zip(1..).map(|(item, number)| read(item).with_context(|| format!("{noun} {number}"))).collect()
}

fn repeated<'a>(ids: impl Iterator<Item = &'a String>) -> Vec<String> {
    let (mut seen, mut told) = (FxHashSet::default(), FxHashSet::default());
    ids.filter(|id| !seen.insert(*id) && told.insert(*id)).cloned().collect()
}

impl Traceability {
    pub(super) fn of(criteria: &[String], cases: Vec<Links>, context: &Context<'_>) -> Self {
        let known: FxHashSet<&String> = criteria.iter().collect();
        let duplicate_tc_ids = repeated(cases.iter().map(|(id, _)| id));
        let (mut planned, mut unknown_references) = (Vec::<PlannedTest>::new(), Vec::new());
        let (mut positions, mut seen) = (BTreeMap::new(), FxHashSet::default());
        for (tc_id, cited) in &cases {
            // Cases that share an ID share an entry.
            let position = *positions.entry(tc_id).or_insert_with(|| {
                planned.push(PlannedTest { test_id: tc_id.clone(), requirement_ids: Vec::new(), gap: None });
                planned.len() - 1
            });
            for ac_id in cited.iter().filter(|ac_id| !ac_id.is_empty() && seen.insert((tc_id, *ac_id))) {
                match known.contains(ac_id) {
                    true => planned[position].requirement_ids.push(ac_id.clone()),
                    false => unknown_references.push(Reference { tc_id: tc_id.clone(), ac_id: ac_id.clone() }),
                }
            }
        }
        let wanted: Vec<&str> = criteria.iter().map(String::as_str).collect();
        let matrix = Matrix::of_planned(planned, &wanted, &Requirements::default(), context);
        let duplicate_ac_ids = repeated(criteria.iter());
        let is_sound = duplicate_ac_ids.is_empty() && duplicate_tc_ids.is_empty() && unknown_references.is_empty();
        let unlinked_tc = matrix.untraced_tests.iter().map(|test| test.test_id.clone()).collect();
        let tests = matrix.tests.into_iter().chain(matrix.untraced_tests);
        Self {
            coverage_ok: !matrix.blocks_release && is_sound,
            coverage_percentage: matrix.summary.coverage_percentage,
            semantic_coverage: NOT_ASSESSED,
            total_ac: matrix.summary.total_requirements,
            covered_ac: matrix.summary.covered,
            ac_to_tc: matrix.matrix.into_iter().map(|row| (row.requirement_id, row.test_ids)).collect(),
            tc_to_ac: tests.map(|test| (test.test_id, test.requirement_ids)).collect(),
            uncovered_ac: matrix.uncovered_requirements,
            unlinked_tc,
            duplicate_ac_ids,
            duplicate_tc_ids,
            unknown_references,
            pages: BTreeMap::new(),
        }
    }

    /// A repeated criterion is left to its reader, which knows the place.
    pub(super) fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let repeated = |id| Fault::DuplicateTestCase.saying(format!("more than one test case is {id}"));
        let unknown = |Reference { tc_id, ac_id }: &Reference| {
            Fault::UnknownReference.saying(format!("{tc_id} cites {ac_id}, which is not among the criteria"))
        };
        let uncovered = |id| Fault::UncoveredCriterion.saying(format!("no test case covers {id}"));
        let faults = self.duplicate_tc_ids.iter().map(repeated).chain(self.unknown_references.iter().map(unknown));
        faults.chain(self.uncovered_ac.iter().map(uncovered))
    }

    pub(super) fn paged(mut self, paging: Paging) -> Self {
        self.pages = Page::by_list([
            ("ac_to_tc", paging.cut(&mut self.ac_to_tc)),
            ("tc_to_ac", paging.cut(&mut self.tc_to_ac)),
            ("uncovered_ac", paging.cut(&mut self.uncovered_ac)),
            ("unlinked_tc", paging.cut(&mut self.unlinked_tc)),
            ("duplicate_ac_ids", paging.cut(&mut self.duplicate_ac_ids)),
            ("duplicate_tc_ids", paging.cut(&mut self.duplicate_tc_ids)),
            ("unknown_references", paging.cut(&mut self.unknown_references)),
        ]);
        self
    }
}

impl Outcome for Traceability {
    fn pages(&self) -> Option<&BTreeMap<&'static str, Page>> {
        Some(&self.pages)
    }

    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for (criterion, cases) in &self.ac_to_tc {
            let cases = if cases.is_empty() { "uncovered".to_owned() } else { cases.join(", ") };
            writeln!(out, "{}", printable(&format!("{criterion}  {cases}")))?;
        }
        let (covered, total) = (self.covered_ac, self.total_ac);
        writeln!(out, "\nCriteria linked to a test case: {covered} of {total}. Semantic coverage is not assessed.")
    }

    fn exit(&self) -> Exit {
        if self.coverage_ok { Exit::Done } else { Exit::Incomplete }
    }
}
