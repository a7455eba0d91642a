use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::aliases::Aliases;
use super::locals::Locals;
use crate::Language;
use crate::discover::{Declaration, Found, Import, Source};
use crate::form::{Chain, Form, Kind, Node, Role};
use crate::language::{Vocabulary, is_within};
use crate::words::{is_any_of, words};

/// What all the bodies of one file share.
pub(crate) struct FileScope<'f> {
    pub form: &'f Form<'f>,
    pub found: &'f Found,
    pub vocabulary: &'static Vocabulary,
    /// The team's own assertion names, from the settings.
    pub team_assertions: &'f globset::GlobSet,
    pub file_name: &'f str,
    /// Whether an assertion's message comes first, if the imports tell.
    pub message_first: Option<bool>,
    pub facts: FileFacts,
    pub aliases: Aliases<'f>,
}

/// What any part of a file can make true of all its tests.
#[derive(Clone, Default)]
pub(crate) struct FileFacts {
    pub drives_browser: bool,
    /// Functions of this file that are named like a library's assertion, and so hide it.
    pub shadowing: FxHashSet<String>,
}

impl FileFacts {
    pub fn include(&mut self, other: &Self) {
        self.drives_browser |= other.drives_browser;
        self.shadowing.extend(other.shadowing.iter().cloned());
    }
}

impl<'f> FileScope<'f> {
    pub fn new(source: &'f Source<'f>, path: &'f str, team_assertions: &'f globset::GlobSet) -> Self {
        let Source { form, found } = source;
        let vocabulary = form.language.vocabulary();
        let imports_from = |modules: &[String]| {
            let qualified =
                |import: &Import| format!("{}.{}", import.module, import.name.as_deref().unwrap_or_default());
            !modules.is_empty() && found.imports.iter().any(|import| is_within(&qualified(import), modules))
        };
        let (mut shadowing, mut aliases) = (FxHashSet::default(), Aliases::default());
        for node in form.root().subtree() {
            if node.is(Kind::Function) && form.language.is_script() {
                aliases.add_subtest(vocabulary, node);
            }
            match node.kind() {
                Kind::Function if node.role() != Role::Value => shadowing.extend(
                    node.declared_name()
                        .map(Node::text)
                        .filter(|name| vocabulary.is_library_name(name))
                        .map(str::to_owned),
                ),
                Kind::Declare => aliases.add_declared(vocabulary, node),
                _ => {}
            }
        }
        let tests = || found.tests.iter().filter_map(|test| Some(form.node(test.function?)));
        tests().for_each(|test| aliases.add_parameters(vocabulary, test));
        // A project's own fixtures module hides the import, but the `page` fixture gives it away.
        let takes_page = |test: Node<'f>| {
            let fixtures = test.parameters().first().map(|first| first.bare_parameter());
            let mut fixtures = fixtures.filter(|pattern| pattern.is(Kind::Map)).into_iter().flat_map(Node::children);
            fixtures.any(|fixture| vocabulary.pages.contains(fixture.first().unwrap_or(fixture).text()))
        };
        let is_hook = |function: &Node<'f>| {
            function.receiving_call().is_some_and(|call| {
                ["before", "after"].iter().any(|time| Chain::of(call).last_name().starts_with(time))
            })
        };
        let hooks =
            || form.root().subtree().filter(|node| node.is(Kind::Function) && takes_page(*node)).filter(is_hook);
        let drives_browser = imports_from(&vocabulary.browser_modules)
            || (form.language.is_script()
                && !imports_from(&vocabulary.query_modules)
                && tests().chain(hooks()).any(takes_page));
        Self {
            form,
            found,
            vocabulary,
            team_assertions,
            file_name: path.rsplit('/').next().unwrap_or(path),
            message_first: imports_from(&vocabulary.message_first)
                .then_some(true)
                .or_else(|| imports_from(&vocabulary.message_last).then_some(false)),
            facts: FileFacts { drives_browser, shadowing },
            aliases,
        }
    }

    pub fn is_fixture(&self, function: Node<'f>) -> bool {
        function
            .decorators()
            .any(|decorator| Chain::of(decorator).names().any(|name| self.vocabulary.fixtures.contains(name)))
    }
}

/// One test or helper, with the names in it.
pub(crate) struct Scope<'f> {
    pub file: &'f FileScope<'f>,
    pub vocabulary: &'static Vocabulary,
    /// The function with its decorators, or the expression that stands for one.
    pub root: Node<'f>,
    pub function: Option<Node<'f>>,
    pub name: &'f str,
    pub is_test: bool,
    /// Its first parameter is a row of a table.
    pub takes_rows: bool,
    /// Names through which the test is failed: Go's `t`, a suite's receiver, Mocha's `done`.
    contexts: SmallVec<[&'f str; 2]>,
    pub receiver: Option<&'f str>,
    locals: OnceCell<Locals<'f>>,
}

impl<'f> Scope<'f> {
    pub fn of_test(file: &'f FileScope<'f>, test: &'f Declaration) -> Self {
        let function = test.function.map(|function| file.form.node(function));
        let mut scope =
            Self { is_test: true, function, ..Self::of_helper(file, file.form.node(test.code), &test.name) };
        if file.form.language.is_script() {
            let parameters = function.map(Node::parameters).unwrap_or_default();
            let plain = parameters.iter().map(|parameter| parameter.bare_parameter());
            let mut names = plain.map(|parameter| if parameter.is(Kind::Name) { parameter.text() } else { "" });
            scope.takes_rows =
                Chain::of(file.form.node(test.node)).names().any(|name| file.vocabulary.tables.contains(name));
            scope.contexts.extend(names.next().filter(|name| !name.is_empty() && !scope.takes_rows));
            scope.contexts.extend(names.filter(|name| file.vocabulary.done_callbacks.contains(*name)));
            scope.contexts.extend(
                parameters
                    .iter()
                    .filter(|_| file.facts.drives_browser)
                    .skip(1)
                    .filter_map(|info| Some(info.first_name()?.text())),
            );
        }
        scope
    }

    pub fn of_helper(file: &'f FileScope<'f>, node: Node<'f>, name: &'f str) -> Self {
        let vocabulary = file.vocabulary;
        let mut contexts = SmallVec::new();
        if !vocabulary.context_types.is_empty() {
            let is_context = |parameter: &Node<'f>| {
                let is_context_type = |name: &str| {
                    vocabulary
                        .context_types
                        .iter()
                        .any(|known| known == name || known.strip_prefix("testing.") == Some(name))
                };
                parameter.child(Role::Type).is_some_and(|kind| is_context_type(kind.text().trim_start_matches('*')))
            };
            let parameters = node.subtree().filter(|list| list.is(Kind::Parameters)).flat_map(Node::children);
            contexts.extend(parameters.filter(is_context).filter_map(|parameter| Some(parameter.first_name()?.text())));
            contexts.dedup();
        }
        Self {
            file,
            vocabulary,
            root: node.decorated(),
            function: node.is(Kind::Function).then_some(node),
            name,
            is_test: false,
            takes_rows: false,
            contexts,
            receiver: node.child(Role::Receiver).and_then(Node::first_name).map(Node::text),
            locals: OnceCell::new(),
        }
    }

    pub fn language(&self) -> Language {
        self.file.form.language
    }

    pub fn locals(&self) -> &Locals<'f> {
        self.locals.get_or_init(|| Locals::of(self.root))
    }

    pub fn is_context(&self, name: &str) -> bool {
        self.contexts.contains(&name) || self.vocabulary.contexts.contains(name)
    }

    /// Whether an expression is the test's context: `t`, or a suite's `s.T()`.
    pub fn gives_context(&self, node: Node<'f>) -> bool {
        match node.kind() {
            Kind::Name => self.is_context(node.text()),
            Kind::Call | Kind::Member if !self.vocabulary.context_members.is_empty() => {
                self.vocabulary.context_members.contains(Chain::of(node).last_name())
            }
            _ => false,
        }
    }

    pub fn is_self(&self, name: &str) -> bool {
        self.receiver == Some(name) || self.vocabulary.selves.contains(name)
    }

    /// Whether this is a method of a testify suite, whose receiver has the library's assertions.
    pub fn has_suite_receiver(&self) -> bool {
        let receiver = self.root.child(Role::Receiver);
        self.is_test || receiver.is_some_and(|receiver| receiver.text().to_ascii_lowercase().contains("suite"))
    }

    pub fn is_in_browser(&self, chain: &Chain<'f>) -> bool {
        !chain.root().is_some_and(|root| self.vocabulary.query_roots.contains(root))
            && (self.file.facts.drives_browser || chain.names().any(|name| self.vocabulary.pages.contains(name)))
    }

    /// Whether the test's name has one of these words.
    pub fn is_about(&self, topics: &[&str]) -> bool {
        words(self.name).any(|word| is_any_of(word, topics))
    }

    pub fn only_logs(&self, chain: &Chain<'f>) -> bool {
        chain.names().any(|name| self.vocabulary.loggers.contains(name))
    }

    /// In the tests of an assertion library, constants and stubs are the very subject.
    pub fn tests_the_library(&self, assertion: &str) -> bool {
        let file = self.file.file_name;
        self.vocabulary.own_tests.iter().any(|library| file.starts_with(library))
            || (assertion.len() > "assert_".len() && file.contains(assertion))
    }

    /// The function that `node` runs in: a nested one, or the scope's own.
    pub fn nested_function_of(&self, node: Node<'f>) -> Option<Node<'f>> {
        let outwards = node.path_to(self.root).map(|(_, outer)| outer);
        outwards.take_while(|outer| Some(*outer) != self.function).find(|outer| outer.is(Kind::Function))
    }
}
