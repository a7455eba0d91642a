//! Which project a document belongs to.

use std::path::{Path, PathBuf};

use utf_engine::Dialect;

use super::Origin;
use crate::project::{find_root, relative};
use crate::requirements::has_known_format;

pub(super) struct Home {
    pub root: PathBuf,
    /// The document's path from the root.
    pub name: String,
    /// It is judged against the project, but a check of the project would not see it, so no other file does.
    pub is_guest: bool,
}

pub(super) struct Homes {
    chosen_root: Option<PathBuf>,
    /// The editor's workspace folders.
    folders: Vec<PathBuf>,
}

impl Homes {
    pub fn new(chosen_root: Option<PathBuf>) -> Self {
        Self { chosen_root, folders: Vec::new() }
    }

    pub fn change_folders(&mut self, added: &[PathBuf], removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.iter().any(|removed| real_folder(removed) == *folder));
        self.folders.extend(added.iter().map(|folder| real_folder(folder)));
    }

    pub fn of(&self, origin: &Origin) -> Option<Home> {
        match origin {
            Origin::File(path) => {
                if Dialect::of_path(path).is_none() && !has_known_format(&path.to_string_lossy()) {
                    return None;
                }
                let path = real_path(path);
                let folder = path.parent()?;
                let root = self.root_above(folder).unwrap_or(folder);
                // With its root inside the dependency, the walk would not know it for one.
                let is_dependency = root.iter().any(|part| part == "node_modules" || part == "site-packages");
                let home = Home { name: relative(&path, root), is_guest: !path.starts_with(root), root: root.into() };
                (!is_dependency || self.is_in_workspace(root)).then_some(home)
            }
            Origin::Unsaved { title, dialect } => {
                let first = self.chosen_root.as_ref().or(self.folders.first());
                // With no project at all, a folder that does not exist gives the defaults and nothing to import.
                let nowhere = || std::env::temp_dir().join("utf-no-project");
                let root = first.and_then(|folder| self.root_above(folder)).map_or_else(nowhere, Path::to_owned);
                Some(Home { root, name: format!("{title}.{}", extension(*dialect)), is_guest: true })
            }
            Origin::Foreign => None,
        }
    }

    fn root_above<'a>(&'a self, folder: &'a Path) -> Option<&'a Path> {
        let holders = self.folders.iter().filter(|holder| folder.starts_with(holder)).map(PathBuf::as_path);
        self.chosen_root.as_deref().or_else(|| find_root(folder)).or_else(|| holders.max())
    }

    /// Not the folder of a stray file, nor a home folder that merely has its dotfiles in git or is open in the editor.
    pub fn may_index(&self, root: &Path) -> bool {
        let holds_home = std::env::home_dir().is_some_and(|home| real_folder(&home).starts_with(root));
        let is_wanted = self.chosen_root.is_some() || root.join(".utf").is_dir();
        is_wanted || (self.root_above(root).is_some() && !holds_home)
    }

    /// The roots of those of the editor's folders that have opted in to utf.
    pub fn set_up_roots(&self) -> Vec<PathBuf> {
        let roots = self.chosen_root.iter().chain(&self.folders).filter_map(|folder| self.root_above(folder));
        roots.filter(|root| root.join(".utf").is_dir()).map(Path::to_owned).collect()
    }

    pub fn is_in_workspace(&self, root: &Path) -> bool {
        self.chosen_root.iter().chain(&self.folders).any(|folder| self.root_above(folder) == Some(root))
    }
}

/// With links among its folders resolved. A link to a file keeps its name, which is what makes it a test file.
pub(super) fn real_path(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_folder(folder).join(name),
        _ => path.to_owned(),
    }
}

/// As much of it as exists is resolved.
fn real_folder(folder: &Path) -> PathBuf {
    dunce::canonicalize(folder).unwrap_or_else(|_| real_path(folder))
}

fn extension(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Python => "py",
        Dialect::TypeScript => "ts",
        Dialect::Tsx => "tsx",
        Dialect::JavaScript => "js",
        Dialect::Java => "java",
        Dialect::Go => "go",
        Dialect::Cpp => "cpp",
    }
}
