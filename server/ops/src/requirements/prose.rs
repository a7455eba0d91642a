//! Markdown and plain text. A heading, list item or line that starts with an ID defines it, and what stands under
//! that is its text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use utf_engine::contract::RequirementPattern;
use utf_model::Span;

use super::Definition;
use super::headings::names_id;
use super::table::{Row, in_rows};

/// Ranks order blocks by nesting. Headings take 1 to 6, and each level of a list adds two to a paragraph's.
const PARAGRAPH: usize = 11;
const CONTINUATION: usize = usize::MAX;

#[derive(Default)]
struct Block {
    text: String,
    offset: usize,
    rank: usize,
    /// The rank of the paragraph or item that it is a line of.
    first_rank: usize,
    /// It opens with a link, as an entry in a table of contents does.
    is_link: bool,
    /// A code block or a table, which defines nothing but is part of the requirement above it.
    is_verbatim: bool,
}

pub(super) fn in_markdown(text: &str, pattern: &RequirementPattern) -> Vec<Definition> {
    let (mut blocks, mut rows, mut definitions) = (Vec::<Block>::new(), Vec::<Row>::new(), Vec::new());
    let mut tables = Vec::new();
    let (mut list_depth, mut in_table, mut in_metadata) = (0, false, false);
    let options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
        let block = |rank| Block { offset: range.start, rank, first_rank: rank, ..Block::default() };
        match event {
            Event::Start(Tag::Heading { level, .. }) => blocks.push(block(level as usize)),
            Event::Start(Tag::List(_)) => list_depth += 1,
            Event::End(TagEnd::List(_)) => list_depth -= 1,
            Event::Start(Tag::Item) => blocks.push(block(PARAGRAPH + 2 * list_depth - 1)),
            // A loose list's item holds its text in a paragraph.
            Event::Start(Tag::Paragraph)
                if blocks.last().is_some_and(|item| item.text.is_empty() && !item.is_verbatim && list_depth > 0) => {}
            Event::Start(Tag::Paragraph) => blocks.push(block(PARAGRAPH + 2 * list_depth)),
            Event::SoftBreak | Event::HardBreak => {
                let first_rank = blocks.last().map_or(PARAGRAPH, |block| block.first_rank);
                blocks.push(Block { first_rank, ..block(CONTINUATION) });
            }
            Event::Start(Tag::Link { dest_url, .. }) if !in_table && !dest_url.contains("://") => {
                blocks.last_mut().into_iter().for_each(|block| block.is_link |= block.text.is_empty());
            }
            Event::Start(Tag::CodeBlock(_)) => {
                blocks.push(Block { is_verbatim: true, ..block(PARAGRAPH + 2 * list_depth) })
            }
            Event::Start(Tag::MetadataBlock(_)) => in_metadata = true,
            Event::End(TagEnd::MetadataBlock(_)) => in_metadata = false,
            Event::Start(Tag::Table(_)) => in_table = true,
            Event::Start(Tag::TableHead | Tag::TableRow) => rows.push(Row { cells: Vec::new(), offset: range.start }),
            Event::Start(Tag::TableCell) => rows.last_mut().into_iter().for_each(|row| row.cells.push(String::new())),
            Event::End(TagEnd::Table) => {
                let in_table_rows = in_rows(&rows, pattern);
                let is_of_requirements = !in_table_rows.is_empty() || rows.len() == 1;
                let below = text[range.end..].split_inclusive('\n').map_while(|line| {
                    (is_of_requirements && line.trim_start().chars().next().is_none_or(|first| first == '|'))
                        .then_some(line.len())
                });
                tables.extend(rows.first().map(|head| (head.clone(), range.end..range.end + below.sum::<usize>())));
                // A table that defines nothing is part of the requirement above it.
                let cells = rows.drain(..).flat_map(|row| row.cells).collect::<Vec<_>>().join(" ");
                blocks.extend(in_table_rows.is_empty().then(|| Block {
                    text: format!("| {cells}"),
                    is_verbatim: true,
                    ..block(PARAGRAPH)
                }));
                definitions.extend(in_table_rows);
                in_table = false;
            }
            Event::Text(part) | Event::Code(part) if !in_metadata => {
                let target = if in_table {
                    rows.last_mut().and_then(|row| row.cells.last_mut())
                } else {
                    blocks.last_mut().map(|block| &mut block.text)
                };
                target.into_iter().for_each(|text| text.push_str(&part));
            }
            _ => {}
        }
    }
    definitions.extend(in_stray_rows(&blocks, &tables, pattern));
    definitions.extend(assemble(&blocks, pattern));
    definitions.sort_by_key(|definition| definition.offset);
    definitions
}

/// Markdown ends a table at a blank line, but people mean the rows after it too. Each of `tables` is a header, and the
/// place where such rows would continue a table of requirements.
fn in_stray_rows(blocks: &[Block], tables: &[(Row, Range<usize>)], pattern: &RequirementPattern) -> Vec<Definition> {
    let is_row = |block: &Block| block.text.starts_with('|') && !block.is_verbatim;
    let row =
        |block: &Block| Row { cells: block.text.split('|').skip(1).map(str::to_owned).collect(), offset: block.offset };
    let runs = blocks.chunk_by(|a, b| is_row(a) && is_row(b)).filter(|run| is_row(&run[0]));
    let definitions = runs.filter_map(|run| {
        let (head, below) = tables[..tables.partition_point(|(head, _)| head.offset < run[0].offset)].last()?;
        let rows: Vec<Row> = [head.clone()].into_iter().chain(run.iter().map(row)).collect();
        let is_as_wide = rows[1].cells.len().abs_diff(head.cells.len()) <= 1;
        (is_as_wide && below.contains(&run[0].offset)).then(|| in_rows(&rows, pattern))
    });
    definitions.flatten().map(|definition| Definition { is_tentative: true, ..definition }).collect()
}

pub(super) fn in_plain_text(text: &str, pattern: &RequirementPattern) -> Vec<Definition> {
    let mut after_blank = true;
    let blocks = text.lines().filter_map(|line| {
        let starts_paragraph = std::mem::replace(&mut after_blank, line.trim().is_empty());
        let rank = if starts_paragraph { PARAGRAPH } else { CONTINUATION };
        let words = line.trim_start_matches(['-', '*', '•', '#', ' ', '\t']).to_owned();
        // With no markup to go by, every line that starts with an ID is taken for a list item.
        (!after_blank).then(|| Block {
            text: words,
            offset: Span::of_slice(text, line).start(),
            rank,
            first_rank: PARAGRAPH - 1,
            ..Block::default()
        })
    });
    assemble(&blocks.collect::<Vec<_>>(), pattern)
}

fn assemble(blocks: &[Block], pattern: &RequirementPattern) -> Vec<Definition> {
    let mut definitions = Vec::<Definition>::new();
    // The definitions that the next block may belong to, each with its rank.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for block in blocks {
        let definition = definition_in(block, pattern);
        let is_firm = definition.as_ref().is_some_and(|definition| !definition.is_tentative);
        let rank = if is_firm && block.rank == CONTINUATION { block.first_rank.max(PARAGRAPH) } else { block.rank };
        open.retain(|(_, outer)| *outer < rank);
        if let Some((owner, _)) = open.last().filter(|_| !is_firm) {
            definitions[*owner].text.extend([" ", &block.text]);
        }
        if let Some(definition) = definition {
            open.extend((is_firm || open.is_empty()).then_some((definitions.len(), rank)));
            definitions.push(definition);
        }
    }
    definitions
}

fn definition_in(block: &Block, pattern: &RequirementPattern) -> Option<Definition> {
    let ids = pattern.find(&block.text);
    let id = *ids.first().filter(|_| !block.is_verbatim)?;
    let at = Span::of_slice(&block.text, id);
    let (before, after) = (&block.text[..at.start()], &block.text[at.end()..]);
    let is_separator = |letter: char| letter.is_whitespace() || ":.-–—|)]*,;".contains(letter);
    let wording = after.trim_start_matches(is_separator);
    let is_heading = block.rank < PARAGRAPH - 1;
    let definition =
        |text: String, is_tentative| Some(Definition { id: id.to_owned(), text, offset: block.offset, is_tentative });

    // A number or a word such as "Requirement" may come first.
    let is_label = |word: &str| !word.contains(char::is_alphabetic) || names_id(word);
    if before.split_whitespace().all(is_label) && !before.starts_with('|') {
        let is_item =
            block.first_rank.is_multiple_of(2) && (block.rank != CONTINUATION || block.first_rank < PARAGRAPH);
        let is_announced = after.trim_start_matches([' ', ']', '*']).starts_with([':', '-', '–', '—', '\t'])
            || wording.starts_with(char::is_uppercase);
        let lists_others = ids.get(1).is_some_and(|next| wording.starts_with(next));
        let is_firm = is_heading || ((is_item || is_announced) && !wording.is_empty());
        return definition(wording.to_owned(), !is_firm || lists_others || (block.is_link && !is_heading));
    }
    // "Log in (REQ-1)" may be a definition, or a reference from somewhere else.
    let is_bracketed = ids.len() == 1 && before.ends_with(['(', '[']) && wording.is_empty();
    is_bracketed.then(|| definition(before[..before.len() - 1].to_owned(), !is_heading))?
}

/// A line in a list of YAML or JSON strings.
pub(super) fn in_line(line: &str, offset: usize, pattern: &RequirementPattern) -> Option<Definition> {
    definition_in(
        &Block { text: line.to_owned(), offset, rank: PARAGRAPH, first_rank: PARAGRAPH, ..Block::default() },
        pattern,
    )
}
