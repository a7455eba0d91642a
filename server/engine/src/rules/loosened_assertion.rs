use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::history::Check;
use crate::words::excerpt;

pub(crate) const ABOUT: About = About {
    name: "loosened-assertion",
    group: Group::Weakening,
    severity: Severity::Error,
    blocks: true,
    summary: "An exact assertion has become a loose one since the revision given to `--since`.",
    reason: "The test now passes for values that it used to refuse. If that is meant, waive it with `utf: \
        ignore[loosened-assertion] the reason`.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3]) > 0
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

pub(crate) fn finding(before: &Check, after: &Check) -> Finding {
    let message = match before.text == after.text {
        true => format!("a check behind `{}` has been loosened", excerpt(&after.text)),
        false => format!("this check is looser than the one it replaces, `{}`", excerpt(&before.text)),
    };
    Finding::new(Rule::LoosenedAssertion, after.span, message)
}
