//! utf's operations, each written once for every interface, and the project that they work on.

pub mod check;
pub mod explain;
pub mod init;
pub mod live;
mod operation;
pub mod project;
pub mod settings;
mod style;
pub mod text_file;
mod yaml;

pub use operation::{Context, Effect, Exit, Operation, Outcome, Page, Paging, Progress, Refusal, Silent, chosen_root};
