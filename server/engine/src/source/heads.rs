//! What stands before a declaration's body, and around the declaration.

use super::tokens;
use crate::Language;
use crate::form::{Kind, Node, Role};

/// A declaration's text up to its body.
pub(super) fn head(node: Node<'_>) -> &str {
    let end = node.child(Role::Body).map_or(node.span().end(), |body| body.span().start());
    &node.text()[..end - node.span().start()]
}

/// Of `module.exports = function total() {}`, the name is `total`.
pub(super) fn name_of(node: Node<'_>) -> Option<Node<'_>> {
    node.declared_name().filter(|name| name.text() != "exports").or_else(|| node.child(Role::Name)?.final_name())
}

/// Whether a keyword stands before a declaration's name, and outside its annotations.
pub(super) fn has_modifier(node: Node<'_>, keyword: &str) -> bool {
    let start = node
        .children()
        .filter(|child| child.is(Kind::Decorator))
        .last()
        .map_or(node.span().start(), |last| last.span().end());
    let name = node.child(Role::Name).or_else(|| node.child_of_kind(Kind::Parameters)).or_else(|| node.first());
    let end = name.map_or(node.span().end(), |name| name.span().start());
    let own = |from: usize, to: usize| {
        tokens(node.text().get(from - node.span().start()..to.max(from) - node.span().start()).unwrap_or_default())
    };
    let first_end = node.first().map_or(end, |first| first.span().start());
    own(node.span().start(), first_end).chain(own(start, end)).any(|word| word == keyword)
}

pub(super) fn classes_around(node: Node<'_>) -> Vec<Node<'_>> {
    let mut classes: Vec<Node<'_>> = node.ancestors().filter(|outer| outer.is(Kind::Class)).collect();
    classes.reverse();
    classes
}

pub(super) fn is_namespace(node: Node<'_>) -> bool {
    node.is(Kind::Other)
        && node.parent().is_some()
        && node.child(Role::Body).is_some()
        && tokens(head(node)).take(2).any(|word| word == "namespace")
}

pub(super) fn is_template(node: Node<'_>) -> bool {
    node.language() == Language::Cpp
        && node.ancestors().any(|outer| outer.parent().is_some() && outer.text().starts_with("template"))
}
