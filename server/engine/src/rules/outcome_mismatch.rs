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

/// The codes that libraries name by their reason phrase.
pub(crate) const PHRASES: [(&str, &str); 24] = [
    ("200", "OK"),
    ("201", "Created"),
    ("202", "Accepted"),
    ("204", "No Content"),
    ("301", "Moved Permanently"),
    ("302", "Found"),
    ("303", "See Other"),
    ("304", "Not Modified"),
    ("400", "Bad Request"),
    ("401", "Unauthorized"),
    ("403", "Forbidden"),
    ("404", "Not Found"),
    ("405", "Method Not Allowed"),
    ("406", "Not Acceptable"),
    ("409", "Conflict"),
    ("410", "Gone"),
    ("415", "Unsupported Media Type"),
    ("422", "Unprocessable Entity"),
    ("429", "Too Many Requests"),
    ("500", "Internal Server Error"),
    ("501", "Not Implemented"),
    ("502", "Bad Gateway"),
    ("503", "Service Unavailable"),
    ("504", "Gateway Timeout"),
];
/// In a clause with one of these, a code or an exception may be some other party's, or one that is ruled out.
const HEDGES: [&str; 40] = [
    "not",
    "no",
    "never",
    "without",
    "than",
    "instead",
    "upstream",
    "downstream",
    "backend",
    "remote",
    "provider",
    "underlying",
    "inner",
    "original",
    "internally",
    "cause",
    "caused",
    "wrapped",
    "wraps",
    "wrapping",
    "converted",
    "translated",
    "mapped",
    "becomes",
    "into",
    "caught",
    "handled",
    "swallowed",
    "hidden",
    "logged",
    "retried",
    "retries",
    "mock",
    "mocked",
    "stub",
    "stubbed",
    "fake",
    "first",
    "previously",
    "used",
];
/// What follows one of these is a circumstance, and not the outcome.
const CIRCUMSTANCES: [&str; 13] = [
    "when", "whenever", "if", "after", "before", "because", "since", "although", "though", "despite", "while", "on",
    "given",
];
/// So general that the test may well name a kind of them.
const GENERAL_ERRORS: [&str; 9] = [
    "Error",
    "Exception",
    "BaseException",
    "RuntimeException",
    "LookupError",
    "ArithmeticError",
    "OSError",
    "IOError",
    "IOException",
];

pub(crate) fn check(block: &Block, body: &Body<'_>) -> Option<Finding> {
    let outcome = block.entry(Section::Outcome)?;
    let has_code = outcome.value.as_bytes().windows(3).any(|run| run.iter().all(u8::is_ascii_digit));
    if !has_code && !outcome.value.contains("Error") && !outcome.value.contains("Exception") {
        return None;
    }
    let (codes, errors): (Vec<&str>, Vec<&str>) = claims(&outcome.value).partition(|claim| claim.len() == 3);

    let mismatch = |claimed: &[&str], asserted_by: for<'f> fn(&Assertion<'f>) -> Vec<&'f str>| {
        let first = claimed.first()?;
        let mut asserted: Vec<&str> = body.sound().flat_map(asserted_by).collect();
        asserted.dedup();
        let is_claimed = |leaf: Node<'_>| {
            leaf.first().is_none()
                && claimed.iter().any(|claim| leaf.text().contains(claim) || status_named(leaf.text()) == Some(claim))
        };
        let is_mentioned = body.scope.root.subtree().any(is_claimed)
            || asserted.iter().any(|asserted| outcome.value.contains(asserted));
        let message = format!("EXPECTED_OUTCOME names {first}, but the test asserts {}", listed(&asserted, "and"));
        (!asserted.is_empty() && !is_mentioned)
            .then(|| Finding::new(Rule::OutcomeMismatch, outcome.span_of(first), message))
    };
    mismatch(&codes, statuses).or_else(|| mismatch(&errors, exceptions))
}

/// The status codes and exceptions that `outcome` plainly gives as the result.
fn claims(outcome: &str) -> impl Iterator<Item = &str> {
    static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
        let code = "([1-5][0-9][0-9])";
        let status =
            format!(r"(?i:\b(?:HTTP|status|status[ _]?code|responds(?: with)?)\b[ :=]*(?:is |of |code )?){code}\b");
        let named = format!(r"\b{code} (?:{})\b", PHRASES.map(|(_, phrase)| phrase).join("|"));
        // "Returns 200 rows" names no status.
        let returned = format!(
            r"(?i:\b(?:returns?|answers?|replies|gives|gets|yields)(?: with)?(?: an?)? ){code}(?:$|[,;:]|\.(?:$| )| \(| (?:and|with|for|when|if|because|since|as|to|so|response|status|error)\b)"
        );
        Regex::new(&format!(r"(?-u){status}|{named}|{returned}|\b([A-Z]\w*(?:Error|Exception))\b"))
            .expect("a valid pattern")
    });
    let is_plain = |claim: &regex::Match<'_>| {
        let ends_clause = [',', ';', '.'];
        let before = outcome[..claim.start()].rsplit(ends_clause).next().unwrap_or_default();
        let after = outcome[claim.end()..].split(ends_clause).next().unwrap_or_default();
        let is_circumstance = |word: &str| is_any_of(word, &CIRCUMSTANCES);
        // A reason phrase's own words, as in "404 Not Found", hedge nothing.
        let own_words = words(after).take_while(|word| !is_circumstance(word) && !is_any_of(word, &["and", "with"]));
        let mut clause = words(before).chain(own_words.filter(|word| word.starts_with(char::is_lowercase)));
        !words(before).any(is_circumstance) && !clause.any(|word| is_any_of(word, &HEDGES))
    };
    let found = CLAIM.captures_iter(outcome).filter_map(|groups| groups.iter().skip(1).flatten().next());
    found.filter(is_plain).map(|claim| claim.as_str()).filter(|claim| !GENERAL_ERRORS.contains(claim))
}

/// 404 for `NOT_FOUND`, `StatusNotFound`, `isNotFound` and `HTTP_404_NOT_FOUND`.
fn status_named(name: &str) -> Option<&'static str> {
    let is_prefix = |word: &&str| is_any_of(word, &["status", "http", "sc", "is"]) || word.parse::<u16>().is_ok();
    let spelt = || words(name).skip_while(is_prefix).map(str::to_ascii_lowercase);
    PHRASES.iter().find(|(_, phrase)| spelt().eq(words(phrase).map(str::to_ascii_lowercase))).map(|(code, _)| *code)
}

/// The status codes that an assertion demands.
fn statuses<'f>(assertion: &Assertion<'f>) -> Vec<&'f str> {
    let parts = || assertion.operands.iter().flat_map(|operand| operand.subtree()).chain(assertion.node.subtree());
    let is_about_status = assertion.name == "expect"
        || parts()
            .any(|part| part.is(Kind::Name) && words(part.text()).any(|word| is_any_of(word, &["status", "code"])));
    let is_bound = |part: Node<'f>| {
        part.comparison().is_some_and(|comparison| {
            comparison.orders()
                || comparison == Comparison::NotIn
                || (comparison == Comparison::Differs && !assertion.guarded)
        })
    };
    let is_exact = !assertion.negated
        && matches!(assertion.demand, Demand::Equal | Demand::Same | Demand::Truthy | Demand::Falsy | Demand::Other)
        && !parts().any(is_bound);
    let code_of = |part: Node<'f>| match part.kind() {
        Kind::Number => {
            Some(part.text()).filter(|number| number.parse::<u16>().is_ok_and(|code| (100..600).contains(&code)))
        }
        // `Status.OK` may be any enumeration, so only a name that is plainly HTTP's counts.
        Kind::Name
            if part.parent().is_some_and(|outer| {
                outer.text().starts_with("status()")
                    || words(outer.text()).take(2).any(|word| is_any_of(word, &["http"]))
            }) && part.text() != "ok" =>
        {
            status_named(part.text())
        }
        _ => None,
    };
    let mut codes: Vec<&str> = parts().filter(|_| is_about_status && is_exact).filter_map(code_of).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}

/// The exception that an assertion demands, unless it is so general that any other would do.
fn exceptions<'f>(assertion: &Assertion<'f>) -> Vec<&'f str> {
    let is_specific =
        |name: &&str| (name.ends_with("Error") || name.ends_with("Exception")) && !GENERAL_ERRORS.contains(name);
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

#[cfg(test)]
mod tests {
    use crate::Rule;
    use crate::testing::Checked;

    #[test]
    fn only_a_plain_claim_that_the_code_contradicts_is_reported() {
        let cases = [
            ("Returns 404", "assert r.status_code == 200", true),
            ("Returns 404 when there is no such cart.", "assert r.status_code == HTTPStatus.OK", true),
            ("It answers 404 Not Found.", "assert r.status_code == 200", true),
            ("Raises KeyError for an unknown item.", "with pytest.raises(ValueError): f()", true),
            ("Returns 404", "assert r.status_code == HTTPStatus.NOT_FOUND; assert s.status_code == 200", false),
            ("Returns 300 rows", "assert r.status_code == 200", false),
            ("The upstream HTTP 503 is hidden, and the cached page is served.", "assert r.status_code == 200", false),
            ("The cached page is served when the shop answers status 503.", "assert r.status_code == 200", false),
            ("The KeyError is wrapped, so callers see one kind.", "with pytest.raises(CartError): f()", false),
            ("Raises LookupError.", "with pytest.raises(KeyError): f()", false),
        ];
        for (outcome, code, is_reported) in cases {
            let checked =
                Checked::new("test_a.py", &format!("def test_a():\n    # EXPECTED_OUTCOME: {outcome}\n    {code}\n"));
            assert_eq!(checked.rules().contains(&Rule::OutcomeMismatch), is_reported, "{outcome}");
        }
    }
}
