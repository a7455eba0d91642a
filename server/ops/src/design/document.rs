//! JSON and YAML, as the tree that the design engines read.

use std::rc::Rc;

use anyhow::{Context as _, Result, anyhow};
use jsonc_parser::ast::Value as Json;
use jsonc_parser::common::Ranged;
use line_index::LineIndex;
use serde_json::Value;
use serde_saphyr::Spanned;
use utf_design::input::{Content, Node, Place};

use crate::yaml::{Yaml, parse_json};

pub(super) fn json(text: &str, name: &str) -> Result<Node> {
    let parsed = parse_json(text, name, &Default::default())?;
    from_json(&parsed.value.with_context(|| format!("{name} is empty"))?, &name.into(), &LineIndex::new(text))
}

fn from_json(value: &Json<'_>, source: &Rc<str>, lines: &LineIndex) -> Result<Node> {
    let line = lines.line_col((value.start() as u32).into()).line as usize + 1;
    let place = Place { source: source.clone(), line: Some(line) };
    let content = match value {
        Json::StringLit(text) => Content::Plain(text.value.as_ref().into()),
        Json::BooleanLit(truth) => Content::Plain(truth.value.into()),
        Json::NullKeyword(_) => Content::Plain(Value::Null),
        Json::NumberLit(number) => {
            let written = number.value;
            let number = written.parse().map_err(|_| anyhow!("{place}: {written} is not a finite JSON number"))?;
            Content::Number(number, written.to_owned())
        }
        Json::Array(list) => {
            Content::List(list.elements.iter().map(|item| from_json(item, source, lines)).collect::<Result<_>>()?)
        }
        Json::Object(object) => {
            let entries = object.properties.iter();
            let entries =
                entries.map(|entry| Ok((entry.name.as_str().to_owned(), from_json(&entry.value, source, lines)?)));
            Content::Map(entries.collect::<Result<_>>()?)
        }
    };
    Ok(Node { place, content })
}

pub(super) fn yaml(text: &str, name: &str) -> Result<Node> {
    let (source, tree) = (Rc::from(name), Yaml::parse(text, name)?);
    Ok(Node { content: from_yaml(&tree, None, text, &source), place: Place { source, line: Some(1) } })
}

fn from_yaml(tree: &Yaml, written: Option<&str>, text: &str, source: &Rc<str>) -> Content {
    let node = |item: &Spanned<Yaml>| {
        let span = item.defined.span();
        let bytes = span.byte_offset().zip(span.byte_len());
        let written = bytes.and_then(|(start, length)| text.get(start as usize..(start + length) as usize));
        let place = Place { source: source.clone(), line: Some(item.referenced.line() as usize) };
        Node { place, content: from_yaml(&item.value, written, text, source) }
    };
    match (tree, written) {
        (Yaml::List(items), _) => Content::List(items.iter().map(node).collect()),
        (Yaml::Map(entries), _) => {
            Content::Map(entries.iter().map(|(key, item)| (key.value.clone(), node(item))).collect())
        }
        (Yaml::Scalar(Value::Number(number)), _) => {
            Content::Number(number.clone(), written.map_or_else(|| number.to_string(), str::to_owned))
        }
        // As in YAML 1.2, `on` and `no` are words: a switch's position, or a language.
        (Yaml::Scalar(Value::Bool(truth)), Some(word)) if !word.eq_ignore_ascii_case(&truth.to_string()) => {
            Content::Plain(word.into())
        }
        (Yaml::Scalar(value), _) => Content::Plain(value.clone()),
    }
}
