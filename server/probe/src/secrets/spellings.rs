//! Finds a value in text however it is spelt there: escaped for a URL, HTML or a string, also several times over, in
//! Base64 or hexadecimal, or, if it is long enough to be no ordinary word, in another letter case.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use percent_encoding::percent_decode;
use regex::bytes::Regex;

use super::SHORTEST_DISTINCT;

/// As in a URL, in JSON, in a string of JSON, in a page.
const MOST_LAYERS: usize = 4;
/// Anything shorter would match ordinary text.
pub const SHORTEST: usize = 4;
const SHORTEST_BASE64: usize = 6;
/// Only so much of a spelling is searched for, since a field named `signature` may hold a whole picture.
const LONGEST_START: usize = 128;

pub struct Finder {
    starts: AhoCorasick,
    /// Each with the index of its value.
    spellings: Vec<(usize, Vec<u8>)>,
}

/// A place in the text, and the index of the value that stands there.
pub type Echo = (Range<usize>, usize);

impl Finder {
    pub fn of<'v>(values: impl Iterator<Item = &'v str>) -> Self {
        let owned = |(index, value)| spellings(value).into_iter().map(move |spelling| (index, spelling));
        let spellings: Vec<(usize, Vec<u8>)> = values.enumerate().flat_map(owned).collect();
        let starts = spellings.iter().map(|(_, spelling)| &spelling[..spelling.len().min(LONGEST_START)]);
        let mut builder = AhoCorasick::builder();
        // This kind is the quickest to build, and it is built again for each new secret.
        builder.ascii_case_insensitive(true).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self { starts: builder.build(starts).expect("they are far below its limits"), spellings }
    }

    /// In order. Those that overlap are joined, and count as the first.
    pub fn find(&self, text: &str) -> Vec<Echo> {
        let mut found = self.in_layer(text.as_bytes(), 0);
        found.sort_by_key(|(place, _)| (place.start, std::cmp::Reverse(place.end)));
        let mut joined: Vec<Echo> = Vec::new();
        for (place, owner) in found {
            let place = text.floor_char_boundary(place.start)..text.ceil_char_boundary(place.end);
            match joined.last_mut() {
                Some((last, _)) if place.start < last.end => last.end = last.end.max(place.end),
                _ => joined.push((place, owner)),
            }
        }
        joined
    }

    fn in_layer(&self, text: &[u8], depth: usize) -> Vec<Echo> {
        let mut found: Vec<Echo> = Vec::new();
        for start in self.starts.find_overlapping_iter(text) {
            let ((owner, spelling), at) = (&self.spellings[start.pattern().as_usize()], start.start());
            let is_it = spelling.len() >= SHORTEST_DISTINCT || text[at..].starts_with(spelling);
            if is_it && found.last().is_none_or(|(last, _)| at <= last.start || start.end() > last.end) {
                let same = spelling.iter().zip(&text[at..]).take_while(|(own, given)| own.eq_ignore_ascii_case(given));
                found.push((at..at + same.count(), *owner));
            }
        }
        if let Some(inner) = (depth < MOST_LAYERS).then(|| Unescaped::of(text)).flatten() {
            let below = self.in_layer(&inner.text, depth + 1);
            found.extend(below.into_iter().map(|(place, owner)| (inner.source_of(place), owner)));
        }
        found
    }
}

fn spellings(value: &str) -> BTreeSet<Vec<u8>> {
    let bytes = value.as_bytes();
    // A server that reads headers as Latin-1 echoes the first of these, and Python escapes `é` as the second.
    let misread = bytes.iter().map(|byte| char::from(*byte)).collect::<String>().into_bytes();
    let narrowed = value.chars().map(|letter| u8::try_from(letter).ok()).collect::<Option<Vec<u8>>>();
    let hexadecimal = bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>().into_bytes();
    // What looks like an escape in the value is undone along with the real ones around it.
    let layers = std::iter::successors(Some(bytes.to_vec()), |text| Some(Unescaped::of(text)?.text));
    let all = layers.take(MOST_LAYERS + 1).chain([misread, hexadecimal]).chain(narrowed).chain(in_base64(bytes));
    all.filter(|spelling| spelling.len() >= SHORTEST).collect()
}

/// Alone, and at each of its three alignments in a longer text, less the letters that depend on its neighbours there.
fn in_base64(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let inside = |lead: usize| {
        let letters = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..lead], bytes].concat());
        letters[(lead * 8).div_ceil(6)..(lead + bytes.len()) * 8 / 6].to_owned()
    };
    let all = [BASE64_STANDARD_NO_PAD.encode(bytes), inside(0), inside(1), inside(2)];
    let long = all.into_iter().filter(|letters| letters.len() >= SHORTEST_BASE64);
    long.flat_map(|letters| [letters.replace('+', "-").replace('/', "_").into_bytes(), letters.into_bytes()])
}

/// A text with one layer of escapes undone.
struct Unescaped {
    text: Vec<u8>,
    /// Each escape's place here, and in the source.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

impl Unescaped {
    /// None if there is no escape.
    fn of(source: &[u8]) -> Option<Self> {
        static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
            let unicode = r"ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(?-i:U)[0-9a-f]{8}|u[0-9a-f]{4}|u\{[0-9a-f]{1,6}\}";
            let backslashed = format!(r"\\(?:{unicode}|x[0-9a-f]{{2}}|[[:punct:]nrt])");
            Regex::new(&format!(r"(?i-u)\+|%[0-9a-f]{{2}}|&#?[0-9a-z]{{1,32}};|{backslashed}")).expect("it is valid")
        });
        let (mut text, mut escapes, mut copied) = (Vec::new(), Vec::new(), 0);
        for escape in ESCAPE.find_iter(source) {
            let Some(meant) = str::from_utf8(escape.as_bytes()).ok().and_then(meaning) else { continue };
            text.extend(&source[copied..escape.start()]);
            escapes.push((text.len()..text.len() + meant.len(), escape.range()));
            text.extend(meant);
            copied = escape.end();
        }
        (!escapes.is_empty()).then(|| Self { text: [&text, &source[copied..]].concat(), escapes })
    }

    fn source_of(&self, place: Range<usize>) -> Range<usize> {
        self.source_of_byte(place.start).start..self.source_of_byte(place.end - 1).end
    }

    fn source_of_byte(&self, at: usize) -> Range<usize> {
        match self.escapes[..self.escapes.partition_point(|(own, _)| own.start <= at)].last() {
            Some((own, source)) if at < own.end => source.clone(),
            Some((own, source)) => source.end + at - own.end..source.end + at - own.end + 1,
            None => at..at + 1,
        }
    }
}

fn meaning(escape: &str) -> Option<Vec<u8>> {
    let number = || u32::from_str_radix(escape[2..].trim_matches(['{', '}']), 16).ok();
    let text = match escape.as_bytes() {
        [b'+'] => " ".to_owned(),
        [b'%', ..] => return Some(percent_decode(escape.as_bytes()).collect()),
        [b'&', ..] => Some(html_escape::decode_html_entities(escape).into_owned()).filter(|text| text != escape)?,
        [_, b'x', ..] => return Some(vec![u8::try_from(number()?).ok()?]),
        [_, b'U', ..] | [_, b'u', b'{', ..] => char::from_u32(number()?)?.to_string(),
        [_, sign] if sign.is_ascii_punctuation() => escape[1..].to_owned(),
        _ => serde_json::from_str(&format!("\"{escape}\"")).ok()?,
    };
    Some(text.into_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(value: &str, text: &str) -> Vec<String> {
        Finder::of([value].into_iter()).find(text).into_iter().map(|(place, _)| text[place].to_owned()).collect()
    }

    #[test]
    fn a_value_is_found_in_each_spelling_and_nothing_beside_it() {
        for echo in [
            "<a&b> 'é/😀\"",
            "<A&B> 'é/😀\"",
            "&lt;a&amp;b&gt; &#x27;é/😀&quot;",
            "&#60;a&#38;b&#62; &apos;&eacute;&#x2F;&#128512;&#034;",
            "&amp;lt;a&amp;amp;b&amp;gt; &amp;#39;é/😀&amp;quot;",
            "%3ca%26b%3e+%27%c3%a9/%f0%9f%98%80%22",
            "%253Ca%2526b%253E%2520%2527%25C3%25A9%252F%25F0%259F%2598%2580%2522",
            r#"\u003ca\u0026b\u003E '\u00e9\/\ud83d\ude00\""#,
            r#"\\u003ca\\u0026b\\u003e 'é/\\ud83d\\ude00\\\""#,
            r#"<a&b> \'\xc3\xa9/\xf0\x9f\x98\x80""#,
            r#"<a&b> 'é/\U0001f600""#,
            r"\u0026lt;a\u0026amp;b\u0026gt; 'é/\u{1f600}\u0026quot;",
            "PGEmYj4gJ8OpL/CfmIAi",
            "PGEmYj4gJ8OpL_CfmIAi",
            "3C6126623E2027C3A92FF09F988022",
        ] {
            assert_eq!(found("<a&b> 'é/😀\"", &format!("&lt;é %41 {echo} \\n é")), [echo]);
        }
    }

    #[test]
    fn a_short_value_is_found_only_in_its_own_case() {
        assert_eq!(found("admin", "/Admin/home ADMINISTRATOR admin 61646D696E"), ["admin", "61646D696E"]);
    }

    #[test]
    fn a_long_value_is_found_as_far_as_it_is_echoed() {
        let value = format!("{}<z", "a".repeat(100_000));
        for echo in [value.replace('<', "&lt;"), value[..500].to_owned()] {
            assert_eq!(found(&value, &format!("({echo})")), [echo]);
        }
    }

    #[test]
    fn a_value_may_itself_look_escaped_or_lie_inside_base64() {
        assert_eq!(found(r"a+%41\n<b", r"x a+%41\n&lt;b x"), [r"a+%41\n&lt;b"]);
        for lead in ["", "u:", "ann:"] {
            let login = BASE64_STANDARD_NO_PAD.encode(format!("{lead}open sesame!"));
            assert_eq!(found("open sesame", &login).len(), 1, "{lead}");
        }
        assert_eq!(found("open sesame", "open &amp; sesame, \\ud800 &nothing; %"), [""; 0]);
    }
}
