//! An expression as its names and values, which survive formatting and outlive the tree.

use crate::body::Scope;
use crate::form::{Kind, Node};

/// Locals that are made of locals grow fast, so their expansion is bounded.
const MAX_EXPANSIONS: usize = 4;
const MAX_WORDS: usize = 400;

#[derive(Debug, Clone)]
pub(super) struct Word {
    pub text: String,
    pub is_value: bool,
    pub in_arguments: bool,
    /// It could be a parameter, unlike a member's name.
    is_mention: bool,
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Word {
    fn name(text: &str) -> Self {
        Self { text: text.to_owned(), is_value: false, in_arguments: false, is_mention: false }
    }

    /// Nothing for a node that is only structure.
    pub fn of(node: Node<'_>) -> Option<Self> {
        let (text, is_value) = match node.kind() {
            Kind::Name => (node.text().to_owned(), false),
            Kind::Type => (node.text().split_whitespace().collect(), false),
            // `row["total"]` names a part, as `row.total` does.
            Kind::Text => (node.unquoted().replace('\\', ""), !node.parent_is(Kind::Index)),
            Kind::Number | Kind::True | Kind::False | Kind::Null => (node.text().to_ascii_lowercase(), true),
            _ => return None,
        };
        Some(Self { text, is_value, in_arguments: false, is_mention: node.is_mention() })
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Term {
    pub written: Vec<Word>,
    /// With each local replaced by the value that it was given.
    pub meant: Vec<Word>,
}

impl Term {
    pub fn of<'f>(scope: &Scope<'f>, node: Node<'f>) -> Self {
        let mut term = Self::default();
        spell(scope, node, 0, false, &mut term.written);
        spell(scope, node, MAX_EXPANSIONS, false, &mut term.meant);
        term
    }

    pub fn named(name: &str) -> Self {
        Self { written: vec![Word::name(name)], meant: vec![Word::name(name)] }
    }

    pub fn followed_by(mut self, other: Term) -> Self {
        self.written.extend(other.written);
        self.meant.extend(other.meant);
        self
    }

    /// A helper's term as its caller would write it.
    pub fn given(&self, arguments: &[(&str, &Term)]) -> Self {
        let replaced = |spelling: fn(&Term) -> &[Word]| {
            let replace = |word: &Word| match arguments.iter().find(|(name, _)| word.is_mention && *name == word.text) {
                Some((_, argument)) => spelling(argument)
                    .iter()
                    .map(|part| Word { in_arguments: part.in_arguments || word.in_arguments, ..part.clone() })
                    .collect(),
                None => vec![word.clone()],
            };
            self.meant.iter().flat_map(replace).take(MAX_WORDS).collect()
        };
        Self { written: replaced(|term| &term.written), meant: replaced(|term| &term.meant) }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        self.written.iter().chain(&self.meant)
    }

    fn either_way(&self, other: &Self, holds: impl Fn(&[Word], &[Word]) -> bool) -> bool {
        holds(&self.written, &other.written) || holds(&self.meant, &other.meant)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.either_way(other, |own, other| own == other)
    }

    /// `cart.total` and `len(cart)` are derived from `cart`.
    pub fn is_derived_from(&self, whole: &Self) -> bool {
        self.either_way(whole, |own, whole| {
            !whole.is_empty() && own.len() > whole.len() && own.windows(whole.len()).any(|run| run == whole)
        })
    }

    /// The same calls and members, on input that may have been edited: `total(cart, 2)` and `total(cart)`.
    pub fn asks_the_same_as(&self, other: &Self) -> bool {
        fn inputs(words: &[Word]) -> Vec<&Word> {
            words.iter().filter(|word| word.in_arguments && !word.is_value).collect()
        }
        self.takes_the_route_of(other)
            && self.either_way(other, |own, other| {
                let (own, other) = (inputs(own), inputs(other));
                own.is_empty() || other.is_empty() || own.iter().any(|input| other.contains(input))
            })
    }

    /// The same calls and members, on any input.
    pub fn takes_the_route_of(&self, other: &Self) -> bool {
        fn route(words: &[Word]) -> impl Iterator<Item = &Word> {
            words.iter().filter(|word| !word.in_arguments && !word.is_value)
        }
        self.either_way(other, |own, other| route(own).next().is_some() && route(own).eq(route(other)))
    }
}

fn spell<'f>(scope: &Scope<'f>, root: Node<'f>, expansions: usize, in_arguments: bool, words: &mut Vec<Word>) {
    let mut arguments: Option<Node<'f>> = None;
    for node in root.subtree() {
        if words.len() >= MAX_WORDS {
            return;
        }
        arguments = arguments.filter(|list| list.holds(node)).or(node.is(Kind::Arguments).then_some(node));
        let in_arguments = in_arguments || arguments.is_some();
        let Some(word) = Word::of(node).filter(|word| !(word.is_mention && scope.is_self(&word.text))) else {
            continue;
        };
        let value = (expansions > 0 && word.is_mention).then(|| scope.locals().value_of(node)).flatten();
        match value.filter(|value| !value.is(Kind::Function) && value.subtree().any(|part| Word::of(part).is_some())) {
            Some(value) => spell(scope, value, expansions - 1, in_arguments, words),
            None => words.push(Word { in_arguments, ..word }),
        }
    }
}
