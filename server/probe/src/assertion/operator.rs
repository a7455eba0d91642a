//! How an assertion compares two values.

use std::cmp::Ordering;

use serde_json::Value;

use crate::request::as_text;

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
pub(super) const OPERATORS: [(&str, Operator); 13] = [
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

impl Operator {
    pub(super) fn holds(self, value: &Value, object: &Value) -> bool {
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
