use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::census::Census;
use crate::contract::Cited;
use crate::{Finding, Place, Remedy};

pub(crate) const ABOUT: About = About {
    name: "duplicate-id",
    group: Group::Contract,
    severity: Severity::Error,
    blocks: true,
    summary: "Two tests in the project have one ID.",
    reason: "History and requirements are tied to a test by its ID, so both holders are blocked until one \
        changes. `--fix` leaves the ID with the first holder, by path and line.",
    file: "test_cart.py",
    bad: concat!(example!(), example!(second, id = "TC-CART-001")),
    good: concat!(example!(), example!(second, id = "TC-CART-002")),
};

pub(crate) fn check(id: &Cited, here: &Place, census: &Census) -> Option<Finding> {
    let holders = census.holders_of(&id.id);
    let other = holders.iter().find(|holder| *holder != here).or(holders.get(1))?;
    let more = if holders.len() > 2 { format!(" and by {} more", holders.len() - 2) } else { String::new() };
    let finding =
        Finding::new(Rule::DuplicateId, id.span, format!("{} is also used by the test at {other}{more}", id.id));
    Some(Finding { related: Some(other.clone()), ..finding.mended_by(Remedy::NextId { in_bulk: other <= here }) })
}
