//! Follows a body with given arguments, as far as its text settles what happens.

use utf_model::Span;

use super::evaluate::{Scope, compare};
use super::promises::{Settling, executor_of, settling};
use super::{ErrorPath, Sort, Value, own_nodes};
use crate::Language;
use crate::form::{Chain, Comparison, Kind, Node, Role};

const DEEPEST: usize = 60;

pub(super) struct Trial<'f> {
    /// The statement that it left by. None if it ran to the end.
    pub exit: Option<Node<'f>>,
    pub error: Option<usize>,
    /// What it returns, where that is a constant or a truth.
    pub result: Option<Value>,
    /// The code on the way that could not be followed, and is taken to carry on.
    pub doubts: Vec<Node<'f>>,
    /// The code that was decided.
    pub decided: Vec<Span>,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Left,
}

struct Runner<'r, 's, 'f> {
    scope: Scope<'s, 'f>,
    errors: &'r [ErrorPath],
    trial: Trial<'f>,
    /// There, `return` gives the caller nothing.
    is_in_executor: bool,
}

impl<'f> Trial<'f> {
    pub fn run(body: Node<'f>, scope: Scope<'_, 'f>, errors: &[ErrorPath]) -> Self {
        let trial = Trial { exit: None, error: None, result: None, doubts: Vec::new(), decided: Vec::new() };
        let mut runner = Runner { scope, errors, trial, is_in_executor: false };
        if body.is(Kind::Block) {
            runner.statement(body, 0);
        } else {
            runner.give_back(body, Some(body), 0);
        }
        runner.trial
    }
}

impl<'f> Runner<'_, '_, 'f> {
    fn all(&mut self, statements: impl Iterator<Item = Node<'f>>, depth: usize) -> Flow {
        statements.map(|inner| self.statement(inner, depth + 1)).find(|flow| *flow != Flow::Next).unwrap_or(Flow::Next)
    }

    fn statement(&mut self, node: Node<'f>, depth: usize) -> Flow {
        let error = self.error_at(node);
        match node.kind() {
            _ if depth > DEEPEST => self.pass_over(node),
            Kind::Block => self.all(node.children(), depth),
            Kind::If => self.branch(node, depth),
            _ if node.role() == Role::Else && node.text().starts_with("else") => self.all(node.children(), depth),
            Kind::Assert => match node.first().and_then(|test| self.scope.truth(test)) {
                None => self.pass_over(node),
                Some(holds) => {
                    self.trial.decided.push(node.span());
                    if holds { Flow::Next } else { self.fail(node) }
                }
            },
            Kind::Return | Kind::Statement if error.is_some() => self.fail(node),
            Kind::Throw => self.fail(node),
            Kind::Return => self.give_back(node, node.first(), depth),
            Kind::Call if self.is_in_executor && settling(node).is_some() => self.give_back(node, Some(node), depth),
            Kind::Jump if node.text().trim_end_matches(';') == "break" => Flow::Break,
            Kind::Other if node.text().starts_with("switch") => {
                self.switch(node, depth).unwrap_or_else(|| self.pass_over(node))
            }
            Kind::Other if node.text() == "pass" => Flow::Next,
            Kind::Other if node.children().any(|child| child.is(Kind::Declare)) => {
                self.all(node.children().filter(|child| !child.is(Kind::Type)), depth)
            }
            Kind::Statement if node.children().count() == 1 => self.all(node.children(), depth),
            Kind::Declare | Kind::Assign => self.bind(node),
            Kind::Text | Kind::Function => Flow::Next,
            Kind::Call
                if is_logging(node) && node.arguments().iter().all(|given| self.scope.value(*given).is_some()) =>
            {
                Flow::Next
            }
            _ => self.pass_over(node),
        }
    }

    fn error_at(&self, node: Node<'f>) -> Option<usize> {
        self.errors.iter().position(|error| error.span == node.span())
    }

    fn fail(&mut self, node: Node<'f>) -> Flow {
        let error = self.error_at(node);
        // Making the error may itself fail, on an argument that is not known.
        let is_unknown = |name: &Node<'f>| name.is_mention() && self.scope.locals.get(name.text()) == Some(&None);
        let unknown = node.subtree().find(is_unknown).or(error.is_none().then_some(node));
        self.trial.doubts.extend(unknown);
        (self.trial.exit, self.trial.error) = (Some(node), error);
        Flow::Left
    }

    /// A promise is followed to where it is settled.
    fn give_back(&mut self, exit: Node<'f>, returned: Option<Node<'f>>, depth: usize) -> Flow {
        let promise = returned.map(Node::without_await).filter(|_| depth < DEEPEST);
        let has_promise = |node: Node<'f>| node.subtree().any(|part| settling(part).is_some());
        let is_direct = |call: Node<'f>| call.text().starts_with("Promise.") != self.is_in_executor;
        match promise.map(|node| (node, settling(node).filter(|_| is_direct(node)))) {
            Some((node, Some(Settling::Rejects))) => self.fail(node),
            Some((node, Some(Settling::Resolves))) => {
                self.is_in_executor = false;
                self.give_back(node, node.arguments().first().copied(), depth + 1)
            }
            Some((node, _)) if node.is(Kind::If) && has_promise(node) => {
                let Some((test, holds)) = node.first().and_then(|test| Some((test, self.scope.truth(test)?))) else {
                    return self.give_up(node);
                };
                self.trial.decided.push(test.span());
                self.give_back(exit, node.children().nth(if holds { 1 } else { 2 }), depth + 1)
            }
            _ if self.is_in_executor => self.give_up(exit),
            Some((node, _)) if let Some(body) = executor_of(node).and_then(|executor| executor.child(Role::Body)) => {
                self.is_in_executor = true;
                match body.is(Kind::Block) {
                    true if self.statement(body, depth + 1) == Flow::Left => Flow::Left,
                    true => self.give_up(exit),
                    false => self.give_back(body, Some(body), depth + 1),
                }
            }
            _ => self.leave(exit, returned),
        }
    }

    /// It leaves here, and the text does not say how.
    fn give_up(&mut self, exit: Node<'f>) -> Flow {
        self.trial.doubts.push(exit);
        self.leave(exit, None)
    }

    fn leave(&mut self, exit: Node<'f>, returned: Option<Node<'f>>) -> Flow {
        self.trial.exit = Some(exit);
        self.trial.decided.push(exit.span());
        // A sum that is worked out here would only say again what the code says, right or wrong.
        let is_computed = |node: Node<'f>| {
            node.subtree().any(|part| {
                matches!(part.operator(), "+" | "*" | "%" | "<<") || (part.is(Kind::Binary) && part.operator() == "-")
            })
        };
        let result = returned.and_then(|returned| Some((returned, self.scope.value(returned)?)));
        let is_stated = |(node, value): &(Node<'f>, Value)| {
            let is_local = |name: Node<'f>| self.scope.locals.contains_key(name.text());
            matches!(value, Value::Bool(_))
                || (!is_computed(*node) && (node.is(Kind::If) || !node.subtree().any(is_local)))
        };
        self.trial.result = result.filter(is_stated).map(|(_, value)| value);
        Flow::Left
    }

    fn bind(&mut self, node: Node<'f>) -> Flow {
        let Some((target, given)) = node.binding() else { return self.pass_over(node) };
        let value = self.scope.value(given);
        let is_empty_collection = matches!(given.kind(), Kind::Map | Kind::List) && given.first().is_none();
        // There is one value for each name, so a declaration that hides another cannot be followed.
        let is_known =
            self.scope.locals.contains_key(target.text()) || self.scope.constants.contains_key(target.text());
        let hides = node.is(Kind::Declare) && node.language() != Language::Python && is_known;
        let declared = node.child(Role::Type).or_else(|| node.parent()?.child(Role::Type));
        let sort = declared.filter(|_| node.is(Kind::Declare)).map(|kind| Sort::of_type(kind.text(), node.language()));
        let converts = sort.zip(value.as_ref()).is_some_and(|(sort, value)| sort.is_scalar() && !sort.admits(value));
        match target.kind() {
            _ if hides || converts => return self.pass_over(node),
            Kind::Name if value.is_some() => _ = self.scope.locals.insert(target.text(), value),
            // Keeping something in a field cannot go wrong.
            Kind::Member
                if matches!(Chain::of(target).root(), Some("self" | "this"))
                    && (value.is_some() || given.is(Kind::Name) || is_empty_collection) =>
            {
                self.scope.locals.insert(target.text(), None);
            }
            _ => return self.pass_over(node),
        }
        Flow::Next
    }

    fn branch(&mut self, node: Node<'f>, depth: usize) -> Flow {
        // Go's `if err := check(); err != nil`.
        self.all(node.children().take_while(|child| child.role() == Role::None), depth);
        // Python lists each `elif` beside the `else`.
        let is_elif = |part: &Node<'f>| node.language() == Language::Python && part.is(Kind::If);
        let others = node.children().filter(|child| child.role() == Role::Else);
        for part in std::iter::once(node).chain(others.clone().filter(is_elif)) {
            let Some((condition, truth)) =
                part.child(Role::Condition).and_then(|test| Some((test, self.scope.truth(test)?)))
            else {
                return self.pass_over(node);
            };
            self.trial.decided.push(condition.span());
            if truth {
                return self.all(part.child(Role::Then).into_iter(), depth);
            }
        }
        self.all(others.filter(|part| !is_elif(part)), depth)
    }

    fn switch(&mut self, node: Node<'f>, depth: usize) -> Option<Flow> {
        let (subject, arms) = switch_parts(node)?;
        let value = subject
            .map_or(Some(Value::Bool(true)), |subject| self.scope.value(subject))
            .filter(|value| *value != Value::Null)?;
        let mut chosen = arms.iter().position(|arm| arm.text().starts_with("default"));
        for (index, label) in
            arms.iter().enumerate().flat_map(|(index, arm)| labels(*arm).into_iter().map(move |label| (index, label)))
        {
            self.trial.decided.push(label.span());
            if compare(&value, Comparison::Equal, &self.scope.value(label)?, node.language(), false)? {
                chosen = Some(index);
                break;
            }
        }
        for arm in &arms[chosen.unwrap_or(arms.len())..] {
            let is_label = |part: &Node<'f>| part.role() == Role::Value || is_java_label(*part);
            let is_arrow = arm.first().is_some_and(|label| {
                arm.text()[label.span().end() - arm.span().start()..].trim_start().starts_with("->")
            });
            match self.all(arm.children().filter(|part| !is_label(part)), depth) {
                Flow::Left => return Some(Flow::Left),
                Flow::Next if node.language() != Language::Go && !is_arrow => {}
                _ => break,
            }
        }
        Some(Flow::Next)
    }

    fn pass_over(&mut self, node: Node<'f>) -> Flow {
        self.trial.doubts.push(node);
        for change in own_nodes(node).filter(|part| matches!(part.kind(), Kind::Declare | Kind::Assign | Kind::Update))
        {
            for name in change.targets().chain(change.first()).flat_map(Node::subtree).filter(|name| name.is_mention())
            {
                self.scope.locals.insert(name.text(), None);
            }
        }
        Flow::Next
    }
}

/// What a `switch` looks at, if anything, and its arms.
pub(super) fn switch_parts(node: Node<'_>) -> Option<(Option<Node<'_>>, Vec<Node<'_>>)> {
    let holder = node.child(Role::Body).unwrap_or(node);
    let arms: Vec<Node<'_>> = holder.children().filter(|arm| arm.is(Kind::Case)).collect();
    let mut heads = node.children().filter(|part| !part.is(Kind::Case) && part.role() != Role::Body);
    let subject = heads.next();
    let is_plain = heads.next().is_none() && subject.is_none_or(|subject| subject.role() != Role::None);
    (node.is(Kind::Other) && is_plain && !arms.is_empty() && !node.text().contains("fallthrough"))
        .then_some((subject, arms))
}

pub(super) fn labels(arm: Node<'_>) -> Vec<Node<'_>> {
    let in_java = arm.children().filter(|part| is_java_label(*part)).flat_map(Node::children);
    arm.children().filter(|part| part.role() == Role::Value).chain(in_java).collect()
}

fn is_java_label(node: Node<'_>) -> bool {
    node.is(Kind::Other) && matches!(super::tokens(node.text()).next(), Some("case" | "default"))
}

pub(super) fn is_logging(call: Node<'_>) -> bool {
    let chain = Chain::of(call);
    let ends_process = ["Fatal", "Panic", "exit"].iter().any(|stem| chain.last_name().starts_with(stem));
    !ends_process && chain.root().is_some_and(|root| call.language().vocabulary().loggers.contains(root))
}
