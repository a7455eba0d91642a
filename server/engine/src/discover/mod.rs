//! Finds a file's tests, suites and imports.

mod borrowed;
mod cpp;
mod go;
mod isolate;
mod javascript;
mod python;
mod query;
mod rescue;

use serde::{Deserialize, Serialize};
use tree_sitter::Tree;
use utf_model::Span;

pub(crate) use borrowed::{RunnerName, imports_runner};
pub(crate) use javascript::title_text;
pub use python::PytestNames;

use crate::form::{Candidate, Chain, Form, Kind, Node, NodeId, Role};
use crate::parse::{Input, Limit, ParseMemory};
use crate::{Dialect, Language};
use query::{Captures, Matcher};

/// A parsed file with its declarations.
pub(crate) struct Source<'t> {
    pub form: Form<'t>,
    pub found: Found,
}

#[derive(Default)]
pub(crate) struct Found {
    /// In order. In Python these are all that pytest or unittest might collect, given the right class.
    pub tests: Vec<Declaration>,
    pub suites: Vec<Suite>,
    pub imports: Vec<Import>,
    pub package: Option<String>,
    /// Where something that starts like a test could not be read.
    pub unreadable: Vec<Span>,
    pub runner_names: Vec<RunnerName>,
}

pub(crate) struct Declaration {
    pub name: String,
    pub name_span: Span,
    pub suite: Option<usize>,
    /// The whole declaration, decorators included.
    pub span: Span,
    pub node: NodeId,
    /// The code that runs as the test: its function, or the expression that gives one.
    pub code: NodeId,
    /// The function whose body is the test's own, which may stand elsewhere in the file.
    pub function: Option<NodeId>,
    /// The import that declares it, if it is a test only provided that this is a test function.
    pub borrowed: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Suite {
    pub name: String,
    pub span: Span,
    pub parent: Option<usize>,
    /// Each base class as the parts of its dotted name.
    pub bases: Vec<Vec<String>>,
    /// pytest would collect it for its name alone.
    pub named_as_test: bool,
    /// Python's `__test__`, where the class sets it.
    pub enabled: Option<bool>,
    /// Tells apart the blocks of one parent, such as the two branches of an `if`.
    pub(crate) container: u32,
    pub(crate) node: Option<NodeId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub module: String,
    /// The member that is imported, or none for the module itself.
    pub name: Option<String>,
    /// What the file calls it. Empty if the import binds no name of its own.
    pub local: String,
    /// Everything in the module comes into scope.
    pub all: bool,
}

impl Import {
    /// The modules that it may bring in. In Python and Java, the imported name may be a module itself.
    pub fn modules(&self, language: Language) -> impl Iterator<Item = String> {
        let name = self.name.as_deref().filter(|_| matches!(language, Language::Python | Language::Java));
        std::iter::once(self.module.clone()).chain(name.map(|name| self.submodule(name)))
    }

    pub(crate) fn submodule(&self, name: &str) -> String {
        format!("{}{}{name}", self.module, if self.module.ends_with('.') { "" } else { "." })
    }
}

impl<'t> Source<'t> {
    pub fn read(
        dialect: Dialect,
        text: &'t str,
        names: &PytestNames,
        memory: Option<&mut ParseMemory>,
    ) -> Result<Self, Limit> {
        Self::read_knowing(&[], dialect, text, names, memory)
    }

    /// For an excerpt, `imports` are those of the file that it was cut from.
    pub fn read_knowing(
        imports: &[Import],
        dialect: Dialect,
        text: &'t str,
        names: &PytestNames,
        memory: Option<&mut ParseMemory>,
    ) -> Result<Self, Limit> {
        let mut input = Input::new(dialect, text)?;
        let rivals = if dialect == Dialect::Cpp { cpp::hide_rival_heads(&mut input, text) } else { Vec::new() };
        let lowered = |tree: Tree| {
            let mut form = Form::new(text, dialect.language());
            let (_, candidates) = form.lower(&tree, dialect.grammar())?;
            let mut found = Found { imports: imports.to_vec(), ..Found::default() };
            found.collect(&form, dialect, &candidates, names);
            Ok(Self { form, found })
        };
        let mut source = lowered(input.parse(memory)?)?;
        if source.form.first_error().is_some() {
            source = source.mended(&input, names, lowered)?;
        }
        let Self { form, mut found } = source;
        match dialect {
            Dialect::Go if go::is_never_built(text) => found.tests.clear(),
            Dialect::Cpp => {
                cpp::declare_rivals(&mut found, &form, &rivals);
                cpp::drop_disabled(&mut found, text)
            }
            _ if form.language.is_script() && found.tests.is_empty() => {
                found.runner_names = javascript::Runners::new(&form).names(&found)
            }
            _ => {}
        }
        Ok(Self { form, found })
    }

    /// Makes the most of a file with syntax errors.
    fn mended(
        mut self,
        input: &Input<'_>,
        names: &PytestNames,
        lowered: impl Fn(Tree) -> Result<Self, Limit>,
    ) -> Result<Self, Limit> {
        // Half of all C++ has errors from its macros, and in many places.
        let is_cpp = input.dialect == Dialect::Cpp;
        let broken = if is_cpp { Vec::new() } else { isolate::broken_tests(&self.form, &self.found, input)? };
        let mut rest = input.clone();
        broken.iter().for_each(|(_, lines)| rest.hide(*lines));
        let rest = (!broken.is_empty()).then(|| rest.parse(None)).transpose()?;
        if let Some(sound) = rest.filter(|tree| !tree.root_node().has_error()) {
            self = lowered(sound)?;
            for (start, lines) in &broken {
                rescue::read_apart(&mut self.form, &mut self.found, input, names, start, *lines)?;
            }
            self.found.tests.sort_by_key(|test| test.name_span);
        } else {
            rescue::lost_tests(&mut self.form, &mut self.found, input, names)?;
        }
        if input.dialect == Dialect::Python {
            python::group_by_indentation(&self.form, &mut self.found, names);
        }
        Ok(self)
    }
}

impl Found {
    fn collect(&mut self, form: &Form<'_>, dialect: Dialect, candidates: &[Candidate<'_>], names: &PytestNames) {
        let mut matcher = Matcher::new(dialect.grammar(), form.text);
        // Imports first: they decide what a call to `test` is.
        let is_call = |candidate: &&Candidate<'_>| candidate.node.is_some_and(|node| form.node(node).is(Kind::Call));
        let ordered =
            candidates.iter().filter(|candidate| !is_call(candidate)).chain(candidates.iter().filter(is_call));
        let runners = javascript::Runners::new(form);
        let mut last_test = Span::default();
        for candidate in ordered {
            let node = candidate.node.map(|node| form.node(node));
            if node.is_some_and(|node| !may_declare(node, last_test)) {
                continue;
            }
            let before = self.tests.len();
            matcher.each_match(candidate.syntax, |captures| match node {
                _ if captures.package.is_some() => self.package = captures.package.map(str::to_owned),
                _ if captures.module.is_some() => self.imports.push(import(form.language, &captures)),
                Some(node) if self.tests.len() == before => self.declare(form, node, &captures, &runners, names),
                _ => {}
            });
            if let Some(test) = self.tests.get(before) {
                last_test = test.span;
            }
        }
    }

    fn declare<'f>(
        &mut self,
        form: &'f Form<'f>,
        node: Node<'f>,
        captures: &Captures<'_>,
        runners: &javascript::Runners<'f>,
        names: &PytestNames,
    ) {
        match (form.language, captures.suite_name, captures.test_name) {
            (Language::Python, ..) if node.ancestors().any(|outer| outer.is(Kind::Function)) => {}
            (_, Some(name), _) => {
                let bases = base_classes(node);
                let suite = Suite { bases, ..self.new_suite(name, node) };
                self.suites.push(if form.language == Language::Python {
                    python::describe(suite, node, names)
                } else {
                    suite
                });
            }
            (Language::Python, _, Some(name)) if !python::may_be_test(node, name, names) => {}
            (Language::Go, _, Some(name)) => go::declare(self, form, node, name, captures.test_suite),
            (_, _, Some(name)) => {
                self.add_function(node, Span::of_slice(form.text, name), name, self.suite_around(node.span()))
            }
            (Language::Cpp, ..) => cpp::declare(self, form, node, captures.test_arguments.unwrap_or_default()),
            _ => runners.declare(self, node),
        }
    }

    fn add_function(&mut self, function: Node<'_>, name_span: Span, name: &str, suite: Option<usize>) {
        let (id, span) = (function.id, function.decorated().span());
        self.tests.push(Declaration {
            name: name.to_owned(),
            name_span,
            suite,
            span,
            node: id,
            code: id,
            function: Some(id),
            borrowed: None,
        });
    }

    fn new_suite(&self, name: &str, node: Node<'_>) -> Suite {
        let parent = self.suite_around(node.span());
        Suite {
            name: name.to_owned(),
            span: node.span(),
            parent,
            container: container_of(node),
            node: Some(node.id),
            ..Suite::default()
        }
    }

    /// Suites nest by their ranges, so the order in which a query matches does not matter.
    pub fn suite_around(&self, span: Span) -> Option<usize> {
        let started = self.suites.partition_point(|suite| suite.span.start <= span.start);
        let mut outwards = std::iter::successors(started.checked_sub(1), |&suite| self.suites[suite].parent);
        outwards.find(|&suite| self.suites[suite].span.contains(span))
    }

    /// A suite that is only a name which its tests share, as in Go and C++.
    fn named_suite(&mut self, name: &str) -> usize {
        self.suites.iter().rposition(|suite| suite.name == name).unwrap_or_else(|| {
            self.suites.push(Suite { name: name.to_owned(), ..Suite::default() });
            self.suites.len() - 1
        })
    }

    pub fn import_of(&self, local: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.local == local)
    }
}

/// Keeps the query off the insides of tests, where it would cost more than the parse.
fn may_declare(node: Node<'_>, last_test: Span) -> bool {
    match node.kind() {
        Kind::Import => true,
        Kind::Declare => node.child(Role::Value).is_some_and(|value| value.text().starts_with("require")),
        Kind::Call if node.role() == Role::Callee => false,
        _ => !last_test.contains(node.span()),
    }
}

/// The block that a declaration stands in.
pub(crate) fn container_of(declaration: Node<'_>) -> u32 {
    let is_wrapper = |outer: &Node<'_>| matches!(outer.kind(), Kind::Decorated | Kind::Statement);
    declaration.ancestors().find(|outer| !is_wrapper(outer)).map_or(declaration.id, |block| block.id)
}

fn import(language: Language, captures: &Captures<'_>) -> Import {
    let module = captures.module.unwrap_or_default().trim_matches(['"', '\'', '`', '<', '>']);
    let own_name = match language {
        _ if captures.all => "",
        Language::Python => module,
        Language::Go => go::package_name(module),
        _ => "",
    };
    let local = captures.alias.or(captures.name).unwrap_or(own_name);
    Import {
        module: module.to_owned(),
        name: captures.name.map(str::to_owned),
        local: local.to_owned(),
        all: captures.all,
    }
}

pub(crate) fn base_classes(class: Node<'_>) -> Vec<Vec<String>> {
    let is_base =
        |child: &Node<'_>| matches!(child.role(), Role::Bases | Role::Value | Role::None) && !child.is(Kind::Decorator);
    let listed = class.children().filter(is_base).flat_map(|base| match base.kind() {
        Kind::Arguments => base.children().collect(),
        _ => vec![base],
    });
    // `Base[T]` derives from `Base`.
    let named = listed.filter_map(|base| if base.is(Kind::Index) { base.first() } else { Some(base) });
    let paths = named.map(|base| Chain::of(base).names().map(str::to_owned).collect::<Vec<_>>());
    paths.filter(|path| !path.is_empty()).collect()
}

#[cfg(test)]
mod tests;
