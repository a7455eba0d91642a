//! Gherkin: a tag such as `@REQ-12` defines a requirement, whose text is what it tags.

use anyhow::{Result, anyhow};
use gherkin::{Feature, GherkinEnv, Scenario};
use utf_engine::contract::RequirementPattern;

use super::Definition;

pub(super) fn in_gherkin(text: &str, pattern: &RequirementPattern) -> Result<Vec<Definition>> {
    // The parser needs the last line ended.
    let feature = Feature::parse(format!("{text}\n"), GherkinEnv::default())
        .map_err(|error| anyhow!("not valid Gherkin: {error}"))?;
    let mut tagged =
        vec![(&feature.tags, format!("{} {}", feature.name, feature.description.as_deref().unwrap_or_default()))];
    tagged.extend(feature.scenarios.iter().map(|scenario| (&scenario.tags, wording(scenario))));
    for rule in &feature.rules {
        tagged.push((&rule.tags, rule.name.clone()));
        tagged.extend(rule.scenarios.iter().map(|scenario| (&scenario.tags, wording(scenario))));
    }
    let definitions = tagged.into_iter().flat_map(|(tags, wording)| {
        let ids = tags.iter().flat_map(|tag| pattern.find(tag).into_iter().map(move |id| (id, tag)));
        // Many scenarios may serve one requirement.
        ids.map(move |(id, tag)| Definition {
            id: id.to_owned(),
            text: wording.clone(),
            offset: tag_offset(text, tag),
            is_tentative: true,
        })
    });
    Ok(definitions.collect())
}

fn wording(scenario: &Scenario) -> String {
    let steps = scenario.steps.iter().map(|step| format!("{} {}", step.keyword, step.value));
    let examples = scenario.examples.iter().flat_map(|examples| &examples.table).flat_map(|table| table.rows.concat());
    let lead = [format!("{}:", scenario.name), scenario.description.clone().unwrap_or_default()];
    lead.into_iter().chain(steps).chain(examples).collect::<Vec<_>>().join(" ")
}

/// Where a tag is first written. The parser keeps no positions for tags.
fn tag_offset(text: &str, tag: &str) -> usize {
    let is_whole = |(at, _): &(usize, &str)| !text[at + tag.len()..].starts_with(char::is_alphanumeric);
    text.match_indices(tag).find(is_whole).map_or(0, |(at, _)| at)
}
