//! Hooks in the same file that assert after each test. One inherited from elsewhere is about the whole project's
//! hygiene rather than about these tests, and does not count.

use crate::Language;
use crate::body::{Body, FileScope, Scope};
use crate::discover::{Declaration, Found};
use crate::form::{Chain, Kind, Node, Role};

/// The tests that each hook follows.
pub(crate) struct Teardowns<'f>(Vec<Reach<'f>>);

enum Reach<'f> {
    Within(Node<'f>),
    /// Go and C++ tie a test to its suite by name.
    Suite(&'f str),
}

impl<'f> Teardowns<'f> {
    pub fn of(file: &'f FileScope<'f>) -> Self {
        let names = &file.vocabulary.teardowns;
        let autouse = &file.vocabulary.autouse_options;
        let is_autouse = |function: &Node<'f>| {
            let mut options = function.decorators().flat_map(Node::subtree).filter_map(Node::entry);
            options.any(|(key, value)| autouse.contains(key) && value.is(Kind::True))
        };
        if !names.iter().chain(autouse).any(|name| file.form.has_word(name)) {
            return Self(Vec::new());
        }
        let is_hook = |function: &Node<'f>| {
            let call = function.ancestors().nth(1).filter(|call| call.is(Kind::Call));
            let mut labels = function
                .decorators()
                .chain(call)
                .map(|label| Chain::of(label).last_name())
                .chain(function.declared_name().map(Node::text));
            labels.any(|label| names.contains(label)) || is_autouse(function)
        };
        let asserts = |function: &Node<'f>| {
            // A fixture's teardown is what follows its `yield`.
            let start = function.text().find("yield").map_or(0, |at| function.span().start() + at);
            let body = Body::read(Scope::of_helper(file, *function, ""));
            (start > 0 || !is_autouse(function))
                && body.sound().any(|assertion| assertion.node.span().start() > start && !assertion.is_plain_throw())
        };
        let hooks = file.form.root().subtree().filter(|node| node.is(Kind::Function)).filter(is_hook).filter(asserts);
        Self(hooks.filter_map(reach_of).collect())
    }

    pub fn follow(&self, test: &Declaration, found: &Found) -> bool {
        self.0.iter().any(|reach| match reach {
            Reach::Within(block) => block.span().contains(test.name_span),
            Reach::Suite(name) => test.suite.is_some_and(|suite| found.suites[suite].name == *name),
        })
    }
}

fn reach_of(hook: Node<'_>) -> Option<Reach<'_>> {
    if let Some(receiver) = hook.child(Role::Receiver) {
        return Some(Reach::Suite(receiver.subtree().find(|part| part.is(Kind::Type))?.text().trim_start_matches('*')));
    }
    let holder = hook
        .ancestors()
        .find(|outer| matches!(outer.kind(), Kind::Class | Kind::Function) || outer.parent().is_none())?;
    let is_fixture_class = holder.is(Kind::Class) && hook.language() == Language::Cpp;
    Some(if is_fixture_class { Reach::Suite(holder.declared_name()?.text()) } else { Reach::Within(holder) })
}
