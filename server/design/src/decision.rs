//! Decision tables: every combination of conditions, with the rules that decide it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use serde_json::{Map, Value};

use crate::audit::violation;
use crate::input::{Content, Faults, Node};
use crate::label::{identity, quoted};
use crate::model::{Model, some_of};
use crate::space::Row;

pub const MAX_ROWS: usize = 65_536;
/// With more, a table without rules is not even drafted.
pub const MOST_DRAFTED_CONDITIONS: usize = 3;
/// Stands for any value of a condition that has no such value.
const WILDCARDS: [&str; 2] = ["-", "*"];

#[derive(Debug)]
pub struct Decisions {
    /// Its parameters are the conditions, and its constraints say which combinations cannot occur.
    pub conditions: Model,
    pub actions: Vec<String>,
    pub rules: Vec<Rule>,
}

#[derive(Debug)]
pub struct Rule {
    pub id: String,
    /// The conditions that it names, each with the values that it accepts.
    when: Vec<(usize, Vec<usize>)>,
    /// For each action, false if it is not taken, else true or its argument.
    pub then: Vec<Value>,
}

#[derive(Debug)]
pub struct Case {
    pub row: Row,
    /// The rules that apply. None is a gap.
    pub rules: Vec<usize>,
}

/// Rules that apply together.
#[derive(Debug)]
pub struct Clash<'a> {
    pub first: &'a Case,
    pub count: usize,
}

impl Decisions {
    /// `document` has `conditions` and `actions`, and may have `rules` and `constraints`.
    pub fn read(document: &Node) -> Result<Self> {
        let mut faults = Faults::default();
        faults.require_keys(document, &["conditions", "actions", "rules", "constraints"]);
        let mut table = Self { conditions: Model::default(), actions: Vec::new(), rules: Vec::new() };
        let filled = |key| document.get(key).filter(|node| node.list().is_none_or(|items| !items.is_empty()));
        match (filled("conditions"), filled("actions")) {
            (Some(conditions), Some(actions)) => {
                table.read_conditions(conditions, &mut faults);
                table.read_actions(actions, &mut faults);
                filled("constraints").into_iter().for_each(|list| table.conditions.forbid_listed(list, &mut faults));
                for rule in filled("rules").map(Node::one_or_many).unwrap_or_default() {
                    table.read_rule(rule, &mut faults);
                }
            }
            _ => faults.add(&document.place, "a table needs at least one of `conditions` and one of `actions`"),
        }
        faults.finish().map(|()| table)
    }

    fn read_conditions(&mut self, conditions: &Node, faults: &mut Faults) {
        let wanted = "a condition is a name, for true or false, or a name with a list of values";
        for item in conditions.one_or_many() {
            let name = item.text().or_else(|| item.get("name")?.text());
            if name.is_some() && item.map().is_some() {
                faults.require_keys(item, &["name", "values"]);
            }
            match (name, item.get("values")) {
                (Some(name), Some(values)) => self.conditions.declare_listed(name, values, faults),
                (Some(name), None) => {
                    self.conditions.declare(name, vec![true.into(), false.into()], &item.place, faults)
                }
                (None, _) => {
                    let entries = faults.entries(item, wanted);
                    entries.into_iter().for_each(|(name, values)| self.conditions.declare_listed(name, values, faults));
                }
            }
        }
    }

    fn read_actions(&mut self, actions: &Node, faults: &mut Faults) {
        for item in actions.one_or_many() {
            match item.text().filter(|name| !name.trim().is_empty()) {
                Some(name) if self.conditions.position(name).is_some() || self.action(name).is_some() => {
                    faults.add(&item.place, format!("{} is given twice", quoted(name)));
                }
                Some(name) => self.actions.push(name.to_owned()),
                None => faults.add(&item.place, "an action is a name"),
            }
        }
    }

    fn action(&self, name: &str) -> Option<usize> {
        self.actions.iter().position(|action| action == name)
    }

    fn read_rule(&mut self, node: &Node, faults: &mut Faults) {
        faults.require_keys(node, &["id", "description", "conditions", "actions"]);
        let (Some(conditions), Some(actions)) =
            (node.get("conditions").filter(|node| node.map().is_some()), node.get("actions"))
        else {
            return faults.add(&node.place, "a rule needs `conditions`, an object, and `actions`");
        };
        let id = node.get("id").map(|id| id.text().map_or_else(|| id.value().to_string(), str::to_owned));
        let id = id.unwrap_or_else(|| format!("R{}", self.rules.len() + 1));
        if self.rules.iter().any(|rule| rule.id == id) {
            faults.add(&node.place, format!("the rule {} is given twice", quoted(&id)));
        }
        let rule = Rule { id, when: self.read_when(conditions, faults), then: self.read_then(actions, faults) };
        self.rules.push(rule);
    }

    fn read_when(&self, conditions: &Node, faults: &mut Faults) -> Vec<(usize, Vec<usize>)> {
        let mut when = Vec::new();
        for (name, values) in entries_if_any(conditions, faults) {
            let Some(at) = self.conditions.position(name) else {
                faults.add(&values.place, self.conditions.lacks(name));
                continue;
            };
            let (condition, value) = (&self.conditions.parameters[at], values.value());
            let is_wildcard = value.is_null() || WILDCARDS.iter().any(|sign| value == *sign);
            if !is_wildcard || condition.position(&value).is_some() {
                when.push((at, condition.choose(values, faults)));
            }
        }
        when
    }

    /// From a name, a list of names, or an object from names to truths or arguments.
    fn read_then(&self, actions: &Node, faults: &mut Faults) -> Vec<Value> {
        let given: Vec<(Option<&str>, &Node, Value)> = match actions.content {
            Content::Map(_) => entries_if_any(actions, faults)
                .into_iter()
                .map(|(name, node)| (Some(name), node, node.value()))
                .collect(),
            _ => actions.one_or_many().iter().map(|node| (node.text(), node, true.into())).collect(),
        };
        let mut then = vec![Value::Bool(false); self.actions.len()];
        for (name, node, value) in given {
            match name.and_then(|name| self.action(name)) {
                Some(at) => then[at] = truth_or_argument(value),
                None => {
                    let shown = name.map_or_else(|| crate::label::spelt(&node.value()), quoted);
                    let known = some_of(self.actions.iter().map(|action| quoted(action)));
                    faults.add(&node.place, format!("there is no action {shown}; there are {known}"));
                }
            }
        }
        then
    }

    /// Whether it is so small that, with no rules, a draft may guess at them.
    pub fn can_be_drafted(&self) -> bool {
        self.actions.len() == 1 && self.conditions.parameters.len() <= MOST_DRAFTED_CONDITIONS
    }

    /// Every combination that can occur.
    pub fn cases(&self) -> Result<Vec<Case>> {
        let space = &self.conditions.space;
        let count: f64 = space.sizes.iter().map(|size| *size as f64).product();
        ensure!(count <= MAX_ROWS as f64, "the table has {count} combinations, and the limit is {MAX_ROWS}");
        let case = |row: Row| {
            let applies = |rule: &usize| self.rules[*rule].when.iter().all(|(at, values)| values.contains(&row[*at]));
            Case { rules: (0..self.rules.len()).filter(applies).collect(), row }
        };
        let cases: Vec<Case> = space.rows().filter(|row| violation(space, row).is_none()).map(case).collect();
        ensure!(!cases.is_empty(), "the constraints forbid every row");
        Ok(cases)
    }

    /// The actions, if some rule applies and all that do agree.
    pub fn outcome(&self, case: &Case) -> Option<&[Value]> {
        let (first, others) = case.rules.split_first()?;
        let then = &self.rules[*first].then;
        let agrees = |rule: &usize| self.rules[*rule].then.iter().map(identity).eq(then.iter().map(identity));
        others.iter().all(agrees).then_some(then)
    }

    /// A draft takes its one action where each condition is true, or else has its first value.
    pub fn guess(&self, case: &Case) -> bool {
        let holding = self.conditions.parameters.iter().map(|condition| condition.position(&true.into()).unwrap_or(0));
        holding.eq(case.row.iter().copied())
    }

    /// A note on each rule that never applies, and each action that no rule takes.
    pub fn unused(&self, cases: &[Case]) -> Vec<String> {
        let applied: BTreeSet<usize> = cases.iter().flat_map(|case| case.rules.iter().copied()).collect();
        let rules = (0..self.rules.len()).filter(|rule| !applied.contains(rule));
        let is_idle = |at: &usize| !self.rules.is_empty() && self.rules.iter().all(|rule| rule.then[*at] == false);
        let actions = (0..self.actions.len()).filter(is_idle);
        let rules = rules
            .map(|rule| format!("the constraints leave no combination for the rule {}", quoted(&self.rules[rule].id)));
        rules.chain(actions.map(|at| format!("no rule takes the action {}", quoted(&self.actions[at])))).collect()
    }

    pub fn named(&self, then: &[Value]) -> Map<String, Value> {
        self.actions.iter().cloned().zip(then.iter().cloned()).collect()
    }
}

/// `refund: no` must not take the action, with "no" for its argument.
fn truth_or_argument(value: Value) -> Value {
    match value.as_str().map(|text| text.trim().to_lowercase()).as_deref() {
        Some("yes" | "true") => true.into(),
        Some("no" | "false" | "-" | "") => false.into(),
        _ if value.is_null() => false.into(),
        _ => value,
    }
}

fn entries_if_any<'a>(node: &'a Node, faults: &mut Faults) -> Vec<(&'a str, &'a Node)> {
    if node.map().is_some_and(<[_]>::is_empty) { Vec::new() } else { faults.entries(node, "an object is wanted here") }
}

/// One for each set of rules that apply together somewhere.
pub fn clashes(cases: &[Case]) -> Vec<Clash<'_>> {
    let mut by_rules = BTreeMap::new();
    for case in cases.iter().filter(|case| case.rules.len() > 1) {
        by_rules.entry(&case.rules).or_insert(Clash { first: case, count: 0 }).count += 1;
    }
    by_rules.into_values().collect()
}
