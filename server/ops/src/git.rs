//! The few questions that utf asks git.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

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
        let names =
            self.run(&["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff", "--relative", commit, "--"])?;
        Ok([split_names(&names), self.untracked()?].concat())
    }

    /// The top folder of the checkout.
    pub fn top(&self) -> Result<PathBuf> {
        Ok(dunce::canonicalize(self.line(&["rev-parse", "--show-toplevel"])?)?)
    }

    /// The commit that is checked out. There is none before the first.
    pub fn head(&self) -> Option<String> {
        self.line(&["rev-parse", "--verify", "HEAD"]).ok()
    }

    pub fn untracked(&self) -> Result<Vec<String>> {
        Ok(split_names(&self.run(&["ls-files", "-z", "--others", "--exclude-standard"])?))
    }

    pub fn tracked(&self) -> Result<Vec<String>> {
        Ok(split_names(&self.run(&["ls-files", "-z"])?))
    }

    /// Each file that a commit since `start` changed, with the time of that commit.
    pub fn commits_since(&self, start: Timestamp) -> Result<Vec<(String, Timestamp)>> {
        // By first parents, a branch's changes count from when they were merged here.
        let since = format!("--since={}", start.strftime("%Y-%m-%dT%H:%M:%SZ"));
        let log = self.run(&[
            "log",
            &since,
            "--first-parent",
            "-m",
            "--no-renames",
            "--no-show-signature",
            "--relative",
            "--name-only",
            "-z",
            "--format=%x01%ct",
        ])?;
        let mut changes = Vec::new();
        for commit in String::from_utf8_lossy(&log).split('\u{1}').skip(1) {
            let mut fields = commit.split_terminator('\0').map(|field| field.trim_start_matches('\n'));
            let time = Timestamp::from_second(fields.next().unwrap_or_default().parse()?)?;
            changes.extend(fields.map(|file| (file.to_owned(), time)));
        }
        Ok(changes)
    }

    /// The files under the folder that `commit` has.
    pub fn files_at(&self, commit: &str) -> Result<Vec<String>> {
        Ok(split_names(&self.run(&["ls-tree", "-r", "-z", "--name-only", commit])?))
    }

    pub fn content(&self, commit: &str, path: &str) -> Result<Vec<u8>> {
        let content = self.run(&["cat-file", "blob", &format!("{commit}:./{path}")]);
        content.with_context(|| format!("git cannot read {path} at {commit}"))
    }
}

fn split_names(names: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(names).split_terminator('\0').map(str::to_owned).collect()
}
