//! PICT's model files. As in PICT, names and texts are compared without regard to case.

mod constraint;
mod predicate;
#[cfg(test)]
mod tests;
mod token;

use std::rc::Rc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashMap;
use serde_json::{Number, Value};

use crate::covering::MAX_VALUES;
use crate::input::{Faults, Place};
use crate::label::quoted;
use crate::model::Model;

const OWN_LINE: &str = "a comment needs a line of its own";

/// A parameter as constraints see it.
struct Domain {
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
        let commented = self.written.iter().find(|value| value.contains(" #") || value.contains("\t#"))?;
        Some(format!("{} is read as a value, since {OWN_LINE}", quoted(commented)))
    }
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

#[derive(Default)]
struct Domains {
    all: Vec<Domain>,
    /// By name, in capitals.
    positions: FxHashMap<String, usize>,
    values: usize,
}

impl Domains {
    fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(&name.to_uppercase()).copied()
    }

    fn add(&mut self, name: &str, domain: Domain) {
        self.positions.insert(name.to_uppercase(), self.all.len());
        self.values += domain.values.len();
        self.all.push(domain);
    }
}

fn unsupported(feature: &str) -> String {
    format!("PICT's {feature} are not supported")
}

pub fn read(text: &str, source: &str) -> Result<Model> {
    let source: Rc<str> = source.into();
    let place = |line| Place { source: source.clone(), line: Some(line) };
    let (mut model, mut faults, mut domains) = (Model::default(), Faults::default(), Domains::default());
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).peekable();
    while let Some((number, line)) = lines.next_if(|(_, line)| !starts_constraint(line)) {
        if let Some((name, domain)) = declaration(line, &domains, &place(number), &mut faults) {
            model.notes.extend(domain.doubt().map(|doubt| format!("{}: {doubt}", place(number))));
            let values = typed(&domain);
            if let [Value::String(only)] = &values[..]
                && only.contains([';', '\t'])
            {
                let note = format!("{} is one value, since only commas separate values", quoted(only));
                model.notes.push(format!("{}: {note}", place(number)));
            }
            model.declare(name, values, &place(number), &mut faults);
            domains.add(name, domain);
        }
        // Now, since reuse can double a list on every line.
        ensure!(domains.values <= MAX_VALUES, "{}: the model has more than {MAX_VALUES} values", place(number));
    }
    if domains.all.is_empty() {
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
fn declaration<'a>(line: &'a str, earlier: &Domains, place: &Place, faults: &mut Faults) -> Option<(&'a str, Domain)> {
    if line.starts_with('{') {
        faults.add(place, unsupported("sub-models, `{ A, B } @ 2`,"));
        return None;
    }
    let Some((name, list)) = line.split_once(':').or_else(|| line.split_once(',')) else {
        faults.add(place, "a parameter is written as `Name: value, value`");
        return None;
    };
    let name = name.trim();
    if earlier.position(name).is_some() {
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
    let reused =
        |value: &str| Some(&earlier.all[earlier.position(value.strip_prefix('<')?.strip_suffix('>')?)?].written);
    let listed = || list.split(',').map(str::trim);
    if listed().map(|value| reused(value).map_or(1, Vec::len)).sum::<usize>() > MAX_VALUES {
        faults.add(place, format!("{} has more than {MAX_VALUES} values", quoted(name)));
        return None;
    }
    let mut written = Vec::new();
    for value in listed() {
        match (reused(value), feature_of(value)) {
            (Some(others), _) => written.extend_from_slice(others),
            (None, feature) => {
                written.push(value.to_owned());
                feature.into_iter().for_each(|it| faults.add(place, format!("{}: {}", quoted(value), unsupported(it))));
            }
        }
    }
    let numbers: Option<Vec<Operand>> = written.iter().map(|value| number(value).map(Operand::Number)).collect();
    let values = numbers.unwrap_or_else(|| written.iter().map(|value| Operand::Text(value.to_uppercase())).collect());
    Some((name, Domain { written, values }))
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
