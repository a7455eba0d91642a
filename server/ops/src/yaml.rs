//! YAML and JSON as a tree that remembers its lines.

use std::fmt;

use anyhow::{Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Spanned, UserMessageFormatter};

pub enum Yaml {
    Scalar(Value),
    List(Vec<Spanned<Yaml>>),
    Map(Vec<(Spanned<String>, Spanned<Yaml>)>),
}

impl Yaml {
    /// An error starts with `name`, and the line and column.
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        Self::parse_by(DuplicateKeyPolicy::Error, text, name)
    }

    /// Keeps every entry of a key that is repeated.
    pub fn parse_with_repeats(text: &str, name: &str) -> Result<Self> {
        Self::parse_by(DuplicateKeyPolicy::LastWins, text, name)
    }

    fn parse_by(duplicate_keys: DuplicateKeyPolicy, text: &str, name: &str) -> Result<Self> {
        serde_saphyr::from_str_with_options(text, serde_saphyr::options! { duplicate_keys: duplicate_keys }).map_err(
            |error| {
                let place =
                    error.location().map_or_else(String::new, |place| format!(":{}:{}", place.line(), place.column()));
                let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
                anyhow!("{name}{place}: not valid YAML: {}", cause.split(" at line ").next().unwrap_or(&cause))
            },
        )
    }

    /// Each key in lower case with underscores, its line and its value. Those left empty are passed over.
    pub fn entries(&self) -> Result<Vec<(String, u64, &Self)>> {
        let entries = match self {
            Self::Map(entries) => entries.iter().filter(|(_, item)| !matches!(item.value, Self::Scalar(Value::Null))),
            Self::Scalar(Value::Null) => return Ok(Vec::new()),
            _ => bail!("it must hold keys with values"),
        };
        Ok(entries.map(|(key, item)| (plain_key(&key.value), key.referenced.line(), &item.value)).collect())
    }

    /// One text, or a list of them.
    pub fn texts(&self) -> Result<Vec<String>> {
        match self {
            Self::Scalar(Value::Null) => Ok(Vec::new()),
            Self::Scalar(value) => Ok(vec![value.as_str().map_or_else(|| value.to_string(), str::to_owned)]),
            Self::List(items) => Ok(items.iter().map(|item| item.value.texts()).collect::<Result<Vec<_>>>()?.concat()),
            Self::Map(_) => bail!("it must be text or a list of texts; put quotes round any that holds `: `"),
        }
    }

    pub fn to_json(&self) -> Value {
        match self {
            Self::Scalar(value) => value.clone(),
            Self::List(items) => items.iter().map(|item| item.value.to_json()).collect(),
            Self::Map(entries) => {
                Value::Object(entries.iter().map(|(key, item)| (key.value.clone(), item.value.to_json())).collect())
            }
        }
    }
}

/// A key, however it was typed.
pub fn plain_key(key: &str) -> String {
    key.trim().to_ascii_lowercase().replace(['-', ' '], "_")
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {
        $(fn $method<E: Error>(self, value: $kind) -> Result<Yaml, E> {
            Ok(Yaml::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Yaml;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a YAML value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    // Beyond 64 bits a whole number is rounded, as in JSON.
    fn visit_i128<E: Error>(self, value: i128) -> Result<Yaml, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u128<E: Error>(self, value: u128) -> Result<Yaml, E> {
        self.visit_f64(value as f64)
    }

    fn visit_unit<E: Error>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_none<E: Error>(self) -> Result<Yaml, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Yaml::Map)
    }
}
