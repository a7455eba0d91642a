//! The neutral form: one small tree for all languages, which is all that the rules read.

mod chain;
mod comparison;
mod lower;
mod node;

use serde::Deserialize;
use utf_model::Span;

pub(crate) use chain::{Chain, Link};
pub(crate) use comparison::Comparison;
pub(crate) use lower::Candidate;
pub(crate) use node::{Node, Nodes};

use crate::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Lowered to its children, to its first child, or to nothing. These never stand in the form.
    Through,
    First,
    Skip,
    Comment,

    Other,
    Error,
    /// An operator.
    Token,
    /// Any type. Its text is kept, but not its parts.
    Type,
    Import,
    Export,
    Class,
    Function,
    Macro,
    Decorated,
    Decorator,
    Parameters,
    Block,
    /// An expression whose value is dropped.
    Statement,
    Assert,
    Return,
    Jump,
    Label,
    Throw,
    If,
    /// The preprocessor's `#if`.
    Directive,
    Loop,
    Case,
    Try,
    Catch,
    With,
    /// Gives a new local its value. `Assign` may write to a name from anywhere.
    Declare,
    Assign,
    Update,
    Call,
    New,
    Arguments,
    Pair,
    Member,
    Index,
    Await,
    Binary,
    Not,
    Unary,
    Name,
    /// A string. It has children only if code is interpolated.
    Text,
    Concatenation,
    Number,
    True,
    False,
    Null,
    List,
    Map,
    Generator,
    /// Something that the compiler checks, such as `static_assert`.
    TypeCheck,
    TypeAlias,
}

/// What a node is to its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    None,
    Callee,
    Object,
    Arguments,
    Name,
    Target,
    Value,
    Operator,
    Condition,
    Then,
    Else,
    Body,
    Parameters,
    Receiver,
    Bases,
    Type,
}

pub(crate) type NodeId = u32;
const NO_PARENT: NodeId = NodeId::MAX;

/// Nodes are stored parents first, so a node's descendants are the run up to its `end`.
struct Slot {
    kind: Kind,
    role: Role,
    span: Span,
    parent: NodeId,
    end: NodeId,
}

pub(crate) struct Form<'t> {
    pub text: &'t str,
    /// The file that `text` is an excerpt of, or else `text` itself.
    pub whole_text: &'t str,
    pub language: Language,
    /// In order. In Python a run of comment lines is one span.
    pub comments: Vec<Span>,
    slots: Vec<Slot>,
    /// Nodes in which the parser skipped something or made something up, each with the place.
    errors: Vec<(NodeId, Span)>,
}

impl<'t> Form<'t> {
    pub fn new(text: &'t str, language: Language) -> Self {
        let slots = Vec::with_capacity(text.len() / 8);
        Self { text, whole_text: text, language, comments: Vec::new(), slots, errors: Vec::new() }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { form: self, id }
    }

    /// The whole file. Parts that were parsed again on their own are further roots.
    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// The places that the parser could not read, in the whole file and then in its parts.
    pub fn errors(&self) -> impl Iterator<Item = Span> {
        self.errors.iter().map(|(_, place)| *place)
    }

    pub fn first_error(&self) -> Option<Span> {
        self.errors().next()
    }

    pub fn has_word(&self, word: &str) -> bool {
        memchr::memmem::find(self.whole_text.as_bytes(), word.as_bytes()).is_some()
    }

    /// The comments that start within `span`.
    pub fn comments_in(&self, span: Span) -> &[Span] {
        let position = |offset| self.comments.partition_point(|comment| comment.start < offset);
        &self.comments[position(span.start)..position(span.end.max(span.start))]
    }
}
