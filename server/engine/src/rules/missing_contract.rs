use utf_model::{Severity, Span};

use super::{About, Group, Rule, example};
use crate::{Finding, Remedy};

pub(crate) const ABOUT: About = About {
    name: "missing-contract",
    group: Group::Contract,
    severity: Severity::Warning,
    blocks: true,
    summary: "A test has no contract block.",
    reason: "A test that does not say why it exists cannot be reviewed, and cannot be traced to a requirement. \
        The quick fix drafts the block from the code, and leaves a TODO for what only a person knows.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3]) == 5
",
    good: example!(),
};

pub(crate) fn finding(name: &str, span: Span) -> Finding {
    Finding::new(Rule::MissingContract, span, format!("`{name}` has no contract block")).mended_by(Remedy::DraftBlock)
}
