//! Assertions that are one call, or the function for one.

use super::{Assertion, Gap, Reader};
use crate::Language;
use crate::form::{Chain, Kind, Link, Node, Nodes, Role};
use crate::language::Demand;
use crate::words::{is_any_of, words};

impl<'f> Reader<'_, 'f> {
    /// `assertEqual(a, b)`, `assert.ok(a)`, `t.Errorf(...)`, `EXPECT_EQ(a, b)`.
    pub fn direct(&self) -> Option<Assertion<'f>> {
        let vocabulary = self.scope.vocabulary;
        let (at, demand) = (0..self.names.len()).find_map(|at| Some((at, self.demand_at(at)?)))?;
        let link = self.chain.links[at];
        // After a project's own `assertThat(...)`, the subject is not among the arguments.
        let follows_opener =
            at > 0 && self.chain.links[at - 1].call.is_some() && vocabulary.openers.contains(self.names[at - 1]);
        let demand = if follows_opener { Demand::Other } else { demand };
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
                let demand_of = |name| {
                    if vocabulary.wildcards.contains(name) { Some(Demand::Succeed) } else { vocabulary.demand(name) }
                };
                assertion.demand =
                    matcher.filter(|_| is_simple).and_then(|matcher| demand_of(matcher.name)).unwrap_or(Demand::Other);
                assertion.operands.truncate(1);
                assertion.operands.extend(inner);
            }
            Demand::Verifies if at > 0 => assertion.operands.insert(0, self.chain.links[at - 1].node),
            // What follows the mock in `EXPECT_CALL` is its method.
            Demand::Verifies if vocabulary.stubbers.contains(link.name) => assertion.operands.truncate(1),
            Demand::Raises if self.scope.language() == Language::Python => {
                let wants_pattern = vocabulary.raises_with_pattern.contains(self.names[at]);
                let has_no_code = link.arguments().len() <= 1 + usize::from(wants_pattern)
                    && !link.arguments().iter().any(|given| given.text().starts_with('*'));
                assertion.gap = (has_no_code && self.chain.node.is_dropped() && at + 1 == self.names.len())
                    .then_some(Gap::NothingToRun);
            }
            _ => {}
        }
        Some(assertion)
    }

    /// An assertion function that is given to other code to call: `each(rows, assert.equal)`.
    pub fn handed_on(&self) -> Option<Assertion<'f>> {
        let (scope, node, last) = (self.scope, self.chain.node, self.names.len().checked_sub(1)?);
        let is_kept = |holder: Node<'f>| match holder.binding() {
            Some((target, _)) => {
                node.role() == Role::Value && scope.file.aliases.of(target).is_none() && !target.is(Kind::Map)
            }
            None => {
                matches!(holder.kind(), Kind::Arguments | Kind::Pair | Kind::List | Kind::Map | Kind::If)
                    && node.role() != Role::Condition
                    && !matches!(holder.role(), Role::Target | Role::Name)
            }
        };
        if self.chain.has_call() || !(node == scope.root || node.parent().is_some_and(is_kept)) {
            return None;
        }
        let name = self.names[last];
        let is_function = match self.demand_at(last) {
            Some(demand) => demand != Demand::Succeed,
            None => last > 0 && name.starts_with("assert") && words(name).next() == Some("assert"),
        };
        let is_variable = || last == 0 && self.library.is_none() && scope.locals().declares(name);
        (is_function && !is_variable()).then(|| Assertion::new(node, name, Demand::Other, Nodes::new()))
    }

    fn demand_at(&self, at: usize) -> Option<Demand> {
        let (scope, vocabulary) = (self.scope, self.scope.vocabulary);
        let (name, link) = (self.names[at], self.chain.links[at]);
        let receiver = self.receiver_at(at);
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
            && (link.call.is_some() || known.is_some() && at + 1 == self.names.len())
            && !vocabulary.consoles.contains(self.names[0])
            && !vocabulary.inert.contains(name)
        {
            return Some(if vocabulary.error_checks.contains(name) {
                Demand::NotNull
            } else {
                known.unwrap_or(Demand::Other)
            });
        }
        let known = known.filter(|_| !self.is_hidden(at))?;
        if vocabulary.failure_reports.contains(name) && self.reports_failure(at) {
            return Some(if receiver == scope.receiver && vocabulary.error_checks.contains(name) {
                Demand::Other
            } else {
                Demand::Fail
            });
        }
        let is_distinctive = is_any_of(words(name).next()?, &["assert", "expect"]);
        let is_stated = (is_distinctive && !name.starts_with("Assert")) || vocabulary.anywhere.contains(name);
        let is_qualified = receiver.is_some_and(|receiver| {
            vocabulary.qualifiers.contains(receiver)
                || (scope.language().is_script() && scope.is_context(receiver))
                || (scope.receiver == Some(receiver) && scope.has_suite_receiver())
        });
        let is_bare_word = vocabulary.bare_failures.contains(name)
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
        let (vocabulary, link, name) = (self.scope.vocabulary, self.chain.links[at], self.names[at]);
        let Some(receiver) = self.receiver_at(at) else { return false };
        let is_logger = vocabulary.loggers.contains(receiver) || receiver.to_ascii_lowercase().ends_with("logger");
        self.scope.is_context(receiver)
            || (self.chain.node.is_dropped()
                && !vocabulary.not_reporters.contains(receiver)
                && (name.starts_with("Fatal") || !is_logger)
                && (name.starts_with("Fail") || !link.arguments().is_empty()))
    }

    /// Whether the first of a Java assertion's arguments, which are one too many, is its message. Nothing if the
    /// call may be to an overload of the project's own.
    fn leads_with_message(&self, arguments: &[Node<'f>], demand: Demand) -> Option<bool> {
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let value = self.scope.locals().value_of(first).unwrap_or(first);
        let is_text = value.is(Kind::Text)
            || (value.operator() == "+" && value.subtree().any(|part| part.is(Kind::Text)))
            || Chain::of(value).dotted() == "String.format";
        let name = Chain::of(first).last_name();
        let is_named_so = !name.contains(char::is_lowercase)
            || words(name).any(|word| is_any_of(word, &["message", "msg", "string"]));
        let is_condition = matches!(demand, Demand::Truthy | Demand::Falsy);
        let is_no_condition = is_condition && matches!(last.kind(), Kind::Number | Kind::Text | Kind::Null);
        match self.scope.file.message_first {
            _ if demand == Demand::Matches => Some(true),
            Some(true) => ((is_text || is_named_so) && !is_no_condition).then_some(true),
            Some(false) => Some(is_text && is_condition),
            None => Some(is_text),
        }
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
        if arguments.len() > wanted && !has_tolerance && self.scope.language() == Language::Java {
            let Some(has_message) = self.leads_with_message(&arguments, demand) else { return Nodes::new() };
            arguments.drain(..usize::from(has_message));
        }
        arguments.truncate(wanted);
        if demand == Demand::Instance && self.scope.vocabulary.class_first {
            arguments.reverse();
        }
        arguments
    }
}
