//! The project's figures over time.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::Store;
use crate::columns::{Json, Time};

#[derive(Debug, Clone, PartialEq)]
pub struct Snapshot {
    pub taken_at: Timestamp,
    pub is_report: bool,
    pub total: u32,
    /// The tests that are not blocked and passed on the code of the day.
    pub passing: Option<u32>,
    pub contract_score: Option<f64>,
    /// Each section's key with its mean share of its weight.
    pub sections: Vec<(String, f64)>,
}

impl Store<'_> {
    pub fn add_snapshot(self, snapshot: &Snapshot) -> Result<()> {
        let Snapshot { taken_at, is_report, total, passing, contract_score, sections } = snapshot;
        let values = params![Time(*taken_at), is_report, total, passing, contract_score, Json(sections)];
        self.0.prepare_cached("INSERT INTO snapshots VALUES (?1, ?2, ?3, ?4, ?5, ?6)")?.execute(values)?;
        Ok(())
    }

    /// Oldest first.
    pub fn snapshots_since(self, start: Timestamp) -> Result<Vec<Snapshot>> {
        self.snapshots("WHERE taken_at >= ?1", start.as_microsecond())
    }

    /// The last `count` of those taken for a report, oldest first.
    pub fn last_reports(self, count: u32) -> Result<Vec<Snapshot>> {
        self.snapshots(
            "WHERE rowid IN (SELECT rowid FROM snapshots WHERE is_report ORDER BY taken_at DESC LIMIT ?1)",
            count.into(),
        )
    }

    fn snapshots(self, filter: &str, value: i64) -> Result<Vec<Snapshot>> {
        let columns = "taken_at, is_report, total, passing, contract_score, sections";
        let mut query =
            self.0.prepare(&format!("SELECT {columns} FROM snapshots {filter} ORDER BY taken_at, rowid"))?;
        let snapshots = query.query_map([value], |row| {
            let (Time(taken_at), is_report, total, passing, contract_score, Json(sections)) = row.try_into()?;
            Ok(Snapshot { taken_at, is_report, total, passing, contract_score, sections })
        })?;
        Ok(snapshots.collect::<Result<_, _>>()?)
    }
}
