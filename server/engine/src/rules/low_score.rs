use utf_model::{Severity, Span};

use super::{About, Group, Rule, example};
use crate::Finding;
use crate::contract::{Score, Thresholds};

pub(crate) const ABOUT: About = About {
    name: "low-score",
    group: Group::Contract,
    severity: Severity::Warning,
    blocks: true,
    summary: "The block scores less than the minimum.",
    reason: "A score under contract.min_score (0.85) is a warning, and one under contract.hard_block_below (0.75) \
        is an error. Both block. The other findings on the block say where the credit was lost.",
    file: "test_cart.py",
    bad: example!(
        "test_total",
        id = "TC-CART-001",
        outcome = "EXPECTED_OUTCOME: 5",
        gaps = "GAPS_MISSING: none",
        code = "assert total([2, 3]) == 5"
    ),
    good: example!(),
};

pub(crate) fn check(score: Score, thresholds: Thresholds, name: Span) -> Option<Finding> {
    let (severity, limit, setting) = match score.fraction() {
        fraction if fraction < thresholds.hard_block_below => {
            (Severity::Error, thresholds.hard_block_below, "hard limit")
        }
        fraction if fraction < thresholds.min_score => (Severity::Warning, thresholds.min_score, "minimum"),
        _ => return None,
    };
    let message = format!("the contract scores {score}, under the {setting} of {limit}");
    Some(Finding { severity, ..Finding::new(Rule::LowScore, name, message) })
}
