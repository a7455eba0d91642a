//! Layer 3: a business rule such as `$.total == sum($.items[*].price)`.

use std::cmp::Ordering;

use anyhow::{Context as _, Result, bail, ensure};
use regex::Regex;
use serde_json::Value;
use serde_json_path::JsonPath;
use utf_engine::words::{counted, listed};

use crate::Check;
use crate::payload::Payload;
use crate::request::as_text;
use crate::secrets::{Secrets, is_secret_field, is_secret_parameter, shown};

#[derive(Debug, Clone)]
pub struct Assertion {
    /// The two halves as they were written.
    pub written: (String, String),
    pub subject: Operand,
    pub operator: Operator,
    pub object: Option<Operand>,
}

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Unequal,
    /// `<`, `<=`, `>` or `>=`.
    Order(&'static str),
    /// With false, each of these two is negated.
    In(bool),
    Contains(bool),
    Matches,
    Exists,
    Absent,
}

/// One that starts as another does comes first.
const OPERATORS: [(&str, Operator); 13] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::Order("<=")),
    (">=", Operator::Order(">=")),
    ("<", Operator::Order("<")),
    (">", Operator::Order(">")),
    ("in", Operator::In(true)),
    ("not in", Operator::In(false)),
    ("contains", Operator::Contains(true)),
    ("not contains", Operator::Contains(false)),
    ("matches", Operator::Matches),
    ("exists", Operator::Exists),
    ("absent", Operator::Absent),
];

impl Assertion {
    pub fn parse(text: &str) -> Result<Self> {
        let assertion = Self::with_blanks(text)?;
        assertion.validate().with_context(|| format!("the assertion `{text}`"))?;
        Ok(assertion)
    }

    /// Its paths and patterns are not checked, since they may have variables in them.
    pub fn with_blanks(text: &str) -> Result<Self> {
        let read = || {
            let (subject, rest) = text.trim().split_at(end_of_operand(text.trim()));
            let rest = rest.trim();
            let starts = |(name, operator): (&str, Operator)| {
                let object = rest.strip_prefix(name)?;
                let runs_on = name.ends_with(char::is_alphabetic) && object.starts_with(char::is_alphanumeric);
                (!runs_on).then_some((operator, object.trim()))
            };
            let names = || listed(OPERATORS.map(|(name, _)| name), "or");
            let (operator, object) =
                OPERATORS.into_iter().find_map(starts).with_context(|| format!("it needs an operator: {}", names()))?;
            let is_unary = matches!(operator, Operator::Exists | Operator::Absent);
            ensure!(is_unary == object.is_empty(), "its operator takes {} value", if is_unary { "no" } else { "a" });
            let object = (!is_unary).then(|| Operand::parse(object)).transpose()?;
            Ok(Self {
                written: (subject.to_owned(), rest.to_owned()),
                subject: Operand::subject(subject)?,
                operator,
                object,
            })
        };
        read().with_context(|| format!("the assertion `{text}`"))
    }

    pub fn validate(&self) -> Result<()> {
        [&self.subject].into_iter().chain(&self.object).try_for_each(Operand::validate)?;
        if let (Operator::Matches, Some(Operand::Literal(pattern))) = (self.operator, &self.object) {
            Regex::new(&as_text(pattern)).context("not a valid regular expression")?;
        }
        Ok(())
    }

    /// A header is text, and is read as JSON to be compared with a number or a truth.
    pub fn reads_header_as_json(&self) -> bool {
        let is_comparison = matches!(self.operator, Operator::Equal | Operator::Unequal | Operator::Order(_));
        let is_plain =
            matches!(self.object, Some(Operand::Literal(Value::Number(_) | Value::Bool(_)) | Operand::Function(..)));
        matches!(self.subject, Operand::Header(_)) && is_comparison && is_plain
    }

    /// JSONPath passes over an element that lacks a field, and so would the rule. Each pair is a path and that path
    /// with one more name or index, which must select as many values.
    pub fn required_steps(&self) -> Vec<(&str, &str)> {
        let mut steps = Vec::new();
        for operand in [&self.subject].into_iter().chain(&self.object).filter(|_| self.operator != Operator::Absent) {
            let (Operand::Path(path) | Operand::Function(Function::Length | Function::Sum, path)) = operand else {
                continue;
            };
            let starts = path.match_indices(['.', '[']).map(|(at, _)| &path[..at]);
            let starts: Vec<&str> =
                starts.filter(|start| JsonPath::parse(start).is_ok()).chain([path.as_str()]).collect();
            for pair in starts.windows(2) {
                let step = &pair[1][pair[0].len()..];
                if !step.starts_with("..") && !step.contains(['*', '?', ':', ',']) {
                    steps.push((pair[0], pair[1]));
                }
            }
        }
        steps
    }

    /// It must hold of every value that the subject selects, and there must be one.
    pub fn check(&self, payload: &Payload, secrets: &mut Secrets) -> Check {
        let (passed, actual) = self.judge(payload, secrets).unwrap_or_else(|error| (false, format!("{error:#}")));
        Check::new(passed, &self.written.0, &self.written.1, actual)
    }

    fn judge(&self, payload: &Payload, secrets: &mut Secrets) -> Result<(bool, String)> {
        let is_secret = self.subject.is_secret();
        let object = self.object.as_ref().map(|object| object.one_value(payload)).transpose();
        let object = object.context("its right side")?;
        if let Some(Value::String(text)) = object.as_ref().filter(|_| is_secret && self.operator == Operator::Equal) {
            secrets.learn(text);
        }
        let show = |value: &Value| shown(if is_secret { "secret" } else { "" }, value);
        let mut values = self.subject.values(payload)?;
        if let Some(json) = payload.json.as_ref().ok().filter(|_| !values.is_empty()) {
            for (parents, children) in self.required_steps() {
                let count = |path: &str| JsonPath::parse(path).map(|path| path.query(json).len());
                let (wanted, found) = (count(parents)?, count(children)?);
                ensure!(found >= wanted, "{children} is missing in {} of {wanted}", wanted - found);
            }
        }
        if self.reads_header_as_json() {
            values.iter_mut().for_each(|text| *text = as_text(text).parse().unwrap_or_else(|_| text.clone()));
        }
        let (Some(object), Some(first)) = (object, values.first()) else {
            let passed = if values.is_empty() { Operator::Absent } else { Operator::Exists } == self.operator;
            return Ok((passed, values.first().map_or_else(|| "nothing".to_owned(), show)));
        };
        let pattern = (self.operator == Operator::Matches).then(|| Regex::new(&as_text(&object))).transpose()?;
        let holds = |value: &Value| match &pattern {
            Some(pattern) => value.as_str().is_some_and(|text| pattern.is_match(text)),
            None => self.operator.holds(value, &object),
        };
        let failing: Vec<&Value> = values.iter().filter(|value| !holds(value)).collect();
        let mut actual = match (failing.first(), values.len()) {
            (_, 1) if self.subject == Operand::Body => format!("a body of {}", counted(payload.text.len(), "byte")),
            (_, 1) => show(first),
            (None, count) => format!("{count} values, the first {}", show(first)),
            (Some(value), count) => format!("{} of {count} values fail, the first {}", failing.len(), show(value)),
        };
        if let Some(other) = self.object.as_ref().filter(|object| !matches!(object, Operand::Literal(_))) {
            actual += &format!(", against {}", shown(if other.is_secret() { "secret" } else { "" }, &object));
        }
        Ok((failing.is_empty(), actual))
    }
}

/// At the first space or comparison outside brackets and quotes.
fn end_of_operand(text: &str) -> usize {
    let (mut depth, mut quote, mut is_escaped) = (0, None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (letter != open).then_some(open),
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            _ if depth == 0 && (letter.is_whitespace() || "=!<>".contains(letter)) => return at,
            _ => {}
        }
    }
    text.len()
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

    fn parse(text: &str) -> Result<Self> {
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

    fn values(&self, payload: &Payload) -> Result<Vec<Value>> {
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

impl Operator {
    fn holds(self, value: &Value, object: &Value) -> bool {
        match self {
            Self::Equal => are_equal(value, object),
            Self::Unequal => !are_equal(value, object),
            Self::Order(sign) => order(value, object).is_some_and(|order| match order {
                Ordering::Less => sign.starts_with('<'),
                Ordering::Equal => sign.ends_with('='),
                Ordering::Greater => sign.starts_with('>'),
            }),
            Self::In(wanted) => contains(object, value) == Some(wanted),
            Self::Contains(wanted) => contains(value, object) == Some(wanted),
            Self::Matches | Self::Exists | Self::Absent => false,
        }
    }
}

fn order(one: &Value, other: &Value) -> Option<Ordering> {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => match one.as_i128().zip(other.as_i128()) {
            Some((one, other)) => Some(one.cmp(&other)),
            None => one.as_f64()?.partial_cmp(&other.as_f64()?),
        },
        (Value::String(one), Value::String(other)) => Some(one.cmp(other)),
        _ => None,
    }
}

/// 1 equals 1.0, at any depth.
fn are_equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| are_equal(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(name, one)| other.get(name).is_some_and(|other| are_equal(one, other)))
        }
        _ => one == other || order(one, other) == Some(Ordering::Equal),
    }
}

/// None if `whole` is nothing that has parts.
fn contains(whole: &Value, part: &Value) -> Option<bool> {
    match whole {
        Value::String(text) => Some(text.contains(&as_text(part))),
        Value::Array(items) => Some(items.iter().any(|item| are_equal(item, part))),
        Value::Object(fields) => Some(fields.contains_key(&as_text(part))),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::request::Headers;

    #[test]
    fn each_rule_holds_or_fails_as_it_reads() {
        let json = json!({
            "total": 0.3, "id": 9007199254740993u64, "ok": true, "state": "in stock", "none": null, "tags": ["a"], "empty": [],
            "items": [{"price": 0.1, "name": "a ] b"}, {"price": 0.2, "name": "c"}]
        });
        let headers = Headers(vec![("x-count".into(), "2".into()), ("vary".into(), "Origin".into())]);
        let payload = Payload { headers, text: json.to_string(), json: Ok(json) };
        let sound = r#"$.total == sum($.items[*].price); $.items[*].price>0; $.ok == true; $.state == 'in stock';
            $.items[?@.name == "a ] b"].price <= 0.1; $.none exists; $.gone absent; length($.tags) == 1.0; count($.empty[*]) == 0;
            $.state in ["in stock"]; $.tags contains a; $.tags not contains b; $.state matches ^in; header.X-Count >= 2;
            header.x-count == count($.items[*]); header.vary == Origin; body contains stock; $.id > 9007199254740992"#;
        let faulty = r#"$.ok == 1; $.items[*].price > 0.1; $.empty[*].price > 0; $.gone != 1; $.none absent; $.gone exists;
            $.state > 1; $.total == "0.3"; $.ok not contains a; $.total == $.items[*].price; header.gone == a; length($.ok) == 0"#;
        for (rules, wanted) in [(sound, true), (faulty, false)] {
            for rule in rules.split(';') {
                let check = Assertion::parse(rule).unwrap().check(&payload, &mut Secrets::default());
                assert_eq!(check.passed, wanted, "{rule}: {}", check.actual);
            }
        }
    }

    #[test]
    fn a_slip_is_refused() {
        let slips = "; $.a; a == 1; $.a = 1; $.a === 1; $.a ==; $.a exists 1; $.[ == 1; $.a != 1 and $.b != 2; $.a matches (; $.a inside";
        for rule in slips.split(';') {
            assert!(Assertion::parse(rule).is_err(), "{rule}");
        }
    }

    #[test]
    fn an_element_that_lacks_the_field_fails_the_rule() {
        let json = json!({"items": [{"id": 1, "price": 5}, {"id": 2}], "empty": []});
        let payload = Payload { headers: Headers::default(), text: json.to_string(), json: Ok(json) };
        let sound = "$.items[*].id > 0; $.items[?@.price].price == 5; $..price == 5; count($.items[*].price) == 1; \
            sum($.empty[*].price) == 0; $.items[*].gone absent";
        let faulty = "$.items[*].price < 10; $.items.*['price'] exists; $.items[?@.id > 0].price == 5; \
            sum($.items[*].price) == 5; $.items[0].price == sum($.items[*].price); sum($.gone[*]) == 0";
        for (rules, wanted) in [(sound, true), (faulty, false)] {
            for rule in rules.split(';') {
                let check = Assertion::parse(rule).unwrap().check(&payload, &mut Secrets::default());
                assert_eq!(check.passed, wanted, "{rule}: {}", check.actual);
            }
        }
    }
}
