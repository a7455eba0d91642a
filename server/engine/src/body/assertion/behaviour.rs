//! Calls that check by what they do, although no library lists them as assertions.

use super::{Assertion, Reader};
use crate::Language;
use crate::body::is_named_like_assertion;
use crate::form::{Chain, Kind, Link, Node, Nodes, Role};
use crate::language::Demand;

impl<'f> Reader<'_, 'f> {
    pub fn by_behaviour(&self) -> Option<Assertion<'f>> {
        let (scope, vocabulary) = (self.scope, self.scope.vocabulary);
        let checks = |(at, link): &(usize, &Link<'f>)| {
            let name = self.names[*at];
            if vocabulary.failure_types.contains(name) {
                return self.is_stub_effect();
            }
            let Some(call) = link.call else { return false };
            let is_strict = || link.arguments().first().is_some_and(|action| action.unquoted().starts_with("error"));
            let has_types = || call.child(Role::Type).is_some() && call.is(Kind::Call) && is_named_like_assertion(name);
            (vocabulary.strict_warnings.contains(name) && is_strict())
                || self.is_throwing_query(name)
                || self.checks_status(name, call)
                || self.waits(*at)
                || (scope.language().is_script() && (has_types() || self.settles_test(*at)))
        };
        let (at, link) = self.chain.links.iter().enumerate().find(checks)?;
        Some(Assertion::new(self.chain.node, self.names[at], Demand::Other, link.arguments()))
    }

    /// The grammar takes some type arguments for comparisons: `expectTypeOf < A > ()`.
    pub fn misparsed_type_check(&self) -> Option<Assertion<'f>> {
        let node = self.chain.node;
        let is_type_check = self.scope.language() == Language::TypeScript
            && self.scope.file.form.text[node.span().end()..].starts_with('<')
            && self.names.iter().any(|name| is_named_like_assertion(name));
        is_type_check.then(|| Assertion::new(node, "type check", Demand::Other, Nodes::new()))
    }

    /// `side_effect=AssertionError` fails the test if the code calls the stub.
    fn is_stub_effect(&self) -> bool {
        let setter = self.chain.node.parent().and_then(|holder| match holder.kind() {
            Kind::Arguments => Some(Chain::of(holder.parent()?).last_name()),
            _ => Some(holder.first()?.final_name()?.text()),
        });
        setter.is_some_and(|setter| self.scope.vocabulary.stub_effects.contains(setter))
    }

    /// The test asks outright for a bad status to fail it. In a fixture, that only guards the set-up.
    fn checks_status(&self, name: &str, call: Node<'f>) -> bool {
        let (scope, vocabulary) = (self.scope, self.scope.vocabulary);
        let is_switched_on = |option: &String| {
            call.arguments()
                .iter()
                .filter_map(|given| given.entry())
                .any(|(key, value)| key == option && value.is(Kind::True))
        };
        (vocabulary.status_checks.contains(name) || vocabulary.status_options.get(name).is_some_and(is_switched_on))
            && (scope.is_test || !scope.function.is_some_and(|function| scope.file.is_fixture(function)))
    }

    /// Tells Testing Library's `getByRole` from a repository's `findById` and from a browser's lazy locator.
    fn is_throwing_query(&self, name: &str) -> bool {
        let (file, vocabulary) = (self.scope.file, self.scope.vocabulary);
        let Some(target) = vocabulary.throwing_queries.iter().find_map(|query| name.strip_prefix(query.as_str()))
        else {
            return false;
        };
        let uses_library = || {
            vocabulary.query_roots.contains(self.names[0])
                || file.found.imports.iter().any(|import| import.module.contains("test"))
        };
        (vocabulary.query_targets.contains(target)
            || (vocabulary.common_query_targets.contains(target) && uses_library()))
            && !self.scope.is_in_browser(self.chain)
    }
}
