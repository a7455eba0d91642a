//! Comparisons whose outcome is known.

use std::cmp::Ordering;

use super::{Evaluator, Reason, Truth};
use crate::Language;
use crate::form::{Chain, Comparison, Kind, Node};
use crate::language::Names;

impl<'f> Evaluator<'_, 'f> {
    pub(super) fn compare(
        &self,
        comparison: Comparison,
        left: Node<'f>,
        right: Node<'f>,
        depth: usize,
    ) -> Option<Truth> {
        if comparison == Comparison::Instance {
            return self.is_instance(left, right);
        }
        let wants_equal = comparison.holds_for(Ordering::Equal)?;
        let verdict = |order| comparison.holds_for(order) == Some(true);
        // The project's own class decides what equals its objects, and so that is code under test.
        let is_overloaded = |value| !comparison.is_identity() && self.defines_equality(value);
        if let (Some(left), Some(right)) = (self.number(left), self.number(right)) {
            return Truth::because(verdict(left.partial_cmp(&right)?), Reason::Literal);
        }
        let is_copy = self.resolve(left).is(Kind::New) && self.resolve(left).text() == self.resolve(right).text();
        if is_copy && self.is_literal(left) && self.is_literal(right) {
            return Truth::because(wants_equal, Reason::Literal);
        }
        if let Some(reason) = self.sameness(left, right) {
            // Reading an attribute twice is how a cache is tested.
            let tests_a_cache = comparison.is_identity() && reason == Reason::Itself { through_member: true };
            return Truth::because(wants_equal, reason).filter(|_| !tests_a_cache && !is_overloaded(left));
        }
        for (value, other, flipped) in [(left, right, false), (right, left, true)] {
            let greater = if flipped { Ordering::Less } else { Ordering::Greater };
            if let Some(bound) = self.number(other).filter(|bound| *bound <= 0.0 && self.is_length(value)) {
                let is_decided = bound < 0.0 || verdict(greater) == wants_equal;
                return Truth::because(verdict(greater), Reason::Length).filter(|_| is_decided);
            }
            let other = self.resolve(other);
            let known = match other.kind() {
                _ if comparison.orders() || is_overloaded(value) => None,
                Kind::Name | Kind::Member
                    if comparison == Comparison::Equal
                        && self.scope.vocabulary.wildcards.contains(Chain::of(other).last_name()) =>
                {
                    Truth::because(true, Reason::Wildcard)
                }
                Kind::Null => self.is_null(value),
                Kind::True | Kind::False
                    if matches!(self.resolve(value).kind(), Kind::Binary | Kind::Not | Kind::True | Kind::False) =>
                {
                    self.truth_at(value, depth + 1)
                        .filter(|truth| truth.reason != Reason::Alternative || self.comes_to_true(value))
                        .map(|truth| Truth { holds: truth.holds == other.is(Kind::True), ..truth })
                }
                Kind::Text if self.is_plain_text(other) && self.is_plain_text(self.resolve(value)) => {
                    Truth::because(other.unquoted() == self.resolve(value).unquoted(), Reason::Literal)
                }
                _ => None,
            };
            if let Some(equal) = known {
                return Some(if wants_equal { equal } else { equal.inverted() });
            }
        }
        None
    }

    fn is_plain_text(&self, node: Node<'f>) -> bool {
        node.is(Kind::Text) && node.first().is_none() && !node.text().contains('\\')
    }

    /// Two mentions of one value, with no call that could make them differ.
    fn sameness(&self, left: Node<'f>, right: Node<'f>) -> Option<Reason> {
        let (left, right) = (self.unalias(left), self.unalias(right));
        if left.text() != right.text() || !self.is_steady(left, &Names::default()) {
            return None;
        }
        let through_member = left.first().is_some();
        Some(if self.is_literal(left) { Reason::Literal } else { Reason::Itself { through_member } })
    }

    /// `x or not x`, and `x is None or x is not None`.
    pub(super) fn are_opposites(&self, left: Node<'f>, right: Node<'f>) -> bool {
        let is_same = |a: Node<'f>, b: Node<'f>| {
            a.text() == b.text()
                && (!a.subtree().any(|part| part.is(Kind::Call))
                    || self.is_steady(a, &self.scope.vocabulary.predicates))
        };
        [(left, right), (right, left)].into_iter().any(|(a, b)| match (a.sides(), b.sides()) {
            (Some(ours), Some(theirs)) => {
                b.comparison()
                    .is_some_and(|theirs| a.comparison() == theirs.opposite() && theirs != Comparison::Instance)
                    && is_same(ours.0, theirs.0)
                    && is_same(ours.1, theirs.1)
            }
            _ => b.operator() == "!" && b.last().is_some_and(|negated| is_same(a, negated)),
        })
    }

    /// `expected` after `expected = result`. Where assignment copies, the copy is itself under test.
    fn unalias(&self, node: Node<'f>) -> Node<'f> {
        if node.is(Kind::Call) && self.scope.vocabulary.tolerances.contains(Chain::of(node).last_name()) {
            return node.arguments().first().copied().unwrap_or(node);
        }
        // In Go, a call may change the original and leave its copy.
        let is_still_equal = |value: Node<'f>| match self.scope.language() {
            Language::Cpp => false,
            Language::Go => !self.scope.root.subtree().any(|part| {
                (value.id..self.site.id).contains(&part.id)
                    && matches!(part.kind(), Kind::Call | Kind::Assign | Kind::Update)
            }),
            _ => true,
        };
        let is_settled_name = |value: &Node<'f>| value.is(Kind::Name) && self.scope.locals().settled(*value).is_some();
        Some(self.bound_value(node))
            .filter(|value| *value != node && is_settled_name(value) && is_still_equal(*value))
            .unwrap_or(node)
    }

    /// `x or 1` is truthy, but only `x or True` and `x or not x` can be taken for `True`.
    fn comes_to_true(&self, node: Node<'f>) -> bool {
        node.sides().is_some_and(|(left, right)| right.is(Kind::True) || self.are_opposites(left, right))
    }

    /// Whether working this out twice gives the same, since it calls none of the project's code.
    fn is_steady(&self, node: Node<'f>, also: &Names) -> bool {
        node.subtree().all(|part| match part.kind() {
            Kind::Call => self.is_pure(part) || also.contains(Chain::of(part).last_name()),
            kind => matches!(
                kind,
                Kind::Name
                    | Kind::Member
                    | Kind::Index
                    | Kind::Number
                    | Kind::Text
                    | Kind::Arguments
                    | Kind::Null
                    | Kind::True
                    | Kind::False
            ),
        })
    }
}
