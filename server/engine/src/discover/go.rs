//! Go's rules beyond what the query says.

use utf_model::Span;

use super::Found;
use crate::form::{Form, Kind, Node, Role};

pub(super) fn declare(found: &mut Found, form: &Form<'_>, function: Node<'_>, name: &str, receiver: Option<&str>) {
    let receiver = receiver.map(type_name);
    if receiver.is_none_or(|receiver| is_suite(found, form, receiver)) {
        let suite = receiver.map(|receiver| found.named_suite(receiver));
        found.add_function(function, Span::of_slice(form.text, name), name, suite);
    }
}

/// `Cart` from `*Cart[T]`.
fn type_name(receiver: &str) -> &str {
    receiver.trim_start_matches('*').split('[').next().unwrap_or_default()
}

/// A testify suite embeds `suite.Suite`, or another suite. It may be declared in another file of the package.
fn is_suite(found: &Found, form: &Form<'_>, receiver: &str) -> bool {
    let uses_suites = found.imports.iter().any(|import| import.module.ends_with("testify/suite"));
    if found.suites.iter().any(|suite| suite.name == receiver) {
        return true;
    }
    let declarations = form.root().subtree_until(|node| node.is(Kind::Function));
    let declared = declarations
        .filter(|node| node.is(Kind::Class))
        .find(|class| class.child(Role::Name).is_some_and(|name| name.text() == receiver));
    match declared.and_then(|class| class.child(Role::Type)) {
        Some(fields) => fields.text().contains("Suite") || (uses_suites && receiver.contains("Suite")),
        None => uses_suites || receiver.contains("Suite"),
    }
}

/// The name that an import path gives its package, by convention: `yaml` for `gopkg.in/yaml.v3`.
pub(super) fn package_name(path: &str) -> &str {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    path.rsplit(['/', '.']).find(|part| !is_version(part)).unwrap_or(path)
}

pub(super) fn is_never_built(text: &str) -> bool {
    let mut header = text.lines().take_while(|line| !line.starts_with("package "));
    header.any(|line| line.trim_end() == "//go:build ignore")
}
