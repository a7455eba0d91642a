//! Finds a file's classes, functions and globals.

use rustc_hash::FxHashMap;

use super::heads::{classes_around, has_modifier, head, is_template, name_of};
use super::{Class, Global, Reader, Symbol, tokens};
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};

impl<'f> Reader<'f> {
    fn outside_functions(&self) -> impl Iterator<Item = Node<'f>> {
        self.form.root().subtree_until(|node| node.is(Kind::Function))
    }

    pub(super) fn declarations(&self, with_cases: bool) -> (Vec<Class>, Vec<Symbol>) {
        let classes = self.outside_functions().filter(|node| node.is(Kind::Class));
        let classes: Vec<Class> = classes.filter_map(|node| self.class(node)).collect();
        let is_prototype = |node: &Node<'f>| node.is(Kind::Other) && node.child_of_kind(Kind::Parameters).is_some();
        let prototypes: Vec<Node<'f>> =
            self.outside_functions().filter(|node| self.language == Language::Cpp && is_prototype(node)).collect();
        let functions = self.outside_functions().filter(|node| node.is(Kind::Function));
        let mut symbols: Vec<Symbol> =
            functions.filter_map(|node| self.symbol(node, &classes, &prototypes, with_cases)).collect();
        if self.language == Language::Python {
            // A later definition replaces an earlier one.
            let last: FxHashMap<String, u32> = symbols.iter().map(|symbol| (symbol.title(), symbol.line)).collect();
            symbols.retain(|symbol| last[&symbol.title()] == symbol.line);
        }
        (classes, symbols)
    }

    pub(super) fn globals(&self) -> Vec<Global> {
        let top = self.form.root().subtree_until(|node| matches!(node.kind(), Kind::Function | Kind::Class));
        let global = |node: Node<'f>| {
            let (name, value) = match node.kind() {
                Kind::Function | Kind::Class => (name_of(node)?, None),
                _ => node.binding().map(|(name, value)| (name, Some(value)))?,
            };
            let made = value.filter(|value| matches!(value.kind(), Kind::Call | Kind::New));
            Some(Global {
                name: name.text().to_owned(),
                made_by: made.map(|call| Chain::of(call).last_name().to_owned()),
            })
        };
        top.filter_map(global).collect()
    }

    fn class(&self, node: Node<'f>) -> Option<Class> {
        node.child(Role::Body).or((self.language == Language::Go).then_some(node))?;
        let mut chain = classes_around(node);
        chain.push(node);
        let path: Vec<String> =
            chain.iter().map(|class| Some(name_of(*class)?.text().to_owned())).collect::<Option<_>>()?;
        let is_plain = match self.language {
            Language::Python => !node.text().contains("abstractmethod") && !head(node).contains("Protocol"),
            Language::Java => {
                has_modifier(node, "class")
                    && !has_modifier(node, "abstract")
                    && (chain.len() == 1 || has_modifier(node, "static"))
            }
            Language::Cpp => !node.text().lines().any(|line| line.contains("virtual") && line.contains("= 0")),
            _ => !has_modifier(node, "abstract"),
        };
        let inherits = match self.language {
            Language::Python => node.child(Role::Bases).is_some() || node.decorators().next().is_some(),
            Language::Go | Language::Java => false,
            _ => {
                tokens(head(node)).any(|word| word == "extends")
                    || (self.language == Language::Cpp && head(node).contains(':'))
            }
        };
        let body = node.child(Role::Body).map_or("", Node::text);
        let own = &path[path.len() - 1];
        let declares_constructor = ["def __init__".to_owned(), "constructor(".to_owned(), format!(" {own}(")]
            .iter()
            .any(|start| body.contains(start));
        let is_nested_type =
            |inner: &Node<'f>| *inner != node && (inner.is(Kind::Class) || inner.text().starts_with("enum"));
        let aliases = body
            .lines()
            .filter_map(|line| tokens(line.trim().strip_prefix("using ").filter(|rest| rest.contains('='))?).next());
        let nested = node
            .subtree_until(|inner| inner.is(Kind::Function))
            .filter(is_nested_type)
            .filter_map(|inner| inner.child(Role::Name));
        Some(Class {
            is_public: chain.iter().zip(&path).all(|(class, name)| self.is_reachable(*class, name)),
            is_constructible: is_plain && (!inherits || (declares_constructor && self.language != Language::Cpp)),
            nested: nested.map(Node::text).chain(aliases).map(str::to_owned).collect(),
            is_generic: is_template(node)
                || head(node).contains(&format!("{own}{}", if self.language == Language::Go { '[' } else { '<' })),
            path,
        })
    }
}
