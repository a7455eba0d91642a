use rustc_hash::FxHashMap;
use utf_model::Severity;

use super::{About, Group, Rule};
use crate::outline::Outline;
use crate::{Finding, Language};

pub(crate) const ABOUT: About = About {
    name: "shadowed-test",
    group: Group::Claims,
    severity: Severity::Warning,
    blocks: false,
    summary: "A later definition of the same name replaces a test, so it never runs.",
    reason: "Python keeps only the last function or class of a name, and says nothing.",
    file: "test_cart.py",
    bad: "\
def test_total():
    assert total([2, 3]) == 5

def test_total():
    assert total([]) == 0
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
    if outline.dialect.language() != Language::Python {
        return Vec::new();
    }
    let tests: FxHashMap<_, _> =
        outline.tests.iter().map(|test| ((test.suite, test.container, &test.name), test.name_span)).collect();
    let classes: FxHashMap<_, _> =
        outline.suites.iter().map(|class| ((class.parent, class.container, &class.name), class.span)).collect();
    let shadowed = outline.tests.iter().enumerate().filter_map(|(index, test)| {
        let by_test = Some((&test.name, tests[&(test.suite, test.container, &test.name)]))
            .filter(|(_, last)| *last != test.name_span);
        let by_class = || {
            let class = &outline.suites[test.suite?];
            // `class TestCart(TestCart)` extends the first one.
            let is_base =
                outline.suites.iter().any(|other| other.bases.iter().any(|base| *base == [class.name.as_str()]));
            Some((&class.name, classes[&(class.parent, class.container, &class.name)]))
                .filter(|(_, last)| *last != class.span && !is_base)
        };
        let (name, later) = by_test.or_else(by_class)?;
        let place = outline.place(later);
        let message = format!("`{}` never runs: `{name}` is defined again on line {}", test.name, place.line);
        Some((index, Finding { related: Some(place), ..Finding::new(Rule::ShadowedTest, test.name_span, message) }))
    });
    shadowed.collect()
}
