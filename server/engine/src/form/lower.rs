//! The one cursor walk that turns a grammar's tree into the neutral form. It keeps its own stack, so depth costs
//! no recursion.

use tree_sitter::{Tree, TreeCursor};
use utf_model::Span;

use super::{Form, Kind, NO_PARENT, NodeId, Role, Slot};
use crate::language::Grammar;
use crate::parse::{Limit, MAX_DEPTH};

/// A place at which to try the declarations query.
pub(crate) struct Candidate<'tree> {
    pub syntax: tree_sitter::Node<'tree>,
    /// The node that it was lowered to, if to any.
    pub node: Option<NodeId>,
}

/// An ancestor of the cursor's node.
#[derive(Clone, Copy)]
struct Frame {
    /// The node that children attach to, and whether this frame made it.
    parent: NodeId,
    owns_parent: bool,
    /// The role that children take over from a node that was lowered away.
    inherited: Role,
    /// Set under `Kind::First`: how many nodes there were before the child to keep.
    only_first: Option<usize>,
}

impl Form<'_> {
    /// Adds `tree` to the form as a root. Gives that root, and the places that may declare something.
    pub fn lower<'tree>(
        &mut self,
        tree: &'tree Tree,
        grammar: &Grammar,
    ) -> Result<(NodeId, Vec<Candidate<'tree>>), Limit> {
        let root = self.slots.len() as NodeId;
        let mut walk = Walk {
            form: self,
            grammar,
            candidates: Vec::new(),
            comments: Vec::new(),
            has_errors: tree.root_node().has_error(),
        };
        let mut cursor = tree.walk();
        let mut stack = vec![Frame { parent: NO_PARENT, owns_parent: false, inherited: Role::None, only_first: None }];
        loop {
            if let Some(frame) = walk.enter(&cursor, stack[stack.len() - 1]) {
                if stack.len() > MAX_DEPTH {
                    return Err(Limit::Depth(Span::empty_at(cursor.node().start_byte())));
                }
                if cursor.goto_first_child() {
                    stack.push(frame);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    let Walk { candidates, comments, .. } = walk;
                    self.add_comments(tree.root_node().byte_range().into(), comments);
                    self.errors.sort_unstable();
                    return Ok((root, candidates));
                }
                if let Some(Frame { parent, owns_parent: true, .. }) = stack.pop() {
                    walk.form.slots[parent as usize].end = walk.form.slots.len() as NodeId;
                }
            }
        }
    }

    /// A part that is parsed again keeps the comments that the whole file gave, unless it was hidden there.
    fn add_comments(&mut self, part: Span, comments: Vec<Span>) {
        if self.comments_in(part).is_empty() {
            let at = self.comments.partition_point(|comment| comment.start < part.start);
            self.comments.splice(at..at, comments);
        }
    }
}

struct Walk<'w, 't, 'tree> {
    form: &'w mut Form<'t>,
    grammar: &'w Grammar,
    candidates: Vec<Candidate<'tree>>,
    has_errors: bool,
    comments: Vec<Span>,
}

impl<'tree> Walk<'_, '_, 'tree> {
    /// Lowers the cursor's node. Gives a frame if its children are to be walked.
    fn enter(&mut self, cursor: &TreeCursor<'tree>, outer: Frame) -> Option<Frame> {
        let syntax = cursor.node();
        let class = self.grammar.class(syntax.kind_id());
        if self.has_errors && (class.kind == Kind::Error || syntax.is_missing()) {
            let owner = if class.kind == Kind::Error { self.form.slots.len() as NodeId } else { outer.parent };
            self.form.errors.push((owner, syntax.byte_range().into()));
        }
        let own_role = || cursor.field_id().map_or(Role::None, |field| self.grammar.role(field.get()));
        match class.kind {
            Kind::Token => {
                let in_operation =
                    matches!(self.kind_of(outer.parent), Some(Kind::Binary | Kind::Unary | Kind::Assign));
                if in_operation && own_role() == Role::Operator {
                    self.push(Kind::Token, Role::Operator, syntax, outer);
                }
                return None;
            }
            Kind::Comment => {
                self.comments.push(syntax.byte_range().into());
                return None;
            }
            _ if outer.only_first.is_some_and(|before| self.form.slots.len() > before) => return None,
            _ => {}
        }

        let role = if outer.inherited == Role::None { own_role() } else { outer.inherited };
        let kind = if role == Role::Type && class.kind != Kind::Class { Kind::Type } else { class.kind };
        let node = match kind {
            Kind::Skip | Kind::Through | Kind::First => None,
            _ => Some(self.push(kind, role, syntax, outer)),
        };
        if class.may_declare {
            self.candidates.push(Candidate { syntax, node });
        }
        match (kind, node) {
            (Kind::Text, _) if !self.interpolates(syntax) => None,
            (Kind::Skip | Kind::Type | Kind::Import | Kind::Macro | Kind::TypeAlias | Kind::Name, _) => None,
            (_, Some(parent)) => Some(Frame { parent, owns_parent: true, inherited: Role::None, only_first: None }),
            (_, None) => {
                let only_first = (kind == Kind::First).then_some(self.form.slots.len());
                Some(Frame { parent: outer.parent, owns_parent: false, inherited: role, only_first })
            }
        }
    }

    fn push(&mut self, kind: Kind, role: Role, syntax: tree_sitter::Node<'_>, outer: Frame) -> NodeId {
        let id = self.form.slots.len() as NodeId;
        self.form.slots.push(Slot { kind, role, span: syntax.byte_range().into(), parent: outer.parent, end: id + 1 });
        id
    }

    fn kind_of(&self, id: NodeId) -> Option<Kind> {
        self.form.slots.get(id as usize).map(|slot| slot.kind)
    }

    fn interpolates(&self, string: tree_sitter::Node<'_>) -> bool {
        let marker = self.form.language.syntax().interpolation.as_deref();
        marker.is_some_and(|marker| self.form.text[string.byte_range()].contains(marker))
    }
}
