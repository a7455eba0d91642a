//! Which comments are a test's own.

use utf_model::Span;

use super::Block;
use crate::Language;
use crate::discover::Declaration;
use crate::form::{Form, Kind, Node, Role};
use crate::lines::{adjacent, indent_at, starts_line};

/// The test's block: at the top of its body or directly above it. If both places have one, the fuller counts.
pub(crate) fn block_of(form: &Form<'_>, test: &Declaration) -> Option<Block> {
    // Of C++ heads that share a body, only the last owns the comments in it.
    let is_own = |code: &Node<'_>| form.language != Language::Cpp || code.span().start() < test.span.end();
    let function = test.function.map(|function| form.node(function)).filter(is_own);
    let named_elsewhere = function.map(Node::span).filter(|function| !test.span.contains(*function));
    let places = [
        comments_above(form, test.span.start()),
        named_elsewhere.map_or(&[][..], |function| comments_above(form, function.start())),
        form.comments_in(Span::new(test.span.start(), test.name_span.start())),
        &function.map_or_else(|| top_of_unparsed_body(form, test), |function| top_of_body(form, function)),
    ];
    let blocks = places
        .into_iter()
        .filter(|pieces| !pieces.is_empty())
        .filter_map(|pieces| Block::in_comments(form.text, pieces));
    blocks.max_by_key(|block| block.entries().count())
}

/// Where a block starts that would be the test's, but for blank lines below it.
pub(crate) fn stray_block(form: &Form<'_>, test: &Declaration) -> Option<Span> {
    let top = comments_above(form, test.span.start()).first().map_or(test.span.start(), |comment| comment.start());
    let nearest = *form.comments_in(Span::new(0, top)).last()?;
    let is_next = form.text.get(nearest.end()..top)?.trim_start().is_empty() && starts_line(form.text, nearest.start());
    let pieces = is_next.then(|| [comments_above(form, nearest.start()), &[nearest]].concat())?;
    Block::in_comments(form.text, &pieces).map(|_| pieces[0])
}

/// The unbroken run of comments, each on lines of its own, that ends just before `offset`.
pub(crate) fn comments_above<'f>(form: &'f Form<'_>, offset: usize) -> &'f [Span] {
    let earlier = form.comments_in(Span::new(0, offset));
    let mut below = offset;
    let leads_to_test = |comment: &&Span| {
        // A deeper comment in Python is the end of the function before.
        let is_outside = || {
            form.language != Language::Python
                || indent_at(form.text, comment.start()).len() <= indent_at(form.text, offset).len()
        };
        let leads =
            adjacent(form.text, comment.end(), below) && starts_line(form.text, comment.start()) && is_outside();
        below = comment.start();
        leads
    };
    &earlier[earlier.len() - earlier.iter().rev().take_while(leads_to_test).count()..]
}

/// The comments before the first statement, with Python's docstring and the comments after that.
fn top_of_body(form: &Form<'_>, function: Node<'_>) -> Vec<Span> {
    let Some(body) = function.child(Role::Body) else { return Vec::new() };
    let header = function.children().take_while(|child| *child != body).last();
    let start = header.map_or(function.span().start(), |header| header.span().end());
    let mut statements = body.children();
    let first = if body.is(Kind::Block) { statements.next() } else { Some(body) };
    let docstring = first.filter(|_| form.language == Language::Python).and_then(docstring);
    let code = if docstring.is_some() { statements.next() } else { first };
    let end = code.map_or(body.span().end(), |code| code.span().start());
    let mut pieces = form.comments_in(Span::new(start, end)).to_vec();
    pieces.extend(docstring);
    pieces.sort_unstable();
    pieces
}

/// The comments after the first brace of a C++ test that macros keep from being read as a function.
fn top_of_unparsed_body(form: &Form<'_>, test: &Declaration) -> Vec<Span> {
    let rest = Span::new(test.name_span.end(), test.span.end().max(test.name_span.end()));
    let opening = form.text[rest.range()].find('{').filter(|_| form.language == Language::Cpp);
    let Some(mut end) = opening.map(|brace| rest.start() + brace + 1) else { return Vec::new() };
    let leads =
        |comment: &Span| form.text[std::mem::replace(&mut end, comment.end())..comment.start()].trim().is_empty();
    form.comments_in(Span::new(rest.start() + opening.unwrap_or_default(), rest.end()))
        .iter()
        .copied()
        .take_while(leads)
        .collect()
}

fn docstring(statement: Node<'_>) -> Option<Span> {
    statement.first().filter(|text| statement.is(Kind::Statement) && text.is(Kind::Text)).map(Node::span)
}
