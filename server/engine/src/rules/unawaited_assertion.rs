use utf_model::{Edit, Severity};

use super::{About, Group, Rule};
use crate::Finding;
use crate::body::{Assertion, Scope};
use crate::form::Kind;

pub(crate) const ABOUT: About = About {
    name: "unawaited-assertion",
    group: Group::Hollow,
    severity: Severity::Warning,
    blocks: false,
    summary: "An async assertion is neither awaited nor returned.",
    reason: "The test may end before the assertion settles, and then its failure is lost or is blamed on another \
        test.",
    file: "cart.test.ts",
    bad: "\
test('refuses an empty cart', async () => {
  expect(checkout([])).rejects.toThrow('empty');
});
",
    good: "\
test('refuses an empty cart', async () => {
  await expect(checkout([])).rejects.toThrow('empty');
});
",
};

pub(crate) fn check<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Finding> {
    let statement = assertion.node.parent().filter(|outer| assertion.is_async && outer.is(Kind::Statement))?;
    let finding = Finding::new(
        Rule::UnawaitedAssertion,
        assertion.node.span(),
        "this assertion is async and is not awaited, so the test may end before it fails",
    );
    let function = scope.nested_function_of(statement).or(scope.function)?;
    let mut edits = vec![Edit::insert(statement.span().start(), "await ")];
    if !function.is_async() {
        // Only the test's own function is sure to have its promise awaited, and not if it takes `done`.
        if Some(function) != scope.function || !function.parameters().is_empty() {
            return Some(finding);
        }
        edits.push(Edit::insert(function.span().start(), "async "));
    }
    Some(finding.offering("Add `await`", edits))
}
