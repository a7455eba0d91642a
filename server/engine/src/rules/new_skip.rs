use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::history::Profile;

pub(crate) const ABOUT: About = About {
    name: "new-skip",
    group: Group::Weakening,
    severity: Severity::Error,
    blocks: true,
    summary: "A test that ran at the revision given to `--since` is now skipped or expected to fail.",
    reason: "Skipping is the quickest way to turn a suite green. If it is meant, waive it with \
        `utf: ignore[new-skip] the reason`.",
    file: "test_cart.py",
    bad: r#"@pytest.mark.skip(reason="fails")
def test_total():
    assert total([2, 3]) == 5
"#,
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

pub(crate) fn check(before: &Profile, after: &Profile) -> Option<Finding> {
    (after.skips > before.skips)
        .then(|| Finding::new(Rule::NewSkip, after.name_span, format!("`{}` is newly skipped", after.key.name)))
}
