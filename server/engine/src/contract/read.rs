//! The one reader of contract blocks, for comments, docstrings, Markdown and objects.

use smallvec::SmallVec;
use utf_model::Span;

use super::{Section, object};
use crate::lines::{adjacent, line_start};

const LONGEST_LABEL: usize = 48;

#[derive(Debug, Default)]
pub struct Block {
    pub pieces: Vec<Span>,
    /// It is written as JSON.
    pub is_object: bool,
    entries: [Option<Entry>; 8],
}

#[derive(Debug, Clone, Default)]
pub struct Entry {
    /// For an ID in a rule line, the ID itself.
    pub label: Span,
    /// The label is none that the reader knows, but resembles this section's.
    pub misspelt: bool,
    /// The lines of the value, joined by spaces.
    pub value: String,
    pub lines: SmallVec<[Span; 2]>,
    /// Where the entry's last line ends.
    pub end: usize,
}

impl Entry {
    /// The value's text, or the label if there is none.
    pub fn span(&self) -> Span {
        self.lines.iter().copied().reduce(Span::cover).unwrap_or(self.label)
    }

    /// Where `part`, a slice of `value`, stands in the source.
    pub fn span_of(&self, part: &str) -> Span {
        let mut offset = Span::of_slice(&self.value, part).start();
        for line in &self.lines {
            if offset < line.range().len() {
                return Span::new(line.start() + offset, (line.start() + offset + part.len()).min(line.end()));
            }
            offset = offset.saturating_sub(line.range().len() + 1);
        }
        self.span()
    }

    fn extend(&mut self, text: &str, line: &str) {
        if !line.is_empty() {
            self.value.extend([if self.value.is_empty() { "" } else { " " }, line]);
            self.lines.push(Span::of_slice(text, line));
            self.end = Span::of_slice(text, line).end();
        }
    }
}

enum Line<'t> {
    /// A rule, a blank line between comments or a documentation tag: whatever value was open ends.
    Break,
    Blank,
    Id(&'t str),
    Label(Label<'t>),
    Text,
}

#[derive(Clone, Copy)]
struct Label<'t> {
    section: Section,
    name: &'t str,
    rest: &'t str,
    misspelt: bool,
    is_heading: bool,
}

impl Block {
    /// Reads comments or a docstring. Gives nothing for an ordinary comment.
    pub fn in_comments(text: &str, pieces: &[Span]) -> Option<Block> {
        let mut lines: Vec<Option<&str>> = Vec::new();
        let mut previous_end = None;
        for piece in pieces {
            let source = text.get(piece.range())?;
            if previous_end.replace(piece.end()).is_some_and(|end| !adjacent(text, end, piece.start())) {
                lines.push(None);
            }
            lines.extend(comment_lines(source).map(Some));
            // What follows a closed comment or a docstring does not continue it.
            lines.extend((!source.starts_with('#') && !source.starts_with("//")).then_some(None));
        }
        let ends_with_code = pieces
            .last()
            .is_some_and(|piece| text[piece.range()].starts_with('#') || text[piece.range()].starts_with("//"));
        Self::read(text, &lines, ends_with_code).map(|block| Block { pieces: pieces.to_vec(), ..block })
    }

    /// Reads Markdown headings, or plain labelled lines.
    pub fn in_prose(text: &str) -> Option<Block> {
        Self::read(text, &text.lines().map(|line| Some(line.trim())).collect::<Vec<_>>(), false)
    }

    /// Takes the members of an object. Keys are read like labels, and the others are passed over.
    pub fn from_members<'a>(members: impl IntoIterator<Item = (&'a str, &'a str)>) -> Block {
        let mut block = Block::default();
        for (key, value) in members {
            if let Some(section) = Section::labelled(key) {
                let value = value.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ");
                block.entries[section as usize] = Some(Entry { value, ..Entry::default() });
            }
        }
        block
    }

    pub fn entry(&self, section: Section) -> Option<&Entry> {
        self.entries[section as usize].as_ref()
    }

    pub fn entries(&self) -> impl Iterator<Item = (Section, &Entry)> {
        Section::ALL.into_iter().filter_map(|section| Some((section, self.entry(section)?)))
    }

    pub fn value(&self, section: Section) -> &str {
        self.entry(section).map_or("", |entry| &entry.value)
    }

    /// `None` stands for a gap between comments. With `may_run_on`, the last lines may be remarks on the code below.
    fn read(text: &str, lines: &[Option<&str>], may_run_on: bool) -> Option<Block> {
        Self::read_object(text, lines).or_else(|| Self::read_labels(text, lines, may_run_on))
    }

    fn read_object(text: &str, lines: &[Option<&str>]) -> Option<Block> {
        let mut block = Block { is_object: true, ..Block::default() };
        for (section, entry) in object::entries(text, lines)? {
            let slot = &mut block.entries[section as usize];
            if slot.as_ref().is_none_or(|other| other.misspelt) {
                *slot = Some(entry);
            }
        }
        block.is_deliberate(text).then_some(block)
    }

    fn read_labels(text: &str, lines: &[Option<&str>], may_run_on: bool) -> Option<Block> {
        let mut kinds: Vec<Line<'_>> = lines.iter().map(|line| line.map_or(Line::Break, classify)).collect();
        read_echoes_as_text(&mut kinds);
        let column = |part: &str| {
            let start = Span::of_slice(text, part).start();
            start - line_start(text, start)
        };
        let chosen = choose_labels(&kinds, column);

        let last_label = chosen.iter().flatten().max().copied().unwrap_or_default();
        let is_closed =
            kinds.iter().zip(lines).skip(last_label).any(|(kind, line)| matches!(kind, Line::Break) && line.is_some());
        let mut has_flush_values = false;

        let mut block = Block::default();
        let mut open: Option<Label<'_>> = None;
        let mut after_blank = false;
        for (index, (kind, line)) in kinds.iter().zip(lines).enumerate() {
            let line = line.unwrap_or_default();
            let line_end = || Span::of_slice(text, line).end();
            match kind {
                Line::Break => open = None,
                Line::Blank => {}
                Line::Label(label) if chosen[label.section as usize] == Some(index) => {
                    let name = Span::of_slice(text, label.name);
                    let mut entry =
                        Entry { label: name, misspelt: label.misspelt, end: line_end(), ..Entry::default() };
                    entry.extend(text, label.rest);
                    block.entries[label.section as usize] = Some(entry);
                    open = Some(*label);
                }
                Line::Id(id) if chosen[Section::TestId as usize] == Some(index) => {
                    let mut entry = Entry { label: Span::of_slice(text, id), ..Entry::default() };
                    entry.extend(text, id);
                    block.entries[Section::TestId as usize] = Some(Entry { end: line_end(), ..entry });
                    open = None;
                }
                _ => {
                    let Some(label) = open else { continue };
                    let Some(entry) = &mut block.entries[label.section as usize] else { continue };
                    let is_flush = column(line) <= column(label.name) && !label.is_heading;
                    let is_new_paragraph = after_blank && !entry.value.is_empty();
                    // Unless the other values stand like that, an empty last label does not take what follows.
                    let is_remark =
                        entry.value.is_empty() && may_run_on && index > last_label && !is_closed && !has_flush_values;
                    has_flush_values |= is_flush && entry.value.is_empty() && index < last_label;
                    if is_flush && (is_new_paragraph || is_remark) {
                        open = None;
                    } else {
                        entry.extend(text, line);
                    }
                }
            }
            after_blank = matches!(kind, Line::Blank);
        }
        block.keep_only_the_id(text);
        block.is_deliberate(text).then_some(block)
    }

    /// `Test ID: TC-CART-001 (totals)` has the ID `TC-CART-001`.
    fn keep_only_the_id(&mut self, text: &str) {
        let Some(entry) = &mut self.entries[Section::TestId as usize] else { return };
        let Some(first) = entry.lines.first().map(|line| &text[line.range()]) else { return };
        let id = id_among(first).unwrap_or(first);
        entry.value = id.to_owned();
        entry.lines = SmallVec::from_slice(&[Span::of_slice(text, id)]);
    }

    /// One "Expected: 200" in an ordinary comment does not make a block.
    fn is_deliberate(&self, text: &str) -> bool {
        let is_unmistakable = |(section, entry): (Section, &Entry)| {
            let label = &text[entry.label.range()];
            let is_shouted = section != Section::Outcome && !label.contains(char::is_lowercase);
            section == Section::TestId || ((label.contains('_') || is_shouted) && !entry.misspelt)
        };
        self.entries().count() >= 2 || self.entries().any(is_unmistakable)
    }
}

/// A value may start with its own label's word, as "Meaningful: it is the only check" does.
fn read_echoes_as_text(kinds: &mut [Line<'_>]) {
    let mut awaited = None;
    for kind in kinds.iter_mut().filter(|kind| !matches!(kind, Line::Blank)) {
        awaited = match kind {
            Line::Label(label) if awaited == Some(label.section) && !label.is_heading => {
                *kind = Line::Text;
                None
            }
            Line::Label(label) if label.rest.is_empty() => Some(label.section),
            _ => None,
        };
    }
}

/// The line that labels each section. Where several do, as with an "Expected: 200" inside another section's text,
/// the label is the one that is spelt right, then a heading, then the least indented, then the longest.
fn choose_labels(kinds: &[Line<'_>], column: impl Fn(&str) -> usize) -> [Option<usize>; 8] {
    let mut best = [None; 8];
    for (index, kind) in kinds.iter().enumerate() {
        let (section, rank) = match kind {
            Line::Label(label) => (
                label.section,
                (
                    u8::from(label.misspelt) * 2,
                    if label.is_heading { 0 } else { 1 + column(label.name) },
                    usize::MAX - label.name.len(),
                ),
            ),
            Line::Id(_) => (Section::TestId, (1, 0, 0)),
            _ => continue,
        };
        let slot = &mut best[section as usize];
        if slot.is_none_or(|(_, best_rank)| rank < best_rank) {
            *slot = Some((index, rank));
        }
    }
    best.map(|slot| slot.map(|(index, _)| index))
}

/// The lines of a comment or docstring, without its markers.
fn comment_lines(source: &str) -> impl Iterator<Item = &str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let (inner, markers): (&str, &[char]) = match source.as_bytes() {
        [b'#', ..] => (source, &['#']),
        [b'/', b'/', ..] => (source, &['/', '!']),
        [b'/', b'*', ..] => (source[2..].strip_suffix("*/").unwrap_or(&source[2..]).trim_start_matches('!'), &['*']),
        _ => (source.trim_start_matches(char::is_alphabetic).trim_matches(QUOTES), &[]),
    };
    inner.split('\n').map(move |line| line.trim_start().trim_start_matches(markers).trim())
}

fn is_rule_mark(letter: char) -> bool {
    matches!(letter, '-' | '=' | '*' | '~' | '_' | '—' | '–' | '\u{2500}'..='\u{257F}')
}

fn classify(line: &str) -> Line<'_> {
    const TOOL_LINES: [&str; 7] = ["utf:", "eslint-", "pylint:", "noqa", "nolint", "NOLINT", "prettier-ignore"];
    if line.is_empty() {
        return Line::Blank;
    }
    if let Some(label) = label_in(line) {
        return Line::Label(label);
    }
    let marks = line.chars().take_while(|letter| is_rule_mark(*letter)).count();
    let is_rule = marks >= 3 || (marks == 2 && !line.starts_with("**"));
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let id = id_among(line).filter(|id| {
        is_rule || is_heading || !line[..Span::of_slice(line, id).start()].contains(char::is_alphanumeric)
    });
    match id {
        Some(id) => Line::Id(id),
        None if is_rule || is_heading || line.starts_with(['@']) || line.starts_with("```") => Line::Break,
        None if TOOL_LINES.iter().any(|tool| line.starts_with(tool)) => Line::Break,
        None => Line::Text,
    }
}

/// The first word that is meant as a test ID, well formed or not.
fn id_among(line: &str) -> Option<&str> {
    let words = line.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '-' | '_'));
    words
        .map(|word| word.trim_matches(['-', '_']))
        .find(|word| matches!(word.as_bytes(), [b'T' | b't', b'C' | b'c', b'-' | b'_', ..]))
}

fn label_in(line: &str) -> Option<Label<'_>> {
    let is_heading = line.starts_with("##");
    // Bullets, numbers, emphasis and Javadoc's paragraph tags may stand before a label, and a rule around an ID's.
    let is_decoration = |letter: char| is_rule_mark(letter) || letter.is_ascii_digit() || " \t#.)@•".contains(letter);
    let start = line.trim_start_matches("<p>").trim_start_matches("<li>").trim_start_matches(is_decoration);
    let (name, rest) = match start.split_once(':') {
        Some(parts) => parts,
        None if is_heading => (start, &start[start.len()..]),
        None => return None,
    };
    let name = name.trim_end_matches([' ', '\t', '*', '#']);
    let is_label_letter = |letter: char| letter.is_ascii_alphabetic() || " _-/'’".contains(letter);
    if name.len() > LONGEST_LABEL || !name.chars().all(is_label_letter) {
        return None;
    }
    let known = Section::labelled(name);
    let section = known.or_else(|| Section::resembling(name))?;
    Some(Label {
        section,
        name,
        rest: rest.strip_prefix("**").unwrap_or(rest).trim(),
        misspelt: known.is_none(),
        is_heading,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn comment(text: &str) -> Option<Block> {
        Block::in_comments(text, &[Span::new(0, text.len())])
    }

    #[test]
    fn reads_labels_in_any_case_order_and_spelling() {
        let block = comment("# gap: b\n#   c\n# Why Generated : a\n# Test ID: TC-A-001 (x)\n# REQ: REQ-1").unwrap();
        let values =
            [Section::TestId, Section::Why, Section::Requirement, Section::Gaps].map(|section| block.value(section));
        assert_eq!(values, ["TC-A-001", "a", "REQ-1", "b c"]);
    }

    #[test]
    fn an_empty_label_does_not_take_the_next_one() {
        let block = comment("/**\r\n * ─── TC-A-001 ───\r\n * WHY:\r\n * HOW: x\r\n * @throws E never\r\n */").unwrap();
        assert_eq!(
            [Section::TestId, Section::Why, Section::How].map(|section| block.value(section)),
            ["TC-A-001", "", "x"]
        );
    }

    #[test]
    fn a_label_inside_a_value_stays_text() {
        let block = comment("# HOW: GIVEN a\n#   expected: 5\n#   coverage is low\n# EXPECTED_OUTCOME: five").unwrap();
        assert_eq!(block.value(Section::How), "GIVEN a expected: 5 coverage is low");
        assert_eq!(block.value(Section::Outcome), "five");
    }

    #[test]
    fn an_ordinary_comment_is_no_block() {
        assert!(comment("# Expected: 200\n# see TC-A-001").is_none());
    }

    #[test]
    fn a_lone_label_in_capitals_is_a_block() {
        assert_eq!(comment("\"\"\"WHY: money\"\"\"").unwrap().value(Section::Why), "money");
    }

    #[test]
    fn an_empty_last_label_does_not_take_a_remark_on_the_code() {
        let gaps = |text: &str| comment(text).unwrap().value(Section::Gaps).to_owned();
        assert_eq!(gaps("# WHY: a\n# GAPS:\n# fill the cart"), "");
        for text in [
            "# WHY: a\n# GAPS:\n#   b",
            "# WHY: a\n# GAPS:\n# b\n# ---",
            "# WHY:\n# a\n# GAPS:\n# b",
            "/* WHY: a\nGAPS:\nb */",
        ] {
            assert_eq!(gaps(text), "b", "{text}");
        }
    }

    #[test]
    fn a_value_may_start_like_a_label() {
        let block =
            Block::in_prose("## Expected Outcome\nfive\n## How\nExpected: 5\n## Meaningfulness Check\n\nMeaningful: x")
                .unwrap();
        assert_eq!(
            [Section::Outcome, Section::How, Section::Meaning].map(|section| block.value(section)),
            ["five", "Expected: 5", "Meaningful: x"]
        );
        assert_eq!(comment("# WHY: a\n# MEAN:\n#   Meaningful: x").unwrap().value(Section::Meaning), "Meaningful: x");
    }

    #[test]
    fn reads_a_json_object_behind_any_markers() {
        let json = "{\n§\"test_id\": \"TC-A-001\", \"other\": 1,\n§\"requirement_mapping\": [\"REQ-1\", \"REQ-2\"],\n§\"why\": \"é \\\"a\\\"\"\n§}";
        for (open, marker, close) in [("# ", "# ", ""), ("/** Doc.\n * ", " * ", " */"), ("'''", "  ", "'''")] {
            let text = format!("{open}{}{close}", json.replace('§', marker));
            let block = comment(&text).unwrap();
            let values = [Section::TestId, Section::Requirement, Section::Why].map(|section| block.value(section));
            assert_eq!(values, ["TC-A-001", "REQ-1, REQ-2", "é \"a\""]);
            assert_eq!(&text[block.entry(Section::TestId).unwrap().span().range()], "TC-A-001");
        }
        assert!(comment("# {\"expected\": 5}").is_none());
    }

    #[test]
    fn reads_markdown_headings() {
        let block =
            Block::in_prose("# Title\n## 1. Test ID:\n`TC-A-001`\n\n## What's Missing / Gaps\n\na\n\nb\n## Notes\nc")
                .unwrap();
        assert_eq!([block.value(Section::TestId), block.value(Section::Gaps)], ["TC-A-001", "a b"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn every_value_is_made_of_the_lines_it_points_at(text in r"(#|//|/\*|''')(( ?(WHY|how|Test ID|GAPS_MISSNG):?| TC-É-1| ─{3}|é😀|\*/|\*\*| x)*\r?\n ?[#*]?){0,8}") {
            for (_, entry) in comment(&text).iter().flat_map(Block::entries) {
                let lines: Vec<&str> = entry.lines.iter().map(|line| &text[line.range()]).collect();
                prop_assert_eq!(&entry.value, &lines.join(" "));
            }
        }
    }
}
