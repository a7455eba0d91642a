//! Compares the tests of two revisions: which changed, and which were weakened.

mod checks;
mod claim;
mod losses;
mod term;

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use utf_model::{Pairing, Span, TestKey};
use xxhash_rust::xxh3::Xxh3;

pub(crate) use checks::Check;
pub use checks::{Revision, Sources};

use crate::body::{Body, FileScope, Scope};
use crate::discover::{Declaration, Source};
use crate::form::{Chain, Kind, Node};
use crate::judge::Judgement;
use crate::link::Follower;
use crate::outline::{File, Outline};
use crate::rules::new_skip;
use crate::waivers::Waivers;
use crate::{Finding, marks};
use checks::Routine;
use losses::Difference;
use term::Word;

/// The share of their words that two tests with different names must have in common to be the same test.
const MIN_LIKENESS: f64 = 0.4;

/// What is compared of one test.
pub struct Profile {
    pub key: TestKey,
    pub line: u32,
    /// Into its outline's tests.
    pub index: usize,
    pub(crate) name_span: Span,
    pub(crate) skips: usize,
    id: Option<String>,
    /// Of its code without its name, and of all its words with the comments. Formatting changes neither.
    code_hash: u64,
    wording_hash: u64,
    checks: Vec<Check>,
    waivers: Waivers,
    /// The names and values in its code, and those in its file outside every test.
    words: FxHashSet<String>,
    shared_words: Arc<FxHashSet<String>>,
}

#[derive(Default)]
pub struct Comparison {
    /// The tests of the later revision that are new or changed, by position, each with what weakens it.
    pub changed: Vec<(usize, Vec<Finding>)>,
    /// The tests of the earlier revision that are gone, by position.
    pub deleted: Vec<usize>,
}

impl Revision<'_> {
    /// Those of the tests in `judgement`.
    pub fn profiles(&self, outline: &Arc<Outline>, judgement: &Judgement) -> Vec<Profile> {
        let mut profiles = Vec::new();
        self.sources.visit(&outline.path, &mut |file| {
            if let Ok(source) = file.parse(None) {
                profiles = self.profiles_in(&file, &source, outline, judgement);
            }
        });
        profiles
    }

    fn profiles_in(
        &self,
        file: &File<'_>,
        source: &Source<'_>,
        outline: &Arc<Outline>,
        judgement: &Judgement,
    ) -> Vec<Profile> {
        let (form, tests) = (&source.form, &source.found.tests);
        let scope = FileScope::new(source, file.path, &file.options.assertions);
        let mut follower = Follower::new(self.sources, outline);
        let test_nodes: FxHashSet<_> = tests.iter().map(|test| form.node(test.node).decorated().id).collect();
        let outside_tests = || form.root().subtree_until(|node| test_nodes.contains(&node.id));
        let shared_words =
            Arc::new(outside_tests().filter_map(Word::of).map(|word| word.text).collect::<FxHashSet<_>>());
        let skipped_regions =
            marks::skipped_regions(&scope, outside_tests().filter(|node| !test_nodes.contains(&node.id)));
        let profile = |(index, declaration): (usize, &Declaration)| {
            let test = &outline.tests[index];
            let body = Body::read(Scope::of_test(&scope, declaration));
            let (node, code) = (form.node(declaration.node).decorated(), form.node(declaration.code));
            let parts = node.subtree().chain(code.subtree().filter(|_| !node.holds(code)));
            let parts = parts.filter(|part| !test.name_span.contains(part.span()));
            let routine = Routine::of(&body, test.suite, is_parametrized(node));
            let letters = file.text[test.span.range()].chars().filter(|letter| letter.is_alphanumeric());
            Profile {
                key: outline.key(test),
                line: outline.place(test.name_span).line,
                index,
                name_span: test.name_span,
                skips: test.skips
                    + marks::assumptions(&body)
                    + skipped_regions.iter().filter(|region| region.contains(test.name_span)).count(),
                id: test.id().map(str::to_owned),
                code_hash: hash_meaning(parts.clone()),
                wording_hash: xxhash_rust::xxh3::xxh3_64(letters.collect::<String>().to_lowercase().as_bytes()),
                checks: self.checks(&routine, outline, &mut follower),
                waivers: outline.waivers(Some(index)),
                words: parts.filter_map(Word::of).map(|word| word.text).collect(),
                shared_words: shared_words.clone(),
            }
        };
        judgement
            .tests
            .iter()
            .filter_map(|verdict| Some((verdict.index, tests.get(verdict.index)?)))
            .map(profile)
            .collect()
    }
}

/// Whether a runner calls the test once for each row of a table.
fn is_parametrized(test: Node<'_>) -> bool {
    let takes_rows =
        |name: &str| matches!(name, "each" | "for" | "TEST_P") || name.to_lowercase().starts_with("paramet");
    let heads = test.decorators().chain([test]).chain(test.first());
    heads.flat_map(|head| Chain::of(head).links).any(|link| takes_rows(link.name))
        || test.ancestors().any(|outer| {
            outer.is(Kind::Loop) || Chain::of(outer).names().any(|name| takes_rows(name) || name == "forEach")
        })
}

/// Leaves out what a formatter may change: spacing, quotes, brackets, commas and docstrings.
fn hash_meaning<'f>(code: impl Iterator<Item = Node<'f>>) -> u64 {
    let mut hasher = Xxh3::new();
    for node in code {
        match node.kind() {
            Kind::Text if node.parent_is(Kind::Statement) => {}
            Kind::Block => hasher.update(&node.children().count().to_le_bytes()),
            Kind::Binary | Kind::Unary | Kind::Not | Kind::Assign => hasher.update(node.operator().as_bytes()),
            Kind::Assert | Kind::Return | Kind::Throw | Kind::Await | Kind::Call | Kind::If | Kind::Loop => {
                hasher.update(&[node.kind() as u8])
            }
            _ => hasher
                .update(Word::of(node).map(|word| word.text.replace(['"', '\''], "")).unwrap_or_default().as_bytes()),
        }
    }
    hasher.digest()
}

pub fn compare(before: &[Profile], after: &[Profile]) -> Comparison {
    let partners = pair(before, after);
    let earlier = |position: usize| partners[position].map(|old| &before[old]);
    let differences: Vec<Difference<'_>> =
        after.iter().enumerate().map(|(position, new)| Difference::between(earlier(position), new)).collect();
    let fresh: Vec<_> = differences
        .iter()
        .enumerate()
        .flat_map(|(test, each)| each.fresh.iter().map(move |made| (test, *made)))
        .collect();

    let changed = after.iter().enumerate().filter_map(|(position, new)| {
        let Some(old) = earlier(position) else { return Some((position, Vec::new())) };
        let elsewhere = fresh.iter().filter(|(test, _)| *test != position).map(|(_, made)| *made);
        let mut findings = differences[position].findings(new, elsewhere);
        findings.extend(new_skip::check(old, new));
        findings.iter_mut().for_each(|finding| new.waivers.apply_since(&old.waivers, finding));
        let is_edited = (old.code_hash, old.wording_hash) != (new.code_hash, new.wording_hash);
        (is_edited || !findings.is_empty()).then_some((position, findings))
    });
    let kept: FxHashSet<usize> = partners.iter().flatten().copied().collect();
    Comparison { changed: changed.collect(), deleted: (0..before.len()).filter(|old| !kept.contains(old)).collect() }
}

/// For each later test, the position of its earlier self. A test is followed by its place and name, then by its ID,
/// then by its code, then by its name in another file, and at last by likeness.
fn pair(before: &[Profile], after: &[Profile]) -> Vec<Option<usize>> {
    let mut pairing = Pairing::new(before, after);
    pair_by(&mut pairing, |test| Some((&test.key, test.code_hash)));
    pair_by(&mut pairing, |test| Some(&test.key));
    pair_by(&mut pairing, |test| test.id.as_ref());
    pair_by(&mut pairing, |test| Some(test.code_hash));
    pair_by(&mut pairing, |test| Some((&test.key.suite, &test.key.name)));

    let single_old: Vec<usize> = pairing.unpaired_old().collect();
    let mut partners = pairing.partners;
    let single_new = (0..after.len()).filter(|new| partners[*new].is_none());
    let couples = single_new.flat_map(|new| single_old.iter().map(move |old| (*old, new)));
    let mut alike: Vec<_> =
        couples.filter_map(|(old, new)| Some((likeness(&before[old], &after[new])?, old, new))).collect();
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut taken = FxHashSet::default();
    for (_, old, new) in alike {
        if partners[new].is_none() && taken.insert(old) {
            partners[new] = Some(old);
        }
    }
    partners
}

fn pair_by<'p, K: Eq + Hash>(pairing: &mut Pairing<'p, Profile, Profile>, key: impl Fn(&'p Profile) -> Option<K>) {
    pairing.by(&key, &key);
}

/// Nothing unless they have much of their code in common, and check some value that is reached in the same way.
fn likeness(old: &Profile, new: &Profile) -> Option<f64> {
    fn subjects(test: &Profile) -> impl Iterator<Item = &Vec<Word>> {
        let claims =
            test.checks.iter().flat_map(|check| check.call.as_ref().map_or(&check.claims[..], std::slice::from_ref));
        let of_values = claims.filter(|claim| claim.demand != crate::language::Demand::Raises);
        of_values.flat_map(|claim| &claim.subjects).map(|subject| &subject.meant)
    }
    let common = old.words.intersection(&new.words).count();
    let share = common as f64 / (old.words.len() + new.words.len() - common).max(1) as f64;
    (share >= MIN_LIKENESS && subjects(old).any(|subject| subjects(new).any(|other| other == subject))).then_some(share)
}
