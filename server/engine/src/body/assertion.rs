//! Recognises the assertions of every library from the vocabulary, and gives them one shape.

use smallvec::smallvec;

use super::Scope;
use crate::Language;
use crate::form::{Chain, Kind, Link, Node, Nodes, Role};
use crate::language::Demand;
use crate::words::{is_any_of, nearest, words};

#[derive(Clone)]
pub(crate) struct Assertion<'f> {
    pub node: Node<'f>,
    /// The function, matcher or keyword that checks.
    pub name: &'f str,
    pub demand: Demand,
    pub negated: bool,
    /// The values that `demand` is about. For a mock's own assertion, the mock.
    pub operands: Nodes<'f>,
    /// The name that the assertion is called on, such as `softly` or `pytest`.
    pub receiver: Option<&'f str>,
    /// It is a plain failure, and `operands` holds the condition that leads to it.
    pub guarded: bool,
    /// It returns a promise.
    pub is_async: bool,
    pub gap: Option<Gap<'f>>,
}

/// How an assertion is unfinished.
#[derive(Clone, Copy)]
pub(crate) enum Gap<'f> {
    NoMatcher,
    NotCalled,
    /// It expects an exception, but is given no code to raise one.
    NothingToRun,
    /// A mock accepts any name, so this one checks nothing. `meant` is the real assertion that it resembles.
    MadeUp {
        link: Link<'f>,
        meant: Option<&'static str>,
    },
}

impl<'f> Assertion<'f> {
    fn new(node: Node<'f>, name: &'f str, demand: Demand, operands: Nodes<'f>) -> Self {
        Self {
            node,
            name,
            demand,
            negated: false,
            operands,
            receiver: None,
            guarded: false,
            is_async: false,
            gap: None,
        }
    }

    /// An assertion that the language has as syntax.
    pub fn in_statement(scope: &Scope<'f>, node: Node<'f>) -> Option<Self> {
        let other = |name| Some(Self::new(node, name, Demand::Other, Nodes::new()));
        match node.kind() {
            // `assert mock.called_once()` is reported for the call inside.
            Kind::Assert if node.first().is_some_and(|claim| made_up(scope, &Chain::of(claim)).is_some()) => None,
            Kind::Assert => {
                Some(Self::new(node, "assert", Demand::Truthy, node.first().into_iter().collect()).or_fail())
            }
            Kind::Throw if !is_rethrow(node) && !crate::marks::raises_skip(scope, node) => {
                Some(Self::new(node, "throw", Demand::Fail, Nodes::new()).with_guard(scope))
            }
            Kind::TypeCheck => other("type check"),
            Kind::TypeAlias if words(node.text()).any(|word| is_any_of(word, &["expect", "assert"])) => {
                other("type check")
            }
            Kind::Decorator | Kind::Pair => {
                let (key, value) = node.entry()?;
                let expects = scope.vocabulary.expecting_options.contains(key)
                    && node.ancestors().take(3).any(|outer| outer.is(Kind::Decorator));
                expects.then(|| Self::new(node, key, Demand::Raises, smallvec![value]))
            }
            Kind::Function if Some(node) == scope.function && scope.language() == Language::TypeScript => {
                let comments = scope.file.form.comments_in(node.span());
                comments
                    .iter()
                    .any(|comment| scope.file.form.text[comment.range()].contains("@ts-expect-error"))
                    .then(|| other("type check"))?
            }
            _ => None,
        }
    }

    pub fn in_chain(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Self> {
        let mut names: smallvec::SmallVec<[&str; 8]> = chain.names().collect();
        let import = chain.root().and_then(|root| scope.file.found.import_of(root));
        // The root under its library's own name, and the library where that is a namespace: `assert` for `node:assert`.
        let mut library = None;
        if let Some(import) = import {
            let mut parts = import.module.rsplit(['/', '.', ':']);
            library = parts.find(|part| {
                scope.vocabulary.namespaces.contains(*part) || scope.vocabulary.qualifiers.contains(*part)
            });
            match import.name.as_deref() {
                Some(name) if name != "default" => names[0] = name,
                _ => names[0] = library.take().unwrap_or(names[0]),
            }
        }
        let reader = Reader { scope, chain, names: &names, library };
        let mut assertion = reader
            .fluent()
            .or_else(|| reader.direct())
            .or_else(|| made_up(scope, chain))
            .or_else(|| reader.by_behaviour())?;
        assertion.receiver = library.or(names.first().copied().filter(|_| names.len() > 1));
        assertion.is_async = reader.returns_promise();
        Some(assertion.or_fail().with_guard(scope))
    }

    /// `assert False` and `assertTrue(false)` are ways to write `fail()`.
    fn or_fail(self) -> Self {
        let never = |operand: &Node<'f>| operand.is(Kind::False) || operand.text() == "0";
        let always_fails = self.demand == Demand::Truthy && !self.negated && self.operands.first().is_some_and(never);
        if always_fails { Self { demand: Demand::Fail, operands: Nodes::new(), ..self } } else { self }
    }

    /// `if a != b { fail() }` asserts that `a != b` is false.
    fn with_guard(self, scope: &Scope<'f>) -> Self {
        if self.demand != Demand::Fail {
            return self;
        }
        let is_wrapper =
            |node: Node<'f>| matches!(node.kind(), Kind::Statement | Kind::Block | Kind::Binary | Kind::Return);
        let Some((branch, choice)) = self.node.path_to(scope.root).find(|(_, outer)| !is_wrapper(*outer)) else {
            return self;
        };
        match choice.child(Role::Condition).filter(|_| choice.is(Kind::If) && branch.role() == Role::Then) {
            Some(condition) => Self { demand: Demand::Falsy, operands: smallvec![condition], guarded: true, ..self },
            None => self,
        }
    }

    /// Whether the outcome depends on the operands alone.
    pub fn is_about_operands(&self) -> bool {
        let needed = match self.demand {
            Demand::Truthy | Demand::Falsy | Demand::Null | Demand::NotNull | Demand::NotNegative => 1,
            Demand::Raises | Demand::Fail | Demand::Succeed | Demand::Matches | Demand::Verifies | Demand::Other => {
                return false;
            }
            _ => 2,
        };
        self.operands.len() >= needed
    }

    /// A `raise` or `throw` of something that is not an assertion error. In a helper, that may be mere validation.
    pub fn is_plain_throw(&self) -> bool {
        let is_assertion_error = || {
            let thrown = self.node.first().map(Chain::of);
            thrown.is_some_and(|thrown| {
                thrown
                    .names()
                    .flat_map(words)
                    .any(|word| is_any_of(word, &["assert", "assertion", "fail", "failure", "failed"]))
            })
        };
        self.name == "panic" || (self.node.is(Kind::Throw) && !is_assertion_error())
    }
}

/// That the code under test may raise is no assertion, and neither is passing its exception on.
fn is_rethrow(throw: Node<'_>) -> bool {
    let handler = throw
        .ancestors()
        .take_while(|outer| !matches!(outer.kind(), Kind::If | Kind::Function))
        .find(|outer| outer.is(Kind::Catch));
    let is_wrapped = |thrown: Node<'_>| thrown.is(Kind::New) && thrown.text().contains("RuntimeException");
    handler.is_some()
        && throw.first().is_none_or(|thrown| {
            (thrown.is(Kind::Name) && !thrown.text().starts_with(char::is_uppercase)) || is_wrapped(thrown)
        })
}

/// `mock.called_once_with(1)`, or a slip in the name of a real mock assertion.
fn made_up<'f>(scope: &Scope<'f>, chain: &Chain<'f>) -> Option<Assertion<'f>> {
    let vocabulary = scope.vocabulary;
    let link = *chain.links.last().filter(|_| chain.links.len() > 1 && !vocabulary.made_up.is_empty())?;
    let is_listed = vocabulary.made_up.contains(link.name);
    let on_self = chain.links.len() == 2 && scope.is_self(chain.links[0].name);
    if on_self
        || !(is_listed || link.name.starts_with('a') && link.name.len() > "assert_call".len())
        || vocabulary.demands.contains_key(link.name)
    {
        return None;
    }
    let real =
        vocabulary.demands.iter().filter(|(_, demand)| **demand == Demand::Verifies).map(|(name, _)| name.as_str());
    let spelt = heck::ToSnakeCase::to_snake_case(link.name);
    let wanted = if is_listed && !spelt.starts_with("assert") { format!("assert_{spelt}") } else { spelt };
    let meant = nearest(&wanted, real, 2).first().copied();
    let is_used_as_check = chain.node.is_dropped() || chain.node.parent_is(Kind::Assert);
    // An attribute such as `called_with` may be a hand-written spy's own.
    let is_own_attribute = link.call.is_none()
        && !link.name.starts_with("assert")
        && scope.file.form.text.contains(&format!(".{} =", link.name));
    (is_used_as_check && !is_own_attribute && (is_listed || meant.is_some())).then(|| Assertion {
        gap: Some(Gap::MadeUp { link, meant }),
        ..Assertion::new(chain.node, link.name, Demand::Verifies, Nodes::new())
    })
}

struct Reader<'r, 'f> {
    scope: &'r Scope<'f>,
    chain: &'r Chain<'f>,
    /// The links' names, with an imported root under its original one.
    names: &'r [&'f str],
    /// The namespace that the root was imported from.
    library: Option<&'f str>,
}

impl<'f> Reader<'_, 'f> {
    /// `expect(a).toBe(b)`, `assertThat(a).isTrue()`, `a.should.equal(b)`, `verify(mock).save()`.
    fn fluent(&self) -> Option<Assertion<'f>> {
        let (vocabulary, links) = (self.scope.vocabulary, &self.chain.links);
        let is_opener = |name: &&str| vocabulary.openers.contains(*name) || vocabulary.mock_openers.contains(*name);
        let opener = self.names.iter().position(is_opener).filter(|at| !self.is_hidden(*at))?;
        let is_variant = links.get(opener + 1).is_some_and(|next| vocabulary.opener_variants.contains(next.name));
        let taker = opener + usize::from(is_variant && links[opener].call.is_none());
        let is_qualified = opener > 0 || self.chain.base.is_some();
        let subject = match links[taker].call {
            None if self.names[opener] == "should" && is_qualified && opener + 1 < links.len() => {
                opener.checked_sub(1).map(|before| links[before].call.unwrap_or(links[before].node)).or(self.chain.base)
            }
            None => return None,
            Some(_) if is_qualified && !self.may_qualify(opener) => return None,
            Some(_)
                if vocabulary.demand(self.names[opener]) == Some(Demand::Matches)
                    && links[taker].arguments().len() > 1 =>
            {
                return None;
            }
            Some(_)
                if links[taker].arguments().is_empty()
                    && taker + 1 == links.len()
                    && self.names[opener] == "should" =>
            {
                return None;
            }
            Some(_) => links[taker].arguments().first().copied(),
        };

        let rest = &links[taker + 1..];
        let mut assertion =
            Assertion::new(self.chain.node, self.names[opener], Demand::Other, subject.into_iter().collect());
        if vocabulary.mock_openers.contains(self.names[opener]) {
            // Only Mockito's `verify` needs a method after it.
            let is_mockito =
                self.scope.file.found.imports.iter().any(|import| import.module.starts_with("org.mockito"));
            let gap = (rest.is_empty() && self.chain.node.is_dropped()).then_some(Gap::NoMatcher);
            return (gap.is_none() || is_mockito).then_some(Assertion { demand: Demand::Verifies, gap, ..assertion });
        }
        let is_projection = |link: &Link<'f>| {
            vocabulary.projections.contains(link.name)
                && (link.call.is_none() || self.scope.language() == Language::Java)
        };
        let is_matcher =
            |link: &&Link<'f>| link.name != "not" && !vocabulary.modifiers.contains(link.name) && !is_projection(link);
        let mut matchers = rest.iter().filter(is_matcher);
        let Some(matcher) = matchers.next() else {
            return Some(Assertion { gap: self.is_abandoned().then_some(Gap::NoMatcher), ..assertion });
        };
        assertion.name = matcher.name;
        assertion.negated = rest.iter().filter(|link| link.name == "not").count() % 2 == 1;
        let demand = vocabulary.demand(matcher.name);
        if matchers.next().is_some() {
            return Some(assertion);
        }
        if matcher.call.is_none() && !vocabulary.properties.contains(matcher.name) {
            let needs_call = demand.is_some() || words(matcher.name).next() == Some("to");
            return Some(Assertion { gap: (needs_call && self.is_abandoned()).then_some(Gap::NotCalled), ..assertion });
        }
        let is_plain = taker == opener || links[taker].name == "soft";
        if is_plain && (!rest.iter().any(is_projection) || demand == Some(Demand::Raises)) {
            assertion.demand = demand.unwrap_or(Demand::Other);
        }
        assertion.operands.extend(matcher.arguments());
        if assertion.demand == Demand::Raises {
            assertion.operands = matcher.arguments();
        }
        Some(assertion)
    }

    /// Whether what stands before an opener is a library or a soft-assertion object. Before supertest's
    /// `.expect(200)`, which is complete as it is, stands a request.
    fn may_qualify(&self, opener: usize) -> bool {
        let before = &self.chain.links[..opener];
        let is_library = |link: &Link<'f>| {
            self.scope.vocabulary.qualifiers.contains(link.name)
                || self.scope.is_context(link.name)
                || link.name.starts_with(char::is_uppercase)
        };
        before.iter().all(|link| link.call.is_none())
            && (self.names[opener].starts_with("assert") || before.last().is_some_and(is_library))
    }

    /// Whether the chain ends here: nothing keeps it to add a matcher later.
    fn is_abandoned(&self) -> bool {
        let is_whole_test = self.chain.node.role() == Role::Body
            && self.chain.node.parent() == self.scope.function
            && self.scope.is_test;
        self.chain.node.is_dropped() || is_whole_test
    }

    /// A function of this file hides the library's one of that name, except within itself.
    fn is_hidden(&self, at: usize) -> bool {
        let is_own_call = at == 0 || (at == 1 && self.scope.is_self(self.names[0]));
        let is_overload = self.scope.vocabulary.implicit_self
            && self.scope.vocabulary.demand(self.names[at]).is_some_and(|demand| demand != Demand::Matches);
        is_own_call
            && !is_overload
            && self.scope.file.shadowing.contains(self.names[at])
            && self.scope.name != self.names[at]
    }

    /// `assertEqual(a, b)`, `assert.ok(a)`, `t.Errorf(...)`, `EXPECT_EQ(a, b)`.
    fn direct(&self) -> Option<Assertion<'f>> {
        let vocabulary = self.scope.vocabulary;
        let (at, demand) = (0..self.names.len()).find_map(|at| Some((at, self.demand_at(at)?)))?;
        let link = self.chain.links[at];
        let mut assertion = Assertion::new(self.chain.node, self.names[at], demand, self.operands(link, demand));
        if link.call.is_none() {
            let is_claimed = self.chain.node.is_dropped();
            return (is_claimed && at + 1 == self.names.len())
                .then_some(Assertion { gap: Some(Gap::NotCalled), ..assertion });
        }
        match demand {
            Demand::Matches => {
                let matcher = assertion.operands.get(1).map(|matcher| Chain::of(*matcher));
                let matcher = matcher.as_ref().and_then(|matcher| matcher.links.last());
                let inner = matcher.map(|matcher| matcher.arguments()).unwrap_or_default();
                // `is(notNullValue())` and other nested matchers are left unread.
                let is_simple = !inner.iter().any(|argument| argument.is(Kind::Call));
                assertion.demand = matcher
                    .filter(|_| is_simple)
                    .and_then(|matcher| vocabulary.demand(matcher.name))
                    .unwrap_or(Demand::Other);
                assertion.operands.truncate(1);
                assertion.operands.extend(inner);
            }
            Demand::Verifies if at > 0 => assertion.operands.insert(0, self.chain.links[at - 1].node),
            // What follows the mock in `EXPECT_CALL` is its method.
            Demand::Verifies if vocabulary.stubbers.contains(link.name) => assertion.operands.truncate(1),
            Demand::Raises if self.scope.language() == Language::Python => {
                let wants_pattern = words(link.name).any(|word| is_any_of(word, &["regex", "regexp", "message"]));
                let has_no_code = link.arguments().len() <= 1 + usize::from(wants_pattern)
                    && !link.arguments().iter().any(|given| given.text().starts_with('*'));
                assertion.gap = (has_no_code && self.chain.node.is_dropped() && at + 1 == self.names.len())
                    .then_some(Gap::NothingToRun);
            }
            _ => {}
        }
        Some(assertion)
    }

    fn demand_at(&self, at: usize) -> Option<Demand> {
        let (scope, vocabulary) = (self.scope, self.scope.vocabulary);
        let (name, link) = (self.names[at], self.chain.links[at]);
        let receiver = at.checked_sub(1).map(|before| self.names[before]).or(self.library);
        let known = vocabulary.demand(name);
        if link.call.is_some() && !scope.file.team_assertions.is_empty() {
            let dotted = (0..=at).map(|from| self.names[from..=at].join("."));
            if dotted.chain([link.name.to_owned()]).any(|name| scope.file.team_assertions.is_match(name)) {
                return Some(Demand::Other);
            }
        }
        let in_namespace =
            receiver.is_some_and(|receiver| vocabulary.namespaces.contains(receiver) || self.is_asserter(receiver));
        if in_namespace
            && link.call.is_some()
            && self.names.first() != Some(&"console")
            && !vocabulary.inert.contains(name)
        {
            return Some(known.filter(|_| name != "Errorf").unwrap_or(Demand::Other));
        }
        let known = known.filter(|_| !self.is_hidden(at))?;
        if vocabulary.failure_reports.contains(name) && self.reports_failure(at) {
            return Some(if receiver == scope.receiver && name.starts_with("Error") {
                Demand::Other
            } else {
                Demand::Fail
            });
        }
        let is_distinctive = is_any_of(words(name).next()?, &["assert", "expect"])
            || name.starts_with("failI")
            || name.starts_with("failU");
        let is_stated = (is_distinctive && !name.starts_with("Assert")) || vocabulary.anywhere.contains(name);
        let is_qualified = receiver.is_some_and(|receiver| {
            vocabulary.qualifiers.contains(receiver) || (scope.receiver == Some(receiver) && scope.has_suite_receiver())
        });
        let is_bare_word = matches!(name, "fail" | "reject" | "panic")
            && !is_qualified
            && receiver.is_some_and(|receiver| !receiver.starts_with("Assert"));
        let is_logged = receiver.is_some_and(|receiver| vocabulary.loggers.contains(receiver));
        let is_namespace = link.call.is_none() && at + 1 < self.names.len();
        ((is_stated || is_qualified) && !is_bare_word && !is_logged && !is_namespace).then_some(known)
    }

    /// A local made by `assert.New(t)` or `s.Require()`.
    fn is_asserter(&self, name: &str) -> bool {
        let maker = || {
            let root =
                self.chain.links.first().filter(|root| root.name == name && self.scope.language() == Language::Go)?;
            let maker = Chain::of(self.scope.locals().value_of(root.node)?);
            maker.names().any(|name| self.scope.vocabulary.namespaces.contains(name)).then_some(())
        };
        maker().is_some()
    }

    /// Go's `t.Errorf(...)`, on whatever holds the `t`, but not `fmt.Errorf` or a logger's `Error`.
    fn reports_failure(&self, at: usize) -> bool {
        let (vocabulary, link) = (self.scope.vocabulary, self.chain.links[at]);
        let Some(receiver) = at.checked_sub(1).map(|before| self.names[before]) else { return false };
        let is_logger = vocabulary.loggers.contains(receiver) || receiver.to_ascii_lowercase().ends_with("logger");
        self.scope.is_context(receiver)
            || (self.chain.node.is_dropped()
                && !vocabulary.not_reporters.contains(receiver)
                && (link.name.starts_with("Fatal") || !is_logger)
                && (link.name.starts_with("Fail") || !link.arguments().is_empty()))
    }

    /// The arguments that `demand` is about, without the context and the message.
    fn operands(&self, link: Link<'f>, demand: Demand) -> Nodes<'f> {
        let mut arguments = link.arguments();
        if self.scope.language() == Language::Go
            && arguments.first().is_some_and(|first| self.scope.gives_context(*first))
        {
            arguments.remove(0);
        }
        let wanted = match demand {
            Demand::Truthy | Demand::Falsy | Demand::Null | Demand::NotNull => 1,
            Demand::Fail | Demand::Succeed => 0,
            Demand::Verifies | Demand::Other | Demand::Raises => return arguments,
            _ => 2,
        };
        // With a third number, the extra argument is a tolerance and not a message.
        let has_tolerance = wanted == 2
            && arguments.len() == 3
            && !arguments[0].subtree().any(|part| part.is(Kind::Text))
            && arguments[2].is(Kind::Number);
        let leads_with_message = (self.scope.file.message_first || demand == Demand::Matches) && !has_tolerance;
        if arguments.len() > wanted && leads_with_message && self.scope.language() == Language::Java {
            arguments.remove(0);
        }
        arguments.truncate(wanted);
        arguments
    }

    /// Calls that check by what they do: Mocha's `done`, a query that throws, a filter that makes warnings errors.
    fn by_behaviour(&self) -> Option<Assertion<'f>> {
        let (scope, vocabulary) = (self.scope, self.scope.vocabulary);
        let checks = |(at, link): &(usize, &Link<'f>)| {
            let Some(call) = link.call else { return false };
            let name = self.names[*at];
            let is_strict = || link.arguments().first().is_some_and(|action| action.unquoted().starts_with("error"));
            let is_locator = || scope.file.drives_browser || self.names.contains(&"page");
            let has_types =
                || call.child(Role::Type).is_some() && call.is(Kind::Call) && super::is_named_like_assertion(name);
            (vocabulary.strict_warnings.contains(name) && is_strict())
                || (vocabulary.throwing_queries.iter().any(|query| name.starts_with(query))
                    && self.is_dom_query(name)
                    && !is_locator())
                || (scope.language().is_script() && (has_types() || self.settles_test(*at)))
        };
        let (at, link) = self.chain.links.iter().enumerate().find(checks)?;
        Some(Assertion::new(self.chain.node, self.names[at], Demand::Other, link.arguments()))
    }

    /// Tells `getByRole` from a repository's `findById`.
    fn is_dom_query(&self, name: &str) -> bool {
        const TARGETS: [&str; 7] = ["Role", "Text", "TestId", "DisplayValue", "Title", "LabelText", "Removed"];
        let uses_library = || self.scope.file.found.imports.iter().any(|import| import.module.contains("test"));
        TARGETS.iter().any(|target| name.ends_with(target))
            && (!name.ends_with("Title") || self.names[0] == "screen" || uses_library())
    }

    /// The test fails if `done` is given an error, or if the callback that calls it never runs.
    fn settles_test(&self, at: usize) -> bool {
        let (scope, link) = (self.scope, self.chain.links[at]);
        let is_done = |name: &str| scope.is_context(name) && name != "t" || name == "done";
        if at > 0 || !is_done(link.name) {
            let is_handed_on = link.arguments().iter().any(|given| given.is(Kind::Name) && given.text() == "done");
            return is_handed_on && !scope.vocabulary.inert.contains(link.name);
        }
        let is_timer = |callback: Node<'f>| {
            let call = callback.ancestors().nth(1).filter(|call| call.is(Kind::Call));
            call.is_some_and(|call| scope.vocabulary.inert.contains(Chain::of(call).last_name()))
        };
        let depends_on_code = |(_, outer): (Node<'f>, Node<'f>)| match outer.kind() {
            Kind::Function => Some(outer) != scope.function && !is_timer(outer),
            kind => matches!(kind, Kind::If | Kind::Catch | Kind::Case),
        };
        link.arguments().iter().any(|error| !error.is(Kind::Null))
            || self.chain.node.path_to(scope.root).any(depends_on_code)
    }

    fn returns_promise(&self) -> bool {
        let vocabulary = self.scope.vocabulary;
        let in_browser = self.scope.file.drives_browser && self.names.contains(&"expect");
        let is_awaited_kind = |name: &&str| {
            vocabulary.awaited.contains(*name) || (in_browser && vocabulary.awaited_in_browser.contains(*name))
        };
        self.names.iter().any(is_awaited_kind)
            && !self.names.iter().any(|name| matches!(*name, "notify" | "then" | "expectTypeOf"))
    }
}
