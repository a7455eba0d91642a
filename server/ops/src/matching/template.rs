//! A title with blanks where the runner fills something in.

use std::borrow::Borrow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

// Titles are compared without control characters, which leaves these free.
const ANYTHING: char = '\u{1}';
/// Anything without a space, such as a number.
const WORD: char = '\u{2}';
const BLANKS: [char; 2] = [ANYTHING, WORD];

/// A computed part, with up to two levels of braces in its code, or an escape that the engine leaves as it is.
const COMPUTED: &str =
    r"\$\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|(?:\\u\{[[:xdigit:]]+\}|\\u[[:xdigit:]]{4}|\\x[[:xdigit:]]{2})+";

/// Without blanks, it equals the [`plain`] title.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Template(String);

impl Borrow<str> for Template {
    fn borrow(&self) -> &str {
        &self.0
    }
}

/// A title without what runners differ in: runs of spaces, control characters, and `›` for `>`.
pub fn plain(title: &str) -> String {
    let kept = title.chars().filter(|letter| !letter.is_control() || letter.is_whitespace());
    single_spaced(kept.map(|letter| if letter == '›' { '>' } else { letter }))
}

fn single_spaced(letters: impl Iterator<Item = char>) -> String {
    let mut text = String::with_capacity(letters.size_hint().1.unwrap_or_default());
    for letter in letters {
        if !letter.is_whitespace() {
            text.push(letter);
        } else if !text.is_empty() && !text.ends_with(' ') {
            text.push(' ');
        }
    }
    text.truncate(text.trim_end().len());
    text
}

fn with_computed(placeholders: &str) -> Regex {
    Regex::new(&format!("{COMPUTED}{placeholders}")).expect("a valid pattern")
}

impl Template {
    pub fn anything() -> Self {
        Self(ANYTHING.into())
    }

    pub fn of_title(title: &str) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| with_computed(""));
        Self::blanking(title, &PARTS, |_| ANYTHING.into())
    }

    /// For `.each`, with `%s` and `$name`.
    pub fn of_each_title(title: &str) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| with_computed(r"|%[sdifjoOpc#$%]|\$#|\$\w+(?:\.\w+)*"));
        let template = Self::blanking(title, &PARTS, |part| match part {
            "%%" => "%".into(),
            "%d" | "%i" | "%f" | "%#" | "%$" | "$#" => WORD.into(),
            _ => ANYTHING.into(),
        });
        // Vitest takes `%%` to want a value as well, and puts that at the end.
        if title.contains("%%") { Self::joined(&[template, Self::anything()], " ") } else { template }
    }

    /// For `@ParameterizedTest(name = "{index}: {0}")` and its kind.
    pub fn of_junit_pattern(pattern: &str, display_name: &Self) -> Self {
        static PARTS: LazyLock<Regex> = LazyLock::new(|| with_computed(r"|\{[^{}]*\}|''?"));
        Self::blanking(pattern, &PARTS, |part| match part {
            "''" => "'".into(),
            "{displayName}" => display_name.0.clone(),
            "{index}" | "{currentRepetition}" | "{totalRepetitions}" => WORD.into(),
            _ => ANYTHING.into(),
        })
    }

    fn blanking(text: &str, parts: &Regex, blank: impl Fn(&str) -> String) -> Self {
        Self(parts.replace_all(&plain(text), |part: &Captures<'_>| blank(&part[0])).into_owned())
    }

    pub fn joined(templates: &[Self], separator: &str) -> Self {
        Self(single_spaced(templates.join(separator).chars()))
    }

    pub fn has_blanks(&self) -> bool {
        self.0.contains(BLANKS)
    }

    /// A regular expression, for JavaScript, that fits at least the titles that this does.
    pub fn pattern(&self) -> String {
        let part = |letter: char| match letter {
            ANYTHING | WORD => "[^]*".to_owned(),
            ' ' => r"[\s>]*".to_owned(),
            '>' => "[>›]".to_owned(),
            _ if r"\^$.|?*+()[]{}/".contains(letter) => format!("\\{letter}"),
            _ => letter.to_string(),
        };
        self.0.chars().map(part).collect()
    }

    /// Whether it says more than that there are blanks and suites.
    pub fn has_text(&self) -> bool {
        self.0.contains(|letter| !BLANKS.contains(&letter) && !matches!(letter, ' ' | '>'))
    }

    /// The words that every title of it has.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ').filter(|word| !word.contains(BLANKS))
    }

    /// Whether every title of `other` fits this too.
    pub fn covers(&self, other: &Self) -> bool {
        self.fits(&other.0.replace(ANYTHING, "\u{2} \u{2}"))
    }

    /// `title` is [`plain`]. It follows every way to fit at once, so that many blanks cannot make it slow.
    pub fn fits(&self, title: &str) -> bool {
        let title = title.as_bytes();
        let mut reached = vec![0];
        for wanted in self.0.bytes() {
            let Some(&first) = reached.first() else { return false };
            match char::from(wanted) {
                ANYTHING => reached = (first..=title.len()).collect(),
                WORD => {
                    let (starts, mut is_inside) = (std::mem::take(&mut reached), false);
                    for at in first..=title.len() {
                        is_inside = (is_inside && title[at - 1] != b' ') || starts.binary_search(&at).is_ok();
                        reached.extend(is_inside.then_some(at));
                    }
                }
                _ => reached.retain_mut(|at| {
                    let is_next = title.get(*at) == Some(&wanted);
                    // Around a blank that is left empty, two spaces have become one or none.
                    let is_merged = wanted == b' ' && (*at == 0 || *at == title.len() || title[*at - 1] == b' ');
                    *at += usize::from(is_next);
                    is_next || is_merged
                }),
            }
        }
        reached.last() == Some(&title.len())
    }
}
