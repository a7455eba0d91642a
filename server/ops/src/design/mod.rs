//! The operations of `utf design`.

mod assignments;
pub mod audit;
pub mod boundary;
pub mod decision;
mod document;
mod goal;
pub mod package;
pub mod pairwise;
mod source;
mod tabular;
mod test_file;

pub use assignments::Assignments;
pub use goal::Goal;
pub use source::Source;
pub use tabular::{Saving, Tabular};
