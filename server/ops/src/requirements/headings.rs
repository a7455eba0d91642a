//! What the name of a column or key says of its content.

use utf_engine::words::{is_any_of, words};

/// Whether a column or key of this name holds a requirement's ID, and whether one holds its wording.
pub(super) fn names_id(name: &str) -> bool {
    let words: Vec<String> = words(name).map(str::to_ascii_lowercase).collect();
    let is_own = |word: &String| {
        matches!(
            word.as_str(),
            "id" | "key" | "ref" | "identifier" | "issue" | "req" | "requirement" | "story" | "work" | "item"
        )
    };
    !words.is_empty() && words.iter().all(is_own)
}

pub(super) fn names_wording(name: &str) -> bool {
    wording_rank(name).is_some()
}

/// Where a column or key of this name belongs in a requirement's text.
pub(super) fn wording_rank(name: &str) -> Option<usize> {
    const WORDS: [&str; 10] =
        ["summary", "title", "name", "requirement", "story", "statement", "text", "description", "details", "criteria"];
    let mut words = words(name).peekable();
    // Jira also exports "Project name" and "Parent summary".
    let is_about_other =
        words.peek().is_some_and(|first| is_any_of(first, &["project", "parent", "epic", "sprint", "status"]));
    let last = words.last().filter(|_| !is_about_other)?;
    WORDS.iter().position(|word| word.eq_ignore_ascii_case(last))
}
