//! Outlines kept between runs, one to a file. An entry is used only if all that it was made from is the same, byte for
//! byte, so no clock is trusted. Whatever goes wrong here only costs time.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Once};
use std::time::Duration;

use line_index::LineIndex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use utf_engine::{File, Limit, Outline};
use xxhash_rust::xxh3::Xxh3Default;

use crate::settings::Settings;

const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Tells this build from any other, whose outlines may differ.
static BUILD: LazyLock<Option<u64>> = LazyLock::new(|| {
    let binary = std::env::current_exe().ok()?;
    let metadata = binary.metadata().ok()?;
    Some(hash_of((binary, metadata.len(), metadata.modified().ok()?)))
});

pub struct Cache {
    folder: PathBuf,
    /// A hash of the build and the settings.
    conditions: u64,
    creation: Once,
}

pub(crate) fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("UTF_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("utf")))
}

impl Cache {
    pub fn of(root: &Path, settings: &Settings) -> Option<Self> {
        Some(Self {
            folder: cache_folder()?.join("utf-outlines").join(format!("{:016x}", hash_of(root))),
            conditions: hash_of(((*BUILD)?, serde_json::to_string(settings).ok()?)),
            creation: Once::new(),
        })
    }

    pub fn outline(&self, file: &File<'_>, make: impl FnOnce() -> Result<Outline, Limit>) -> Result<Outline, Limit> {
        let entry = format!("{:016x}", hash_of(file.path));
        let inputs = hash_of((file.path, file.collects, file.pytest, file.text));
        match self.load::<Outline>(&entry, inputs) {
            Some(outline) => Ok(outline.with_lines(LineIndex::new(file.text))),
            None => make().inspect(|outline| self.store(&entry, inputs, outline)),
        }
    }

    /// An entry ends in a hash of itself and its inputs, which one that is stale, torn or damaged fails.
    pub fn load<T: DeserializeOwned>(&self, entry: &str, inputs: u64) -> Option<T> {
        let bytes = fs::read(self.folder.join(entry)).ok()?;
        let (content, seal) = bytes.split_last_chunk()?;
        (self.seal(content, inputs) == *seal).then(|| postcard::from_bytes(content).ok())?
    }

    pub fn store(&self, entry: &str, inputs: u64, value: &impl Serialize) {
        self.creation.call_once(|| _ = self.create_folder());
        if let Ok(mut bytes) = postcard::to_stdvec(value) {
            bytes.extend(self.seal(&bytes, inputs));
            fs::write(self.folder.join(entry), bytes).ok();
        }
    }

    fn seal(&self, content: &[u8], inputs: u64) -> [u8; 8] {
        hash_of((self.conditions, inputs, content)).to_le_bytes()
    }

    /// A new project makes room for itself, by removing those that have gained no file for a month.
    fn create_folder(&self) -> Option<()> {
        if self.folder.exists() {
            return None;
        }
        let mut builder = fs::DirBuilder::new();
        // Outlines quote source, which may be private.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.folder).ok()?;
        let age = |project: &fs::DirEntry| project.metadata().ok()?.modified().ok()?.elapsed().ok();
        let projects = fs::read_dir(self.folder.parent()?).ok()?.flatten();
        projects.filter(|project| age(project) > Some(UNUSED_FOR)).for_each(|old| _ = fs::remove_dir_all(old.path()));
        Some(())
    }
}

pub fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.finish()
}
