//! What each function of a file does, so that tests here and elsewhere can be followed into it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use utf_model::Span;

use crate::body::{Assertion, Body, FileScope, Reference, Scope, Start, Tokens};
use crate::form::{Chain, Kind, Node, Role};
use crate::{Language, Test};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Strength {
    Silent,
    /// It throws under some condition, which may be a check or mere validation.
    Throws,
    Asserts,
    /// It has no code here.
    Abstract,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Shape {
    Function,
    Method,
    Fixture,
    /// A variable, which may hold a function from elsewhere.
    Value,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Helper {
    pub shape: Shape,
    /// The index of its class among the file's suites.
    pub class: Option<usize>,
    pub strength: Strength,
    /// Its last statement is the check, so checking is its purpose and not a precondition.
    pub ends_in_check: bool,
    pub is_async: bool,
    /// Empty if it asserts by itself.
    pub references: Vec<Reference>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Helpers(FxHashMap<String, SmallVec<[Helper; 1]>>);

impl Helpers {
    pub fn named(&self, name: &str) -> &[Helper] {
        self.0.get(name).map_or(&[], SmallVec::as_slice)
    }

    pub fn has_member(&self, class: usize, name: &str) -> bool {
        self.named(name).iter().any(|member| member.class == Some(class))
    }

    pub fn count(&self) -> usize {
        self.0.values().map(SmallVec::len).sum()
    }

    fn add(&mut self, name: &str, helper: Helper) {
        self.0.entry(name.to_owned()).or_default().push(helper);
    }

    /// One test may call another. One that cannot be parsed gets the benefit of the doubt.
    pub fn add_test(&mut self, test: &Test) {
        let helper = Helper::silent(if test.suite.is_some() { Shape::Method } else { Shape::Function }, test.suite);
        self.add(
            &test.name,
            match test.evidence.asserts || test.evidence.broken.is_some() {
                true => Helper { strength: Strength::Asserts, ..helper },
                false => Helper { references: test.evidence.references.clone(), ..helper },
            },
        );
    }

    pub fn replace_test(&mut self, old: &Test, new: &Test) {
        let Some(namesakes) = self.0.get_mut(&old.name) else { return };
        if let Some(at) = namesakes.iter().rposition(|helper| helper.class == old.suite) {
            namesakes.remove(at);
            self.add_test(new);
        }
    }

    /// Everything in the file but its tests.
    pub fn of(file: &FileScope<'_>) -> Self {
        let mut helpers = Self::default();
        let tests = &file.found.tests;
        let test_at =
            |node: Node<'_>| tests.get(tests.partition_point(|test| test.name_span.start < node.span().start));
        let is_test = |node: Node<'_>| test_at(node).is_some_and(|test| test.node == node.id);
        let holds_tests = |node: Node<'_>| test_at(node).is_some_and(|test| node.span().contains(test.name_span));
        let is_opaque = |node: Node<'_>| match node.kind() {
            Kind::Function => is_test(node) || (node.declared_name().is_some() && !holds_tests(node)),
            Kind::Call => is_test(node),
            kind => kind == Kind::Decorator,
        };
        for node in file.form.root().subtree_until(is_opaque) {
            match node.kind() {
                Kind::Function if !is_test(node) => helpers.add_function(file, node),
                Kind::Declare | Kind::Assign => helpers.add_value(file, node, class_around(file, node)),
                Kind::Export => helpers.add_exports(file, node),
                _ => {}
            }
        }
        // A macro may be defined inside a test.
        let macros = file.form.root().subtree().filter(|node| node.is(Kind::Macro));
        macros.for_each(|definition| helpers.add_macro(file, definition));
        if file.form.language == Language::Cpp && file.form.root().error().is_some() {
            helpers.add_lost_functions(file);
        }
        helpers
    }

    fn add_function<'f>(&mut self, file: &'f FileScope<'f>, function: Node<'f>) {
        let is_default = function
            .parent()
            .is_some_and(|export| export.is(Kind::Export) && export.text().starts_with("export default"));
        let Some(name) = function.declared_name().map(Node::text).or(is_default.then_some("default")) else { return };
        let class = class_around(file, function);
        let shape = match () {
            () if file.is_fixture(function) => Shape::Fixture,
            () if function.child(Role::Receiver).is_some()
                || function.ancestors().take(4).any(|outer| outer.is(Kind::Class)) =>
            {
                Shape::Method
            }
            () => Shape::Function,
        };
        let helper = Helper { is_async: function.is_async(), ..summarise(file, function, name, shape, class) };
        if is_default || name == "exports" {
            self.add("default", helper.clone());
        }
        // A C++ functor is called by its class's name.
        if name == "operator()"
            && let Some(owner) = function.ancestors().find(|outer| outer.is(Kind::Class)).and_then(Node::declared_name)
        {
            self.add(owner.text(), helper.clone());
        }
        self.add(name, helper);
        if file.form.language == Language::Python && class.is_some() {
            let is_attribute = |node: &Node<'f>| {
                node.is(Kind::Declare)
                    && node.text().starts_with(['s', 'c'])
                    && node.first().is_some_and(|target| target.is(Kind::Member))
            };
            function.subtree().filter(is_attribute).for_each(|attribute| self.add_value(file, attribute, class));
        }
    }

    fn add_value<'f>(&mut self, file: &'f FileScope<'f>, binding: Node<'f>, class: Option<usize>) {
        let Some((target, value)) = binding.binding().filter(|(_, value)| !value.is(Kind::Function)) else { return };
        let Some(name) = target.final_name().map(Node::text) else { return };
        // `test_slow = None` takes an inherited test away.
        let may_matter =
            class.is_some() || value.subtree().any(|part| matches!(part.kind(), Kind::Function | Kind::Name));
        if may_matter && file.found.import_of(name).is_none() {
            self.add(
                if name == "exports" { "default" } else { name },
                summarise(file, value, name, Shape::Value, class),
            );
        }
    }

    /// `export default check` and `export { check as holds }`.
    fn add_exports<'f>(&mut self, file: &'f FileScope<'f>, export: Node<'f>) {
        if let Some(value) = export.child(Role::Value).filter(|value| !value.is(Kind::Function)) {
            self.add("default", summarise(file, value, "default", Shape::Value, None));
        }
        let is_reexport = export.last().is_some_and(|source| source.is(Kind::Text));
        let specifiers =
            export.children().filter(|clause| clause.is(Kind::Other) && !is_reexport).flat_map(Node::children);
        for (name, alias) in specifiers.filter_map(Node::entry).filter(|(name, alias)| *name != alias.text()) {
            let references = vec![Reference { is_final: true, ..Reference::new(Start::Name, vec![name.to_owned()]) }];
            self.add(alias.text(), Helper { references, ..Helper::silent(Shape::Value, None) });
        }
    }

    /// Macros can keep a C++ function out of the tree. It is then found by its layout, from the margin to a `}` there.
    fn add_lost_functions(&mut self, file: &FileScope<'_>) {
        let text = file.form.text;
        for line in text.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
            let Some((_, name)) = line.split_once('(').and_then(|(head, _)| head.rsplit_once(' ')) else { continue };
            let is_name = name.contains(char::is_lowercase)
                && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
            if !is_name || !self.named(name).is_empty() {
                continue;
            }
            let rest = &text[Span::of_slice(text, name).end()..];
            let Some(open) = rest.find(['{', ';']).filter(|at| rest[*at..].starts_with('{')) else { continue };
            let code = &rest[open..];
            let one_line = code.lines().next().filter(|line| line.contains('}'));
            let Some(code) = one_line.or_else(|| Some(&code[..code.find("\n}")?])) else { continue };
            let tokens = Tokens::of(file.form, Span::of_slice(text, code));
            self.add(name, Helper::silent(Shape::Function, None).read_from(&tokens, file));
        }
    }

    fn add_macro(&mut self, file: &FileScope<'_>, definition: Node<'_>) {
        // The grammar ends a definition at its first comment, so its lines are counted here.
        let lines = file.form.text[definition.span().start()..].lines();
        let last = lines.clone().find(|line| !line.ends_with('\\')).or(lines.last()).unwrap_or(definition.text());
        let mut tokens = Tokens::of(file.form, definition.span().cover(Span::of_slice(file.form.text, last)));
        let name = tokens.words.get(1).copied();
        tokens.words.drain(..tokens.words.len().min(2));
        if let Some(name) = name {
            self.add(name, Helper::silent(Shape::Function, None).read_from(&tokens, file));
        }
    }
}

impl Helper {
    fn read_from(self, tokens: &Tokens<'_>, file: &FileScope<'_>) -> Self {
        match tokens.assert(file.form) {
            true => Self { strength: Strength::Asserts, ends_in_check: true, ..self },
            false => Self { references: tokens.references(), ..self },
        }
    }

    fn silent(shape: Shape, class: Option<usize>) -> Self {
        Self { shape, class, strength: Strength::Silent, ends_in_check: false, is_async: false, references: Vec::new() }
    }
}

pub(crate) fn class_around(file: &FileScope<'_>, node: Node<'_>) -> Option<usize> {
    let class = node.ancestors().take_while(|outer| !outer.is(Kind::Function)).find(|outer| outer.is(Kind::Class))?;
    file.found.suite_around(class.span())
}

fn summarise<'f>(file: &'f FileScope<'f>, node: Node<'f>, name: &'f str, shape: Shape, class: Option<usize>) -> Helper {
    let helper = Helper::silent(shape, class);
    let code = node.child(Role::Body);
    let last = code.map(|code| if code.is(Kind::Block) { code.last().unwrap_or(code) } else { code });
    let marks_abstract = |mark: Node<'f>| file.vocabulary.abstract_marks.contains(Chain::of(mark).last_name());
    let is_unwritten = |last: Node<'f>| last.is(Kind::Throw) && last.first().is_some_and(marks_abstract);
    if node.is(Kind::Function) && (last.is_none_or(is_unwritten) || node.decorators().any(marks_abstract)) {
        return Helper { strength: Strength::Abstract, ..helper };
    }
    let body = Body::read(Scope::of_helper(file, node, name));
    if let Some(tokens) = body.as_tokens().filter(|_| node.is(Kind::Function)) {
        return helper.read_from(&tokens, file);
    }
    let is_conditional = |throw: &Assertion<'f>| {
        throw.node.path_to(node).any(|(_, outer)| matches!(outer.kind(), Kind::If | Kind::Catch | Kind::Case))
    };
    let checks: Vec<&Assertion<'f>> =
        body.sound().filter(|assertion| !assertion.is_plain_throw() || is_conditional(assertion)).collect();
    let strength = match checks.iter().all(|check| check.is_plain_throw()) {
        true if checks.is_empty() => Strength::Silent,
        true => Strength::Throws,
        false => Strength::Asserts,
    };
    let ends_in_check = checks.iter().any(|check| last.is_some_and(|last| last.holds(check.node)));
    let is_settled = strength == Strength::Asserts && ends_in_check;
    let references = if is_settled {
        Vec::new()
    } else {
        body.references(false).into_iter().filter(|reference| reference.flaw.is_none()).collect()
    };
    Helper { strength, ends_in_check, references, ..helper }
}
