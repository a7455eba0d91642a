//! One side of an assertion, and the values that it selects from a response.

use anyhow::{Context as _, Result, bail};
use serde_json::Value;
use serde_json_path::JsonPath;
use utf_engine::words::counted;

use crate::payload::Payload;
use crate::secrets::{is_secret_field, is_secret_parameter};

#[derive(Debug, Clone, PartialEq)]
pub enum Operand {
    Path(String),
    Function(Function, String),
    Header(String),
    /// The body as text.
    Body,
    Literal(Value),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Count,
    Length,
    Sum,
}

impl Operand {
    /// One that reads the response.
    pub fn subject(text: &str) -> Result<Self> {
        match Self::parse(text.trim()) {
            _ if text == "body" => Ok(Self::Body),
            Ok(Self::Literal(_)) | Err(_) => {
                bail!("`{text}` is not a JSONPath such as $.id, nor header.NAME, body, count(), length() or sum()")
            }
            subject => subject,
        }
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let functions = [("count(", Function::Count), ("length(", Function::Length), ("sum(", Function::Sum)];
        let call =
            functions.into_iter().find_map(|(name, own)| Some((own, text.strip_prefix(name)?.strip_suffix(')')?)));
        let quoted =
            text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).filter(|rest| !rest.contains('\''));
        let is_word = !text.contains(char::is_whitespace) && !text.starts_with(['"', '\'', '[', '{', '=']);
        Ok(if let Some((function, path)) = call {
            Self::Function(function, path.trim().to_owned())
        } else if let Some(name) =
            text.strip_prefix("header.").or_else(|| text.strip_prefix("headers.")).filter(|_| is_word)
        {
            Self::Header(name.to_ascii_lowercase())
        } else if text.starts_with('$') && !text.starts_with("${") && !text.starts_with("$${") {
            Self::Path(text.to_owned())
        } else if let Ok(value) = text.parse() {
            Self::Literal(value)
        } else {
            let word = quoted.or(is_word.then_some(text));
            Self::Literal(word.with_context(|| format!("{text} is not one value; write it as JSON"))?.into())
        })
    }

    pub fn validate(&self) -> Result<()> {
        if let Self::Path(path) | Self::Function(_, path) = self {
            JsonPath::parse(path).with_context(|| format!("`{path}` is no JSONPath"))?;
        }
        Ok(())
    }

    pub fn is_secret(&self) -> bool {
        match self {
            Self::Path(path) => path.split(['.', '[']).any(is_secret_field),
            Self::Header(name) => is_secret_parameter(name),
            _ => false,
        }
    }

    pub fn one_value(&self, payload: &Payload) -> Result<Value> {
        match <[Value; 1]>::try_from(self.values(payload)?) {
            Ok([value]) => Ok(value),
            Err(values) => bail!("it selects {}", counted(values.len(), "value")),
        }
    }

    pub(super) fn values(&self, payload: &Payload) -> Result<Vec<Value>> {
        let select = |path: &str| match &payload.json {
            Ok(json) => Ok(JsonPath::parse(path)?.query(json).all()),
            Err(fault) => bail!("{fault}"),
        };
        let length = |value: &Value| match value {
            Value::String(text) => Ok(Value::from(text.chars().count())),
            Value::Array(items) => Ok(items.len().into()),
            Value::Object(fields) => Ok(fields.len().into()),
            _ => bail!("a value that has no length"),
        };
        Ok(match self {
            Self::Path(path) => select(path)?.into_iter().cloned().collect(),
            Self::Function(Function::Count, path) => vec![select(path)?.len().into()],
            Self::Function(Function::Length, path) => select(path)?.into_iter().map(length).collect::<Result<_>>()?,
            Self::Function(Function::Sum, path) => vec![sum(&select(path)?).context("a value that is no number")?],
            Self::Header(name) => payload.headers.get(name).map(Value::from).into_iter().collect(),
            Self::Body => vec![payload.text.as_str().into()],
            Self::Literal(value) => vec![value.clone()],
        })
    }
}

/// Fractions are rounded to nine places, so that 0.1 and 0.2 make 0.3.
fn sum(values: &[&Value]) -> Option<Value> {
    let whole = values.iter().try_fold(0i64, |sum, value| sum.checked_add(value.as_i64()?));
    let real = || values.iter().map(|value| value.as_f64()).sum::<Option<f64>>();
    whole.map(Value::from).or_else(|| format!("{:.9}", real()?).parse().ok())
}
