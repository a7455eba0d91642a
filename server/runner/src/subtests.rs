//! Go passes a test whose subtests were all skipped, though a table test has then checked nothing.

use std::collections::HashMap;

use utf_model::{Case, TestOutcome};

/// Marks each such test, and leaves its outcome as Go gave it. The cases are those of one report, in any order.
pub fn mark_idle_parents<'a>(cases: impl IntoIterator<Item = &'a mut Case>) {
    let mut cases: Vec<&mut Case> = cases.into_iter().filter(|case| case.name.starts_with("Test")).collect();
    if !cases.iter().any(|case| case.outcome == TestOutcome::Skipped && case.name.contains('/')) {
        return;
    }
    // A subtest's name is longer than that of each test around it.
    cases.sort_by_key(|case| std::cmp::Reverse(case.name.len()));
    let mut is_idle = HashMap::<(String, String), bool>::new();
    for case in cases {
        let key = |name: &str| (case.classname.clone(), name.to_owned());
        let parents: Vec<_> = case.name.match_indices('/').map(|(slash, _)| key(&case.name[..slash])).collect();
        if case.outcome == TestOutcome::Passed && is_idle.get(&key(&case.name)) == Some(&true) {
            case.idle_depth = Some(parents.len());
        }
        for parent in parents {
            *is_idle.entry(parent).or_insert(true) &= case.outcome == TestOutcome::Skipped || case.idle_depth.is_some();
        }
    }
}

#[cfg(test)]
mod tests {
    use utf_model::TestOutcome::{Passed, Skipped};

    use super::*;

    #[test]
    fn a_parent_is_idle_unless_some_subtest_passed() {
        let reported = [
            ("TestIdle", Passed),
            ("TestIdle/group", Passed),
            ("TestIdle/group/a", Skipped),
            ("TestBusy/a", Skipped),
            ("TestBusy/b", Passed),
            ("TestBusy", Passed),
            ("TestIdleToo", Passed),
        ];
        let mut cases = reported.map(|(name, outcome)| Case::new("shop".to_owned(), name.to_owned(), outcome));
        mark_idle_parents(&mut cases);
        assert!(cases.iter().zip(reported).all(|(case, (_, outcome))| case.outcome == outcome));
        assert_eq!(cases.map(|case| case.idle_depth), [Some(0), Some(1), None, None, None, None, None]);
    }
}
