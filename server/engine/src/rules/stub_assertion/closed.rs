//! A closed test calls its own stubs and nothing else, so whatever it says of them or of their answers is its own doing.

use super::{Stubs, patches};
use crate::body::{Assertion, Scope};
use crate::form::{Chain, Kind, Link, Node, Role};
use crate::language::Demand;
use crate::words::words;

impl<'f> Stubs<'f> {
    /// The test's calls to its stubs, unless it also calls something that may be code under test.
    pub(super) fn calls_if_closed(&self, scope: &Scope<'f>, assertions: &[Assertion<'f>]) -> Option<Vec<Node<'f>>> {
        let vocabulary = scope.vocabulary;
        let body = scope.function.filter(|_| !self.stubs.is_empty())?;
        let mut calls = Vec::new();
        for chain in body.subtree().filter(|node| Chain::is_whole(*node)).map(Chain::of).filter(Chain::has_call) {
            let is_set_up = patches(scope, &chain)
                || chain.names().any(|name| {
                    [&vocabulary.mocks, &vocabulary.stubbers, &vocabulary.stub_values]
                        .iter()
                        .any(|names| names.contains(name))
                });
            let only_reads = |links: &[Link<'f>]| {
                links.iter().all(|link| {
                    link.call.is_none()
                        || words(link.name).next().is_some_and(|word| vocabulary.accessors.contains(word))
                })
            };
            let in_stub = self.stubs.iter().any(|stub| stub.node.holds(chain.node));
            let names: Vec<&str> = chain.names().collect();
            let stubbed = (1..=names.len()).rfind(|end| {
                self.stubs.iter().any(|stub| stub.node.id <= chain.node.id && stub.is_reached_by(&names[..*end]))
            });
            if is_set_up || assertions.iter().any(|assertion| assertion.node == chain.node) {
                continue;
            } else if let Some(end) = stubbed {
                only_reads(&chain.links[end..]).then_some(())?;
                calls.extend((!in_stub).then_some(chain.node));
            } else {
                let is_answer = chain.links.first().is_some_and(|root| comes_from(scope, root.node, &calls));
                let is_harmless = scope.only_logs(&chain)
                    || vocabulary.plain_calls.contains(chain.last_name())
                    || (is_answer && only_reads(&chain.links))
                    || self.is_stub_data(scope, &chain);
                is_harmless.then_some(())?;
            }
        }
        Some(calls)
    }

    /// An object that is made only to be a stub's answer.
    fn is_stub_data(&self, scope: &Scope<'f>, chain: &Chain<'f>) -> bool {
        let is_made =
            matches!(chain.links[..], [class] if class.is_new() || class.name.starts_with(char::is_uppercase));
        let gives = |part: Node<'f>| scope.locals().value_of(part).unwrap_or(part).holds(chain.node);
        is_made && self.stubs.iter().any(|stub| stub.value.subtree().any(gives))
    }

    /// Whether the test is closed, and `values` are its stubs and their answers.
    pub(super) fn is_closed_over(&self, scope: &Scope<'f>, assertion: &Assertion<'f>, values: &[Node<'f>]) -> bool {
        if self.only_calls.is_empty() {
            return false;
        }
        if assertion.demand == Demand::Raises {
            let code = assertion.node.ancestors().take(2).find(|outer| outer.is(Kind::With)).unwrap_or(assertion.node);
            return self.only_calls.iter().any(|call| code.holds(*call));
        }
        let is_own = |value: &Node<'f>| {
            let names: Vec<&str> = Chain::of(*value).names().collect();
            let is_mock = assertion.demand == Demand::Verifies
                && !names.is_empty()
                && self.stubs.iter().any(|stub| stub.path.starts_with(&names));
            is_mock || starts_of(*value).any(|part| comes_from(scope, part, &self.only_calls))
        };
        let is_given = |value: &Node<'f>| {
            self.stubs.iter().any(|stub| stub.node.subtree().any(|given| given.text() == value.text()))
        };
        values.iter().any(is_own) && values.iter().all(|value| is_own(value) || is_given(value))
    }
}

/// `bank.close(); verify(bank).close();`, and nothing else, wherever the mock was made.
pub(super) fn verifies_own_call<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> bool {
    let verifies = scope.is_test && assertion.demand == Demand::Verifies;
    let Some(body) = scope.function.filter(|_| verifies).and_then(|function| function.child(Role::Body)) else {
        return false;
    };
    let is_other_call = |chain: &Chain<'f>| chain.has_call() && !assertion.node.holds(chain.node);
    let mut calls = body.subtree().filter(|node| Chain::is_whole(*node)).map(Chain::of).filter(is_other_call);
    let (Some(call), None, Some(mock)) = (calls.next(), calls.next(), assertion.operands.first()) else { return false };
    let method = if scope.vocabulary.stubbers.contains(assertion.name) {
        Chain::of(assertion.node).links[0].arguments().get(1).map(|method| Chain::of(*method).last_name())
    } else {
        Some(Chain::of(assertion.node).last_name()).filter(|_| scope.vocabulary.mock_openers.contains(assertion.name))
    };
    // C++ declares its mock without a call.
    let steps = body.children().filter(|step| {
        !(step.child(Role::Type).is_some_and(|kind| kind.text().contains("Mock"))
            && step.children().all(|part| part.first().is_none()))
    });
    steps.count() == 2 && call.node.is_dropped() && call.names().eq(Chain::of(*mock).names().chain(method))
}

/// Whether a node is one of `calls`, or a local that was given its result or a part of that.
fn comes_from<'f>(scope: &Scope<'f>, node: Node<'f>, calls: &[Node<'f>]) -> bool {
    let source =
        scope.locals().settled(node).and_then(|local| local.source()).filter(|source| source.is(Kind::Declare));
    let given = source.into_iter().flat_map(Node::values).flat_map(starts_of);
    given.chain([node]).any(|start| calls.contains(&start))
}

/// `rows[0].id`, `rows[0]` and `rows`, for the first of them.
fn starts_of(value: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(value), |part| {
        part.first().filter(|_| matches!(part.kind(), Kind::Await | Kind::Call | Kind::Member | Kind::Index))
    })
}
