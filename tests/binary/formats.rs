//! The output formats, on a test whose name and file would break each of them if they were not escaped.

use crate::sandbox::Sandbox;

fn output(format: &str) -> String {
    let text = "it('<b>50%, \"é\" & ::x\\n\u{1b}[31m', () => {\n  expect(true).toBe(true);\n});\n";
    let ran = Sandbox::with(&[("a b,[c].test.ts", text)]).utf(&["check", "--format", format]);
    assert_eq!(ran.code, 1);
    ran.out
}

#[test]
fn text() {
    insta::assert_snapshot!(output("text"));
}

#[test]
fn summary() {
    insta::assert_snapshot!(output("summary"));
}

#[test]
fn github() {
    insta::assert_snapshot!(output("github"));
}

#[test]
fn gitlab() {
    insta::assert_snapshot!(output("gitlab"));
}

#[test]
fn junit() {
    insta::assert_snapshot!(output("junit"));
}

#[test]
fn sarif_results_point_at_their_rules() {
    let log: serde_json::Value = serde_json::from_str(&output("sarif")).unwrap();
    let run = &log["runs"][0];
    for result in run["results"].as_array().unwrap() {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    insta::assert_snapshot!(serde_json::to_string_pretty(&run["results"][1]).unwrap());
}
