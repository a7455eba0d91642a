//! A feature file. Users' text only ever follows a keyword on its line, where no parser gives it a meaning.

use crate::package::Scenario;

pub fn gherkin(title: &str, scenarios: &[Scenario]) -> String {
    let mut feature = format!("Feature: {title}\n");
    for scenario in scenarios {
        feature += &format!("\n  @{}\n  Scenario: {}\n", scenario.tags.join(" @"), scenario.name);
        feature.extend(scenario.steps().map(|step| format!("    {} {}\n", step.keyword, step.text)));
    }
    feature
}
