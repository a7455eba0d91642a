//! From a run's cases to where each test stands.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;
use utf_model::{Case, TestOutcome};
use utf_store::{RunId, Standing, Store};

use super::{Bases, Entry, Ledger, requirement_hash};
use crate::change_times::ChangeTimes;
use crate::project::Memo;

/// How many tests have a standing that may surprise.
#[derive(Default)]
pub(crate) struct Recorded {
    pub stale: usize,
    pub failures_replaced: usize,
    pub still_failing: usize,
}

impl Ledger {
    /// Stores the cases, each with the position of its test and the time that it ran, and each test's new standing.
    pub(crate) fn record_results<'c>(
        &mut self,
        store: Store<'_>,
        run: RunId,
        cases: impl Iterator<Item = (&'c Case, Option<usize>, Timestamp)>,
        times: &ChangeTimes,
    ) -> Result<Recorded> {
        // For each test, its results and when the oldest of them came about.
        let mut results = BTreeMap::<usize, (Standing, Timestamp)>::new();
        for (case, position, time) in cases {
            store.add_case(run, position.and_then(|position| self.entries[position].row()), case)?;
            if let Some(position) = position {
                let (standing, oldest) = results.entry(position).or_insert_with(|| (Standing::default(), time));
                if self.entries[position].test().has_checked_nothing_in(case) {
                    let message = Some("all its subtests were skipped".to_owned());
                    standing.add(&Case { outcome: TestOutcome::Skipped, message, ..case.clone() });
                } else {
                    standing.add(case);
                }
                standing.written_at = standing.written_at.max(time.as_microsecond());
                *oldest = time.min(*oldest);
            }
        }

        let bases = Bases::new(&self.project);
        let last_changes = Memo::<String, Timestamp>::default();
        let with_basis = |(position, (standing, written_at)): (usize, (Standing, Timestamp))| {
            let entry: &Entry = &self.entries[position];
            let file = &entry.key.file;
            let code_changed = last_changes.get(file, || {
                bases.closure(file).files.iter().chain([file]).map(|file| times.of(file)).max().unwrap_or_default()
            });
            let cited =
                entry.test().requirements().iter().map(|cited| (cited.id.clone(), self.requirements.get(&cited.id)));
            let unchanged = cited.filter(|(_, requirement)| {
                requirement.is_none_or(|requirement| times.of(&requirement.place.file) <= written_at)
            });
            let requirements = unchanged.map(|(id, requirement)| (id, requirement_hash(requirement))).collect();
            let (basis, declaration) = (bases.of(entry), Some(Bases::of_declaration(&entry.outline, entry.test())));
            (
                position,
                basis,
                Standing {
                    basis: (code_changed <= written_at).then_some(basis),
                    declaration,
                    requirements,
                    ..standing
                },
            )
        };
        let updates: Vec<(usize, u64, Standing)> = results.into_par_iter().map(with_basis).collect();

        let mut recorded = Recorded::default();
        for (position, basis, standing) in updates {
            let entry = &mut self.entries[position];
            recorded.stale += usize::from(
                standing.basis.is_none() || standing.requirements.len() < entry.test().requirements().len(),
            );
            let (has_passed, was_failing) =
                (standing.outcome() == TestOutcome::Passed, entry.has_failed_on_todays_code());
            let standing = match entry.standing.take() {
                Some(earlier) => earlier.followed_by(standing),
                None => standing,
            };
            recorded.failures_replaced += usize::from(was_failing && standing.outcome() == TestOutcome::Passed);
            recorded.still_failing += usize::from(has_passed && standing.outcome().is_failure());
            entry.row().map(|row| store.put_standing(row, &standing)).transpose()?;
            entry.is_fresh = standing.basis == Some(basis);
            entry.standing = Some(standing);
        }
        Ok(recorded)
    }

    /// Makes the passes of these tests stale, since a failure may be theirs. Gives how many had a pass to lose.
    pub(crate) fn withdraw_passes(&mut self, store: Store<'_>, positions: BTreeSet<usize>) -> Result<usize> {
        let mut withdrawn = 0;
        for position in positions {
            let entry = &mut self.entries[position];
            let has_passed = entry.has_passed_on_todays_code();
            if let (true, Some(row), Some(standing)) = (has_passed, entry.row(), &mut entry.standing) {
                standing.basis = None;
                store.put_standing(row, standing)?;
                entry.is_fresh = false;
                withdrawn += 1;
            }
        }
        Ok(withdrawn)
    }
}
