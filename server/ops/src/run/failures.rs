//! `get_failures`: a run's failures, with those of one cause together.

use std::io::{self, Write};

use anyhow::Result;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_model::TestOutcome;
use utf_runner::{FailureKind, Problem, shortened};

use super::source::SourceContext;
use super::{CaseRecord, StoredRun};
use crate::style::{BAD, FAINT, STRONG, printable, visible};
use crate::{Context, Effect, Operation, Outcome, Page, Paging};

const MESSAGE_BYTES: usize = 500;
const VALUE_BYTES: usize = 200;
const PROBLEM_BYTES: usize = 3_000;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct GetFailures {
    /// Default: the latest.
    pub run_id: Option<String>,
    #[serde(flatten)]
    pub paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Failures {
    pub run_id: String,
    /// Of failed cases. Each item of `failures` is one cause.
    pub count: usize,
    pub failures: Vec<Cause>,
    /// What went wrong outside any test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<Problem>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Page>,
}

#[derive(Serialize, JsonSchema)]
pub struct Cause {
    #[serde(flatten)]
    pub first: CaseView,
    /// How many cases failed this way, if more than one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The others.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct CaseView {
    pub name: String,
    pub full_name: String,
    pub status: TestOutcome,
    /// In milliseconds.
    pub duration: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<FailureKind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_context: Option<SourceContext>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_id: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<String>,
    /// What its contract promises.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_outcome: Option<String>,
}

impl Operation for GetFailures {
    type Output = Failures;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Failures> {
        let run = StoredRun::find(self.run_id.as_deref(), context)?;
        let mut groups = by_cause(run.cases());
        let page = self.paging.cut(&mut groups);
        let cause = |group: Vec<&CaseRecord>| Cause {
            first: CaseView::of(group[0]).in_short(),
            count: Some(group.len()).filter(|count| *count > 1),
            also: group[1..]
                .iter()
                .take(self.paging.limit.unwrap_or(usize::MAX))
                .map(|case| case.full_name())
                .collect(),
        };
        let mut problems: Vec<Problem> = run.details.parts.iter().flat_map(|part| part.problems.clone()).collect();
        if let Some(limit) = self.paging.limit {
            problems.truncate(limit);
            problems.iter_mut().for_each(|problem| problem.message = both_ends(&problem.message));
        }
        let message = match () {
            () if run.summary.timed_out => Some("The run timed out, so some tests may not have run."),
            () if run.summary.failed > 0 || !problems.is_empty() => None,
            () if run.summary.passed == 0 => Some("No test ran."),
            () => Some("No test failed."),
        };
        let failures = groups.into_iter().map(cause).collect();
        Ok(Failures { count: run.summary.failed, failures, problems, message, page, run_id: run.summary.run_id })
    }
}

/// A build tool says what went wrong first or last.
fn both_ends(text: &str) -> String {
    if text.len() <= PROBLEM_BYTES {
        return text.to_owned();
    }
    let end = &text[text.ceil_char_boundary(text.len() - PROBLEM_BYTES / 2)..];
    format!("{}\n{end}", shortened(text, PROBLEM_BYTES / 2))
}

/// Failures have one cause if they say the same and arose at the same place. A missing module is one cause wherever
/// it is imported. The largest group comes first.
fn by_cause(cases: &[CaseRecord]) -> Vec<Vec<&CaseRecord>> {
    let (mut groups, mut places) = (Vec::<Vec<&CaseRecord>>::new(), FxHashMap::default());
    for (case, failure) in cases.iter().filter_map(|case| Some((case, case.failure.as_ref()?))) {
        let origin = case.source_context.as_ref().filter(|_| failure.kind != FailureKind::LoadError).map(|place| {
            place.source_file.as_ref().zip(place.source_line).unwrap_or((&place.test_file, place.test_line))
        });
        let place = *places.entry((failure.kind, &failure.message, origin)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(case);
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups
}

impl CaseView {
    pub(super) fn of(case: &CaseRecord) -> Self {
        let failure = case.failure.as_ref();
        Self {
            name: case.titles.last().or(case.file.as_ref()).cloned().unwrap_or_default(),
            full_name: case.full_name(),
            status: case.status,
            duration: case.seconds.map(|seconds| (seconds * 1000.0).round() as u64),
            kind: failure.map(|failure| failure.kind),
            failure_message: failure.map(|failure| failure.message.clone()),
            expected: failure.and_then(|failure| failure.expected.clone()),
            actual: failure.and_then(|failure| failure.actual.clone()),
            source_context: case.source_context.clone(),
            test_id: case.test_id.clone(),
            requirements: case.requirements.clone(),
            expected_outcome: case.expected_outcome.clone(),
        }
    }

    fn in_short(self) -> Self {
        let cut = |text: Option<String>, bytes| text.map(|text| shortened(&text, bytes));
        Self {
            failure_message: cut(self.failure_message, MESSAGE_BYTES),
            expected: cut(self.expected, VALUE_BYTES),
            actual: cut(self.actual, VALUE_BYTES),
            expected_outcome: cut(self.expected_outcome, MESSAGE_BYTES),
            ..self
        }
    }

    pub(super) fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        let style = if self.status.is_failure() { BAD } else { STRONG };
        writeln!(out, "{style}{}{style:#} {}", self.status.name(), printable(&self.full_name))?;
        self.failure_message.iter().try_for_each(|message| indented(message, out))?;
        let ids: Vec<&str> = self.test_id.iter().chain(&self.requirements).map(String::as_str).collect();
        let place = self.source_context.as_ref();
        let facts = [
            ("expected", self.expected.clone()),
            ("actual", self.actual.clone()),
            ("contract", Some(ids.join(", ")).filter(|ids| !ids.is_empty())),
            ("promised", self.expected_outcome.clone()),
            ("thrown at", place.and_then(|it| Some(format!("{}:{}", it.source_file.as_ref()?, it.source_line?)))),
            ("at", place.map(|place| format!("{}:{}", place.test_file, place.test_line))),
        ];
        for (label, value) in facts {
            value.iter().try_for_each(|value| writeln!(out, "  {FAINT}{label:9}{FAINT:#} {}", printable(value)))?;
        }
        place.iter().try_for_each(|place| indented(&place.code_snippet, out))
    }
}

pub(super) fn indented(text: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", textwrap::indent(&visible(text), "  "))
}

impl Outcome for Failures {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        for problem in &self.problems {
            writeln!(out, "{BAD}error{BAD:#}")?;
            indented(&problem.message, out)?;
            writeln!(out)?;
        }
        for cause in &self.failures {
            cause.first.render(out)?;
            cause.also.iter().try_for_each(|name| writeln!(out, "  {FAINT}also{FAINT:#}      {}", printable(name)))?;
            writeln!(out)?;
        }
        self.message.iter().try_for_each(|message| writeln!(out, "{message}"))
    }
}
