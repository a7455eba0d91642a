use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use tree_sitter::Query;

use crate::form::{Kind, Role};

/// `queries/<language>/syntax.yaml`: how a grammar's nodes and fields map to the neutral form.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Syntax {
    pub comment: String,
    /// Finds tests that a broken tree hides. Group 1 starts the declaration; `name` and `suite` are optional.
    pub test_start: String,
    /// A string without this marker holds no code, and is not walked into.
    pub interpolation: Option<String>,
    /// The nodes at which `declarations.scm` is tried.
    pub declarations: Vec<String>,
    pub kinds: FxHashMap<Kind, Vec<String>>,
    pub roles: FxHashMap<Role, Vec<String>>,
}

/// A grammar with its [`Syntax`] turned into tables by node and field number.
pub(crate) struct Grammar {
    pub parser: tree_sitter::Language,
    nodes: Vec<NodeClass>,
    roles: Vec<Role>,
    query_source: &'static str,
    query: OnceLock<Query>,
}

#[derive(Clone, Copy)]
pub(crate) struct NodeClass {
    pub kind: Kind,
    pub may_declare: bool,
}

impl Grammar {
    pub fn new(parser: tree_sitter::Language, syntax: &Syntax, query_source: &'static str) -> Self {
        let (kinds, roles) = (by_name(&syntax.kinds), by_name(&syntax.roles));
        let nodes = (0..parser.node_kind_count() as u16)
            .map(|id| match parser.node_kind_for_id(id).filter(|_| parser.node_kind_is_named(id)) {
                Some(name) => NodeClass {
                    kind: kinds.get(name).copied().unwrap_or(Kind::Other),
                    may_declare: syntax.declarations.iter().any(|declaration| declaration == name),
                },
                None => NodeClass { kind: Kind::Token, may_declare: false },
            })
            .collect();
        let roles = (0..=parser.field_count() as u16)
            .map(|id| parser.field_name_for_id(id).and_then(|name| roles.get(name).copied()).unwrap_or(Role::None))
            .collect();
        Self { parser, nodes, roles, query_source, query: OnceLock::new() }
    }

    pub fn class(&self, kind_id: u16) -> NodeClass {
        // An ERROR node's number lies outside the grammar's own.
        self.nodes.get(usize::from(kind_id)).copied().unwrap_or(NodeClass { kind: Kind::Error, may_declare: false })
    }

    pub fn role(&self, field_id: u16) -> Role {
        self.roles[usize::from(field_id)]
    }

    /// Compiling takes up to 50 ms, so it waits for the first file of the language.
    pub fn declarations(&self) -> &Query {
        self.query.get_or_init(|| Query::new(&self.parser, self.query_source).expect("the built-in query is valid"))
    }
}

fn by_name<T: Copy>(table: &FxHashMap<T, Vec<String>>) -> FxHashMap<&str, T> {
    table.iter().flat_map(|(value, names)| names.iter().map(|name| (name.as_str(), *value))).collect()
}
