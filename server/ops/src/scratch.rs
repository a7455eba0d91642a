//! A copy of the project that tests may run in. Nothing that is written there leads back to the original.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use utf_runner::TempFolder;

const PACKAGES: &str = "node_modules";
const LEFT_OUT: [&str; 9] =
    [".git", ".hg", ".utf", ".gradle", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache"];

pub struct Scratch {
    /// The copy, which has the original's name.
    pub root: PathBuf,
    /// For files that are not part of the copy.
    pub beside: PathBuf,
    _folder: TempFolder,
}

impl Scratch {
    pub fn copy_of(original: &Path) -> Result<Self> {
        let folder = TempFolder::new("scratch")?;
        let beside = folder.path().to_owned();
        let root = beside.join("copy").join(original.file_name().unwrap_or("project".as_ref()));
        let copier = Copier { original, copy: &root };
        copier.folder(original, &root)?;
        if let Some(packages) = original.ancestors().skip(1).map(|it| it.join(PACKAGES)).find(|it| it.is_dir()) {
            copier.packages(&packages, &beside.join(PACKAGES))?;
        }
        Ok(Self { root, beside, _folder: folder })
    }

    /// Replaces what is there, and never writes through a link.
    pub fn write(&self, file: &str, text: &str) -> Result<()> {
        let path = self.root.join(file);
        let folder = path.parent().and_then(|folder| dunce::canonicalize(folder).ok());
        if folder.is_some_and(|folder| folder.starts_with(&self.root)) {
            let permissions = path.metadata().map(|it| it.permissions()).ok();
            fs::remove_file(&path).ok();
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
            permissions.map(|permissions| fs::set_permissions(&path, permissions)).transpose()?;
        }
        Ok(())
    }
}

struct Copier<'a> {
    original: &'a Path,
    copy: &'a Path,
}

impl Copier<'_> {
    fn folder(&self, from: &Path, to: &Path) -> Result<()> {
        fs::create_dir_all(to).with_context(|| format!("cannot create {}", to.display()))?;
        // What this user cannot read, their tests cannot read either.
        let entries: Vec<_> = fs::read_dir(from).into_iter().flatten().flatten().collect();
        entries.par_iter().try_for_each(|entry| {
            let (from, to, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            let copied = match () {
                () if LEFT_OUT.iter().any(|name| entry.file_name() == *name) => Ok(()),
                () if entry.file_name() == PACKAGES && from.is_dir() => return self.packages(&from, &to),
                () if kind.is_symlink() => self.link(&from, &to),
                () if kind.is_dir() && (is_made(&from) || self.copy.starts_with(&from)) => Ok(()),
                () if kind.is_dir() => return self.folder(&from, &to),
                () if kind.is_file() && !is_pytests_bytecode(&entry.file_name().to_string_lossy()) => file(&from, &to),
                () => Ok(()),
            };
            match copied {
                Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::NotFound) => {
                    Ok(())
                }
                copied => copied.with_context(|| format!("cannot copy {}", from.display())),
            }
        })
    }

    /// Each package is linked by itself, so that a workspace's own lead to the copy, and caches are written there.
    fn packages(&self, from: &Path, to: &Path) -> Result<()> {
        fs::create_dir_all(to)?;
        for entry in fs::read_dir(from).into_iter().flatten().flatten() {
            let (name, target) = (entry.file_name().to_string_lossy().into_owned(), to.join(entry.file_name()));
            if name.starts_with('@') {
                self.packages(&entry.path(), &target)?;
            } else if ![".cache", ".vite", ".tmp"].iter().any(|cache| name.starts_with(cache)) {
                self.link(&entry.path(), &target).with_context(|| format!("cannot link {}", target.display()))?;
            }
        }
        Ok(())
    }

    fn link(&self, from: &Path, to: &Path) -> io::Result<()> {
        let Ok(real) = dunce::canonicalize(from) else { return Ok(()) };
        let inner = real.strip_prefix(self.original).ok().filter(|inner| !inner.iter().any(|part| part == PACKAGES));
        let target = inner.map_or_else(|| real.clone(), |inner| self.copy.join(inner));
        #[cfg(unix)]
        return std::os::unix::fs::symlink(target, to);
        #[cfg(windows)]
        return if real.is_dir() {
            std::os::windows::fs::symlink_dir(target, to)
        } else {
            std::os::windows::fs::symlink_file(target, to)
        };
    }
}

/// It holds the original's path.
fn is_pytests_bytecode(name: &str) -> bool {
    name.contains("-pytest-") && name.ends_with(".pyc")
}

/// With its time, which keeps Python's bytecode valid.
fn file(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::options().read(true).write(cfg!(windows)).open(to)?.set_modified(from.metadata()?.modified()?)
}

/// An environment, which is used where it is, or a build's output, which is made again.
fn is_made(folder: &Path) -> bool {
    let is_output_of = |name: &str, builds: &[&str]| {
        folder.ends_with(name) && builds.iter().any(|build| folder.with_file_name(build).exists())
    };
    ["pyvenv.cfg", "conda-meta", "CMakeCache.txt"].iter().any(|mark| folder.join(mark).exists())
        || is_output_of("target", &["pom.xml", "Cargo.toml"])
        || is_output_of("build", &["build.gradle", "build.gradle.kts"])
}
