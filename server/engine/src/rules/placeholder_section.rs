use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::contract::{Block, Grade, Scorecard, Section};
use crate::{Finding, Remedy};

pub(crate) const ABOUT: About = About {
    name: "placeholder-section",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "A section is a TODO, or is filler.",
    reason: "Text that starts with TODO or TBD, or that is one letter or word repeated, earns nothing. A drafted \
        block stays blocked in this way until someone has written what only a person knows.",
    file: "test_cart.py",
    bad: example!(gaps = "GAPS_MISSING: TODO: the cases that this test leaves out"),
    good: example!(),
};

pub(crate) fn check(block: &Block, card: &Scorecard) -> impl Iterator<Item = Finding> {
    block.entries().filter(|(section, _)| *card.grade(*section) == Grade::Placeholder).map(|(section, entry)| {
        let message = format!("{} is still a placeholder: give {}", section.label(), section.purpose());
        let remedy = if section == Section::TestId { Remedy::NextId { in_bulk: true } } else { Remedy::None };
        Finding::new(Rule::PlaceholderSection, entry.span(), message).mended_by(remedy)
    })
}
