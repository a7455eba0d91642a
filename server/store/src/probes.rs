//! The latest result of each probe, for each requirement that it names.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Store;
use crate::columns::Json;

impl Store<'_> {
    pub fn put_probe(self, name: &str, requirement: &str, record: &impl Serialize) -> Result<()> {
        self.0
            .execute("INSERT OR REPLACE INTO probes VALUES (?1, ?2, ?3)", params![name, requirement, Json(record)])?;
        Ok(())
    }

    /// Each one's name, requirement and record.
    pub fn probes<T: DeserializeOwned>(self) -> Result<Vec<(String, String, T)>> {
        let mut query = self.0.prepare("SELECT name, requirement, record FROM probes ORDER BY name, requirement")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, Json<T>>(2)?.0)))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    /// For one requirement or all. Gives for how many it was recorded.
    pub fn forget_probe(self, name: &str, requirement: Option<&str>) -> Result<usize> {
        let delete = "DELETE FROM probes WHERE name = ?1 AND requirement = coalesce(?2, requirement)";
        Ok(self.0.execute(delete, params![name, requirement])?)
    }
}
