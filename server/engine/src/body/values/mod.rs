//! What can be known of an expression without running the code under test.

mod compare;
mod literals;
mod objects;

use super::Scope;
use crate::form::{Chain, Comparison, Kind, Node, NodeId, Role};
use crate::language::Demand;

/// Expressions deeper than this are left unknown.
const MAX_DEPTH: usize = 24;

/// A value that is the same whatever the code under test does, and why.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Truth {
    pub holds: bool,
    pub reason: Reason,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reason {
    Literal,
    /// All its operands are constants, but what it comes to is not worked out.
    OnlyLiterals,
    /// A value against itself. `through_member` says that it is read anew each time, so it might be computed.
    Itself {
        through_member: bool,
    },
    Container,
    Text,
    Function,
    Alternative,
    Length,
    NewObject,
    /// The result of a call that is named like a class, which is a new object unless that name is a function's.
    Constructed {
        maker: NodeId,
    },
    OwnClass,
    /// A locator or a promise, which stands for an answer that nothing has asked for.
    Unasked,
    Caught,
    Wildcard,
    /// The code that must throw, or must not, is only the test's own.
    Staged,
}

impl Truth {
    fn because(holds: bool, reason: Reason) -> Option<Self> {
        Some(Self { holds, reason })
    }

    pub fn inverted(self) -> Self {
        Self { holds: !self.holds, ..self }
    }
}

/// Judges the expressions of one assertion or condition.
pub(crate) struct Evaluator<'s, 'f> {
    scope: &'s Scope<'f>,
    /// A mutable local keeps its value only if it is read nowhere but here.
    site: Node<'f>,
}

impl<'f> Scope<'f> {
    pub fn evaluator<'s>(&'s self, site: Node<'f>) -> Evaluator<'s, 'f> {
        Evaluator { scope: self, site }
    }
}

impl<'f> Evaluator<'_, 'f> {
    /// Whether `operands` meet `demand`, where that does not depend on the code under test.
    pub fn meets(&self, demand: Demand, operands: &[Node<'f>]) -> Option<Truth> {
        let compare = |operator| self.compare(operator, *operands.first()?, *operands.get(1)?, 0);
        let subject = *operands.first()?;
        match demand {
            Demand::Truthy => self.truth(subject),
            Demand::Falsy => self.truth(subject).map(Truth::inverted),
            Demand::Equal => compare(Comparison::Equal),
            Demand::Same => compare(Comparison::Same),
            Demand::Differs => compare(Comparison::Differs),
            Demand::AtLeast => compare(Comparison::AtLeast),
            Demand::AtMost => compare(Comparison::AtMost),
            Demand::Above => compare(Comparison::Above),
            Demand::Below => compare(Comparison::Below),
            Demand::Null => self.is_null(subject),
            Demand::NotNull => self.is_null(subject).map(Truth::inverted),
            Demand::NotNegative => Truth::because(true, Reason::Length).filter(|_| self.is_length(subject)),
            Demand::Instance => compare(Comparison::Instance),
            _ => None,
        }
    }

    pub fn truth(&self, node: Node<'f>) -> Option<Truth> {
        self.truth_at(node, 0)
    }

    fn truth_at(&self, node: Node<'f>, depth: usize) -> Option<Truth> {
        if depth > MAX_DEPTH {
            return None;
        }
        let node = self.resolve(node);
        let is_script = self.scope.language().is_script();
        match node.kind() {
            Kind::True => Truth::because(true, Reason::Literal),
            Kind::False | Kind::Null => Truth::because(false, Reason::Literal),
            Kind::Number => Truth::because(self.number(node)? != 0.0, Reason::Literal),
            Kind::Text if node.first().is_none() => Truth::because(!node.unquoted().is_empty(), Reason::Text),
            Kind::Text => {
                let interpolated: usize = node.children().map(|part| part.text().len()).sum();
                Truth::because(true, Reason::Text).filter(|_| node.unquoted().len() > interpolated)
            }
            Kind::List | Kind::Map if is_script => Truth::because(true, Reason::Container),
            Kind::List | Kind::Map if node.children().all(|item| !item.is_spread()) => {
                Truth::because(node.first().is_some(), Reason::Container)
            }
            Kind::Generator => Truth::because(true, Reason::Container),
            Kind::Function => Truth::because(true, Reason::Function),
            Kind::Unary if node.operator() == "typeof" => Truth::because(true, Reason::Text),
            Kind::New if is_script => Truth::because(true, Reason::NewObject),
            Kind::Not | Kind::Unary if node.operator() == "!" => {
                self.truth_at(node.last()?, depth + 1).map(Truth::inverted)
            }
            Kind::Binary => self.operation(node, depth + 1),
            Kind::Call if self.is_unasked(node) => Truth::because(true, Reason::Unasked),
            Kind::Call => self.call(node, depth + 1),
            Kind::Name if self.is_caught(node) => Truth::because(true, Reason::Caught),
            _ => None,
        }
    }

    fn operation(&self, node: Node<'f>, depth: usize) -> Option<Truth> {
        let (left, right) = node.sides()?;
        let deciding = match node.operator() {
            "or" | "||" => true,
            "and" | "&&" => false,
            _ => {
                let comparison = match node.comparison()? {
                    Comparison::Equal if self.scope.vocabulary.operators_compare_identity => Comparison::Same,
                    Comparison::Differs if self.scope.vocabulary.operators_compare_identity => Comparison::NotSame,
                    comparison => comparison,
                };
                return self.compare(comparison, left, right, depth);
            }
        };
        let sides = [left, right].map(|side| self.truth_at(side, depth));
        if sides.iter().flatten().any(|side| side.holds == deciding) || self.are_opposites(left, right) {
            return Truth::because(deciding, Reason::Alternative);
        }
        sides[0].and(sides[1])
    }

    fn call(&self, call: Node<'f>, depth: usize) -> Option<Truth> {
        let (chain, arguments) = (Chain::of(call), call.positional_arguments());
        match (chain.last_name(), &arguments[..]) {
            (name, _) if self.scope.vocabulary.instance_checks.contains(name) => {
                self.meets(Demand::Instance, &arguments)
            }
            (name, [other]) if self.scope.vocabulary.equality_methods.contains(name) => {
                self.compare(Comparison::Equal, call.child(Role::Object)?, *other, depth)
            }
            (_, [left, right])
                if call.first().is_some_and(|callee| self.scope.vocabulary.equalities.contains(callee.text())) =>
            {
                self.compare(Comparison::Equal, *left, *right, depth)
            }
            _ => None,
        }
    }
}
