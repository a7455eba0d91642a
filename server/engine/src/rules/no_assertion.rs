use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::Finding;

pub(crate) const ABOUT: About = About {
    name: "no-assertion",
    group: Group::Hollow,
    severity: Severity::Warning,
    blocks: true,
    summary: "A test asserts nothing, by itself or through a helper.",
    reason: "That the code might raise is no assertion: the test passes whatever the code returns. Helpers are \
        followed by what they do, through imports, base classes and fixtures. Waive a deliberate smoke test \
        with a comment, `utf: ignore[no-assertion] the reason`. If an assertion of yours goes unrecognised, \
        name it under `assertions` in the settings.",
    file: "test_cart.py",
    bad: "\
def test_total():
    print(total([2, 3]))
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

pub(crate) fn finding(name: &str, span: Span) -> Finding {
    Finding::new(Rule::NoAssertion, span, format!("`{name}` asserts nothing, so it passes whatever the code returns"))
}
