//! utf's operations, each written once for every interface, and the project that they work on.

pub mod affected;
pub mod catalogue;
mod change_times;
pub mod check;
pub mod ci;
mod config_folder;
pub mod coverage;
pub mod design;
mod destination;
pub mod detect;
pub mod explain;
pub mod generate;
mod git;
pub mod guidance;
mod http;
pub mod import;
pub mod init;
pub mod ledger;
pub mod live;
pub mod matching;
pub mod measured;
pub mod mutate;
mod operation;
pub mod probe;
pub mod project;
pub mod prove;
pub mod query;
pub mod register;
pub mod report;
pub mod requirements;
pub mod run;
mod scratch;
pub mod settings;
pub mod status;
mod style;
pub mod text_file;
pub mod trace;
mod trend;
pub mod validate;
mod yaml;

/// The names of the JUnit XML that `report` and `check` write, by which `import` knows not to take it for a run.
const OWN_JUNIT_NAMES: [&str; 2] = ["UTF Contract Report", "utf check"];
pub use config_folder::config_folder;
pub use operation::{
    Collision, Context, Effect, Exit, Operation, Outcome, Page, Paging, Progress, Refusal, Silent, chosen_root,
};
