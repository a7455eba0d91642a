//! Looks for arguments that lead down each of a function's paths, among the constants that it compares against.

use super::evaluate::{Names, Scope, comparisons, measured};
use super::promises::with_executors;
use super::trial::{Trial, labels, switch_parts};
use super::{Bound, Parameter, Reader, Sort, Symbol, Value, tokens};
use crate::Language;
use crate::form::{Comparison, Kind, Node, Role};
use crate::words::{excerpt, is_any_of, words};

const MOST_TRIALS: usize = 600;
/// How far from a real number its neighbour across a boundary lies.
const REAL_STEP: f64 = 0.01;
/// Quotes, markup and a path that climbs, as one text.
const MALFORMED: &str = "'; --<x>../%00";

/// One call of a function.
#[derive(Debug, Clone)]
pub struct Case {
    pub purpose: Purpose,
    /// One for each parameter. None where no literal will do.
    pub arguments: Vec<Option<Value>>,
    pub ending: Ending,
    /// What must hold for the call to end so, which the source does not settle.
    pub condition: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Typical,
    /// Another way to succeed.
    Alternative,
    Error,
    /// By index into the symbol's limits.
    Boundary(usize),
    /// This parameter is empty, zero or absent.
    Edge(usize),
    /// This parameter is a wrong credential.
    WrongCredential(usize),
    Malformed(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// By index into the symbol's errors.
    Fails(usize),
    Returns(Value),
    /// It returns, with a result that is computed or with none.
    Succeeds,
    Unknown,
}

type Arguments = Vec<Option<Value>>;

impl<'f> Reader<'f> {
    fn scope(&self, parameters: &[Parameter], arguments: &[Option<Value>], body: Node<'f>) -> Scope<'_, 'f> {
        let given = |name: &'f str| {
            let index = parameters.iter().position(|parameter| parameter.name == name)?;
            Some((name, arguments.get(index).cloned().flatten()))
        };
        let locals: Names<'f> =
            body.subtree().filter(|node| node.is(Kind::Name)).map(Node::text).filter_map(given).collect();
        Scope { constants: &self.constants, locals }
    }

    pub(super) fn limits(&self, parameters: &[Parameter], body: Node<'f>) -> Vec<Bound> {
        let scope = self.scope(parameters, &[], body);
        let mut limits = Vec::new();
        let mut add = |subject: Node<'f>, how: Comparison, constant: Node<'f>, place: Node<'f>| {
            let (named, of_length) = measured(subject).map_or((subject, false), |object| (object, true));
            let parameter = parameters.iter().position(|parameter| parameter.name == named.text())?;
            let constant = scope.value(constant)?;
            let upward = if matches!(how, Comparison::Above | Comparison::AtMost) { 1 } else { -1 };
            let beyond = match constant {
                Value::Int(number) => number.checked_add(upward).map(Value::Int),
                Value::Float(real) => Some(Value::Float(((real + upward as f64 * REAL_STEP) * 1e9).round() / 1e9)),
                _ => None,
            };
            let sides = beyond.filter(|_| how.orders()).map_or_else(Vec::new, |beyond| vec![constant.clone(), beyond]);
            limits.push(Bound {
                parameter,
                of_length,
                constant,
                sides,
                text: excerpt(place.text()),
                span: place.span(),
            });
            Some(())
        };
        for node in with_executors(body) {
            for (left, how, right) in comparisons(node) {
                let mirrored = match how {
                    Comparison::Above => Comparison::Below,
                    Comparison::Below => Comparison::Above,
                    Comparison::AtLeast => Comparison::AtMost,
                    Comparison::AtMost => Comparison::AtLeast,
                    other => other,
                };
                add(left, how, right, node).or_else(|| add(right, mirrored, left, node));
            }
            if let Some((Some(subject), arms)) = switch_parts(node) {
                for label in arms.into_iter().flat_map(labels) {
                    add(subject, Comparison::Equal, label, label);
                }
            }
        }
        limits
    }

    /// `wrapper` is something around the body that may change what it does, such as a decorator.
    pub(super) fn cases(&self, symbol: &Symbol, body: Node<'f>, wrapper: Option<Node<'f>>) -> Vec<Case> {
        let run = |arguments: Arguments| {
            let mut trial = Trial::run(body, self.scope(&symbol.parameters, &arguments, body), &symbol.errors);
            trial.doubts.splice(0..0, wrapper);
            (arguments, trial)
        };
        let choices: Vec<Arguments> = (0..symbol.parameters.len()).map(|index| self.choices(symbol, index)).collect();
        let trials: Vec<(Arguments, Trial<'f>)> = combinations(&choices).into_iter().map(run).collect();

        // The main path is the one that gets furthest.
        let depth = |trial: &Trial<'f>| std::cmp::Reverse(trial.exit.map_or(u32::MAX, |exit| exit.id));
        let successes = || trials.iter().filter(|(_, trial)| trial.error.is_none());
        let ordinary = || successes().filter(|(arguments, _)| !arguments.iter().flatten().any(Value::is_absent));
        let main = ordinary()
            .min_by_key(|(_, trial)| (trial.result == Some(Value::Bool(false)), depth(trial)))
            .or_else(|| successes().next());
        let base = &main.unwrap_or(&trials[0]).0;
        let nearest = |is_wanted: &dyn Fn(&Arguments, &Trial<'f>) -> bool| {
            let distance = |arguments: &Arguments| arguments.iter().zip(base).filter(|(a, b)| a != b).count();
            let wanted = trials.iter().filter(|(arguments, trial)| is_wanted(arguments, trial));
            wanted.min_by_key(|(arguments, trial)| (!trial.doubts.is_empty(), distance(arguments)))
        };
        let with = |index: usize, value: Value| {
            let mut arguments = base.clone();
            arguments[index] = Some(value);
            run(arguments)
        };

        let mut cases: Vec<Case> = main.iter().map(|found| case(Purpose::Typical, found, symbol)).collect();
        for (index, error) in symbol.errors.iter().enumerate() {
            let found = nearest(&|_, trial| trial.error == Some(index));
            cases.push(found.map_or_else(
                || Case {
                    purpose: Purpose::Error,
                    arguments: base.clone(),
                    ending: Ending::Fails(index),
                    condition: Some(
                        error.condition.clone().unwrap_or_else(|| format!("line {} is reached", error.line)),
                    ),
                },
                |found| case(Purpose::Error, found, symbol),
            ));
        }
        let mut further = Vec::new();
        for (index, limit) in symbol.limits.iter().enumerate() {
            for value in limit.sides.iter().filter_map(|side| self.meeting(symbol, limit, side)) {
                let decides = |trial: &Trial<'f>| trial.decided.iter().any(|span| span.contains(limit.span));
                let found =
                    nearest(&|arguments, trial| arguments[limit.parameter].as_ref() == Some(&value) && decides(trial));
                further.push(case(
                    Purpose::Boundary(index),
                    found.unwrap_or(&with(limit.parameter, value.clone())),
                    symbol,
                ));
            }
        }
        for (_, trial) in successes().filter(|(_, trial)| trial.doubts.is_empty() && trial.result.is_some()) {
            if cases
                .iter()
                .chain(&further)
                .all(|known| Some(&known.ending) != trial.result.clone().map(Ending::Returns).as_ref())
            {
                let found = nearest(&|_, other| other.error.is_none() && other.result == trial.result);
                further.extend(found.map(|found| case(Purpose::Alternative, found, symbol)));
            }
        }
        for (index, parameter) in symbol.parameters.iter().enumerate() {
            further.extend(parameter.sort.empty().map(|empty| case(Purpose::Edge(index), &with(index, empty), symbol)));
            if parameter.sort == Sort::Text {
                let (purpose, text) = match is_credential(&parameter.name) {
                    true => (Purpose::WrongCredential(index), "not-the-right-one"),
                    false => (Purpose::Malformed(index), MALFORMED),
                };
                further.push(case(purpose, &with(index, Value::Text(text.to_owned())), symbol));
            }
        }
        cases.extend(further);
        cases
    }

    /// The argument that puts a limit's subject at `side`.
    fn meeting(&self, symbol: &Symbol, limit: &Bound, side: &Value) -> Option<Value> {
        let parameter = &symbol.parameters[limit.parameter];
        let is_narrow = self.language != Language::Python
            && parameter
                .type_name
                .as_deref()
                .is_some_and(|name| tokens(name).any(|word| is_any_of(word, &["float", "float32"])));
        match side {
            Value::Int(length) if limit.of_length => parameter.sort.of_length(usize::try_from(*length).ok()?),
            Value::Float(real) if is_narrow && f64::from(*real as f32) != *real => None,
            _ => parameter.sort.admits(side).then(|| side.clone()),
        }
    }

    /// The values worth trying for a parameter, the most ordinary first.
    fn choices(&self, symbol: &Symbol, index: usize) -> Arguments {
        let parameter = &symbol.parameters[index];
        let mut choices = vec![if parameter.is_optional { parameter.default.clone() } else { parameter.sort.sample() }];
        let limits = || symbol.limits.iter().filter(|limit| limit.parameter == index);
        let near = limits().flat_map(|limit| {
            let listed = if let Value::List(items) = &limit.constant {
                &items[..]
            } else {
                std::slice::from_ref(&limit.constant)
            };
            listed.iter().chain(&limit.sides).filter_map(|side| self.meeting(symbol, limit, side))
        });
        let may_be_absent = match parameter.type_name.as_deref() {
            None => true,
            Some(name) if self.language.is_script() || self.language == Language::Python => {
                tokens(name).any(|word| matches!(word, "null" | "undefined" | "None" | "Optional" | "unknown" | "any"))
            }
            Some(_) => true,
        };
        let absent =
            limits().map(|limit| limit.constant.clone()).filter(|constant| constant.is_absent() && may_be_absent);
        let truths = [true, false].map(Value::Bool).into_iter().filter(|truth| parameter.sort.admits(truth));
        for value in
            parameter.sort.sample().into_iter().chain(near).chain(truths).chain(parameter.sort.empty()).chain(absent)
        {
            if !choices.contains(&Some(value.clone())) {
                choices.push(Some(value));
            }
        }
        choices
    }
}

/// Whether a name is that of something which proves who the caller is.
pub fn is_credential(name: &str) -> bool {
    let known = [
        "token",
        "password",
        "passwd",
        "secret",
        "credential",
        "credentials",
        "apikey",
        "jwt",
        "signature",
        "authorization",
    ];
    words(name).any(|word| is_any_of(word, &known))
        || name.to_ascii_lowercase().replace(['_', '-'], "").contains("apikey")
}

/// The first choices, then those that differ from them in one place, then in two, and so on up to a limit.
fn combinations(choices: &[Arguments]) -> Vec<Arguments> {
    let mut all = vec![(0, choices.iter().map(|values| values[0].clone()).collect::<Arguments>())];
    let mut next = 0;
    while next < all.len() && all.len() < MOST_TRIALS {
        let (from, parent) = all[next].clone();
        for (index, values) in choices.iter().enumerate().skip(from) {
            for value in values[1..].iter().take(MOST_TRIALS.saturating_sub(all.len())) {
                let mut arguments = parent.clone();
                arguments[index] = value.clone();
                all.push((index + 1, arguments));
            }
        }
        next += 1;
    }
    all.into_iter().map(|(_, arguments)| arguments).collect()
}

fn case(purpose: Purpose, (arguments, trial): &(Arguments, Trial<'_>), symbol: &Symbol) -> Case {
    let condition = trial.doubts.first().map(|doubt| {
        let quoted = |node: Node<'_>| super::quoted(node.text().lines().next().unwrap_or_default());
        match doubt.child(Role::Condition).filter(|_| doubt.is(Kind::If)) {
            Some(test) => format!("the call gets past the test {}", quoted(test)),
            None if doubt.is(Kind::Name) => format!("{} has a real value", quoted(*doubt)),
            None => format!("the call gets past {}", quoted(*doubt)),
        }
    });
    let fits = |value: &Value| match symbol.results.first() {
        Some(result) if !value.is_absent() => {
            let language = trial.exit.map_or(Language::Python, Node::language);
            language == Language::Python || language.is_script() || Sort::of_type(result, language).admits(value)
        }
        _ => symbol.returns_value,
    };
    let ending = match (trial.error, &trial.result) {
        (Some(error), _) if condition.is_none() || purpose == Purpose::Error => Ending::Fails(error),
        _ if condition.is_some() => Ending::Unknown,
        (_, Some(result)) if fits(result) => Ending::Returns(result.clone()),
        _ => Ending::Succeeds,
    };
    Case { purpose, arguments: arguments.clone(), condition: condition.filter(|_| ending != Ending::Unknown), ending }
}
