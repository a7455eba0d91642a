//! A file's outline, with the rest of the project, to a verdict on each of its tests.

use std::sync::Arc;

use utf_model::Severity;

use crate::body::{Flaw, Start};
use crate::census::Census;
use crate::discover::imports_runner;
use crate::link::{Follower, Lead, Library, collected_by};
use crate::outline::{Outline, Test};
use crate::rules::{
    copied_contract, duplicate_id, missing_contract, no_assertion, syntax_error, undefined_requirement,
    unreachable_assertion,
};
use crate::{Finding, Rule};

/// The rest of the project.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub library: &'a dyn Library,
    pub census: &'a Census,
}

#[derive(Debug, Default)]
pub struct Judgement {
    /// In the order of the file.
    pub tests: Vec<Verdict>,
    /// Findings that belong to no one test.
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Verdict {
    /// Into the outline's tests.
    pub index: usize,
    pub hollow: bool,
    pub findings: Vec<Finding>,
}

impl Verdict {
    pub fn is_blocked(&self) -> bool {
        self.findings.iter().any(|finding| finding.blocks && !finding.waived)
    }

    /// It passes only because its blocking findings are waived.
    pub fn is_waived(&self) -> bool {
        !self.is_blocked() && self.findings.iter().any(|finding| finding.blocks)
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.findings.iter().any(|finding| finding.rule == rule)
    }
}

impl Judgement {
    /// Every finding, with the verdict that it belongs to.
    pub fn all_findings(&self) -> impl Iterator<Item = (Option<&Verdict>, &Finding)> {
        let of_tests =
            self.tests.iter().flat_map(|verdict| verdict.findings.iter().map(move |finding| (Some(verdict), finding)));
        self.findings.iter().map(|finding| (None, finding)).chain(of_tests)
    }
}

/// The file's tests that their framework collects, here or through a subclass elsewhere, each with its index.
pub fn running_tests<'a>(
    outline: &'a Arc<Outline>,
    around: Surroundings<'a>,
) -> impl Iterator<Item = (usize, &'a Test)> {
    let mut runs = vec![false; outline.tests.len()];
    for (_, index) in collected_by(outline, around.library).into_iter().filter(|(file, _)| file.path == outline.path) {
        runs[index] = true;
    }
    let tests = outline.tests.iter().enumerate();
    tests
        .filter(move |(index, _)| runs[*index] || around.census.is_inherited(outline, *index))
        .filter(move |(_, test)| test.borrowed.is_none_or(|import| imports_runner(outline, import, around.library)))
}

/// Judges by every rule, with no waiver. [`Judgement::apply`] narrows that.
pub fn judge(outline: &Arc<Outline>, around: Surroundings<'_>) -> Judgement {
    let mut follower = Follower::new(around.library, outline);
    let requirements = around.library.requirements();
    let tests: Vec<Verdict> = running_tests(outline, around)
        .map(|(index, test)| {
            let mut findings = test.findings.clone();
            let here = outline.place(test.name_span);
            match &test.contract {
                None => findings.push(missing_contract::finding(test, outline)),
                Some(contract) => {
                    findings.extend(contract.id.as_ref().and_then(|id| duplicate_id::check(id, &here, around.census)))
                }
            }
            findings.extend(
                test.requirements().iter().filter_map(|cited| undefined_requirement::check(cited, &requirements)),
            );
            findings.extend(copied_contract::check(test, &here, around.census));
            let hollow = judge_body(test, &mut follower, &mut findings);
            // Room for four findings, where most tests have one, would be a third of a large check's memory.
            findings.shrink_to_fit();
            Verdict { index, hollow, findings }
        })
        .collect();
    let is_test_file = outline.collects == crate::Collects::All || !tests.is_empty();
    Judgement { findings: if is_test_file { outline.findings.clone() } else { Vec::new() }, tests }
}

/// Says whether the test is hollow.
fn judge_body(test: &Test, follower: &mut Follower<'_>, findings: &mut Vec<Finding>) -> bool {
    let evidence = &test.evidence;
    let (mut asserts, mut flaws) = (evidence.asserts, evidence.flaws.clone());
    flaws.retain(|flaw| !flaw.presumed_class.as_ref().is_some_and(|name| follower.is_function(name)));
    asserts |= flaws.len() < evidence.flaws.len();
    for reference in &evidence.references {
        // Once the test is known to be sound, only a flawed call is still of interest.
        if asserts && reference.flaw.is_none() {
            continue;
        }
        // A method that was found by its name alone may be another class's.
        let is_guess = reference.start == Start::Value && !reference.has_doubt;
        match (follower.lead(test.suite, reference), &reference.flaw) {
            (Lead::Silent, _) => {}
            (Lead::Unawaited, None) if is_guess => {}
            (_, Some(flaw)) if reference.called => flaws
                .push(Flaw { only_if_hollow: flaw.only_if_hollow || !reference.dropped || is_guess, ..*flaw.clone() }),
            (_, Some(_)) => {}
            (Lead::Unawaited, None) => flaws.extend(
                reference.unawaited.map(|call| unreachable_assertion::unawaited_helper(call, reference.name()).into()),
            ),
            (Lead::Asserts, None) => asserts = true,
        }
    }
    // A test that only acts may leave the checking to its suite's teardown.
    asserts |=
        test.is_checked_afterwards && flaws.is_empty() && evidence.references.iter().any(|reference| reference.called);
    // That is how a subclass opts out of a test.
    if test.is_skipped_stub && follower.overrides(test) {
        return false;
    }
    match evidence.broken {
        _ if asserts => {
            findings.extend(evidence.broken.filter(|_| !evidence.asserts).map(syntax_error::note));
            let reported = flaws.into_iter().filter(|flaw| !flaw.only_if_hollow);
            findings.extend(reported.map(|flaw| Finding {
                severity: Severity::Warning,
                blocks: false,
                ..flaw.finding
            }));
        }
        Some(error) => findings.push(syntax_error::in_test(&test.name, error)),
        None if flaws.is_empty() => findings.push(no_assertion::finding(&test.name, test.name_span)),
        None => findings.extend(flaws.into_iter().map(|flaw| flaw.finding)),
    }
    !asserts && evidence.broken.is_none()
}
