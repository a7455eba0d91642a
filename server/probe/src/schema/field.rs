//! One dotted path, and what must stand there.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use utf_engine::words::{counted, listed};

use super::compiled::Compiled;
use super::keywords::{FORMATS, TYPES, implied_type, type_named};
use crate::Check;
use crate::secrets::{is_secret_field, shown};

pub struct Field {
    path: String,
    /// As it was written.
    wanted: String,
    is_optional: bool,
    /// It must be one of these.
    choices: Vec<Choice>,
}

enum Choice {
    Type(&'static str),
    Schema(Compiled),
}

impl Field {
    pub fn of(path: &str, wanted: &Value) -> Result<Self> {
        let schema = |schema| Compiled::of(schema).map(Choice::Schema);
        let named = |name: &str| match (type_named(name), name.to_ascii_lowercase().replace("url", "uri")) {
            (Some(kind), _) => Ok(Choice::Type(kind)),
            (_, format) if FORMATS.contains(&format.as_str()) => schema(json!({"type": "string", "format": format})),
            _ => bail!(
                "`{name}` is no type or format; choose from {}",
                listed(TYPES.concat().iter().chain(&FORMATS), "and")
            ),
        };
        let choices = match wanted {
            Value::String(names) => {
                names.trim_end_matches('?').split('|').map(|name| named(name.trim())).collect::<Result<_>>()?
            }
            Value::Null => vec![Choice::Type("null")],
            Value::Array(values) => vec![schema(json!({"enum": values}))?],
            Value::Object(keywords) if keywords.is_empty() => vec![Choice::Type("object")],
            Value::Object(keywords) => {
                let mut keywords = keywords.clone();
                let named_kind = keywords.get("type").and_then(Value::as_str).and_then(type_named);
                if let Some(kind) = named_kind.or_else(|| implied_type(&keywords)) {
                    keywords.insert("type".to_owned(), kind.into());
                }
                // A validator passes over a format that it does not know.
                let format = keywords.get("format").and_then(Value::as_str);
                ensure!(
                    format.is_none_or(|name| FORMATS.contains(&name)),
                    "the formats are {}",
                    listed(FORMATS, "and")
                );
                vec![schema(keywords.into())?]
            }
            other => bail!("{other} is no type; to ask for that very value, write [{other}]"),
        };
        let is_optional = wanted.as_str().is_some_and(|names| names.ends_with('?'));
        let lead = if wanted.is_array() { "one of " } else { "" };
        let wanted = format!("{lead}{}", crate::request::as_text(wanted));
        Ok(Self { path: path.to_owned(), wanted, is_optional, choices })
    }

    pub fn check(&self, body: &Value) -> Check {
        let mut found = Vec::new();
        find(body, &self.path, "", &mut found);
        let leads_anywhere = !found.is_empty();
        found.retain(|(_, value)| !matches!(value, Found::Empty));
        let described = |value: &Value| match value {
            Value::Null => "null".to_owned(),
            Value::Array(items) => format!("list of {}", items.len()),
            Value::Object(_) => "dict".to_owned(),
            _ => format!("{} {}", kind_of(value), shown(value, is_secret_field(&self.path))),
        };
        let mut faults = found.iter().filter_map(|(place, value)| match value {
            Found::Empty => None,
            Found::Missing if self.is_optional => None,
            Found::Missing => Some((place, "missing".to_owned())),
            Found::NoList(value) => Some((place, format!("{}, which has no elements", described(value)))),
            Found::Value(value) => {
                (!self.choices.iter().any(|choice| choice.takes(value))).then(|| (place, described(value)))
            }
        });
        let (passed, actual) = match (faults.next(), faults.count(), found.as_slice()) {
            (Some((place, fault)), 0, _) if *place == self.path => (false, fault),
            (Some((place, fault)), 0, _) => (false, format!("{place} is {fault}")),
            (Some((place, fault)), more, _) => (false, format!("{place} is {fault}, and {more} more fail")),
            (None, _, [(_, Found::Value(value))]) => (true, described(value)),
            (None, _, []) if !self.is_optional && !leads_anywhere => {
                (false, "no element to look at; write * as *? where there may be none".to_owned())
            }
            (None, _, [_]) => (true, "missing".to_owned()),
            (None, _, all) => (true, counted(all.len(), "element")),
        };
        Check::new(passed, &self.path, &self.wanted, actual)
    }

    /// JSON Schemas that together ask the same.
    pub fn in_json_schema(&self) -> impl Iterator<Item = Value> {
        let has_wildcard = self.path.split('.').any(|step| step == "*");
        [self.of_every_element()].into_iter().chain((has_wildcard && !self.is_optional).then(|| self.of_some_element()))
    }

    /// That the path leads to anything at all.
    fn of_some_element(&self) -> Value {
        self.path.rsplit('.').fold(json!({}), |inner, step| match step {
            "*" | "*?" => {
                let mut ways = vec![
                    json!({"type": "array", "contains": inner}),
                    json!({"type": "object", "not": {"additionalProperties": {"not": inner}}}),
                ];
                ways.extend((step == "*?").then(|| json!({"enum": [[], {}]})));
                json!({"anyOf": ways})
            }
            _ => self.below(step, inner),
        })
    }

    fn of_every_element(&self) -> Value {
        let choice = |choice: &Choice| match choice {
            Choice::Type(kind) => json!({"type": kind}),
            Choice::Schema(schema) => schema.source.clone(),
        };
        let leaf = match self.choices.as_slice() {
            [only] => choice(only),
            all => json!({"anyOf": all.iter().map(choice).collect::<Vec<_>>()}),
        };
        self.path.rsplit('.').fold(leaf, |inner, step| match step {
            "*" | "*?" => json!({"type": ["array", "object"], "items": inner, "additionalProperties": inner}),
            _ => self.below(step, inner),
        })
    }

    /// The schema of what has `inner` under a name or an index.
    fn below(&self, step: &str, inner: Value) -> Value {
        match step.parse::<u8>().map(usize::from) {
            Ok(index) => {
                let items: Vec<Value> = std::iter::repeat_n(json!({}), index).chain([inner]).collect();
                json!({"type": "array", "minItems": if self.is_optional { 0 } else { index + 1 }, "prefixItems": items})
            }
            Err(_) if self.is_optional => json!({"properties": {step: inner}}),
            Err(_) => json!({"type": "object", "required": [step], "properties": {step: inner}}),
        }
    }
}

enum Found<'v> {
    Value(&'v Value),
    Missing,
    /// Nothing, where `*?` allows that.
    Empty,
    /// What stands where `*` needs a list.
    NoList(&'v Value),
}

/// Adds all that `path` leads to from `value`, which stands at `place`. A key with a dot in it wins over two steps.
fn find<'v>(value: &'v Value, path: &str, place: &str, found: &mut Vec<(String, Found<'v>)>) {
    let (step, rest) = match path.split_once('.').filter(|_| value.get(path).is_none()) {
        Some((step, rest)) => (step, Some(rest)),
        None => (path, None),
    };
    let below = |name: &str| if place.is_empty() { name.to_owned() } else { format!("{place}.{name}") };
    let children: Vec<(String, Option<&Value>)> = match (step, value) {
        ("*" | "*?", Value::Array(items)) => {
            items.iter().enumerate().map(|(at, item)| (at.to_string(), Some(item))).collect()
        }
        ("*" | "*?", Value::Object(fields)) => fields.iter().map(|(name, item)| (name.clone(), Some(item))).collect(),
        ("*" | "*?", _) => return found.push((place.to_owned(), Found::NoList(value))),
        (_, Value::Array(items)) => vec![(step.to_owned(), step.parse().ok().and_then(|at: usize| items.get(at)))],
        _ => vec![(step.to_owned(), value.get(step))],
    };
    if step == "*?" && children.is_empty() {
        found.push((place.to_owned(), Found::Empty));
    }
    for (name, child) in children {
        match (child, rest) {
            (None, _) => found.push((below(&name), Found::Missing)),
            (Some(child), None) => found.push((below(&name), Found::Value(child))),
            (Some(child), Some(rest)) => find(child, rest, &below(&name), found),
        }
    }
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "bool",
        // A whole number beyond 64 bits is read as a float.
        Value::Number(number) if number.is_f64() && number.as_f64().is_some_and(|real| real.abs() < 9e18) => "float",
        Value::Number(_) => "int",
        Value::String(_) => "str",
        Value::Array(_) => "list",
        Value::Object(_) => "dict",
    }
}

impl Choice {
    fn takes(&self, value: &Value) -> bool {
        match self {
            Self::Type("number") => value.is_number(),
            Self::Type(kind) => type_named(kind_of(value)) == Some(*kind),
            Self::Schema(schema) => schema.takes(value),
        }
    }
}
