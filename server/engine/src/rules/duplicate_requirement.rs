use utf_model::{Severity, Span};

use super::{About, Group, Rule};
use crate::{Finding, Requirement};

pub(crate) const ABOUT: About = About {
    name: "duplicate-requirement",
    group: Group::Contract,
    severity: Severity::Warning,
    blocks: false,
    summary: "A requirement is defined twice.",
    reason: "A test that cites the ID cannot say which of the two it verifies. The first definition, by path and \
        line, is the one that counts.",
    file: "requirements.md",
    bad: "\
- REQ-12: The total is the sum of the lines.
- REQ-12: A negative price is refused.
",
    good: "\
- REQ-12: The total is the sum of the lines.
- REQ-13: A negative price is refused.
",
};

pub fn finding(span: Span, first: &Requirement) -> Finding {
    let message = format!("{} is already defined at {}", first.id, first.place);
    Finding { related: Some(first.place.clone()), ..Finding::new(Rule::DuplicateRequirement, span, message) }
}
