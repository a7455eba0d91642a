//! Parameters, their values and the combinations that are forbidden, checked as a whole.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::input::{Content, Faults, Node, Place, plain_key};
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
    /// `document` maps names to lists of values, or has such a map as `parameters`. Either may have `constraints`.
    pub fn read(document: &Node, constraints: Option<&Node>) -> Result<Self> {
        let (mut model, mut faults) = (Self::default(), Faults::default());
        let nested = document.get("parameters").filter(|inner| inner.map().is_some());
        if nested.is_some() {
            faults.require_keys(document, &["parameters", "constraints"]);
        }
        let wanted = r#"a model gives each parameter a list of values, as in {"os": ["Linux", "Windows"]}"#;
        let mut own_constraints: Vec<&Node> = nested.and(document.get("constraints")).into_iter().collect();
        let entries = faults.entries(nested.unwrap_or(document), wanted);
        for &(name, values) in &entries {
            let is_section = nested.is_none() && values.one_or_many().iter().all(|item| item.map().is_some());
            match () {
                () if is_section && plain_key(name) == "constraints" && entries.len() > 1 => {
                    own_constraints.push(values)
                }
                () if is_section && plain_key(name) == "parameters" => faults.add(&values.place, wanted),
                _ => model.declare_listed(name, values, &mut faults),
            }
        }
        model.note_misplaced_constraints(&entries);
        if !model.parameters.is_empty() {
            own_constraints.into_iter().chain(constraints).for_each(|list| model.forbid_listed(list, &mut faults));
        }
        faults.finish().map(|()| model)
    }

    /// Under another key, such as `exclude`, they would pass for values and forbid nothing.
    fn note_misplaced_constraints(&mut self, entries: &[(&str, &Node)]) {
        for (name, values) in entries {
            let names_others = |item: &Node| {
                let keys = item.map().unwrap_or_default();
                !keys.is_empty() && keys.iter().all(|(key, _)| key != name && self.position(key).is_some())
            };
            if self.position(name).is_some() && values.one_or_many().iter().all(names_others) {
                let advice = "to forbid these combinations, list them as `constraints` at the top level";
                self.notes.push(format!("{}: {} is read as a parameter; {advice}", values.place, quoted(name)));
            }
        }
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
        let is_wrapped = matches!(constraints.map(), Some([(key, _)]) if self.position(key).is_none());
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
