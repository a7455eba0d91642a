//! The wording from which changes to requirements are measured.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::params;

use crate::Store;

impl Store<'_> {
    /// The hash of each requirement's text, as last recorded.
    pub fn requirement_hashes(self) -> Result<HashMap<String, u64>> {
        let mut query = self.0.prepare("SELECT id, text_hash FROM requirements")?;
        let rows = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)?.cast_unsigned())))?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn put_requirement(self, id: &str, text_hash: u64) -> Result<()> {
        self.0
            .prepare_cached("INSERT OR REPLACE INTO requirements VALUES (?1, ?2)")?
            .execute(params![id, text_hash.cast_signed()])?;
        Ok(())
    }
}
