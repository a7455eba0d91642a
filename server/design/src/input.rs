//! What users write, as a tree that knows where each part stands, and the faults found in it.

use std::fmt::{self, Display};
use std::rc::Rc;

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::label::quoted;

const MOST_FAULTS_SHOWN: usize = 20;

/// A file or an argument, and a line of the file.
#[derive(Debug, Clone)]
pub struct Place {
    pub source: Rc<str>,
    pub line: Option<usize>,
}

impl Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.source)?;
        self.line.map_or(Ok(()), |line| write!(out, ":{line}"))
    }
}

#[derive(Debug, Clone)]
pub struct Node {
    pub place: Place,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub enum Content {
    /// Null, a truth or a text.
    Plain(Value),
    /// With its spelling, which may say more than a float holds.
    Number(serde_json::Number, String),
    List(Vec<Node>),
    /// A key may be repeated.
    Map(Vec<(String, Node)>),
}

impl Node {
    /// For a value that came from no file.
    pub fn of(value: &Value, source: &str) -> Self {
        Self::placed(value, &Place { source: source.into(), line: None })
    }

    fn placed(value: &Value, place: &Place) -> Self {
        let content = match value {
            Value::Number(number) => Content::Number(number.clone(), number.to_string()),
            Value::Array(items) => Content::List(items.iter().map(|item| Self::placed(item, place)).collect()),
            Value::Object(entries) => {
                Content::Map(entries.iter().map(|(key, item)| (key.clone(), Self::placed(item, place))).collect())
            }
            plain => Content::Plain(plain.clone()),
        };
        Self { place: place.clone(), content }
    }

    pub fn value(&self) -> Value {
        match &self.content {
            Content::Plain(value) => value.clone(),
            Content::Number(number, _) => number.clone().into(),
            Content::List(items) => items.iter().map(Self::value).collect(),
            Content::Map(entries) => entries.iter().map(|(key, item)| (key.clone(), item.value())).collect(),
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::Plain(value) = &self.content { value.as_str() } else { None }
    }

    pub fn list(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    pub fn map(&self) -> Option<&[(String, Node)]> {
        if let Content::Map(entries) = &self.content { Some(entries) } else { None }
    }

    /// The items of a list, or else the node itself.
    pub fn one_or_many(&self) -> &[Node] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// Fails on a key that is repeated, at any depth.
    pub fn require_distinct_keys(&self) -> Result<()> {
        let (mut faults, mut waiting) = (Faults::default(), vec![self]);
        while let Some(node) = waiting.pop() {
            waiting.extend(node.list().unwrap_or_default().iter().rev());
            if node.map().is_some_and(|entries| !entries.is_empty()) {
                waiting.extend(faults.entries(node, "").into_iter().rev().map(|(_, item)| item));
            }
        }
        faults.finish()
    }

    /// A key of ours, as a [`plain_key`]. Null counts as absent.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let (_, node) = self.map()?.iter().find(|(name, _)| plain_key(name) == key)?;
        (!matches!(node.content, Content::Plain(Value::Null))).then_some(node)
    }
}

/// Our own keys are read in any letter case, and with a hyphen or a space for an underscore.
pub fn plain_key(given: &str) -> String {
    given.trim().to_ascii_lowercase().replace(['-', ' '], "_")
}

/// Gathers every fault, so that one run shows them all.
#[derive(Debug, Default)]
pub(crate) struct Faults(Vec<String>);

impl Faults {
    pub fn add(&mut self, place: &Place, message: impl Display) {
        self.0.push(format!("{place}: {message}"));
    }

    /// The entries of a map, each key once. `wanted` is the fault if it is no map, or an empty one.
    pub fn entries<'a>(&mut self, node: &'a Node, wanted: &str) -> Vec<(&'a str, &'a Node)> {
        let entries = node.map().unwrap_or_default();
        if entries.is_empty() {
            self.add(&node.place, wanted);
        }
        let (mut seen, mut distinct) = (FxHashSet::default(), Vec::new());
        for (key, item) in entries {
            match seen.insert(key) {
                true => distinct.push((key.as_str(), item)),
                false => self.add(&item.place, format!("{} is given twice", quoted(key))),
            }
        }
        distinct
    }

    /// A misspelt key must not pass for one that was left out.
    pub fn require_keys(&mut self, node: &Node, known: &[&str]) {
        let known_text = known.join(", ");
        let mut seen = FxHashSet::default();
        for (key, item) in self.entries(node, &format!("an object is wanted here, with the keys {known_text}")) {
            match known.iter().find(|known| plain_key(key) == **known) {
                Some(known) if seen.insert(known) => {}
                Some(known) => self.add(&item.place, format!("{} is given twice", quoted(known))),
                None => self.add(&item.place, format!("there is no key {}; the keys are {known_text}", quoted(key))),
            }
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        if self.0.len() > MOST_FAULTS_SHOWN {
            let rest = self.0.drain(MOST_FAULTS_SHOWN..).count();
            self.0.push(format!("and {rest} more"));
        }
        bail!("{}", self.0.join("\n"))
    }
}
