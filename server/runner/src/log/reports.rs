//! The JSON reports that CI jobs keep beside their logs: Jest's and Vitest's, and that of pytest-reportlog.

use serde::Deserialize;
use serde_json::Value;
use utf_model::{Case, TestOutcome};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

/// Gives nothing for any other text.
pub fn read_json_report(text: &str) -> Option<Vec<Case>> {
    if text.lines().next()?.contains("\"$report_type\"") {
        return Some(report_log(text));
    }
    Some(serde_json::from_str::<Report>(text).ok()?.test_results.into_iter().flat_map(File::cases).collect())
}

impl File {
    fn cases(self) -> Vec<Case> {
        let case = |name: String, outcome, message: String| Case {
            file: Some(self.name.clone()),
            message: Some(message).filter(|message| !message.is_empty()),
            ..Case::new(self.name.clone(), name, outcome)
        };
        let of_test = |test: &Test| {
            let outcome = match test.status.as_str() {
                "passed" => TestOutcome::Passed,
                "failed" => TestOutcome::Failed,
                _ => TestOutcome::Skipped,
            };
            let titles = [&test.ancestor_titles[..], std::slice::from_ref(&test.title)].concat();
            case(titles.join(" > "), outcome, test.failure_messages.as_deref().unwrap_or_default().join("\n"))
        };
        let mut cases: Vec<Case> = self.assertion_results.iter().map(of_test).collect();
        if self.status == "failed" && !cases.iter().any(|case| case.outcome.is_failure()) {
            cases.push(case(self.name.clone(), TestOutcome::Errored, self.message.clone()));
        }
        cases
    }
}

/// A test has a line for its set-up, its call and its teardown.
fn report_log(text: &str) -> Vec<Case> {
    let events: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let case = |event: &Value| {
        let outcome = match (event["outcome"].as_str()?, event["when"] == "call") {
            ("passed", true) => TestOutcome::Passed,
            ("failed", true) => TestOutcome::Failed,
            ("failed", false) => TestOutcome::Errored,
            ("skipped", _) => TestOutcome::Skipped,
            _ => return None,
        };
        let (long, crash) = (&event["longrepr"], &event["longrepr"]["reprcrash"]);
        let placed =
            || Some(format!("{}\n    at {}:{}", crash["message"].as_str()?, crash["path"].as_str()?, crash["lineno"]));
        let message = long.as_str().map(str::to_owned).or_else(placed);
        Some(Case { message, ..super::pytest::case_of(event["nodeid"].as_str()?, outcome) })
    };
    let mut cases: Vec<Case> = events.iter().filter_map(case).collect();
    if events.last().is_none_or(|event| event["$report_type"] != "SessionFinish") {
        let message = Some("the report is cut short; pytest may have been stopped".to_owned());
        cases.push(Case { message, ..Case::new(String::new(), crate::SUITE_FAILURE.to_owned(), TestOutcome::Errored) });
    }
    cases
}
