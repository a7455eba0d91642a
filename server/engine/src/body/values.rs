//! What can be known of an expression without running the code under test.

use super::Scope;
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};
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
            Demand::Equal => compare("=="),
            Demand::Same => compare("is"),
            Demand::Differs => compare("!="),
            Demand::AtLeast => compare(">="),
            Demand::AtMost => compare("<="),
            Demand::Above => compare(">"),
            Demand::Below => compare("<"),
            Demand::Null => self.is_null(subject),
            Demand::NotNull => self.is_null(subject).map(Truth::inverted),
            Demand::NotNegative => Truth::because(true, Reason::Length).filter(|_| self.is_length(subject)),
            Demand::Instance => Truth::because(true, Reason::NewObject)
                .filter(|_| operands.get(1).is_some_and(|class| class.text() == "object")),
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
            Kind::Text => Truth::because(true, Reason::Text).filter(|_| !node.unquoted().starts_with(['{', '$'])),
            Kind::List | Kind::Map if is_script => Truth::because(true, Reason::Container),
            Kind::List | Kind::Map if node.children().all(|item| !item.text().starts_with('*')) => {
                Truth::because(node.first().is_some(), Reason::Container)
            }
            Kind::Generator => Truth::because(true, Reason::Container),
            Kind::Function => Truth::because(true, Reason::Function),
            Kind::New if is_script => Truth::because(true, Reason::NewObject),
            Kind::Not | Kind::Unary if node.operator() == "!" => {
                self.truth_at(node.last()?, depth + 1).map(Truth::inverted)
            }
            Kind::Binary => self.operation(node, depth + 1),
            Kind::Call => self.call(node, depth + 1),
            _ => None,
        }
    }

    fn operation(&self, node: Node<'f>, depth: usize) -> Option<Truth> {
        let (left, right) = node.sides()?;
        let deciding = match node.operator() {
            "or" | "||" => true,
            "and" | "&&" => false,
            operator => return self.compare(operator, left, right, depth),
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
            ("isinstance", _) => self.meets(Demand::Instance, &arguments),
            (_, [left, right])
                if call.first().is_some_and(|callee| self.scope.vocabulary.equalities.contains(callee.text())) =>
            {
                self.compare("==", *left, *right, depth)
            }
            _ => None,
        }
    }

    fn compare(&self, operator: &str, left: Node<'f>, right: Node<'f>, depth: usize) -> Option<Truth> {
        let (wants_equal, ordering) = match operator {
            "==" | "===" | "is" => (true, None),
            "!=" | "!==" | "is not" => (false, None),
            ">=" => (true, Some(std::cmp::Ordering::Greater)),
            "<=" => (true, Some(std::cmp::Ordering::Less)),
            ">" => (false, Some(std::cmp::Ordering::Greater)),
            "<" => (false, Some(std::cmp::Ordering::Less)),
            _ => return None,
        };
        let verdict = |actual: std::cmp::Ordering| match ordering {
            _ if actual.is_eq() => wants_equal,
            Some(wanted) => wanted == actual,
            None => !wants_equal,
        };
        if let (Some(left), Some(right)) = (self.number(left), self.number(right)) {
            return Truth::because(verdict(left.partial_cmp(&right)?), Reason::Literal);
        }
        if let Some(reason) = self.sameness(left, right) {
            // Reading an attribute twice is how a cache is tested.
            let tests_a_cache = operator.starts_with("is") && reason == Reason::Itself { through_member: true };
            return Truth::because(wants_equal, reason).filter(|_| !tests_a_cache);
        }
        for (value, other, flipped) in [(left, right, false), (right, left, true)] {
            let greater = if flipped { std::cmp::Ordering::Less } else { std::cmp::Ordering::Greater };
            if let Some(bound) = self.number(other).filter(|bound| *bound <= 0.0 && self.is_length(value)) {
                let is_decided = bound < 0.0 || verdict(greater) == wants_equal;
                return Truth::because(verdict(greater), Reason::Length).filter(|_| is_decided);
            }
            let other = self.resolve(other);
            let known = match other.kind() {
                _ if ordering.is_some() => None,
                Kind::Null => self.is_null(value),
                Kind::True | Kind::False
                    if matches!(self.resolve(value).kind(), Kind::Binary | Kind::Not | Kind::True | Kind::False) =>
                {
                    self.truth_at(value, depth + 1)
                        .filter(|truth| truth.reason != Reason::Alternative || ends_in_true(value))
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
        let is_read =
            |part: Node<'f>| matches!(part.kind(), Kind::Name | Kind::Member | Kind::Index | Kind::Number | Kind::Text);
        if left.text() != right.text() || !left.subtree().all(is_read) {
            return None;
        }
        let through_member = left.first().is_some();
        Some(if self.is_literal(left) { Reason::Literal } else { Reason::Itself { through_member } })
    }

    /// `x or not x`, and `x is None or x is not None`.
    fn are_opposites(&self, left: Node<'f>, right: Node<'f>) -> bool {
        const OPPOSITES: [[&str; 2]; 5] = [["==", "!="], ["===", "!=="], ["is", "is not"], ["<", ">="], [">", "<="]];
        let is_same = |a: Node<'f>, b: Node<'f>| a.text() == b.text() && !a.subtree().any(|part| part.is(Kind::Call));
        [(left, right), (right, left)].into_iter().any(|(a, b)| match (a.sides(), b.sides()) {
            (Some(ours), Some(theirs)) => {
                OPPOSITES.contains(&[a.operator(), b.operator()])
                    && is_same(ours.0, theirs.0)
                    && is_same(ours.1, theirs.1)
            }
            _ => b.operator() == "!" && b.last().is_some_and(|negated| is_same(a, negated)),
        })
    }

    fn is_null(&self, node: Node<'f>) -> Option<Truth> {
        let value = self.bound_value(node);
        let is_new = match value.kind() {
            Kind::New => self.scope.language() != Language::Go,
            Kind::Unary => value.operator() == "&" && value.last().is_some_and(|pointee| pointee.is(Kind::New)),
            Kind::Call => match (self.scope.language(), Chain::of(value).last_name()) {
                // By convention only a class is named like `Cart`. In `ET.XML(...)` or `pd.Timestamp(...)` it may be less plain.
                (Language::Python, name) => {
                    value.first().is_some_and(|callee| callee.is(Kind::Name))
                        && name.starts_with(char::is_uppercase)
                        && name.contains(char::is_lowercase)
                }
                (Language::Cpp, name) => matches!(name, "make_unique" | "make_shared"),
                (Language::Go, name) => name == "new",
                _ => false,
            },
            _ => false,
        };
        if is_new {
            return Truth::because(false, Reason::NewObject);
        }
        let value = self.resolve(node);
        let is_something =
            matches!(value.kind(), Kind::Text | Kind::Number | Kind::True | Kind::False | Kind::List | Kind::Map);
        Truth::because(value.is(Kind::Null), Reason::Literal).filter(|_| is_something || value.is(Kind::Null))
    }

    fn is_length(&self, node: Node<'f>) -> bool {
        let value = self.bound_value(node);
        let chain = Chain::of(value);
        let is_measure = chain.links.last().is_some_and(|link| {
            let is_function = chain.links.len() == 1 && chain.base.is_none();
            self.scope.vocabulary.lengths.contains(link.name) && link.arguments().len() == usize::from(is_function)
        });
        is_measure && matches!(value.kind(), Kind::Call | Kind::Member)
    }

    fn number(&self, node: Node<'f>) -> Option<f64> {
        let mut node = self.resolve(node);
        let negative = node.is(Kind::Unary) && node.operator() == "-";
        if negative {
            node = node.last()?;
        }
        let digits = node.text().trim_end_matches(['u', 'U', 'l', 'L', 'n']).replace(['_', '\''], "");
        // Longer numbers lose digits as a float.
        let number: f64 = digits.parse().ok().filter(|_| node.is(Kind::Number) && digits.len() <= 15)?;
        Some(if negative { -number } else { number })
    }

    /// Whether an expression is made of literals alone.
    pub fn is_literal(&self, node: Node<'f>) -> bool {
        self.resolve(node).subtree().all(|part| match part.kind() {
            Kind::Name if !part.is_mention() => part.parent_is(Kind::Pair) && self.scope.language().is_script(),
            Kind::Name => self.resolve(part).subtree().all(is_literal_part),
            _ => is_literal_part(part),
        })
    }

    /// What a local was given, however the object has been used since.
    pub fn bound_value(&self, node: Node<'f>) -> Node<'f> {
        let keeps_value = |name: Node<'f>| !self.scope.vocabulary.values_have_addresses || self.is_read_only_here(name);
        let value = node.is(Kind::Name).then(|| self.scope.locals().value_of(node)).flatten();
        value.filter(|_| keeps_value(node)).unwrap_or(node)
    }

    /// What a local was given, if nothing can have changed it since. Otherwise the node itself.
    pub fn resolve(&self, node: Node<'f>) -> Node<'f> {
        let value = self.bound_value(node);
        let is_immutable =
            value.subtree().all(|part| !matches!(part.kind(), Kind::List | Kind::Map) || part.text().starts_with('('));
        if value != node && self.has_plain_type(node) && (is_immutable || self.is_read_only_here(node)) {
            value
        } else {
            node
        }
    }

    fn is_read_only_here(&self, name: Node<'f>) -> bool {
        let is_report = |read: &Node<'f>| {
            let guard = self.site.parent().filter(|_| self.site.role() == Role::Condition);
            guard.is_some_and(|choice| choice.holds(*read))
        };
        let local = self.scope.locals().settled(name);
        local.is_some_and(|local| local.reads.iter().all(|read| self.site.holds(*read) || is_report(read)))
    }

    /// In C++, `Money price = 5` runs a constructor.
    fn has_plain_type(&self, name: Node<'f>) -> bool {
        const PLAIN: [&str; 9] = ["auto", "bool", "int", "long", "unsigned", "double", "float", "size_t", "char"];
        let declared = || self.scope.locals().settled(name)?.source()?.parent()?.child(Role::Type);
        self.scope.language() != Language::Cpp || declared().is_some_and(|kind| PLAIN.contains(&kind.text()))
    }

    /// `expected` after `expected = result`. Where assignment copies, the copy is itself under test.
    fn unalias(&self, node: Node<'f>) -> Node<'f> {
        let is_settled_name = |value: &Node<'f>| value.is(Kind::Name) && self.scope.locals().settled(*value).is_some();
        Some(self.bound_value(node))
            .filter(|value| {
                *value != node
                    && is_settled_name(value)
                    && self.scope.language() != Language::Cpp
                    && self.scope.language() != Language::Go
            })
            .unwrap_or(node)
    }
}

/// `x or 1` is truthy, but only `x or True` can be taken for `True`.
fn ends_in_true(node: Node<'_>) -> bool {
    node.sides().is_some_and(|(_, right)| right.is(Kind::True))
}

fn is_literal_part(part: Node<'_>) -> bool {
    match part.kind() {
        Kind::Unary => !matches!(part.operator(), "&" | "*" | "<-"),
        Kind::Text => part.first().is_none(),
        kind => matches!(
            kind,
            Kind::Number
                | Kind::True
                | Kind::False
                | Kind::Null
                | Kind::List
                | Kind::Map
                | Kind::Pair
                | Kind::Binary
                | Kind::Not
                | Kind::Token
                | Kind::Concatenation
        ),
    }
}
