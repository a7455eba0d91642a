//! Takes assertions apart into claims, so that it does not matter how they are grouped or spelt.

use super::term::{Term, Word};
use crate::body::{Assertion, Scope};
use crate::form::{Chain, Kind, Link, Node};
use crate::language::Demand;
use crate::words::{is_any_of, words};

/// Conditions nested deeper than this are taken whole.
const MAX_DEPTH: usize = 32;

/// How many values pass.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Strictness {
    NearlyAll,
    Many,
    One,
}

/// One thing that must hold of one value.
#[derive(Debug, Clone)]
pub(super) struct Claim {
    /// The sides that are computed. Either side of a comparison may be the one under test.
    pub subjects: Vec<Term>,
    /// The sides that are written out, and a matcher's arguments.
    pub expected: Vec<Term>,
    /// The operator, matcher or function that checks.
    pub verb: String,
    pub demand: Demand,
    /// Not known for a matcher that the vocabulary lacks.
    pub strictness: Option<Strictness>,
    /// How many wildcards, tolerances and alternatives it has.
    pub slack: usize,
}

impl Claim {
    pub fn all_in<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Vec<Claim> {
        let mut splitter = Splitter { scope, site: assertion.node, claims: Vec::new() };
        splitter.assertion(assertion);
        splitter.claims
    }

    /// All that is known of a call to a helper without reading it.
    pub fn about(verb: &str, subjects: Vec<Term>, expected: Vec<Term>) -> Self {
        Self { subjects, expected, verb: verb.to_owned(), demand: Demand::Other, strictness: None, slack: 0 }
    }

    /// A helper's claim as its caller would write it.
    pub fn given(&self, arguments: &[(&str, &Term)]) -> Self {
        let replaced = |terms: &[Term]| terms.iter().map(|term| term.given(arguments)).collect::<Vec<_>>();
        let (values, subjects): (Vec<Term>, Vec<Term>) =
            replaced(&self.subjects).into_iter().partition(|term| term.meant.iter().all(|word| word.is_value));
        Self { subjects, expected: [values, replaced(&self.expected)].concat(), ..self.clone() }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.subjects.iter().chain(&self.expected).flat_map(Term::words)
    }

    pub fn is(&self, other: &Self) -> bool {
        let same = |own: &[Term], other: &[Term]| {
            own.len() == other.len() && own.iter().all(|term| other.iter().any(|other| term.is(other)))
        };
        (self.strictness, self.slack) == (other.strictness, other.slack)
            && (self.strictness.is_some() || self.verb == other.verb)
            && same(&self.subjects, &other.subjects)
            && same(&self.expected, &other.expected)
    }

    pub fn is_looser_than(&self, old: &Self) -> bool {
        let drops_message = self.demand == Demand::Raises
            && self.expected.len() < old.expected.len()
            && self.expected.iter().zip(&old.expected).all(|(own, old)| own.is(old));
        match self.strictness.zip(old.strictness) {
            Some((own, old_strictness)) if own != old_strictness => own < old_strictness,
            _ => self.slack > old.slack || drops_message,
        }
    }
}

struct Splitter<'s, 'f> {
    scope: &'s Scope<'f>,
    site: Node<'f>,
    claims: Vec<Claim>,
}

impl<'f> Splitter<'_, 'f> {
    fn assertion(&mut self, assertion: &Assertion<'f>) {
        let Assertion { name, demand, negated, .. } = *assertion;
        let chain = Chain::of(assertion.node);
        let links = chain.links.iter().position(|link| link.name == name).map_or(&[][..], |at| &chain.links[at..]);
        match (demand, &assertion.operands[..]) {
            (Demand::Truthy | Demand::Falsy, [condition]) => {
                self.condition(*condition, (demand == Demand::Truthy) != negated, 0)
            }
            (Demand::Raises, operands) => {
                let before_code = operands.iter().copied().take_while(|operand| !operand.is(Kind::Function));
                let options = links.iter().take(1).filter_map(|link| link.call).flat_map(Node::arguments);
                let error: Vec<Node<'f>> = before_code.chain(options.filter(|option| option.is(Kind::Pair))).collect();
                self.add(name, demand, negated, Some(Term::named("raises")), &error);
            }
            (Demand::Other, operands) if !links.is_empty() => self.matchers(links, operands.first().copied(), negated),
            (Demand::Verifies, operands) => {
                // Mockito names the method, with its arguments, after the mock.
                let method = links.get(1).filter(|_| self.scope.vocabulary.mock_openers.contains(name));
                let mock = operands.first().map(|mock| Term::of(self.scope, *mock)).unwrap_or_default();
                let mock = mock.followed_by(method.map(|method| Term::named(method.name)).unwrap_or_default());
                let calls = links.iter().filter_map(|link| link.call).flat_map(Node::arguments);
                let given: Vec<Node<'f>> = calls.filter(|given| Some(given) != operands.first()).collect();
                self.add(name, demand, negated, Some(mock), &given);
            }
            (Demand::Fail, _) => self.add(name, demand, negated, Some(Term::named("fails")), &[]),
            (_, operands) => {
                self.comparison(name, demand, negated, operands, 0);
                let is_tolerance = |given: &Node<'f>| given.is(Kind::Number) && !operands.contains(given);
                let has_tolerance = links.first().is_some_and(|link| link.arguments().iter().any(is_tolerance));
                if let Some(claim) = self.claims.last_mut().filter(|claim| has_tolerance && claim.slack == 0) {
                    claim.slack = 1;
                }
            }
        }
    }

    /// One claim for each matcher of `assertThat(a).isNotNull().hasSize(2)` or `get().expect(200).expect('ok')`.
    fn matchers(&mut self, links: &[Link<'f>], first_operand: Option<Node<'f>>, negated: bool) {
        let vocabulary = self.scope.vocabulary;
        let subject = first_operand.filter(|operand| !links[0].arguments().contains(operand));
        for (position, link) in links.iter().enumerate() {
            let demand = vocabulary.demand(link.name);
            let is_filler = [&vocabulary.modifiers, &vocabulary.projections].iter().any(|all| all.contains(link.name));
            match subject {
                _ if position > 0 && (is_filler || link.name == "not") => {}
                Some(subject) => {
                    let subject = Term::of(self.scope, subject);
                    self.add(link.name, demand.unwrap_or(Demand::Other), negated, Some(subject), &link.arguments())
                }
                None if position == 0 || demand.is_some() => {
                    let mut given = link.arguments();
                    given.retain(|given| !given.is(Kind::Name) || !self.scope.gives_context(*given));
                    self.add(link.name, Demand::Other, negated, None, &given)
                }
                None => {}
            }
        }
    }

    fn condition(&mut self, condition: Node<'f>, holds: bool, depth: usize) {
        let (operators, sides): (Vec<Node<'f>>, Vec<Node<'f>>) =
            condition.children().partition(|child| child.is(Kind::Token));
        let is_operation = condition.is(Kind::Binary) && operators.len() + 1 == sides.len();
        let chain = Chain::of(condition);
        let is_equality = words(chain.last_name()).last().is_some_and(|word| is_any_of(word, &["equal", "equals"]));
        match (condition.operator(), holds) {
            _ if depth > MAX_DEPTH => {}
            ("!", _) if sides.len() == 1 => return self.condition(sides[0], !holds, depth + 1),
            ("and" | "&&", true) | ("or" | "||", false) if is_operation => {
                return sides.into_iter().for_each(|side| self.condition(side, holds, depth + 1));
            }
            (verb @ ("and" | "&&" | "or" | "||"), _) if is_operation => {
                let first = self.claims.len();
                sides.into_iter().for_each(|side| self.condition(side, holds, depth + 1));
                let mut either = Claim { strictness: Some(Strictness::Many), ..Claim::about(verb, vec![], vec![]) };
                for alternative in self.claims.drain(first..) {
                    either.subjects.extend(alternative.subjects);
                    either.expected.extend(alternative.expected);
                    either.slack += alternative.slack.max(1);
                }
                return self.claims.push(either);
            }
            (operator, _) if is_operation && demand_of(operator).is_some() => {
                for (operator, pair) in operators.iter().zip(sides.windows(2)) {
                    let (demand, negated) = demand_of(operator.text()).unwrap_or((Demand::Relates, false));
                    self.comparison(operator.text(), demand, negated == holds, pair, depth);
                }
                return;
            }
            _ if is_equality && condition.is(Kind::Call) => {
                let mut sides = condition.positional_arguments();
                let receiver = chain.links.iter().rev().nth(1).map(|link| link.call.unwrap_or(link.node));
                sides.extend(receiver.or(chain.base).filter(|_| sides.len() == 1));
                return self.comparison(chain.last_name(), Demand::Equal, !holds, &sides, depth);
            }
            _ => {}
        }
        self.add("", Demand::Truthy, !holds, None, &[condition]);
    }

    /// `(a, b) == (1, 2)` makes two claims.
    fn comparison(&mut self, verb: &str, demand: Demand, negated: bool, sides: &[Node<'f>], depth: usize) {
        let is_row = |side: &Node<'f>| side.is(Kind::List) && side.first().is_some();
        match sides {
            [left, right]
                if demand == Demand::Equal
                    && !negated
                    && depth <= MAX_DEPTH
                    && sides.iter().all(is_row)
                    && left.children().count() == right.children().count() =>
            {
                for (left, right) in left.children().zip(right.children()) {
                    self.comparison(verb, demand, negated, &[left, right], depth + 1);
                }
            }
            _ => self.add(verb, demand, negated, None, sides),
        }
    }

    /// With a `subject`, all the `sides` are what is expected of it.
    fn add(&mut self, verb: &str, demand: Demand, negated: bool, subject: Option<Term>, sides: &[Node<'f>]) {
        let (scope, evaluator) = (self.scope, self.scope.evaluator(self.site));
        let is_loose = |name: &str| scope.vocabulary.loose.contains(name);
        let is_expected = |side: &Node<'f>| {
            subject.is_some()
                || (sides.len() > 1 && Chain::of(*side).names().any(is_loose))
                || evaluator.is_literal(*side)
                || (sides.len() > 1 && matches!(side.kind(), Kind::Map | Kind::List | Kind::Text))
        };
        let (expected, computed): (Vec<Node<'f>>, Vec<Node<'f>>) = sides.iter().copied().partition(is_expected);
        let terms = |nodes: Vec<Node<'f>>| nodes.into_iter().map(|node| Term::of(scope, node)).collect::<Vec<_>>();
        let (mut subjects, mut expected) = (terms(computed), terms(expected));
        subjects.extend(subject);
        if subjects.is_empty() {
            subjects.push(Term::named(verb));
        }
        // `x is None` and `assertIsNone(x)` say the same, as do `x == True` and `assert x`.
        let is_keyword = |side: &Node<'f>| matches!(side.kind(), Kind::Null | Kind::True | Kind::False);
        if matches!(demand, Demand::Equal | Demand::Same) && sides.iter().any(is_keyword) {
            expected.clear();
        }
        let wildcards =
            expected.iter().flat_map(|term| &term.meant).filter(|word| !word.is_value && is_loose(&word.text));
        let slack = wildcards.count() + usize::from(is_loose(verb));
        let strictness = strictness(verb, demand, negated, sides);
        self.claims.push(Claim { subjects, expected, verb: verb.to_owned(), demand, strictness, slack });
    }
}

/// What an operator demands, and whether it denies that.
fn demand_of(operator: &str) -> Option<(Demand, bool)> {
    Some(match operator {
        "==" | "===" | "is" => (Demand::Equal, false),
        "!=" | "!==" | "is not" => (Demand::Equal, true),
        "<" | "<=" | ">" | ">=" | "in" | "not in" | "instanceof" => (Demand::Relates, false),
        _ => return None,
    })
}

fn strictness(verb: &str, demand: Demand, negated: bool, sides: &[Node<'_>]) -> Option<Strictness> {
    let is_general = |error: &Node<'_>| {
        matches!(error.text().trim_end_matches(".class"), "Exception" | "Error" | "BaseException" | "Throwable")
    };
    let is_boolean = sides.iter().any(|side| matches!(side.kind(), Kind::True | Kind::False));
    Some(match demand {
        Demand::Equal | Demand::Same if is_boolean => Strictness::Many,
        Demand::Equal | Demand::Same | Demand::Null if negated => Strictness::NearlyAll,
        Demand::Differs | Demand::NotNull if !negated => Strictness::NearlyAll,
        Demand::Equal | Demand::Same | Demand::Null | Demand::Differs | Demand::NotNull => Strictness::One,
        Demand::Raises if sides.iter().all(is_general) => Strictness::Many,
        Demand::Raises => Strictness::One,
        Demand::Verifies if !sides.is_empty() || words(verb).any(|word| is_any_of(word, &["with"])) => Strictness::One,
        Demand::Verifies if negated || words(verb).any(|word| is_any_of(word, &["not", "no", "verify"])) => {
            return None;
        }
        Demand::Other | Demand::Matches | Demand::Fail | Demand::Succeed => return None,
        _ => Strictness::Many,
    })
}
