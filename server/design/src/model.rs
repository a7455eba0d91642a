//! Parameters, their values and the combinations that are forbidden, checked as a whole.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::input::{Content, Faults, Node, Place};
use crate::label::{self, identity, quoted, spelt};
use crate::space::{Forbidden, Space};

#[derive(Debug, Clone, Default)]
pub struct Model {
    pub parameters: Vec<Parameter>,
    pub space: Space,
    /// The constraint that each of `space.forbidden` comes from, as a message names it.
    pub origins: Vec<String>,
    /// What may not mean what its author thinks.
    pub notes: Vec<String>,
    by_name: FxHashMap<String, usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Parameter {
    pub name: String,
    pub values: Vec<Value>,
    by_identity: FxHashMap<String, usize>,
}

impl Parameter {
    pub fn position(&self, value: &Value) -> Option<usize> {
        self.by_identity.get(&identity(value)).copied()
    }

    /// A value as a cell. No two values have the same: beside the number 1, the text is `"1"`.
    pub fn label(&self, position: usize) -> String {
        let value = &self.values[position];
        let twin = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        if twin.is_some_and(|twin| self.position(&twin).is_some()) { spelt(value) } else { label::of_value(value) }
    }

    pub(crate) fn lacks(&self, value: &str) -> String {
        format!("{} has no value {value}; it has {}", quoted(&self.name), some_of(self.values.iter().map(spelt)))
    }

    /// The positions of one value, or of each in a list. A list that is itself a value stands for that.
    pub(crate) fn choose(&self, node: &Node, faults: &mut Faults) -> Vec<usize> {
        if let Some(position) = self.position(&node.value()) {
            return vec![position];
        }
        let mut chosen = Vec::new();
        for item in Some(node.one_or_many()).filter(|items| !items.is_empty()).unwrap_or(std::slice::from_ref(node)) {
            match self.position(&item.value()) {
                Some(position) => chosen.push(position),
                None if self.values.is_empty() => {}
                None => faults.add(&item.place, self.lacks(&spelt(&item.value()))),
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        chosen
    }
}

/// The first few, for a message.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const MOST: usize = 12;
    let rest = if items.len() > MOST { format!(" and {} more", items.len() - MOST) } else { String::new() };
    items.take(MOST).collect::<Vec<_>>().join(", ") + &rest
}

impl Model {
    /// `document` maps names to lists of values, or has such a map as `parameters`, beside `constraints`.
    pub fn read(document: &Node, constraints: Option<&Node>) -> Result<Self> {
        let (mut model, mut faults) = (Self::default(), Faults::default());
        let nested = document.get("parameters").filter(|inner| inner.map().is_some());
        if nested.is_some() {
            faults.require_keys(document, &["parameters", "constraints"]);
        }
        let wanted = r#"a model gives each parameter a list of values, as in {"os": ["Linux", "Windows"]}"#;
        for (name, values) in faults.entries(nested.unwrap_or(document), wanted) {
            model.declare_listed(name, values, &mut faults);
        }
        if !model.parameters.is_empty() {
            let lists = nested.and(document.get("constraints")).into_iter().chain(constraints);
            lists.for_each(|list| model.forbid_listed(list, &mut faults));
        }
        faults.finish().map(|()| model)
    }

    /// Adds a list of forbidden combinations.
    pub fn constrained(mut self, constraints: &Node) -> Result<Self> {
        let mut faults = Faults::default();
        self.forbid_listed(constraints, &mut faults);
        faults.finish().map(|()| self)
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn lacks(&self, name: &str) -> String {
        let known = some_of(self.parameters.iter().map(|parameter| quoted(&parameter.name)));
        format!("{} is not declared; there are {known}", quoted(name))
    }

    pub(crate) fn declare_listed(&mut self, name: &str, values: &Node, faults: &mut Faults) {
        let items = values.list().unwrap_or_default();
        if items.is_empty() {
            faults.add(&values.place, format!("{} needs a list of at least one value", quoted(name)));
        }
        for item in items {
            if let Content::Number(number, written) = &item.content
                && number.to_string() != *written
            {
                let place = &item.place;
                self.notes
                    .push(format!("{place}: {written} is read as the number {number}; quote it to keep it as text"));
            }
        }
        self.declare(name, items.iter().map(Node::value).collect(), &values.place, faults);
    }

    pub(crate) fn declare(&mut self, name: &str, values: Vec<Value>, place: &Place, faults: &mut Faults) {
        if name.trim().is_empty() {
            faults.add(place, "a name is blank");
        }
        if self.by_name.insert(name.to_owned(), self.parameters.len()).is_some() {
            faults.add(place, format!("{} is given twice", quoted(name)));
        }
        let mut by_identity = FxHashMap::default();
        for (position, value) in values.iter().enumerate() {
            if by_identity.insert(identity(value), position).is_some() {
                faults.add(place, format!("{} has the value {} twice", quoted(name), spelt(value)));
            }
        }
        self.space.sizes.push(values.len());
        self.parameters.push(Parameter { name: name.to_owned(), values, by_identity });
    }

    pub(crate) fn forbid_listed(&mut self, constraints: &Node, faults: &mut Faults) {
        let is_wrapped = self.position("constraints").is_none() && constraints.map().is_some_and(|map| map.len() == 1);
        let list = constraints.get("constraints").filter(|_| is_wrapped).unwrap_or(constraints);
        let wanted =
            r#"a constraint names values that may not occur together, as in {"os": "Linux", "browser": "Edge"}"#;
        for (index, constraint) in list.one_or_many().iter().enumerate() {
            let mut forbidden = Forbidden::new();
            for (name, values) in faults.entries(constraint, wanted) {
                match self.position(name) {
                    Some(parameter) => forbidden.push((parameter, self.parameters[parameter].choose(values, faults))),
                    None => faults.add(&values.place, self.lacks(name)),
                }
            }
            forbidden.sort_unstable();
            self.forbid(forbidden, format!("constraint {} ({})", index + 1, constraint.place));
        }
    }

    pub(crate) fn forbid(&mut self, forbidden: Forbidden, origin: String) {
        self.space.forbidden.push(forbidden);
        self.origins.push(origin);
    }
}
