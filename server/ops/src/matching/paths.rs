//! From a path in a report to the project's files, wherever the runner was started.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Fits;

/// What the paths in a report are seen from.
#[derive(Clone)]
pub struct Root {
    /// The project's root, with forward slashes and one at its end.
    path: String,
    /// The package that the runner is taken to have been started in.
    package: Option<String>,
}

/// A path from a report, with forward slashes and without `.` or `..`.
pub struct Reported {
    pub path: String,
    pub start: Start,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// It was absolute and inside the project.
    Root,
    /// It is absolute, and from another checkout.
    Elsewhere,
    /// Wherever the runner was started.
    Runner,
    /// Some folder above that, as in `../tests/cart_test.cc`.
    AboveRunner,
    /// It is a Go import path, the same wherever the runner was started.
    Module,
}

impl Root {
    pub fn new(root: &Path) -> Self {
        Self { path: format!("{}/", root.to_string_lossy().replace('\\', "/").trim_end_matches('/')), package: None }
    }

    pub fn started_in(&self, package: &str) -> Self {
        Self { package: Some(package.to_owned()), ..self.clone() }
    }

    pub fn locate(&self, written: &str) -> Reported {
        let written = match written.strip_prefix("file://") {
            Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy(),
            None => written.into(),
        };
        let is_absolute = written.starts_with(['/', '\\']) || written.get(1..2) == Some(":");
        let mut start = if is_absolute { Start::Elsewhere } else { Start::Runner };
        let mut parts = Vec::new();
        for part in written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part != ".." {
                parts.push(part);
            } else if parts.pop().is_none() && !is_absolute {
                start = Start::AboveRunner;
            }
        }
        let path = parts.join("/");
        match path.strip_prefix(self.path.trim_start_matches('/')).filter(|_| is_absolute) {
            Some(inner) => Reported { path: inner.to_owned(), start: Start::Root },
            None => Reported { path, start },
        }
    }

    fn ends_with(&self, folders: &str) -> bool {
        ends_with_parts(self.path.trim_end_matches('/'), folders.trim_end_matches('/'))
    }
}

pub fn ends_with_parts(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with('/'))
}

pub fn lies_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|inner| inner.starts_with('/'))
}

/// What is left of a path without its first folder, its first two, and so on.
pub fn tails(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[slash + 1..])
}

/// A value for each of some paths from the root.
#[derive(Default)]
pub struct Paths<T> {
    values: Vec<(String, T)>,
    whole: FxHashMap<String, usize>,
    by_tail: FxHashMap<String, Vec<usize>>,
}

impl<T: Default> Paths<T> {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn entry(&mut self, path: &str) -> &mut T {
        let index = self.whole.get(path).copied().unwrap_or_else(|| {
            let index = self.values.len();
            self.values.push((path.to_owned(), T::default()));
            self.whole.insert(path.to_owned(), index);
            tails(path).for_each(|tail| self.by_tail.entry(tail.to_owned()).or_default().push(index));
            index
        });
        &mut self.values[index].1
    }

    /// What `look` finds under the paths that fit best. A path as seen from the root fits better than one that
    /// supposes that the runner was started in some other folder.
    pub fn search(&self, reported: &Reported, root: &Root, look: impl Fn(&T) -> Fits) -> Fits {
        let path = reported.path.as_str();
        let at = |index: Option<&usize>| index.map(|index| look(&self.values[*index].1)).unwrap_or_default();
        let in_sub_folders = || self.by_tail.get(path).into_iter().flatten().map(|index| &self.values[*index]);
        let from_above = || tails(path).filter(|tail| root.ends_with(&path[..path.len() - tail.len()]));
        match (reported.start, &root.package) {
            (Start::Root, _) => at(self.whole.get(path)),
            (Start::Elsewhere, _) => at(std::iter::once(path).chain(tails(path)).find_map(|tail| self.whole.get(tail))),
            (Start::Runner, Some(package)) => {
                let mut fits = at(self.whole.get(&format!("{package}/{path}")));
                if fits.is_empty() {
                    let inside = in_sub_folders().filter(|(whole, _)| lies_in(whole, package));
                    fits.extend(inside.flat_map(|(_, value)| look(value)));
                }
                fits
            }
            (Start::Runner | Start::AboveRunner | Start::Module, _) => {
                let mut fits = at(self.whole.get(path));
                if fits.is_empty() || reported.start == Start::AboveRunner {
                    fits.extend(in_sub_folders().flat_map(|(_, value)| look(value)));
                    fits.extend(from_above().flat_map(|tail| at(self.whole.get(tail))));
                }
                fits
            }
        }
    }
}
