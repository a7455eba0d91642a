//! The few questions that utf asks git.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

pub struct Git<'a> {
    pub folder: &'a Path,
}

impl Git<'_> {
    fn run(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        // A repository's own configuration could name a program as its file monitor.
        let mut git = Command::new("git");
        git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
            .args(arguments)
            .current_dir(self.folder)
            .stdin(Stdio::null());
        let output = git.output().context("cannot run git; is it installed?")?;
        if !output.status.success() {
            bail!("{}", String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("fatal: "));
        }
        Ok(output.stdout)
    }

    fn line(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(arguments)?).trim().to_owned())
    }

    /// The commit at which the checked-out history parted from `revision`, so that what others have added there
    /// since does not look deleted here.
    pub fn fork_point(&self, revision: &str) -> Result<String> {
        let commit = self.line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
        let commit =
            commit.with_context(|| format!("git knows no commit `{revision}` (in a shallow clone, fetch it first)"))?;
        // A shallow clone may hold no common ancestor.
        Ok(self.line(&["merge-base", &commit, "HEAD"]).unwrap_or(commit))
    }

    /// The files under the folder that differ from `commit`, whether committed, staged, unstaged or untracked.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        let mut names =
            self.run(&["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", commit, "--"])?;
        names.extend(self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?);
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(str::to_owned).collect())
    }

    /// Nothing if the commit has no such file.
    pub fn content(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.run(&["cat-file", "blob", &format!("{commit}:./{path}")]).ok()
    }
}
