//! What a file is to the tests, going by its path.

use std::path::Path;
use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet};
use utf_engine::{Dialect, Language, is_support_name};

use crate::ledger::dependencies::COMPONENT_ENDINGS;

/// Each language's manifests, lock files and runner settings.
const CONFIGURATION: [(Language, &str); 5] = [
    (
        Language::Python,
        "{conftest.py,pyproject.toml,setup.py,setup.cfg,tox.ini,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,\
         requirements*.txt,constraints*.txt,Pipfile,Pipfile.lock,poetry.lock,uv.lock,pdm.lock,pylock*.toml,\
         .python-version}",
    ),
    (
        Language::JavaScript,
        "{package.json,package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,pnpm-workspace.yaml,bun.lock*,\
         tsconfig*.json,jsconfig.json,jest.config.*,vite.config.*,vitest*.config.*,vitest.workspace.*,\
         playwright*.config.*,babel.config.*,.babelrc*,.swcrc,.npmrc,.nvmrc}",
    ),
    (Language::Java, "{pom.xml,*.gradle,*.gradle.kts,gradle.properties,gradle.lockfile}"),
    (Language::Go, "{go.mod,go.sum,go.work,go.work.sum}"),
    (Language::Cpp, "{CMakeLists.txt,CMakePresets.json,conanfile.*,conan.lock,vcpkg.json}"),
];
const MANIFESTS: [&str; 7] =
    ["pyproject.toml", "setup.py", "package.json", "pom.xml", "build.gradle", "build.gradle.kts", "go.mod"];

fn globs(patterns: &[&str]) -> GlobSet {
    let glob = |pattern| GlobBuilder::new(&format!("**/{pattern}")).literal_separator(true).build();
    patterns.iter().map(glob).collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).expect("valid built-in globs")
}

/// The language of a source file. TypeScript counts as JavaScript, since each imports the other.
pub fn language_of(path: &str) -> Option<Language> {
    let component = || COMPONENT_ENDINGS.iter().any(|ending| path.ends_with(ending)).then_some(Language::JavaScript);
    let language = Dialect::of_path(Path::new(path)).map(Dialect::language).or_else(component)?;
    Some(if language.is_script() { Language::JavaScript } else { language })
}

/// The language whose every file, in this one's folder and below, it bears on.
pub fn configures(path: &str) -> Option<Language> {
    static NAMES: LazyLock<GlobSet> = LazyLock::new(|| globs(&CONFIGURATION.map(|(_, names)| names)));
    NAMES.matches(path).first().map(|row| CONFIGURATION[*row].0)
}

pub fn is_manifest(path: &str) -> bool {
    MANIFESTS.contains(&file_name(path))
}

/// What tools leave behind, whether or not git is told to ignore it.
pub fn is_litter(path: &str) -> bool {
    static LITTER: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "{.utf,node_modules,.venv,__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.gradle,.idea,.vscode}/**",
            "{node_modules,.DS_Store,.coverage}",
        ])
    });
    LITTER.is_match(path)
}

/// Written for people or for other tools, so it matters only to code that names it.
pub fn is_prose(path: &str) -> bool {
    static PROSE: LazyLock<GlobSet> = LazyLock::new(|| {
        globs(&[
            "*.{md,rst,adoc}",
            "{LICENSE,LICENSE.txt,COPYING,NOTICE,AUTHORS,CODEOWNERS,.gitignore,.editorconfig,.gitlab-ci.yml}",
            ".github/**",
            "{doc,docs}/**/*.{png,jpg,svg,gif,txt}",
        ])
    });
    let is_fixture = is_support_name(crate::project::folder_of(path)) && !path.starts_with(".github/");
    PROSE.is_match(path) && !is_fixture
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `cart`, for `cart.py`, `test_cart.py`, `cart.spec.ts`, `CartTest.java` and `cart/index.js` alike.
pub fn subject(path: &str) -> String {
    const AFFIXES: [&str; 6] = ["test", "tests", "spec", "unittest", "it", "e2e"];
    let stem = file_name(super::names::module_path(path));
    let words = utf_engine::words::words(stem).map(str::to_ascii_lowercase);
    words.filter(|word| !AFFIXES.contains(&word.as_str())).collect()
}
