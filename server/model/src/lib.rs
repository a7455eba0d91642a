//! The few types that utf's other crates share.

mod identity;
mod line_mark;
mod mutant;
mod pairing;
mod proof;
mod result;
mod span;

pub use identity::TestKey;
pub use line_mark::LineMark;
pub use mutant::{Mutant, MutantStatus};
pub use pairing::Pairing;
pub use proof::{Evidence, FileCoverage, Proof, ProofVerdict, Sabotage, SabotageKind};
pub use result::{Case, TestOutcome};
pub use span::{Edit, Span};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Note,
    Warning,
    Error,
}
