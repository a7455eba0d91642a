use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};

type Names = FxHashSet<String>;

/// What an assertion asks of its operands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Demand {
    Truthy,
    Falsy,
    Equal,
    /// The very same object.
    Same,
    Differs,
    AtLeast,
    AtMost,
    Above,
    Below,
    Null,
    NotNull,
    NotNegative,
    /// Some other relation that depends on its two operands alone, such as containment.
    Relates,
    Instance,
    Raises,
    /// Fails whenever it is reached.
    Fail,
    /// Passes whenever it is reached.
    Succeed,
    /// Takes a value and a matcher, whose name gives the real demand.
    Matches,
    /// Checks the calls that a mock received.
    Verifies,
    Other,
}

/// `queries/<language>/vocabulary.yaml`: the names by which a language's test libraries do things.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Vocabulary {
    /// Modules whose assertions are all listed here or named like one, so that nothing else in them gets the doubt.
    pub frameworks: Vec<String>,
    /// How the files start that test an assertion library itself, where constants and stubs are the subject.
    pub own_tests: Vec<String>,

    /// JavaScript's functions that declare a test or a suite, and what may be chained to them.
    pub tests: Names,
    pub suites: Names,
    pub test_modifiers: Names,
    pub skips: Names,
    pub conditional_skips: Names,
    pub focuses: Names,
    /// Wildcards, and assertions that allow a tolerance or look at only part of a value.
    pub loose: Names,
    /// Functions, annotations and calls that run after each test.
    pub teardowns: Names,

    /// Names for the test's own object, and whether a bare call may be one of its methods.
    pub selves: Names,
    pub implicit_self: bool,
    /// Names and parameter types through which a test is failed.
    pub contexts: Names,
    pub context_types: Vec<String>,
    /// A local can change without being assigned to.
    pub values_have_addresses: bool,

    /// Assertions and matchers. One that starts with `assert` or `EXPECT_` counts wherever it stands.
    #[serde(deserialize_with = "by_name")]
    pub demands: FxHashMap<String, Demand>,
    /// Other entries of `demands` that count wherever they stand.
    pub anywhere: Names,
    /// Receivers on which every entry of `demands` counts.
    pub qualifiers: Names,
    /// Receivers on which every call counts, unless it is `inert`.
    pub namespaces: Names,
    /// Methods that fail the test when they stand as a statement, unless the receiver is one of `not_reporters`.
    pub failure_reports: Names,
    pub not_reporters: Names,
    /// Imports whose assertions take their message first.
    pub message_first: Vec<String>,
    /// Options of a decorator or annotation that name an exception the test must raise.
    pub expecting_options: Names,
    /// Calls that turn warnings into failures when given "error".
    pub strict_warnings: Names,
    /// How the names of queries start that throw when nothing is found.
    pub throwing_queries: Vec<String>,

    /// Calls that take a value, and check nothing until a matcher follows.
    pub openers: Names,
    pub opener_variants: Names,
    /// Calls that take a mock, and check nothing until one of its methods follows.
    pub mock_openers: Names,
    /// Links before the matcher: `modifiers` leave the value as it is, and `projections` change it.
    pub modifiers: Names,
    pub projections: Names,
    /// Matchers that check without being called.
    pub properties: Names,
    /// Links that make an assertion return a promise, everywhere or with one of `browser_modules`.
    pub awaited: Names,
    pub awaited_in_browser: Names,
    pub browser_modules: Vec<String>,
    /// Types that gather failures, and the methods that report them.
    pub soft: Names,
    pub soft_collectors: Names,

    /// Mock assertions that do not exist, although a mock accepts them.
    pub made_up: Names,
    /// Calls whose only use is their answer.
    pub predicates: Names,
    pub equalities: Names,
    pub lengths: Names,
    pub loggers: Names,
    /// Calls that assert nothing, whatever their name or receiver suggests.
    pub inert: Names,

    /// Which handlers catch a failed assertion: all of them, or those of these types.
    pub untyped_catch: bool,
    pub catch_all: Names,
    pub catches: Names,
    /// Receivers whose failures only `catch_all` catches.
    pub outside_catches: Names,
    pub suppressors: Names,

    /// Calls that make a mock, that replace a real member with one, and that name the call to stub.
    pub mocks: Names,
    pub patchers: Names,
    pub stubbers: Names,
    /// Links and keywords that give a stub its value.
    pub stub_values: Names,
}

impl Vocabulary {
    pub fn demand(&self, name: &str) -> Option<Demand> {
        self.demands.get(name).copied()
    }

    pub fn is_framework(&self, module: &str) -> bool {
        is_within(module, &self.frameworks)
    }
}

/// Whether `module` is one of `parents` or lies under one.
pub(crate) fn is_within(module: &str, parents: &[String]) -> bool {
    let module_under = |parent: &String| module.strip_prefix(parent.as_str());
    parents.iter().filter_map(module_under).any(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
}

fn by_name<'de, D: Deserializer<'de>>(input: D) -> Result<FxHashMap<String, Demand>, D::Error> {
    let table = FxHashMap::<Demand, Vec<String>>::deserialize(input)?;
    Ok(table.into_iter().flat_map(|(demand, names)| names.into_iter().map(move |name| (name, demand))).collect())
}
