//! pytest's and unittest's rules for names. Whether a class is collected also depends on other files: see `link`.

use std::sync::LazyLock;

use globset::{Glob, GlobMatcher};
use regex::Regex;
use utf_model::Span;

use super::rescue::is_quoted;
use super::{Found, Suite};
use crate::form::{Chain, Form, Kind, Node, Role};
use crate::lines::indent_at;

/// pytest's `python_classes` and `python_functions`.
#[derive(Debug, Clone, Hash)]
pub struct PytestNames {
    classes: Vec<Pattern>,
    functions: Vec<Pattern>,
}

/// As in pytest, a pattern is a prefix, and also a glob if it has a wildcard.
#[derive(Debug, Clone)]
struct Pattern {
    prefix: String,
    glob: Option<GlobMatcher>,
}

impl std::hash::Hash for Pattern {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.prefix, self.glob.as_ref().map(GlobMatcher::glob)).hash(state);
    }
}

impl PytestNames {
    pub fn new(classes: Option<&[String]>, functions: Option<&[String]>) -> Self {
        let patterns = |configured: Option<&[String]>, default: &str| {
            let pattern = |prefix: &String| Pattern {
                glob: prefix
                    .contains(['*', '?', '['])
                    .then(|| Glob::new(prefix).ok())
                    .flatten()
                    .map(|glob| glob.compile_matcher()),
                prefix: prefix.clone(),
            };
            configured.unwrap_or(&[default.to_owned()]).iter().map(pattern).collect()
        };
        Self { classes: patterns(classes, "Test"), functions: patterns(functions, "test") }
    }

    pub(crate) fn names_function(&self, name: &str) -> bool {
        matches_any(&self.functions, name)
    }
}

impl Default for PytestNames {
    fn default() -> Self {
        Self::new(None, None)
    }
}

fn matches_any(patterns: &[Pattern], name: &str) -> bool {
    patterns.iter().any(|pattern| {
        name.starts_with(&pattern.prefix) || pattern.glob.as_ref().is_some_and(|glob| glob.is_match(name))
    })
}

pub(super) fn may_be_test(function: Node<'_>, name: &str, names: &PytestNames) -> bool {
    let is_no_test = |decorator| {
        Chain::of(decorator)
            .names()
            .any(|name| matches!(name, "fixture" | "property" | "cached_property" | "setter" | "nottest"))
    };
    (name.starts_with("test") || names.names_function(name)) && !function.decorators().any(is_no_test)
}

pub(super) fn describe(suite: Suite, class: Node<'_>, names: &PytestNames) -> Suite {
    let members = || class.child(Role::Body).into_iter().flat_map(Node::children);
    let has_constructor = members().filter_map(|member| member.child(Role::Name)).any(|name| name.text() == "__init__");
    let switch =
        members().filter_map(|member| member.first()?.binding()).find(|(target, _)| target.text() == "__test__");
    Suite {
        named_as_test: matches_any(&names.classes, &suite.name) && !has_constructor,
        enabled: switch.map(|(_, value)| !value.is(Kind::False)),
        ..suite
    }
}

/// In a broken file the tree's nesting cannot be trusted, but the indentation can.
pub(super) fn group_by_indentation(form: &Form<'_>, found: &mut Found, names: &PytestNames) {
    static CLASS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^[ \t]*(class[ \t]+(\w+)(?:\(([^)]*)\))?)").expect("a valid pattern"));
    let parsed = std::mem::take(&mut found.suites);
    for header in CLASS.captures_iter(form.text) {
        let start = header.get(1).map_or(0, |class| class.start());
        let is_local = form.root().around(start).any(|outer| outer.is(Kind::Function) && outer.error().is_none());
        if is_local || is_quoted(form, start) {
            continue;
        }
        let span = Span::new(start, end_of_indented(form, start));
        let suite = parsed.iter().find(|suite| suite.span.start == span.start).cloned().unwrap_or_else(|| {
            let bases = header.get(3).into_iter().flat_map(|bases| bases.as_str().split(','));
            Suite {
                name: header[2].to_owned(),
                bases: bases.map(|base| base.trim().split('.').map(str::to_owned).collect()).collect(),
                named_as_test: matches_any(&names.classes, &header[2]),
                ..Suite::default()
            }
        });
        found.suites.push(Suite { span, parent: found.suite_around(span), ..suite });
    }
    for index in 0..found.tests.len() {
        found.tests[index].suite = found.suite_around(found.tests[index].name_span);
    }
}

/// Where the next definition starts that is indented no deeper than the one at `start`.
fn end_of_indented(form: &Form<'_>, start: usize) -> usize {
    let depth = indent_at(form.text, start).len();
    let ends_it = |line: &&str| {
        let code = line.trim_start();
        line.len() - code.len() <= depth
            && ["class ", "def ", "async def ", "@"].iter().any(|keyword| code.starts_with(keyword))
            && !is_quoted(form, Span::of_slice(form.text, code).start())
    };
    form.text[start..]
        .lines()
        .skip(1)
        .find(ends_it)
        .map_or(form.text.len(), |line| Span::of_slice(form.text, line).start())
}
