//! Finds the tests that a broken tree hides, by parsing each one again on its own. This serves a file in the middle
//! of being typed, and C++ whose macros the grammar cannot read.

use utf_model::Span;

use super::{Declaration, Found, PytestNames};
use crate::Language;
use crate::form::{Form, Kind, Role};
use crate::parse::{Input, Limit};

pub(super) struct Start {
    /// The text that looks like the start of a test.
    pub header: Span,
    name: Option<Span>,
    suite: Option<Span>,
}

pub(super) fn lost_tests(
    form: &mut Form<'_>,
    found: &mut Found,
    input: &Input<'_>,
    names: &PytestNames,
) -> Result<(), Limit> {
    let mut starts = starts(form);
    starts.retain(|start| !input.is_hidden(start.header.start()));
    // A test that lacks its closing bracket runs on over the next ones.
    found.tests.retain(|test| {
        let node = form.node(test.node);
        let after_name = starts.partition_point(|start| start.header.start < test.name_span.end);
        let has_own_start = starts[..after_name].last().is_some_and(|start| start.header.start >= test.span.start);
        let runs_on = starts.get(after_name).is_some_and(|next| next.header.start < test.span.end);
        node.error().is_none() || !(has_own_start && runs_on)
    });

    let kept = found.tests.len();
    for (index, start) in starts.iter().enumerate() {
        let before = found.tests[..kept].partition_point(|test| test.span.start <= start.header.start);
        if found.tests[..before].last().is_some_and(|test| test.span.contains(start.header)) {
            continue;
        }
        // Two headers may share one body, under `#if` and `#else`.
        let has_body =
            |end: &usize| form.language != Language::Cpp || form.text[start.header.end()..*end].contains('{');
        let end = starts[index + 1..].iter().take(2).map(|next| next.header.start()).find(has_body);
        let end = end.or(starts.get(index + 3).map(|next| next.header.start())).unwrap_or(form.text.len());
        read_apart(form, found, input, names, start, Span::new(start.header.start(), end))?;
    }
    found.tests.sort_by_key(|test| test.name_span);
    Ok(())
}

/// Parses `part` on its own, and adds the test that it starts with.
pub(super) fn read_apart(
    form: &mut Form<'_>,
    found: &mut Found,
    input: &Input<'_>,
    names: &PytestNames,
    start: &Start,
    part: Span,
) -> Result<(), Limit> {
    let tree = input.parse_part(part)?;
    let (root, candidates) = form.lower(&tree, input.dialect.grammar())?;
    let first = candidates.iter().position(|candidate| candidate.syntax.byte_range().contains(&start.header.start()));
    let known = found.tests.len();
    found.collect(form, input.dialect, first.map_or(&[], |first| &candidates[first..=first]), names);
    if found.tests.len() > known {
        return Ok(());
    }
    let Some(name_span) = start.name else {
        found.unreadable.extend(form.node(root).error().map(|_| start.header));
        return Ok(());
    };
    let suite = match start.suite {
        Some(suite) => Some(found.named_suite(&form.text[suite.range()])),
        None => found.suite_around(name_span),
    };
    let name = form.text[name_span.range()].to_owned();
    let span = Span::new(part.start(), part.start() + form.text[part.range()].trim_end().len());
    found.tests.push(Declaration {
        name,
        name_span,
        suite,
        span,
        node: root,
        code: root,
        function: None,
        borrowed: None,
    });
    Ok(())
}

/// What looks like the start of a test, leaving out what the tree explains as something else.
pub(super) fn starts(form: &Form<'_>) -> Vec<Start> {
    let is_explained = |offset: usize| {
        let function = form.root().around(offset).find(|node| node.is(Kind::Function));
        let in_helper = function.is_some_and(|function| {
            let in_body = function.child(Role::Body).is_some_and(|body| body.span().start() <= offset);
            let is_fixture = function.decorators().any(|decorator| decorator.text().contains("fixture"));
            is_fixture || (in_body && function.error().is_none() && form.language == Language::Python)
        });
        in_helper || is_quoted(form, offset)
    };
    let headers = form.language.test_start().captures_iter(form.text).filter_map(|groups| {
        let named = |group| groups.name(group).map(|text| Span::from(text.range()));
        Some(Start { header: groups.get(1)?.range().into(), name: named("name"), suite: named("suite") })
    });
    let mut starts: Vec<Start> = headers.filter(|start| !is_explained(start.header.start())).collect();
    // Where Java's tests have annotations, a name starts none.
    if form.language == Language::Java && starts.iter().any(|start| start.name.is_none()) {
        starts.retain(|start| start.name.is_none());
    }
    starts
}

/// Whether `offset` lies in a comment, a string or a macro's definition.
pub(super) fn is_quoted(form: &Form<'_>, offset: usize) -> bool {
    let comment = form.comments_in(Span::new(0, offset)).last();
    comment.is_some_and(|comment| comment.range().contains(&offset))
        || form.root().around(offset).any(|node| matches!(node.kind(), Kind::Text | Kind::Macro))
}
