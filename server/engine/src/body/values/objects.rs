//! What is known of an object from the way it was made.

use super::{Evaluator, Reason, Truth};
use crate::Language;
use crate::form::{Chain, Kind, Node, Role};
use crate::words::{is_any_of, words};

/// First words that tell a capitalised function, such as `LoadCart`, from a class.
const VERBS: [&str; 12] =
    ["get", "find", "load", "parse", "make", "create", "build", "read", "open", "fetch", "lookup", "new"];

impl<'f> Evaluator<'_, 'f> {
    pub(super) fn is_null(&self, node: Node<'f>) -> Option<Truth> {
        let (value, language) = (self.bound_value(node), self.scope.language());
        let never = match value.kind() {
            Kind::New if language == Language::Cpp && self.is_own_class(node) => None,
            Kind::New if language != Language::Go => Some(Reason::NewObject),
            Kind::Unary if value.operator() == "&" => value
                .last()
                .filter(|pointee| matches!(pointee.kind(), Kind::New | Kind::Name))
                .map(|_| Reason::NewObject),
            Kind::Function => Some(Reason::Function),
            Kind::Generator => Some(Reason::NewObject),
            // A comprehension, and Java's `Cart.class`.
            Kind::Other if language == Language::Python && value.text().starts_with(['[', '{']) => {
                Some(Reason::NewObject)
            }
            Kind::Other if language == Language::Java && value.text().ends_with(".class") => Some(Reason::Literal),
            Kind::Unary if value.operator() == "typeof" => Some(Reason::Text),
            Kind::Binary if matches!(value.operator(), "||" | "??" | "or") => {
                let is_something = |default: &Node<'f>| {
                    matches!(default.kind(), Kind::List | Kind::Map | Kind::Text | Kind::Number | Kind::True)
                };
                value.last().filter(is_something).map(|_| Reason::Alternative)
            }
            Kind::Call if self.is_unasked(value) => Some(Reason::Unasked),
            Kind::Call if self.scope.vocabulary.allocators.contains(&Chain::of(value).dotted()) => {
                Some(Reason::NewObject)
            }
            Kind::Call => self.class_made_by(value).map(|maker| Reason::Constructed { maker: maker.id }),
            Kind::Name if self.is_caught(value) => Some(Reason::Caught),
            _ => None,
        };
        if let Some(reason) = never {
            return Truth::because(false, reason);
        }
        if self.is_unset(node) {
            return Truth::because(true, Reason::Literal);
        }
        let value = self.resolve(node);
        let is_something =
            matches!(value.kind(), Kind::Text | Kind::Number | Kind::True | Kind::False | Kind::List | Kind::Map);
        Truth::because(value.is(Kind::Null), Reason::Literal).filter(|_| is_something || value.is(Kind::Null))
    }

    /// Go's `var err error`, which nothing then sets.
    fn is_unset(&self, name: Node<'f>) -> bool {
        let null_types = &self.scope.vocabulary.null_until_set;
        let source = (!null_types.is_empty()).then(|| self.scope.locals().settled(name)?.source()).flatten();
        source.is_some_and(|source| {
            source.is(Kind::Declare)
                && source.values().next().is_none()
                && source.child(Role::Type).is_some_and(|kind| null_types.contains(kind.text()))
                && self.is_read_only_here(name)
        })
    }

    /// The class in `new Cart()`, or in Python's `Cart()`.
    fn class_made_by(&self, value: Node<'f>) -> Option<Node<'f>> {
        let class = value.child(Role::Callee).or_else(|| value.child(Role::Type))?;
        let name = class.text();
        let is_named_like_class = || {
            class.is(Kind::Name)
                && name.starts_with(char::is_uppercase)
                && name.contains(char::is_lowercase)
                && !words(name).next().is_some_and(|word| is_any_of(word, &VERBS))
                && !self.scope.locals().declares(name)
        };
        (value.is(Kind::New) || self.scope.language() == Language::Python && is_named_like_class()).then_some(class)
    }

    pub(super) fn is_instance(&self, value: Node<'f>, class: Node<'f>) -> Option<Truth> {
        let name = class.text().trim_end_matches(".class");
        if self.scope.vocabulary.root_classes.contains(name) {
            return Truth::because(true, Reason::OwnClass);
        }
        let made = self.class_made_by(self.bound_value(value))?;
        // Compiled to ES5, a subclass of `Error` loses its prototype.
        let may_lose_class = self.scope.language().is_script() && name.ends_with("Error");
        Truth::because(true, Reason::OwnClass).filter(|_| made.text() == name && !may_lose_class)
    }

    /// Whether a value is plainly an object of a class that may define its own equality.
    pub(super) fn defines_equality(&self, node: Node<'f>) -> bool {
        let value = self.scope.locals().value_of(node).unwrap_or(node);
        let is_class = |name: &str| name.starts_with(char::is_uppercase);
        let makes = |value: Node<'f>| match value.kind() {
            Kind::Call | Kind::New => Chain::of(value).links.iter().rev().take(2).any(|link| is_class(link.name)),
            _ => false,
        };
        let is_made = || makes(value);
        let is_field = node.is(Kind::Name) && !self.scope.locals().declares(node.text());
        match self.scope.language() {
            Language::Java | Language::Cpp if is_field => true,
            Language::Python => {
                is_made()
                    || self
                        .scope
                        .locals()
                        .get(node.text())
                        .and_then(|local| local.source()?.binding())
                        .is_some_and(|(_, last)| makes(last))
            }
            Language::Java => !self.is_declared_plain(node) && is_made(),
            Language::Cpp if self.declared_type(node).is_some_and(|kind| kind.text() == "auto") => {
                // Functions are capitalised too, so the file must name it as a type or a suite.
                let is_named = |callee: Node<'f>| {
                    ["Test", ",", " ", "&"]
                        .iter()
                        .any(|after| self.scope.file.form.has_word(&format!("{}{after}", callee.text())))
                };
                value.is(Kind::Call) && value.first().is_some_and(is_named)
            }
            Language::Cpp => self.is_own_class(node),
            _ => false,
        }
    }

    pub fn is_declared_plain(&self, name: Node<'f>) -> bool {
        self.declared_type(name).is_some_and(|kind| self.scope.vocabulary.plain_types.contains(kind.text()))
    }

    /// A C++ local that is declared as an object of the project's, and not as a pointer to one.
    fn is_own_class(&self, name: Node<'f>) -> bool {
        self.declared_type(name).is_some_and(|kind| {
            let is_pointer = self.scope.file.form.text[kind.span().end()..].trim_start().starts_with('*');
            !is_pointer && !kind.text().starts_with("std::") && kind.text().contains(char::is_uppercase)
        })
    }

    /// A browser's locator, or its promise of an answer.
    pub(super) fn is_unasked(&self, call: Node<'f>) -> bool {
        let (chain, vocabulary) = (Chain::of(call), self.scope.vocabulary);
        let last = chain.names().rfind(|name| !vocabulary.locator_steps.contains(*name)).unwrap_or_default();
        vocabulary.unasked_in_browser.contains(last) && self.scope.is_in_browser(&chain)
    }

    /// The error that the handler around this name was given.
    pub(super) fn is_caught(&self, name: Node<'f>) -> bool {
        let handles = |outer: &Node<'f>| match outer.kind() {
            Kind::Function => outer.ancestors().nth(1).is_some_and(|call| {
                call.is(Kind::Call) && self.scope.vocabulary.promise_catches.contains(Chain::of(call).last_name())
            }),
            kind => kind == Kind::Catch,
        };
        let Some(handler) = name.ancestors().find(handles).filter(|_| self.scope.language() != Language::Cpp) else {
            return false;
        };
        let header = handler.children().filter(|part| !part.holds(name)).flat_map(Node::subtree);
        let is_replaced = || {
            handler.last().is_some_and(|body| {
                body.subtree().any(|part| part.role() == Role::Target && part.text() == name.text())
            })
        };
        header
            .filter(|part| part.is(Kind::Name))
            .last()
            .is_some_and(|error| error.text() == name.text() && !error.parent_is(Kind::Map))
            && !is_replaced()
    }

    pub(super) fn is_length(&self, node: Node<'f>) -> bool {
        let value = self.bound_value(node);
        let (vocabulary, chain) = (self.scope.vocabulary, Chain::of(value));
        let counts_elements =
            vocabulary.browser_lengths.contains(chain.last_name()) && self.scope.is_in_browser(&chain);
        self.measured(value).is_some()
            || chain.has_call() && (counts_elements || vocabulary.magnitudes.contains(&chain.dotted()))
    }

    /// The `items` of `len(items)`, `items.length` or `items.size()`.
    pub fn measured(&self, value: Node<'f>) -> Option<Node<'f>> {
        let chain = matches!(value.kind(), Kind::Call | Kind::Member).then(|| Chain::of(value))?;
        let (link, vocabulary) = (chain.links.last()?, self.scope.vocabulary);
        let items = match (&link.arguments()[..], chain.links.len() == 1 && chain.base.is_none()) {
            ([items], true) => *items,
            ([], false) => link.node.first()?,
            _ => return None,
        };
        let is_collection = || {
            let maker = self.bound_value(items);
            maker.is(Kind::New) && vocabulary.collections.contains(Chain::of(maker).last_name())
        };
        (vocabulary.lengths.contains(link.name) || vocabulary.collection_lengths.contains(link.name) && is_collection())
            .then_some(items)
    }

    /// Whether a loop over this has no turn.
    pub fn is_empty(&self, node: Node<'f>) -> bool {
        let is_collection = |maker: Node<'f>| {
            let chain = Chain::of(maker);

            self.scope.vocabulary.collections.contains(&chain.dotted())
                && chain.links.iter().all(|link| link.arguments().is_empty())
        };
        if node.is(Kind::Name) && !self.is_read_only_here(node) {
            return false;
        }
        let value = self.scope.locals().value_of(node).unwrap_or(node);
        let is_declared_collection = || self.declared_type(node).is_some_and(is_collection);
        match value.kind() {
            Kind::List | Kind::Map => value.first().is_none(),
            // An array of a fixed length has that many zeros.
            Kind::New if self.scope.language() == Language::Go => {
                ["[]", "map["].iter().any(|start| value.text().starts_with(start))
                    && value.last().is_some_and(|items| items.first().is_none())
            }
            Kind::Call if self.scope.vocabulary.ranges.contains(Chain::of(value).last_name()) => {
                matches!(value.arguments()[..], [end] if end.text() == "0")
            }
            Kind::New | Kind::Call => is_collection(value) && value.last().is_some_and(|last| last.is(Kind::Arguments)),
            Kind::Other => value.text() == "{}" && is_declared_collection(),
            Kind::Name if value == node && self.scope.language() == Language::Cpp => {
                self.scope.locals().settled(node).and_then(|local| local.source()).is_some_and(|source| {
                    source.is(Kind::Other) && source.children().count() == 2 && source.parent_is(Kind::Block)
                }) && is_declared_collection()
            }
            _ => false,
        }
    }
}
