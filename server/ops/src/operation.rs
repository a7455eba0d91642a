//! What every operation has in common.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::check::BASELINE_FILE;
use crate::project::{Project, find_root};
use crate::settings::Loaded;

/// A typed input, which is the implementing type, and a typed output.
pub trait Operation: DeserializeOwned + JsonSchema {
    type Output: Outcome;

    /// The most that it may do.
    const EFFECT: Effect;

    fn run(self, context: &Context<'_>) -> Result<Self::Output>;

    /// The files and folders that it is about, which tell the project where no root is named.
    fn paths(&self) -> &[PathBuf] {
        &[]
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
    /// It runs the project's code, which may do anything.
    Execute,
    /// It asks another machine, and may record the answer.
    Network,
    /// It sends a service a request of the caller's choice, which may change data there.
    Request,
}

pub trait Outcome: Serialize + JsonSchema {
    /// For people. It may use ANSI styles, which the caller strips where they do not belong.
    fn render(&self, out: &mut dyn Write) -> io::Result<()>;

    fn exit(&self) -> Exit {
        Exit::Done
    }

    /// The lists that were cut, where the rendering does not say so itself.
    fn pages(&self) -> Option<&std::collections::BTreeMap<&'static str, Page>> {
        None
    }

    /// The same for a result with one list, and that list's name.
    fn only_page(&self) -> Option<(&'static str, &Page)> {
        None
    }

    /// A page that should be opened in a browser, which is left to the front end.
    fn page_to_open(&self) -> Option<String> {
        None
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    GateFailed = 1,
    CouldNotRun = 2,
    Incomplete = 3,
    Refused = 4,
}

/// The error for a file that would be overwritten.
#[derive(Debug)]
pub struct Refusal(pub PathBuf);

impl std::fmt::Display for Refusal {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} already exists; pass --force to overwrite it", self.0.display())
    }
}

impl std::error::Error for Refusal {}

/// The error for an output that is also an input or another output, which `--force` does not allow.
#[derive(Debug)]
pub struct Collision(pub PathBuf);

impl std::fmt::Display for Collision {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} clashes with an input or another output; give each a path of its own", self.0.display())
    }
}

impl std::error::Error for Collision {}

/// How a long operation talks to whoever started it.
pub trait Progress: Sync {
    /// A new stage begins, of `steps` steps.
    fn stage(&self, _name: &str, _steps: usize) {}

    fn step(&self) {}

    /// The stage has turned out to have so many more steps.
    fn extend(&self, _steps: usize) {}

    /// News for someone who is watching, which the result will repeat.
    fn tell(&self, _news: &str) {}

    /// Something is amiss that does not stop the work.
    fn warn(&self, _message: &str) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}

pub struct Silent;

impl Progress for Silent {}

/// A path as it was given, and why it cannot be opened.
pub type Missing = (String, String);

/// Where an operation runs.
pub struct Context<'a> {
    /// Relative paths, given and shown, start here.
    pub working_dir: PathBuf,
    pub root: PathBuf,
    /// The user named the root, so no path moves it.
    pub is_root_chosen: bool,
    pub progress: &'a dyn Progress,
    /// If set, the only folders that may be read or written, with no links in their paths.
    pub allowed: Option<&'a [PathBuf]>,
}

impl<'a> Context<'a> {
    /// The root is `project_dir`, else `UTF_PROJECT_DIR`, else the nearest folder upward with `.utf` or `.git`.
    pub fn new(working_dir: &Path, project_dir: Option<&Path>, progress: &'a dyn Progress) -> Result<Self> {
        let working_dir = real_folder(working_dir)?;
        let chosen = chosen_root(&working_dir, project_dir)?;
        let is_root_chosen = chosen.is_some();
        let root = chosen.unwrap_or_else(|| find_root(&working_dir).unwrap_or(&working_dir).to_owned());
        Ok(Self { working_dir, root, is_root_chosen, progress, allowed: None })
    }

    /// Paths that all lie in some other project are judged by that project's settings, requirements and baseline.
    pub fn run<O: Operation>(mut self, operation: O) -> Result<O::Output> {
        let root_of = |given: &PathBuf| {
            let path = self.existing(given).ok()?;
            let is_apart = |root: &&Path| root.join(".utf").is_dir() || !path.starts_with(&self.root);
            find_root(&path).filter(is_apart).filter(|root| self.confine(root).is_ok()).map(Path::to_owned)
        };
        let mut roots = operation.paths().iter().filter(|_| !self.is_root_chosen).map(root_of);
        if let Some(root) = roots.next().flatten().filter(|first| roots.all(|other| other.as_ref() == Some(first))) {
            self.root = root;
        }
        operation.run(&self)
    }

    /// The root that the language server would give a path, with this one in the place of the editor's folder.
    pub fn root_of(&self, given: &Path) -> Result<PathBuf> {
        let path = self.existing(given)?;
        let root = chosen_root(&self.working_dir, None)?.or_else(|| find_root(&path).map(Path::to_owned));
        Ok(root.filter(|root| self.confine(root).is_ok()).unwrap_or_else(|| self.root.clone()))
    }

    /// What is meant where no path is given: the working folder, if that is in the project.
    pub fn usual_folder(&self) -> PathBuf {
        if self.working_dir.starts_with(&self.root) { &self.working_dir } else { &self.root }.clone()
    }

    /// The same, with paths shown from the root.
    pub fn at_root(&self) -> Self {
        Self { working_dir: self.root.clone(), root: self.root.clone(), ..*self }
    }

    /// Fails if a path, which need not exist yet, leads outside the allowed folders.
    pub fn confine(&self, path: &Path) -> Result<()> {
        confine(path, self.allowed)
    }

    pub fn open_project(&self) -> Result<Project> {
        self.open_project_afresh().map(Project::cached)
    }

    /// Neither reads nor writes the cache.
    pub fn open_project_afresh(&self) -> Result<Project> {
        if self.allowed.is_some() {
            let own_files = Loaded::files(&self.root).into_iter().chain([".utf", BASELINE_FILE].map(str::to_owned));
            own_files.into_iter().try_for_each(|file| self.confine(&self.root.join(file)))?;
        }
        let mut project = Project::open(&self.root)?;
        project.allowed = self.allowed.map(Into::into);
        project.settings.warnings.iter().for_each(|warning| self.progress.warn(&warning.to_string()));
        project.requirement_files().warnings.iter().for_each(|warning| self.progress.warn(warning));
        Ok(project)
    }

    /// A path that was given, made absolute. It must exist.
    pub fn existing(&self, given: &Path) -> Result<PathBuf> {
        let path = self.working_dir.join(given);
        self.confine(&path)?;
        let missing = || format!("cannot open {}", given.display());
        // A link to a file keeps its own name, which is what makes it a test file.
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if !path.is_dir() => {
                path.symlink_metadata().with_context(missing)?;
                Ok(dunce::canonicalize(folder).with_context(missing)?.join(name))
            }
            _ => dunce::canonicalize(&path).with_context(missing),
        }
    }

    /// Like [`Self::existing`], with globs expanded. Gives those that are missing apart, each with its error, and
    /// fails only if all are.
    pub fn each_existing(&self, given: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<Missing>)> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for path in given {
            let is_glob = !self.working_dir.join(path).exists() && path.to_string_lossy().contains(['*', '?', '[']);
            let pattern = Path::new(&glob::Pattern::escape(&self.working_dir.to_string_lossy())).join(path);
            self.confine(&self.working_dir.join(path))?;
            let matches: Vec<PathBuf> =
                if is_glob { glob::glob(&pattern.to_string_lossy())?.flatten().collect() } else { Vec::new() };
            for each in if matches.is_empty() { vec![path.clone()] } else { matches } {
                match self.existing(&each) {
                    Ok(existing) => found.push(existing),
                    Err(error) => missing.push((each.display().to_string(), format!("{error:#}"))),
                }
            }
        }
        let errors = || missing.iter().map(|(_, error)| error.as_str());
        ensure!(!found.is_empty() || missing.is_empty(), "{}", errors().collect::<Vec<_>>().join("; "));
        errors().for_each(|error| self.progress.warn(error));
        Ok((found, missing))
    }

    /// A path from the project root, as it is shown: from the working directory.
    pub fn shown(&self, path: &str) -> String {
        if self.root == self.working_dir {
            path.to_owned()
        } else {
            crate::project::relative(&self.root.join(path), &self.working_dir)
        }
    }

    pub fn stop_if_cancelled(&self) -> Result<()> {
        ensure!(!self.progress.is_cancelled(), "cancelled");
        Ok(())
    }
}

pub(crate) fn confine(path: &Path, allowed: Option<&[PathBuf]>) -> Result<()> {
    ensure!(
        allowed.is_none_or(|allowed| lies_within(path, allowed)),
        "{} is outside the folders that this server was started with",
        path.display()
    );
    Ok(())
}

/// Goes by the longest part of the path that exists, with its links followed.
fn lies_within(path: &Path, folders: &[PathBuf]) -> bool {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok());
    let goes_up = |existing: &Path| {
        path.components().skip(existing.components().count()).any(|part| part == std::path::Component::ParentDir)
    };
    let real = existing.filter(|existing| !goes_up(existing)).and_then(|existing| dunce::canonicalize(existing).ok());
    real.is_some_and(|real| folders.iter().any(|folder| real.starts_with(folder)))
}

/// For an argument that may be one value or a list.
pub(crate) fn one_or_many<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a string or a list of strings")]
    enum Given<T> {
        Many(Vec<T>),
        One(T),
    }
    Ok(match Given::deserialize(input)? {
        Given::Many(values) => values,
        Given::One(value) => vec![value],
    })
}

pub(crate) fn one_or_many_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]})
}

/// The root that the user named: `project_dir`, else `UTF_PROJECT_DIR`.
pub fn chosen_root(working_dir: &Path, project_dir: Option<&Path>) -> Result<Option<PathBuf>> {
    let from_environment = std::env::var_os("UTF_PROJECT_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(folder) = project_dir.or(from_environment.as_deref()) else { return Ok(None) };
    let root = real_folder(&working_dir.join(folder))?;
    ensure!(root.is_dir(), "the project root {} is not a folder", root.display());
    Ok(Some(root))
}

fn real_folder(folder: &Path) -> Result<PathBuf> {
    dunce::canonicalize(folder).with_context(|| format!("cannot open the folder {}", folder.display()))
}

// Which part of each long list is wanted. A doc comment here would be repeated in every tool's schema.
#[derive(Debug, Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Paging {
    pub limit: Option<usize>,
    pub offset: usize,
}

/// Says that a list was cut, and how to go on.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Page {
    pub total: usize,
    pub offset: usize,
    /// The `offset` of the next page, if there is one.
    pub next_offset: Option<usize>,
}

impl Page {
    /// The pages of those lists that were cut, by the list's name.
    pub fn by_list(
        pages: impl IntoIterator<Item = (&'static str, Option<Page>)>,
    ) -> std::collections::BTreeMap<&'static str, Page> {
        pages.into_iter().filter_map(|(list, page)| Some((list, page?))).collect()
    }
}

impl Paging {
    /// Cuts `items` to the page. Gives nothing if that is all of them.
    pub fn cut<T>(self, items: &mut Vec<T>) -> Option<Page> {
        let page = self.page(items.len());
        items.truncate(self.window().end);
        items.drain(..self.offset.min(items.len()));
        page
    }

    /// The positions that are wanted, of a list of any length.
    pub fn window(self) -> std::ops::Range<usize> {
        self.offset..self.limit.map_or(usize::MAX, |limit| self.offset.saturating_add(limit))
    }

    /// Gives nothing if the page is all of `total` items.
    pub fn page(self, total: usize) -> Option<Page> {
        let end = self.window().end.min(total);
        let page = Page { total, offset: self.offset, next_offset: (end < total).then_some(end) };
        (end.saturating_sub(self.offset) < total).then_some(page)
    }
}
