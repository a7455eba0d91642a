use smallvec::SmallVec;

use super::node::Nodes;
use super::{Kind, Node, Role};

/// A run of names and calls, such as `expect(total).not.toBe(3)`, flattened from left to right.
pub(crate) struct Chain<'f> {
    pub node: Node<'f>,
    /// What the first link is a member of, when that is neither a name nor a call: `rows[0]` in `rows[0].check()`.
    pub base: Option<Node<'f>>,
    pub links: SmallVec<[Link<'f>; 4]>,
}

#[derive(Clone, Copy)]
pub(crate) struct Link<'f> {
    /// Empty for the second call of `f()()`.
    pub name: &'f str,
    pub call: Option<Node<'f>>,
    /// The chain up to this link, without its call.
    pub node: Node<'f>,
}

impl<'f> Link<'f> {
    pub fn arguments(self) -> Nodes<'f> {
        self.call.map(Node::positional_arguments).unwrap_or_default()
    }

    pub fn is_new(self) -> bool {
        self.call.is_some_and(|call| call.is(Kind::New))
    }
}

impl<'f> Chain<'f> {
    /// Whether `node` is a whole chain, and not the start of a longer one.
    pub fn is_whole(node: Node<'f>) -> bool {
        let is_link = matches!(node.kind(), Kind::Call | Kind::New | Kind::Member) || node.is_mention();
        let outermost = node.parent().filter(|parent| parent.is(Kind::Await)).unwrap_or(node);
        is_link
            && outermost.parent().is_none_or(|parent| match parent.kind() {
                Kind::Member => false,
                Kind::Call | Kind::New => !matches!(outermost.role(), Role::Callee | Role::Object | Role::Name),
                _ => true,
            })
    }

    pub fn of(node: Node<'f>) -> Self {
        let mut chain = Chain { node, base: None, links: SmallVec::new() };
        let (mut next, mut call) = (Some(node), None);
        while let Some(at) = next {
            next = match at.kind() {
                Kind::Await => at.last(),
                Kind::Call | Kind::New | Kind::Decorator => {
                    if call.replace(at).is_some_and(|outer: Node<'f>| !outer.is(Kind::Decorator)) {
                        chain.push("", at.parent(), at);
                    }
                    // Java keeps a method's name and its receiver in the call itself.
                    match (at.child(Role::Name).filter(|name| name.is(Kind::Name)), at.child(Role::Object)) {
                        (Some(name), Some(receiver)) => {
                            chain.push(name.text(), call.take(), at);
                            Some(receiver)
                        }
                        _ => at.child(Role::Callee).or_else(|| at.first()),
                    }
                }
                Kind::Member => {
                    let rest = std::iter::successors(at.last(), |part| part.last().filter(|_| part.is(Kind::Member)));
                    for part in rest.collect::<Nodes<'f>>().into_iter().rev() {
                        let name = if part.is(Kind::Member) { part.first().unwrap_or(part) } else { part };
                        chain.push(name.text(), call.take(), at);
                    }
                    at.first().filter(|first| Some(*first) != at.last())
                }
                Kind::Name => {
                    chain.push(at.text(), call.take(), at);
                    None
                }
                Kind::Type => {
                    let name = at.text().split(['<', '[']).next().unwrap_or_default();
                    name.rsplit(['.', ':']).filter(|part| !part.is_empty()).for_each(|part| {
                        chain.push(part.trim(), call.take(), at);
                    });
                    None
                }
                _ => {
                    if call.is_some() {
                        chain.push("", call.take(), at);
                    }
                    chain.base = Some(at);
                    None
                }
            };
        }
        chain.links.reverse();
        chain
    }

    fn push(&mut self, name: &'f str, call: Option<Node<'f>>, node: Node<'f>) {
        self.links.push(Link { name, call, node });
    }

    /// The name that the chain starts with.
    pub fn root(&self) -> Option<&'f str> {
        self.links.first().filter(|_| self.base.is_none()).map(|link| link.name)
    }

    pub fn last_name(&self) -> &'f str {
        self.links.last().map_or("", |link| link.name)
    }

    pub fn names(&self) -> impl DoubleEndedIterator<Item = &'f str> + '_ {
        self.links.iter().map(|link| link.name)
    }

    /// The names with dots between them, as the vocabulary writes them.
    pub fn dotted(&self) -> String {
        self.names().collect::<Vec<_>>().join(".")
    }

    pub fn has_call(&self) -> bool {
        self.links.iter().any(|link| link.call.is_some())
    }
}
