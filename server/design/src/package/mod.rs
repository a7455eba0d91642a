//! Test packages: from acceptance criteria to test cases, and from those to files that runners load.

mod cases;
mod draft;
pub mod export;
mod members;
pub mod prompt;
mod redact;
mod text;

use schemars::JsonSchema;
use serde::Serialize;

pub use cases::{Ids, read_cases};
pub use draft::draft;
pub use members::{CASE_ID, LINKS, Members};
pub use redact::Redactor;
pub use text::{one_line, slug};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct Criterion {
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    pub description: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

/// Each of its texts is one line.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub struct TestCase {
    pub id: String,
    /// The ID that it came with, if that was malformed or taken.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proposed_id: Option<String>,
    pub title: String,
    pub covers_ac: Vec<String>,
    pub tags: Vec<String>,
    pub preconditions: Vec<String>,
    pub steps: Vec<String>,
    pub expected_results: Vec<String>,
}

/// A test case in Gherkin's terms.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Scenario {
    pub test_case_id: String,
    pub name: String,
    pub covers_ac: Vec<String>,
    /// Safe in Gherkin and Robot Framework, without the `@`.
    pub tags: Vec<String>,
    pub given: Vec<String>,
    pub when: Vec<String>,
    pub then: Vec<String>,
}

/// Something that keeps a package from being complete.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Diagnostic {
    pub code: Fault,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    NoCriteria,
    UnreadableCriteria,
    EmptyCriterion,
    DuplicateCriterion,
    RequestFailed,
    BadAnswer,
    InvalidField,
    DuplicateTestCase,
    UnknownReference,
    UncoveredCriterion,
}

impl Fault {
    pub fn saying(self, message: impl AsRef<str>) -> Diagnostic {
        Diagnostic { code: self, message: one_line(message.as_ref()) }
    }
}

impl TestCase {
    pub fn scenario(&self) -> Scenario {
        let links = self.covers_ac.iter().map(|id| slug(id)).filter(|slug| !slug.is_empty());
        let links = links.map(|slug| if slug.starts_with("ac-") { slug } else { format!("ac-{slug}") });
        let mut tags = vec![self.id.clone()];
        tags.extend(links.chain(self.tags.iter().map(|tag| slug(tag))));
        Scenario {
            test_case_id: self.id.clone(),
            name: format!("{} {}", self.id, self.title),
            covers_ac: self.covers_ac.clone(),
            tags: text::distinct(tags),
            given: self.preconditions.clone(),
            when: self.steps.clone(),
            then: self.expected_results.clone(),
        }
    }
}
