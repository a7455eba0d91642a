//! The registry: the history that source cannot hold. This crate has all of utf's SQL.
//!
//! Work happens inside [`Registry::read`] or [`Registry::write`], each one transaction.

mod columns;
mod legacy;
mod mutations;
mod open;
mod probes;
mod proofs;
mod requirements;
mod results;
mod run_parts;
mod snapshots;
mod standing;
mod tests_table;

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, TransactionBehavior};

pub use results::{RunId, StoredCase};
pub use snapshots::Snapshot;
pub use standing::{CaseState, Standing};
pub use tests_table::{StoredTest, TestFacts, TestRow};

pub struct Registry {
    connection: Connection,
    path: PathBuf,
}

/// The registry within one transaction.
#[derive(Clone, Copy)]
pub struct Store<'t>(&'t Connection);

impl Registry {
    /// Sees one consistent state, and holds up no writer.
    pub fn read<T>(&mut self, work: impl FnOnce(Store<'_>) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Waits for other writers. Either all of the work is stored or none is.
    pub fn write<T>(&mut self, work: impl FnOnce(Store<'_>) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(&mut self, behaviour: TransactionBehavior, work: impl FnOnce(Store<'_>) -> Result<T>) -> Result<T> {
        let run = || {
            let transaction = self.connection.transaction_with_behavior(behaviour)?;
            let done = work(Store(&transaction))?;
            transaction.commit()?;
            Ok(done)
        };
        run().map_err(|error| explained(error, &self.path))
    }
}

/// Says what a database error means for the user. Other errors pass unchanged.
fn explained(error: anyhow::Error, path: &std::path::Path) -> anyhow::Error {
    let Some(cause) = error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()) else { return error };
    let path = path.display();
    let meaning = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            format!("another process has kept the registry {path} locked")
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) | None => {
            format!(
                "the registry {path} is damaged and was left as it is; restore it, or move it away to start a new one"
            )
        }
        Some(_) => format!("cannot use the registry {path}"),
    };
    anyhow::anyhow!("{meaning}: {cause}")
}
