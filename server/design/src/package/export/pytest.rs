//! A pytest module: for each case, a parametrized test with its drafted contract.

use rustc_hash::FxHashSet;
use utf_engine::Language::Python;
use utf_engine::block_comment;
use utf_engine::contract::Section;
use utf_engine::words::listed;
use utf_scaffold::HOLE;
use utf_scaffold::syntax::{hole, test_name};

use super::python_string;
use crate::package::TestCase;

pub fn pytest(cases: &[TestCase]) -> String {
    let (mut module, mut names) = ("import pytest\n".to_owned(), FxHashSet::default());
    for case in cases {
        let mut name = test_name(&case.title, Python);
        if !case.title.is_ascii() || names.contains(&name) {
            name = test_name(&case.id, Python);
        }
        while !names.insert(name.clone()) {
            name.push('_');
        }
        let list = |steps: &Vec<String>| {
            let steps: Vec<String> = steps.iter().map(|step| python_string(step)).collect();
            format!("            [{}],\n", steps.join(", "))
        };
        module += &format!(
            r#"

@pytest.mark.parametrize(
    ("given", "when", "then"),
    [
        pytest.param(
{}            id="{}",
        ),
    ],
)
def {name}(given, when, then):
{}    {}
"#,
            [&case.preconditions, &case.steps, &case.expected_results].map(list).concat(),
            case.id,
            block_comment(Python, "    ", "\n", &case.id, &|wanted| section(wanted, case)),
            hole("arrange `given`, do `when`, and assert `then`", Python),
        );
    }
    module
}

/// The TODO keeps the test blocked until a person has written it.
fn section(section: Section, case: &TestCase) -> String {
    let criteria = listed(case.covers_ac.iter().map(|id| quoted(id)), "and");
    let all = |steps: &[String]| listed(steps.iter().map(|step| quoted(step)), "and");
    match section {
        Section::TestId => String::new(),
        Section::Why => {
            format!("Users are promised this by {criteria}, and accept the work by it: {}", quoted(&case.title))
        }
        Section::Requirement => case.covers_ac.join(", "),
        Section::How => format!(
            "TODO: fill each {HOLE}. GIVEN the system with {},\nWHEN the test takes these steps: {},\nTHEN it checks the outcome: {}.",
            if case.preconditions.is_empty() {
                "no set-up of its own".to_owned()
            } else {
                format!("this set-up: {}", all(&case.preconditions))
            },
            all(&case.steps),
            all(&case.expected_results)
        ),
        Section::Coverage => format!("Path coverage of one way through {criteria}; the share is not measured."),
        Section::Outcome => {
            format!("The test passes only if {}, and fails on any other outcome.", all(&case.expected_results))
        }
        Section::Gaps => format!("Only this one case is tried; whether it shows all of {criteria} is not assessed."),
        Section::Meaning => "Meaningful once its holes are filled; until then it fails and shows nothing.".to_owned(),
    }
}

/// A block is never wrapped inside backticks, so no line of it can start with a user's text and pass for a label.
fn quoted(text: &str) -> String {
    format!("`{}`", text.replace('`', "'"))
}
