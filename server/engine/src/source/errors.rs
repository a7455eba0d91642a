//! The places at which a body raises or returns an error, or rejects its promise.

use super::promises::{rejections, with_executors};
use super::{ErrorKind, ErrorPath, Parameter, Reader, quoted};
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};

impl<'f> Reader<'f> {
    pub(super) fn errors(&self, body: Node<'f>, parameters: &[Parameter], results: &[String]) -> Vec<ErrorPath> {
        let returns_error = self.language == Language::Go && results.last().is_some_and(|last| last == "error");
        let rejections = rejections(body);
        let path = |node: Node<'f>| {
            let (kind, message) = match node.kind() {
                Kind::Throw if !may_be_caught(node, body) => self.thrown(node.first()),
                Kind::Call if !may_be_caught(node, body) => self.thrown(node.arguments().first().copied()),
                Kind::Assert if is_precondition(node, parameters) && !may_be_caught(node, body) => {
                    (ErrorKind::Type("AssertionError".to_owned()), node.children().nth(1).and_then(literal_start))
                }
                Kind::Return if returns_error => self.returned(node.last()?)?,
                Kind::Statement if self.language == Language::Go && node.text().starts_with("panic(") => {
                    (ErrorKind::Panic, None)
                }
                _ => return None,
            };
            Some(ErrorPath {
                kind,
                message,
                condition: match node.first().filter(|test| node.is(Kind::Assert) && !test.is(Kind::False)) {
                    Some(test) => Some(format!("{} does not hold", quoted(test.text()))),
                    None => condition(node, body),
                },
                line: self.line(node.span()),
                span: node.span(),
            })
        };
        let statements = with_executors(body).filter(|node| !node.is(Kind::Call));
        let mut paths: Vec<ErrorPath> = statements.chain(rejections.iter().copied()).filter_map(path).collect();
        paths.sort_by_key(|path| path.span.start);
        paths
    }

    fn thrown(&self, error: Option<Node<'f>>) -> (ErrorKind, Option<String>) {
        let Some(error) = error else { return (ErrorKind::Unnamed, None) };
        let chain = Chain::of(error);
        let is_plain = chain.base.is_none() && chain.links.iter().rev().skip(1).all(|link| link.call.is_none());
        let is_class = match self.language {
            Language::Python => chain.last_name().starts_with(char::is_uppercase),
            Language::Cpp => {
                error.is(Kind::Call)
                    && (chain.root() == Some("std")
                        || ["Error", "Exception", "_error"].iter().any(|end| chain.last_name().ends_with(end)))
            }
            _ => error.is(Kind::New),
        };
        if !is_plain || !is_class || matches!(chain.root(), Some("self" | "this" | "cls")) {
            return (ErrorKind::Unnamed, None);
        }
        let name = chain.names().collect::<Vec<_>>().join(if self.language == Language::Cpp { "::" } else { "." });
        (ErrorKind::Type(name), message(error))
    }

    /// Gives nothing for `nil`, nor for a call whose results are passed on, which may well succeed.
    fn returned(&self, error: Node<'f>) -> Option<(ErrorKind, Option<String>)> {
        let is_sentinel = |node: &Node<'f>| {
            node.final_name().is_some_and(|name| {
                let rest = name.text().strip_prefix("Err").or_else(|| name.text().strip_prefix("err"));
                rest.is_some_and(|rest| rest.starts_with(char::is_uppercase)) || name.text() == "EOF"
            })
        };
        let sentinel = |node: Node<'f>| ErrorKind::Sentinel(node.text().to_owned());
        match error.kind() {
            Kind::Call
                if matches!(Chain::of(error).dotted().as_str(), "errors.New" | "fmt.Errorf" | "errors.Errorf") =>
            {
                let wrapped = error.arguments().into_iter().find(is_sentinel).filter(|_| error.text().contains("%w"));
                Some((wrapped.map_or(ErrorKind::Unnamed, sentinel), message(error)))
            }
            _ if is_sentinel(&error) => Some((sentinel(error), None)),
            Kind::New | Kind::Unary => {
                let made = error.subtree().find(|node| node.is(Kind::New))?.child(Role::Type)?;
                Some((
                    ErrorKind::Type(format!("{}{}", if error.is(Kind::Unary) { "*" } else { "" }, made.text())),
                    None,
                ))
            }
            Kind::Name => {
                let test = format!("{} != nil", error.text());
                let is_checked =
                    |outer: Node<'f>| outer.child(Role::Condition).is_some_and(|found| found.text().contains(&test));
                error.ancestors().any(is_checked).then_some((ErrorKind::Unnamed, None))
            }
            _ => None,
        }
    }
}

fn may_be_caught(node: Node<'_>, body: Node<'_>) -> bool {
    node.path_to(body).any(|(inner, outer)| {
        outer.is(Kind::Try) && inner.role() == Role::Body && outer.child_of_kind(Kind::Catch).is_some()
    })
}

/// An `assert` that neither looks at an argument nor has a message is a note for readers and type checkers.
fn is_precondition(assert: Node<'_>, parameters: &[Parameter]) -> bool {
    let is_parameter = |name: Node<'_>| name.is_mention() && parameters.iter().any(|own| own.name == name.text());
    assert.children().count() > 1 || assert.subtree().any(is_parameter)
}

fn message(call: Node<'_>) -> Option<String> {
    literal_start(*call.positional_arguments().first()?)
}

/// The part of a message that is certain to be in it as it is written.
fn literal_start(argument: Node<'_>) -> Option<String> {
    const SHORTEST: usize = 4;
    let is_joined = |node: &Node<'_>| node.is(Kind::Concatenation) || matches!(node.operator(), "+" | "%");
    let text = std::iter::successors(Some(argument), |node| node.first().filter(|_| is_joined(node))).last()?;
    let start =
        text.is(Kind::Text).then(|| text.unquoted().split(['{', '$', '%', '\\', '\'', '"', '\n', '\r']).next())??;
    Some(start.trim_end_matches([' ', ':', '(', '=', ',']).to_owned()).filter(|start| start.len() >= SHORTEST)
}

/// In words, the nearest test or handler that leads to `node`.
pub(super) fn condition(node: Node<'_>, body: Node<'_>) -> Option<String> {
    let opening = |outer: Node<'_>| {
        quoted(outer.text().lines().next().unwrap_or_default().trim_end_matches([' ', '{', ':', '\r']))
    };
    node.path_to(body).find_map(|(inner, outer)| match (outer.kind(), inner.role()) {
        (Kind::If, Role::Then) => {
            let start = outer.first()?.span().start() - outer.span().start();
            let end = outer.child(Role::Condition)?.span().end() - outer.span().start();
            Some(format!("{} holds", quoted(&outer.text()[start..end])))
        }
        (Kind::If, Role::Else) => Some(format!("{} does not hold", quoted(outer.child(Role::Condition)?.text()))),
        (Kind::Catch, _) => Some(format!("{} is entered", opening(outer))),
        (Kind::Case, _) if outer.role() != Role::Else => Some(format!("{} is entered", opening(outer))),
        _ => None,
    })
}
