use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::Finding;
use crate::contract::{Block, Grade, Scorecard};

pub(crate) const ABOUT: About = About {
    name: "weak-section",
    group: Group::Contract,
    severity: Severity::Note,
    blocks: false,
    summary: "A section earns half credit.",
    reason: "The section is too short, or lacks a part that it should have: GIVEN, WHEN and THEN; a kind of \
        coverage and a percentage; or a verdict. This does not block unless the total falls under the \
        minimum.",
    file: "test_cart.py",
    bad: example!(gaps = "GAPS_MISSING: No discounts."),
    good: example!(),
};

pub(crate) fn check(block: &Block, card: &Scorecard) -> impl Iterator<Item = Finding> {
    block.entries().filter_map(|(section, entry)| {
        let Grade::Half(lack) = card.grade(section) else { return None };
        let message =
            format!("{} {lack}, so it earns {} of {}", section.label(), card.earned(section), section.weight());
        Some(Finding::new(Rule::WeakSection, entry.span(), message))
    })
}
