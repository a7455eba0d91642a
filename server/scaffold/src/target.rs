//! The file that is to be written.

use utf_engine::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Framework {
    Pytest,
    Jest,
    Vitest,
    Playwright,
    Junit,
    AssertJ,
    GoTest,
    Testify,
    GoogleTest,
}

impl Framework {
    /// Those that can be written for a language, the usual one first.
    pub fn all_for(language: Language) -> &'static [Self] {
        match language {
            Language::Python => &[Self::Pytest],
            Language::TypeScript | Language::JavaScript => &[Self::Jest, Self::Vitest, Self::Playwright],
            Language::Java => &[Self::Junit, Self::AssertJ],
            Language::Go => &[Self::GoTest, Self::Testify],
            Language::Cpp => &[Self::GoogleTest],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pytest => "pytest",
            Self::Jest => "jest",
            Self::Vitest => "vitest",
            Self::Playwright => "playwright",
            Self::Junit => "junit5",
            Self::AssertJ => "assertj",
            Self::GoTest => "go-test",
            Self::Testify => "testify",
            Self::GoogleTest => "googletest",
        }
    }

    pub fn named(name: &str, language: Language) -> Option<Self> {
        let letters = |name: &str| name.to_ascii_lowercase().replace([' ', '-', '_'], "");
        let name = match letters(name).as_str() {
            "junit" | "jupiter" | "maven" => "junit5".to_owned(),
            "gtest" => "googletest".to_owned(),
            "testing" | "go" => "gotest".to_owned(),
            other => other.to_owned(),
        };
        Self::all_for(language).iter().copied().find(|framework| letters(framework.name()) == name)
    }
}

#[derive(Debug, Clone)]
pub struct Target {
    pub language: Language,
    pub framework: Framework,
    /// How the test names the code under test: a dotted module, an import specifier or an include.
    pub module: String,
    /// The name of the test class or suite.
    pub suite: String,
    /// The test's package in Java and Go. In Python, the one that the module's relative imports start from.
    pub package: Option<String>,
    pub uses_es_modules: bool,
    /// Names that no test may have: in Go, those of the package's other tests.
    pub taken: Vec<String>,
}
