//! `--fix`: writes the bulk fixes into the files.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result, anyhow, ensure};
use rayon::prelude::*;
use utf_engine::{Census, FreeIds, Mender, Outline, hash_text};
use utf_model::Edit;

use crate::Context;
use crate::project::{Judged, Project};
use crate::text_file::TextFile;

/// Gives the number of fixes made. A file that cannot be fixed is left as it is, with a warning.
pub fn apply(project: &Project, judged: &[Judged], census: &Census, context: &Context<'_>) -> usize {
    // Files that draw on the same IDs take turns, so that the numbering is the same on every run.
    let mut by_stem = BTreeMap::<String, Vec<(&Judged, &Outline)>>::new();
    for file in
        judged.iter().filter(|file| file.judgement.all_findings().any(|(_, finding)| finding.is_fixable_in_bulk()))
    {
        if let Some(outline) = &file.outline {
            by_stem.entry(FreeIds::stem_for(outline)).or_default().push((file, outline));
        }
    }
    context.progress.stage("Fixing", by_stem.values().map(Vec::len).sum());
    let free_ids = FreeIds::after(census.ids());
    let fix_all = |files: &Vec<(&Judged, &Outline)>| {
        let mut ids = free_ids.clone();
        let fix = |(file, outline): &(&Judged, &Outline)| {
            context.progress.step();
            fix_file(project, file, outline, &mut ids).unwrap_or_else(|error| {
                context.progress.warn(&format!("{} was not fixed: {error:#}", context.shown(&file.path)));
                0
            })
        };
        files.iter().map(fix).sum::<usize>()
    };
    by_stem.par_iter().map(|(_, files)| fix_all(files)).sum()
}

fn fix_file(project: &Project, judged: &Judged, outline: &Outline, ids: &mut FreeIds) -> Result<usize> {
    let path = project.root.join(&judged.path);
    let original = TextFile::read(&path)?;
    ensure!(hash_text(&original.text) == outline.text_hash, "it changed while it was being checked");
    let (text, count) = fixed_text(project, judged, outline, &original.text, ids)?;
    if count > 0 {
        original.rewrite(&path, &text)?;
        project.forget(&judged.path);
    }
    Ok(count)
}

/// The text with its bulk fixes made, and how many those were.
pub(super) fn fixed_text(
    project: &Project,
    judged: &Judged,
    outline: &Outline,
    text: &str,
    ids: &mut FreeIds,
) -> Result<(String, usize)> {
    let fixes = project.with_file(&judged.path, text, |file| {
        Mender::new(file, outline).map(|mender| mender.bulk_fixes(&judged.judgement, ids))
    });
    let fixes = fixes.context("it is no source file")?.map_err(|limit| anyhow!("{limit}"))?;
    let text = Edit::apply(text, fixes.iter().flat_map(|fix| &fix.edits));
    ensure!(text.len() <= utf_engine::MAX_FILE_BYTES, "with its blocks {}", utf_engine::Limit::Size);
    Ok((text, fixes.len()))
}
