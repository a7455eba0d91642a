//! Between byte offsets and the protocol's lines and UTF-16 columns.

use line_index::{LineIndex, WideEncoding, WideLineCol};
use tower_lsp::lsp_types::{Position, Range, TextEdit};
use utf_model::{Edit, Span};
use utf_ops::live::Document;

pub fn range(document: &Document, span: Span) -> Range {
    Range::new(position(document, span.start()), position(document, span.end()))
}

pub fn text_edit(document: &Document, edit: &Edit) -> TextEdit {
    TextEdit::new(range(document, edit.span), edit.text.clone())
}

pub fn span(document: &Document, range: Range) -> Span {
    let (start, end) = (offset(document, range.start), offset(document, range.end));
    Span::new(start.min(end), start.max(end))
}

/// In a file that need not be open.
pub fn range_in(lines: &LineIndex, span: Span) -> Range {
    Range::new(position_in(lines, span.start), position_in(lines, span.end))
}

pub fn cursor(document: &Document, position: Position) -> Span {
    Span::empty_at(offset(document, position))
}

pub fn position(document: &Document, offset: usize) -> Position {
    position_in(document.lines(), document.text().floor_char_boundary(offset) as u32)
}

fn position_in(lines: &LineIndex, offset: u32) -> Position {
    let narrow = lines.line_col(offset.into());
    Position::new(narrow.line, lines.to_wide(WideEncoding::Utf16, narrow).map_or(narrow.col, |wide| wide.col))
}

/// A position beyond the end of its line, or of the text, means that end.
fn offset(document: &Document, Position { line, character }: Position) -> usize {
    let Some(bounds) = document.lines().line(line) else { return document.text().len() };
    let content = &document.text()[bounds];
    let content = content.strip_suffix("\r\n").or_else(|| content.strip_suffix('\n')).unwrap_or(content);
    let narrow = document.lines().to_utf8(WideEncoding::Utf16, WideLineCol { line, col: character });
    usize::from(bounds.start()) + content.floor_char_boundary(narrow.map_or(usize::MAX, |narrow| narrow.col as usize))
}
