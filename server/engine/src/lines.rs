//! Lines around an offset.

use utf_model::Span;

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..offset]).map_or(0, |newline| newline + 1)
}

/// Where the next line starts, or the end of the text.
pub(crate) fn next_line_start(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |newline| offset + newline + 1)
}

pub(crate) fn indent_at(text: &str, offset: usize) -> &str {
    let line = &text[line_start(text, offset)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

pub(crate) fn starts_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// The line ending in use at `offset`.
pub(crate) fn line_ending(text: &str, offset: usize) -> &'static str {
    let through_line = &text[..next_line_start(text, offset)];
    let ended = &text[..line_start(through_line, through_line.len())];
    if ended.ends_with("\r\n") { "\r\n" } else { "\n" }
}

/// Whether only white space with at most one line break stands between two offsets.
pub(crate) fn adjacent(text: &str, end: usize, start: usize) -> bool {
    text.get(end..start).is_some_and(|gap| gap.trim_start().is_empty() && gap.matches('\n').count() <= 1)
}

/// An error may swallow the rest of the file, which is too much to underline.
pub(crate) fn first_line(text: &str, span: Span) -> Span {
    let line = &text[span.start()..span.end().min(next_line_start(text, span.start()))];
    Span::of_slice(text, line.trim_end())
}
