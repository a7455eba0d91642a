use utf_model::{Edit, Severity};

use super::constant_assertion::CACHING;
use super::{About, Group, Rule};
use crate::body::{Assertion, Body, Flaw, Gap, Scope, is_named_like_assertion};
use crate::form::{Chain, Comparison, Kind, Node, Role};
use crate::words::{is_any_of, words};
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "unfinished-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "Something looks like an assertion, but stops short of checking.",
    reason: "There is no matcher, or the matcher is not called; soft assertions are never collected; a mock \
        assertion is misspelt; the result of a comparison is dropped; or a mismatch is only logged. It \
        blocks only if the test has no other assertion that can fail.",
    file: "cart.test.ts",
    bad: "\
test('adds the lines', () => {
  expect(total([2, 3]) === 5);
});
",
    good: "\
test('adds the lines', () => {
  expect(total([2, 3])).toBe(5);
});
",
};

fn finding(node: Node<'_>, reason: &str) -> Finding {
    Finding::new(Rule::UnfinishedAssertion, node.span(), format!("this checks nothing: {reason}"))
}

pub(crate) fn check<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Flaw> {
    let (node, name) = (assertion.node, assertion.name);
    let finding = match assertion.gap {
        None => finding(
            node,
            &format!("nothing collects the failures of `{}` with `assertAll()`", uncollected(scope, assertion)?),
        ),
        Some(Gap::NoMatcher) => finding(node, &format!("no matcher follows `{name}(...)`")),
        Some(Gap::NothingToRun) => {
            finding(node, &format!("`{name}` is given no code to run; use it in a `with` statement"))
        }
        Some(Gap::NotCalled) if takes_no_arguments(scope, name) => finding(node, &format!("`{name}` is not called"))
            .offering(format!("Call `{name}()`"), vec![Edit::insert(node.span().end(), "()")]),
        Some(Gap::NotCalled) => finding(node, &format!("`{name}` is not called")),
        Some(Gap::MadeUp { meant: None, .. }) => finding(node, &format!("a mock has no assertion `{name}`")),
        Some(Gap::MadeUp { link, meant: Some(meant) }) => {
            let written = link.node.final_name().unwrap_or(link.node).span();
            let mut edits =
                vec![Edit::replace(written, if link.call.is_some() { meant.to_owned() } else { format!("{meant}()") })];
            // The real assertion returns None, which `assert` would take for a failure.
            let keyword = node.parent().filter(|outer| outer.is(Kind::Assert));
            edits
                .extend(keyword.map(|keyword| Edit::replace((keyword.span().start()..node.span().start()).into(), "")));
            let is_certain = keyword.is_none_or(|keyword| keyword.span().end == node.span().end)
                && (link.call.is_some() || takes_no_arguments(scope, meant));
            let reason = if name == meant {
                format!("`{name}` is not called")
            } else {
                format!("a mock has no assertion `{name}`; did you mean `{meant}`?")
            };
            let finding = finding(node, &reason);
            if is_certain { finding.offering(format!("Call `{meant}`"), edits) } else { finding }
        }
    };
    Some(finding.into())
}

fn takes_no_arguments(scope: &Scope<'_>, matcher: &str) -> bool {
    words(matcher).last().is_some_and(|word| scope.vocabulary.argumentless_endings.contains(&word.to_ascii_lowercase()))
}

/// The local `SoftAssertions` that this assertion reports to, if nothing ever asks it for its failures.
fn uncollected<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<&'f str> {
    let receiver = assertion.node.first_name().filter(|_| !scope.vocabulary.soft.is_empty())?;
    let maker = scope.locals().value_of(receiver).filter(|maker| maker.is(Kind::New))?;
    let only_gathers = |read: &Node<'f>| {
        let method = read.parent().filter(|_| read.role() == Role::Object).and_then(|call| call.child(Role::Name));
        method.is_some_and(|method| !scope.vocabulary.soft_collectors.contains(method.text()))
    };
    let is_soft = scope.vocabulary.soft.contains(Chain::of(maker).last_name());
    (is_soft && scope.locals().settled(receiver)?.reads.iter().all(only_gathers)).then_some(receiver.text())
}

/// Checks that lack the assertion altogether: a dropped comparison, and a mismatch that is only logged.
pub(crate) fn without_assertion(body: &Body<'_>) -> Vec<Flaw> {
    let flaw = |node| match Node::kind(node) {
        Kind::Statement => dropped_comparison(body, node),
        Kind::If => logged_mismatch(body, node),
        _ => None,
    };
    body.scope.root.subtree().filter_map(flaw).collect()
}

fn dropped_comparison<'f>(body: &Body<'f>, statement: Node<'f>) -> Option<Flaw> {
    let (scope, value) = (&body.scope, statement.first()?.without_await());
    // `Pair<A, B> pair(1)` and `check<A>()` may be read as comparisons.
    let may_be_generic =
        scope.language() == Language::Cpp || (scope.language() == Language::TypeScript && value.text().contains(">("));
    let is_comparison = value.comparison().is_some_and(|comparison| !(comparison.orders() && may_be_generic));
    let is_predicate = || {
        let chain = body
            .chains
            .iter()
            .find(|chain| chain.node == value && !chain.root().is_some_and(|root| scope.is_context(root)))?;
        // A bare `test(...)` is a subtest, and not a pattern's.
        let is_subtest = chain.links.len() == 1 && scope.vocabulary.tests.contains(chain.last_name());
        (scope.vocabulary.predicates.contains(chain.last_name()) && !is_subtest
            || chain.root().is_some_and(|root| scope.vocabulary.consoles.contains(root))
                && is_named_like_assertion(chain.last_name()))
        .then_some(())
    };
    if !is_comparison && (!value.is(Kind::Call) || is_predicate().is_none()) {
        return None;
    }
    // Under `with raises(...)`, in a `try` or in a callback, the comparison may be there for the error it causes,
    // and in a test of a cache for filling it.
    let may_be_provoking =
        statement.path_to(scope.root).any(|(_, outer)| matches!(outer.kind(), Kind::With | Kind::Try))
            || scope.nested_function_of(statement).is_some()
            || scope.is_about(&CACHING);
    let mut finding =
        finding(value, if is_comparison { "the result of the comparison is dropped" } else { "its answer is dropped" });
    if scope.language() == Language::Python {
        finding = finding.offering("Add `assert`", vec![Edit::insert(statement.span().start(), "assert ")]);
    }
    Some(Flaw { only_if_hollow: may_be_provoking || !is_comparison, ..finding.into() })
}

fn logged_mismatch<'f>(body: &Body<'f>, choice: Node<'f>) -> Option<Flaw> {
    let (condition, branch) = (choice.child(Role::Condition)?, choice.child(Role::Then)?);
    let statements: Vec<Node<'f>> = if branch.is(Kind::Block) { branch.children().collect() } else { vec![branch] };
    let logs = |statement: &Node<'f>| {
        // The left end of C++'s `std::cout << a << b`.
        let start =
            std::iter::successors(statement.first(), |node| node.first().filter(|_| node.is(Kind::Binary))).last();
        let is_checked = body.assertions.iter().any(|(assertion, _)| statement.holds(assertion.node));
        statement.is(Kind::Statement)
            && start.is_some_and(|start| body.scope.only_logs(&Chain::of(start)))
            && !is_checked
    };
    if statements.is_empty() || choice.child(Role::Else).is_some() || !statements.iter().all(logs) {
        return None;
    }
    let names_expectation = words(condition.text()).any(|word| is_any_of(word, &["want", "expected"]));
    let is_mismatch = condition
        .subtree()
        .any(|part| part.operator() == "!" || part.comparison().is_some_and(Comparison::is_negative));
    // `if verbose { log(...) }` and `if i % 100 == 0` are no checks at all.
    let is_switch = words(condition.text()).any(|word| is_any_of(word, &["verbose", "debug"]))
        || (!is_mismatch && condition.subtree().any(|part| part.operator() == "%"));
    (!is_switch).then(|| Flaw {
        only_if_hollow: !(names_expectation && is_mismatch),
        ..finding(condition, "a mismatch is only logged").into()
    })
}
