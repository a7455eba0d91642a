//! Runs test runners under one supervisor, and reads what they report.

mod adapters;
pub mod coverage;
mod execution;
mod failure_text;
mod framework;
mod junit;
pub mod log;
mod request;
mod session;
mod subtests;
mod supervisor;
mod temporary;

pub use adapters::{Tool, go_functions};
pub use execution::{CaseResult, Execution, Failure, FailureKind, Problem, ProblemKind};
pub use framework::{Framework, Runner};
pub use junit::{JunitError, JunitReport, SUITE_FAILURE, read_junit};
pub use request::{Chosen, ChosenTest, Request, Watcher};
pub use subtests::mark_idle_parents;
pub use supervisor::{Ending, Family, Observer, Transcript, guard_if_asked, supervise, without_colours};
pub use temporary::TempFolder;

/// At most so many bytes of a text, with an ellipsis if there was more.
pub fn shortened(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}
