//! Turns a finding's remedy into edits.

mod draft;
mod free_ids;
mod layout;

use utf_model::Edit;

pub use free_ids::FreeIds;
pub use layout::block_comment;

use crate::body::{Body, FileScope, Scope};
use crate::contract::{Block, Section};
use crate::discover::{Declaration, Source};
use crate::judge::{Judgement, Verdict};
use crate::outline::{File, Outline};
use crate::{Finding, Fix, Limit, Remedy};
use draft::Draft;

/// Makes the fixes for one file.
pub struct Mender<'a> {
    file: File<'a>,
    outline: &'a Outline,
    source: Source<'a>,
}

impl<'a> Mender<'a> {
    /// `outline` must be that of `file`.
    pub fn new(file: File<'a>, outline: &'a Outline) -> Result<Self, Limit> {
        Ok(Self { file, outline, source: file.parse(None)? })
    }

    /// The fixes on offer for each finding. Every new ID is a different one, so any of them may be applied together.
    pub fn fixes<'j>(
        &self,
        findings: impl IntoIterator<Item = (Option<&'j Verdict>, &'j Finding)>,
        ids: &mut FreeIds,
    ) -> Vec<Vec<Fix>> {
        let scope = FileScope::new(&self.source, self.file.path, &self.file.options.assertions);
        let stem = FreeIds::stem_for(self.outline);
        let mut next_id = || ids.take(&stem);
        let fixes = |(verdict, finding): (Option<&Verdict>, &Finding)| match (&finding.remedy, verdict) {
            (Remedy::Edits(fixes), _) => fixes.clone(),
            (Remedy::NextId { in_bulk }, _) => {
                let id = next_id();
                vec![Fix {
                    title: format!("Use the next free ID, {id}"),
                    edits: vec![Edit::replace(finding.span, id)],
                    in_bulk: *in_bulk,
                }]
            }
            (Remedy::DraftBlock | Remedy::DraftSections, Some(verdict)) => {
                self.drafted(&scope, verdict, &mut next_id).into_iter().collect()
            }
            _ => Vec::new(),
        };
        findings.into_iter().map(fixes).collect()
    }

    /// The edits of `--fix` and fix-all: comments only, and nothing in a waived test.
    pub fn bulk_fixes(&self, judgement: &Judgement, ids: &mut FreeIds) -> Vec<Fix> {
        let tests = judgement.tests.iter().filter(|verdict| !verdict.is_waived());
        let findings = tests.flat_map(|verdict| {
            // One draft fills all the sections that a block lacks.
            let mut is_drafted = false;
            let wanted = verdict.findings.iter().filter(move |finding| {
                finding.is_fixable_in_bulk()
                    && !(matches!(finding.remedy, Remedy::DraftSections) && std::mem::replace(&mut is_drafted, true))
            });
            wanted.map(move |finding| (Some(verdict), finding))
        });
        let mut fixes: Vec<Fix> = self.fixes(findings, ids).into_iter().flatten().collect();
        // Tests that share one named function share its block, and so its fixes.
        let mut edited = rustc_hash::FxHashSet::default();
        fixes.retain(|fix| fix.edits.first().is_some_and(|edit| edited.insert(edit.span)));
        fixes
    }

    fn drafted<'f>(
        &'f self,
        scope: &'f FileScope<'f>,
        verdict: &Verdict,
        next_id: &mut dyn FnMut() -> String,
    ) -> Option<Fix> {
        let (form, test) = (&self.source.form, &self.outline.tests[verdict.index]);
        // A provisional outline may number the tests of a broken file otherwise.
        let declarations = &self.source.found.tests;
        let is_it = |declaration: &&Declaration| declaration.name_span == test.name_span;
        let declaration = declarations.get(verdict.index).filter(is_it).or_else(|| declarations.iter().find(is_it))?;
        let draft = Draft::of(&Body::read(Scope::of_test(scope, declaration)), &self.outline.helpers, verdict.hollow);
        let Some(contract) = &test.contract else {
            let edit = layout::insert_block(form, declaration, &next_id(), &draft)?;
            return Some(Fix { title: "Insert a contract block".to_owned(), edits: vec![edit], in_bulk: true });
        };
        let block: Block = contract.block(form.text)?;
        let lacking =
            Section::ALL.into_iter().filter(|section| block.entry(*section).is_none_or(|entry| entry.value.is_empty()));
        let values: Vec<(Section, String)> = lacking
            .map(|section| (section, if section == Section::TestId { next_id() } else { draft.section(section) }))
            .collect();
        Some(Fix {
            title: "Add the missing sections".to_owned(),
            edits: layout::complete_block(form, &block, &values)?,
            in_bulk: true,
        })
    }
}

impl Finding {
    pub fn is_fixable_in_bulk(&self) -> bool {
        !self.waived
            && match &self.remedy {
                Remedy::None => false,
                Remedy::DraftBlock | Remedy::DraftSections => true,
                Remedy::NextId { in_bulk } => *in_bulk,
                Remedy::Edits(fixes) => fixes.iter().any(|fix| fix.in_bulk),
            }
    }
}

#[cfg(test)]
mod tests;
