use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::waivers::Ignore;

pub(crate) const ABOUT: About = About {
    name: "unused-ignore",
    group: Group::Upkeep,
    severity: Severity::Warning,
    blocks: false,
    summary: "An ignore comment has nothing to waive.",
    reason: "Left in place, it would hide the fault if that came back.",
    file: "test_cart.py",
    bad: "\
def test_starts():
    # utf: ignore[no-assertion] a smoke test: starting must not raise
    assert start_shop().is_open
",
    good: "\
def test_starts():
    assert start_shop().is_open
",
};

pub(crate) fn finding(ignore: &Ignore) -> Finding {
    Finding::new(
        Rule::UnusedIgnore,
        ignore.span,
        format!("there is no `{}` finding here to ignore; remove the comment", ignore.name),
    )
}
