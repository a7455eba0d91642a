//! Reads a JSON object as people and models write one: keys in any case style, and one text for a list of them.

use anyhow::{Context as _, Result, ensure};
use serde_json::{Map, Value};

use super::one_line;

pub const CASE_ID: &[&str] = &["id", "test_id", "test_case_id", "tc_id"];
pub const LINKS: &[&str] = &["covers_ac", "covers", "ac_ids", "requirement_ids"];

#[derive(Clone, Copy)]
pub struct Members<'a>(pub &'a Map<String, Value>);

impl<'a> Members<'a> {
    pub fn of(value: &'a Value) -> Result<Self> {
        value.as_object().map(Self).context("it is not an object")
    }

    /// The first of `names` that is there and not null.
    pub fn get(self, names: &[&str]) -> Option<&'a Value> {
        let letters = |name: &str| name.replace(['_', '-', ' '], "").to_ascii_lowercase();
        names.iter().map(|name| letters(name)).find_map(|name| {
            self.0.iter().find(|(key, value)| !value.is_null() && letters(key) == name).map(|(_, value)| value)
        })
    }

    /// Each on one line, and none that is empty. A whole number is text too, as an ID may be.
    pub fn texts(self, names: &[&str]) -> Result<Vec<String>> {
        let items = match self.get(names) {
            Some(Value::Array(items)) => items.as_slice(),
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        let text = |item: &Value| item.as_str().map(one_line).or_else(|| Some(item.as_i64()?.to_string()));
        let texts = items.iter().map(text).collect::<Option<Vec<_>>>();
        let texts = texts.with_context(|| format!("`{}` is not text; put it in quotes", names[0]))?;
        Ok(texts.into_iter().filter(|text| !text.is_empty()).collect())
    }

    pub fn text(self, names: &[&str]) -> Result<String> {
        Ok(self.texts(names)?.join(" "))
    }

    pub fn required(self, names: &[&str]) -> Result<Vec<String>> {
        let texts = self.texts(names)?;
        ensure!(!texts.is_empty(), "`{}` is missing or empty", names[0]);
        Ok(texts)
    }

    /// The criteria that a test case cites. One text may list several, with commas.
    pub fn links(self) -> Result<Vec<String>> {
        let texts = self.texts(LINKS)?;
        let is_list = self.get(LINKS).is_some_and(Value::is_array);
        Ok(if is_list { texts } else { texts.iter().flat_map(|text| text.split(',')).map(one_line).collect() })
    }
}
