//! pytest's `python_files`, `python_classes` and `python_functions`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use configparser::ini::{Ini, IniDefault};
use globset::{Glob, GlobSet};
use utf_engine::PytestNames;

use crate::text_file::TextFile;

/// Each file with its section, in pytest's order of precedence. The first four count even when they are empty.
const FILES: [(&str, &str); 7] = [
    ("pytest.toml", "pytest"),
    (".pytest.toml", "pytest"),
    ("pytest.ini", "pytest"),
    (".pytest.ini", "pytest"),
    ("pyproject.toml", "tool.pytest"),
    ("tox.ini", "pytest"),
    ("setup.cfg", "tool:pytest"),
];
const KEYS: [&str; 3] = ["python_files", "python_classes", "python_functions"];

type Values = [Option<Vec<String>>; 3];

pub struct PytestConfig {
    pub names: PytestNames,
    pub sets_files: bool,
    by_name: GlobSet,
    by_path: GlobSet,
}

impl PytestConfig {
    pub fn defaults() -> Arc<Self> {
        static DEFAULTS: LazyLock<Arc<PytestConfig>> = LazyLock::new(|| Arc::new(PytestConfig::new(Values::default())));
        DEFAULTS.clone()
    }

    pub fn is_read_from(file_name: &str) -> bool {
        FILES.iter().any(|(name, _)| *name == file_name)
    }

    /// A file that pytest itself could not read is passed over: pytest reports that better.
    pub fn in_folder(folder: &Path, witness: &super::Witness) -> Option<Self> {
        FILES.iter().find_map(|(name, section)| {
            witness.before_reading(&folder.join(name));
            let text = TextFile::read(&folder.join(name)).ok()?.text;
            let values = if name.ends_with(".toml") { from_toml(&text, section) } else { from_ini(text, section) };
            values.or_else(|| name.contains("pytest.").then(Values::default)).map(Self::new)
        })
    }

    fn new([files, classes, functions]: Values) -> Self {
        let patterns = files.clone().unwrap_or_else(|| vec!["test_*.py".to_owned(), "*_test.py".to_owned()]);
        let globs = |has_folder: bool| {
            let chosen = patterns.iter().filter(|pattern| pattern.contains('/') == has_folder);
            let globs = chosen.filter_map(|pattern| {
                Glob::new(&if has_folder { format!("**/{pattern}") } else { pattern.clone() }).ok()
            });
            GlobSet::new(globs).unwrap_or_default()
        };
        Self {
            names: PytestNames::new(classes.as_deref(), functions.as_deref()),
            sets_files: files.is_some(),
            by_name: globs(false),
            by_path: globs(true),
        }
    }

    pub fn names_file(&self, path: &str) -> bool {
        self.by_name.is_match(path.rsplit('/').next().unwrap_or(path)) || self.by_path.is_match(path)
    }
}

fn from_toml(text: &str, section: &str) -> Option<Values> {
    let document = toml::Value::Table(text.parse().ok()?);
    let table = section.split('.').try_fold(&document, |table, key| table.get(key))?;
    let table = table.get("ini_options").unwrap_or(table);
    Some(KEYS.map(|key| match table.get(key)? {
        toml::Value::Array(items) => Some(items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect()),
        words => words.as_str().map(split),
    }))
}

fn from_ini(text: String, section: &str) -> Option<Values> {
    let mut dialect = IniDefault::default();
    dialect.multiline = true;
    let sections = Ini::new_from_defaults(dialect).read(text).ok()?;
    let values = sections.get(section)?;
    Some(KEYS.map(|key| values.get(key)?.as_deref().map(split)))
}

fn split(words: &str) -> Vec<String> {
    words.split_whitespace().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect()
}
