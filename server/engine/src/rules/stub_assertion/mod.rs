mod closed;
mod stubbing;

use utf_model::Severity;

use super::{About, Group, Rule};
use crate::body::{Assertion, Flaw, Scope};
use crate::form::{Chain, Kind, Node, Nodes, Role};
use crate::language::Demand;
use crate::{Finding, Language};
use stubbing::{patch_behind, patches, stub_in};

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
    /// The test's own calls to its stubs, if it runs nothing else.
    only_calls: Vec<Node<'f>>,
}

struct Stub<'f> {
    /// The names that lead to the stubbed call: `carrier`, `quote`.
    path: Vec<&'f str>,
    /// A patch is reached both by what it replaces and by the name that the test gives it.
    other_path: Option<Vec<&'f str>>,
    /// The statement that stubs it.
    node: Node<'f>,
    value: Node<'f>,
    /// With those for later calls, as in `thenReturn(a, b)`.
    answers: Nodes<'f>,
}

impl Stub<'_> {
    fn is_reached_by(&self, path: &[&str]) -> bool {
        [&self.path]
            .into_iter()
            .chain(&self.other_path)
            .any(|stubbed| stubbed == path || (path.len() > 1 && stubbed.ends_with(path)))
    }
}

fn flaw(assertion: &Assertion<'_>) -> Flaw {
    let place = assertion.operands.first().filter(|_| assertion.guarded).unwrap_or(&assertion.node);
    let message = "this check cannot fail: it is about the test's own mock, with no code under test between";
    Finding::new(Rule::StubAssertion, place.span(), message).into()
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
        let runs_what_it_is_given = |assertion: &&Assertion<'f>| {
            assertion.demand == Demand::Raises
                || vocabulary.waits.contains(assertion.name)
                || vocabulary.bare_waits.contains(assertion.name)
        };
        let uses = assertions.iter().filter(|assertion| !runs_what_it_is_given(assertion)).flat_map(|assertion| {
            [Some(assertion.node), assertion.operands.first().copied().filter(|_| assertion.guarded)]
        });
        let own_uses = if relevant.is_empty() && stubs.is_empty() {
            Vec::new()
        } else {
            uses.flatten().chain(stubs.iter().map(|stub| stub.node)).collect()
        };
        let mut found = Self { stubs, own_uses, only_calls: Vec::new() };
        found.only_calls = found.calls_if_closed(scope, assertions).unwrap_or_default();
        found
    }

    pub fn check(&self, scope: &Scope<'f>, assertion: &Assertion<'f>) -> Option<Flaw> {
        if closed::verifies_own_call(scope, assertion) && !scope.tests_the_library(assertion.name) {
            return Some(flaw(assertion));
        }
        if self.own_uses.is_empty() || scope.tests_the_library(assertion.name) {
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
        if self.is_closed_over(scope, assertion, &values) {
            return Some(flaw(assertion));
        }
        if !(assertion.is_about_operands() || assertion.demand == Demand::Verifies) {
            return None;
        }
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
        (!values.is_empty() && values.iter().all(is_own)).then(|| flaw(assertion))
    }

    /// The stub whose answer `value` is.
    fn answering(&self, scope: &Scope<'f>, value: Node<'f>) -> Option<&Stub<'f>> {
        let chain = Chain::of(self.call_behind(scope, value)?);
        let called = chain.links.iter().rposition(|link| link.call.is_some()).filter(|_| chain.base.is_none())?;
        let root = chain.links[0].node;
        if scope.locals().declares(root.text()) && scope.locals().settled(root).is_none() {
            return None;
        }
        let path: Vec<&str> = chain.names().take(called + 1).collect();
        let stub = self.stubs.iter().rfind(|stub| stub.node.id < chain.node.id && stub.is_reached_by(&path))?;
        let is_fixed = |argument: &Node<'f>| !runs_code(scope, *argument) || stub.node.text().contains(argument.text());
        chain.links.iter().all(|link| link.arguments().iter().all(is_fixed)).then_some(stub)
    }

    /// The call whose answer `value` is, or is a part of: `answer["id"]` or `len(answer.rows)`, after `answer = stub()`.
    fn call_behind(&self, scope: &Scope<'f>, value: Node<'f>) -> Option<Node<'f>> {
        let mut part = scope.locals().value_of(value).unwrap_or(value).without_await();
        loop {
            part = match part.kind() {
                Kind::Member | Kind::Index => part.first()?.without_await(),
                Kind::Call => match scope.evaluator(part).measured(part) {
                    Some(items)
                        if items.is(Kind::Name)
                            && !self.stubs.iter().any(|stub| stub.path.first() == Some(&items.text())) =>
                    {
                        items
                    }
                    _ => return Some(part),
                },
                _ => {
                    let is_untouched = scope.locals().settled(part)?.reads.iter().all(|read| self.is_own_use(*read));
                    scope.locals().value_of(part).filter(|given| is_untouched && given.id < part.id)?.without_await()
                }
            };
        }
    }

    /// Whether a local is a patch that the test calls itself, while it calls nothing else.
    fn is_idle_patch(&self, scope: &Scope<'f>, name: Node<'f>) -> bool {
        let is_own = |chain: &Chain<'f>| patches(scope, chain) || self.own_uses.contains(&chain.node);
        let calls =
            scope.root.subtree().filter(|node| matches!(node.kind(), Kind::Call | Kind::New) && Chain::is_whole(*node));
        let mut others = calls.map(Chain::of).filter(|chain| !is_own(chain)).peekable();
        // A spy without a value calls the real thing.
        scope.language() == Language::Python
            && patch_behind(scope, name).is_some_and(|patch| {
                !patch
                    .arguments()
                    .iter()
                    .filter_map(|given| given.entry())
                    .any(|(key, _)| scope.vocabulary.real_code_options.contains(key))
            })
            && others.peek().is_some()
            && others.all(|chain| chain.root() == Some(name.text()))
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
                read.path_to(scope.root).any(|(given, call)| given.is(Kind::Arguments) && !is_own_call(call));
            // A mock that is a class of the project's may inherit real methods.
            let method = read
                .parent()
                .filter(|member| member.is(Kind::Member) && scope.language() == Language::Cpp)
                .and_then(Node::last);
            let is_mocked = |method: Node<'f>| {
                self.own_uses.iter().any(|own| {
                    scope.vocabulary.stubbers.contains(Chain::of(*own).root().unwrap_or_default())
                        && own.subtree().any(|part| part.text() == method.text())
                })
            };
            scope.nested_function_of(*read).is_none()
                && method.is_none_or(is_mocked)
                && (is_set || is_driven || (self.is_own_use(*read) && !is_argument_of_code))
        };
        (is_blank_mock(scope, name) || self.is_idle_patch(scope, name))
            && scope.locals().settled(name).is_some_and(|local| local.reads.iter().all(stays_in_test))
    }

    fn is_own_use(&self, node: Node<'f>) -> bool {
        // As the answer of another stub, a value may reach any code.
        self.own_uses.iter().any(|own| own.holds(node))
            && !self.stubs.iter().flat_map(|stub| &stub.answers).any(|answer| answer.holds(node))
    }
}

/// Whether a local is a mock with no real code behind it.
fn is_blank_mock<'f>(scope: &Scope<'f>, name: Node<'f>) -> bool {
    let Some(maker) = scope.locals().value_of(name).map(Chain::of) else {
        let declared = scope.locals().settled(name).and_then(|local| local.source()?.child(Role::Type));
        return declared.is_some_and(|kind| kind.text().contains("Mock"));
    };
    let vocabulary = scope.vocabulary;
    let mut calls = maker.links.iter().filter(|link| link.call.is_some());
    let Some(made) = calls.next().filter(|link| vocabulary.mocks.contains(link.name)).and_then(|link| link.call) else {
        return false;
    };
    // `owner.part = part = Mock()` hands it on at once.
    let is_shared = maker.node.ancestors().take(2).all(|outer| outer.binding().is_some());
    if is_shared
        || !calls
            .all(|link| vocabulary.stub_values.contains(link.name) || vocabulary.stub_conditions.contains(link.name))
    {
        return false;
    }
    let given = made.arguments();
    let is_inert = |argument: &Node<'f>| match argument.entry() {
        Some((key, value)) => !scope.vocabulary.real_code_options.contains(key) && !runs_code(scope, value),
        // Mockito takes the class to imitate, while Jest and Sinon take code to run.
        None => scope.language() == Language::Java && given.len() == 1,
    };
    // A script's own `fn()` or `spy()` makes no mock.
    let is_library = |root: &str| {
        scope.vocabulary.patcher_owners.contains(root)
            || scope.file.found.import_of(root).is_some_and(|import| scope.vocabulary.is_framework(&import.module))
    };
    (!scope.language().is_script() || maker.root().is_some_and(is_library)) && given.iter().all(is_inert)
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
