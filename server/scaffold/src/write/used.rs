//! The names that written tests use, which decide the file's imports and helpers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use utf_engine::source::tokens;

pub(super) struct Used {
    /// Without strings and comments.
    code: String,
    /// Where each word stands, since a large module asks after thousands of names.
    places: FxHashMap<String, Vec<usize>>,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn words(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let words = code.split(|letter| !is_word(letter)).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr() as usize - code.as_ptr() as usize, word))
}

impl Used {
    pub fn by(code: String) -> Self {
        let mut places = FxHashMap::<&str, Vec<usize>>::default();
        words(&code).for_each(|(at, word)| places.entry(word).or_default().push(at));
        Self { places: places.into_iter().map(|(word, places)| (word.to_owned(), places)).collect(), code }
    }

    pub fn and_by(&self, helper: &str) -> Self {
        Self::by(format!("{}\n{}", self.code, crate::syntax::without_strings(helper)))
    }

    pub fn names(&self) -> BTreeSet<&str> {
        tokens(&self.code).collect()
    }

    /// Whether `start` stands in the code, and is not part of a longer name or the end of a qualified one.
    pub fn has(&self, start: &str) -> bool {
        let places = words(start).map(|(lead, word)| (lead, self.places.get(word).map_or(&[][..], Vec::as_slice)));
        let Some((lead, rarest)) = places.min_by_key(|(_, places)| places.len()) else {
            return self.code.contains(start);
        };
        rarest.iter().filter_map(|at| self.code.split_at_checked(at.checked_sub(lead)?)).any(|(before, rest)| {
            let ends = |after: &str| !(start.ends_with(is_word) && after.starts_with(is_word));
            rest.strip_prefix(start).is_some_and(ends) && !before.ends_with(|letter| is_word(letter) || letter == '.')
        })
    }
}
