//! Keeps a broken test from tearing the rest of its file. An open bracket can make the parser lose the helpers and
//! classes after it, so the file is parsed again without that test, and the test on its own.

use utf_model::Span;

use super::Found;
use super::rescue::{self, Start};
use crate::Language;
use crate::form::Form;
use crate::lines::{indent_at, line_start, starts_line};
use crate::parse::{Input, Limit};

/// The tests that do not parse on their own, each with its lines. None if the errors already lie within tests.
pub(super) fn broken_tests(form: &Form<'_>, found: &Found, input: &Input<'_>) -> Result<Vec<(Start, Span)>, Limit> {
    let starts = rescue::starts(form).into_iter().filter(|start| starts_line(form.text, start.header.start()));
    let mut tests: Vec<(Start, Span)> = Vec::new();
    for start in starts {
        if tests.last().is_none_or(|(_, lines)| lines.end <= start.header.start) {
            let lines = lines_of(form, start.header.start());
            tests.push((start, lines));
        }
    }
    let is_confined = |error: Span| {
        let test = found.tests[..found.tests.partition_point(|test| test.span.start <= error.start)].last();
        test.is_some_and(|test| {
            let own = tests[..tests.partition_point(|(_, lines)| lines.start <= test.span.start)].last();
            test.span.contains(error) && own.is_some_and(|(_, lines)| lines.contains(test.span))
        })
    };
    if form.errors().all(is_confined) {
        return Ok(Vec::new());
    }
    let mut broken = Vec::new();
    for (start, lines) in tests {
        if input.parse_part(lines)?.root_node().has_error() {
            broken.push((start, lines));
        }
    }
    Ok(broken)
}

/// A test with its decorators, going by indentation alone.
fn lines_of(form: &Form<'_>, header: usize) -> Span {
    let (text, depth) = (form.text, indent_at(form.text, header).len());
    let is_deeper = |line: &str| line.len() - line.trim_ascii_start().len() > depth;
    let closes = |line: &str| line.trim_start().starts_with([')', ']', '}']);
    let is_decorator = |line: &&str| !is_deeper(line) && line.trim_start().starts_with('@');
    let may_decorate = |line: &&str| {
        let is_comment = line.trim_start().starts_with(form.language.comment_marker());
        is_deeper(line) || is_decorator(line) || line.trim_start().starts_with([')', ']']) || is_comment
    };
    let above = text[..line_start(text, header)].lines().rev().take_while(may_decorate);
    let start =
        above.filter(is_decorator).last().map_or(header, |line| Span::of_slice(text, line.trim_start()).start());

    let (mut end, mut is_open) = (header, form.language == Language::Python);
    for line in text[header..].lines().filter(|line| !line.trim().is_empty()) {
        let is_outside = end > header && !is_deeper(line);
        let is_last =
            is_outside && closes(line) && form.language != Language::Python && !line.trim_end().ends_with('{');
        let is_python_data = form.language == Language::Python && !ends_python_test(line);
        if is_outside && is_open && !is_last && !closes(line) && !is_python_data {
            break;
        }
        (end, is_open) = (Span::of_slice(text, line.trim_end()).end(), is_open || line.contains('{'));
        if is_last {
            break;
        }
    }
    Span::new(start, end)
}

/// Any other line at the margin may be part of a string.
fn ends_python_test(line: &str) -> bool {
    ["class ", "def ", "async def ", "@", "#", "if "].iter().any(|start| line.trim_start().starts_with(start))
}
