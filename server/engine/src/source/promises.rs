//! The promises that a JavaScript function makes and settles itself.

use super::own_nodes;
use crate::form::{Chain, Kind, Node, Role};

#[derive(PartialEq)]
pub(super) enum Settling {
    Resolves,
    Rejects,
}

/// What a body may return, with each branch of a `?:` apart.
fn returned(body: Node<'_>) -> Vec<Node<'_>> {
    let returns = own_nodes(body).filter(|node| node.is(Kind::Return)).filter_map(Node::first);
    let (mut pending, mut found): (Vec<Node<'_>>, _) =
        (if body.is(Kind::Block) { returns.collect() } else { vec![body] }, Vec::new());
    while let Some(node) = pending.pop().map(Node::without_await) {
        if node.is(Kind::If) { pending.extend(node.children().skip(1)) } else { found.push(node) }
    }
    found
}

/// The function in `new Promise((resolve, reject) => ...)`.
pub(super) fn executor_of(node: Node<'_>) -> Option<Node<'_>> {
    let is_promise = node.language().is_script() && node.is(Kind::New) && Chain::of(node).dotted() == "Promise";
    is_promise.then(|| node.arguments().first().copied().filter(|first| first.is(Kind::Function)))?
}

/// For a call of `Promise.resolve` or `Promise.reject`, or of a parameter of the nearest executor.
pub(super) fn settling(call: Node<'_>) -> Option<Settling> {
    let callee = call.child(Role::Callee).filter(|_| call.is(Kind::Call) && call.language().is_script())?.text();
    let position = ["Promise.resolve", "Promise.reject"].iter().position(|name| *name == callee).or_else(|| {
        let parameters = call.ancestors().find_map(executor_of)?.parameters();
        parameters.iter().position(|parameter| parameter.first_name().is_some_and(|name| name.text() == callee))
    });
    [Settling::Resolves, Settling::Rejects].into_iter().nth(position?)
}

/// Whether a function with this body returns a promise, though it may not be declared `async`.
pub(super) fn is_promised(body: Node<'_>) -> bool {
    body.language().is_script()
        && returned(body).into_iter().any(|node| executor_of(node).is_some() || settling(node).is_some())
}

/// The calls that reject the promise which a body returns.
pub(super) fn rejections(body: Node<'_>) -> Vec<Node<'_>> {
    let mut calls = Vec::new();
    for node in if body.language().is_script() { returned(body) } else { Vec::new() } {
        let is_own = |call: &Node<'_>| !call.text().starts_with("Promise.");
        match executor_of(node) {
            Some(executor) => calls.extend(executor.subtree_until(|inner| executor_of(inner).is_some()).filter(is_own)),
            None => calls.push(node),
        }
    }
    calls.retain(|call| settling(*call) == Some(Settling::Rejects));
    calls
}

/// A body's own code, with that of the executors whose promises it returns.
pub(super) fn with_executors(body: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let made = if body.language().is_script() { returned(body) } else { Vec::new() };
    let inner = made.into_iter().filter_map(|node| executor_of(node)?.child(Role::Body));
    std::iter::once(body).chain(inner).flat_map(own_nodes)
}
