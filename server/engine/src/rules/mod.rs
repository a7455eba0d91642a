//! Every rule, one to a file: what it is for, and the check itself.

pub(crate) mod constant_assertion;
pub(crate) mod copied_contract;
pub mod coverage_mismatch;
pub mod deleted_test;
pub(crate) mod duplicate_body;
pub(crate) mod duplicate_id;
pub mod duplicate_requirement;
pub(crate) mod focused_test;
pub(crate) mod invalid_ignore;
pub(crate) mod loosened_assertion;
pub(crate) mod low_score;
pub(crate) mod missing_contract;
pub(crate) mod missing_section;
pub(crate) mod misspelt_label;
pub(crate) mod new_skip;
pub(crate) mod no_assertion;
pub(crate) mod outcome_mismatch;
pub(crate) mod placeholder_section;
pub(crate) mod rejected_section;
pub(crate) mod removed_assertion;
pub(crate) mod shadowed_test;
pub(crate) mod skip_without_reason;
pub mod stale_baseline;
pub(crate) mod stub_assertion;
pub(crate) mod swallowed_assertion;
pub(crate) mod syntax_error;
pub(crate) mod unawaited_assertion;
pub mod undefined_requirement;
pub(crate) mod unfinished_assertion;
pub mod unproven_test;
pub(crate) mod unreachable_assertion;
pub(crate) mod unread_framework;
pub mod unreadable_file;
pub(crate) mod unused_ignore;
pub(crate) mod weak_section;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use utf_model::Severity;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// The block and its score.
    Contract,
    /// Tests and assertions that cannot fail.
    Hollow,
    /// What a test says or seems to do, against what it does.
    Claims,
    /// What `--since` finds.
    Weakening,
    /// Files and waivers that are not in order.
    Upkeep,
}

impl Group {
    pub const ALL: [Group; 5] = [Self::Contract, Self::Hollow, Self::Claims, Self::Weakening, Self::Upkeep];

    pub fn name(self) -> &'static str {
        match self {
            Self::Contract => "contract",
            Self::Hollow => "hollow",
            Self::Claims => "claims",
            Self::Weakening => "weakening",
            Self::Upkeep => "upkeep",
        }
    }
}

pub struct About {
    pub name: &'static str,
    pub group: Group,
    pub severity: Severity,
    pub blocks: bool,
    pub summary: &'static str,
    pub reason: &'static str,
    /// The name of a file that the examples could stand in.
    pub file: &'static str,
    pub bad: &'static str,
    pub good: &'static str,
}

macro_rules! rules {
    ($($module:ident => $variant:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Rule {
            $($variant,)*
        }

        impl Rule {
            pub const ALL: &[Rule] = &[$(Self::$variant,)*];

            pub fn about(self) -> &'static About {
                match self {
                    $(Self::$variant => &$module::ABOUT,)*
                }
            }
        }
    };
}

rules! {
    missing_contract => MissingContract,
    missing_section => MissingSection,
    misspelt_label => MisspeltLabel,
    placeholder_section => PlaceholderSection,
    rejected_section => RejectedSection,
    weak_section => WeakSection,
    low_score => LowScore,
    duplicate_id => DuplicateId,
    undefined_requirement => UndefinedRequirement,
    duplicate_requirement => DuplicateRequirement,
    no_assertion => NoAssertion,
    constant_assertion => ConstantAssertion,
    unreachable_assertion => UnreachableAssertion,
    swallowed_assertion => SwallowedAssertion,
    unfinished_assertion => UnfinishedAssertion,
    stub_assertion => StubAssertion,
    unawaited_assertion => UnawaitedAssertion,
    outcome_mismatch => OutcomeMismatch,
    coverage_mismatch => CoverageMismatch,
    unproven_test => UnprovenTest,
    copied_contract => CopiedContract,
    duplicate_body => DuplicateBody,
    shadowed_test => ShadowedTest,
    focused_test => FocusedTest,
    skip_without_reason => SkipWithoutReason,
    deleted_test => DeletedTest,
    new_skip => NewSkip,
    removed_assertion => RemovedAssertion,
    loosened_assertion => LoosenedAssertion,
    unreadable_file => UnreadableFile,
    syntax_error => SyntaxError,
    unread_framework => UnreadFramework,
    invalid_ignore => InvalidIgnore,
    unused_ignore => UnusedIgnore,
    stale_baseline => StaleBaseline,
}

impl Rule {
    pub fn name(self) -> &'static str {
        self.about().name
    }

    /// Whether it reads the verdicts of `utf prove`, which not every machine has.
    pub fn needs_proof(self) -> bool {
        matches!(self, Self::CoverageMismatch | Self::UnprovenTest)
    }

    /// The rule of this name, or the rules of this group.
    pub fn named(name: &str) -> Result<Vec<Rule>, UnknownRule> {
        let wanted = name.trim().to_ascii_lowercase().replace('_', "-");
        let matches = |rule: &Rule| rule.name() == wanted || rule.about().group.name() == wanted;
        let rules: Vec<Rule> = Self::ALL.iter().copied().filter(matches).collect();
        if rules.is_empty() { Err(UnknownRule(name.trim().to_owned())) } else { Ok(rules) }
    }
}

#[derive(Debug)]
pub struct UnknownRule(String);

impl std::fmt::Display for UnknownRule {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = Rule::ALL.iter().map(|rule| rule.name()).chain(Group::ALL.map(Group::name));
        write!(out, "there is no rule `{}`", self.0)?;
        match crate::words::nearest(&self.0, names, 3).first() {
            Some(near) => write!(out, "; did you mean `{near}`?"),
            None => write!(out, "; `utf rule` lists them"),
        }
    }
}

impl std::error::Error for UnknownRule {}

/// A test with a complete block, for the rules' examples. Each argument replaces the line of that name.
macro_rules! example {
    ($name:literal, id = $id:literal, outcome = $outcome:literal, gaps = $gaps:literal, code = $code:literal) => {
        $crate::rules::example!($name, $id, "REQ-12", $outcome, $gaps, $code)
    };
    (requirement = $requirement:literal) => {
        $crate::rules::example!(
            "test_total",
            "TC-CART-001",
            $requirement,
            "EXPECTED_OUTCOME: total returns exactly 5, and the list of lines is left unchanged.",
            "GAPS_MISSING: Does not cover discounts, rounding or an empty cart.",
            "assert total([2, 3]) == 5"
        )
    };
    ($name:literal, $id:literal, $requirement:literal, $outcome:literal, $gaps:literal, $code:literal) => {
        concat!(
            "def ",
            $name,
            "():\n",
            "    # --- ",
            $id,
            " ---\n",
            "    # WHY_GENERATED: Customers pay this total, so a wrong sum loses money on every order.\n",
            "    # REQUIREMENT_MAPPING: ",
            $requirement,
            "\n",
            "    # HOW_IT_EXERCISES: GIVEN a cart with two lines priced at 2 and 3 WHEN its total is asked for\n",
            "    #   THEN the sum of both lines comes back.\n",
            "    # COVERAGE_CONTRIBUTION: Line coverage of cart.total, about 40% of the module\n",
            "    # ",
            $outcome,
            "\n",
            "    # ",
            $gaps,
            "\n",
            "    # MEANINGFULNESS_CHECK: Meaningful: no other test checks the sum on the checkout path.\n",
            "    ",
            $code,
            "\n",
        )
    };
    ($name:literal, id = $id:literal) => {
        $crate::rules::example!(
            $name,
            id = $id,
            outcome = "EXPECTED_OUTCOME: total returns exactly 5, and the list of lines is left unchanged.",
            gaps = "GAPS_MISSING: Does not cover discounts, rounding or an empty cart.",
            code = "assert total([2, 3]) == 5"
        )
    };
    (second, id = $id:literal) => {
        concat!(
            "\n",
            $crate::rules::example!(
                "test_order",
                id = $id,
                outcome = "EXPECTED_OUTCOME: total returns 5 with the dearer line first, as with it last.",
                gaps = "GAPS_MISSING: Does not cover carts of more than two lines.",
                code = "assert total([3, 2]) == 5"
            )
        )
    };
    (gaps = $gaps:literal) => {
        $crate::rules::example!(
            "test_total",
            id = "TC-CART-001",
            outcome = "EXPECTED_OUTCOME: total returns exactly 5, and the list of lines is left unchanged.",
            gaps = $gaps,
            code = "assert total([2, 3]) == 5"
        )
    };
    () => {
        $crate::rules::example!("test_total", id = "TC-CART-001")
    };
}
pub(crate) use example;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Checked;

    #[test]
    fn each_bad_example_breaks_its_rule_and_each_good_one_does_not() {
        // These need a second revision, a disk or a baseline, and are tested through the binary.
        let needs_more = |rule: &Rule| {
            rule.about().group == Group::Weakening
                || rule.needs_proof()
                || matches!(
                    rule,
                    Rule::UnreadableFile
                        | Rule::StaleBaseline
                        | Rule::UndefinedRequirement
                        | Rule::DuplicateRequirement
                )
        };
        for &rule in Rule::ALL.iter().filter(|rule| !needs_more(rule)) {
            let about = rule.about();
            assert!(Checked::new(about.file, about.bad).rules().contains(&rule), "{}", about.name);
            let good = Checked::new(about.file, about.good).rules();
            assert!(
                good.iter().all(|other| *other == Rule::MissingContract && rule != *other),
                "{}: {good:?}",
                about.name
            );
        }
    }

    #[test]
    fn names_in_json_are_the_rules_own() {
        for rule in Rule::ALL {
            assert_eq!(heck::ToKebabCase::to_kebab_case(format!("{rule:?}").as_str()), rule.name());
        }
    }
}
