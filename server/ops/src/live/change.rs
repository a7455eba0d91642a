//! What a change on disk means to a project.

use std::path::Path;

use utf_engine::Dialect;

use crate::check::BASELINE_FILE;
use crate::project::PytestConfig;
use crate::settings::RULES_FOLDER;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Source,
    Baseline,
    /// utf's or pytest's. Every file must be read again.
    Settings,
    /// Which files belong to the project, or where an import leads.
    Layout,
    /// A `.utf` or `.git` has come or gone, and with it perhaps a root.
    Boundary,
}

impl Change {
    /// `name` is a path from the root. A folder cannot be told by its name, and gives nothing.
    pub fn of(name: &str) -> Option<Self> {
        let file = name.rsplit('/').next().unwrap_or(name);
        let is_yaml = || [".yaml", ".yml"].iter().any(|ending| file.to_ascii_lowercase().ends_with(ending));
        Some(match file {
            _ if name == BASELINE_FILE => Self::Baseline,
            _ if name == RULES_FOLDER || (name.starts_with(".utf/") && is_yaml()) => Self::Settings,
            _ if PytestConfig::is_read_from(file) => Self::Settings,
            ".utf" | ".git" => Self::Boundary,
            ".gitignore" | "pyvenv.cfg" | "go.mod" | "package.json" => Self::Layout,
            _ if file.starts_with("tsconfig") && file.ends_with(".json") => Self::Layout,
            _ => Dialect::of_path(Path::new(file)).map(|_| Self::Source)?,
        })
    }
}

/// Patterns for an editor's own watcher, which cover the files that matter.
pub fn watched_globs() -> [&'static str; 4] {
    [
        "**/*.{py,ts,mts,cts,tsx,js,jsx,mjs,cjs,java,go,cc,cpp,cxx,c++,h,hh,hpp,hxx,inc,inl,ipp}",
        "**/.utf/**/*.{yaml,yml,jsonl}",
        "**/{pytest.toml,.pytest.toml,pytest.ini,.pytest.ini,pyproject.toml,tox.ini,setup.cfg}",
        "**/{.utf,.gitignore,go.mod,package.json,tsconfig*.json}",
    ]
}
