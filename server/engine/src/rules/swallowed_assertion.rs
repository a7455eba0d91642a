use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Assertion, Flaw, Scope};
use crate::form::{Chain, Kind, Node, Role};
use crate::language::Demand;
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "swallowed-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "A handler catches the failure of an assertion and carries on.",
    reason: "Only handlers that really catch that framework's failure count: Java's `catch (Exception e)` does \
        not catch an AssertionError, and nothing catches a GoogleTest or Go check. It blocks only if the \
        test has no other assertion that can fail.",
    file: "test_cart.py",
    bad: "\
def test_total():
    try:
        assert total([2, 3]) == 5
    except Exception as error:
        print(error)
",
    good: "\
def test_total():
    assert total([2, 3]) == 5
",
};

/// The places in one body from which a failure does not get out.
pub(crate) struct Handlers<'f>(Vec<Handler<'f>>);

struct Handler<'f> {
    guarded: Node<'f>,
    /// The names of the types that it catches. Empty if it catches everything.
    types: Vec<&'f str>,
    /// It fails the test, passes the error on, or notes it for later.
    reacts: bool,
    /// It is part of a retry loop or has an `else`, so the outcome is probably checked in another way.
    is_deliberate: bool,
    name: &'static str,
}

impl<'f> Handlers<'f> {
    /// `assertions` are those that are not constant.
    pub fn find(scope: &Scope<'f>, control: &[Node<'f>], chains: &[Chain<'f>], assertions: &[&Assertion<'f>]) -> Self {
        let is_done = |name: &str| scope.vocabulary.done_callbacks.contains(name);
        let reacts = |handler: Node<'f>| {
            let keeps_something = |node: Node<'f>| {
                matches!(node.kind(), Kind::Throw | Kind::Assign | Kind::Update)
                    || (node.is(Kind::Declare)
                        && scope.language() == Language::Python
                        && node.parent_is(Kind::Statement))
            };
            let is_harmless = |chain: &Chain<'f>| {
                !chain.has_call()
                    || scope.only_logs(chain)
                    || chain
                        .names()
                        .any(|name| scope.vocabulary.skips.contains(name) || scope.vocabulary.harmless.contains(name))
            };
            let in_log = |chain: &Chain<'f>| {
                chains.iter().any(|outer| outer.node.holds(chain.node) && outer.has_call() && is_harmless(outer))
            };
            let is_bare_done =
                |chain: &Chain<'f>| chain.root().is_some_and(is_done) && chain.links[0].arguments().is_empty();
            handler.subtree().any(keeps_something)
                || assertions.iter().any(|assertion| {
                    handler.holds(assertion.node) && !(is_done(assertion.name) && assertion.operands.is_empty())
                })
                || chains.iter().any(|chain| {
                    handler.holds(chain.node) && !is_harmless(chain) && !in_log(chain) && !is_bare_done(chain)
                })
        };
        let mut handlers = Vec::new();
        for &node in control {
            let Some(guarded) = node.child(Role::Body) else { continue };
            let is_deliberate = node.child_of_kind(Kind::Case).is_some()
                || node.path_to(scope.root).any(|(_, outer)| outer.is(Kind::Loop));
            let handler = |types, reacts, name| Handler { guarded, types, reacts, is_deliberate, name };
            match node.kind() {
                Kind::Try => handlers.extend(node.children().filter(|clause| clause.is(Kind::Catch)).map(|clause| {
                    let types = if scope.vocabulary.untyped_catch { Vec::new() } else { caught_types(clause) };
                    handler(
                        types,
                        clause.last().is_some_and(reacts) || escapes_failure(node, clause, assertions),
                        if scope.language() == Language::Python { "except" } else { "catch" },
                    )
                })),
                Kind::With => {
                    let items = node.children().filter(|item| item.is(Kind::Call));
                    let suppressors =
                        items.filter(|item| scope.vocabulary.suppressors.contains(Chain::of(*item).last_name()));
                    let types = suppressors
                        .flat_map(Node::arguments)
                        .filter_map(Node::final_name)
                        .map(Node::text)
                        .collect::<Vec<_>>();
                    handlers.extend((!types.is_empty()).then(|| handler(types, false, "suppress")));
                }
                _ => {}
            }
        }
        if scope.vocabulary.untyped_catch {
            let calls = scope.root.subtree().filter(|call| call.is(Kind::Call));
            for (call, callee) in calls.filter_map(|call| Some((call, call.child(Role::Callee)?))) {
                if scope.vocabulary.promise_sinks.contains(callee.text()) && is_result_unused(call) {
                    handlers.extend(call.child(Role::Arguments).map(|guarded| Handler {
                        guarded,
                        types: Vec::new(),
                        reacts: false,
                        is_deliberate: false,
                        name: "allSettled",
                    }));
                }
                let is_catch = callee.is(Kind::Member)
                    && callee.final_name().is_some_and(|name| scope.vocabulary.promise_catches.contains(name.text()));
                let Some(&reaction) = call.arguments().first().filter(|_| is_catch) else { continue };
                let is_logger = scope.only_logs(&Chain::of(reaction));
                let reacts = if reaction.is(Kind::Function) { reacts(reaction) } else { !is_logger };
                handlers.push(Handler {
                    guarded: callee,
                    types: Vec::new(),
                    reacts: reacts || !is_result_unused(call),
                    is_deliberate: false,
                    name: "catch",
                });
            }
        }
        Self(handlers)
    }

    /// `assertion` is absent for a call to a helper.
    pub fn check(&self, scope: &Scope<'f>, node: Node<'f>, assertion: Option<&Assertion<'f>>) -> Option<Flaw> {
        let vocabulary = scope.vocabulary;
        let thrown = assertion
            .filter(|assertion| assertion.is_plain_throw())
            .map(|_| node.first().map_or("", |thrown| Chain::of(thrown).last_name()));
        // pytest's own failures derive from BaseException, and soft assertions do not throw at all.
        let is_outside = assertion
            .and_then(|assertion| assertion.receiver)
            .is_some_and(|receiver| vocabulary.outside_catches.contains(receiver));
        let never_throws = assertion.is_some_and(|assertion| {
            vocabulary.done_callbacks.contains(assertion.name)
                || vocabulary.counters.contains(assertion.name)
                || assertion.name == "type check"
                || Chain::of(node)
                    .names()
                    .any(|name| vocabulary.never_throw.contains(name) || vocabulary.soft_variants.contains(name))
        });
        let throws =
            !never_throws && (thrown.is_some() || vocabulary.untyped_catch || !vocabulary.catch_all.is_empty());
        let catches = |handler: &&Handler<'f>| {
            let is_caught = |kind: &&str| {
                vocabulary.catch_all.contains(*kind)
                    || thrown.map_or(!is_outside && vocabulary.catches.contains(*kind), |thrown| {
                        thrown == *kind || vocabulary.catch_errors.contains(*kind)
                    })
            };
            // A promise's `catch` stands in the very chain that it guards.
            let guards = handler.guarded.holds(node)
                || (handler.guarded.role() == Role::Callee && handler.guarded.parent() == Some(node));
            guards && (handler.types.is_empty() || handler.types.iter().any(is_caught))
        };
        // Of the clauses of the innermost statement, the first that matches gets the failure.
        let handler = self
            .0
            .iter()
            .filter(catches)
            .min_by_key(|handler| std::cmp::Reverse(handler.guarded.id))
            .filter(|handler| throws && !handler.reacts)?;
        // A callback may run after the `try` has ended.
        let is_deferred = handler.guarded.is(Kind::Block)
            && scope
                .nested_function_of(node)
                .is_some_and(|callback| handler.guarded.holds(callback) && !runs_at_once(callback));
        let message = format!("this check cannot fail the test: the `{}` around it swallows the failure", handler.name);
        (!is_deferred).then(|| Flaw {
            only_if_hollow: handler.is_deliberate || thrown.is_some(),
            ..Finding::new(Rule::SwallowedAssertion, node.span(), message).into()
        })
    }
}

/// `try { check() } catch { return } fail()` expects the check to fail.
fn escapes_failure<'f>(attempt: Node<'f>, clause: Node<'f>, assertions: &[&Assertion<'f>]) -> bool {
    let follows = |failure: Node<'f>| {
        failure.id > attempt.id && failure.ancestors().take(2).any(|outer| Some(outer) == attempt.parent())
    };
    clause.subtree().any(|part| part.is(Kind::Return))
        && assertions.iter().any(|assertion| assertion.demand == Demand::Fail && follows(assertion.node))
}

fn caught_types<'f>(clause: Node<'f>) -> Vec<&'f str> {
    let header = clause.children().filter(|part| !part.is(Kind::Block)).flat_map(Node::subtree);
    header.filter(|part| matches!(part.kind(), Kind::Name | Kind::Type)).map(Node::text).collect()
}

fn is_result_unused(call: Node<'_>) -> bool {
    let outer = call.ancestors().find(|outer| !outer.is(Kind::Await));
    outer.is_some_and(|outer| matches!(outer.kind(), Kind::Statement | Kind::Return | Kind::Function))
}

/// The callback of `forEach`, or of a call that is awaited.
fn runs_at_once(callback: Node<'_>) -> bool {
    let call = callback.ancestors().nth(1).filter(|call| call.is(Kind::Call));
    call.is_some_and(|call| {
        call.parent_is(Kind::Await) || call.language().vocabulary().iterators.contains(Chain::of(call).last_name())
    })
}
