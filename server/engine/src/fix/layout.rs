//! Where a block or a section goes, and how it is written so that it stays a comment.

use utf_model::{Edit, Span};

use super::draft::Draft;
use crate::Language;
use crate::contract::{Block, Entry, Section, comments_above};
use crate::discover::Declaration;
use crate::form::{Form, Kind, Role};
use crate::lines::{indent_at, line_ending, line_start, next_line_start, starts_line};

/// Black's default, the narrowest in common use.
const LINE_WIDTH: usize = 88;

/// How the lines of one comment are written.
struct Style<'t> {
    /// The indentation and the comment marker.
    prefix: String,
    newline: &'t str,
    language: Language,
    holder: Holder,
}

#[derive(Clone, Copy)]
enum Holder {
    LineComment,
    ClosedComment,
    Docstring { quote: char, is_raw: bool },
}

/// A whole block in line comments. `value` gives the text of each section after the ID.
pub fn block_comment(
    language: Language,
    indent: &str,
    newline: &str,
    id: &str,
    value: &dyn Fn(Section) -> String,
) -> String {
    let prefix = format!("{indent}{} ", language.comment_marker());
    let style = Style { prefix, newline, language, holder: Holder::LineComment };
    let sections = Section::ALL[1..].iter().map(|section| style.labelled(*section, &value(*section)));
    let lines = [format!("--- {id} ---")].into_iter().chain(sections).chain(["---".to_owned()]);
    lines.map(|line| format!("{}{line}{newline}", style.prefix)).collect()
}

pub(super) fn insert_block(form: &Form<'_>, test: &Declaration, id: &str, draft: &Draft) -> Option<Edit> {
    let text = form.text;
    let newline = line_ending(text, test.name_span.start());
    let block = |indent: &str| block_comment(form.language, indent, newline, id, &|section| draft.section(section));

    let own_indent = indent_at(text, test.span.start());
    let function =
        test.function.map(|function| form.node(function)).filter(|function| test.span.contains(function.span()));
    let body = function.and_then(|function| function.child(Role::Body));
    let header =
        function.zip(body).and_then(|(function, body)| function.children().take_while(|child| *child != body).last());
    // Python's body has no bracket, and starts after the colon.
    let opening = body.filter(|body| body.is(Kind::Block)).and_then(|body| match form.language {
        Language::Python => colon_after(form, header?.span().end()),
        _ => Some(body.span().start() + 1),
    });

    if let (Some(opening), Some(body)) = (opening, body) {
        let next_line = next_line_start(text, opening);
        let remark = form
            .comments_in(Span::new(opening, next_line))
            .first()
            .filter(|remark| !text[remark.range()].starts_with("/*"))
            // In JavaScript a bare carriage return ends the remark, and code may follow it.
            .filter(|remark| text[remark.end()..next_line].trim().is_empty());
        let rest = &text[opening..remark.map_or(next_line, |remark| remark.start())];
        let has_lines = body.span().end() > next_line || (form.language == Language::Python && body.first().is_some());
        if rest.trim().is_empty() && has_lines && text[..next_line].ends_with('\n') {
            // The first node of Go's `var (...)` stands deeper than its statement.
            let first_line = Span::of_slice(text, text[next_line..].trim_start());
            let starts = body.first().into_iter().flat_map(|statement| [statement.span(), first_line]);
            let indents = starts.map(|start| indent_at(text, start.start()));
            let first = indents.filter(|indent| indent.len() > own_indent.len()).min_by_key(|indent| indent.len());
            let indent = first.map_or_else(|| format!("{own_indent}{}", indent_step(form, own_indent)), str::to_owned);
            return Some(Edit::insert(next_line, block(&indent)));
        }
    }
    if starts_line(text, test.span.start()) {
        // Above the comments too, since Javadoc and linters' directives must stay next to the test.
        let top = comments_above(form, test.span.start()).first().map_or(test.span.start(), |comment| comment.start());
        let is_file_header = line_start(text, top) == 0 && top < test.span.start() && form.language == Language::Python;
        return Some(Edit::insert(
            line_start(text, if is_file_header { test.span.start() } else { top }),
            block(own_indent),
        ));
    }
    // The line must be broken, at a place where JavaScript inserts no semicolon.
    let after_keyword = ["return", "yield", "throw"]
        .iter()
        .any(|keyword| text[..test.span.start()].trim_end_matches([' ', '\t']).ends_with(keyword));
    let inside = opening.or(body.map(|body| body.span().start()));
    let offset =
        inside.or((!after_keyword).then_some(test.span.start())).filter(|_| form.language != Language::Python)?;
    let indent = format!("{own_indent}{}", indent_step(form, own_indent));
    Some(Edit::insert(offset, format!("{newline}{}{indent}", block(&indent))))
}

/// The offset after the colon that ends a Python signature.
fn colon_after(form: &Form<'_>, from: usize) -> Option<usize> {
    let is_code = |at: &usize| form.comments_in(Span::new(from, *at)).last().is_none_or(|comment| comment.end() <= *at);
    form.text[from..].match_indices(':').map(|(at, _)| from + at).find(is_code).map(|colon| colon + 1)
}

fn indent_step(form: &Form<'_>, own_indent: &str) -> &'static str {
    match form.language {
        _ if own_indent.contains('\t') => "\t",
        Language::Go => "\t",
        Language::Python | Language::Java => "    ",
        _ => "  ",
    }
}

/// Fills the empty sections, and adds the absent ones in their usual order.
pub(super) fn complete_block(form: &Form<'_>, block: &Block, values: &[(Section, String)]) -> Option<Vec<Edit>> {
    let (_, first) = block.entries().min_by_key(|(_, entry)| entry.label)?;
    let edits = values.iter().map(|(section, value)| {
        let before = block.entries().take_while(|(other, _)| other <= section).last().map(|(_, entry)| entry);
        let style = Style::at(form, block, before.unwrap_or(first).label.start())?;
        Some(match before {
            _ if block.is_object => style.member(block, first, *section, value),
            Some(entry) if block.entry(*section).is_some() => {
                let is_heading = !form.text[entry.label.end()..entry.end].contains(':');
                let lead = if is_heading { format!("{}{}", style.newline, style.prefix) } else { " ".to_owned() };
                Edit::insert(entry.end, format!("{lead}{}", style.wrapped(value, entry.end - entry.label.start())))
            }
            Some(entry) => {
                Edit::insert(entry.end, format!("{}{}{}", style.newline, style.prefix, style.labelled(*section, value)))
            }
            None => Edit::insert(
                first.label.start(),
                format!("{}{}{}", style.labelled(*section, value), style.newline, style.prefix),
            ),
        })
    });
    edits.collect()
}

impl<'t> Style<'t> {
    /// The style of the comment that holds `offset`. A docstring in single quotes cannot take more lines.
    fn at(form: &Form<'t>, block: &Block, offset: usize) -> Option<Self> {
        let text = form.text;
        let piece = &text[block.pieces.iter().find(|piece| piece.range().contains(&offset))?.range()];
        let indent = indent_at(text, offset);
        let line = &text[line_start(text, offset) + indent.len()..offset];
        let quotes = piece.trim_start_matches(char::is_alphabetic);
        let marker = match piece.as_bytes() {
            [b'#', ..] => "# ",
            [b'/', b'/', b'/', ..] => "/// ",
            [b'/', b'/', ..] => "// ",
            [b'/', b'*', ..] if line.starts_with('*') => "* ",
            [b'/', b'*', ..] if line.contains("/*") => " * ",
            [b'/', b'*', ..] => "",
            _ if quotes.starts_with("\"\"\"") || quotes.starts_with("'''") => "",
            _ => return None,
        };
        let holder = match quotes.chars().next()? {
            quote @ ('"' | '\'') => {
                Holder::Docstring { quote, is_raw: piece[..piece.len() - quotes.len()].contains(['r', 'R']) }
            }
            _ if piece.starts_with("/*") => Holder::ClosedComment,
            _ => Holder::LineComment,
        };
        Some(Self {
            prefix: format!("{indent}{marker}"),
            newline: line_ending(text, offset),
            language: form.language,
            holder,
        })
    }

    /// Gives a JSON object's member its value, or adds the member before the first.
    fn member(&self, block: &Block, first: &Entry, section: Section, value: &str) -> Edit {
        let json = serde_json::Value::from(self.harmless(&value.replace('\n', " ").replace('"', "'"))).to_string();
        match block.entry(section) {
            Some(entry) => Edit::replace(Span::new(entry.label.end(), entry.end), format!("\": {json}")),
            None => Edit::insert(
                first.label.start(),
                format!("{}\": {json},{}{}\"", section.key(), self.newline, self.prefix),
            ),
        }
    }

    fn labelled(&self, section: Section, value: &str) -> String {
        format!("{}: {}", section.label(), self.wrapped(value, section.label().len() + 2))
    }

    /// Breaks lines where `value` does and where they grow too long, but never inside quoted code: a line that began
    /// with that could be read as a label or a directive, and one that ended with a backslash would continue.
    fn wrapped(&self, value: &str, taken: usize) -> String {
        let room = LINE_WIDTH.saturating_sub(self.prefix.len()).max(60);
        let (mut wrapped, mut column) = (String::new(), taken);
        for (index, paragraph) in self.harmless(value).split('\n').enumerate() {
            let mut in_code = false;
            let words = paragraph.split(|letter| {
                in_code ^= letter == '`';
                letter == ' ' && !in_code
            });
            for (position, word) in words.enumerate() {
                let width = word.chars().count();
                if (position == 0 && index > 0) || (position > 0 && column + 1 + width > room) {
                    wrapped.extend([self.newline, &self.prefix, "  "]);
                    column = 2;
                } else if position > 0 {
                    wrapped.push(' ');
                    column += 1;
                }
                wrapped.push_str(word);
                column += width;
            }
        }
        wrapped
    }

    /// Quoted code must not end the comment or the docstring, nor be an escape in it.
    fn harmless(&self, value: &str) -> String {
        let value = value.replace("utf:", "utf :");
        let value = match self.holder {
            Holder::LineComment => value,
            Holder::ClosedComment => value.replace("*/", "* /").replace("/*", "/ *"),
            Holder::Docstring { quote, is_raw } => {
                let value = if is_raw { value } else { value.replace('\\', r"\\") };
                value.replace(&quote.to_string().repeat(3), &format!("{quote} {quote} {quote} "))
            }
        };
        if self.language == Language::Java { without_harmful_escapes(&value) } else { value }
    }
}

/// Java reads `\u` escapes even in comments, where one that is cut short is an error and some end the comment.
fn without_harmful_escapes(value: &str) -> String {
    let mut parts = value.split(r"\u");
    let mut safe = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.get(..4).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let code = digits.and_then(|digits| u16::from_str_radix(digits, 16).ok());
        let is_quoted = safe.chars().rev().take_while(|letter| *letter == '\\').count() % 2 == 1;
        let is_harmless = code.is_some_and(|code| !b"\n\r*/".iter().any(|ending| u16::from(*ending) == code));
        safe.extend([if is_quoted || is_harmless { r"\u" } else { "U+" }, part]);
    }
    safe
}
