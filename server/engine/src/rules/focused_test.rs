use utf_model::{Edit, Severity};

use super::{About, Group, Rule};
use crate::Finding;
use crate::marks::{Mark, MarkKind};

pub(crate) const ABOUT: About = About {
    name: "focused-test",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A test or suite is focused with `.only`.",
    reason: "The runner leaves out the other tests, and still reports success.",
    file: "cart.test.ts",
    bad: "\
test.only('adds the lines', () => {
  expect(total([2, 3])).toBe(5);
});
",
    good: "\
test('adds the lines', () => {
  expect(total([2, 3])).toBe(5);
});
",
};

pub(crate) fn check(mark: &Mark, text: &str) -> Option<Finding> {
    let name = &text[mark.span.range()];
    let finding = (mark.kind == MarkKind::Focus)
        .then(|| Finding::new(Rule::FocusedTest, mark.span, format!("`{name}` keeps the other tests from running")))?;
    let (before, start) = (text[..mark.span.start()].trim_end(), mark.span.start());
    Some(match name {
        "only" if before.ends_with('.') => {
            finding.offering("Remove `.only`", vec![Edit::replace((before.len() - 1..mark.span.end()).into(), "")])
        }
        "only" => finding,
        _ => {
            finding.offering(format!("Change to `{}`", &name[1..]), vec![Edit::replace((start..start + 1).into(), "")])
        }
    })
}
