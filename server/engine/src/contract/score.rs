//! The one scorer.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

use super::{Block, Cited, Entry, RequirementPattern, Section, is_test_id};
use crate::words::{is_any_of, listed};

/// Counted in thousandths, so that sums are exact: 0.85 passes a minimum of 0.85.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Score(u16);

impl Score {
    pub const ZERO: Score = Score(0);

    pub const fn from_thousandths(thousandths: u16) -> Self {
        Self(thousandths)
    }

    pub fn fraction(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

impl Sum for Score {
    fn sum<I: Iterator<Item = Score>>(scores: I) -> Score {
        Score(scores.map(|score| score.0).sum())
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.*}", if self.0.is_multiple_of(10) { 2 } else { 3 }, self.fraction())
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Thresholds {
    pub min_score: f64,
    pub hard_block_below: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self { min_score: 0.85, hard_block_below: 0.75 }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Grade {
    Full,
    /// Half credit, with what the section lacks.
    Half(String),
    Absent,
    Empty,
    Misspelt,
    Placeholder,
    /// No credit, with the reason and the mend.
    Rejected(String),
}

const MAX_CITED: usize = 500;

pub struct Scorecard {
    grades: [Grade; 8],
    pub requirements: Vec<Cited>,
}

impl Scorecard {
    pub fn new(block: &Block, pattern: &RequirementPattern) -> Self {
        let mut requirements = Vec::<Cited>::new();
        let grades = Section::ALL.map(|section| match block.entry(section) {
            None => Grade::Absent,
            Some(Entry { misspelt: true, .. }) => Grade::Misspelt,
            Some(entry) if entry.value.is_empty() => Grade::Empty,
            Some(entry) if is_placeholder(&entry.value) => Grade::Placeholder,
            Some(entry) if section == Section::Requirement => {
                for id in pattern.find(&entry.value) {
                    if requirements.iter().all(|cited| cited.id != id) {
                        requirements.push(Cited { id: id.to_owned(), span: entry.span_of(id) });
                    }
                    if requirements.len() > MAX_CITED {
                        requirements.clear();
                        return Grade::Rejected(format!("cites more than the limit of {MAX_CITED} requirements"));
                    }
                }
                let uncited = || Grade::Rejected(format!("cites no requirement: give {}", pattern.describe()));
                if requirements.is_empty() { uncited() } else { Grade::Full }
            }
            Some(entry) => grade(section, &entry.value),
        });
        Self { grades, requirements }
    }

    pub fn grade(&self, section: Section) -> &Grade {
        &self.grades[section as usize]
    }

    pub fn earned(&self, section: Section) -> Score {
        match self.grade(section) {
            Grade::Full => section.weight(),
            Grade::Half(_) => Score(section.weight().0 / 2),
            _ => Score::ZERO,
        }
    }

    pub fn score(&self) -> Score {
        Section::ALL.into_iter().map(|section| self.earned(section)).sum()
    }
}

fn grade(section: Section, value: &str) -> Grade {
    let length = value.chars().count();
    let short_of = |wanted: usize| (length < wanted).then(|| format!("has {length} of {wanted} characters"));
    let unless = |met: bool, lack: &str| (!met).then(|| lack.to_owned());
    let has_word_starting =
        |stems: &[&str]| prose_words(value).any(|word| stems.iter().any(|stem| starts_with(word, stem)));
    let lacks = match section {
        Section::TestId if !is_test_id(value) => {
            let shape = "write TC-, one or two groups of capitals, then 3 to 6 digits, as in TC-CART-001";
            return Grade::Rejected(format!("is not well formed: {shape}"));
        }
        Section::Why
            if length < 50
                && ["to test", "testing", "ensures it works"].iter().any(|opening| opens_with(value, opening)) =>
        {
            return Grade::Rejected(format!("gives no reason: say {}", section.purpose()));
        }
        Section::Gaps
            if is_any_of(
                value.trim_matches(|letter: char| !letter.is_alphanumeric()),
                &["none", "n/a", "nothing", "no gaps"],
            ) =>
        {
            return Grade::Rejected(format!("admits no gap, though every test has some: name {}", section.purpose()));
        }
        Section::TestId | Section::Requirement => [None, None],
        Section::Why | Section::Outcome => [short_of(50), None],
        Section::Gaps => [short_of(40), None],
        Section::How => [short_of(100), missing_steps(value)],
        Section::Coverage => {
            let kinds = ["line", "branch", "statement", "path", "mutation", "equivalence", "boundar"];
            let no_kind =
                "names no kind of coverage (line, branch, statement, path, mutation, equivalence or boundary)";
            [unless(has_word_starting(&kinds), no_kind), unless(has_percentage(value), "gives no percentage")]
        }
        Section::Meaning => {
            let has_verdict = has_word_starting(&["meaningful", "redundant", "hallucinat"]);
            [short_of(50), unless(has_verdict, "gives no verdict (meaningful, redundant or hallucinated)")]
        }
    };
    match lacks {
        [None, None] => Grade::Full,
        lacks => Grade::Half(listed(lacks.into_iter().flatten(), "and")),
    }
}

fn missing_steps(value: &str) -> Option<String> {
    let steps = [["GIVEN", "arrange"], ["WHEN", "act"], ["THEN", "assert"]];
    let missing: Vec<&str> = steps
        .iter()
        .filter(|names| !prose_words(value).any(|word| is_any_of(word, &names[..])))
        .map(|names| names[0])
        .collect();
    (!missing.is_empty()).then(|| format!("lacks {}", listed(missing, "and")))
}

fn has_percentage(value: &str) -> bool {
    value.match_indices(['%', 'p', 'P']).any(|(at, _)| {
        let is_sign = value[at..].starts_with('%')
            || starts_with(&value[at..], "percent")
            || starts_with(&value[at..], "per cent");
        is_sign && value[..at].trim_end().ends_with(|digit: char| digit.is_ascii_digit())
    })
}

/// Starts with TODO or TBD, is a template's slot, or is one letter or one word repeated.
fn is_placeholder(value: &str) -> bool {
    let mut words = prose_words(value);
    let Some(first) = words.next() else { return true };
    // "Todo items are kept" is about a to-do list, and "Todo: say why" is not.
    let is_subject =
        first == "Todo" && value.strip_prefix("Todo ").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    let is_marker = is_any_of(first, &["TODO", "TBD"]) && !is_subject;
    let mut rest = words.peekable();
    let is_one_word = rest.peek().is_some() && rest.all(|word| word.eq_ignore_ascii_case(first));
    let mut letters = prose_words(value).flat_map(str::chars).flat_map(char::to_lowercase);
    let is_one_letter =
        letters.next().is_some_and(|initial| initial.is_alphabetic() && letters.all(|letter| letter == initial));
    is_marker || is_one_word || is_one_letter || is_slot(value)
}

/// `<the reason>`, `[fill in]` or `FIXME`, but not `<Response [200]>` or `[one, two]`.
fn is_slot(value: &str) -> bool {
    let value = value.trim_end_matches('.');
    let between = |open, close| value.strip_prefix(open)?.strip_suffix(close);
    let is_prose = |inner: &str| inner.chars().all(|letter| letter.is_alphabetic() || " _-,.:;'/()".contains(letter));
    let asks = |inner: &str| {
        ["fill", "insert", "describe", "add", "your", "placeholder"].iter().any(|verb| opens_with(inner.trim(), verb))
    };
    between("<", ">").or(between("{{", "}}")).is_some_and(is_prose)
        || between("[", "]").or(between("(", ")")).or(between("{", "}")).is_some_and(asks)
        || value.starts_with("FIXME")
        || is_any_of(value, &["fill in", "fill me in", "fill this in", "placeholder"])
}

fn prose_words(value: &str) -> impl Iterator<Item = &str> {
    value.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn starts_with(text: &str, stem: &str) -> bool {
    text.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem))
}

fn opens_with(text: &str, phrase: &str) -> bool {
    starts_with(text, phrase) && !text[phrase.len()..].starts_with(char::is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn earned(section: Section, value: &str) -> f64 {
        let block = Block::from_members([(section.key(), value)]);
        Scorecard::new(&block, &RequirementPattern::default()).score().fraction()
    }

    #[test]
    fn each_section_earns_full_half_or_nothing() {
        let padded = |start: &str, length: usize| {
            format!("{start} {}", "éa ".repeat(length)).chars().take(length - 1).collect::<String>() + "z"
        };
        let cases = [
            (Section::TestId, "TC-CART-001".into(), 0.1),
            (Section::TestId, "TC-1".into(), 0.0),
            (Section::Why, padded("Money", 50), 0.1),
            (Section::Why, padded("Money", 49), 0.05),
            (Section::Why, padded("To test", 50), 0.1),
            (Section::Why, "To test the function".into(), 0.0),
            (Section::Why, padded("Todo items", 50), 0.1),
            (Section::Requirement, "NFR-3".into(), 0.15),
            (Section::Requirement, "the checkout story".into(), 0.0),
            (Section::How, padded("Arrange a, act, assert", 100), 0.2),
            (Section::How, padded("GIVEN a WHEN b THEN", 99), 0.1),
            (Section::How, padded("GIVEN a THEN", 100), 0.1),
            (Section::Coverage, "Branches, 5 %".into(), 0.15),
            (Section::Coverage, "the pipeline, 5%".into(), 0.075),
            (Section::Coverage, "line coverage".into(), 0.075),
            (Section::Outcome, "HTTP 200".into(), 0.075),
            (Section::Outcome, "<Response [200]>".into(), 0.075),
            (Section::Gaps, padded("No load", 40), 0.1),
            (Section::Gaps, "None.".into(), 0.0),
            (Section::Gaps, "N/A".into(), 0.0),
            (Section::Meaning, padded("Redundant", 50), 0.05),
            (Section::Meaning, padded("Useful", 50), 0.025),
        ];
        for (section, value, expected) in cases {
            assert_eq!(earned(section, &value), expected, "{section:?}: {value}");
        }
    }

    #[test]
    fn placeholders_earn_nothing_however_long() {
        for value in [
            "TODO: say what is returned",
            "tbd",
            "Todo: later",
            &"x".repeat(80),
            &"test ".repeat(20),
            "...",
            "",
            "<fill in>",
            "[Describe the outcome]",
            "FIXME later",
        ] {
            assert_eq!(earned(Section::Outcome, value), 0.0, "{value}");
        }
    }
}
