//! What is said of the word under the pointer, in Markdown.

use std::sync::Arc;
use std::task::Poll;

use jiff::Timestamp;
use utf_engine::contract::{Grade, Scorecard, Section};
use utf_engine::words::counted;
use utf_engine::{Test, Verdict};
use utf_model::Span;

use super::annotations::gate;
use super::marks::{Meaning, has_block_at};
use super::traced::Traced;
use super::view::View;
use super::{Patience, Workspace};
use crate::ledger::Entry;
use crate::style::{markdown_text, printable};
use crate::trace::TracedTest;

const MOST_TESTS_LISTED: usize = 12;
const MOST_MESSAGE_LINES: usize = 8;
const STILL_READING: &str = "*The project is still being read.*";

/// Pending while the project is being read, and nothing where it is never read.
type Tracing = Poll<Option<Arc<Traced>>>;

struct TestSubject<'a> {
    view: &'a View,
    verdict: &'a Verdict,
    test: &'a Test,
    tracing: &'a Tracing,
}

/// From top to bottom.
const TEST_PARTS: [fn(&TestSubject<'_>) -> Option<String>; 4] = [heading, last_result, proof, sections];

impl Workspace {
    /// The word, and what there is to say of it.
    pub fn hover(&mut self, key: &str, cursor: Span, patience: Patience) -> Poll<Option<(Span, String)>> {
        let Some(view) = self.view(key) else { return Poll::Ready(None) };
        let mark = view.mark_at(cursor);
        let is_own_id = |test: &Test| mark.is_some_and(|mark| test.id() == Some(&view.text[mark.span.range()]));
        let pointed_at = view
            .tests()
            .find(|(_, test)| test.name_span.contains(cursor) || (has_block_at(test, cursor) && is_own_id(test)));
        let has_registry = view.project.registry_path().exists();
        let tracing = match (mark.map(|mark| mark.meaning), pointed_at) {
            (Some(Meaning::Label(section)), _) => {
                return Poll::Ready(mark.map(|mark| (mark.span, of_label(&view, section, cursor))));
            }
            (None, None) => return Poll::Ready(None),
            // The language's own server has the word on a test that utf knows nothing of.
            (_, Some((_, test))) if !has_registry && test.contract.is_none() && !view.project.is_set_up() => {
                return Poll::Ready(None);
            }
            (_, Some(_)) if !has_registry => Poll::Ready(None),
            _ => self.traced(key),
        };
        if tracing.is_pending() && patience == Patience::Wait {
            return Poll::Pending;
        }
        Poll::Ready(match (mark, pointed_at) {
            (_, Some((verdict, test))) => {
                let subject = TestSubject { view: &view, verdict, test, tracing: &tracing };
                let parts = TEST_PARTS.iter().map(|part| part(&subject));
                Some((mark.map_or(test.name_span, |mark| mark.span), paragraphs(parts)))
            }
            (Some(mark), None) if mark.meaning == Meaning::RequirementId => {
                Some((mark.span, of_requirement(&view, &view.text[mark.span.range()], &tracing)))
            }
            (mark, None) => {
                mark.and_then(|mark| Some((mark.span, of_other_test(&view.text[mark.span.range()], &tracing)?)))
            }
        })
    }
}

fn heading(TestSubject { verdict, test, .. }: &TestSubject<'_>) -> Option<String> {
    let name = test.id().map_or_else(|| code(&test.name), |id| format!("**{id}**"));
    let score = if test.contract.is_some() { format!("contract {}", test.score()) } else { "no contract".to_owned() };
    Some(format!("{name} · {score} · {}", gate(verdict)))
}

fn sections(TestSubject { view, test, .. }: &TestSubject<'_>) -> Option<String> {
    let card = scorecard(view, test)?;
    let rows = Section::ALL.map(|section| {
        let remark = shortfall(card.grade(section)).unwrap_or_default();
        format!("| {} | {} of {} | {remark} |", section.label(), card.earned(section), section.weight())
    });
    Some(format!("| Section | Score | |\n|---|---|---|\n{}", rows.join("\n")))
}

fn proof(TestSubject { view, test, .. }: &TestSubject<'_>) -> Option<String> {
    view.proof_of(test).map(|known| format!("Proof {}", markdown_text(&known.sentence())))
}

fn last_result(TestSubject { view, verdict, tracing, .. }: &TestSubject<'_>) -> Option<String> {
    let Poll::Ready(traced) = tracing else { return Some(STILL_READING.to_owned()) };
    if let Some(fault) = traced.as_ref().and_then(|traced| traced.history_fault.as_ref()) {
        return Some(format!("Last result: unknown, since {}", markdown_text(fault)));
    }
    let is_this = |entry: &&Entry| entry.verdict.index == verdict.index && entry.key.file == view.judged.path;
    let entry = traced.as_ref().and_then(|traced| traced.ledger.entries.iter().find(is_this));
    let Some((entry, standing)) = entry.and_then(|entry| Some((entry, entry.standing.as_ref()?))) else {
        return (traced.is_some() || !view.project.registry_path().exists()).then(|| "Last result: none".to_owned());
    };
    let is_fresh = entry.is_fresh
        && entry.test().requirements().iter().all(|cited| entry.ran_against(&cited.id, &view.files.requirements));
    let time = Timestamp::from_microsecond(standing.written_at).ok();
    let facts = [
        Some(format!("Last result: **{}**", standing.outcome().name())),
        (!is_fresh).then(|| "stale".to_owned()),
        standing.flaky.then(|| "flaky".to_owned()),
        (standing.cases.len() > 1).then(|| counted(standing.cases.len(), "case")),
        standing.seconds().map(|seconds| format!("{seconds:.3} s")),
        time.map(|time| time.strftime("%Y-%m-%d %H:%M UTC").to_string()),
    ];
    let message = standing.message().map(|message| {
        // Indented, since no text can end such a block early.
        let lines = message.split(['\r', '\n']).filter(|line| !line.is_empty()).take(MOST_MESSAGE_LINES);
        lines.map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
    });
    Some(paragraphs([Some(facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")), message]))
}

fn of_label(view: &View, section: Section, cursor: Span) -> String {
    let card = view.tests().find(|(_, test)| has_block_at(test, cursor)).and_then(|(_, test)| scorecard(view, test));
    let earned = card.map(|card| {
        let reason = shortfall(card.grade(section)).map_or_else(String::new, |lack| format!(", since it {lack}"));
        format!("Here it earns {} of {}{reason}.", card.earned(section), section.weight())
    });
    paragraphs([Some(format!("**{}**: {}.", section.title(), section.purpose())), earned])
}

fn of_requirement(view: &View, id: &str, tracing: &Tracing) -> String {
    let mut heading = format!("**{}**", markdown_text(id));
    let text = match view.files.requirements.get(id) {
        Some(defined) => format!("{} ({})", markdown_text(&defined.text), code(&defined.place.to_string())),
        None => "No requirement file defines it.".to_owned(),
    };
    let tests = match tracing {
        Poll::Pending => Some(STILL_READING.to_owned()),
        Poll::Ready(traced) => traced.as_ref().and_then(|traced| {
            let row = traced.row(id)?;
            heading += &format!(" · {}", traced.shown(row.status));
            let line = |test: &TracedTest| {
                format!("- {} · {}", introduction(&traced.ledger.entries[test.position]), traced.shown(test.status))
            };
            let more = row.test_count.checked_sub(MOST_TESTS_LISTED).filter(|more| *more > 0);
            let lines = row.tests.iter().take(MOST_TESTS_LISTED).map(line);
            let lines: Vec<String> = lines.chain(more.map(|more| format!("- and {more} more"))).collect();
            let list = if lines.is_empty() { "No test cites it.".to_owned() } else { lines.join("\n") };
            Some(paragraphs([Some(list), traced.history_fault.as_deref().map(markdown_text)]))
        }),
    };
    paragraphs([Some(heading), Some(text), tests])
}

/// A test that a block or a requirement mentions by its ID.
fn of_other_test(id: &str, tracing: &Tracing) -> Option<String> {
    let Poll::Ready(traced) = tracing else { return Some(STILL_READING.to_owned()) };
    let traced = traced.as_ref()?;
    let entry = traced.ledger.entries.iter().find(|entry| entry.test().id() == Some(id))?;
    let status = traced.shown(entry.status(&traced.ledger.requirements));
    Some(format!("{} · contract {} · {status}", introduction(entry), entry.test().score()))
}

fn introduction(entry: &Entry) -> String {
    let id = entry.test().id().map_or_else(String::new, |id| format!("{id} "));
    format!("{id}{} in {}", code(&entry.key.name), code(&format!("{}:{}", entry.key.file, entry.line())))
}

fn scorecard(view: &View, test: &Test) -> Option<Scorecard> {
    let block = test.contract.as_ref()?.block(&view.text)?;
    Some(Scorecard::new(&block, &view.project.settings.compiled.options.requirement_pattern))
}

fn shortfall(grade: &Grade) -> Option<String> {
    Some(markdown_text(match grade {
        Grade::Full => return None,
        Grade::Half(lack) | Grade::Rejected(lack) => lack,
        Grade::Absent => "is missing",
        Grade::Empty => "is empty",
        Grade::Misspelt => "has a misspelt label",
        Grade::Placeholder => "is a placeholder",
    }))
}

fn paragraphs(parts: impl IntoIterator<Item = Option<String>>) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}

fn code(text: &str) -> String {
    format!("`{}`", printable(text).replace('`', "'"))
}
