use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Assertion, Flaw, Scope};
use crate::form::{Chain, Kind, Link, Node, Role};
use crate::language::Demand;
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "stub-assertion",
    group: Group::Hollow,
    severity: Severity::Error,
    blocks: true,
    summary: "An assertion is about the test's own stub.",
    reason: "The test tells a mock what to return and then checks that it does, with no code under test between. \
        It blocks only if the test has no other assertion that can fail.",
    file: "test_cart.py",
    bad: r#"def test_shipping():
    carrier = Mock()
    carrier.quote.return_value = 495
    assert carrier.quote("DE") == 495
"#,
    good: "\
def test_shipping():
    carrier = Mock()
    carrier.quote.return_value = 495
    assert checkout(Cart(), carrier).shipping == 495
",
};

/// The calls whose answers one body has fixed.
pub(crate) struct Stubs<'f> {
    stubs: Vec<Stub<'f>>,
    /// The assertions and stubbing calls, in which naming a mock does not hand it to any code.
    own_uses: Vec<Node<'f>>,
}

struct Stub<'f> {
    /// The names that lead to the stubbed call: `carrier`, `quote`.
    path: Vec<&'f str>,
    /// The statement that stubs it.
    node: Node<'f>,
    value: Node<'f>,
}

impl<'f> Stubs<'f> {
    pub fn find(scope: &Scope<'f>, chains: &[Chain<'f>], assertions: &[Assertion<'f>]) -> Self {
        let vocabulary = scope.vocabulary;
        let is_relevant = |name: &str| {
            vocabulary.stub_values.contains(name)
                || vocabulary.mocks.contains(name)
                || vocabulary.patchers.contains(name)
        };
        let relevant: Vec<&Chain<'f>> = chains.iter().filter(|chain| chain.names().any(is_relevant)).collect();
        // gMock stubs and expects in one call.
        let expectations = assertions
            .iter()
            .filter(|assertion| vocabulary.stubbers.contains(assertion.name))
            .map(|expectation| Chain::of(expectation.node));
        let mut stubs: Vec<Stub<'f>> = expectations.filter_map(|chain| stub_in(scope, &chain)).collect();
        stubs.extend(relevant.iter().filter_map(|chain| stub_in(scope, chain)));
        let uses = assertions.iter().flat_map(|assertion| {
            [Some(assertion.node), assertion.operands.first().copied().filter(|_| assertion.guarded)]
        });
        let own_uses = if relevant.is_empty() && stubs.is_empty() {
            Vec::new()
        } else {
            uses.flatten().chain(stubs.iter().map(|stub| stub.node)).collect()
        };
        Self { stubs, own_uses }
    }

    pub fn check(&self, scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Flaw> {
        if self.own_uses.is_empty()
            || !(assertion.is_about_operands() || assertion.demand == Demand::Verifies)
            || scope.tests_the_library(assertion.name)
        {
            return None;
        }
        let evaluator = scope.evaluator(assertion.node);
        let is_operation = |node: Node<'f>| matches!(node.kind(), Kind::Binary | Kind::Not | Kind::Unary);
        let parts = assertion.operands.iter().flat_map(|operand| {
            operand.subtree_until(move |node| !is_operation(node)).take(if is_operation(*operand) {
                usize::MAX
            } else {
                1
            })
        });
        let values: Vec<Node<'f>> = parts
            .filter(|part| !is_operation(*part) && !part.is(Kind::Token) && !evaluator.is_literal(*part))
            .collect();
        let answered: Vec<&Stub<'f>> = values.iter().filter_map(|value| self.answering(scope, *value)).collect();
        let is_given = |value: Node<'f>| {
            answered.iter().any(|stub| stub.value.subtree().any(|given| given.text() == value.text()))
        };
        let is_answer = |value: Node<'f>| {
            // A stub that hands on what real code computed is worth checking against something else.
            self.answering(scope, value)
                .is_some_and(|stub| !runs_code(scope, stub.value) || values.iter().any(|other| is_given(*other)))
        };
        let is_own = |value: &Node<'f>| is_answer(*value) || is_given(*value) || self.is_idle_mock(scope, *value);
        let place = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
        let message = "this check cannot fail: it is about the test's own mock, with no code under test between";
        (!values.is_empty() && values.iter().all(is_own))
            .then(|| Finding::new(Rule::StubAssertion, place.span(), message).into())
    }

    /// The stub whose answer `value` is.
    fn answering(&self, scope: &Scope<'f>, value: Node<'f>) -> Option<&Stub<'f>> {
        let mut chain = Chain::of(scope.locals().value_of(value).unwrap_or(value).without_await());
        // `answer.name`, after `answer = stub()`.
        if !chain.has_call() {
            let root = chain.links.first()?.node;
            let is_untouched = scope.locals().settled(root)?.reads.iter().all(|read| self.is_own_use(*read));
            chain = Chain::of(scope.locals().value_of(root).filter(|_| is_untouched)?.without_await());
        }
        let called = chain.links.iter().rposition(|link| link.call.is_some()).filter(|_| chain.base.is_none())?;
        let path: Vec<&str> = chain.names().take(called + 1).collect();
        let stub = self.stubs.iter().rfind(|stub| {
            stub.node.id < chain.node.id && (stub.path == path || (path.len() > 1 && stub.path.ends_with(&path)))
        })?;
        let is_fixed = |argument: &Node<'f>| !runs_code(scope, *argument) || stub.node.text().contains(argument.text());
        chain.links.iter().all(|link| link.arguments().iter().all(is_fixed)).then_some(stub)
    }

    /// Whether `value` comes from a mock that the test made, and never handed to anything.
    fn is_idle_mock(&self, scope: &Scope<'f>, value: Node<'f>) -> bool {
        let Some(name) = Chain::of(value).links.first().map(|root| root.node) else { return false };
        let is_own_call = |call: Node<'f>| {
            self.own_uses.iter().any(|own| Chain::of(*own).links.iter().any(|link| link.call == Some(call)))
        };
        let stays_in_test = |read: &Node<'f>| {
            let whole = read
                .ancestors()
                .take_while(|outer| matches!(outer.kind(), Kind::Member | Kind::Call))
                .last()
                .unwrap_or(*read);
            let is_set = whole
                .parent()
                .and_then(Node::binding)
                .is_some_and(|(target, value)| target == whole && scope.evaluator(whole).is_literal(value));
            let is_driven = whole.is_dropped()
                && Chain::of(whole)
                    .links
                    .iter()
                    .flat_map(|link| link.arguments())
                    .all(|given| scope.evaluator(whole).is_literal(given));
            let is_argument_of_code =
                whole.ancestors().nth(1).is_some_and(|call| call.is(Kind::Call) && !is_own_call(call));
            scope.nested_function_of(*read).is_none()
                && (is_set || is_driven || (self.is_own_use(*read) && !is_argument_of_code))
        };
        is_blank_mock(scope, name)
            && scope.locals().settled(name).is_some_and(|local| local.reads.iter().all(stays_in_test))
    }

    fn is_own_use(&self, node: Node<'f>) -> bool {
        // As the answer of another stub, a value may reach any code.
        self.own_uses.iter().any(|own| own.holds(node)) && !self.stubs.iter().any(|stub| stub.value.holds(node))
    }
}

/// Whether a local is a mock with no real code behind it.
fn is_blank_mock<'f>(scope: &Scope<'f>, name: Node<'f>) -> bool {
    let Some(maker) = scope.locals().value_of(name).map(Chain::of) else {
        let declared = scope.locals().settled(name).and_then(|local| local.source()?.child(Role::Type));
        return declared.is_some_and(|kind| kind.text().contains("Mock"));
    };
    let Some(given) = maker
        .links
        .iter()
        .find(|link| scope.vocabulary.mocks.contains(link.name))
        .and_then(|link| link.call)
        .map(Node::arguments)
    else {
        return false;
    };
    let is_inert = |argument: &Node<'f>| match argument.entry() {
        Some((key, value)) => key != "wraps" && key != "side_effect" && !runs_code(scope, value),
        // Mockito takes the class to imitate, while Jest and Sinon take code to run.
        None => scope.language() == Language::Java && given.len() == 1,
    };
    given.iter().all(is_inert)
}

/// Whether working out `value` calls anything but a constructor.
fn runs_code<'f>(scope: &Scope<'f>, value: Node<'f>) -> bool {
    let is_call = |part: Node<'f>| part.is(Kind::Call) && !Chain::of(part).last_name().starts_with(char::is_uppercase);
    let is_go_call = |part: Node<'f>| part.is(Kind::Call) && scope.language() == Language::Go;
    value
        .subtree()
        .flat_map(|part| scope.locals().value_of(part).unwrap_or(part).subtree())
        .any(|part| is_call(part) || is_go_call(part))
}

fn stub_in<'f>(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Stub<'f>> {
    let vocabulary = scope.vocabulary;
    let names_of = |node: Node<'f>| Chain::of(node).names().collect::<Vec<_>>();
    let names_before = |end: usize| {
        chain
            .names()
            .take(end)
            .filter(|name| *name != "withArgs" && !vocabulary.stub_values.contains(*name))
            .collect::<Vec<_>>()
    };
    let position =
        |names: &rustc_hash::FxHashSet<String>| chain.links.iter().position(|link| names.contains(link.name));
    let maker = position(&vocabulary.patchers)
        .or(position(&vocabulary.mocks))
        .and_then(|at| chain.links[at..].iter().find(|link| link.call.is_some()));

    let giver = position(&vocabulary.stub_values);
    let value = match giver.map(|at| chain.links[at]) {
        Some(Link { call: Some(call), name, .. }) => {
            let given = *call.arguments().first()?;
            // An implementation that is not written out may be the real one.
            Some(given).filter(|_| !name.contains("Implementation") || given.is(Kind::Function))?
        }
        Some(_) => chain.node.parent()?.binding().filter(|(target, _)| *target == chain.node)?.1,
        None => {
            let given = maker?.call?.arguments();
            let by_keyword = given
                .iter()
                .filter_map(|argument| argument.entry())
                .find(|(key, _)| vocabulary.stub_values.contains(*key));
            by_keyword.map(|(_, value)| value).or(given.first().copied().filter(|only| only.is(Kind::Function)))?
        }
    };

    let path = match (position(&vocabulary.stubbers), maker) {
        (Some(at), _) => match chain.links[at].arguments()[..] {
            [method, ..] if method.is(Kind::Text) => [names_before(at), vec![method.unquoted()]].concat(),
            [mock, method] => [names_of(mock), names_of(method)].concat(),
            [mock] if giver < Some(at) => [names_of(mock), vec![chain.links.get(at + 1)?.name]].concat(),
            [call] => names_of(call),
            _ => return None,
        },
        (None, Some(maker)) => match maker.arguments()[..] {
            [owner, member, ..] if member.is(Kind::Text) => [names_of(owner), vec![member.unquoted()]].concat(),
            [dotted, ..] if dotted.is(Kind::Text) && dotted.unquoted().contains('.') => {
                dotted.unquoted().split('.').collect()
            }
            _ => holder_of(chain.node)?,
        },
        (None, None) => match chain.links.iter().find(|link| link.name == "mocked") {
            Some(wrapper) => names_of(*wrapper.arguments().first()?),
            None => names_before(giver?),
        },
    };
    let node = chain.node.parent().filter(|outer| outer.binding().is_some()).unwrap_or(chain.node);
    Some(Stub { path, node, value })
}

/// The names by which a value is reached: `repo`, `find` for the one in `repo = { find: value }`.
fn holder_of(value: Node<'_>) -> Option<Vec<&str>> {
    let holder = value.parent().filter(|_| value.role() == Role::Value)?;
    match holder.entry() {
        Some((key, _)) => Some([holder_of(holder.parent()?)?, vec![key]].concat()),
        None => Some(Chain::of(holder.binding()?.0).names().collect()),
    }
}
