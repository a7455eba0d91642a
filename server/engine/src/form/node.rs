use std::fmt;

use smallvec::SmallVec;
use utf_model::Span;

use super::{Form, Kind, NO_PARENT, NodeId, Role, Slot};

pub(crate) type Nodes<'f> = SmallVec<[Node<'f>; 3]>;

/// A handle on one node of a [`Form`].
#[derive(Clone, Copy)]
pub(crate) struct Node<'f> {
    pub(super) form: &'f Form<'f>,
    pub id: NodeId,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} {:?} {:?}", self.role(), self.kind(), self.text())
    }
}

/// Moving about the tree.
impl<'f> Node<'f> {
    fn slot(self) -> &'f Slot {
        &self.form.slots[self.id as usize]
    }

    pub fn kind(self) -> Kind {
        self.slot().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn language(self) -> crate::Language {
        self.form.language
    }

    pub fn role(self) -> Role {
        self.slot().role
    }

    pub fn span(self) -> Span {
        self.slot().span
    }

    pub fn text(self) -> &'f str {
        &self.form.text[self.span().range()]
    }

    pub fn parent(self) -> Option<Node<'f>> {
        Some(self.slot().parent).filter(|parent| *parent != NO_PARENT).map(|parent| self.form.node(parent))
    }

    pub fn parent_is(self, kind: Kind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    /// From the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'f>> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// Each node from this one outwards, with its parent, stopping before `outer` itself.
    pub fn path_to(self, outer: Node<'f>) -> impl Iterator<Item = (Node<'f>, Node<'f>)> {
        let inner_nodes = std::iter::once(self).chain(self.ancestors());
        inner_nodes.zip(self.ancestors()).take_while(move |(node, _)| *node != outer)
    }

    pub fn children(self) -> impl Iterator<Item = Node<'f>> + Clone {
        let end = self.slot().end;
        let at = move |id| (id < end).then(|| self.form.node(id));
        std::iter::successors(at(self.id + 1), move |child| at(child.slot().end))
    }

    /// This node and all below it, parents first.
    pub fn subtree(self) -> impl Iterator<Item = Node<'f>> + Clone {
        (self.id..self.slot().end).map(|id| self.form.node(id))
    }

    /// Like [`Self::subtree`], but not into the nodes below this one for which `stop` holds.
    pub fn subtree_until(self, stop: impl Fn(Node<'f>) -> bool) -> impl Iterator<Item = Node<'f>> {
        std::iter::successors(Some(self), move |node| {
            let next = if *node != self && stop(*node) { node.slot().end } else { node.id + 1 };
            (next < self.slot().end).then(|| self.form.node(next))
        })
    }

    pub fn holds(self, inner: Node<'_>) -> bool {
        (self.id..self.slot().end).contains(&inner.id)
    }

    pub fn child(self, role: Role) -> Option<Node<'f>> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Node<'f>> {
        self.children().find(|child| child.is(kind))
    }

    pub fn first(self) -> Option<Node<'f>> {
        self.children().next()
    }

    pub fn last(self) -> Option<Node<'f>> {
        self.children().last()
    }

    /// Whether no sibling follows. Unlike [`Self::last`], it takes no walk over the others.
    pub fn is_last(self) -> bool {
        self.parent().is_none_or(|parent| parent.slot().end == self.slot().end)
    }

    /// The first place in this node that the parser could not read.
    pub fn error(self) -> Option<Span> {
        let errors = &self.form.errors;
        let (owner, span) = errors.get(errors.partition_point(|(owner, _)| *owner < self.id))?;
        (*owner < self.slot().end).then_some(*span)
    }

    /// The nodes under this one whose text includes `offset`, innermost first.
    pub fn around(self, offset: usize) -> impl Iterator<Item = Node<'f>> {
        let subtree = &self.form.slots[self.id as usize..self.slot().end as usize];
        let started = subtree.partition_point(|slot| slot.span.start() <= offset).saturating_sub(1);
        let latest = self.form.node(self.id + started as NodeId);
        std::iter::once(latest).chain(latest.ancestors()).filter(move |node| node.span().range().contains(&offset))
    }
}

/// The parts of particular kinds of node.
impl<'f> Node<'f> {
    /// What a call, a `new` or an annotation is given, keywords included.
    pub fn arguments(self) -> Nodes<'f> {
        match self.child(Role::Arguments) {
            Some(list) if list.is(Kind::Arguments) => list.children().collect(),
            lone => lone.into_iter().collect(),
        }
    }

    pub fn positional_arguments(self) -> Nodes<'f> {
        self.arguments().into_iter().filter(|argument| !argument.is(Kind::Pair)).collect()
    }

    /// The key of a pair and its value.
    pub fn entry(self) -> Option<(&'f str, Node<'f>)> {
        self.is(Kind::Pair).then(|| Some((self.first()?.unquoted(), self.last()?)))?
    }

    pub fn operator(self) -> &'f str {
        if self.is(Kind::Not) { "!" } else { self.child(Role::Operator).map_or("", Node::text) }
    }

    /// The two sides of a binary operation. A chained comparison has no such thing.
    pub fn sides(self) -> Option<(Node<'f>, Node<'f>)> {
        let mut sides = self.children().filter(|child| !child.is(Kind::Token));
        let both = (sides.next()?, sides.next()?);
        (self.is(Kind::Binary) && sides.next().is_none()).then_some(both)
    }

    /// What a declaration or an assignment writes to.
    pub fn targets(self) -> impl Iterator<Item = Node<'f>> {
        self.children().filter(|child| matches!(child.role(), Role::Target | Role::Name))
    }

    /// The values of a declaration or an assignment.
    pub fn values(self) -> impl Iterator<Item = Node<'f>> {
        self.children().filter(|child| matches!(child.role(), Role::Value | Role::None))
    }

    /// The target and value of a plain `a = b`.
    pub fn binding(self) -> Option<(Node<'f>, Node<'f>)> {
        if !matches!(self.kind(), Kind::Declare | Kind::Assign) || !matches!(self.operator(), "" | "=") {
            return None;
        }
        let (mut targets, mut values) = (self.targets(), self.values());
        let both = (targets.next()?, values.next()?);
        (targets.next().is_none() && values.next().is_none()).then_some(both)
    }

    /// Each target with its value, in `a = 1` or `a, b = 1, 2`.
    pub fn bindings(self) -> SmallVec<[(Node<'f>, Node<'f>); 2]> {
        let (targets, values): (Nodes<'f>, Nodes<'f>) = match self.binding() {
            Some((targets, values)) if targets.is(Kind::List) && values.is(Kind::List) => {
                (targets.children().collect(), values.children().collect())
            }
            _ if self.is(Kind::Declare) => (self.targets().collect(), self.values().collect()),
            _ => return SmallVec::new(),
        };
        let lines_up = targets.len() == values.len() && !values.iter().any(|value| value.is_spread());
        targets.into_iter().zip(values).filter(|_| lines_up).collect()
    }

    pub fn is_spread(self) -> bool {
        self.is(Kind::Other) && (self.text().starts_with('*') || self.text().starts_with("..."))
    }

    /// The last name of `a.b.c`, `a::c` or `c`.
    pub fn final_name(self) -> Option<Node<'f>> {
        let last = std::iter::successors(Some(self), |node| node.last().filter(|_| node.is(Kind::Member))).last();
        last.filter(|node| node.is(Kind::Name))
    }

    /// The name that a function or class is declared with, or else the one that it is assigned to.
    pub fn declared_name(self) -> Option<Node<'f>> {
        let assigned = || {
            let holder = self.parent().filter(|_| self.role() == Role::Value)?;
            holder.binding().map(|(target, _)| target).or_else(|| holder.first().filter(|_| holder.is(Kind::Pair)))
        };
        assigned().or_else(|| self.child(Role::Name))?.final_name()
    }

    /// A function's parameters, each with whatever type or default it has.
    pub fn parameters(self) -> Nodes<'f> {
        let is_list = |child: &Node<'f>| child.is(Kind::Parameters) && child.role() != Role::Receiver;
        match self.children().find(is_list) {
            Some(list) => list.children().collect(),
            None => self.child(Role::Parameters).into_iter().collect(),
        }
    }

    /// A parameter's name or pattern, without its type or default.
    pub fn bare_parameter(self) -> Node<'f> {
        self.child(Role::Target).unwrap_or(self)
    }

    /// The call that has this node for an argument.
    pub fn receiving_call(self) -> Option<Node<'f>> {
        self.parent().filter(|list| list.is(Kind::Arguments))?.parent()
    }

    pub fn first_name(self) -> Option<Node<'f>> {
        self.subtree().find(|node| node.is(Kind::Name))
    }

    /// A declaration together with the decorators before it.
    pub fn decorated(self) -> Node<'f> {
        self.parent().filter(|parent| parent.is(Kind::Decorated)).unwrap_or(self)
    }

    pub fn decorators(self) -> impl Iterator<Item = Node<'f>> {
        self.decorated().children().filter(|child| child.is(Kind::Decorator))
    }

    pub fn is_async(self) -> bool {
        self.text().starts_with("async")
    }

    /// A string's text without its quotes, escapes as they are. The plain text of anything else.
    pub fn unquoted(self) -> &'f str {
        let text = self.text();
        let Some(open) = text.find(['"', '\'', '`']).filter(|_| self.is(Kind::Text)) else { return text };
        let quoted = &text[open..];
        let tripled = quoted.len() >= 6 && (quoted.starts_with("\"\"\"") || quoted.starts_with("'''"));
        let quote = &quoted[..if tripled { 3 } else { 1 }];
        quoted[quote.len()..].strip_suffix(quote).unwrap_or(&quoted[quote.len()..])
    }

    /// Whether this name refers to something, unlike a member's, a keyword's or a function's own name.
    pub fn is_mention(self) -> bool {
        self.is(Kind::Name)
            && self.parent().is_none_or(|parent| match parent.kind() {
                Kind::Member => {
                    parent.id + 1 == self.id && !parent.parent().is_some_and(|outer| outer.continues(parent))
                }
                Kind::Call if self.role() == Role::Name => parent.child(Role::Object).is_none(),
                Kind::Pair | Kind::Function | Kind::Class => self.role() != Role::Name,
                _ => true,
            })
    }

    /// C++ nests `a::b::c` to the right, so `b::c` is a member's name there.
    fn continues(self, inner: Node<'f>) -> bool {
        self.is(Kind::Member) && self.id + 1 != inner.id
    }

    pub fn without_await(self) -> Node<'f> {
        self.last().filter(|_| self.is(Kind::Await)).unwrap_or(self)
    }

    /// Whether nothing is done with this expression's value, beyond awaiting it.
    pub fn is_dropped(self) -> bool {
        self.ancestors().find(|outer| !outer.is(Kind::Await)).is_some_and(|outer| outer.is(Kind::Statement))
    }
}
