//! Other names that a file gives to assertion functions: `eq = self.assertEqual`, `const { equal } = assert`.

use rustc_hash::FxHashMap;
use utf_model::Span;

use crate::form::{Chain, Kind, Node, Role};
use crate::language::Vocabulary;

#[derive(Default)]
pub(crate) struct Aliases<'f> {
    by_name: FxHashMap<&'f str, Vec<Alias<'f>>>,
    /// Each declaration, after the function or file that it is visible in.
    declarations: Vec<(Node<'f>, Node<'f>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Alias<'f> {
    /// What the function is a member of.
    pub owner: Option<&'f str>,
    pub name: &'f str,
    /// A test's parameter may just as well be data that has an assertion's name.
    pub only_if_called: bool,
    within: Node<'f>,
}

impl<'f> Aliases<'f> {
    pub fn add_declared(&mut self, vocabulary: &Vocabulary, declaration: Node<'f>) {
        let Some((target, value)) = declaration.binding() else { return };
        let Some(last) = value.final_name().map(Node::text) else { return };
        let is_pattern = target.is(Kind::Map);
        let names_assertions = match is_pattern {
            true => vocabulary.namespaces.contains(last) || vocabulary.qualifiers.contains(last),
            false => target.is(Kind::Name) && vocabulary.is_library_name(last),
        };
        if !names_assertions {
            return;
        }
        let is_scope = |outer: &Node<'f>| outer.is(Kind::Function) || outer.parent().is_none();
        let Some(within) = declaration.ancestors().find(is_scope) else { return };
        self.declarations.push((within, declaration));
        if is_pattern {
            self.add_pattern(target, Alias { owner: Some(last), name: "", only_if_called: false, within });
        } else {
            let owner = Chain::of(value).names().nth_back(1);
            self.add(target, Alias { owner, name: last, only_if_called: false, within });
        }
    }

    /// The declarations outside `test` that are visible in it.
    pub fn declared_around(&self, test: Node<'f>) -> impl Iterator<Item = Span> {
        let around = self.declarations.iter().filter(move |(within, _)| within.holds(test) && *within != test);
        around.map(|(_, declaration)| declaration.span())
    }

    /// `({ is, expect: e }) => ...` takes them from the test's context.
    pub fn add_parameters(&mut self, vocabulary: &'static Vocabulary, test: Node<'f>) {
        let Some(owner) = vocabulary.usual_context.as_deref() else { return };
        let patterns = test.parameters().into_iter().map(Node::bare_parameter);
        for pattern in patterns.filter(|pattern| pattern.is(Kind::Map)) {
            self.add_pattern(pattern, Alias { owner: Some(owner), name: "", only_if_called: true, within: test });
        }
    }

    /// The callback of a subtest, which is no declaration.
    pub fn add_subtest(&mut self, vocabulary: &'static Vocabulary, callback: Node<'f>) {
        let takes_pattern = || callback.parameters().iter().any(|given| given.bare_parameter().is(Kind::Map));
        let call = callback.receiving_call().filter(|_| takes_pattern());
        if call.is_some_and(|call| vocabulary.tests.contains(Chain::of(call).last_name())) {
            self.add_parameters(vocabulary, callback);
        }
    }

    fn add_pattern(&mut self, pattern: Node<'f>, alias: Alias<'f>) {
        for item in pattern.children() {
            let (key, local) = (item.first().unwrap_or(item), item.child(Role::Value).unwrap_or(item));
            if !alias.only_if_called || pattern.language().vocabulary().is_library_name(key.text()) {
                self.add(local, Alias { name: key.text(), ..alias });
            }
        }
    }

    fn add(&mut self, local: Node<'f>, alias: Alias<'f>) {
        self.by_name.entry(local.text()).or_default().push(alias);
    }

    /// What `name` stands for at `place`.
    pub fn named(&self, name: &str, place: Node<'f>) -> Option<Alias<'f>> {
        let visible = self.by_name.get(name)?.iter().filter(|alias| alias.within.holds(place));
        visible.max_by_key(|alias| alias.within.id).copied()
    }

    pub fn of(&self, name: Node<'f>) -> Option<Alias<'f>> {
        self.named(name.text(), name)
    }
}
