//! The test case that a criterion gets with no model. It restates the criterion, and invents nothing.

use std::sync::LazyLock;

use regex::Regex;
use utf_engine::words::excerpt;

use super::{Criterion, TestCase, one_line};

/// In mid-sentence, "given" and "when" are ordinary words unless they have a capital.
static STEPS: LazyLock<Regex> = LazyLock::new(|| {
    let given = r"(?:^(?i:given)|\b(?:Given|GIVEN)):? (?<given>.+?) (?i:when)";
    let when = r"^(?i:when)|\b(?:When|WHEN)";
    Regex::new(&format!(r"(?:{given}|{when}):? (?<when>.+?) (?i:then):? (?<then>.+)")).expect("a valid pattern")
});

pub fn draft(criterion: &Criterion, id: String) -> TestCase {
    let wording = one_line(&criterion.description);
    let outline = TestCase {
        id,
        proposed_id: None,
        title: if criterion.title.is_empty() { excerpt(&wording) } else { one_line(&criterion.title) },
        covers_ac: vec![criterion.id.clone()],
        tags: criterion.tags.clone(),
        preconditions: vec![format!("the system is in the state that {} starts from", criterion.id)],
        steps: vec![format!("the action that {} describes is taken", criterion.id)],
        expected_results: vec![wording.clone()],
    };
    let Some(found) = STEPS.captures(&wording) else { return outline };
    let part = |name| found.name(name).map_or_else(Vec::new, |part| steps(part.as_str()));
    let (given, when, then) = (part("given"), part("when"), part("then"));
    if when.is_empty() || then.is_empty() {
        return outline;
    }
    let lead = wording[..found.get_match().start()].trim_end_matches([' ', ':']);
    let title = if criterion.title.is_empty() && !lead.is_empty() { lead.to_owned() } else { outline.title.clone() };
    TestCase { title, preconditions: given, steps: when, expected_results: then, ..outline }
}

fn steps(text: &str) -> Vec<String> {
    let steps = text.split(" And ").map(|step| step.trim_end_matches([',', ';', ' ']));
    steps.filter(|step| !step.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drafted(description: &str) -> [String; 3] {
        let criterion = Criterion { id: "AC-1".to_owned(), description: description.to_owned(), ..Default::default() };
        let case = draft(&criterion, String::new());
        [case.preconditions, case.steps, case.expected_results].map(|steps| steps.join("|"))
    }

    #[test]
    fn a_criterion_that_has_steps_keeps_them() {
        assert_eq!(drafted("given a cart, when I pay, then it is empty"), ["a cart", "I pay", "it is empty"]);
        assert_eq!(drafted("Pay: Given a\nAnd b\nWhen c and d\nThen e"), ["a|b", "c and d", "e"]);
        assert_eq!(drafted("WHEN I pay THEN it is empty"), ["", "I pay", "it is empty"]);
    }

    #[test]
    fn ordinary_words_are_no_keywords() {
        let wording = "A discount is given to members when they pay and then leave";
        assert_eq!(drafted(wording)[2], wording);
    }
}
