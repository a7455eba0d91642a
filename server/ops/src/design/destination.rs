//! Where a design is written. It is claimed before the work, so that a refusal costs nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::text_file::write_atomically;
use crate::{Context, Refusal};

pub struct Destination {
    path: PathBuf,
    given: PathBuf,
    force: bool,
}

impl Destination {
    pub fn claim(given: &Path, force: bool, context: &Context<'_>) -> Result<Self> {
        let path = context.working_dir.join(given);
        context.confine(&path)?;
        ensure!(!path.is_dir(), "cannot write {}: it is a folder", given.display());
        let destination = Self { path, given: given.to_owned(), force };
        destination.require_free()?;
        Ok(destination)
    }

    fn require_free(&self) -> Result<()> {
        ensure!(self.force || self.path.symlink_metadata().is_err(), Refusal(self.given.clone()));
        Ok(())
    }

    /// Makes its folder if need be. Gives the path as it was given.
    pub fn write(&self, bytes: &[u8]) -> Result<String> {
        self.require_free()?;
        let made = self.path.parent().map_or(Ok(()), fs::create_dir_all);
        made.with_context(|| format!("cannot write {}", self.given.display()))?;
        write_atomically(&self.path, bytes)?;
        Ok(self.given.display().to_string())
    }
}
