use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Deserializer};

pub(crate) type Names = FxHashSet<String>;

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
    /// What declares a table of tests, and what runs a subtest.
    pub tables: Names,
    pub subtests: Names,
    /// Decorators that make a fixture and that ask for one, and the option that applies one to every test.
    pub fixtures: Names,
    pub fixture_requests: Names,
    pub autouse_options: Names,
    /// Methods that run when an object is made or used up.
    pub lifecycle: Vec<String>,
    /// Decorators and errors that leave a method to subclasses.
    pub abstract_marks: Names,

    /// Names for the test's own object, and whether a bare call may be one of its methods.
    pub selves: Names,
    pub implicit_self: bool,
    /// Names and parameter types through which a test is failed.
    pub contexts: Names,
    pub context_types: Vec<String>,
    /// Members that hold the context, and its name when a test takes it apart.
    pub context_members: Names,
    pub usual_context: Option<String>,
    /// Callbacks that end a test.
    pub done_callbacks: Names,
    /// A local can change without being assigned to.
    pub values_have_addresses: bool,
    /// `==` on objects asks whether they are the same one.
    pub operators_compare_identity: bool,
    /// Types that run none of the project's code, and types whose variables start as null.
    pub plain_types: Names,
    pub null_until_set: Names,
    /// Calls that give a new object, and calls and types that give an empty collection when given nothing.
    pub allocators: Names,
    pub collections: Names,
    /// Functions that only look at their arguments, that are never negative, and that count up to a number.
    pub pure_functions: Names,
    pub magnitudes: Names,
    pub ranges: Names,
    /// The language's own methods of a string.
    pub text_methods: Names,
    /// Functions that test a value's class, and the classes that every value has.
    pub instance_checks: Names,
    pub root_classes: Names,
    /// Functions that assert nothing even when handed the context, and those that can reach any local.
    pub builtins: Names,
    pub reflectors: Names,
    /// Methods that run their callback at once, and functions that run it whatever the code under test does.
    pub iterators: Names,
    pub sure_callbacks: Names,
    /// Classes of promise, and their methods for success and for failure.
    pub promises: Names,
    pub promise_steps: Names,
    pub promise_catches: Names,
    /// Functions that wait for promises and drop their failures.
    pub promise_sinks: Names,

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
    /// Failure reports that, in an assertion library, check that there is an error.
    pub error_checks: Names,
    /// Failures that count on no receiver but a library, and those of them that are a plain throw.
    pub bare_failures: Names,
    pub panics: Names,
    /// Assertions on how many others run.
    pub counters: Names,
    /// Matchers and values that accept anything.
    pub wildcards: Names,
    /// Calls that stand for roughly their argument.
    pub tolerances: Names,
    /// Assertions that their code does not throw.
    pub forbid_throws: Names,
    /// An instance assertion takes the class before the value.
    pub class_first: bool,
    /// Assertions of an exception that take a pattern before the code.
    pub raises_with_pattern: Names,
    /// Last words of the matchers that take no arguments.
    pub argumentless_endings: Names,
    /// A comment that makes the compiler expect an error.
    pub expecting_comment: Option<String>,
    /// Imports whose assertions take their message first, and last.
    pub message_first: Vec<String>,
    pub message_last: Vec<String>,
    /// Options of a decorator or annotation that name an exception the test must raise.
    pub expecting_options: Names,
    /// Calls that turn warnings into failures when given "error".
    pub strict_warnings: Names,
    /// How the names of queries start that throw when nothing is found.
    pub throwing_queries: Vec<String>,
    /// How they end. A common ending counts only on one of `query_roots`, or with a test library imported.
    pub query_targets: Names,
    pub common_query_targets: Names,
    pub query_roots: Names,
    /// Calls that fail on a bad status, and calls that do when the given option is on.
    pub status_checks: Names,
    pub status_options: FxHashMap<String, String>,
    /// Calls that fail by timing out. A bare one counts unless it is given code to run, other than one of `signals`.
    pub waits: Names,
    pub bare_waits: Names,
    pub signals: Names,
    /// Calls that a test waits for only to set up or tidy up.
    pub housekeeping: Names,

    /// Calls that take a value, and check nothing until a matcher follows.
    pub openers: Names,
    pub opener_variants: Names,
    /// Variants that record a failure and go on.
    pub soft_variants: Names,
    /// Openers that follow their value.
    pub suffix_openers: Names,
    /// Links that turn a matcher round.
    pub negations: Names,
    /// Methods of every object, which check nothing after an opener.
    pub not_matchers: Names,
    /// Calls that take a mock, and check nothing until one of its methods follows.
    pub mock_openers: Names,
    /// The libraries in which that is so.
    pub mock_opener_modules: Vec<String>,
    /// Links before the matcher: `modifiers` leave the value as it is, and `projections` change it.
    pub modifiers: Names,
    pub projections: Names,
    /// Matchers that check without being called.
    pub properties: Names,
    /// Links that make an assertion return a promise, everywhere or with one of `browser_modules`.
    pub awaited: Names,
    pub awaited_in_browser: Names,
    pub browser_modules: Vec<String>,
    /// Links after which there is no promise left to await.
    pub never_awaited: Names,
    /// Methods of the test's context that end it, as `done` does.
    pub context_endings: Names,
    /// Imports of frameworks whose tests are not read.
    pub unread_frameworks: Vec<String>,
    /// The names of a browser's page.
    pub pages: Names,
    /// Imports whose `getBy` queries throw, unlike a browser's.
    pub query_modules: Vec<String>,
    /// Assertions that the compiler checks, wherever they stand.
    pub type_checks: Names,
    /// What the name of a file has if its tests are only compiled.
    pub type_test_files: Vec<String>,
    /// Modules and classes of the standard library, which are never the code under test.
    pub utilities: Names,
    /// A browser's calls that give a locator or a promise, and those that narrow a locator.
    pub unasked_in_browser: Names,
    pub locator_steps: Names,
    /// Types that gather failures, and the methods that report them.
    pub soft: Names,
    pub soft_collectors: Names,

    /// Mock assertions that do not exist, although a mock accepts them.
    pub made_up: Names,
    /// Calls whose only use is their answer.
    pub predicates: Names,
    pub equalities: Names,
    /// Methods that compare their receiver with their argument.
    pub equality_methods: Names,
    pub lengths: Names,
    /// Lengths only of one of `collections`.
    pub collection_lengths: Names,
    /// Lengths only of a browser's locator.
    pub browser_lengths: Names,
    pub loggers: Names,
    /// Loggers whose `assert` only prints.
    pub consoles: Names,
    /// Other calls with which a handler does not fail the test.
    pub harmless: Names,
    /// Calls that assert nothing, whatever their name or receiver suggests.
    pub inert: Names,

    /// Which handlers catch a failed assertion: all of them, or those of these types.
    pub untyped_catch: bool,
    pub catch_all: Names,
    pub catches: Names,
    /// Types that catch whatever the test itself throws, and types that only pass an error on.
    pub catch_errors: Names,
    pub rethrow_wrappers: Names,
    /// The language's own errors.
    pub builtin_errors: Names,
    /// Failures that are reported without a throw.
    pub never_throw: Names,
    /// Receivers whose failures only `catch_all` catches.
    pub outside_catches: Names,
    pub suppressors: Names,

    /// Calls that make a mock, that replace a real member with one, and that name the call to stub.
    pub mocks: Names,
    pub patchers: Names,
    pub stubbers: Names,
    /// What a patcher may be a member of, unlike an HTTP client's `patch`.
    pub patcher_owners: Names,
    /// Objects whose members can be reached by their bare names.
    pub globals: Names,
    /// Links and keywords that give a stub its value.
    pub stub_values: Names,
    /// Those of them that take a function, links that narrow a stub, and calls that only change a mock's type.
    pub stub_implementations: Names,
    pub stub_conditions: Names,
    pub mock_casts: Names,
    /// Options that put real code behind a mock.
    pub real_code_options: Names,
    /// Links and keywords that make a stub throw, and the errors with which that fails the test.
    pub stub_effects: Names,
    pub failure_types: Names,
    /// Mocks that fail on any call that was not expected.
    pub strict_mocks: Names,
    /// First words of methods that only read an answer, and library calls that only build a value or a matcher.
    pub accessors: Names,
    pub plain_calls: Names,
}

impl Vocabulary {
    pub fn demand(&self, name: &str) -> Option<Demand> {
        self.demands.get(name).copied()
    }

    pub fn is_library_name(&self, name: &str) -> bool {
        self.demands.contains_key(name) || self.openers.contains(name) || self.mock_openers.contains(name)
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
