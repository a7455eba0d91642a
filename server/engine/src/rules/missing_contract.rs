use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::{Finding, Outline, Remedy, Test};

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

pub(crate) fn finding(test: &Test, outline: &Outline) -> Finding {
    let hint = test.stray_block.map_or_else(String::new, |block| {
        format!("; if the one on line {} is its own, remove the blank line below it", outline.place(block).line)
    });
    let message = format!("`{}` has no contract block{hint}", test.name);
    Finding::new(Rule::MissingContract, test.name_span, message).mended_by(Remedy::DraftBlock)
}
