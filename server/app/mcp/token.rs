//! The bearer token: `UTF_TOKEN`, or one that is made once and kept for the owner alone.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use uuid::Uuid;

/// Gives it with words for where it is, which may be shown. The token itself never is.
pub(super) fn find() -> Result<(String, String)> {
    if let Ok(token) = std::env::var("UTF_TOKEN")
        && !token.trim().is_empty()
    {
        return Ok((token.trim().to_owned(), "UTF_TOKEN".to_owned()));
    }
    let folder = utf_ops::config_folder().context("there is no folder for a token; set UTF_TOKEN")?;
    let path = folder.join("token");
    let token = stored(&folder, &path).with_context(|| format!("cannot use the token in {}", path.display()))?;
    Ok((token, path.display().to_string()))
}

fn stored(folder: &Path, path: &Path) -> Result<String> {
    if !path.exists() {
        std::fs::create_dir_all(folder)?;
        // A temporary file is the owner's alone from the start.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())?;
        match file.persist_noclobber(path) {
            // Another server, started at the same moment, has made one.
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => {}
            persisted => drop(persisted?),
        }
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        ensure!(
            path.metadata()?.permissions().mode() & 0o077 == 0,
            "others may have read it; delete it to get a new one"
        );
    }
    let token = std::fs::read_to_string(path)?.trim().to_owned();
    ensure!(!token.is_empty(), "it is empty; delete it to get a new one");
    Ok(token)
}
