//! Which stored test each of today's tests is.

use utf_model::{Pairing, TestKey};
use utf_store::StoredTest;

use super::{Entry, Ledger};

/// Gives each entry's stored test, in order, and those that are left over.
pub fn pair(ledger: &Ledger, mut stored: Vec<StoredTest>) -> (Vec<Option<StoredTest>>, Vec<StoredTest>) {
    // Where several would do, the one that was in use most lately is meant.
    stored.sort_by_key(|test| test.retired_at.map(std::cmp::Reverse));
    let holders = |id: &str| ledger.census.holders_of(id).len();
    // A test whose ID is now on another one has handed its history on, wherever that one is.
    let is_free = |old: &StoredTest| old.facts.id.as_deref().is_none_or(|id| holders(id) != 1);
    let file_name = |key: &TestKey| key.file.rsplit('/').next().unwrap_or_default().to_owned();

    let mut pairing = Pairing::new(&stored, &ledger.entries);
    pairing.by(
        |old| Some((&old.facts.key, old.facts.id.as_deref(), old.facts.code_hash)),
        |new| Some((&new.key, new.test().id(), new.test().code_hash)),
    );
    pairing.by(|old| Some((&old.facts.key, old.facts.id.as_deref()?)), |new| Some((&new.key, new.test().id()?)));
    pairing.by(|old| old.facts.id.as_deref(), |new| new.test().id().filter(|id| holders(id) == 1));
    pairing.by(|old| Some(&old.facts.key).filter(|_| is_free(old)), |new| Some(&new.key));

    // 1.0.3 kept no folder, so its tests are followed only where the rest of the key is unmistakable.
    if stored.iter().any(|old| old.facts.is_legacy) && ledger.is_whole_project() {
        let short = |key: &TestKey| TestKey { file: file_name(key), ..key.clone() };
        let mut namesakes = std::collections::HashMap::<TestKey, usize>::new();
        ledger.entries.iter().for_each(|entry| *namesakes.entry(short(&entry.key)).or_default() += 1);
        let unique = |new: &Entry| Some(short(&new.key)).filter(|key| namesakes[key] == 1);
        pairing.by(|old| old.facts.is_legacy.then(|| old.facts.key.clone()), unique);
    }

    let partners = pairing.partners;
    let mut stored: Vec<Option<StoredTest>> = stored.into_iter().map(Some).collect();
    let paired = partners.into_iter().map(|partner| stored[partner?].take()).collect();
    (paired, stored.into_iter().flatten().collect())
}
