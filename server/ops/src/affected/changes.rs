//! What git says has changed.

use anyhow::{Context, Result};

use super::roles::is_litter;
use crate::git::Git;
use crate::project::Project;

pub struct Changes {
    /// Staged, unstaged, untracked and deleted files, and those of the commits since the base. In order.
    pub changed: Vec<String>,
    /// Those, and every other file of the checkout. In order.
    pub files: Vec<String>,
}

impl Changes {
    /// The whole checkout counts, since a project in a sub-folder may use a lock file or a package outside it.
    pub fn since(project: &Project, base: Option<&str>) -> Result<Self> {
        let top = Git { folder: &project.root }.top().context("cannot tell what has changed")?;
        let git = Git { folder: &top };
        let tracked = git.tracked()?;
        let changed = match base.map(|base| git.fork_point(base)).transpose()?.or_else(|| git.head()) {
            Some(commit) => git.changed_since(&commit)?,
            None => [tracked.clone(), git.untracked()?].concat(),
        };
        let named = |files: Vec<String>| {
            let kept = files.iter().filter(|file| !is_litter(file));
            let mut names: Vec<String> = kept.map(|file| project.name_of(&top.join(file))).collect();
            names.sort_unstable();
            names.dedup();
            names
        };
        Ok(Self { files: named([tracked, changed.clone()].concat()), changed: named(changed) })
    }
}
