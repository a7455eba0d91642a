//! Behave's step definitions for the feature file.

use rustc_hash::FxHashSet;

use super::{python_string, unimplemented_step};
use crate::package::Scenario;

/// They raise `AssertionError`: Behave takes its own error for "pending", and passes that under `@wip`.
pub fn behave_steps(scenarios: &[Scenario]) -> String {
    let mut seen = FxHashSet::default();
    let steps: Vec<_> =
        scenarios.iter().flat_map(Scenario::steps).filter(|step| seen.insert((step.kind, step.text))).collect();
    let is_used = |kind: &&str| steps.iter().any(|step| step.kind == *kind);
    let kinds = ["Given", "Then", "When"].into_iter().filter(is_used).map(str::to_lowercase);
    let mut imports: Vec<String> = kinds.chain(["use_step_matcher".to_owned()]).collect();
    imports.sort();
    let mut module = format!("from behave import {}\n\nuse_step_matcher(\"re\")\n", imports.join(", "));
    for (step, number) in steps.iter().zip(1..) {
        let mut pattern = literal_pattern(step.text);
        // Behave calls it ambiguous if an earlier step matches the text of a pattern.
        while pattern != step.text && seen.contains(&(step.kind, pattern.as_str())) {
            pattern = format!("(?:{pattern})");
        }
        module += &format!(
            "\n\n@{}({})\ndef step_{number}(context):\n    raise AssertionError({})\n",
            step.kind.to_lowercase(),
            python_string(&pattern),
            python_string(&unimplemented_step(step.text))
        );
    }
    module
}

/// Behave refuses a pattern that ends in `$`, even an escaped one, so classes do the escaping where they can.
fn literal_pattern(text: &str) -> String {
    let literal = |letter: char| match letter {
        '\\' | '^' | '[' | ']' => format!("\\{letter}"),
        '.' | '$' | '*' | '+' | '?' | '{' | '}' | '(' | ')' | '|' => format!("[{letter}]"),
        _ => letter.to_string(),
    };
    text.chars().map(literal).collect()
}
