use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::history::{Check, Profile};
use crate::words::excerpt;

pub(crate) const ABOUT: About = About {
    name: "removed-assertion",
    group: Group::Weakening,
    severity: Severity::Error,
    blocks: true,
    summary: "A test has lost an assertion since the revision given to `--since`.",
    reason: "An assertion that was rewritten, merged with others, made a row of a table, or moved into a helper or \
        another test is not reported. If the removal is meant, waive it with `utf: ignore[removed-assertion] the reason`.",
    file: "test_cart.py",
    bad: "\
def test_total():
    cart = Cart([2, 3])
    assert cart.count == 2
",
    good: "\
def test_total():
    cart = Cart([2, 3])
    assert cart.count == 2
    assert cart.total == 5
",
};

pub(crate) fn finding(removed: &Check, test: &Profile) -> Finding {
    Finding::new(
        Rule::RemovedAssertion,
        test.name_span,
        format!("`{}` no longer checks `{}`", test.key.name, excerpt(&removed.text)),
    )
}

pub(crate) fn in_helper(call: &Check) -> Finding {
    Finding::new(Rule::RemovedAssertion, call.span, format!("`{}` checks less than it did", excerpt(&call.text)))
}
