use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::marks::{Mark, MarkKind};

pub(crate) const ABOUT: About = About {
    name: "skip-without-reason",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A test is skipped, and nothing says why.",
    reason: "Nobody can tell when it should run again. Give the framework its reason or, where it takes none, put \
        a comment on or above the line. A skip under a condition needs no more.",
    file: "test_cart.py",
    bad: "\
@pytest.mark.skip
def test_total():
    assert total([2, 3]) == 5
",
    good: r#"@pytest.mark.skip(reason="the tax tables are being replaced")
def test_total():
    assert total([2, 3]) == 5
"#,
};

pub(crate) fn check(mark: &Mark) -> Option<Finding> {
    let message = "this skip gives no reason: pass one, or put a comment on or above the line";
    (mark.kind == MarkKind::Skip { explained: false })
        .then(|| Finding::new(Rule::SkipWithoutReason, mark.span, message))
}
