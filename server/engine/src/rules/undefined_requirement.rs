use utf_model::{Edit, Severity};

use super::{About, Group, Rule, example};
use crate::contract::{Cited, requirement_prefix};
use crate::words::{excerpt, listed, nearest};
use crate::{Finding, Fix, Remedy, Requirements};

pub(crate) const ABOUT: About = About {
    name: "undefined-requirement",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "A test cites a requirement that the project does not define.",
    reason: "A generated block can easily cite an ID that does not exist. An ID is undefined only when the \
        requirement files define others with its prefix, since BUG-7 may live in a tracker. The nearest IDs \
        are offered, and a person must choose: `--fix` never changes a citation. In the examples, \
        requirements.md defines REQ-12.",
    file: "test_cart.py",
    bad: example!(requirement = "REQ-21"),
    good: example!(),
};

const OFFERED: usize = 3;

pub fn check(cited: &Cited, requirements: &Requirements) -> Option<Finding> {
    if !requirements.is_undefined(&cited.id) {
        return None;
    }
    let ids = requirements.all().iter().map(|requirement| requirement.id.as_str());
    let mut near =
        nearest(&cited.id, ids.filter(|id| requirement_prefix(id) == requirement_prefix(&cited.id)), usize::MAX);
    near.truncate(OFFERED);
    let choice = |id: &&str| Fix {
        title: format!("Cite {id}: {}", excerpt(requirements.get(id).map_or("", |requirement| &requirement.text))),
        edits: vec![Edit::replace(cited.span, *id)],
        in_bulk: false,
    };
    let message =
        format!("{} is not defined in the requirement files; did you mean {}?", cited.id, listed(&near, "or"));
    Some(
        Finding::new(Rule::UndefinedRequirement, cited.span, message)
            .mended_by(Remedy::Edits(near.iter().map(choice).collect())),
    )
}
