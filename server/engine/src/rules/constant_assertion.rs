use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Assertion, Flaw, Reason, Scope, Truth};
use crate::language::Demand;
use crate::words::{is_any_of, words};
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "constant-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "An assertion holds whatever the code does.",
    reason: "It compares literals, or a value with itself, or it is true by construction: a tuple or generator, \
        `or True`, a length of at least 0, a new object that is not null. It blocks only if the test has no \
        other assertion that can fail.",
    file: "test_cart.py",
    bad: r#"def test_total():
    assert (total([2, 3]) == 5, "two lines")
"#,
    good: r#"def test_total():
    assert total([2, 3]) == 5, "two lines"
"#,
};

/// Words in the name of a test whose very subject is a value against itself.
const REFLEXIVITY: [&str; 7] = ["reflexive", "reflexivity", "itself", "self", "nan", "eq", "singleton"];
const EQUALITY: [&str; 11] = [
    "equal",
    "equals",
    "equality",
    "compare",
    "comparison",
    "comparisons",
    "comparable",
    "hash",
    "identity",
    "operator",
    "operators",
];

pub(crate) fn check<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Flaw> {
    let reason = reason(scope, assertion).filter(|_| !scope.tests_the_library(assertion.name))?;
    let is_about = |topics: &[&str]| words(scope.name).any(|word| is_any_of(word, topics));
    let is_only_about_equality =
        words(scope.name).all(|word| is_any_of(word, &EQUALITY) || is_any_of(word, &["test", "is"]));
    // Where operators can be defined, `a <= a` is written only to test them.
    let tests_ordering = matches!(scope.language(), Language::Python | Language::Cpp) && orders(assertion);
    let explanation = match reason {
        Reason::Itself { .. } if is_about(&REFLEXIVITY) || is_only_about_equality || tests_ordering => return None,
        Reason::Itself { through_member: true }
            if is_about(&["cache", "cached", "caches", "lazy", "memoized", "same"]) =>
        {
            return None;
        }
        Reason::Itself { .. } => "it compares a value with itself",
        Reason::Literal if assertion.demand == Demand::Succeed => "it only reports success",
        Reason::Literal => "it is about constants, not about the code under test",
        Reason::Container => "a tuple, list, object or generator is true whatever is in it",
        Reason::Text => "a string is true whatever it says",
        Reason::Function => "a function is true without being called",
        Reason::Alternative => "one of its alternatives always holds",
        Reason::Length => "a length is never negative",
        Reason::NewObject => "a new object is never null",
    };
    // A test of equality rightly tries a value against itself beside its other checks, and so does one of a getter.
    let may_be_meant = reason == Reason::Itself { through_member: true } || is_about(&EQUALITY);
    let place = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
    Some(Flaw {
        finding: Finding::new(Rule::ConstantAssertion, place.span(), format!("this check cannot fail: {explanation}")),
        only_if_hollow: may_be_meant && matches!(reason, Reason::Itself { .. }),
    })
}

fn orders(assertion: &Assertion<'_>) -> bool {
    let mut parts = assertion.operands.iter().flat_map(|operand| operand.subtree());
    matches!(assertion.demand, Demand::AtLeast | Demand::AtMost | Demand::Above | Demand::Below)
        || parts.any(|part| matches!(part.operator(), "<" | "<=" | ">" | ">="))
}

fn reason<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Reason> {
    let site = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
    let evaluator = scope.evaluator(*site);
    let known = evaluator.meets(assertion.demand, &assertion.operands);
    match known.map(|truth| if assertion.negated { truth.inverted() } else { truth }) {
        // One that never holds is a way to write `fail()`.
        Some(Truth { holds, reason }) => holds.then_some(reason),
        None if assertion.demand == Demand::Succeed => Some(Reason::Literal),
        None if assertion.guarded || !assertion.is_about_operands() => None,
        None => assertion.operands.iter().all(|operand| evaluator.is_literal(*operand)).then_some(Reason::Literal),
    }
}
