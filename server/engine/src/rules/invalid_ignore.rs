use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::Finding;

pub(crate) const ABOUT: About = About {
    name: "invalid-ignore",
    group: Group::Upkeep,
    severity: Severity::Warning,
    blocks: false,
    summary: "An ignore comment has no reason, or names no known rule.",
    reason: "Such a comment waives nothing. The form is `utf: ignore[rule] the reason`, in a comment inside the \
        test or directly above it.",
    file: "test_cart.py",
    bad: "\
def test_starts():
    # utf: ignore[no-assertion]
    start_shop()
",
    good: "\
def test_starts():
    # utf: ignore[no-assertion] a smoke test: starting must not raise
    start_shop()
",
};

pub(crate) fn finding(span: Span, fault: &str) -> Finding {
    Finding::new(Rule::InvalidIgnore, span, format!("this ignore waives nothing: {fault}"))
}
