//! What is shown beside a test or a requirement without being asked for.

use utf_engine::words::{counted, listed};
use utf_engine::{Requirement, Test, Verdict};
use utf_model::{Span, TestKey};

use super::Workspace;
use super::errands::Errand;
use super::fixes::{is_draft, whole_lines};
use super::prove_test::PROVE;
use super::run_test::RUN;
use super::view::View;
use crate::ledger::Status;

/// A line above a test or a requirement.
pub struct Lens {
    /// The test's name, or the requirement's ID.
    pub span: Span,
    pub title: String,
    pub action: Option<Action>,
    pub test: Option<TestKey>,
}

/// What a click on a lens does to its test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Draft,
    Run,
    Prove,
    /// Cancels the errand that is under way.
    Stop,
}

impl Action {
    pub const ALL: [Action; 4] = [Self::Draft, Self::Run, Self::Prove, Self::Stop];

    pub fn name(self) -> &'static str {
        match self {
            Self::Draft => "draft",
            Self::Run => "run",
            Self::Prove => "prove",
            Self::Stop => "stop",
        }
    }

    /// An action that has one needs trust, can be stopped, and is a code action too.
    pub(super) fn errand(self) -> Option<Errand> {
        match self {
            Self::Run => Some(RUN),
            Self::Prove => Some(PROVE),
            Self::Draft | Self::Stop => None,
        }
    }
}

/// A few words at the end of a line.
pub struct Hint {
    pub offset: usize,
    pub label: String,
}

type TestLens = fn(&View, &Verdict, &Test) -> Option<(String, Option<Action>)>;

/// From left to right.
const TEST_LENSES: [TestLens; 5] = [score_lens, verdict_lens, draft_lens, run_lens, prove_lens];

fn score_lens(_: &View, verdict: &Verdict, test: &Test) -> Option<(String, Option<Action>)> {
    test.contract.as_ref().map(|_| (format!("Contract {} · {}", test.score(), gate(verdict)), None))
}

/// A project that has not opted in would get it on every test.
fn draft_lens(view: &View, verdict: &Verdict, test: &Test) -> Option<(String, Option<Action>)> {
    let title = if test.contract.is_some() { "Add the missing sections" } else { "Insert a contract block" };
    let is_lacking = verdict.findings.iter().any(|finding| is_draft(finding) && !finding.waived);
    (is_lacking && (test.contract.is_some() || view.project.is_set_up()))
        .then(|| (title.to_owned(), Some(Action::Draft)))
}

/// The language's own tools have the tests that utf knows nothing of.
fn run_lens(view: &View, _: &Verdict, test: &Test) -> Option<(String, Option<Action>)> {
    (test.contract.is_some() || view.project.is_set_up()).then(|| ("Run".to_owned(), Some(Action::Run)))
}

fn verdict_lens(view: &View, _: &Verdict, test: &Test) -> Option<(String, Option<Action>)> {
    view.proof_of(test).map(|known| (format!("Proof: {}", known.word()), None))
}

fn prove_lens(view: &View, verdict: &Verdict, test: &Test) -> Option<(String, Option<Action>)> {
    run_lens(view, verdict, test).map(|_| ("Prove".to_owned(), Some(Action::Prove)))
}

/// What `utf check` makes of a test.
pub(super) fn gate(verdict: &Verdict) -> String {
    let blocking = verdict.findings.iter().filter(|finding| finding.blocks && !finding.waived);
    let mut rules: Vec<&str> = blocking.map(|finding| finding.rule.name()).collect();
    rules.sort_unstable();
    rules.dedup();
    match rules.is_empty() {
        false => format!("blocked by {}", listed(rules, "and")),
        true if verdict.findings.iter().any(|finding| finding.leaves_unjudged()) => "its code is not judged".to_owned(),
        true if verdict.is_waived() => "waived".to_owned(),
        true => "accepted".to_owned(),
    }
}

impl Workspace {
    pub fn lenses(&mut self, key: &str) -> Vec<Lens> {
        let Some(view) = self.view(key) else { return Vec::new() };
        let summaries = self.summaries(key, &view).into_iter();
        let mut lenses: Vec<Lens> =
            summaries.map(|(span, title)| Lens { span, title, action: None, test: None }).collect();
        lenses.extend(view.tests().flat_map(|(verdict, test)| self.lenses_of(key, &view, verdict, test)));
        lenses
    }

    /// The errands for the test at the cursor, for editors that show no lenses.
    pub fn errands_at(&mut self, key: &str, cursor: Span) -> Vec<Lens> {
        let Some(view) = self.view(key) else { return Vec::new() };
        let line = whole_lines(&self.documents[key], Span::empty_at(cursor.start()));
        let touched = view.tests().filter(|(_, test)| test.span.touches(line));
        let nearest = touched.min_by_key(|(_, test)| (!test.span.touches(cursor), test.span.range().len()));
        let lenses = nearest.map(|(verdict, test)| self.lenses_of(key, &view, verdict, test)).unwrap_or_default();
        let retitled = |lens: Lens| match lens.action? {
            Action::Stop => Some(Lens { title: "Stop this test".to_owned(), ..lens }),
            action => Some(Lens { title: action.errand()?.title.to_owned(), ..lens }),
        };
        lenses.into_iter().filter_map(retitled).collect()
    }

    fn lenses_of(&self, key: &str, view: &View, verdict: &Verdict, test: &Test) -> Vec<Lens> {
        let may_execute = self.is_trusted && self.is_in_project(key);
        let own = view.outline().map(|outline| outline.key(test));
        let underway = self.underway.as_ref().filter(|it| it.document == key && Some(&it.test) == own.as_ref());
        let lens = |(title, action): (String, Option<Action>)| {
            let is_underway = underway.is_some_and(|underway| action == Some(underway.action));
            let (title, action) = if is_underway { ("Stop".to_owned(), Some(Action::Stop)) } else { (title, action) };
            Lens { span: test.name_span, title, action, test: own.clone() }
        };
        let offered = TEST_LENSES.iter().filter_map(|lens| lens(view, verdict, test));
        let allowed = offered.filter(|(_, action)| may_execute || action.and_then(Action::errand).is_none());
        let mut lenses: Vec<Lens> = allowed.map(lens).collect();
        // Editors cut a long line of lenses short, so those that can be clicked come first.
        lenses.sort_by_key(|lens| lens.action.is_none());
        lenses
    }

    pub fn hints(&mut self, key: &str) -> Vec<Hint> {
        let Some(view) = self.view(key) else { return Vec::new() };
        let scores = view.tests().filter(|(_, test)| test.contract.is_some()).map(|(verdict, test)| {
            (test.name_span, format!("{}{}", test.score(), if verdict.is_blocked() { " blocked" } else { "" }))
        });
        let hint = |(span, label)| {
            let line = whole_lines(&self.documents[key], span);
            Hint { offset: line.start() + view.text[line.range()].trim_end().len(), label }
        };
        scores.chain(self.summaries(key, &view)).map(hint).collect()
    }

    /// The requirements that a document defines and no test cites.
    pub fn uncovered(&self, key: &str) -> Vec<Requirement> {
        let home = self.documents.get(key).and_then(|document| document.home.as_ref()).filter(|home| !home.is_guest);
        let Some((home, root)) = home.zip(self.root_of(key)) else { return Vec::new() };
        let Some(traced) = root.tracer.last.as_ref().filter(|_| root.defines_requirements(&home.name)) else {
            return Vec::new();
        };
        let is_uncovered = |requirement: &&Requirement| {
            requirement.place.file == home.name
                && traced.row(&requirement.id).is_some_and(|row| row.status == Status::Uncovered)
        };
        root.project.requirement_files().requirements.all().iter().filter(is_uncovered).cloned().collect()
    }

    /// Of the requirements that a document defines. The last trace serves until the next, so that nothing flickers.
    fn summaries(&self, key: &str, view: &View) -> Vec<(Span, String)> {
        let Some(traced) = self.root_of(key).and_then(|root| root.tracer.last.as_ref()) else { return Vec::new() };
        let summary = |requirement: &Requirement| {
            let row = traced.row(&requirement.id)?;
            let words = match row.test_count {
                0 if row.probes.is_empty() => "no test".to_owned(),
                0 => format!("{} · {}", counted(row.probes.len(), "probe"), traced.shown(row.status)),
                count => format!("{} · {}", counted(count, "test"), traced.shown(row.status)),
            };
            Some((requirement.span, words))
        };
        view.defined().filter_map(summary).collect()
    }
}
