//! Assertions that take a value first and a matcher after it.

use super::{Assertion, Gap, Reader};
use crate::Language;
use crate::form::{Link, Role};
use crate::language::{Demand, is_within};
use crate::words::words;

impl<'f> Reader<'_, 'f> {
    /// `expect(a).toBe(b)`, `assertThat(a).isTrue()`, `a.should.equal(b)`, `verify(mock).save()`.
    pub fn fluent(&self) -> Option<Assertion<'f>> {
        let (vocabulary, links) = (self.scope.vocabulary, &self.chain.links);
        let is_opener = |name: &&str| vocabulary.openers.contains(*name) || vocabulary.mock_openers.contains(*name);
        let opener = self.names.iter().position(is_opener).filter(|at| !self.is_hidden(*at))?;
        let is_variant = links.get(opener + 1).is_some_and(|next| vocabulary.opener_variants.contains(next.name));
        let taker = opener + usize::from(is_variant && links[opener].call.is_none());
        let is_qualified = opener > 0 || self.chain.base.is_some();
        let is_suffix = vocabulary.suffix_openers.contains(self.names[opener]);
        let subject = match links[taker].call {
            None if is_suffix && is_qualified && opener + 1 < links.len() => {
                opener.checked_sub(1).map(|before| links[before].call.unwrap_or(links[before].node)).or(self.chain.base)
            }
            None => return None,
            Some(_) if is_qualified && !self.may_qualify(opener) => return None,
            Some(_)
                if vocabulary.demand(self.names[opener]) == Some(Demand::Matches)
                    && links[taker].arguments().len() > 1 =>
            {
                return None;
            }
            Some(_) if links[taker].arguments().is_empty() && taker + 1 == links.len() && is_suffix => {
                return None;
            }
            Some(_) => links[taker].arguments().first().copied(),
        };

        let rest = &links[taker + 1..];
        let mut assertion =
            Assertion::new(self.chain.node, self.names[opener], Demand::Other, subject.into_iter().collect());
        if vocabulary.mock_openers.contains(self.names[opener]) {
            // Only Mockito's `verify` needs a method after it.
            let is_mockito = self
                .scope
                .file
                .found
                .imports
                .iter()
                .any(|import| is_within(&import.module, &vocabulary.mock_opener_modules));
            let gap = (rest.is_empty() && self.chain.node.is_dropped()).then_some(Gap::NoMatcher);
            return (gap.is_none() || is_mockito).then_some(Assertion { demand: Demand::Verifies, gap, ..assertion });
        }
        let is_projection = |link: &Link<'f>| {
            vocabulary.projections.contains(link.name)
                && (link.call.is_none() || self.scope.language() == Language::Java)
        };
        let is_matcher = |link: &&Link<'f>| {
            !vocabulary.negations.contains(link.name)
                && !vocabulary.modifiers.contains(link.name)
                && !is_projection(link)
        };
        let mut matchers = rest.iter().filter(is_matcher);
        let Some(matcher) = matchers.next().filter(|matcher| !vocabulary.not_matchers.contains(matcher.name)) else {
            return Some(Assertion { gap: self.is_abandoned().then_some(Gap::NoMatcher), ..assertion });
        };
        assertion.name = matcher.name;
        assertion.negated = rest.iter().filter(|link| vocabulary.negations.contains(link.name)).count() % 2 == 1;
        let demand = vocabulary.demand(matcher.name);
        if matchers.next().is_some() {
            return Some(assertion);
        }
        if matcher.call.is_none() && !vocabulary.properties.contains(matcher.name) {
            let needs_call = demand.is_some() || words(matcher.name).next() == Some("to");
            return Some(Assertion { gap: (needs_call && self.is_abandoned()).then_some(Gap::NotCalled), ..assertion });
        }
        let is_plain = taker == opener || vocabulary.soft_variants.contains(links[taker].name);
        if is_plain && (!rest.iter().any(is_projection) || demand == Some(Demand::Raises)) {
            assertion.demand = demand.unwrap_or(Demand::Other);
        }
        assertion.operands.extend(matcher.arguments());
        if assertion.demand == Demand::Raises {
            assertion.operands = matcher.arguments();
        }
        Some(assertion)
    }

    /// Whether what stands before an opener is a library or a soft-assertion object. Before supertest's
    /// `.expect(200)`, which is complete as it is, stands a request.
    fn may_qualify(&self, opener: usize) -> bool {
        let before = &self.chain.links[..opener];
        let is_library = |link: &Link<'f>| {
            self.scope.vocabulary.qualifiers.contains(link.name)
                || self.scope.is_context(link.name)
                || link.name.starts_with(char::is_uppercase)
        };
        before.iter().all(|link| link.call.is_none())
            && (self.names[opener].starts_with("assert") || before.last().is_some_and(is_library))
    }

    /// Whether the chain ends here: nothing keeps it to add a matcher later.
    fn is_abandoned(&self) -> bool {
        let is_whole_test = self.chain.node.role() == Role::Body
            && self.chain.node.parent() == self.scope.function
            && self.scope.is_test;
        self.chain.node.is_dropped() || is_whole_test
    }
}
