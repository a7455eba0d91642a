//! Which requirements a piece of code serves. A wrong link is worse than none, so any doubt gives none.

use utf_engine::Requirement;
use utf_engine::words::words;

/// They say nothing of what a function or a test is about.
const EMPTY_WORDS: &str = "the and for must shall should with not that when are can has error exception api from than \
    value calc calculate compute apply handle handles process main path its returns fails answers";

/// A verb of code, and those by which a requirement may say the same.
const VERBS: [(&str, &str); 4] = [
    ("create post new", "create post new submit"),
    ("get fetch", "get fetch list view read look see show retrieve"),
    ("update put patch set", "update set change edit"),
    ("delete remove", "delete remove"),
];

pub(crate) struct Linker<'a> {
    pub requirements: &'a [Requirement],
    /// The caller gave them for this very code.
    pub are_given: bool,
}

/// What one test is about.
pub(crate) struct Topic<'t> {
    /// A requirement must have every word of it.
    pub name: &'t str,
    pub documentation: &'t str,
    /// What tells this test from the others of that name.
    pub detail: &'t str,
    pub is_speed: bool,
}

/// Enough of a word to make `validate` meet `validation`, and `ship` meet `shipping`.
fn stem(word: &str) -> String {
    let mut stem = word.to_ascii_lowercase();
    for endings in [&["s"][..], &["ing", "ion", "ment", "ed", "al"], &["e"]] {
        let bare = endings.iter().find_map(|end| stem.strip_suffix(end).filter(|rest| rest.len() >= 3));
        stem.truncate(bare.map_or(stem.len(), str::len));
    }
    let mut letters: Vec<char> = stem.chars().collect();
    letters.dedup_by(|later, earlier| later == earlier && later.is_alphabetic());
    letters.into_iter().collect()
}

fn stems(text: &str) -> Vec<String> {
    let is_telling = |word: &&str| {
        (word.len() >= 3 || word.parse::<u8>().is_ok())
            && !EMPTY_WORDS.split(' ').any(|empty| empty.eq_ignore_ascii_case(word))
    };
    words(text).filter(is_telling).map(stem).collect()
}

/// With `login` for "log in".
fn stems_said(requirement: &Requirement) -> Vec<String> {
    let wording = requirement.text.replace(&requirement.id, "");
    let all: Vec<&str> = words(&wording).collect();
    let phrasal = all.windows(2).filter(|pair| matches!(pair[1], "in" | "out" | "up"));
    stems(&wording).into_iter().chain(phrasal.map(|pair| stem(&(stem(pair[0]) + pair[1])))).collect()
}

fn says(said: &[String], word: &String) -> bool {
    let synonyms = VERBS.iter().filter(|(verbs, _)| stems(verbs).contains(word)).flat_map(|(_, others)| stems(others));
    said.contains(word) || synonyms.into_iter().any(|other| said.contains(&other))
}

impl<'a> Linker<'a> {
    pub fn link(&self, topic: &Topic<'_>) -> Vec<&'a Requirement> {
        let is_cited = |requirement: &&Requirement| {
            let mut words =
                topic.documentation.split(|letter: char| letter.is_whitespace() || ",;:()[]".contains(letter));
            words.any(|word| word.trim_end_matches('.') == requirement.id)
        };
        let cited: Vec<&Requirement> = self.requirements.iter().filter(is_cited).collect();
        match self.requirements {
            _ if !cited.is_empty() => cited,
            [only] if self.are_given => vec![only],
            _ => self.by_words(topic).into_iter().collect(),
        }
    }

    /// The one that has the whole name. Of several, the only one that has a word of the detail to itself.
    fn by_words(&self, topic: &Topic<'_>) -> Option<&'a Requirement> {
        let name = Some(stems(topic.name)).filter(|name| !name.is_empty())?;
        let candidates: Vec<(&Requirement, Vec<String>)> = self
            .requirements
            .iter()
            .filter(|requirement| budget(requirement).is_some() == topic.is_speed)
            .map(|requirement| (requirement, stems_said(requirement)))
            .filter(|(_, said)| name.iter().all(|word| says(said, word)))
            .collect();
        let sole_holder = |word: &String| {
            sole(candidates.iter().filter(|(_, said)| said.contains(word)).map(|(requirement, _)| *requirement))
        };
        sole(candidates.iter().map(|(requirement, _)| *requirement))
            .or_else(|| sole(stems(topic.detail).iter().filter_map(sole_holder)))
    }
}

/// The requirement, if they are all the same one.
fn sole<'a>(mut requirements: impl Iterator<Item = &'a Requirement>) -> Option<&'a Requirement> {
    requirements.next().filter(|first| requirements.all(|other| other.id == first.id))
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
