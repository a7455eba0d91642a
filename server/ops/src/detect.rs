//! `detect_language_framework`: decides from a file's name, syntax and imports, and the project's manifests.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utf_engine::{Collects, Dialect, File, Guess, Language, Outline};

use crate::project::Project;
use crate::{Context, Effect, Operation, Outcome};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Detect {
    pub source_code: Option<String>,
    /// Read if there is no source_code.
    pub file_path: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Detection {
    #[serde(skip)]
    pub dialect: Option<Dialect>,
    /// One of the six, or unknown.
    pub language: &'static str,
    pub framework: &'static str,
    /// How strong the evidence for the language is, from 0 to 1. It is no probability.
    pub confidence: f64,
    pub detected_from: Vec<String>,
    /// The version of the framework that package.json asks for.
    pub version_hint: Option<String>,
}

impl Operation for Detect {
    type Output = Detection;

    const EFFECT: Effect = Effect::Read;

    fn run(self, context: &Context<'_>) -> Result<Detection> {
        let project = context.open_project()?;
        let name = self.file_path.as_ref().map(|path| project.name_of(&context.working_dir.join(path)));
        let source = match (self.source_code, &name) {
            (Some(source), _) => source.into(),
            (None, name) => {
                let name = name.as_ref().context("give source_code or file_path")?;
                project.text(name).with_context(|| format!("cannot read {name}"))?
            }
        };
        Ok(detect(&project, &source, name.as_deref()))
    }
}

/// `file_path` is from the project root, and need not exist.
pub fn detect(project: &Project, source: &str, file_path: Option<&str>) -> Detection {
    let by_name =
        file_path.and_then(|path| Some((Dialect::of_path(Path::new(path))?, 1.0, format!("the name {path}"))));
    let by_syntax = || {
        let Guess { dialect, broken, declares, .. } = Guess::of(source).filter(|guess| guess.has_code)?;
        let (confidence, how) = match (broken == 0.0, declares) {
            (true, true) => (0.9, "without an error"),
            (true, false) => (0.5, "without an error, but declares nothing"),
            (false, _) => (0.6, "with fewer errors than as any other"),
        };
        Some((dialect, confidence, format!("its syntax: it parses as {} {how}", dialect.language().name())))
    };
    let Some((dialect, confidence, evidence)) = by_name.or_else(by_syntax) else {
        return Detection {
            dialect: None,
            language: "unknown",
            framework: "unknown",
            confidence: 0.0,
            detected_from: vec!["no grammar of the six reads it as code".to_owned()],
            version_hint: None,
        };
    };
    let language = dialect.language();
    let outline = project.with_file(&stand_in_name(dialect), source, |file| {
        Outline::of(&File { collects: Collects::All, ..file }, None).ok()
    });
    let by_code = outline.flatten().and_then(|outline| match outline.imported_framework() {
        Some((framework, module)) => Some((framework, format!("the import of {module}"))),
        None => (outline.framework() == "unittest").then(|| ("unittest", "a TestCase class".to_owned())),
    });
    let manifests = Manifest::around(project, language, file_path.unwrap_or_default());
    let by_manifest = || manifests.iter().find_map(|manifest| manifest.framework(language));
    let by_default = || (language.usual_framework(), "nothing names a framework, so this is the usual one".to_owned());
    let (framework, reason) = by_code.or_else(by_manifest).unwrap_or_else(by_default);
    Detection {
        dialect: Some(dialect),
        language: language.name(),
        framework,
        confidence,
        detected_from: vec![evidence, reason],
        version_hint: manifests.iter().find_map(|manifest| manifest.version_of(framework)),
    }
}

/// A name for text that came without one.
pub(crate) fn stand_in_name(dialect: Dialect) -> String {
    let ending = match dialect {
        Dialect::Python => "py",
        Dialect::TypeScript => "ts",
        Dialect::Tsx => "tsx",
        Dialect::JavaScript => "js",
        Dialect::Java => "java",
        Dialect::Go => "go",
        Dialect::Cpp => "cc",
    };
    format!("given_test.{ending}")
}

struct Manifest {
    name: String,
    /// Each with its version, if that is known. Only package.json is parsed: of the others, these are the words.
    dependencies: Vec<(String, Option<String>)>,
}

impl Manifest {
    /// The nearest first.
    fn around(project: &Project, language: Language, file: &str) -> Vec<Self> {
        let names: &[&str] = match language {
            Language::Python => &["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "requirements-dev.txt"],
            Language::TypeScript | Language::JavaScript => &["package.json"],
            Language::Java => &["pom.xml", "build.gradle", "build.gradle.kts"],
            Language::Go => &["go.mod"],
            Language::Cpp => &["CMakeLists.txt", "vcpkg.json", "conanfile.txt", "MODULE.bazel"],
        };
        let folders = Path::new(file).ancestors().skip(usize::from(!file.is_empty()));
        let paths = folders.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        paths.filter_map(|path| Self::read(project, path.to_string_lossy().into_owned())).collect()
    }

    fn read(project: &Project, name: String) -> Option<Self> {
        let text = project.text(&name).ok()?;
        let dependencies = if name.ends_with("package.json") {
            let package: Value = serde_json::from_str(&text).ok()?;
            let lists = ["devDependencies", "dependencies"].map(|list| package[list].as_object().cloned());
            let entries = lists.into_iter().flatten().flatten();
            entries.map(|(name, version)| (name, version.as_str().map(str::to_owned))).collect()
        } else {
            let words = text.split(|letter: char| !letter.is_alphanumeric());
            words.map(|word| (word.to_ascii_lowercase(), None)).collect()
        };
        Some(Self { name, dependencies })
    }

    fn framework(&self, language: Language) -> Option<(&'static str, String)> {
        // Not `eslint-plugin-jest`, nor `@testing-library/jest-dom`, which Vitest's users have too.
        let names = |mark: &str| {
            self.dependencies.iter().any(|(name, _)| name == mark || name.starts_with(&format!("@{mark}/")))
        };
        let (mark, framework) = language.framework_marks().iter().find(|(mark, _)| names(mark))?;
        Some((framework, format!("{} names {mark}", self.name)))
    }

    fn version_of(&self, framework: &str) -> Option<String> {
        let is_it = |name: &str| name == framework || name == format!("@{framework}/test");
        self.dependencies.iter().find(|(name, _)| is_it(name))?.1.clone()
    }
}

impl Outcome for Detection {
    fn render(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}, {}: {}", self.language, self.framework, self.detected_from.join("; "))
    }
}
