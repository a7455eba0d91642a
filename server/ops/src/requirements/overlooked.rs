//! Lines that seem meant to define a requirement, and do not. One that is lost in silence lets the gate pass without it.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;
use utf_engine::Requirements;
use utf_engine::contract::RequirementPattern;

use super::{Format, table, tree};
use crate::yaml::Yaml;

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
        let places = self.places_of_ids(path, text, format);
        let own: Vec<_> = self.defined.all().iter().filter(|requirement| requirement.place.file == path).collect();
        let bodies =
            LazyCell::new(|| own.iter().map(|requirement| letters(&requirement.text) + " ").collect::<String>());
        let mut slips = BTreeMap::<Slip<'_>, (usize, &str, BTreeSet<&str>)>::new();
        for (number, piece) in &places {
            let Some(word) = first_word(piece) else { continue };
            let Some(slip) = self.slip(word, piece, format) else { continue };
            // A misspelt definition is itself taken into the body of the one above it.
            let is_like_others =
                || own.iter().any(|other| other.id.split('-').next() == respelt(word).split('-').next());
            let is_in_body = || bodies.contains(&letters(&piece[piece.find(word).unwrap_or(0)..]));
            if slip == Slip::InHtml || is_like_others() || !is_in_body() {
                slips.entry(slip).or_insert((*number, word, BTreeSet::new())).2.insert(word);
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

    /// The lines of prose, cells, keys and tags at whose start an ID is defined, each with the number of its line.
    fn places_of_ids(&self, path: &str, text: &str, format: Format) -> Vec<(usize, String)> {
        let split = |text: &str, separators: &[char]| -> Vec<(usize, String)> {
            let lines = (1..).zip(text.lines());
            let pieces = lines.flat_map(|(number, line)| line.split(separators).map(move |piece| (number, piece)));
            let numbered = pieces.filter(|(_, piece)| piece.contains(|letter: char| letter.is_ascii_digit()));
            numbered.map(|(number, piece)| (number, piece.to_owned())).collect()
        };
        match format {
            Format::Markdown => split(&without_code_and_comments(text), &[]),
            Format::Text => split(text, &[]),
            Format::Gherkin => split(text, &['@']),
            Format::Table => {
                let meant = table::in_csv(&respelt(text), self.pattern).unwrap_or_default();
                let ids: BTreeSet<String> = meant.into_iter().map(|definition| definition.id).collect();
                let mut cells = split(text, &[',', ';', '\t', '|']);
                cells.retain(|(_, cell)| first_word(cell).is_some_and(|word| ids.contains(&respelt(word))));
                cells
            }
            Format::Tree => {
                let mut found = Vec::new();
                if let Ok(root) = Yaml::parse_with_repeats(text, path) {
                    tree::places_of_ids(&root, self.pattern, &mut found);
                }
                found
            }
        }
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
            // A feature has tags for other ends.
            let is_prose = matches!(format, Format::Markdown | Format::Text);
            let may_be_ours = !self.is_pattern_chosen && (is_prose || self.defined.all().is_empty());
            let is_like_id = word == id && is_numbered && !OTHER_PREFIXES.contains(&prefix);
            (may_be_ours && is_like_id).then_some(Slip::Prefix(prefix))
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

/// What is the same in a line and in the text that is read from it.
fn letters(text: &str) -> String {
    text.replace(|letter: char| !letter.is_alphanumeric(), "")
}

/// Every line keeps its number.
fn without_code_and_comments(markdown: &str) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?s)<!--.*?-->").expect("the pattern is valid"));
    let line_breaks = |text: &str| text.matches('\n').collect::<String>();
    let (mut kept, mut copied) = (String::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if matches!(event, Event::Start(Tag::CodeBlock(_))) {
            kept.extend([&markdown[copied..range.start], &line_breaks(&markdown[range.clone()])]);
            copied = range.end;
        }
    }
    COMMENT
        .replace_all(&(kept + &markdown[copied..]), |comment: &regex::Captures<'_>| line_breaks(&comment[0]))
        .into_owned()
}

/// If it is hyphenated.
fn first_word(piece: &str) -> Option<&str> {
    static FIRST_WORD: LazyLock<Regex> = LazyLock::new(|| {
        let word = format!("[A-Za-z]{{2,}}[{DASHES}][A-Za-z0-9]+(?:[{DASHES}.][A-Za-z0-9]+)*");
        Regex::new(&format!(r"^(?:<[^>]*>|\[[xX]\]|[^A-Za-z<])*({word})")).expect("the pattern is valid")
    });
    Some(FIRST_WORD.captures(piece)?.get(1)?.as_str())
}
