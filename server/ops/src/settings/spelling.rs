//! A setting's value, however it was typed.

use anyhow::{Result, bail};
use serde_json::Value;

/// Gives it the type of its default, where there is no doubt what is meant.
pub(super) fn as_meant(given: Value, default: &Value, key: &str) -> Result<Value> {
    Ok(match (default, given) {
        // A glob has commas of its own, between braces.
        (Value::Array(_), Value::String(line)) if !line.contains('{') => list(line.split(',').map(Value::from), key),
        (Value::Array(_), Value::Array(items)) => list(items, key),
        (Value::Array(_), lone @ Value::String(_)) => list([lone], key),
        (Value::Number(_), Value::String(text)) => {
            let digits = if key.starts_with("coverage.") { text.trim().trim_end_matches('%') } else { &text };
            match digits.trim().parse() {
                Ok(number) => Value::Number(number),
                Err(_) => bail!("it must be a plain number such as {default}, not `{text}`"),
            }
        }
        (Value::Bool(_), Value::String(word)) => match word.trim().to_ascii_lowercase().parse() {
            Ok(truth) => Value::Bool(truth),
            Err(_) => bail!("it must be true or false, not `{word}`"),
        },
        (_, given) => given,
    })
}

/// Semicolons part items too, and an empty item is none.
fn list(items: impl IntoIterator<Item = Value>, key: &str) -> Value {
    let spelt = |part: &str| if key == "reporting.formats" { part.to_ascii_lowercase() } else { part.to_owned() };
    let parts = |item: Value| match item {
        Value::Null => Vec::new(),
        Value::String(text) => {
            text.split(';').map(str::trim).filter(|part| !part.is_empty()).map(|part| spelt(part).into()).collect()
        }
        other => vec![other],
    };
    items.into_iter().flat_map(parts).collect()
}
