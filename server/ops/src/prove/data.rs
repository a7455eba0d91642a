//! The data that a verdict rests on: files that are no source, and folders of them, which end with a slash.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use utf_engine::Dialect;

use crate::affected::{Names, is_litter, strings_in};
use crate::project::{Project, folder_of, hash_of};

/// Past this, sizes and times stand in for the content, which `check` would read on every run.
const MOST_BYTES_READ: u64 = 1 << 20;

pub fn is_data(path: &str) -> bool {
    Dialect::of_path(path.as_ref()).is_none() && !is_litter(path)
}

/// In order.
pub fn files(project: &Project) -> Vec<String> {
    let mut files: Vec<String> = files_in(&project.root, None, project).map(|it| project.name_of(&it)).collect();
    files.sort_unstable();
    files
}

/// Without what git ignores, which tests mostly write.
fn files_in(folder: &Path, depth: Option<usize>, project: &Project) -> impl Iterator<Item = PathBuf> {
    let mut walk = WalkBuilder::new(folder);
    walk.max_depth(depth).hidden(false).require_git(false).filter_entry(|entry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        let is_environment = is_folder && entry.path().join("pyvenv.cfg").exists();
        !is_environment && ![".git", "node_modules", "__pycache__"].iter().any(|name| entry.file_name() == *name)
    });
    let entries = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    entries.map(ignore::DirEntry::into_path).filter(|file| is_data(&project.name_of(file)))
}

/// What the strings in a source file may stand for, and its snapshots.
pub fn named_by(file: &str, names: &Names<'_>, project: &Project) -> Vec<String> {
    let (text, mut data) = (project.text(file).unwrap_or_default(), Vec::new());
    for string in strings_in(&text).into_iter().chain([file]) {
        data.extend(names.of_file(string).into_iter().map(str::to_owned));
        data.extend(names.of_folder(string).into_iter().map(|inner| format!("{}/", folder_of(inner))));
    }
    data.sort_unstable();
    data.dedup();
    data
}

pub fn hash(project: &Project, data: &str) -> u64 {
    let path = project.root.join(data);
    let mut files: Vec<PathBuf> = if data.ends_with('/') {
        project.witness.before_listing(&path);
        files_in(&path, Some(1), project).collect()
    } else {
        vec![path]
    };
    files.retain(|file| crate::operation::confine(file, project.allowed.as_deref()).is_ok());
    files.sort_unstable();
    files.iter().for_each(|file| project.witness.before_reading(file));
    let files: Vec<_> =
        files.iter().filter_map(|it| Some((it, it.metadata().ok().filter(|it| it.is_file())?))).collect();
    let is_small = files.iter().map(|(_, metadata)| metadata.len()).sum::<u64>() <= MOST_BYTES_READ;
    let hashes = files.iter().map(|(file, metadata)| match is_small {
        true => hash_of((file.file_name(), std::fs::read(file).ok())),
        false => hash_of((file.file_name(), metadata.len(), metadata.modified().ok())),
    });
    hash_of(hashes.collect::<Vec<_>>())
}
