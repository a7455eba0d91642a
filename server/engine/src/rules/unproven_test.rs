use utf_model::{Evidence, ProofVerdict, Severity};

use super::{About, Group, Rule, example};
use crate::Finding;
use crate::contract::{Block, Section};
use crate::source::tokens;

pub(crate) const ABOUT: About = About {
    name: "unproven-test",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A test calls itself meaningful, and `utf prove` found that it catches no sabotage.",
    reason: "The test still passed when the code under it was made to give wrong answers. The warning goes when the \
        test or that code changes.",
    file: "test_cart.py",
    bad: example!(
        "test_total",
        id = "TC-CART-001",
        outcome = "EXPECTED_OUTCOME: total gives a sum for the two lines, and no error message.",
        gaps = "GAPS_MISSING: Does not cover discounts, rounding or an empty cart.",
        code = "assert total([2, 3]) != \"error\""
    ),
    good: example!(),
};

pub fn check(block: &Block, evidence: &Evidence) -> Option<Finding> {
    let entry = block.entry(Section::Meaning).filter(|_| evidence.verdict == ProofVerdict::Unproven)?;
    let message = format!("the test calls itself meaningful, but {}", evidence.reason);
    Some(Finding::new(Rule::UnprovenTest, entry.span_of(claim(&entry.value)?), message))
}

/// The word, if it is the first verdict and is not denied.
fn claim(value: &str) -> Option<&str> {
    let is_one_of = |word: &str, known: &[&str]| known.iter().any(|start| word.to_lowercase().starts_with(start));
    let words: Vec<&str> = tokens(value).collect();
    let at = words.iter().position(|word| is_one_of(word, &["meaningful", "redundant", "hallucinat"]))?;
    let is_denied = words[at.saturating_sub(2)..at].iter().any(|word| is_one_of(word, &["not", "isn", "hardly"]));
    (!is_denied && is_one_of(words[at], &["meaningful"])).then(|| words[at])
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_first_verdict_that_is_not_denied_is_a_claim() {
        let values =
            ["This is MEANINGFUL, not redundant", "Not very meaningful", "Redundant, if meaningful once", "Fine"];
        assert_eq!(values.map(super::claim), [Some("MEANINGFUL"), None, None, None]);
    }
}
