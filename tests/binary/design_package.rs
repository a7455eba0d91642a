//! `utf design package` with no model, and its two tools.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, contracted};

pub const CRITERIA: &str = r#"[
  {"id": "AC-1", "description": "Given a full cart, when I pay, then the cart is empty", "tags": ["Smoke test"]},
  {"id": "AC-2", "title": "Expired cards", "description": "An expired card is refused."}
]"#;

pub fn case(id: &str, covers: &[&str]) -> Value {
    json!({"id": id, "title": "Pays", "covers_ac": covers, "steps": ["When I pay"], "expected_result": "it is paid"})
}

fn package(project: &Sandbox, arguments: &str) -> Ran {
    project.utf(&format!("design package --format json {arguments}").split_whitespace().collect::<Vec<_>>())
}

#[test]
fn each_criterion_gets_a_linked_case_and_the_same_one_every_time() {
    let project = Sandbox::with(&[("checkout.json", CRITERIA)]);
    let ran = package(&project, "checkout.json --output out/package.json --gherkin a.feature --robot a.robot");
    assert_eq!(ran.code, 0, "{}", ran.err);
    let result = ran.json();
    assert_eq!(result["traceability"]["ac_to_tc"], json!({"AC-1": ["TC-CHECKOUT-001"], "AC-2": ["TC-CHECKOUT-002"]}));
    assert_eq!(result["traceability"]["tc_to_ac"], json!({"TC-CHECKOUT-001": ["AC-1"], "TC-CHECKOUT-002": ["AC-2"]}));
    assert_eq!(
        (&result["semantic_coverage"], &result["provenance"]["backend"]),
        (&json!("not_assessed"), &json!("draft"))
    );
    assert_eq!(project.read("out/package.json"), package(&project, "checkout.json").out);
    insta::assert_snapshot!(project.read("a.feature") + "\n" + &project.read("a.robot"));
}

#[test]
fn criteria_come_in_every_form_that_requirements_do() {
    let project = Sandbox::with(&[
        ("requirements.md", "- AC-1: One.\n- AC-2: Two.\n"),
        ("a.csv", "\u{feff}Key;Summary\r\nAC-1;One.\r\n;\r\nAC-2;Two.\r\n"),
        ("a.yaml", "Acceptance Criteria:\n  - 'AC-1: One.'\n  - {ID: AC-2, Text: Two.}\n"),
        ("keyed.json", r#"{"AC-1": "One.", "AC-2": "Two."}"#),
        ("stories.json", r#"[{"name": "Pay", "criteria": [{"id": "AC-1", "text": "One."}, "AC-2: Two."]}]"#),
        ("cited.json", r#"["AC-1", {"id": "AC-2"}]"#),
    ]);
    for file in ["", "requirements.md", "a.csv", "a.yaml", "keyed.json", "stories.json", "cited.json"] {
        let wanted = json!([{"id": "AC-1", "description": "One."}, {"id": "AC-2", "description": "Two."}]);
        assert_eq!(package(&project, file).json()["criteria"], wanted, "{file}");
    }
}

#[test]
fn no_item_of_a_list_is_lost_for_the_look_of_its_id() {
    let project = Sandbox::with(&[
        ("requirements.md", "- AC-1: Taken.\n"),
        ("odd.json", r#"[{"id": 7, "description": "a"}, {"id": "AC-2", "description": "b"}]"#),
        ("bare.json", r#"["One.", "Two."]"#),
    ]);
    let (odd, bare) = (package(&project, "odd.json"), package(&project, "bare.json"));
    assert_eq!(odd.column("criteria", "id"), ["7", "AC-2"]);
    assert!(odd.err.contains("a contract cannot cite 7"), "{}", odd.err);
    assert_eq!(bare.column("criteria", "id"), ["AC-2", "AC-3"]);
    assert!(bare.err.contains("has no IDs"), "{}", bare.err);
}

#[test]
fn bad_input_is_named() {
    for (text, cause) in [
        ("[\n{\"id\": }", "a.json is not valid JSON: expected value at line 2"),
        (r#"[{"id": "AC-1", "text": "a"}, {"text": "b"}]"#, "criterion 2 has no id"),
        (r#"[{"id": 1.10, "text": "a"}]"#, "criterion 1: `id` is not text"),
        ("[true]", "criterion 1: write an object"),
    ] {
        let ran = package(&Sandbox::with(&[("a.json", text)]), "a.json");
        assert!(ran.code == 2 && ran.err.contains(cause), "{}", ran.err);
    }
}

#[test]
fn an_incomplete_package_is_saved_but_not_exported() {
    for (file, text, code) in [
        ("a.json", "[]", "no_criteria"),
        ("a.md", "Nothing here has an ID.", "no_criteria"),
        ("a.json", r#"["AC-1: One.", "AC-1: Two."]"#, "duplicate_criterion"),
        ("a.md", "- AC-1: One.\n- AC-1: Two.\n", "duplicate_criterion"),
        ("a.json", r#"["AC-1: One.", "AC-2"]"#, "empty_criterion"),
        ("a.json", r#"{"criteria": ["AC-1: One."], "test_cases": []}"#, "uncovered_criterion"),
    ] {
        let project = Sandbox::with(&[(file, text)]);
        let ran = package(&project, &format!("{file} --output package.json --behave features --force"));
        assert_eq!((ran.code, ran.column("diagnostics", "code")[0].as_str()), (3, code), "{text}");
        assert_eq!(ran.json()["traceability"]["coverage_ok"], false, "{text}");
        assert_eq!(project.files(), [file, "package.json"]);
    }
}

#[test]
fn no_file_is_written_if_one_is_refused() {
    let project = Sandbox::with(&[("a.json", CRITERIA), ("features/steps/a_steps.py", "mine")]);
    for outputs in [
        "--output new.json --behave features",
        "--output new/../features/steps/a_steps.py",
        "--output new --gherkin ./nowhere/../new --force",
        "--gherkin features/a.feature --behave features --force",
        "--output features/../a.json --force",
    ] {
        assert_eq!(package(&project, &format!("a.json {outputs}")).code, 4, "{outputs}");
        assert_eq!(project.files(), ["a.json", "features/steps/a_steps.py"]);
    }
    assert_eq!(package(&project, "a.json --behave features --force").code, 0);
    assert!(project.read("features/steps/a_steps.py").contains("@when(\"I pay\")"));
}

#[test]
fn a_saved_package_is_exported_again_as_it_was_edited() {
    let project = Sandbox::with(&[("a.json", CRITERIA)]);
    package(&project, "a.json --title Shop --output saved.json --gherkin first.feature");
    project.write("saved.json", project.read("saved.json").replace("\"I pay\"", "\"I pay in cash\""));
    assert_eq!(package(&project, "saved.json --gherkin second.feature").json()["provenance"]["backend"], "given");
    assert_eq!(
        project.read("second.feature"),
        project.read("first.feature").replace("When I pay", "When I pay in cash")
    );
}

#[test]
fn a_pytest_export_is_blocked_until_it_is_written_and_then_traces() {
    let other = contracted("test_other", "TC-CART-001", "AC-1", "assert total() == 5");
    let project = Sandbox::with(&[("cart.json", CRITERIA), ("tests/test_other.py", &other)]);
    for _ in 0..2 {
        let ran = package(&project, "cart.json --pytest tests/test_cart.py --force");
        assert_eq!(ran.column("test_cases", "id"), ["TC-CART-002", "TC-CART-003"]);
    }
    let module = project.read("tests/test_cart.py");
    insta::assert_snapshot!(module);
    assert_eq!(project.check(&["tests/test_cart.py"]).column("tests", "blocked"), ["true", "true"]);
    let filled =
        module.replace("TODO: fill each UTF-HOLE. ", "").replace("pytest.fail(", "assert then == shop(given, when, ");
    project.write("tests/test_cart.py", filled);
    let checked = project.check(&[]);
    assert_eq!(checked.code, 0, "{}", checked.out);
    assert_eq!(project.json(&["trace"]).json()["matrix"][1]["test_ids"], json!(["TC-CART-003"]));
}

#[test]
fn an_agents_own_cases_pass_the_same_gate() {
    let project = Sandbox::with(&[("a.json", CRITERIA)]);
    let mut agent = project.agent(&["--toolsets", "design", "--root", "."]);
    assert_eq!(
        agent.call("design_test_package", json!({"criteria_path": "a.json"})),
        package(&project, "a.json").json()
    );
    let result = agent.call(
        "design_test_package",
        json!({"criteria": ["AC-1: One.", "AC-2: Two.", "AC-3: Three."], "test_cases": [case("1", &["AC-1"])], "limit": 1}),
    );
    assert_eq!((&result["is_complete"], &result["test_cases"][0]["proposed_id"]), (&json!(false), &json!("1")));
    assert_eq!(result["traceability"]["pages"]["uncovered_ac"]["total"], 2);
    let document = agent.call("design_test_package", json!({"criteria": "AC-1: One.\nAC-2: Two."}));
    assert_eq!(document["traceability"]["total_ac"], 2);
    let outside = json!({"criteria_path": "a.json", "robot": project.beside("a.robot")});
    assert!(agent.error("design_test_package", outside).contains("outside the folders"));
}

#[test]
fn traceability_goes_both_ways_and_counts_no_unknown_reference() {
    let project = Sandbox::with(&[]);
    let mut agent = project.agent(&[]);
    let cases = [case("a", &["AC-1", "AC-1", "AC-9"]), case("b", &[]), json!({"id": "a", "coversAc": "login, AC-1"})];
    let criteria = json!(["AC-1", {"id": "login"}, "AC-3: Three.", "AC-1"]);
    let result = agent.call("build_traceability", json!({"criteria": criteria, "test_cases": cases}));
    for (key, wanted) in [
        ("coverage_ok", json!(false)),
        ("covered_ac", json!(2)),
        ("ac_to_tc", json!({"AC-1": ["a"], "login": ["a"], "AC-3": []})),
        ("tc_to_ac", json!({"a": ["AC-1", "login"], "b": []})),
        ("uncovered_ac", json!(["AC-3"])),
        ("unlinked_tc", json!(["b"])),
        ("duplicate_ac_ids", json!(["AC-1"])),
        ("duplicate_tc_ids", json!(["a"])),
        ("unknown_references", json!([{"tc_id": "a", "ac_id": "AC-9"}])),
    ] {
        assert_eq!(result[key], wanted, "{key}");
    }
    let mut is_ok = |criteria: &[&str], cases: &[Value]| {
        agent.call("build_traceability", json!({"criteria": criteria, "test_cases": cases}))["coverage_ok"] == true
    };
    assert!(is_ok(&["login"], &[case("a", &["login"])]));
    assert!(!is_ok(&[], &[]));
}

#[test]
fn no_criterion_is_lost_to_a_repeated_key_or_a_second_list() {
    let project = Sandbox::with(&[
        ("dash.yaml", "- id: AC-1\n  description: One\n  id: AC-2\n  description: Two\n"),
        ("twice.json", "{\"criteria\": [\"AC-1: One\"],\n\"criteria\": [\"AC-2: Two\"]}"),
        ("both.yaml", "requirements: ['REQ-1: One']\nacceptance_criteria: ['AC-1: Two']\n"),
    ]);
    for (file, place) in [("dash.yaml", "dash.yaml:3:"), ("twice.json", "twice.json:2:")] {
        let ran = package(&project, file);
        assert!(ran.code == 2 && ran.err.contains(place), "{}", ran.err);
    }
    assert_eq!(package(&project, "both.yaml").column("criteria", "id"), ["AC-1", "REQ-1"]);
}
