//! Where a body's assertions stand among its subtests, which can be skipped one by one.

use super::{Body, Reference, is_named_like_assertion};
use crate::Language;
use crate::form::{Chain, Kind, Node};

impl<'f> Body<'f> {
    /// How many subtests lie around the outermost assertion. Only Go and Python have any.
    pub fn assertion_depth(&self) -> Option<usize> {
        if !matches!(self.scope.language(), Language::Go | Language::Python) {
            return Some(0);
        }
        let subtests: Vec<Node<'f>> = self.chains.iter().filter_map(|chain| self.subtest_opened_by(chain)).collect();
        let depth_of = |node: Node<'f>| {
            let written = subtests.iter().filter(|subtest| subtest.holds(node)).count();
            written.max(usize::from(self.is_in_named_subtest(node)))
        };
        let own = self.sound().map(|assertion| depth_of(assertion.node)).min();
        if own == Some(0) {
            return own;
        }
        // In a body with no subtest of its own, a helper that is handed the test is what runs them.
        let asserts = |call: &Reference| {
            call.has_doubt && (is_named_like_assertion(call.name()) || (call.dropped && !subtests.is_empty()))
        };
        let helpers = self.chains.iter().filter(|chain| self.references_in(chain).iter().any(asserts));
        helpers.map(|chain| depth_of(chain.node)).chain(own).min()
    }

    fn subtest_opened_by(&self, chain: &Chain<'f>) -> Option<Node<'f>> {
        match chain.last_name() {
            name if self.scope.vocabulary.subtests.contains(name) => {
                chain.links.last().filter(|link| link.arguments().len() == 2).map(|_| chain.node)
            }
            name if name == "subTest" || (name == "test" && chain.root() == Some("subtests")) => {
                chain.node.ancestors().find(|outer| outer.is(Kind::With))
            }
            _ => None,
        }
    }

    /// Go's may be written apart from the call that runs it, as in a table.
    fn is_in_named_subtest(&self, node: Node<'f>) -> bool {
        let is_inner = |outer: &Node<'f>| self.scope.function.is_some_and(|test| test != *outer && test.holds(*outer));
        let mut functions = node.ancestors().filter(|outer| outer.is(Kind::Function)).filter(is_inner);
        functions.any(|function| function.parameters().iter().any(|it| it.text().ends_with("*testing.T")))
    }
}
