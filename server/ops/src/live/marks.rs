//! The words of a document that mean something to utf.

use utf_engine::contract::{Contract, RequirementPattern, Section, is_test_id};
use utf_engine::{Requirements, Test};
use utf_model::Span;

use super::Workspace;
use super::view::View;
use crate::project::Project;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Label(Section),
    TestId,
    RequirementId,
}

#[derive(Debug, Clone, Copy)]
pub struct Mark {
    pub span: Span,
    pub meaning: Meaning,
}

/// Finds the marks in a project's texts. They come in order, and none overlaps another.
pub(super) struct Marker<'a> {
    pattern: &'a RequirementPattern,
    defined: &'a Requirements,
}

impl<'a> Marker<'a> {
    pub fn new(project: &'a Project, defined: &'a Requirements) -> Self {
        Self { pattern: &project.settings.compiled.options.requirement_pattern, defined }
    }

    pub fn in_blocks<'t>(&self, text: &str, tests: impl Iterator<Item = &'t Test>) -> Vec<Mark> {
        let contracts = tests.filter_map(|test| test.contract.as_ref());
        in_order(contracts.flat_map(|contract| self.in_block(text, contract)).collect())
    }

    pub fn in_requirement_file(&self, path: &str, text: &str) -> Vec<Mark> {
        let mut marks: Vec<Mark> = self.ids(text, text, |_| true).collect();
        // A format's own punctuation can hide from a search of the text an ID that its reader sees.
        let definitions = self.defined.all().iter().filter(|defined| defined.place.file == path);
        let written = definitions.filter(|defined| text.get(defined.span.range()) == Some(&defined.id));
        marks.extend(written.map(|defined| Mark { span: defined.span, meaning: Meaning::RequirementId }));
        in_order(marks)
    }

    fn in_block(&self, text: &str, contract: &Contract) -> Vec<Mark> {
        // A project's pattern may also fit words of prose, such as "UTF-8".
        let is_meant =
            |id: &str| self.defined.get(id).is_some() || contract.requirements.iter().any(|cited| cited.id == id);
        let pieces = contract.pieces.iter().filter_map(|piece| text.get(piece.range()));
        let mut marks: Vec<Mark> = pieces.flat_map(|piece| self.ids(text, piece, is_meant)).collect();
        for (section, entry) in contract.block(text).iter().flat_map(|block| block.entries()) {
            // An ID in a rule line is its own label.
            if !entry.misspelt && !entry.lines.contains(&entry.label) {
                marks.push(Mark { span: entry.label, meaning: Meaning::Label(section) });
            }
        }
        marks
    }

    /// `part` is a slice of `text`.
    pub fn ids(&self, text: &str, part: &str, is_meant: impl Fn(&str) -> bool) -> impl Iterator<Item = Mark> {
        let words = part.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '_'));
        let tests = words.map(|word| word.trim_matches(['-', '_'])).filter(|word| is_test_id(word));
        let requirements = self.pattern.find(part).into_iter().filter(move |id| is_meant(id));
        let ids = tests.map(|id| (id, Meaning::TestId)).chain(requirements.map(|id| (id, Meaning::RequirementId)));
        ids.map(move |(id, meaning)| Mark { span: Span::of_slice(text, id), meaning })
    }
}

fn in_order(mut marks: Vec<Mark>) -> Vec<Mark> {
    marks.sort_by_key(|mark| mark.span.start);
    marks.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    marks
}

impl View {
    fn marks(&self, is_wanted: impl Fn(&Test) -> bool) -> Vec<Mark> {
        let marker = Marker::new(&self.project, &self.files.requirements);
        match self.outline() {
            Some(_) => marker.in_blocks(&self.text, self.tests().map(|(_, test)| test).filter(|test| is_wanted(test))),
            None => marker.in_requirement_file(&self.judged.path, &self.text),
        }
    }

    pub fn mark_at(&self, cursor: Span) -> Option<Mark> {
        self.marks(|test| has_block_at(test, cursor)).into_iter().find(|mark| mark.span.contains(cursor))
    }

    /// The ID under the cursor, with its text.
    pub fn id_at(&self, cursor: Span) -> Option<(Mark, &str)> {
        let mark = self.mark_at(cursor).filter(|mark| !matches!(mark.meaning, Meaning::Label(_)))?;
        Some((mark, &self.text[mark.span.range()]))
    }
}

pub(super) fn has_block_at(test: &Test, cursor: Span) -> bool {
    test.contract.iter().flat_map(|contract| &contract.pieces).any(|piece| piece.contains(cursor))
}

impl Workspace {
    /// The labels and IDs in a document's blocks, or the IDs in a requirement file.
    pub fn marks(&mut self, key: &str) -> Vec<Mark> {
        self.view(key).map(|view| view.marks(|_| true)).unwrap_or_default()
    }

    /// Where each block stands, in order.
    pub fn blocks(&mut self, key: &str) -> Vec<Span> {
        let Some(view) = self.view(key) else { return Vec::new() };
        let contracts = view.tests().filter_map(|(_, test)| test.contract.as_ref());
        let mut blocks: Vec<Span> =
            contracts.filter_map(|contract| contract.pieces.iter().copied().reduce(Span::cover)).collect();
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }
}
