use rustc_hash::FxHashMap;

use crate::outline::Outline;
use crate::words::{is_any_of, words};

const LARGEST_NUMBER: u32 = 999_999;

/// Hands out test IDs that the project does not use. It counts on from the highest, so a deleted test's ID is not
/// given to another while any later one remains.
#[derive(Debug, Default, Clone)]
pub struct FreeIds(FxHashMap<String, u32>);

impl FreeIds {
    pub fn after<'a>(taken: impl IntoIterator<Item = &'a str>) -> Self {
        let mut highest = FxHashMap::<String, u32>::default();
        for (stem, number) in taken.into_iter().filter_map(split) {
            highest.entry(stem.to_owned()).and_modify(|highest| *highest = number.max(*highest)).or_insert(number);
        }
        Self(highest)
    }

    pub fn take(&mut self, stem: &str) -> String {
        let mut stem = stem.to_owned();
        while self.0.get(&stem) == Some(&LARGEST_NUMBER) {
            stem.push('X');
        }
        let number = *self.0.entry(stem.clone()).and_modify(|highest| *highest += 1).or_insert(1);
        format!("{stem}-{number:03}")
    }

    /// The stem that the file's tests already use, or else one from its name.
    pub fn stem_for(outline: &Outline) -> String {
        let ids = outline.tests.iter().filter_map(crate::Test::id);
        ids.filter_map(split)
            .next_back()
            .map_or_else(|| Self::stem_for_path(&outline.path), |(stem, _)| stem.to_owned())
    }

    /// `TC-RING-BUFFER` for `ring_buffer_test.cc`. A name like `tests.py` gives way to its folder's.
    pub fn stem_for_path(path: &str) -> String {
        let is_telling = |word: &&str| {
            word.starts_with(char::is_alphabetic)
                && !is_any_of(word, &["test", "tests", "unittest", "spec", "it", "index", "src", "untitled"])
        };
        let without_extension = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let mut names =
            without_extension.rsplit('/').map(|name| words(name).filter(is_telling).take(2).collect::<Vec<_>>());
        let groups = names.find(|groups| !groups.is_empty()).unwrap_or_else(|| vec!["TEST"]);
        format!("TC-{}", groups.join("-").to_ascii_uppercase())
    }
}

fn split(id: &str) -> Option<(&str, u32)> {
    let (stem, number) = id.rsplit_once('-')?;
    Some((stem, number.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stems_come_from_the_file_or_its_folder() {
        let paths = [
            "a/test_cart.py",
            "ring_buffer_test.cc",
            "AccountTest.java",
            "auth/tests.py",
            "orders.spec.ts",
            "test_2é.py",
        ];
        assert_eq!(
            paths.map(FreeIds::stem_for_path),
            ["TC-CART", "TC-RING-BUFFER", "TC-ACCOUNT", "TC-AUTH", "TC-ORDERS", "TC-TEST"]
        );
    }

    #[test]
    fn counts_on_from_the_highest() {
        let mut ids = FreeIds::after(["TC-A-0007", "TC-A-002", "TC-B-999999"]);
        assert_eq!([ids.take("TC-A"), ids.take("TC-A"), ids.take("TC-B")], ["TC-A-008", "TC-A-009", "TC-BX-001"]);
    }
}
