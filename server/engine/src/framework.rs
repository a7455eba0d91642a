//! Which framework a test file is written for, by its imports.

use crate::{Language, Outline};

impl Outline {
    pub fn framework(&self) -> &'static str {
        let imports = |module: &str| self.imports.iter().any(|import| import.module.contains(module));
        let has_test_case =
            || self.suites.iter().any(|class| class.bases.iter().flatten().any(|base| base.contains("TestCase")));
        match self.language() {
            Language::Python if !imports("pytest") && has_test_case() => "unittest",
            Language::TypeScript | Language::JavaScript => {
                let by_import = [
                    ("vitest", "vitest"),
                    ("playwright", "playwright"),
                    ("node:test", "node-test"),
                    ("jest", "jest"),
                    ("mocha", "mocha"),
                    ("chai", "mocha"),
                ];
                by_import.into_iter().find(|(module, _)| imports(module)).map_or("jest", |(_, framework)| framework)
            }
            Language::Java if imports("org.junit") && !imports("org.junit.jupiter") => "junit4",
            Language::Go if imports("testify") => "testify",
            language => language.usual_framework(),
        }
    }
}

impl Language {
    pub fn usual_framework(self) -> &'static str {
        match self {
            Self::Python => "pytest",
            Self::TypeScript | Self::JavaScript => "jest",
            Self::Java => "junit5",
            Self::Go => "go-test",
            Self::Cpp => "googletest",
        }
    }
}
