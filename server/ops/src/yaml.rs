//! YAML and JSON as a tree that remembers its lines.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ParseResult, parse_to_ast};
use serde::Deserialize;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{DuplicateKeyPolicy, Spanned, UserMessageFormatter};
use utf_design::input::plain_key;

const MOST_LEVELS: usize = 64;
const MOST_ITEMS: usize = 1_000_000;
const MOST_REPEATED_ITEMS: usize = 100_000;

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
        let is_json = Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        let text: Cow<'_, str> = if is_json { without_comments(text, name)?.into() } else { text.into() };
        let options = serde_saphyr::options! {
            duplicate_keys: duplicate_keys,
            budget: serde_saphyr::budget! { max_depth: MOST_LEVELS, max_events: MOST_ITEMS },
            alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_REPEATED_ITEMS },
        };
        serde_saphyr::from_str_with_options(&text, options).map_err(|error| {
            let place =
                error.location().map_or_else(String::new, |place| format!(":{}:{}", place.line(), place.column()));
            let cause = error.without_snippet().render_with_formatter(&UserMessageFormatter);
            // The library names most of its limits only as it would to a debugger.
            if cause.contains("too large or too complex") {
                return anyhow!(
                    "{name}{place}: it is over a limit: {MOST_LEVELS} levels of nesting, {MOST_ITEMS} items, or \
                     aliases that repeat {MOST_REPEATED_ITEMS} items or 64 MB of text"
                );
            }
            let cause = cause.split(" at line ").next().unwrap_or(&cause);
            let hint = error.location().and_then(|place| earlier_slip(&text, place.line() as usize));
            let format = if is_json { "JSON" } else { "YAML" };
            anyhow!("{name}{place}: not valid {format}: {cause}{}", hint.unwrap_or_default())
        })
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

/// Comments and trailing commas are let through, and nothing whose meaning is in doubt.
pub fn parse_json<'t>(text: &'t str, name: &str, collect: &CollectOptions) -> Result<ParseResult<'t>> {
    let options =
        ParseOptions { allow_missing_commas: false, allow_non_finite_numbers: false, ..ParseOptions::default() };
    parse_to_ast(text, collect, &options).map_err(|error| {
        anyhow!("{name}:{}:{}: not valid JSON: {}", error.line_display(), error.column_display(), error.kind())
    })
}

/// Sound JSON is YAML too, but YAML would take a comment of its for part of a key. Lines and offsets stay as they are.
fn without_comments(json: &str, name: &str) -> Result<String> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let mut bytes = json.as_bytes().to_vec();
    for found in parse_json(json, name, &collect)?.tokens.into_iter().flatten() {
        if matches!(found.token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            let comment = &mut bytes[found.range.start..found.range.end];
            comment.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        }
    }
    Ok(String::from_utf8(bytes)?)
}

/// YAML takes a title, or a key with a no-break space, for the start of a long text, and stumbles only on a later line.
fn earlier_slip(text: &str, error_line: usize) -> Option<String> {
    let is_content = |(line, _): &(&str, usize)| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let lines: Vec<(&str, usize)> = text.lines().zip(1..=error_line).filter(is_content).collect();
    let is_misspaced =
        |line: &str| line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}');
    match (lines.iter().rev().take(2).find(|(line, _)| is_misspaced(line)), &lines[..]) {
        (Some((_, number)), _) => Some(format!("; line {number} has a no-break space in place of a plain one")),
        (None, [(title, number), _, ..]) if title.starts_with(char::is_alphanumeric) && !title.contains(':') => {
            Some(format!("; if line {number} is a title, start it with `#`"))
        }
        _ => None,
    }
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
