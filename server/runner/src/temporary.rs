//! Temporary folders that do not outlive a killed `utf` for long.
//!
//! Each holds a file that its maker keeps locked. One whose lock is free is abandoned, and the guard or the maker of
//! the next one removes it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const PREFIX: &str = "utf-";
const LOCK: &str = "utf-scratch.lock";

pub struct TempFolder {
    path: PathBuf,
    _lock: File,
}

impl TempFolder {
    pub fn new(purpose: &str) -> Result<Self> {
        Self::inside(&std::env::temp_dir(), purpose).context("cannot make a temporary folder")
    }

    fn inside(parent: &Path, purpose: &str) -> std::io::Result<Self> {
        remove_abandoned(parent);
        let (mut builder, prefix) = (tempfile::Builder::new(), format!("{PREFIX}{purpose}-"));
        // It may come to hold a copy of a private project.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(&prefix).tempdir_in(dunce::canonicalize(parent)?)?;
        // It gets its name only once it is held.
        let lock = File::create(folder.path().join("lock"))?;
        lock.lock()?;
        fs::rename(folder.path().join("lock"), folder.path().join(LOCK))?;
        Ok(Self { path: folder.keep(), _lock: lock })
    }

    /// Absolute, and through no link.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for TempFolder {
    fn drop(&mut self) {
        remove(&self.path);
    }
}

pub(crate) fn remove_abandoned(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX)) {
        // Anyone may put a link here, and opening a pipe would wait for ever.
        let lock = entry.path().join(LOCK);
        let is_plain = entry.file_type().is_ok_and(|kind| kind.is_dir()) && lock.is_file();
        if is_plain && is_own(&entry) && File::open(lock).is_ok_and(|lock| lock.try_lock().is_ok()) {
            remove(&entry.path());
        }
    }
}

#[cfg(unix)]
fn is_own(entry: &fs::DirEntry) -> bool {
    // SAFETY: `geteuid` takes nothing and touches no memory.
    #[allow(unsafe_code)]
    let user = unsafe { libc::geteuid() };
    entry.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == user)
}

/// Each user has a temporary folder of their own.
#[cfg(not(unix))]
fn is_own(_: &fs::DirEntry) -> bool {
    true
}

/// The lock goes last, so that a removal that is cut short is taken up again.
fn remove(folder: &Path) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())) {
        fs::remove_dir_all(entry.path()).ok();
    }
    fs::remove_dir_all(folder).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_folder_whose_maker_is_gone_is_removed() {
        let parent = tempfile::tempdir().unwrap();
        let (left, foreign) = (parent.path().join("utf-run-left"), parent.path().join("utf-run-notes"));
        fs::create_dir_all(left.join("copy")).unwrap();
        fs::write(left.join(LOCK), "").unwrap();
        fs::create_dir(&foreign).unwrap();

        let held = TempFolder::inside(parent.path(), "run").unwrap();
        let dropped = TempFolder::inside(parent.path(), "run").unwrap().path().to_owned();
        assert_eq!([&left, &foreign, held.path(), &dropped].map(Path::exists), [false, true, true, false]);
    }
}
