//! Writes test files, each test with its contract. Nothing here does I/O.
//!
//! [`plan`] chooses scenarios from a module and its requirements, and [`Suite::write`] turns them into one file.
//! [`syntax`] has the literals, names and holes of each language, for anything else that writes tests.

mod contract;
mod link;
mod plan;
pub mod syntax;
mod target;
mod write;

pub use link::Linker;
pub use plan::{Counts, Plan, TestType, plan};
pub use target::{Framework, Target};
pub use write::{Cases, Scaffold, Suite};

/// Starts the message of everything that a person must still fill in.
pub const HOLE: &str = "UTF-HOLE";
