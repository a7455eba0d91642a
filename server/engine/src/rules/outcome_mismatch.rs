use regex::Regex;
use std::sync::LazyLock;
use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::Finding;
use crate::body::{Assertion, Body};
use crate::contract::{Block, Section};
use crate::form::{Chain, Comparison, Kind, Node};
use crate::language::Demand;
use crate::words::{is_any_of, listed, words};

pub(crate) const ABOUT: About = About {
    name: "outcome-mismatch",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "EXPECTED_OUTCOME names one status code or exception, and the test asserts another.",
    reason: "Either the block or the code is wrong. It is reported only when both name something of that kind, \
        and the code mentions nothing that the block names.",
    file: "test_cart.py",
    bad: example!(
        "test_total",
        id = "TC-CART-001",
        outcome = "EXPECTED_OUTCOME: The service answers HTTP 404, because no cart has that number.",
        gaps = "GAPS_MISSING: Does not cover discounts, rounding or an empty cart.",
        code = "assert get_total(7).status_code == 200"
    ),
    good: example!(
        "test_total",
        id = "TC-CART-001",
        outcome = "EXPECTED_OUTCOME: The service answers HTTP 404, because no cart has that number.",
        gaps = "GAPS_MISSING: Does not cover discounts, rounding or an empty cart.",
        code = "assert get_total(7).status_code == 404"
    ),
};

pub(crate) fn check(block: &Block, body: &Body<'_>) -> Option<Finding> {
    static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
        let status =
            r"(?i:\b(?:HTTP|status|status[ _]?code|responds(?: with)?)\b[ :=]*(?:is |of |code )?)([1-5][0-9][0-9])\b";
        let named_status = r"\b([1-5][0-9][0-9]) (?:OK|Created|Accepted|No Content|Bad Request|Unauthorized|Forbidden|Not Found|Conflict)\b";
        Regex::new(&format!(r"(?-u){status}|{named_status}|\b([A-Z]\w*(?:Error|Exception))\b"))
            .expect("a valid pattern")
    });
    let outcome = block.entry(Section::Outcome)?;
    let may_claim = outcome.value.contains("Error")
        || outcome.value.contains("Exception")
        || body.sound().any(|assertion| !statuses(assertion).is_empty());
    let is_denied = |at: usize| {
        words(&outcome.value[..at])
            .collect::<Vec<_>>()
            .iter()
            .rev()
            .take(4)
            .any(|word| is_any_of(word, &["not", "no", "never", "without", "than", "instead"]))
    };
    let matches = may_claim.then(|| CLAIM.captures_iter(&outcome.value)).into_iter().flatten();
    let claims =
        matches.filter_map(|groups| groups.iter().skip(1).flatten().next()).filter(|claim| !is_denied(claim.start()));
    let (codes, errors): (Vec<&str>, Vec<&str>) =
        claims.map(|claim| claim.as_str()).partition(|claim| claim.len() == 3);

    let mismatch = |claimed: &[&str], asserted_by: for<'f> fn(&Assertion<'f>) -> Vec<&'f str>| {
        let first = claimed.first()?;
        let mut asserted: Vec<&str> = body.sound().flat_map(asserted_by).collect();
        asserted.dedup();
        let leaves = || {
            body.scope.root.subtree().filter(|node| {
                matches!(node.kind(), Kind::Name | Kind::Number | Kind::Other | Kind::Type) && node.first().is_none()
            })
        };
        let is_mentioned = leaves().any(|leaf| claimed.iter().any(|claim| leaf.text().contains(claim)))
            || asserted.iter().any(|asserted| outcome.value.contains(asserted));
        let message = format!("EXPECTED_OUTCOME names {first}, but the test asserts {}", listed(&asserted, "and"));
        (!asserted.is_empty() && !is_mentioned)
            .then(|| Finding::new(Rule::OutcomeMismatch, outcome.span_of(first), message))
    };
    mismatch(&codes, statuses).or_else(|| mismatch(&errors, exceptions))
}

/// The status codes that an assertion demands.
fn statuses<'f>(assertion: &Assertion<'f>) -> Vec<&'f str> {
    let parts = || assertion.operands.iter().flat_map(|operand| operand.subtree()).chain(assertion.node.subtree());
    let is_about_status = assertion.name == "expect"
        || parts()
            .any(|part| part.is(Kind::Name) && words(part.text()).any(|word| is_any_of(word, &["status", "code"])));
    let is_bound = |part: Node<'f>| {
        part.comparison()
            .is_some_and(|comparison| comparison.orders() || (comparison == Comparison::Differs && !assertion.guarded))
    };
    let is_exact = !assertion.negated
        && matches!(assertion.demand, Demand::Equal | Demand::Same | Demand::Truthy | Demand::Falsy | Demand::Other)
        && !parts().any(is_bound);
    let is_status =
        |number: &&str| number.len() == 3 && number.parse::<u16>().is_ok_and(|code| (100..600).contains(&code));
    let mut codes: Vec<&str> = parts()
        .filter(|part| is_about_status && is_exact && part.is(Kind::Number))
        .map(Node::text)
        .filter(is_status)
        .collect();
    codes.dedup();
    codes
}

/// The exception that an assertion demands, unless it is so general that any other would do.
fn exceptions<'f>(assertion: &Assertion<'f>) -> Vec<&'f str> {
    let is_specific = |name: &&str| {
        (name.ends_with("Error") || name.ends_with("Exception"))
            && !matches!(*name, "Error" | "Exception" | "BaseException" | "RuntimeException")
    };
    let name_of = |operand: &Node<'f>| match operand.text().strip_suffix(".class") {
        Some(class) => class.rsplit('.').next().unwrap_or(class),
        None => Chain::of(*operand).last_name(),
    };
    assertion
        .operands
        .iter()
        .take(2)
        .filter(|_| assertion.demand == Demand::Raises && !assertion.negated)
        .map(name_of)
        .filter(is_specific)
        .collect()
}
