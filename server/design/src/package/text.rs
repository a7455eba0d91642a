//! Users' text, made fit for files in which a line break means something.

use rustc_hash::FxHashSet;

/// Without control characters, or those that reorder their neighbours.
pub fn one_line(text: &str) -> String {
    let is_unseen = |letter: char| matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    let parts = text.split(|letter: char| letter.is_whitespace() || letter.is_control() || is_unseen(letter));
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The letters and digits of any script in lower case, with a hyphen for whatever stands between them.
pub fn slug(text: &str) -> String {
    let lower = text.to_lowercase();
    let parts = lower.split(|letter: char| !letter.is_alphanumeric());
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

/// In order, each once, and none that is empty.
pub(super) fn distinct(mut texts: Vec<String>) -> Vec<String> {
    let mut seen = FxHashSet::default();
    texts.retain(|text| !text.is_empty() && seen.insert(text.clone()));
    texts
}
