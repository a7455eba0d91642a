//! Values that are written out in the test, and the locals that still hold them.

use super::Evaluator;
use crate::Language;
use crate::body::is_named_like_assertion;
use crate::form::{Chain, Kind, Node, Role};
use crate::language::Demand;
use crate::words::words;

/// How many locals or operations in a row are seen through.
const MAX_STEPS: usize = 4;

impl<'f> Evaluator<'_, 'f> {
    pub(super) fn number(&self, node: Node<'f>) -> Option<f64> {
        self.number_at(node, 0)
    }

    fn number_at(&self, node: Node<'f>, depth: usize) -> Option<f64> {
        if let Some(list) = self.measured(node).map(|items| self.resolve(items)).filter(|items| items.is(Kind::List)) {
            // A set drops its repeats.
            let is_counted = !list.text().starts_with('{') && !list.children().any(Node::is_spread);
            return is_counted.then(|| list.children().count() as f64);
        }
        let mut node = self.resolve(node);
        if let Some((left, right)) = node.sides().filter(|_| depth < MAX_STEPS) {
            // Fractions round differently in each type.
            let whole =
                |side| self.number_at(side, depth + 1).filter(|number| number.fract() == 0.0 && number.abs() < 1e4);
            return match node.operator() {
                "+" => Some(whole(left)? + whole(right)?),
                "-" => Some(whole(left)? - whole(right)?),
                "*" => Some(whole(left)? * whole(right)?),
                _ => None,
            };
        }
        let negative = node.is(Kind::Unary) && node.operator() == "-";
        if negative {
            node = node.last()?;
        }
        let digits = node.text().trim_end_matches(['u', 'U', 'l', 'L', 'n']).replace(['_', '\''], "");
        // Longer numbers lose digits as a float.
        let number: f64 = digits.parse().ok().filter(|_| node.is(Kind::Number) && digits.len() <= 15)?;
        Some(if negative { -number } else { number })
    }

    /// Whether an expression is made of literals alone.
    pub fn is_literal(&self, node: Node<'f>) -> bool {
        self.is_literal_at(node, 0)
    }

    fn is_literal_at(&self, node: Node<'f>, depth: usize) -> bool {
        let is_whole = |part: Node<'f>| matches!(part.kind(), Kind::Call | Kind::Member | Kind::Index);
        let is_literal = |inner| depth < MAX_STEPS && self.is_literal_at(inner, depth + 1);
        let mut parts = node.subtree_until(is_whole).take(if is_whole(node) { 1 } else { usize::MAX });
        parts.all(|part| match part.kind() {
            Kind::Name if !part.is_mention() => part.parent_is(Kind::Pair) && self.scope.language().is_script(),
            Kind::Name | Kind::Member | Kind::Index => {
                Some(self.resolve(part)).filter(|value| *value != part).is_some_and(is_literal)
            }
            Kind::Call => {
                let is_builtin = |given: Node<'f>| self.scope.vocabulary.plain_types.contains(given.text());
                let is_on_text = || {
                    let receiver = part.child(Role::Object).or_else(|| part.child(Role::Callee)?.first());
                    self.scope.vocabulary.text_methods.contains(Chain::of(part).last_name())
                        && receiver.is_some_and(|text| self.resolve(text).is(Kind::Text) && is_literal(text))
                };
                (self.is_pure(part) || is_on_text())
                    && part.arguments().into_iter().all(|given| is_builtin(given) || is_literal(given))
            }
            // Go's `[]int{1}`.
            Kind::New => self.scope.language() == Language::Go,
            Kind::Type => words(part.text()).all(|word| self.scope.vocabulary.plain_types.contains(word)),
            _ => is_literal_part(part),
        })
    }

    /// A call of one of the language's own functions, which only looks at what it is given.
    pub(super) fn is_pure(&self, call: Node<'f>) -> bool {
        call.child(Role::Callee).is_some_and(|callee| self.scope.vocabulary.pure_functions.contains(callee.text()))
    }

    /// What a local was given, however the object has been used since.
    pub fn bound_value(&self, node: Node<'f>) -> Node<'f> {
        let keeps_value = |name: Node<'f>| !self.scope.vocabulary.values_have_addresses || self.is_read_only_here(name);
        let value = node.is(Kind::Name).then(|| self.scope.locals().value_of(node)).flatten();
        value.filter(|_| keeps_value(node)).unwrap_or(node)
    }

    /// What a local was given, if nothing can have changed it since. Otherwise the node itself.
    pub fn resolve(&self, node: Node<'f>) -> Node<'f> {
        if matches!(node.kind(), Kind::Member | Kind::Index) {
            return self.member_of_literal(node).unwrap_or(node);
        }
        let value = self.bound_value(node);
        let is_immutable =
            value.subtree().all(|part| !matches!(part.kind(), Kind::List | Kind::Map) || part.text().starts_with('('));
        if value != node && self.has_plain_type(node) && (is_immutable || self.is_read_only_here(node)) {
            value
        } else {
            node
        }
    }

    pub(super) fn is_read_only_here(&self, name: Node<'f>) -> bool {
        let is_report = |read: &Node<'f>| {
            let guard = self.site.parent().filter(|_| self.site.role() == Role::Condition);
            guard.is_some_and(|choice| choice.holds(*read))
        };
        let local = self.scope.locals().settled(name);
        local.is_some_and(|local| {
            local.reads.iter().all(|read| {
                self.site.holds(*read) || is_report(read) || self.only_looks(*read) || self.is_operand(*read)
            })
        })
    }

    pub(super) fn declared_type(&self, name: Node<'f>) -> Option<Node<'f>> {
        let source = self.scope.locals().settled(name)?.source()?;
        source.child(Role::Type).or_else(|| source.parent()?.child(Role::Type))
    }

    /// `user["name"]` or `user.name`, where `user` is written out and nothing can have changed it.
    fn member_of_literal(&self, member: Node<'f>) -> Option<Node<'f>> {
        let root = std::iter::successors(Some(member), |part| part.first().filter(|_| is_access(*part))).last()?;
        let value = self.look_up(member)?;
        (!root.is(Kind::Name) || self.is_read_only_here(root)).then_some(value)
    }

    fn look_up(&self, node: Node<'f>) -> Option<Node<'f>> {
        if !is_access(node) {
            return Some(self.scope.locals().value_of(node).unwrap_or(node));
        }
        let mut holder = self.look_up(node.first()?)?;
        if holder.operator() == "&" {
            holder = holder.last()?;
        }
        if holder.is(Kind::New) && self.scope.language() == Language::Go {
            holder = holder.child(Role::Body)?;
        }
        let key = node.last().filter(|key| node.is(Kind::Member) || matches!(key.kind(), Kind::Text | Kind::Number))?;
        if !matches!(holder.kind(), Kind::List | Kind::Map) || holder.children().any(Node::is_spread) {
            return None;
        }
        let by_key = holder.children().filter_map(Node::entry).filter(|(name, _)| *name == key.unquoted()).last();
        let by_place = || holder.children().nth(key.text().parse().ok()?).filter(|_| holder.is(Kind::List));
        by_key
            .map(|(_, value)| value)
            .or_else(by_place)
            .filter(|value| value.subtree().all(|part| is_literal_part(part) || part.role() == Role::Name))
    }

    /// Whether this use of a local only computes with it or asserts on it.
    fn is_operand(&self, read: Node<'f>) -> bool {
        let Some(user) = read.parent() else { return false };
        let vocabulary = self.scope.vocabulary;
        let asserts = |call: Node<'f>| {
            let chain = Chain::of(
                call.ancestors()
                    .find(|outer| Chain::is_whole(*outer))
                    .filter(|_| !Chain::is_whole(call))
                    .unwrap_or(call),
            );
            let compares = vocabulary
                .demand(chain.last_name())
                .is_some_and(|demand| !matches!(demand, Demand::Raises | Demand::Matches | Demand::Other));
            let is_library = chain.names().any(is_named_like_assertion)
                || chain.root().is_some_and(|root| vocabulary.namespaces.contains(root));
            self.is_pure(call) || (is_library && compares)
        };

        let after = &self.scope.file.form.text[read.span().end()..];
        let keeps_pointer =
            self.scope.language() == Language::Cpp && (after.starts_with("->") || user.text().starts_with("delete "));
        keeps_pointer
            || user.comparison().is_some()
            || (user.is(Kind::Binary)
                && matches!(user.operator(), "+" | "-" | "*")
                && self.scope.locals().value_of(read).is_some_and(|value| value.is(Kind::Number)))
            || (user.is(Kind::Arguments) && user.parent().is_some_and(asserts))
    }

    /// Whether this use of a container only takes its length or a plain value from it.
    fn only_looks(&self, read: Node<'f>) -> bool {
        let outwards = std::iter::successors(Some(read), |part| {
            part.parent().filter(|outer| is_access(*outer) && outer.first() == Some(*part))
        });
        let whole = outwards.last().unwrap_or(read);
        let is_used = |value: Node<'f>| {
            value.role() == Role::Value
                || value.parent().is_some_and(|user| {
                    matches!(user.kind(), Kind::Arguments | Kind::Binary | Kind::Assert | Kind::Not)
                })
        };
        let measures = |value: Node<'f>| self.measured(value) == Some(read) && is_used(value);
        let is_plain = |value: Node<'f>| !matches!(value.kind(), Kind::List | Kind::Map) || self.is_operand(whole);
        (whole != read && is_used(whole) && self.look_up(whole).is_some_and(is_plain))
            || read.ancestors().take(2).any(measures)
    }

    /// In C++, `Money price = 5` runs a constructor.
    fn has_plain_type(&self, name: Node<'f>) -> bool {
        self.scope.language() != Language::Cpp || self.is_declared_plain(name)
    }
}

fn is_access(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Member | Kind::Index)
}

fn is_literal_part(part: Node<'_>) -> bool {
    match part.kind() {
        Kind::Unary => !matches!(part.operator(), "&" | "*" | "<-"),
        Kind::Text => part.first().is_none(),
        kind => matches!(
            kind,
            Kind::Number
                | Kind::True
                | Kind::False
                | Kind::Null
                | Kind::List
                | Kind::Map
                | Kind::Pair
                | Kind::Binary
                | Kind::Not
                | Kind::Token
                | Kind::Concatenation
        ),
    }
}
