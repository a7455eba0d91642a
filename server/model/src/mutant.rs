//! One change that a mutation tool made to the code, and what the tests made of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    pub file: String,
    pub line: u32,
    pub change: String,
    pub status: MutantStatus,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MutantStatus {
    Killed,
    TimedOut,
    Survived,
    NotCovered,
    // It did not compile, broke the tool or was ignored, and so says nothing of the tests.
    Unscored,
}

impl MutantStatus {
    pub fn is_missed(self) -> bool {
        matches!(self, Self::Survived | Self::NotCovered)
    }
}
