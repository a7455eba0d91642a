use serde::{Deserialize, Serialize};
use utf_model::{Edit, Severity, Span};

use crate::rules::Rule;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    /// Whether it fails the gate.
    pub blocks: bool,
    /// A comment or the baseline excuses it. It is not reported, but its fix is still on offer.
    pub waived: bool,
    pub remedy: Remedy,
    /// Another place that the finding is about.
    pub related: Option<Place>,
}

/// How a finding can be mended. Drafts are costly and need the whole project, so they are made only on request.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum Remedy {
    #[default]
    None,
    DraftBlock,
    DraftSections,
    /// Write the next free ID over the finding's span. Bulk fixes leave one holder of a duplicate alone.
    NextId {
        in_bulk: bool,
    },
    Edits(Vec<Fix>),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<Edit>,
    /// It touches only comments and needs no choice, so `--fix` may apply it.
    pub in_bulk: bool,
}

/// A position in some file of the project, from 1.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

impl Finding {
    /// A finding with its rule's usual severity and effect on the gate.
    pub fn new(rule: Rule, span: Span, message: impl Into<String>) -> Self {
        let about = rule.about();
        Self {
            rule,
            severity: about.severity,
            span,
            message: message.into(),
            blocks: about.blocks,
            waived: false,
            remedy: Remedy::None,
            related: None,
        }
    }

    /// Whether it says that some test was not judged.
    pub fn leaves_unjudged(&self) -> bool {
        matches!(self.rule, Rule::UnreadableFile | Rule::SyntaxError) && self.severity > Severity::Note && !self.waived
    }

    pub fn mended_by(self, remedy: Remedy) -> Self {
        Self { remedy, ..self }
    }

    /// Offers an edit that a person must pick.
    pub(crate) fn offering(self, title: impl Into<String>, edits: Vec<Edit>) -> Self {
        self.mended_by(Remedy::Edits(vec![Fix { title: title.into(), edits, in_bulk: false }]))
    }
}
