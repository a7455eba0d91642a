//! The mutants of each source file, from the latest run that mutated it.

use anyhow::Result;
use rusqlite::params;
use utf_model::Mutant;

use crate::Store;
use crate::columns::Json;

impl Store<'_> {
    pub fn put_mutants(self, file: &str, text_hash: u64, mutants: &[&Mutant]) -> Result<()> {
        let values = params![file, text_hash.cast_signed(), Json(mutants)];
        self.0.prepare_cached("INSERT OR REPLACE INTO mutations VALUES (?1, ?2, ?3)")?.execute(values)?;
        Ok(())
    }

    /// Each file, with the hash of the text that was mutated.
    pub fn mutants(self) -> Result<Vec<(String, u64, Vec<Mutant>)>> {
        let mut query = self.0.prepare("SELECT file, text_hash, mutants FROM mutations ORDER BY file")?;
        let files = query.query_map([], |row| {
            let (file, hash, Json(mutants)) = row.try_into()?;
            Ok((file, i64::cast_unsigned(hash), mutants))
        })?;
        Ok(files.collect::<Result<_, _>>()?)
    }
}
