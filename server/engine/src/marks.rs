//! Skips and focuses, on a test or on a suite.

use utf_model::Span;

use crate::Language;
use crate::body::{Body, FileScope, Scope};
use crate::contract::{Block, comments_above};
use crate::form::{Chain, Form, Kind, Link, Node, Role};
use crate::lines::next_line_start;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum MarkKind {
    /// A skip under a condition counts as explained.
    Skip {
        explained: bool,
    },
    Focus,
}

pub(crate) struct Mark {
    pub kind: MarkKind,
    pub span: Span,
}

/// The marks in a declaration's header: decorators, annotations, `it.skip`, `{ skip: true }`, `DISABLED_`.
pub(crate) fn on_declaration(form: &Form<'_>, node: Node<'_>, name: &str, name_span: Span) -> Vec<Mark> {
    let vocabulary = form.language.vocabulary();
    let skip =
        |span, explained: bool| Mark { kind: MarkKind::Skip { explained: explained || has_remark(form, span) }, span };
    let mark = |link: &Link<'_>, explained: bool| {
        let span = link.node.final_name().unwrap_or(link.node).span();
        match link.name {
            name if vocabulary.focuses.contains(name) => Some(Mark { kind: MarkKind::Focus, span }),
            name if vocabulary.skips.contains(name) => Some(skip(span, explained)),
            name => vocabulary.conditional_skips.contains(name).then(|| skip(span, true)),
        }
    };
    match form.language {
        Language::Cpp => name.starts_with("DISABLED_").then(|| skip(name_span, false)).into_iter().collect(),
        Language::TypeScript | Language::JavaScript => {
            let options =
                node.arguments().into_iter().filter(|argument| argument.is(Kind::Map)).flat_map(Node::children);
            let by_option = options.filter_map(|option| match option.entry()? {
                (_, value) if value.is(Kind::False) => None,
                ("skip" | "todo", value) => Some(skip(option.first()?.span(), !value.is(Kind::True))),
                ("only", _) => Some(Mark { kind: MarkKind::Focus, span: option.first()?.span() }),
                _ => None,
            });
            Chain::of(node).links.iter().filter_map(|link| mark(link, false)).chain(by_option).collect()
        }
        _ => {
            let last_links = node.decorators().filter_map(|decorator| Chain::of(decorator).links.last().copied());
            last_links.filter_map(|link| mark(&link, gives_reason(link))).collect()
        }
    }
}

/// Calls such as `pytest.skip()`, `t.Skip()`, `this.skip()` and `GTEST_SKIP()`.
pub(crate) fn in_body(body: &Body<'_>) -> Vec<Mark> {
    let scope = &body.scope;
    let is_skip = |chain: &&Chain<'_>| {
        let is_framework = |root: &str| {
            scope.is_context(root)
                || scope.is_self(root)
                || scope.vocabulary.qualifiers.contains(root)
                || scope.vocabulary.tests.contains(root)
        };
        let is_statement = chain
            .node
            .ancestors()
            .find(|outer| !outer.is(Kind::Binary))
            .is_some_and(|outer| matches!(outer.kind(), Kind::Statement | Kind::Throw | Kind::Return));
        scope.vocabulary.skips.contains(chain.last_name())
            && is_statement
            && (chain.node.parent_is(Kind::Throw)
                || (chain.links.len() == 1 && scope.language() == Language::Cpp)
                || chain.root().is_some_and(is_framework))
    };
    let skips = body.chains.iter().filter(is_skip).filter_map(|chain| {
        let is_conditional = chain
            .node
            .path_to(scope.root)
            .any(|(_, outer)| matches!(outer.kind(), Kind::If | Kind::Catch | Kind::Case));
        let span = chain.node.span();
        let explained = is_conditional
            || gives_reason(*chain.links.last()?)
            || chain.node.parent_is(Kind::Binary)
            || has_remark(scope.file.form, span);
        Some(Mark { kind: MarkKind::Skip { explained }, span })
    });
    skips.collect()
}

pub(crate) fn is_skipped_stub(test: Node<'_>) -> bool {
    let skips = |decorator| test.language().vocabulary().skips.contains(Chain::of(decorator).last_name());
    test.decorators().any(skips) && test.child(Role::Body).is_some_and(|body| body.first_name().is_none())
}

/// Python's `pytestmark = pytest.mark.skip(...)`, for a whole module.
pub(crate) fn skips_module(form: &Form<'_>) -> bool {
    let mut bindings = form.root().children().filter_map(|statement| statement.first()?.binding());
    bindings.any(|(target, value)| target.text() == "pytestmark" && value.text().contains("skip"))
}

/// How many calls in a body skip it under some condition, such as `assumeTrue(...)` or `pytest.xfail()`.
pub(crate) fn assumptions(body: &Body<'_>) -> usize {
    let is_in_body = |chain: &&Chain<'_>| chain.node.ancestors().take(2).all(|outer| !outer.is(Kind::Decorator));
    let is_assumption = |chain: &&Chain<'_>| match body.scope.language() {
        Language::Python => matches!(chain.last_name(), "importorskip" | "xfail"),
        Language::Java => chain.names().any(|name| crate::words::words(name).next() == Some("assume")),
        _ => false,
    };
    body.chains.iter().filter(is_in_body).filter(is_assumption).count()
}

/// The part of the file that each skip outside its tests applies to: one in the module, in a suite or in a set-up.
pub(crate) fn skipped_regions<'f>(file: &FileScope<'f>, outside_tests: impl Iterator<Item = Node<'f>>) -> Vec<Span> {
    let (vocabulary, whole) = (file.vocabulary, Span::new(0, file.form.text.len()));
    let is_suite = |node: Node<'f>| file.found.suites.iter().any(|suite| suite.node == Some(node.id));
    let names_skip = |name: &str| {
        vocabulary.skips.contains(name)
            || vocabulary.conditional_skips.contains(name) && name != "fail"
            || name == "importorskip"
            || name.starts_with("assume")
    };
    let runs_for_every_test = |function: Node<'f>| {
        let call = function.receiving_call();
        let heads = function.decorators().chain(call).chain(function.declared_name());
        call.is_some_and(is_suite)
            || function.decorators().any(|decorator| decorator.text().contains("autouse"))
            || heads
                .map(|head| Chain::of(head).last_name().to_ascii_lowercase())
                .any(|name| ["setup", "asyncsetup", "before"].iter().any(|start| name.starts_with(start)))
    };
    let skips = outside_tests.filter(|node| Chain::is_whole(*node) && !is_suite(*node)).filter(|node| {
        let statement = node.ancestors().find(|outer| !matches!(outer.kind(), Kind::List | Kind::Binary));
        let is_run = statement.is_some_and(|outer| matches!(outer.kind(), Kind::Statement | Kind::Throw));
        let is_bound = statement
            .and_then(Node::binding)
            .is_some_and(|(target, _)| target.text() == "pytestmark" || Chain::of(*node).last_name() == "importorskip");
        (is_run || is_bound)
            && names_skip(Chain::of(*node).last_name())
            && node.ancestors().filter(|outer| outer.is(Kind::Function)).all(runs_for_every_test)
    });
    let regions = skips.flat_map(|skip| {
        // In Go and C++ a suite's tests stand outside its type, and name it.
        let owner = skip.ancestors().find_map(|outer| match outer.kind() {
            Kind::Class => outer.declared_name().map(Node::text),
            _ => outer.child(Role::Receiver)?.text().trim_end_matches(')').rsplit([' ', '*']).next(),
        });
        match file.form.language {
            Language::Go | Language::Cpp => {
                let is_owned = |suite: usize| Some(file.found.suites[suite].name.as_str()) == owner;
                file.found.tests.iter().filter(|test| test.suite.is_some_and(is_owned)).map(|test| test.span).collect()
            }
            _ => vec![file.found.suite_around(skip.span()).map_or(whole, |suite| file.found.suites[suite].span)],
        }
    });
    regions.collect()
}

pub(crate) fn raises_skip(scope: &Scope<'_>, throw: Node<'_>) -> bool {
    throw.first().is_some_and(|thrown| scope.vocabulary.skips.contains(Chain::of(thrown).last_name()))
}

fn gives_reason(link: Link<'_>) -> bool {
    let is_blank =
        |argument: &Node<'_>| argument.entry().map_or(*argument, |(_, value)| value).unquoted().trim().is_empty();
    link.call.is_some_and(|call| !call.arguments().iter().all(is_blank))
}

/// A comment at the end of the line or directly above it, other than the contract block.
fn has_remark(form: &Form<'_>, span: Span) -> bool {
    let line =
        crate::lines::line_start(form.text, span.start()) + crate::lines::indent_at(form.text, span.start()).len();
    let above = comments_above(form, line);
    let trailing = form.comments_in(Span::new(span.end(), next_line_start(form.text, span.end())));
    !trailing.is_empty() || (!above.is_empty() && Block::in_comments(form.text, above).is_none())
}
