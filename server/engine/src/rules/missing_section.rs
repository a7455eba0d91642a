use utf_model::{Severity, Span};

use super::{About, Group, Rule, example};
use crate::contract::{Block, Grade, Scorecard, Section};
use crate::words::listed;
use crate::{Finding, Remedy};

pub(crate) const ABOUT: About = About {
    name: "missing-section",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "A section of the block is absent or empty.",
    reason: "All eight sections are required. One that is absent or empty earns nothing and blocks the test, \
        whatever its total score.",
    file: "test_cart.py",
    bad: example!(gaps = "GAPS_MISSING:"),
    good: example!(),
};

pub(crate) fn check(block: &Block, card: &Scorecard, name: Span) -> Vec<Finding> {
    let finding =
        |span, message: String| Finding::new(Rule::MissingSection, span, message).mended_by(Remedy::DraftSections);
    let empty = block.entries().filter(|(section, _)| *card.grade(*section) == Grade::Empty);
    let mut findings: Vec<Finding> = empty
        .map(|(section, entry)| {
            finding(entry.label, format!("{} is empty: give {}", section.label(), section.purpose()))
        })
        .collect();
    let absent: Vec<Section> =
        Section::ALL.into_iter().filter(|section| *card.grade(*section) == Grade::Absent).collect();
    match absent[..] {
        [] => {}
        [section] => {
            findings.push(finding(name, format!("the block lacks {}: give {}", section.label(), section.purpose())))
        }
        _ => findings.push(finding(
            name,
            format!("the block lacks {}", listed(absent.iter().map(|section| section.label()), "and")),
        )),
    }
    findings
}
