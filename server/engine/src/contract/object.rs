//! A block that is written as a JSON object.

use std::collections::BTreeMap;

use serde_json::Value;
use serde_json::value::RawValue;
use utf_model::Span;

use super::{Entry, Section};

/// The members of the first object in `lines`, which are slices of `text`.
pub(super) fn entries(text: &str, lines: &[Option<&str>]) -> Option<Vec<(Section, Entry)>> {
    let lines = lines.iter().flatten().skip_while(|line| !line.starts_with('{'));
    let start = Span::of_slice(text, lines.clone().next()?).start();
    // With spaces for the comment's markers, every offset stays what it is in the source.
    let mut json = String::new();
    for line in lines {
        json.extend(std::iter::repeat_n(' ', Span::of_slice(text, line).start() - start - json.len()));
        json.push_str(line);
    }
    let members = serde_json::Deserializer::from_str(&json).into_iter::<BTreeMap<String, &RawValue>>().next()?.ok()?;
    let entry = |(key, raw): (&String, &&RawValue)| {
        let known = Section::labelled(key);
        let section = known.or_else(|| Section::resembling(key))?;
        let written = Span::of_slice(&json, raw.get());
        let label = start + json[..written.start()].rfind(key.as_str())?;
        let value = prose(&serde_json::from_str(raw.get()).ok()?).split_whitespace().collect::<Vec<_>>().join(" ");
        let inner = Span::of_slice(&json, raw.get().trim_matches('"').trim());
        let lines = (!value.is_empty()).then(|| Span::new(start + inner.start(), start + inner.end()));
        let (label, end) = (Span::new(label, label + key.len()), start + written.end());
        Some((section, Entry { label, misspelt: known.is_none(), value, lines: lines.into_iter().collect(), end }))
    };
    Some(members.iter().filter_map(entry).collect())
}

/// A list of requirements, or an object of `given`, `when` and `then`, as running text.
fn prose(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(prose).collect::<Vec<_>>().join(", "),
        Value::Object(members) => members.iter().map(|(key, item)| format!("{key} {} ", prose(item))).collect(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
