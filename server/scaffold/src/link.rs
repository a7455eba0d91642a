//! Which requirements a piece of code serves. A wrong link is worse than none, so any doubt gives none.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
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

/// Made once for any number of modules.
pub struct Linker<'a> {
    pub(crate) requirements: &'a [Requirement],
    /// The caller gave them for this very code.
    pub(crate) are_given: bool,
    by_id: FxHashMap<&'a str, usize>,
    /// The positions of those that have each stem.
    by_stem: FxHashMap<String, FxHashSet<usize>>,
    /// For each, whether it has a time limit.
    are_timed: Vec<bool>,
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

impl<'a> Linker<'a> {
    /// `are_given` says that the requirements came with the request, and not from the project's files.
    pub fn new(requirements: &'a [Requirement], are_given: bool) -> Self {
        let (mut by_id, mut by_stem) = (FxHashMap::default(), FxHashMap::<String, FxHashSet<usize>>::default());
        for (at, requirement) in requirements.iter().enumerate() {
            by_id.insert(requirement.id.as_str(), at);
            stems_said(requirement).into_iter().for_each(|stem| _ = by_stem.entry(stem).or_default().insert(at));
        }
        let are_timed = requirements.iter().map(|requirement| budget(requirement).is_some()).collect();
        Self { requirements, are_given, by_id, by_stem, are_timed }
    }

    pub(crate) fn link(&self, topic: &Topic<'_>) -> Vec<&'a Requirement> {
        let words = topic.documentation.split(|letter: char| letter.is_whitespace() || ",;:()[]".contains(letter));
        let cited: BTreeSet<usize> =
            words.filter_map(|word| self.by_id.get(word.trim_end_matches('.')).copied()).collect();
        match self.requirements {
            all if !cited.is_empty() => cited.into_iter().map(|at| &all[at]).collect(),
            [only] if self.are_given => vec![only],
            all => self.by_words(topic).map(|at| &all[at]).into_iter().collect(),
        }
    }

    /// The one that has the whole name. Of several, the only one that has a word of the detail to itself.
    fn by_words(&self, topic: &Topic<'_>) -> Option<usize> {
        let name: Vec<_> = stems(topic.name).into_iter().map(|word| self.saying(word)).collect();
        let is_candidate = |at: &usize| {
            self.are_timed[*at] == topic.is_speed && name.iter().all(|sets| sets.iter().any(|set| set.contains(at)))
        };
        let rarest = name.iter().min_by_key(|sets| sets.iter().map(|set| set.len()).sum::<usize>())?;
        let sole_holder = |word: &String| sole(self.by_stem.get(word)?.iter().copied().filter(is_candidate));
        sole(rarest.iter().copied().flatten().copied().filter(is_candidate))
            .or_else(|| sole(stems(topic.detail).iter().filter_map(sole_holder)))
    }

    /// Those that have a stem, and those that have each of its synonyms.
    fn saying(&self, stem: String) -> Vec<&FxHashSet<usize>> {
        let synonyms =
            VERBS.iter().filter(|(verbs, _)| stems(verbs).contains(&stem)).flat_map(|(_, others)| stems(others));
        synonyms.chain([stem.clone()]).filter_map(|word| self.by_stem.get(&word)).collect()
    }
}

/// The position, if they are all the same one.
fn sole(mut positions: impl Iterator<Item = usize>) -> Option<usize> {
    positions.next().filter(|first| positions.all(|other| other == *first))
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
