//! Gives a requirement or a test a new ID, in every block and requirement file. Code is never touched.

use std::task::{Poll, ready};

use anyhow::{Context, Result, bail, ensure};
use utf_engine::contract::is_test_id;
use utf_engine::hash_text;
use utf_model::Span;

use super::marks::{Mark, Marker, Meaning};
use super::traced::Traced;
use super::view::View;
use super::{Location, Sites, Workspace};
use crate::text_file::TextFile;

impl Workspace {
    /// The ID under the cursor.
    pub fn renamable(&mut self, key: &str, cursor: Span) -> Option<Span> {
        Some(self.view(key)?.id_at(cursor)?.0.span)
    }

    /// Where to write `new`, or why not to. No place at all if the cursor is on no ID.
    pub fn rename(&mut self, key: &str, cursor: Span, new: &str) -> Poll<Result<Vec<Sites>>> {
        let view = self.view(key);
        let Some((view, (mark, _))) = view.as_ref().and_then(|view| Some((view, view.id_at(cursor)?))) else {
            return Poll::Ready(Ok(Vec::new()));
        };
        let is_guest = self.documents[key].home.as_ref().is_none_or(|home| home.is_guest);
        let traced = ready!(self.traced(key)).filter(|_| !is_guest);
        let traced = traced.context("this file is in no indexed project, so the ID's other uses cannot be found");
        Poll::Ready(traced.and_then(|traced| self.sites_to_rename(key, view, &traced, mark, new)))
    }

    fn sites_to_rename(&self, key: &str, view: &View, traced: &Traced, mark: Mark, new: &str) -> Result<Vec<Sites>> {
        let old = &view.text[mark.span.range()];
        let holders = |id: &str| self.root_of(key).map_or(&[][..], |root| root.census().holders_of(id));
        if new == old {
            return Ok(Vec::new());
        }
        if mark.meaning == Meaning::RequirementId {
            check_requirement_id(view, traced, old, new)?;
        } else {
            ensure!(is_test_id(new), "`{new}` is no test ID: write one like TC-CART-001");
            if let Some(holder) = holders(new).first() {
                bail!("{new} is already the ID of the test at {holder}");
            }
            // Which of the twins a mention means is unknown, and renaming both would keep them twins.
            if holders(old).len() > 1 {
                let mut own_ids = view.tests().filter_map(|(_, test)| test.contract.as_ref()?.id.as_ref());
                ensure!(
                    own_ids.any(|id| id.span == mark.span),
                    "several tests have the ID {old}; rename it in one of them"
                );
                let (location, lines) = (Location::Open(key.to_owned()), self.documents[key].lines().clone());
                return Ok(vec![Sites { location, lines, spans: vec![mark.span] }]);
            }
        }
        check_nothing_is_missed(view, traced, old)?;
        let sites = self.mentions(traced, old, true);
        for Sites { location, .. } in &sites {
            let Location::OnDisk(path) = location else { continue };
            ensure!(
                TextFile::read(path)?.reads_alike_everywhere(),
                "open {} first: it is not valid UTF-8 or has a stray carriage return, so the edit could be misplaced",
                view.project.name_of(path)
            );
        }
        Ok(sites)
    }
}

fn check_requirement_id(view: &View, traced: &Traced, old: &str, new: &str) -> Result<()> {
    let pattern = &view.project.settings.compiled.options.requirement_pattern;
    ensure!(pattern.find(new) == [new], "`{new}` is no requirement ID: give {}", pattern.describe());
    // An ID that no file defines may be a slip for one that exists.
    if view.files.requirements.get(old).is_some() {
        if let Some(other) = view.files.requirements.get(new) {
            bail!("{new} is already defined at {}", other.place);
        }
        if let Some(test) = traced.tests_citing(new).next() {
            bail!("{} already cites {new}, and would come to verify this requirement", test.label());
        }
    }
    Ok(())
}

/// Half a rename is worse than none.
fn check_nothing_is_missed(view: &View, traced: &Traced, old: &str) -> Result<()> {
    let marker = Marker::new(&view.project, &view.files.requirements);
    for (file, reason) in &traced.ledger.unread {
        let text = view.project.text(file);
        let is_clear =
            text.is_ok_and(|text| marker.ids(&text, &text, |_| true).all(|id| text[id.span.range()] != *old));
        ensure!(is_clear, "{old} may be used in {file}, which must be mended first: {reason}");
    }
    for outline in traced.files_with_blocks() {
        let is_unchanged = view.project.text(&outline.path).is_ok_and(|text| hash_text(&text) == outline.text_hash);
        ensure!(is_unchanged, "{} has just changed on disk; try again", outline.path);
    }
    Ok(())
}
