//! Waits that fail the test by timing out when the code does not do its part.

use super::Reader;
use crate::form::{Chain, Kind, Link, Node, Role};

impl<'f> Reader<'_, 'f> {
    /// `page.waitForURL(...)`, or a promise that only the code under test can resolve.
    pub fn waits(&self, at: usize) -> bool {
        let (vocabulary, link, name) = (self.scope.vocabulary, self.chain.links[at], self.names[at]);
        let is_kept = || !self.scope.language().is_script() || !self.chain.node.parent_is(Kind::Statement);
        // Given code to run, it only passes on what that code throws.
        let runs_code = |given: &Node<'f>| {
            given.is(Kind::Function)
                || (given.is(Kind::Call) && !vocabulary.signals.contains(Chain::of(*given).last_name()))
        };
        vocabulary.waits.contains(name)
            || (vocabulary.bare_waits.contains(name) && is_kept() && !link.arguments().first().is_some_and(runs_code))
            || (link.is_new() && vocabulary.promises.contains(name) && is_kept() && self.is_resolved_by_code(link))
    }

    fn is_resolved_by_code(&self, promise: Link<'f>) -> bool {
        let Some(&executor) = promise.arguments().first().filter(|executor| executor.is(Kind::Function)) else {
            return false;
        };
        let Some(resolve) = executor.parameters().first().and_then(|first| first.first_name()) else { return false };
        let mentions: Vec<Node<'f>> = executor
            .subtree()
            .filter(|name| *name != resolve && name.is_mention() && name.text() == resolve.text())
            .collect();
        let is_up_to_code = |mention: &Node<'f>| {
            let is_handed_on =
                mention.role() == Role::Value || (mention.parent_is(Kind::Arguments) && !self.is_sure_to_run(*mention));
            is_handed_on || self.depends_on_code(*mention, executor)
        };
        let is_housekeeping = executor
            .subtree()
            .any(|name| name.is(Kind::Name) && self.scope.vocabulary.housekeeping.contains(name.text()));
        !is_housekeeping && !mentions.is_empty() && mentions.iter().all(is_up_to_code)
    }

    /// The test fails if `done` is given an error, or if the callback that calls it never runs.
    pub fn settles_test(&self, at: usize) -> bool {
        let (scope, link) = (self.scope, self.chain.links[at]);
        let vocabulary = scope.vocabulary;
        let is_done = vocabulary.done_callbacks.contains(link.name)
            || (scope.is_context(link.name) && !vocabulary.qualifiers.contains(link.name));
        if at == 1 && scope.is_context(self.names[0]) && vocabulary.context_endings.contains(link.name) {
            return self.depends_on_code(link.node, scope.function.unwrap_or(scope.root));
        }
        if at > 0 || !is_done {
            let is_handed_on =
                |given: &Node<'f>| given.is(Kind::Name) && vocabulary.done_callbacks.contains(given.text());
            return link.arguments().iter().any(is_handed_on) && !vocabulary.inert.contains(link.name);
        }
        link.arguments().iter().any(|error| !error.is(Kind::Null))
            || self.depends_on_code(link.node, scope.function.unwrap_or(scope.root))
    }

    /// Whether the code under test decides if this mention of a callback, within `function`, is reached.
    fn depends_on_code(&self, mention: Node<'f>, function: Node<'f>) -> bool {
        mention.path_to(function).any(|(_, outer)| match outer.kind() {
            Kind::Function => {
                outer != function && !self.is_sure_to_run(outer) && !self.settles_either_way(outer, mention.text())
            }
            Kind::Catch => !outer
                .parent()
                .and_then(|attempt| attempt.child(Role::Body))
                .is_some_and(|body| calls_bare(body, mention.text())),
            kind => matches!(kind, Kind::If | Kind::Case),
        })
    }

    /// A timer's callback.
    fn is_sure_to_run(&self, callback: Node<'f>) -> bool {
        let call = callback.ancestors().nth(1).filter(|call| call.is(Kind::Call));
        call.is_some_and(|call| self.scope.vocabulary.sure_callbacks.contains(Chain::of(call).last_name()))
    }

    /// A callback of `load().then(() => done()).catch(() => done())`.
    fn settles_either_way(&self, callback: Node<'f>, done: &str) -> bool {
        let Some(chain) = callback.ancestors().find(|outer| Chain::is_whole(*outer)).map(Chain::of) else {
            return false;
        };
        let vocabulary = self.scope.vocabulary;
        let settles_in = |steps: &crate::language::Names| {
            let mut reactions =
                chain.links.iter().filter(|link| steps.contains(link.name)).flat_map(|link| link.arguments());
            reactions.any(|reaction| calls_bare(reaction, done))
        };
        settles_in(&vocabulary.promise_steps) && settles_in(&vocabulary.promise_catches)
    }
}

fn calls_bare(code: Node<'_>, name: &str) -> bool {
    code.subtree()
        .any(|call| call.child(Role::Callee).is_some_and(|callee| callee.text() == name) && call.arguments().is_empty())
}
