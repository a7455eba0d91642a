//! PICT's model files. As in PICT, names and texts are compared without regard to case.

mod constraint;
mod predicate;
#[cfg(test)]
mod tests;
mod token;

use std::rc::Rc;

use anyhow::Result;
use serde_json::{Number, Value};

use crate::input::{Faults, Place};
use crate::label::quoted;
use crate::model::Model;

const OWN_LINE: &str = "a comment needs a line of its own";

/// A parameter as constraints see it.
struct Domain {
    name: String,
    written: Vec<String>,
    /// Numbers only if all of them are.
    values: Vec<Operand>,
}

#[derive(Debug, Clone, PartialEq, PartialOrd)]
enum Operand {
    Number(f64),
    /// In capitals.
    Text(String),
}

impl Domain {
    /// What PICT reads as we do, though its author hardly meant that.
    fn doubt(&self) -> Option<String> {
        if let [only] = &self.written[..]
            && only.contains([';', '\t'])
        {
            return Some(format!("{} is one value, since only commas separate values", quoted(only)));
        }
        let commented = self.written.iter().find(|value| value.contains(" #") || value.contains("\t#"))?;
        Some(format!("{} is read as a value, since {OWN_LINE}", quoted(commented)))
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn position(domains: &[Domain], name: &str) -> Option<usize> {
    let name = name.to_uppercase();
    domains.iter().position(|domain| domain.name == name)
}

fn unsupported(feature: &str) -> String {
    format!("PICT's {feature} are not supported")
}

pub fn read(text: &str, source: &str) -> Result<Model> {
    let source: Rc<str> = source.into();
    let place = |line| Place { source: source.clone(), line: Some(line) };
    let (mut model, mut faults, mut domains) = (Model::default(), Faults::default(), Vec::new());
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    while let Some((number, line)) = lines.next_if(|(_, line)| !starts_constraint(line)) {
        if let Some(domain) = declaration(line, &domains, &place(number), &mut faults) {
            model.notes.extend(domain.1.doubt().map(|doubt| format!("{}: {doubt}", place(number))));
            model.declare(domain.0, typed(&domain.1), &place(number), &mut faults);
            domains.push(domain.1);
        }
    }
    if domains.is_empty() {
        faults.add(&place(1), "the model has no parameters; each is a line such as `OS: Linux, Windows`");
        return faults.finish().map(|()| model);
    }
    let tokens: Vec<_> =
        lines.flat_map(|(number, line)| token::split(line).map(move |token| (number, token))).collect();
    for statement in tokens.split_inclusive(|(_, token)| *token == token::Token::Sign(";")) {
        let start = place(statement[0].0);
        match constraint::read(statement, &domains) {
            Ok(read) => {
                model.notes.extend(read.notes.iter().map(|note| format!("{start}: {note}")));
                let origin = format!("the constraint at {start}");
                read.forbidden.into_iter().for_each(|forbidden| model.forbid(forbidden, origin.clone()));
            }
            Err((line, message)) => faults.add(&place(line), message),
        }
    }
    faults.finish().map(|()| model)
}

fn starts_constraint(line: &str) -> bool {
    let mut tokens = token::split(line).skip_while(token::Token::leads_a_predicate).peekable();
    match tokens.peek() {
        None | Some(token::Token::Name(_)) => true,
        Some(token::Token::Word(word)) => matches!(word.as_str(), "ISNEGATIVE" | "ISPOSITIVE") && !line.contains(':'),
        _ => false,
    }
}

/// A parameter's name as it is written, and its domain.
fn declaration<'a>(line: &'a str, earlier: &[Domain], place: &Place, faults: &mut Faults) -> Option<(&'a str, Domain)> {
    if line.starts_with('{') {
        faults.add(place, unsupported("sub-models, `{ A, B } @ 2`,"));
        return None;
    }
    let Some((name, list)) = line.split_once(':').or_else(|| line.split_once(',')) else {
        faults.add(place, "a parameter is written as `Name: value, value`");
        return None;
    };
    let name = name.trim();
    if position(earlier, name).is_some() {
        faults.add(place, format!("{} is given twice", quoted(name)));
        return None;
    }
    if is_yaml(list) {
        let advice = "this is read as a PICT model, so if it is YAML, end the file's name in .yaml";
        faults.add(place, format!("{} needs values as in `Name: value, value`; {advice}", quoted(name)));
        return None;
    }
    if name.starts_with('$') {
        faults.add(place, unsupported("result parameters, `$Name`,"));
    }
    if name.split_once('@').is_some_and(|(_, order)| number(order.trim()).is_some()) {
        faults.add(place, unsupported("orders for one parameter, `Name @ 3`,"));
    }
    let mut written = Vec::new();
    for value in list.split(',').map(str::trim) {
        let reused = value.strip_prefix('<').and_then(|rest| position(earlier, rest.strip_suffix('>')?));
        match reused {
            Some(other) => written.extend_from_slice(&earlier[other].written),
            None => written.push(value.to_owned()),
        }
        if let Some(feature) = feature_of(value).filter(|_| reused.is_none()) {
            faults.add(place, format!("{}: {}", quoted(value), unsupported(feature)));
        }
    }
    // Reuse can double a list on every line.
    if written.len() > usize::from(u16::MAX) {
        faults.add(place, format!("{} has more than {} values", quoted(name), u16::MAX));
        return None;
    }
    let numbers: Option<Vec<Operand>> = written.iter().map(|value| number(value).map(Operand::Number)).collect();
    let values = numbers.unwrap_or_else(|| written.iter().map(|value| Operand::Text(value.to_uppercase())).collect());
    Some((name, Domain { name: name.to_uppercase(), written, values }))
}

/// Nothing, as above a block, or several values in one pair of brackets.
fn is_yaml(list: &str) -> bool {
    let inner = list.trim().strip_prefix('[').and_then(|rest| Some(rest.rsplit_once(']')?.0));
    list.trim().is_empty() || inner.is_some_and(|inner| inner.contains(',') && !inner.contains(['[', ']']))
}

fn feature_of(value: &str) -> Option<&'static str> {
    let weight = value.strip_suffix(')').and_then(|rest| number(rest.rsplit_once('(')?.1.trim()));
    match value {
        "" => Some("blank values"),
        _ if value.starts_with('~') => Some("negative values"),
        _ if value.contains('|') => Some("aliases"),
        _ if weight.is_some_and(|weight| weight >= 1.0) => Some("weights"),
        _ => None,
    }
}

/// Numbers only if each is spelt as JSON would: `3.10` and `007` must come out as they went in.
fn typed(domain: &Domain) -> Vec<Value> {
    let exact = |text: &String| text.parse::<Number>().ok().filter(|number| number.to_string() == *text);
    let numbers: Option<Vec<Value>> = domain.written.iter().map(|text| exact(text).map(Value::Number)).collect();
    numbers.unwrap_or_else(|| domain.written.iter().map(|text| text.as_str().into()).collect())
}
