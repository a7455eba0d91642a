//! The words of an exported test's contract.

use utf_engine::contract::Section;
use utf_engine::words::{counted, listed};

use super::Purpose;
use super::stand_ins::StandIns;
use crate::scenario::Scenario;

pub fn section(section: Section, scenario: &Scenario, purpose: &Purpose<'_>, stand_ins: &StandIns) -> String {
    let specs = || scenario.steps.iter().map(|step| &step.spec);
    let calls = || {
        specs().map(|spec| {
            format!(
                "`{} {}`",
                spec.method(),
                stand_ins.hidden_in(&stand_ins.secrets.of_same_names().link(&spec.endpoint_url))
            )
        })
    };
    let checks: usize = specs().map(|spec| spec.assertions.len() + usize::from(!spec.expected_schema.is_empty())).sum();
    match section {
        Section::TestId => String::new(),
        Section::Why => purpose.why.map_or_else(
            || {
                format!(
                    "Clients rely on the journey `{}`, and break if one of its answers changes.",
                    stand_ins.hidden_in(&scenario.name)
                )
            },
            |why| stand_ins.hidden_in(why),
        ),
        Section::Requirement if purpose.requirements.is_empty() => format!("TODO: {}", section.purpose()),
        Section::Requirement => purpose.requirements.join(", "),
        Section::How => format!(
            "GIVEN the running service WHEN a client sends {} THEN each answer has the status, the shape and the values that are asserted.",
            calls().collect::<Vec<_>>().join(", then ")
        ),
        Section::Coverage => format!(
            "Path coverage of this one journey: 100% of its {}. The share of the service's code is not measured.",
            counted(scenario.steps.len(), "step")
        ),
        Section::Outcome => format!(
            "The service answers with status {}, in that order, and meets {} of its bodies and headers.",
            listed(specs().map(|spec| spec.status().to_string()), "and"),
            counted(checks, "check")
        ),
        Section::Gaps => {
            "Only these requests are sent: other inputs, other orders of the steps and load are not covered.".to_owned()
        }
        Section::Meaning => {
            "Meaningful: it calls the real service, and fails if a status or an asserted value changes.".to_owned()
        }
    }
}
