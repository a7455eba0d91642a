//! Lists source files, leaving out what is ignored and what is not the project's own.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ignore::{DirEntry, WalkBuilder, WalkState};
use utf_engine::Dialect;

use super::{Project, relative};

const ENDLESS_IGNORE_FILE: &str = "its .gitignore is not a regular file";

#[derive(Default)]
pub struct Listing {
    /// Every file in one of the six languages, in order.
    pub files: Vec<String>,
    /// Every folder that was looked into, in no order.
    pub folders: Vec<String>,
    /// Folders that could not be listed, each with the reason.
    pub unreadable: Vec<(String, String)>,
}

impl Project {
    /// The source files at or under absolute paths. What is named is listed even if it is ignored, though not if the
    /// settings exclude it.
    pub fn list(&self, paths: &[PathBuf]) -> Listing {
        let mut listing = Listing::default();
        for path in paths {
            if path.is_dir() {
                self.walk(path, None, &mut listing);
            } else if Dialect::of_path(path).is_some() && !self.is_excluded(&self.name_of(path), false) {
                listing.files.push(self.name_of(path));
            }
        }
        listing.files.sort_unstable();
        listing.files.dedup();
        listing
    }

    /// Whether a check of the whole project would come to this file, or would once it is saved.
    pub fn includes(&self, path: &Path) -> bool {
        let name = self.name_of(path);
        if !path.starts_with(&self.root) || !path.exists() {
            return !is_in_skipped_folder(&name)
                && !name.split('/').any(|part| part == "node_modules")
                && !self.is_excluded(&name, false);
        }
        let mut listing = Listing::default();
        self.walk(&self.root, Some(path), &mut listing);
        !listing.files.is_empty()
    }

    fn is_excluded(&self, name: &str, is_folder: bool) -> bool {
        let excluded = &self.settings.compiled.excluded;
        !excluded.is_empty()
            && !name.is_empty()
            && Path::new(name).is_relative()
            && excluded.matched_path_or_any_parents(name, is_folder).is_ignore()
    }

    fn walk(&self, folder: &Path, only: Option<&Path>, listing: &mut Listing) {
        let in_repository = folder.ancestors().any(|above| above.join(".git").exists());
        if let Some(above) = folder.ancestors().find(|above| has_endless_ignore_file(above)) {
            return listing.unreadable.push((self.name_of(above), ENDLESS_IGNORE_FILE.to_owned()));
        }
        let listing = Mutex::new(listing);
        let visit = |entry: Result<DirEntry, ignore::Error>| {
            let listing = || listing.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let entry = match entry {
                Ok(entry) => entry,
                Err(ignore::Error::WithPath { path, err }) if err.is_io() => {
                    listing().unreadable.push((self.name_of(&path), err.to_string()));
                    return WalkState::Continue;
                }
                // A faulty line in a `.gitignore`, which git passes over too.
                Err(_) => return WalkState::Continue,
            };
            let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
            if only.is_some_and(|only| !only.starts_with(path)) || (!is_folder && Dialect::of_path(path).is_none()) {
                return WalkState::Skip;
            }
            let name = self.name_of(path);
            let holds_dependencies =
                || entry.depth() > 0 && (entry.file_name() == "node_modules" || path.join("pyvenv.cfg").exists());
            if self.is_excluded(&name, is_folder) || (is_folder && holds_dependencies()) {
                return WalkState::Skip;
            }
            // A link to a file of the project would only show the same tests again.
            let is_second_name = entry.path_is_symlink()
                && dunce::canonicalize(path).is_ok_and(|target| target.starts_with(&self.root) || target.is_dir());
            if is_folder {
                listing().folders.push(name);
            } else if !is_second_name && !is_in_skipped_folder(&relative(path, folder)) {
                listing().files.push(name);
            }
            WalkState::Continue
        };
        let threads = if only.is_some() { 1 } else { rayon::current_num_threads() };
        // The walker reads a folder's ignore file before it comes to `visit`.
        let (refuse, refused) = std::sync::mpsc::channel();
        let may_enter = move |entry: &DirEntry| {
            let is_refused =
                entry.file_type().is_some_and(|kind| kind.is_dir()) && has_endless_ignore_file(entry.path());
            !(is_refused && refuse.send(entry.path().to_owned()).is_ok())
        };
        WalkBuilder::new(folder)
            .filter_entry(may_enter)
            .ignore(false)
            .require_git(in_repository)
            .threads(threads)
            .build_parallel()
            .run(|| Box::new(&visit));
        let refused = refused.try_iter().map(|path| (self.name_of(&path), ENDLESS_IGNORE_FILE.to_owned()));
        listing.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner).unreadable.extend(refused);
    }
}

/// A pipe or a device, to which a cloned repository can link.
fn has_endless_ignore_file(folder: &Path) -> bool {
    folder.join(".gitignore").metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

fn is_in_skipped_folder(path: &str) -> bool {
    let language = Dialect::of_path(Path::new(path)).map(Dialect::language);
    language
        .is_some_and(|language| super::folder_of(path).split('/').any(|folder| language.files().skips_folder(folder)))
}
