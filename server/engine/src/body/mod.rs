//! What the body of a test or helper asserts, judged from its own file.

mod aliases;
mod assertion;
mod locals;
mod reference;
mod scope;
mod subtests;
mod tokens;
mod values;

use serde::{Deserialize, Serialize};
use utf_model::Span;

pub(crate) use assertion::{Assertion, Gap};
pub(crate) use reference::{Reference, Start, is_named_like_assertion};
pub(crate) use scope::{FileFacts, FileScope, Scope};
pub(crate) use tokens::Tokens;
pub(crate) use values::{Reason, Truth};

use crate::form::{Chain, Kind, Node};
use crate::rules::{
    constant_assertion, stub_assertion, swallowed_assertion, unawaited_assertion, unfinished_assertion,
    unreachable_assertion,
};
use crate::{Finding, Language};

/// An assertion that cannot fail.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Flaw {
    pub finding: Finding,
    /// It may well be deliberate in a test that asserts something else, so it is reported only in a hollow one.
    pub only_if_hollow: bool,
    /// It is a flaw only if this name is a class, which another file may have to tell.
    pub presumed_class: Option<String>,
}

impl From<Finding> for Flaw {
    fn from(finding: Finding) -> Self {
        Self { finding, only_if_hollow: false, presumed_class: None }
    }
}

/// One body, taken apart.
pub(crate) struct Body<'f> {
    pub scope: Scope<'f>,
    /// Each with the reason why it cannot fail, if there is one.
    pub assertions: Vec<(Assertion<'f>, Option<Flaw>)>,
    /// The chains that are no assertion themselves, though they may lead to one.
    pub chains: Vec<Chain<'f>>,
    unreachable: unreachable_assertion::DeadCode<'f>,
    handlers: swallowed_assertion::Handlers<'f>,
}

/// What is kept of a test's body until its helpers can be followed.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    pub asserts: bool,
    /// Where the body could not be parsed.
    pub broken: Option<Span>,
    pub flaws: Vec<Flaw>,
    /// If the body asserts, only those that have a flaw.
    pub references: Vec<Reference>,
}

impl<'f> Body<'f> {
    pub fn read(scope: Scope<'f>) -> Self {
        let (mut assertions, mut chains, mut control) = (Vec::new(), Vec::new(), Vec::new());
        for node in scope.root.subtree() {
            if Chain::is_whole(node)
                || node == scope.root && matches!(node.kind(), Kind::Name | Kind::Member | Kind::Call)
            {
                let chain = Chain::of(node);
                match Assertion::in_chain(&scope, &chain) {
                    Some(assertion) => assertions.push(assertion),
                    None => chains.push(chain),
                }
                continue;
            }
            assertions.extend(Assertion::in_statement(&scope, node));
            if matches!(
                node.kind(),
                Kind::Return
                    | Kind::Jump
                    | Kind::Throw
                    | Kind::If
                    | Kind::Directive
                    | Kind::Loop
                    | Kind::Function
                    | Kind::Try
                    | Kind::With
            ) {
                control.push(node);
            }
        }

        let unreachable = unreachable_assertion::DeadCode::find(&scope, &control);
        let stubs = stub_assertion::Stubs::find(&scope, &chains, &assertions);
        let constants = constant_assertion::check_all(&scope, &assertions);
        let variable =
            assertions.iter().zip(&constants).filter(|(_, flaw)| flaw.is_none()).map(|(assertion, _)| assertion);
        let handlers = swallowed_assertion::Handlers::find(&scope, &control, &chains, &variable.collect::<Vec<_>>());
        let judged = assertions.into_iter().zip(constants).map(|(assertion, constant)| {
            let in_flow = || {
                let flaw = unreachable.check(assertion.node);
                flaw.or_else(|| handlers.check(&scope, assertion.node, Some(&assertion)))
                    .filter(|_| !assertion.is_of_types())
            };
            let flaw = unfinished_assertion::check(&scope, &assertion)
                .or(constant)
                .or_else(in_flow)
                .or_else(|| stubs.check(&scope, &assertion));
            (assertion, flaw)
        });
        Self { assertions: judged.collect(), scope, chains, unreachable, handlers }
    }

    /// The assertions that can fail.
    pub fn sound(&self) -> impl Iterator<Item = &Assertion<'f>> {
        self.assertions.iter().filter(|(_, flaw)| flaw.is_none()).map(|(assertion, _)| assertion)
    }

    /// Why a call at `node` could not fail the test even if it asserts.
    fn flow_flaw(&self, node: Node<'f>) -> Option<Flaw> {
        self.unreachable.check(node).or_else(|| self.handlers.check(&self.scope, node, None))
    }

    /// What the body calls or mentions, likeliest to assert first.
    pub fn references(&self, only_flawed: bool) -> Vec<Reference> {
        let wanted = self.chains.iter().filter(|chain| !only_flawed || self.flow_flaw(chain.node).is_some());
        let mut references: Vec<Reference> = wanted.flat_map(|chain| self.references_in(chain)).collect();
        if !only_flawed {
            reference::in_signature(&self.scope, &mut references);
        }
        reference::tidy(references)
    }

    pub fn references_in(&self, chain: &Chain<'f>) -> Vec<Reference> {
        let mut references = Vec::new();
        reference::in_chain(&self.scope, chain, self.flow_flaw(chain.node), &mut references);
        references
    }

    /// The words of a body that macros keep from being parsed.
    pub fn as_tokens(&self) -> Option<Tokens<'f>> {
        let Scope { root, file, .. } = self.scope;
        let is_defeated =
            file.form.language == Language::Cpp && (root.error().is_some() || self.scope.function.is_none());
        is_defeated.then(|| Tokens::of(file.form, root.span()))
    }

    pub fn evidence(&self) -> Evidence {
        let broken = self.scope.root.error();
        if let Some(tokens) = self.as_tokens() {
            let asserts = tokens.assert(self.scope.file.form);
            let references = if asserts { Vec::new() } else { tokens.references() };
            return Evidence { asserts, broken: broken.filter(|_| !tokens.is_closed), flaws: Vec::new(), references };
        }
        // An assertion that is still being typed shows nothing either way.
        let asserts = self.sound().any(|assertion| assertion.node.error().is_none());
        let flawed = self.assertions.iter().filter_map(|(_, flaw)| flaw.clone());
        let flaws = flawed.chain(unfinished_assertion::without_assertion(self)).filter(|_| broken.is_none()).collect();
        Evidence { asserts, broken, flaws, references: self.references(asserts) }
    }

    pub fn unawaited(&self) -> impl Iterator<Item = Finding> {
        self.sound().filter_map(|assertion| unawaited_assertion::check(&self.scope, assertion))
    }
}
