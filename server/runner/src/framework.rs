//! The frameworks that utf can run, and the files that show a folder to use one.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where two could run a file, the earlier one does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Pytest,
    Vitest,
    Jest,
    Playwright,
    Maven,
    Gradle,
    Go,
    Ctest,
}

/// A framework as one folder uses it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Runner {
    /// Where it is started. Absolute.
    pub folder: PathBuf,
    pub framework: Framework,
    /// The name of the file in `folder` that shows it.
    pub config_file: Option<String>,
    /// Folders inside that have a runner of the same framework.
    pub excluded: Vec<PathBuf>,
    /// Where the search for its environment starts: `folder`, or the original of which that is a copy.
    pub tools_near: PathBuf,
}

impl FromStr for Framework {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let name = name.trim().to_ascii_lowercase();
        let name = match name.as_str() {
            "unittest" => "pytest",
            "mvn" | "surefire" => "maven",
            "go-test" | "go_test" | "go test" | "gotest" | "testing" | "testify" => "go",
            "googletest" | "gtest" | "cmake" => "ctest",
            name => name,
        };
        let known = Self::ALL.into_iter().find(|framework| framework.name() == name);
        known
            .ok_or_else(|| anyhow::anyhow!("utf cannot run `{name}`; it runs {}", Self::ALL.map(Self::name).join(", ")))
    }
}

impl Framework {
    pub const ALL: [Self; 8] =
        [Self::Pytest, Self::Vitest, Self::Jest, Self::Playwright, Self::Maven, Self::Gradle, Self::Go, Self::Ctest];

    pub fn name(self) -> &'static str {
        ["pytest", "vitest", "jest", "playwright", "maven", "gradle", "go", "ctest"][self as usize]
    }

    /// The names of the languages whose tests it runs.
    pub fn languages(self) -> &'static [&'static str] {
        match self {
            Self::Pytest => &["python"],
            Self::Vitest | Self::Jest | Self::Playwright => &["javascript", "typescript"],
            Self::Maven | Self::Gradle => &["java"],
            Self::Go => &["go"],
            Self::Ctest => &["cpp"],
        }
    }

    pub fn is_script(self) -> bool {
        self.languages().contains(&"javascript")
    }

    /// Whether it takes folders and a pattern for names. The others must be given each test.
    pub fn matches_names(self) -> bool {
        self == Self::Pytest || self.is_script()
    }

    /// The start of a file's name, and what the file must hold. The most telling is first.
    fn marks(self) -> &'static [(&'static str, &'static [&'static str])] {
        match self {
            Self::Pytest => &[
                ("pytest.toml", &[]),
                (".pytest.toml", &[]),
                ("pytest.ini", &[]),
                (".pytest.ini", &[]),
                ("pyproject.toml", &["pytest"]),
                ("tox.ini", &["[pytest]"]),
                ("setup.cfg", &["[tool:pytest]"]),
            ],
            Self::Vitest => &[
                ("vitest.config.", &[]),
                ("vitest.workspace.", &[]),
                ("vite.config.", &["vitest", "test:"]),
                ("package.json", &["\"vitest\"", "\"vitest "]),
            ],
            Self::Jest => &[("jest.config.", &[]), ("package.json", &["\"jest\"", "\"jest ", "\"react-scripts test"])],
            Self::Playwright => &[("playwright.config.", &[]), ("package.json", &["\"@playwright/test\""])],
            Self::Maven => &[("pom.xml", &[])],
            Self::Gradle => &[
                ("settings.gradle", &[]),
                ("settings.gradle.kts", &[]),
                ("build.gradle", &[]),
                ("build.gradle.kts", &[]),
            ],
            Self::Go => &[("go.mod", &[])],
            Self::Ctest => &[("CMakeLists.txt", &["project(", "project ("])],
        }
    }
}

impl Runner {
    pub fn new(framework: Framework, folder: &Path, config_file: Option<String>) -> Self {
        Self { folder: folder.to_owned(), framework, config_file, excluded: Vec::new(), tools_near: folder.to_owned() }
    }

    /// Those that a folder's own files show.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        let marked = |(mark, texts): &(&str, &[&str])| {
            let name = names.iter().find(|name| *name == mark || (mark.ends_with('.') && name.starts_with(mark)))?;
            (texts.is_empty() || holds_any(&folder.join(name), texts)).then(|| name.clone())
        };
        let runner =
            |framework: Framework| Some(Self::new(framework, folder, Some(framework.marks().iter().find_map(marked)?)));
        Framework::ALL.into_iter().filter_map(runner).collect()
    }

    /// Whether it runs the tests of `inner`, a runner of its framework further in, as a part of its own.
    pub fn takes_in(&self, inner: &Self) -> bool {
        let says = |texts| self.config_file.as_ref().is_some_and(|name| holds_any(&self.folder.join(name), texts));
        let is_named = |runner: &Self, start| runner.config_file.as_ref().is_some_and(|name| name.starts_with(start));
        match self.framework {
            Framework::Vitest => is_named(self, "vitest.workspace") || says(&["projects:", "workspace:"]),
            Framework::Jest => says(&["projects:", "\"projects\""]),
            Framework::Maven => {
                let path = inner.folder.strip_prefix(&self.folder).unwrap_or(&inner.folder);
                let first = path.iter().next().unwrap_or_default().to_string_lossy();
                says(&[&format!("<module>{first}"), &format!("<module>./{first}")])
            }
            Framework::Gradle => is_named(self, "settings") && !is_named(inner, "settings"),
            Framework::Ctest => says(&["add_subdirectory"]),
            _ => false,
        }
    }

    /// From `tools_near` to the top of its repository.
    pub(crate) fn upwards(&self) -> impl Iterator<Item = &Path> {
        let top = self.tools_near.ancestors().position(|it| it.join(".git").exists() || it.join(".utf").is_dir());
        self.tools_near.ancestors().take(top.map_or(1, |top| top + 1))
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<PathBuf> {
        self.upwards().map(|folder| folder.join(name)).find(|path| path.exists())
    }
}

/// In any letter case. What cannot be read holds nothing.
pub(crate) fn holds_any(file: &Path, texts: &[&str]) -> bool {
    let text = text_of(file).to_lowercase();
    texts.iter().any(|wanted| text.contains(&wanted.to_lowercase()))
}

pub(crate) fn text_of(file: &Path) -> String {
    let bytes = file.is_file().then(|| std::fs::read(file).ok()).flatten().unwrap_or_default();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}
