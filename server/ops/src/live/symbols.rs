//! Tests and requirements by their IDs.

use std::task::Poll;

use line_index::LineIndex;
use utf_engine::words::excerpt;
use utf_engine::{Requirement, Test};
use utf_model::Span;

use super::root::Root;
use super::{Location, Patience, Workspace};

/// An editor asks again with every letter, so a longer list would only be slower.
const MOST_FOUND: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Test,
    Requirement,
}

pub struct Symbol {
    pub kind: SymbolKind,
    pub id: String,
    /// The test's name, or the start of the requirement's text.
    pub detail: String,
    pub whole: Span,
    /// Within `whole`: where the cursor goes.
    pub name: Span,
}

impl Symbol {
    fn of_test(test: &Test) -> Option<Self> {
        let (id, detail) = (test.id()?.to_owned(), test.name.clone());
        Some(Self { kind: SymbolKind::Test, id, detail, whole: test.span.cover(test.name_span), name: test.name_span })
    }

    fn of_requirement(Requirement { id, text, span, .. }: &Requirement) -> Self {
        Self { kind: SymbolKind::Requirement, id: id.clone(), detail: excerpt(text), whole: *span, name: *span }
    }
}

impl Workspace {
    pub fn symbols(&mut self, key: &str) -> Vec<Symbol> {
        let Some(view) = self.view(key) else { return Vec::new() };
        let tests = view.tests().filter_map(|(_, test)| Symbol::of_test(test));
        tests.chain(view.defined().map(Symbol::of_requirement)).collect()
    }

    /// Those of all projects whose ID holds the query's letters in order. `place` is given each with its file.
    pub fn search<T>(
        &mut self,
        query: &str,
        patience: Patience,
        place: impl Fn(Symbol, Location, &LineIndex) -> Option<T>,
    ) -> Poll<Vec<T>> {
        for folder in self.homes.set_up_roots() {
            let root = self.roots.entry(folder).or_insert_with_key(|folder| Root::new(folder, self.wake.clone()));
            root.set_indexed(true);
        }
        self.catch_up();
        let pending = self.roots.values_mut().map(Root::traced).filter(Poll::is_pending).count();
        if pending > 0 && patience == Patience::Wait {
            return Poll::Pending;
        }
        let mut found = Vec::new();
        for traced in self.roots.values().filter_map(|root| root.tracer.last.as_ref()) {
            let (ledger, files) = (&traced.ledger, traced.ledger.project.requirement_files());
            let tests = ledger.entries.iter().filter(|entry| entry.test().id().is_some_and(|id| fits(id, query)));
            let tests =
                tests.filter_map(|entry| Some((Symbol::of_test(entry.test())?, &entry.key.file, &entry.outline.lines)));
            let requirements = files.requirements.all().iter().filter(|defined| fits(&defined.id, query));
            let requirements = requirements.filter_map(|defined| {
                let file = files.files.iter().find(|file| file.path == defined.place.file)?;
                Some((Symbol::of_requirement(defined), &file.path, file.lines()?))
            });
            let symbols = requirements.chain(tests).take(MOST_FOUND - found.len());
            found.extend(
                symbols.filter_map(|(symbol, file, lines)| {
                    place(symbol, self.location(&ledger.project.root, file), lines)
                }),
            );
        }
        Poll::Ready(found)
    }
}

fn fits(id: &str, query: &str) -> bool {
    let mut letters = id.chars();
    query.trim().chars().all(|wanted| letters.any(|letter| letter.eq_ignore_ascii_case(&wanted)))
}
