//! Test cases that a model or a person wrote: their fields, and their IDs.

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use utf_engine::FreeIds;
use utf_engine::contract::is_test_id;
use utf_engine::words::is_any_of;

use super::text::distinct;
use super::{CASE_ID, Diagnostic, Fault, Members, TestCase};

/// A case with an invalid field is left out, and covers nothing. `source` names where they came from.
pub fn read_cases(items: &[Value], source: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<TestCase> {
    let mut cases = Vec::new();
    for (item, number) in items.iter().zip(1..) {
        match read_case(item) {
            Ok(case) => cases.push(case),
            Err(error) => {
                diagnostics.push(Fault::InvalidField.saying(format!("test case {number} of {source}: {error}")))
            }
        }
    }
    cases
}

fn read_case(item: &Value) -> Result<TestCase> {
    let members = Members::of(item)?;
    let case = TestCase {
        id: members.required(CASE_ID)?.join(" "),
        proposed_id: None,
        title: members.required(&["title", "name"])?.join(" "),
        covers_ac: distinct(members.links()?),
        tags: members.texts(&["tags"])?,
        preconditions: without_keyword("given", members.texts(&["preconditions", "given"])?),
        steps: without_keyword("when", members.required(&["steps", "when"])?),
        expected_results: without_keyword("then", members.required(&["expected_results", "expected_result", "then"])?),
    };
    ensure!(!case.covers_ac.is_empty(), "`covers_ac` is missing or empty");
    Ok(case)
}

/// The exporters add the keyword.
pub(super) fn without_keyword(keyword: &str, steps: Vec<String>) -> Vec<String> {
    let bare = |step: String| match step.split_once(' ') {
        Some((first, rest)) if is_any_of(first, &[keyword, "and"]) => rest.to_owned(),
        _ => step,
    };
    steps.into_iter().map(bare).collect()
}

pub(super) fn id_stem(title: &str) -> String {
    FreeIds::stem_for_path(&title.replace(['/', '.'], " "))
}

/// Hands out IDs that a contract accepts and that no other test has.
pub struct Ids {
    stem: String,
    free: FreeIds,
    taken: FxHashSet<String>,
}

impl Ids {
    pub fn new(title: &str, taken: &[&str]) -> Self {
        Self {
            stem: id_stem(title),
            free: FreeIds::after(taken.iter().copied()),
            taken: taken.iter().copied().map(str::to_owned).collect(),
        }
    }

    pub fn take(&mut self) -> String {
        loop {
            let id = self.free.take(&self.stem);
            if self.taken.insert(id.clone()) {
                return id;
            }
        }
    }

    /// Replaces each ID that is malformed or taken. Those that repeat each other here still do, for the gate to see.
    pub fn settle(&mut self, cases: &mut [TestCase]) {
        let mut settled = FxHashMap::default();
        for case in cases.iter().filter(|case| is_test_id(&case.id)) {
            if self.taken.insert(case.id.clone()) {
                settled.insert(case.id.clone(), case.id.clone());
            }
        }
        for case in cases {
            let id = settled.entry(case.id.clone()).or_insert_with(|| self.take());
            if *id != case.id {
                case.proposed_id = Some(std::mem::replace(&mut case.id, id.clone()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_id_never_takes_one_that_a_later_case_keeps() {
        let given = ["1", "TC-CART-003", "TC-CART-002", "1"];
        let mut cases = given.map(|id| TestCase { id: id.to_owned(), ..TestCase::default() });
        Ids::new("Cart", &["TC-CART-002"]).settle(&mut cases);
        assert_eq!(cases.map(|case| case.id), ["TC-CART-004", "TC-CART-003", "TC-CART-005", "TC-CART-004"]);
    }
}
