//! From an ID to where it is defined, and to where it is used.

use std::task::{Poll, ready};

use line_index::LineIndex;
use utf_engine::Requirement;
use utf_model::Span;

use super::marks::{Marker, Meaning};
use super::traced::Traced;
use super::{Location, Workspace};
use crate::ledger::Entry;
use crate::project::Project;
use crate::requirements::RequirementFiles;

/// Some places in one file.
pub struct Sites {
    pub location: Location,
    pub lines: LineIndex,
    pub spans: Vec<Span>,
}

impl Workspace {
    pub fn definition(&mut self, key: &str, cursor: Span) -> Poll<Vec<Sites>> {
        let Some(view) = self.view(key) else { return Poll::Ready(Vec::new()) };
        Poll::Ready(match view.id_at(cursor) {
            None => Vec::new(),
            Some((mark, id)) if mark.meaning == Meaning::RequirementId => {
                let defined = view.files.requirements.get(id);
                defined.and_then(|defined| self.site_of(&view.project, &view.files, defined)).into_iter().collect()
            }
            Some((_, id)) => ready!(self.traced(key)).map_or_else(Vec::new, |traced| {
                let holders = traced.ledger.entries.iter().filter(|entry| entry.test().id() == Some(id));
                self.sites_in_tests(&view.project, holders, |entry| Some(entry.test().name_span))
            }),
        })
    }

    /// The tests that cite a requirement, or all that mentions a test's ID.
    pub fn references(&mut self, key: &str, cursor: Span, with_definition: bool) -> Poll<Vec<Sites>> {
        let Some(view) = self.view(key) else { return Poll::Ready(Vec::new()) };
        let Some((mark, id)) = view.id_at(cursor) else { return Poll::Ready(Vec::new()) };
        let Some(traced) = ready!(self.traced(key)) else { return Poll::Ready(Vec::new()) };
        if mark.meaning == Meaning::TestId {
            return Poll::Ready(self.mentions(&traced, id, with_definition));
        }
        let defined = view.files.requirements.get(id).filter(|_| with_definition);
        let definition = defined.and_then(|defined| self.site_of(&view.project, &view.files, defined));
        let citation = |entry: &Entry| Some(entry.test().requirements().iter().find(|cited| cited.id == id)?.span);
        let citations = self.sites_in_tests(&view.project, traced.tests_citing(id), citation);
        Poll::Ready(definition.into_iter().chain(citations).collect())
    }

    /// Every place where an ID is written in a block or a requirement file. `with_own` takes in a test's own ID.
    pub(super) fn mentions(&self, traced: &Traced, id: &str, with_own: bool) -> Vec<Sites> {
        let (ledger, files) = (&traced.ledger, traced.ledger.project.requirement_files());
        let marker = Marker::new(&ledger.project, &files.requirements);
        let outlines = traced.files_with_blocks().into_iter().map(|outline| (&outline.path, Some(outline)));
        let sites = files.files.iter().map(|file| (&file.path, None)).chain(outlines).filter_map(|(path, outline)| {
            let text = ledger.project.text(path).ok().filter(|text| text.contains(id))?;
            let tests = || outline.into_iter().flat_map(|outline| &outline.tests);
            let marks = match outline {
                Some(_) => marker.in_blocks(&text, tests()),
                None => marker.in_requirement_file(path, &text),
            };
            let is_own =
                |span: Span| tests().filter_map(|test| test.contract.as_ref()?.id.as_ref()).any(|own| own.span == span);
            let is_wanted = |span: &Span| text[span.range()] == *id && (with_own || !is_own(*span));
            let spans: Vec<Span> = marks.into_iter().map(|mark| mark.span).filter(is_wanted).collect();
            Some(Sites { location: self.location(&ledger.project.root, path), lines: LineIndex::new(&text), spans })
        });
        sites.filter(|sites| !sites.spans.is_empty()).collect()
    }

    fn site_of(&self, project: &Project, files: &RequirementFiles, requirement: &Requirement) -> Option<Sites> {
        let file = files.files.iter().find(|file| file.path == requirement.place.file)?;
        let location = self.location(&project.root, &file.path);
        Some(Sites { location, lines: file.lines()?.clone(), spans: vec![requirement.span] })
    }

    fn sites_in_tests<'e>(
        &self,
        project: &Project,
        entries: impl Iterator<Item = &'e Entry>,
        span: impl Fn(&Entry) -> Option<Span>,
    ) -> Vec<Sites> {
        let entries: Vec<&Entry> = entries.collect();
        let of_file = |entries: &[&Entry]| Sites {
            location: self.location(&project.root, &entries[0].key.file),
            lines: entries[0].outline.lines.clone(),
            spans: entries.iter().filter_map(|entry| span(entry)).collect(),
        };
        entries.chunk_by(|a, b| a.key.file == b.key.file).map(of_file).collect()
    }
}
