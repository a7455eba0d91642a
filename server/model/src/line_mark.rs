//! A line of a test, known by its text, so that it is found again after comments have moved it.

use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineMark {
    code: String,
    /// How many lines of the test before it read the same.
    repeats: usize,
}

impl LineMark {
    /// `line` counts from 1. Nothing if it lies outside the test.
    pub fn of(text: &str, test: Span, line: u32) -> Option<Self> {
        let first = text.get(..test.start())?.matches('\n').count() + 1;
        let index = (line as usize).checked_sub(first)?;
        let lines: Vec<&str> = trimmed_lines(text, test).collect();
        let code = *lines.get(index)?;
        Some(Self { code: code.to_owned(), repeats: lines[..index].iter().filter(|other| **other == code).count() })
    }

    /// Without its indentation.
    pub fn find(&self, text: &str, test: Span) -> Option<Span> {
        let line = trimmed_lines(text, test).filter(|line| *line == self.code).nth(self.repeats)?;
        Some(Span::of_slice(text, line))
    }
}

fn trimmed_lines(text: &str, test: Span) -> impl Iterator<Item = &str> {
    text.get(test.range()).unwrap_or_default().lines().map(str::trim)
}
