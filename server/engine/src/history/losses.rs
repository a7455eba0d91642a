//! Looks for each claim of an earlier test in the later one. A claim is lost only if nothing there stands for it.

use rustc_hash::FxHashSet;

use super::Profile;
use super::checks::Check;
use super::claim::{Claim, Strictness};
use super::term::{Term, Word};
use crate::Finding;
use crate::rules::{loosened_assertion, removed_assertion};
use crate::words::{is_any_of, words};

/// A claim, with the check that makes it.
#[derive(Clone, Copy)]
pub(super) struct Made<'p> {
    claim: &'p Claim,
    check: &'p Check,
    test: &'p Profile,
}

/// What is left of two versions of a test once all that they have in common is taken away.
pub(super) struct Difference<'p> {
    gone: Vec<Made<'p>>,
    pub fresh: Vec<Made<'p>>,
    /// Claims that were made once, and are now made for each row of a table.
    spread: Vec<Made<'p>>,
}

impl<'p> Difference<'p> {
    pub fn between(old: Option<&'p Profile>, new: &'p Profile) -> Self {
        let mut fresh: Vec<Made<'p>> = new.checks.iter().flat_map(|check| made_by(check, new)).collect();
        let (mut gone, mut spread) = (Vec::new(), Vec::new());
        for (old, check) in old.iter().flat_map(|old| old.checks.iter().map(move |check| (*old, check))) {
            let is_call =
                |made: &Made<'_>| made.is_call() && check.call.as_ref().is_some_and(|call| call.is(made.claim));
            let still_called = fresh.iter().find(|made| is_call(made)).map(|made| made.check);
            let mut missing = Vec::new();
            for made in made_by(check, old) {
                let twins = fresh.iter().enumerate().filter(|(_, other)| other.claim.is(made.claim));
                let nearest =
                    twins.min_by_key(|(_, other)| still_called.is_none_or(|call| !std::ptr::eq(call, other.check)));
                match nearest.map(|(at, _)| at).map(|at| fresh.remove(at)) {
                    Some(twin) => spread.extend((twin.check.is_repeated && !check.is_repeated).then_some(twin)),
                    None => missing.push(made),
                }
            }
            // A helper that was only inlined or renamed leaves its claims. One that was exchanged for some other way
            // to check cannot be compared claim by claim, and is judged by its arguments.
            let is_exchanged = still_called.is_none() && missing.len() > check.claims.len();
            gone.extend(missing.into_iter().filter(|made| check.call.is_none() || made.is_call() == is_exchanged));
        }
        Self { gone, fresh, spread }
    }

    /// `elsewhere` holds the fresh claims of the other tests, to which some may have moved.
    pub fn findings(&self, new: &Profile, elsewhere: impl Iterator<Item = Made<'p>> + Clone) -> Vec<Finding> {
        let (mut gone, mut free) = (self.gone.clone(), self.fresh.clone());
        let mut pair_off = |gone: &mut Vec<Made<'p>>, succeeds: &dyn Fn(Made<'p>, Made<'p>) -> bool| {
            let mut pairs = Vec::new();
            gone.retain(|old| {
                let successor = free.iter().position(|new| succeeds(*old, *new)).map(|at| free.remove(at));
                pairs.extend(successor.map(|new| (*old, new)));
                successor.is_none()
            });
            pairs
        };
        let is_as_strict =
            |old: Made<'_>, new: Made<'_>| !new.claim.is_looser_than(old.claim) && (!new.is_call() || old.is_call());
        pair_off(&mut gone, &|old, new| any_subjects(old.claim, new.claim, Term::is) && is_as_strict(old, new));
        let tables: Vec<_> = self.fresh.iter().filter(|new| gone.iter().any(|old| is_row_of(*old, **new))).collect();
        gone.retain(|old| {
            let has_moved = |other: Made<'_>| {
                (other.claim.is(old.claim) || is_row_of(*old, other)) && other.test.key.file == new.key.file
                    || other.claim.is(old.claim) && other.test.is_new_home_of(old.claim)
            };
            !(self.fresh.iter().any(|new| is_merged_into(old.claim, *new))
                || self.fresh.iter().chain(&self.spread).any(|new| is_row_of(*old, *new))
                || is_split_among(old.claim, &self.fresh)
                || elsewhere.clone().any(has_moved))
        });
        // A table stands for its rows, and not also for a claim that it left out.
        let is_table = |new: Made<'_>| tables.iter().any(|table| std::ptr::eq(table.claim, new.claim));
        let is_reworded = |old, new| !is_table(new) && is_reworded(old, new);
        pair_off(&mut gone, &|old, new| is_reworded(old, new) && is_as_strict(old, new));
        let mut loosened =
            pair_off(&mut gone, &|old, new| !new.is_call() && any_subjects(old.claim, new.claim, Term::is));
        loosened.extend(pair_off(&mut gone, &|old, new| {
            !new.is_call() && (are_related(old.claim, new.claim) || is_reworded(old, new))
        }));

        let loosened = loosened.into_iter().map(|(old, new)| loosened_assertion::finding(old.check, new.check));
        let removed = gone.iter().map(|old| {
            let is_in_helper = old.check.call.is_some() && !old.is_call();
            let call = new.checks.iter().find(|check| {
                is_in_helper && check.call.as_ref().zip(old.check.call.as_ref()).is_some_and(|(new, old)| new.is(old))
            });
            call.map_or_else(|| removed_assertion::finding(old.check, new), removed_assertion::in_helper)
        });
        let mut seen = FxHashSet::default();
        loosened.chain(removed).filter(|finding| seen.insert((finding.span, finding.message.clone()))).collect()
    }
}

impl Made<'_> {
    /// It stands for a call to a helper as a whole.
    fn is_call(&self) -> bool {
        self.check.call.as_ref().is_some_and(|call| std::ptr::eq(call, self.claim))
    }
}

impl Profile {
    /// Whether this test, in another file, arrives at a claim's subject in the same way.
    fn is_new_home_of(&self, claim: &Claim) -> bool {
        claim.subjects.iter().flat_map(|term| &term.meant).all(|word| self.words.contains(&word.text))
    }
}

fn made_by<'p>(check: &'p Check, test: &'p Profile) -> impl Iterator<Item = Made<'p>> {
    check.call.iter().chain(&check.claims).map(move |claim| Made { claim, check, test })
}

fn any_subjects(old: &Claim, new: &Claim, holds: impl Fn(&Term, &Term) -> bool) -> bool {
    old.subjects.iter().any(|old| new.subjects.iter().any(|new| holds(old, new)))
}

fn are_related(old: &Claim, new: &Claim) -> bool {
    any_subjects(old, new, |old, new| old.is(new) || old.is_derived_from(new) || new.is_derived_from(old))
}

/// The values that a claim expects, or failing those the names.
fn expectation(claim: &Claim) -> Vec<&Word> {
    let sides =
        if claim.expected.is_empty() && claim.subjects.len() > 1 { &claim.subjects[1..] } else { &claim.expected };
    let (values, names): (Vec<&Word>, Vec<&Word>) =
        sides.iter().flat_map(|term| &term.meant).partition(|word| word.is_value);
    if values.is_empty() { names } else { values }
}

fn mentions(claim: &Claim, word: &Word) -> bool {
    claim.words().any(|own| own == word)
        || (!word.is_value && claim.verb.to_lowercase().contains(&word.text.to_lowercase()))
}

/// `cart.total == 5` within `cart == Cart(2, 5)`, `hasSize(2)` for `len(lines) == 2`, or `check(cart, total=5)`.
fn is_merged_into(old: &Claim, made: Made<'_>) -> bool {
    let new = made.claim;
    let expected = expectation(old);
    let is_carried = !expected.is_empty() && expected.iter().all(|word| mentions(new, word));
    if made.is_call() {
        let is_unread = made.check.claims.is_empty();
        return (are_related(old, new) || new.subjects.is_empty()) && (is_unread || is_carried);
    }
    let is_exact = new.strictness == Some(Strictness::One)
        && new.slack == 0
        && (new.subjects.len() > 1 || !new.expected.is_empty());
    if any_subjects(old, new, Term::is) {
        return (is_exact && old.strictness < new.strictness && old.strictness.is_some())
            || (is_carried && new.strictness.is_none() && !new.is_looser_than(old));
    }
    let is_about_size = |word: &Word| is_any_of(&word.text, &["len", "length", "size"]);
    let is_size = old.subjects.iter().flat_map(|term| &term.written).any(is_about_size);
    let is_emptiness = is_size
        && expected.iter().all(|word| word.text == "0")
        && new.expected.is_empty()
        && new.strictness != Some(Strictness::NearlyAll);
    let names_the_part = expected.is_empty()
        && old.subjects.iter().filter_map(|term| term.written.last()).any(|last| mentions(new, last));
    // Against a whole object, or one that comes from elsewhere, the part's own value need not be in sight.
    let is_implied = is_exact
        && (is_size
            || old.strictness < new.strictness
            || new.expected.is_empty() && !new.words().any(|word| word.is_value && word.in_arguments));
    let is_snapshot = words(&new.verb).any(|word| is_any_of(word, &["snapshot"]));
    any_subjects(old, new, Term::is_derived_from)
        && (is_carried || is_emptiness || names_the_part || is_implied || is_snapshot)
}

/// `cart == {"count": 2, "total": 5}` as a claim about each part, or `x is not None` as one about `x.total`.
fn is_split_among(old: &Claim, fresh: &[Made<'_>]) -> bool {
    let is_part = |new: &&Made<'_>| {
        !new.is_call()
            && !new.claim.is_looser_than(old)
            && any_subjects(old, new.claim, |old, new| new.is_derived_from(old))
    };
    let parts: Vec<&Made<'_>> = fresh.iter().filter(is_part).collect();
    !parts.is_empty() && expectation(old).iter().all(|word| parts.iter().any(|part| mentions(part.claim, word)))
}

/// `double(2) == 4` as one row of a table for `double(given) == wanted`.
fn is_row_of(old: Made<'_>, new: Made<'_>) -> bool {
    let is_in_table = |word: &Word| new.test.words.contains(&word.text) || new.test.shared_words.contains(&word.text);
    new.check.is_repeated
        && !old.check.is_repeated
        && old.is_call() == new.is_call()
        && !new.claim.is_looser_than(old.claim)
        && (any_subjects(old.claim, new.claim, Term::takes_the_route_of)
            || (old.is_call() && old.claim.verb == new.claim.verb))
        && old.claim.words().filter(|word| word.is_value).all(is_in_table)
}

/// The same question on edited input, or after the code under test or a variable was renamed.
fn is_reworded(old: Made<'_>, new: Made<'_>) -> bool {
    let (was, is) = (old.claim, new.claim);
    if old.is_call() {
        return was.verb == is.verb || are_related(was, is) || (was.subjects.is_empty() && new.is_call());
    }
    let (expected_then, expected_now) = (expectation(was), expectation(is));
    let is_rename = |then: &Term, now: &Term| {
        let is_replaced = |(then, now): (&Word, &Word)| {
            then == now || !(new.test.words.contains(&then.text) || old.test.words.contains(&now.text))
        };
        then.written.len() == now.written.len() && then.written.iter().zip(&now.written).all(is_replaced)
    };
    let ends_alike = |then: &Term, now: &Term| {
        let ends = then.written.last().zip(now.written.last());
        ends.is_some_and(|(then, now)| {
            words(&then.text).last().is_some_and(|end| words(&now.text).any(|word| word.eq_ignore_ascii_case(end)))
        })
    };
    let overlap = |then: &Term, now: &Term| then.words().any(|word| now.words().any(|other| other == word));
    let is_variable = |term: &Term| term.written.len() == 1 && term.meant.len() == 1;
    let is_alike = |then: &Term, now: &Term| match expected_then.is_empty() {
        true => ends_alike(then, now) || (is_variable(then) && is_rename(then, now)),
        false => overlap(then, now) || is_rename(then, now),
    };
    any_subjects(was, is, Term::asks_the_same_as) || (expected_then == expected_now && any_subjects(was, is, is_alike))
}
