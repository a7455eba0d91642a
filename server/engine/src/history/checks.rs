//! What a body checks, by itself and through its helpers.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use utf_model::Span;

use super::claim::Claim;
use super::term::Term;
use crate::body::{Body, FileScope, Reference, Scope};
use crate::form::{Kind, Node, Role};
use crate::helpers::class_around;
use crate::link::{Follower, Lead, Library};
use crate::outline::{File, Outline};

const MAX_HELPER_DEPTH: usize = 4;
/// A helper that makes more claims than this is read no deeper.
const MAX_CLAIMS: usize = 200;

/// An assertion that can fail, or a call to a helper that makes one.
#[derive(Clone)]
pub(crate) struct Check {
    pub text: String,
    pub span: Span,
    /// For a call, its helper's claims about the arguments. Empty if the helper cannot be read.
    pub(super) claims: Vec<Claim>,
    /// For a call, its name and arguments.
    pub(super) call: Option<Claim>,
    /// It stands in a loop or a parametrized test.
    pub(super) is_repeated: bool,
}

/// A body's own assertions, and the calls that may lead to more.
pub(super) struct Routine {
    class: Option<usize>,
    parameters: Vec<String>,
    assertions: Vec<Check>,
    calls: Vec<Call>,
}

struct Call {
    check: Check,
    references: Vec<Reference>,
    /// Each with its keyword, if it has one.
    arguments: Vec<(Option<String>, Term)>,
}

impl Routine {
    pub fn of(body: &Body<'_>, class: Option<usize>, is_parametrized: bool) -> Self {
        let scope = &body.scope;
        let check = |node: Node<'_>, claims, call| {
            let repeats = |outer: Node<'_>| {
                outer.is(Kind::Loop)
                    || (outer.is(Kind::Function) && Some(outer) != scope.function && !outer.parameters().is_empty())
            };
            let is_repeated =
                is_parametrized || node.ancestors().take_while(|outer| scope.root.holds(*outer)).any(repeats);
            Check { text: node.text().to_owned(), span: node.span(), claims, call, is_repeated }
        };
        let assertions = body.sound().map(|assertion| {
            let condition = assertion.operands.first().copied().filter(|_| assertion.guarded);
            check(condition.unwrap_or(assertion.node), Claim::all_in(scope, assertion), None)
        });
        let calls = body.chains.iter().filter(|chain| chain.has_call()).map(|chain| {
            let last_call = chain.links.iter().rev().find_map(|link| link.call);
            let mut arguments = Vec::new();
            let (mut subjects, mut expected) = (Vec::new(), Vec::new());
            for given in last_call.map(Node::arguments).unwrap_or_default() {
                let (keyword, value) =
                    given.entry().map_or((None, given), |(key, value)| (Some(key.to_owned()), value));
                let term = Term::of(scope, value);
                if !scope.gives_context(value) {
                    let is_value = scope.evaluator(chain.node).is_literal(value);
                    if is_value { &mut expected } else { &mut subjects }.push(term.clone());
                }
                arguments.push((keyword, term));
            }
            let mut references = body.references_in(chain);
            references.retain(|reference| reference.flaw.is_none());
            let call = Claim::about(chain.last_name(), subjects, expected);
            Call { check: check(chain.node, Vec::new(), Some(call)), references, arguments }
        });
        let parameters = scope.function.map(Node::parameters).unwrap_or_default();
        // Go's `got, want int` is one parameter with two names.
        let names = parameters.into_iter().flat_map(|parameter| {
            let named: Vec<_> = parameter.children().filter(|child| child.role() == Role::Name).collect();
            if named.is_empty() { vec![parameter] } else { named }.into_iter().filter_map(Node::first_name)
        });
        Self {
            class,
            parameters: names.map(Node::text).filter(|name| !scope.is_self(name)).map(str::to_owned).collect(),
            assertions: assertions.collect(),
            calls: calls.collect(),
        }
    }

    fn callees(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().flat_map(|call| &call.references).map(Reference::name)
    }

    fn texts(&self) -> impl Iterator<Item = &String> {
        self.assertions.iter().chain(self.calls.iter().map(|call| &call.check)).map(|check| &check.text)
    }
}

/// A project's files at one revision.
pub trait Sources: Library {
    /// Does nothing if the file cannot be read.
    fn visit(&self, path: &str, work: &mut dyn FnMut(File<'_>));
}

type Routines = FxHashMap<String, Vec<Routine>>;

/// One revision of a project, with the helpers that have been read so far.
pub struct Revision<'s> {
    pub(super) sources: &'s dyn Sources,
    routines: Mutex<FxHashMap<String, Arc<Routines>>>,
}

impl<'s> Revision<'s> {
    pub fn new(sources: &'s dyn Sources) -> Self {
        Self { sources, routines: Mutex::default() }
    }

    /// The names of a file's helpers whose assertions or calls are not those of `earlier`.
    pub fn altered_helpers(&self, earlier: &Revision<'_>, path: &str) -> Vec<String> {
        let (now, then) = (self.routines_in(path), earlier.routines_in(path));
        let is_altered = |(name, old): &(&String, &Vec<Routine>)| {
            now.get(*name)
                .is_none_or(|new| !new.iter().flat_map(Routine::texts).eq(old.iter().flat_map(Routine::texts)))
        };
        then.iter().filter(is_altered).map(|(name, _)| name.clone()).collect()
    }

    /// The names of a file's helpers that call one of `names`.
    pub fn callers(&self, path: &str, names: &FxHashSet<String>) -> Vec<String> {
        let calls = |routine: &Routine| routine.callees().any(|name| names.contains(name));
        self.routines_in(path).iter().filter(|(_, all)| all.iter().any(calls)).map(|(name, _)| name.clone()).collect()
    }

    fn routines_in(&self, path: &str) -> Arc<Routines> {
        let known = || self.routines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(routines) = known().get(path) {
            return routines.clone();
        }
        let mut routines = Routines::default();
        self.sources.visit(path, &mut |file| routines = read_helpers(&file).unwrap_or_default());
        known().entry(path.to_owned()).or_insert(Arc::new(routines)).clone()
    }

    /// The checks of a test, which `follower` started from.
    pub(super) fn checks(&self, test: &Routine, file: &Arc<Outline>, follower: &mut Follower<'_>) -> Vec<Check> {
        let mut checks = test.assertions.clone();
        for call in &test.calls {
            if call.references.iter().any(|reference| follower.lead(test.class, reference) == Lead::Asserts) {
                let claims = self.claims_behind(call, file, test.class, follower, &mut Vec::new());
                checks.push(Check { claims, ..call.check.clone() });
            }
        }
        checks
    }

    /// `within` holds the helpers on the way here, each with its file.
    fn claims_behind(
        &self,
        call: &Call,
        file: &Arc<Outline>,
        class: Option<usize>,
        follower: &mut Follower<'_>,
        within: &mut Vec<(String, String)>,
    ) -> Vec<Claim> {
        let mut claims = Vec::new();
        for (home, name, owner) in
            call.references.iter().flat_map(|to| follower.helpers(file, class, to)).collect::<Vec<_>>()
        {
            let step = (home.path.clone(), name);
            if within.len() >= MAX_HELPER_DEPTH || within.contains(&step) || (!home.is_support && !within.is_empty()) {
                continue;
            }
            let routines = self.routines_in(&home.path);
            let named = routines.get(&step.1).map_or(&[][..], Vec::as_slice).iter().filter(|each| each.class == owner);
            let Some(routine) = named.min_by_key(|each| each.parameters.len().abs_diff(call.arguments.len())) else {
                continue;
            };
            let mut inner: Vec<Claim> = routine.assertions.iter().flat_map(|check| check.claims.clone()).collect();
            within.push(step);
            for next in routine.calls.iter().filter(|_| home.is_support) {
                if inner.len() < MAX_CLAIMS {
                    let behind = self.claims_behind(next, &home, owner, follower, within);
                    let is_unread_check = behind.is_empty()
                        && next
                            .references
                            .iter()
                            .any(|to| to.has_doubt && follower.helpers(&home, owner, to).is_empty());
                    inner.extend(behind.into_iter().chain(next.check.call.clone().filter(|_| is_unread_check)));
                }
            }
            within.pop();
            let bound = call.arguments.iter().enumerate().filter_map(|(position, (keyword, term))| {
                Some((keyword.as_ref().or(routine.parameters.get(position))?.as_str(), term))
            });
            let bound: Vec<(&str, &Term)> = bound.collect();
            claims.extend(inner.iter().map(|claim| claim.given(&bound)));
        }
        claims
    }
}

fn read_helpers(file: &File<'_>) -> Option<Routines> {
    let source = file.parse(None).ok()?;
    let scope = FileScope::new(&source, file.path, &file.options.assertions);
    let tests: FxHashSet<_> = source.found.tests.iter().map(|test| test.node).collect();
    let mut routines = Routines::default();
    let nodes = source.form.root().subtree_until(|node| tests.contains(&node.id));
    for function in nodes.filter(|node| node.is(Kind::Function) && !tests.contains(&node.id)) {
        let is_default = function.parent().is_some_and(|export| export.text().starts_with("export default"));
        for name in function.declared_name().map(Node::text).into_iter().chain(is_default.then_some("default")) {
            let body = Body::read(Scope::of_helper(&scope, function, name));
            routines.entry(name.to_owned()).or_default().push(Routine::of(
                &body,
                class_around(&scope, function),
                false,
            ));
        }
    }
    Some(routines)
}
