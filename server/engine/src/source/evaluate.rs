//! The value of an expression, where names of known value settle it.

use rustc_hash::FxHashMap;

use super::{Value, tokens};
use crate::Language;
use crate::form::{Chain, Comparison, Form, Kind, Node, Role};

/// A name that is there without a value is known to hide any constant of that name.
pub(super) type Names<'f> = FxHashMap<&'f str, Option<Value>>;

pub(super) struct Scope<'s, 'f> {
    pub constants: &'s Names<'f>,
    pub locals: Names<'f>,
}

/// The names outside functions that are given one literal value, and by declaration or convention keep it.
pub(super) fn constants<'f>(form: &'f Form<'f>) -> Names<'f> {
    let (mut names, writes) = (Names::default(), writes_by_name(form));
    let outside = form.root().subtree_until(|node| node.is(Kind::Function));
    for node in outside.filter(|node| node.is(Kind::Declare)) {
        for (target, value) in node.binding().into_iter().filter(|(target, _)| target.is(Kind::Name)) {
            let lead = &form.text[crate::lines::line_start(form.text, node.span().start())..node.span().start()];
            let is_fixed = match form.language {
                Language::Python => !target.text().contains(char::is_lowercase),
                Language::Go => {
                    let before = &form.text[..node.span().start()];
                    before.rfind("\nconst") > before.rfind("\nvar")
                }
                _ => tokens(lead).any(|word| matches!(word, "const" | "constexpr" | "final" | "readonly")),
            };
            let is_fixed = is_fixed && writes.get(target.text()) == Some(&1);
            let value = Scope { constants: &names, locals: Names::default() }.value(value);
            let value = value.filter(|value| is_fixed && !matches!(value, Value::List(_) | Value::Null));
            names.entry(target.text()).and_modify(|earlier| *earlier = None).or_insert(value);
        }
    }
    names
}

/// How often each name is declared or assigned, as a variable or as a field.
fn writes_by_name<'f>(form: &'f Form<'f>) -> FxHashMap<&'f str, usize> {
    let mut writes = FxHashMap::default();
    let is_write = |node: &Node<'f>| matches!(node.kind(), Kind::Declare | Kind::Assign | Kind::Update);
    for change in form.root().subtree().filter(is_write) {
        let targets = || change.targets().chain(change.first().filter(|_| change.targets().next().is_none()));
        let unpacked = targets().filter(|target| target.is(Kind::List)).flat_map(Node::children);
        for name in targets().chain(unpacked).filter_map(Node::final_name) {
            *writes.entry(name.text()).or_default() += 1;
        }
    }
    writes
}

/// What `len(x)`, `x.length` or `x.size()` measures.
pub(super) fn measured(node: Node<'_>) -> Option<Node<'_>> {
    let chain = matches!(node.kind(), Kind::Call | Kind::Member).then(|| Chain::of(node))?;
    match (chain.base, &chain.links[..]) {
        (None, [call]) if call.name == "len" => call.arguments().first().copied(),
        (None, [object, size]) if object.call.is_none() && matches!(size.name, "length" | "size") => Some(object.node),
        _ => None,
    }
}

/// The operands of a comparison in pairs, with the operator between each. Python may chain several.
pub(super) fn comparisons(node: Node<'_>) -> Vec<(Node<'_>, Comparison, Node<'_>)> {
    let parts: Vec<Node<'_>> = node.children().filter(|_| node.is(Kind::Binary)).collect();
    parts.windows(3).step_by(2).filter_map(|part| Some((part[0], Comparison::of(part[1].text())?, part[2]))).collect()
}

impl<'f> Scope<'_, 'f> {
    pub fn truth(&self, node: Node<'f>) -> Option<bool> {
        Some(self.value(node)?.is_truthy(node.language()))
    }

    pub fn value(&self, node: Node<'f>) -> Option<Value> {
        self.within(node, 0)
    }

    fn within(&self, node: Node<'f>, depth: usize) -> Option<Value> {
        const DEEPEST: usize = 40;
        let value = |inner| (depth < DEEPEST).then(|| self.within(inner, depth + 1))?;
        let language = node.language();
        match node.kind() {
            Kind::True | Kind::False => Some(Value::Bool(node.is(Kind::True))),
            Kind::Null => Some(if node.text() == "undefined" { Value::Missing } else { Value::Null }),
            Kind::Number => number(node.text()),
            Kind::Text => text(node),
            Kind::Name => self.locals.get(node.text()).or_else(|| self.constants.get(node.text()))?.clone(),
            // A tuple or a set equals no list, and stands for one only after `in`.
            Kind::List if language == Language::Python && !node.text().starts_with('[') && !is_searched(node) => None,
            Kind::List => node.children().map(value).collect::<Option<_>>().map(Value::List),
            Kind::Not | Kind::Unary => match (node.operator(), value(node.last()?)?) {
                ("!", operand) => Some(Value::Bool(!operand.is_truthy(language))),
                ("-", Value::Int(0)) if language.is_script() => None,
                ("-", Value::Int(number)) => number.checked_neg().map(Value::Int),
                ("-", Value::Float(number)) => Some(Value::Float(-number)),
                ("typeof", operand) => Some(Value::Text(type_of(&operand).to_owned())),
                _ => None,
            },
            Kind::If => {
                let parts: Vec<Node<'f>> = node.children().collect();
                let [first, second, otherwise] = parts[..] else { return None };
                let (condition, then) = if language == Language::Python { (second, first) } else { (first, second) };
                value(if value(condition)?.is_truthy(language) { then } else { otherwise })
            }
            Kind::Binary if node.comparison().is_some() => {
                let pairs = comparisons(node);
                let mut holds = (!pairs.is_empty()).then_some(true)?;
                for (left, comparison, right) in pairs {
                    let is_loose = language.is_script() && node.operator().len() == 2;
                    holds = holds && compare(&value(left)?, comparison, &value(right)?, language, is_loose)?;
                }
                Some(Value::Bool(holds))
            }
            Kind::Binary => {
                let (left, right) = node.sides()?;
                let left = value(left)?;
                let as_result = |given: Value| match language {
                    Language::Cpp => Value::Bool(given.is_truthy(language)),
                    _ => given,
                };
                match node.operator() {
                    "and" | "&&" if left.is_truthy(language) => value(right).map(as_result),
                    "or" | "||" if !left.is_truthy(language) => value(right).map(as_result),
                    "and" | "&&" | "or" | "||" => Some(as_result(left)),
                    operator => arithmetic(&left, operator, &value(right)?),
                }
            }
            Kind::Call | Kind::Member => match measured(node) {
                Some(object) => Some(Value::Int(value(object)?.length()? as i64)),
                None => self.member(node, &value),
            },
            _ => None,
        }
    }

    fn member(&self, node: Node<'f>, value: &dyn Fn(Node<'f>) -> Option<Value>) -> Option<Value> {
        let chain = Chain::of(node);
        let (first, last) = (chain.links.first().filter(|_| chain.base.is_none())?, chain.links.last()?);
        if !chain.has_call() {
            let is_own_class = || {
                node.ancestors().any(|outer| {
                    outer.is(Kind::Class) && outer.child(Role::Name).is_some_and(|name| name.text() == first.name)
                })
            };
            let is_own = matches!(first.name, "self" | "this" | "cls") || is_own_class();
            return self.constants.get(last.name).filter(|_| is_own && chain.links.len() == 2)?.clone();
        }
        let argument = || value(*last.arguments().first()?);
        match (chain.dotted().as_str(), &last.arguments()[..]) {
            ("Number.isInteger", [_]) => return Some(Value::Bool(argument()?.number()?.fract() == 0.0)),
            ("Array.isArray", [_]) => return Some(Value::Bool(matches!(argument()?, Value::List(_)))),
            ("isinstance", [_, kind]) => {
                let is_instance =
                    matches!((argument()?, kind.text()), (Value::Text(_), "str") | (Value::Int(_), "int"));
                return is_instance.then_some(Value::Bool(true));
            }
            _ if chain.links.len() != 2 || first.call.is_some() => return None,
            _ => {}
        }
        Some(match (value(first.node)?, last.name, last.arguments().len()) {
            (object, "isEmpty" | "empty", 0) => Value::Bool(object.length()? == 0),
            (Value::Text(text), "isBlank", 0) => Value::Bool(text.trim().is_empty()),
            (Value::Text(text), "strip" | "trim", 0) => Value::Text(text.trim().to_owned()),
            (object @ Value::Text(_), "equals", 1) => Value::Bool(object == argument()?),
            _ => return None,
        })
    }
}

fn is_searched(collection: Node<'_>) -> bool {
    let mut around = collection.parent().into_iter().flat_map(comparisons);
    around.any(|(_, how, right)| right == collection && matches!(how, Comparison::In | Comparison::NotIn))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Missing => "undefined",
        Value::Bool(_) => "boolean",
        Value::Int(_) | Value::Float(_) => "number",
        Value::Text(_) => "string",
        Value::Null | Value::List(_) => "object",
    }
}

fn number(text: &str) -> Option<Value> {
    let digits = text.replace(['_', '\''], "").to_ascii_lowercase();
    let whole = digits.trim_end_matches(['l', 'u']);
    if let Some(hex) = whole.strip_prefix("0x") {
        // Larger ones may be negative in a narrow type.
        return i32::from_str_radix(hex, 16).ok().map(|number| Value::Int(number.into()));
    }
    let is_octal = whole.len() > 1 && whole.starts_with('0');
    match whole.parse() {
        Ok(number) => (!is_octal).then_some(Value::Int(number)),
        Err(_) if digits.contains(['.', 'e']) => {
            digits.parse().ok().filter(|real: &f64| real.is_finite()).map(Value::Float)
        }
        Err(_) => None,
    }
}

/// Only a string without prefix, escape or interpolation, which means the same in every language.
fn text(node: Node<'_>) -> Option<Value> {
    let has_characters = matches!(node.language(), Language::Java | Language::Go | Language::Cpp);
    let opens_text = node.text().starts_with(['"', '`']) || (node.text().starts_with('\'') && !has_characters);
    let is_plain = opens_text && node.first().is_none() && !node.text().contains(['\\', '\n']);
    is_plain.then(|| Value::Text(node.unquoted().to_owned()))
}

/// Only where no language would overflow or round differently.
fn arithmetic(left: &Value, operator: &str, right: &Value) -> Option<Value> {
    let (Value::Int(left), Value::Int(right)) = (left, right) else { return None };
    let result = match operator {
        "+" => left.checked_add(*right)?,
        "-" => left.checked_sub(*right).filter(|result| *result >= 0)?,
        "*" => left.checked_mul(*right)?,
        "<<" => left.checked_mul(1 << u32::try_from(*right).ok().filter(|bits| *bits < 31)?)?,
        "%" if *left >= 0 && *right > 0 => left % right,
        _ => return None,
    };
    i32::try_from(result).is_ok().then_some(Value::Int(result))
}

pub(super) fn compare(
    left: &Value,
    how: Comparison,
    right: &Value,
    language: Language,
    is_loose: bool,
) -> Option<bool> {
    let is_equal = match (left, right) {
        (_, Value::List(items))
            if matches!(how, Comparison::In | Comparison::NotIn) && language == Language::Python =>
        {
            items.iter().any(|item| item == left || item.number().is_some_and(|item| left.number() == Some(item)))
        }
        _ if matches!(how, Comparison::In | Comparison::NotIn | Comparison::Instance) => return None,
        _ if let (Some(left), Some(right)) = (left.number(), right.number()) => {
            return how.holds_for(left.partial_cmp(&right)?);
        }
        _ if how.orders() => return None,
        _ if left.is_absent() || right.is_absent() => {
            left == right || (is_loose && left.is_absent() && right.is_absent())
        }
        (Value::Text(_), Value::Text(_)) if !how.is_identity() => left == right,
        (Value::Bool(_), Value::Bool(_)) => left == right,
        _ => return None,
    };
    Some(is_equal != how.is_negative())
}
