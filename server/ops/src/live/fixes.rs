//! The fixes on offer in a document.

use std::task::Poll;

use utf_engine::{Finding, Fix, FreeIds, Mender, Outline, Remedy, Verdict};
use utf_model::{Edit, Span};

use super::root::{Completeness, Root};
use super::{Document, Workspace};
use crate::project::Judged;

pub struct QuickFix {
    pub fix: Fix,
    /// The findings that it mends.
    pub mends: Vec<Finding>,
    /// It is the one to apply without asking.
    pub is_preferred: bool,
}

/// A finding with the test that it is about.
type Subject<'a> = (Option<&'a Verdict>, &'a Finding);

impl Workspace {
    /// The fixes for the lines of `selection`, waived findings included, the most fitting first. It is pending while
    /// one of them needs a new ID and the index is not ready.
    pub fn quick_fixes(&mut self, key: &str, selection: Span) -> Poll<Vec<QuickFix>> {
        let Some(Judged { outline: Some(outline), judgement, .. }) = self.judge(key) else { return nothing() };
        let lines = whole_lines(&self.documents[key], selection);
        let is_near = |(verdict, finding): &Subject<'_>| match (&finding.remedy, verdict) {
            (Remedy::None, _) => false,
            (_, Some(verdict)) if is_draft(finding) => outline.tests[verdict.index].span.touches(lines),
            _ => finding.span.touches(lines),
        };
        let mut near: Vec<Subject<'_>> = judgement.all_findings().filter(is_near).collect();
        near.sort_by_key(|(_, finding)| (!finding.span.touches(selection), is_draft(finding), finding.waived));
        match self.completeness(key) {
            Completeness::NotYet if near.iter().any(|subject| needs_id(&outline, *subject)) => return Poll::Pending,
            Completeness::Never => near.retain(|subject| !needs_id(&outline, *subject)),
            _ => {}
        }
        let groups = by_remedy(near);
        if groups.is_empty() {
            return nothing();
        }
        let fixes = self.mend(key, &outline, |mender, ids| mender.fixes(groups.iter().map(|group| group[0]), ids));

        let names_tests = groups.iter().filter(|group| is_draft(group[0].1)).count() > 1;
        let mut offers = Vec::<QuickFix>::new();
        for (group, fixes) in groups.iter().zip(fixes) {
            let ((verdict, finding), has_no_rival) = (group[0], fixes.len() == 1);
            for mut fix in fixes {
                // Tests that share one named function share its block, and so its fixes.
                if offers.iter().any(|offer| is_same(&offer.fix, &fix, finding)) {
                    continue;
                }
                if let Some(verdict) = verdict.filter(|_| names_tests && is_draft(finding)) {
                    fix.title = format!("{} in `{}`", fix.title, outline.tests[verdict.index].name);
                }
                let mends = group.iter().map(|(_, finding)| Finding::clone(finding)).collect();
                offers.push(QuickFix { fix, mends, is_preferred: offers.is_empty() && has_no_rival });
            }
        }
        Poll::Ready(offers)
    }

    /// The edits that `utf check --fix` would make. It is pending as [`Self::quick_fixes`] is.
    pub fn fix_all(&mut self, key: &str) -> Poll<Vec<Edit>> {
        let Some(Judged { outline: Some(outline), judgement, .. }) = self.judge(key) else { return nothing() };
        let fixable: Vec<_> = judgement.all_findings().filter(|(_, finding)| finding.is_fixable_in_bulk()).collect();
        match (self.completeness(key), fixable.iter().any(|subject| needs_id(&outline, *subject))) {
            _ if fixable.is_empty() => nothing(),
            (Completeness::NotYet, true) => Poll::Pending,
            (Completeness::Never, true) => nothing(),
            _ => {
                let fixes = self.mend(key, &outline, |mender, ids| mender.bulk_fixes(&judgement, ids));
                Poll::Ready(fixes.into_iter().flat_map(|fix| fix.edits).collect())
            }
        }
    }

    /// Keeps the IDs in `edits` from other documents until this one changes. An editor that saves several files
    /// asks for the fixes of all before it applies any.
    pub fn promise_ids(&mut self, key: &str, edits: &[Edit]) {
        let Some(document) = self.documents.get_mut(key) else { return };
        let is_gap = |letter: char| !letter.is_ascii_alphanumeric() && letter != '-';
        let words = edits.iter().flat_map(|edit| edit.text.split(is_gap));
        document.promised_ids = words.filter(|word| word.starts_with("TC-")).map(str::to_owned).collect();
    }

    /// The edits that give a test its block, or the sections that it lacks. `name` is where its name stands.
    pub fn draft(&mut self, key: &str, name: Span) -> Poll<Vec<Edit>> {
        let is_wanted = |offer: &QuickFix| offer.mends.iter().any(is_draft);
        let offers = self.quick_fixes(key, name);
        offers.map(|offers| offers.into_iter().find(is_wanted).map(|offer| offer.fix.edits).unwrap_or_default())
    }

    pub(super) fn completeness(&self, key: &str) -> Completeness {
        self.root_of(key).map_or(Completeness::Never, |root| root.completeness())
    }

    fn mend<T>(&self, key: &str, outline: &Outline, work: impl FnOnce(&Mender<'_>, &mut FreeIds) -> Vec<T>) -> Vec<T> {
        let Some(root) = self.root_of(key) else { return Vec::new() };
        let mut ids = self.free_ids(key, root, outline);
        let made = root.project.with_file(&outline.path, self.documents[key].text(), |file| {
            Mender::new(file, outline).map(|mender| work(&mender, &mut ids)).ok()
        });
        made.flatten().unwrap_or_default()
    }

    pub(super) fn free_ids(&self, key: &str, root: &Root, outline: &Outline) -> FreeIds {
        let neighbours = self.documents.iter().filter(|(other, document)| {
            *other != key && document.home.as_ref().is_some_and(|home| home.root == root.project.root)
        });
        let promised = neighbours.flat_map(|(_, document)| &document.promised_ids).map(String::as_str);
        let own = outline.tests.iter().filter_map(|test| test.id());
        FreeIds::after(root.census().ids().chain(own).chain(promised))
    }
}

fn nothing<T>() -> Poll<Vec<T>> {
    Poll::Ready(Vec::new())
}

pub(super) fn is_draft(finding: &Finding) -> bool {
    matches!(finding.remedy, Remedy::DraftBlock | Remedy::DraftSections)
}

fn needs_id(outline: &Outline, (verdict, finding): Subject<'_>) -> bool {
    let lacks_id = verdict.is_some_and(|verdict| outline.tests[verdict.index].id().is_none());
    matches!(finding.remedy, Remedy::NextId { .. }) || (is_draft(finding) && lacks_id)
}

/// One draft mends all that a test's block lacks. Any other finding is a group of its own.
fn by_remedy(subjects: Vec<Subject<'_>>) -> Vec<Vec<Subject<'_>>> {
    let drafted_test = |(verdict, finding): Subject<'_>| verdict.filter(|_| is_draft(finding)).map(|test| test.index);
    let mut groups = Vec::<Vec<Subject<'_>>>::new();
    for subject in subjects {
        let test = drafted_test(subject);
        match groups.iter_mut().find(|group| test.is_some() && drafted_test(group[0]) == test) {
            Some(group) => group.push(subject),
            None => groups.push(vec![subject]),
        }
    }
    groups
}

/// Fixes that are made on request differ in their new IDs even when they are the same fix.
fn is_same(earlier: &Fix, fix: &Fix, finding: &Finding) -> bool {
    match finding.remedy {
        Remedy::Edits(_) => earlier.edits == fix.edits,
        _ => earlier.edits.iter().map(|edit| edit.span).eq(fix.edits.iter().map(|edit| edit.span)),
    }
}

/// Without the last line's break, so that it does not touch the line below.
pub(super) fn whole_lines(document: &Document, span: Span) -> Span {
    let text = document.text();
    let start = text[..span.start()].rfind('\n').map_or(0, |newline| newline + 1);
    Span::new(start, text[span.end()..].find('\n').map_or(text.len(), |newline| span.end() + newline))
}
