//! Which requirements a piece of code serves, going by the IDs that it cites and the words that they share.

use utf_engine::Requirement;
use utf_engine::words::{is_any_of, words};

const EMPTY_WORDS: [&str; 22] = [
    "the",
    "and",
    "for",
    "must",
    "shall",
    "should",
    "with",
    "not",
    "that",
    "when",
    "are",
    "can",
    "get",
    "set",
    "new",
    "has",
    "error",
    "exception",
    "api",
    "from",
    "than",
    "value",
];

pub(crate) struct Linker<'a> {
    pub requirements: &'a [Requirement],
    /// The caller gave them for this very code, so a weaker likeness will do.
    pub are_given: bool,
}

/// Enough of a word to make `validate` meet `validation`, and `carts` meet `cart`.
fn stems(text: &str) -> Vec<String> {
    let stem = |word: &str| {
        let word = word.to_ascii_lowercase();
        let bare =
            ["ing", "ed", "es", "s", "e"].iter().find_map(|end| word.strip_suffix(end).filter(|rest| rest.len() >= 3));
        bare.unwrap_or(&word).chars().take(6).collect()
    };
    let mut stems: Vec<String> =
        words(text).filter(|word| word.len() >= 3 && !is_any_of(word, &EMPTY_WORDS)).map(stem).collect();
    stems.sort();
    stems.dedup();
    stems
}

impl<'a> Linker<'a> {
    /// `name` is the symbol's or route's, and `detail` tells this test from its others.
    pub fn link(&self, name: &str, documentation: &str, detail: &str) -> Vec<&'a Requirement> {
        let is_cited = |requirement: &&Requirement| {
            let mut words = documentation.split(|letter: char| letter.is_whitespace() || ",;:()[]".contains(letter));
            words.any(|word| word.trim_end_matches('.') == requirement.id)
        };
        let cited: Vec<&Requirement> = self.requirements.iter().filter(is_cited).collect();
        if !cited.is_empty() {
            return cited;
        }
        if let ([only], true) = (self.requirements, self.are_given) {
            return vec![only];
        }
        let (name, detail) = (stems(name), stems(detail));
        let likeness = |requirement: &'a Requirement| {
            let said = stems(&requirement.text);
            let shared = |own: &[String]| own.iter().filter(|stem| said.contains(stem)).count();
            let is_about_it = match self.are_given {
                true => shared(&name) > 0 || shared(&detail) > 1,
                false => !name.is_empty() && shared(&name) == name.len(),
            };
            is_about_it.then(|| (shared(&name) + shared(&detail), requirement))
        };
        self.requirements
            .iter()
            .rev()
            .filter_map(likeness)
            .max_by_key(|(score, _)| *score)
            .map(|(_, best)| best)
            .into_iter()
            .collect()
    }
}

/// The milliseconds in "within 200 ms" or "under 2 seconds".
pub(crate) fn budget(requirement: &Requirement) -> Option<u64> {
    let text = requirement.text.to_ascii_lowercase();
    let limited =
        ["within ", "under ", "less than ", "below ", "at most ", "<"].iter().flat_map(|lead| text.split(lead).skip(1));
    limited.into_iter().find_map(|rest| {
        let rest = rest.trim_start_matches([' ', '=']);
        let (number, unit) = rest.split_at(rest.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
        let scale = match words(unit).next()? {
            "ms" | "millisecond" | "milliseconds" => 1.0,
            "s" | "sec" | "second" | "seconds" => 1000.0,
            _ => return None,
        };
        Some((number.parse::<f64>().ok()? * scale).ceil() as u64)
    })
}
