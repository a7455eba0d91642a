//! The latest proof of each test.

use anyhow::Result;
use rusqlite::params;
use utf_model::{Proof, TestKey};

use crate::Store;
use crate::columns::Json;

impl Store<'_> {
    pub fn put_proof(self, key: &TestKey, proof: &Proof) -> Result<()> {
        let values = params![key.file, Json(&key.suite), key.name, Json(proof)];
        self.0.prepare_cached("INSERT OR REPLACE INTO proofs VALUES (?1, ?2, ?3, ?4)")?.execute(values)?;
        Ok(())
    }

    pub fn proofs(self) -> Result<Vec<(TestKey, Proof)>> {
        let mut query = self.0.prepare("SELECT file, suite, name, proof FROM proofs")?;
        let proofs = query.query_map([], |row| {
            let (file, Json(suite), name, Json(proof)) = row.try_into()?;
            Ok((TestKey { file, suite, name }, proof))
        })?;
        Ok(proofs.collect::<Result<_, _>>()?)
    }
}
