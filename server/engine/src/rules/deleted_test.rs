use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::Finding;

pub(crate) const ABOUT: About = About {
    name: "deleted-test",
    group: Group::Weakening,
    severity: Severity::Warning,
    blocks: false,
    summary: "A test is gone since the revision given to `--since`.",
    reason: "A test that was renamed or moved is followed by its ID or by the likeness of its code, and is not reported.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3]) == 5

# test_empty_total was here
",
    good: "\
def test_total():
    assert total([2, 3]) == 5

def test_empty_total():
    assert total([]) == 0
",
};

pub fn finding(name: &str, line: u32) -> Finding {
    Finding::new(
        Rule::DeletedTest,
        Span::default(),
        format!("the test `{name}`, which was on line {line}, has been deleted"),
    )
}
