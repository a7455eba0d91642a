//! The 8-section contract: where a block stands, how it is read, and the one scorer.

mod ids;
mod locate;
mod object;
mod read;
mod score;
mod section;

use serde::{Deserialize, Serialize};
use utf_model::Span;

pub use ids::{RequirementPattern, is_test_id, requirement_prefix};
pub(crate) use locate::{block_of, comments_above, stray_block};
pub use read::{Block, Entry};
pub use score::{Grade, Score, Scorecard, Thresholds};
pub use section::Section;

/// An ID, and where it is written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cited {
    pub id: String,
    pub span: Span,
}

/// What is kept of a block once it is scored. Its text is read again from `pieces` when it is wanted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Contract {
    /// The comments, or the docstring, that hold the block.
    pub pieces: Vec<Span>,
    pub id: Option<Cited>,
    pub requirements: Vec<Cited>,
    /// What each section earned, in the order of [`Section::ALL`].
    pub earned: [Score; 8],
    /// A hash of what the block says of its own test, if that is all written.
    pub wording: Option<u64>,
}

impl Contract {
    pub fn new(block: &Block, card: &Scorecard) -> Self {
        let told = [Section::Why, Section::How, Section::Outcome];
        let wording = told.iter().all(|section| card.earned(*section) > Score::ZERO).then(|| {
            let text = told.map(|section| block.value(section)).join("\n");
            xxhash_rust::xxh3::xxh3_64(text.to_lowercase().as_bytes())
        });
        let id = block.entry(Section::TestId).filter(|_| card.earned(Section::TestId) > Score::ZERO);
        Self {
            pieces: block.pieces.clone(),
            id: id.map(|entry| Cited { id: entry.value.clone(), span: entry.span() }),
            requirements: card.requirements.clone(),
            earned: Section::ALL.map(|section| card.earned(section)),
            wording,
        }
    }

    pub fn score(&self) -> Score {
        self.earned.iter().copied().sum()
    }

    pub fn block(&self, text: &str) -> Option<Block> {
        Block::in_comments(text, &self.pieces)
    }
}
