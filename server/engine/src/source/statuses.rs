//! The HTTP statuses in code, as numbers or by name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::form::{Chain, Kind, Node, Role};
use crate::rules::outcome_mismatch::PHRASES;
use crate::words::{is_any_of, words};

/// The HTTP status that a node sets, as a number or by its name.
pub(super) fn status(node: Node<'_>) -> Option<u16> {
    let parent = node.parent()?;
    let is_status_word = |name: &str| {
        words(name).any(|word| {
            is_any_of(word, &["status", "abort", "code", "HTTP", "error", "response", "head", "header", "json"])
        })
    };
    match node.kind() {
        _ if parent.is(Kind::Binary) || parent.parent_is(Kind::Binary) => None,
        Kind::Number => {
            let is_status = match parent.kind() {
                Kind::List => {
                    parent.parent_is(Kind::Return) && !parent.text().starts_with('[') && parent.first() != Some(node)
                }
                Kind::Arguments => parent.parent().is_some_and(|call| is_status_word(Chain::of(call).last_name())),
                Kind::Pair if parent.parent_is(Kind::Map) => false,
                Kind::Pair | Kind::Assign | Kind::Declare => {
                    parent.first().is_some_and(|name| name.text().to_ascii_lowercase().contains("status"))
                }
                _ => false,
            };
            node.text().parse().ok().filter(|code| is_status && (200..600).contains(code))
        }
        Kind::Name if parent.is(Kind::Member) && parent.last() == Some(node) => {
            parent.text().to_ascii_lowercase().contains("status").then(|| by_phrase(node.text()))?
        }
        Kind::Name
            if node.role() == Role::Name
                && parent
                    .child(Role::Object)
                    .is_some_and(|object| matches!(object.text(), "ResponseEntity" | "Response")) =>
        {
            by_phrase(node.text())
        }
        _ => None,
    }
}

/// 404 for `StatusNotFound`, `NOT_FOUND` or `HTTP_404_NOT_FOUND`.
pub(super) fn by_phrase(name: &str) -> Option<u16> {
    static CODES: LazyLock<FxHashMap<String, u16>> = LazyLock::new(|| {
        let letters = |phrase| words(phrase).collect::<String>().to_ascii_lowercase();
        PHRASES.iter().filter_map(|(code, phrase)| Some((letters(phrase), code.parse().ok()?))).collect()
    });
    let letters: String = words(name)
        .filter(|word| !is_any_of(word, &["Status", "HTTP", "is"]) && word.parse::<u16>().is_err())
        .collect();
    CODES.get(&letters.to_ascii_lowercase()).copied()
}
