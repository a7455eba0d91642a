use utf_model::Severity;

use super::{About, Group, Rule, example};
use crate::census::Census;
use crate::outline::Test;
use crate::{Finding, Place};

pub(crate) const ABOUT: About = About {
    name: "copied-contract",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A block repeats another test's word for word.",
    reason: "WHY_GENERATED, HOW_IT_EXERCISES and EXPECTED_OUTCOME are all the same as in an earlier test, so the \
        block probably describes that test and not this one.",
    file: "test_cart.py",
    bad: concat!(example!("test_total", id = "TC-CART-001"), "\n", example!("test_empty", id = "TC-CART-002")),
    good: concat!(example!(), example!(second, id = "TC-CART-002")),
};

pub(crate) fn check(test: &Test, here: &Place, census: &Census) -> Option<Finding> {
    let original = census.first_worded(test.contract.as_ref()?.wording?).filter(|first| *first != here)?;
    let message = format!("the block's reason, steps and outcome are the same as those of the test at {original}");
    Some(Finding { related: Some(original.clone()), ..Finding::new(Rule::CopiedContract, test.name_span, message) })
}
