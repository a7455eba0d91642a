//! A function's parameters and results.

use super::evaluate::{Names, Scope};
use super::heads::head;
use super::{Bound, Parameter, Reader, Sort, Value, own_nodes, tokens};
use crate::Language;
use crate::form::{Kind, Node, Role};

impl<'f> Reader<'f> {
    /// Outside Java, variadic ones are left out, since a call needs nothing for them.
    pub(super) fn parameters(&self, function: Node<'f>) -> Vec<Parameter> {
        let (mut parameters, mut is_keyword_only) = (Vec::new(), false);
        for node in function.parameters() {
            let text = node.text();
            if let Some((before, name)) = text.split_once("...").filter(|_| self.language == Language::Java) {
                // An array tells overloads apart, where no argument would not.
                let item = before.rsplit("final ").next().unwrap_or(before).trim();
                let type_name = self.type_text(&format!("{item}[]"), function);
                let (name, sort) = (name.trim().to_owned(), Sort::of_type(&type_name, self.language));
                parameters.push(Parameter { name, sort, type_name: Some(type_name), ..Parameter::default() });
                continue;
            }
            is_keyword_only |= text.starts_with('*');
            let is_variadic = text.starts_with('*')
                || (text.contains("...") && node.child(Role::Value).is_none() && !text.contains(['(', '{', ':']))
                || text.starts_with("...");
            if is_variadic || matches!(text, "/" | "void") || text.starts_with("this:") {
                continue;
            }
            let default = node.child(Role::Value);
            let mut names: Vec<Node<'f>> = match self.language {
                _ if node.is(Kind::Name) => vec![node],
                Language::Cpp => node.child(Role::Name).and_then(Node::first_name).into_iter().collect(),
                _ => node.children().filter(|child| child.is(Kind::Name) && child.role() != Role::Value).collect(),
            };
            names.truncate(if self.language == Language::Go { usize::MAX } else { 1 });
            let type_name = match self.language {
                Language::Cpp => {
                    let end = default.map_or(text.len(), |default| default.span().start() - node.span().start());
                    let declared = text[..end].trim_end_matches([' ', '=']);
                    let (before, after) =
                        names.first().and_then(|name| declared.rsplit_once(name.text())).unwrap_or((declared, ""));
                    Some(format!("{before}{after}"))
                }
                _ => node.child(Role::Type).map(|kind| self.type_text(kind.text(), function)),
            };
            let type_name = type_name.map(|name| name.split_whitespace().collect::<Vec<_>>().join(" "));
            let is_marked_optional = self.language.is_script()
                && names.first().is_some_and(|name| self.form.text[name.span().end()..].starts_with('?'));
            let value = default
                .and_then(|default| Scope { constants: &self.constants, locals: Names::default() }.value(default));
            let parameter = Parameter {
                name: String::new(),
                sort: match &type_name {
                    Some(name) => Sort::of_type(name, self.language),
                    None => value.as_ref().map(Value::sort).unwrap_or_default(),
                },
                type_name,
                is_optional: default.is_some() || is_marked_optional,
                default: value.or(is_marked_optional.then_some(Value::Missing)),
                is_keyword_only,
            };
            for name in names.iter().map(|name| name.text()).chain(names.is_empty().then_some("_")) {
                let name = if name == "_" { format!("argument{}", parameters.len() + 1) } else { name.to_owned() };
                parameters.push(Parameter { name, ..parameter.clone() });
            }
        }
        parameters
    }

    pub(super) fn results(&self, function: Node<'f>) -> Vec<String> {
        let Some(node) = function.child(Role::Type) else { return Vec::new() };
        let text = self.type_text(node.text(), function);
        match self.language {
            Language::Go if text.starts_with('(') => go_results(&text[1..text.len() - 1]),
            Language::Cpp if self.form.text[node.span().end()..].trim_start().starts_with('*') => {
                vec![format!("{text}*")]
            }
            _ => vec![text],
        }
    }

    fn type_text(&self, written: &str, function: Node<'f>) -> String {
        let name = written.trim_start_matches([':', ' ']);
        if self.language != Language::Java {
            return name.to_owned();
        }
        // A test is outside the scope of a type variable, so it uses the raw type.
        let heads =
            || std::iter::once(function).chain(function.ancestors().filter(|outer| outer.is(Kind::Class))).map(head);
        let is_variable = |word: &str| {
            !word.contains(char::is_lowercase) && word.len() <= 2
                || heads().any(|head| head.contains(&format!("<{word} extends")))
        };
        let (outer, dimensions) = (
            name.split(['<', '[']).next().unwrap_or(name),
            name.rsplit('>').next().unwrap_or(name).matches('[').count(),
        );
        let bound = || {
            heads()
                .find_map(|head| tokens(head.split_once(&format!("{outer} extends "))?.1).next())
                .filter(|bound| !is_variable(bound))
        };
        match tokens(name).any(is_variable) {
            true => format!(
                "{}{}",
                if is_variable(outer) { bound().unwrap_or("Object") } else { outer },
                "[]".repeat(dimensions)
            ),
            false => name.to_owned(),
        }
    }
}

/// From `a, b int, err error` or `int, error`.
fn go_results(list: &str) -> Vec<String> {
    let mut depth = 0;
    let parts = list.split(|letter| {
        depth += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        letter == ',' && depth == 0
    });
    let parts: Vec<&str> = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    let after_name = |part: &str| {
        let (name, kind) = part.split_once(' ')?;
        (tokens(name).eq([name]) && !matches!(name, "chan" | "func")).then(|| kind.trim().to_owned())
    };
    let type_at = |index: usize| {
        parts[index..].iter().find_map(|part| after_name(part)).unwrap_or_else(|| parts[index].to_owned())
    };
    (0..parts.len()).map(type_at).collect()
}

/// Gives each parameter that has no type the sort that the body treats it as.
pub(super) fn infer_sorts(parameters: &mut [Parameter], limits: &[Bound], body: Node<'_>) {
    const TEXT_METHODS: [&str; 10] = [
        "strip",
        "lower",
        "upper",
        "startswith",
        "endswith",
        "trim",
        "toLowerCase",
        "toUpperCase",
        "startsWith",
        "endsWith",
    ];
    for (index, parameter) in parameters.iter_mut().enumerate() {
        if parameter.type_name.is_some() || parameter.sort != Sort::Other {
            continue;
        }
        let uses = || {
            own_nodes(body).filter(|node| node.is_mention() && node.text() == parameter.name).filter_map(Node::parent)
        };
        let is_text = uses().any(|outer| {
            outer.is(Kind::Member) && outer.last().is_some_and(|name| TEXT_METHODS.contains(&name.text()))
        }) || super::is_credential(&parameter.name);
        let by_limit = limits.iter().filter(|limit| limit.parameter == index).map(|limit| match &limit.constant {
            _ if limit.of_length && parameter.name.ends_with('s') => Sort::List(Box::default()),
            _ if limit.of_length => Sort::Text,
            Value::List(items) => items.first().map(Value::sort).unwrap_or_default(),
            constant => constant.sort(),
        });
        let is_number = uses().any(|outer| outer.is(Kind::Binary) && matches!(outer.operator(), "*" | "**"));
        let sort = by_limit
            .chain(is_text.then_some(Sort::Text))
            .chain(is_number.then_some(Sort::INT))
            .find(|sort| *sort != Sort::Other);
        parameter.sort = if is_text { Sort::Text } else { sort.unwrap_or_default() };
    }
}
