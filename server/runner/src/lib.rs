//! Reads what test runners report.

mod junit;

pub use junit::{JunitError, JunitReport, read_junit};
