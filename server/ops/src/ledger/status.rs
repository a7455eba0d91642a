//! What evidence is worth.

use schemars::JsonSchema;
use serde::Serialize;

/// What a test shows today. The order is that of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// Of a requirement: no test cites it.
    Uncovered,
    Failing,
    Blocked,
    Stale,
    NotRun,
    Verified,
}

impl Status {
    pub const ALL: [Status; 6] =
        [Self::Uncovered, Self::Failing, Self::Blocked, Self::Stale, Self::NotRun, Self::Verified];

    pub fn name(self) -> &'static str {
        ["uncovered", "failing", "blocked", "stale", "not_run", "verified"][self as usize]
    }

    /// As it stands in a sentence.
    pub fn words(self) -> &'static str {
        if self == Self::NotRun { "not run" } else { self.name() }
    }
}
