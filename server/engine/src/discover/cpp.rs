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
