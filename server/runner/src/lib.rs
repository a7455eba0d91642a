//! Reads what test runners report.

mod junit;

pub use junit::{JunitError, JunitReport, SUITE_FAILURE, read_junit};

/// At most so many bytes of a text, with an ellipsis if there was more.
pub fn shortened(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}
