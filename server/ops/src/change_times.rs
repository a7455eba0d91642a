//! When files last changed: by git where they are committed, since a checkout resets modification times.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rustc_hash::FxHashMap;

use crate::git::Git;

pub struct ChangeTimes {
    root: PathBuf,
    /// The files that are as git has them. Those whose last commit was before the time of interest have the epoch.
    committed: FxHashMap<String, Timestamp>,
}

impl ChangeTimes {
    /// By modification times alone, for results that came about in this very checkout.
    pub fn on_disk(root: &Path) -> Self {
        Self { root: root.to_owned(), committed: FxHashMap::default() }
    }

    /// Times before `start` are not told apart.
    pub fn since(root: &Path, start: Timestamp) -> Self {
        let git = Git { folder: root };
        let from_git = || {
            let mut committed: FxHashMap<String, Timestamp> =
                git.tracked()?.into_iter().map(|file| (file, Timestamp::UNIX_EPOCH)).collect();
            for (file, time) in git.commits_since(start)? {
                committed.entry(file).and_modify(|latest| *latest = time.max(*latest));
            }
            git.changed_since("HEAD")?.iter().for_each(|file| _ = committed.remove(file));
            anyhow::Ok(committed)
        };
        // Outside a repository, or before its first commit, nothing is committed.
        let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
        Self { root: root.to_owned(), committed: in_repository.then(from_git).and_then(Result::ok).unwrap_or_default() }
    }

    /// A file whose time cannot be read may have changed at any time.
    pub fn of(&self, file: &str) -> Timestamp {
        let modified = || Timestamp::try_from(self.root.join(file).metadata().ok()?.modified().ok()?).ok();
        self.committed.get(file).copied().or_else(modified).unwrap_or(Timestamp::MAX)
    }
}
