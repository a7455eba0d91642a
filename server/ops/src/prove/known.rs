//! The verdicts in the registry, and whether they still hold. Reading them creates and migrates nothing.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::{Collects, Library, Outline, Test, hash_text};
use utf_model::{Proof, ProofVerdict, TestKey};
use utf_store::Registry;

use super::data;
use crate::ledger::{Bases, Entry, Ledger};
use crate::project::{Memo, Project, hash_of};

#[derive(Default)]
pub(crate) struct Stored {
    proofs: BTreeMap<TestKey, Arc<Proof>>,
    /// The project's sources, which a contract may name.
    pub(super) sources: OnceLock<Vec<String>>,
}

impl Stored {
    /// A registry that cannot be read has no verdicts. The commands that need it say why.
    pub fn read(project: &Project) -> Self {
        let path = project.registry_path();
        let may_read = path.exists() && crate::operation::confine(&path, project.allowed.as_deref()).is_ok();
        let proofs = may_read.then(|| Registry::look_at(&path)?.read(|store| store.proofs())).and_then(Result::ok);
        let proofs = proofs.into_iter().flatten().map(|(key, proof)| (key, Arc::new(proof))).collect();
        Self { proofs, sources: OnceLock::new() }
    }

    /// Changes when any of them does.
    pub fn fingerprint(&self) -> u64 {
        hash_of(serde_json::to_vec(&Vec::from_iter(&self.proofs)).ok())
    }

    pub fn is_empty(&self) -> bool {
        self.proofs.is_empty()
    }
}

pub struct Proofs<'p> {
    pub(super) project: &'p Project,
    pub(super) stored: Arc<Stored>,
    hashes: Memo<String, u64>,
}

pub struct Known {
    pub proof: Arc<Proof>,
    /// Neither the test nor the code and data that it reaches have changed.
    pub is_fresh: bool,
}

impl Known {
    /// A verdict, or `stale`.
    pub fn word(&self) -> &'static str {
        if self.is_fresh { self.proof.evidence.verdict.name() } else { "stale" }
    }

    pub fn sentence(&self) -> String {
        let (verdict, reason) = (self.proof.evidence.verdict.name(), &self.proof.evidence.reason);
        match self.is_fresh {
            true => format!("{verdict}: {reason}"),
            false => format!("stale: it was {verdict} before the test or the code changed"),
        }
    }
}

impl<'p> Proofs<'p> {
    pub fn of(project: &'p Project) -> Self {
        Self { project, stored: project.stored_proofs(), hashes: Memo::default() }
    }

    pub fn of_entry(&self, entry: &Entry) -> Option<Known> {
        self.of_test(self.project, &entry.outline, entry.test())
    }

    /// `library` is some view of the project, and is asked about each file that the answer rests on.
    pub fn of_test(&self, library: &dyn Library, outline: &Outline, test: &Test) -> Option<Known> {
        let proof = self.stored.proofs.get(&outline.key(test))?.clone();
        let is_fresh = proof.declaration == Bases::of_declaration(outline, test)
            && proof.rests_on.iter().chain(&proof.imported).all(|(file, hash)| self.hash_of(library, file) == *hash);
        Some(Known { proof, is_fresh })
    }

    /// Of another test file, only the shared code can matter.
    pub(super) fn hash_of(&self, library: &dyn Library, file: &str) -> u64 {
        self.hashes.get(file, || match library.is_support(file) && self.project.collects(file) != Collects::Nothing {
            true => library.outline(file).map_or(0, |outline| outline.shared_code_hash),
            false if data::is_data(file) => data::hash(self.project, file),
            false => self.project.text(file).map_or(0, |text| hash_text(&text)),
        })
    }
}

/// How many of today's tests have each verdict.
#[derive(Default, Serialize, JsonSchema)]
pub struct ProofTotals {
    pub proven: usize,
    pub unproven: usize,
    pub inconclusive: usize,
    pub stale: usize,
    pub not_tried: usize,
    pub unproven_tests: Vec<String>,
}

impl ProofTotals {
    /// Nothing if no test has a verdict.
    pub fn of(ledger: &Ledger) -> Option<Self> {
        let (proofs, mut totals) = (Proofs::of(&ledger.project), Self::default());
        for entry in &ledger.entries {
            match proofs.of_entry(entry).map(|known| known.is_fresh.then_some(known.proof.evidence.verdict)) {
                None => totals.not_tried += 1,
                Some(None) => totals.stale += 1,
                Some(Some(ProofVerdict::Proven)) => totals.proven += 1,
                Some(Some(ProofVerdict::Inconclusive)) => totals.inconclusive += 1,
                Some(Some(ProofVerdict::Unproven)) => totals.unproven_tests.push(entry.label()),
            }
        }
        totals.unproven = totals.unproven_tests.len();
        (totals.not_tried < ledger.entries.len()).then_some(totals)
    }

    pub fn sentence(&self) -> String {
        let Self { proven, unproven, inconclusive, stale, not_tried, .. } = self;
        format!(
            "{proven} proven, {unproven} unproven, {inconclusive} inconclusive, {stale} stale, {not_tried} not tried."
        )
    }
}
