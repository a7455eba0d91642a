use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Assertion, Flaw, Reason, Scope, Truth};
use crate::form::{Chain, Comparison, Kind, Node, Role};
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
pub(super) const CACHING: [&str; 5] = ["cache", "cached", "caches", "lazy", "memoized"];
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

/// The flaw of each assertion, in order.
pub(crate) fn check_all<'f>(scope: &Scope<'f>, assertions: &[Assertion<'f>]) -> Vec<Option<Flaw>> {
    let is_counter = |assertion: &Assertion<'f>| scope.vocabulary.counters.contains(assertion.name);
    let is_counted = assertions.iter().any(is_counter);
    // After `t.plan(1)`, even `ok(true)` shows that its callback or branch ran.
    let marks_a_path = |assertion: &Assertion<'f>| {
        let mut outwards = assertion.node.path_to(scope.root).map(|(_, outer)| outer.kind());
        scope.nested_function_of(assertion.node).is_some()
            || outwards.any(|kind| matches!(kind, Kind::If | Kind::Try | Kind::Loop | Kind::Case))
    };
    let flaw_of = |assertion| if is_counted && marks_a_path(assertion) { None } else { check(scope, assertion) };
    let mut flaws: Vec<Option<Flaw>> = assertions.iter().map(flaw_of).collect();
    if is_counted
        && flaws.iter().any(Option::is_some)
        && assertions.iter().zip(&flaws).all(|(assertion, flaw)| flaw.is_some() || is_counter(assertion))
    {
        for (counter, flaw) in assertions.iter().zip(&mut flaws).filter(|(assertion, _)| is_counter(assertion)) {
            *flaw = Some(Flaw {
                only_if_hollow: true,
                ..finding(counter.node, "cannot fail", "it counts only checks that always hold").into()
            });
        }
    }
    flaws
}

fn finding(place: Node<'_>, verdict: &str, explanation: &str) -> Finding {
    Finding::new(Rule::ConstantAssertion, place.span(), format!("this check {verdict}: {explanation}"))
}

fn check<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Flaw> {
    let reason = reason(scope, assertion).filter(|_| !scope.tests_the_library(assertion.name))?;
    let names_equality = words(scope.name).last().is_some_and(|word| is_any_of(word, &EQUALITY));
    // Where operators can be defined, `a <= a` is written only to test them.
    let tests_ordering = matches!(scope.language(), Language::Python | Language::Cpp) && orders(assertion);
    let explanation = match reason {
        Reason::Itself { .. } if scope.is_about(&REFLEXIVITY) || names_equality || tests_ordering => {
            return None;
        }
        Reason::Itself { through_member: true } if scope.is_about(&CACHING) || scope.is_about(&["same"]) => {
            return None;
        }
        Reason::Itself { .. } => "it compares a value with itself",
        Reason::Literal if assertion.demand == Demand::Succeed => "it passes whenever it is reached",
        Reason::Literal | Reason::OnlyLiterals => "it is about constants, not about the code under test",
        Reason::Container => "a tuple, list, object or generator is true whatever is in it",
        Reason::Text => "a string is true whatever it says",
        Reason::Function => "a function is there without being called",
        Reason::Alternative => "one of its alternatives always holds",
        Reason::Length => "a length or magnitude is never negative",
        Reason::NewObject | Reason::Constructed { .. } => "a new object is never null",
        Reason::OwnClass => "the object is of that class by construction",
        Reason::Unasked => "a locator or a promise is there whatever the page shows",
        Reason::Caught => "a handler always has an error, even that of a failed check",
        Reason::Staged => "whether anything is thrown is up to the test's own code",
        Reason::Wildcard => "it accepts anything",
    };
    // A test of equality rightly tries a value against itself beside its other checks, and so does one of a getter.
    let may_be_meant = reason == Reason::Itself { through_member: true }
        || scope.is_about(&EQUALITY)
        || may_be_an_object(scope, assertion);
    let place = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
    let verdict = if reason == Reason::OnlyLiterals { "always comes out the same" } else { "cannot fail" };
    Some(Flaw {
        finding: finding(*place, verdict, explanation),
        only_if_hollow: match reason {
            Reason::Itself { .. } => may_be_meant,
            // It does not claim to check anything.
            _ if assertion.demand == Demand::Succeed && assertion.operands.is_empty() => true,
            reason => matches!(reason, Reason::OwnClass | Reason::Caught | Reason::Staged),
        },
        presumed_class: match reason {
            Reason::Constructed { maker } => Some(scope.file.form.node(maker).text().to_owned()),
            _ => None,
        },
    })
}

/// What a fixture gives, or a Java local of some class holds, may be an object with an equality of its own.
fn may_be_an_object<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> bool {
    let Some(name) = assertion.operands.first().and_then(|operand| operand.first_name()) else { return false };
    let Some(source) = scope.locals().settled(name).and_then(|local| local.source()) else { return false };
    match scope.language() {
        Language::Python => source.is(Kind::Parameters),
        Language::Java => assertion.demand != Demand::Same && !scope.evaluator(name).is_declared_plain(name),
        _ => false,
    }
}

fn orders(assertion: &Assertion<'_>) -> bool {
    let mut parts = assertion.operands.iter().flat_map(|operand| operand.subtree());
    matches!(assertion.demand, Demand::AtLeast | Demand::AtMost | Demand::Above | Demand::Below)
        || parts.any(|part| part.comparison().is_some_and(Comparison::orders))
}

fn reason<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Reason> {
    if is_staged(scope, assertion) {
        return Some(Reason::Staged);
    }
    let site = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
    let evaluator = scope.evaluator(*site);
    let known = evaluator.meets(assertion.demand, &assertion.operands);
    match known.map(|truth| if assertion.negated { truth.inverted() } else { truth }) {
        // One that never holds is a way to write `fail()`.
        Some(Truth { holds, reason }) => holds.then_some(reason),
        None if assertion.demand == Demand::Succeed => Some(Reason::Literal),
        None if assertion.guarded || !assertion.is_about_operands() => None,
        None => assertion.operands.iter().all(|operand| evaluator.is_literal(*operand)).then_some(Reason::OnlyLiterals),
    }
}

/// `with raises(Error): raise Error()`, for either of its halves, and `expect(() => {}).not.toThrow()`.
fn is_staged<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> bool {
    let node = assertion.node;
    if scope.vocabulary.forbid_throws.contains(assertion.name)
        || (assertion.demand == Demand::Raises && assertion.negated)
    {
        let code = Chain::of(node).links.iter().find_map(|link| link.arguments().first().copied());
        let body = code.map(|code| code.child(Role::Body).filter(|_| code.is(Kind::Function)).unwrap_or(code));
        return body.is_some_and(|body| body.text().starts_with('{') && body.first().is_none());
    }
    let throw = match assertion.demand {
        Demand::Raises => node
            .parent()
            .filter(|outer| outer.is(Kind::With))
            .unwrap_or(node)
            .subtree()
            .find(|part| part.is(Kind::Throw)),
        _ => Some(node).filter(|node| node.is(Kind::Throw)),
    };
    throw
        .and_then(|throw| expecter_of(scope, throw))
        .is_some_and(|expecter| node.is(Kind::Throw) || node.holds(expecter))
}

/// The assertion that expects this very throw, and runs nothing else.
fn expecter_of<'f>(scope: &Scope<'f>, throw: Node<'f>) -> Option<Node<'f>> {
    let holder = throw.parent().filter(|block| block.children().count() == 1)?.parent()?;
    let chain = Chain::of(match holder.kind() {
        Kind::With if holder.children().count() == 2 => holder.first()?,
        Kind::Function => holder.ancestors().find(|outer| Chain::is_whole(*outer))?,
        _ => return None,
    });
    let expecter = chain.links.iter().find(|link| scope.vocabulary.demand(link.name) == Some(Demand::Raises))?.call?;
    let thrown = Chain::of(throw.first()?);
    let is_plain =
        thrown.links.iter().flat_map(|link| link.arguments()).all(|given| scope.evaluator(throw).is_literal(given));
    let is_its_class =
        |given: &Node<'f>| given.holds(throw) || given.text().trim_end_matches(".class") == thrown.dotted();
    let is_expected = scope.language().is_script() || expecter.arguments().iter().all(is_its_class);
    // An error of the project's own is code under test.
    (is_plain && is_expected && scope.vocabulary.builtin_errors.contains(&thrown.dotted())).then_some(expecter)
}
