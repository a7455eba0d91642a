use utf_model::{Edit, Severity};

use super::{About, Group, Rule, example};
use crate::contract::Block;
use crate::{Finding, Fix, Remedy};

pub(crate) const ABOUT: About = About {
    name: "misspelt-label",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "A label is close to a known one, but is not it.",
    reason: "A section under an unknown label counts as absent. Labels may be in any case, with spaces or \
        underscores, or in their short forms: WHY, REQ, HOW, COV, OUT, GAP and MEAN.",
    file: "test_cart.py",
    bad: example!(gaps = "GAPS_MISSNG: Does not cover discounts, rounding or an empty cart."),
    good: example!(),
};

pub(crate) fn check(block: &Block, text: &str) -> impl Iterator<Item = Finding> {
    block.entries().filter(|(_, entry)| entry.misspelt).map(|(section, entry)| {
        let (written, meant) = (&text[entry.label.range()], section.label());
        let fix = Fix {
            title: format!("Change the label to {meant}"),
            edits: vec![Edit::replace(entry.label, meant)],
            in_bulk: true,
        };
        Finding::new(Rule::MisspeltLabel, entry.label, format!("`{written}` is not a label; did you mean {meant}?"))
            .mended_by(Remedy::Edits(vec![fix]))
    })
}
