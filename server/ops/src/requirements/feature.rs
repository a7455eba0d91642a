//! Gherkin: a tag such as `@REQ-12` defines a requirement, whose text is what it tags.

use anyhow::{Result, anyhow, ensure};
use gherkin::{Feature, GherkinEnv, ParseError, Scenario};
use rustc_hash::FxHashMap;
use utf_engine::contract::RequirementPattern;
use utf_model::Span;

use super::Definition;

/// The parser's time grows with the square of the lines.
const MOST_LINES: usize = 20_000;

pub(super) fn in_gherkin(text: &str, pattern: &RequirementPattern) -> Result<Vec<Definition>> {
    if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
        return Ok(Vec::new());
    }
    ensure!(text.lines().count() <= MOST_LINES, "it is longer than the limit of {MOST_LINES} lines; split the feature");
    let feature = Feature::parse(text, GherkinEnv::default()).map_err(|error| explained(&error, text))?;
    let offsets = &tag_offsets(text);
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
            offset: offsets.get(tag.as_str()).copied().unwrap_or_default(),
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

/// Where each tag is first written. The parser keeps no positions for tags.
fn tag_offsets(text: &str) -> FxHashMap<&str, usize> {
    let lines = text.lines().rev().filter(|line| line.trim_start().starts_with('@'));
    let tags = lines.flat_map(|line| line.split(|letter: char| letter == '@' || letter.is_whitespace()));
    tags.map(|tag| (tag, Span::of_slice(text, tag).start())).collect()
}

/// The parser gives its place only in its message, along with a set of tokens that is in no order.
fn explained(error: &ParseError, text: &str) -> anyhow::Error {
    let message = error.to_string();
    let line = message.split([' ', ':']).find_map(|word| word.parse::<usize>().ok()).unwrap_or(1);
    let line = line.min(text.lines().count());
    let hint = if text.contains('\u{a0}') { ", and spaces must not be no-break ones" } else { "" };
    anyhow!(
        "not valid Gherkin at or just before line {line}: it starts with `Feature:`, and keywords such as `Scenario:` \
         and `Given` keep their letter case{hint}"
    )
}
