//! Where a test stands after all its results.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use utf_model::{Case, LineMark, TestOutcome};

use crate::columns::Json;
use crate::{Store, TestRow};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// A hash of the test and all that it imports, as they were when it ran. Absent if that is not known.
    pub basis: Option<u64>,
    /// A hash of the test and the shared code of its file, which say what cases it has.
    #[serde(default)]
    pub declaration: Option<u64>,
    /// The hash of each cited requirement's text, where that is known to be the text that it ran against.
    pub requirements: BTreeMap<String, u64>,
    /// When the latest result was written, in microseconds since 1970.
    pub written_at: i64,
    /// The latest result of each of its parameter cases, subtests and subclasses, on each platform.
    pub cases: BTreeMap<String, CaseState>,
    /// It has both passed and failed on the same code.
    pub flaky: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseState {
    pub outcome: TestOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// It failed on the code before, and only other cases have run since.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_carried: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_at: Option<LineMark>,
}

impl Standing {
    pub fn outcome(&self) -> TestOutcome {
        self.cases.values().map(|case| case.outcome).max().unwrap_or(TestOutcome::Skipped)
    }

    pub fn seconds(&self) -> Option<f64> {
        self.cases.values().filter_map(|case| case.seconds).reduce(|sum, seconds| sum + seconds)
    }

    /// The message of a case that decides the outcome.
    pub fn message(&self) -> Option<&str> {
        let outcome = self.outcome();
        self.cases.values().filter(|case| case.outcome == outcome).find_map(|case| case.message.as_deref())
    }

    /// Adds a case of the same run. If it ran twice, as in a retry, the worse result stands.
    pub fn add(&mut self, case: &Case) {
        let on_platform = |text: &str| match &case.platform {
            Some(platform) => format!("[{platform}] {text}"),
            None => text.to_owned(),
        };
        let message = case.message.as_deref().map(on_platform);
        let failed_at = case.failed_at.clone();
        let state = CaseState { outcome: case.outcome, seconds: case.seconds, message, is_carried: false, failed_at };
        let name = on_platform(&case.label());
        if self.cases.get(&name).is_none_or(|known| known.outcome < state.outcome) {
            self.cases.insert(name, state);
        }
        self.flaky |= case.flaky;
    }

    /// Combines two runs. On the same code, a case keeps its result until that very case runs again, so a pass of
    /// one parameter never erases the failure of another, and a skip erases no failure.
    pub fn followed_by(self, next: Standing) -> Standing {
        let (older, mut newer) = if next.written_at < self.written_at { (next, self) } else { (self, next) };
        if older.basis.is_none() || older.basis != newer.basis {
            newer.carry_failures(older);
            return newer;
        }
        newer.flaky |= older.flaky;
        for (name, old) in older.cases {
            let new = newer.cases.entry(name).or_insert_with(|| old.clone());
            if new.outcome == TestOutcome::Skipped && old.outcome.is_failure() {
                *new = old;
            } else if !old.is_carried && old.outcome != TestOutcome::Skipped && new.outcome != TestOutcome::Skipped {
                newer.flaky |= old.outcome.is_failure() != new.outcome.is_failure();
            }
        }
        newer
    }

    /// A run of only some of the known cases does not show that a change has mended the others. Their failures are
    /// kept for one change and no more, because a case that comes from data may be gone for good.
    fn carry_failures(&mut self, older: Standing) {
        let is_same_test = self.declaration.is_some() && self.declaration == older.declaration;
        if !is_same_test || !self.cases.keys().all(|name| older.cases.contains_key(name)) {
            return;
        }
        for (name, old) in older.cases.into_iter().filter(|(_, old)| old.outcome.is_failure() && !old.is_carried) {
            let said = old.message.as_deref().unwrap_or_default();
            let message = format!("{name} failed before the code changed, and has not run since.\n{said}");
            let message = Some(message.trim_end().to_owned());
            self.cases.entry(name).or_insert(CaseState { message, seconds: None, is_carried: true, ..old });
        }
    }
}

impl Store<'_> {
    pub fn standings(self) -> Result<HashMap<TestRow, Standing>> {
        let mut query = self.0.prepare("SELECT test, standing FROM standings")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, Json<Standing>>(1)?.0)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn put_standing(self, test: TestRow, standing: &Standing) -> Result<()> {
        self.0
            .prepare_cached("INSERT OR REPLACE INTO standings VALUES (?1, ?2)")?
            .execute(params![test, Json(standing)])?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use TestOutcome::*;

    use super::*;

    fn run(basis: u64, written_at: i64, cases: &[(&str, TestOutcome)]) -> Standing {
        let cases = cases.iter().map(|(name, outcome)| {
            (
                (*name).to_owned(),
                CaseState { outcome: *outcome, seconds: None, message: None, is_carried: false, failed_at: None },
            )
        });
        Standing { basis: Some(basis), written_at, cases: cases.collect(), ..Standing::default() }
    }

    #[test]
    fn a_failure_stands_until_that_case_passes_or_the_code_changes() {
        let failed = || run(1, 10, &[("[-1]", Failed), ("[1]", Passed)]);
        let after = |next| {
            let standing = failed().followed_by(next);
            (standing.outcome(), standing.flaky)
        };
        assert_eq!(after(run(1, 20, &[("[1]", Passed)])), (Failed, false));
        assert_eq!(after(run(1, 20, &[("[-1]", Skipped)])), (Failed, false));
        assert_eq!(after(run(1, 20, &[("[-1]", Passed)])), (Passed, true));
        assert_eq!(after(run(2, 20, &[("[1]", Passed)])), (Passed, false));
        assert_eq!(after(run(2, 5, &[("[-1]", Passed)])), (Failed, false));
    }
}
