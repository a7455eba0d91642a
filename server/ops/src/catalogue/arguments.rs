//! Takes arguments as agents really send them.

use anyhow::{Result, bail};
use heck::ToSnakeCase;
use serde_json::Value;
use utf_engine::words::listed;

use super::Object;

/// In snake case, without nulls, and with `limit` filled in where the tool has one.
pub(super) fn normalised(given: Object, schema: &Object, limit: Option<usize>) -> Result<Object> {
    let known = &schema["properties"];
    let mut arguments = Object::new();
    for (name, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let name = Some(name.to_snake_case()).filter(|name| name != "cwd").unwrap_or_else(|| "project_dir".to_owned());
        let Some(wanted) = known.get(&name) else {
            let properties = known.as_object().into_iter().flatten();
            let names = properties.filter(|(_, property)| property.get("deprecated").is_none()).map(|(name, _)| name);
            bail!("there is no argument `{name}`; this tool takes {}", listed(names, "and"));
        };
        let value = coerced(value, wanted["type"].as_str());
        if arguments.get(&name).is_some_and(|earlier| *earlier != value) {
            bail!("{name} is given twice, under two spellings; give it once");
        }
        arguments.insert(name, value);
    }
    if let Some(limit) = limit.filter(|_| known.get("limit").is_some()) {
        arguments.entry("limit").or_insert(limit.into());
    }
    Ok(arguments)
}

/// Some clients send every value as text, and a model may give one item where a list is wanted.
fn coerced(value: Value, wanted: Option<&str>) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    match (wanted, parsed) {
        (Some("array"), Some(list @ Value::Array(_))) => list,
        (Some("array"), _) if !value.is_array() => Value::Array(vec![value]),
        (Some("object" | "integer" | "number" | "boolean"), Some(parsed)) => parsed,
        _ => value,
    }
}
