//! The runs that can be looked into, each with a name and some documents.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::columns::Json;
use crate::{RunId, Store, TestRow};

impl Store<'_> {
    pub fn name_run(self, run: RunId, name: &str, is_shard: bool) -> Result<()> {
        self.0.execute("INSERT INTO named_runs VALUES (?1, ?2, ?3)", params![run, name, is_shard])?;
        Ok(())
    }

    /// Newest first.
    pub fn run_names(self) -> Result<Vec<String>> {
        let mut query = self.0.prepare("SELECT name FROM named_runs ORDER BY run DESC")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn put_run_part(self, name: &str, part: &str, content: &impl Serialize) -> Result<()> {
        let insert = "INSERT OR REPLACE INTO run_parts SELECT run, ?2, ?3 FROM named_runs WHERE name = ?1";
        self.0.execute(insert, params![name, part, Json(content)])?;
        Ok(())
    }

    pub fn run_part<T: DeserializeOwned>(self, name: &str, part: &str) -> Result<Option<T>> {
        let query = "SELECT content FROM run_parts JOIN named_runs USING (run) WHERE name = ?1 AND part = ?2";
        Ok(self.0.query_row(query, [name, part], |row| row.get::<_, Json<T>>(0)).optional()?.map(|json| json.0))
    }

    /// Keeps the newest of the shards, or of the other runs, and gives the names of the rest. Standings stay.
    pub fn prune_runs(self, keep: u32, shards: bool) -> Result<Vec<String>> {
        let query = "SELECT run, name FROM named_runs WHERE is_shard = ?2 ORDER BY run DESC LIMIT -1 OFFSET ?1";
        let mut query = self.0.prepare(query)?;
        let old: Vec<(RunId, String)> =
            query.query_map(params![keep, shards], |row| row.try_into())?.collect::<Result<_, _>>()?;
        for (run, _) in &old {
            for table in ["run_parts", "named_runs", "results", "runs"] {
                self.0.execute(&format!("DELETE FROM {table} WHERE run = ?1"), [run])?;
            }
        }
        Ok(old.into_iter().map(|(_, name)| name).collect())
    }

    /// How long each test took when it last ran, in microseconds. Shards are left out, so that running one does not
    /// move the bounds of the next.
    pub fn durations(self) -> Result<HashMap<TestRow, i64>> {
        // Each test is sought from the newest run backwards, so the older history is never read.
        let mut query = self.0.prepare(
            "SELECT results.test, sum(CAST(min(seconds, 1e6) * 1e6 AS INTEGER))
             FROM standings CROSS JOIN results ON results.test = standings.test AND results.run = (
                 SELECT run FROM runs
                 WHERE run NOT IN (SELECT run FROM named_runs WHERE is_shard)
                     AND EXISTS (SELECT 1 FROM results AS own WHERE own.run = runs.run AND own.test = standings.test)
                 ORDER BY run DESC LIMIT 1
             )
             WHERE seconds IS NOT NULL GROUP BY standings.test",
        )?;
        Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use utf_model::{Case, TestOutcome};

    use crate::{Registry, Standing};

    #[test]
    fn a_duration_is_from_the_latest_run_of_that_test_which_was_no_shard() {
        let runs: [(bool, &[(i64, f64)]); 3] =
            [(false, &[(1, 9.0), (2, 4.0)]), (false, &[(1, 1.0), (1, 2.0)]), (true, &[(1, 7.0), (3, 7.0)])];
        let mut registry = Registry::in_memory();
        let durations = registry.write(|store| {
            for (number, (is_shard, cases)) in runs.into_iter().enumerate() {
                let run = store.add_run(Timestamp::UNIX_EPOCH)?;
                store.name_run(run, &number.to_string(), is_shard)?;
                for &(test, seconds) in cases {
                    let case = Case::new(String::new(), seconds.to_string(), TestOutcome::Passed);
                    store.add_case(run, Some(test), &Case { seconds: Some(seconds), ..case })?;
                    store.put_standing(test, &Standing::default())?;
                }
            }
            store.durations()
        });
        assert_eq!(durations.unwrap(), [(1, 3_000_000), (2, 4_000_000)].into());
    }
}
