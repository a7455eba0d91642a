//! Notes all that a run asks of the disk, so that a later run can tell cheaply whether the answers still hold.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::cache::hash_of;

/// File times may be this coarse, so a file that changed so shortly before a run may change again unnoticed.
const SETTLING: Duration = Duration::from_secs(2);

/// The default one notes nothing.
#[derive(Clone, Default)]
pub struct Witness(Option<Arc<Mutex<Notes>>>);

struct Notes {
    started: SystemTime,
    files: FxHashSet<PathBuf>,
    /// A hash of the names in each, taken before it was first looked into. None for what is no folder.
    folders: FxHashMap<PathBuf, Option<u64>>,
}

/// Paths are absolute. What had not settled has no stamp.
#[derive(Default, Serialize, Deserialize)]
pub struct Testimony {
    files: Vec<(PathBuf, Option<u64>)>,
    /// Each with the hash of its names too.
    folders: Vec<(PathBuf, (Option<u64>, u64))>,
}

impl Witness {
    pub fn attentive() -> Self {
        let notes = Notes { started: SystemTime::now(), files: FxHashSet::default(), folders: FxHashMap::default() };
        Self(Some(Arc::new(Mutex::new(notes))))
    }

    fn notes(&self) -> Option<MutexGuard<'_, Notes>> {
        self.0.as_ref().map(|notes| notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn before_listing(&self, folder: &Path) {
        let Some(mut notes) = self.notes() else { return };
        // A folder that is missing can come only by a change in the nearest one that is there.
        folder
            .ancestors()
            .any(|folder| notes.folders.entry(folder.to_owned()).or_insert_with(|| names(folder)).is_some());
    }

    pub fn before_seeking(&self, path: &Path) {
        self.before_listing(path.parent().unwrap_or(path));
    }

    pub fn before_reading(&self, file: &Path) {
        if self.0.is_none() {
            return;
        }
        match file.symlink_metadata() {
            Ok(_) => self.notes().into_iter().for_each(|mut notes| _ = notes.files.insert(file.to_owned())),
            Err(_) => self.before_seeking(file),
        }
    }

    /// The files that have changed since. Nothing if some have come or gone where they were looked for.
    pub fn changes_since<'t>(&self, earlier: &'t Testimony) -> Option<Vec<&'t Path>> {
        let is_changed = |path: &Path, then: &Option<u64>| then.is_none() || stamp(path, SystemTime::now()) != *then;
        for (folder, (_, names)) in earlier.folders.iter().filter(|(folder, (then, _))| is_changed(folder, then)) {
            self.before_listing(folder);
            self.notes()?.folders[folder].filter(|now| now == names)?;
        }
        let changed = earlier.files.iter().filter(|(file, then)| is_changed(file, then));
        Some(changed.map(|(file, _)| file.as_path()).inspect(|file| self.before_reading(file)).collect())
    }

    /// What has been noted, over an earlier testimony. Nothing if that would add nothing to it.
    pub fn testimony(&self, earlier: Testimony) -> Option<Testimony> {
        let notes = self.notes().filter(|notes| !notes.files.is_empty() || !notes.folders.is_empty())?;
        let stamped = |path: &PathBuf| stamp(path, notes.started);
        let files = notes.files.iter().map(|file| (file.clone(), stamped(file)));
        let folders =
            notes.folders.iter().filter_map(|(folder, names)| Some((folder.clone(), (stamped(folder), (*names)?))));
        Some(Testimony { files: updated(earlier.files, files), folders: updated(earlier.folders, folders) })
    }
}

fn updated<T>(mut old: Vec<(PathBuf, T)>, new: impl Iterator<Item = (PathBuf, T)>) -> Vec<(PathBuf, T)> {
    // Paths compare far faster as text.
    let new: BTreeMap<_, _> = new.map(|(path, value)| (path.into_os_string(), value)).collect();
    old.retain(|(path, _)| !new.contains_key(path.as_os_str()));
    old.extend(new.into_iter().map(|(path, value)| (path.into(), value)));
    old
}

fn names(folder: &Path) -> Option<u64> {
    let hash = |entry: std::fs::DirEntry| hash_of((entry.file_name(), entry.file_type().ok()));
    Some(std::fs::read_dir(folder).ok()?.flatten().map(hash).fold(0, u64::wrapping_add))
}

/// Nothing unless it had settled by then.
fn stamp(path: &Path, then: SystemTime) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    let modified = metadata.modified().ok()?;
    // A tool can set the time of the last write back, but not that of the last change.
    #[cfg(unix)]
    let (changed, node) = {
        use std::os::unix::fs::MetadataExt;
        let since_1970 = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
        (SystemTime::UNIX_EPOCH + since_1970, metadata.ino())
    };
    #[cfg(not(unix))]
    let (changed, node) = (modified, metadata.created().ok());
    (changed + SETTLING < then).then(|| hash_of((metadata.len(), modified, changed, node)))
}

/// For the resolver of JavaScript's imports.
impl FileSystem for Witness {
    fn new() -> Self {
        Self::default()
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.before_reading(path);
        FileSystemOs::new().read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        self.before_reading(path);
        FileSystemOs::read_to_string(path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.before_seeking(path);
        FileSystemOs::metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.before_seeking(path);
        FileSystemOs::symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystemOs::read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystemOs::canonicalize(path)
    }
}
