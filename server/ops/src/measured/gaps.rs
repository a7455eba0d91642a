//! Whether the tests ran a function or an error path, as far as a report tells.

use line_index::LineIndex;
use utf_engine::{Language, position};
use utf_model::Span;
use utf_runner::coverage::{FileCoverage, Format};

/// One file, whose text is still the one that was measured.
pub struct Ran<'a> {
    pub(super) lines: LineIndex,
    pub(super) coverage: &'a FileCoverage,
}

impl Ran<'_> {
    /// Whether the function that is named on `line` ran. Nothing if the report has no line of it.
    pub fn function(&self, line: u32, body: Span, language: Language) -> Option<bool> {
        let [first, last] = [body.start, body.end].map(|offset| self.line_at(offset));
        let (first, last) = (first?, last?);
        // The line of `const total = () => ...` runs when the file is loaded, so the report's own word comes first.
        let own = self.coverage.functions.range(line.min(first)..=first).next().filter(|_| language.is_script());
        if let Some((_, ran)) = own {
            return Some(ran.contains(&true));
        }
        let is_loaded_with_file = language.is_script() && first < last;
        let lines = self.coverage.lines.range(first + u32::from(is_loaded_with_file)..=last);
        lines.map(|(_, ran)| *ran).reduce(|a, b| a || b)
    }

    /// On a line that an error shares with its condition, only a report of statements tells.
    pub fn has_missed(&self, line: u32) -> bool {
        let statements = self.coverage.statements.get(&line).filter(|_| self.coverage.format == Format::Istanbul);
        self.coverage.lines.get(&line) == Some(&false) || statements.is_some_and(|ran| ran[..] == [true, false])
    }

    /// A C++ file is read with its header after it, which has other lines.
    fn line_at(&self, offset: u32) -> Option<u32> {
        self.lines.try_line_col(offset.into()).map(|_| position(&self.lines, offset).0)
    }
}
