//! The fixes that findings carry in JSON, for an agent to apply.

use line_index::LineIndex;
use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::{Census, Fix, FreeIds, Mender, Remedy, position};

use super::FindingRow;
use crate::Context;
use crate::project::{Judged, Project};

/// Drafts cost a second parse, so only this many findings of a page carry their fixes.
const MOST_WITH_FIXES: usize = 200;

#[derive(Serialize, JsonSchema)]
pub struct Offer {
    pub title: String,
    /// Positions are in the file as it was checked, so apply the last edit first.
    pub edits: Vec<Replacement>,
}

#[derive(Serialize, JsonSchema)]
pub struct Replacement {
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    pub text: String,
}

pub(super) fn attach(
    rows: &mut [FindingRow],
    judged: &[Judged],
    project: &Project,
    census: &Census,
    context: &Context<'_>,
) {
    let mut ids = FreeIds::after(census.ids());
    let first = rows.len().min(MOST_WITH_FIXES);
    for rows in rows[..first].chunk_by_mut(|a, b| a.file == b.file) {
        let Some(file) = judged.iter().find(|file| *context.shown(&file.path) == *rows[0].file) else { continue };
        let (Some(outline), Ok(text)) = (&file.outline, project.text(&file.path)) else { continue };
        let mut mendable: Vec<_> =
            file.judgement.all_findings().filter(|(_, finding)| !matches!(finding.remedy, Remedy::None)).collect();
        let mut drafted = Vec::new();
        let subjects = rows.iter_mut().filter_map(|row| {
            let at =
                mendable.iter().position(|(_, finding)| finding.rule == row.rule && Some(finding.span) == row.span)?;
            let subject = mendable.remove(at);
            // One draft fills all the sections that a block lacks.
            if matches!(subject.1.remedy, Remedy::DraftSections) {
                (!drafted.contains(&row.test_number)).then(|| drafted.push(row.test_number))?;
            }
            Some((row, subject))
        });
        let (rows, subjects): (Vec<_>, Vec<_>) = subjects.unzip();
        if rows.is_empty() || utf_engine::hash_text(&text) != outline.text_hash {
            continue;
        }
        let fixes = project.with_file(&file.path, &text, |file| {
            Mender::new(file, outline).map(|mender| mender.fixes(subjects, &mut ids)).unwrap_or_default()
        });
        for (row, fixes) in rows.into_iter().zip(fixes.unwrap_or_default()) {
            row.fixes = fixes.into_iter().map(|fix| Offer::of(fix, &outline.lines)).collect();
        }
    }
}

impl Offer {
    fn of(fix: Fix, lines: &LineIndex) -> Self {
        let edits = fix.edits.into_iter().map(|edit| {
            let ((line, column), (end_line, end_column)) =
                (position(lines, edit.span.start), position(lines, edit.span.end));
            Replacement { line, column, end_line, end_column, text: edit.text }
        });
        Self { title: fix.title, edits: edits.collect() }
    }
}
