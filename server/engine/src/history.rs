//! Compares the tests of two revisions: which changed, and which were weakened.

use std::hash::Hash;
use std::sync::Arc;

use utf_model::{Pairing, Span, TestKey};

use crate::body::{Assertion, Body, FileScope, Scope};
use crate::form::{Kind, Node};
use crate::judge::Judgement;
use crate::language::Demand;
use crate::link::{Follower, Lead, Library};
use crate::outline::{File, Outline, hash_text};
use crate::rules::{loosened_assertion, new_skip, removed_assertion};
use crate::{Finding, Limit};

/// What is compared of one test.
pub struct Profile {
    pub key: TestKey,
    pub line: u32,
    /// Into its outline's tests.
    pub index: usize,
    pub(crate) name_span: Span,
    pub(crate) skips: usize,
    id: Option<String>,
    code_hash: u64,
    text_hash: u64,
    checks: Vec<Check>,
}

/// An assertion that can fail, or a call to a helper that makes one.
pub(crate) struct Check {
    pub text: String,
    pub span: Span,
    /// 2 if one value passes it, 1 if many do, 0 if nearly all do.
    pub strictness: Option<u8>,
    /// The expressions that it is about.
    subjects: Vec<String>,
    is_helper: bool,
}

#[derive(Default)]
pub struct Comparison {
    /// The tests of the later revision that are new or changed, by position, each with what weakens it.
    pub changed: Vec<(usize, Vec<Finding>)>,
    /// The tests of the earlier revision that are gone, by position.
    pub deleted: Vec<usize>,
}

pub fn profiles(
    file: &File<'_>,
    outline: &Arc<Outline>,
    judgement: &Judgement,
    library: &dyn Library,
) -> Result<Vec<Profile>, Limit> {
    let source = file.parse(None)?;
    let scope = FileScope::new(&source, file.path, &file.options.assertions);
    let mut follower = Follower::new(library, outline);
    let declared =
        judgement.tests.iter().filter_map(|verdict| Some((verdict.index, source.found.tests.get(verdict.index)?)));
    let profile = |(index, declaration)| {
        let test: &crate::Test = &outline.tests[index];
        let body = Body::read(Scope::of_test(&scope, declaration));
        let mut checks: Vec<Check> = body.sound().map(|assertion| check_of(&body.scope, assertion)).collect();
        for chain in body.chains.iter().filter(|chain| chain.has_call()) {
            if body
                .references_in(chain)
                .iter()
                .any(|reference| reference.flaw.is_none() && follower.lead(test.suite, reference) == Lead::Asserts)
            {
                checks.push(Check {
                    text: chain.node.text().to_owned(),
                    span: chain.node.span(),
                    strictness: None,
                    subjects: Vec::new(),
                    is_helper: true,
                });
            }
        }
        Profile {
            key: outline.key(test),
            line: outline.place(test.name_span).line,
            index,
            name_span: test.name_span,
            skips: test.skips,
            id: test.id().map(str::to_owned),
            code_hash: test.code_hash,
            text_hash: hash_text(&file.text[test.span.range()]) ^ test.code_hash,
            checks,
        }
    };
    Ok(declared.map(profile).collect())
}

fn check_of<'f>(scope: &Scope<'f>, assertion: &Assertion<'f>) -> Check {
    let claim =
        assertion.operands.first().copied().filter(|_| matches!(assertion.demand, Demand::Truthy | Demand::Falsy));
    let (sides, demand) = match claim.and_then(|claim| Some((claim.sides()?, claim.operator()))) {
        Some(((left, right), operator)) => {
            let demand = match (operator, assertion.demand == Demand::Truthy) {
                ("==" | "===" | "is", true) | ("!=" | "!==" | "is not", false) => Demand::Equal,
                ("==" | "===" | "is" | "!=" | "!==" | "is not", _) => Demand::Differs,
                ("<" | "<=" | ">" | ">=" | "in" | "not in" | "instanceof", _) | ("or" | "||", true) | ("&&", false) => {
                    Demand::Relates
                }
                _ => Demand::Other,
            };
            (vec![left, right], demand)
        }
        None => (assertion.operands.to_vec(), assertion.demand),
    };
    let has = |wanted: &dyn Fn(Node<'f>) -> bool| sides.iter().any(|side| wanted(*side));
    let is_general = |error: Node<'f>| {
        matches!(error.text().trim_end_matches(".class"), "Exception" | "Error" | "BaseException" | "Throwable")
    };
    let strictness = match demand {
        Demand::Equal | Demand::Same | Demand::Null if assertion.negated => Some(0),
        Demand::Equal | Demand::Same if has(&|side| matches!(side.kind(), Kind::True | Kind::False)) => Some(1),
        Demand::Equal | Demand::Same | Demand::Null => Some(2),
        Demand::Differs | Demand::NotNull => Some(0),
        Demand::Raises => Some(if sides.is_empty() || has(&is_general) { 1 } else { 2 }),
        Demand::Verifies if sides.len() > 1 => Some(2),
        Demand::Verifies
            if assertion.name.to_ascii_lowercase().ends_with("called")
                && !assertion.negated
                && !assertion.name.contains("not") =>
        {
            Some(1)
        }
        // `Objects.equals(a, b)` may be as exact as anything.
        Demand::Truthy | Demand::Falsy if has(&|side| side.text().to_ascii_lowercase().contains("equal")) => None,
        Demand::Verifies | Demand::Other | Demand::Matches | Demand::Fail | Demand::Succeed => None,
        _ => Some(1),
    };
    let evaluator = scope.evaluator(assertion.node);
    let mut subjects: Vec<String> =
        sides.iter().filter(|side| !evaluator.is_literal(**side)).map(|side| squeezed(side.text())).collect();
    subjects.extend((demand == Demand::Raises).then(|| "raises".to_owned()));
    let shown = claim.filter(|_| assertion.guarded).unwrap_or(assertion.node);
    Check { text: shown.text().to_owned(), span: shown.span(), strictness, subjects, is_helper: false }
}

/// Code without what a formatter may change.
fn squeezed(code: &str) -> String {
    code.chars().filter(|letter| !letter.is_whitespace() && !matches!(letter, ',' | '"' | '\'')).collect()
}

pub fn compare(before: &[Profile], after: &[Profile]) -> Comparison {
    // A test is followed by its place and name, then by its ID, then by its code, then by its name in another file.
    let mut pairing = Pairing::new(before, after);
    pair_by(&mut pairing, |test| Some((&test.key, test.code_hash)));
    pair_by(&mut pairing, |test| Some(&test.key));
    pair_by(&mut pairing, |test| test.id.as_ref());
    pair_by(&mut pairing, |test| Some(test.code_hash));
    pair_by(&mut pairing, |test| Some((&test.key.suite, &test.key.name)));

    let changed = after.iter().zip(&pairing.partners).enumerate().filter_map(|(position, (new, old))| {
        match old.map(|old| &before[old]) {
            None => Some((position, Vec::new())),
            Some(old)
                if old.text_hash == new.text_hash && old.skips == new.skips && old.checks.len() == new.checks.len() =>
            {
                None
            }
            Some(old) => Some((position, new_skip::check(old, new).into_iter().chain(lost_checks(old, new)).collect())),
        }
    });
    Comparison { changed: changed.collect(), deleted: pairing.unpaired_old().collect() }
}

fn pair_by<'p, K: Eq + Hash>(pairing: &mut Pairing<'p, Profile, Profile>, key: impl Fn(&'p Profile) -> Option<K>) {
    pairing.by(&key, &key);
}

fn lost_checks(old: &Profile, new: &Profile) -> Vec<Finding> {
    let mut gone: Vec<&Check> = old.checks.iter().collect();
    let mut added: Vec<&Check> = new.checks.iter().collect();
    let mut findings = Vec::new();
    let mut pair_off = |matches: &dyn Fn(&Check, &Check) -> bool, may_be_looser: bool| {
        gone.retain(|old| {
            let Some(successor) = added.iter().position(|new| matches(old, new)).map(|at| added.remove(at)) else {
                return true;
            };
            findings.extend(loosened_assertion::check(old, successor).filter(|_| may_be_looser));
            false
        });
    };
    let shares_subject = |old: &Check, new: &Check| {
        old.subjects.iter().any(|subject| new.subjects.iter().any(|other| other.contains(subject)))
    };
    // `assert reply` after `assert reply.status == 200`.
    let is_about_whole = |old: &Check, new: &Check| {
        let is_part =
            |part: &String, whole: &String| part.strip_prefix(whole).is_some_and(|rest| rest.starts_with(['.', '[']));
        new.subjects.len() == 1
            && !new.text.contains("Length")
            && !new.text.contains("Size")
            && old.subjects.iter().any(|part| is_part(part, &new.subjects[0]))
    };
    pair_off(&|old, new| squeezed(&old.text) == squeezed(&new.text), false);
    pair_off(&|old, new| shares_subject(old, new) && new.strictness >= old.strictness, false);
    pair_off(&shares_subject, true);
    pair_off(&is_about_whole, true);
    // One new call to a helper may stand for any number of assertions.
    let is_moved = added.iter().any(|new| new.is_helper && !gone.iter().any(|old| old.is_helper));
    findings
        .extend(gone.iter().skip(added.len()).filter(|_| !is_moved).map(|old| removed_assertion::finding(old, new)));
    findings
}
