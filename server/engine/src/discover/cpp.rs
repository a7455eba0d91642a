//! GoogleTest's macros, which the grammar reads as functions.

use std::sync::LazyLock;

use regex::Regex;
use utf_model::Span;

use super::{Declaration, Found};
use crate::form::{Form, Node, Role};
use crate::parse::Input;

pub(super) fn declare(found: &mut Found, form: &Form<'_>, function: Node<'_>, arguments: &str) {
    let Some((suite, name)) = suite_and_name(form, arguments) else { return };
    let suite = found.named_suite(suite);
    found.add_function(function, Span::of_slice(form.text, name), name, Some(suite));
    // A macro on the line before, with no semicolon, is read as the return type.
    if let (Some(test), Some(keyword)) = (found.tests.last_mut(), function.child(Role::Name)) {
        test.span.start = keyword.span().start;
    }
}

/// Read from the text, since a name such as `3D` or `delete` is no C++ to the grammar. Either may be a macro's call.
fn suite_and_name<'t>(form: &Form<'t>, arguments: &str) -> Option<(&'t str, &'t str)> {
    let list = Span::of_slice(form.text, arguments);
    let comments = form.comments_in(list);
    let (mut parts, mut depth): (Vec<Option<Span>>, usize) = (vec![None], 0);
    for (at, letter) in arguments.char_indices().map(|(at, letter)| (list.start() + at, letter)) {
        if letter.is_whitespace() || letter == '\\' || comments.iter().any(|comment| comment.range().contains(&at)) {
            continue;
        }
        depth = depth.saturating_sub(usize::from(letter == ')'));
        match (letter, depth) {
            (',', 1) => parts.push(None),
            (_, 1..) => {
                let (part, here) = (parts.last_mut()?, Span::new(at, at + letter.len_utf8()));
                *part = Some(part.map_or(here, |part| part.cover(here)));
            }
            _ => {}
        }
        depth += usize::from(letter == '(');
    }
    let [Some(suite), Some(name)] = parts[..] else { return None };
    Some((&form.text[suite.range()], &form.text[name.range()]))
}

/// A head that shares its body with a later one, under `#if` and `#else`.
pub(super) struct Rival {
    head: Span,
    /// Where the last head, which keeps the body, starts.
    last: usize,
}

/// Leaves the parser one head for each body, with no directives around it.
pub(super) fn hide_rival_heads(input: &mut Input<'_>, text: &str) -> Vec<Rival> {
    const COMMENTS: &str = r"(?:\s|//.*)*";
    static HEAD: LazyLock<String> =
        LazyLock::new(|| r"(?:GTEST_|TYPED_)?TEST(?:_[FP])?\s*\((?:[^()]|\([^()]*\))*\)(?:\s*\{)?".to_owned());
    static GROUP: LazyLock<Regex> = LazyLock::new(|| {
        let branch = format!(".*\n{COMMENTS}{}{COMMENTS}", *HEAD);
        Regex::new(&format!(r"#[ \t]*if{branch}(?:#[ \t]*el{branch})+#[ \t]*endif")).expect("a valid pattern")
    });
    static PART: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!("//.*|#[^\n/]*|{}", *HEAD)).expect("a valid pattern"));
    // Spares nearly every file the patterns: the line before the `#else` must end a head.
    let follows_head = |(at, _): (usize, &str)| {
        let mut before =
            text[..at].lines().rev().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        before.next().is_some_and(|line| line.ends_with(['{', ')']) || line.contains("TEST"))
            && text[at..]
                .lines()
                .skip(1)
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with("//"))
                .is_some_and(|line| line.contains("TEST"))
    };
    let mut rivals = Vec::new();
    for group in text.match_indices("#el").any(follows_head).then(|| GROUP.find_iter(text)).into_iter().flatten() {
        let parts = PART.find_iter(group.as_str()).map(|part| part.as_str()).filter(|part| !part.starts_with('/'));
        let (directives, mut heads): (Vec<Span>, Vec<Span>) =
            parts.map(|part| Span::of_slice(text, part)).partition(|part| text[part.range()].starts_with('#'));
        let Some(last) = heads.pop() else { continue };
        directives.iter().chain(&heads).for_each(|part| input.hide(*part));
        rivals.extend(heads.into_iter().map(|head| Rival { head, last: last.start() }));
    }
    rivals
}

pub(super) fn declare_rivals(found: &mut Found, form: &Form<'_>, rivals: &[Rival]) {
    for Rival { head, last } in rivals {
        let text = &form.text[head.range()];
        let Some(at) = found.tests.iter().position(|test| test.span.start() == *last) else { continue };
        let Some((suite, name)) = text.find('(').and_then(|open| suite_and_name(form, &text[open..])) else { continue };
        let (suite, name_span) = (Some(found.named_suite(suite)), Span::of_slice(form.text, name));
        found.tests.insert(at, Declaration { name: name.to_owned(), name_span, suite, span: *head, ..found.tests[at] });
    }
}

/// What stands under `#if 0` is as good as a comment.
pub(super) fn drop_disabled(found: &mut Found, text: &str) {
    if !text.contains("if 0") {
        return;
    }
    // For each open conditional, where its disabled branch began.
    let mut open: Vec<Option<usize>> = Vec::new();
    let mut disabled = Vec::new();
    for directive in text.lines().filter_map(|line| line.trim_start().strip_prefix('#')) {
        let (mut words, offset) = (directive.split_whitespace(), Span::of_slice(text, directive).start());
        match words.next() {
            Some("if" | "ifdef" | "ifndef") => {
                let is_never = words.next() == Some("0") && words.next().is_none_or(|rest| rest.starts_with('/'));
                open.push(is_never.then_some(offset));
            }
            Some("else" | "elif") => {
                disabled.extend(open.last_mut().and_then(Option::take).map(|start| Span::new(start, offset)))
            }
            Some("endif") => disabled.extend(open.pop().flatten().map(|start| Span::new(start, offset))),
            _ => {}
        }
    }
    let is_live = |place: Span| !disabled.iter().any(|branch| branch.contains(place));
    found.tests.retain(|test| is_live(test.name_span));
    found.unreadable.retain(|header| is_live(*header));
}
