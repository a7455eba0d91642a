//! A contract block, as one comment, as a comment a line, and as Markdown.

use utf_engine::block_findings;
use utf_engine::contract::{Block, Contract, RequirementPattern, Scorecard, Section, Thresholds, is_test_id};
use utf_model::Span;

use super::{require_sound, slice, with_crlf};

type Reader = fn(&str) -> Option<Block>;

pub fn read(text: &str) {
    let readers: [Reader; 3] = [as_one_comment, as_line_comments, Block::in_prose];
    for reader in readers {
        let block = reader(text);
        block.iter().for_each(|block| score(text, block));
        if let Some(crlf) = with_crlf(text) {
            assert_eq!(values(&block), values(&reader(&crlf)), "CRLF changes the block");
        }
    }
}

fn as_one_comment(text: &str) -> Option<Block> {
    Block::in_comments(text, &[Span::new(0, text.len())])
}

fn as_line_comments(text: &str) -> Option<Block> {
    let comments = text.lines().map(str::trim).filter(|line| line.starts_with('#') || line.starts_with("//"));
    Block::in_comments(text, &comments.map(|line| Span::of_slice(text, line)).collect::<Vec<_>>())
}

fn values(block: &Option<Block>) -> Option<[&str; 8]> {
    block.as_ref().map(|block| Section::ALL.map(|section| block.value(section)))
}

fn score(text: &str, block: &Block) {
    for (_, entry) in block.entries() {
        slice(text, entry.label);
        slice(text, Span::empty_at(entry.end));
        let lines: Vec<&str> = entry.lines.iter().map(|line| slice(text, *line)).collect();
        assert!(block.is_object || entry.value == lines.join(" "), "{entry:?} is not made of {lines:?}");
    }
    let card = Scorecard::new(block, &RequirementPattern::default());
    let contract = Contract::new(block, &card);
    assert!(contract.score() == card.score() && card.score().fraction() <= 1.0);
    assert!(contract.id.iter().all(|cited| is_test_id(&cited.id)), "{:?}", contract.id);
    // A rename writes over these spans. JSON may spell an ID with escapes.
    for cited in contract.id.iter().chain(&contract.requirements) {
        let written = slice(text, cited.span);
        assert!(written == cited.id || (block.is_object && text.contains('\\')), "{cited:?} points at {written:?}");
    }
    let findings = block_findings(block, &card, text, Span::default(), Thresholds::default());
    findings.iter().for_each(|finding| require_sound(text, finding));
    let has_gap = contract.earned.iter().any(|earned| earned.fraction() == 0.0);
    assert!(!has_gap || findings.iter().any(|finding| finding.blocks), "a section earns nothing, and nothing blocks");
}
