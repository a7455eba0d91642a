use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What names one test declaration. It holds no line, so it survives edits around the test.
#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct TestKey {
    /// Relative to the project root, with forward slashes.
    pub file: String,
    /// The enclosing classes or suites, outermost first.
    pub suite: Vec<String>,
    pub name: String,
}

impl fmt::Display for TestKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file)?;
        self.suite.iter().chain([&self.name]).try_for_each(|part| write!(out, "::{part}"))
    }
}
