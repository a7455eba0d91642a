//! YAML and JSON: a key that is an ID, an object with an ID among its members, or a string that starts with one.

use anyhow::Result;
use serde_json::Value;
use utf_engine::contract::RequirementPattern;

use super::headings::{names_id, names_wording};
use super::{Definition, prose};
use crate::yaml::Yaml;

pub(super) fn in_yaml(text: &str, path: &str, pattern: &RequirementPattern) -> Result<Vec<Definition>> {
    let mut reader = Reader { pattern, definitions: Vec::new() };
    reader.visit(&Yaml::parse_with_repeats(text, path)?);
    Ok(reader.definitions)
}

struct Reader<'p> {
    pattern: &'p RequirementPattern,
    definitions: Vec<Definition>,
}

impl Reader<'_> {
    fn visit(&mut self, node: &Yaml) {
        match node {
            Yaml::Scalar(_) => {}
            Yaml::List(items) => {
                for item in items {
                    let line = text_of(&item.value)
                        .and_then(|line| prose::in_line(line, offset_of(item.referenced), self.pattern));
                    // A bare ID in a list, as under `depends_on`, refers to a requirement and does not define one.
                    self.definitions.extend(line.filter(|definition| !definition.text.is_empty()));
                    self.visit(&item.value);
                }
            }
            Yaml::Map(entries) => {
                let mut own_id = entries
                    .iter()
                    .filter(|(key, _)| names_id(&key.value))
                    .filter_map(|(key, value)| Some((key, text_of(&value.value)?)));
                if let Some((key, id)) = own_id.find(|(_, id)| self.pattern.is_id(id)) {
                    self.define(id, node, key.referenced);
                }
                for (key, value) in entries {
                    let repeats_its_id = matches!(&value.value, Yaml::Map(inner) if inner.iter().any(|(_, member)| text_of(&member.value) == Some(&key.value)));
                    if self.pattern.is_id(&key.value) && !repeats_its_id {
                        self.define(&key.value, &value.value, key.referenced);
                    }
                    self.visit(&value.value);
                }
            }
        }
    }

    fn define(&mut self, id: &str, holder: &Yaml, at: serde_saphyr::Location) {
        let text = wording(holder, id);
        self.definitions.push(Definition {
            id: id.to_owned(),
            is_tentative: text.trim().is_empty(),
            text,
            offset: offset_of(at),
        });
    }
}

/// Each text that would define a requirement if it started with an ID, with its line.
pub(super) fn places_of_ids(node: &Yaml, pattern: &RequirementPattern, found: &mut Vec<(usize, String)>) {
    match node {
        Yaml::Scalar(_) => {}
        Yaml::List(items) => {
            for item in items {
                let worded = text_of(&item.value).filter(|text| text.contains(char::is_whitespace));
                found.extend(worded.map(|text| (item.referenced.line() as usize, text.to_owned())));
                places_of_ids(&item.value, pattern, found);
            }
        }
        Yaml::Map(entries) => {
            let has_id = entries
                .iter()
                .any(|(key, value)| names_id(&key.value) && text_of(&value.value).is_some_and(|id| pattern.is_id(id)));
            for (key, value) in entries {
                let id = text_of(&value.value).filter(|_| !has_id && names_id(&key.value));
                found.push((key.referenced.line() as usize, id.unwrap_or(&key.value).to_owned()));
                places_of_ids(&value.value, pattern, found);
            }
        }
    }
}

fn offset_of(at: serde_saphyr::Location) -> usize {
    at.span().byte_offset().unwrap_or_default() as usize
}

fn text_of(node: &Yaml) -> Option<&str> {
    if let Yaml::Scalar(Value::String(text)) = node { Some(text.trim()) } else { None }
}

fn wording(node: &Yaml, id: &str) -> String {
    let parts: Vec<String> = match node {
        Yaml::Scalar(_) => text_of(node).filter(|text| *text != id).map(str::to_owned).into_iter().collect(),
        Yaml::List(items) => items.iter().map(|item| wording(&item.value, id)).collect(),
        // Jira's API keeps the summary under `fields`.
        Yaml::Map(entries) => entries
            .iter()
            .filter(|(key, _)| names_wording(&key.value) || key.value == "fields")
            .map(
                |(key, value)| {
                    if key.value == "fields" { wording(&value.value, id) } else { all_words(&value.value, id) }
                },
            )
            .collect(),
    };
    parts.join(" ")
}

/// All that stands under a key such as `criteria` is wording, whatever its shape.
fn all_words(node: &Yaml, id: &str) -> String {
    let parts: Vec<String> = match node {
        Yaml::Scalar(value @ (Value::Number(_) | Value::Bool(_))) => vec![value.to_string()],
        Yaml::Scalar(_) => vec![wording(node, id)],
        Yaml::List(items) => items.iter().map(|item| all_words(&item.value, id)).collect(),
        Yaml::Map(entries) => {
            let is_text = |key: &str| matches!(key, "content" | "text");
            // A node of Jira's rich text, whose other members are its markup.
            let is_rich = entries.iter().any(|(key, _)| key.value == "type")
                && entries.iter().any(|(key, _)| is_text(&key.value));
            let kept = entries.iter().filter(|(key, _)| !is_rich || is_text(&key.value));
            kept.map(|(_, value)| all_words(&value.value, id)).collect()
        }
    };
    parts.join(" ")
}
