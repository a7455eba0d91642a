//! The fields of a request, and the wrong values that each is given.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};
use url::form_urlencoded;
use utf_design::boundary;
use utf_design::input::Node;
use utf_engine::words::listed;

use crate::request::{FORM, Request, as_text, form_of};

const MOST_FIELDS: usize = 100;
const OVER_LONG: usize = 10_000;
/// They break careless quoting, and do nothing if they get through.
const QUOTES: &str = r#"it's "quoted" \ %s {0}"#;
const MARKUP: &str = "<b>&amp;</b>]]>";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Home {
    Json,
    Form,
    Query,
    Path,
}

pub struct Field {
    /// Such as `items.0.id`.
    pub name: String,
    home: Home,
    pointer: String,
    value: Value,
}

/// A title, and what takes the field's place. None removes it.
pub type Change = (String, Option<Value>);

/// The values on and beside the ends of each field's range.
pub struct Ranges {
    given: BTreeMap<String, Vec<Value>>,
    of_numbers: Vec<Value>,
    of_lengths: Vec<Value>,
}

impl Ranges {
    pub fn of(given: &Map<String, Value>, request: &Request) -> Result<Self> {
        let fields = Field::all(request);
        let names = || fields.iter().map(|field| field.name.as_str());
        for name in given.keys() {
            ensure!(
                names().any(|own| own == name),
                "ranges: the request has no field `{name}`; it has {}",
                listed(names(), "and")
            );
        }
        let analyse = |ranges: Value| boundary::analyse(&Node::of(&ranges, "ranges"));
        let all_points = |found: boundary::Boundaries| (found.name, [found.invalid, found.valid].concat());
        // The limits of the columns and variables that values are commonly kept in.
        let usual = analyse(json!({"int32": [1, i32::MAX], "int64": [0, i64::MAX], "length": [1, 255]}))?;
        Ok(Self {
            given: if given.is_empty() {
                BTreeMap::new()
            } else {
                analyse(given.clone().into())?.into_iter().map(all_points).collect()
            },
            of_numbers: [&usual[0].invalid[..], &usual[1].invalid].concat(),
            of_lengths: usual[2].invalid.clone(),
        })
    }
}

fn document(request: &Request, home: Home) -> Value {
    let pairs = |text: &str| {
        form_urlencoded::parse(text.as_bytes()).map(|(name, value)| (name.into_owned(), Value::from(value))).collect()
    };
    let is_form = request.headers.media_type() == FORM;
    match home {
        Home::Json if !is_form => request.json().unwrap_or_default(),
        Home::Form if is_form => pairs(request.body.as_deref().unwrap_or_default()),
        Home::Query => pairs(request.url.query().unwrap_or_default()),
        // Another number in the path of a DELETE would name somebody else's record.
        Home::Path if request.method.is_safe() => request.url.path().split('/').skip(1).collect(),
        _ => Value::Null,
    }
}

impl Field {
    /// Shallow ones first. Of a list only the first element is taken, and of a URL's path only the numbers.
    pub fn all(request: &Request) -> Vec<Self> {
        let root = |home| Self { name: String::new(), home, pointer: String::new(), value: document(request, home) };
        let mut fields: Vec<Self> = [Home::Json, Home::Form, Home::Query, Home::Path].map(root).into();
        let roots = fields.len();
        let mut next = 0;
        while next < fields.len() && fields.len() < roots + MOST_FIELDS {
            fields.extend(fields[next].children());
            next += 1;
        }
        fields.into_iter().skip(roots).take(MOST_FIELDS).collect()
    }

    fn children(&self) -> Vec<Self> {
        let child = |step: &str, value: &Value| Self {
            name: match self.home {
                Home::Path => format!("path.{step}"),
                _ if self.name.is_empty() => step.to_owned(),
                _ => format!("{}.{step}", self.name),
            },
            home: self.home,
            pointer: format!("{}/{}", self.pointer, step.replace('~', "~0").replace('/', "~1")),
            value: value.clone(),
        };
        match &self.value {
            Value::Object(fields) => fields.iter().map(|(name, value)| child(name, value)).collect(),
            Value::Array(items) if self.home == Home::Path => {
                let numbers = items.iter().enumerate().filter(|(_, item)| as_text(item).parse::<u64>().is_ok());
                numbers.map(|(at, item)| child(&at.to_string(), item)).collect()
            }
            Value::Array(items) => items.first().map(|item| child("0", item)).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn is_container(&self) -> bool {
        self.value.is_array() || self.value.is_object()
    }

    pub fn is_in_path(&self) -> bool {
        self.home == Home::Path
    }

    /// The likeliest to find a fault come first.
    pub fn changes(&self, ranges: &Ranges) -> Vec<Change> {
        let is_json = self.home == Home::Json;
        let is_number = self.value.is_number() || (!is_json && as_text(&self.value).parse::<f64>().is_ok());
        let set = |value: Value| (format!("= {value}"), Some(value));
        let long = |length: usize| (format!("of {length} characters"), Some(Value::from("a".repeat(length))));
        let of_length = |length: &Value| length.as_u64().map(|length| long((length as usize).min(100 * OVER_LONG)));
        let given = ranges.given.get(&self.name);

        // Without a part of its path, a request would go to some other endpoint.
        let mut changes: Vec<Change> = (!self.is_in_path()).then(|| ("missing".to_owned(), None)).into_iter().collect();
        if is_json {
            changes.extend([set(if self.value.is_string() { json!(12345) } else { json!("text") }), set(Value::Null)]);
        }
        if is_number {
            changes.extend((!is_json).then(|| set(json!("text"))));
            changes.extend(given.into_iter().flatten().chain(&ranges.of_numbers).cloned().map(set));
            changes.push(set(json!(1.5e308)));
        } else if self.value.is_string() {
            changes.extend([set(QUOTES.into()), long(OVER_LONG), set(MARKUP.into()), set("é😀\0".into())]);
            changes.extend(given.unwrap_or(&ranges.of_lengths).iter().filter_map(of_length));
        }
        if is_json {
            changes.extend([json!([]), json!({})].into_iter().filter(|empty| *empty != self.value).map(set));
        }
        changes
    }

    pub fn change(&self, request: &mut Request, to: Option<&Value>) {
        let mut document = document(request, self.home);
        let (parent, step) = self.pointer.rsplit_once('/').unwrap_or_default();
        match (to, document.pointer_mut(if to.is_some() { &self.pointer } else { parent })) {
            (Some(value), Some(slot)) => slot.clone_from(value),
            (None, Some(Value::Object(fields))) => _ = fields.shift_remove(&step.replace("~1", "/").replace("~0", "~")),
            (None, Some(Value::Array(items))) => items.clear(),
            _ => {}
        }
        let form = || form_of(document.as_object().into_iter().flatten());
        match self.home {
            Home::Json => request.body = Some(document.to_string()),
            Home::Form => request.body = Some(form()),
            Home::Query => request.url.set_query(Some(form().as_str()).filter(|query| !query.is_empty())),
            Home::Path => {
                let segments: Vec<String> = document.as_array().into_iter().flatten().map(as_text).collect();
                request.url.set_path(&segments.join("/"));
            }
        }
    }
}
