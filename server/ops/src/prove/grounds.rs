//! The files that a verdict rests on, each with a hash of what it held when the project was copied.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use utf_engine::Library;
use utf_model::{Evidence, Proof};

use super::rig::Rig;
use super::trace::Trace;
use super::{Proofs, data};
use crate::affected::Names;
use crate::change_times::ChangeTimes;
use crate::ledger::Bases;
use crate::project::Memo;

pub struct Grounds<'a> {
    pub rig: &'a Rig<'a>,
    pub trace: &'a Trace,
    pub bases: &'a Bases<'a>,
    pub proofs: &'a Proofs<'a>,
    /// Of the project's data.
    pub names: Names<'a>,
    pub data_by_file: Memo<String, Arc<[String]>>,
}

impl Grounds<'_> {
    /// `files` are the sources that the test may reach.
    pub fn proof(&self, test: usize, evidence: Evidence, mut files: BTreeSet<String>) -> Proof {
        let Self { rig, trace, bases, .. } = self;
        let (entry, project) = (&rig.ledger.entries[test], &*rig.ledger.project);
        files.extend(trace.files_of(test).cloned());
        files.extend(bases.direct(&entry.key.file).iter().filter(|file| project.is_support(file)).cloned());
        files.remove(&entry.key.file);

        let users = || files.iter().chain([&entry.key.file]);
        let mut used: BTreeSet<String> = users().flat_map(|file| bases.direct(file).to_vec()).collect();
        let named = |file: &String| self.data_by_file.get(file, || data::named_by(file, &self.names, project).into());
        used.extend(users().chain(&used).flat_map(|file| named(file).to_vec()).collect::<Vec<_>>());
        used.extend(trace.opened_by(test).filter(|file| data::is_data(file) && project.has_file(file)).cloned());
        used.retain(|file| !files.contains(file) && *file != entry.key.file);
        Proof {
            evidence,
            declaration: Bases::of_declaration(&entry.outline, entry.test()),
            rests_on: files.into_iter().map(|file| self.with_hash(file)).collect(),
            imported: used.into_iter().map(|file| self.with_hash(file)).collect(),
            coverage: trace.coverage_of(test).filter(|covered| rig.armed.hash_of(&covered.file).is_some()).collect(),
        }
    }

    /// A file that was edited meanwhile gets a hash that it does not have.
    fn with_hash(&self, file: String) -> (String, u64) {
        let project = &*self.rig.ledger.project;
        let hash = self.rig.armed.hash_of(&file).unwrap_or_else(|| {
            let (hash, time) = (self.proofs.hash_of(project, &file), ChangeTimes::on_disk(&project.root).of(&file));
            if (self.rig.started_at..Timestamp::now()).contains(&time) { !hash } else { hash }
        });
        (file, hash)
    }
}
