//! Reads the ways in which each library is told what a call answers.

use super::Stub;
use crate::body::Scope;
use crate::form::{Chain, Kind, Link, Node, Role};

pub(super) fn stub_in<'f>(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Stub<'f>> {
    let vocabulary = scope.vocabulary;
    let names_of = |node: Node<'f>| Chain::of(node).names().collect::<Vec<_>>();
    let names_before = |end: usize| {
        chain
            .names()
            .take(end)
            .filter(|name| !vocabulary.stub_conditions.contains(*name) && !vocabulary.stub_values.contains(*name))
            .collect::<Vec<_>>()
    };
    let position =
        |names: &rustc_hash::FxHashSet<String>| chain.links.iter().position(|link| names.contains(link.name));
    let maker = position(&vocabulary.patchers)
        .or(position(&vocabulary.mocks))
        .and_then(|at| chain.links[at..].iter().find(|link| link.call.is_some()));

    let giver = chain.links.iter().rposition(|link| vocabulary.stub_values.contains(link.name));
    let (key, value) = match giver.map(|at| chain.links[at]) {
        Some(Link { call: Some(call), name, .. }) => (name, *call.arguments().first()?),
        Some(link) => (link.name, chain.node.parent()?.binding().filter(|(target, _)| *target == chain.node)?.1),
        None => {
            let given = maker?.call?.arguments();
            let by_keyword = given
                .iter()
                .filter_map(|argument| argument.entry())
                .find(|(key, _)| vocabulary.stub_values.contains(*key));
            by_keyword.or(given.last().filter(|last| last.is(Kind::Function)).map(|function| ("", *function)))?
        }
    };
    // An implementation that is not written out may be the real one.
    let is_written_out =
        matches!(value.kind(), Kind::Function | Kind::List) || Chain::of(value).last_name().ends_with("Error");
    if vocabulary.stub_implementations.contains(key) && !is_written_out {
        return None;
    }

    let path = match (position(&vocabulary.stubbers), maker) {
        (Some(at), _) => match chain.links[at].arguments()[..] {
            [method, ..] if method.is(Kind::Text) => [names_before(at), vec![method.unquoted()]].concat(),
            [mock, method] => [names_of(mock), names_of(method)].concat(),
            [mock] if giver < Some(at) => [names_of(mock), vec![chain.links.get(at + 1)?.name]].concat(),
            [call] => names_of(call),
            _ => return None,
        },
        (None, Some(maker)) => maker.call.and_then(patched_by).or_else(|| holder_of(chain.node))?,
        (None, None) => match chain.links.iter().find(|link| vocabulary.mock_casts.contains(link.name)) {
            Some(wrapper) => names_of(*wrapper.arguments().first()?),
            None => names_before(giver?),
        },
    };
    let node = chain.node.parent().filter(|outer| outer.binding().is_some()).unwrap_or(chain.node);
    let other_path = match maker {
        _ if path.first().is_some_and(|root| vocabulary.globals.contains(*root)) => Some(path[1..].to_vec()),
        Some(_) => holder_of(chain.node),
        None => chain
            .links
            .first()
            .and_then(|root| patched_by(patch_behind(scope, root.node)?))
            .map(|patched| [&patched, path.get(1..).unwrap_or_default()].concat()),
    };
    let givers = chain.links.iter().filter(|link| vocabulary.stub_values.contains(link.name));
    let answers = givers.flat_map(|link| link.arguments()).chain([value]).collect();
    Some(Stub { path, other_path, node, value, answers })
}

/// The names of what `patch("bank.rate")` or `spyOn(bank, "rate")` replaces.
fn patched_by(patch: Node<'_>) -> Option<Vec<&str>> {
    match patch.positional_arguments()[..] {
        [owner, member, ..] if member.is(Kind::Text) => {
            Some(Chain::of(owner).names().chain([member.unquoted()]).collect())
        }
        [dotted, ..] if dotted.is(Kind::Text) && dotted.unquoted().contains('.') => {
            Some(dotted.unquoted().split('.').collect())
        }
        _ => None,
    }
}

pub(super) fn patches(scope: &Scope<'_>, chain: &Chain<'_>) -> bool {
    let patcher = chain.names().position(|name| scope.vocabulary.patchers.contains(name));
    patcher.is_some_and(|at| at == 0 || scope.vocabulary.patcher_owners.contains(chain.links[at - 1].name))
}

/// The patching call that a local or a parameter stands for.
pub(super) fn patch_behind<'f>(scope: &Scope<'f>, name: Node<'f>) -> Option<Node<'f>> {
    let is_patch = |call: &Node<'f>| call.is(Kind::Call) && patches(scope, &Chain::of(*call));
    let source = scope.locals().settled(name)?.source()?;
    if !source.is(Kind::Parameters) {
        return source.binding().map(|(_, value)| value).filter(is_patch);
    }
    // The lowest decorator gives the first parameter.
    let place =
        source.children().map(Node::text).filter(|name| !scope.is_self(name)).position(|other| other == name.text())?;
    let patches: Vec<Node<'f>> = scope.root.decorators().filter_map(Node::first).filter(is_patch).collect();
    patches.into_iter().nth_back(place)
}

/// The names by which a value is reached: `repo`, `find` for the one in `repo = { find: value }`.
fn holder_of(value: Node<'_>) -> Option<Vec<&str>> {
    let holder = value.parent().filter(|_| matches!(value.role(), Role::Value | Role::None))?;
    match holder.entry() {
        Some((key, _)) => Some([holder_of(holder.parent()?)?, vec![key]].concat()),
        None => Some(Chain::of(holder.binding()?.0).names().collect()),
    }
}
