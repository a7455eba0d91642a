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

    /// The latest time of each test's cases, in microseconds. Shards are left out, so that running one does not
    /// move the bounds of the next.
    pub fn durations(self) -> Result<HashMap<TestRow, i64>> {
        let mut query = self.0.prepare(
            "SELECT test, sum(CAST(seconds * 1e6 AS INTEGER)) FROM (
                 SELECT test, min(seconds, 1e6) AS seconds, max(run) FROM results
                 WHERE test IS NOT NULL AND seconds IS NOT NULL
                     AND run NOT IN (SELECT run FROM named_runs WHERE is_shard)
                 GROUP BY test, classname, name
             ) GROUP BY test",
        )?;
        Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}
