//! Which framework a test file is written for, by its imports.

use crate::{Language, Outline};

impl Outline {
    pub fn framework(&self) -> &'static str {
        let has_test_case =
            || self.suites.iter().any(|class| class.bases.iter().flatten().any(|base| base.contains("TestCase")));
        match self.imported_framework() {
            Some((framework, _)) => framework,
            None if self.language() == Language::Python && has_test_case() => "unittest",
            None => self.language().usual_framework(),
        }
    }

    /// With the module that tells it.
    pub fn imported_framework(&self) -> Option<(&'static str, &str)> {
        self.language().framework_marks().iter().find_map(|(mark, framework)| {
            let mut modules = self.imports.iter().map(|import| import.module.as_str());
            Some((*framework, modules.find(|module| !module.starts_with('.') && module.contains(mark))?))
        })
    }
}

impl Language {
    /// A part of a module's or dependency's name, and the framework that it points to. The most telling is first.
    pub fn framework_marks(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[("pytest", "pytest")],
            Self::TypeScript | Self::JavaScript => &[
                ("vitest", "vitest"),
                ("node:test", "node-test"),
                ("jest", "jest"),
                ("mocha", "mocha"),
                ("jasmine", "jasmine"),
                ("playwright", "playwright"),
                ("chai", "mocha"),
            ],
            Self::Java => &[("jupiter", "junit5"), ("testng", "testng"), ("junit", "junit4")],
            Self::Go => &[("testify", "testify"), ("testing", "go-test")],
            Self::Cpp => &[
                ("gtest", "googletest"),
                ("gmock", "googletest"),
                ("googletest", "googletest"),
                ("catch2", "catch2"),
                ("doctest", "doctest"),
            ],
        }
    }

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
