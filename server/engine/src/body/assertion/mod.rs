//! Recognises the assertions of every library from the vocabulary, and gives them one shape.

mod behaviour;
mod direct;
mod fluent;
mod made_up;
mod reader;
mod waits;

use smallvec::smallvec;

use super::Scope;
use crate::Language;
use crate::form::{Chain, Kind, Link, Node, Nodes, Role};
use crate::language::Demand;
use crate::words::{is_any_of, words};
use made_up::made_up;
use reader::Reader;

#[derive(Clone)]
pub(crate) struct Assertion<'f> {
    pub node: Node<'f>,
    /// The function, matcher or keyword that checks.
    pub name: &'f str,
    pub demand: Demand,
    pub negated: bool,
    /// The values that `demand` is about. For a mock's own assertion, the mock.
    pub operands: Nodes<'f>,
    /// The name that the assertion is called on, such as `softly` or `pytest`.
    pub receiver: Option<&'f str>,
    /// It is a plain failure, and `operands` holds the condition that leads to it.
    pub guarded: bool,
    /// It returns a promise.
    pub is_async: bool,
    pub gap: Option<Gap<'f>>,
}

/// How an assertion is unfinished.
#[derive(Clone, Copy)]
pub(crate) enum Gap<'f> {
    NoMatcher,
    NotCalled,
    /// It expects an exception, but is given no code to raise one.
    NothingToRun,
    /// A mock accepts any name, so this one checks nothing. `meant` is the real assertion that it resembles.
    MadeUp {
        link: Link<'f>,
        meant: Option<&'static str>,
    },
}

impl<'f> Assertion<'f> {
    fn new(node: Node<'f>, name: &'f str, demand: Demand, operands: Nodes<'f>) -> Self {
        Self {
            node,
            name,
            demand,
            negated: false,
            operands,
            receiver: None,
            guarded: false,
            is_async: false,
            gap: None,
        }
    }

    /// An assertion that the language has as syntax.
    pub fn in_statement(scope: &Scope<'f>, node: Node<'f>) -> Option<Self> {
        let other = |name| Some(Self::new(node, name, Demand::Other, Nodes::new()));
        match node.kind() {
            // `assert mock.called_once()` is reported for the call inside.
            Kind::Assert if node.first().is_some_and(|claim| made_up(scope, &Chain::of(claim)).is_some()) => None,
            Kind::Assert => {
                Some(Self::new(node, "assert", Demand::Truthy, node.first().into_iter().collect()).or_fail())
            }
            Kind::Throw if !is_rethrow(scope, node) && !crate::marks::raises_skip(scope, node) => {
                Some(Self::new(node, "throw", Demand::Fail, Nodes::new()).with_guard(scope))
            }
            Kind::TypeCheck => other("type check"),
            Kind::TypeAlias if words(node.text()).any(|word| is_any_of(word, &["expect", "assert"])) => {
                other("type check")
            }
            Kind::Decorator | Kind::Pair => {
                let (key, value) = node.entry()?;
                let expects = scope.vocabulary.expecting_options.contains(key)
                    && node.ancestors().take(3).any(|outer| outer.is(Kind::Decorator));
                expects.then(|| Self::new(node, key, Demand::Raises, smallvec![value]))
            }
            Kind::Function if Some(node) == scope.function && scope.language() == Language::TypeScript => {
                let (file, marker) = (scope.file, scope.vocabulary.expecting_comment.as_deref()?);
                let mut comments = file.form.comments_in(node.span()).iter();
                let is_only_compiled =
                    scope.vocabulary.type_test_files.iter().any(|part| file.file_name.contains(part))
                        && node.child(Role::Body).and_then(Node::first).is_some();
                (is_only_compiled || comments.any(|comment| file.form.text[comment.range()].contains(marker)))
                    .then(|| other("type check"))?
            }
            _ => None,
        }
    }

    pub fn in_chain(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Self> {
        let reader = Reader::new(scope, chain);
        let mut assertion = reader
            .misparsed_type_check()
            .or_else(|| reader.fluent())
            .or_else(|| reader.direct())
            .or_else(|| made_up(scope, chain))
            .or_else(|| reader.by_behaviour())
            .or_else(|| reader.handed_on())?;
        assertion.receiver = reader.library.or(reader.names.first().copied().filter(|_| reader.names.len() > 1));
        assertion.is_async = reader.returns_promise();
        Some(assertion.or_fail().with_guard(scope))
    }

    /// `assert False` and `assertTrue(false)` are ways to write `fail()`.
    fn or_fail(self) -> Self {
        let never = |operand: &Node<'f>| operand.is(Kind::False) || operand.text() == "0";
        let always_fails = self.demand == Demand::Truthy && !self.negated && self.operands.first().is_some_and(never);
        if always_fails { Self { demand: Demand::Fail, operands: Nodes::new(), ..self } } else { self }
    }

    /// `if a != b { fail() }` asserts that `a != b` is false.
    fn with_guard(self, scope: &Scope<'f>) -> Self {
        if self.demand != Demand::Fail {
            return self;
        }
        let is_wrapper =
            |node: Node<'f>| matches!(node.kind(), Kind::Statement | Kind::Block | Kind::Binary | Kind::Return);
        let Some((branch, choice)) = self.node.path_to(scope.root).find(|(_, outer)| !is_wrapper(*outer)) else {
            return self;
        };
        match choice.child(Role::Condition).filter(|_| choice.is(Kind::If) && branch.role() == Role::Then) {
            Some(condition) => Self { demand: Demand::Falsy, operands: smallvec![condition], guarded: true, ..self },
            None => self,
        }
    }

    /// Whether TypeScript's compiler makes the check, so that it need never run.
    pub fn is_of_types(&self) -> bool {
        let (language, chain) = (self.node.language(), Chain::of(self.node));
        language == Language::TypeScript
            && (self.name == "type check" || chain.names().any(|name| language.vocabulary().type_checks.contains(name)))
    }

    /// Whether the outcome depends on the operands alone.
    pub fn is_about_operands(&self) -> bool {
        let needed = match self.demand {
            Demand::Truthy | Demand::Falsy | Demand::Null | Demand::NotNull | Demand::NotNegative => 1,
            Demand::Raises | Demand::Fail | Demand::Succeed | Demand::Matches | Demand::Verifies | Demand::Other => {
                return false;
            }
            _ => 2,
        };
        self.operands.len() >= needed
    }

    /// A `raise` or `throw` of something that is not an assertion error. In a helper, that may be mere validation.
    pub fn is_plain_throw(&self) -> bool {
        let vocabulary = self.node.language().vocabulary();
        let is_assertion_error = || {
            let thrown = self.node.first().map(Chain::of);
            thrown.is_some_and(|thrown| {
                thrown
                    .names()
                    .flat_map(words)
                    .any(|word| is_any_of(word, &["assert", "assertion", "fail", "failure", "failed"]))
            })
        };
        vocabulary.panics.contains(self.name) || (self.node.is(Kind::Throw) && !is_assertion_error())
    }
}

/// That the code under test may raise is no assertion, and neither is passing its exception on.
fn is_rethrow(scope: &Scope<'_>, throw: Node<'_>) -> bool {
    let handler = throw
        .ancestors()
        .take_while(|outer| !matches!(outer.kind(), Kind::If | Kind::Function))
        .find(|outer| outer.is(Kind::Catch));
    let is_wrapped = |thrown: Node<'_>| {
        thrown.is(Kind::New) && scope.vocabulary.rethrow_wrappers.contains(Chain::of(thrown).last_name())
    };
    handler.is_some()
        && throw.first().is_none_or(|thrown| {
            (thrown.is(Kind::Name) && !thrown.text().starts_with(char::is_uppercase)) || is_wrapped(thrown)
        })
}
