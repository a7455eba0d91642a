//! A file that a caller asked to have written. It is claimed before the work, so that a refusal costs nothing.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context as _, Result, ensure};

use crate::text_file::write_atomically;
use crate::{Collision, Context, Refusal};

pub struct Destination {
    pub path: PathBuf,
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

    /// Fails if `given` is one of `others` by another name, or would be a folder of one, or lie in one.
    pub fn require_apart<'p>(
        given: &Path,
        others: impl IntoIterator<Item = &'p PathBuf>,
        context: &Context<'_>,
    ) -> Result<()> {
        context.confine(&context.working_dir.join(given))?;
        let path = resolved(&context.working_dir.join(given));
        let mut others = others.into_iter().map(|other| resolved(&context.working_dir.join(other)));
        ensure!(!others.any(|other| other.starts_with(&path) || path.starts_with(&other)), Collision(given.to_owned()));
        Ok(())
    }

    fn require_free(&self) -> Result<()> {
        // `new/../file` names a file that exists only once the folder is made.
        let is_free = [&self.path, &resolved(&self.path)].iter().all(|path| path.symlink_metadata().is_err());
        ensure!(self.force || is_free, Refusal(self.given.clone()));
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

/// With its links followed, as far as it exists.
fn resolved(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut path, part| {
        if part == Component::ParentDir {
            _ = path.pop()
        } else {
            path.push(part)
        }
        if path.has_root() { dunce::canonicalize(&path).unwrap_or(path) } else { path }
    })
}
