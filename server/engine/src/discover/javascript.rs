//! Tells calls that declare a test or a suite from all other calls, through imports and aliases.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Declaration, Found, RunnerName};
use crate::form::{Chain, Form, Kind, Node, Role};

const MAX_ALIAS_DEPTH: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Runner {
    Test,
    Suite,
    /// A whole test library, as `import * as vitest` gives it.
    Module,
    /// One of the file's imports, which only its own file can show to be a test function.
    Borrowed(usize),
}

impl Runner {
    fn borrowed(self) -> Option<usize> {
        if let Self::Borrowed(import) = self { Some(import) } else { None }
    }
}

pub(super) struct Runners<'f> {
    form: &'f Form<'f>,
    /// The functions and variables of the file, by name.
    declared: OnceCell<FxHashMap<&'f str, Vec<Node<'f>>>>,
}

impl<'f> Runners<'f> {
    pub fn new(form: &'f Form<'f>) -> Self {
        Self { form, declared: OnceCell::new() }
    }

    pub fn declare(&self, found: &mut Found, call: Node<'f>) {
        let arguments = call.arguments();
        let Some(&first) = arguments.first() else { return };
        if arguments.len() == 1 && !first.is(Kind::Function) {
            return;
        }
        let chain = Chain::of(call);
        let Some(runner) = self.runner(found, &chain, 0).filter(|_| chain.last_name() != "extend") else { return };
        let is_conditional_skip = chain.links.len() > 1 && !first.subtree().any(|part| part.is(Kind::Text));
        let code = match &arguments[..] {
            // node:test allows a test with no title, while Playwright's `test.skip(() => ...)` is no test.
            [only] if chain.links.len() == 1 || runner == Runner::Suite => Some(*only),
            [_, rest @ ..] if is_conditional_skip => rest.iter().copied().find(|argument| argument.is(Kind::Function)),
            [_, rest @ ..] => self.body_among(rest),
            [] => None,
        };
        let Some(code) = code else { return };
        let title = if first == code { first.child(Role::Name) } else { Some(first) };
        let name = title.map_or_else(|| "<anonymous>".to_owned(), title_text);
        match runner {
            Runner::Suite => found.suites.push(found.new_suite(&name, call)),
            Runner::Borrowed(_) if !self.looks_like_test(found, call, first, code) => {}
            Runner::Test | Runner::Borrowed(_) => {
                let named = self.function_named(code);
                // A wrapper such as `fakeAsync(() => ...)` still has the test's own body inside.
                let wrapped = || code.subtree().find(|node| node.is(Kind::Function));
                found.tests.push(Declaration {
                    name,
                    name_span: title.or_else(|| call.first()).unwrap_or(call).span(),
                    suite: found.suite_around(call.span()),
                    span: call.span(),
                    node: call.id,
                    code: named.unwrap_or(code).id,
                    function: named.or_else(wrapped).map(|function| function.id),
                    borrowed: runner.borrowed(),
                });
            }
            Runner::Module => {}
        }
    }

    /// A statement with a title and a function, which holds no tests itself.
    fn looks_like_test(&self, found: &Found, call: Node<'f>, title: Node<'f>, code: Node<'f>) -> bool {
        let declares = |inner: Node<'f>| {
            inner.is(Kind::Call)
                && inner.is_dropped()
                && Chain::of(inner).last_name() != "step"
                && matches!(self.runner(found, &Chain::of(inner), 0), Some(Runner::Test | Runner::Suite))
                && inner.arguments().iter().any(|given| given.is(Kind::Function))
        };
        call.is_dropped()
            && !title.is(Kind::Function)
            && (code.is(Kind::Function) || self.function_named(code).is_some())
            && !code.subtree().any(declares)
    }

    /// The names under which the file may export a test function.
    pub fn names(&self, found: &Found) -> Vec<RunnerName> {
        let top_level = self.form.root().subtree_until(|node| matches!(node.kind(), Kind::Function | Kind::Call));
        let bindings = top_level.filter_map(|node| match node.kind() {
            Kind::Export => Some(("default", node.child(Role::Value)?)),
            Kind::Pair => node.entry(),
            _ => node.binding().and_then(|(target, value)| Some((target.final_name()?.text(), value))),
        });
        let runners = bindings.filter_map(|(name, value)| {
            let runner = self
                .runner_of_value(found, value, 0)
                .filter(|runner| !matches!(runner, Runner::Suite | Runner::Module))?;
            Some(RunnerName {
                name: if name == "exports" { "default" } else { name }.to_owned(),
                borrowed: runner.borrowed(),
            })
        });
        runners.collect()
    }

    fn body_among(&self, arguments: &[Node<'f>]) -> Option<Node<'f>> {
        let first = |wanted: &dyn Fn(Node<'f>) -> bool| arguments.iter().copied().find(|argument| wanted(*argument));
        first(&|argument| argument.is(Kind::Function))
            .or_else(|| first(&|argument| self.function_named(argument).is_some()))
            .or_else(|| {
                first(&|argument| matches!(argument.kind(), Kind::Name | Kind::Member | Kind::Call | Kind::Index))
            })
    }

    fn function_named(&self, name: Node<'f>) -> Option<Node<'f>> {
        self.value_of(name.text(), name).filter(|value| name.is(Kind::Name) && value.is(Kind::Function))
    }

    /// The function or value that `name` stands for at `place`.
    fn value_of(&self, name: &str, place: Node<'f>) -> Option<Node<'f>> {
        let declared = self.declared.get_or_init(|| {
            let mut declared = FxHashMap::<_, Vec<_>>::default();
            for node in self.form.root().subtree().filter(|node| matches!(node.kind(), Kind::Declare | Kind::Function))
            {
                if let Some(name) =
                    node.child(Role::Name).filter(|_| node.role() == Role::None && !node.parent_is(Kind::Arguments))
                {
                    declared.entry(name.text()).or_default().push(node);
                }
            }
            declared
        });
        let is_visible = |declaration: &&Node<'f>| {
            declaration.ancestors().find(|outer| !outer.is(Kind::Export)).is_some_and(|scope| scope.holds(place))
        };
        let declaration = *declared.get(name)?.iter().rfind(is_visible)?;
        if declaration.is(Kind::Function) { Some(declaration) } else { declaration.child(Role::Value) }
    }

    fn runner(&self, found: &Found, chain: &Chain<'f>, depth: usize) -> Option<Runner> {
        let vocabulary = self.form.language.vocabulary();
        let mut names = chain.names();
        let start = match chain.base {
            Some(base) => self.runner_of_value(found, base, depth)?,
            None => self.runner_named(found, names.next()?, chain.node, depth)?,
        };
        names.try_fold(start, |runner, name| match self.known(name) {
            // Playwright's `test.describe`, and node:test's `test.it`.
            Some(Runner::Test) if runner.borrowed().is_some() => None,
            Some(member) if runner != Runner::Suite => Some(member),
            _ => (name.is_empty() || vocabulary.test_modifiers.contains(name)).then_some(runner),
        })
    }

    fn runner_named(&self, found: &Found, name: &str, place: Node<'f>, depth: usize) -> Option<Runner> {
        if let Some(index) = found.imports.iter().position(|import| import.local == name) {
            let import = &found.imports[index];
            let is_framework = self.form.language.vocabulary().is_framework(&import.module);
            let borrowed = (!is_framework).then_some(Runner::Borrowed(index));
            return match import.name.as_deref().filter(|member| *member != "default") {
                Some(member) => self.known(member).or(borrowed),
                None if matches!(import.module.as_str(), "node:test" | "@playwright/test") => Some(Runner::Test),
                None => self.known(name).or(borrowed).or(Some(Runner::Module)),
            };
        }
        match self.value_of(name, place) {
            Some(value) if value.is(Kind::Function) => None,
            // `const test = withDatabase()` is a test by its name, although nothing shows how it was made.
            Some(value) => match self.runner_of_value(found, value, depth) {
                unsure @ (None | Some(Runner::Borrowed(_))) => self.known(name).or(unsure),
                runner => runner,
            },
            None => self.known(name),
        }
    }

    fn runner_of_value(&self, found: &Found, value: Node<'f>, depth: usize) -> Option<Runner> {
        if depth > MAX_ALIAS_DEPTH {
            return None;
        }
        match value.kind() {
            Kind::If => [Role::Then, Role::Else]
                .into_iter()
                .find_map(|branch| self.runner_of_value(found, value.child(branch)?, depth + 1)),
            Kind::Call if Chain::of(value).root() == Some("mergeTests") => Some(Runner::Test),
            Kind::Name | Kind::Member | Kind::Call => self.runner(found, &Chain::of(value), depth + 1),
            _ => None,
        }
    }

    fn known(&self, name: &str) -> Option<Runner> {
        let vocabulary = self.form.language.vocabulary();
        let test = vocabulary.tests.contains(name).then_some(Runner::Test);
        test.or_else(|| vocabulary.suites.contains(name).then_some(Runner::Suite))
    }
}

/// The title as the runner shows it. A part that is computed is written as in a template: `${code}`.
pub(crate) fn title_text(title: Node<'_>) -> String {
    let is_joined = |node: Node<'_>| node.is(Kind::Binary) && node.operator() == "+";
    if !is_joined(title) && !title.is(Kind::Text) {
        return title.text().to_owned();
    }
    let parts = title.subtree_until(|node| !is_joined(node)).filter(|node| !is_joined(*node) && !node.is(Kind::Token));
    let parts = parts.take(if is_joined(title) { usize::MAX } else { 1 });
    parts
        .map(|part| if part.is(Kind::Text) { unescape(part.unquoted()) } else { format!("${{{}}}", part.text()) })
        .collect()
}

fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => plain.push(letter),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some(code @ ('u' | 'x')) => plain.extend(['\\', code]),
            Some(escaped) => plain.push(escaped),
        }
    }
    plain
}
