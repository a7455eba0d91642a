//! Text in; tests, contracts, findings and fixes out. Nothing here does I/O, and broken source is welcome.
//!
//! One file's text becomes an [`Outline`]. With a [`Census`] of the project and a [`Library`] to follow imports
//! through, [`judge`] makes that a [`Judgement`], and a [`Mender`] turns its findings into edits.

mod body;
mod census;
pub mod contract;
mod discover;
mod finding;
mod fix;
mod form;
mod framework;
mod guess;
mod helpers;
pub mod history;
mod judge;
mod language;
mod lines;
mod link;
mod marks;
mod naming;
mod outline;
mod parse;
mod requirements;
mod retouch;
pub mod rules;
pub mod source;
mod teardown;
#[cfg(test)]
mod testing;
mod waivers;
pub mod words;

pub use census::{Census, Contribution};
pub use discover::{Import, PytestNames, Suite};
pub use finding::{Finding, Fix, Place, Remedy};
pub use fix::{FreeIds, Mender, block_comment};
pub use guess::Guess;
pub use judge::{Judgement, Surroundings, Verdict, judge, running_tests};
pub use language::{Dialect, FileConventions, Language, is_support_name};
pub use link::{Library, NoLibrary, Offered, offered_by};
pub use naming::{Naming, Namings};
pub use outline::{Collects, File, Options, Outline, Test, block_findings, hash_text, position};
pub use parse::{Limit, MAX_FILE_BYTES};
pub use requirements::{Requirement, Requirements};
pub use retouch::EditMemory;
pub use rules::Rule;
pub use waivers::Selection;
