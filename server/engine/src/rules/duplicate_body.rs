use rustc_hash::FxHashMap;
use utf_model::Severity;

use super::{About, Group, Rule};
use crate::Finding;
use crate::outline::Outline;

pub(crate) const ABOUT: About = About {
    name: "duplicate-body",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A test has the same code as another in its suite.",
    reason: "Apart from its name and comments it is a copy, parameters and decorators included. Usually it was \
        meant to be edited after pasting, so what its name promises is not tested.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3]) == 5

def test_empty_total():
    assert total([2, 3]) == 5
",
    good: "\
def test_total():
    assert total([2, 3]) == 5

def test_empty_total():
    assert total([]) == 0
",
};

/// Gives each finding with the index of its test.
pub(crate) fn check(outline: &Outline) -> Vec<(usize, Finding)> {
    let mut first = FxHashMap::default();
    let mut findings = Vec::new();
    for (index, test) in outline.tests.iter().enumerate().filter(|(_, test)| test.evidence.asserts) {
        let original = &outline.tests[*first.entry((test.suite, test.container, test.code_hash)).or_insert(index)];
        if original.name != test.name {
            let place = outline.place(original.name_span);
            let message = format!("`{}` has the same code as `{}` on line {}", test.name, original.name, place.line);
            findings.push((
                index,
                Finding { related: Some(place), ..Finding::new(Rule::DuplicateBody, test.name_span, message) },
            ));
        }
    }
    findings
}
