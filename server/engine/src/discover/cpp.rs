//! GoogleTest's macros, which the grammar reads as functions.

use utf_model::Span;

use super::Found;
use crate::form::{Form, Node, Role};

pub(super) fn declare(found: &mut Found, form: &Form<'_>, function: Node<'_>, arguments: &str) {
    // Read from the text, since a name such as `3D` or `delete` is no C++ to the grammar.
    let comments = form.comments_in(Span::of_slice(form.text, arguments));
    let is_code = |word: &&str| {
        !word.is_empty() && !comments.iter().any(|comment| comment.contains(Span::of_slice(form.text, word)))
    };
    let words: Vec<&str> =
        arguments.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(is_code).collect();
    let [suite, name] = words[..] else { return };
    let suite = found.named_suite(suite);
    found.add_function(function, Span::of_slice(form.text, name), name, Some(suite));
    // A macro on the line before, with no semicolon, is read as the return type.
    if let (Some(test), Some(keyword)) = (found.tests.last_mut(), function.child(Role::Name)) {
        test.span.start = keyword.span().start;
    }
}

/// What stands under `#if 0` is as good as a comment.
pub(super) fn drop_disabled(found: &mut Found, text: &str) {
    if !text.contains("if 0") {
        return;
    }
    // For each open conditional, where its disabled branch began.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut disabled = Vec::new();
    for directive in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
        let (mut words, offset) = (directive.split_whitespace(), Span::of_slice(text, directive).start());
        match words.next() {
            Some("if" | "ifdef" | "ifndef") => {
                let is_never = words.next() == Some("0") && words.next().is_none_or(|rest| rest.starts_with('/'));
                open.push(is_never.then_some(offset));
            }
            Some("else" | "elif") => {
                disabled.extend(open.last_mut().and_then(Option::take).map(|start| Span::new(start, offset)))
            }
            Some("endif") => disabled.extend(open.pop().flatten().map(|start| Span::new(start, offset))),
            _ => {}
        }
    }
    let is_live = |place: Span| !disabled.iter().any(|branch| branch.contains(place));
    found.tests.retain(|test| is_live(test.name_span));
    found.unreadable.retain(|header| is_live(*header));
}
