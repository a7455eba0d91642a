//! What decides the names that a runner gives to a test's cases, beyond the name that it is declared with.

use std::sync::LazyLock;

use regex::Regex;

use serde::{Deserialize, Serialize};

use crate::Language;
use crate::discover::{Source, title_text};
use crate::form::{Chain, Kind, Node, Role};

/// How far a testify suite is followed through constructors and embedded suites.
const MAX_SUITE_HOPS: usize = 4;

/// In step with the outline's tests and suites.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Namings {
    pub tests: Vec<Naming>,
    pub suites: Vec<Naming>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Naming {
    /// It may run many times: it has an `.each`, a Python decorator, or a parameterized annotation or macro.
    pub has_cases: bool,
    /// Its name is only the code that gives the title, as in `describe(Cart.name, ...)`.
    pub is_computed: bool,
    /// It stands in a named JavaScript function, and so in whichever suites call that.
    pub is_shared: bool,
    /// A JavaScript condition decides whether it is declared at all.
    pub is_conditional: bool,
    /// Its `@DisplayName`, or the prefixes that a type-parameterized GoogleTest suite is instantiated with.
    pub aliases: Vec<String>,
    /// The pattern that JUnit names each case by, such as `[{index}] {arguments}`.
    pub case_pattern: Option<String>,
    /// For a Go test that runs a testify suite: the names that it mentions, then those that these mention, and so on.
    pub suite_leads: Vec<Vec<String>>,
}

impl Namings {
    pub(crate) fn of(source: &Source<'_>) -> Self {
        let Source { form, found } = source;
        let naming = |node: Node<'_>, name: &str, suite: Option<usize>| match form.language {
            Language::Python => Naming { has_cases: node.decorators().next().is_some(), ..Naming::default() },
            Language::TypeScript | Language::JavaScript => {
                script(node, name, suite.and_then(|suite| found.suites[suite].node))
            }
            Language::Java => java(node),
            Language::Go => Naming { suite_leads: suite_leads(source, node), ..Naming::default() },
            Language::Cpp => {
                let is_parameterized =
                    |keyword: Node<'_>| keyword.text().ends_with("_P") || keyword.text().starts_with("TYPED_");
                Naming { has_cases: node.child(Role::Name).is_some_and(is_parameterized), ..Naming::default() }
            }
        };
        let instantiations = if form.language == Language::Cpp { typed_instantiations(form.text) } else { Vec::new() };
        let suites = found.suites.iter().map(|suite| match suite.node {
            Some(node) => naming(form.node(node), &suite.name, suite.parent),
            None => {
                let own = instantiations.iter().filter(|[_, name]| *name == suite.name);
                Naming { aliases: own.map(|[prefix, _]| (*prefix).to_owned()).collect(), ..Naming::default() }
            }
        });
        let tests = found.tests.iter().map(|test| naming(form.node(test.node), &test.name, test.suite));
        Self { tests: tests.collect(), suites: suites.collect() }
    }
}

fn script(call: Node<'_>, name: &str, suite: Option<u32>) -> Naming {
    let mut around = call.ancestors().take_while(|outer| Some(outer.id) != suite);
    Naming {
        has_cases: Chain::of(call).names().any(|link| matches!(link, "each" | "for")),
        is_computed: call.arguments().first().is_some_and(|title| title.text() == name),
        is_shared: around.any(|outer| outer.is(Kind::Function) && outer.declared_name().is_some()),
        is_conditional: call.ancestors().any(|outer| matches!(outer.kind(), Kind::If | Kind::Case | Kind::Binary)),
        ..Naming::default()
    }
}

fn java(declaration: Node<'_>) -> Naming {
    let mut naming = Naming::default();
    for annotation in declaration.decorators() {
        let text = |key: &str| {
            let value = annotation.arguments().into_iter().find_map(|argument| match argument.entry() {
                Some((given, value)) => (given == key).then_some(value),
                None => (key == "value").then_some(argument),
            })?;
            let text = title_text(value);
            Some(if text == value.text() { format!("${{{text}}}") } else { text })
        };
        let default_pattern = match Chain::of(annotation).last_name() {
            "DisplayName" => {
                naming.aliases.extend(text("value"));
                continue;
            }
            "ParameterizedTest" => "[{index}] {arguments}",
            "RepeatedTest" => "repetition {currentRepetition} of {totalRepetitions}",
            "TestFactory" | "TestTemplate" => "{anything}",
            _ => continue,
        };
        naming.has_cases = true;
        naming.case_pattern = Some(text("name").unwrap_or_else(|| default_pattern.to_owned()));
    }
    naming
}

fn suite_leads<'f>(source: &'f Source<'f>, test: Node<'f>) -> Vec<Vec<String>> {
    let Some(testify) = source.found.imports.iter().find(|import| import.module.ends_with("testify/suite")) else {
        return Vec::new();
    };
    let runs_suite =
        |node: Node<'_>| node.is(Kind::Call) && Chain::of(node).names().eq([testify.local.as_str(), "Run"]);
    if test.child(Role::Receiver).is_some() || !test.subtree().any(runs_suite) {
        return Vec::new();
    }
    let top_level = || source.form.root().subtree_until(|node| node.is(Kind::Function));
    let mentions = |nodes: &mut dyn Iterator<Item = Node<'f>>| {
        // The type in `new(CartSuite)` is a leaf of no particular kind.
        let named = nodes.flat_map(Node::subtree).filter(|node| node.first().is_none() && !node.is(Kind::Text));
        let words = named.flat_map(|node| node.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
        let mut words: Vec<String> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
        words.sort_unstable();
        words.dedup();
        words
    };
    let further = |names: &Vec<String>| {
        let is_mentioned = |node: &Node<'f>| {
            matches!(node.kind(), Kind::Function | Kind::Class)
                && node.child(Role::Receiver).is_none()
                && node.child(Role::Name).is_some_and(|name| names.iter().any(|mentioned| mentioned == name.text()))
        };
        Some(mentions(&mut top_level().filter(is_mentioned))).filter(|further| further != names)
    };
    std::iter::successors(Some(mentions(&mut std::iter::once(test))), further).take(MAX_SUITE_HOPS).collect()
}

/// Each prefix with its suite.
fn typed_instantiations(text: &str) -> Vec<[&str; 2]> {
    static MACRO: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)INSTANTIATE_TYPED_TEST_(?:SUITE|CASE)_P\s*\(\s*(\w+)\s*,\s*(\w+)").expect("a valid pattern")
    });
    MACRO.captures_iter(text).map(|found| found.extract().1).collect()
}
