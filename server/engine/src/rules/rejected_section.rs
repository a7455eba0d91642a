use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::contract::{Block, Grade, Scorecard, Section};
use crate::{Finding, Remedy};

pub(crate) const ABOUT: About = About {
    name: "rejected-section",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "A section is written, but does not do its job.",
    reason: "Four things earn nothing: an ID that is not well formed, a short reason such as \"to test the \
        function\", a mapping with no requirement ID, and gaps of \"none\".",
    file: "test_cart.py",
    bad: example!(gaps = "GAPS_MISSING: none"),
    good: example!(),
};

pub(crate) fn check(block: &Block, card: &Scorecard) -> impl Iterator<Item = Finding> {
    block.entries().filter_map(|(section, entry)| {
        let Grade::Rejected(reason) = card.grade(section) else { return None };
        let finding = |subject: &str| Finding::new(Rule::RejectedSection, entry.span(), format!("{subject} {reason}"));
        Some(match section {
            Section::TestId => {
                finding(&format!("the ID `{}`", entry.value)).mended_by(Remedy::NextId { in_bulk: true })
            }
            _ => finding(section.label()),
        })
    })
}
