//! One of several equal parts of a selection, by recorded durations.

use std::collections::BTreeMap;
use std::str::FromStr;

use anyhow::{Context as _, Result};

use super::{Runners, Selection};
use crate::Context;
use crate::ledger::Ledger;

/// For a test with no recorded time, when no other has one.
const GUESS_MICROSECONDS: i64 = 10_000;

#[derive(Clone, Copy)]
pub(crate) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(one, all)| one.trim().parse().ok().zip(all.trim().parse().ok()));
        let valid = numbers.filter(|(one, count): &(usize, usize)| (1..=*count).contains(one));
        let (one, count) =
            valid.with_context(|| format!("a shard is written as 2/4, counting from 1, not as `{text}`"))?;
        Ok(Self { index: one - 1, count })
    }
}

impl Shard {
    /// Files stay whole, since their tests often share a costly set-up.
    pub fn narrow(self, selection: &mut Selection, ledger: &mut Ledger, context: &Context<'_>) -> Result<()> {
        let durations = ledger.read_history(|_, store| store.durations())?;
        let usual = durations.values().sum::<i64>().checked_div(durations.len() as i64).unwrap_or(GUESS_MICROSECONDS);
        let runners = Runners::of(&ledger.project);
        let has_runner =
            |file: &&String| runners.owner(file, selection.framework).is_some_and(|it| selection.wants(it));
        let whole = runners.test_files.iter().filter(|file| selection.covers(file)).filter(has_runner);
        let files = whole.chain(selection.tests.iter().map(|key| &key.file));
        let mut weights: BTreeMap<String, i64> = files.map(|file| (file.clone(), 1)).collect();
        for entry in ledger.entries.iter().filter(|it| selection.tests.is_empty() || selection.tests.contains(&it.key))
        {
            let time = entry.row().and_then(|row| durations.get(&row)).copied().unwrap_or(usual);
            weights.entry(entry.key.file.clone()).and_modify(|weight| *weight += time.max(1));
        }
        context.stop_if_cancelled()?;
        let is_anything = !weights.is_empty();
        let own = self.share(weights);
        if is_anything {
            selection.tests.retain(|key| own.contains(&key.file));
            selection.paths = own.into_iter().filter(|file| selection.covers(file)).collect();
            (selection.expects_tests, selection.are_paths_derived) = (false, true);
        }
        Ok(())
    }

    /// The longest file goes to the lightest shard, and so on.
    pub fn share(self, weights: BTreeMap<String, i64>) -> Vec<String> {
        let mut files: Vec<(String, i64)> = weights.into_iter().collect();
        files.sort_by_key(|(_, weight)| std::cmp::Reverse(*weight));
        let mut loads = vec![0; self.count.min(files.len())];
        files.retain(|(_, weight)| {
            let lightest = (0..loads.len()).min_by_key(|shard| loads[*shard]).unwrap_or_default();
            loads[lightest] += weight;
            lightest == self.index
        });
        files.into_iter().map(|(file, _)| file).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_are_balanced_and_hold_each_file_once() {
        let weights = || [("a", 1), ("b", 9), ("c", 4), ("d", 4)].map(|(file, time)| (file.to_owned(), time)).into();
        let share = |shard: &str| shard.parse::<Shard>().unwrap().share(weights()).join("");
        assert_eq!([share("1/2"), share("2/2"), share("9/9")], ["b", "cda", ""]);
        assert!(["0/2", "3/2", "1", "-1/2", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
