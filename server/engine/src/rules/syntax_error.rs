use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::form::Form;
use crate::lines::first_line;
use crate::{Finding, Language, Test};

pub(crate) const ABOUT: About = About {
    name: "syntax-error",
    group: Group::Upkeep,
    severity: Severity::Warning,
    blocks: false,
    summary: "Part of a test file cannot be parsed.",
    reason: "The tests that can be read are still judged. If the error keeps a test from being judged, the check \
        is incomplete and exits with 3. Otherwise this is only a note, and in C++, whose macros often defeat \
        a parser, not even that.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3] ==
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

pub(crate) fn in_test(name: &str, span: Span) -> Finding {
    Finding::new(
        Rule::SyntaxError,
        span,
        format!("the code of `{name}` cannot be parsed, so whether it can fail was not judged"),
    )
}

pub(crate) fn hiding_test(span: Span) -> Finding {
    Finding::new(Rule::SyntaxError, span, "this cannot be parsed, so a test may have been missed")
}

/// For an error that no test's own finding will cover.
pub(crate) fn outside_tests(form: &Form<'_>, tests: &[Test]) -> Option<Finding> {
    let in_a_test = || tests.iter().find_map(|test| test.evidence.broken);
    let first = form.first_error().filter(|_| form.language != Language::Cpp)?;
    // The parser may give up on the whole file for an error in one test.
    let error = first_line(form.text, in_a_test().unwrap_or(first));
    if tests.is_empty() {
        // In these two, the file's name says that it holds tests. A script under `test/` may be a broken fixture.
        let should_have_tests =
            matches!(form.language, Language::Python | Language::Go) || form.language.may_declare_tests(form.text);
        return should_have_tests.then(|| hiding_test(error));
    }
    let is_covered = tests.iter().any(|test| test.evidence.broken.is_some() && !test.evidence.asserts);
    (!is_covered).then(|| note(error))
}

pub(crate) fn note(span: Span) -> Finding {
    Finding {
        severity: Severity::Note,
        ..Finding::new(Rule::SyntaxError, span, "this cannot be parsed, but the tests could be judged")
    }
}
