//! The totals of a whole project, kept file by file, so that the next run judges only what a change can reach.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use utf_engine::{Census, Collects, Dialect, Library, Rule, Selection};

use super::CheckReport;
use super::baseline::{Baseline, Scope};
use super::report::Totals;
use crate::project::{Listing, Project, Survey, Testimony, consulting, hash_of};
use crate::{Context, Paging};

const ENTRY: &str = "digest";

#[derive(Default, Serialize, Deserialize)]
struct Digest {
    files: Vec<FileDigest>,
    /// The baseline's entries for files that hold no test.
    stray_entries: usize,
    testimony: Testimony,
}

#[derive(Serialize, Deserialize)]
struct FileDigest {
    path: String,
    is_collected: bool,
    totals: Totals,
    /// Hashes of the paths that its verdicts were drawn from, its own among them.
    consulted: Vec<u64>,
    /// See [`utf_engine::Contribution::ties`].
    ties: Vec<u64>,
    heritage: u64,
}

pub(super) struct Digester<'a> {
    pub context: &'a Context<'a>,
    /// It has a witness.
    pub project: &'a Project,
    pub selection: &'a Selection,
}

impl Digester<'_> {
    /// A report with no lists. Nothing where the project is in a state that only a plain check can judge.
    pub fn report(&self) -> Result<Option<CheckReport>> {
        let project = self.project;
        let listing = project.list(std::slice::from_ref(&project.root));
        let Some(cache) = project.cache().filter(|_| listing.unreadable.is_empty()) else { return Ok(None) };
        let (requirements, baseline) = (project.requirements(), Baseline::text(project)?);
        let ids: Vec<&str> = requirements.all().iter().map(|requirement| requirement.id.as_str()).collect();
        let rules: Vec<&Rule> = Rule::ALL.iter().filter(|rule| self.selection.has(**rule)).collect();
        let proofs = project.stored_proofs().fingerprint();
        let inputs = hash_of((&listing.files, ids, &baseline, rules, proofs, self.context.allowed));

        let updated =
            cache.load(ENTRY, inputs).map(|earlier| self.update(earlier, &listing.files, &baseline)).transpose()?;
        let Some(mut digest) =
            updated.flatten().map_or_else(|| self.afresh(listing, &baseline), |digest| Ok(Some(digest)))?
        else {
            return Ok(None);
        };
        if let Some(testimony) = project.witness.testimony(std::mem::take(&mut digest.testimony)) {
            digest.testimony = testimony;
            cache.store(ENTRY, inputs, &digest);
        }
        let mut report = CheckReport::new(self.context, &[], Paging::default(), Vec::new());
        report.expected_tests = true;
        digest.files.iter().for_each(|file| report.add_totals(&file.totals));
        report.add_totals(&Totals::default().with_stale_entries(digest.stray_entries));
        Ok(Some(report))
    }

    fn afresh(&self, listing: Listing, baseline: &str) -> Result<Option<Digest>> {
        let (project, baseline) = (self.project, Baseline::parse(self.project, baseline)?);
        let Survey { files, census, .. } = Survey::of_listed_project(project, listing, self.context.progress)?;
        let is_judged = |file: &str| files.binary_search_by(|known| known.as_str().cmp(file)).is_ok();
        if baseline.has_orphans() || !census.inherited_files().all(is_judged) {
            return Ok(None);
        }
        let (files, stray_entries) = self.judge(&files, &census, &baseline, std::slice::from_ref(&project.root));
        Ok(Some(Digest { files, stray_entries, testimony: Testimony::default() }))
    }

    /// Nothing if the change may have altered which files hold tests.
    fn update(&self, mut digest: Digest, listed: &[String], baseline: &str) -> Result<Option<Digest>> {
        let project = self.project;
        let Some(changed) = project.witness.changes_since(&digest.testimony) else { return Ok(None) };
        let changed: Vec<String> = changed.into_iter().map(|path| project.name_of(path)).collect();
        let keeps_its_part = |path: &String| {
            let was_collected = digest.files.iter().any(|file| file.is_collected && file.path == *path);
            let is_collected = || listed.binary_search(path).is_ok() && project.collects(path) != Collects::Nothing;
            Dialect::of_path(Path::new(path)).is_some() && was_collected == is_collected()
        };
        if changed.len() > digest.files.len() / 4 + 10 || !changed.iter().all(keeps_its_part) {
            return Ok(None);
        }
        let changed: FxHashSet<u64> = changed.iter().map(hash_of).collect();
        let is_reached = |file: &&FileDigest| file.consulted.iter().any(|path| changed.contains(path));

        let (mut census, mut ties) = (Census::default(), FxHashSet::default());
        for file in digest.files.iter().filter(is_reached) {
            let contribution = project.contribution(&file.path);
            if hash_of(contribution.inherited()) != file.heritage {
                return Ok(None);
            }
            ties.extend(contribution.ties(&file.path).chain(file.ties.iter().copied()));
        }
        if ties.is_empty() {
            return Ok(Some(digest));
        }
        // Files that are tied to a changed one are judged again, and those tied to them are needed for that.
        let tied = |ties: &FxHashSet<u64>| -> Vec<&FileDigest> {
            digest.files.iter().filter(|file| file.ties.iter().any(|tie| ties.contains(tie))).collect()
        };
        let again = tied(&ties);
        ties.extend(again.iter().flat_map(|file| &file.ties));
        tied(&ties).into_iter().for_each(|file| _ = census.set(&file.path, project.contribution(&file.path)));

        let again: Vec<String> = again.into_iter().map(|file| file.path.clone()).collect();
        let paths: Vec<PathBuf> = again.iter().map(|file| project.root.join(file)).collect();
        for file in self.judge(&again, &census, &Baseline::parse(project, baseline)?, &paths).0 {
            let at = digest.files.partition_point(|known| known.path < file.path);
            digest.files[at] = file;
        }
        Ok(Some(digest))
    }

    /// Also gives how many of the baseline's entries under `paths` are stale and belong to none of the files.
    fn judge(
        &self,
        files: &[String],
        census: &Census,
        baseline: &Baseline,
        paths: &[PathBuf],
    ) -> (Vec<FileDigest>, usize) {
        let (project, selection) = (self.project, self.selection);
        let judge = |path: &String| consulting(project, |library| project.judge_through(library, path, census));
        let (mut judged, consulted): (Vec<_>, Vec<_>) = files.par_iter().map(judge).unzip();
        judged.iter_mut().for_each(|file| file.judgement.apply(file.outline.as_deref(), selection));
        let mut stale = FxHashMap::<&str, usize>::default();
        for (test, ..) in baseline.stale(&judged, &Scope { project, paths, selection, is_diff: false }) {
            *stale.entry(&test.file).or_default() += 1;
        }
        let digest = |(mut file, consulted): (crate::project::Judged, FxHashSet<String>)| {
            baseline.waive(&mut file);
            let stale_entries = stale.remove(file.path.as_str()).unwrap_or(0);
            let contribution = census.contribution(&file.path);
            FileDigest {
                is_collected: project.collects(&file.path) != Collects::Nothing,
                totals: Totals::of(self.context, &file).with_stale_entries(stale_entries),
                consulted: consulted.iter().chain([&file.path]).map(hash_of).collect(),
                ties: contribution.ties(&file.path).collect(),
                heritage: hash_of(contribution.inherited()),
                path: file.path,
            }
        };
        let digests = judged.into_iter().zip(consulted).map(digest).collect();
        (digests, stale.values().sum())
    }
}
