//! Mock assertions that do not exist.

use super::{Assertion, Gap};
use crate::body::Scope;
use crate::form::{Chain, Kind, Nodes};
use crate::language::Demand;
use crate::words::nearest;

/// `mock.called_once_with(1)`, or a slip in the name of a real mock assertion.
pub(super) fn made_up<'f>(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Assertion<'f>> {
    let vocabulary = scope.vocabulary;
    let link = *chain.links.last().filter(|_| chain.links.len() > 1 && !vocabulary.made_up.is_empty())?;
    let is_listed = vocabulary.made_up.contains(link.name);
    let on_self = chain.links.len() == 2 && scope.is_self(chain.links[0].name);
    if on_self
        || !(is_listed || link.name.starts_with('a') && link.name.len() > "assert_call".len())
        || (vocabulary.demands.contains_key(link.name) && (link.call.is_some() || !chain.node.parent_is(Kind::Assert)))
    {
        return None;
    }
    let real =
        vocabulary.demands.iter().filter(|(_, demand)| **demand == Demand::Verifies).map(|(name, _)| name.as_str());
    let spelt = heck::ToSnakeCase::to_snake_case(link.name);
    let wanted = if is_listed && !spelt.starts_with("assert") { format!("assert_{spelt}") } else { spelt };
    let meant = nearest(&wanted, real, 2).first().copied();
    let is_used_as_check = chain.node.is_dropped() || chain.node.parent_is(Kind::Assert);
    // An attribute such as `called_with` may be a hand-written spy's own.
    let is_own_attribute = link.call.is_none()
        && !link.name.starts_with("assert")
        && scope.file.form.has_word(&format!(".{} =", link.name));
    (is_used_as_check && !is_own_attribute && (is_listed || meant.is_some())).then(|| Assertion {
        gap: Some(Gap::MadeUp { link, meant }),
        ..Assertion::new(chain.node, link.name, Demand::Verifies, Nodes::new())
    })
}
