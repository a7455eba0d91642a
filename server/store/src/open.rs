//! Opening a registry, and bringing an older one up to date.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags};
use rusqlite_migration::{HookError, M, Migrations};

use crate::{Registry, Store, explained, legacy};

/// "utf1", which tells our files from other programs'.
const APPLICATION_ID: i32 = 0x7574_6631;
const LATEST_VERSION: i32 = 1;
const PATIENCE: Duration = Duration::from_secs(60);

fn migrations() -> Migrations<'static> {
    let first = M::up_with_hook(include_str!("migrations/1.sql"), |transaction: &rusqlite::Transaction<'_>| {
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        legacy::convert(Store(transaction)).map_err(|error| HookError::Hook(format!("{error:#}")))
    });
    Migrations::new(vec![first])
}

impl Registry {
    /// Creates the registry or migrates it, as needed. One that is newer, damaged or not ours is never written to.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            require_file(path)?;
            let mut connection = Connection::open(path)?;
            connection.busy_timeout(PATIENCE)?;
            if version(&connection, path)? < LATEST_VERSION {
                upgrade(&mut connection, path)?;
            }
            // FULL makes a commit outlast a power cut too, for one sync per operation.
            connection.execute_batch("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;")?;
            Ok(Self { connection, path: path.to_owned() })
        };
        open().map_err(|error| explained(error, path))
    }

    /// Only for reading: it creates and migrates nothing. A writer that comes and goes meanwhile can spoil the read,
    /// so the caller must read again whenever one of [`Self::files`] changes.
    pub fn look_at(path: &Path) -> Result<Self> {
        let open = || {
            require_file(path)?;
            // Even a reader leaves a log and its index behind, unless the file is declared immutable.
            let mode = if beside(path, "-wal").exists() { "mode=ro" } else { "immutable=1" };
            let name = path.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            let connection = Connection::open_with_flags(format!("file:{name}?{mode}"), flags)?;
            let is_current = version(&connection, path)? == LATEST_VERSION;
            ensure!(is_current, "the registry has an older format; `utf status` brings it up to date");
            Ok(Self { connection, path: path.to_owned() })
        };
        open().map_err(|error| explained(error, path))
    }

    /// The files that hold the content of the registry at `path`.
    pub fn files(path: &Path) -> [PathBuf; 2] {
        [path.to_owned(), beside(path, "-wal")]
    }
}

/// Opening a pipe would wait for ever.
fn require_file(path: &Path) -> Result<()> {
    ensure!(path.is_file() || !path.exists(), "the registry {} is not a regular file", path.display());
    Ok(())
}

fn version(connection: &Connection, path: &Path) -> Result<i32> {
    let query = "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id";
    let (version, application, objects): (i32, i32, i64) = connection.query_row(query, [], |row| row.try_into())?;
    let is_ours = application == APPLICATION_ID || (version == 0 && (objects == 0 || legacy::is_present(connection)?));
    ensure!(
        is_ours || version > LATEST_VERSION,
        "{} is some other program's database, and was left as it is",
        path.display()
    );
    ensure!(
        version <= LATEST_VERSION,
        "the registry {} has format {version}, from a newer utf, and was left as it is; upgrade utf to read it",
        path.display()
    );
    Ok(version)
}

fn upgrade(connection: &mut Connection, path: &Path) -> Result<()> {
    // Neither a backup nor a change of journal mode can be part of a transaction, so processes take turns by a lock.
    let lock = File::create(beside(path, "-lock")).and_then(|lock| lock.lock().map(|()| lock));
    let _lock = lock.with_context(|| format!("cannot lock the registry {}", path.display()))?;
    if version(connection, path)? == LATEST_VERSION {
        return Ok(());
    }
    if legacy::is_present(connection)? {
        back_up(connection, path)?;
    }
    // Larger pages take a fifth off storing a project's tests. A file that has tables keeps the size that it has.
    connection.pragma_update(None, "page_size", 16_384)?;
    connection.pragma_update(None, "journal_mode", "WAL")?;
    match migrations().to_latest(connection) {
        Err(rusqlite_migration::Error::RusqliteError { err, .. }) => Err(err.into()),
        Err(error) => {
            bail!("cannot migrate the registry {}, whose contents were left as they are: {error}", path.display())
        }
        Ok(()) => Ok(()),
    }
}

/// To `utf.db.1.0.3.bak`, or the next such name that is free.
fn back_up(connection: &Connection, path: &Path) -> Result<()> {
    let scratch = beside(path, "-backup");
    // What an interrupted backup left is of no use, and SQLite will not write over it.
    File::create(&scratch).with_context(|| format!("cannot write {}", scratch.display()))?;
    connection.execute("VACUUM INTO ?1", [scratch.to_string_lossy()])?;
    File::options().write(true).open(&scratch)?.sync_all()?;
    let names = (1..).map(|number| {
        beside(path, &if number == 1 { ".1.0.3.bak".to_owned() } else { format!(".1.0.3-{number}.bak") })
    });
    let backup = names.into_iter().find(|name| !name.exists()).unwrap_or_default();
    std::fs::rename(&scratch, &backup).with_context(|| format!("cannot write {}", backup.display()))
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Registry {
        /// Its rows need not refer to any that exist.
        pub(crate) fn in_memory() -> Self {
            let mut connection = Connection::open_in_memory().unwrap();
            migrations().to_latest(&mut connection).unwrap();
            connection.pragma_update(None, "foreign_keys", false).unwrap();
            Self { connection, path: PathBuf::new() }
        }
    }

    #[test]
    fn the_migrations_lead_to_the_latest_version() {
        assert_eq!(version(&Registry::in_memory().connection, Path::new("")).unwrap(), LATEST_VERSION);
    }
}
