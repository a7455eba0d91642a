//! Text with `${name}` for a captured value and `${env.NAME}` for the environment's. `$${` stands for `${` itself.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use serde_json::Value;

use crate::request::{as_text, url_encoded};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part<'t> {
    Text(&'t str),
    Variable(&'t str),
}

pub fn parts(text: &str) -> Vec<Part<'_>> {
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        match after.split_once('}').filter(|_| !before.ends_with('$')) {
            Some((name, after)) => {
                parts.extend([Part::Text(before), Part::Variable(name.trim())]);
                rest = after;
            }
            None => {
                parts.extend([Part::Text(before), Part::Text(if before.ends_with('$') { "{" } else { "${" })]);
                rest = after;
            }
        }
    }
    parts.push(Part::Text(rest));
    parts.retain(|part| *part != Part::Text(""));
    parts
}

pub fn names(text: &str) -> impl Iterator<Item = &str> {
    parts(text).into_iter().filter_map(|part| if let Part::Variable(name) = part { Some(name) } else { None })
}

/// How a value is written into the text around it, so that it stays one value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Setting {
    Text,
    /// One that starts the URL is a URL itself.
    Url,
    JsonPath,
}

#[derive(Default)]
pub struct Variables(pub BTreeMap<String, Value>);

impl Variables {
    fn get(&self, name: &str) -> Result<&Value> {
        self.0.get(name).with_context(|| format!("no earlier step captures `{name}`"))
    }

    pub fn text(&self, template: &str, setting: Setting) -> Result<String> {
        let filled = parts(template).into_iter().enumerate().map(|(at, part)| match (part, setting) {
            (Part::Text(text), _) => Ok(text.to_owned()),
            (Part::Variable(name), Setting::Url) if at > 0 => Ok(url_encoded(&as_text(self.get(name)?))),
            (Part::Variable(name), Setting::JsonPath) => Ok(self.get(name)?.to_string()),
            (Part::Variable(name), _) => self.get(name).map(as_text),
        });
        filled.collect()
    }

    /// A string that is one variable takes that variable's type.
    pub fn value(&self, template: &Value) -> Result<Value> {
        match template {
            Value::String(text) => match parts(text).as_slice() {
                [Part::Variable(name)] => self.get(name).cloned(),
                _ => self.text(text, Setting::Text).map(Value::from),
            },
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(fields) => fields.iter().map(|(name, item)| Ok((name, self.value(item)?))).collect(),
            other => Ok(other.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_stays_one_value_wherever_it_is_put() {
        let variables = Variables([("id".into(), json!(7)), ("odd".into(), json!("a/\"${id}"))].into());
        assert_eq!(variables.value(&json!(["${id}", "#${id}", "$${id} ${"])).unwrap(), json!([7, "#7", "${id} ${"]));
        assert_eq!(variables.text("/x/${odd}", Setting::Url).unwrap(), "/x/a%2F%22%24%7Bid%7D");
        assert_eq!(variables.text("$[?@.a == ${odd}]", Setting::JsonPath).unwrap(), r#"$[?@.a == "a/\"${id}"]"#);
    }
}
