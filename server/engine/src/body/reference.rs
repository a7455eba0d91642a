//! The calls and mentions in a body that might lead to an assertion somewhere else.

use serde::{Deserialize, Serialize};
use utf_model::Span;

use super::{Flaw, Scope};
use crate::Language;
use crate::form::{Chain, Kind, Link, Node, Role};
use crate::words::{is_any_of, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Start {
    /// A member of the test's own class.
    Own,
    /// A name from the file, or from what it imports.
    Name,
    /// A pytest fixture.
    Fixture,
    /// A method of some object whose class is not known.
    Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub start: Start,
    pub path: Vec<String>,
    pub called: bool,
    /// Nothing is done with the call's result.
    pub dropped: bool,
    /// It is handed the test's context or is named like an assertion, so it counts if it cannot be followed.
    pub has_doubt: bool,
    /// It stands in the function's last statement.
    pub is_final: bool,
    /// The call, if it is a statement with no `await`.
    pub unawaited: Option<Span>,
    /// Why it could not fail the test even if it asserts.
    pub flaw: Option<Box<Flaw>>,
}

impl Reference {
    pub fn new(start: Start, path: Vec<String>) -> Self {
        Self {
            start,
            path,
            called: false,
            dropped: false,
            has_doubt: false,
            is_final: false,
            unawaited: None,
            flaw: None,
        }
    }

    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }
}

/// Whether a name says outright that it asserts, like `assertValid`, `expect_status` or `EXPECT_OK`.
pub(crate) fn is_named_like_assertion(name: &str) -> bool {
    words(name).any(|word| is_any_of(word, &["assert", "asserts", "expect"]))
}

/// Whether a name hints at it, like `check_total`. Such a call counts only if nothing uses its result.
fn hints_at_assertion(name: &str) -> bool {
    let leads = |word| is_any_of(word, &["should", "must", "ensure", "require"]);
    words(name).next().is_some_and(leads) || words(name).any(|word| is_any_of(word, &["check", "verify"]))
}

pub(super) fn in_chain<'f>(scope: &Scope<'f>, chain: &Chain<'f>, flaw: Option<Flaw>, references: &mut Vec<Reference>) {
    let Some(last) = chain.links.len().checked_sub(1) else { return };
    let first_call = chain.links.iter().position(|link| link.call.is_some());
    let head = first_call.unwrap_or(last);
    let root = chain.root().filter(|root| !scope.locals().declares(root) || scope.is_self(root));
    // `super().check()` is one step, although it has two calls.
    let head = if root == Some("super") { (head + usize::from(head == 0)).min(last) } else { head };
    let is_final = scope.function.and_then(|function| function.child(Role::Body)).is_some_and(|body| {
        !body.is(Kind::Block) || chain.node.path_to(body).any(|(statement, outer)| outer == body && statement.is_last())
    });

    for (at, link) in chain.links.iter().enumerate().skip(head) {
        let owned = |from: usize| chain.links[from..=at].iter().map(|link| link.name.to_owned()).collect();
        let mut reference = match root {
            Some(root) if at == head && scope.is_self(root) && at > 0 => Reference::new(Start::Own, owned(1)),
            Some(root) if at == head && !scope.is_self(root) => Reference::new(Start::Name, owned(0)),
            _ if link.call.is_some() && !is_nested_function(scope, chain, at) => {
                Reference::new(Start::Value, owned(at))
            }
            _ => continue,
        };
        let dropped = at == last && chain.node.is_dropped();
        let is_used_up = dropped
            || chain.node.parent().is_some_and(|outer| {
                matches!(outer.kind(), Kind::With | Kind::Return | Kind::Function | Kind::Decorator)
            });
        let is_inert = root.is_some_and(|root| scope.vocabulary.consoles.contains(root))
            || (scope.vocabulary.inert.contains(link.name) && !runs_named_subtest(scope, *link));
        let is_test_code = scope.is_test && chain.node == scope.root && scope.function.is_none();
        let is_suggestive = || {
            is_named_like_assertion(link.name)
                || ((is_used_up || chain.node.is_dropped()) && hints_at_assertion(link.name))
                || is_handed_context(scope, chain, *link)
        };
        reference.called = link.call.is_some() && !is_inert;
        reference.has_doubt = is_test_code || (reference.called && !link.is_new() && is_suggestive());
        reference.dropped = is_used_up;
        reference.is_final = is_final;
        reference.unawaited = (dropped && chain.node.parent_is(Kind::Statement)).then(|| chain.node.span());
        reference.flaw = flaw.clone().map(Box::new);
        references.push(reference);
    }
}

/// A call to a function that the body declares itself, whose assertions have been read where they stand.
fn is_nested_function<'f>(scope: &Scope<'f>, chain: &Chain<'f>, at: usize) -> bool {
    at == 0 && scope.locals().value_of(chain.links[0].node).is_some_and(|value| value.is(Kind::Function))
}

/// Go's `t.Run(name, case.check)`, where the subtest is not written out.
fn runs_named_subtest<'f>(scope: &Scope<'f>, link: Link<'f>) -> bool {
    let is_opaque = |subtest: &Node<'f>| match subtest.kind() {
        Kind::Name => {
            scope.locals().declares(subtest.text())
                && !scope.locals().value_of(*subtest).is_some_and(|value| value.is(Kind::Function))
        }
        kind => kind != Kind::Function,
    };
    scope.vocabulary.subtests.contains(link.name) && link.arguments().get(1).is_some_and(is_opaque)
}

fn is_handed_context<'f>(scope: &Scope<'f>, chain: &Chain<'f>, link: Link<'f>) -> bool {
    let Some(given) = link.call.and_then(|call| call.child(Role::Arguments)) else { return false };
    let is_opaque = |node: Node<'f>| matches!(node.kind(), Kind::Function | Kind::Member | Kind::Call);
    let holds_context = |holder: Node<'f>| holder.subtree_until(is_opaque).any(|part| scope.gives_context(part));
    let built_with_context =
        || chain.links.iter().any(|earlier| earlier.is_new() && holds_context(earlier.call.unwrap_or(earlier.node)));
    let is_builtin = scope.vocabulary.builtins.contains(link.name);
    !is_builtin && (holds_context(given) || built_with_context() || runs_named_subtest(scope, link))
}

/// A test's fixtures, and the types of a C++ body's locals, whose constructors and destructors run with it.
pub(super) fn in_signature(scope: &Scope<'_>, references: &mut Vec<Reference>) {
    match scope.language() {
        Language::Python => {
            let parameters = scope.function.map(Node::parameters).unwrap_or_default();
            let requested = scope
                .root
                .decorators()
                .filter(|decorator| scope.vocabulary.fixture_requests.contains(Chain::of(*decorator).last_name()));
            let by_mark = requested.flat_map(Node::subtree).filter(|part| part.is(Kind::Text));
            let names = parameters.into_iter().filter_map(Node::first_name).chain(by_mark).map(Node::unquoted);
            references.extend(
                names
                    .filter(|name| !scope.is_self(name))
                    .map(|name| Reference::new(Start::Fixture, vec![name.to_owned()])),
            );
        }
        Language::Cpp => {
            let types = scope.root.subtree().filter(|node| node.is(Kind::Type) && !node.text().starts_with("std::"));
            for kind in types.map(Chain::of) {
                let verifies_itself = scope.vocabulary.strict_mocks.contains(kind.last_name());
                references.push(Reference {
                    has_doubt: verifies_itself,
                    ..Reference::new(Start::Name, vec![kind.last_name().to_owned()])
                });
            }
        }
        _ => {}
    }
}

/// Drops repeats, and puts the likeliest first, so that following can stop early.
pub(super) fn tidy(mut references: Vec<Reference>) -> Vec<Reference> {
    fn key(reference: &Reference) -> impl Ord + '_ {
        let Reference { start, path, called, dropped, has_doubt, is_final, unawaited, flaw } = reference;
        (
            !has_doubt,
            !dropped,
            !called,
            *start,
            path,
            *is_final,
            unawaited.is_some(),
            flaw.as_ref().map(|flaw| flaw.finding.span),
        )
    }
    references.retain(|reference| !reference.name().is_empty() || reference.has_doubt);
    references.sort_by(|a, b| key(a).cmp(&key(b)));
    references.dedup_by(|a, b| key(a) == key(b));
    references
}
