//! What may be typed at the cursor: a whole block, a section's label, or an ID.

use std::task::Poll;

use utf_engine::contract::{Block, Section};
use utf_engine::{FreeIds, Language, Test};
use utf_model::Span;

use super::fixes::whole_lines;
use super::marks::has_block_at;
use super::root::Completeness;
use super::view::View;
use super::{Patience, Workspace};

const DOCSTRING_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

pub struct Completion {
    /// The word being typed, which an offer replaces.
    pub word: Span,
    /// Of the cursor's line. The further lines of an offer come without it.
    pub indent: String,
    pub offers: Vec<Offer>,
}

pub struct Offer {
    pub label: String,
    pub detail: String,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(String),
    /// A tab stop, with the text that stays if it is passed over.
    Field(String),
}

impl Offer {
    fn word(word: &str, detail: &str) -> Self {
        Self { label: word.to_owned(), detail: detail.to_owned(), pieces: vec![Piece::Text(word.to_owned())] }
    }
}

/// The cursor's line, around the word being typed.
struct Line<'t> {
    start: usize,
    end: usize,
    /// What stands between the indentation and the word.
    lead: &'t str,
    /// What stands after the cursor.
    rest: &'t str,
}

impl Line<'_> {
    /// If only a comment's marker stands before the word: how the next line of that comment starts.
    fn continuation(&self, language: Language) -> Option<&'static str> {
        Some(match (language == Language::Python, self.lead.trim_end()) {
            (_, "") => "",
            (true, "#") => "# ",
            (true, quotes) if DOCSTRING_QUOTES.contains(&quotes) => "",
            (false, "//") => "// ",
            (false, "///") => "/// ",
            (false, "*") => "* ",
            (false, "/*" | "/**") => " * ",
            _ => return None,
        })
    }

    /// The space that the word still needs before it.
    fn gap(&self) -> &'static str {
        if self.lead.ends_with(['#', '/', '*', ':', ',']) { " " } else { "" }
    }
}

impl Workspace {
    /// It is pending while an offer needs a new ID and the index is not ready.
    pub fn complete(&mut self, key: &str, cursor: Span, patience: Patience) -> Poll<Option<Completion>> {
        let Some(view) = self.view(key) else { return Poll::Ready(None) };
        let Some((outline, root)) = view.outline().zip(self.root_of(key)) else { return Poll::Ready(None) };
        let whole = whole_lines(&self.documents[key], cursor);
        let typed = &view.text[whole.start()..cursor.start()];
        let before_word = typed.trim_end_matches(is_in_word);
        let lead = before_word.trim_start();
        let indent = &before_word[..before_word.len() - lead.len()];
        let rest = &view.text[cursor.start()..whole.end()];
        let tail = rest[..rest.len() - rest.trim_start_matches(is_in_word).len()].trim_end_matches(['.', '-']);
        let word = Span::new(whole.start() + before_word.len(), cursor.start() + tail.len());
        // Only an ID is ever replaced from within: any other word is the user's own.
        if !tail.is_empty() && !view.text[word.range()].contains('-') && view.id_at(cursor).is_none() {
            return Poll::Ready(None);
        }
        let line = Line { start: whole.start(), end: whole.end(), lead, rest };
        let continuation = line.continuation(outline.language());

        let mut must_wait = false;
        let mut new_id = || {
            must_wait = root.completeness() == Completeness::NotYet && patience == Patience::Wait;
            let stem = FreeIds::stem_for(outline);
            // A number that some unread file may use is not handed out.
            let is_known = root.completeness() == Completeness::Complete;
            if is_known { self.free_ids(key, root, outline).take(&stem) } else { format!("{stem}-") }
        };
        let tests = || view.tests().map(|(_, test)| test);
        let contract = tests().find(|test| has_block_at(test, cursor)).and_then(|test| test.contract.as_ref());
        let mut pieces = contract.iter().flat_map(|contract| &contract.pieces).filter(|piece| piece.contains(cursor));
        if pieces.any(|piece| is_closed(&view.text[piece.start()..cursor.start()])) {
            return Poll::Ready(None);
        }
        let block = contract.and_then(|contract| contract.block(&view.text));
        let mut offers = match (block, continuation) {
            (Some(block), _) => in_block(&view, &block, &line, cursor, continuation.is_some(), &mut new_id),
            // A block would make a comment of whatever follows on its line.
            (None, Some(continuation)) if rest.trim().is_empty() => {
                let mut bare = tests().filter(|test| test.contract.is_none());
                match bare.find_map(|test| room_for_block(&view.text, test, &line)) {
                    None => Vec::new(),
                    // Outside a comment, it is a pointer's star.
                    Some(Room::Code) if lead.trim_end() == "*" => Vec::new(),
                    Some(Room::Code) if lead.is_empty() => {
                        let marker = format!("{} ", outline.language().comment_marker());
                        vec![whole_block(&marker, &marker, new_id())]
                    }
                    Some(_) => labels(&Block::default()).chain([whole_block("", continuation, new_id())]).collect(),
                }
            }
            (None, _) => Vec::new(),
        };
        if must_wait {
            return Poll::Pending;
        }
        offers.iter_mut().for_each(|offer| offer.pieces.insert(0, Piece::Text(line.gap().to_owned())));
        Poll::Ready((!offers.is_empty()).then(|| Completion { word, indent: indent.to_owned(), offers }))
    }
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "-_.".contains(letter)
}

/// Whether this start of a docstring or a comment is all of it.
fn is_closed(passed: &str) -> bool {
    let passed = passed.trim_start().trim_start_matches(char::is_alphabetic);
    let mut ends = DOCSTRING_QUOTES.map(|quotes| (quotes, quotes)).into_iter().chain([("/*", "*/")]);
    ends.any(|(opening, closing)| passed.strip_prefix(opening).is_some_and(|inner| inner.ends_with(closing)))
}

fn in_block(
    view: &View,
    block: &Block,
    line: &Line<'_>,
    cursor: Span,
    starts_line: bool,
    new_id: &mut dyn FnMut() -> String,
) -> Vec<Offer> {
    let begun = block.entries().filter(|(_, entry)| entry.label.end < cursor.start);
    let is_taken = line.rest.starts_with(|letter: char| !letter.is_whitespace())
        || block.entries().any(|(_, entry)| (line.start..line.end).contains(&entry.label.start()));
    let mut offers: Vec<Offer> = labels(block).filter(|_| starts_line && !is_taken && !block.is_object).collect();
    match begun.max_by_key(|(_, entry)| entry.label) {
        Some((Section::Requirement, entry)) => {
            let pattern = &view.project.settings.compiled.options.requirement_pattern;
            let cited = pattern.find(&entry.value);
            let is_cited = |id: &str| cited.iter().any(|other| *other == id && !entry.span_of(other).contains(cursor));
            let others = view.files.requirements.all().iter().filter(|requirement| !is_cited(&requirement.id));
            offers.extend(others.map(|requirement| Offer::word(&requirement.id, &requirement.text)));
        }
        Some((Section::TestId, entry)) if entry.label.start() >= line.start && line.lead.contains(':') => {
            offers.push(Offer::word(&new_id(), "the next free ID"));
        }
        _ => {}
    }
    offers
}

/// Those that the block lacks.
fn labels(block: &Block) -> impl Iterator<Item = Offer> {
    Section::ALL.into_iter().filter(|section| block.entry(*section).is_none()).map(|section| Offer {
        pieces: vec![Piece::Text(format!("{}: ", section.label()))],
        ..Offer::word(section.label(), section.purpose())
    })
}

/// A field that is passed over stays a placeholder, which earns nothing.
fn whole_block(opening: &str, continuation: &str, id: String) -> Offer {
    let mut pieces = vec![Piece::Text(format!("{opening}--- ")), Piece::Field(id), Piece::Text(" ---".to_owned())];
    for section in &Section::ALL[1..] {
        pieces.push(Piece::Text(format!("\n{continuation}{}: ", section.label())));
        pieces.push(Piece::Field(format!("TODO: {}", section.purpose())));
    }
    pieces.push(Piece::Text(format!("\n{continuation}---")));
    Offer { pieces, ..Offer::word("contract", "a contract block with all eight sections") }
}

enum Room {
    Code,
    /// Within a docstring or a comment that an earlier line opened.
    Comment,
}

/// Whether a block that starts on this line would be the test's: directly above it, or at the top of its body.
/// It goes by the text, since a half-typed line may not parse.
fn room_for_block(text: &str, test: &Test, line: &Line<'_>) -> Option<Room> {
    let is_open = |passed: &str| {
        DOCSTRING_QUOTES.iter().any(|quotes| passed.starts_with(quotes) && passed.matches(quotes).count() == 1)
            || (passed.starts_with("/*") && !passed.contains("*/"))
    };
    if line.end < test.name_span.start() {
        let gap = text.get(line.end..test.span.start()).unwrap_or_default();
        let passed = text.get(test.span.start()..line.start).unwrap_or_default();
        let is_next = gap.trim_start().is_empty() && gap.matches('\n').count() <= 1;
        return is_next
            .then(|| if is_open(passed) { Room::Comment } else { Room::Code })
            .filter(|room| matches!(room, Room::Comment) || passed.lines().all(is_remark));
    }
    let after_name = text.get(test.name_span.end()..line.start)?;
    let within_test = &after_name[..after_name.len().min(test.span.end().saturating_sub(test.name_span.end()))];
    let opening = within_test.split_inclusive('\n').find(|line| line.trim_end().ends_with(['{', ':']))?;
    let passed = text[Span::of_slice(text, opening).end()..line.start].trim_start();
    if is_open(passed) { Some(Room::Comment) } else { passed.lines().all(is_remark).then_some(Room::Code) }
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || ["#", "//", "/*", "*"].iter().any(|marker| line.trim_start().starts_with(marker))
}
