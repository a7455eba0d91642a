//! Layer 3: a business rule such as `$.total == sum($.items[*].price)`.

mod operand;
mod operator;

use anyhow::{Context as _, Result, ensure};
use regex::Regex;
use serde_json::Value;
use serde_json_path::JsonPath;
use utf_engine::words::{counted, listed};

use crate::Check;
use crate::payload::Payload;
use crate::request::as_text;
use crate::secrets::{Secrets, shown};
pub use operand::{Function, Operand};
use operator::OPERATORS;
pub use operator::Operator;

#[derive(Debug, Clone)]
pub struct Assertion {
    /// The two halves as they were written.
    pub written: (String, String),
    pub subject: Operand,
    pub operator: Operator,
    pub object: Option<Operand>,
}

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
            for pair in beginnings(path).windows(2) {
                let step = &pair[1][pair[0].len()..];
                if !step.starts_with("..") && !step.contains(['*', '?', ':', ',']) {
                    steps.push((pair[0], pair[1]));
                }
            }
        }
        steps
    }

    /// For `$.items[*].cost absent`, the items. With none, it would hold without a look at any.
    pub fn required_elements(&self) -> Option<&str> {
        let (Operand::Path(path), Operator::Absent) = (&self.subject, self.operator) else { return None };
        beginnings(path).into_iter().rev().skip(1).find(|start| start.trim_end_matches([']', ' ']).ends_with('*'))
    }

    /// The text that a secret is compared with, which is one too.
    pub fn stated_secret(&self) -> Option<&str> {
        let Some(Operand::Literal(Value::String(text))) = &self.object else { return None };
        (self.subject.is_secret() && self.operator == Operator::Equal).then_some(text)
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
            secrets.learn(&self.written.0, text);
        }
        let show = |value: &Value| shown(value, is_secret);
        let mut values = self.subject.values(payload)?;
        if let Ok(json) = &payload.json {
            let count = |path: &str| JsonPath::parse(path).map(|path| path.query(json).len());
            if let Some(elements) = self.required_elements() {
                ensure!(count(elements)? > 0, "nothing to look at: {elements} selects no element");
            }
            for (parents, children) in self.required_steps().into_iter().filter(|_| !values.is_empty()) {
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
            actual += &format!(", against {}", shown(&object, other.is_secret()));
        }
        Ok((failing.is_empty(), actual))
    }
}

/// The path up to each of its steps, and the whole of it.
fn beginnings(path: &str) -> Vec<&str> {
    let starts = path.match_indices(['.', '[']).map(|(at, _)| &path[..at]);
    starts.filter(|start| JsonPath::parse(start).is_ok()).chain([path]).collect()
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
            sum($.empty[*].price) == 0; $.items[*].gone absent; $.empty[*] absent; $.items[?@.id > 5].id absent";
        let faulty = "$.items[*].price < 10; $.items.*['price'] exists; $.items[?@.id > 0].price == 5; \
            sum($.items[*].price) == 5; $.items[0].price == sum($.items[*].price); sum($.gone[*]) == 0; \
            $.empty[*].cost absent; $.gone.*.cost absent; $.empty[*].cost exists; length($.empty[*].tags) == 0";
        for (rules, wanted) in [(sound, true), (faulty, false)] {
            for rule in rules.split(';') {
                let check = Assertion::parse(rule).unwrap().check(&payload, &mut Secrets::default());
                assert_eq!(check.passed, wanted, "{rule}: {}", check.actual);
            }
        }
    }
}
