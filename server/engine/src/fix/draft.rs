//! Words for a block, from the test's own code. It states nothing that the code does not show.

use rustc_hash::FxHashSet;

use crate::Language;
use crate::body::{Assertion, Body};
use crate::contract::Section;
use crate::form::{Chain, Kind, Node, Role};
use crate::helpers::Helpers;
use crate::language::Demand;
use crate::rules::coverage_mismatch::UNMEASURED;
use crate::words::{counted, excerpt, is_any_of, listed, words};

/// How many statements, checks or symbols are quoted.
const SHOWN: usize = 3;

pub(super) struct Draft {
    given: Vec<String>,
    when: Option<String>,
    then: Vec<String>,
    symbols: Vec<String>,
}

impl Draft {
    pub fn of(body: &Body<'_>, helpers: &Helpers, hollow: bool) -> Self {
        let scope = &body.scope;
        // Beside other checks, a `throw` in a callback is what the code under test is given.
        let is_stimulus = |assertion: &Assertion<'_>| {
            assertion.is_plain_throw()
                && assertion
                    .node
                    .ancestors()
                    .any(|outer| outer.is(Kind::Function) && Some(outer) != scope.function && scope.root.holds(outer))
        };
        let has_plain_check = body.sound().any(|assertion| !is_stimulus(assertion));
        let assertions = body.sound().filter(|assertion| !(has_plain_check && is_stimulus(assertion)));
        let mut checks: Vec<(Node<'_>, String)> = assertions.flat_map(|assertion| claims_of(body, assertion)).collect();
        let mut calls: Vec<&Chain<'_>> = body.chains.iter().filter(|chain| is_action(body, chain)).collect();
        if checks.is_empty() && !hollow {
            // It asserts through a helper: the one named so, or else the last statement.
            let named = calls.iter().rposition(|call| crate::body::is_named_like_assertion(call.last_name()));
            let helper =
                named.or_else(|| calls.iter().rposition(|call| call.node.is_dropped())).map(|at| calls.remove(at).node);
            let helper = helper.or(scope.function.is_none().then_some(scope.root));
            checks.extend(helper.map(|helper| (helper, format!("{} finds nothing wrong", quoted(helper)))));
        }

        let first_check = checks.first().map(|(check, _)| statement_of(body, *check));
        let action = action_among(&calls, first_check);

        let set_up_end =
            action.map(|action| statement_of(body, action)).or(first_check).map_or(0, |statement| statement.id);
        let statements =
            scope.function.and_then(|function| function.child(Role::Body)).into_iter().flat_map(Node::children);
        let is_set_up = |statement: &Node<'_>| {
            statement.id < set_up_end
                && statement.first().is_some_and(|first| !first.is(Kind::Text))
                && !statement.is(Kind::Function)
        };
        let parameters = scope.function.map(Node::parameters).unwrap_or_default();
        let inputs = parameters
            .iter()
            .filter_map(|parameter| parameter.first_name())
            .filter(|name| !scope.is_self(name.text()) && !scope.is_context(name.text()));

        let is_action = |call: &&&Chain<'_>| Some(call.node) == action;
        let links = calls.iter().filter(is_action).chain(&calls).flat_map(|call| &call.links);
        let mut seen = FxHashSet::default();
        let symbols = links
            .filter(|link| link.call.is_some() && !link.name.is_empty() && helpers.named(link.name).is_empty())
            .filter(|link| seen.insert(link.name))
            .map(|link| format!("`{}`", excerpt(link.name)))
            .collect();
        Self {
            given: inputs.chain(statements.filter(is_set_up)).map(quoted).collect(),
            when: action.map(quoted),
            then: checks.into_iter().map(|(_, claim)| claim).collect(),
            symbols,
        }
    }

    pub fn section(&self, section: Section) -> String {
        let then = some_of(&self.then, "check");
        match section {
            Section::How if !self.then.is_empty() => {
                let given = if self.given.is_empty() {
                    "no set-up beyond what the whole suite shares".to_owned()
                } else {
                    some_of(&self.given, "step")
                };
                let when = self.when.as_ref().map_or_else(
                    || "the test reads the values in question".to_owned(),
                    |call| format!("the test calls {call}"),
                );
                format!(
                    "GIVEN {given} as the starting point,\nWHEN {when},\nTHEN it checks the result, and expects that {then}."
                )
            }
            Section::How => {
                let when = self.when.as_ref().map_or_else(String::new, |call| format!(", WHEN the test calls {call}"));
                format!("TODO: GIVEN the set-up{when}, THEN what is asserted. Nothing in it can fail yet.")
            }
            Section::Coverage if !self.symbols.is_empty() => {
                format!("Line coverage of {}; {UNMEASURED}.", some_of(&self.symbols, "symbol"))
            }
            Section::Coverage if !self.then.is_empty() => {
                format!("Line coverage of the code that sets the values checked; {UNMEASURED}.")
            }
            Section::Outcome if !self.then.is_empty() => {
                format!("The test runs to its end, and passes only if {then}.")
            }
            Section::Meaning if !self.then.is_empty() => {
                format!(
                    "Meaningful: it has {} that can fail if the code under test is wrong.",
                    counted(self.then.len(), "check")
                )
            }
            _ => format!("TODO: {}", section.purpose()),
        }
    }
}

/// The call that the first check looks at, or the one that made the result whose part it looks at, or else the last
/// one before that check.
fn action_among<'f>(calls: &[&Chain<'f>], first_check: Option<Node<'f>>) -> Option<Node<'f>> {
    let mut outermost: Vec<&Chain<'f>> = Vec::new();
    for call in calls {
        if outermost.last().is_none_or(|outer| !outer.node.holds(call.node)) {
            outermost.push(call);
        }
    }
    let earlier =
        &outermost[..outermost.partition_point(|call| first_check.is_none_or(|check| call.node.id < check.id))];
    let within = outermost.iter().find(|call| first_check.is_some_and(|check| check.holds(call.node)));
    let gives = |call: &Chain<'f>, local: &str| {
        let holder = call.node.ancestors().find(|outer| !outer.is(Kind::Await));
        holder.is_some_and(|holder| holder.targets().flat_map(Node::subtree).any(|target| target.text() == local))
    };
    let maker = within
        .filter(|call| call.links.len() > 1)
        .and_then(|call| call.root())
        .and_then(|local| earlier.iter().rfind(|call| gives(call, local)));
    let acts_first = earlier.last().filter(|call| call.node.is_dropped());
    let action = acts_first.or(maker.filter(|maker| !constructs(maker))).or(within).or(earlier.last());
    action.or(outermost.first()).map(|call| call.node)
}

fn constructs(call: &Chain<'_>) -> bool {
    let name = call.last_name();
    // Go and C++ capitalise functions too.
    let names_class =
        name.starts_with(char::is_uppercase) && !matches!(call.node.language(), Language::Go | Language::Cpp);
    let says_so =
        words(name).next().is_some_and(|word| is_any_of(word, &["new", "make", "create", "build", "of", "from"]));
    call.node.is(Kind::New) || names_class || says_so
}

/// A call that may be to the code under test.
fn is_action<'f>(body: &Body<'f>, chain: &Chain<'f>) -> bool {
    let (scope, vocabulary) = (&body.scope, body.scope.vocabulary);
    let is_plumbing = |name: &str| {
        [
            &vocabulary.inert,
            &vocabulary.mocks,
            &vocabulary.patchers,
            &vocabulary.stub_values,
            &vocabulary.loggers,
            &vocabulary.skips,
        ]
        .iter()
        .any(|names| names.contains(name))
    };
    let is_library = chain.root().is_some_and(|root| {
        let import = scope.file.found.import_of(root);
        vocabulary.utilities.contains(root) || import.is_some_and(|import| vocabulary.is_framework(&import.module))
    });
    let is_measure = chain.links.len() == 1
        && (vocabulary.lengths.contains(chain.last_name()) || vocabulary.predicates.contains(chain.last_name()));
    let in_decorator = chain.node.path_to(scope.root).any(|(_, outer)| outer.is(Kind::Decorator));
    // Only the test's context runs subtests. Any other `Run` is the project's.
    let is_own_run = |name: &str| {
        vocabulary.subtests.contains(name)
            && !chain.root().is_some_and(|root| scope.is_context(root) || scope.is_self(root))
    };
    chain.has_call()
        && !chain.names().any(|name| is_plumbing(name) && !is_own_run(name))
        && !is_library
        && !is_measure
        && !in_decorator
}

/// The statement of the test's own body that holds `node`.
fn statement_of<'f>(body: &Body<'f>, node: Node<'f>) -> Node<'f> {
    let block = body.scope.function.and_then(|function| function.child(Role::Body));
    block.and_then(|block| block.children().find(|statement| statement.holds(node))).unwrap_or(node)
}

/// The code that an assertion looks at, and what it says of it.
fn claims_of<'f>(body: &Body<'f>, assertion: &Assertion<'f>) -> Vec<(Node<'f>, String)> {
    let (form, node) = (body.scope.file.form, assertion.node);
    if !node.is(Kind::Function) {
        return vec![(node, described(assertion))];
    }
    // A whole function is an assertion through its directives, each of which is about the code after it.
    let directives =
        form.comments_in(node.span()).iter().filter(|comment| form.text[comment.range()].contains("@ts-expect-error"));
    let rejected =
        directives.map(|directive| node.subtree().find(|code| code.span().start >= directive.end).unwrap_or(node));
    let claims: Vec<_> = rejected.map(|code| (code, format!("the compiler rejects {}", quoted(code)))).collect();
    if claims.is_empty() { vec![(node, "the compiler accepts its code".to_owned())] } else { claims }
}

fn described(assertion: &Assertion<'_>) -> String {
    let operands: Vec<String> = assertion.operands.iter().copied().map(quoted).collect();
    match (assertion.demand, &operands[..]) {
        _ if assertion.negated => format!("{} holds", quoted(assertion.node)),
        (Demand::Truthy, [claim]) => format!("{claim} holds"),
        (Demand::Falsy, [claim]) => format!("{claim} is false"),
        (Demand::Equal | Demand::Same, [left, right]) => format!("{left} equals {right}"),
        (Demand::Differs, [left, right]) => format!("{left} differs from {right}"),
        (Demand::Raises, [class, ..]) if names_class(assertion.operands[0]) => {
            format!("the call throws {}", class.replace(".class`", "`"))
        }
        (Demand::Fail, _) => format!("{} is not reached", quoted(assertion.node)),
        _ => format!("{} holds", quoted(assertion.node)),
    }
}

fn names_class(node: Node<'_>) -> bool {
    let name = node.text().trim_end_matches(".class").rsplit('.').next().unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric)
}

fn quoted(node: Node<'_>) -> String {
    format!("`{}`", excerpt(node.text().trim_end_matches(';')).replace('`', "'"))
}

fn some_of(items: &[String], noun: &str) -> String {
    let more = (items.len() > SHOWN).then(|| counted(items.len() - SHOWN, &format!("more {noun}")));
    listed(items.iter().take(SHOWN).cloned().chain(more), "and")
}
