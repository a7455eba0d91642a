//! Reads what test runners report.

pub mod coverage;
mod junit;
pub mod log;

pub use junit::{JunitError, JunitReport, SUITE_FAILURE, read_junit};
