//! Small helpers for names and prose.

/// The words of an identifier or path in any case style: `assertHTTPOk` gives `assert`, `HTTP`, `Ok`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let starts_word = |&at: &usize| {
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let (word, after) = rest.split_at((1..bytes.len()).find(starts_word).unwrap_or(bytes.len()));
            rest = after;
            (!word.is_empty()).then_some(word)
        })
    })
}

pub fn is_any_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The candidates within `limit` edits of `word`, nearest first.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>, limit: usize) -> Vec<&'a str> {
    let mut near: Vec<(usize, &str)> = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= limit)
        .map(|candidate| (strsim::osa_distance(word, candidate), candidate))
        .filter(|(distance, _)| *distance <= limit)
        .collect();
    near.sort_unstable();
    near.into_iter().map(|(_, candidate)| candidate).collect()
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed<T: AsRef<str>>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let items: Vec<T> = items.into_iter().collect();
    let items: Vec<&str> = items.iter().map(AsRef::as_ref).collect();
    match items.split_last() {
        Some((last, before)) if !before.is_empty() => format!("{} {conjunction} {last}", before.join(", ")),
        _ => items.concat(),
    }
}

/// `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Code on one line and of bounded length, to quote in a message.
pub fn excerpt(code: &str) -> String {
    const LIMIT: usize = 64;
    let spaced = code.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let mut line: Vec<char> = spaced.filter(|letter| !letter.is_control()).take(LIMIT + 1).collect();
    if line.len() > LIMIT {
        line.splice(LIMIT - 3.., "...".chars());
    }
    line.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_every_case_style() {
        let split = |name| words(name).collect::<Vec<_>>().join(" ");
        assert_eq!(split("assertHTTPOk"), "assert HTTP Ok");
        assert_eq!(split("_check_total"), "check total");
        assert_eq!(split("EXPECT_EQ"), "EXPECT EQ");
        assert_eq!(split("tests/e2e/basket-page.ts"), "tests e2e basket page ts");
    }

    #[test]
    fn an_excerpt_is_one_bounded_line() {
        assert_eq!(excerpt("f(a,\n    b)"), "f(a, b)");
        assert_eq!(excerpt(&"é".repeat(100)), "é".repeat(61) + "...");
    }
}
