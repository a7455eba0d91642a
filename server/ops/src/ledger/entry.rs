//! One test, with what its history shows of it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use utf_engine::words::{is_any_of, words};
use utf_engine::{Finding, Outline, Requirement, Requirements, Test, Verdict};
use utf_model::{TestKey, TestOutcome};
use utf_store::{Standing, StoredTest, TestFacts, TestRow};

use super::{Status, iso_time};

/// One test of today's source.
pub struct Entry {
    pub outline: Arc<Outline>,
    /// By every rule. No waiver has a say in what verifies a requirement.
    pub verdict: Verdict,
    pub key: TestKey,
    pub stored: Option<StoredTest>,
    pub standing: Option<Standing>,
    /// Its result is for the code as it is now.
    pub is_fresh: bool,
}

impl Entry {
    pub fn test(&self) -> &Test {
        &self.outline.tests[self.verdict.index]
    }

    pub fn line(&self) -> u32 {
        self.outline.place(self.test().name_span).line
    }

    /// Its ID, or else its place and name.
    pub fn label(&self) -> String {
        self.test().id().map_or_else(|| self.key.to_string(), str::to_owned)
    }

    pub fn requirement_ids(&self) -> Vec<String> {
        self.test().requirements().iter().map(|cited| cited.id.clone()).collect()
    }

    /// A test whose code could not be judged is no evidence either.
    pub fn is_blocked(&self) -> bool {
        self.verdict.is_blocked() || self.verdict.findings.iter().any(Finding::leaves_unjudged)
    }

    /// It has no block and is not hollow, as most tests are in a project that has just taken utf up.
    pub fn lacks_only_contract(&self) -> bool {
        self.test().contract.is_none() && !self.verdict.hollow
    }

    /// Why it is blocked.
    pub fn violations(&self) -> Vec<&str> {
        let blocking = self.verdict.findings.iter().filter(|finding| finding.blocks || finding.leaves_unjudged());
        blocking.map(|finding| finding.message.as_str()).collect()
    }

    pub fn last_result(&self, requirements: &Requirements) -> Option<LastResult> {
        let is_fresh =
            self.is_fresh && self.test().requirements().iter().all(|cited| self.ran_against(&cited.id, requirements));
        self.standing.as_ref().map(|standing| LastResult::of(standing, !is_fresh))
    }

    pub fn outcome(&self) -> Option<TestOutcome> {
        self.standing.as_ref().map(Standing::outcome)
    }

    pub fn has_passed_on_todays_code(&self) -> bool {
        self.is_fresh && self.outcome() == Some(TestOutcome::Passed)
    }

    pub fn has_failed_on_todays_code(&self) -> bool {
        let mut cases = self.standing.iter().flat_map(|standing| standing.cases.values());
        self.is_fresh && cases.any(|case| case.outcome.is_failure() && !case.is_carried)
    }

    /// As evidence for one requirement that it cites.
    pub fn status_for(&self, id: &str, requirements: &Requirements) -> Status {
        self.status_if(self.is_fresh && self.ran_against(id, requirements))
    }

    /// Whether its result is for the requirement as that reads now.
    pub fn ran_against(&self, id: &str, requirements: &Requirements) -> bool {
        let recorded = self.standing.as_ref().and_then(|standing| standing.requirements.get(id));
        recorded == Some(&requirement_hash(requirements.get(id)))
    }

    pub fn row(&self) -> Option<TestRow> {
        self.stored.as_ref().map(|stored| stored.row)
    }

    /// The worst that it shows for any requirement.
    pub fn status(&self, requirements: &Requirements) -> Status {
        let by_requirement = self.test().requirements().iter().map(|cited| self.status_for(&cited.id, requirements));
        by_requirement.min().unwrap_or_else(|| self.status_if(self.is_fresh))
    }

    fn status_if(&self, is_fresh: bool) -> Status {
        match self.outcome() {
            Some(outcome) if outcome.is_failure() => Status::Failing,
            _ if self.is_blocked() => Status::Blocked,
            Some(_) if !is_fresh => Status::Stale,
            None | Some(TestOutcome::Skipped) => Status::NotRun,
            Some(_) => Status::Verified,
        }
    }

    /// A type that was given to `register` stays. Otherwise the path tells.
    pub fn test_type(&self) -> &str {
        const TYPES: [&str; 6] = ["e2e", "integration", "api", "security", "performance", "contract"];
        let by_path = || TYPES.into_iter().find(|kind| words(&self.key.file).any(|word| is_any_of(word, &[kind])));
        let stored = self.stored.as_ref().map(|stored| stored.facts.test_type.as_str()).filter(|kind| !kind.is_empty());
        stored.or_else(by_path).unwrap_or(if self.outline.framework() == "playwright" { "e2e" } else { "unit" })
    }

    /// `test_type` is empty unless someone has named one.
    pub fn facts(&self, test_type: Option<&str>) -> TestFacts {
        let stored_type = self.stored.as_ref().map(|stored| stored.facts.test_type.as_str());
        TestFacts {
            key: self.key.clone(),
            id: self.test().id().map(str::to_owned),
            language: self.outline.language().name().to_owned(),
            framework: self.outline.framework().to_owned(),
            test_type: test_type.or(stored_type).unwrap_or_default().to_owned(),
            requirements: self.requirement_ids(),
            score: self.test().score().fraction(),
            code_hash: self.test().code_hash,
            is_legacy: false,
        }
    }
}

/// One that lives in a tracker has no text here, and so cannot go stale.
pub fn requirement_hash(requirement: Option<&Requirement>) -> u64 {
    requirement.map_or(0, Requirement::text_hash)
}

#[derive(Serialize, JsonSchema)]
pub struct LastResult {
    pub outcome: TestOutcome,
    /// The code or a cited requirement has changed since.
    pub stale: bool,
    pub flaky: bool,
    pub seconds: Option<f64>,
    pub message: Option<String>,
    pub cases: usize,
    pub written_at: Option<String>,
}

impl LastResult {
    pub fn of(standing: &Standing, stale: bool) -> Self {
        Self {
            outcome: standing.outcome(),
            stale,
            flaky: standing.flaky,
            seconds: standing.seconds(),
            message: standing.message().map(str::to_owned),
            cases: standing.cases.len(),
            written_at: jiff::Timestamp::from_microsecond(standing.written_at).ok().map(iso_time),
        }
    }
}
