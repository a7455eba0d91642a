use rustc_hash::FxHashMap;

use crate::form::{Kind, Node, Nodes, Role};

/// The names in one body: where each is written and where it is read.
pub(crate) struct Locals<'f>(FxHashMap<&'f str, Local<'f>>);

#[derive(Default)]
pub(crate) struct Local<'f> {
    writes: u32,
    /// The name is the body's own, and not a variable from outside that it assigns to.
    declared: bool,
    /// The declaration or function that gives it a value.
    source: Option<Node<'f>>,
    pub reads: Nodes<'f>,
}

impl<'f> Locals<'f> {
    pub fn of(root: Node<'f>) -> Self {
        let mut locals = FxHashMap::<&str, Local<'f>>::default();
        for name in root.subtree().filter(|node| node.is(Kind::Name)) {
            let defined = name.parent().filter(|parent| {
                matches!(parent.kind(), Kind::Function | Kind::Class)
                    && name.role() == Role::Name
                    && parent.decorated() != root
            });
            if defined.is_none() && !name.is_mention() {
                continue;
            }
            let local = locals.entry(name.text()).or_default();
            match defined.or_else(|| writer_of(name)) {
                Some(writer) => {
                    local.writes += 1;
                    local.declared |= !matches!(writer.kind(), Kind::Assign | Kind::Update);
                    local.source = Some(writer);
                }
                // `_ = check` only quiets the compiler.
                None if name.parent().and_then(Node::binding).is_some_and(|(target, _)| target.text() == "_") => {}
                None => local.reads.push(name),
            }
        }
        // C++'s `Guard guard(lock);` is parsed as a function that takes the type `lock`.
        let parameter_types = root.subtree().filter(|node| {
            node.is(Kind::Type) && node.ancestors().nth(1).is_some_and(|list| list.is(Kind::Parameters))
        });
        for kind in parameter_types {
            locals.get_mut(kind.text()).into_iter().for_each(|local| local.reads.push(kind));
        }
        Self(locals)
    }

    pub fn get(&self, name: &str) -> Option<&Local<'f>> {
        self.0.get(name)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.get(name).is_some_and(|local| local.declared)
    }

    /// A local that is given a value exactly once.
    pub fn settled(&self, name: Node<'f>) -> Option<&Local<'f>> {
        self.get(name.text()).filter(|local| name.is(Kind::Name) && local.declared && local.writes == 1)
    }

    /// The expression that a settled local was given.
    pub fn value_of(&self, name: Node<'f>) -> Option<Node<'f>> {
        let source = self.settled(name)?.source?;
        // In Python, a name that is set in one branch may not be set at all.
        let block = source.ancestors().find(|outer| outer.is(Kind::Block));
        if block.is_some_and(|block| !block.holds(name) && !block.parent_is(Kind::With)) {
            return None;
        }
        if source.is(Kind::Function) {
            return Some(source);
        }
        // Python's `with a() as b` binds what `a()` yields, not what it is.
        let (target, value) = source.bindings().into_iter().find(|(target, _)| target.text() == name.text())?;
        (target.id < value.id).then_some(value)
    }
}

impl<'f> Local<'f> {
    pub fn source(&self) -> Option<Node<'f>> {
        self.source
    }
}

/// The statement or parameter list that gives this name a value, if this mention does that.
fn writer_of(name: Node<'_>) -> Option<Node<'_>> {
    let mut inner = name;
    for outer in name.ancestors() {
        let is_target = matches!(inner.role(), Role::Target | Role::Name | Role::Parameters);
        match outer.kind() {
            // The `x` of `x => ...` has no list around it, and its value is not the function.
            Kind::Function if inner.role() == Role::Parameters => return Some(inner),
            Kind::Declare | Kind::Assign | Kind::Loop | Kind::Function | Kind::Catch if is_target => {
                return Some(outer);
            }
            Kind::Update | Kind::Parameters => return Some(outer),
            // A typed declaration with no value, as in C++'s `int count;`.
            Kind::Other if inner.role() == Role::Name && outer.child(Role::Type).is_some() => return Some(outer),
            Kind::List | Kind::Map | Kind::Pair | Kind::Other
                if inner.role() != Role::Value || outer.is(Kind::Pair) =>
            {
                inner = outer
            }
            _ => return None,
        }
    }
    None
}
