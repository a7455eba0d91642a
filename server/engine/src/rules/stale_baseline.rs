use utf_model::{Severity, Span, TestKey};

use super::{About, Group, Rule};
use crate::Finding;

pub(crate) const ABOUT: About = About {
    name: "stale-baseline",
    group: Group::Upkeep,
    severity: Severity::Note,
    blocks: false,
    summary: "An entry of the baseline no longer applies.",
    reason: "Its finding has been mended, or its test is gone. Left in place, it would hide the fault if that \
        came back. `utf check --prune-baseline` removes such entries and adds none.",
    file: "baseline.jsonl",
    bad: r#"{"file":"test_cart.py","name":"test_gone","rule":"missing-contract"}
"#,
    good: r#"{"file":"test_cart.py","name":"test_total","rule":"missing-contract"}
"#,
};

pub fn finding(span: Span, test: &TestKey, rule: Rule) -> Finding {
    let message = format!(
        "{test} has fewer `{}` findings than the baseline waives; run `utf check --prune-baseline`",
        rule.name()
    );
    Finding::new(Rule::StaleBaseline, span, message)
}
