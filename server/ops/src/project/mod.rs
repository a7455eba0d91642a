//! A project on disk: its settings, and its files' outlines, each made when it is first asked for.

mod cache;
mod consulted;
mod memo;
mod modules;
mod pytest;
mod survey;
mod walk;
mod witness;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;
use utf_engine::rules::unreadable_file;
use utf_engine::{
    Collects, Dialect, EditMemory, File, Finding, Language, Library, Outline, Requirements, is_support_name,
};
use utf_model::Span;

pub(crate) use cache::cache_folder;
pub(crate) use cache::hash_of;
pub(crate) use consulted::consulting;
pub use memo::Memo;
pub(crate) use modules::{go_module, join, upwards};
pub use survey::{Judged, Survey};
pub use walk::Listing;
pub(crate) use witness::{Testimony, Witness};

use crate::prove::Stored;
use crate::requirements::RequirementFiles;
use crate::settings::Loaded;
use crate::text_file::{TextFile, write_atomically};
pub(crate) use pytest::PytestConfig;

/// The outline of a file, or the finding that says why there is none.
pub type Reading = Result<Arc<Outline>, Arc<Finding>>;

/// From what [`Project::with_file`] gives for [`Outline::of`].
pub(crate) fn reading(outline: impl FnOnce() -> Option<Result<Outline, utf_engine::Limit>>) -> Reading {
    // A fault of ours on one file must not cost the verdicts on the others.
    let outline = catch_unwind(AssertUnwindSafe(outline))
        .map_err(|_| unreadable(&"utf failed on it, which is a fault to report"))?;
    outline
        .ok_or_else(|| unreadable(&"it is in none of the six languages"))?
        .map(Arc::new)
        .map_err(|limit| unreadable(&limit))
}

fn unreadable(reason: &dyn std::fmt::Display) -> Arc<Finding> {
    Arc::new(unreadable_file::finding(Span::default(), reason))
}

/// Files are named by their path from the root, with forward slashes.
pub struct Project {
    pub root: PathBuf,
    pub settings: Arc<Loaded>,
    /// If set, no file outside these folders is read, whatever link, import or setting leads to it.
    pub allowed: Option<Arc<[PathBuf]>>,
    /// Text that stands in for what is on disk: an editor's buffer, or an earlier revision. `None` hides a file.
    overlays: RwLock<FxHashMap<String, Option<Arc<str>>>>,
    cache: Option<cache::Cache>,
    pub(crate) witness: Witness,
    readings: Memo<String, Reading>,
    sniffs: Memo<String, Sniff>,
    pytest: Memo<String, Arc<PytestConfig>>,
    modules: modules::Modules,
    requirements: Memo<(), Arc<RequirementFiles>>,
    proofs: Memo<(), Arc<Stored>>,
}

/// What a glance at a file's text tells, without a parse.
#[derive(Clone, Copy)]
struct Sniff {
    collects: Collects,
    is_support: bool,
}

/// The nearest folder from `start` upward that has `.utf` or `.git`.
pub fn find_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".utf").is_dir() || folder.join(".git").exists())
}

/// `path` as seen from `base`, with forward slashes. Both are absolute.
pub fn relative(path: &Path, base: &Path) -> String {
    let path =
        path.strip_prefix(base).ok().filter(|inner| !inner.starts_with("..")).map(Path::to_owned).unwrap_or_else(
            || {
                let plain = normalised(path);
                pathdiff::diff_paths(&plain, base).unwrap_or(plain)
            },
        );
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Without `..`, going by the names alone.
pub(crate) fn normalised(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part != std::path::Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
        plain
    })
}

/// The folder that a path from the root lies in. The root's is empty.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl Project {
    /// Reads the settings, and nothing else.
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self::with_settings(root, Arc::new(Loaded::read(root)?)))
    }

    pub fn with_settings(root: &Path, settings: Arc<Loaded>) -> Self {
        Self {
            root: root.to_owned(),
            settings,
            allowed: None,
            overlays: RwLock::default(),
            cache: None,
            witness: Witness::default(),
            readings: Memo::default(),
            sniffs: Memo::default(),
            pytest: Memo::default(),
            modules: modules::Modules::default(),
            requirements: Memo::default(),
            proofs: Memo::default(),
        }
    }

    /// Keeps what it reads for later runs, in the user's cache folder.
    pub fn cached(self) -> Self {
        Self { cache: cache::Cache::of(&self.root, &self.settings.values), ..self }
    }

    pub(crate) fn cache(&self) -> Option<&cache::Cache> {
        self.cache.as_ref()
    }

    /// The same project with other text in some files. What has been read of the rest is shared.
    pub fn with_texts(&self, texts: FxHashMap<String, Option<Arc<str>>>) -> Self {
        let readings = self.readings.without(|path| texts.contains_key(path));
        let (overlays, allowed) = (RwLock::new(texts), self.allowed.clone());
        Self { readings, overlays, allowed, ..Self::with_settings(&self.root, self.settings.clone()) }
    }

    /// Whether the project has opted in to utf.
    pub fn is_set_up(&self) -> bool {
        self.root.join(".utf").is_dir()
    }

    /// Makes `.utf`, with a `.gitignore` for what does not belong in version control.
    pub fn set_up(&self) -> Result<()> {
        let folder = self.root.join(".utf");
        std::fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
        let ignore_file = folder.join(".gitignore");
        if ignore_file.exists() { Ok(()) } else { write_atomically(&ignore_file, b"*.db\n*.db-*\n*.bak\nreports/\n") }
    }

    /// Makes a folder and those above it, setting the project up if `.utf` is among them.
    pub fn create_folder(&self, folder: &Path) -> Result<()> {
        if folder.starts_with(self.root.join(".utf")) {
            self.set_up()?;
        }
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
    }

    /// An absolute path as the project names it.
    pub fn name_of(&self, path: &Path) -> String {
        relative(path, &self.root)
    }

    pub fn text(&self, path: &str) -> std::io::Result<Arc<str>> {
        match self.overlay(path) {
            Some(text) => text.ok_or_else(|| std::io::ErrorKind::NotFound.into()),
            None => {
                let path = self.root.join(path);
                crate::operation::confine(&path, self.allowed.as_deref()).map_err(std::io::Error::other)?;
                self.witness.before_reading(&path);
                match TextFile::read(&path) {
                    Err(_) if path.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) && !path.exists() => {
                        Err(std::io::Error::other("its name is not valid UTF-8"))
                    }
                    file => Ok(file?.text.into()),
                }
            }
        }
    }

    fn overlay(&self, path: &str) -> Option<Option<Arc<str>>> {
        self.overlays.read().unwrap_or_else(std::sync::PoisonError::into_inner).get(path).cloned()
    }

    pub fn has_file(&self, path: &str) -> bool {
        let on_disk = self.root.join(path);
        self.witness.before_seeking(&on_disk);
        self.overlay(path).map_or_else(|| on_disk.is_file(), |text| text.is_some())
    }

    /// Makes `text` the content of a file, or with `None` goes back to what is on disk.
    pub fn set_text(&self, path: &str, text: Option<Arc<str>>) {
        let mut overlays = self.overlays.write().unwrap_or_else(std::sync::PoisonError::into_inner);
        match text {
            Some(text) => overlays.insert(path.to_owned(), Some(text)),
            None => overlays.remove(path),
        };
        drop(overlays);
        self.forget(path);
    }

    /// Drops what is known of a file, since it has changed.
    pub fn forget(&self, path: &str) {
        self.readings.forget(path);
        self.sniffs.forget(path);
        if crate::requirements::is_source(self, path) {
            self.requirements.clear();
        }
    }

    /// Drops what is known of which files exist, since some have come or gone.
    pub fn forget_layout(&self) {
        self.modules.clear();
        self.requirements.clear();
    }

    pub fn requirement_files(&self) -> Arc<RequirementFiles> {
        self.requirements.get(&(), || Arc::new(RequirementFiles::read(self)))
    }

    pub(crate) fn stored_proofs(&self) -> Arc<Stored> {
        self.proofs.get(&(), || Arc::new(Stored::read(self)))
    }

    /// Says whether the registry holds other verdicts than were known.
    pub(crate) fn reread_proofs(&self) -> bool {
        let known = self.proofs.get(&(), Arc::default).fingerprint();
        self.proofs.clear();
        self.stored_proofs().fingerprint() != known
    }

    pub fn read(&self, path: &str) -> Reading {
        self.read_with(path, None)
    }

    /// With the memory of the file's last parse, a small edit is cheap.
    pub fn read_with(&self, path: &str, memory: Option<&mut EditMemory>) -> Reading {
        self.readings.get(path, || {
            let text = self.text(path).map_err(|error| unreadable(&error))?;
            let cache = self.cache.as_ref().filter(|_| memory.is_none() && self.overlay(path).is_none());
            let outline = |file: File<'_>| match cache {
                Some(cache) => cache.outline(&file, || Outline::of(&file, None)),
                None => Outline::of(&file, memory),
            };
            reading(|| self.with_file(path, &text, outline))
        })
    }

    /// Runs `work` on the engine's view of a file. Gives nothing for a file in some other language.
    pub fn with_file<T>(&self, path: &str, text: &str, work: impl FnOnce(File<'_>) -> T) -> Option<T> {
        let dialect = Dialect::of_path(Path::new(path))?;
        let language = dialect.language();
        let pytest = self.pytest_config(path, language);
        let collects = match self.collects_by_name(path, language) {
            _ if language.files().by_content && !language.may_declare_tests(text) => Collects::Nothing,
            by_name => by_name,
        };
        Some(work(File {
            path,
            dialect,
            text,
            collects,
            pytest: &pytest.names,
            options: &self.settings.compiled.options,
        }))
    }

    /// Whether the frameworks' conventions make this a test file.
    pub fn collects(&self, path: &str) -> Collects {
        match Dialect::of_path(Path::new(path)).map(Dialect::language) {
            Some(language) if language.files().by_content => self.sniff(path).collects,
            Some(language) => self.collects_by_name(path, language),
            None => Collects::Nothing,
        }
    }

    fn collects_by_name(&self, path: &str, language: Language) -> Collects {
        // The root's own name counts, so that a check from inside `test/` finds what one from outside does.
        let is_named =
            || language.files().names_test_file(&Path::new(self.root.file_name().unwrap_or_default()).join(path));
        let pytest = self.pytest_config(path, language);
        match language {
            Language::Python if pytest.names_file(path) => Collects::All,
            Language::Python if !pytest.sets_files && is_named() => Collects::OnlyTestCases,
            Language::Python => Collects::Nothing,
            _ if is_named() => Collects::All,
            _ => Collects::Nothing,
        }
    }

    fn sniff(&self, path: &str) -> Sniff {
        self.sniffs.get(path, || {
            let text = self.text(path).ok();
            let sniff = text.and_then(|text| {
                self.with_file(path, &text, |file| Sniff { collects: file.collects, is_support: file.is_support() })
            });
            // A file that cannot be read must be reported if it may hold tests.
            sniff.unwrap_or(Sniff {
                collects: if is_support_name(path) { Collects::All } else { Collects::Nothing },
                is_support: false,
            })
        })
    }

    /// The configuration of the nearest folder upward that has one.
    fn pytest_config(&self, path: &str, language: Language) -> Arc<PytestConfig> {
        if language != Language::Python || path.is_empty() {
            return PytestConfig::defaults();
        }
        let folder = folder_of(path);
        let inherited =
            || if folder.ends_with("..") { PytestConfig::defaults() } else { self.pytest_config(folder, language) };
        self.pytest.get(folder, || {
            PytestConfig::in_folder(&self.root.join(folder), &self.witness).map_or_else(inherited, Arc::new)
        })
    }
}

impl Library for Project {
    fn module(&self, from: &Outline, module: &str) -> Arc<[String]> {
        self.modules.resolve(self, from, module)
    }

    fn neighbours(&self, of: &Outline) -> Arc<[String]> {
        self.modules.neighbours(self, of)
    }

    fn is_support(&self, path: &str) -> bool {
        is_support_name(path) || self.sniff(path).is_support
    }

    fn outline(&self, path: &str) -> Option<Arc<Outline>> {
        self.read(path).ok()
    }

    fn requirements(&self) -> Arc<Requirements> {
        self.requirement_files().requirements.clone()
    }
}
