//! Reads what test runners report.

mod junit;

pub use junit::{JunitError, JunitReport, SUITE_FAILURE, read_junit};
