//! Runs, and every case that they reported.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use rusqlite::types::FromSqlError;
use utf_model::{Case, TestOutcome};

use crate::columns::Time;
use crate::{Store, TestRow};

pub type RunId = i64;

#[derive(Debug, Clone)]
pub struct StoredCase {
    pub case: Case,
    pub recorded_at: Timestamp,
}

impl Store<'_> {
    pub fn add_run(self, now: Timestamp) -> Result<RunId> {
        self.0.execute("INSERT INTO runs (recorded_at) VALUES (?1)", [Time(now)])?;
        Ok(self.0.last_insert_rowid())
    }

    pub fn has_source(self, digest: &str) -> Result<bool> {
        Ok(self.0.prepare_cached("SELECT 1 FROM run_sources WHERE digest = ?1")?.exists([digest])?)
    }

    pub fn add_source(self, run: RunId, digest: &str, name: &str) -> Result<()> {
        self.0.prepare_cached("INSERT INTO run_sources VALUES (?1, ?2, ?3)")?.execute(params![digest, run, name])?;
        Ok(())
    }

    pub fn add_case(self, run: RunId, test: Option<TestRow>, case: &Case) -> Result<()> {
        let mut insert = self.0.prepare_cached("INSERT INTO results VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)")?;
        insert.execute(params![
            run,
            test,
            case.classname,
            case.name,
            case.outcome.name(),
            case.flaky,
            case.seconds,
            case.message
        ])?;
        Ok(())
    }

    /// The cases of the latest run that matched no declaration.
    pub fn unmatched_cases(self) -> Result<Vec<StoredCase>> {
        let mut query = self.0.prepare(
            "SELECT classname, name, outcome, flaky, seconds, message, recorded_at
             FROM results JOIN runs USING (run)
             WHERE run = (SELECT max(run) FROM runs) AND test IS NULL",
        )?;
        let cases = query.query_map([], |row| {
            let outcome: TestOutcome =
                serde_json::from_value(row.get::<_, String>(2)?.into()).map_err(FromSqlError::other)?;
            let case = Case {
                flaky: row.get(3)?,
                seconds: row.get(4)?,
                message: row.get(5)?,
                ..Case::new(row.get(0)?, row.get(1)?, outcome)
            };
            Ok(StoredCase { case, recorded_at: row.get::<_, Time>(6)?.0 })
        })?;
        Ok(cases.collect::<Result<_, _>>()?)
    }
}
