use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Score;
use crate::words::{nearest, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub enum Section {
    #[serde(rename = "test_id")]
    TestId,
    #[serde(rename = "why_generated")]
    Why,
    #[serde(rename = "requirement_mapping")]
    Requirement,
    #[serde(rename = "how_it_exercises")]
    How,
    #[serde(rename = "coverage_contribution")]
    Coverage,
    #[serde(rename = "expected_outcome")]
    Outcome,
    #[serde(rename = "gaps_missing")]
    Gaps,
    #[serde(rename = "meaningfulness_check")]
    Meaning,
}

struct Facts {
    key: &'static str,
    label: &'static str,
    title: &'static str,
    thousandths: u16,
    /// Lower case, letters only.
    spellings: &'static [&'static str],
    purpose: &'static str,
}

const FACTS: [Facts; 8] = [
    Facts {
        key: "test_id",
        label: "TEST_ID",
        title: "Test ID",
        thousandths: 100,
        spellings: &["testid"],
        purpose: "an ID that no other test has, such as TC-CART-001",
    },
    Facts {
        key: "why_generated",
        label: "WHY_GENERATED",
        title: "Why This Test Was Generated",
        thousandths: 100,
        spellings: &["whygenerated", "why", "whythistest", "whythistestwasgenerated"],
        purpose: "what goes wrong for users if this behaviour breaks",
    },
    Facts {
        key: "requirement_mapping",
        label: "REQUIREMENT_MAPPING",
        title: "Requirement / Behavior Mapped",
        thousandths: 150,
        spellings: &["requirementmapping", "req", "requirement", "behavior", "requirementbehaviormapped"],
        purpose: "the ID of each requirement that this test verifies",
    },
    Facts {
        key: "how_it_exercises",
        label: "HOW_IT_EXERCISES",
        title: "How the Test Exercises the System",
        thousandths: 200,
        spellings: &["howitexercises", "how", "howthetest", "howthetestexercisesthesystem"],
        purpose: "GIVEN the set-up, WHEN the action, THEN what is asserted",
    },
    Facts {
        key: "coverage_contribution",
        label: "COVERAGE_CONTRIBUTION",
        title: "Coverage Contribution",
        thousandths: 150,
        spellings: &["coveragecontribution", "cov", "coverage"],
        purpose: "the kind of coverage, the code it reaches and a percentage",
    },
    Facts {
        key: "expected_outcome",
        label: "EXPECTED_OUTCOME",
        title: "Expected Outcome",
        thousandths: 150,
        spellings: &["expectedoutcome", "out", "expected"],
        purpose: "the exact values, status codes or errors that are expected",
    },
    Facts {
        key: "gaps_missing",
        label: "GAPS_MISSING",
        title: "What's Missing / Gaps",
        thousandths: 100,
        spellings: &["gapsmissing", "gap", "gaps", "missing", "whatsmissing", "whatsmissinggaps"],
        purpose: "the cases that this test leaves out",
    },
    Facts {
        key: "meaningfulness_check",
        label: "MEANINGFULNESS_CHECK",
        title: "Meaningfulness Check",
        thousandths: 50,
        spellings: &["meaningfulnesscheck", "mean", "meaningful", "meaningfulness"],
        purpose: "a verdict (meaningful, redundant or hallucinated) and its reason",
    },
];

impl Section {
    pub const ALL: [Section; 8] = [
        Self::TestId,
        Self::Why,
        Self::Requirement,
        Self::How,
        Self::Coverage,
        Self::Outcome,
        Self::Gaps,
        Self::Meaning,
    ];

    fn facts(self) -> &'static Facts {
        &FACTS[self as usize]
    }

    /// Its name in JSON.
    pub fn key(self) -> &'static str {
        self.facts().key
    }

    /// Its name in a comment.
    pub fn label(self) -> &'static str {
        self.facts().label
    }

    /// Its name in a report.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// What belongs in it.
    pub fn purpose(self) -> &'static str {
        self.facts().purpose
    }

    pub fn weight(self) -> Score {
        Score::from_thousandths(self.facts().thousandths)
    }

    /// The section that a label names, in any case and with any separators.
    pub fn labelled(label: &str) -> Option<Section> {
        let letters = || label.bytes().filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
        Self::ALL
            .into_iter()
            .find(|section| section.facts().spellings.iter().any(|spelling| letters().eq(spelling.bytes())))
    }

    /// The section that an unknown label was probably meant to name.
    pub fn resembling(label: &str) -> Option<Section> {
        let letters: String = words(label).collect::<String>().to_ascii_lowercase();
        let slips = match letters.len() {
            0..=5 => 0,
            6..=9 => 1,
            _ => 3,
        };
        let spellings = FACTS.iter().flat_map(|facts| facts.spellings.iter().copied());
        let by_spelling = nearest(&letters, spellings, slips).first().and_then(|spelling| Self::labelled(spelling));
        let is_shouted = label.contains('_') && !label.contains(char::is_lowercase);
        by_spelling.or_else(|| Self::labelled(words(label).next().filter(|_| is_shouted)?))
    }
}
