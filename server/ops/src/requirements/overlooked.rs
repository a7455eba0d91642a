//! Lines that seem meant to define a requirement, and do not. One that is lost in silence lets the gate pass without it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use utf_engine::Requirements;
use utf_engine::contract::RequirementPattern;

use super::Format;

/// The hyphen, and what word processors make of it.
const DASHES: &str = "-\u{2010}\u{2011}\u{2012}\u{2013}\u{2014}\u{2212}";
/// Tests, and the standards that requirements often name.
const OTHER_PREFIXES: [&str; 9] = ["TC", "ISO", "IEC", "RFC", "UTF", "SHA", "AES", "CVE", "ADR"];

pub(super) struct Search<'s> {
    pub defined: &'s Requirements,
    pub pattern: &'s RequirementPattern,
    /// The project has said what its IDs are, so any other kind is left out on purpose.
    pub is_pattern_chosen: bool,
}

impl Search<'_> {
    /// One for each kind of slip, at its first line.
    pub fn warnings(&self, path: &str, text: &str) -> Vec<String> {
        let format = Format::of(path).unwrap_or(Format::Text);
        let mut slips = BTreeMap::<Slip<'_>, (usize, &str, BTreeSet<&str>)>::new();
        for (line, number) in text.lines().zip(1..) {
            for word in candidates(line, format) {
                if let Some(slip) = self.slip(word, line, format) {
                    slips.entry(slip).or_insert((number, word, BTreeSet::new())).2.insert(word);
                }
            }
        }
        let warning = |(slip, (number, word, all)): (Slip<'_>, (usize, &str, BTreeSet<&str>))| {
            let cause = match slip {
                Slip::Spelling => format!("write it as {}, in capitals and with a plain hyphen", respelt(word)),
                Slip::InHtml => "HTML tables are not read".to_owned(),
                // One alone may be the name of anything.
                Slip::Prefix(_) if all.len() == 1 => return None,
                Slip::Prefix(_) => {
                    format!("it is not {}; see traceability.requirement_id_pattern", self.pattern.describe())
                }
            };
            let others = if all.len() > 1 { format!(" (and {} like it)", all.len() - 1) } else { String::new() };
            Some(format!("{path}:{number}: {word}{others} is not read as a requirement: {cause}"))
        };
        slips.into_iter().filter_map(warning).collect()
    }

    fn slip<'t>(&self, word: &'t str, line: &str, format: Format) -> Option<Slip<'t>> {
        let id = respelt(word);
        let (prefix, rest) = word.split_once(|letter| DASHES.contains(letter))?;
        let is_numbered = rest.starts_with(|letter: char| letter.is_ascii_digit());
        if self.defined.get(&id).is_some() || !word.ends_with(|letter: char| letter.is_ascii_digit()) {
            None
        } else if self.pattern.is_id(word) {
            line.contains("<td").then_some(Slip::InHtml)
        } else if self.pattern.is_id(&id) {
            // `us-east-1` is a place.
            (is_numbered || prefix.len() > 2).then_some(Slip::Spelling)
        } else {
            // An export has columns of other IDs, and a feature has tags for other ends.
            let is_prose = matches!(format, Format::Markdown | Format::Text);
            let may_be_ours = !self.is_pattern_chosen && (is_prose || self.defined.all().is_empty());
            let is_like_id = word == id && is_numbered && !OTHER_PREFIXES.contains(&prefix);
            (may_be_ours && is_like_id && format != Format::Table).then_some(Slip::Prefix(prefix))
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Slip<'t> {
    Spelling,
    InHtml,
    Prefix(&'t str),
}

fn respelt(word: &str) -> String {
    word.replace(|letter| DASHES.contains(letter), "-").to_ascii_uppercase()
}

/// The hyphenated words that stand where an ID is defined: first in a line of prose, and elsewhere first in any cell,
/// value or tag.
fn candidates(line: &str, format: Format) -> impl Iterator<Item = &str> {
    static FIRST_WORD: LazyLock<Regex> = LazyLock::new(|| {
        let word = format!("[A-Za-z]{{2,}}[{DASHES}][A-Za-z0-9]+(?:[{DASHES}.][A-Za-z0-9]+)*");
        Regex::new(&format!(r"^(?:<[^>]*>|\[[xX]\]|[^A-Za-z<])*({word})")).expect("the pattern is valid")
    });
    let separators: &[char] = match format {
        Format::Markdown | Format::Text => &[],
        Format::Table => &[',', ';', '\t', '|'],
        Format::Tree => &[':', ','],
        Format::Gherkin => &['@'],
    };
    let pieces = line.split(separators).filter(|piece| piece.contains(|letter: char| letter.is_ascii_digit()));
    pieces.filter_map(|piece| Some(FIRST_WORD.captures(piece)?.get(1)?.as_str()))
}
